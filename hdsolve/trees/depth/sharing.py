"""Cores on their way from one engine to another. A core is a fact about the table, so it holds in every search."""

from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.trees.depth.state import RECENT_CORES, DepthStack

# A batch holds masks of at most so many words.
_BATCH_WORDS = 2**18


class CoreBatch(NamedTuple):
    """Cores that do not fit one depth, the oldest first."""

    depth: int
    cores: Array  # Of RecentCore.
    masks: Array


def most_cores(stack: DepthStack) -> int:
    """How many cores a batch holds at most."""
    _, ring, words = stack.recent_masks.shape
    return int(min(ring, max(RECENT_CORES, _BATCH_WORDS // words)))


def latest_cores(stack: DepthStack, depth: int, most: int | None = None) -> CoreBatch:
    count = int(stack.recent_counts[depth])
    taken = min(count if most is None else most, most_cores(stack))
    slots = np.arange(count - taken, count) % stack.recent_cores.shape[1]
    return CoreBatch(depth, stack.recent_cores[depth, slots], stack.recent_masks[depth, slots])


def add_cores(stack: DepthStack, batch: CoreBatch) -> None:
    slots = (stack.recent_counts[batch.depth] + np.arange(len(batch.cores))) % stack.recent_cores.shape[1]
    stack.recent_cores[batch.depth, slots] = batch.cores
    stack.recent_masks[batch.depth, slots] = batch.masks
    stack.recent_counts[batch.depth] += len(batch.cores)
