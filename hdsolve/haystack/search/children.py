"""Stacking the children of a node that is not refuted: the blocks of a query, two ranges of k, or a row in and out."""

import math

from hdsolve._jit.kernels import Array, inner_kernel, int64
from hdsolve.haystack.search.arrays import (
    ABOVE,
    ASSUME,
    CASES,
    FIRST_CLASS,
    UPTO,
    WITH,
    WITHOUT,
    BranchingArrays,
    DescentCounters,
    DescentStack,
    DescentSwitches,
    NodeArrays,
    NodeSimplex,
    StackedMove,
)
from hdsolve.haystack.search.branching import NO_QUERY, TOLERANCE, NodeSolution, choose_query, read_solution
from hdsolve.haystack.search.layout import BlockLayout, block_range
from hdsolve.haystack.search.moves import sort_rows
from hdsolve.haystack.search.refuting import last_k_of
from hdsolve.haystack.search.target import TargetBound, needed_size

# How a slice of the search ends, or a branching.
GOES_ON = 0
WITNESS = 1  # The node on top of the stack holds a better witness.
UNDECIDED = 2  # Floats can neither refute that node nor branch on it.

_NO_ROW = -1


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
def branch(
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
    query = choose_query(
        layout, banned, target, nodes, branching, solution, depth, switches.shortlist, counters
    )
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
    return _branch_on_k_or_row(target, nodes, lp, branching, stack, level, solution)


@inner_kernel
def _branch_on_k_or_row(
    target: TargetBound,
    nodes: NodeArrays,
    lp: NodeSimplex,
    branching: BranchingArrays,
    stack: DescentStack,
    level: int,
    solution: NodeSolution,
) -> int:
    """A solution that violates no query is a witness if it is whole. Otherwise halve the range of k, or fix a row."""
    chosen_row = _choose_row(nodes, lp, branching, level, solution)
    if chosen_row == _NO_ROW and solution.support >= needed_size(target, _whole_k(target, solution)):
        stack.counters[0].witness_size = solution.support
        return WITNESS

    low = nodes.frames[level].low
    last = last_k_of(target, nodes, level)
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
def _choose_row(
    nodes: NodeArrays, lp: NodeSimplex, branching: BranchingArrays, level: int, solution: NodeSolution
) -> int:
    """A row that the solution takes in part, or _NO_ROW.

    Forcing a row in or out lowers the LP by about the distance that its share moves, over the length of its row of
    the basis's inverse. That is the measure of steepest-edge pricing. The best row is far from both 0 and 1 by it.
    """
    constraints = nodes.frames[level].constraints
    best_column = -1
    best_score = 0.0
    for i in range(constraints):
        column = lp.basis[level, i]
        if column < FIRST_CLASS or nodes.width[level, column] == 0:
            continue
        share = branching.share[column]
        norm = 0.0
        for j in range(constraints):
            norm += lp.inverse[level, i, j] ** 2
        score = share * (1 - share) / math.sqrt(norm)
        if score > best_score:
            best_column = column
            best_score = score
    for row in branching.support[: solution.support]:
        if nodes.classes[level, row] == best_column:
            return int64(row)
    return _NO_ROW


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
