"""Points at which the sign of a polynomial with whole coefficients is decided exactly."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import Protocol

import sympy
from sympy.polys.rings import PolyElement

from hdsolve.bandits.formulas.limits import degree

# The variable of a `CRootOf` must be none of the user's symbols, which they will replace.
_X = sympy.Dummy("x")


class SignOracle(Protocol):
    def sign(self, polynomial: PolyElement) -> int:
        """−1, 0 or 1."""


class RationalPoint:
    """A rational value for each symbol of a ring."""

    def __init__(self, coordinates: Sequence[Fraction]) -> None:
        self.coordinates = tuple(coordinates)
        self._denominator = math.lcm(*(each.denominator for each in coordinates))
        self._numerators = [int(each * self._denominator) for each in coordinates]

    def value(self, polynomial: PolyElement) -> Fraction:
        top = degree(polynomial)
        total = 0
        for powers, coefficient in polynomial.items():
            monomial = math.prod(map(pow, self._numerators, powers))
            total += int(coefficient) * monomial * self._denominator ** (top - sum(powers))
        return Fraction(total, self._denominator**top)

    def sign(self, polynomial: PolyElement) -> int:
        numerator = self.value(polynomial).numerator
        return (numerator > 0) - (numerator < 0)


class RealRoot:
    """A real algebraic number: the only root of an irreducible polynomial from `low` to `high`.

    The polynomial is primitive, in one symbol, with a positive leading coefficient. `index` counts its real roots
    from the left, so the two name the number. The interval shrinks on demand, and is one point if it is rational.
    """

    def __init__(self, polynomial: PolyElement, index: int, low: Fraction, high: Fraction) -> None:
        self.polynomial = polynomial
        self.index = index
        self.low = low
        self.high = high

    @classmethod
    def of_rational(cls, value: Fraction, symbol: PolyElement) -> "RealRoot":
        return cls(value.denominator * symbol - value.numerator, 0, value, value)

    @property
    def is_rational(self) -> bool:
        return self.low == self.high

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RealRoot) and (self.polynomial, self.index) == (
            other.polynomial,
            other.index,
        )

    def __hash__(self) -> int:
        return hash((self.polynomial, self.index))

    def __lt__(self, other: "RealRoot") -> bool:
        """Leaves the intervals of two different numbers disjoint."""
        if self == other:
            return False
        while self.low <= other.high and other.low <= self.high:
            self._halve()
            other._halve()
        return self.high < other.low

    def sign(self, polynomial: PolyElement) -> int:
        if self.is_rational:
            return RationalPoint([self.low]).sign(polynomial)
        # The remainder is a positive multiple of the polynomial at this root, and is 0 there only if it is 0.
        remainder = polynomial.prem(self.polynomial)
        if not remainder:
            return 0
        slopes = remainder.ring({powers: abs(each) for powers, each in remainder.diff(0).items()})
        steepest = RationalPoint([max(abs(self.low), abs(self.high))]).value(slopes)
        while True:
            value = RationalPoint([self.low]).value(remainder)
            if abs(value) > steepest * (self.high - self.low):
                return 1 if value > 0 else -1
            for _ in range(8):
                self._halve()

    @cached_property
    def expression(self) -> sympy.Expr:
        """A rational, a radical if the polynomial is a quadratic or a binomial, or else a `CRootOf`."""
        return sympy.rootof(sympy.Poly(self.polynomial.to_dense(), _X), self.index, radicals=True)

    def _halve(self) -> None:
        if self.is_rational:
            return
        middle = (self.low + self.high) / 2
        if RationalPoint([middle]).sign(self.polynomial) == RationalPoint([self.low]).sign(self.polynomial):
            self.low = middle
        else:
            self.high = middle


def real_roots(polynomial: PolyElement) -> list[RealRoot]:
    """The distinct real roots of a polynomial in one symbol, in no order."""
    ring = polynomial.ring
    roots = []
    for factor, _ in polynomial.factor_list()[1]:
        if factor.degree() == 1:
            roots.append(RealRoot.of_rational(Fraction(-int(factor.const()), int(factor.LC)), ring.gens[0]))
            continue
        for index, (low, high) in enumerate(ring.dup_isolate_real_roots_sqf(factor)):
            roots.append(RealRoot(factor, index, as_fraction(low), as_fraction(high)))
    return roots


def may_vanish(polynomial: PolyElement, low: Fraction, high: Fraction) -> bool:
    """False only if there is no root strictly between the two: Descartes' rule, far cheaper than factoring."""
    scale = low.denominator * high.denominator
    (x,) = polynomial.ring.gens
    # (low + high·x) / (1 + x) runs through the interval as x runs through the positive numbers.
    above = int(low * scale) + int(high * scale) * x
    below = scale * (1 + x)
    moved = polynomial.ring.zero
    power = polynomial.ring.one
    for coefficient in polynomial.to_dense():
        moved = moved * above + coefficient * power
        power = power * below
    return len({coefficient > 0 for coefficient in moved.values()}) > 1


def rational_between(left: RealRoot, right: RealRoot) -> Fraction:
    """A short rational strictly between two different numbers."""
    if right < left:
        return rational_between(right, left)
    middle = (left.high + right.low) / 2
    denominator = 1
    while abs(middle.limit_denominator(denominator) - middle) * 4 > right.low - left.high:
        denominator *= 2
    return middle.limit_denominator(denominator)


def as_fraction(rational: sympy.Rational) -> Fraction:
    return Fraction(int(rational.numerator), int(rational.denominator))
