"""What the shared cache holds for a set and a depth: a plan that fits, or a core that does not.

With budgets a set may have both, under different tags: its cheapest plan so far, and its neediest core. Each
then ends with its cost or its need. Without a cap they hold at every depth.
"""

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel, int64
from hdsolve.model.hashing import mix
from hdsolve.trees.cache import MISSING, find, read, store
from hdsolve.trees.depth.cores import lies_on_path
from hdsolve.trees.depth.lemmas import UNLOGGED
from hdsolve.trees.depth.state import FITS, FRESH, REFUTED, DepthNode, DepthState

# A record with this value has a plan as its payload.
_PLAN = 0
# A record with this value plus the name of a lemma has a core: its masks, then its anchor.
_CORE = 1
# A payload holds a word of 64 bits as so many of its own.
_HALVES = 2
_LEAST_DEPTH = 2
_LEAST_ROWS = 3
_FNV_PRIME = 0x100000001B3


@inner_kernel
def is_worth_caching(state: DepthState, depth: int, size: int) -> bool:
    return state.data.use_cache and depth >= _LEAST_DEPTH and size >= _LEAST_ROWS


@inner_kernel
def _tag(state: DepthState, level: int, kind: int) -> int:
    """The tag of a node's record, of the kind _PLAN or _CORE."""
    node: DepthNode = state.stack.nodes[level]
    if not state.data.has_budgets:
        return node.depth
    return 2 * node.depth + kind if state.data.is_capped else kind


@inner_kernel
def _put_word(payload: Array, at: int, word: np.uint64) -> None:
    payload[at] = np.int32(word)
    payload[at + 1] = np.int32(word >> np.uint64(32))


@inner_kernel
def _word_at(payload: Array, at: int) -> np.uint64:
    low = np.uint64(np.uint32(payload[at]))
    high = np.uint64(np.uint32(payload[at + 1]))
    return (high << np.uint64(32)) | low


@inner_kernel
def look_up(state: DepthState, level: int) -> int:
    """FITS, with the node's plan in place; REFUTED, with its core; or FRESH if nothing of use is known."""
    stack = state.stack
    node: DepthNode = stack.nodes[level]
    digest = _tag(state, level, int64(_PLAN))
    for i in range(node.start, node.start + node.size):
        digest = digest * _FNV_PRIME + stack.rows[i]
    node.digest = digest
    stack.counters[0].work += 2 * node.size + 100
    known = _read_record(state, level, int64(_PLAN))
    if known == FRESH and state.data.has_budgets:
        return _read_record(state, level, int64(_CORE))
    return known


@inner_kernel
def _record_digest(state: DepthState, level: int, kind: int) -> int:
    digest = state.stack.nodes[level].digest
    return mix(digest ^ (kind << 62) if state.data.has_budgets else digest)


@inner_kernel
def _read_record(state: DepthState, level: int, kind: int) -> int:
    stack = state.stack
    node: DepthNode = stack.nodes[level]
    digest = _record_digest(state, level, kind)
    position = find(state.cache, digest, stack.rows, node.start, node.size, _tag(state, level, kind))
    if position == MISSING:
        return FRESH
    payload = stack.payload
    value, length = read(state.cache, position, payload, int64(0), len(payload))
    if value == MISSING:
        return FRESH
    if state.data.has_budgets:
        length -= _HALVES
        amount = int64(_word_at(payload, length))
        if (amount <= node.budget) != (value == _PLAN):
            return FRESH
        node.cost = amount
        node.need = amount
    if value == _PLAN:
        node.plan_end = node.plan_start + length
        for i in range(length):
            stack.plan[node.plan_start + i] = payload[i]
        return FITS

    lemma = value - _CORE
    if lemma == UNLOGGED and stack.status[0].is_logging:
        return FRESH
    words = stack.core_masks.shape[1]
    for word in range(words):
        stack.core_masks[level, word] = _word_at(payload, _HALVES * word)
    node.anchor = payload[_HALVES * words]
    node.lemma = lemma
    # A search of part of a set may have borrowed a core from the rest.
    return REFUTED if lies_on_path(state, level, stack.core_masks[level], node.anchor) else FRESH


@inner_kernel
def store_finding(state: DepthState, level: int) -> None:
    """Store the plan or the core that a node has just found."""
    stack = state.stack
    node: DepthNode = stack.nodes[level]
    if node.phase == FITS:
        kind = int64(_PLAN)
        value = int64(_PLAN)
        amount = node.cost
        # What follows the plan is not in use.
        payload = stack.plan
        start = node.plan_start
        end = node.plan_end
    else:
        words = stack.core_masks.shape[1]
        kind = int64(_CORE)
        value = _CORE + node.lemma
        amount = node.need
        payload = stack.payload
        start = 0
        end = _HALVES * words + 1
        for word in range(words):
            _put_word(payload, _HALVES * word, stack.core_masks[level, word])
        payload[_HALVES * words] = node.anchor
    if state.data.has_budgets:
        _put_word(payload, end, np.uint64(amount))
        end += _HALVES
    digest = _record_digest(state, level, kind)
    tag = _tag(state, level, kind)
    store(state.cache, digest, stack.rows, node.start, node.size, tag, value, payload, start, end - start)
    stack.counters[0].work += 2 * node.size + 100
