"""The greedy strategy: ask the query whose largest surviving block is smallest.

Ties go to the query that finishes the most live rows, then to the first column. Under `identify`, only blocks
that still hold two labels count.

A query removes no more rows from a subset than from the set, so its last scan often rules it out unseen. That
keeps deep, thin trees quadratic instead of cubic.
"""

from typing import NamedTuple

import numpy as np

from hdsolve.budget import Budget
from hdsolve.jit import Array, inner_kernel, lean_kernel
from hdsolve.problem import FINISHED, Problem

_SLICE_CELLS = 20_000_000
_FEW_ROWS = 128
_MIXED = -1


class Strategy(NamedTuple):
    """A plan and its worst case. `greedy` is false if time ran out and any useful query had to do."""

    plan: Array
    depth: int
    greedy: bool


class _Work(NamedTuple):
    codes: Array
    by_row: Array
    responses: Array
    labels: Array
    guess: bool
    identify: bool
    labelled: bool
    rows: Array  # Every waiting set is a range of this.
    spare: Array
    sizes: Array
    block_labels: Array
    waiting: Array  # (start, stop, depth)
    scans: Array  # For each query, its last scan: (start, stop, most rows removed).
    finishes: Array
    plan: Array
    counters: Array  # Waiting sets, length of the plan, depth.


def greedy_strategy(problem: Problem, budget: Budget | None = None, first: int | None = None) -> Strategy:
    """Greedy's plan, which starts with the query `first` if one is given. Blocks must not overlap."""
    n, widest = problem.rows, int(problem.responses.max()) + 3
    work = _Work(
        problem.codes,
        problem.by_row,
        problem.responses,
        problem.labels,
        problem.goal == "guess",
        problem.goal == "identify",
        problem.table.labels is not None,
        np.arange(n),
        np.empty(n, np.int64),
        np.zeros(widest, np.int64),
        np.zeros(widest, np.int64),
        np.zeros((n + 1, 3), np.int64),
        np.zeros((problem.queries, 3), np.int64),
        finishing_counts(problem),
        np.empty(2 * n + 1, np.int32),
        np.array([1, 0, 0]),
    )
    work.waiting[0, 1] = n
    # A table that takes one slice gets the real strategy even when the time is up.
    hurry = problem.codes.size > _SLICE_CELLS and budget is not None and budget.spent()
    while not _grow(work, -1 if first is None else first, hurry):
        hurry = budget is not None and budget.spent()
    return Strategy(work.plan[: work.counters[1]].copy(), int(work.counters[2]), not hurry)


def finishing_counts(problem: Problem) -> Array:
    """The number of rows that each query finishes."""
    counts = np.empty(problem.queries, np.int64)
    _count_finished(problem.codes, counts)
    return counts


@lean_kernel
def _count_finished(codes: Array, counts: Array) -> None:
    for x in range(len(codes)):
        column, count = codes[x], np.int32(0)
        for f in range(len(column)):
            count = np.int32(count + (column[f] == FINISHED))
        counts[x] = count


@lean_kernel
def _grow(work: _Work, first: int, hurry: bool) -> bool:
    """Extend the plan for a slice of time; return whether it is complete."""
    counters, cells = work.counters, 0
    while counters[0] and cells < _SLICE_CELLS:
        counters[0] -= 1
        top = counters[0]
        start, stop, depth = work.waiting[top, 0], work.waiting[top, 1], work.waiting[top, 2]
        if work.identify and _one_label(work, start, stop):
            continue
        query = first if depth == 0 and first >= 0 else _choose(work, start, stop, hurry)
        work.plan[counters[1]] = query
        counters[1] += 1
        counters[2] = max(counters[2], depth + 1)
        _push_blocks(work, query, start, stop, depth + 1)
        cells += (stop - start) * len(work.codes)
    return bool(counters[0] == 0)


@inner_kernel
def _one_label(work: _Work, start: int, stop: int) -> bool:
    i = start
    while i < stop and work.labels[work.rows[i]] == work.labels[work.rows[start]]:
        i += 1
    return i == stop


@inner_kernel
def _choose(work: _Work, start: int, stop: int, hurry: bool) -> int:
    size, sizes, block_labels, scans = stop - start, work.sizes, work.block_labels, work.scans
    best, best_largest, best_finished, finishes = -1, size, 0, work.finishes
    if work.guess:
        # The rows of a set stay in ascending order, so this is the first useful guess.
        best, best_largest, best_finished = len(work.codes) + work.rows[start], size - 1, 1
    # Neighbouring queries tend to be useless together, so a hurried scan starts somewhere new each time.
    m = len(work.codes)
    shift = (7919 * start + 104729 * stop) % m if hurry else 0
    for place in range(shift, shift + m):
        x = place if place < m else place - m
        if best >= 0 and (hurry or (best_largest == 0 and (work.identify or best_finished == size))):
            break
        floor = _floor(work, x, start, stop)
        if floor == size or floor > best_largest or (floor == best_largest and finishes[x] <= best_finished):
            continue
        # A few rows stay in the cache from one query to the next; whole columns do not.
        column = work.by_row[:, x] if size <= _FEW_ROWS else work.codes[x]
        largest, i = 0, start
        while i < stop and largest <= best_largest:
            row = work.rows[i]
            code = column[row]
            sizes[code] += 1
            if work.identify:
                same = sizes[code] == 1 or block_labels[code] == work.labels[row]
                block_labels[code] = work.labels[row] if same else _MIXED
            if code != FINISHED and (not work.identify or block_labels[code] == _MIXED):
                largest = max(largest, sizes[code])
            i += 1
        if largest < best_largest or (largest == best_largest and sizes[FINISHED] > best_finished):
            best, best_largest, best_finished = x, largest, sizes[FINISHED]
        scans[x, 0], scans[x, 1], scans[x, 2] = start, stop, size - largest
        if work.responses[x] < i - start:
            for code in range(work.responses[x] + 1):
                sizes[code] = 0
        else:
            for j in range(start, i):
                sizes[column[work.rows[j]]] = 0
    return best


@inner_kernel
def _floor(work: _Work, query: int, start: int, stop: int) -> int:
    """A lower bound on a query's largest block. Labels allow none: a mixed block may turn pure."""
    if not work.labelled and work.scans[query, 0] <= start and stop <= work.scans[query, 1]:
        floor = stop - start - int(work.scans[query, 2])
        if floor > 1:
            return floor
    return int(not work.identify and stop - start > work.finishes[query])


@inner_kernel
def _code(work: _Work, query: int, row: int) -> int:
    if query < len(work.codes):
        return int(work.codes[query, row])
    return 0 if row == query - len(work.codes) else 1


@inner_kernel
def _push_blocks(work: _Work, query: int, start: int, stop: int, depth: int) -> None:
    """Sort a set by response, keeping the order within a block, and stack its blocks, the first on top."""
    sizes, top = work.sizes, work.responses[query] if query < len(work.codes) else 1
    for i in range(start, stop):
        work.spare[i] = work.rows[i]
        sizes[_code(work, query, work.rows[i])] += 1
    end = stop
    for code in range(top, -1, -1):
        size = sizes[code]
        sizes[code] = end - size
        if size and code != FINISHED:
            entry = work.waiting[work.counters[0]]
            entry[0], entry[1], entry[2] = end - size, end, depth
            work.counters[0] += 1
        end -= size
    for i in range(start, stop):
        code = _code(work, query, work.spare[i])
        work.rows[sizes[code]] = work.spare[i]
        sizes[code] += 1
    for code in range(top + 1):
        sizes[code] = 0
