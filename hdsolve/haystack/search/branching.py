"""Choosing the query to branch on: one that the LP's solution violates under every response.

A good one splits the rows that matter evenly, so it minimises Σ over its blocks of (weight)³. Scoring every query
that way would be most of the search, so a count of colliding pairs among the heaviest rows, which takes 32 queries
an instruction, makes a shortlist first.
"""

import math

import numpy as np

from hdsolve._jit.kernels import Array, guiding_kernel, int64
from hdsolve.haystack.search.state import (
    CLASSES,
    CONSTRAINTS,
    FIRST_CLASS,
    GROWTH,
    IN,
    INSIDE,
    LOW,
    OUT,
    Choice,
    Layout,
    Nodes,
    Simplex,
)

TOLERANCE = 1e-6
_GRADES = 32
# A row weighs _SHARE_WEIGHT × its share of the solution, plus exp(−_PRICE_DECAY × its price).
_SHARE_WEIGHT = 10.0
_PRICE_DECAY = 3.0
_SCORED_ROWS = 100
_PAIRED_ROWS = 16
_SHORTLIST = 8
_SHALLOW = 3  # The few nodes above this depth decide the size of the tree, and get a longer shortlist.


@guiding_kernel
def read_solution(
    layout: Layout, nodes: Nodes, lp: Simplex, choice: Choice, level: int
) -> tuple[float, int, int]:
    """Spread the LP's solution over the rows, and rank them. Return k and the numbers of support and heavy rows."""
    columns, width, share, weight = (
        nodes.sizes[level, CLASSES],
        nodes.width[level],
        choice.share,
        choice.weight,
    )
    for c in range(columns):
        share[c] = 1.0 if lp.side[level, c] < 0 else 0.0
    for r in range(nodes.sizes[level, CONSTRAINTS]):
        c = lp.basis[level, r]
        if c >= 0 and width[c]:
            part = lp.values[r] / width[c]
            share[c] = 1.0 if part > 1 - 1e-9 else part if part > 1e-9 else 0.0
    k = nodes.sizes[level, LOW] + share[GROWTH] * width[GROWTH]
    share[OUT], share[IN], weight[OUT], weight[IN] = 0.0, 1.0, 0.0, 1.0 + _SHARE_WEIGHT
    for c in range(FIRST_CLASS, columns):
        price = lp.price[level, c]
        weight[c] = _SHARE_WEIGHT * share[c] + (math.exp(-_PRICE_DECAY * price) if price > 1e-6 else 1.0)
    buckets, grade, classes = choice.buckets, choice.grade, nodes.classes[level]
    for i in range(_GRADES + 1):
        buckets[i] = 0
    for c in range(columns):
        level_of = int(weight[c] / weight[IN] * (_GRADES - 1) + 0.75) if c != GROWTH else 0
        grade[c] = _GRADES - 1 - level_of
        buckets[grade[c] + 1] += (
            width[c] if c >= FIRST_CLASS else nodes.sizes[level, INSIDE] if c == IN else 0
        )
    for i in range(_GRADES):
        buckets[i + 1] += buckets[i]
    heavy, support = buckets[_GRADES - 1], 0
    for f in layout.shuffled:
        c = classes[f]
        if grade[c] < _GRADES - 1:
            at = buckets[grade[c]]
            choice.heavy[at], choice.heavy_weight[at] = f, weight[c]
            buckets[grade[c]] += 1
            if share[c]:
                choice.support[support], choice.support_share[support] = f, share[c]
                support += 1
    return k, support, heavy


@guiding_kernel
def choose_query(
    layout: Layout,
    banned: Array,
    choice: Choice,
    k: float,
    support: int,
    heavy: int,
    depth: int,
    screen: bool,
) -> int:
    """The query to branch on, or −1 if none is violated."""
    m, rows = len(layout.codes), min(heavy, _SCORED_ROWS)
    wanted = int(_SHORTLIST * (1 + m / 6000) * (4 if depth < _SHALLOW else 1))
    if screen and wanted < m // 2 and not layout.overlapping:
        count = _make_shortlist(layout, choice, min(rows, _PAIRED_ROWS), wanted)
        query = _best_violated(layout, banned, choice, k, support, rows, count)
        if query >= 0:
            return query
    for x in range(m):
        choice.shortlist[x] = x
    return _best_violated(layout, banned, choice, k, support, rows, m)


