"""What the shared cache holds for a set and a depth: a plan that fits, or a core that does not."""

import numpy as np

from hdsolve._jit.kernels import inner_kernel, int64
from hdsolve.model.hashing import mix
from hdsolve.trees.cache import MISSING, find, read, store
from hdsolve.trees.depth.cores import lies_on_path
from hdsolve.trees.depth.lemmas import UNLOGGED
from hdsolve.trees.depth.state import FITS, FRESH, REFUTED, DepthNode, DepthState

# A record with this value has a plan as its payload.
_PLAN = 0
# A record with this value plus the name of a lemma has a core: its mask in halves of words, then its anchor.
_CORE = 1
_LEAST_DEPTH = 2
_LEAST_ROWS = 3
_FNV_PRIME = 0x100000001B3


@inner_kernel
def is_worth_caching(state: DepthState, depth: int, size: int) -> bool:
    return state.data.use_cache and depth >= _LEAST_DEPTH and size >= _LEAST_ROWS


@inner_kernel
def look_up(state: DepthState, level: int) -> int:
    """FITS, with the node's plan in place; REFUTED, with its core; or FRESH if nothing of use is known."""
    stack = state.stack
    node: DepthNode = stack.nodes[level]
    digest = node.depth
    for i in range(node.start, node.start + node.size):
        digest = digest * _FNV_PRIME + stack.rows[i]
    node.digest = mix(digest)
    stack.counters[0].work += 2 * node.size + 100

    position = find(state.cache, node.digest, stack.rows, node.start, node.size, node.depth)
    if position == MISSING:
        return FRESH
    payload = stack.payload
    value, length = read(state.cache, position, payload, int64(0), len(payload))
    if value == MISSING:
        return FRESH
    if value == _PLAN:
        node.plan_end = node.plan_start + length
        for i in range(length):
            stack.plan[node.plan_start + i] = payload[i]
        return FITS

    lemma = value - _CORE
    if lemma == UNLOGGED and stack.status[0].is_logging:
        return FRESH
    words = len(state.data.all_queries)
    for word in range(words):
        low = np.uint64(np.uint32(payload[2 * word]))
        high = np.uint64(np.uint32(payload[2 * word + 1]))
        stack.core_masks[level, word] = (high << np.uint64(32)) | low
    node.anchor = payload[2 * words]
    node.lemma = lemma
    # A search of part of a set may have borrowed a core from the rest.
    return REFUTED if lies_on_path(state, level, stack.core_masks[level], node.anchor) else FRESH


@inner_kernel
def store_finding(state: DepthState, level: int) -> None:
    """Store the plan or the core that a node has just found."""
    stack = state.stack
    node: DepthNode = stack.nodes[level]
    if node.phase == FITS:
        value = int64(_PLAN)
        payload = stack.plan
        start = node.plan_start
        length = node.plan_end - node.plan_start
    else:
        words = len(state.data.all_queries)
        value = _CORE + node.lemma
        payload = stack.payload
        start = 0
        length = 2 * words + 1
        for word in range(words):
            payload[2 * word] = np.int32(stack.core_masks[level, word])
            payload[2 * word + 1] = np.int32(stack.core_masks[level, word] >> np.uint64(32))
        payload[2 * words] = node.anchor
    store(
        state.cache, node.digest, stack.rows, node.start, node.size, node.depth, value, payload, start, length
    )
    stack.counters[0].work += 2 * node.size + 100
