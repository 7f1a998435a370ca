"""The depth-first branch and bound: take a move, bound the node, and either refute it or branch."""

import math
from typing import NamedTuple

from hdsolve._jit.kernels import Array, inner_kernel, int64, lean_kernel
from hdsolve._jit.reference import refer
from hdsolve.haystack.search.arrays import (
    ABOVE,
    ASSUME,
    CASES,
    FIRST_CLASS,
    GROWTH,
    UPTO,
    WITH,
    WITHOUT,
    BranchingArrays,
    DescentCounters,
    DescentStack,
    DescentWorkspace,
    NodeArrays,
    NodeFrame,
    NodeSimplex,
    StackedMove,
    WholeMultipliers,
)
from hdsolve.haystack.search.branching import NO_QUERY, TOLERANCE, NodeSolution, choose_query, read_solution
from hdsolve.haystack.search.layout import BlockLayout, block_range
from hdsolve.haystack.search.moves import inherit, make_move, open_root, sort_rows, update_classes
from hdsolve.haystack.search.multipliers import (
    allowance,
    least_allowance,
    remainder,
    round_duals,
    take_most_forced,
)
from hdsolve.haystack.search.node_lp import solve_lp
from hdsolve.haystack.search.steps import write_bound, write_drop, write_move
from hdsolve.haystack.search.target import TargetBound, last_possible_k, needed_size

# How a slice of the search ends, or a branching.
GOES_ON = 0
WITNESS = 1  # The node on top of the stack holds a better witness.
UNDECIDED = 2  # Floats can neither refute that node nor branch on it.

# The ways to refute a node's least k, in the order in which they are tried.
_ALL_K_STOPPING_EARLY = 0
_ALL_K_TO_THE_END = 1
_THIS_K_ALONE = 2

_NO_ROW = -1


class SliceLimits(NamedTuple):
    """When `descend` returns, if moves are still pending."""

    work: int
    branchings: int


class DescentSwitches(NamedTuple):
    """The switches of `HaystackParameters` that kernels read."""

    all_k: bool
    siblings: bool
    shortlist: bool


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
        is_at_limit = counters.work > limits.work or counters.branchings >= limits.branchings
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
        counters.nodes += 1
        counters.work += 300 + kept + (frame.columns + 32) * (frame.constraints + 8) // 2

        if _refute(target, switches, nodes, lp, whole, stack, level):
            if move.kind == ASSUME and switches.siblings:
                _drop_siblings(layout, target, nodes, whole, stack, level, text_before)
            continue
        update_classes(nodes, level - 1, level, move, kept)
        outcome = _branch(layout, banned, target, switches, nodes, lp, space.branching, stack, level)
        if outcome != GOES_ON:
            counters.pending = top + 1
            counters.written = text_before
            return outcome
    return GOES_ON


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
    growth = max(0, _last_k(target, nodes, root) - low)
    solve_lp(target, nodes, lp, root, growth, -math.inf)


