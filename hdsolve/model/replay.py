"""Replaying a plan on every row, at the speed of the searches."""

from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, int64, lean_kernel, record_type
from hdsolve.model.partition import Partition, is_done, new_partition, partition
from hdsolve.model.problem import Problem
from hdsolve.model.rules import FINISHED, Game

NO_PARENT = -1
_TOO_LONG = -1


class ReplayedNode:
    """One query of a plan. It is asked of `Replay.rows[start:stop]`."""

    start: int
    stop: int
    depth: int  # The number of queries above it.
    parent: int
    subtree_end: int  # The subtree of query i is `plan[i:subtree_end]`.


_NODE = record_type(ReplayedNode)


class Replay(NamedTuple):
    rows: Array  # In an order that makes every node's set a range.
    nodes: Array  # A ReplayedNode for each query of the plan.
    depths: Array  # The number of queries that each row is asked.


def replay(problem: Problem, plan: Array) -> Replay:
    """Blocks must be disjoint. `evaluate` serves where cells are uncertain too."""
    if not problem.rules.disjoint_blocks:
        raise ValueError("a plan whose blocks overlap cannot be replayed in place")
    """A plan that is too short or too long raises ValueError. Its queries must exist."""
    replayed = Replay(
        rows=np.arange(problem.rows),
        nodes=np.empty(len(plan), _NODE),
        depths=np.zeros(problem.rows, np.int64),
    )
    waiting = np.zeros(problem.rows + 1, _NODE)
    waiting[0]["stop"] = problem.rows
    waiting[0]["parent"] = NO_PARENT
    blocks = new_partition(problem.rows, int(problem.responses.max()))
    unasked_sets = _replay(problem.game, plan.astype(np.int32), replayed, waiting, blocks)
    if unasked_sets == _TOO_LONG:
        raise ValueError("the plan is too long")
    if unasked_sets > 0:
        raise ValueError("the plan ends too soon")
    return replayed


def row_depths(problem: Problem, plan: Array) -> Array:
    """The number of queries that a plan asks of each row."""
    return replay(problem, plan).depths


@lean_kernel
def _replay(game: Game, plan: Array, replayed: Replay, waiting: Array, blocks: Partition) -> int:
    """`waiting` is a stack of the sets that are yet to be asked, and starts with the root. Return how many stay."""
    nodes = replayed.nodes
    waiting_count = 0 if is_done(game, replayed.rows) else 1
    for index in range(len(plan)):
        if waiting_count == 0:
            return _TOO_LONG
        waiting_count -= 1
        nodes[index] = waiting[waiting_count]
        node: ReplayedNode = nodes[index]
        node.subtree_end = index + 1
        rows = replayed.rows[node.start : node.stop]
        for row in rows:
            replayed.depths[row] += 1
        last_code = partition(game, int64(plan[index]), rows, blocks)
        for code in range(last_code, FINISHED, -1):
            if not is_done(game, rows[blocks.starts[code] : blocks.starts[code + 1]]):
                child: ReplayedNode = waiting[waiting_count]
                child.start = node.start + blocks.starts[code]
                child.stop = node.start + blocks.starts[code + 1]
                child.depth = node.depth + 1
                child.parent = index
                waiting_count += 1
    for index in range(len(plan) - 1, 0, -1):
        parent: ReplayedNode = nodes[nodes[index].parent]
        parent.subtree_end = max(parent.subtree_end, nodes[index].subtree_end)
    return waiting_count
