"""The last level that splits: where a block may hold only one row, a query must part the whole set.

Two rows strike out every query that keeps them together, a word of queries at a time. Rows are added one by one, the
most alike first, until no query is left. Such a core is small and close, so many queries of the parent keep it, and
it lies in many other sets. Likeness is judged on a sample of the queries, and only guides.
"""

import numpy as np

from hdsolve._jit import simd
from hdsolve._jit.instructions import count_bits
from hdsolve._jit.kernels import inner_kernel, int64
from hdsolve.model.rules import FINISHED
from hdsolve.trees.depth.cores import add_to_core, first_untried, list_together
from hdsolve.trees.depth.data import SKETCH_QUERIES
from hdsolve.trees.depth.lemmas import BY_CASES, log_lemma
from hdsolve.trees.depth.state import NONE, BlockMark, DepthNode, DepthState, DepthStatus

# The first row of a core is chosen among so many.
_SEED_ROWS = 64
# Up to this size, a core strikes out queries by all its pairs.
_PAIRED_ROWS = 32


@inner_kernel
def has_parting_query(state: DepthState, level: int) -> bool:
    """Whether some query leaves no two of a node's rows together. The node gets a plan, or a core."""
    stack = state.stack
    node: DepthNode = stack.nodes[level]
    # The core grows at the front of this list.
    rows = stack.core_rows[: node.size]
    for i in range(len(rows)):
        rows[i] = stack.rows[node.start + i]
        stack.affinities[i] = 0
    _swap(state, int64(0), _most_central(state, min(len(rows), _SEED_ROWS)))
    members = int64(1)
    untried = len(state.data.game.codes)
    # Once the queries are fewer than the pairs that a new row brings, it is cheaper to try them.
    while members < min(len(rows), _PAIRED_ROWS) and untried > members // 2:
        _swap(state, members, _most_alike(state, members, len(rows)))
        for i in range(members):
            untried = _strike_pair(state, level, int64(rows[i]), int64(rows[members]))
        members += 1

    while untried > 0:
        node.query = first_untried(state, level)
        earlier, later = _unparted_pair(state, level)
        if earlier == NONE:
            _write_plan(state, level)
            return True
        untried = _strike_pair(state, level, int64(rows[earlier]), int64(rows[later]))
        members = _admit(state, members, earlier)
        members = _admit(state, members, later)

    for row in rows[:members]:
        add_to_core(state, level, int64(row))
    log_lemma(state, level, BY_CASES, rows[:members])
    return False


@inner_kernel
def _swap(state: DepthState, one: int, other: int) -> None:
    rows = state.stack.core_rows
    affinities = state.stack.affinities
    rows[one], rows[other] = rows[other], rows[one]
    affinities[one], affinities[other] = affinities[other], affinities[one]


@inner_kernel
def _admit(state: DepthState, members: int, place: int) -> int:
    """Move a listed row into the core, and count the members."""
    if place < members:
        return members
    _swap(state, members, place)
    return members + 1


@inner_kernel
def _likeness(state: DepthState, one: int, other: int) -> int:
    """How many queries of the sample give two rows one code."""
    sketches = state.data.sketches
    alike = 0
    for lane in range(0, SKETCH_QUERIES, simd.LANES):
        ours = simd.load(sketches, one * SKETCH_QUERIES + lane)
        theirs = simd.load(sketches, other * SKETCH_QUERIES + lane)
        alike += count_bits(simd.bits_below(simd.subtract(ours, theirs), 1))
    return alike


@inner_kernel
def _most_central(state: DepthState, count: int) -> int:
    """The place of the listed row with the closest neighbours. The fourth power lets a few close ones count most."""
    rows = state.stack.core_rows
    closeness = state.stack.affinities
    for i in range(count):
        for j in range(i):
            square = _likeness(state, int64(rows[i]), int64(rows[j])) ** 2
            closeness[i] += square * square
            closeness[j] += square * square
    best = int64(0)
    for i in range(count):
        if closeness[i] > closeness[best]:
            best = i
    for i in range(count):
        closeness[i] = 0
    state.stack.counters[0].work += 2 * count * count
    return best


@inner_kernel
def _most_alike(state: DepthState, members: int, count: int) -> int:
    """The place of the row outside the core that is most like its members, the last of which is new."""
    rows = state.stack.core_rows
    affinities = state.stack.affinities
    best = members
    for i in range(members, count):
        affinities[i] += _likeness(state, int64(rows[members - 1]), int64(rows[i]))
        if affinities[i] > affinities[best]:
            best = i
    state.stack.counters[0].work += 5 * (count - members)
    return best


@inner_kernel
def _strike_pair(state: DepthState, level: int, one: int, other: int) -> int:
    """Strike out the queries that keep two rows together, and count those that are left."""
    list_together(state, one, other)
    defeated = state.stack.pair_mask
    untried = state.stack.untried[level]
    left = 0
    for word in range(len(untried)):
        untried[word] &= ~defeated[word]
        left += count_bits(untried[word])
    return left


@inner_kernel
def _unparted_pair(state: DepthState, level: int) -> tuple[int, int]:
    """The places of the first two listed rows that a node's query keeps together; else NONE twice."""
    stack = state.stack
    node: DepthNode = stack.nodes[level]
    status: DepthStatus = stack.status[0]
    column = state.data.game.codes[node.query]
    status.stamp += 1
    stack.counters[0].queries_tried += 1
    stack.counters[0].work += 4 * node.size + 100
    for place in range(node.size):
        code = column[np.uint32(stack.core_rows[place])]
        mark: BlockMark = stack.outer_marks[code]
        if mark.stamp == status.stamp and code != FINISHED:
            return mark.row, place
        mark.stamp = status.stamp
        mark.row = place
    return NONE, NONE


@inner_kernel
def _write_plan(state: DepthState, level: int) -> None:
    """Ask the query that was just scanned, and finish each row that it leaves, if the goal asks for that."""
    data = state.data
    stack = state.stack
    node: DepthNode = stack.nodes[level]
    stack.plan[node.plan_start] = node.query
    node.plan_end = node.plan_start + 1
    if data.game.rules.stops_at_one_label:
        return
    for code in range(FINISHED + 1, data.game.responses[node.query] + 1):
        mark: BlockMark = stack.outer_marks[code]
        if mark.stamp == stack.status[0].stamp:
            stack.plan[node.plan_end] = data.finishing_queries[stack.core_rows[mark.row]]
            node.plan_end += 1
    stack.counters[0].work += data.game.responses[node.query]
