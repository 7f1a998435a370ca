"""A problem in the table's own words: its queries' names, and what each response does to a set of rows."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.exact import spell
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
        self._spellings: dict[int, str] = {}

    def spelling(self, entry: int) -> str:
        """One of the table's values, by its index, as players write it."""
        if entry not in self._spellings:
            value = self.table.values[entry]
            self._spellings[entry] = self.table.legend.get(value) or spell(value)
        return self._spellings[entry]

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

    def leaf(self, rows: list[int]) -> Node:
        names = self.table.row_names
        labels = self.table.labels
        label = labels[rows[0]] if labels else None
        return Node(len(rows), found=tuple([names[row] for row in rows]), label=label)

    def asking(self, query: int, row_count: int, branches: tuple[Branch, ...] = ()) -> Node:
        return Node(row_count, self.name(query), self.problem.is_guess(query), branches=branches)


def _by_entry(rows: Array, entries: Array) -> list[Array]:
    if len(rows) == 0:
        return []
    order = entries.argsort(kind="stable")
    return np.split(rows[order], np.flatnonzero(np.diff(entries[order])) + 1)
