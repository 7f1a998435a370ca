"""Proofs that a polynomial inequality follows from others, in the manner of Handelman's theorem.

Assume the others and the opposite of the one. Every product of these is at least 0, and above 0 if all its factors
are strict. If a positive combination of products, with a strict one among them, is the zero polynomial, they cannot
all hold. Finding the combination is a linear program. A failure proves nothing, and only leaves the inequality in.
"""

from collections.abc import Sequence
from typing import NamedTuple

from sympy.polys.rings import PolyElement

from hdsolve.bandits.formulas.limits import degree
from hdsolve.lp import InfeasibleError, solve_covering

# The size of the linear program.
_MOST_PRODUCTS = 250
_MOST_MONOMIALS = 60


class Inequality(NamedTuple):
    """The polynomial is above 0 if `is_strict`, and else at least 0."""

    polynomial: PolyElement
    is_strict: bool


def follows(claim: Inequality, facts: Sequence[Inequality]) -> bool:
    opposite = Inequality(-claim.polynomial, not claim.is_strict)
    squares = [Inequality(symbol**2, False) for symbol in claim.polynomial.ring.gens]
    factors = [opposite, *facts, *squares]
    least = degree(claim.polynomial)
    return any(_cancel(_products(factors, most)) for most in (least, least + 1, least + 2))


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
    monomials = sorted({monomial for product in products for monomial in product.polynomial})
    if len(monomials) > _MOST_MONOMIALS:
        return False
    sums = [[int(product.polynomial.get(monomial, 0)) for product in products] for monomial in monomials]
    # Numbers that are each at least 0, and whose total is at most 0, are all 0.
    negated_total = [-sum(column) for column in zip(*sums, strict=True)]
    strict = [int(product.is_strict) for product in products]
    needs = [0] * (len(sums) + 1) + [1]
    try:
        solve_covering([1] * len(products), [*sums, negated_total, strict], needs, guided=False)
    except InfeasibleError:
        return False
    return True
