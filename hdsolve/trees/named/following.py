"""Following a tree one answer at a time, and leaving it."""

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.errors import InputError, option
from hdsolve.model.exact import brief, spell, to_value
from hdsolve.model.names import either, locate
from hdsolve.model.setting import GivenAnswer, rows_fitting
from hdsolve.trees.greedy.growing import OpenSet, root_set, shares_of
from hdsolve.trees.named.answers import WalkAnswer, WalkQuestion
from hdsolve.trees.named.given import named_answers
from hdsolve.trees.named.nodes import Node, Nodes
from hdsolve.trees.named.replanning import GREEDY, OWN_TREE, Replanner, Route
from hdsolve.trees.named.responses import NO, YES
from hdsolve.trees.named.typed import loose_match
from hdsolve.trees.named.windows import responses_of


class _WalkStep(NamedTuple):
    """Where an answer or a skip leads.

    Under `max`, a row that is `fitting` but no longer `live` may still be the true one.
    """

    fitting: Array  # Rows of the whole table.
    live: OpenSet  # Rows of the problem's own table. Its `asked` holds the skipped queries too.
    route: Route
    query: int | None  # The one to ask next. None when the walk is done.
    measurements: Mapping[str, Fraction]  # By column, those typed so far.
    answer: WalkAnswer | None = None
    cost: Fraction = Fraction(0)  # Of the answer.
    skipped: int | None = None
    is_implied: bool = False  # Whether an earlier measurement gave the answer.


