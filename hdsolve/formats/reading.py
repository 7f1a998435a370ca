"""From a file to a Table: pick the format, then interpret its cells."""

import re
from collections.abc import Mapping
from fractions import Fraction

import numpy as np

from hdsolve.formats import npy, stored, workbook
from hdsolve.formats.coarsen import coarsened, coarsening_facts
from hdsolve.formats.delimited import read_delimited
from hdsolve.formats.grid import BLANK, Grid
from hdsolve.formats.layout import Layout, find_layout
from hdsolve.formats.options import Options
from hdsolve.formats.source import Source, open_source
from hdsolve.formats.spellings import read_values
from hdsolve.model.coding import first_cell, occurring
from hdsolve.model.errors import InputError
from hdsolve.model.exact import Value, brief, is_number, spell, to_value
from hdsolve.model.limits import require_size
from hdsolve.model.names import listing, locate
from hdsolve.model.table import Origin, Table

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


def read_file(path: object, options: Options) -> Table:
    """The table in a file. Its first bytes tell its format, so a wrong suffix or a pipe does no harm."""
    with open_source(path) as source:
        if is_json(source):
            document = stored.parse(source, options.encoding)
            if not isinstance(document, list):
                table = stored.table_of(source.name, document, options.max_cells)
                return reshaped(table, options, "a saved table")
            grid = stored.grid_of(source.name, document, options)
        else:
            grid = read_grid(source, options)
    return _interpret(grid.transposed() if options.transpose else grid, options)


def is_json(source: Source) -> bool:
    head = source.stream.peek(256)[:256].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
    return _JSON_START.match(head) is not None


def read_grid(source: Source, options: Options, shares: bool = False) -> Grid:
    """The cells of a workbook, an array or delimited text. `shares` says that it is a list of weights."""
    for mark, what in _OTHER_FORMATS.items():
        if source.starts_with(mark):
            raise InputError(f"{source.name} is {what}")
    if source.starts_with(b"PK\x03\x04", b"PK\x05\x06"):
        options.refuse("a workbook", "delimiter")
        return workbook.read_workbook(source, options)
    options.refuse("a file that is not a workbook", "sheet")
    if source.starts_with(b"\x93NUMPY"):
        options.refuse("an array", "delimiter", *["decimal"] * (not shares))
        return npy.read_array(source, options, shares)
    return read_delimited(source, options, shares)


def cell_values(grid: Grid, options: Options, facts: list[str]) -> dict[int, Value]:
    """The value of each code that occurs in a grid."""
    used = np.flatnonzero(occurring(grid.codes, len(grid.spellings))).tolist()
    spellings = {code: grid.spellings[code] for code in used}
    for code in (code for code in used if not spellings[code]):
        filler = "" if options.blank is None else options.blank
        spellings[code] = filler.strip() if isinstance(filler, str) else str(to_value(filler))
        if not spellings[code]:
            raise InputError(
                f"{grid.place_of(grid.kinds == BLANK)} is empty; fill it in, "
                "or say what an empty cell means with --blank VALUE"
            )
    if options.text:
        return dict(spellings)
    values, commas = read_values(spellings, options.decimal, grid.delimiter == ";", grid.place_of)
    facts += ["decimal commas"] * commas
    return values


