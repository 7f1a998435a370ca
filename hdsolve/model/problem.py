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
from hdsolve.model.limits import MAX_UNCERTAIN_RESPONSES
from hdsolve.model.partition import is_done_from_python, new_partition, spread_from_python
from hdsolve.model.rules import FINISHED, GOALS, Game, rules_of
from hdsolve.model.setting import PLAIN, Setting, given_weights, rows_fitting, rows_left, whole_costs
from hdsolve.model.survivors import rank_survivors
from hdsolve.model.table import Table
from hdsolve.model.uncertain import code_uncertain_columns, column_responses

SIDES = ("lower", "upper")
_NO_ROWS = np.empty(0, np.int64)


class Blocks(NamedTuple):
    """Block b of query x, for start[x] <= b < start[x + 1], holds the rows with low[b] <= code <= high[b].

    It also holds each row whose uncertain cell allows such a code.
    """

    start: Array
    low: Array
    high: Array


class Problem:
    """What each query does to each row.

    Attributes:
        whole_table, setting: the question as it was asked, which certificates and checkpoints state.
        table: the rows of `whole_table` that the given answers leave. They are `whole_rows` there.
        given_weights: how likely each row made the given answers, in whole numbers; None if all alike.
        rows, queries: how many `table` has. Guesses are numbered after the queries, and have no codes.
        codes: (queries, rows). FINISHED if the query ends the search for the row. Otherwise the rank, from 1,
            of the row's entry among those of the rows that survive the query. `Game` has the uncertain cells.
        responses: for each query, the code of its last block.
        finished_counts: for each query, how many rows it finishes.
        labels: each row's label as a number from 0. Without a label column, every row is its own label.
        costs, cost_unit: each query and each guess costs a whole number of units. Searches count in units.
        rules, game: what the goal means, and all that kernels need. `goal` itself is only a name to show.
    """

    def __init__(
        self,
        table: Table,
        goal: str,
        eps: Fraction = Fraction(0),
        side: str = "lower",
        setting: Setting = PLAIN,
        among: Array | None = None,
    ) -> None:
        """`among` keeps only some rows of the table, ascending. No certificate or checkpoint can state that."""
        require_choice("the goal", goal, GOALS)
        require_choice("the side", side, SIDES)
        self.whole_table = table
        self.setting = setting
        self.goal = goal
        self.eps = eps
        self.side = side
        self.rules = rules_of(goal)
        self.table = table
        self._require_sense()
        self.whole_rows = np.arange(table.shape[0])
        self.given_weights = None
        if setting.given:
            self.whole_rows = rows_left(table, self.rules, setting.given)
        if among is not None:
            self.whole_rows = np.intersect1d(self.whole_rows, among)
        if setting.given or among is not None:
            self.given_weights = given_weights(table, self.whole_rows, setting.given)
            self.table = table._of_rows(self.whole_rows)
        self.rows, self.queries = self.table.shape
        self.labels = _numbered_labels(self.table)
        self.label_count = int(self.labels.max()) + 1
        self.costs, self.cost_unit = whole_costs(
            setting, self.queries, self.queries_and_guesses - self.queries
        )
        self.rules = rules_of(
            goal,
            shared_labels=self.label_count < self.rows,
            certain_cells=not self.table._sets,
            exact_answers=not (eps and side == "upper"),
            unit_cost=bool(self.costs.max() == 1),
        )
        self.game = self._coded_game()

    def _coded_game(self) -> Game:
        table = self.table
        entries = len(table.values) + len(table._sets)
        last_code = min(self.rows + (MAX_UNCERTAIN_RESPONSES if table._sets else 0), entries)
        self.codes, self.responses, self.finished_counts = rank_survivors(
            table.codes, self._finishing_entries(entries), entries, code_type(last_code + 1)
        )
        set_masks = np.zeros((self.queries, 0), np.uint64)
        if table._sets:
            given_queries = {answer.query for answer in self.setting.given}
            set_masks = code_uncertain_columns(table, given_queries, self.codes, self.responses)
        return Game(
            rules=self.rules,
            codes=self.codes,
            responses=self.responses,
            set_masks=set_masks,
            labels=self.labels,
            costs=self.costs,
        )

    def given_answers_finish_a_row(self) -> bool:
        """Whether they hold the maximum of a row that fits them."""
        return len(rows_fitting(self.whole_table, self.setting.given)) > self.rows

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
        if self.eps and self.setting.given:
            raise InputError(f"{option('given')} does not go with {option('eps')}; leave one of them out")
        if self.setting.guess_cost != 1 and not self.rules.has_guesses:
            raise InputError(
                f"{option('guess_cost')} goes with {option('goal', 'guess')} only, and the goal is {self.goal}"
            )

    def _finishing_entries(self, entries: int) -> Array:
        """For each row, the least entry that finishes it, as an index into the table's values."""
        if not self.rules.maxima_finish:
            return np.full(self.rows, entries, np.int64)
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

    def blocks_by_code(self, query: int, rows: Array) -> dict[int, Array]:
        """The non-empty blocks that a query or a guess leaves of `rows`, ascending, with FINISHED among them.

        Rows keep their order. One with an uncertain cell is in each block that its cell allows.
        """
        if not 0 <= query < self.queries_and_guesses:
            raise IndexError(f"there is no query {query}")
        ordered = np.empty(len(rows) * self.widest_cell, np.int64)
        blocks = new_partition(0, 0 if self.is_guess(query) else int(self.responses[query]))
        rows = np.ascontiguousarray(rows, np.int64)
        last_code = spread_from_python(self.game, int(query), rows, ordered, blocks)
        starts = blocks.starts[: last_code + 2]
        # A query may have far more codes than there are rows here, so empty blocks are dropped in one step.
        codes = (starts[1:] > starts[:-1]).nonzero()[0]
        edges = pairwise([0, *starts[codes + 1].tolist()])
        return {code: ordered[start:stop] for code, (start, stop) in zip(codes.tolist(), edges, strict=True)}

    def partition(self, query: int, rows: Array) -> tuple[Array, list[Array]]:
        """The rows that a query or a guess finishes, and its non-empty blocks in the order of their codes."""
        blocks = self.blocks_by_code(query, rows)
        finished = blocks.pop(FINISHED, _NO_ROWS)
        return finished, list(blocks.values())

    def split(self, query: int, rows: Array) -> list[Array]:
        """The non-empty blocks that a query or a guess leaves of `rows`, in the order of their codes."""
        return self.partition(query, rows)[1]

    @cached_property
    def widest_cell(self) -> int:
        """The most responses that one cell allows."""
        return max(map(len, self.table._sets), default=1)

    def cell_sizes(self, query: int, rows: Array) -> Array:
        """How many responses each row may give to a query or a guess. Each is equally likely."""
        sizes = np.ones(len(rows), np.int64)
        if not self.rules.certain_cells and not self.is_guess(query):
            set_numbers = self.codes[query, rows].astype(np.int64) - self.responses[query] - 1
            is_uncertain = set_numbers >= 0
            sizes[is_uncertain] = np.bitwise_count(self.game.set_masks[query, set_numbers[is_uncertain]])
        return sizes

    @cached_property
    def by_row(self) -> Array:
        """`codes` transposed: (rows, queries)."""
        return transposed(self.codes)

    def response_values(self, query: int) -> list[Value]:
        """The responses behind a query's codes 1, 2, …"""
        for answer in self.setting.given:
            if answer.query == query and not self.rules.maxima_finish:
                return [self.whole_table.values[answer.entry]]
        if not self.rules.certain_cells:
            return [self.table.values[entry] for entry in column_responses(self.table, query)]
        entries = self.table.codes[self.codes[query] != FINISHED, query]
        return [self.table.values[entry] for entry in np.unique(entries)]

    @cached_property
    def blocks(self) -> Blocks:
        """Every query's maximal blocks. A query with no survivors has one empty block."""
        if not self.rules.exact_answers:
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
