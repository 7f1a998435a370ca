"""The rules of the game: which rows a query finishes, how it splits the others, and when a set is done."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from hdsolve.certificates.source.errors import MalformedError, well_formed
from hdsolve.certificates.source.sets import gather, mask_of, same_partition
from hdsolve.certificates.source.shapes import FINISHED, Shape, shape_of
from hdsolve.certificates.source.table import StatedTable
from hdsolve.certificates.source.values import Fields, rational


class StatedGoal(NamedTuple):
    """What a goal means. Rules ask these properties; the name is only for reading and for statements."""

    name: str
    maxima_finish: bool = False  # A query finishes the rows that are largest there.
    has_guesses: bool = False  # After the table's m queries, query m + f finishes row f alone.
    stops_at_one_label: bool = False  # No row is ever finished, but a set of one label needs no query.


MAX = StatedGoal("max", maxima_finish=True)
GUESS = StatedGoal("guess", has_guesses=True)
IDENTIFY = StatedGoal("identify", stops_at_one_label=True)
GOALS = {goal.name: goal for goal in (MAX, GUESS, IDENTIFY)}


def split(rows: Iterable[int], responses: Iterable[int]) -> dict[int, list[int]]:
    """The rows that a query does not finish, by their response to it."""
    blocks: dict[int, list[int]] = {}
    for row, response in zip(rows, responses, strict=True):
        if response:  # FINISHED is 0, and this loop is hot.
            blocks.setdefault(response, []).append(row)
    return blocks


class StatedGame:
    """A table under a goal, and under a tolerance `eps` on one of two sides.

    On the lower side, an entry within `eps` of its row's maximum finishes the row. On the upper side, answers may
    be off by `eps`, so rows whose entries lie in one `window` of 2·`eps` can survive together and blocks overlap.
    """

    def __init__(
        self, table: StatedTable, goal: Any, eps: Fraction = Fraction(0), side: Any = "lower"
    ) -> None:
        well_formed(type(goal) is str and goal in GOALS, f"{goal!r:.40} is not a goal")
        self.goal = GOALS[goal]
        eps_fits = eps == 0 or (eps > 0 and self.goal.maxima_finish)
        well_formed(side in ("lower", "upper") and eps_fits, "bad eps or side")
        if self.goal.maxima_finish:
            well_formed(not table.texts and not table.sets, "the goal max needs one number in each cell")
        well_formed(not (eps and table.given), "given answers do not go with eps")
        well_formed(
            self.goal.has_guesses or table.guess_cost == 1, "only the goal guess has guesses to pay for"
        )
        if not self.goal.stops_at_one_label:
            well_formed(table.labels is None, "labels go with the goal identify only")

        table = table.after_given(self.goal.maxima_finish)
        self.table = table
        self.rows = table.rows
        self.all_rows = (1 << table.rows) - 1
        self.queries = table.queries
        if self.goal.has_guesses:
            self.queries += table.rows
        self.labels: Sequence[object] = table.labels or range(table.rows)
        self.window = 2 * eps if side == "upper" else Fraction(0)
        self.certain_cells = table.certain_cells
        self.costs, self.cost_unit = self._whole_costs()
        self.unit_cost = max(self.costs) == 1
        self._finishing = self._least_finishing_entries(slack=eps if side == "lower" else Fraction(0))
        # Bytes are the smallest sequences and the fastest to compare, where every response fits one.
        fits_bytes = len(table.numbers) + len(table.texts) < 2**8
        self.pack: Callable[[Iterable[int]], Sequence[int]] = bytes if fits_bytes else tuple
        self._stored_responses: dict[int, Sequence[int]] = {}
        self._blocks: dict[int, list[int]] = {}

    def _whole_costs(self) -> tuple[list[int], Fraction]:
        """The cost of each query and guess in *units*, and the unit: the largest number that divides them all."""
        costs = list(self.table.costs or [Fraction(1)] * self.table.queries)
        costs += [self.table.guess_cost] * (self.queries - self.table.queries)
        numerator = math.gcd(*(cost.numerator for cost in costs))
        unit = Fraction(numerator, math.lcm(*(cost.denominator for cost in costs)))
        in_units = {cost: int(cost / unit) for cost in set(costs)}
        return [in_units[cost] for cost in costs], unit

    def _least_finishing_entries(self, slack: Fraction) -> list[int]:
        """For each row, the least entry that finishes it; past every entry if none does."""
        table = self.table
        if not self.goal.maxima_finish:
            return [table.values] * table.rows
        maxima = table.row_maxima()
        if not slack:
            return maxima
        return [bisect_left(table.numbers, table.numbers[entry] - slack) for entry in maxima]

    def guessed_row(self, query: int) -> int | None:
        """The row that a query guesses, or None for one of the table's own queries."""
        return query - self.table.queries if query >= self.table.queries else None

    def guess_of(self, row: int) -> int:
        return self.table.queries + row

    def responses(self, query: int, rows: Sequence[int] | None = None) -> list[int]:
        """The response of each of these rows to a query; by default, of every row. Cells must be certain."""
        if not self.certain_cells:
            raise MalformedError("this step needs a table whose cells are all certain")
        guessed = self.guessed_row(query)
        if guessed is not None:
            asked = range(self.rows) if rows is None else rows
            return [FINISHED if row == guessed else 1 for row in asked]
        entries = self.table.columns[query]
        finishing: Sequence[int] = self._finishing
        if rows is not None:
            entries = gather(entries, rows)
            finishing = gather(finishing, rows)
        pairs = zip(entries, finishing, strict=True)
        return [entry + 1 if entry < least else FINISHED for entry, least in pairs]

    def stored_responses(self, query: int) -> Sequence[int]:
        """Every row's response to a query, packed and kept for rules that come back to it."""
        if query not in self._stored_responses:
            self._stored_responses[query] = self.pack(self.responses(query))
        return self._stored_responses[query]

    def responses_by_row(self) -> list[Sequence[int]]:
        """For each row, its response to each of the table's queries."""
        columns = map(self.stored_responses, range(self.table.queries))
        return [self.pack(row) for row in zip(*columns, strict=True)]

    def shapes(self) -> list[Shape]:
        """How each of the table's queries splits all the rows."""
        return [shape_of(self.stored_responses(query)) for query in range(self.table.queries)]

    def first_broken_query(self, rows: Sequence[int], queries: Sequence[int]) -> int | None:
        """A query whose finished rows and blocks two permutations do not carry to those of its image, if any."""
        for query, image in enumerate(queries):
            # The extra first pair ties finished rows to finished rows.
            ours = [FINISHED, *self.stored_responses(query)]
            theirs = [FINISHED, *gather(self.stored_responses(image), rows)]
            if not same_partition(ours, theirs):
                return query
        return None

    def cell_size(self, query: int, row: int) -> int:
        """How many responses a row may give to a query or a guess. Each is equally likely."""
        if self.certain_cells or self.guessed_row(query) is not None:
            return 1
        return len(self.table.allowed(self.table.columns[query][row]))

    def split(self, query: int, rows: Sequence[int]) -> dict[int, list[int]]:
        """The rows that a query does not finish, by response. One with an uncertain cell is in several blocks."""
        if self.certain_cells:
            return split(rows, self.responses(query, rows))
        guessed = self.guessed_row(query)
        if guessed is not None:
            return split(rows, [FINISHED if row == guessed else 1 for row in rows])
        column = self.table.columns[query]
        blocks: dict[int, list[int]] = {}
        for row in rows:
            for entry in self.table.allowed(column[row]):
                blocks.setdefault(entry + 1, []).append(row)
        return blocks

    def done(self, rows: Sequence[int]) -> bool:
        """Whether a set of rows needs no further query.

        Under `identify` it holds one label, or every query has a response that all its rows allow. Rows with
        certain cells differ somewhere, so only uncertain cells need the second test.
        """
        if not self.goal.stops_at_one_label:
            return not rows
        if all(self.labels[row] == self.labels[rows[0]] for row in rows):
            return True
        if self.certain_cells:
            return False
        return all(self._has_common_response(column, rows) for column in self.table.columns)

    def _has_common_response(self, column: Sequence[int], rows: Sequence[int]) -> bool:
        cells = [set(self.table.allowed(entry)) for entry in set(gather(column, rows))]
        return bool(set.intersection(*cells))

    def window_ends(self, responses: list[int]) -> list[int]:
        """For each of some ascending responses, the place just past the last one in the window that starts there."""
        numbers = [self.table.numbers[response - 1] for response in responses]
        return [bisect_right(numbers, number + self.window) for number in numbers]

    def blocks(self, query: int) -> list[int]:
        """The masks of the maximal sets of rows that survive a query together, by ascending entry.

        A query that finishes every row has one empty block.
        """
        if query not in self._blocks:
            self._blocks[query] = self._maximal_blocks(query) or [0]
        return self._blocks[query]

    def _maximal_blocks(self, query: int) -> list[int]:
        by_response = self.split(query, range(self.rows))
        responses = sorted(by_response)
        exact = [mask_of(by_response[response]) for response in responses]
        if not self.window:
            return exact
        blocks = []
        last_end = 0
        for start, end in enumerate(self.window_ends(responses)):
            if end > last_end:  # Otherwise this window lies inside the one before.
                blocks.append(sum(exact[start:end]))
                last_end = end
        return blocks

    def removal(self, rows: Sequence[int], weights: Sequence[int] | None = None) -> int:
        """k(S): the most rows of S, or weight, that some query removes whatever its response.

        It is for goals that finish rows. For speed it weighs the blocks without building them.
        """
        weights = weights or [1] * len(rows)
        weighted = list(zip(rows, weights, strict=True))
        total = sum(weights)
        least_kept = total - max(weights)  # Some query or guess finishes the heaviest row.
        if not self.certain_cells:
            weight_of = dict(weighted)
            for query in range(self.table.queries):
                blocks = self.split(query, rows).values()
                least_kept = min(least_kept, max(sum(map(weight_of.__getitem__, block)) for block in blocks))
            return total - least_kept
        for column in self.table.columns:
            by_entry: dict[int, int] = {}
            for row, weight in weighted:
                if column[row] < self._finishing[row]:
                    by_entry[column[row]] = by_entry.get(column[row], 0) + weight
            block_weights = self._window_weights(by_entry) if self.window else by_entry.values()
            least_kept = min(least_kept, max(block_weights, default=0))
        return total - least_kept

    def _window_weights(self, by_entry: dict[int, int]) -> list[int]:
        """The weight in the window that starts at each entry."""
        entries = sorted(by_entry)
        weights = [by_entry[entry] for entry in entries]
        ends = self.window_ends([entry + 1 for entry in entries])
        return [sum(weights[start:end]) for start, end in enumerate(ends)]


def eps_and_rest(table: StatedTable, fields: Fields) -> tuple[Fraction, Fields]:
    """A claim's ε on the lower side, and its other fields. The field is new in version 2, and left out for ε = 0."""
    if table.version == 1 or type(fields) is not dict or "eps" not in fields:
        return Fraction(0), fields
    eps = rational(fields["eps"])
    well_formed(eps > 0, "eps must be above 0, or left out")
    return eps, {name: value for name, value in fields.items() if name != "eps"}


def new_game(table: StatedTable, goal: Any, eps: Fraction = Fraction(0), side: Any = "lower") -> StatedGame:
    game_class: type[StatedGame] = table.game_class or StatedGame
    return game_class(table, goal, eps, side)
