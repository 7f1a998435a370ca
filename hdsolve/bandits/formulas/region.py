"""The conditions of a formula around a point, made few and plain. Every step keeps or shrinks their region."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import sympy
from sympy.polys.fields import FracElement
from sympy.polys.groebnertools import groebner
from sympy.polys.rings import PolyElement, PolyRing

from hdsolve.bandits.formulas.expressions import relation
from hdsolve.bandits.formulas.implication import Inequality, follows
from hdsolve.bandits.formulas.limits import MAX_CONDITION_TERMS, degree, refuse
from hdsolve.bandits.formulas.optimum import SignChain, SignConditions
from hdsolve.bandits.formulas.points import RationalPoint, RealRoot, real_roots
from hdsolve.bandits.formulas.tableau import first_sign


class SymbolBound(NamedTuple):
    """A symbol lies above a root if `side` is 1, and below it if `side` is −1."""

    symbol: int
    side: int
    root: RealRoot
    is_strict: bool


class Region:
    """Equalities, bounds on single symbols, and inequalities in several symbols, all of which hold at a point."""

    def __init__(self, ring: PolyRing, conditions: SignConditions, point: RationalPoint) -> None:
        if sum(len(chain[0]) for chain in conditions.chains) > MAX_CONDITION_TERMS:
            refuse(f"the formula's conditions are past the limit of {MAX_CONDITION_TERMS:,} terms")
        self.ring = ring
        self.point = point
        self._rational_ring = ring.clone(domain=sympy.QQ)
        self._factorisations: dict[PolyElement, list[tuple[PolyElement, int]]] = {}
        self._equalities: list[PolyElement] = []
        self._ideal: list[PolyElement] = []
        # Whether each polynomial must be above 0, or only at least 0.
        self._is_strict: dict[PolyElement, bool] = {}
        for polynomial in sorted(conditions.zeros, key=degree):
            self._require_zero(polynomial)
        # Whether a long chain may touch 0 depends on what the short ones have settled.
        for chain in sorted(conditions.chains, key=len):
            self._require_chain(chain)

    def simplified(self, function: FracElement) -> FracElement:
        """An equal function on the region, without what the equalities make superfluous."""
        above_scale, above = self._remainder(function.numer).clear_denoms()
        below_scale, below = self._remainder(function.denom).clear_denoms()
        return function.field.new(
            above.set_ring(self.ring) * below_scale, below.set_ring(self.ring) * above_scale
        )

    def relations(self) -> list[sympy.Rel]:
        bounds = self._bounds()
        # An irrational bound always stays, and helps to drop others through a rational bound just outside it.
        irrational = [bound for bound in bounds if not bound.root.is_rational]
        given = [self._outer(bound) for bound in irrational]
        candidates = [self._outer(bound) for bound in bounds if bound.root.is_rational]
        candidates += [Inequality(*each) for each in self._is_strict.items() if len(_symbols_of(each[0])) > 1]
        kept = _without_redundant(candidates, given)
        found = [relation(polynomial, "==") for polynomial in self._equalities]
        for polynomial, is_strict in kept:
            if Inequality(-polynomial, False) not in kept:
                found.append(relation(polynomial, ">" if is_strict else ">="))
            elif polynomial.LC > 0:
                found.append(relation(polynomial, "=="))
        for symbol, side, root, is_strict in irrational:
            operator = (">" if side > 0 else "<") + ("" if is_strict else "=")
            found.append(sympy.Rel(self.ring.symbols[symbol], root.expression, operator, evaluate=False))
        return found

    def _remainder(self, polynomial: PolyElement) -> PolyElement:
        remainder = polynomial.set_ring(self._rational_ring)
        return remainder.rem(self._ideal) if self._ideal else remainder

    def _reduced(self, polynomial: PolyElement) -> PolyElement:
        """A polynomial with the same sign wherever the equalities hold."""
        return self._remainder(polynomial).clear_denoms()[1].set_ring(self.ring)

    def _factors(self, polynomial: PolyElement) -> list[tuple[PolyElement, int]]:
        """The irreducible factors and their powers. None is negative at the point."""
        if polynomial not in self._factorisations:
            self._factorisations[polynomial] = [
                (factor * (self.point.sign(factor) or 1), power)
                for factor, power in polynomial.factor_list()[1]
            ]
        return self._factorisations[polynomial]

    def _require_zero(self, polynomial: PolyElement) -> None:
        if reduced := self._reduced(polynomial):
            vanishing = [factor for factor, _ in self._factors(reduced) if not self.point.sign(factor)]
            self._equalities.append(min(vanishing, key=degree))
            generators = [each.set_ring(self._rational_ring) for each in self._equalities]
            self._ideal = groebner(generators, self._rational_ring)

    def _require_chain(self, chain: SignChain) -> None:
        """Each polynomial is at least 0 until one is positive at the point. That one may be 0 if the next cannot."""
        rest = [reduced for reduced in map(self._reduced, chain) if reduced]
        while not self.point.sign(rest[0]):
            self._require_not_negative(rest.pop(0))
        first, *later = rest
        if later and first_sign(self.point, later[:1]) > 0 and self._is_never_zero(later[0]):
            self._require_not_negative(first)
            return
        for factor, _ in self._factors(first):
            self._is_strict[factor] = True

    def _is_never_zero(self, polynomial: PolyElement) -> bool:
        for factor, is_strict in self._is_strict.items():
            while is_strict and not polynomial.is_ground and not polynomial.rem(factor):
                polynomial = polynomial.exquo(factor)
        return bool(polynomial.is_ground)

    def _require_not_negative(self, polynomial: PolyElement) -> None:
        factors = self._factors(polynomial)
        odd = [factor for factor, power in factors if power % 2]
        for factor in filter(self.point.sign, odd):
            self._is_strict.setdefault(factor, False)
        # The point does not say on which side to keep the factors that vanish at it, but the others' signs do.
        vanishing = [factor for factor in odd if not self.point.sign(factor)]
        is_flipped = (polynomial.LC > 0) != (math.prod(factor.LC for factor in odd) > 0)
        if vanishing:
            self._is_strict.setdefault(math.prod(vanishing) * (-1 if is_flipped else 1), False)
        elif is_flipped:
            # It is minus a square times positive factors, so it is never above 0, and the square must stay 0.
            root = next(factor for factor, _ in factors if not self.point.sign(factor))
            self._is_strict[root] = False
            self._is_strict[-root] = False

    def _bounds(self) -> list[SymbolBound]:
        """The tightest bounds on each symbol, from the inequalities that hold no other symbol."""
        tightest: dict[tuple[int, int], SymbolBound] = {}
        for polynomial, is_strict in self._is_strict.items():
            symbols = _symbols_of(polynomial)
            if len(symbols) != 1:
                continue
            for side, root in self._roots_beside(polynomial, symbols[0]):
                old = tightest.get((symbols[0], side))
                if old is None or (old.root < root if side > 0 else root < old.root):
                    tightest[symbols[0], side] = SymbolBound(symbols[0], side, root, is_strict)
        return sorted(tightest.values(), key=lambda bound: (bound.symbol, -bound.side))

    def _roots_beside(self, polynomial: PolyElement, symbol: int) -> Iterator[tuple[int, RealRoot]]:
        """Each root of an irreducible polynomial in one symbol, and the side of it that the region is on."""
        line = PolyRing([self.ring.symbols[symbol]], sympy.ZZ)
        here = RealRoot.of_rational(self.point.coordinates[symbol], line.gens[0])
        for root in real_roots(polynomial.set_ring(line)):
            is_above = polynomial.LC > 0 if root == here else root < here
            yield (1 if is_above else -1), root

    def _outer(self, bound: SymbolBound) -> Inequality:
        """The bound itself if it is rational, and else a weaker one that is."""
        end = bound.root.low if bound.side > 0 else bound.root.high
        above_end = end.denominator * self.ring.gens[bound.symbol] - end.numerator
        return Inequality(above_end * bound.side, bound.is_strict)


def _symbols_of(polynomial: PolyElement) -> list[int]:
    return [symbol for symbol, power in enumerate(polynomial.degrees()) if power > 0]


def _without_redundant(candidates: list[Inequality], given: list[Inequality]) -> list[Inequality]:
    """Take the simplest first, and then drop those that the later ones have made redundant."""
    kept: list[Inequality] = []
    for candidate in sorted(
        candidates, key=lambda each: (degree(each.polynomial), len(_symbols_of(each.polynomial)))
    ):
        if len(_symbols_of(candidate.polynomial)) == 1 or not follows(candidate, given + kept):
            kept.append(candidate)
    if all(len(_symbols_of(each.polynomial)) == 1 for each in kept):
        return kept
    for candidate in kept[::-1]:
        others = [each for each in kept if each != candidate]
        if follows(candidate, given + others):
            kept = others
    return kept