def _interpret(grid: Grid, options: Options) -> Table:
    layout = find_layout(grid, options)
    body = grid.part(layout.header, layout.queries)
    require_size(grid.name, body.codes.shape[0], body.codes.shape[1], options.max_cells)
    origin = Origin([*grid.facts, *_layout_facts(layout, options)], question=layout.question)
    origin.encoding, origin.decimal, origin.numbering = options.encoding, options.decimal, layout.numbering
    entries = cell_values(body, options, origin.facts)
    origin.warnings += layout.doubts + _lookalikes(body, entries)
    is_text = np.zeros(len(grid.spellings), bool)
    is_text[[code for code, value in entries.items() if isinstance(value, str)]] = True
    if is_text.any():
        row, column = first_cell(body.codes, is_text)
        title = layout.titles[layout.queries[column]]
        origin.text_at = body.place(row, column) + f" ({brief(title)})" * layout.header
    values = [entries.get(code, "") for code in range(len(grid.spellings))]
    rows = None if layout.names is None else grid.texts(grid.codes[int(layout.header) :, layout.names])
    queries = [layout.titles[at] for at in layout.queries]
    labels = (
        None if layout.label is None else _labels(grid.part(layout.header, [layout.label]), options, origin)
    )
    # A number such as 50% or 0,5 is shown as it was written.
    legend: dict[Value, str] = {
        value: text
        for code, value in entries.items()
        if not isinstance(value, str) and (text := grid.spellings[code]) and not is_number(text)
    }
    return Table._from_codes(
        body.codes, coarsened(body.codes, values, options), rows, queries, legend, labels, origin
    )


def _labels(column: Grid, options: Options, origin: Origin) -> list[str]:
    values = cell_values(column, options, [])
    origin.warnings += _lookalikes(column, values)
    spelled: dict[Value, str] = {}
    labels = {code: spelled.setdefault(v, column.spellings[code] or str(v)) for code, v in values.items()}
    return [labels[code] for code in column.codes[:, 0].tolist()]


def _layout_facts(layout: Layout, options: Options) -> list[str]:
    def column(at: int) -> str:
        titled = layout.header and layout.titles[at] != f"@{at + 1}"
        return f"column {brief(layout.titles[at]) if titled else at + 1}"

    return [
        *["transposed"] * bool(options.transpose),
        "a header" if layout.header else "no header",
        "no row names" if layout.names is None else f"row names from {column(layout.names)}",
        *([] if layout.label is None else [f"labels from {column(layout.label)}"]),
        *[f"dropped {listing(list(map(str, options.dropped)))}"] * bool(options.dropped),
        *["cells as text"] * bool(options.text),
        *coarsening_facts(options),
    ]


def _lookalikes(grid: Grid, values: Mapping[int, Value]) -> list[str]:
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
            warnings.append(f"{both} are one number, and count as one response; --text keeps them apart")
    more = len(pairs) - _MOST_WARNINGS
    return warnings + [f"{grid.name} has {more} more such pairs of spellings"] * (more > 0)


def reshaped(table: Table, options: Options, what: str) -> Table:
    """A table that needed no interpreting, after the options that still apply to it."""
    options.refuse(what, "delimiter", "sheet", "header", "names", "text", "blank")
    facts = coarsening_facts(options)
    if facts or options.transpose or options.dropped or options.label is not None:
        table = _rearranged(table, options, keep_legend=not facts)
    table._origin.facts[:0] = [what, *["transposed"] * bool(options.transpose), *facts]
    table._origin.encoding, table._origin.decimal = options.encoding, options.decimal
    return table


def _rearranged(table: Table, options: Options, keep_legend: bool) -> Table:
    codes, rows, queries = table.codes[table.source_rows], table.source_names, table.query_names
    labels = table.labels and [table.labels[row] for row in table.source_rows]
    if options.transpose:
        if labels:
            raise InputError("the table has labels, which belong to its rows; leave out --transpose")
        codes, rows, queries = codes.T, queries, rows
    dropped = {locate(queries, wanted, "column") for wanted in options.dropped}
    if options.label is not None:
        if labels:
            raise InputError("the table has labels already; leave out --label")
        dropped.add(label := locate(queries, options.label, "column"))
        labels = [spell(table.values[code]) for code in codes[:, label].tolist()]
    kept = [at for at in range(len(queries)) if at not in dropped]
    codes = codes[:, kept]
    values = coarsened(codes, table.values, options)
    legend = table.legend if keep_legend else None
    return Table._from_codes(codes, values, rows, [queries[at] for at in kept], legend, labels)
