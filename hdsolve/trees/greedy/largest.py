"""The greedy rule of the haystack paper: ask the query that is sure to remove the most rows for its cost.

At equal costs that is the query whose largest surviving block is smallest. Ties go to the query that finishes
the most live rows, then to the first column; on Mastermind that is Knuth's strategy. Under `identify`, only blocks
that still hold two labels count. A query that was asked is not sure to remove any row, so none is asked twice.

A query removes no more rows from a subset than from the set, so its last scan often rules it out unseen. That
is Minoux's lazy evaluation, and keeps deep, thin trees quadratic instead of cubic.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hdsolve._jit.instructions import lowest_bit
from hdsolve._jit.kernels import Array, inner_kernel, int64, lean_kernel, record_type
from hdsolve._jit.reference import refer
from hdsolve.model.partition import Partition, is_done, new_partition, partition, set_mask, spread
from hdsolve.model.plan import Strategy
from hdsolve.model.problem import Problem
from hdsolve.model.rules import FINISHED, Game
from hdsolve.runtime.budget import Budget
from hdsolve.trees.greedy.growing import FEW_ROWS, SLICE_CELLS, OpenSet, is_certain_on, require_plan_size

_NO_QUERY = -1
_MIXED = -1


class _WaitingSet:
    """The rows `rows[start:stop]`, which have answered `depth` queries at a cost of `spent`."""

    start: int
    stop: int
    depth: int
    spent: int
    free: int  # When this set's turn comes, no waiting set lies in `rows[free:]`.


class _Scan:
    """A query's last scan: of `rows[start:stop]`, it is sure to remove at most `removed` rows."""

    start: int
    stop: int
    removed: int


class _Totals:
    waiting_sets: int
    plan_length: int
    depth: int
    worst_cost: int


class _GreedyState(NamedTuple):
    game: Game
    by_row: Array
    finished_counts: Array
    widest_cell: int
    rows: Array  # Every waiting set is a range of this, in ascending order.
    waiting: Array  # A stack of _WaitingSet.
    scans: Array  # A _Scan for each query.
    is_barred: Array  # For each query and each guess, whether it must not be asked.
    blocks: Partition
    block_sizes: Array  # By code. It is all 0 between scans.
    block_labels: Array  # By code: the block's one label, or _MIXED.
    plan: Array
    totals: Array  # One _Totals.


def grow_by_largest(
    problem: Problem, stack: Sequence[OpenSet], budget: Budget, first: int | None, hurry: bool
) -> Strategy:
    """The plans of the sets of a stack, the last set's first. In a hurry, or once time is up, any useful query does."""
    state = _new_state(problem, stack)
    totals = state.totals[0]
    while not _grow(state, _NO_QUERY if first is None else first, hurry):
        hurry = hurry or budget.spent()
        if not problem.rules.certain_cells:
            require_plan_size(problem, int(totals["plan_length"]))
            state = _with_room(state)
    return Strategy(
        plan=state.plan[: totals["plan_length"]].copy(),
        depth=int(totals["depth"]),
        worst_cost=int(totals["worst_cost"]),
        greedy=not hurry,
    )


def query_by_largest(problem: Problem, open_set: OpenSet) -> int | None:
    """The rule's choice among the queries and guesses outside `asked`. None if none is sure to remove a row."""
    state = _new_state(problem, [open_set])
    state.is_barred[list(open_set.asked)] = True
    query = _choose_from_python(state, 0, len(open_set.rows), False)
    return None if query == _NO_QUERY else query


def _new_state(problem: Problem, stack: Sequence[OpenSet]) -> _GreedyState:
    last_code = int(problem.responses.max())
    state = _GreedyState(
        game=problem.game,
        by_row=problem.by_row,
        finished_counts=problem.finished_counts,
        widest_cell=problem.widest_cell,
        rows=np.concatenate([each.rows for each in stack]),
        waiting=np.zeros(problem.rows + len(stack), record_type(_WaitingSet)),
        scans=np.zeros(problem.queries, record_type(_Scan)),
        is_barred=np.zeros(problem.queries_and_guesses, bool),
        blocks=new_partition(problem.rows, last_code),
        block_sizes=np.zeros(last_code + 1, np.int64),
        block_labels=np.zeros(last_code + 1, np.int64),
        plan=np.empty(2 * problem.rows + 1, np.int32),
        totals=np.zeros(1, record_type(_Totals)),
    )
    sizes = [len(each.rows) for each in stack]
    waiting = state.waiting[: len(stack)]
    waiting["stop"] = np.cumsum(sizes)
    waiting["start"] = waiting["stop"] - sizes
    waiting["depth"] = [each.depth for each in stack]
    waiting["spent"] = [each.spent for each in stack]
    waiting["free"] = len(state.rows)
    state.totals[0]["waiting_sets"] = len(stack)
    return state if problem.rules.certain_cells else _with_room(state)


