"""Our own JSON, which keeps all of a table: exact values, names, aliases, labels and legend.

Version 2 adds uncertain cells, costs and thresholds. A table without them is written as version 1.
"""

import json
import re
from fractions import Fraction
from typing import Any, BinaryIO

import numpy as np

from hdsolve.formats.grid import CellGrid, collect
from hdsolve.formats.notes import ReaderNotes
from hdsolve.formats.options import ReadOptions
from hdsolve.formats.source import Source
from hdsolve.model.coding import Cell, Codes, code_type
from hdsolve.model.errors import InputError
from hdsolve.model.exact import Value, brief, to_number
from hdsolve.model.limits import MAX_NESTING, MAX_UNCERTAIN_RESPONSES, MAX_UNPACKED, require_size
from hdsolve.model.nouns import Nouns
from hdsolve.model.origin import TableOrigin
from hdsolve.model.table import Table
from hdsolve.model.thresholds import ABOVE, AT_MOST, Threshold
from hdsolve.model.uncertain import column_responses

FORMAT = "hdsolve-table"
VERSION = 2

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
    if type(version) is not int or not 1 <= version <= VERSION:
        raise InputError(
            f"{name} has version {brief(version)}, and this hdsolve reads up to version {VERSION}; upgrade it"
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
    spelled = [] if document.get("legend") is None else strings("legend", len(values))
    legend = {value: text for value, text in zip(values, spelled, strict=False) if text}
    labels = None if document.get("labels") is None else strings("labels", len(rows))
    for key in ("sets", "costs", "thresholds"):
        if version == 1 and document.get(key) is not None:
            raise InputError(f'{name} has "{key}", which version 1 lacks; give it "version": 2')
    cells = [*values, *_sets(name, document.get("sets"), values)]
    codes = _codes(name, document.get("cells"), (len(rows), len(queries)), len(cells))
    try:
        origin = TableOrigin(nouns=Nouns.from_stored(document), is_literal=True)
    except ValueError as error:
        raise InputError(f"{name}: {error}; correct it, or leave it out") from None
    table = Table._from_codes(codes, cells, rows, queries, legend, labels, origin)
    costs = None if document.get("costs") is None else _costs(name, strings("costs", len(queries)))
    return table._with_query_facts(costs, _thresholds(name, document.get("thresholds"), table))


def _sets(name: str, listed: object, values: list[Value]) -> list[Cell]:
    if listed is None:
        return []
    if not isinstance(listed, list):
        raise InputError(f'{name}: "sets" is {brief(listed)}; it must be a list')
    for members in listed:
        if not _are_indices(members, len(values)) or len(members) > MAX_UNCERTAIN_RESPONSES:
            raise InputError(
                f'{name}: one of "sets" is {brief(members)}; it must hold from 1 to '
                f"{MAX_UNCERTAIN_RESPONSES} whole numbers below {len(values)}"
            )
    return [frozenset(values[member] for member in members) for members in listed]


def _costs(name: str, texts: list[str]) -> tuple[Fraction, ...]:
    costs = tuple(to_number(f'{name}: one of "costs"', text) for text in texts)
    if min(costs) <= 0:
        raise InputError(f'{name}: one of "costs" is {brief(str(min(costs)))}; a cost is a number above 0')
    return costs


def _thresholds(name: str, listed: object, table: Table) -> dict[str, Threshold]:
    if listed is None:
        return {}
    if not isinstance(listed, list) or len(listed) != table.shape[1]:
        raise InputError(f'{name}: "thresholds" must hold one item for each of the {table.shape[1]} queries')
    thresholds = {}
    for query, pair in enumerate(listed):
        if pair is None:
            continue
        place = f"{name}: the threshold of {brief(table.query_names[query])}"
        if not isinstance(pair, list) or list(map(type, pair)) != [str, str]:
            raise InputError(
                f"{place} is {brief(pair)}; it must be null, or a column's name and a number, as strings"
            )
        if not {table.values[entry] for entry in column_responses(table, query)} <= {AT_MOST, ABOVE}:
            raise InputError(f"{place} has other responses than {AT_MOST!r} and {ABOVE!r}; make it null")
        thresholds[table.query_names[query]] = Threshold(pair[0], to_number(place, pair[1]))
    return thresholds


def _are_indices(items: Any, count: int) -> bool:
    """Whether this is a list of one or more of 0 … count − 1."""
    return (
        isinstance(items, list) and set(map(type, items)) == {int} and min(items) >= 0 and max(items) < count
    )


def _codes(name: str, cells: object, shape: tuple[int, int], count: int) -> Codes:
    if not isinstance(cells, list) or len(cells) != shape[0]:
        raise InputError(f'{name}: "cells" must hold one list for each of the {shape[0]} rows')
    for number, row in enumerate(cells, 1):
        if not _are_indices(row, count) or len(row) != shape[1]:
            raise InputError(
                f'{name}: row {number} of "cells" is {brief(row)}; '
                f"it must hold {shape[1]} whole numbers below {count}"
            )
    return np.array(cells, code_type(count))


def _fields_of_version_2(table: Table) -> dict[str, object]:
    thresholds = [table._thresholds.get(name) for name in table.query_names]
    pairs = [None if each is None else [each.column, str(each.value)] for each in thresholds]
    return {
        "version": 2,
        "sets": table._sets,
        "costs": None if table.costs is None else list(map(str, table.costs)),
        "thresholds": pairs if table._thresholds else None,
    }


def write_stored(table: Table, stream: BinaryIO) -> None:
    head: dict[str, object] = {
        "format": FORMAT,
        "version": 1,
        "numbers": [str(value) for value in table.values if isinstance(value, Fraction)],
        "texts": [value for value in table.values if isinstance(value, str)],
        "legend": [table.legend.get(value, "") for value in table.values] if table.legend else None,
        "queries": table.query_names,
        "rows": table.source_names,
        "labels": table._source_labels,
        **table._nouns.stored(),
    }
    if table._sets or table.costs or table._thresholds:
        head |= _fields_of_version_2(table)
    fields = "".join(f'\n"{key}": {json.dumps(value)},' for key, value in head.items())
    stream.write(f'{{{fields}\n"cells": ['.encode())
    for index, row in enumerate(table.source_rows):
        cells = json.dumps(table.codes[row].tolist(), separators=(",", ":"))
        separator = ",\n" if index else "\n"
        stream.write(f"{separator}{cells}".encode())
    stream.write(b"\n]}\n")
