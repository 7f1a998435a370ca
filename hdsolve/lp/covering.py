"""The exact optimum of a covering program: floats guess the basis, and integers prove or correct it."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from types import ModuleType
from typing import NamedTuple

import numpy as np

from hdsolve._jit.clock import CLOCK
from hdsolve.lp.program import Array, Basis, Numbers, Program, Stop, Vertex
from hdsolve.lp.tableau import Tableau

# The cells times the largest basis. Below this, exact pivots finish long before the kernels would load.
_GUIDED_FROM = 10_000
_ZERO = Fraction(0)


class Solution(NamedTuple):
    """An optimum, the price of each constraint, and the basis that proves both.

    `pivots` counts the exact pivots, and `tight` lists the constraints that hold with equality.
    """

    value: Fraction
    primal: tuple[Fraction, ...]
    duals: tuple[Fraction, ...]
    basis: Basis
    pivots: int
    tight: tuple[int, ...]


def solve_covering(
    costs: Numbers,
    matrix: Sequence[Numbers] | Array,
    needs: Numbers,
    *,
    floor: Numbers | None = None,
    stop: Stop | None = None,
    guided: bool | None = None,
) -> Solution:
    """The lexicographically smallest x that minimises costs·x subject to matrix·x ≥ needs and x ≥ floor.

    Args:
        costs: (variables,), none negative.
        matrix: (constraints, variables), of any sign. An integer array is the fastest.
        needs: (constraints,).
        floor: (variables,); zeros by default.
        stop: polled throughout; StoppedError is raised once it returns true.
        guided: whether floats guess the basis first; by default, on all but small programs.

    Raises:
        InfeasibleError: if no x meets the constraints.
    """
    program = Program(costs, matrix, needs, floor, stop)
    start = None
    work = program.height * program.width * min(program.height, program.width)
    if guided is not False and work >= (1 if guided else _GUIDED_FROM):
        guide, _ = _kernels()
        start = guide.guess_basis(program, stop)
        if vertex := _strict_optimum(program, start, stop):
            return _solution(program, vertex, 0)
    tableau = Tableau(program, stop)
    return _solution(program, tableau.solve(start), tableau.pivots)


@cache
def _kernels() -> tuple[ModuleType, ModuleType]:
    """Importing Numba is start-up, which is no part of a solve's time."""
    with CLOCK.paused():
        from hdsolve.lp import float_simplex as guide
        from hdsolve.lp import modular
    return guide, modular


def _strict_optimum(program: Program, basis: Basis, stop: Stop | None) -> Vertex | None:
    """The vertex of a basis, if it is feasible and every edge from it is worse."""
    _, modular = _kernels()
    square, variables = program.block(*basis), list(basis.variables)
    dual = modular.solve_square(square.T, program.costs[variables], stop)
    if dual is None:
        return None
    det, prices = dual
    # Raising a variable that no tight constraint holds moves nothing else, so it cannot help, even for free.
    held = program.matrix[list(basis.constraints)].any(axis=0).astype(bool)
    held[variables] = False
    resting = np.flatnonzero(held)
    reduced = program.costs[resting] * det - prices @ program.block(basis.constraints, resting)
    if (prices <= 0).any() or (reduced <= 0).any():
        return None
    primal = modular.solve_square(square, program.shortfalls(basis.constraints), stop)
    if primal is None or (primal[1] < 0).any():
        return None
    close, slacks = program.slacks(program.point(variables, primal[1], det), det)
    return None if (slacks < 0).any() else Vertex(basis, det, primal[1], prices, close[slacks == 0])


def _solution(program: Program, vertex: Vertex, pivots: int) -> Solution:
    """A vertex in the caller's units."""
    point = program.point(vertex.basis.variables, vertex.rises, vertex.det)
    unit, duals = program.unit * vertex.det, [_ZERO] * program.height
    for constraint, price in zip(vertex.basis.constraints, vertex.prices, strict=True):
        duals[constraint] = Fraction(price, vertex.det * program.cost_unit)
        if program.factors is not None:
            duals[constraint] *= program.factors[constraint]
    return Solution(
        Fraction(int(program.costs @ point), unit * program.cost_unit),
        tuple(Fraction(entry, unit) if entry else _ZERO for entry in point),
        tuple(duals),
        Basis(tuple(sorted(vertex.basis.constraints)), tuple(sorted(vertex.basis.variables))),
        pivots,
        tuple(vertex.tight.tolist()),
    )