def _with_room(state: _GreedyState) -> _GreedyState:
    """The state with arrays that pass `_has_room`. Uncertain cells copy rows, so no size is known beforehand."""
    totals = state.totals[0]
    top = state.waiting[totals["waiting_sets"] - 1]
    return state._replace(
        rows=_at_least(state.rows, top["free"] + (top["stop"] - top["start"]) * state.widest_cell),
        waiting=_at_least(state.waiting, totals["waiting_sets"] + len(state.block_sizes)),
        plan=_at_least(state.plan, totals["plan_length"] + 1),
    )


def _at_least(array: Array, length: int) -> Array:
    return array if len(array) >= length else np.resize(array, 2 * length)


@inner_kernel
def _has_room(state: _GreedyState) -> bool:
    """Whether the next set can be split."""
    totals: _Totals = state.totals[0]
    top: _WaitingSet = state.waiting[totals.waiting_sets - 1]
    return (
        len(state.rows) >= top.free + (top.stop - top.start) * state.widest_cell
        and len(state.waiting) >= totals.waiting_sets + len(state.block_sizes)
        and len(state.plan) > totals.plan_length
    )


@lean_kernel
def _grow(state: _GreedyState, first: int, hurry: bool) -> bool:
    """Extend the plan for a slice of time, or until an array is full; return whether it is complete."""
    state = refer(state)
    game = state.game
    totals: _Totals = state.totals[0]
    cells = 0
    while totals.waiting_sets and cells < SLICE_CELLS and (game.rules.certain_cells or _has_room(state)):
        totals.waiting_sets -= 1
        top: _WaitingSet = state.waiting[totals.waiting_sets]
        if is_done(game, state.rows[top.start : top.stop]):
            continue
        query = first
        if top.depth > 0 or first == _NO_QUERY:
            query = _choose(state, top.start, top.stop, hurry)
        cells += (top.stop - top.start) * len(game.codes)
        _ask(state, query)
    return totals.waiting_sets == 0


@lean_kernel
def _choose_from_python(state: _GreedyState, start: int, stop: int, hurry: bool) -> int:
    return _choose(refer(state), start, stop, hurry)


@inner_kernel
def _ask(state: _GreedyState, query: int) -> None:
    """Ask a query of the set that was just taken off the stack, and stack its blocks in its place."""
    game = state.game
    totals: _Totals = state.totals[0]
    top: _WaitingSet = state.waiting[totals.waiting_sets]
    start = top.start
    free = top.free
    depth = top.depth + 1
    spent = top.spent + game.costs[query]
    rows = state.rows[start : top.stop]
    state.plan[totals.plan_length] = query
    totals.plan_length += 1
    totals.depth = max(totals.depth, depth)
    totals.worst_cost = max(totals.worst_cost, spent)

    starts = state.blocks.starts
    if is_certain_on(game, query, rows):
        last_code = partition(game, query, rows, state.blocks)
    else:
        _forget_scans(state, free)
        last_code = spread(game, query, rows, state.rows[free:], state.blocks)
        start = free
        free += starts[last_code + 1]
    # The blocks are stacked last first, so that the plan has them in the order of their codes.
    for code in range(last_code, FINISHED, -1):
        if starts[code] < starts[code + 1]:
            block: _WaitingSet = state.waiting[totals.waiting_sets]
            block.start = start + starts[code]
            block.stop = start + starts[code + 1]
            block.depth = depth
            block.spent = spent
            block.free = free
            totals.waiting_sets += 1


@inner_kernel
def _forget_scans(state: _GreedyState, free: int) -> None:
    """Other rows are about to take the place of `rows[free:]`."""
    for query in range(len(state.scans)):
        scan: _Scan = state.scans[query]
        if scan.stop > free:
            scan.stop = 0


