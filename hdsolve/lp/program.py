"""A covering program in integers, and the exact test of a point against all its constraints."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from hdsolve.lp.polling import Array, Stop, long_work, mapped, poll, polled, product, tiles

Numbers = Sequence[int | Fraction] | Array

# Entries below 2**_SMALL_BITS stay in machine words, with room left for a rounded point to multiply them.
_SMALL_BITS = 36


class InfeasibleError(ArithmeticError):
    """No point meets all the constraints."""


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


def over_one_denominator(numbers: Numbers, stop: Stop | None = None) -> tuple[Array, int]:
    """Python integers, and the least denominator that makes them these numbers."""
    if isinstance(numbers, np.ndarray) and numbers.dtype != object:
        return numbers.astype(object), 1
    if set(map(type, numbers)) <= {int}:
        return np.array(numbers, object), 1
    pairs = [(int(number.numerator), int(number.denominator)) for number in polled(numbers, stop)]
    common = 1
    for denominator in {denominator for _, denominator in pairs}:
        poll(stop)
        common = math.lcm(common, denominator)
    work = long_work(common.bit_length())
    integers = [numerator * (common // denominator) for numerator, denominator in polled(pairs, stop, work)]
    return np.array(integers, object), common


def largest_bits(integers: Array) -> int:
    """The length of the longest of some integers."""
    return max(int(integers.max(initial=0)), -int(integers.min(initial=0))).bit_length()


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
        self.stop = stop
        self.height = len(needs)
        self.width = len(costs)
        self.costs, self.cost_unit = over_one_denominator(costs, stop)
        if (self.costs < 0).any():
            raise ValueError("a covering program has no negative cost")
        self.matrix, self.factors = _integer_rows(matrix, self.height, self.width, stop)
        if self.factors is not None:
            needs = [need * factor for need, factor in polled(zip(needs, self.factors, strict=True), stop)]
        if floor is None:
            floor = np.zeros(self.width, int)
        whole_needs, need_unit = over_one_denominator(needs, stop)
        whole_floor, floor_unit = over_one_denominator(floor, stop)
        self.unit = math.lcm(need_unit, floor_unit)
        self.sizes = _row_sizes(self.matrix, stop)
        self.size_bits = int(self.sizes.max(initial=0)).bit_length()
        # About the length of the program's longest number.
        self._bits = max(self.size_bits, self.unit.bit_length(), int(self.costs.max(initial=0)).bit_length())
        self.needs = self.times(whole_needs, self.unit // need_unit)
        self.floor = self.times(whole_floor, self.unit // floor_unit)

    def work(self, det: int) -> int:
        """The work of one operation on the numbers of a basis that has this determinant."""
        return long_work(self._bits + det.bit_length())

    def times(self, vector: Array, factor: int) -> Array:
        """A new vector."""
        return mapped(lambda part: part * factor, (vector,), self.work(factor), self.stop)

    def block(self, constraints: Sequence[int] | Array, variables: Sequence[int] | Array) -> Array:
        block: Array = self.matrix[np.asarray(constraints, int)[:, None], np.asarray(variables, int)]
        return block

    def shortfalls(self, constraints: Sequence[int]) -> Array:
        """What these constraints still need at the floor."""
        raised = np.flatnonzero(self.floor)
        met = product(self.block(constraints, raised), self.floor[raised], self.work(1), self.stop)
        shortfalls: Array = self.needs[list(constraints)] - met
        return shortfalls

    def point(self, variables: Sequence[int], rises: Array, det: int) -> Array:
        """x times `det`."""
        point = self.times(self.floor, det)
        point[list(variables)] += rises
        return point

    def slacks(self, point: Array, det: int) -> tuple[Array, Array]:
        """The constraints that `point / det` does not clearly exceed, and their exact slacks times `det`."""
        close = self._close(point, det)
        used = np.flatnonzero(point)
        met = product(self.block(close, used), point[used], self.work(det), self.stop)
        return close, met - self.times(self.needs[close], det)

    def _close(self, point: Array, det: int) -> Array:
        """Rounding x down to a grid moves a constraint by less than its size, so machine words clear most."""
        if self.matrix.dtype == object or not self.height:
            return np.arange(self.height)
        spare_bits = 61 - self.size_bits
        point_bits = int(np.abs(point).max(initial=0)).bit_length() - det.bit_length() + 1
        up = max(spare_bits - point_bits, 0)
        down = max(point_bits - spare_bits, 0)
        rounded = mapped(lambda part: (part << up) // (det << down), (point,), self.work(det), self.stop)
        least_met = self.matrix @ rounded.astype(np.int64) - self.sizes
        poll(self.stop)
        return np.flatnonzero(least_met <= (self.needs << up) >> down)


def _integer_rows(
    matrix: Sequence[Numbers] | Array, height: int, width: int, stop: Stop | None
) -> tuple[Array, list[Fraction] | None]:
    """The constraints as coprime integers, and the factors that made them so; None if they were small."""
    poll(stop)
    if isinstance(matrix, np.ndarray):
        matrix = matrix.reshape(height, width)
        if matrix.dtype != object and largest_bits(matrix) <= _SMALL_BITS:
            return matrix.astype(np.int64, copy=False), None
    rows = np.empty((height, width), object)
    factors = []
    is_small = True
    for i, row in zip(range(height), matrix, strict=True):
        poll(stop)
        integers, denominator = over_one_denominator(row, stop)
        divisor = math.gcd(*integers) or 1
        rows[i] = integers // divisor
        is_small = is_small and max(map(abs, rows[i]), default=0).bit_length() <= _SMALL_BITS
        factors.append(Fraction(denominator, divisor))
    if not is_small:
        return rows, factors
    words = np.empty((height, width), np.int64)
    for tile in tiles(rows, 1, stop):
        words[tile] = rows[tile]
    return words, factors


def _row_sizes(matrix: Array, stop: Stop | None) -> Array:
    """One more than the sum of each row's absolute values."""
    sizes = np.ones(len(matrix), matrix.dtype)
    for rows, columns in tiles(matrix, 1, stop):
        sizes[rows] += np.abs(matrix[rows, columns]).sum(axis=1)
    return sizes
