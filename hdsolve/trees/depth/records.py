"""What the shared cache holds for a set and a depth: a plan that fits, or a core that does not."""

import numpy as np

from hdsolve._jit.kernels import inner_kernel, int64
from hdsolve.model.hashing import mix
from hdsolve.trees.cache import MISSING, find, read, store
from hdsolve.trees.depth.cores import UNLOGGED, on_path
from hdsolve.trees.depth.layout import FITS, FRESH, REFUTED, Work

# A record's value is _A_PLAN, or _A_CORE plus the name of the core's lemma.
_A_PLAN, _A_CORE = 0, 1
_LEAST_DEPTH = 2


@inner_kernel
def is_cached(work: Work, depth: int, count: int) -> bool:
    """Whether a node is dear enough to look up."""
    return work.board.use_cache and depth >= _LEAST_DEPTH and count > 2


@inner_kernel
def recall(work: Work, level: int) -> int:
    """FITS, with the node's plan in place; REFUTED, with its core; or FRESH if nothing of use is known."""
    stack, node, words = work.stack, work.stack.nodes[level], len(work.board.everything)
    digest = node.depth
    for i in range(node.at, node.at + node.count):
        digest = digest * 0x100000001B3 + stack.rows[i]
    node.digest = mix(digest)
    stack.status[0].work += 2 * node.count + 100
    position = find(work.cache, node.digest, stack.rows, node.at, node.count, node.depth)
    if position == MISSING:
        return FRESH
    value, length = read(work.cache, position, stack.spare, int64(0), len(stack.spare))
    if value == _A_PLAN:
        node.plan_end = node.plan_at + length
        for i in range(length):
            stack.plan[node.plan_at + i] = stack.spare[i]
        return FITS
    if value == MISSING or (value == _A_CORE + UNLOGGED and stack.status[0].logging):
        return FRESH
    for word in range(words):
        low, high = np.uint32(stack.spare[2 * word]), np.uint32(stack.spare[2 * word + 1])
        stack.whole[level, word] = np.uint64(high) << np.uint64(32) | np.uint64(low)
    node.anchor, node.lemma = stack.spare[2 * words], value - _A_CORE
    # A search of part of a set may have borrowed a core from the rest.
    return REFUTED if on_path(work, level, stack.whole[level], node.anchor) else FRESH


@inner_kernel
def record(work: Work, level: int) -> None:
    """Store what a node has just found."""
    stack, node, words = work.stack, work.stack.nodes[level], len(work.board.everything)
    value, payload, at, length = int64(_A_PLAN), stack.plan, node.plan_at, node.plan_end - node.plan_at
    if node.phase == REFUTED:
        value, payload, at, length = _A_CORE + node.lemma, stack.spare, 0, 2 * words + 1
        for word in range(words):
            payload[2 * word] = np.int32(stack.whole[level, word])
            payload[2 * word + 1] = np.int32(stack.whole[level, word] >> np.uint64(32))
        payload[2 * words] = node.anchor
    store(work.cache, node.digest, stack.rows, node.at, node.count, node.depth, value, payload, at, length)
    stack.status[0].work += 2 * node.count + 100
