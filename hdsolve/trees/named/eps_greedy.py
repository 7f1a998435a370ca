"""ε-greedy: a row survives the answer y at x if |f(x) − y| ≤ ε and x is not a maximum of it.

The answer is any number, so blocks overlap and the full tree can be exponential in the table. Equal sets of
rows share a node, the largest sets are expanded first, and what is left at the limit is decided when it is
reached.
"""

import heapq
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from fractions import Fraction
from itertools import count, pairwise
from typing import cast

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.exact import spell
from hdsolve.model.problem import Problem
from hdsolve.model.rules import FINISHED
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.proof import Proof
from hdsolve.trees.named.nodes import Branch, Node, Nodes
from hdsolve.trees.named.responses import Outcome, Responses

MAX_BRANCHES = 300_000
_MAX_KEPT_ROWS = 50_000_000
_SLICE_CELLS = 1_000_000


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
        for at in sorted(range(len(ends)), key=ends.__getitem__):
            if self._points[-1:] != [ends[at]]:
                self._points.append(ends[at])
            places[at] = 2 * (len(self._points) - 1)
        self._enters, self._leaves = places[: len(values)], places[len(values) :] + 1
        # The last entry that can fit one answer together with each entry.
        self._reach = self._enters.searchsorted(self._leaves) - 1
        self._ends: dict[int, str] = {}

    def choose(self, rows: Array) -> int:
        """The query of the smallest largest block. Ties go to the most rows finished, then the first."""
        width = max(1, _SLICE_CELLS // len(rows))
        scores = [self._scores(rows, slice(x, x + width)) for x in range(0, self.problem.queries, width)]
        return int(np.concatenate(scores).argmin())

    def _scores(self, rows: Array, queries: slice) -> Array:
        finished = self.problem.codes[queries, rows] == FINISHED
        past = len(self._values)
        entries = np.where(finished, np.int64(past), self.table.codes[rows, queries].T)
        entries.sort(axis=1)
        # Shifting each query's entries past the previous query's lets one binary search serve them all.
        shift = np.arange(len(entries))[:, None] * (past + 1)
        reach = self._reach[np.minimum(entries, past - 1)]
        ends = (entries + shift).ravel().searchsorted(reach + shift, "right")
        largest = np.maximum((ends - np.arange(ends.size).reshape(ends.shape)).max(axis=1), 0)
        return cast("Array", largest * (len(rows) + 1) - finished.sum(axis=1))

    def _survivors(self, query: int, rows: Array) -> tuple[Array, Array]:
        """The rows that a query does not finish, by ascending entry, and their entries."""
        rows = rows[self.problem.codes[query, rows] != FINISHED]
        entries = self.table.codes[rows, query]
        order = entries.argsort(kind="stable")
        return rows[order], entries[order]

    def outcomes(self, query: int, rows: Array) -> Iterator[Outcome]:
        """One for each interval of answers that leaves the same rows, then one for all other answers."""
        rows, entries = self._survivors(query, rows)
        enters, leaves = self._enters[entries], self._leaves[entries]
        places = np.array(sorted({*enters.tolist(), *leaves.tolist()}), np.int64)
        starts, stops = (side.searchsorted(places, "right").tolist() for side in (leaves, enters))
        for (place, after), start, stop in zip(pairwise(places.tolist()), starts, stops, strict=False):
            if start < stop:
                yield Outcome(self._interval(place, after), rows[start:stop], False)
        yield Outcome("otherwise" if len(rows) else "any answer", rows[:0], True)

    def _interval(self, place: int, after: int) -> str:
        low, high = place // 2, after // 2
        for end in {low, high} - self._ends.keys():
            self._ends[end] = spell(self._points[end])
        if low == high:
            return self._ends[low]
        return f"{'[('[place % 2]}{self._ends[low]}, {self._ends[high]}{')]'[after % 2]}"

    def near(self, query: int, rows: Array, answer: Fraction) -> Array:
        """The rows whose entry is within ε of an answer, finished or not."""
        low = bisect_left(self._values, answer - self.problem.eps)
        high = bisect_right(self._values, answer + self.problem.eps)
        entries = self.table.codes[rows, query].astype(np.int64)
        return cast("Array", rows[(low <= entries) & (entries < high)])

    def exact_depths(self, first: int, budget: Budget) -> Array | None:
        """Each row's queries until its maximum, if every answer is its own entry. None if time runs out."""
        everyone = np.arange(self.problem.rows)
        depths, waiting = np.zeros_like(everyone), [(everyone, everyone, 0)]
        while waiting:
            if budget.spent():
                return None
            rows, truths, depth = waiting.pop()
            query = self.choose(rows) if depth else first
            depths[truths] += 1
            rows, entries = self._survivors(query, rows)
            enters, leaves = self._enters[entries], self._leaves[entries]
            truths, own = self._survivors(query, truths)
            for entry, start, size in zip(
                *np.unique(own, return_index=True, return_counts=True), strict=True
            ):
                place = self._place(self._values[entry])
                kept = rows[leaves.searchsorted(place, "right") : enters.searchsorted(place, "right")]
                waiting.append((kept, truths[start : start + size], depth + 1))
        return depths

    def _place(self, answer: Fraction) -> int:
        return bisect_left(self._points, answer) + bisect_right(self._points, answer) - 1

    def widest(self, query: int, rows: Array) -> list[Array]:
        """For each entry v of a surviving row, the block of the answer v + ε."""
        rows, entries = self._survivors(query, rows)
        distinct, starts = np.unique(entries, return_index=True)
        stops = entries.searchsorted(self._reach[distinct], "right")
        return [rows[start:stop] for start, stop in zip(starts, stops, strict=True)]


def _key(rows: Array) -> bytes:
    return np.sort(rows).astype(np.uint32).tobytes()


class Unfolding:
    """ε-greedy's tree, as far as the budget and the limit on branches allow."""

    def __init__(self, windows: Windows, first: int, budget: Budget, most: int = MAX_BRANCHES) -> None:
        self._windows = windows
        self._nodes: list[Node] = []
        self._branches: list[list[tuple[int, Branch]]] = []
        self._expanded: dict[bytes, int] = {}
        # Largest first: a set is then numbered after every set that leads to it.
        self._waiting: list[tuple[int, int, int, Outcome]] = []
        self._serial = count()
        self._kept_rows = self._branch_count = 0
        self._expand(np.arange(windows.problem.rows), first)
        while self._waiting:
            _, serial, parent, (response, rows, done) = heapq.heappop(self._waiting)
            full = self._branch_count >= most or self._kept_rows >= _MAX_KEPT_ROWS
            child = self._reach(rows, stop=not done and (full or budget.spent()))
            self._branches[parent].append((serial, Branch(response, child)))
        self.nodes: Nodes = tuple(
            node._replace(branches=tuple(branch for _, branch in sorted(own))) if own else node
            for node, own in zip(self._nodes, self._branches, strict=True)
        )

    def _reach(self, rows: Array, stop: bool) -> int:
        """The node of a set of rows, which is made if it is new."""
        if stop:
            return self._add(Node(len(rows)))
        key = _key(rows)
        if key not in self._expanded:
            self._expanded[key] = (
                self._expand(rows, self._windows.choose(rows)) if key else self._add(Node(0))
            )
        return self._expanded[key]

    def _add(self, node: Node) -> int:
        self._nodes.append(node)
        self._branches.append([])
        return len(self._nodes) - 1

    def _expand(self, rows: Array, query: int) -> int:
        index = self._add(self._windows.asking(query, rows))
        self._kept_rows += len(rows)
        for outcome in self._windows.outcomes(query, rows):
            heapq.heappush(self._waiting, (-len(outcome.rows), next(self._serial), index, outcome))
            self._branch_count += 1
        return index

    def prove(self, proof: Proof) -> None:
        """Write the nodes that the widest blocks reach. Every other block lies inside one of those."""
        reached = {0: np.arange(self._windows.problem.rows)}
        for index, node in enumerate(self.nodes):
            if index in reached:
                rows, query = reached.pop(index), self._windows.number(node)
                blocks = self._windows.widest(query, rows)
                children = [self._expanded.get(_key(block)) for block in blocks]
                reached |= {child: block for child, block in zip(children, blocks, strict=True) if child}
                proof.step("ask", index, query, children)
