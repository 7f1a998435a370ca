"""The depth-first search: take a move, bound the node, and either refute it or branch."""

import math
from typing import NamedTuple

from hdsolve._jit.kernels import Array, inner_kernel, int64, lean_kernel
from hdsolve._jit.reference import refer
from hdsolve.haystack.search.branching import TOLERANCE, choose_query, read_solution
from hdsolve.haystack.search.lines import write_bound, write_drop, write_move
from hdsolve.haystack.search.lp import solve
from hdsolve.haystack.search.moves import (
    block_range,
    inherit,
    make_move,
    open_root,
    settle_classes,
    sort_rows,
)
from hdsolve.haystack.search.multipliers import allowance, least_allowance, overload, remainder, round_duals
from hdsolve.haystack.search.state import (
    ABOVE,
    ASSUME,
    BRANCHES,
    CASES,
    CLASSES,
    CONSTRAINTS,
    FIRST_CLASS,
    FOUND,
    GROWTH,
    HIGH,
    LOW,
    NODES,
    PENDING,
    SPLITS,
    UPTO,
    WITH,
    WITHOUT,
    WORK,
    WRITTEN,
    Choice,
    Layout,
    Multipliers,
    Nodes,
    Simplex,
    Stack,
    Target,
    Workspace,
)

# Why the search returned.
PAUSED, WITNESS, UNDECIDED = range(3)


class Orders(NamedTuple):
    """How much work to do, how many branchings at most, and which techniques to use."""

    work: int
    branches: int
    siblings: bool
    shortlist: bool
    all_k: bool


@lean_kernel
def descend(
    layout: Layout, banned: Array, target: Target, orders: Orders, path: Array, space: Workspace
) -> int:
    """Replay `path` as level 0, then refute the pending moves until none is left or the orders say to stop.

    A node that holds a witness, or that floats cannot decide, goes back on the stack.
    """
    layout, space = refer(layout), refer(space)
    nodes, lp, whole, choice, stack = space.nodes, space.simplex, space.multipliers, space.choice, space.stack
    counters, levels = stack.counters, len(stack.path)
    _replay(layout, target, path, nodes, lp, stack)
    margin = len(stack.text) // 4
    while counters[PENDING]:
        top = counters[PENDING] - 1
        level, entry = stack.pending[top, 0], stack.pending[top, 1:]
        if entry[0] == CASES:
            write_move(stack, entry)
            counters[PENDING] = top
            continue
        tired = counters[WORK] + lp.work[0] > orders.work or counters[BRANCHES] >= orders.branches
        if (tired and counters[NODES]) or level == levels or counters[WRITTEN] > 3 * margin:
            break
        counters[PENDING], mark, move = top, counters[WRITTEN], stack.path[level]
        move[0], move[1], move[2] = entry[0], entry[1], entry[2]
        write_move(stack, move)
        inherit(nodes, lp, level)
        kept = make_move(layout, nodes, lp, level - 1, level, move)
        counters[NODES] += 1
        counters[WORK] += (
            300 + kept + (nodes.sizes[level, CLASSES] + 32) * (nodes.sizes[level, CONSTRAINTS] + 8) // 2
        )
        if _refute(target, orders, nodes, lp, whole, stack, level):
            if move[0] == ASSUME and orders.siblings:
                _drop_siblings(layout, target, nodes, whole, stack, level, mark)
            continue
        settle_classes(nodes, level - 1, level, move, kept)
        outcome = _branch(layout, banned, target, orders, nodes, lp, choice, stack, level)
        if outcome != PAUSED:
            counters[PENDING], counters[WRITTEN] = top + 1, mark
            return outcome
    return PAUSED


@inner_kernel
def _replay(layout: Layout, target: Target, path: Array, nodes: Nodes, lp: Simplex, stack: Stack) -> None:
    root, low, high = int64(0), nodes.sizes[0, LOW], nodes.sizes[0, HIGH]
    open_root(nodes, lp, target)
    for move in path:
        if move[0] == ASSUME:
            sort_rows(layout, nodes, root, move[1])
        settle_classes(nodes, root, root, move, make_move(layout, nodes, lp, root, root, move))
    nodes.sizes[0, LOW], nodes.sizes[0, HIGH] = low, high
    first = stack.pending[stack.counters[PENDING] - 1]
    if first[1] == ASSUME:
        sort_rows(layout, nodes, root, first[2])
    solve(nodes, lp, root, target.p / target.q, max(0, _last_k(target, nodes, root) - low), -math.inf)


