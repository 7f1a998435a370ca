"""The depth-first branch and bound: take a move, bound the node, and either refute it or branch."""

import math
from typing import NamedTuple

from hdsolve._jit.kernels import Array, inner_kernel, int64, lean_kernel
from hdsolve._jit.reference import refer
from hdsolve.haystack.search.arrays import (
    ASSUME,
    CASES,
    DescentCounters,
    DescentStack,
    DescentSwitches,
    DescentWorkspace,
    NodeArrays,
    NodeFrame,
    NodeSimplex,
    StackedMove,
)
from hdsolve.haystack.search.children import GOES_ON, branch
from hdsolve.haystack.search.layout import BlockLayout, pack_bans
from hdsolve.haystack.search.moves import inherit, make_move, open_root, sort_rows, update_classes
from hdsolve.haystack.search.node_lp import solve_lp
from hdsolve.haystack.search.refuting import drop_siblings, last_k_of, refute
from hdsolve.haystack.search.steps import write_move
from hdsolve.haystack.search.target import TargetBound


class SliceLimits(NamedTuple):
    """When `descend` returns, if moves are still pending."""

    work: int
    branchings: int


@lean_kernel
def descend(
    layout: BlockLayout,
    banned: Array,
    target: TargetBound,
    limits: SliceLimits,
    switches: DescentSwitches,
    path: Array,
    space: DescentWorkspace,
) -> int:
    """Replay `path` as level 0, then refute the pending moves until none is left or a limit is reached.

    A node that holds a witness, or that floats cannot decide, goes back on the stack.
    """
    layout = refer(layout)
    target = refer(target)
    space = refer(space)
    nodes = space.nodes
    lp = space.simplex
    whole = space.multipliers
    stack = space.stack
    counters: DescentCounters = stack.counters[0]
    pack_bans(layout, banned, space.branching.ban_words)
    _replay(layout, target, path, nodes, lp, stack)
    # The last quarter of the text is kept free for the steps of one more node.
    text_limit = 3 * (len(stack.text) // 4)
    while counters.pending:
        top = counters.pending - 1
        if stack.pending[top].kind == CASES:
            write_move(stack, stack.pending[top])
            counters.pending = top
            continue
        level = stack.pending[top].level
        is_at_limit = _is_at_limit(limits, counters, nodes.frames[level - 1])
        is_out_of_room = level == len(stack.path) or counters.written > text_limit
        if (is_at_limit and counters.nodes > 0) or is_out_of_room:
            break

        counters.pending = top
        stack.path[level] = stack.pending[top]
        move: StackedMove = stack.path[level]
        text_before = counters.written
        write_move(stack, move)
        inherit(nodes, lp, level)
        kept = make_move(layout, target, nodes, lp, level - 1, level, move)
        frame: NodeFrame = nodes.frames[level]
        frame.work_before = counters.work
        counters.nodes += 1
        counters.work += 300 + kept + (frame.columns + 32) * (frame.constraints + 8) // 2

        if refute(target, switches, nodes, lp, whole, stack, level):
            if move.kind == ASSUME and switches.siblings:
                drop_siblings(layout, target, nodes, whole, stack, level, text_before)
            continue
        update_classes(nodes, level - 1, level, move, kept)
        outcome = branch(layout, banned, target, switches, nodes, lp, space.branching, stack, level)
        if outcome != GOES_ON:
            counters.pending = top + 1
            counters.written = text_before
            return outcome
    return GOES_ON


@inner_kernel
def _is_at_limit(limits: SliceLimits, counters: DescentCounters, parent: NodeFrame) -> bool:
    """Each open node becomes a job, so a slice runs over to finish those that have taken little work so far."""
    if counters.branchings >= limits.branchings or counters.work > 2 * limits.work:
        return True
    return counters.work > limits.work and 4 * (counters.work - parent.work_before) > limits.work


@inner_kernel
def _replay(
    layout: BlockLayout,
    target: TargetBound,
    path: Array,
    nodes: NodeArrays,
    lp: NodeSimplex,
    stack: DescentStack,
) -> None:
    """Make level 0 the node that `path` reaches. Its range of k is given, and is narrower than the path's."""
    root = int64(0)
    frame: NodeFrame = nodes.frames[root]
    low = frame.low
    high = frame.high
    open_root(nodes, lp, target)
    for i in range(len(path)):
        move: StackedMove = path[i]
        if move.kind == ASSUME:
            sort_rows(layout, nodes, root, move.subject)
        kept = make_move(layout, target, nodes, lp, root, root, move)
        update_classes(nodes, root, root, move, kept)
    frame.low = low
    frame.high = high
    first: StackedMove = stack.pending[stack.counters[0].pending - 1]
    if first.kind == ASSUME:
        sort_rows(layout, nodes, root, first.subject)
    growth = max(0, last_k_of(target, nodes, root) - low)
    solve_lp(target, nodes, lp, root, growth, -math.inf)
