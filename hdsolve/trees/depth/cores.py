"""Cores: the small hard subsets that explain why a set does not fit in a depth.

A set that does not fit has, for every query, a block that does not fit in one less. The union of those
blocks' cores is its own core. A query that keeps a core together leaves it inside one block, so it fails
without being tried: a few cores dispose of all queries, those that split the set alike among them.

A core is kept as one of its rows, the anchor, and the mask of the queries that leave all its rows in one
block. It lies inside a node's set exactly when every query on the node's path is in that mask and gives the
anchor the path's code. So the cores of similar sets, found lately, can be tried at the cost of a few bit tests.

Rows with uncertain cells may share a response without having one code. So a core also has, for each response,
the mask of the uncertain queries at which all its rows allow it.

With budgets a core has a need, and defeats only those of its queries that cost too much beside that need.

The idea is that of unsatisfiable cores and learnt nogoods in constraint solving; this form of it is ours.
"""

import numpy as np

from hdsolve._jit.instructions import lowest_bit
from hdsolve._jit.kernels import Array, inner_kernel, int64
from hdsolve.model.masks import WORD_BITS, bit_of, word_of
from hdsolve.trees.depth.lemmas import BY_CASES, BY_ORBITS, cite, log_lemma
from hdsolve.trees.depth.state import NONE, RECENT_CORES, DepthNode, DepthState, DepthStatus, RecentCore

# From so many words up, a mask is worth vectorising.
_LONG_MASK = 16
# A node looks through one recent core for so many of its cells, which is a small part of what ranking them takes.
_CELLS_A_CORE = 32


@inner_kernel
def together(state: DepthState, one: int, other: int, word: int) -> np.uint64:
    """One word of the mask of queries that give two rows one code, and do not finish them."""
    planes = state.data.planes
    apart = np.uint64(0)
    if state.data.game.rules.maxima_finish:
        apart = planes[one, 0, word]
    for p in range(planes.shape[1]):
        apart |= planes[one, p, word] ^ planes[other, p, word]
    return ~apart


