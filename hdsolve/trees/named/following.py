"""Following a tree one answer at a time."""

from collections.abc import Mapping
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.errors import InputError
from hdsolve.model.exact import brief, spell, to_value
from hdsolve.model.names import either, some
from hdsolve.model.problem import Problem
from hdsolve.model.thresholds import Threshold
from hdsolve.trees.named.given import named_answers
from hdsolve.trees.named.nodes import Node, Nodes
from hdsolve.trees.named.responses import NO, YES
from hdsolve.trees.named.typed import column_spellings, how_to_type, loose_match, table_spelling
from hdsolve.trees.named.windows import Windows, responses_of

_NUMBERS_SHOWN = 12
_ANSWERS_SHOWN = 15


class _WalkAnswer(NamedTuple):
    response: str
    fitting: Array  # The rows of the whole table that fit this answer and all before it.
    value: Fraction = Fraction(0)  # The response as a number, if it is one.


class _WalkStep(NamedTuple):
    """Where an answer leads. Under `max`, a row that fits but is no longer `live` may still be the true one."""

    answer: _WalkAnswer
    live: Array  # Rows of the problem's own table.
    node: int | None  # None once ε-greedy has left the part of its tree that was unfolded.
    query: int | None  # None when the walk is done.
    measurements: Mapping[str, Fraction]  # By column, those typed so far.
    is_implied: bool = False  # Whether an earlier measurement gave the answer.


