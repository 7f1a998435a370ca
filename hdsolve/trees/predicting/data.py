"""The rows to predict, whatever they came from: columns of codes, and the cells behind the codes."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple, cast

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.formats.spellings import spells_missing
from hdsolve.model.coding import Cell, code_type, responses_in, value_order
from hdsolve.model.errors import InputError
from hdsolve.model.exact import Value, brief, spell, to_value


class Observation(NamedTuple):
    """One response of a new row."""

    value: Value | None  # None if it is neither a finite number nor text.
    written: str | None = None  # How the data spells it, if it does.
    is_typed: bool = False  # Whether it is a Python string, in which 12 may stand for a game's 1B2W.

    @property
    def is_missing(self) -> bool:
        return isinstance(self.value, str) and (not self.value or spells_missing(self.value))

    @property
    def shown(self) -> str:
        if self.value is None:
            return str(self.written)
        return brief(self.written or spell(self.value))


# One observation, or the several that an uncertain cell allows.
DataCell = tuple[Observation, ...]
MISSING: DataCell = (Observation(""),)


class DataColumn(NamedTuple):
    """Row r holds `cell(codes[r])`. The codes in `numbers` stand for one number each, in ascending order."""

    codes: Array
    cell: Callable[[int], DataCell]
    numbers: range

    def number(self, code: int) -> Fraction:
        return cast("Fraction", self.cell(code)[0].value)

    def first_code_above(self, bound: Fraction) -> int:
        """A bisection reads few cells, so one exact comparison of codes then decides for all the rows."""
        return self.numbers.start + bisect_right(self.numbers, bound, key=self.number)

    def first_code_from(self, bound: Fraction) -> int:
        return self.numbers.start + bisect_left(self.numbers, bound, key=self.number)

    def by_kind(self, rows: Array) -> tuple[Array, Array]:
        """The rows that hold one number, and the others."""
        codes = self.codes[rows]
        is_number = (self.numbers.start <= codes) & (codes < self.numbers.stop)
        return rows[is_number], rows[~is_number]

    def by_cell(self, rows: Array) -> Iterator[tuple[DataCell, Array]]:
        """Each cell that some of these rows hold, with those rows."""
        if not len(rows):
            return
        rows = rows[self.codes[rows].argsort(kind="stable")]
        codes = self.codes[rows]
        starts = np.flatnonzero(codes[1:] != codes[:-1]) + 1
        for group in np.split(rows, starts):
            yield self.cell(int(self.codes[group[0]])), group


@dataclass(frozen=True, kw_only=True)
class RowNames:
    """What the new rows go by."""

    count: int
    index: Any = None  # A data frame's own index, or a list of names.
    lines: Array | None = None  # Where each row stands in its file.
    line_word: str = "line"

    def describe(self, row: int) -> str:
        """A row as the subject of a sentence."""
        name = row if self.index is None else self.index[row]
        is_named = isinstance(name, str) and bool(name)
        if self.lines is None:
            return f"row {brief(name)}" if is_named else f"the row at index {name}"
        line = f"{self.line_word} {self.lines[row]}"
        return f"{brief(name)} ({line})" if is_named else line


class NewRows(NamedTuple):
    """`column` takes the name of a column that the tree wants. It codes that column when it is first needed."""

    names: RowNames
    present: frozenset[str]  # The wanted columns that the data has.
    column: Callable[[str], DataColumn]


def column_of_cells(codes: Array, cells: Sequence[DataCell]) -> DataColumn:
    """The column whose row r holds `cells[codes[r]]`."""
    numbers = {
        code: cell[0].value
        for code, cell in enumerate(cells)
        if len(cell) == 1 and isinstance(cell[0].value, Fraction)
    }
    order = sorted(numbers, key=lambda code: value_order(numbers[code]))
    order += [code for code in range(len(cells)) if code not in numbers]
    recoded = np.empty(len(cells), code_type(len(cells)))
    recoded[order] = np.arange(len(cells))
    return DataColumn(recoded[codes], [cells[code] for code in order].__getitem__, range(len(numbers)))


def column_of_codes(codes: Array, cell_of: Callable[[int], DataCell]) -> DataColumn:
    """One column of a table or a file, whose codes are shared with the other columns."""
    present, own_codes = np.unique(codes, return_inverse=True)
    return column_of_cells(own_codes, list(map(cell_of, present.tolist())))


def column_of_values(values: Any) -> DataColumn:
    """The column of a list or a vector of Python's or NumPy's values."""
    if np.ma.is_masked(values):
        values = [None if masked else value for value, masked in zip(values.data, values.mask, strict=True)]
    if isinstance(values, np.ndarray) and values.dtype.kind in "biuf":
        return _column_of_numbers(np.asarray(values))
    if set(map(type, values)) == {float}:
        return _column_of_numbers(np.array(values))
    known: dict[object, int] = {}
    cells: list[DataCell] = []
    codes = []
    for value in values:
        try:
            # By type too: 0.1 equals a Fraction that is not 1/10.
            code = known.setdefault((type(value), value), len(cells))
        except TypeError:  # It has no hash, as a set has none.
            code = len(cells)
        if code == len(cells):
            cells.append(_python_cell(value))
        codes.append(code)
    return column_of_cells(np.array(codes, np.int64), cells)


def _column_of_numbers(values: Array) -> DataColumn:
    """Floats of one type are in the order of their shortest spellings, which are their exact values."""
    items, codes = np.unique(values, return_inverse=True)
    finite = np.flatnonzero(np.isfinite(items))
    numbers = range(finite[0], finite[-1] + 1) if len(finite) else range(0)
    cell = cache(lambda code: _python_cell(items[code]))
    return DataColumn(codes.astype(code_type(len(items))), cell, numbers)


def table_cell(cell: Cell, legend: Mapping[Value, str]) -> DataCell:
    """A cell that a table or a reader has made exact. One that is unknown lists no response."""
    values = sorted(responses_in(cell), key=value_order)
    return tuple(Observation(value, legend.get(value)) for value in values) or MISSING


def _python_cell(cell: object) -> DataCell:
    if isinstance(cell, Set):
        return tuple(sorted(map(_observed, cell), key=lambda each: each.shown)) or MISSING
    return (_observed(cell),)


def _observed(response: object) -> Observation:
    is_pandas_gap = type(response).__name__ in ("NAType", "NaTType")
    if (
        response is None
        or is_pandas_gap
        or (isinstance(response, float | np.floating) and np.isnan(response))
    ):
        return MISSING[0]
    try:
        value = to_value(response)
    except InputError:
        return Observation(None, str(response) if isinstance(response, np.floating) else brief(response))
    if isinstance(response, str):
        return Observation(value, response.strip(), is_typed=True)
    if isinstance(response, bool | np.bool_):
        return Observation(value, str(response))
    return Observation(value)