class WalkState:
    """All of `hdsolve.Walk` but its text. The nodes must fit the problem; ε-greedy needs none."""

    def __init__(
        self,
        replanner: Replanner,
        nodes: Nodes = (),
        first: int | None = None,
        warnings: tuple[str, ...] = (),
    ) -> None:
        problem = replanner.problem
        self._replanner = replanner
        self._problem = problem
        self._table = problem.whole_table
        self._nodes = nodes
        self._warnings = warnings
        self._responses = responses_of(problem)
        self._chosen: int | None = None  # The user's own query, until it is answered.
        fitting = rows_fitting(self._table, problem.setting.given)
        live = root_set(problem, replanner.weights)
        route = Route(OWN_TREE, nodes, 0 if nodes else None)
        if first is None:
            first = self._next_query(live, route)
        self._steps = [_WalkStep(fitting, live, route, first, measurements={})]

    @property
    def eps(self) -> Fraction:
        """The ε that the tree was made for, or 0."""
        return self._problem.eps

    @property
    def warnings(self) -> tuple[str, ...]:
        """Those of the table, and those that the tree was made with."""
        return self._warnings

    @property
    def done(self) -> bool:
        """Whether there is nothing more to ask: the search has ended, or only skipped queries could end it."""
        return self._question is None

    @property
    def query(self) -> str | None:
        """The query to ask now or, for a guess, the row to name. None when the walk is done."""
        question = self._question
        return None if question is None else question.name

    @property
    def is_guess(self) -> bool:
        """Whether `query` names a row, and asks whether it is the true one."""
        question = self._question
        return question is not None and question.is_guess

    @property
    def answers(self) -> tuple[str, ...]:
        """The responses that some row still gives. For ε-greedy, any number within ε of one will do."""
        question = self._question
        return () if question is None else question.answers

    @property
    def plan(self) -> str:
        """Where the next query comes from. It is "tree" until the walk leaves its tree.

        After that it is "greedy", or a new tree for the rows that are left: "optimal" if that is proved, and
        otherwise "best found".
        """
        return self._steps[-1].route.plan

    @property
    def rows(self) -> tuple[str, ...]:
        """The rows that fit every answer so far."""
        return tuple(self._table.row_names[row] for row in self._fitting.tolist())

    @property
    def names(self) -> tuple[str, ...]:
        """`rows`, and the rows that were merged into them, in the table's order."""
        return tuple(self._table.source_names[source] for source in self._sources)

    @property
    def labels(self) -> dict[str, tuple[str, ...]]:
        """The labels that are still possible, each with its rows among `names`. It is empty without labels."""
        if self._table._source_labels is None:
            return {}
        names: dict[str, list[str]] = {}
        for source in self._sources:
            names.setdefault(self._table._source_labels[source], []).append(self._table.source_names[source])
        return {label: tuple(names[label]) for label in sorted(names)}

    @property
    def history(self) -> tuple[tuple[str, str], ...]:
        """The queries asked and their responses."""
        return tuple((self._responses.name(answer.query), answer.response) for answer in self._answers)

    @property
    def skipped(self) -> tuple[str, ...]:
        """The queries and guesses that were skipped, and not answered since. A threshold goes by its column."""
        answered = {answer.query for answer in self._answers}
        queries = [step.skipped for step in self._steps if step.skipped is not None]
        subjects = (self._subject(query) for query in queries if query not in answered)
        return tuple(dict.fromkeys(name for name in subjects if name not in self._steps[-1].measurements))

    @property
    def cost(self) -> Fraction:
        """What the queries of `history` cost. Without costs, each counts 1."""
        return sum((step.cost for step in self._steps), Fraction(0))

    @property
    def found(self) -> str | None:
        """When done: under `max` the best query asked, and otherwise the row or its label.

        Rows or labels that cannot be told apart are joined: "relay or wire". Under `max` it is None if a skipped
        query may be better than all that were asked.
        """
        if not self.done:
            return None
        if self._problem.rules.maxima_finish:
            return None if self._is_stuck else self._largest_answer()[0]
        rows = self._problem.whole_rows.searchsorted(self._fitting).tolist()
        if self._is_stuck and self.labels:
            return " or ".join(self.labels)
        return self._responses.label(rows) or either(self.names)

    def answer(self, response: object) -> None:
        """Give the response to `query`. One that is unknown, or fits no row, raises and changes nothing.

        A number in answer to a threshold is the measurement, and answers all later questions on that column too.
        """
        question = self._open_question()
        measurements = self._steps[-1].measurements
        threshold = question.threshold
        if threshold is not None:
            measurement = None if isinstance(response, bool | np.bool_) else to_value(response)
            if measurement is None:
                response = YES if response else NO
            elif not isinstance(measurement, str):
                self._require_agreement(threshold.column, measurement)
                measurements = {**measurements, threshold.column: measurement}
                response = threshold.response_to(measurement)
        self._advance(question, response, measurements, is_implied=False)
        self._answer_implied()

    def skip(self) -> None:
        """Go on without `query`, which cannot be answered. For a threshold, go on without its column.

        If `query` is the user's own, this only withdraws it.
        """
        question = self._open_question()
        step = self._steps[-1]
        if question.query != step.query:
            self._chosen = None
            return
        self._require_way_off()
        barred = [question.query]
        if question.threshold is not None:
            barred = self._thresholds_of(question.threshold.column)
        live = step.live._replace(asked=(*step.live.asked, *barred))
        route = Route(GREEDY)
        query = self._next_query(live, route)
        self._push(_WalkStep(step.fitting, live, route, query, step.measurements, skipped=question.query))
        self._answer_implied()

    def choose(self, query: str | int, *, guess: bool = False) -> None:
        """Make a query of your own the one to `answer` now. After its answer, the walk plans again.

        `query` is a name, a position from 1, or a measured column. With `guess`, it is the row to name.
        """
        step = self._steps[-1]
        if len(step.live.rows) == 0:
            raise InputError("the walk is done; go back to change an answer")
        number = self._own_guess(query) if guess else self._own_query(query)
        if number != step.query:
            self._require_way_off()
        self._chosen = None if number == step.query else number

    def back(self) -> None:
        """Take back the last answer, skip or choice, and all that followed from it."""
        if self._chosen is not None:
            self._chosen = None
            return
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
    def _is_stuck(self) -> bool:
        """Whether the walk is done only for want of the queries that were skipped."""
        return self.done and not self._problem.is_done(self._steps[-1].live.rows)

    @property
    def _fitting(self) -> Array:
        return self._steps[-1].fitting

    @property
    def _sources(self) -> list[int]:
        """The fitting rows, as they were before merging."""
        sources: list[int] = np.flatnonzero(np.isin(self._table.source_rows, self._fitting)).tolist()
        return sources

    @property
    def _answers(self) -> list[WalkAnswer]:
        return [step.answer for step in self._steps if step.answer is not None]

    @property
    def _question(self) -> WalkQuestion | None:
        query = self._steps[-1].query if self._chosen is None else self._chosen
        return None if query is None else WalkQuestion(self._responses, query, self._fitting)

    def _open_question(self) -> WalkQuestion:
        question = self._question
        if question is None:
            raise InputError("the walk is done; go back to change an answer")
        return question

    def _asking(self, query: int) -> Node:
        """A question in the table's names. On the walk's own tree, its cost is the one that the tree was made with."""
        step = self._steps[-1]
        asking = self._responses.asking(query, len(step.live.rows))
        if step.route.plan == OWN_TREE and step.route.node is not None and query == step.query:
            return asking._replace(cost=self._nodes[step.route.node].cost)
        return asking

    def _subject(self, query: int) -> str:
        """What must be looked at to answer a query."""
        name = self._responses.name(query)
        return name if self._problem.is_guess(query) else self._table._column_name(name)

    def _thresholds_of(self, column: str) -> list[int]:
        thresholds = self._table._thresholds
        return [
            query
            for query, name in enumerate(self._table.query_names)
            if name in thresholds and thresholds[name].column == column
        ]

    def _own_query(self, wanted: str | int) -> int:
        names = self._table.query_names
        columns = {threshold.column for threshold in self._table._thresholds.values()}
        if isinstance(wanted, str) and wanted not in names:
            written = wanted.strip().replace("<=", "≤")
            wanted = loose_match(written, {*names, *columns}) or wanted
        queries = self._thresholds_of(str(wanted)) or [locate(names, wanted, "query")]
        known = {given.query for given in self._problem.setting.given}
        known |= {answer.query for answer in self._answers}
        unanswered = [query for query in queries if query not in known]
        if not unanswered:
            raise InputError(f"{brief(str(wanted))} has been answered already; go back to change that answer")
        step = self._steps[-1]
        if step.query is not None and step.query in unanswered:
            return step.query
        # Of a column's thresholds, take the one that parts the rows most evenly.
        return min(
            unanswered, key=lambda query: max(map(len, self._problem.split(query, step.live.rows)), default=0)
        )

    def _own_guess(self, wanted: str | int) -> int:
        if not self._problem.rules.has_guesses:
            raise InputError(
                f"a guess goes with {option('goal', 'guess')} only, and the goal is {self._problem.goal}"
            )
        names = self._table.source_names
        if isinstance(wanted, str) and wanted not in names:
            wanted = loose_match(wanted.strip(), names) or wanted
        source = locate(names, wanted, "row")
        row = self._table.source_rows[source]
        if row not in self._fitting:
            raise InputError(
                f"{brief(names[source])} does not fit the answers so far; go back if one was wrong"
            )
        return self._problem.queries + int(self._problem.whole_rows.searchsorted(row))

    def _require_way_off(self) -> None:
        if self._replanner.obstacle is not None:
            raise InputError(self._replanner.obstacle)

    def _push(self, step: _WalkStep) -> None:
        self._steps.append(step)
        self._chosen = None

    def _advance(
        self, question: WalkQuestion, response: object, measurements: Mapping[str, Fraction], is_implied: bool
    ) -> None:
        answer = question.read(response)
        if len(answer.fitting) == 0:
            earlier = " after the earlier answers (go back if one was wrong)" if self.history else ""
            raise InputError(f"no row fits {brief(answer.response)}{earlier}; {question.expected}")
        live = self._live_after(answer, measurements)
        route = self._route_after(answer, live)
        step = _WalkStep(
            fitting=answer.fitting,
            live=live,
            route=route,
            query=self._next_query(live, route),
            measurements=measurements,
            answer=answer,
            cost=self._asking(answer.query).cost or Fraction(1),
            is_implied=is_implied,
        )
        self._push(step)

    def _live_after(self, answer: WalkAnswer, measurements: Mapping[str, Fraction]) -> OpenSet:
        before = self._steps[-1].live
        finished, _ = self._problem.partition(answer.query, before.rows)
        is_live = np.isin(self._problem.whole_rows[before.rows], answer.fitting)
        is_live &= ~np.isin(before.rows, finished)
        shares, _ = shares_of(self._problem, answer.query, before)
        asked = {*before.asked, answer.query}
        for column in measurements.keys() - self._steps[-1].measurements.keys():
            # A column that was skipped has been measured after all, so its other thresholds can be answered.
            answered = {each.query for each in (*self._answers, answer)}
            asked -= set(self._thresholds_of(column)) - answered
        return OpenSet(before.rows[is_live], shares[is_live], depth=before.depth + 1, asked=tuple(asked))

    def _route_after(self, answer: WalkAnswer, live: OpenSet) -> Route:
        step = self._steps[-1]
        if answer.query == step.query:
            return step.route._replace(node=self._child(step.route, answer, live.rows))
        entries = [
            GivenAnswer(each.query, each.entry) for each in (*self._answers, answer) if each.entry is not None
        ]
        has_skipped = any(each.skipped is not None for each in self._steps)
        return self._replanner.route(live, entries, has_skipped)

    def _child(self, route: Route, answer: WalkAnswer, live: Array) -> int | None:
        """The node below the route's that holds the rows `live`."""
        if route.node is None:
            return None
        outcomes = self._responses.outcomes(answer.query, self._steps[-1].live.rows)
        for branch, (_, rows, done) in zip(route.nodes[route.node].branches, outcomes, strict=False):
            # Uncertain cells may put the same rows on two branches, with a different tree under each.
            if not self._problem.rules.certain_cells and branch.response != answer.response:
                continue
            if not done and len(rows) == len(live) and np.array_equal(np.sort(rows), live):
                return branch.child
        return None

    def _next_query(self, live: OpenSet, route: Route) -> int | None:
        if self._problem.is_done(live.rows):
            return None
        if route.node is not None and not route.nodes[route.node].pending:
            return self._responses.query_of(route.nodes[route.node])
        return self._replanner.greedy_query(live)

    def _answer_implied(self) -> None:
        while (question := self._question) is not None:
            threshold = question.threshold
            measurements = self._steps[-1].measurements
            if threshold is None or threshold.column not in measurements:
                return
            response = threshold.response_to(measurements[threshold.column])
            if response not in question.answers:
                return
            self._advance(question, response, measurements, is_implied=True)

    def _require_agreement(self, column: str, measurement: Fraction) -> None:
        for name, response in (*named_answers(self._problem), *self.history):
            threshold = self._table._thresholds.get(name)
            if threshold and threshold.column == column and threshold.response_to(measurement) != response:
                raise InputError(
                    f"{spell(measurement)} does not fit the earlier answer {response} to {brief(name)}; "
                    "measure again, or go back"
                )

    def _largest_answer(self) -> tuple[str, str]:
        """A query and its response. Once every row that fits has had a maximum, or an ε-maximum, this is one."""
        values = [self._table.values[answer.entry] for answer in self._problem.setting.given]
        values += [answer.value for answer in self._answers]
        return (*named_answers(self._problem), *self.history)[values.index(max(values))]
