"""Choosing the query to branch on: one that the LP's solution violates under every response.

A good one splits the rows that matter evenly, so it minimises Σ over its blocks of (weight)³. Scoring every query
that way would be most of the search, so a count of colliding pairs among the heaviest rows, which takes 32 queries
an instruction, makes a shortlist first. Both rules are ours, and neither can make a proof wrong.
When costs differ, the weight that a query splits off counts for each unit of its cost.
"""

import math
from typing import NamedTuple

import numpy as np

from hdsolve._jit.instructions import lowest_bit
from hdsolve._jit.kernels import Array, guiding_kernel, int64
from hdsolve.haystack.search.arrays import (
    FIRST_CLASS,
    GRADES,
    GROWTH,
    IN,
    OUT,
    PAIRED_ROWS,
    BranchingArrays,
    DescentCounters,
    NodeArrays,
    NodeFrame,
    NodeSimplex,
)
from hdsolve.haystack.search.layout import BlockLayout, blocks_of_cell, tag_row
from hdsolve.haystack.search.target import TargetBound, lp_capacity, slope
from hdsolve.model.rules import FINISHED

TOLERANCE = 1e-6
NO_QUERY = -1

_ROUNDING = 1e-9
# A row weighs _SHARE_WEIGHT × its share of the solution, plus exp(−_PRICE_DECAY × its price).
_SHARE_WEIGHT = 10.0
_PRICE_DECAY = 3.0
_SCORED_ROWS = 100
# The heaviest row's weight when pairs are counted. It is small, so that a row's company fits in a byte.
_HEAVIEST_PAIRED = 6.4
_SHORTLIST = 8
_SHALLOW = 3  # The few nodes above this depth decide the size of the tree, and get a longer shortlist.


class NodeSolution(NamedTuple):
    k: float
    alone: bool  # The LP was for this k only.
    support: int  # The number of rows in `BranchingArrays.support`.
    heavy: int  # The number of rows in `BranchingArrays.heavy`.


@guiding_kernel
def read_solution(
    layout: BlockLayout, nodes: NodeArrays, lp: NodeSimplex, branching: BranchingArrays, level: int
) -> NodeSolution:
    """Spread the LP's solution over the rows, and rank them."""
    frame: NodeFrame = nodes.frames[level]
    columns = frame.columns
    width = nodes.width[level]
    share = branching.share
    weight = branching.weight
    for column in range(columns):
        share[column] = 1.0 if lp.side[level, column] < 0 else 0.0
    for i in range(frame.constraints):
        basic = lp.basis[level, i]
        if basic >= 0 and width[basic]:
            part = lp.values[i] / width[basic]
            if part > 1 - _ROUNDING:
                share[basic] = 1.0
            elif part > _ROUNDING:
                share[basic] = part
            else:
                share[basic] = 0.0
    k = frame.low + share[GROWTH] * width[GROWTH]
    share[OUT] = 0.0
    share[IN] = 1.0
    weight[OUT] = 0.0
    weight[IN] = 1.0 + _SHARE_WEIGHT
    for column in range(FIRST_CLASS, columns):
        price = lp.price[level, column]
        nearness = math.exp(-_PRICE_DECAY * price) if price > TOLERANCE else 1.0
        weight[column] = _SHARE_WEIGHT * share[column] + nearness
    support, heavy = _rank_rows(layout, nodes, branching, level)
    return NodeSolution(k=k, alone=width[GROWTH] == 0, support=support, heavy=heavy)


