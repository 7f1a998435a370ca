"""Local search for a set of a given size from which no query must remove more than k rows.

It adds the row that joins a largest block of the queries that remove the most. At full size it swaps rows, and
each query that stays violated counts for more: this is tabu search with constraint weighting. Equal codes stand in
for blocks, which can only overstate k.
"""

from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel, lean_kernel, record_type
from hdsolve._jit.reference import refer
from hdsolve.model.problem import Problem
from hdsolve.model.rules import FINISHED
from hdsolve.runtime.budget import Budget

MAX_MEMBERS = 128  # A step compares a row with every member, so larger sets are left to `exchanges`.
_MAX_ADVISERS = 96
_MAX_PENALTY = 1000
_SLICE_CELLS = 200_000_000
_TABU_SCORE = -(2**29)
_MEMBER_SCORE = -(2**30)


class _SwapCounters:
    size: int  # Of the set.
    step: int
    best_size: int  # Of the largest set that has fitted; 0 while none has.


_SWAP_COUNTERS = record_type(_SwapCounters)


class _SwapState(NamedTuple):
    codes: Array
    by_row: Array
    members: Array  # The rows of the set.
    company: Array  # (member, query): the size of the member's block within the set; 0 if it is finished.
    largest: Array  # The largest of those, for each query.
    penalty: Array  # Each query's weight.
    advisers: Array  # Some of the queries that remove the most rows. They choose the next move.
    score: Array  # How much the advisers want each row in the set.
    tabu_until: Array  # The step from which a row may move again.
    best: Array  # The largest set that has fitted.
    counters: Array  # One _SwapCounters.


def swap_search(problem: Problem, k: int, size: int, swaps: int, seed: int, budget: Budget) -> Array | None:
    """A set of `size` rows or more with k(S) ≤ k, or None if `swaps` swaps find none."""
    room = min(problem.rows, MAX_MEMBERS, 2 * size + 8)
    state = _SwapState(
        codes=problem.codes,
        by_row=problem.by_row,
        members=np.empty(room, np.int64),
        company=np.empty((room, problem.queries), np.int16),
        largest=np.zeros(problem.queries, np.int16),
        penalty=np.ones(problem.queries, np.int32),
        advisers=np.empty(_MAX_ADVISERS, np.int64),
        score=np.empty(problem.rows, np.int32),
        tabu_until=np.zeros(problem.rows, np.int64),
        best=np.empty(room, np.int64),
        counters=np.zeros(1, _SWAP_COUNTERS),
    )
    while not _walk(state, k, size, size + swaps, seed * 7919 + size):
        if budget.spent():
            break
    best_size = state.counters[0]["best_size"]
    return state.best[:best_size] if best_size else None


@lean_kernel
def _walk(state: _SwapState, k: int, wanted_size: int, steps: int, seed: int) -> bool:
    """Go on for a slice of time; return whether the walk is over. A set that fits grows until it does not."""
    state = refer(state)
    counters: _SwapCounters = state.counters[0]
    cells = 0
    while cells < _SLICE_CELLS:
        counters.step += 1
        size = counters.size
        # A multiplicative hash of the step breaks ties.
        noise = (((counters.step + seed * 104729) * 2654435761) >> 8) & 0xFFFFFF
        advisers, most_removed = _find_advisers(state, k, noise)
        if size >= wanted_size and most_removed <= k:
            for i in range(size):
                state.best[i] = state.members[i]
            counters.best_size = size
            if size == len(state.members):
                return True
        elif counters.best_size > 0 or counters.step > steps:
            return True
        elif size >= wanted_size:
            _leave(state, _worst_member(state, k, advisers, noise))
            advisers, most_removed = _find_advisers(state, k, noise)
        _join(state, _best_outsider(state, k, advisers, noise))
        cells += (size + 16) * len(state.largest) + _MAX_ADVISERS * len(state.score)
    return False


@inner_kernel
def _find_advisers(state: _SwapState, k: int, noise: int) -> tuple[int, int]:
    """List some of the queries that remove the most rows. Return their number, and that most."""
    size = state.counters[0].size
    queries = len(state.largest)
    least = np.int16(size)
    for query in range(queries):
        least = min(least, state.largest[query])
    found = 0
    first = noise % queries
    for largest in range(least, max(least, size - k) + 1):
        for i in range(queries):
            query = first + i if first + i < queries else first + i - queries
            if state.largest[query] == largest:
                state.advisers[found] = query
                found += 1
                if found == _MAX_ADVISERS:
                    return found, size - least
    return found, size - least