@inner_kernel
def list_together(state: DepthState, one: int, other: int) -> None:
    """Put all the words of `together` in `pair_mask`. These loops are vectorised, which pays on long masks."""
    planes = state.data.planes
    mask = state.stack.pair_mask
    finishing = ~np.uint64(0) if state.data.game.rules.maxima_finish else np.uint64(0)
    for word in range(len(mask)):
        mask[word] = ~(planes[one, 0, word] & finishing)
    for p in range(planes.shape[1]):
        ours = planes[one, p]
        theirs = planes[other, p]
        for word in range(len(mask)):
            mask[word] &= ~(ours[word] ^ theirs[word])
    state.stack.counters[0].work += planes.shape[1] * (len(mask) // 8 + 4)


@inner_kernel
def keeping(state: DepthState, core_mask: Array, word: int) -> np.uint64:
    """One word of the mask of queries that have a response which leaves a core in one block."""
    queries = np.uint64(0)
    for place in range(word, len(core_mask), len(state.data.all_queries)):
        queries |= core_mask[place]
    return queries


@inner_kernel
def first_untried(state: DepthState, level: int) -> int:
    """The least query that a node has yet to try, or NONE."""
    untried = state.stack.untried
    for word in range(len(state.data.all_queries)):
        if untried[level, word]:
            return int(WORD_BITS * word + lowest_bit(untried[level, word]))
    return NONE


@inner_kernel
def start_core(state: DepthState, level: int) -> None:
    """Give a node an empty core, and every query to try."""
    stack = state.stack
    node: DepthNode = stack.nodes[level]
    node.anchor = NONE
    node.citation_count = 0
    node.tries = 0
    node.is_counted = False
    node.is_symmetric = False
    node.is_ranked = False
    node.is_ranking_due = False
    all_queries = state.data.all_queries
    for word in range(len(all_queries)):
        stack.core_masks[level, word] = all_queries[word]
        stack.untried[level, word] = all_queries[word]
    for word in range(len(all_queries), stack.core_masks.shape[1]):
        stack.core_masks[level, word] = ~np.uint64(0)


@inner_kernel
def add_to_core(state: DepthState, level: int, row: int) -> None:
    stack = state.stack
    node: DepthNode = stack.nodes[level]
    words = len(state.data.all_queries)
    if node.anchor == NONE:
        node.anchor = row
    if words < _LONG_MASK:
        for word in range(words):
            stack.core_masks[level, word] &= together(state, node.anchor, row, word)
        stack.counters[0].work += state.data.planes.shape[1] * words // 2 + 1
    else:
        list_together(state, node.anchor, row)
        for word in range(words):
            stack.core_masks[level, word] &= stack.pair_mask[word]
    for word in range(state.data.allowed.shape[1]):
        stack.core_masks[level, words + word] &= state.data.allowed[row, word]


@inner_kernel
def absorb_child(state: DepthState, level: int) -> None:
    """Absorb the core that stands one level down."""
    child: DepthNode = state.stack.nodes[level + 1]
    _absorb(state, level, state.stack.core_masks[level + 1], child.anchor, child.need, child.lemma)


@inner_kernel
def _absorb(state: DepthState, level: int, core_mask: Array, anchor: int, need: int, lemma: int) -> None:
    """Add a core of the depth below to a node's own, and strike out the queries that it defeats."""
    stack = state.stack
    add_to_core(state, level, anchor)
    for word in range(len(core_mask)):
        stack.core_masks[level, word] &= core_mask[word]
    if state.data.has_budgets:
        _charge_for_core(state, level, core_mask, need)
    elif state.data.use_cores:
        for word in range(len(state.data.all_queries)):
            stack.untried[level, word] &= ~core_mask[word]
    cite(state, level, lemma)


@inner_kernel
def _charge_for_core(state: DepthState, level: int, core_mask: Array, core_need: int) -> None:
    """A query that keeps a core costs its own price and that core's need."""
    stack = state.stack
    budget = stack.nodes[level].budget
    needs = stack.query_needs[level]
    for word in range(len(state.data.all_queries)):
        unseen = keeping(state, core_mask, word)
        while unseen:
            query = WORD_BITS * word + lowest_bit(unseen)
            unseen &= unseen - np.uint64(1)
            need = state.data.game.costs[query] + core_need
            needs[query] = max(needs[query], need)
            if need > budget and state.data.use_cores:
                stack.untried[level, word] &= ~bit_of(query)
    stack.counters[0].work += len(needs)


@inner_kernel
def _defeats_within_budget(state: DepthState, level: int, core_mask: Array, need: int) -> bool:
    """Whether a core with this need puts some untried query over the node's budget."""
    stack = state.stack
    for word in range(len(state.data.all_queries)):
        unseen = stack.untried[level, word] & keeping(state, core_mask, word)
        while unseen:
            query = WORD_BITS * word + lowest_bit(unseen)
            unseen &= unseen - np.uint64(1)
            if state.data.game.costs[query] + need > stack.nodes[level].budget:
                return True
    return False


@inner_kernel
def _defeats_untried(state: DepthState, level: int, core_mask: Array, need: int) -> bool:
    if state.data.has_budgets:
        return _defeats_within_budget(state, level, core_mask, need)
    defeated = np.uint64(0)
    for word in range(len(core_mask)):
        defeated |= state.stack.untried[level, word] & core_mask[word]
    return bool(defeated)


@inner_kernel
def lies_on_path(state: DepthState, level: int, core_mask: Array, anchor: int) -> bool:
    """Whether a core lies among the rows that the path to a node leaves."""
    data = state.data
    for above in range(level - 1, -1, -1):
        node: DepthNode = state.stack.nodes[above]
        if data.has_budgets and data.uncertain_queries[word_of(node.query)] & bit_of(node.query):
            if not core_mask[node.code * len(data.all_queries) + word_of(node.query)] & bit_of(node.query):
                return False
            continue
        if data.game.codes[node.query, anchor] != node.code:
            return False
        if not core_mask[word_of(node.query)] & bit_of(node.query):
            return False
    return True


@inner_kernel
def remember_core(state: DepthState, level: int) -> None:
    """Keep a node's core for similar sets."""
    stack = state.stack
    node: DepthNode = stack.nodes[level]
    depth = node.depth
    slot = stack.recent_counts[depth] & (stack.recent_cores.shape[1] - 1)
    stack.recent_counts[depth] += 1
    for word in range(stack.core_masks.shape[1]):
        stack.recent_masks[depth, slot, word] = stack.core_masks[level, word]
    core: RecentCore = stack.recent_cores[depth, slot]
    core.anchor = node.anchor
    core.need = node.need
    core.lemma = node.lemma


@inner_kernel
def absorb_recent(state: DepthState, level: int) -> None:
    """Strike out the queries that the cores of similar sets defeat, the latest first."""
    stack = state.stack
    node: DepthNode = stack.nodes[level]
    depth = node.depth - 1
    count = stack.recent_counts[depth]
    ring = stack.recent_cores.shape[1]
    worth = node.size * len(state.data.game.codes) // _CELLS_A_CORE
    kept = min(count, ring, max(worth, RECENT_CORES))
    for age in range(1, kept + 1):
        slot = (count - age) & (ring - 1)
        core: RecentCore = stack.recent_cores[depth, slot]
        core_mask = stack.recent_masks[depth, slot]
        if not lies_on_path(state, level, core_mask, core.anchor):
            continue
        stack.counters[0].work += len(core_mask)
        if _defeats_untried(state, level, core_mask, core.need):
            stack.counters[0].cores_reused += 1
            _absorb(state, level, core_mask, core.anchor, core.need, core.lemma)
            if first_untried(state, level) == NONE:
                kept = age
                break
    stack.counters[0].work += 2 * kept


@inner_kernel
def absorb_handed(state: DepthState, level: int) -> None:
    """Absorb the cores that another engine found in the blocks of a node, the latest in the ring."""
    stack = state.stack
    status: DepthStatus = stack.status[0]
    depth = stack.nodes[level].depth - 1
    for age in range(1, status.handed_cores + 1):
        slot = (stack.recent_counts[depth] - age) & (stack.recent_cores.shape[1] - 1)
        core: RecentCore = stack.recent_cores[depth, slot]
        core_mask = stack.recent_masks[depth, slot]
        if _defeats_untried(state, level, core_mask, core.need):
            _absorb(state, level, core_mask, core.anchor, core.need, core.lemma)


@inner_kernel
def finish_core(state: DepthState, level: int) -> None:
    """Finish the core of a node whose queries all failed. Counting and symmetry speak of its whole set."""
    node: DepthNode = state.stack.nodes[level]
    listed = node.size if node.is_counted or node.is_symmetric else 0
    rows = state.stack.rows[node.start : node.start + listed]
    for row in rows:
        add_to_core(state, level, int64(row))
    log_lemma(state, level, BY_ORBITS if node.is_symmetric else BY_CASES, rows)
