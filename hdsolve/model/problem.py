"""A table and a goal as small integer codes: all that the solvers see."""

from bisect import bisect_left, bisect_right
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, cast

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.coding import code_type, transposed
from hdsolve.model.errors import InputError, option, require_choice
from hdsolve.model.exact import Value
from hdsolve.model.goal_checks import check_goal
from hdsolve.model.partition import is_done_from_python, new_partition, partition_from_python
from hdsolve.model.rules import FINISHED, GOALS, Game, rules_of
from hdsolve.model.survivors import rank_survivors
from hdsolve.model.table import Table

SIDES = ("lower", "upper")


class Blocks(NamedTuple):
    """Block b of query x, for start[x] <= b < start[x + 1], holds the rows with low[b] <= code <= high[b]."""

    start: Array
    low: Array
    high: Array


class Problem:
    """What each query does to each row.

    Attributes:
        rows, queries: how many the table has. Guesses are numbered after the queries, and have no codes.
        codes: (queries, rows). FINISHED if the query ends the search for the row. Otherwise the rank, from 1,
            of the row's entry among those of the rows that survive the query.
        responses: for each query, its largest code.
        finished_counts: for each query, how many rows it finishes.
        labels: each row's label as a number from 0. Without a label column, every row is its own label.
        rules, game: what the goal means, and all that kernels need. `goal` itself is only a name to show.
    """

    def __init__(self, table: Table, goal: str, eps: Fraction = Fraction(0), side: str = "lower") -> None:
        require_choice("the goal", goal, GOALS)
        require_choice("the side", side, SIDES)
        self.table = table
        self.goal = goal
        self.eps = eps
        self.side = side
        self.rows, self.queries = table.shape
        self.labels = _numbered_labels(table)
        self.label_count = int(self.labels.max()) + 1
        self.rules = rules_of(
            goal,
            shared_labels=self.label_count < self.rows,
            disjoint_blocks=not (eps and side == "upper"),
        )
        self._require_sense()
        self.codes, self.responses, self.finished_counts = rank_survivors(
            table.codes,
            self._finishing_entries(),
            len(table.values),
            code_type(min(self.rows, len(table.values)) + 1),
        )
        self.game = Game(rules=self.rules, codes=self.codes, responses=self.responses, labels=self.labels)

    def _require_sense(self) -> None:
        if self.table.labels is not None and not self.rules.stops_at_one_label:
            raise InputError(
                f"a label goes with {option('goal', 'identify')} only, and the goal is {self.goal}"
            )
        if self.eps < 0 or (self.eps and not self.rules.maxima_finish):
            raise InputError(
                f"{option('eps')} is {self.eps}; it must be 0 or more, and goes with {option('goal', 'max')} only"
            )
        check_goal(self.table, self.goal)

    def _finishing_entries(self) -> Array:
        """For each row, the least entry that finishes it, as an index into the table's values."""
        if not self.rules.maxima_finish:
            return np.full(self.rows, len(self.table.values), np.int64)
        maxima: Array = self.table.codes.max(axis=1).astype(np.int64)
        if self.eps and self.side == "lower":
            numbers = cast("tuple[Fraction, ...]", self.table.values)
            return np.array([bisect_left(numbers, numbers[entry] - self.eps) for entry in maxima], np.int64)
        return maxima

    @property
    def queries_and_guesses(self) -> int:
        """How many things there are to ask."""
        return self.queries + (self.rows if self.rules.has_guesses else 0)

    def is_guess(self, query: int) -> bool:
        return query >= self.queries

    def is_done(self, rows: Array) -> bool:
        """Whether a set of surviving rows needs no further query."""
        return is_done_from_python(self.game, np.ascontiguousarray(rows, np.int64))

    def partition(self, query: int, rows: Array) -> tuple[Array, list[Array]]:
        """The rows that a query or a guess finishes, and its non-empty blocks in the order of their codes."""
        if not 0 <= query < self.queries_and_guesses:
            raise IndexError(f"there is no query {query}")
        ordered = np.array(rows, np.int64)
        blocks = new_partition(len(rows), 0 if self.is_guess(query) else int(self.responses[query]))
        last_code = partition_from_python(self.game, int(query), ordered, blocks)
        starts = blocks.starts[FINISHED + 1 : last_code + 2]
        # A query may have far more codes than there are rows here, so empty blocks are dropped in one step.
        edges = [int(starts[0]), *starts[1:][starts[1:] > starts[:-1]].tolist()]
        return ordered[: edges[0]], [ordered[start:stop] for start, stop in pairwise(edges)]

    def split(self, query: int, rows: Array) -> list[Array]:
        """The non-empty blocks that a query or a guess leaves of `rows`, in the order of their codes."""
        return self.partition(query, rows)[1]

    @cached_property
    def by_row(self) -> Array:
        """`codes` transposed: (rows, queries)."""
        return transposed(self.codes)

    def response_values(self, query: int) -> list[Value]:
        """The entries behind a query's codes 1, 2, …"""
        entries = self.table.codes[self.codes[query] != FINISHED, query]
        return [self.table.values[entry] for entry in np.unique(entries)]

    @cached_property
    def blocks(self) -> Blocks:
        """Every query's maximal blocks. A query with no survivors has one empty block."""
        if not self.rules.disjoint_blocks:
            windows = [self._windows(query) for query in range(self.queries)]
            low, high = np.array([window for each in windows for window in each], np.int64).T.copy()
            return Blocks(start=np.cumsum([0, *map(len, windows)]), low=low, high=high)
        counts = np.maximum(self.responses, 1)
        start = np.concatenate(([0], np.cumsum(counts)))
        codes = np.arange(1, start[-1] + 1) - np.repeat(start[:-1], counts)
        return Blocks(start=start, low=codes, high=codes)

    def _windows(self, query: int) -> list[tuple[int, int]]:
        """The maximal ranges of codes whose entries lie within 2ε of each other."""
        values = cast("list[Fraction]", self.response_values(query))
        lowest: dict[int, int] = {}
        for low, value in enumerate(values, 1):
            lowest.setdefault(bisect_right(values, value + 2 * self.eps), low)
        return [(low, high) for high, low in lowest.items()] or [(1, 1)]


def _numbered_labels(table: Table) -> Array:
    if table.labels is None:
        return np.arange(table.shape[0], dtype=np.int32)
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(label, len(numbers)) for label in table.labels], np.int32)
