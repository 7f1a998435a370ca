"""γ, φ, ψ and T* of the rows of a class, each solved once and only when asked for.

Each minimises Σ cost(a)·x(a) subject to Σ x(a)·(f(a) − g(a))²/2σ² ≥ 1 for each of its rivals g. They differ
in their rivals, and ψ also in the cost of the best arm and in its floor. γ is the program of Graves and Lai's
lower bound; φ and ψ are Jun and Zhang's. T*, in which every pull costs 1, is Garivier and Kaufmann's.

Under Bernoulli or Poisson noise, the lower bound and T* have that noise's KL in place of the squares. It is
irrational, so they are solved for a close approximation. Its optimum, scaled up a little, covers the rivals under
the true KL. Its prices, scaled down a little, are feasible for the true dual. So they enclose the true value.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from operator import mul
from typing import NamedTuple

import numpy as np

from hdsolve.bandits.allocation.divergences import Divergences, safely_above, safely_below
from hdsolve.bandits.allocation.parameters import AllocationParameters, AllocationStatistics
from hdsolve.bandits.allocation.rivals import Rivals
from hdsolve.bandits.allocation.sympy_engine import require_small, solve_with_sympy
from hdsolve.bandits.noise import UNIT_GAUSSIAN, Noise
from hdsolve.lp import Basis, Solution, solve_covering
from hdsolve.lp.covering import pivoting_work
from hdsolve.lp.polling import Array, Stop, long_work, poll, polled, tiles
from hdsolve.lp.program import over_one_denominator
from hdsolve.model.errors import InputError, option, require_choice
from hdsolve.model.table import Table

PROGRAMS = ("gamma", "phi", "psi")
PSI_RULES = ("paper", "other-best")
ENGINES = ("simplex", "sympy")
MAX_DENOMINATOR_DIGITS = 2000

Vector = tuple[Fraction, ...]


class Optimum(NamedTuple):
    """The least cost, and the lexicographically smallest vector that has it.

    `prices` holds the dual price of each rival that binds, by row. The constraints of `basis` are rows too.
    Under Gaussian noise `upper` is `value`. Under other noise the least cost lies between the two, and `vector`
    covers the rivals for at most `upper`.
    """

    value: Fraction
    upper: Fraction
    vector: Vector
    prices: dict[int, Fraction]
    basis: Basis


class Programs:
    """The programs of one class. Threads may share it: at worst, two of them solve the same program.

    Attributes:
        solved: the optimum of each (program, row) so far. Each comes after all that it rests on.
        levels: the table's values above the least, with their denominators cleared.
        need: a unit of information, in the squares of those levels.
    """

    def __init__(
        self,
        table: Table,
        noise: Noise = UNIT_GAUSSIAN,
        psi: str = "paper",
        engine: str = "simplex",
        stop: Stop | None = None,
        parameters: AllocationParameters | None = None,
        ties: str | None = None,
    ) -> None:
        require_choice(option("psi"), psi, PSI_RULES)
        require_choice(option("engine"), engine, ENGINES)
        self.noise = noise
        self.sigma2 = noise.sigma2
        self.rivals = Rivals(table, ties)
        noise.require_means(table)
        self.psi_rule = psi
        self.engine = engine
        if engine == "sympy":
            require_small(table)
        self.solved: dict[tuple[str, int], Optimum] = {}
        self.statistics = AllocationStatistics()
        self._parameters = parameters or AllocationParameters()
        self.stop = stop
        self._directions: dict[int, tuple[int, ...]] = {}
        self.levels, self._scale = _integer_values(self.rivals.values)
        self.need = 2 * self.sigma2 * self._scale**2

    def gamma(self, row: int) -> Optimum:
        """γ(f) in the Gaussian form. No competing row differs from f on a best arm, so those get nothing."""
        return self._once(
            "gamma", row, lambda: self._solve(row, self.rivals.competing(row), self.gaps(row), self._scale)
        )

    def own_gamma(self, row: int) -> Optimum:
        """γ(f) under the noise in question, whose value is c(f)."""
        if self.noise.is_gaussian:
            return self.gamma(row)
        rivals = self.rivals.competing(row)
        return self._once("own_gamma", row, lambda: self._enclose(row, rivals, self.gaps(row), self._scale))

    def t_star(self, row: int) -> Optimum:
        """The fewest pulls that tell f from every row with another best arm. The row must have no tie."""
        solve = self._solve if self.noise.is_gaussian else self._enclose
        costs = np.ones(self.rivals.table.shape[1], np.int64)
        return self._once("t_star", row, lambda: solve(row, self.rivals.with_other_best(row), costs, 1))

    def phi(self, row: int) -> Optimum:
        """φ(f): tells f from the equivalent rows whose γ is not proportional to its own."""
        return self._once(
            "phi", row, lambda: self._solve(row, self._conflicting(row), self.gaps(row), self._scale)
        )

    def psi(self, row: int) -> Optimum:
        """ψ(f): at least γ(f) and φ(f), and tells f from the rows that promise as much or more."""

        def solve() -> Optimum:
            rivals, costs, floor = self.psi_program(row)
            return self._solve(row, rivals, costs, self._scale, floor)

        return self._once("psi", row, solve)

    def psi_program(self, row: int) -> tuple[Array, Array, Vector]:
        """The rivals, the costs and the floor of ψ(f)."""
        floor = psi_floor(self.phi(row).vector, self.gamma(row).vector)
        return self.rivals.optimistic(row, self.psi_rule == "other-best"), self.psi_costs(row), floor

    def psi_costs(self, row: int) -> Array:
        """The gaps, but the best arm costs the least positive gap, or else 1."""
        costs = self.gaps(row)
        if len(costs) > 1 and not costs.any():
            return np.array([self._scale] + [0] * (len(costs) - 1), object)
        costs[self.rivals.best_arm[row]] = min(costs[costs > 0], default=0)
        return costs

    def direction(self, row: int) -> tuple[int, ...]:
        if row not in self._directions:
            self._directions[row] = direction_of(self.gamma(row).vector)
        return self._directions[row]

    def cover(self, costs: Array, squares: Array, floor: Vector | None) -> Vector:
        """The cheapest vector that gathers a unit of information against each line of `squares`."""
        return self._cover(costs, squares, self.needs(len(squares)), floor).primal

    def squares(self, row: int, rivals: Array) -> Array:
        """(rivals, arms): the squared differences from f, with the table's denominators cleared."""
        codes = self.rivals.table.codes
        own = self.levels[codes[row]]
        squares: Array = self.levels[codes[rivals]]
        if squares.dtype != object:
            squares -= own
            return np.square(squares, out=squares)
        for rows, arms in tiles(squares, 2 * long_work(self.levels[-1].bit_length()), self.stop):
            squares[rows, arms] = (squares[rows, arms] - own[arms]) ** 2
        return squares

    def needs(self, count: int) -> Array:
        """A unit of information against each of `count` rivals, in the units of `squares`."""
        is_word = self.need.denominator == 1 and self.need < 2**63
        return np.full(count, int(self.need) if is_word else self.need)

    def _once(self, program: str, row: int, solve: Callable[[], Optimum]) -> Optimum:
        key = (program, int(row))
        if key in self.solved:
            return self.solved[key]
        return self.solved.setdefault(key, solve())

    def gaps(self, row: int) -> Array:
        """Δ(f), with the table's denominators cleared."""
        means = self.levels[self.rivals.table.codes[row]]
        gaps: Array = means.max() - means
        return gaps

    def _conflicting(self, row: int) -> Array:
        self.rivals.require_unique("each of φ and ψ")
        own = self.direction(row)
        equivalent = polled(self.rivals.equivalent(row).tolist(), self.stop, len(own))
        return np.array([other for other in equivalent if self.direction(other) != own], int)

    def _solve(
        self, row: int, rivals: Array, costs: Array, cost_scale: int, floor: Vector | None = None
    ) -> Optimum:
        """A program in the Gaussian form, whose costs are `costs` / `cost_scale`."""
        poll(self.stop)
        found = self._cover(costs, self.squares(row, rivals), self.needs(len(rivals)), floor)
        return self._optimum(found, rivals, self.need, cost_scale)

    def _enclose(self, row: int, rivals: Array, costs: Array, cost_scale: int) -> Optimum:
        """A program under the noise's own KL."""
        poll(self.stop)
        rivals, matrix, unit = self._divergences.information(self.rivals.table.codes, row, rivals)
        found = self._cover(costs, matrix, np.full(len(rivals), 1), None)
        # That optimum gathers 1 in the units of the matrix, where `unit` is needed.
        near = self._optimum(found, rivals, unit, cost_scale)
        vector = tuple(safely_above(pulls * unit) for pulls in near.vector)
        prices = {rival: safely_below(price) for rival, price in near.prices.items()}
        cost = sum(map(mul, costs.tolist(), vector), Fraction(0)) / cost_scale
        return Optimum(
            value=safely_below(sum(prices.values(), Fraction(0))),
            upper=safely_above(cost),
            vector=vector,
            prices=prices,
            basis=near.basis,
        )

    @cached_property
    def _divergences(self) -> Divergences:
        numerators = [int(value * self._scale) for value in polled(self.rivals.values, self.stop)]
        return Divergences(self.noise, numerators, self._scale, self.stop)

    def _optimum(self, found: Solution, rivals: Array, need: Fraction, cost_scale: int) -> Optimum:
        rows = rivals.tolist()
        return Optimum(
            value=found.value / cost_scale,
            upper=found.value / cost_scale,
            vector=found.primal,
            prices={rows[i]: found.duals[i] * need / cost_scale for i in polled(found.tight, self.stop)},
            basis=Basis(tuple(rows[i] for i in found.basis.constraints), found.basis.variables),
        )

    def _cover(self, costs: Array, matrix: Array, needs: Array, floor: Vector | None) -> Solution:
        if self.engine == "sympy":
            found = solve_with_sympy(costs, matrix, needs, floor=floor, stop=self.stop)
        else:
            is_large = pivoting_work(len(matrix), len(costs)) >= self._parameters.guided_from
            guided = self._parameters.float_guide and is_large
            found = solve_covering(costs, matrix, needs, floor=floor, stop=self.stop, guided=guided)
        self.statistics.programs += 1
        self.statistics.exact_pivots += found.pivots
        return found


def direction_of(gamma: Vector) -> tuple[int, ...]:
    """γ as coprime integers: two have the same exactly when they are proportional."""
    integers, _ = over_one_denominator(gamma)
    return tuple(integers // (math.gcd(*integers) or 1))


def psi_floor(phi: Vector, gamma: Vector) -> Vector:
    """The larger of the two on each arm. Most of φ is 0, which spares comparing ratios."""
    return tuple(max(one, other) if one else other for one, other in zip(phi, gamma, strict=True))


def _integer_values(values: tuple[Fraction, ...]) -> tuple[Array, int]:
    """The table's values above the least, times their common denominator; in words if their squares fit."""
    scale = 1
    limit = 10**MAX_DENOMINATOR_DIGITS
    for denominator in {value.denominator for value in values}:
        scale = math.lcm(scale, denominator)
        if scale > limit:
            raise InputError(
                f"the table's common denominator is past the limit of {MAX_DENOMINATOR_DIGITS} digits; "
                f"coarsen the table with {option('round')}"
            )
    levels = np.array([value.numerator * (scale // value.denominator) for value in values], object)
    levels -= levels[0]
    if levels[-1] < 2**31:
        levels = levels.astype(np.int64)
    return levels, scale
