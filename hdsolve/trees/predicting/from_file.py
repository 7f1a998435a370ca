"""New rows from a file: its cells are read as a table's are, but every line stays a row of its own."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hdsolve.formats.cells import read_cells
from hdsolve.formats.coarsen import coarsened
from hdsolve.formats.grid import BLANK, CellGrid, title_key
from hdsolve.formats.notes import ReaderNotes
from hdsolve.formats.options import ReadOptions
from hdsolve.formats.reading import read_content
from hdsolve.formats.reshaping import reshaped
from hdsolve.formats.spellings import spells_missing
from hdsolve.model.coding import occurring
from hdsolve.model.errors import InputError, option
from hdsolve.model.names import counted, distinct_names, locate
from hdsolve.model.table import Table
from hdsolve.trees.predicting.columns import WantedColumns, new_rows
from hdsolve.trees.predicting.data import (
    DataCell,
    DataColumn,
    NewRows,
    Observation,
    RowNames,
    column_of_codes,
    table_cell,
)
from hdsolve.trees.predicting.from_python import rows_of_table


def rows_of_file(path: object, wanted: WantedColumns, options: ReadOptions, notes: ReaderNotes) -> NewRows:
    if options.header is None and wanted.users_order is not None:
        options = replace(options, header=False)
    if options.header is not False and not options.transpose:
        # Rows to predict are few and have gaps, which misleads the rule that tells a table's title from its header.
        options = replace(options, known_titles=wanted.names)
    grid, options = read_content(path, options, notes)
    if isinstance(grid, Table):
        return rows_of_table(reshaped(grid, options, "a saved table").table, wanted)
    has_header = not grid.is_plain if options.header is None else options.header
    if has_header:
        wanted.refuse_order(grid.name)
        titles = grid.texts(grid.codes[0])
        names_at = _names_column(titles, wanted, options)
        titles = _numbered_where_empty(titles, names_at)
        body = grid.part(1, list(range(len(titles))))
        way_out = f"Add what it lacks, correct the header, or give {option('header', False)} if there is none"
    else:
        body = _with_empty_columns(grid, wanted)
        titles, names_at = _titles_without_header(body, wanted, options)
        way_out = f"Name its columns with {option('columns')}"
    positions = wanted.located(grid.name, titles, way_out)
    cells = _cells(body.part(0, sorted(positions.values())), options, notes)
    names = _row_names(body, names_at)
    facts = ", ".join([*notes.facts, "a header" if has_header else "no header"])
    logging.getLogger("hdsolve").info("Read %s: %s; %s.", grid.name, counted(names.count, "row"), facts)

    def column_at(at: int) -> DataColumn:
        return column_of_codes(body.codes[:, at], cells.__getitem__)

    return new_rows(names, positions, column_at)


def _names_column(titles: Sequence[str], wanted: WantedColumns, options: ReadOptions) -> int | None:
    """The user's choice; else the column that named the table's rows, or one under an empty corner."""
    if isinstance(options.names, bool):
        return 0 if options.names else None
    if options.names is not None:
        return locate(titles, options.names, "column")
    keys = list(map(title_key, titles))
    if wanted.row_title and title_key(wanted.row_title) in keys:
        return keys.index(title_key(wanted.row_title))
    return 0 if titles[0] in ("", "Unnamed: 0") else None


def _numbered_where_empty(titles: list[str], names_at: int | None) -> list[str]:
    """As in a table, a column with no title is x1, x2, … by its place among all but the column of names."""
    numbered = list(titles)
    written = set(titles)
    others = [at for at in range(len(titles)) if at != names_at]
    for number, at in enumerate(others, 1):
        if not titles[at] and f"x{number}" not in written:
            numbered[at] = f"x{number}"
    return numbered


def _with_empty_columns(grid: CellGrid, wanted: WantedColumns) -> CellGrid:
    """A grid leaves out its empty columns. Without a header, that would move the later ones out of their places."""
    columns = np.arange(1, grid.columns[-1] + 1)
    if len(columns) == len(grid.columns):
        return grid
    if not wanted.knows_order:
        raise InputError(
            f"column {np.setdiff1d(columns, grid.columns)[0]} of {grid.name} is empty, so it may or may not "
            f"count; add a header, or name the columns with {option('columns')}"
        )
    codes = np.zeros((len(grid.codes), len(columns)), grid.codes.dtype)
    codes[:, grid.columns - 1] = grid.codes
    return replace(grid, codes=codes, columns=columns)


def _titles_without_header(
    grid: CellGrid, wanted: WantedColumns, options: ReadOptions
) -> tuple[list[str], int | None]:
    """The titles, and the column of names. As in a table, x1, x2, … count every column but that one."""
    width = grid.codes.shape[1]
    if wanted.users_order is not None:
        titles = list(wanted.in_order(grid.name, width))
        return titles, _names_column(titles, wanted, options)
    names_at = _names_column(distinct_names(None, width, "x"), wanted, options)
    count = width if names_at is None else width - 1
    titles = list(
        wanted.in_order(grid.name, count) if wanted.knows_order else distinct_names(None, count, "x")
    )
    if names_at is not None:
        titles.insert(names_at, "")
    return titles, names_at


def _cells(grid: CellGrid, options: ReadOptions, notes: ReaderNotes) -> dict[int, DataCell]:
    """The cell of each code. A gap, which a table refuses, costs only the rows that need it their answers."""
    used = np.flatnonzero(occurring(grid.codes, len(grid.spellings))).tolist()
    failed = {code: text for code in used if spells_missing(text := grid.spellings[code])}
    gaps = [*options.unknowns, *failed.values()]
    if options.blank is None and (grid.kinds[used] == BLANK).any():
        gaps.append("")
    read, has_decimal_commas = read_cells(grid, replace(options, unknown=gaps))
    if has_decimal_commas:
        notes.facts.append("decimal commas")
    cells: dict[int, DataCell] = {}
    for code, cell in zip(read, coarsened(grid.codes, list(read.values()), options), strict=True):
        if code in failed:
            cells[code] = (Observation(failed[code]),)  # In a table of text, it may be a response.
        elif isinstance(cell, frozenset):
            cells[code] = table_cell(cell, legend={})
        else:
            cells[code] = (Observation(cell, grid.spellings[code]),)
    return cells


def _row_names(body: CellGrid, names_at: int | None) -> RowNames:
    line_word = "line" if body.delimiter else "row"
    return RowNames(
        count=len(body.codes),
        index=None if names_at is None else body.texts(body.codes[:, names_at]),
        lines=body.lines,
        line_word="column" if body.is_transposed else line_word,
    )
