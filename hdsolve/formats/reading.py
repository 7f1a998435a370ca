"""From a file to a Table: pick the format, then interpret its cells."""

import re
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction

import numpy as np

from hdsolve.formats import arff, npy, records, sniffing, stored, workbook
from hdsolve.formats.cells import CodedColumns, certain_values, read_cells, with_uncertain_kinds
from hdsolve.formats.coarsen import coarsening_facts
from hdsolve.formats.cost_row import take_cost_row
from hdsolve.formats.delimited import read_delimited
from hdsolve.formats.grid import CellGrid
from hdsolve.formats.layout import GridLayout, find_layout
from hdsolve.formats.notes import ReaderNotes
from hdsolve.formats.options import ReadOptions
from hdsolve.formats.reshaping import TableReading, finished_table, reshaped, threshold_facts
from hdsolve.formats.source import Source, open_source, resolved
from hdsolve.model.coding import Cell, first_cell
from hdsolve.model.doubts import WrittenTable, find_doubts
from hdsolve.model.errors import InputError, option
from hdsolve.model.exact import Value, brief, is_number
from hdsolve.model.limits import require_size
from hdsolve.model.names import listing
from hdsolve.model.nouns import Nouns
from hdsolve.model.origin import TableOrigin, TableWarnings
from hdsolve.model.table import Table

_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or encrypted Excel workbook; save it as .xlsx or CSV, without a password",
    b"\x1f\x8b": "gzipped; unpack it, or pipe it in with `zcat FILE | hdsolve COMMAND -`",
    b"PAR1\x15": "a Parquet file; save it as CSV, or pass the data frame to hdsolve.Table",
    b"%PDF-": "a PDF; save the table as CSV or .xlsx",
    b"{\\rtf": "rich text; save it as plain text",
    b"<?xml": "XML; save the table as CSV or .xlsx",
}
_JSON_START = re.compile(rb'\s*(\{\s*["}]|\[\s*([\[\]{]|[-"\d][^\]]*(\]\s*)?$))')
_MOST_WARNINGS = 3


def read_file(path: object, options: ReadOptions) -> TableReading:
    """The table in a file."""
    notes = ReaderNotes()
    content, settled = read_content(path, options, notes)
    if isinstance(content, Table):
        saved = content._with_origin(replace(content._origin, path=resolved(path)))
        return reshaped(saved, options, "a saved table")
    if options.either is not None:  # Records may bring a separator of their own, which the user never sees.
        notes.facts.append(f"{options.either!r} between possible responses")
    return _interpret(content, settled, notes)


def read_content(
    path: object, options: ReadOptions, notes: ReaderNotes
) -> tuple[CellGrid | Table, ReadOptions]:
    """A file's cells or its saved table, and the options with what the format itself settles.

    The first bytes tell the format, so a wrong suffix or a pipe does no harm.
    """
    with open_source(path) as source:
        if is_json(source):
            document = stored.parse(source, options.encoding)
            if not isinstance(document, list):
                return stored.table_of(source.name, document, options.max_cells), options
            if records.are_records(document):
                grid, options = records.read_records(source.name, document, options, notes)
            else:
                grid = stored.grid_of(source.name, document, options, notes)
        elif sniffing.is_arff(source, options.encoding):
            grid, options = arff.read_arff(source, options, notes)
        else:
            grid = read_grid(source, options, notes)
    if options.transpose:
        grid = grid.transposed()
    return grid, options


def is_json(source: Source) -> bool:
    head = source.stream.peek(256)[:256].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
    return _JSON_START.match(head) is not None


