"""The claim `allocations`: the programs γ, φ, ψ and T* of a row f, derived from the table.

Each minimises Σ cost(a)·x(a) over the arms a, subject to x ≥ floor and, for every rival row g,
Σ (f(a) − g(a))²·x(a) ≥ 2σ².
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from hdsolve.certificates.source.errors import require, well_formed
from hdsolve.certificates.source.table import StatedTable

MAX_DENOMINATOR = 10**2000


def common_scale(numbers: Sequence[Fraction]) -> tuple[list[int], int]:
    """The numbers times their least common denominator, and that denominator."""
    scale = math.lcm(*(number.denominator for number in numbers))
    return [number.numerator * (scale // number.denominator) for number in numbers], scale


class StatedProgram(NamedTuple):
    """A linear program. Its costs are multiplied by the bandit's `scale`."""

    rivals: list[int]
    costs: list[int]
    floor: list[Fraction]


class StatedBandit:
    """A table as whole numbers, its means times `scale`, and the optima stated so far."""

    def __init__(
        self,
        table: StatedTable,
        takes_first_best: bool,
        sigma2: Fraction = Fraction(1),
        psi_variant: Any = "paper",
    ) -> None:
        is_plain = table.certain_cells and not table.is_priced and not table.given
        well_formed(is_plain, "allocations go without costs, uncertain cells and given answers")
        well_formed(not table.texts and table.labels is None, "allocations need a table of numbers alone")
        well_formed(sigma2 > 0 and psi_variant in ("paper", "other-best"), "bad sigma2 or psi")
        self.psi_variant = psi_variant
        self.arms = table.queries
        self.scale = 1
        for number in table.numbers:
            self.scale = math.lcm(self.scale, number.denominator)
            well_formed(self.scale <= MAX_DENOMINATOR, "the table's common denominator is past 10^2000")
        scaled, _ = common_scale(table.numbers)
        self.means = [[scaled[entry] for entry in row] for row in zip(*table.columns, strict=True)]
        self.maxima = [max(row) for row in self.means]
        self.best_arms = [self._arms_without_gap(row) for row in range(table.rows)]
        if takes_first_best:
            self.best_arms = [arms[:1] for arms in self.best_arms]
        self.has_ties = any(len(arms) > 1 for arms in self.best_arms)
        self.information_needed = 2 * sigma2 * self.scale**2
        self.vectors: dict[tuple[str, int], list[Fraction]] = {}
        # Each γ in lowest whole terms, so that two are equal if one is a positive multiple of the other.
        self.directions: dict[int, list[int]] = {}

    def _arms_without_gap(self, row: int) -> list[int]:
        return [arm for arm, mean in enumerate(self.means[row]) if mean == self.maxima[row]]

    def state(self, program: str, row: int, vector: list[Fraction]) -> None:
        well_formed((program, row) not in self.vectors, f"{program} of row {row} is stated twice")
        self.vectors[program, row] = vector
        if program == "gamma":
            whole, _ = common_scale(vector)
            divisor = math.gcd(*whole) or 1
            self.directions[row] = [entry // divisor for entry in whole]

    def stated(self, program: str, row: int) -> list[Fraction]:
        """An optimum that must have been stated already."""
        require((program, row) in self.vectors, f"it rests on {program} of row {row}, which is not proved")
        return self.vectors[program, row]

    def gaps(self, row: int) -> list[int]:
        """Δ: how far each arm is below the row's maximum."""
        maximum = self.maxima[row]
        return [maximum - mean for mean in self.means[row]]

    def squared_differences(self, row: int, rival: int) -> list[int]:
        """The coefficients of a rival's constraint."""
        return [(ours - theirs) ** 2 for ours, theirs in zip(self.means[row], self.means[rival], strict=True)]

    def require_covered(self, row: int, rivals: list[int], pulls: list[int], needed: int) -> None:
        """No arm takes information away, so a sum can stop once it is enough. The most pulled arms come first."""
        means = self.means[row]
        arms = sorted(range(self.arms), key=pulls.__getitem__, reverse=True)
        for rival in rivals:
            theirs = self.means[rival]
            information = 0
            for arm in arms:
                information += (means[arm] - theirs[arm]) ** 2 * pulls[arm]
                if information >= needed:
                    break
            require(information >= needed, f"rival {rival} is not covered")

    def equivalent_rows(self, row: int) -> set[int]:
        """E(f): the rows with the same best arm and the same maximum."""
        require(not self.has_ties, "phi and psi need one best arm in every row")
        maximum = self.maxima[row]
        as_high = (other for other, theirs in enumerate(self.maxima) if theirs == maximum)
        return {other for other in as_high if self.best_arms[other] == self.best_arms[row]}


def gamma_program(bandit: StatedBandit, row: int) -> StatedProgram:
    """The rivals have a higher maximum, and agree with the row on each of its best arms."""
    maximum = bandit.maxima[row]
    best_arms = bandit.best_arms[row]
    higher = (other for other, theirs in enumerate(bandit.maxima) if theirs > maximum)
    rivals = [other for other in higher if all(bandit.means[other][arm] == maximum for arm in best_arms)]
    return StatedProgram(rivals, bandit.gaps(row), floor=[Fraction(0)] * bandit.arms)


def phi_program(bandit: StatedBandit, row: int) -> StatedProgram:
    """The rivals are the equivalent rows whose γ is no positive multiple of the row's."""
    equivalent = bandit.equivalent_rows(row)
    for other in equivalent:
        bandit.stated("gamma", other)
    rivals = [other for other in equivalent if bandit.directions[other] != bandit.directions[row]]
    return StatedProgram(rivals, bandit.gaps(row), floor=[Fraction(0)] * bandit.arms)


def psi_program(bandit: StatedBandit, row: int) -> StatedProgram:
    """The rivals have a maximum as high or higher, and are not equivalent. The floor is max(γ, φ).

    Under `other-best`, a rival also has another best arm. The row's best arm costs the least positive gap;
    without one it costs 1, or 0 if it is the only arm.
    """
    equivalent = bandit.equivalent_rows(row)
    maximum = bandit.maxima[row]
    as_high = (other for other, theirs in enumerate(bandit.maxima) if theirs >= maximum)
    rivals = [other for other in as_high if other not in equivalent]
    if bandit.psi_variant == "other-best":
        rivals = [other for other in rivals if bandit.best_arms[other] != bandit.best_arms[row]]
    costs = bandit.gaps(row)
    (best_arm,) = bandit.best_arms[row]
    costs[best_arm] = min((gap for gap in costs if gap > 0), default=bandit.scale if bandit.arms > 1 else 0)
    floor = list(map(max, bandit.stated("gamma", row), bandit.stated("phi", row)))
    return StatedProgram(rivals, costs, floor)


def t_star_program(bandit: StatedBandit, row: int) -> StatedProgram:
    """The rivals are the rows for which the row's best arm is not a best arm. Every pull costs 1."""
    gaps = bandit.gaps(row)
    require(gaps.count(0) == 1, "T* needs a row with one best arm")
    best_arm = gaps.index(0)
    rivals = [other for other, theirs in enumerate(bandit.maxima) if bandit.means[other][best_arm] < theirs]
    return StatedProgram(rivals, [bandit.scale] * bandit.arms, floor=[Fraction(0)] * bandit.arms)


ALLOCATION_PROGRAMS = {
    "gamma": gamma_program,
    "phi": phi_program,
    "psi": psi_program,
    "t_star": t_star_program,
}
