"""The whole formula over an interval of one symbol.

Solve at a rational point of a stretch that is still open. The formula holds up to the nearest root, on each side,
of the polynomials that it rests on. Those roots are solved as points of their own, and what lies beyond them is
open still. There are finitely many bases, and so finitely many roots.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from sympy.polys.fields import FracElement
from sympy.polys.rings import PolyElement

from hdsolve.bandits.formulas.entries import PolynomialTable
from hdsolve.bandits.formulas.limits import WorkMeter
from hdsolve.bandits.formulas.optimum import SymbolicOptimum, solve_at
from hdsolve.bandits.formulas.points import RationalPoint, RealRoot, may_vanish, rational_between, real_roots


class Stretch(NamedTuple):
    """An interval or a single point, and the functions that are right on it."""

    low: RealRoot
    high: RealRoot
    has_low: bool
    has_high: bool
    functions: tuple[FracElement, ...]


def sweep(table: PolynomialTable, row: int, low: Fraction, high: Fraction) -> list[Stretch]:
    """Points and open intervals by turns, from left to right. Points with no table or no noise are left out."""
    (symbol,) = table.ring.gens
    start = RealRoot.of_rational(low, symbol)
    end = RealRoot.of_rational(high, symbol)
    meter = WorkMeter()
    cells = _cells(table, row, start, end, meter)
    stretches = []
    cut = start
    before = None
    while True:
        following, after = cells.get(cut, (cut, None))
        optimum = _solve_cut(table, row, cut, [each for each in (before, after) if each], meter)
        if optimum is not None:
            stretches.append(Stretch(cut, cut, True, True, optimum.functions))
        if after is None:
            return stretches
        stretches.append(Stretch(cut, following, False, False, after.functions))
        cut = following
        before = after


def _cells(
    table: PolynomialTable, row: int, start: RealRoot, end: RealRoot, meter: WorkMeter
) -> dict[RealRoot, tuple[RealRoot, SymbolicOptimum]]:
    """For the left end of each open interval, its right end and its formula."""
    cells: dict[RealRoot, tuple[RealRoot, SymbolicOptimum]] = {}
    roots: dict[PolyElement, list[RealRoot]] = {}
    unsolved = [(start, end)]
    while unsolved:
        low, high = unsolved.pop()
        if low == high:
            continue
        value = rational_between(low, high)
        sample = RealRoot.of_rational(value, table.ring.gens[0])
        point = RationalPoint([value])
        optimum = solve_at(table, row, point, meter)
        leading = (
            [] if optimum is None else list(dict.fromkeys(chain[0] for chain in optimum.conditions.chains))
        )
        if optimum is None or optimum.conditions.zeros or not all(map(point.sign, leading)):
            unsolved += [(low, sample), (sample, high)]
            continue
        left = low
        right = high
        for polynomial in leading:
            meter.spend(10 * len(polynomial) ** 2)
            if polynomial not in roots and may_vanish(polynomial, left.low, right.high):
                meter.spend(10 * polynomial.degree() ** 3)
                roots[polynomial] = real_roots(polynomial)
            for root in roots.get(polynomial, []):
                if left < root < sample:
                    left = root
                elif sample < root < right:
                    right = root
        cells[left] = (right, optimum)
        unsolved += [(low, left), (right, high)]
    return cells


def _solve_cut(
    table: PolynomialTable, row: int, cut: RealRoot, neighbours: Sequence[SymbolicOptimum], meter: WorkMeter
) -> SymbolicOptimum | None:
    for neighbour in neighbours:
        if neighbour.conditions.hold_at(cut):
            return neighbour
    return solve_at(table, row, RationalPoint([cut.low]) if cut.is_rational else cut, meter)


def merged(stretches: Sequence[Stretch], wanted: slice) -> list[Stretch]:
    """The fewest stretches for some of the functions. A point that fits both its neighbours joins the left one."""
    result: list[Stretch] = []
    for whole in stretches:
        stretch = whole._replace(functions=whole.functions[wanted])
        functions = _shared_functions(result[-1], stretch) if result else None
        if functions is None:
            result.append(stretch)
        else:
            result[-1] = result[-1]._replace(
                high=stretch.high, has_high=stretch.has_high, functions=functions
            )
    return result


def _shared_functions(left: Stretch, right: Stretch) -> tuple[FracElement, ...] | None:
    """Functions that are right on two stretches that follow each other, if those of either will do."""
    if not (left.has_high or right.has_low):
        return None
    if right.low == right.high:
        return left.functions if _agree(left, right, right.low) else None
    if left.low == left.high:
        return right.functions if _agree(left, right, left.low) else None
    return left.functions if left.functions == right.functions else None


def _agree(left: Stretch, right: Stretch, point: RealRoot) -> bool:
    for ours, theirs in zip(left.functions, right.functions, strict=True):
        if not (point.sign(ours.denom) and point.sign(theirs.denom)):
            return False
        if point.sign(ours.numer * theirs.denom - theirs.numer * ours.denom):
            return False
    return True
