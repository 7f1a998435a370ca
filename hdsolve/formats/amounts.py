"""One number for each row or each query, from a file or from Python values: a prior's weights, or costs."""

import logging
import os
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from hdsolve.formats import arff, records, sniffing, stored
from hdsolve.formats.amount_kinds import AmountKind, read_numbers
from hdsolve.formats.grid import NUMBER, TEXT, CellGrid, is_count
from hdsolve.formats.notes import ReaderNotes
from hdsolve.formats.options import ReadOptions
from hdsolve.formats.reading import is_json, read_grid
from hdsolve.formats.source import open_source
from hdsolve.model.errors import InputError, option
from hdsolve.model.exact import brief, spell, to_number
from hdsolve.model.names import distinct_names, listing, locate
from hdsolve.model.origin import TableOrigin
from hdsolve.model.warnings import warn


@dataclass(frozen=True)
class AmountRequest:
    """Each of `names` needs an amount. One for any of `spare_names` is passed over, whatever it holds."""

    kind: AmountKind
    origin: TableOrigin
    names: Sequence[str]
    spare_names: Sequence[str] = ()

    @cached_property
    def positions(self) -> dict[str, int]:
        """Each name's place, the spare ones last; also in lower case, where that fits one name only."""
        every = [*self.names, *self.spare_names]
        folded: dict[str, list[int]] = {}
        for at, name in enumerate(every):
            folded.setdefault(name.casefold(), []).append(at)
        loose = {name: places[0] for name, places in folded.items() if len(places) == 1}
        return loose | {name: at for at, name in reversed(list(enumerate(every)))}

    def position(self, name: str) -> int | None:
        return self.positions.get(name, self.positions.get(name.casefold()))


class Amounts(NamedTuple):
    what: str  # Their name in messages.
    numbers: list[Fraction]
    positions: list[int] | None  # Each number's place among the names; None if they go by order.
    is_from_grid: bool = False
    title: str | None = None  # The heading of their column, or the name of their series.


class _AmountsColumn(NamedTuple):
    """Where the amounts stand in a grid, which is turned so that they run down."""

    grid: CellGrid
    names: int | None
    column: int
    title: str | None  # None if there is no header.


def read_amounts(request: AmountRequest, given: Any, column: str | int | None) -> Amounts:
    """`given` is a file, whose `column` holds the amounts; a mapping by name; or a sequence."""
    what = request.kind.whole
    if isinstance(given, str | os.PathLike):
        what, given = _read(request, given)
        if isinstance(given, CellGrid):
            return _from_grid(request, _find_column(request, given, column))
    if column is not None:
        raise InputError(
            f"{option(request.kind.column_keyword)} picks a column of a file with columns; leave it out"
        )
    return _from_values(request, what, given)


def title_in_file(request: AmountRequest, path: object, column: str | int | None) -> str | None:
    """What the table calls the column or line of its own file that holds the amounts."""
    _, grid = _read(request, path)
    if not isinstance(grid, CellGrid):
        return None
    found = _find_column(request, grid, column)
    titles = request.origin.titles
    if not found.grid.is_transposed and len(titles) == grid.codes.shape[1]:
        return titles[found.column]
    return found.title


def _read(request: AmountRequest, path: object) -> tuple[str, Any]:
    """A file's name in messages, and its grid or else its JSON document."""
    options = ReadOptions(encoding=request.origin.encoding, decimal=request.origin.decimal)
    notes = ReaderNotes()
    with open_source(path) as source:
        if is_json(source):
            document = stored.parse(source, options.encoding)
            if isinstance(document, list) and records.are_records(document):
                return source.name, records.read_records(source.name, document, options, notes).grid
            return source.name, document
        if sniffing.is_arff(source, options.encoding):
            return source.name, arff.read_arff(source, replace(options, decimal=None), notes).grid
        return source.name, read_grid(source, options, notes, shares=True)


def _from_values(request: AmountRequest, what: str, given: Any) -> Amounts:
    kind = request.kind
    has_default_index = type(getattr(given, "index", None)).__name__ == "RangeIndex"
    is_ordered = isinstance(given, Iterable) and not isinstance(given, bytes | Set)
    is_flat = getattr(given, "ndim", 1) == 1
    positions = None
    if hasattr(given, "items") and is_flat and not has_default_index:
        names = [str(name) for name, _ in given.items()]
        values = given.to_numpy() if hasattr(given, "to_numpy") else list(given.values())
        matches = _match(request, names, [what] * len(names))
        positions = list(matches.values())
        placed = [(f"the {kind.amount} of {brief(names[at])} in {what}", values[at]) for at in matches]
    elif is_ordered and is_flat:
        values = given.to_numpy() if hasattr(given, "to_numpy") else given
        placed = [(f"{kind.amount} {at} of {what}", value) for at, value in enumerate(values, 1)]
    else:
        raise InputError(
            f"{what} is {brief(given)}; give a file, a list of {kind.amount}s, or a mapping from {kind.owner} names"
        )
    numbers = []
    for place, value in placed:
        number = to_number(place, value)
        if not kind.allows(number):
            raise InputError(f"{place} is {spell(number)}; give {kind.range}")
        numbers.append(number)
    title = getattr(given, "name", None)
    return Amounts(what, numbers, positions, title=title if isinstance(title, str) else None)


