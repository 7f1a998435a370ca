"""The spine bound: the dual of min-sum set cover's LP, with Kraft's inequality for each block that leaves.

Each query has a *spine response*, the heaviest in the set. A tree's *spine* is the path that gets only those. Give
each row a price, and call price − weight × depth its *surplus* at a depth, or 0 if that is negative. A tree then
costs at least the prices less the surplus of its rows. A row either leaves the spine at some step, in a block of that
step's query, or stays to its end, where one label is left. So it is enough to bound what each step and the end can
collect. docs/certificates/trees.md has the formula.

The same code runs on floats, to find good prices, and on integers, to prove the bound.
"""

from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, guiding_kernel, inner_kernel, int64, kernel, lean_kernel

# Kraft's inequality is applied to so many levels of a block. Deeper leaves take no room.
KRAFT_LEVELS = 6


class SpineGroups(NamedTuple):
    """A *group* is the rows of one label, in the set or in one block of it. Group r is the row of rank r alone."""

    member_start: Array  # Group g holds the ranks members[member_start[g] : member_start[g + 1]].
    members: Array
    label_groups: Array  # One for each label of the set.
    # The blocks that leave the spine at the i-th query of use hold the groups
    # leaving[leaving_start[i] : leaving_start[i + 1]].
    leaving_start: Array
    leaving: Array
    leaving_blocks: Array  # How many those blocks are.
    branching: int  # No query has more responses in the set.


class SpineTables(NamedTuple):
    """The multipliers, and all that follows from them. Steps and depths count from 1."""

    weights: Array  # By rank.
    last_depths: Array  # By rank: the greatest depth of `surplus` at which the price covers weight × depth,
    last_surplus: Array  # and the row's surplus there.
    charges: Array  # (steps, KRAFT_LEVELS): Kraft's multiplier, divided by branching ** level.
    surplus: Array  # (depths, groups)
    slopes: Array  # (depths, groups): the surplus less that of the next depth.
    gains: Array  # (steps, groups): the most that a group yields if it leaves then, after its charge.
    loads: Array  # (steps, queries of use): the most that the query collects then.
    best_loads: Array  # By step.


def new_tables(groups: SpineGroups, weights: Array, steps: int) -> SpineTables:
    """Tables for numbers of the type of `weights`."""
    count = len(groups.member_start) - 1
    depths = steps + KRAFT_LEVELS + 1
    return SpineTables(
        weights=weights,
        last_depths=np.empty(len(weights), np.int64),
        last_surplus=np.empty_like(weights),
        charges=np.empty((steps + 1, KRAFT_LEVELS), weights.dtype),
        surplus=np.empty((depths, count), weights.dtype),
        slopes=np.empty((depths, count), weights.dtype),
        gains=np.empty((steps + 1, count), weights.dtype),
        loads=np.empty((steps + 1, len(groups.leaving_blocks)), weights.dtype),
        best_loads=np.empty(steps + 1, weights.dtype),
    )


@kernel
def list_groups(
    codes: Array, labels: Array, weights: Array, rows: Array, by_label: Array, responses: int
) -> SpineGroups:
    """The groups of a set. `by_label` lists its ranks so that each label is one run."""
    size = len(rows)
    most_members = (len(codes) + 2) * size
    member_start = np.empty(most_members + 1, np.int32)
    members = np.empty(most_members, np.int32)
    for rank in range(size + 1):
        member_start[rank] = rank
        members[rank] = rank
    label_groups = np.empty(size, np.int32)
    leaving_start = np.zeros(len(codes) + 1, np.int32)
    leaving = np.empty(most_members, np.int32)
    leaving_blocks = np.empty(len(codes), np.int32)
    weight_by_code = np.empty(responses + 1, np.int64)
    size_by_code = np.empty(responses + 1, np.int64)
    block = np.empty(size + 1, np.int64)

    groups, label_count = _add_groups(
        labels, rows, by_label, member_start, members, size, label_groups, int64(0)
    )
    useful = 0
    branching = 2
    for column in codes:
        spine_code, blocks = _heaviest_response(column, weights, rows, weight_by_code, size_by_code)
        if blocks == 1:
            continue
        end = int64(leaving_start[useful])
        for code in range(1, responses + 1):
            if code == spine_code or size_by_code[code] == 0:
                continue
            count = 0
            for rank in by_label:
                block[count] = rank
                count += column[rows[rank]] == code
            groups, end = _add_groups(
                labels, rows, block[:count], member_start, members, groups, leaving, end
            )
        leaving_blocks[useful] = blocks - 1
        branching = max(branching, blocks)
        useful += 1
        leaving_start[useful] = end
    return SpineGroups(
        member_start=member_start[: groups + 1],
        members=members[: member_start[groups]],
        label_groups=label_groups[:label_count],
        leaving_start=leaving_start[: useful + 1],
        leaving=leaving[: leaving_start[useful]],
        leaving_blocks=leaving_blocks[:useful],
        branching=branching,
    )


