"""A covering program in integers, and the exact test of a point against all its constraints."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Numbers = Sequence[int | Fraction] | Array
Stop = Callable[[], bool]

# Entries below 2**_SMALL_BITS stay in machine words, with room left for a rounded point to multiply them.
_SMALL_BITS = 36


class InfeasibleError(ArithmeticError):
    """No point meets all the constraints."""


class StoppedError(Exception):
    """The caller's `stop` turned true before the optimum was reached."""


class Basis(NamedTuple):
    """As many tight constraints as variables that may leave their floor. They cross in a regular matrix."""

    constraints: tuple[int, ...]
    variables: tuple[int, ...]


class Vertex(NamedTuple):
    """A basis, with the rise of its variables above the floor and its constraints' prices, over `det`.

    `tight` lists every constraint that holds with equality, in the basis or not.
    """

    basis: Basis
    det: int
    rises: Array
    prices: Array
    tight: Array


def poll(stop: Stop | None) -> None:
    if stop is not None and stop():
        raise StoppedError


def over_one_denominator(numbers: Numbers) -> tuple[Array, int]:
    """Python integers, and the least denominator that makes them these numbers."""
    if isinstance(numbers, np.ndarray) and numbers.dtype != object:
        return numbers.astype(object), 1
    if set(map(type, numbers)) <= {int}:
        return np.array(numbers, object), 1
    pairs = [(int(number.numerator), int(number.denominator)) for number in numbers]
    common = math.lcm(*(bottom for _, bottom in pairs))
    return np.array([top * (common // bottom) for top, bottom in pairs], object), common


class Program:
    """Minimise `costs @ x` subject to `matrix @ x >= needs` and `x >= floor`, all in integers.

    The caller's x is this one over `unit`, its costs are these over `cost_unit`, and its constraint i is this
    one over `factors[i]`.
    """

    def __init__(
        self,
        costs: Numbers,
        matrix: Sequence[Numbers] | Array,
        needs: Numbers,
        floor: Numbers | None,
        stop: Stop | None,
    ) -> None:
        self.costs, self.cost_unit = over_one_denominator(costs)
        self.height, self.width = len(needs), len(costs)
        if (self.costs < 0).any():
            raise ValueError("a covering program has no negative cost")
        self.matrix, self.factors = _integer_rows(matrix, self.height, self.width, stop)
        if self.factors is not None:
            needs = [need * factor for need, factor in zip(needs, self.factors, strict=True)]
        tops, need_unit = over_one_denominator(needs)
        lows, floor_unit = over_one_denominator(np.zeros(self.width, int) if floor is None else floor)
        self.unit = math.lcm(need_unit, floor_unit)
        self.needs, self.floor = tops * (self.unit // need_unit), lows * (self.unit // floor_unit)
        self.sizes = np.abs(self.matrix).sum(axis=1) + 1

    def block(self, constraints: Sequence[int] | Array, variables: Sequence[int] | Array) -> Array:
        block: Array = self.matrix[np.asarray(constraints, int)[:, None], np.asarray(variables, int)]
        return block

    def shortfalls(self, constraints: Sequence[int]) -> Array:
        """What these constraints still need at the floor."""
        raised = np.flatnonzero(self.floor)
        shortfalls: Array = (
            self.needs[list(constraints)] - self.block(constraints, raised) @ self.floor[raised]
        )
        return shortfalls

    def point(self, variables: Sequence[int], rises: Array, det: int) -> Array:
        """x times `det`."""
        point: Array = self.floor * det
        point[list(variables)] += rises
        return point

    def slacks(self, point: Array, det: int) -> tuple[Array, Array]:
        """The constraints that `point / det` does not clearly exceed, and their exact slacks times `det`."""
        close, used = self._close(point, det), np.flatnonzero(point)
        return close, self.block(close, used) @ point[used] - self.needs[close] * det

    def _close(self, point: Array, det: int) -> Array:
        """Rounding x down to a grid moves a constraint by less than its size, so machine words clear most."""
        if self.matrix.dtype == object or not self.height:
            return np.arange(self.height)
        spare = 61 - int(self.sizes.max()).bit_length()
        shift = spare - (int(np.abs(point).max(initial=0)).bit_length() - det.bit_length() + 1)
        up, down = max(shift, 0), max(-shift, 0)
        rounded = ((point << up) // (det << down)).astype(np.int64)
        return np.flatnonzero(self.matrix @ rounded - self.sizes <= (self.needs << up) >> down)


def _integer_rows(
    matrix: Sequence[Numbers] | Array, height: int, width: int, stop: Stop | None
) -> tuple[Array, list[Fraction] | None]:
    """The constraints as coprime integers, and the factors that made them so; None if they were small."""
    given = np.asarray(matrix, None if isinstance(matrix, np.ndarray) else object).reshape(height, width)
    if given.dtype != object and _is_small(given):
        return given.astype(np.int64, copy=False), None
    rows, factors = np.zeros((height, width), object), []
    for i, row in enumerate(given):
        poll(stop)
        integers, denominator = over_one_denominator(row)
        divisor = math.gcd(*integers) or 1
        rows[i] = integers // divisor
        factors.append(Fraction(denominator, divisor))
    return rows.astype(np.int64) if _is_small(rows) else rows, factors


def _is_small(matrix: Array) -> bool:
    return max(int(matrix.max(initial=0)), -int(matrix.min(initial=0))).bit_length() <= _SMALL_BITS