def read_grid(source: Source, options: ReadOptions, notes: ReaderNotes, shares: bool = False) -> CellGrid:
    """The cells of a workbook, an array or delimited text. `shares` says that it is a list of weights."""
    for mark, what in _OTHER_FORMATS.items():
        if source.starts_with(mark):
            raise InputError(f"{source.name} is {what}")
    if source.starts_with(b"PK\x03\x04", b"PK\x05\x06"):
        options.refuse("a workbook", "delimiter")
        return workbook.read_workbook(source, options, notes)
    options.refuse("a file that is not a workbook", "sheet")
    if source.starts_with(b"\x93NUMPY"):
        options.refuse("an array", "delimiter")
        if not shares:  # A prior's decimal mark is the table's, and was not given for this file.
            options.refuse("an array", "decimal")
        return npy.read_array(source, options, notes, shares)
    sniffing.refuse_foreign(source, options)
    return read_delimited(source, options, notes, shares)


def _interpret(grid: CellGrid, options: ReadOptions, notes: ReaderNotes) -> TableReading:
    grid = with_uncertain_kinds(grid, options)
    layout = find_layout(grid, options, notes)
    facts = notes.facts + _layout_facts(layout, options)
    below = grid.part(layout.first_row, list(range(len(layout.titles))))
    costs = None
    cost_name = None
    if options.cost_row is not None:
        below, cost_name, costs = take_cost_row(below, layout, options)
        facts.append(f"costs from row {brief(cost_name)}")
    body = below.part(0, layout.queries)
    require_size(grid.name, body.codes.shape[0], body.codes.shape[1], options.max_cells)
    cells, has_decimal_commas = read_cells(body, options)
    if has_decimal_commas:
        facts.append("decimal commas")
    entries = {code: cell for code, cell in cells.items() if not isinstance(cell, frozenset)}
    doubts = (
        layout.warnings_about_telling_apart + _lookalikes(body, entries) + _lookalikes_in_lists(body, cells)
    )

    rows = None if layout.names is None else below.texts(below.codes[:, layout.names])
    labels = None
    if layout.label is not None:
        column = below.part(0, [layout.label])
        label_values = certain_values(column, options).values
        labels = _labels(column, label_values)
        doubts += _lookalikes(column, label_values) + _unknown_labels(column, options)

    names = [layout.titles[at] for at in layout.queries]
    columns = CodedColumns(body.codes, [cells.get(code, "") for code in range(len(grid.spellings))], names)
    written = WrittenTable(body.codes, columns.cells, body.spellings, rows, names, body.place)
    origin = TableOrigin(
        warnings=TableWarnings(
            always=tuple(notes.warnings),
            about_maxima=tuple(layout.warnings_about_maxima),
            about_telling_apart=tuple(doubts),
            about_cells=find_doubts(written, is_coarse=bool(coarsening_facts(options))),
        ),
        nouns=_nouns(layout, options),
        first_text_place=_first_text_place(body, entries, layout),
        names_question=layout.names_question,
        other_columns=tuple(sorted(set(layout.titles) - set(names))),
        other_rows=() if cost_name is None else (cost_name,),
        cost_row=cost_name,
        path=resolved(grid.name),
        titles=() if options.transpose or options.sheet is not None else layout.titles,
        encoding=options.encoding,
        decimal=options.decimal,
    )
    table = finished_table(
        columns,
        options,
        titles=layout.titles,
        rows=rows,
        labels=labels,
        costs=costs,
        legend=_legend(body, entries),
        origin=origin,
    )
    return TableReading(table, (*facts, *threshold_facts(table)))


def _nouns(layout: GridLayout, options: ReadOptions) -> Nouns:
    """In a transposed file, the corner names the queries. Without a header, no column has a title of its own."""
    if not layout.header:
        return Nouns()
    return Nouns(
        row_title=None if options.transpose else _written_title(layout, layout.names),
        label_title=_written_title(layout, layout.label),
    )


def _written_title(layout: GridLayout, column: int | None) -> str | None:
    """None for a column whose title was left empty, and which goes by its position."""
    if column is None or layout.titles[column] == f"@{column + 1}":
        return None
    return layout.titles[column]


def _unknown_labels(column: CellGrid, options: ReadOptions) -> list[str]:
    """A label is a name, and is never uncertain. That may surprise, unless it is a number such as -1."""
    for code in np.unique(column.codes).tolist():
        text = column.spellings[code]
        if text and text in options.unknowns and not is_number(text):
            return [
                f"{column.place_of(code)}: the label {brief(text)} counts as one more label; "
                "delete the row if its label is not known"
            ]
    return []


