"""The exact optimum of a covering program: floats guess the basis, and integers prove or correct it."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from types import ModuleType
from typing import NamedTuple

import numpy as np

from hdsolve._jit.clock import CLOCK
from hdsolve.lp.polling import Array, Stop, polled, product
from hdsolve.lp.program import Basis, Numbers, Program, Vertex
from hdsolve.lp.tableau import Tableau

# Below this `pivoting_work`, exact pivots finish long before the kernels would load.
GUIDED_FROM = 10_000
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
        stop: polled every few milliseconds; StoppedError is raised once it returns true.
        guided: whether floats guess the basis first; by default, on all but small programs.

    Raises:
        InfeasibleError: if no x meets the constraints.
    """
    program = Program(costs, matrix, needs, floor, stop)
    work = pivoting_work(program.height, program.width)
    if guided is None:
        guided = work >= GUIDED_FROM
    start = None
    if guided and work > 0:
        float_simplex, _ = _kernels()
        start = float_simplex.guess_basis(program)
        if vertex := _strict_optimum(program, start):
            return _solution(program, vertex, 0)
    tableau = Tableau(program)
    vertex = tableau.solve(start)
    return _solution(program, vertex, tableau.pivots)


def pivoting_work(constraints: int, variables: int) -> int:
    """A program's cells times its largest basis."""
    return constraints * variables * min(constraints, variables)


@cache
def _kernels() -> tuple[ModuleType, ModuleType]:
    """Importing Numba is start-up, which is no part of a solve's time."""
    with CLOCK.paused():
        from hdsolve.lp import float_simplex, modular
    return float_simplex, modular


def _strict_optimum(program: Program, basis: Basis) -> Vertex | None:
    """The vertex of a basis, if it is feasible and every edge from it is worse."""
    _, modular = _kernels()
    square = program.block(*basis)
    variables = list(basis.variables)
    dual = modular.solve_square(square.T, program.costs[variables], program.stop)
    if dual is None:
        return None
    det, prices = dual
    if (prices <= 0).any() or (_reduced_costs(program, basis, prices, det) <= 0).any():
        return None
    primal = modular.solve_square(square, program.shortfalls(basis.constraints), program.stop)
    if primal is None:
        return None
    _, rises = primal
    if (rises < 0).any():
        return None
    close, slacks = program.slacks(program.point(variables, rises, det), det)
    if (slacks < 0).any():
        return None
    return Vertex(basis=basis, det=det, rises=rises, prices=prices, tight=close[slacks == 0])


def _reduced_costs(program: Program, basis: Basis, prices: Array, det: int) -> Array:
    """Those of the nonbasic variables that some tight constraint holds, times `det`.

    Raising any other variable moves nothing else, so it cannot help, even for free.
    """
    is_held = program.matrix[list(basis.constraints)].any(axis=0).astype(bool)
    is_held[list(basis.variables)] = False
    held = np.flatnonzero(is_held)
    paid = product(program.block(basis.constraints, held).T, prices, program.work(det), program.stop)
    reduced: Array = program.times(program.costs[held], det) - paid
    return reduced


def _solution(program: Program, vertex: Vertex, pivots: int) -> Solution:
    """A vertex in the caller's units."""
    basis = vertex.basis
    work = program.work(vertex.det)
    point = program.point(basis.variables, vertex.rises, vertex.det)
    unit = program.unit * vertex.det
    primal = [Fraction(entry, unit) if entry else _ZERO for entry in polled(point, program.stop, work)]
    duals = [_ZERO] * program.height
    for constraint, price in polled(zip(basis.constraints, vertex.prices, strict=True), program.stop, work):
        duals[constraint] = Fraction(price, vertex.det * program.cost_unit)
        if program.factors is not None:
            duals[constraint] *= program.factors[constraint]
    (cost,) = product(program.costs[None], point, work, program.stop)
    return Solution(
        value=Fraction(int(cost), unit * program.cost_unit),
        primal=tuple(primal),
        duals=tuple(duals),
        basis=Basis(tuple(sorted(basis.constraints)), tuple(sorted(basis.variables))),
        pivots=pivots,
        tight=tuple(vertex.tight.tolist()),
    )
