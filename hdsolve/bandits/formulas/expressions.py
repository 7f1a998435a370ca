"""Polynomials, rational functions and stretches as the SymPy expressions that users get."""

from functools import lru_cache

import sympy
from sympy.polys.fields import FracElement
from sympy.polys.rings import PolyElement

from hdsolve.bandits.formulas.points import RealRoot
from hdsolve.bandits.formulas.sweep import Stretch

_MIRRORED = {">": "<", ">=": "<=", "==": "=="}


def factored(function: FracElement, multiplier: sympy.Expr) -> sympy.Expr:
    """The function times `multiplier`, as a product of powers of irreducible polynomials."""
    if not function:
        return sympy.S.Zero
    above, above_factors = _factor_list(function.numer)
    below, below_factors = _factor_list(function.denom)
    constant = sympy.Rational(above, below)
    powers = [multiplier]
    for factor, power in [*above_factors, *((factor, -power) for factor, power in below_factors)]:
        # Means are mostly small, so 1 − x reads better than −(x − 1).
        if factor.const() < 0:
            factor = -factor
            constant *= sympy.S.NegativeOne**power
        powers.append(factor.as_expr() ** power)
    product = sympy.Mul(*powers)
    if product.is_Add and constant != 1:
        return sympy.Mul(constant, product, evaluate=False)
    return constant * product


@lru_cache(maxsize=256)
def _factor_list(polynomial: PolyElement) -> tuple[int, list[tuple[PolyElement, int]]]:
    """The arms of a piece mostly share their denominator, and each formula is shown in two places."""
    constant, factors = polynomial.factor_list()
    return int(constant), factors


def value_at(function: FracElement, root: RealRoot) -> sympy.Expr:
    """The value as a polynomial in the root, of the least degree."""
    above, below, modulus = (
        sympy.Poly(each.to_dense() or [0], *function.field.symbols, domain=sympy.QQ)
        for each in (function.numer, function.denom, root.polynomial)
    )
    value = (above * below.invert(modulus)).rem(modulus)
    number = root.expression
    return sympy.expand(sympy.Add(*(coefficient * number**power for (power,), coefficient in value.terms())))


def relation(polynomial: PolyElement, operator: str) -> sympy.Rel:
    """`polynomial operator 0`, as a bound if it has one symbol, and else with no minus sign on either side."""
    expression = polynomial.as_expr()
    if polynomial.is_linear and len(expression.free_symbols) == 1:
        (symbol,) = expression.free_symbols
        bound = sympy.Rational(-int(polynomial.const()), int(polynomial.LC))
        return sympy.Rel(
            symbol, bound, operator if polynomial.LC > 0 else _MIRRORED[operator], evaluate=False
        )
    larger = polynomial.ring({powers: each for powers, each in polynomial.items() if each > 0})
    smaller = larger - polynomial
    if smaller.is_ground or operator == "==":
        return sympy.Rel(larger.as_expr(), smaller.as_expr(), operator, evaluate=False)
    return sympy.Rel(smaller.as_expr(), larger.as_expr(), _MIRRORED[operator], evaluate=False)


def membership(symbol: sympy.Symbol, stretch: Stretch) -> tuple[sympy.Rel, ...]:
    """The relations that put the symbol in a stretch."""
    low = stretch.low.expression
    if stretch.low == stretch.high:
        return (sympy.Eq(symbol, low, evaluate=False),)
    return (
        sympy.Rel(symbol, low, ">=" if stretch.has_low else ">", evaluate=False),
        sympy.Rel(symbol, stretch.high.expression, "<=" if stretch.has_high else "<", evaluate=False),
    )
