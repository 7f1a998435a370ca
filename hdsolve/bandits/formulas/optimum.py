"""c and γ of a row at one point, as rational functions, with every sign that they rest on."""

from typing import NamedTuple

from sympy.polys.fields import FracElement
from sympy.polys.rings import PolyElement

from hdsolve.bandits.formulas.entries import PolynomialTable
from hdsolve.bandits.formulas.limits import MAX_RIVALS, WorkMeter
from hdsolve.bandits.formulas.points import SignOracle
from hdsolve.bandits.formulas.tableau import PolynomialTableau, first_sign
from hdsolve.model.errors import InputError

SignChain = tuple[PolyElement, ...]


class SignConditions:
    """Polynomials that are 0, and chains of polynomials in which the first that is not 0 is positive.

    So the chain (p) says p > 0, and (p, 1) says p ≥ 0. Dictionaries keep one copy of each, in order.
    """

    def __init__(self) -> None:
        self.zeros: dict[PolyElement, None] = {}
        self.chains: dict[SignChain, None] = {}

    def keep_sign(self, polynomial: PolyElement, point: SignOracle) -> int:
        """Require the sign that a polynomial has at the point, and return it."""
        sign = point.sign(polynomial)
        if sign:
            self.require_positive(polynomial * sign)
        elif polynomial:
            self.zeros[polynomial] = None
        return sign

    def require_positive(self, *polynomials: PolyElement) -> None:
        chain = tuple(each.primitive()[1] for each in polynomials if each)
        if not chain[0].is_ground:
            self.chains[chain] = None

    def hold_at(self, point: SignOracle) -> bool:
        if any(map(point.sign, self.zeros)):
            return False
        return all(first_sign(point, chain) > 0 for chain in self.chains)


class SymbolicOptimum(NamedTuple):
    """`functions` is c and then γ, arm by arm. They are right wherever the conditions hold."""

    functions: tuple[FracElement, ...]
    conditions: SignConditions
    best_arms: list[int]
    competing: list[int]


def solve_at(table: PolynomialTable, row: int, point: SignOracle, meter: WorkMeter) -> SymbolicOptimum | None:
    """None at a pole of an entry or of σ², and where σ² is 0."""
    conditions = SignConditions()
    orientation = conditions.keep_sign(table.denominator, point)
    variance = conditions.keep_sign(table.sigma2.numer, point) * conditions.keep_sign(
        table.sigma2.denom, point
    )
    if variance < 0:
        raise InputError(
            f"sigma2 is {table.sigma2.as_expr()}, which is negative in part of the range; keep it above 0"
        )
    if not (orientation and variance):
        return None
    meter.spend(len(table.codes) * len(table.codes[0]) + 100 * len(table.numerators))
    levels = [numerator * orientation for numerator in table.numerators]
    means = [levels[code] for code in table.codes[row]]
    top = means[0]
    for mean in means:
        if point.sign(mean - top) > 0:
            top = mean
    best_arms = [arm for arm, mean in enumerate(means) if not conditions.keep_sign(top - mean, point)]
    competing = _competing(table.codes, [level - top for level in levels], best_arms, point, conditions)

    # No competing row differs from this one on a best arm, so those get nothing.
    arms = [arm for arm in range(len(means)) if arm not in best_arms]
    rivals = dict.fromkeys(tuple(table.codes[rival]) for rival in competing)
    squares = [[(means[arm] - levels[codes[arm]]) ** 2 for arm in arms] for codes in rivals]
    tableau = PolynomialTableau(table.ring, [top - means[arm] for arm in arms], squares, point, meter)
    tableau.solve()
    conditions.require_positive(tableau.det)
    for level in tableau.levels():
        conditions.require_positive(level, table.ring.one)
    for column in range(len(arms)):
        conditions.require_positive(*tableau.edge(column))

    # The tableau's gaps lack the table's denominator, its squares lack it twice, and its needs are 1 for 2σ².
    field = table.sigma2.field
    denominator = table.denominator * orientation
    cost, *pulls = tableau.edge(-1)
    unit = 2 * table.sigma2 * field.new(denominator, tableau.det)
    gamma = [field.zero] * len(means)
    for arm, count in zip(arms, pulls, strict=True):
        if count:
            gamma[arm] = unit * (count * denominator)
    return SymbolicOptimum((unit * cost, *gamma), conditions, best_arms, competing)


def _competing(
    codes: list[list[int]],
    excesses: list[PolyElement],
    best_arms: list[int],
    point: SignOracle,
    conditions: SignConditions,
) -> list[int]:
    """The rows that agree on all the best arms and have a larger maximum. An excess is an entry less the best mean."""
    signs = [point.sign(excess) for excess in excesses]
    competing = []
    keep_sign: set[int] = set()
    stay_below: set[int] = set()
    for row, entries in enumerate(codes):
        on_best = [entries[arm] for arm in best_arms]
        higher = [code for code in entries if signs[code] > 0]
        different = [code for code in on_best if signs[code]]
        # One entry is reason enough for a row to be docile, or to promise more. A constant one never changes.
        if different:
            keep_sign.add(min(different, key=lambda code: not excesses[code].is_ground))
        elif higher:
            competing.append(row)
            keep_sign.update(on_best)
            keep_sign.add(min(higher, key=lambda code: not excesses[code].is_ground))
        else:
            # Whether it is equivalent or docile, a row that promises no more does not compete.
            stay_below.update(entries)
    if len(competing) > MAX_RIVALS:
        raise InputError(
            f"{len(competing):,} rows compete, past the limit of {MAX_RIVALS} for a formula; take a smaller class"
        )
    for code in sorted(keep_sign):
        conditions.keep_sign(excesses[code], point)
    for code in sorted(stay_below):
        conditions.require_positive(-excesses[code], excesses[code].ring.one)
    return competing
