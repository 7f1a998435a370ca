"""γ, φ and ψ of the rows of a class, each solved once and only when asked for.

Each minimises Σ cost(a)·x(a) subject to Σ x(a)·(f(a) − g(a))²/2σ² ≥ 1 for each of its rivals g. They differ
in their rivals, and ψ also in the cost of the best arm and in its floor. γ is the program of Graves and Lai's
lower bound; φ and ψ are Jun and Zhang's.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from hdsolve.bandits.allocation.parameters import AllocationParameters, AllocationStatistics
from hdsolve.bandits.allocation.rivals import Rivals
from hdsolve.bandits.allocation.sympy_engine import require_small, solve_with_sympy
from hdsolve.lp import Basis, Solution, solve_covering
from hdsolve.lp.covering import pivoting_work
from hdsolve.lp.polling import Array, Stop, long_work, poll, polled, tiles
from hdsolve.lp.program import over_one_denominator
from hdsolve.model.errors import InputError, option, require_choice
from hdsolve.model.exact import to_number
from hdsolve.model.table import Table

PROGRAMS = ("gamma", "phi", "psi")
PSI_RULES = ("paper", "other-best")
ENGINES = ("simplex", "sympy")
MAX_DENOMINATOR_DIGITS = 2000

Vector = tuple[Fraction, ...]


class Optimum(NamedTuple):
    """The least cost, and the lexicographically smallest vector that has it.

    `prices` holds the dual price of each rival that binds, by row. The constraints of `basis` are rows too.
    """

    value: Fraction
    vector: Vector
    prices: dict[int, Fraction]
    basis: Basis


class Programs:
    """The oracle for one class. Threads may share it: at worst, two of them solve the same program.

    Attributes:
        solved: the optimum of each (program, row) so far. Each comes after all that it rests on.
    """

    def __init__(
        self,
        table: Table,
        sigma2: object = 1,
        psi: str = "paper",
        engine: str = "simplex",
        stop: Stop | None = None,
        parameters: AllocationParameters | None = None,
    ) -> None:
        require_choice(option("psi"), psi, PSI_RULES)
        require_choice(option("engine"), engine, ENGINES)
        self.sigma2 = to_number(option("sigma2"), sigma2)
        if self.sigma2 <= 0:
            raise InputError(f"{option('sigma2')} is {sigma2}; give a variance above 0")
        self.rivals = Rivals(table)
        self.psi_rule = psi
        self.engine = engine
        if engine == "sympy":
            require_small(table)
        self.solved: dict[tuple[str, int], Optimum] = {}
        self.statistics = AllocationStatistics()
        self._parameters = parameters or AllocationParameters()
        self._stop = stop
        self._directions: dict[int, tuple[int, ...]] = {}
        self._levels, self._scale = _integer_values(self.rivals.values)
        self._need = 2 * self.sigma2 * self._scale**2

    def gamma(self, row: int) -> Optimum:
        """γ(f), whose value is c(f). No competing row differs from f on a best arm, so those get nothing."""
        return self._once("gamma", row, lambda: self._solve(row, self.rivals.competing(row), self._gaps(row)))

    def phi(self, row: int) -> Optimum:
        """φ(f): tells f from the equivalent rows whose γ is not proportional to its own."""
        return self._once("phi", row, lambda: self._solve(row, self._conflicting(row), self._gaps(row)))

    def psi(self, row: int) -> Optimum:
        """ψ(f): at least γ(f) and φ(f), and tells f from the rows that promise as much or more."""
        return self._once("psi", row, lambda: self._solve(row, *self.psi_program(row)))

    def psi_program(self, row: int) -> tuple[Array, Array, Vector]:
        """The rivals, the costs and the floor of ψ(f). The best arm costs the least gap of the others."""
        pairs = zip(self.phi(row).vector, self.gamma(row).vector, strict=True)
        floor = tuple(max(phi, gamma) if phi else gamma for phi, gamma in pairs)
        costs = self._gaps(row)
        costs[self.rivals.best_arm[row]] = min(costs[costs > 0], default=0)
        return self.rivals.optimistic(row, self.psi_rule == "other-best"), costs, floor

    def direction(self, row: int) -> tuple[int, ...]:
        """γ(f) as coprime integers: two rows have the same exactly when their γ are proportional."""
        if row not in self._directions:
            integers, _ = over_one_denominator(self.gamma(row).vector)
            self._directions[row] = tuple(integers // (math.gcd(*integers) or 1))
        return self._directions[row]

    def covers(self, row: int, other: int) -> bool:
        """Whether γ(f) gathers a whole unit of information against another row."""
        squares = self.squares(row, np.array([other]))[0].tolist()
        pairs = zip(self.gamma(row).vector, squares, strict=True)
        return bool(sum(pulls * square for pulls, square in pairs if pulls) >= self._need)

    def squares(self, row: int, rivals: Array) -> Array:
        """(rivals, arms): the squared differences from f, with the table's denominators cleared."""
        codes = self.rivals.table.codes
        own = self._levels[codes[row]]
        squares: Array = self._levels[codes[rivals]]
        if squares.dtype != object:
            squares -= own
            return np.square(squares, out=squares)
        for rows, arms in tiles(squares, 2 * long_work(self._levels[-1].bit_length()), self._stop):
            squares[rows, arms] = (squares[rows, arms] - own[arms]) ** 2
        return squares

    def needs(self, count: int) -> Array:
        """A unit of information against each of `count` rivals, in the units of `squares`."""
        is_word = self._need.denominator == 1 and self._need < 2**63
        return np.full(count, int(self._need) if is_word else self._need)

    def _once(self, program: str, row: int, solve: Callable[[], Optimum]) -> Optimum:
        key = (program, int(row))
        if key in self.solved:
            return self.solved[key]
        return self.solved.setdefault(key, solve())

    def _gaps(self, row: int) -> Array:
        means = self._levels[self.rivals.table.codes[row]]
        gaps: Array = means.max() - means
        return gaps

    def _conflicting(self, row: int) -> Array:
        self.rivals.require_unique("each of φ and ψ")
        own = self.direction(row)
        equivalent = polled(self.rivals.equivalent(row).tolist(), self._stop, len(own))
        return np.array([other for other in equivalent if self.direction(other) != own], int)

    def _solve(self, row: int, rivals: Array, costs: Array, floor: Vector | None = None) -> Optimum:
        poll(self._stop)
        found = self._cover(costs, self.squares(row, rivals), floor)
        self.statistics.programs += 1
        self.statistics.exact_pivots += found.pivots
        per_unit = Fraction(self._need, self._scale)
        rows = rivals.tolist()
        return Optimum(
            value=found.value / self._scale,
            vector=found.primal,
            prices={rows[i]: found.duals[i] * per_unit for i in polled(found.tight, self._stop)},
            basis=Basis(tuple(rows[i] for i in found.basis.constraints), found.basis.variables),
        )

    def _cover(self, costs: Array, squares: Array, floor: Vector | None) -> Solution:
        needs = self.needs(len(squares))
        if self.engine == "sympy":
            return solve_with_sympy(costs, squares, needs, floor=floor, stop=self._stop)
        is_large = pivoting_work(len(squares), len(costs)) >= self._parameters.guided_from
        guided = self._parameters.float_guide and is_large
        return solve_covering(costs, squares, needs, floor=floor, stop=self._stop, guided=guided)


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
