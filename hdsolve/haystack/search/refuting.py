"""Refuting a node by multipliers: its values of k from the least up, and then its siblings."""

import math

from hdsolve._jit.kernels import inner_kernel, int64
from hdsolve.haystack.search.arrays import (
    ASSUME,
    GROWTH,
    DescentCounters,
    DescentStack,
    DescentSwitches,
    NodeArrays,
    NodeFrame,
    NodeSimplex,
    StackedMove,
    WholeMultipliers,
)
from hdsolve.haystack.search.branching import TOLERANCE
from hdsolve.haystack.search.layout import BlockLayout, block_range
from hdsolve.haystack.search.multipliers import (
    allowance,
    least_allowance,
    remainder,
    round_duals,
    take_most_forced,
)
from hdsolve.haystack.search.node_lp import solve_lp
from hdsolve.haystack.search.steps import write_bound, write_drop
from hdsolve.haystack.search.target import TargetBound, last_possible_k, needed_size

# The ways to refute a node's least k, in the order in which they are tried.
_ALL_K_STOPPING_EARLY = 0
_ALL_K_TO_THE_END = 1
_THIS_K_ALONE = 2


@inner_kernel
def last_k_of(target: TargetBound, nodes: NodeArrays, level: int) -> int:
    """The largest k of the node's range for which there are enough rows."""
    rows = nodes.classes.shape[1]
    return int(min(nodes.frames[level].high, last_possible_k(target, rows)))


@inner_kernel
def _refuting_value(target: TargetBound, k: int, alone: bool) -> float:
    """An LP whose value is below this should refute k, and unless it is for k `alone`, every larger k."""
    if target.fractional:
        return target.p / target.q + 1e-8
    if alone or target.by_size:
        return needed_size(target, k) - TOLERANCE
    return (target.p * k + 1) / target.q - TOLERANCE


@inner_kernel
def _rounding_may_refute(target: TargetBound, lp: NodeSimplex, level: int, k: int, value: float) -> bool:
    """Whether k alone is worth a try, after the LP for the whole range has failed with this value.

    At equal costs, the size of S is rounded up for one k. Otherwise the capacities are rounded down, which can only
    matter to a solution that sits at this k, and not at a larger one.
    """
    if target.by_size:
        return bool(lp.side[level, GROWTH] > 0)
    return value < target.p / target.q * k + 1 - TOLERANCE


@inner_kernel
def refute(
    target: TargetBound,
    switches: DescentSwitches,
    nodes: NodeArrays,
    lp: NodeSimplex,
    whole: WholeMultipliers,
    stack: DescentStack,
    level: int,
) -> bool:
    """Raise the node's least k while multipliers refute it. Return whether no k is left."""
    frame: NodeFrame = nodes.frames[level]
    frame.low = max(frame.low, target.least_k)
    last = last_k_of(target, nodes, level)
    way = _ALL_K_STOPPING_EARLY
    while True:
        low = frame.low
        is_overfull = take_most_forced(target, nodes, whole, level)
        if not is_overfull and low <= last:
            alone = way == _THIS_K_ALONE or not switches.all_k
            growth = int64(0) if alone else last - low
            if growth > 0:
                stack.counters[0].all_k_solves += 1
            enough = _refuting_value(target, low, alone)
            stop_below = -math.inf if way == _ALL_K_TO_THE_END else enough
            value = solve_lp(target, nodes, lp, level, growth, stop_below)
            if value >= enough:
                if growth == 0 or not _rounding_may_refute(target, lp, level, low, value):
                    return False
                way = _THIS_K_ALONE
                continue
            round_duals(nodes, lp, whole, target, level)

        rest = remainder(nodes, whole, level, int64(0))
        if rest < least_allowance(target, nodes, whole, level, low, last):
            write_bound(stack, nodes, whole, level, frame.high)
            return True
        while rest < allowance(target, nodes, whole, level, frame.low):
            frame.low += 1
        if frame.low > low:
            write_bound(stack, nodes, whole, level, frame.low - 1)
            way = _ALL_K_STOPPING_EARLY
        elif way == _ALL_K_STOPPING_EARLY:
            way = _ALL_K_TO_THE_END
        else:
            # Branching needs a solution, and the simplex may have stopped short of one.
            solve_lp(target, nodes, lp, level, int64(nodes.width[level, GROWTH]), -math.inf)
            return False


@inner_kernel
def drop_siblings(
    layout: BlockLayout,
    target: TargetBound,
    nodes: NodeArrays,
    whole: WholeMultipliers,
    stack: DescentStack,
    level: int,
    text_before: int,
) -> None:
    """Try the multipliers that refuted a block on the query's other blocks, and write one step for them all."""
    counters: DescentCounters = stack.counters[0]
    pending = stack.pending
    parent = level - 1
    parent_frame: NodeFrame = nodes.frames[parent]
    # The refuted move still lies just above the stack.
    refuted = counters.pending
    first = refuted
    while first > 0 and pending[first - 1].level == level and pending[first - 1].kind == ASSUME:
        first -= 1
    spare = least_allowance(target, nodes, whole, level, parent_frame.low, last_k_of(target, nodes, parent))
    spare -= remainder(nodes, whole, parent, whole.values[parent_frame.constraints])
    classes = nodes.classes[parent]
    gain = whole.gain
    dropped = int64(0)
    height = first
    for i in range(first, refuted + 1):
        sibling: StackedMove = pending[i]
        gained = 0
        begin, end = block_range(layout, nodes.ends[parent], sibling.subject, sibling.block)
        for row in nodes.order[parent, begin:end]:
            gained += gain[classes[row]]
            if gained >= spare:
                break
        if gained < spare:
            stack.dropped_blocks[dropped] = sibling.block
            dropped += 1
            if i == refuted:
                # The one step covers this block too, so its own steps can go.
                counters.written = text_before
        elif i < refuted:
            pending[height].block = sibling.block
            height += 1
    counters.dropped_siblings += refuted - height
    counters.pending = height
    if dropped:
        write_drop(stack, nodes, whole, parent, dropped)
