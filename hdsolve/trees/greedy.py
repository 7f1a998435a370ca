"""The greedy strategy of the haystack paper: ask the query whose largest surviving block is smallest.

Ties go to the query that finishes the most live rows, then to the first column; on Mastermind that is Knuth's
strategy. Under `identify`, only blocks that still hold two labels count.

A query removes no more rows from a subset than from the set, so its last scan often rules it out unseen. That
is Minoux's lazy evaluation, and keeps deep, thin trees quadratic instead of cubic.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel, int64, lean_kernel, record_type
from hdsolve.model.partition import Partition, is_done, new_partition, partition
from hdsolve.model.plan import Strategy
from hdsolve.model.problem import Problem
from hdsolve.model.rules import FINISHED, Game
from hdsolve.runtime.budget import Budget
from hdsolve.trees.task import Task

GREEDY_RULES = ("largest", "expected", "parts", "entropy")
GreedyRule = str | Callable[[Any], Any]

_SLICE_CELLS = 20_000_000
# So few rows stay in the processor's cache from one query to the next, where whole columns would not.
_FEW_ROWS = 128
_NO_QUERY = -1
_MIXED = -1


class _WaitingSet:
    """The rows `rows[start:stop]`, which have answered `depth` queries."""

    start: int
    stop: int
    depth: int


class _Scan:
    """A query's last scan: of `rows[start:stop]`, it is sure to remove at most `removed` rows."""

    start: int
    stop: int
    removed: int


class _Totals:
    waiting_sets: int
    plan_length: int
    depth: int


class _GreedyState(NamedTuple):
    game: Game
    by_row: Array
    finished_counts: Array
    rows: Array  # Every waiting set is a range of this, in ascending order.
    waiting: Array  # A stack of _WaitingSet.
    scans: Array  # A _Scan for each query.
    blocks: Partition
    block_sizes: Array  # By code. It is all 0 between scans.
    block_labels: Array  # By code: the block's one label, or _MIXED.
    plan: Array
    totals: Array  # One _Totals.


def greedy_strategy(
    problem: Problem,
    budget: Budget | None = None,
    first: int | None = None,
    *,
    rule: GreedyRule = "largest",
    weights: Sequence[int] | None = None,
) -> Strategy:
    """Greedy's plan, which starts with the query `first` if one is given. Answers must be exact."""
    budget = budget or Budget()
    if not (problem.rules.unit_cost and problem.rules.certain_cells):
        return _priced_strategy(problem, first)
    state = _new_state(problem)
    # A table that takes one slice gets the real strategy even when the time is up.
    hurry = problem.codes.size > _SLICE_CELLS and budget.spent()
    while not _grow(state, _NO_QUERY if first is None else first, hurry):
        hurry = budget.spent()
    totals = state.totals[0]
    depth = int(totals["depth"])
    return Strategy(state.plan[: totals["plan_length"]].copy(), depth, worst_cost=depth, greedy=not hurry)


def greedy_plans(task: Task, budget: Budget | None = None) -> list[Array]:
    """The different plans of the built-in rules, `largest` first. They may be deeper than the task's cap."""
    return [greedy_strategy(task.problem, budget, task.first).plan]


def _priced_strategy(problem: Problem, first: int | None) -> Strategy:
    def merit(query: int, rows: Array) -> tuple[Fraction, int]:
        finished, blocks = problem.partition(query, rows)
        if problem.rules.stops_at_one_label:
            blocks = [block for block in blocks if len(set(problem.labels[block].tolist())) > 1]
        removed = len(rows) - max(map(len, blocks), default=0)
        return Fraction(removed, int(problem.costs[query])), len(finished)

    plan: list[int] = []
    deepest = 0
    dearest = 0
    waiting = [(np.arange(problem.rows), 0, 0)]
    while waiting:
        rows, depth, spent = waiting.pop()
        deepest = max(deepest, depth)
        dearest = max(dearest, spent)
        if problem.is_done(rows):
            continue
        guesses = [problem.queries + int(rows[0])] if problem.rules.has_guesses else []
        query = max([*guesses, *range(problem.queries)], key=partial(merit, rows=rows))
        if first is not None and not plan:
            query = first
        plan.append(query)
        spent += int(problem.costs[query])
        waiting += [(block, depth + 1, spent) for block in reversed(problem.split(query, rows) or [rows[:0]])]
    return Strategy(np.array(plan, np.int32), deepest, worst_cost=dearest, greedy=True)


