"""The vectors that policies track: those that the user supplied, and the others solved when a round needs them.

They are the vectors of `Programs`, without the prices and bases that a certificate needs. So a program may drop
every constraint that another implies, and φ may leave alone the rows that it covers anyway. The lexicographically
smallest optimum is unique, so neither changes it.
"""

import math
from collections.abc import Callable
from fractions import Fraction

import numpy as np

from hdsolve.bandits.allocation.programs import Programs, Vector, direction_of, psi_floor
from hdsolve.bandits.allocation.supplied import SuppliedAllocations
from hdsolve.lp.dominance import undominated
from hdsolve.lp.polling import Array, poll, product
from hdsolve.lp.program import over_one_denominator

UNKNOWN_DIRECTION = -1
# A program with at most this many cells is remembered, since many rows of a regular class share it.
_REMEMBERED_CELLS = 1024


class AllocationOracle:
    """γ, φ and ψ of each row. Threads may share it: at worst, two of them solve the same program.

    Attributes:
        directions: (rows,) the same number for rows whose γ are proportional, or UNKNOWN_DIRECTION so far.
        vectors: each (program, row) so far.
    """

    def __init__(
        self, programs: Programs, supplied: SuppliedAllocations | None, psi_rule: str | None
    ) -> None:
        """Without `psi_rule`, that of the supplied allocations holds, or else the paper's."""
        self._programs = programs
        self._rivals = programs.rivals
        self._supplied = supplied or SuppliedAllocations({}, "paper")
        self._psi_rule = psi_rule or self._supplied.psi_rule or "paper"
        levels = programs.levels
        if levels.dtype != object:
            levels = levels.astype(np.min_scalar_type(-1 - int(levels[-1])))
        # (arms, rows) in the narrowest integers, which makes a pass over many rivals short.
        self._columns: Array = np.ascontiguousarray(levels[self._rivals.table.codes].T)
        self._numbers: dict[tuple[int, ...], int] = {}
        self._optima: dict[tuple[object, ...], Vector] = {}
        self.directions = np.full(len(self._rivals.top), UNKNOWN_DIRECTION, np.int64)
        self.vectors: dict[tuple[str, int], Vector] = {}

    def gamma(self, row: int) -> Vector:
        """γ(f) in the Gaussian form."""
        return self._once("gamma", row, self._solve_gamma)

    def own_gamma(self, row: int) -> Vector:
        """γ(f) under the noise in question."""
        if self._programs.noise.is_gaussian:
            return self.gamma(row)
        return self._once("own_gamma", row, lambda row: self._programs.own_gamma(row).vector)

    def phi(self, row: int) -> Vector:
        return self._once("phi", row, self._solve_phi)

    def psi(self, row: int) -> Vector:
        return self._once("psi", row, self._solve_psi)

    def direction(self, row: int) -> int:
        """The row's entry in `directions`."""
        if self.directions[row] == UNKNOWN_DIRECTION:
            number = self._numbers.setdefault(direction_of(self.gamma(row)), row)
            is_solved = self._supplied.psi_rule is not None
            if is_solved and not len(self._rivals.competing(row)):
                # Equivalent rows have the same competitors, so every γ is 0.
                self.directions[self._rivals.equivalent(row)] = number
            self.directions[row] = number
        return int(self.directions[row])

    def first_conflicting(self, row: int, others: Array) -> int | None:
        """The first of some rows whose γ is not proportional to this row's. No later γ is solved."""
        own = self.direction(row)
        for other in others[self.directions[others] != own].tolist():
            poll(self._programs.stop)
            if self.direction(other) != own:
                return int(other)
        return None

    def covers(self, vector: Vector, row: int, others: Array) -> Array:
        """For each of some rows, whether a vector gathers a whole unit of information against it, exactly."""
        whole, denominator = over_one_denominator(vector)
        arms = np.flatnonzero(whole)
        need = math.ceil(self._programs.need * denominator)
        distances = self._distances(row, others)[arms].T
        if (
            distances.dtype != object
            and max(need, (whole.sum() + 1) * int(self._programs.levels[-1]) ** 2) < 2**62
        ):
            information = np.square(distances, dtype=np.int64) @ whole[arms].astype(np.int64)
        else:
            information = product(distances.astype(object) ** 2, whole[arms], 1, self._programs.stop)
        return np.asarray(information >= need, np.bool_)

    def _once(self, program: str, row: int, solve: Callable[[int], Vector]) -> Vector:
        if (program, row) not in self.vectors:
            vector = self._supplied.of_row(row, self._programs).get(program)
            if program == "psi" and self._supplied.psi_rule not in (None, self._psi_rule):
                vector = None
            self.vectors[program, row] = vector or solve(row)
        return self.vectors[program, row]

    def _solve_gamma(self, row: int) -> Vector:
        return self._least(row, self._rivals.competing(row), self._programs.gaps(row))

    def _solve_phi(self, row: int) -> Vector:
        """Generate constraints: cover the rows known to conflict, then look for one more among the uncovered.

        The nearest row comes first, since a vector that covers it covers many others.
        """
        own = self.direction(row)
        equivalent = self._rivals.equivalent(row)
        while True:
            directions = self.directions[equivalent]
            is_unknown = directions == UNKNOWN_DIRECTION
            phi = self._least(row, equivalent[~is_unknown & (directions != own)], self._programs.gaps(row))
            unknown = equivalent[is_unknown]
            uncovered = unknown[~self.covers(phi, row, unknown)]
            nearest_first = np.argsort(self._distances(row, uncovered).sum(axis=0), kind="stable")
            if self.first_conflicting(row, uncovered[nearest_first]) is None:
                return phi

    def _solve_psi(self, row: int) -> Vector:
        rivals = self._rivals.optimistic(row, self._psi_rule == "other-best")
        floor = psi_floor(self.phi(row), self.gamma(row))
        return self._least(row, rivals, self._programs.psi_costs(row), floor)

    def _distances(self, row: int, others: Array) -> Array:
        """(arms, others): how far each mean is from this row's, with the table's denominators cleared."""
        distances: Array = np.abs(self._columns.take(others, axis=1) - self._columns[:, row, None])
        return distances

    def _least(self, row: int, rivals: Array, costs: Array, floor: Vector | None = None) -> Vector:
        """The cheapest vector that covers some rivals."""
        programs = self._programs
        if not len(rivals):
            return floor or (Fraction(0),) * len(costs)
        if self._columns.dtype == object:
            return programs.cover(costs, programs.squares(row, rivals), floor)
        distances = undominated(self._distances(row, rivals), programs.stop)
        squares = np.square(distances.T, dtype=np.int64, order="C")
        if squares.size > _REMEMBERED_CELLS:
            return programs.cover(costs, squares, floor)
        # An arm on which no rival differs stays at its floor, whatever it costs.
        key = (squares.tobytes(), tuple(costs * squares.any(axis=0)), floor)
        if key not in self._optima:
            self._optima[key] = programs.cover(costs, squares, floor)
        return self._optima[key]
