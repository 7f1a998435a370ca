"""From a file to a Table: pick the format, then interpret its cells."""

import re
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from hdsolve.formats import arff, npy, records, sniffing, stored, workbook
from hdsolve.formats.coarsen import coarsened, coarsening_facts
from hdsolve.formats.delimited import read_delimited
from hdsolve.formats.grid import BLANK, CellGrid
from hdsolve.formats.layout import GridLayout, find_layout
from hdsolve.formats.notes import ReaderNotes
from hdsolve.formats.options import ReadOptions
from hdsolve.formats.source import Source, open_source
from hdsolve.formats.spellings import SpelledValues, read_values
from hdsolve.model.coding import first_cell, occurring
from hdsolve.model.errors import InputError, option
from hdsolve.model.exact import Value, brief, is_number, spell, to_value
from hdsolve.model.limits import require_size
from hdsolve.model.names import listing, locate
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


class TableReading(NamedTuple):
    """A table, and the facts about how it was read, such as `comma-separated`."""

    table: Table
    facts: tuple[str, ...]


def read_file(path: object, options: ReadOptions) -> TableReading:
    """The table in a file. Its first bytes tell its format, so a wrong suffix or a pipe does no harm."""
    notes = ReaderNotes()
    with open_source(path) as source:
        if is_json(source):
            document = stored.parse(source, options.encoding)
            if not isinstance(document, list):
                table = stored.table_of(source.name, document, options.max_cells)
                return reshaped(table, options, "a saved table")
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
    return _interpret(grid, options, notes)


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


def _cell_values(grid: CellGrid, options: ReadOptions) -> SpelledValues:
    """The value of each code that occurs in a grid."""
    used = np.flatnonzero(occurring(grid.codes, len(grid.spellings))).tolist()
    spellings = {code: grid.spellings[code] or _blank_spelling(grid, options.blank) for code in used}
    if options.text:
        return SpelledValues(dict(spellings), decimal_commas=False)
    return read_values(spellings, options.decimal, grid.delimiter == ";", grid.place_of)


def _blank_spelling(grid: CellGrid, blank: object) -> str:
    """What stands in for the grid's empty cells."""
    if blank is not None:
        spelling = blank.strip() if isinstance(blank, str) else str(to_value(blank))
        if spelling:
            return spelling
    raise InputError(
        f"{grid.place_of(grid.kinds == BLANK)} is empty; fill it in, "
        f"or say what an empty cell means, such as {option('blank', 0)}"
    )


def _interpret(grid: CellGrid, options: ReadOptions, notes: ReaderNotes) -> TableReading:
    layout = find_layout(grid, options, notes)
    body = grid.part(layout.first_row, layout.queries)
    require_size(grid.name, body.codes.shape[0], body.codes.shape[1], options.max_cells)
    entries, has_decimal_commas = _cell_values(body, options)
    facts = notes.facts + _layout_facts(layout, options)
    if has_decimal_commas:
        facts.append("decimal commas")
    doubts = layout.warnings_about_telling_apart + _lookalikes(body, entries)

    rows = None
    if layout.names is not None:
        rows = grid.texts(grid.codes[layout.first_row :, layout.names])
    labels = None
    if layout.label is not None:
        column = grid.part(layout.first_row, [layout.label])
        label_values = _cell_values(column, options).values
        labels = _labels(column, label_values)
        doubts += _lookalikes(column, label_values)

    origin = TableOrigin(
        warnings=TableWarnings(
            always=tuple(notes.warnings),
            about_maxima=tuple(layout.warnings_about_maxima),
            about_telling_apart=tuple(doubts),
        ),
        first_text_place=_first_text_place(body, entries, layout),
        names_question=layout.names_question,
        other_columns=tuple(
            layout.titles[at] for at in sorted(set(range(len(layout.titles))) - set(layout.queries))
        ),
        encoding=options.encoding,
        decimal=options.decimal,
    )
    values = [entries.get(code, "") for code in range(len(grid.spellings))]
    table = Table._from_codes(
        body.codes,
        coarsened(body.codes, values, options),
        rows=rows,
        queries=[layout.titles[at] for at in layout.queries],
        legend=_legend(body, entries),
        labels=labels,
        origin=origin,
    )
    return TableReading(table, tuple(facts))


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
    if options.text:
        facts.append("cells as text")
    return facts + coarsening_facts(options)


def _lookalikes(grid: CellGrid, values: Mapping[int, Value]) -> list[str]:
    """Warnings about spellings that are one number, or that differ only in their case."""
    first: dict[object, int] = {}
    pairs = []
    for code, value in values.items():
        key = value.as_integer_ratio() if isinstance(value, Fraction) else " ".join(value.casefold().split())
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


def reshaped(table: Table, options: ReadOptions, what: str) -> TableReading:
    """A table that needed no interpreting, after the options that still apply to it."""
    options.refuse(what, "delimiter", "sheet", "header", "names", "text", "blank")
    origin = replace(table._origin, encoding=options.encoding, decimal=options.decimal)
    coarsening = coarsening_facts(options)
    if coarsening or options.transpose or options.dropped or options.label is not None:
        table = _rearranged(table, options, keep_legend=not coarsening)
    facts = [what]
    if options.transpose:
        facts.append("transposed")
    return TableReading(table._with_origin(origin), (*facts, *coarsening))


def _rearranged(table: Table, options: ReadOptions, keep_legend: bool) -> Table:
    codes = table.codes[table.source_rows]
    rows = table.source_names
    queries = table.query_names
    labels = None
    if table.labels is not None:
        labels = [table.labels[row] for row in table.source_rows]
    if options.transpose:
        if labels:
            raise InputError(
                f"the table has labels, which belong to its rows; leave out {option('transpose')}"
            )
        codes = codes.T
        rows = table.query_names
        queries = table.source_names
    dropped = {locate(queries, wanted, "column") for wanted in options.dropped}
    if options.label is not None:
        if labels:
            raise InputError(f"the table has labels already; leave out {option('label')}")
        label = locate(queries, options.label, "column")
        dropped.add(label)
        labels = [spell(table.values[code]) for code in codes[:, label].tolist()]
    kept = [at for at in range(len(queries)) if at not in dropped]
    codes = codes[:, kept]
    values = coarsened(codes, table.values, options)
    legend = table.legend if keep_legend else None
    return Table._from_codes(codes, values, rows, [queries[at] for at in kept], legend, labels)
