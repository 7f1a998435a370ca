"""Our own JSON, which keeps all of a table: exact values, names, aliases, labels and legend."""

import json
import re
from fractions import Fraction
from typing import Any, BinaryIO

import numpy as np

from hdsolve.formats.grid import CellGrid, collect
from hdsolve.formats.notes import ReaderNotes
from hdsolve.formats.options import ReadOptions
from hdsolve.formats.source import Source
from hdsolve.model.coding import Codes, code_type
from hdsolve.model.errors import InputError
from hdsolve.model.exact import Value, brief, to_number
from hdsolve.model.limits import MAX_NESTING, MAX_UNPACKED, require_size
from hdsolve.model.table import Table

FORMAT = "hdsolve-table"
VERSION = 1

_NOT_BRACKETS = re.compile(r'(?:[^\[\]{}"]++|"(?:[^"\\]++|\\.)*+"?)++', re.DOTALL)


def parse(source: Source, encoding: str | None) -> Any:
    """A JSON document, with its decimals as text, so that none passes through a float."""
    text = source.text(encoding, MAX_UNPACKED)
    depth = 0
    for bracket in _NOT_BRACKETS.sub("", text):
        depth += 1 if bracket in "[{" else -1
        if depth > MAX_NESTING:
            raise InputError(
                f"{source.name} is past the limit of {MAX_NESTING} levels of nesting; a table needs 3"
            )
    try:
        return json.loads(text, parse_float=str, parse_constant=str, object_pairs_hook=_without_repeats)
    except ValueError as error:
        raise InputError(
            f"{source.name} is not valid JSON: {str(error)[:120]}; correct it, or save it again"
        ) from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields:
            raise InputError(f"the key {brief(key)} stands twice")
        fields[key] = value
    return fields


def grid_of(name: str, rows: list[Any], options: ReadOptions, notes: ReaderNotes) -> CellGrid:
    """The grid of a plain list of rows."""
    for number, row in enumerate(rows, 1):
        if (
            not isinstance(row, list)
            or len(row) != len(rows[0])
            or any(isinstance(cell, list | dict) for cell in row)
        ):
            raise InputError(
                f"{name}, row {number} is {brief(row)}; give rows as lists of cells, all of one length"
            )
    notes.facts.append("JSON")
    cells = ([cell_spelling(cell) for cell in row] for row in rows)
    return collect(name, enumerate(cells, 1), options, notes)


def cell_spelling(cell: str | int | None) -> str:
    if isinstance(cell, int):
        return str(int(cell))  # `true` is 1.
    return cell or ""


def table_of(name: str, document: dict[str, Any], max_cells: int) -> Table:
    if document.get("format") != FORMAT:
        raise InputError(
            f'{name} is no saved table: it lacks "format": "{FORMAT}"; give a table, or a list of rows'
        )
    version = document.get("version")
    if type(version) is not int or version != VERSION:
        raise InputError(
            f"{name} has version {brief(version)}, and this hdsolve reads version {VERSION}; upgrade it"
        )

    def strings(key: str, count: int | None = None) -> list[str]:
        found = document.get(key)
        if not isinstance(found, list) or set(map(type, found)) - {str} or count not in (None, len(found)):
            raise InputError(
                f'{name}: "{key}" is {brief(found)}; it must be a list of {count or "some"} strings'
            )
        return found

    values: list[Value] = [to_number(f'{name}: one of "numbers"', text) for text in strings("numbers")]
    values += strings("texts")
    rows = strings("rows")
    queries = strings("queries")
    require_size(name, len(rows), len(queries), max_cells)
    codes = _codes(name, document.get("cells"), (len(rows), len(queries)), len(values))
    labels = None if document.get("labels") is None else strings("labels", len(rows))
    spelled = [] if document.get("legend") is None else strings("legend", len(values))
    legend = {value: text for value, text in zip(values, spelled, strict=False) if text}
    return Table._from_codes(codes, values, rows, queries, legend, labels)


def _codes(name: str, cells: object, shape: tuple[int, int], count: int) -> Codes:
    if not isinstance(cells, list) or len(cells) != shape[0]:
        raise InputError(f'{name}: "cells" must hold one list for each of the {shape[0]} rows')
    for number, row in enumerate(cells, 1):
        whole = isinstance(row, list) and len(row) == shape[1] and set(map(type, row)) == {int}
        if not whole or min(row) < 0 or max(row) >= count:
            raise InputError(
                f'{name}: row {number} of "cells" is {brief(row)}; '
                f"it must hold {shape[1]} whole numbers below {count}"
            )
    return np.array(cells, code_type(count))


def write_stored(table: Table, stream: BinaryIO) -> None:
    head = {
        "format": FORMAT,
        "version": VERSION,
        "numbers": [str(value) for value in table.values if isinstance(value, Fraction)],
        "texts": [value for value in table.values if isinstance(value, str)],
        "legend": [table.legend.get(value, "") for value in table.values] if table.legend else None,
        "queries": table.query_names,
        "rows": table.source_names,
        "labels": table.labels and [table.labels[row] for row in table.source_rows],
    }
    fields = "".join(f'\n"{key}": {json.dumps(value)},' for key, value in head.items())
    stream.write(f'{{{fields}\n"cells": ['.encode())
    for index, row in enumerate(table.source_rows):
        cells = json.dumps(table.codes[row].tolist(), separators=(",", ":"))
        separator = ",\n" if index else "\n"
        stream.write(f"{separator}{cells}".encode())
    stream.write(b"\n]}\n")