def _match(request: AmountRequest, names: list[str], places: list[str]) -> dict[int, int]:
    """For each of `names` that is not spare, by its index, its place among the request's names."""
    found: dict[int, int] = {}
    numbered = distinct_names(names, len(names), "?")
    for index, written in enumerate(names):
        at = request.position(numbered[index])
        if at is None or at in found:
            fault = "is named twice"
            if request.position(written) is None:
                fault = f"is no {request.kind.owner} of the table ({listing(request.names)})"
            raise InputError(f"{places[index]}: {brief(written)} {fault}; correct or remove it")
        found[at] = index
    return {index: at for at, index in found.items() if at < len(request.names)}


def _find_column(request: AmountRequest, grid: CellGrid, wanted: str | int | None) -> _AmountsColumn:
    is_name = np.array([request.position(text) is not None for text in grid.spellings])
    if _runs_across(grid, len(request.names), is_name):
        grid = grid.transposed()
    names = _names_column(grid, is_name)
    has_header = _has_header(request, grid, names, is_name)
    column = _amounts_column(request.kind, grid, 1 if has_header else 0, names, wanted)
    title = grid.spellings[grid.codes[0, column]] if has_header else None
    return _AmountsColumn(grid, names, column, title)


def _from_grid(request: AmountRequest, found: _AmountsColumn) -> Amounts:
    kind = request.kind
    grid, names, column, title = found
    has_header = title is not None
    first_row = 1 if has_header else 0
    cells = grid.part(first_row, [column])
    what = grid.name
    positions = None
    if names is None:
        if title is not None:
            what += f", under the header {brief(title)} of line {grid.lines[0]},"
        are_worded = (grid.kinds[grid.codes[first_row:, 0]] == TEXT).all()
        if are_worded and len(cells.codes) == len(request.names):
            warn(
                f"no name in {grid.name} is a {kind.owner} of the table, so its {kind.amount}s are matched by order"
            )
    else:
        places = [grid.place(line, names) for line in range(first_row, len(grid.codes))]
        matches = _match(request, grid.texts(grid.codes[first_row:, names]), places)
        positions = list(matches.values())
        cells = replace(cells, codes=cells.codes[list(matches)], lines=cells.lines[list(matches)])
    numbers = read_numbers(kind, cells, request.origin.decimal)
    logging.getLogger("hdsolve").info(
        "Read %s %s: %d %ss from %s %d, %s, matched by %s.",
        kind.whole,
        grid.name,
        len(numbers),
        kind.amount,
        "line" if grid.is_transposed else "column",
        grid.columns[column],
        "a header" if has_header else "no header",
        "order" if names is None else "name",
    )
    return Amounts(what, numbers, positions, is_from_grid=True, title=title)


def _runs_across(grid: CellGrid, count: int, is_name: Any) -> bool:
    """Whether the `count` amounts stand in a line, and not in a column."""
    lines, width = grid.codes.shape
    if lines <= 2 and lines < count <= width <= count + 1:
        return True
    is_worded_name = is_name & (grid.kinds == TEXT)
    names_in_first_line = is_worded_name[grid.codes[0]].sum()
    return bool(names_in_first_line > 1 and not is_worded_name[grid.codes[1:, 0]].any() and width >= count)


def _names_column(grid: CellGrid, is_name: Any) -> int | None:
    """The first column that holds names. Numbers count as names only in the first, and only if most are."""
    width = grid.codes.shape[1]
    if width == 1:
        return None
    for at in range(width):
        cells = grid.codes[:, at]
        hits = np.unique(cells[is_name[cells]])
        if (grid.kinds[hits] == TEXT).any() or (at == 0 and 2 * len(hits) >= len(cells)):
            return at
    return None


def _has_header(request: AmountRequest, grid: CellGrid, names: int | None, is_name: Any) -> bool:
    first = grid.kinds[grid.codes[0]]
    last = grid.kinds[grid.codes[-1]]
    worded = bool(((first != NUMBER) & (last == NUMBER)).any())
    has_spare_line = len(grid.codes) == len(request.names) + 1
    if names is not None:
        corner = grid.codes[0, names]
        if is_name[corner]:
            return worded and grid.spellings[corner] in request.spare_names
        return worded or has_spare_line
    if not has_spare_line:
        return worded and bool((first != NUMBER).all())
    if not worded and not is_count([text for text in grid.texts(grid.codes[0]) if text]):
        warn(
            f"{grid.name} has one line more than a {request.kind.amount} for each {request.kind.owner}, "
            "so its first line, of numbers, is read as a header"
        )
    return True


def _amounts_column(
    kind: AmountKind, grid: CellGrid, first_row: int, names: int | None, wanted: str | int | None
) -> int:
    header = first_row > 0
    width = grid.codes.shape[1]
    written = grid.texts(grid.codes[0]) if header else [""] * width
    titles = distinct_names(written, width, "x")
    if wanted is not None:
        column = locate(titles, wanted, f"column of {grid.name} called")
        if column == names:
            raise InputError(
                f"column {column + 1} of {grid.name} holds the names; give {option(kind.column_keyword)} another"
            )
        return column
    others = [at for at in range(width) if at != names]
    if header and not written[0] and len(others) > 1:
        others = [at for at in others if at]  # A data frame's index.
    numeric = [at for at in others if (grid.kinds[grid.codes[first_row:, at]] == NUMBER).any()]
    if len(numeric) > 1:
        commas = ""
        if grid.delimiter == "," and not header:
            commas = ". If the commas are decimal marks, write points instead"
        raise InputError(
            f"{grid.name} has {len(numeric)} columns of numbers; "
            f"choose the {kind.amount}s with {option(kind.column_keyword)}, by name "
            f"({listing([titles[at] for at in numeric])}) or by position (@{numeric[-1] + 1}){commas}"
        )
    return (numeric or others)[-1]
