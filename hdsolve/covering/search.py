"""Depth-first branch and bound for a cover that costs less than a target.

A node asks a query, and bans it once that child is refuted. The query is one that the relaxation is unsure of, or
else one of the open pair with the fewest. A refuted query is banned with its whole orbit, which is orbital branching
(Ostrowski, Linderoth, Rossi and Smriglio).
"""

import numpy as np

from hdsolve._jit.instructions import count_bits, lowest_bit
from hdsolve._jit.kernels import Array, inner_kernel, int64, lean_kernel
from hdsolve._jit.reference import refer
from hdsolve.covering.dominance import drop_dominated
from hdsolve.covering.layout import (
    NONE,
    CoverCounters,
    CoverData,
    CoverNode,
    CoverRegisters,
    CoverState,
    open_range,
)
from hdsolve.covering.multipliers import ban_dear_queries, find_bound
from hdsolve.covering.relaxation import most_fractional_query
from hdsolve.covering.steps import write_ask, write_drop, write_last, write_multipliers
from hdsolve.model.masks import WORD_BITS, bit_of, word_of

PAUSED = 0
REFUTED = 1  # The root is.
SETTLED = 2  # The top node settles every listed pair.
NEEDS_ORBITS = 3  # The top node is new, and its parent has symmetries.

_NODE_SWEEPS = 40
# A node is given up as beyond the bound once its fractional cover costs less than this part of its slack.
_HOPELESS = 0.97
# A level whose bounds are of use less often than once in so many tries gets ever fewer: its
# wasted tries grow with the square root of its visits.
_RARELY = 8
_RETRY_VISITS = 16
_NODE_WORK = 60


@lean_kernel
def advance(whole_data: CoverData, whole_state: CoverState, until: int, text_room: int) -> int:
    """Search until the work passes `until`, the proof passes `text_room`, or Python has something to do."""
    data = refer(whole_data)
    state = refer(whole_state)
    registers: CoverRegisters = state.registers[0]
    counters: CoverCounters = state.counters[0]
    while counters.work < until and registers.text_bytes <= text_room:
        node: CoverNode = state.nodes[registers.top]
        if node.spent < registers.target and node.first_open == registers.listed:
            return SETTLED
        query = _next_query(data, state)
        if query != NONE:
            _ask(data, state, query)
            if node.has_orbits and _can_afford_two(data, state):
                return NEEDS_ORBITS
        elif registers.top == 0:
            return REFUTED
        else:
            registers.top -= 1
            _ban_refuted(state)
    return PAUSED


@lean_kernel
def bound_at_root(whole_data: CoverData, whole_state: CoverState, sweeps: int) -> int:
    """Improve the root's multipliers for a while. Return their bound, times the scale."""
    state = refer(whole_state)
    return find_bound(refer(whole_data), state, _slack(state), sweeps, float(0))


@lean_kernel
def write_root_bound(whole_data: CoverData, whole_state: CoverState) -> None:
    """Write down the multipliers that `bound_at_root` has left."""
    write_multipliers(refer(whole_data), refer(whole_state), True)


@inner_kernel
def _slack(state: CoverState) -> int:
    """The most that the top node may still spend."""
    registers: CoverRegisters = state.registers[0]
    return int64(registers.target - 1 - state.nodes[registers.top].spent)


@inner_kernel
def _can_afford_two(data: CoverData, state: CoverState) -> bool:
    return _slack(state) >= 2 * data.cheapest


@inner_kernel
def _next_query(data: CoverData, state: CoverState) -> int:
    """The query for the top node to ask next; or NONE, with the node's refutation written."""
    node: CoverNode = state.nodes[state.registers[0].top]
    state.counters[0].work += _NODE_WORK
    if _slack(state) < 0:
        write_last(data, state, state.cited[:0])
        return NONE
    if state.uses_last_query and not _can_afford_two(data, state):
        return _last_query(data, state)
    if node.pair != NONE and _best_query(data, state, node.pair, False) == NONE:
        return _give_up_pair(data, state, node.pair)
    node.visits += 1
    is_bound_due = state.uses_multipliers and _is_due(node, node.bounds_tried, node.bounds_of_use)
    if node.pair != NONE and not is_bound_due:
        return _best_query(data, state, node.pair, False)
    if state.registers[0].uses_dominance and _is_due(node, node.drops_tried, node.drops_of_use):
        _drop_queries(data, state)
    node.pair, choices = _tightest_pair(data, state)
    if state.uses_forced_queries and choices <= 1:
        # There is nothing to choose, and the child's bound will be as good as this node's.
        state.counters[0].forced_queries += choices
        is_bound_due = False
    if is_bound_due:
        if _is_refuted_by_multipliers(data, state):
            return NONE
        node.pair, choices = _tightest_pair(data, state)
        # Under symmetry, the few orbits of a tight pair make a far smaller tree.
        if choices > 1 and state.uses_shares and not state.nodes[0].has_orbits:
            query = most_fractional_query(data, state, _slack(state))
            if query != NONE:
                state.counters[0].fractional_branches += 1
                return query
    query = _best_query(data, state, node.pair, is_bound_due)
    if query == NONE:
        return _give_up_pair(data, state, node.pair)
    return query


@inner_kernel
def _give_up_pair(data: CoverData, state: CoverState, pair: int) -> int:
    """No query that the node may still ask settles this pair."""
    state.cited[0] = pair
    write_last(data, state, state.cited[:1])
    return NONE


@inner_kernel
def _is_due(node: CoverNode, tried: int, of_use: int) -> bool:
    """On dense tables, bounds and dominance are too weak at most levels, and cost more than the nodes do."""
    wasted = tried - _RARELY * (1 + of_use)
    return wasted <= 0 or _RETRY_VISITS * wasted * wasted < node.visits


