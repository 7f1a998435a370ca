"""The Lagrangian bound of set cover, in whole numbers, after Beasley and after Caprara, Fischetti and Toth.

Give each open pair a multiplier, and call the sum over the pairs that a query settles its *load*. A cover loads
every multiplier once at least. So it costs at least their sum, less whatever any query's load exceeds its cost by.
"""

import numpy as np

from hdsolve._jit.instructions import count_bits, lowest_bit
from hdsolve._jit.kernels import Array, inner_kernel, int64
from hdsolve.covering.layout import CoverData, CoverState, open_range
from hdsolve.model.masks import WORD_BITS, bit_of, word_of

_FAR_BELOW = -(2**61)
# The direction keeps this much of the one before, which damps the zigzag of plain subgradients.
_MEMORY = 0.7
_PATIENCE = 6


@inner_kernel
def bound(data: CoverData, state: CoverState) -> int:
    """What the top node must still spend, times the scale. It leaves the `loads` and the `overloaded` queries."""
    loads = state.loads
    queries = len(loads)
    for query in range(queries):
        loads[query] = 0
    total = int64(0)
    support = 0
    pairs = state.order[open_range(state)]
    for pair in pairs:
        multiplier = state.multipliers[pair]
        if multiplier > 0:
            total += multiplier
            support += 1
            settles = data.settles[pair]
            # Masking with 0 or −1 vectorises, where multiplying words does not.
            for query in range(queries):
                loads[query] += multiplier & -int64(settles[query])
    allowed = state.allowed[state.registers[0].top]
    for word in range(len(allowed)):
        state.overloaded[word] = 0
        unseen = allowed[word]
        while unseen:
            query = WORD_BITS * word + lowest_bit(unseen)
            unseen &= unseen - np.uint64(1)
            excess = loads[query] - data.costs[query] * data.scale
            if excess > 0:
                total = max(_FAR_BELOW, total - excess)
                state.overloaded[word] |= bit_of(query)
    state.counters[0].work += support * (8 + queries // 3) + 2 * len(pairs) + 4 * queries
    return total


@inner_kernel
def fill_greedily(data: CoverData, state: CoverState) -> None:
    """Dual ascent from nothing: each pair in turn takes all that the costs of its queries have left."""
    loads = state.loads
    for query in range(len(loads)):
        loads[query] = 0
    for pair in state.order[open_range(state)]:
        settles = data.settles[pair]
        share = data.dearest * data.scale
        for query in range(len(loads)):
            if settles[query]:
                share = min(share, data.costs[query] * data.scale - loads[query])
        state.multipliers[pair] = share
        if share > 0:
            for query in range(len(loads)):
                loads[query] += share * settles[query]
        state.counters[0].work += 2 * len(loads)


@inner_kernel
def ascend(
    data: CoverData, state: CoverState, enough: int, steps: int, step_size: float
) -> tuple[int, float]:
    """Raise the bound until it passes `enough`. Return it and the step size reached, and leave what `bound` does."""
    pairs = state.order[open_range(state)]
    state.counters[0].ascents += 1
    value = bound(data, state)
    best = value
    for pair in pairs:
        state.best_multipliers[pair] = state.multipliers[pair]
        state.direction[pair] = 0.0
    idle_steps = 0
    for _ in range(steps):
        if best > enough:
            break
        length = _turn_direction(data, state, pairs)
        if length == 0:
            break
        stride = step_size * (enough + data.cheapest * data.scale - value) / length
        most = float(data.dearest * data.scale)
        for pair in pairs:
            moved = state.multipliers[pair] + stride * state.direction[pair]
            state.multipliers[pair] = int(max(0.0, min(most, moved + 0.5)))
        value = bound(data, state)
        idle_steps += 1
        if value > best:
            best = value
            idle_steps = 0
            for pair in pairs:
                state.best_multipliers[pair] = state.multipliers[pair]
        if idle_steps == _PATIENCE:
            step_size /= 2
            idle_steps = 0
    if value < best:
        for pair in pairs:
            state.multipliers[pair] = state.best_multipliers[pair]
        bound(data, state)
    return best, step_size


@inner_kernel
def _turn_direction(data: CoverData, state: CoverState, pairs: Array) -> float:
    """Blend the subgradient into the direction, and return the square of its length."""
    words = len(state.overloaded)
    length = 0.0
    for pair in pairs:
        settled = 0
        for word in range(words):
            settled += count_bits(data.masks[pair, word] & state.overloaded[word])
        slope = (1 - settled) + _MEMORY * state.direction[pair]
        if slope < 0 and state.multipliers[pair] == 0:
            slope = 0.0
        state.direction[pair] = slope
        length += slope * slope
    state.counters[0].work += len(pairs) * (12 + words)
    return length


@inner_kernel
def ban_dear_queries(data: CoverData, state: CoverState, room: int) -> int:
    """Ban the queries whose cost exceeds their load by more than `room`, and count them: reduced-cost fixing."""
    allowed = state.allowed[state.registers[0].top]
    banned = 0
    for query in range(len(state.loads)):
        is_allowed = allowed[word_of(query)] & bit_of(query)
        if is_allowed and data.costs[query] * data.scale - state.loads[query] > room:
            allowed[word_of(query)] &= ~bit_of(query)
            banned += 1
    state.counters[0].bans_by_cost += banned
    return banned
