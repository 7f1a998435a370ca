"""A problem in the table's own words: its queries' names, and what each response does to a set of rows."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.exact import Value, spell
from hdsolve.model.problem import Problem
from hdsolve.trees.named.nodes import Branch, Node

YES = "yes"
NO = "no"


class ResponseOutcome(NamedTuple):
    """The rows that a response leads to. They are `done` if they need no further query."""

    response: str
    rows: Array
    done: bool


class Responses:
    """Gives names to what `Problem` knows by number."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.table = problem.table
        self._is_near = bool(problem.eps) and problem.rules.exact_answers
        self._spellings: dict[int, str] = {}
        self._spellings_by_code: dict[int, list[str]] = {}

    def spelling(self, entry: int) -> str:
        """One of the table's values, by its index, as players write it."""
        if entry not in self._spellings:
            self._spellings[entry] = self._spelled(self.table.values[entry])
        return self._spellings[entry]

    def _spelled(self, value: Value) -> str:
        return self.table.legend.get(value) or spell(value)

    def name(self, query: int) -> str:
        """A query's name; for a guess, the row's."""
        if self.problem.is_guess(query):
            return self.table.row_names[query - self.problem.queries]
        return self.table.query_names[query]

    @cached_property
    def _queries_by_name(self) -> dict[tuple[str | None, bool], int]:
        queries = range(self.problem.queries_and_guesses)
        return {(self.name(query), self.problem.is_guess(query)): query for query in queries}

    def query_of(self, node: Node) -> int:
        """The query that a node asks. Raises KeyError if the table has none of that name."""
        return self._queries_by_name[node.query, node.guess]

    def outcomes(self, query: int, rows: Array) -> Iterator[ResponseOutcome]:
        """By ascending entry, which is the order of a plan. Of one entry, the finished rows come first."""
        if not self.problem.rules.certain_cells and not self.problem.is_guess(query):
            yield from self._overlapping_outcomes(query, rows)
            return
        finished, blocks = self.problem.partition(query, rows)
        if self.problem.is_guess(query):
            if len(finished):
                yield ResponseOutcome(YES, finished, done=True)
            for block in blocks:
                yield ResponseOutcome(NO, block, self.problem.is_done(block))
            return
        entries = self.table.codes[:, query]
        # The solvers treat all finished rows alike, but a player sees which response finished them.
        groups = [(members, True) for members in _by_entry(finished, entries[finished])]
        groups += [(block, self.problem.is_done(block)) for block in blocks]
        for members, done in sorted(groups, key=lambda group: entries[group[0][0]]):
            yield ResponseOutcome(self.spelling(int(entries[members[0]])), members, done)

    def _overlapping_outcomes(self, query: int, rows: Array) -> Iterator[ResponseOutcome]:
        """Cells are uncertain only under goals where no column finishes a row."""
        if query not in self._spellings_by_code:
            self._spellings_by_code[query] = list(map(self._spelled, self.problem.response_values(query)))
        spellings = self._spellings_by_code[query]
        for code, block in self.problem.blocks_by_code(query, rows).items():
            yield ResponseOutcome(spellings[code - 1], block, self.problem.is_done(block))

    def leaf(self, rows: list[int]) -> Node:
        names = self.table.row_names
        found = tuple([names[row] for row in rows])
        return Node(
            len(rows), found=found, label=self.label(rows), merged=self.merged(found), near=self._is_near
        )

    def asking(self, query: int, row_count: int, branches: tuple[Branch, ...] = ()) -> Node:
        name = self.name(query)
        cost = self.cost(query)
        if self.problem.is_guess(query):
            return Node(row_count, name, guess=True, branches=branches, merged=self.merged([name]), cost=cost)
        return Node(row_count, name, branches=branches, cost=cost, threshold=self.table._thresholds.get(name))

    def cost(self, query: int) -> Fraction | None:
        """What a query or a guess costs, if users think in costs."""
        if not self.problem.setting.is_priced:
            return None
        return int(self.problem.costs[query]) * self.problem.cost_unit

    def merged(self, names: Iterable[str]) -> tuple[str, ...]:
        """The rows that were merged into the named ones."""
        if not self._aliases:
            return ()
        return tuple(alias for name in names for alias in self._aliases.get(name, ()))

    @cached_property
    def _aliases(self) -> dict[str, tuple[str, ...]]:
        return self.table.aliases

    def label(self, rows: list[int]) -> str | None:
        """The label of a leaf. Uncertain cells may leave rows of several labels, and it names each once."""
        if self.table.labels is None:
            return None
        if self.problem.rules.certain_cells:
            return self.table.labels[rows[0]]
        return " or ".join(sorted({label for row in rows for label in self._labels_by_row[row]}))

    @cached_property
    def _labels_by_row(self) -> list[set[str]]:
        labels: list[set[str]] = [set() for _ in range(self.problem.rows)]
        for row, label in zip(self.table.source_rows.tolist(), self.table._source_labels or (), strict=True):
            labels[row].add(label)
        return labels


def _by_entry(rows: Array, entries: Array) -> list[Array]:
    if len(rows) == 0:
        return []
    order = entries.argsort(kind="stable")
    return np.split(rows[order], np.flatnonzero(np.diff(entries[order])) + 1)
