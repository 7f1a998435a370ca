"""Priors: from a file or from Python values to one whole-number weight for each distinct row."""

import logging
import os
from collections.abc import Iterable, Sequence, Set
from fractions import Fraction
from math import gcd, lcm
from typing import Any

import numpy as np

from hdsolve.formats import stored
from hdsolve.formats.grid import BLANK, NUMBER, TEXT, CellGrid, is_count
from hdsolve.formats.notes import ReaderNotes
from hdsolve.formats.options import ReadOptions
from hdsolve.formats.reading import is_json, read_grid
from hdsolve.formats.source import open_source
from hdsolve.formats.spellings import read_values
from hdsolve.model.errors import InputError, option
from hdsolve.model.exact import MAX_DIGITS, brief, spell, to_number
from hdsolve.model.names import distinct_names, listing, locate
from hdsolve.model.table import Table

_logger = logging.getLogger("hdsolve")


def prior_weights(table: Table, prior: Any, column: str | int | None = None) -> tuple[int, ...]:
    """Whole numbers in the prior's proportions, one for each distinct row. Merged rows pool their weights.

    `prior` is a file, whose `column` holds the weights; a mapping from row names; or a sequence in the rows'
    order.
    """
    what = "the prior"
    grid = None
    if isinstance(prior, str | os.PathLike):
        options = ReadOptions(encoding=table._origin.encoding, decimal=table._origin.decimal)
        with open_source(prior) as source:
            what = source.name
            if is_json(source):
                prior = stored.parse(source, options.encoding)
            else:
                grid = read_grid(source, options, ReaderNotes(), shares=True)
    if grid is not None:
        rows, weights = _from_grid(table, grid, column)
    elif column is None:
        rows, weights = _from_values(table, what, prior)
    else:
        raise InputError(
            f"{option('prior_column')} picks a column of a prior file with columns; leave it out"
        )
    return _whole_weights(table, what, rows, weights)