@inner_kernel
def _last_k(target: Target, nodes: Nodes, level: int) -> int:
    """The largest k of the node's range for which there are more than U·k rows."""
    return int(min(nodes.sizes[level, HIGH], (nodes.classes.shape[1] * target.q - 1) // target.p))


@inner_kernel
def _refute(
    target: Target, orders: Orders, nodes: Nodes, lp: Simplex, whole: Multipliers, stack: Stack, level: int
) -> bool:
    """Raise the node's least k while multipliers refute it. Return whether no k is left."""
    sizes, ratio, last = nodes.sizes[level], target.p / target.q, _last_k(target, nodes, level)
    # Each k is tried in three ways: all k at once, stopping early; the same, to the end; this k alone.
    attempt = 0
    while attempt < 3:
        low = sizes[LOW]
        if overload(nodes, whole, level) <= low <= last:
            alone = attempt == 2 or not orders.all_k
            least = target.p * low // target.q + 1 if alone else (target.p * low + 1) / target.q
            enough = ratio + 1e-8 if target.fractional else least - TOLERANCE
            value = solve(
                nodes, lp, level, ratio, 0 if alone else last - low, -math.inf if attempt == 1 else enough
            )
            if value >= enough:
                # Rounding up to a whole number of rows may yet refute this k alone.
                close = value < ratio * low + 1 - TOLERANCE and low < last and not alone
                attempt = 2 if close else 3
                continue
            round_duals(nodes, lp, whole, target, level)
        rest = remainder(nodes, whole, level, int64(0))
        if rest < least_allowance(whole, target, low, last):
            write_bound(stack, nodes, whole, level, sizes[HIGH])
            return True
        while rest < allowance(whole, target, sizes[LOW]):
            sizes[LOW] += 1
        if sizes[LOW] > low:
            write_bound(stack, nodes, whole, level, sizes[LOW] - 1)
        attempt = 0 if sizes[LOW] > low else 1 if attempt == 0 else 3
        if attempt == 3:
            # Branching needs a solution, and the simplex may have stopped short of one.
            solve(nodes, lp, level, ratio, int64(nodes.width[level, GROWTH]), -math.inf)
    return False


@inner_kernel
def _drop_siblings(
    layout: Layout, target: Target, nodes: Nodes, whole: Multipliers, stack: Stack, level: int, mark: int
) -> None:
    """Try the multipliers that refuted a block on the query's other blocks, and write one step for them all."""
    above, pending, top = level - 1, stack.pending, stack.counters[PENDING]
    first = top
    while first and pending[first - 1, 0] == level and pending[first - 1, 1] == ASSUME:
        first -= 1
    spare = least_allowance(whole, target, nodes.sizes[above, LOW], _last_k(target, nodes, above))
    spare -= remainder(nodes, whole, above, whole.values[nodes.sizes[above, CONSTRAINTS]])
    classes, gain, dropped, count, left = nodes.classes[above], whole.gain, nodes.kept, 0, first
    for i in range(first, top + 1):
        gained = 0
        begin, end = block_range(layout, nodes.ends[above], pending[i, 2], pending[i, 3])
        for f in nodes.order[above, begin:end]:
            gained += gain[classes[f]]
            if gained >= spare:
                break
        if gained < spare:
            dropped[count] = pending[i, 3]
            count += 1
            if i == top:
                stack.counters[WRITTEN] = mark
        elif i < top:
            pending[left, 3] = pending[i, 3]
            left += 1
    stack.counters[PENDING] = left
    if count:
        write_drop(stack, nodes, whole, above, dropped[:count])


@inner_kernel
def _push(stack: Stack, level: int, kind: int, first: int, second: int) -> None:
    entry = stack.pending[stack.counters[PENDING]]
    entry[0], entry[1], entry[2], entry[3] = level + 1, kind, first, second
    stack.counters[PENDING] += 1


@inner_kernel
def _branch(
    layout: Layout,
    banned: Array,
    target: Target,
    orders: Orders,
    nodes: Nodes,
    lp: Simplex,
    choice: Choice,
    stack: Stack,
    level: int,
) -> int:
    """Branch on a violated query, else on k, else on a row."""
    k, support, heavy = read_solution(layout, nodes, lp, choice, level)
    depth = nodes.sizes[level, CONSTRAINTS]
    query = choose_query(layout, banned, choice, k, support, heavy, depth, orders.shortlist)
    stack.counters[BRANCHES] += 1
    stack.counters[WORK] += (
        2000 + 8 * len(layout.shuffled) + len(layout.codes) * (16 if query >= 0 else 64 + heavy)
    )
    for assumed in nodes.queries[:depth]:
        # Only a failure of the floats can violate it. Branching on something else always makes progress.
        query = -1 if query == assumed else query
    if query >= 0:
        _push_blocks(layout, banned, nodes, choice, stack, level, query)
        return PAUSED
    stack.counters[FOUND] = support
    stack.counters[SPLITS] += 1
    if target.fractional:
        return UNDECIDED
    row, largest = -1, 0.0
    for i in range(support):
        if largest < choice.support_share[i] < 1:
            row, largest = choice.support[i], choice.support_share[i]
    if row < 0 and support * target.q > target.p * int(k + TOLERANCE):
        return WITNESS
    low, last = nodes.sizes[level, LOW], _last_k(target, nodes, level)
    if low < last:
        middle = min(last - 1, (low + int(k)) // 2)
        _push(stack, level, ABOVE, middle, middle)
        _push(stack, level, UPTO, middle, middle)
        return PAUSED
    for f in range(len(layout.shuffled) if row < 0 else 0):
        if nodes.classes[level, f] >= FIRST_CLASS:
            row = f
    if row < 0:
        return UNDECIDED
    _push(stack, level, WITHOUT, row, row)
    _push(stack, level, WITH, row, row)
    return PAUSED


@inner_kernel
def _push_blocks(
    layout: Layout, banned: Array, nodes: Nodes, choice: Choice, stack: Stack, level: int, query: int
) -> None:
    """One child for each block that is not banned, the heaviest on top."""
    sort_rows(layout, nodes, level, query)
    _push(stack, level, CASES, query, query)
    first, classes, loads = stack.counters[PENDING], nodes.classes[level], stack.loads
    for block in range(layout.start[query + 1] - layout.start[query]):
        if not banned[layout.start[query] + block]:
            load, at = 0.0, stack.counters[PENDING] - first
            begin, end = block_range(layout, nodes.ends[level], query, block)
            for f in nodes.order[level, begin:end]:
                load += choice.weight[classes[f]]
            _push(stack, level, ASSUME, query, block)
            while at and loads[at - 1] > load:
                loads[at], stack.pending[first + at, 3] = loads[at - 1], stack.pending[first + at - 1, 3]
                at -= 1
            loads[at], stack.pending[first + at, 3] = load, block