def _first_text_place(body: CellGrid, entries: Mapping[int, Value], layout: GridLayout) -> str | None:
    is_text = np.zeros(len(body.spellings), bool)
    is_text[[code for code, value in entries.items() if isinstance(value, str)]] = True
    if not is_text.any():
        return None
    row, column = first_cell(body.codes, is_text)
    place = body.place(row, column)
    if layout.header:
        place += f" ({brief(layout.titles[layout.queries[column]])})"
    return place


def _legend(body: CellGrid, entries: Mapping[int, Value]) -> dict[Value, str]:
    """A number such as 50% or 0,5 is shown as it was written."""
    legend: dict[Value, str] = {}
    for code, value in entries.items():
        written = body.spellings[code]
        if written and not isinstance(value, str) and not is_number(written):
            legend[value] = written
    return legend


def _labels(column: CellGrid, values: Mapping[int, Value]) -> list[str]:
    """Each row's label. Cells of one value all take its first spelling."""
    first_spellings: dict[Value, str] = {}
    for code, value in values.items():
        first_spellings.setdefault(value, column.spellings[code] or str(value))
    return [first_spellings[values[code]] for code in column.codes[:, 0].tolist()]


def _layout_facts(layout: GridLayout, options: ReadOptions) -> list[str]:
    def column(at: int) -> str:
        has_title = layout.header and layout.titles[at] != f"@{at + 1}"
        return f"column {brief(layout.titles[at]) if has_title else at + 1}"

    facts = []
    if options.transpose:
        facts.append("transposed")
    facts.append("a header" if layout.header else "no header")
    facts.append("no row names" if layout.names is None else f"row names from {column(layout.names)}")
    if layout.label is not None:
        facts.append(f"labels from {column(layout.label)}")
    if options.dropped:
        facts.append(f"dropped {listing(list(map(str, options.dropped)))}")
    if options.unknowns:
        facts.append(f"{' or '.join(map(brief, options.unknowns))} for unknown")
    if options.text:
        facts.append("cells as text")
    return facts + coarsening_facts(options)


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())


def _lookalikes_in_lists(grid: CellGrid, cells: Mapping[int, Cell]) -> list[str]:
    """A warning about a listed response that differs from another only in its case."""
    lists = {code: cell for code, cell in cells.items() if isinstance(cell, frozenset)}
    if not lists:
        return []
    alone = {cell for cell in cells.values() if isinstance(cell, str)}
    first = {_folded(text): text for text in sorted(alone)}
    for code, cell in lists.items():
        for text in sorted(value for value in cell if isinstance(value, str) and value not in alone):
            other = first.setdefault(_folded(text), text)
            if other != text:
                return [
                    f"{grid.place_of(code)}: {brief(text)} and {brief(other)} differ only in letter case or "
                    "spacing, and count as two responses"
                ]
    return []


def _lookalikes(grid: CellGrid, values: Mapping[int, Value]) -> list[str]:
    """Warnings about spellings that are one number, or that differ only in their case."""
    first: dict[object, int] = {}
    pairs = []
    for code, value in values.items():
        key = value.as_integer_ratio() if isinstance(value, Fraction) else _folded(value)
        if grid.spellings[code] and first.setdefault(key, code) != code:
            pairs.append((first[key], code))
    warnings = []
    for one, other in pairs[:_MOST_WARNINGS]:
        both = f"{grid.place_of(other)}: {brief(grid.spellings[other])} and {brief(grid.spellings[one])}"
        if isinstance(values[one], str):
            warnings.append(f"{both} differ only in letter case or spacing, and count as two responses")
        else:
            warnings.append(
                f"{both} are one number, and count as one response; {option('text', True)} keeps them apart"
            )
    if len(pairs) > _MOST_WARNINGS:
        warnings.append(f"{grid.name} has {len(pairs) - _MOST_WARNINGS} more such pairs of spellings")
    return warnings