@inner_kernel
def _drop_queries(data: CoverData, state: CoverState) -> None:
    node: CoverNode = state.nodes[state.registers[0].top]
    node.drops_tried += 1
    count = drop_dominated(data, state)
    if count > 0:
        node.drops_of_use += 1
        write_drop(state, state.cited[: 2 * count])


@inner_kernel
def _is_refuted_by_multipliers(data: CoverData, state: CoverState) -> bool:
    node: CoverNode = state.nodes[state.registers[0].top]
    enough = _slack(state) * data.scale
    value = find_bound(data, state, _slack(state), int64(_NODE_SWEEPS), _slack(state) * _HOPELESS)
    node.bounds_tried += 1
    is_refuted = value > enough
    if is_refuted or (state.uses_bans and ban_dear_queries(data, state, enough - value) > 0):
        write_multipliers(data, state, is_refuted)
    if is_refuted:
        node.bounds_of_use += 1
    return is_refuted


@inner_kernel
def _last_query(data: CoverData, state: CoverState) -> int:
    """The one query that the node can still afford must settle all its pairs. Cite those that narrow the choice."""
    common = state.common
    allowed = state.allowed[state.registers[0].top]
    words = len(common)
    for word in range(words):
        common[word] = allowed[word]
    if data.dearest > _slack(state):
        for query in range(len(data.costs)):
            if data.costs[query] > _slack(state):
                common[word_of(query)] &= ~bit_of(query)
        state.counters[0].work += len(data.costs)
    state.counters[0].last_queries += 1
    count = 0
    for pair in state.order[open_range(state)]:
        lost = np.uint64(0)
        left = np.uint64(0)
        for word in range(words):
            lost |= common[word] & ~data.masks[pair, word]
            common[word] &= data.masks[pair, word]
            left |= common[word]
        state.counters[0].work += 4 + words
        if lost or not left:
            state.cited[count] = pair
            count += 1
        if not left:
            write_last(data, state, state.cited[:count])
            return NONE
    word = 0
    while common[word] == 0:
        word += 1
    return int64(WORD_BITS * word + lowest_bit(common[word]))


@inner_kernel
def _tightest_pair(data: CoverData, state: CoverState) -> tuple[int, int]:
    """The open pair with the fewest allowed queries, and their count. Ties go to the largest multiplier."""
    allowed = state.allowed[state.registers[0].top]
    pairs = state.order[open_range(state)]
    tightest = int64(pairs[0])
    fewest = len(data.costs) + 1
    for pair in pairs:
        count = 0
        for word in range(len(allowed)):
            count += count_bits(data.masks[pair, word] & allowed[word])
        if count < fewest or (count == fewest and state.multipliers[pair] > state.multipliers[tightest]):
            tightest = int64(pair)
            fewest = count
    state.counters[0].work += len(pairs) * (3 + len(allowed))
    return tightest, fewest


@inner_kernel
def _best_query(data: CoverData, state: CoverState, pair: int, has_loads: bool) -> int:
    """Of the allowed queries that settle a pair and are affordable, the most loaded for its cost; or NONE."""
    allowed = state.allowed[state.registers[0].top]
    slack = _slack(state)
    best = NONE
    best_worth = -1.0
    for word in range(len(allowed)):
        unseen = data.masks[pair, word] & allowed[word]
        while unseen:
            query = WORD_BITS * word + lowest_bit(unseen)
            unseen &= unseen - np.uint64(1)
            if data.costs[query] > slack:
                continue
            if not has_loads:
                return int64(query)
            worth = state.loads[query] / data.costs[query] + state.shares[query]
            if worth > best_worth:
                best = query
                best_worth = worth
    return best


@inner_kernel
def _ask(data: CoverData, state: CoverState, query: int) -> None:
    """Open a child of the top node, and move the pairs that the query settles out of the child's range."""
    registers: CoverRegisters = state.registers[0]
    parent: CoverNode = state.nodes[registers.top]
    parent.query = query
    child: CoverNode = state.nodes[registers.top + 1]
    child.spent = parent.spent + data.costs[query]
    child.first_open = _move_settled(data, state.order, parent.first_open, registers.listed, query)
    child.pair = NONE
    child.has_orbits = 0
    for word in range(state.allowed.shape[1]):
        state.allowed[registers.top + 1, word] = state.allowed[registers.top, word]
        state.dropped[registers.top + 1, word] = state.dropped[registers.top, word]
    registers.top += 1
    state.allowed[registers.top, word_of(query)] &= ~bit_of(query)
    state.counters[0].nodes += 1
    state.counters[0].work += 3 * (registers.listed - parent.first_open)
    write_ask(state, query)


@inner_kernel
def _move_settled(data: CoverData, order: Array, start: int, stop: int, query: int) -> int:
    """Lomuto's partition, with no branch. Return where the unsettled pairs start."""
    word = word_of(query)
    bit = bit_of(query)
    for at in range(start, stop):
        pair = order[at]
        order[at] = order[start]
        order[start] = pair
        start += (data.masks[pair, word] & bit) != 0
    return start


@inner_kernel
def _ban_refuted(state: CoverState) -> None:
    """Ban the query whose child was just refuted, and its images."""
    level = state.registers[0].top
    node: CoverNode = state.nodes[level]
    allowed = state.allowed[level]
    allowed[word_of(node.query)] &= ~bit_of(node.query)
    if not node.has_orbits:
        return
    orbits = state.orbits[level]
    for query in range(len(orbits)):
        if orbits[query] == orbits[node.query] and allowed[word_of(query)] & bit_of(query):
            allowed[word_of(query)] &= ~bit_of(query)
            state.counters[0].bans_by_symmetry += 1
    state.counters[0].work += len(orbits)
