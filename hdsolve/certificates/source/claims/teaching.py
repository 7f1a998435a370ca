"""The claim `teaching`: bounds on the teaching dimension, or on the extended one.

They are the size of a smallest specifying set for the hardest row, or for the hardest vector of responses.
"""

import copy
from collections.abc import Sequence
from functools import cache
from typing import Any

from hdsolve.certificates.source.covers import check_cover_bound, specifying
from hdsolve.certificates.source.errors import require, well_formed
from hdsolve.certificates.source.game import IDENTIFY, new_game
from hdsolve.certificates.source.plans import play
from hdsolve.certificates.source.sets import mask_of
from hdsolve.certificates.source.steps import Step, StepReader
from hdsolve.certificates.source.table import StatedTable
from hdsolve.certificates.source.values import Fields, array, integer, integers, rational, record


class TeachingClass:
    """The rows that the given answers leave under a goal, each with a label of its own."""

    def __init__(self, table: StatedTable, goal: Any) -> None:
        stated = new_game(table, goal)
        well_formed(stated.certain_cells, "the teaching dimensions need certain cells")
        well_formed(stated.unit_cost and stated.cost_unit == 1, "the teaching dimensions need costs of 1")
        unlabelled = copy.copy(stated.table)
        unlabelled.labels = None
        self.game = new_game(unlabelled, IDENTIFY.name)
        self.columns = unlabelled.columns
        self._agreeing = cache(self._rows_with_entry)

    def _rows_with_entry(self, query: int, entry: int) -> int:
        return mask_of(row for row, cell in enumerate(self.columns[query]) if cell == entry)

    def count_agreeing(self, answers: dict[int, int]) -> int:
        """How many rows have each of these entries at its query."""
        rows = self.game.all_rows
        for query, entry in answers.items():
            rows &= self._agreeing(query, entry)
        return rows.bit_count()

    def binary_entries(self) -> list[tuple[int, int]]:
        """For each query, the entries that the bits 0 and 1 stand for: its least and its largest, its only ones.

        Responses that no row gives need no bit. One such response specifies, and only a single row needs fewer.
        """
        entries = [set(column) for column in self.columns]
        well_formed(max(map(len, entries)) <= 2, "this step needs at most two responses to each query")
        return [(min(own), max(own)) for own in entries]


def check_teaching(table: StatedTable, fields: Fields, steps: StepReader) -> None:
    """Responses with no small specifying set prove the lower bound. Small sets for all prove the upper bound."""
    well_formed(table.version > 1, "the claim teaching needs format version 2")
    goal, extended, lower, upper = record(fields, "goal", "extended", "lower", "upper")
    well_formed(type(extended) is bool, "extended must be true or false")
    lower = rational(lower)
    upper = rational(upper)
    well_formed(lower.denominator == upper.denominator == 1, "a teaching dimension is a whole number")
    require(0 <= lower <= upper, "the bounds cross")
    rows = TeachingClass(table, goal)
    if lower > 0:
        _check_hard_responses(rows, steps, int(lower), extended)
    step = steps.next()
    if step == ["cases"]:
        _check_teaching_cases(rows, steps, int(upper))
    else:
        _check_teaching_sets(rows, steps, step, int(upper), extended)
    steps.expect("qed", 0)


def _check_hard_responses(rows: TeachingClass, steps: StepReader, lower: int, extended: bool) -> None:
    """["row", row], or for the extended dimension ["responses", bits] or ["absent", bits], and their proof."""
    game = rows.game
    name, argument = array(steps.next(), 2)
    if extended:
        well_formed(name in ("responses", "absent"), "expected the step 'responses' or 'absent'")
        entries = rows.binary_entries()
        responses = [entries[query][bit] for query, bit in enumerate(integers(argument, 2, game.queries))]
    else:
        well_formed(name == "row", "expected the step 'row'")
        responses = [column[integer(argument, game.rows)] for column in rows.columns]
    if name != "absent":
        check_cover_bound(game, steps, specifying(game, responses), lower)
        return

    def removing_either(row: int, other: int) -> int:
        answers = enumerate(zip(rows.columns, responses, strict=True))
        return mask_of(
            query for query, (column, entry) in answers if entry != column[row] or entry != column[other]
        )

    # No row gives these responses. So a specifying set, with one more query for the row that it leaves, removes all.
    require(rows.count_agreeing(dict(enumerate(responses))) == 0, "a row gives the responses that are absent")
    check_cover_bound(game, steps, removing_either, lower + 1)


def _check_teaching_sets(
    rows: TeachingClass, steps: StepReader, step: Step, upper: int, extended: bool
) -> None:
    """["paths", plan, count], and `count` steps ["teach", row, queries] for the rows whose paths are too long.

    The queries on a path of a tree specify any responses that follow it. With no plan, any responses are specified
    by all the queries, and also by one for each row but the last.
    """
    game = rows.game
    name, plan, count = array(step, 3)
    well_formed(name == "paths", "expected the step 'paths' or 'cases'")
    well_formed(integer(count) == 0 or not extended, "a set for a row says nothing of other responses")
    sizes: Sequence[Any] = [min(game.rows - 1, game.queries)] * game.rows
    if plan is not None:
        sizes = play(game, plan).mean_costs
    untaught = {row for row, size in enumerate(sizes) if size > upper}
    for _ in range(count):
        row, queries = steps.expect("teach", 2)
        row = integer(row, game.rows)
        answers = {query: rows.columns[query][row] for query in integers(queries, game.queries)}
        require(len(answers) <= upper, "a teaching set is larger than the upper bound")
        require(rows.count_agreeing(answers) == 1, "a teaching set leaves another row")
        untaught.discard(row)
    require(not untaught, "a row has no set within the upper bound")


def _check_teaching_cases(rows: TeachingClass, steps: StepReader, upper: int) -> None:
    """["cases"]: a stack of cases, each of which fixes some responses, holds all the vectors of 0s and 1s.

    ["few"] closes a case: after its fixed queries, one more is enough for each row that is left but the last.
    ["specify", queries, bits] serves the vectors of a case that have these bits. Every other one differs first at
    one of the queries, which makes a new case.
    """
    entries = rows.binary_entries()
    waiting: list[dict[int, int]] = [{}]
    while waiting:
        fixed = waiting.pop()
        step = steps.next()
        if step == ["few"]:
            require(len(fixed) + max(0, rows.count_agreeing(fixed) - 1) <= upper, "a case has too many rows")
            continue
        name, queries, bits = array(step, 3)
        well_formed(name == "specify", "expected the step 'few' or 'specify'")
        queries = integers(queries, rows.game.queries)
        require(len(queries) <= upper, "a specifying set is larger than the upper bound")
        for query, bit in zip(queries, integers(bits, 2, len(queries)), strict=True):
            if query not in fixed:
                waiting.append({**fixed, query: entries[query][1 - bit]})
                fixed[query] = entries[query][bit]
            require(fixed[query] == entries[query][bit], "a specifying set is for another case")
        require(
            rows.count_agreeing({query: fixed[query] for query in queries}) <= 1,
            "a specifying set leaves two rows",
        )