@guiding_kernel
def _make_shortlist(layout: Layout, choice: Choice, rows: int, wanted: int) -> int:
    m, company, collisions = len(layout.codes), choice.company, choice.collisions
    unit = 6.4 / choice.heavy_weight[0] if rows else 0.0
    for x in range(m):
        collisions[x] = 0
    for i in range(1, rows):
        ours, weight = layout.guide[choice.heavy[i]], np.uint16(choice.heavy_weight[i] * unit + 0.5)
        for x in range(m):
            company[x] = 0
        for j in range(0, i, 2):
            one, two = layout.guide[choice.heavy[j]], layout.guide[choice.heavy[j + 1]]
            first = np.uint8(choice.heavy_weight[j] * unit + 0.5)
            second = np.uint8(choice.heavy_weight[j + 1] * unit + 0.5 if j + 1 < i else 0)
            for x in range(m):
                company[x] += (first if one[x] == ours[x] else np.uint8(0)) + (
                    second if two[x] == ours[x] else np.uint8(0)
                )
        for x in range(m):
            collisions[x] += weight * company[x]
    low, high = 0, 2**15
    while low < high:
        middle, within = np.uint16((low + high) // 2), np.int32(0)
        for x in range(m):
            within = np.int32(within + (collisions[x] <= middle))
        low, high = (low, int64(middle)) if within >= wanted else (int64(middle) + 1, high)
    count = 0
    for x in range(m):
        choice.shortlist[count] = x
        count += (collisions[x] < low) | ((collisions[x] == low) & (count < 2 * wanted))
    return count


@guiding_kernel
def _best_violated(
    layout: Layout, banned: Array, choice: Choice, k: float, support: int, rows: int, count: int
) -> int:
    best, least, total = -1, math.inf, 0.0
    for i in range(support):
        total += choice.support_share[i]
    for x in choice.shortlist[:count]:
        score = _weigh_blocks(layout, banned, choice.mass, x, choice.heavy, choice.heavy_weight, rows)[0]
        if score < least:
            kept = _weigh_blocks(
                layout, banned, choice.mass, x, choice.support, choice.support_share, support
            )[1]
            if total - kept > k + TOLERANCE:
                best, least = x, score
    return best


@guiding_kernel
def _weigh_blocks(
    layout: Layout, banned: Array, mass: Array, query: int, rows: Array, weights: Array, count: int
) -> tuple[float, float]:
    """The sum of the cubes, and the largest, of the weights of a query's blocks that are not banned."""
    column, cubes, largest = layout.codes[query], 0.0, 0.0
    for i in range(count):
        mass[column[np.uint32(rows[i])]] += weights[i]
    first, blocks = layout.start[query], layout.start[query + 1] - layout.start[query]
    if blocks > count and not layout.overlapping:
        mass[0] = 0.0
        for i in range(count):
            code = column[np.uint32(rows[i])]
            if code and not banned[first + code - 1]:
                cubes, largest = cubes + mass[code] ** 3, max(largest, mass[code])
            mass[code] = 0.0
        return cubes, largest
    codes = layout.responses[query] + 2
    for code in range(1, codes if layout.overlapping else 0):
        mass[code] += mass[code - 1]
    for block in range(blocks):
        weight = mass[block + 1]
        if layout.overlapping:
            weight = mass[layout.high[first + block]] - mass[layout.low[first + block] - 1]
        weight = 0.0 if banned[first + block] else weight
        cubes, largest = cubes + weight * weight * weight, max(largest, weight)
    for code in range(codes):
        mass[code] = 0.0
    return cubes, largest
