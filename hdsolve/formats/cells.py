"""What each spelling of a grid means: one response, a list of them, or any response of its column."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hdsolve.formats.grid import BLANK, NUMBER, CellGrid, cleaned
from hdsolve.formats.options import ReadOptions
from hdsolve.formats.spellings import SpelledValues, read_values, spells_number
from hdsolve.model.coding import Cell, Codes, code_type, occurring, responses_in
from hdsolve.model.errors import InputError, option
from hdsolve.model.exact import Value, brief, is_number, parse_number, to_value
from hdsolve.model.limits import MAX_UNCERTAIN_RESPONSES

# An unknown cell, until its column says which responses it may be.
UNKNOWN: Cell = frozenset()


class SpelledCells(NamedTuple):
    cells: dict[int, Cell]  # By code.
    decimal_commas: bool


class CodedColumns(NamedTuple):
    """A table in the making. Its cell (r, c) is `cells[codes[r, c]]`."""

    codes: Codes
    cells: Sequence[Cell]
    names: Sequence[str]


class _UnknownMarks:
    """The spellings of an unknown cell. `-1` also stands for `-1.0`, as an array of doubles has it."""

    def __init__(self, options: ReadOptions) -> None:
        self.texts = {cleaned(text) for text in options.unknowns}
        self.has_nan = "nan" in map(str.casefold, self.texts)
        self.numbers = set() if options.text else {parse_number(text) for text in self.texts} - {None}

    def __contains__(self, text: str) -> bool:
        if text in self.texts or (self.has_nan and text.casefold() == "nan"):
            return True
        return bool(self.numbers) and is_number(text) and parse_number(text) in self.numbers


def with_uncertain_kinds(grid: CellGrid, options: ReadOptions) -> CellGrid:
    """The grid in which `?` and `0|1` count as numbers do: as no sign of a header or of names."""
    if not options.has_uncertain_cells:
        return grid
    kinds = grid.kinds.copy()
    marks = _UnknownMarks(options)
    for code, text in enumerate(grid.spellings):
        if text and (text in marks.texts or all(map(spells_number, _parts(text, options.either)))):
            kinds[code] = NUMBER
    return replace(grid, kinds=kinds)


def certain_values(grid: CellGrid, options: ReadOptions) -> SpelledValues:
    """The value of each code that occurs in a grid, none being uncertain."""
    spellings = {code: grid.spellings[code] or _blank_spelling(grid, options.blank) for code in _used(grid)}
    if options.text:
        return SpelledValues(dict(spellings), decimal_commas=False)
    return read_values(spellings, options.decimal, grid.delimiter == ";", grid.place_of)


def read_cells(grid: CellGrid, options: ReadOptions) -> SpelledCells:
    """The cell of each code that occurs in a grid. A list is split before its numbers are read."""
    if not options.has_uncertain_cells:
        certain = certain_values(grid, options)
        return SpelledCells(dict(certain.values), certain.decimal_commas)
    marks = _UnknownMarks(options)
    responses: dict[int, list[Value]] = {}
    parts: list[str] = []
    owners: list[int] = []
    for code in _used(grid):
        responses[code] = []
        listed = _listed(grid, code, options, marks)
        parts += listed
        owners += [code] * len(listed)
    if options.text:
        read = SpelledValues(dict(enumerate(parts)), decimal_commas=False)
    else:
        semicolons = grid.delimiter == ";"
        read = read_values(
            dict(enumerate(parts)), options.decimal, semicolons, lambda part: grid.place_of(owners[part])
        )
    for part, code in enumerate(owners):
        responses[code].append(read.values[part])
    cells = {code: own[0] if len(own) == 1 else frozenset(own) for code, own in responses.items()}
    return SpelledCells(cells, read.decimal_commas)


def _used(grid: CellGrid) -> list[int]:
    return list(np.flatnonzero(occurring(grid.codes, len(grid.spellings))).tolist())


def _parts(text: str, separator: str | None) -> list[str]:
    if separator is None or separator not in text:
        return [text]
    return [cleaned(part) for part in text.split(separator)]


def _listed(grid: CellGrid, code: int, options: ReadOptions, marks: _UnknownMarks) -> list[str]:
    """The spellings of the responses that a cell lists; none if it is unknown."""
    if grid.spellings[code] in marks:
        return []
    text = grid.spellings[code] or _blank_spelling(grid, options.blank)
    parts = _parts(text, options.either)
    if text in marks or any(part in marks for part in parts if part):
        return []
    if not all(parts):
        raise InputError(
            f"{grid.place_of(code)}: {brief(text)} has no response on one side of a {options.either!r}; "
            f"complete the cell, or give {option('either')} another separator"
        )
    if len(set(parts)) > MAX_UNCERTAIN_RESPONSES:
        raise InputError(
            f"{grid.place_of(code)} lists {len(set(parts)):,} responses, past the limit of "
            f"{MAX_UNCERTAIN_RESPONSES}; list fewer, or leave the column out with {option('drop')}"
        )
    return parts


def _blank_spelling(grid: CellGrid, blank: object) -> str:
    """What stands in for the grid's empty cells."""
    if blank is not None:
        spelling = blank.strip() if isinstance(blank, str) else str(to_value(blank))
        if spelling:
            return spelling
    raise InputError(
        f"{grid.place_of(grid.kinds == BLANK)} is empty; fill it in, or say what an empty cell means, "
        f"such as {option('blank', 0)}, or {option('unknown', '')} if a response is not known"
    )


def with_unknowns_listed(columns: CodedColumns) -> CodedColumns:
    """Each unknown cell as the set of the responses in its column.

    A column that is all unknown has no response to list, and tells no rows apart: it gets the one response
    "unknown".
    """
    is_unknown = np.array([isinstance(cell, frozenset) and not cell for cell in columns.cells])
    if not is_unknown.any():
        return columns
    cells = list(columns.cells)
    codes = columns.codes.astype(code_type(len(cells) + len(columns.names)))
    for name, column in zip(columns.names, codes.T, strict=True):
        unknown_rows = is_unknown[column]
        if not unknown_rows.any():
            continue
        responses = frozenset(
            value for code in np.unique(column).tolist() for value in responses_in(cells[code])
        )
        if len(responses) > MAX_UNCERTAIN_RESPONSES:
            raise InputError(
                f"column {brief(name)} has unknown cells and {len(responses):,} responses, past the limit of "
                f"{MAX_UNCERTAIN_RESPONSES}; use {option('threshold')} if it holds measurements, or "
                f"leave it out with {option('drop')}"
            )
        column[unknown_rows] = len(cells)
        cells.append(responses or "unknown")
    return CodedColumns(codes, cells, columns.names)