class WalkState:
    """All of `hdsolve.Walk` but its text. The nodes must fit the problem; ε-greedy needs none."""

    def __init__(
        self, problem: Problem, nodes: Nodes = (), first: int | None = None, warnings: tuple[str, ...] = ()
    ) -> None:
        self._problem = problem
        self._table = problem.whole_table
        self._nodes = nodes
        self._warnings = warnings
        self._responses = responses_of(problem)
        fitting = np.arange(self._table.shape[0])
        for query, entry in problem.setting.given:
            fitting = self._allowing(fitting, query, entry)
        live = np.arange(problem.rows)
        root = 0 if nodes else None
        if first is None:
            first = self._next_query(live, root)
        self._steps = [
            _WalkStep(_WalkAnswer("", fitting), live=live, node=root, query=first, measurements={})
        ]

    @property
    def eps(self) -> Fraction:
        return self._problem.eps

    @property
    def warnings(self) -> tuple[str, ...]:
        """Those of the table, and those that the tree was made with."""
        return self._warnings

    @property
    def done(self) -> bool:
        return self._steps[-1].query is None

    @property
    def query(self) -> str | None:
        """The query to ask now or, for a guess, the row to name. None when the walk is done."""
        query = self._steps[-1].query
        return None if query is None else self._responses.name(query)

    @property
    def is_guess(self) -> bool:
        query = self._steps[-1].query
        return query is not None and self._problem.is_guess(query)

    @property
    def answers(self) -> tuple[str, ...]:
        """The responses that some row still gives. For ε-greedy, any number within ε of one will do."""
        step = self._steps[-1]
        if step.query is None:
            return ()
        if self.is_guess:
            return tuple(outcome.response for outcome in self._responses.outcomes(step.query, step.live))
        given = dict(self._problem.setting.given)
        if step.query in given:
            return (self._table._spelling(given[step.query]),)
        codes = np.unique(self._table.codes[self._fitting, step.query]).tolist()
        entries = {entry for code in codes for entry in self._table._responses_of(code)}
        return tuple(map(self._table._spelling, sorted(entries)))

    @property
    def rows(self) -> tuple[str, ...]:
        """The rows that fit every answer so far."""
        return tuple(self._table.row_names[row] for row in self._fitting.tolist())

    @property
    def names(self) -> tuple[str, ...]:
        """`rows`, and the rows that were merged into them, in the table's order."""
        sources = np.flatnonzero(np.isin(self._table.source_rows, self._fitting))
        return tuple(self._table.source_names[source] for source in sources.tolist())

    @property
    def history(self) -> tuple[tuple[str, str], ...]:
        """The queries asked and their responses."""
        return tuple(
            (self._responses.name(before.query), after.answer.response)
            for before, after in pairwise(self._steps)
            if before.query is not None
        )

    @property
    def cost(self) -> Fraction:
        """What the queries of `history` cost. Without costs, each counts 1."""
        return sum((self._asking(step).cost or Fraction(1) for step in self._steps[:-1]), Fraction(0))

    @property
    def found(self) -> str | None:
        """When done: under `max` the best query asked, and otherwise the row or its label.

        Rows or labels that cannot be told apart are joined: "relay or wire".
        """
        if not self.done:
            return None
        if self._problem.rules.maxima_finish:
            return self._largest_answer()[0]
        rows = self._problem.whole_rows.searchsorted(self._fitting).tolist()
        return self._responses.label(rows) or either(self.names)

    def answer(self, response: object) -> None:
        """Give the response to `query`. One that is unknown, or fits no row, raises and changes nothing.

        A number in answer to a threshold is the measurement, and answers all later questions on that column too.
        """
        step = self._steps[-1]
        if step.query is None:
            raise InputError("the walk is done; go back to change an answer")
        measurements = step.measurements
        threshold = self._threshold
        if threshold is not None:
            measurement = None if isinstance(response, bool | np.bool_) else to_value(response)
            if measurement is None:
                response = YES if response else NO
            elif not isinstance(measurement, str):
                self._require_agreement(threshold.column, measurement)
                measurements = {**measurements, threshold.column: measurement}
                response = threshold.response_to(measurement)
        self._advance(step.query, response, measurements, is_implied=False)
        self._answer_implied()

    def back(self) -> None:
        """Take back the last answer, and all that followed from it."""
        if len(self._steps) == 1:
            raise InputError("there is no answer to take back")
        while self._steps[-1].is_implied:
            self._steps.pop()
        self._steps.pop()

    @property
    def _takes_any_number(self) -> bool:
        """Whether this is ε-greedy, whose answers need not be entries of the table."""
        return not self._problem.rules.exact_answers

    @property
    def _fitting(self) -> Array:
        return self._steps[-1].answer.fitting

    @property
    def _threshold(self) -> Threshold | None:
        """The threshold that is asked now, if one is."""
        if self.query is None or self.is_guess:
            return None
        return self._table._thresholds.get(self.query)

    def _asking(self, step: _WalkStep) -> Node:
        """A step's question. Its cost is the one that the tree was made with, and its names are the table's."""
        if step.query is None:
            raise ValueError("the step asks nothing")
        cost = None if step.node is None else self._nodes[step.node].cost
        return self._responses.asking(step.query, len(step.live))._replace(cost=cost)

    def _advance(
        self, query: int, response: object, measurements: Mapping[str, Fraction], is_implied: bool
    ) -> None:
        step = self._steps[-1]
        answer = self._read(query, response)
        if len(answer.fitting) == 0:
            earlier = " after the earlier answers (go back if one was wrong)" if self.history else ""
            raise InputError(f"no row fits {brief(answer.response)}{earlier}; {self._expected()}")
        finished, _ = self._problem.partition(query, step.live)
        still_fits = np.isin(self._problem.whole_rows[step.live], answer.fitting)
        live = np.setdiff1d(step.live[still_fits], finished)
        node = self._child(step.node, query, answer.response, live)
        self._steps.append(
            _WalkStep(answer, live, node, self._next_query(live, node), measurements, is_implied)
        )

    def _answer_implied(self) -> None:
        while (threshold := self._threshold) is not None:
            step = self._steps[-1]
            if step.query is None or threshold.column not in step.measurements:
                return
            response = threshold.response_to(step.measurements[threshold.column])
            if response not in self.answers:
                return
            self._advance(step.query, response, step.measurements, is_implied=True)

    def _require_agreement(self, column: str, measurement: Fraction) -> None:
        for name, response in (*named_answers(self._problem), *self.history):
            threshold = self._table._thresholds.get(name)
            if threshold and threshold.column == column and threshold.response_to(measurement) != response:
                raise InputError(
                    f"{spell(measurement)} does not fit the earlier answer {response} to {brief(name)}; "
                    "measure again, or go back"
                )

    def _next_query(self, live: Array, node: int | None) -> int | None:
        if self._problem.is_done(live):
            return None
        if node is not None and not self._nodes[node].pending:
            return self._responses.query_of(self._nodes[node])
        if isinstance(self._responses, Windows):
            return self._responses.choose(live)
        raise ValueError("the tree ends before the search does")

    def _child(self, node: int | None, query: int, response: str, live: Array) -> int | None:
        """The node below `node` that holds the rows `live`."""
        if node is None:
            return None
        outcomes = self._responses.outcomes(query, self._steps[-1].live)
        for branch, (_, rows, done) in zip(self._nodes[node].branches, outcomes, strict=False):
            # Uncertain cells may put the same rows on two branches, with a different tree under each.
            if not self._problem.rules.certain_cells and branch.response != response:
                continue
            if not done and len(rows) == len(live) and np.array_equal(np.sort(rows), live):
                return branch.child
        return None

    def _read(self, query: int, response: object) -> _WalkAnswer:
        if self.is_guess:
            spelled = _yes_or_no(response)
            is_guessed = self._fitting == self._problem.whole_rows[query - self._problem.queries]
            return _WalkAnswer(spelled, self._fitting[is_guessed if spelled == YES else ~is_guessed])
        if isinstance(self._responses, Windows):
            number = to_value(response)
            if isinstance(number, str):
                raise InputError(f"{brief(response)} is not a number; {self._expected()}")
            return _WalkAnswer(spell(number), self._responses.near(query, self._fitting, number), number)
        return self._read_entry(query, response)

    def _read_entry(self, query: int, response: object) -> _WalkAnswer:
        entries = column_spellings(self._table, query)
        spelled = table_spelling(self._table, response, entries)
        if spelled is None:
            raise InputError(f"{brief(response)} is not a response; {self._hint() or self._expected()}")
        if spelled not in self.answers:
            return _WalkAnswer(spelled, self._fitting[:0])
        fitting = self._allowing(self._fitting, query, entries[spelled])
        value = self._table.values[entries[spelled]]
        if isinstance(value, str):
            return _WalkAnswer(spelled, fitting)
        return _WalkAnswer(spelled, fitting, value)

    def _allowing(self, rows: Array, query: int, entry: int) -> Array:
        """Those of some rows of the whole table whose cell allows a response."""
        cells = self._table.codes[rows, query]
        allowing = [code for code in np.unique(cells).tolist() if entry in self._table._responses_of(code)]
        kept: Array = rows[np.isin(cells, allowing)]
        return kept

    def _hint(self) -> str:
        """How to type the responses of a game, if the table is one."""
        if self._table.legend and not self.is_guess:
            return how_to_type(self.answers[0])
        return ""

    def _expected(self) -> str:
        answers = self.answers
        if self._takes_any_number:
            return f"give a number within {spell(self.eps)} of one of: {some(answers, _NUMBERS_SHOWN)}"
        if len(answers) == 1:
            return f"only {answers[0]} is possible"
        measured = "" if self._threshold is None else ", or the measurement itself"
        return f"the possible answers are {some(answers, _ANSWERS_SHOWN)}{measured}"

    def _largest_answer(self) -> tuple[str, str]:
        """A query and its response. Every row that fits has had a maximum, or an ε-maximum, so this is one."""
        values = [self._table.values[answer.entry] for answer in self._problem.setting.given]
        values += [step.answer.value for step in self._steps[1:]]
        return (*named_answers(self._problem), *self.history)[values.index(max(values))]


def _yes_or_no(response: object) -> str:
    if isinstance(response, bool | np.bool_):
        return YES if response else NO
    spelled = loose_match(str(response).strip(), (YES, NO))
    if spelled is None:
        raise InputError(f"{brief(response)} is not an answer to a guess; give yes or no")
    return spelled
