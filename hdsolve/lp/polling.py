"""Loops and array operations that ask a caller's `stop` every few milliseconds, however large they are.

Work is counted in operations on short Python integers. Passes over arrays of machine numbers are not cut up.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")
Array = NDArray[Any]
Stop = Callable[[], bool]

_WORK_PER_POLL = 2**18
# One turn of a loop in Python costs about as much as this many operations inside NumPy.
_WORK_PER_TURN = 64
_SHORT_BITS = 256


class StoppedError(Exception):
    """The caller's `stop` turned true before the optimum was reached."""


def poll(stop: Stop | None) -> None:
    if stop is not None and stop():
        raise StoppedError


def long_work(bits: int) -> int:
    """The work of multiplying or dividing integers of this length, by the schoolbook method."""
    return (1 + bits // _SHORT_BITS) ** 2


def polled(items: Iterable[T], stop: Stop | None, work: int = 1) -> Iterable[T]:
    """The items, for a loop that does `work` on each."""
    if stop is None:
        return items
    return _polled(items, stop, max(1, _WORK_PER_POLL // (_WORK_PER_TURN + work)))


def _polled(items: Iterable[T], stop: Stop, period: int) -> Iterator[T]:
    for count, item in enumerate(items, 1):
        yield item
        if count % period == 0:
            poll(stop)


def slices(count: int, work: int, stop: Stop | None) -> Iterator[slice]:
    """Slices that cover `count` items of `work` each, with a poll before each slice."""
    step = max(1, _WORK_PER_POLL // max(1, work))
    for first in range(0, count, step):
        poll(stop)
        yield slice(first, first + step)


def tiles(matrix: Array, work: int, stop: Stop | None) -> Iterator[tuple[slice, slice]]:
    """Tiles (rows, columns) that cover a matrix with cells of `work` each, with a poll before each tile."""
    height, width = matrix.shape
    for rows in slices(height, width * work, None):
        for columns in slices(width, work, stop):
            yield rows, columns


def mapped(function: Callable[..., Array], vectors: tuple[Array, ...], work: int, stop: Stop | None) -> Array:
    """`function(*vectors)`, for a function that does `work` on each place and gives Python numbers."""
    count = len(vectors[0])
    if count * work <= _WORK_PER_POLL:
        poll(stop)
        return function(*vectors)
    parts = [function(*(vector[part] for vector in vectors)) for part in slices(count, work, stop)]
    return np.concatenate(parts)


def product(matrix: Array, vector: Array, work: int, stop: Stop | None) -> Array:
    """`matrix @ vector` in Python integers, with `work` for each multiplication."""
    if matrix.size * work <= _WORK_PER_POLL:
        poll(stop)
        whole: Array = matrix @ vector
        return whole
    total = np.zeros(len(matrix), object)
    for rows, columns in tiles(matrix, work, stop):
        total[rows] += matrix[rows, columns] @ vector[columns]
    return total
