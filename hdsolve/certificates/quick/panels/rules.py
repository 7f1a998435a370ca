"""The steps `ask`, `last` and `drop`, as kernels. A mask is an array of words. No number in a batch is negative."""

from typing import NamedTuple

import numpy as np

from hdsolve._jit.instructions import lowest_bit
from hdsolve._jit.kernels import Array, inner_kernel, int64, lean_kernel
from hdsolve.certificates.quick.batches import Batch

ASK, LAST, DROP = range(3)


class PairMasks(NamedTuple):
    """The queries' costs, and the pairs that the steps of a batch are about."""

    costs: Array
    cheapest: int
    first_pair: Array  # For each step, where its pairs start in `numbers`. One more entry marks the end.
    numbers: Array  # Lines of `settling`.
    settling: Array  # For each distinct pair, the mask of its queries.
    settled_by: Array  # For each query, the mask of its listed pairs, if the proof is relaxed.


class SubtreeWalk(NamedTuple):
    """It starts at an open node, which is level 0, and never closes that."""

    slack: int  # At level 0.
    known_asked: int  # How many queries level 0 has asked.
    most_children: int
    asked: Array  # A stack of distinct queries.
    asked_mask: Array
    allowed: Array  # A mask for each level.
    children: Array  # The queries of the refuted children of level 0.


@lean_kernel
def confirm_children(
    masks: PairMasks, walk: SubtreeWalk, batch: Batch, opens_subtree: Array, start: int
) -> tuple[int, int]:
    """Check one whole subtree after another. Return the place after the last that is confirmed, and their number."""
    confirmed = start
    children = int64(0)
    level = int64(0)
    slack = walk.slack
    for step in range(start, len(batch.kinds)):
        if level == 0 and (children == walk.most_children or not opens_subtree[step]):
            break
        at = batch.starts[step]
        if batch.kinds[step] == ASK:
            query = batch.items[at]
            if slack < 0 or query >= len(masks.costs) or _has(walk.asked_mask, query):
                break
            walk.asked[walk.known_asked + level] = query
            walk.asked_mask[query // 64] |= _bit(query)
            _remove(walk.allowed[level], query)  # The ban comes early, as nothing looks here until it is due.
            for word in range(len(walk.asked_mask)):
                walk.allowed[level + 1, word] = walk.allowed[level, word]
            level += 1
            slack -= masks.costs[query]
        elif batch.kinds[step] == LAST:
            if not _last(masks, walk, level, slack, step):
                break
            level -= 1
            query = walk.asked[walk.known_asked + level]
            _remove(walk.asked_mask, query)
            slack += masks.costs[query]
            if level == 0:
                walk.children[children] = query
                children += 1
                confirmed = step + 1
        elif not _drop(masks, walk, level, batch.items, at):
            break
    return confirmed, children


@inner_kernel
def _bit(query: int) -> np.uint64:
    return np.uint64(1) << np.uint64(query % 64)


@inner_kernel
def _has(mask: Array, query: int) -> bool:
    return bool(mask[query // 64] & _bit(query))


@inner_kernel
def _remove(mask: Array, query: int) -> None:
    mask[query // 64] &= ~_bit(query)


@inner_kernel
def _last(masks: PairMasks, walk: SubtreeWalk, level: int, slack: int, step: int) -> bool:
    """["last", pairs]: they are open, and no allowed query within the slack settles them all."""
    pairs = masks.first_pair[step + 1] - masks.first_pair[step]
    can_afford_two = slack // 2 >= masks.cheapest
    if slack >= 0 and (pairs == 0 or (pairs > 1 and can_afford_two)):
        return False
    for word in range(len(walk.asked_mask)):
        common = walk.allowed[level, word]
        for pair in range(masks.first_pair[step], masks.first_pair[step + 1]):
            settling = masks.settling[masks.numbers[pair], word]
            if settling & walk.asked_mask[word]:
                return False
            common &= settling
        while common:
            if masks.costs[64 * word + lowest_bit(common)] <= slack:
                return False
            common &= common - np.uint64(1)
    return True


@inner_kernel
def _drop(masks: PairMasks, walk: SubtreeWalk, level: int, items: Array, at: int) -> bool:
    """["drop", queries]: of each two, the second can take the place of the first."""
    if len(masks.settled_by) == 0 or items[at] % 2:
        return False
    allowed = walk.allowed[level]
    for place in range(at + 1, at + 1 + items[at], 2):
        query = items[place]
        replacement = items[place + 1]
        if max(query, replacement) >= len(masks.costs) or not _has(allowed, query):
            return False
        _remove(allowed, query)
        if not _has(allowed, replacement) or masks.costs[replacement] > masks.costs[query]:
            return False
        for word in range(masks.settled_by.shape[1]):
            missed = masks.settled_by[query, word] & ~masks.settled_by[replacement, word]
            for depth in range(walk.known_asked + level):
                missed &= ~masks.settled_by[walk.asked[depth], word]
            if missed:
                return False
    return True
