"""A table's cells as a NumPy array, which is exact unless a type that rounds is asked for."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from hdsolve.model.coding import Cell
from hdsolve.model.errors import InputError
from hdsolve.model.exact import as_double, brief, nearest_double, spell, verbatim


def cell_array(cells: Sequence[Cell], dtype: DTypeLike | None = None) -> NDArray[Any]:
    """One item for each cell. Without `dtype`, the plainest type from which `Table` reads the same cells back."""
    wanted = _plainest_type(cells) if dtype is None else np.dtype(dtype)
    if wanted.kind == "O":
        return np.fromiter(map(_as_object, cells), object, len(cells))
    if wanted.kind in "UT":
        return np.array([_as_text(cell) for cell in cells], wanted)
    numbers = [_as_number(cell, wanted) for cell in cells]
    if wanted.kind in "fc":
        return np.array([nearest_double(number) for number in numbers], wanted)
    for number in numbers:
        if not _holds(wanted, number):
            raise InputError(
                f"an array of {wanted} cannot hold {brief(spell(number))}; ask for float, or leave out the type"
            )
    return np.array([int(number) for number in numbers], wanted)


def _plainest_type(cells: Sequence[Cell]) -> np.dtype[Any]:
    numbers = [cell for cell in cells if isinstance(cell, Fraction)]
    if len(numbers) < len(cells):
        return np.dtype(object)
    whole = np.dtype(np.int64)
    if all(_holds(whole, number) for number in numbers):
        return whole
    if all(as_double(number) is not None for number in numbers):
        return np.dtype(np.float64)
    return np.dtype(object)


def _holds(dtype: np.dtype[Any], number: Fraction) -> bool:
    if dtype.kind == "b":
        return number in (0, 1)
    if dtype.kind not in "iu" or number.denominator != 1:
        return False
    limits = np.iinfo(dtype)
    return limits.min <= number.numerator <= limits.max


def _as_object(cell: Cell) -> object:
    return frozenset(map(verbatim, cell)) if isinstance(cell, frozenset) else verbatim(cell)


def _as_text(cell: Cell) -> str:
    if isinstance(cell, frozenset):
        raise InputError("an array of text cannot hold an uncertain cell; leave out the type")
    return spell(cell)


def _as_number(cell: Cell, dtype: np.dtype[Any]) -> Fraction:
    if isinstance(cell, Fraction):
        return cell
    held = f"the text {brief(cell)}" if isinstance(cell, str) else "an uncertain cell"
    raise InputError(
        f"an array of {dtype} cannot hold {held}; leave out the type, or pick the queries that hold numbers"
    )
