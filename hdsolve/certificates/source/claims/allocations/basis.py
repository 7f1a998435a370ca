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
    bandit.require_covered(optimum.row, program.rivals, whole, math.ceil(needed))
    constraints = [bandit.squared_differences(optimum.row, rival) for rival in rivals]
    for rival, constraint in zip(rivals, constraints, strict=True):
        binds = rival in program.rivals and sum(map(mul, constraint, whole)) == needed
        require(binds, f"row {rival} is in the basis but is no rival that binds")
    _require_no_better_edge(constraints, program.costs, arms)


def _require_no_better_edge(constraints: list[list[int]], costs: list[int], arms: list[int]) -> None:
    """Leaving the vertex, by loosening one of its constraints or raising one other arm, raises (cost, x₁, x₂, …).

    All changes are times the determinant. Raising another arm adds to the constraints, so the arms of the basis move
    as if each constraint were tightened by that much. Their moves matter only on an edge that keeps the cost.
    """
    columns = [[constraint[arm] for constraint in constraints] for arm in range(len(costs))]
    determinant, (prices,) = _solve_system([columns[arm] for arm in arms], [[costs[arm] for arm in arms]])
    level_edges: list[tuple[int | None, list[int]]] = []
    for loosened, price in enumerate(prices):
        require(price >= 0, "an edge lowers the cost")
        if price == 0:
            level_edges.append((None, [int(line == loosened) for line in range(len(arms))]))
    for raised in sorted(set(range(len(costs))).difference(arms)):
        cost_change = determinant * costs[raised] - sum(map(mul, prices, columns[raised]))
        require(cost_change >= 0, "an edge lowers the cost")
        # An arm that is in no constraint rises alone.
        if cost_change == 0 and any(columns[raised]):
            level_edges.append((raised, [-added for added in columns[raised]]))
    if level_edges:
        _require_first_changes_are_up(constraints, arms, level_edges)


def _require_first_changes_are_up(
    constraints: list[list[int]], arms: list[int], edges: list[tuple[int | None, list[int]]]
) -> None:
    """An edge is the other arm that it raises, if any, and what the arms of the basis must add to each constraint."""
    basis = [[constraint[arm] for arm in arms] for constraint in constraints]
    determinant, all_moves = _solve_system(basis, [additions for _, additions in edges])
    for (raised, _), moves in zip(edges, all_moves, strict=True):
        changes = dict(zip(arms, moves, strict=True))
        if raised is not None:
            changes[raised] = determinant
        first_changed = min(arm for arm, change in changes.items() if change)
        require(changes[first_changed] > 0, "an optimum is lexicographically smaller")


def _solve_system(matrix: list[list[int]], right_sides: list[list[int]]) -> tuple[int, list[list[int]]]:
    """The determinant's absolute value, and that times the x with matrix·x = b, for each right side b.

    This is Bareiss's fraction-free elimination: every entry is a minor, so each division is exact. A line loses its
    first entry with each unknown that is eliminated from it.
    """
    lines = [[*entries, *(side[line] for side in right_sides)] for line, entries in enumerate(matrix)]
    determinant = 1
    triangle = []
    while lines:
        candidates = [line for line, entries in enumerate(lines) if entries[0]]
        require(candidates, "the basis is singular")
        pivot, *pivot_line = lines.pop(candidates[0])
        for line, (lead, *entries) in enumerate(lines):
            pairs = zip(entries, pivot_line, strict=True)
            lines[line] = [(ours * pivot - lead * theirs) // determinant for ours, theirs in pairs]
        triangle.append((pivot, pivot_line))
        determinant = pivot
    determinant = abs(determinant)
    solutions = []
    for side in range(len(right_sides)):
        solution: list[int] = []
        for pivot, entries in reversed(triangle):
            rest = determinant * entries[len(solution) + side] - sum(map(mul, entries, solution))
            solution.insert(0, rest // pivot)
        solutions.append(solution)
    return determinant, solutions
