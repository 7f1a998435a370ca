"""The claim `allocations`: the step that proves one optimum."""

import math
from fractions import Fraction
from operator import mul
from typing import NamedTuple

from hdsolve.certificates.source.claims.allocations.programs import (
    ALLOCATION_PROGRAMS,
    StatedBandit,
    common_scale,
)
from hdsolve.certificates.source.errors import require


class StatedOptimum(NamedTuple):
    program: str
    row: int
    value: Fraction
    vector: list[Fraction]


def allocations_basis(
    bandit: StatedBandit, optimum: StatedOptimum, rivals: list[int], arms: list[int]
) -> None:
    """["basis", rivals, arms]: the vector x has the stated value, and is the lexicographically smallest optimum.

    The basis is regular, so a point is fixed by the slacks of its rivals and by how far the other arms stand above
    their floors. These are all 0 at x and at least 0 at any feasible point, which is therefore x plus a
    non-negative combination of edges. Every edge raises (cost, x₁, x₂, …), compared from the left.
    """
    program = ALLOCATION_PROGRAMS[optimum.program](bandit, optimum.row)
    whole, denominator = common_scale(optimum.vector)
    cost = Fraction(sum(map(mul, program.costs, whole)), denominator * bandit.scale)
    require(cost == optimum.value, "the value is not the cost")

    for arm, (pulls, floor) in enumerate(zip(optimum.vector, program.floor, strict=True)):
        require(pulls >= floor, f"arm {arm} is below its floor")
        require(pulls == floor or arm in arms, f"arm {arm} is above its floor but not in the basis")

    needed = bandit.information_needed * denominator
    _require_covered(bandit, optimum.row, program.rivals, whole, math.ceil(needed))
    constraints = [bandit.squared_differences(optimum.row, rival) for rival in rivals]
    for rival, constraint in zip(rivals, constraints, strict=True):
        binds = rival in program.rivals and sum(map(mul, constraint, whole)) == needed
        require(binds, f"row {rival} is in the basis but is no rival that binds")
    _require_no_better_edge(constraints, program.costs, arms)


def _require_covered(
    bandit: StatedBandit, row: int, rivals: list[int], pulls: list[int], needed: int
) -> None:
    """No arm takes information away, so a sum can stop once it is enough. The most pulled arms come first."""
    means = bandit.means[row]
    arms = sorted(range(bandit.arms), key=pulls.__getitem__, reverse=True)
    for rival in rivals:
        theirs = bandit.means[rival]
        information = 0
        for arm in arms:
            information += (means[arm] - theirs[arm]) ** 2 * pulls[arm]
            if information >= needed:
                break
        require(information >= needed, f"rival {rival} is not covered")


def _require_no_better_edge(constraints: list[list[int]], costs: list[int], arms: list[int]) -> None:
    """Leaving the vertex, by loosening one of its constraints or raising one other arm, raises (cost, x₁, x₂, …).

    An edge gives the change of the cost and of each arm, times the determinant. Raising another arm adds to the
    constraints, so the arms of the basis move as if each constraint were tightened by that much.
    """
    determinant, cost_rates, arm_rates = _rates_of_loosening(constraints, costs, arms)
    for line, cost_change in enumerate(cost_rates):
        require(cost_change >= 0, "an edge lowers the cost")
        if cost_change == 0:
            _require_first_change_is_up({arm: rates[line] for arm, rates in arm_rates.items()})
    for raised in sorted(set(range(len(costs))).difference(arms)):
        added = [constraint[raised] for constraint in constraints]
        cost_change = determinant * costs[raised] - sum(map(mul, cost_rates, added))
        require(cost_change >= 0, "an edge lowers the cost")
        if cost_change == 0:
            changes = {arm: -sum(map(mul, rates, added)) for arm, rates in arm_rates.items()}
            _require_first_change_is_up({**changes, raised: determinant})


def _require_first_change_is_up(changes: dict[int, int]) -> None:
    first_changed = min(arm for arm, change in changes.items() if change)
    require(changes[first_changed] > 0, "an optimum is lexicographically smaller")


def _rates_of_loosening(
    constraints: list[list[int]], costs: list[int], arms: list[int]
) -> tuple[int, list[int], dict[int, list[int]]]:
    """The determinant, and that times the change of the cost, and of each of `arms`, per unit of each slack."""
    tableau = [[entries[arm] for arm in arms] for entries in (*constraints, costs)]
    determinant = 1
    column_of_line: list[int] = []
    for line in range(len(arms)):
        nonzero = (column for column, entry in enumerate(tableau[line]) if entry)
        candidates = [column for column in nonzero if column not in column_of_line]
        require(candidates, "the basis is singular")
        determinant = _solve_for_arm(tableau, line, candidates[0], determinant)
        column_of_line.append(candidates[0])
    rates = [[entries[column] for column in column_of_line] for entries in tableau]
    arm_rates = {arms[column]: rates[line] for line, column in enumerate(column_of_line)}
    return determinant, rates[-1], arm_rates


def _solve_for_arm(tableau: list[list[int]], line: int, column: int, determinant: int) -> int:
    """Exchange a column's arm for the slack of a constraint, and return the new determinant, which is positive.

    The line then gives the arm, and the column stands for the slack. This is Bareiss's fraction-free
    elimination: every entry is a minor, so each division is exact.
    """
    sign = 1 if tableau[line][column] > 0 else -1
    pivot_line = [sign * entry for entry in tableau[line]]
    pivot = pivot_line[column]
    for other, entries in enumerate(tableau):
        lead = entries[column]
        pairs = zip(entries, pivot_line, strict=True)
        tableau[other] = [(ours * pivot - lead * theirs) // determinant for ours, theirs in pairs]
        tableau[other][column] = sign * lead
    tableau[line] = [-entry for entry in pivot_line]
    tableau[line][column] = sign * determinant
    return pivot