@inner_kernel
def _best_outsider(state: _SwapState, k: int, advisers: int, noise: int) -> int:
    """The row that would join a largest block of the most advisers, by their weight."""
    size = state.counters[0].size
    step = state.counters[0].step
    score = state.score
    rows = len(score)
    for row in range(rows):
        score[row] = 1 if state.tabu_until[row] <= step else _TABU_SCORE
    # The loops over all rows multiply by a boolean, so that they vectorise.
    for query in state.advisers[:advisers]:
        codes = state.codes[query]
        largest = state.largest[query]
        violation = max(0, size - largest - k)
        weight = np.int32(state.penalty[query] * (1 + violation))
        if largest == 0:
            for row in range(rows):
                score[row] += weight * (codes[row] != FINISHED)
            continue
        for member in range(size):
            if state.company[member, query] != largest:
                continue
            # Each largest block counts once, at its first member.
            code = codes[state.members[member]]
            first_member = 0
            while codes[state.members[first_member]] != code:
                first_member += 1
            if first_member == member:
                for row in range(rows):
                    score[row] += weight * (codes[row] == code)
    for member in range(size):
        score[state.members[member]] = _MEMBER_SCORE
    first = noise % rows
    best = first
    for i in range(rows):
        row = first + i if first + i < rows else first + i - rows
        if score[row] > score[best]:
            best = row
    return best


@inner_kernel
def _worst_member(state: _SwapState, k: int, advisers: int, noise: int) -> int:
    """The member that the violated advisers remove most, by their weight, which grows. It becomes tabu."""
    size = state.counters[0].size
    step = state.counters[0].step
    for query in state.advisers[:advisers]:
        if size - state.largest[query] > k:
            state.penalty[query] = min(state.penalty[query] + 1, _MAX_PENALTY)
    worst = 0
    worst_blame = -1
    for i in range(size):
        member = (i + noise) % size
        blame = 0
        for query in state.advisers[:advisers]:
            largest = state.largest[query]
            if size - largest > k and state.company[member, query] < max(1, largest):
                blame += state.penalty[query]
        if blame > worst_blame and state.tabu_until[state.members[member]] <= step:
            worst = member
            worst_blame = blame
    state.tabu_until[state.members[worst]] = step + 2 + noise % 4
    return worst


@inner_kernel
def _join(state: _SwapState, row: int) -> None:
    """Add a row to the set. This and `_leave` count with booleans, so that their loops vectorise."""
    counters: _SwapCounters = state.counters[0]
    size = counters.size
    largest = state.largest
    queries = len(largest)
    our_codes = state.by_row[row]
    our_company = state.company[size]
    for query in range(queries):
        our_company[query] = our_codes[query] != FINISHED
    for member in range(size):
        their_codes = state.by_row[state.members[member]]
        their_company = state.company[member]
        for query in range(queries):
            together = (our_codes[query] == their_codes[query]) & (our_codes[query] != FINISHED)
            their_company[query] += together
            our_company[query] += together
    for query in range(queries):
        largest[query] = max(largest[query], our_company[query])
    state.members[size] = row
    state.tabu_until[row] = counters.step + 2
    counters.size += 1


@inner_kernel
def _leave(state: _SwapState, leaver: int) -> None:
    """Take a member out of the set, and move the last one to its place."""
    counters: _SwapCounters = state.counters[0]
    counters.size -= 1
    size = counters.size
    largest = state.largest
    queries = len(largest)
    our_codes = state.by_row[state.members[leaver]]
    our_company = state.company[leaver]
    last_company = state.company[size]
    state.members[leaver] = state.members[size]
    for query in range(queries):
        our_company[query] = last_company[query]
        largest[query] = 0
    for member in range(size):
        their_codes = state.by_row[state.members[member]]
        their_company = state.company[member]
        for query in range(queries):
            their_company[query] -= (our_codes[query] == their_codes[query]) & (our_codes[query] != FINISHED)
            largest[query] = max(largest[query], their_company[query])
