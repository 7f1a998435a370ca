"""Local search for a set of a given size from which no query must remove more than k rows.

It adds the row that joins a largest block of the queries that remove the most. At full size it swaps rows, and
each query that stays violated counts for more. Equal codes stand in for blocks, which can only overstate k.
"""

from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel, lean_kernel
from hdsolve._jit.reference import refer
from hdsolve.model.problem import Problem
from hdsolve.model.rules import FINISHED
from hdsolve.runtime.budget import Budget

MAX_MEMBERS = 2048
_ADVISERS = 96
_SLICE_CELLS = 200_000_000
_SIZE, _STEP, _BEST = 0, 1, 2


class _Set(NamedTuple):
    codes: Array
    by_row: Array
    members: Array
    company: Array  # (member, query): the size of the member's block within the set; 0 if it is finished.
    largest: Array  # The largest of those, for each query.
    penalty: Array
    advisers: Array
    score: Array
    resting: Array  # The step from which a row may move again.
    best: Array
    counters: Array


def swap_search(problem: Problem, k: int, size: int, swaps: int, seed: int, budget: Budget) -> Array | None:
    """A set of `size` rows or more with k(S) ≤ k, or None if `swaps` swaps find none."""
    n, m = problem.rows, problem.queries
    room = min(n, MAX_MEMBERS, 2 * size + 8)
    state = _Set(
        problem.codes,
        problem.by_row,
        np.empty(room, np.int64),
        np.empty((room, m), np.int16),
        np.zeros(m, np.int16),
        np.ones(m, np.int32),
        np.empty(_ADVISERS, np.int64),
        np.empty(n, np.int32),
        np.zeros(n, np.int64),
        np.empty(room, np.int64),
        np.zeros(3, np.int64),
    )
    while not _walk(state, k, size, size + swaps, seed * 7919 + size) and not budget.spent():
        pass
    return state.best[: state.counters[_BEST]] if state.counters[_BEST] else None


@lean_kernel
def _walk(s: _Set, k: int, size: int, steps: int, seed: int) -> bool:
    """Go on for a slice of time; return whether the walk is over. A set that fits grows until it does not."""
    s, cells = refer(s), 0
    while cells < _SLICE_CELLS:
        s.counters[_STEP] += 1
        step, count = s.counters[_STEP], s.counters[_SIZE]
        noise = ((step + seed * 104729) * 2654435761 >> 8) & 0xFFFFFF
        advisers, worst = _find_advisers(s, k, noise)
        if count >= size and worst <= k:
            for i in range(count):
                s.best[i] = s.members[i]
            s.counters[_BEST] = count
            if count == len(s.members):
                return True
        elif s.counters[_BEST] or step > steps:
            return True
        elif count >= size:
            _leave(s, _worst_member(s, k, advisers, noise))
            advisers, worst = _find_advisers(s, k, noise)
        _join(s, _best_outsider(s, k, advisers, noise))
        cells += (count + 16) * len(s.largest) + _ADVISERS * len(s.score)
    return False


@inner_kernel
def _find_advisers(s: _Set, k: int, noise: int) -> tuple[int, int]:
    """List some of the queries that remove the most rows. Return their number, and that most."""
    count, m = s.counters[_SIZE], len(s.largest)
    least = np.int16(count)
    for x in range(m):
        least = min(least, s.largest[x])
    found, first = 0, noise % m
    for largest in range(least, max(least, count - k) + 1):
        for i in range(m):
            x = first + i if first + i < m else first + i - m
            if s.largest[x] == largest:
                s.advisers[found] = x
                found += 1
                if found == _ADVISERS:
                    return found, count - least
    return found, count - least


@inner_kernel
def _best_outsider(s: _Set, k: int, advisers: int, noise: int) -> int:
    count, n, score, step = s.counters[_SIZE], len(s.score), s.score, s.counters[_STEP]
    for f in range(n):
        score[f] = 1 if s.resting[f] <= step else -(2**29)
    for x in s.advisers[:advisers]:
        column, weight = s.codes[x], np.int32(s.penalty[x] * (1 + max(0, count - s.largest[x] - k)))
        if s.largest[x] == 0:
            for f in range(n):
                score[f] += weight * (column[f] != FINISHED)
        for i in range(count if s.largest[x] else 0):
            if s.company[i, x] == s.largest[x]:
                code, j = column[s.members[i]], 0
                while column[s.members[j]] != code:
                    j += 1
                for f in range(n if j == i else 0):
                    score[f] += weight * (column[f] == code)
    for i in range(count):
        score[s.members[i]] = -(2**30)
    best = first = noise % n
    for i in range(n):
        f = first + i if first + i < n else first + i - n
        if score[f] > score[best]:
            best = f
    return best


@inner_kernel
def _worst_member(s: _Set, k: int, advisers: int, noise: int) -> int:
    count, worst, most = s.counters[_SIZE], 0, -1
    for x in s.advisers[:advisers]:
        s.penalty[x] = min(s.penalty[x] + (count - s.largest[x] > k), 1000)
    for turn in range(count):
        i, blame = (turn + noise) % count, 0
        for x in s.advisers[:advisers]:
            if count - s.largest[x] > k and s.company[i, x] < max(1, s.largest[x]):
                blame += s.penalty[x]
        if blame > most and s.resting[s.members[i]] <= s.counters[_STEP]:
            worst, most = i, blame
    s.resting[s.members[worst]] = s.counters[_STEP] + 2 + noise % 4
    return worst


@inner_kernel
def _join(s: _Set, row: int) -> None:
    count, m = s.counters[_SIZE], len(s.largest)
    ours, own, largest = s.by_row[row], s.company[count], s.largest
    for x in range(m):
        own[x] = ours[x] != FINISHED
    for i in range(count):
        theirs, company = s.by_row[s.members[i]], s.company[i]
        for x in range(m):
            together = (ours[x] == theirs[x]) & (ours[x] != FINISHED)
            company[x] += together
            own[x] += together
    for x in range(m):
        largest[x] = max(largest[x], own[x])
    s.members[count] = row
    s.resting[row] = s.counters[_STEP] + 2
    s.counters[_SIZE] += 1


@inner_kernel
def _leave(s: _Set, member: int) -> None:
    s.counters[_SIZE] -= 1
    count, m, largest = s.counters[_SIZE], len(s.largest), s.largest
    ours, hole, last = s.by_row[s.members[member]], s.company[member], s.company[count]
    s.members[member] = s.members[count]
    for x in range(m):
        hole[x] = last[x]
        largest[x] = 0
    for i in range(count):
        theirs, company = s.by_row[s.members[i]], s.company[i]
        for x in range(m):
            company[x] -= (ours[x] == theirs[x]) & (ours[x] != FINISHED)
            largest[x] = max(largest[x], company[x])