@inner_kernel
def _choose(state: _GreedyState, start: int, stop: int, hurry: bool) -> int:
    """Greedy's query for `rows[start:stop]`.

    In a hurry it is the first one found that is of any use and copies no row, since copies make more work.
    """
    game = state.game
    rules = game.rules
    queries = len(game.codes)
    size = stop - start
    best = _NO_QUERY
    best_largest = size
    best_finished = 0
    best_cost = 1
    guessed = start
    while rules.has_guesses and guessed < stop and state.is_barred[queries + state.rows[guessed]]:
        guessed += 1
    if rules.has_guesses and guessed < stop:
        best = queries + state.rows[guessed]
        best_largest = size - 1
        best_finished = 1
        best_cost = game.costs[best]
        if hurry:
            return int64(best)
    # Neighbouring queries tend to be useless together, so a hurried scan starts somewhere new each time.
    shift = (7919 * start + 104729 * stop) % queries if hurry else 0
    for place in range(shift, shift + queries):
        query = place if place < queries else place - queries
        # To match the best query, this one's largest block may have `allowed` rows. That ties if `is_tie`.
        allowed = best_largest
        is_tie = True
        if not rules.unit_cost:
            # The limits on rows and on costs keep this product within a word.
            worth = (size - best_largest) * game.costs[query]
            allowed = size - (worth + best_cost - 1) // best_cost
            is_tie = worth % best_cost == 0
        at_least = _largest_block_at_least(state, query, start, stop)
        if at_least == size or at_least > allowed:
            continue
        if is_tie and at_least == allowed and state.finished_counts[query] <= best_finished:
            continue
        if state.is_barred[query]:
            continue
        if rules.certain_cells or is_certain_on(game, query, state.rows[start:stop]):
            largest, finished = _scan(state, query, start, stop, allowed)
        else:
            largest = _scan_uncertain(state, query, start, stop)
            finished = 0
        if largest > allowed or (is_tie and largest == allowed and finished <= best_finished):
            continue
        best = query
        best_largest = largest
        best_finished = finished
        best_cost = game.costs[query]
        unbeatable = best_cost == 1 and largest == 0 and (rules.stops_at_one_label or finished == size)
        if unbeatable or (hurry and is_certain_on(game, query, state.rows[start:stop])):
            break
    return best


@inner_kernel
def _largest_block_at_least(state: _GreedyState, query: int, start: int, stop: int) -> int:
    """A lower bound on a query's largest block. Shared labels allow none from a scan: a block may turn pure."""
    rules = state.game.rules
    scan: _Scan = state.scans[query]
    size = stop - start
    if not rules.shared_labels and scan.start <= start and stop <= scan.stop and size - scan.removed > 1:
        return size - scan.removed
    if not rules.stops_at_one_label and size > state.finished_counts[query]:
        return 1
    return 0


@inner_kernel
def _scan(state: _GreedyState, query: int, start: int, stop: int, enough: int) -> tuple[int, int]:
    """A query's largest block that is not done, and the rows it finishes. It stops at a block above `enough`."""
    game = state.game
    sizes = state.block_sizes
    column = state.by_row[:, query] if stop - start <= FEW_ROWS else game.codes[query]
    stops_at_one_label = game.rules.stops_at_one_label
    largest = 0
    end = start
    while end < stop and largest <= enough:
        row = state.rows[end]
        code = column[row]
        sizes[code] += 1
        is_open = code != FINISHED
        if stops_at_one_label:
            is_open = sizes[code] > 1 and state.block_labels[code] != game.labels[row]
            state.block_labels[code] = _MIXED if is_open else game.labels[row]
        if is_open:
            largest = max(largest, sizes[code])
        end += 1
    finished = sizes[FINISHED]
    scan: _Scan = state.scans[query]
    scan.start = start
    scan.stop = stop
    scan.removed = stop - start - largest
    if game.responses[query] < end - start:
        for code in range(game.responses[query] + 1):
            sizes[code] = 0
    else:
        for i in range(start, end):
            sizes[column[state.rows[i]]] = 0
    return int64(largest), int64(finished)


@inner_kernel
def _scan_uncertain(state: _GreedyState, query: int, start: int, stop: int) -> int:
    """As `_scan`, for a query that has an uncertain cell among these rows, and so finishes none."""
    game = state.game
    largest = 0
    for row in state.rows[start:stop]:
        code = int64(game.codes[query, row])
        if code <= game.responses[query]:
            largest = max(largest, _add_to_block(state, code, row))
            continue
        mask = set_mask(game, query, code)
        while mask:
            largest = max(largest, _add_to_block(state, lowest_bit(mask) + 1, row))
            mask &= mask - np.uint64(1)
    scan: _Scan = state.scans[query]
    scan.start = start
    scan.stop = stop
    scan.removed = stop - start - largest
    for code in range(game.responses[query] + 1):
        state.block_sizes[code] = 0
    return largest


@inner_kernel
def _add_to_block(state: _GreedyState, code: int, row: int) -> int:
    """Return the block's new size, or 0 while it has one label under `identify`."""
    state.block_sizes[code] += 1
    if state.game.rules.stops_at_one_label:
        label = state.game.labels[row]
        if state.block_sizes[code] == 1 or state.block_labels[code] == label:
            state.block_labels[code] = label
            return 0
        state.block_labels[code] = _MIXED
    return int64(state.block_sizes[code])
