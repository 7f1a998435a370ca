"""The same programs by SymPy's `linprog`, for small classes. Every answer is checked by duality.

`linprog` is reliable on the dual only, so that is what it gets. Adding δ, δ², … to the costs (Charnes's
perturbation) makes the lexicographically smallest optimum the only one once δ is small, and keeps `linprog`
from cycling. Rivals join a few at a time (constraint generation), so each call is short and a time limit is
heard between calls.
"""

from fractions import Fraction
from typing import Any

import numpy as np

from hdsolve.lp import Basis, Solution
from hdsolve.lp.polling import Array, Stop, poll
from hdsolve.lp.program import Numbers
from hdsolve.model.errors import InputError, option
from hdsolve.model.table import Table

MAX_ROWS = 256
MAX_ARMS = 24
_DELTAS = [Fraction(1, 2**2**power + 1) for power in range(4, 15)]


def require_small(table: Table) -> None:
    rows, arms = table.shape
    if rows > MAX_ROWS or arms > MAX_ARMS:
        raise InputError(
            f"{option('engine', 'sympy')} is for up to {MAX_ROWS} rows and {MAX_ARMS} arms, and this table is "
            f"{rows} × {arms}; use {option('engine', 'simplex')}"
        )


def solve_with_sympy(
    costs: Array, matrix: Array, needs: Array, *, floor: Numbers | None, stop: Stop | None
) -> Solution:
    """What `solve_covering` returns, for a feasible program."""
    costs = costs.astype(object)
    matrix = matrix.astype(object)
    low = np.array([Fraction(0)] * len(costs) if floor is None else floor, object)
    left = needs.astype(object) - matrix @ low
    for delta in _DELTAS:
        basis = _basis(costs + [delta ** (arm + 1) for arm in range(len(costs))], matrix, left, stop)
        found = basis and _checked(costs, matrix, left, basis)
        if found:
            point = low + found.primal
            return found._replace(value=Fraction(costs @ point), primal=tuple(point))
    raise ArithmeticError("SymPy's answers fail the check by duality")


def _basis(costs: Array, matrix: Array, needs: Array, stop: Stop | None) -> Basis | None:
    """The optimal basis under these costs. None if they leave a tie."""
    from sympy import Matrix
    from sympy.solvers.simplex import linprog

    basis = Basis((), ())
    for _ in range(len(needs) * len(costs) + 1):
        slacks = matrix @ _point(matrix, needs, basis, _inverse(matrix, basis)) - needs
        short = [i for i in np.argsort(slacks)[: len(costs)].tolist() if slacks[i] < 0]
        if not short:
            return basis
        poll(stop)
        held = sorted({*basis.constraints, *short})
        _, answer = linprog(Matrix([-needs[held]]), Matrix(matrix[held].T), Matrix(costs))
        prices = _fractions(answer)
        reduced = costs - prices @ matrix[held]
        basis = Basis(
            tuple(i for i, price in zip(held, prices, strict=True) if price),
            tuple(np.flatnonzero(reduced == 0).tolist()),
        )
        if len(basis.constraints) != len(basis.variables):
            break
    return None


def _checked(costs: Array, matrix: Array, needs: Array, basis: Basis) -> Solution | None:
    """The basis's solution, if it is feasible and each edge from it raises (cost, x₁, x₂, …)."""
    inverse = _inverse(matrix, basis)
    variables = list(basis.variables)
    point = _point(matrix, needs, basis, inverse)
    slacks = matrix @ point - needs
    loosening = np.zeros((len(costs), len(variables)), object)
    loosening[variables] = inverse
    raising = np.identity(len(costs), object) - loosening @ matrix[list(basis.constraints)]
    edges = [*loosening.T, *np.delete(raising, variables, axis=1).T]
    origin = [0] * (len(costs) + 1)
    if min([*point, *slacks]) < 0 or any([costs @ edge, *edge] < origin for edge in edges):
        return None
    duals = np.full(len(needs), Fraction(0))
    duals[list(basis.constraints)] = costs @ loosening
    tight = tuple(np.flatnonzero(slacks == 0).tolist())
    return Solution(
        value=Fraction((costs * point).sum()),
        primal=tuple(point),
        duals=tuple(duals),
        basis=basis,
        pivots=0,
        tight=tight,
    )


def _inverse(matrix: Array, basis: Basis) -> Array:
    from sympy import Matrix

    order = len(basis.variables)
    square = Matrix(order, order, [matrix[i, j] for i in basis.constraints for j in basis.variables])
    return _fractions(square.inv() if order else []).reshape(order, order)


def _point(matrix: Array, needs: Array, basis: Basis, inverse: Array) -> Array:
    point = np.full(matrix.shape[1], Fraction(0))
    point[list(basis.variables)] = inverse @ needs[list(basis.constraints)]
    return point


def _fractions(rationals: Any) -> Array:
    return np.array(
        [Fraction(int(number.numerator), int(number.denominator)) for number in rationals], object
    )