@inner_kernel
def _heaviest_response(
    column: Array, weights: Array, rows: Array, weight_by_code: Array, size_by_code: Array
) -> tuple[int, int]:
    """The first of the heaviest responses of a set, and how many responses it has. It fills in the two arrays."""
    for code in range(len(size_by_code)):
        weight_by_code[code] = 0
        size_by_code[code] = 0
    for row in rows:
        weight_by_code[column[row]] += weights[row]
        size_by_code[column[row]] += 1
    heaviest = 0
    blocks = 0
    for code in range(1, len(size_by_code)):
        if size_by_code[code] > 0:
            blocks += 1
            if blocks == 1 or weight_by_code[code] > weight_by_code[heaviest]:
                heaviest = code
    return heaviest, blocks


@inner_kernel
def _add_groups(
    labels: Array,
    rows: Array,
    ranks: Array,
    member_start: Array,
    members: Array,
    groups: int,
    listed: Array,
    end: int,
) -> tuple[int, int]:
    """List a group for each run of one label in `ranks`. Return the new number of groups, and the list's new end."""
    start = 0
    for stop in range(1, len(ranks) + 1):
        if stop < len(ranks) and labels[rows[ranks[stop]]] == labels[rows[ranks[start]]]:
            continue
        if stop == start + 1:
            listed[end] = ranks[start]
        else:
            listed[end] = groups
            for i in range(stop - start):
                members[member_start[groups] + i] = ranks[start + i]
            member_start[groups + 1] = member_start[groups] + stop - start
            groups += 1
        end += 1
        start = stop
    return groups, end


@lean_kernel
def prove_spine(groups: SpineGroups, tables: SpineTables, prices: Array, kraft: Array) -> tuple[int, int]:
    """For whole multipliers: the most that the first step collects, and the most that the rest of a spine does."""
    deepest = len(tables.surplus) - 1
    for rank in range(len(prices)):
        weight = tables.weights[rank]
        depth = deepest if weight == 0 else min(deepest, prices[rank] // weight)
        tables.last_depths[rank] = depth
        tables.last_surplus[rank] = prices[rank] - depth * weight
    for step in range(1, len(kraft) + 1):
        charge = kraft[step - 1]
        for level in range(KRAFT_LEVELS):
            tables.charges[step, level] = charge
            charge //= groups.branching
    tail, _, _ = collect_surplus(groups, tables)
    return tables.best_loads[1], int64(tail)


@guiding_kernel
def collect_surplus(groups: SpineGroups, tables: SpineTables) -> tuple[float, int, int]:
    """The most that a spine collects after its first step; its length; and its last label's place, or −1 for all.

    A spine may be longer than the steps. All rows that are still on it then count at the last step's depth.
    """
    steps = len(tables.gains) - 1
    _fill_surplus(groups, tables)
    for step in range(1, steps + 1):
        _fill_gains(tables, step)
        _fill_loads(groups, tables, step)
    zero = tables.best_loads.dtype.type(0)
    best = (zero, int64(1), int64(0))
    collected = zero
    for step in range(1, steps + 1):
        if step > 1:
            collected += tables.best_loads[step]
        at_end = zero
        for place in range(len(groups.label_groups)):
            surplus = tables.surplus[step, groups.label_groups[place]]
            at_end += surplus
            if collected + surplus > best[0]:
                best = (collected + surplus, step, place)
        if step == steps and collected + at_end > best[0]:
            best = (collected + at_end, step, int64(-1))
    return best


@guiding_kernel
def _fill_surplus(groups: SpineGroups, tables: SpineTables) -> None:
    """Enter each row once, at its last depth, and add up from the deepest. The long loops take vector registers."""
    surplus = tables.surplus
    slopes = tables.slopes
    depths, count = surplus.shape
    for depth in range(depths):
        for group in range(count):
            surplus[depth, group] = 0
            slopes[depth, group] = 0
    for group in range(count):
        for at in range(groups.member_start[group], groups.member_start[group + 1]):
            rank = groups.members[at]
            surplus[tables.last_depths[rank], group] += tables.last_surplus[rank]
            slopes[tables.last_depths[rank] - 1, group] += tables.weights[rank]
    for depth in range(depths - 2, 0, -1):
        _add_to(slopes[depth], slopes[depth + 1])
        _add_to(surplus[depth], surplus[depth + 1])
        _add_to(surplus[depth], slopes[depth])


@guiding_kernel
def _add_to(sums: Array, terms: Array) -> None:
    for i in range(len(sums)):
        sums[i] += terms[i]


@guiding_kernel
def _fill_gains(tables: SpineTables, step: int) -> None:
    gains = tables.gains[step]
    surplus = tables.surplus[step + KRAFT_LEVELS]
    for group in range(len(gains)):
        gains[group] = surplus[group]
    for level in range(KRAFT_LEVELS):
        surplus = tables.surplus[step + level]
        charge = tables.charges[step, level]
        for group in range(len(gains)):
            gain = surplus[group] - charge
            gains[group] = gain if gain > gains[group] else gains[group]


@guiding_kernel
def _fill_loads(groups: SpineGroups, tables: SpineTables, step: int) -> None:
    """Each block that leaves gets Kraft's multiplier back, since the charges of its labels add up to no more."""
    gains = tables.gains[step]
    number = gains.dtype.type
    best = number(0)
    for query in range(len(groups.leaving_blocks)):
        load = number(groups.leaving_blocks[query]) * tables.charges[step, 0]
        for at in range(groups.leaving_start[query], groups.leaving_start[query + 1]):
            load += gains[groups.leaving[at]]
        tables.loads[step, query] = load
        best = max(best, load)
    tables.best_loads[step] = best