@inner_kernel
def _last_k(target: TargetBound, nodes: NodeArrays, level: int) -> int:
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
def _refute(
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
    last = _last_k(target, nodes, level)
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
def _drop_siblings(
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
    spare = least_allowance(target, nodes, whole, level, parent_frame.low, _last_k(target, nodes, parent))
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


@inner_kernel
def _push(stack: DescentStack, level: int, kind: int, subject: int) -> None:
    """Stack a move to a child of the node at `level`."""
    counters: DescentCounters = stack.counters[0]
    move: StackedMove = stack.pending[counters.pending]
    move.level = level + 1
    move.kind = kind
    move.subject = subject
    move.block = 0
    counters.pending += 1


@inner_kernel
def _branch(
    layout: BlockLayout,
    banned: Array,
    target: TargetBound,
    switches: DescentSwitches,
    nodes: NodeArrays,
    lp: NodeSimplex,
    branching: BranchingArrays,
    stack: DescentStack,
    level: int,
) -> int:
    """Branch on a violated query, if there is one."""
    counters: DescentCounters = stack.counters[0]
    solution = read_solution(layout, nodes, lp, branching, level)
    depth = nodes.frames[level].constraints
    query = choose_query(layout, banned, target, branching, solution, depth, switches.shortlist, counters)
    work_per_query = 64 + solution.heavy if query == NO_QUERY else 16
    counters.branchings += 1
    counters.work += 2000 + 8 * len(layout.shuffled) + len(layout.codes) * work_per_query
    for assumed in nodes.queries[:depth]:
        if query == assumed:
            # Only a failure of the floats can violate it. Branching on something else always makes progress.
            query = NO_QUERY
    if query != NO_QUERY:
        _push_blocks(layout, banned, nodes, branching, stack, level, query)
        return GOES_ON
    counters.unviolated_nodes += 1
    if target.fractional:
        return UNDECIDED
    return _branch_on_k_or_row(target, nodes, branching, stack, level, solution)


@inner_kernel
def _branch_on_k_or_row(
    target: TargetBound,
    nodes: NodeArrays,
    branching: BranchingArrays,
    stack: DescentStack,
    level: int,
    solution: NodeSolution,
) -> int:
    """A solution that violates no query is a witness if it is whole. Otherwise halve the range of k, or fix a row."""
    chosen_row = _NO_ROW
    largest_share = 0.0
    for i in range(solution.support):
        if largest_share < branching.support_share[i] < 1:
            chosen_row = branching.support[i]
            largest_share = branching.support_share[i]
    if chosen_row == _NO_ROW and solution.support >= needed_size(target, _whole_k(target, solution)):
        stack.counters[0].witness_size = solution.support
        return WITNESS

    low = nodes.frames[level].low
    last = _last_k(target, nodes, level)
    if low < last:
        middle = min(last - 1, (low + int(solution.k)) // 2)
        _push(stack, level, int64(ABOVE), middle)
        _push(stack, level, int64(UPTO), middle)
        return GOES_ON

    if chosen_row == _NO_ROW:
        for row in range(nodes.classes.shape[1]):
            if nodes.classes[level, row] >= FIRST_CLASS:
                chosen_row = row
    if chosen_row == _NO_ROW:
        return UNDECIDED
    _push(stack, level, int64(WITHOUT), int64(chosen_row))
    _push(stack, level, int64(WITH), int64(chosen_row))
    return GOES_ON


@inner_kernel
def _whole_k(target: TargetBound, solution: NodeSolution) -> int:
    """A k at which a whole solution keeps within every capacity. Those of a size are not whole until it is."""
    if target.by_size:
        return math.ceil(solution.k - TOLERANCE)
    return int(solution.k + TOLERANCE)


@inner_kernel
def _push_blocks(
    layout: BlockLayout,
    banned: Array,
    nodes: NodeArrays,
    branching: BranchingArrays,
    stack: DescentStack,
    level: int,
    query: int,
) -> None:
    """One child for each block that is not banned, the heaviest on top, by an insertion sort."""
    counters: DescentCounters = stack.counters[0]
    sort_rows(layout, nodes, level, query)
    _push(stack, level, int64(CASES), query)
    first = counters.pending
    classes = nodes.classes[level]
    weights = stack.block_weights
    for block in range(layout.start[query + 1] - layout.start[query]):
        if banned[layout.start[query] + block]:
            continue
        weight = 0.0
        begin, end = block_range(layout, nodes.ends[level], query, block)
        for row in nodes.order[level, begin:end]:
            weight += branching.weight[classes[row]]
        place = counters.pending - first
        _push(stack, level, int64(ASSUME), query)
        while place > 0 and weights[place - 1] > weight:
            weights[place] = weights[place - 1]
            stack.pending[first + place].block = stack.pending[first + place - 1].block
            place -= 1
        weights[place] = weight
        stack.pending[first + place].block = block
