"""Cores: the small hard subsets that explain why a set does not fit in a depth.

A set that does not fit has, for every query, a block that does not fit in one less. The union of those
blocks' cores is its own core. A query that keeps a core together leaves it inside one block, so it fails
without being tried: a few cores dispose of all queries, those that split the set alike among them.

A core is kept as one of its rows, the anchor, and the mask `whole` of the queries that leave all its rows in
one block. It lies inside a node's set exactly when every query on the node's path is in that mask and gives
the anchor the path's code. So the cores of similar sets, found lately, can be tried at the cost of a few bit
tests.
"""

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel, int64
from hdsolve.model.hashing import mix
from hdsolve.trees.depth.layout import (
    CASES,
    COUNT,
    LEMMA_HEADER,
    NONE,
    ORBITS,
    RECENT_CORES,
    Work,
)

UNLOGGED = 0


@inner_kernel
def bit(query: int) -> np.uint64:
    return np.uint64(1) << np.uint64(query & 63)


@inner_kernel
def together(work: Work, one: int, other: int, word: int) -> np.uint64:
    """One word of the mask of queries that leave two rows in one block."""
    planes = work.board.planes
    apart: np.uint64 = planes[one, 0, word] if work.board.finishing else np.uint64(0)
    for p in range(planes.shape[1]):
        apart |= planes[one, p, word] ^ planes[other, p, word]
    return ~apart


@inner_kernel
def start_core(work: Work, level: int) -> None:
    """Give a node an empty core, and every query to try."""
    stack, node = work.stack, work.stack.nodes[level]
    node.anchor, node.children, node.counted, node.symmetric, node.ranked = NONE, 0, 0, 0, 0
    for word in range(len(work.board.everything)):
        stack.whole[level, word] = stack.untried[level, word] = work.board.everything[word]


@inner_kernel
def add_row(work: Work, level: int, row: int) -> None:
    node = work.stack.nodes[level]
    if node.anchor == NONE:
        node.anchor = row
    for word in range(len(work.board.everything)):
        work.stack.whole[level, word] &= together(work, node.anchor, row, word)
    work.stack.status[0].work += work.board.planes.shape[1] * len(work.board.everything) // 2 + 1


@inner_kernel
def absorb(work: Work, level: int) -> None:
    """Add the core that stands one level down to this node's, and strike out the queries that it defeats."""
    stack, node, child = work.stack, work.stack.nodes[level], work.stack.nodes[level + 1]
    add_row(work, level, child.anchor)
    for word in range(len(work.board.everything)):
        stack.whole[level, word] &= stack.whole[level + 1, word]
        if work.board.use_cores:
            stack.untried[level, word] &= ~stack.whole[level + 1, word]
    stack.children[level, node.children] = child.lemma
    node.children += 1


@inner_kernel
def on_path(work: Work, level: int, whole: Array, anchor: int) -> bool:
    """Whether a core lies among the rows that the path to a node leaves."""
    for above in range(level - 1, -1, -1):
        node = work.stack.nodes[above]
        if not whole[node.query >> 6] & bit(node.query) or work.board.codes[node.query, anchor] != node.code:
            return False
    return True


@inner_kernel
def remember(work: Work, level: int) -> None:
    """Keep a node's core for similar sets."""
    stack, node, words = work.stack, work.stack.nodes[level], len(work.board.everything)
    entry = stack.recent[node.depth, stack.recent_count[node.depth] % RECENT_CORES]
    stack.recent_count[node.depth] += 1
    for word in range(words):
        entry[word] = stack.whole[level, word]
    entry[words], entry[words + 1] = node.anchor, node.lemma


@inner_kernel
def absorb_recent(work: Work, level: int) -> None:
    """Strike out the queries that the cores of similar sets defeat."""
    stack, words = work.stack, len(work.board.everything)
    depth, child = stack.nodes[level].depth - 1, stack.nodes[level + 1]
    count = stack.recent_count[depth]
    for age in range(1, min(count, RECENT_CORES) + 1):
        entry = stack.recent[depth, (count - age) % RECENT_CORES]
        if on_path(work, level, entry, int64(entry[words])):
            news = np.uint64(0)
            for word in range(words):
                news |= stack.untried[level, word] & entry[word]
                stack.whole[level + 1, word] = entry[word]
            if news:
                child.anchor, child.lemma = entry[words], entry[words + 1]
                absorb(work, level)
    stack.status[0].work += 2 * min(count, RECENT_CORES)


@inner_kernel
def conclude(work: Work, level: int, kind: int, at: int, count: int) -> None:
    """Name the lemma of a refuted node, which lists `count` rows from `at`, and log it if a proof is wanted.

    The name is a hash of the content, so that every worker and every resumed run agrees on it.
    """
    stack, node, status, log = work.stack, work.stack.nodes[level], work.stack.status[0], work.stack.log
    node.lemma = UNLOGGED
    if not status.logging:
        return
    children, steps = 0 if kind == COUNT else node.children, level if kind == ORBITS else 0
    start, end = status.logged, status.logged + LEMMA_HEADER
    log[start + 1], log[start + 2] = kind, node.depth + 1
    log[start + 3], log[start + 4], log[start + 5] = children, count, steps
    for i in range(children):
        log[end + i] = stack.children[level, i]
    for i in range(count):
        log[end + children + i] = stack.rows[at + i]
    end += children + count
    for above in range(steps):
        log[end], log[end + 1] = stack.nodes[above].query, stack.nodes[above].code
        end += 2
    name = 0
    for i in range(start + 1, end):
        name = mix(name + log[i])
    name = (name >> 4) & (2**60 - 1) | 1 << 60
    log[start], node.lemma, slot = name, name, name & (len(stack.known) - 1)
    if stack.known[slot] != name:
        stack.known[slot], status.logged = name, end


@inner_kernel
def close_cases(work: Work, level: int) -> None:
    """Finish the core of a node whose queries all failed. Counting and symmetry speak of its whole set."""
    node = work.stack.nodes[level]
    count = node.count if node.counted or node.symmetric else 0
    for i in range(node.at, node.at + count):
        add_row(work, level, int64(work.stack.rows[i]))
    conclude(work, level, ORBITS if node.symmetric else CASES, node.at, count)
