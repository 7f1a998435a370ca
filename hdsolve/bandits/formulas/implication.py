"""Proofs that a polynomial inequality follows from others, in the manner of Handelman's theorem.

Assume the others and the opposite of the one. Every product of these is at least 0, and above 0 if all its factors
are strict. If a positive combination of products, with a strict one among them, is the zero polynomial, they cannot
all hold. Finding the combination is a linear program. A failure proves nothing, and only leaves the inequality in.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from sympy.polys.rings import PolyElement

from hdsolve.bandits.formulas.limits import degree
from hdsolve.lp import InfeasibleError, solve_covering

# The size of the linear program.
_MOST_PRODUCTS = 250
_MOST_MONOMIALS = 85
_MOST_PIVOTS = 2000


class Inequality(NamedTuple):
    """The polynomial is above 0 if `is_strict`, and else at least 0."""

    polynomial: PolyElement
    is_strict: bool


def follows(claim: Inequality, facts: Sequence[Inequality]) -> bool:
    opposite = Inequality(-claim.polynomial, not claim.is_strict)
    squares = [Inequality(symbol**2, False) for symbol in claim.polynomial.ring.gens]
    factors = [opposite, *facts, *squares]
    least = degree(claim.polynomial)
    for most in range(least, least + 3):
        if math.comb(most + len(squares), most) <= _MOST_MONOMIALS and _cancel(_products(factors, most)):
            return True
    return False


def _products(factors: Sequence[Inequality], most: int) -> list[Inequality]:
    """The products up to a degree, those of the fewest factors first."""
    degrees = [degree(factor.polynomial) for factor in factors]
    products = [Inequality(factors[0].polynomial.ring.one, True)]
    last_factors = [0]
    at = 0
    while at < len(products) < _MOST_PRODUCTS:
        polynomial, is_strict = products[at]
        room = most - degree(polynomial)
        for index in range(last_factors[at], len(factors)):
            if degrees[index] <= room:
                factor = factors[index]
                products.append(Inequality(polynomial * factor.polynomial, is_strict and factor.is_strict))
                last_factors.append(index)
        at += 1
    return products


def _cancel(products: Sequence[Inequality]) -> bool:
    """Whether a combination with no negative weight, and with some weight on a strict product, is 0."""
    chosen = _guess_support(products)
    if not chosen:
        return False
    monomials = sorted({monomial for product in chosen for monomial in product.polynomial})
    sums = [[int(product.polynomial.get(monomial, 0)) for product in chosen] for monomial in monomials]
    # Numbers that are each at least 0, and whose total is at most 0, are all 0.
    negated_total = [-sum(column) for column in zip(*sums, strict=True)]
    strict = [int(product.is_strict) for product in chosen]
    needs = [0] * (len(sums) + 1) + [1]
    try:
        solve_covering([1] * len(chosen), [*sums, negated_total, strict], needs, guided=False)
    except InfeasibleError:
        return False
    return True


def _guess_support(products: Sequence[Inequality]) -> list[Inequality]:
    """The products that such a combination uses in floats, if they find one. Only these go to exact pivots."""
    from ortools.linear_solver import pywraplp

    solver = pywraplp.Solver.CreateSolver("GLOP")
    solver.SetSolverSpecificParametersAsString(f"max_number_of_iterations: {_MOST_PIVOTS}")
    strict = solver.Constraint(1, 1)
    sums: dict[tuple[int, ...], Any] = defaultdict(lambda: solver.Constraint(0, 0))
    weights = []
    for polynomial, is_strict in products:
        weight = solver.NumVar(0, solver.infinity(), "")
        weights.append(weight)
        solver.Objective().SetCoefficient(weight, 1)
        strict.SetCoefficient(weight, int(is_strict))
        size = int(polynomial.max_norm())
        for monomial, coefficient in polynomial.items():
            sums[monomial].SetCoefficient(weight, int(coefficient) / size)
    if solver.Solve() != solver.OPTIMAL:
        return []
    return [product for product, weight in zip(products, weights, strict=True) if weight.solution_value() > 0]
