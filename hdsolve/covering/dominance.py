"""The two classical reductions of set cover: pairs that others imply, and queries that others can replace."""

import numpy as np

from hdsolve._jit.instructions import lowest_bit
from hdsolve._jit.kernels import Array, inner_kernel, int64, lean_kernel
from hdsolve.covering.layout import NONE, CoverData, CoverState, open_range
from hdsolve.model.masks import WORD_BITS, bit_of, word_of


@lean_kernel
def keep_minimal(masks: Array, numbers: Array, count: int) -> int:
    """Move to the front the pairs that no earlier one implies, and count them. The smallest masks come first.

    A pair implies another if every query that settles it settles the other too. The first `count` stay anyway.
    """
    for at in range(count, len(numbers)):
        number = numbers[at]
        earlier = 0
        while earlier < count and not _is_subset(masks, numbers[earlier], number):
            earlier += 1
        if earlier == count:
            numbers[count] = number
            count += 1
    return count


@inner_kernel
def _is_subset(masks: Array, inner: int, outer: int) -> bool:
    for word in range(masks.shape[1]):
        if masks[inner, word] & ~masks[outer, word]:
            return False
    return True


@inner_kernel
def drop_dominated(data: CoverData, state: CoverState) -> int:
    """Drop each allowed query for which another, no dearer, settles all the open pairs that it does.

    That holds for the listed pairs only, so the engine takes the queries back when it lists more. Return how many
    went. `cited` has two queries for each: the dropped one, and the one that replaces it.
    """
    _find_replacements(data, state)
    top = state.registers[0].top
    count = 0
    for word in range(len(state.replaceable)):
        unseen = state.replaceable[word] & state.met[word]
        while unseen:
            query = WORD_BITS * word + lowest_bit(unseen)
            unseen &= unseen - np.uint64(1)
            replacement = _affordable_replacement(data, state, query)
            if replacement != NONE:
                state.allowed[top, word] &= ~bit_of(query)
                state.dropped[top, word] |= bit_of(query)
                state.cited[2 * count] = query
                state.cited[2 * count + 1] = replacement
                count += 1
    state.counters[0].drops += count
    return count


@inner_kernel
def _find_replacements(data: CoverData, state: CoverState) -> None:
    """For each query, intersect the masks of its open pairs. Most are soon alone there, and are then passed over."""
    allowed = state.allowed[state.registers[0].top]
    words = len(allowed)
    for word in range(words):
        state.replaceable[word] = allowed[word]
        state.met[word] = 0
    pairs = state.order[open_range(state)]
    intersections = 0
    for pair in pairs:
        for word in range(words):
            unseen = data.masks[pair, word] & state.replaceable[word]
            while unseen:
                _intersect(data, state, int64(pair), WORD_BITS * word + lowest_bit(unseen))
                unseen &= unseen - np.uint64(1)
                intersections += 1
    state.counters[0].work += len(pairs) * (4 + words) + intersections * (20 + words)


@inner_kernel
def _intersect(data: CoverData, state: CoverState, pair: int, query: int) -> None:
    replacements = state.replacements[query]
    if not state.met[word_of(query)] & bit_of(query):
        state.met[word_of(query)] |= bit_of(query)
        for word in range(len(replacements)):
            replacements[word] = state.allowed[state.registers[0].top, word]
        replacements[word_of(query)] &= ~bit_of(query)
    left = np.uint64(0)
    for word in range(len(replacements)):
        replacements[word] &= data.masks[pair, word]
        left |= replacements[word]
    if not left:
        state.replaceable[word_of(query)] &= ~bit_of(query)


@inner_kernel
def _affordable_replacement(data: CoverData, state: CoverState, query: int) -> int:
    """It must still be allowed, so that of two equal queries one stays."""
    allowed = state.allowed[state.registers[0].top]
    for word in range(len(allowed)):
        unseen = state.replacements[query, word] & allowed[word]
        while unseen:
            other = WORD_BITS * word + lowest_bit(unseen)
            unseen &= unseen - np.uint64(1)
            if data.costs[other] <= data.costs[query]:
                return int64(other)
    return int64(NONE)