@guiding_kernel
def _rank_rows(
    layout: BlockLayout, nodes: NodeArrays, branching: BranchingArrays, level: int
) -> tuple[int, int]:
    """List the support, and the heavy rows by a counting sort of the grades that are needed. Count both."""
    frame: NodeFrame = nodes.frames[level]
    width = nodes.width[level]
    classes = nodes.classes[level]
    share = branching.share
    weight = branching.weight
    buckets = branching.buckets
    grade = branching.grade
    last_grade = GRADES - 1
    for i in range(GRADES + 1):
        buckets[i] = 0
    for column in range(frame.columns):
        grade[column] = last_grade
        if column != GROWTH:
            grade[column] -= int(weight[column] / weight[IN] * last_grade + 0.75)
        if column >= FIRST_CLASS:
            buckets[grade[column] + 1] += width[column]
        elif column == IN:
            buckets[grade[column] + 1] += frame.forced_in
    for i in range(GRADES):
        buckets[i + 1] += buckets[i]
    # Only the support and the rows that are scored are needed, and a pass that skips most rows is far faster.
    grades = 0
    while grades < last_grade and buckets[grades] < _SCORED_ROWS:
        grades += 1
    for column in range(frame.columns):
        if share[column] and column != GROWTH:
            grades = max(grades, min(grade[column] + 1, last_grade))
    heavy = int64(buckets[grades])
    support = 0
    for row in layout.shuffled:
        column = classes[row]
        if grade[column] < grades:
            place = buckets[grade[column]]
            branching.heavy[place] = row
            branching.heavy_weight[place] = weight[column]
            buckets[grade[column]] += 1
            if share[column]:
                branching.support[support] = row
                branching.support_share[support] = share[column]
                support += 1
    return support, heavy


@guiding_kernel
def choose_query(
    layout: BlockLayout,
    banned: Array,
    target: TargetBound,
    nodes: NodeArrays,
    branching: BranchingArrays,
    solution: NodeSolution,
    depth: int,
    use_shortlist: bool,
    counters: DescentCounters,
) -> int:
    """The query to branch on, or NO_QUERY if none is violated."""
    queries = len(layout.codes)
    wanted = int(_SHORTLIST * (1 + queries / 6000) * (4 if depth < _SHALLOW else 1))
    if use_shortlist and wanted < (queries - depth) // 2:
        count = _make_shortlist(layout, branching, min(solution.heavy, PAIRED_ROWS), wanted)
        best = _best_violated(layout, banned, target, branching, solution, count)
        if best != NO_QUERY:
            counters.shortlisted_queries += 1
            return best
    count = _list_unassumed(nodes, branching, queries, depth)
    return _best_violated(layout, banned, target, branching, solution, count)


@guiding_kernel
def _list_unassumed(nodes: NodeArrays, branching: BranchingArrays, queries: int, depth: int) -> int:
    """Make a shortlist of all queries but those on the path, which the solution satisfies. Return its length."""
    shortlist = branching.shortlist
    for query in range(queries):
        shortlist[query] = query
    for query in nodes.queries[:depth]:
        shortlist[query] = -1
    count = 0
    for query in range(queries):
        if shortlist[query] >= 0:
            shortlist[count] = query
            count += 1
    return count


