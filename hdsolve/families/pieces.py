"""Blocks of columns, and names, that several families are made of."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

# Of a matrix with symbols, each of whose cells is a Python object.
MAX_SYMBOLIC_CELLS = 100_000


class CodedEntries(NamedTuple):
    """Entry (f, x) is `values[codes[f, x]]`: a rational, or an expression in a symbolic parameter."""

    codes: NDArray[Any]
    values: list[Any]
    rows: list[str]
    queries: list[str]


def bits(numbers: NDArray[Any], width: int) -> NDArray[np.uint8]:
    """One row a number: its bits, the lowest first."""
    octets = numbers.astype("<u8")[:, None].view(np.uint8)
    return np.unpackbits(octets, axis=1, count=width, bitorder="little")


def spikes(places: NDArray[Any], width: int, height: int) -> NDArray[np.uint8]:
    """One row a place: `height` there and 0 elsewhere."""
    cells = np.zeros((len(places), width), np.uint8)
    cells[np.arange(len(places)), places] = height
    return cells


def numbered(prefix: str, count: int, start: int = 0) -> list[str]:
    return [f"{prefix}{number}" for number in range(start, start + count)]


def vector_name(prefix: str, vector: Iterable[int], unit: Fraction | int = 1) -> str:
    """`w(1/2 -1)`. Spaces part the coordinates, so that a list of names can be read."""
    return f"{prefix}({' '.join(str(each * unit) for each in vector)})"