def _new_state(problem: Problem) -> _GreedyState:
    last_code = int(problem.responses.max())
    state = _GreedyState(
        game=problem.game,
        by_row=problem.by_row,
        finished_counts=problem.finished_counts,
        rows=np.arange(problem.rows),
        waiting=np.zeros(problem.rows + 1, record_type(_WaitingSet)),
        scans=np.zeros(problem.queries, record_type(_Scan)),
        blocks=new_partition(problem.rows, last_code),
        block_sizes=np.zeros(last_code + 1, np.int64),
        block_labels=np.zeros(last_code + 1, np.int64),
        plan=np.empty(2 * problem.rows + 1, np.int32),
        totals=np.zeros(1, record_type(_Totals)),
    )
    state.waiting[0]["stop"] = problem.rows
    state.totals[0]["waiting_sets"] = 1
    return state


@lean_kernel
def _grow(state: _GreedyState, first: int, hurry: bool) -> bool:
    """Extend the plan for a slice of time; return whether it is complete."""
    totals: _Totals = state.totals[0]
    cells = 0
    while totals.waiting_sets and cells < _SLICE_CELLS:
        totals.waiting_sets -= 1
        top: _WaitingSet = state.waiting[totals.waiting_sets]
        start = top.start
        depth = top.depth
        rows = state.rows[start : top.stop]
        if is_done(state.game, rows):
            continue
        query = first
        if depth > 0 or first == _NO_QUERY:
            query = _choose(state, start, top.stop, hurry)
        state.plan[totals.plan_length] = query
        totals.plan_length += 1
        totals.depth = max(totals.depth, depth + 1)
        cells += len(rows) * len(state.game.codes)
        # The blocks are stacked last first, so that the plan has them in the order of their codes.
        starts = state.blocks.starts
        for code in range(partition(state.game, query, rows, state.blocks), FINISHED, -1):
            if starts[code] < starts[code + 1]:
                block: _WaitingSet = state.waiting[totals.waiting_sets]
                block.start = start + starts[code]
                block.stop = start + starts[code + 1]
                block.depth = depth + 1
                totals.waiting_sets += 1
    return totals.waiting_sets == 0


@inner_kernel
def _choose(state: _GreedyState, start: int, stop: int, hurry: bool) -> int:
    """Greedy's query for `rows[start:stop]`; in a hurry, the first one found that is of any use."""
    rules = state.game.rules
    queries = len(state.game.codes)
    size = stop - start
    best = _NO_QUERY
    best_largest = size
    best_finished = 0
    if rules.has_guesses:
        best = queries + state.rows[start]
        best_largest = size - 1
        best_finished = 1
    # Neighbouring queries tend to be useless together, so a hurried scan starts somewhere new each time.
    shift = (7919 * start + 104729 * stop) % queries if hurry else 0
    for place in range(shift, shift + queries):
        unbeatable = best_largest == 0 and (rules.stops_at_one_label or best_finished == size)
        if best != _NO_QUERY and (hurry or unbeatable):
            break
        query = place if place < queries else place - queries
        at_least = _largest_block_at_least(state, query, start, stop)
        if at_least == size or at_least > best_largest:
            continue
        if at_least == best_largest and state.finished_counts[query] <= best_finished:
            continue
        largest, finished = _scan(state, query, start, stop, best_largest)
        if largest < best_largest or (largest == best_largest and finished > best_finished):
            best = query
            best_largest = largest
            best_finished = finished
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
    column = state.by_row[:, query] if stop - start <= _FEW_ROWS else game.codes[query]
    largest = 0
    end = start
    while end < stop and largest <= enough:
        row = state.rows[end]
        code = column[row]
        sizes[code] += 1
        is_open = code != FINISHED
        if game.rules.stops_at_one_label:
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
