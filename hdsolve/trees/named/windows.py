"""ε-greedy's responses: a row survives the answer y at x if |f(x) − y| ≤ ε and x is not a maximum of it.

The answer is any number, so the blocks are overlapping windows of entries, which no partition can give.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import cast

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.exact import spell
from hdsolve.model.problem import Problem
from hdsolve.model.rules import FINISHED
from hdsolve.runtime.budget import Budget
from hdsolve.trees.named.responses import ResponseOutcome, Responses

_SLICE_CELLS = 1_000_000


def responses_of(problem: Problem) -> Responses:
    return Responses(problem) if problem.rules.exact_answers else Windows(problem)


class Windows(Responses):
    """The responses of a problem whose blocks overlap.

    The points v ± ε cut the line into places: 2i is the i-th point, and 2i + 1 the gap after it. An entry
    fits the answers from its `_enters` place up to, but without, its `_leaves` place.
    """

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        values = cast("tuple[Fraction, ...]", self.table.values)
        self._values = values
        ends = [value + shift for shift in (-problem.eps, problem.eps) for value in values]
        self._points: list[Fraction] = []
        places = np.empty(len(ends), np.int64)
        for end in sorted(range(len(ends)), key=ends.__getitem__):
            if not self._points or self._points[-1] != ends[end]:
                self._points.append(ends[end])
            places[end] = 2 * (len(self._points) - 1)
        self._enters = places[: len(values)]
        self._leaves = places[len(values) :] + 1
        # The last entry that can fit one answer together with each entry.
        self._reach = self._enters.searchsorted(self._leaves) - 1
        self._point_spellings: dict[int, str] = {}

    def choose(self, rows: Array) -> int:
        """The query of the smallest largest block. Ties go to the most rows finished, then the first."""
        return int(self._all_scores(rows).argmin())

    def choose_without(self, rows: Array, barred: Sequence[int]) -> int | None:
        """As `choose`, among the other queries. None if none of them is sure to remove a row."""
        scores = self._all_scores(rows)
        useless = len(rows) * (len(rows) + 1)
        scores[list(barred)] = useless
        return int(scores.argmin()) if scores.min() < useless else None

    def _all_scores(self, rows: Array) -> Array:
        queries_per_slice = max(1, _SLICE_CELLS // len(rows))
        starts = range(0, self.problem.queries, queries_per_slice)
        return np.concatenate(
            [self._scores(rows, slice(start, start + queries_per_slice)) for start in starts]
        )

    def _scores(self, rows: Array, queries: slice) -> Array:
        """A number for each query, which orders them as `choose` does."""
        finished = self.problem.codes[queries, rows] == FINISHED
        no_entry = len(self._values)
        entries = np.where(finished, np.int64(no_entry), self.table.codes[rows, queries].T)
        entries.sort(axis=1)
        # Shifting each query's entries past the previous query's lets one binary search serve them all.
        shift = np.arange(len(entries))[:, None] * (no_entry + 1)
        reach = self._reach[np.minimum(entries, no_entry - 1)]
        stops = (entries + shift).ravel().searchsorted(reach + shift, "right")
        starts = np.arange(stops.size).reshape(stops.shape)
        largest = np.maximum((stops - starts).max(axis=1), 0)
        return cast("Array", largest * (len(rows) + 1) - finished.sum(axis=1))

    def _survivors(self, query: int, rows: Array) -> tuple[Array, Array]:
        """The rows that a query does not finish, by ascending entry, and their entries."""
        rows = rows[self.problem.codes[query, rows] != FINISHED]
        entries = self.table.codes[rows, query]
        order = entries.argsort(kind="stable")
        return rows[order], entries[order]

    def outcomes(self, query: int, rows: Array) -> Iterator[ResponseOutcome]:
        """One for each interval of answers that leaves the same rows, then one for all other answers."""
        rows, entries = self._survivors(query, rows)
        enters = self._enters[entries]
        leaves = self._leaves[entries]
        places = np.array(sorted({*enters.tolist(), *leaves.tolist()}), np.int64)
        starts = leaves.searchsorted(places, "right").tolist()
        stops = enters.searchsorted(places, "right").tolist()
        for (place, next_place), start, stop in zip(pairwise(places.tolist()), starts, stops, strict=False):
            if start < stop:
                yield ResponseOutcome(self._interval(place, next_place), rows[start:stop], done=False)
        yield ResponseOutcome("otherwise" if len(rows) else "any answer", rows[:0], done=True)

    def _interval(self, place: int, next_place: int) -> str:
        """The answers from `place` up to, but without, `next_place`."""
        low, starts_in_gap = divmod(place, 2)
        high, stops_at_gap = divmod(next_place, 2)
        if low == high:
            return self._spelled_point(low)
        opening = "(" if starts_in_gap else "["
        closing = "]" if stops_at_gap else ")"
        return f"{opening}{self._spelled_point(low)}, {self._spelled_point(high)}{closing}"

    def _spelled_point(self, point: int) -> str:
        if point not in self._point_spellings:
            self._point_spellings[point] = spell(self._points[point])
        return self._point_spellings[point]

    def near(self, query: int, rows: Array, answer: Fraction) -> Array:
        """The rows whose entry is within ε of an answer, finished or not."""
        low = bisect_left(self._values, answer - self.problem.eps)
        high = bisect_right(self._values, answer + self.problem.eps)
        entries = self.table.codes[rows, query].astype(np.int64)
        return cast("Array", rows[(low <= entries) & (entries < high)])

    def exact_depths(self, first: int, budget: Budget) -> Array | None:
        """Each row's queries until its maximum, if every answer is its own entry. None if time runs out."""
        all_rows = np.arange(self.problem.rows)
        depths = np.zeros_like(all_rows)
        # The rows that survive some answers, those of them that give exactly these answers, and their number.
        waiting = [(all_rows, all_rows, 0)]
        while waiting:
            if budget.spent():
                return None
            rows, truths, depth = waiting.pop()
            query = self.choose(rows) if depth else first
            depths[truths] += 1
            rows, entries = self._survivors(query, rows)
            enters = self._enters[entries]
            leaves = self._leaves[entries]
            truths, true_entries = self._survivors(query, truths)
            answers, starts, sizes = np.unique(true_entries, return_index=True, return_counts=True)
            for answer, start, size in zip(answers, starts, sizes, strict=True):
                place = self._place(self._values[answer])
                kept = rows[leaves.searchsorted(place, "right") : enters.searchsorted(place, "right")]
                waiting.append((kept, truths[start : start + size], depth + 1))
        return depths

    def _place(self, answer: Fraction) -> int:
        return bisect_left(self._points, answer) + bisect_right(self._points, answer) - 1

    def covering_blocks(self, query: int, rows: Array) -> list[Array]:
        """For each entry v of a surviving row, the block of the answer v + ε. Any other lies inside one."""
        rows, entries = self._survivors(query, rows)
        distinct, starts = np.unique(entries, return_index=True)
        stops = entries.searchsorted(self._reach[distinct], "right")
        return [rows[start:stop] for start, stop in zip(starts, stops, strict=True)]