def _whole_weights(table: Table, what: str, rows: Sequence[int], weights: list[Fraction]) -> tuple[int, ...]:
    pooled = [Fraction(0)] * table.shape[0]
    scale = 1
    too_large = 10**MAX_DIGITS
    for row, weight in zip(rows, weights, strict=True):
        pooled[row] += weight
        scale = lcm(scale, weight.denominator)
        if scale > too_large:
            raise InputError(
                f"{what} has a common denominator past the limit of {MAX_DIGITS} digits; round it"
            )
    whole = [int(weight * scale) for weight in pooled]
    divisor = gcd(*whole)
    if not divisor:
        raise InputError(f"every weight of {what} is 0; give some row a positive weight")
    return tuple(weight // divisor for weight in whole)


def _from_values(table: Table, what: str, prior: Any) -> tuple[Sequence[int], list[Fraction]]:
    has_default_index = type(getattr(prior, "index", None)).__name__ == "RangeIndex"
    is_ordered = isinstance(prior, Iterable) and not isinstance(prior, bytes | Set)
    if hasattr(prior, "items") and not has_default_index:
        names = [str(name) for name, _ in prior.items()]
        given = prior.to_numpy() if hasattr(prior, "to_numpy") else list(prior.values())
        rows = _rows_by_name(table, what, names, [what] * len(names))
    elif is_ordered and getattr(prior, "ndim", 1) == 1:
        given = list(prior.to_numpy() if hasattr(prior, "to_numpy") else prior)
        is_merged = len(given) == table.shape[0]
        rows = list(range(len(given))) if is_merged else _rows_in_order(table, what, len(given))
    else:
        raise InputError(
            f"{what} is {brief(prior)}; give a file, a list of weights, or a mapping from row names"
        )
    weights = [to_number(f"weight {at} of {what}", each) for at, each in enumerate(given, 1)]
    for at, weight in enumerate(weights, 1):
        if weight < 0:
            raise InputError(f"weight {at} of {what} is {spell(weight)}; give a number that is 0 or more")
    return rows, weights


def _rows_in_order(table: Table, what: str, count: int) -> list[int]:
    if count != len(table.source_names):
        merged = f" before its equal rows are merged into {table.shape[0]}" if table.aliases else ""
        raise InputError(
            f"{what} has {count} weights, and the table has {len(table.source_names)} rows{merged}; "
            "give one weight a row, in order or beside the row's name"
        )
    return [int(row) for row in table.source_rows]


def _positions(table: Table) -> dict[str, int]:
    """Each name's place before merging; also in lower case, where that fits one row only."""
    folded: dict[str, list[int]] = {}
    for at, name in enumerate(table.source_names):
        folded.setdefault(name.casefold(), []).append(at)
    loose = {name: places[0] for name, places in folded.items() if len(places) == 1}
    return loose | {name: at for at, name in enumerate(table.source_names)}


def _rows_by_name(table: Table, what: str, names: list[str], places: list[str]) -> list[int]:
    positions = _positions(table)
    found: dict[int, int] = {}
    for written, name, place in zip(names, distinct_names(names, len(names), "?"), places, strict=True):
        at = positions.get(name, positions.get(name.casefold()))
        if at is None or at in found:
            known = written in positions or written.casefold() in positions
            fault = "is named twice" if known else f"is no row of the table ({listing(table.source_names)})"
            raise InputError(f"{place}: {brief(written)} {fault}; correct or remove it")
        found[at] = int(table.source_rows[at])
    given = set(found.values())
    missing = [name for row, name in enumerate(table.row_names) if row not in given]
    if missing:
        raise InputError(f"{what} has no weight for {listing(missing)}; give every row one, which may be 0")
    if len(found) < len(table.source_names):
        absent = [name for at, name in enumerate(table.source_names) if at not in found]
        _logger.warning(
            "%s has no weight for %s, so they add nothing to the rows that they equal", what, listing(absent)
        )
    return list(found.values())


def _from_grid(
    table: Table, grid: CellGrid, wanted: str | int | None
) -> tuple[Sequence[int], list[Fraction]]:
    count = len(table.source_names)
    if len(grid.codes) <= 2 and len(grid.codes) < count <= grid.codes.shape[1] <= count + 1:
        grid = grid.transposed()
    positions = _positions(table)
    is_name = np.array([text in positions or text.casefold() in positions for text in grid.spellings])
    names = _names_column(grid, is_name)
    has_header = _has_header(grid, count, names, is_name)
    first_row = 1 if has_header else 0
    column = _weights_column(grid, first_row, names, wanted)
    lines = range(first_row, len(grid.codes))
    weights = _weights(grid.part(first_row, [column]), table._origin.decimal)
    if names is None:
        what = grid.name
        if has_header:
            what += (
                f", under the header {brief(grid.spellings[grid.codes[0, column]])} of line {grid.lines[0]},"
            )
        rows = _rows_in_order(table, what, len(lines))
        if (grid.kinds[grid.codes[first_row:, 0]] == TEXT).all():
            _logger.warning(
                "no name in %s is a row of the table, so its weights are matched by order", grid.name
            )
    else:
        places = [grid.place(line, names) for line in lines]
        rows = _rows_by_name(table, grid.name, grid.texts(grid.codes[first_row:, names]), places)
    _logger.info(
        "Read the prior %s: %d weights from column %d, %s, matched by %s.",
        grid.name,
        len(lines),
        column + 1,
        "a header" if has_header else "no header",
        "order" if names is None else "name",
    )
    return rows, weights


def _names_column(grid: CellGrid, is_name: Any) -> int | None:
    """The first column that names rows. Numbers count as names only in the first, and only if most are."""
    width = grid.codes.shape[1]
    if width == 1:
        return None
    for at in range(width):
        cells = grid.codes[:, at]
        hits = np.unique(cells[is_name[cells]])
        if (grid.kinds[hits] == TEXT).any() or (at == 0 and 2 * len(hits) >= len(cells)):
            return at
    return None


def _has_header(grid: CellGrid, count: int, names: int | None, is_name: Any) -> bool:
    """Whether the first line is a header, in a prior for `count` rows."""
    first = grid.kinds[grid.codes[0]]
    last = grid.kinds[grid.codes[-1]]
    worded = bool(((first != NUMBER) & (last == NUMBER)).any())
    has_spare_line = len(grid.codes) == count + 1
    if names is not None:
        return not is_name[grid.codes[0, names]] and (worded or has_spare_line)
    if not has_spare_line:
        return worded and bool((first != NUMBER).all())
    if not worded and not is_count([text for text in grid.texts(grid.codes[0]) if text]):
        _logger.warning(
            "%s has one line more than the table has rows, so its first line, of numbers, is read as a header",
            grid.name,
        )
    return True


def _weights_column(grid: CellGrid, first_row: int, names: int | None, wanted: str | int | None) -> int:
    header = first_row > 0
    width = grid.codes.shape[1]
    written = grid.texts(grid.codes[0]) if header else [""] * width
    titles = distinct_names(written, width, "x")
    if wanted is not None:
        column = locate(titles, wanted, f"column of {grid.name} called")
        if column == names:
            raise InputError(
                f"column {column + 1} of {grid.name} holds the rows' names; give {option('prior_column')} another"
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
            f"choose the weights with {option('prior_column')}, by name "
            f"({listing([titles[at] for at in numeric])}) or by position (@{numeric[-1] + 1}){commas}"
        )
    return (numeric or others)[-1]


def _weights(column: CellGrid, decimal: str | None) -> list[Fraction]:
    codes = column.codes[:, 0].tolist()
    spellings = {code: column.spellings[code] for code in codes}
    values = read_values(spellings, decimal, column.delimiter == ";", column.place_of).values
    weights = []
    for code in codes:
        weight = values[code]
        if isinstance(weight, str) or weight < 0:
            held = "is empty" if column.kinds[code] == BLANK else f"holds {brief(spellings[code])}"
            raise InputError(f"{column.place_of(code)} {held}; a weight is a number that is 0 or more")
        weights.append(weight)
    if len({text.endswith("%") for code, text in spellings.items() if values[code]}) > 1:
        _logger.warning("%s mixes percentages with plain numbers; 50%% is read as 0.5", column.name)
    return weights