@guiding_kernel
def _make_shortlist(layout: BlockLayout, branching: BranchingArrays, rows: int, wanted: int) -> int:
    """List the `wanted` queries, and some that tie, at which the heaviest rows collide least. Return how many."""
    queries = len(layout.codes)
    collisions = branching.collisions
    _count_collisions(layout, branching, rows)
    # Bisect for the least threshold that lets enough queries in. Adding booleans lets the loop vectorise.
    low = 0
    high = 2**15
    while low < high:
        middle = np.uint16((low + high) // 2)
        within = np.int32(0)
        for query in range(queries):
            within = np.int32(within + (collisions[query] <= middle))
        if within >= wanted:
            high = int64(middle)
        else:
            low = int64(middle) + 1
    count = 0
    for query in range(queries):
        if collisions[query] <= low and (collisions[query] < low or count < 2 * wanted):
            branching.shortlist[count] = query
            count += 1
    return count


@guiding_kernel
def _count_collisions(layout: BlockLayout, branching: BranchingArrays, rows: int) -> None:
    """Compare each heavy row with those before it, two at a time, which halves the passes over `company`."""
    company = branching.company
    queries = len(company)
    collisions = branching.collisions
    weights = branching.heavy_weight
    unit = _HEAVIEST_PAIRED / weights[0] if rows else 0.0
    for query in range(queries):
        collisions[query] = 0
    for i in range(rows):
        tag_row(layout, branching.ban_words, int64(branching.heavy[i]), branching.paired[i])
    for i in range(1, rows):
        ours = branching.paired[i]
        our_weight = np.uint16(weights[i] * unit + 0.5)
        for query in range(queries):
            company[query] = 0
        for j in range(0, i, 2):
            first = branching.paired[j]
            second = branching.paired[j + 1]
            first_weight = np.uint8(weights[j] * unit + 0.5)
            second_weight = np.uint8(weights[j + 1] * unit + 0.5 if j + 1 < i else 0)
            for query in range(queries):
                from_first = first_weight if first[query] == ours[query] else np.uint8(0)
                from_second = second_weight if second[query] == ours[query] else np.uint8(0)
                company[query] += from_first + from_second
        for query in range(queries):
            collisions[query] += our_weight * company[query]


@guiding_kernel
def _best_violated(
    layout: BlockLayout,
    banned: Array,
    target: TargetBound,
    branching: BranchingArrays,
    solution: NodeSolution,
    count: int,
) -> int:
    """Of the first `count` queries of the shortlist, the violated one that splits the heavy rows best."""
    mass = branching.mass
    scored_rows = min(solution.heavy, _SCORED_ROWS)
    best = NO_QUERY
    best_score = math.inf
    total = 0.0
    for i in range(solution.support):
        total += branching.support_share[i]
    scored_weight = 0.0
    if target.by_size:
        for i in range(scored_rows):
            scored_weight += branching.heavy_weight[i]
    for query in branching.shortlist[:count]:
        if slope(target, query) > 1:
            # Its capacity is the whole set.
            continue
        score, _ = _weigh_blocks(
            layout, banned, mass, query, branching.heavy, branching.heavy_weight, scored_rows
        )
        if target.by_size:
            score = (score ** (1 / 3) - scored_weight) / slope(target, query)
        if score < best_score:
            _, kept = _weigh_blocks(
                layout, banned, mass, query, branching.support, branching.support_share, solution.support
            )
            if total - kept > lp_capacity(target, query, solution.k, solution.alone) + TOLERANCE:
                best = query
                best_score = score
    return best


@guiding_kernel
def _weigh_blocks(
    layout: BlockLayout, banned: Array, mass: Array, query: int, rows: Array, weights: Array, count: int
) -> tuple[float, float]:
    """The sum of the cubes, and the largest, of the weights of a query's blocks that are not banned."""
    codes = layout.codes[query]
    cubes = 0.0
    largest = 0.0
    for i in range(count):
        mass[codes[np.uint32(rows[i])]] += weights[i]
    first = layout.start[query]
    blocks = layout.start[query + 1] - first
    if layout.uncertain:
        _spread_mass(layout, mass, query, rows, count)
    elif blocks > count and not layout.overlapping:
        # There are fewer rows than blocks, so reach the blocks through their rows.
        mass[FINISHED] = 0.0
        for i in range(count):
            code = codes[np.uint32(rows[i])]
            if code != FINISHED and not banned[first + code - 1]:
                cubes += mass[code] ** 3
                largest = max(largest, mass[code])
            mass[code] = 0.0
        return cubes, largest
    code_count = layout.responses[query] + 2
    if layout.overlapping:
        for code in range(1, code_count):
            mass[code] += mass[code - 1]
    for block in range(blocks):
        weight = mass[block + 1]
        if layout.overlapping:
            weight = mass[layout.high[first + block]] - mass[layout.low[first + block] - 1]
        weight = 0.0 if banned[first + block] else weight
        cubes += weight * weight * weight
        largest = max(largest, weight)
    for code in range(code_count):
        mass[code] = 0.0
    return cubes, largest


@guiding_kernel
def _spread_mass(layout: BlockLayout, mass: Array, query: int, rows: Array, count: int) -> None:
    """Move the weight of each uncertain cell's code to all the blocks that it allows."""
    for i in range(count):
        code = int64(layout.codes[query, rows[i]])
        if code <= layout.responses[query] or mass[code] == 0:
            continue
        mask = blocks_of_cell(layout, query, code)
        while mask:
            mass[lowest_bit(mask) + 1] += mass[code]
            mask &= mask - np.uint64(1)
        mass[code] = 0.0
