"""Following a tree one answer at a time."""

from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.errors import InputError
from hdsolve.model.exact import brief, spell, to_value
from hdsolve.model.names import some
from hdsolve.model.problem import Problem
from hdsolve.trees.named.nodes import Nodes
from hdsolve.trees.named.responses import NO, YES
from hdsolve.trees.named.typed import as_players_write, how_to_type, loose_match
from hdsolve.trees.named.windows import Windows, responses_of

_NUMBERS_SHOWN = 12
_ANSWERS_SHOWN = 15


class _GivenAnswer(NamedTuple):
    response: str
    fitting: Array  # The rows that fit this answer and all before it.
    value: Fraction = Fraction(0)  # The response as a number, if it is one.


class _WalkStep(NamedTuple):
    """Where an answer leads. Under `max`, a row that fits but is no longer `live` may still be the true one."""

    answer: _GivenAnswer
    live: Array
    node: int | None  # None once ε-greedy has left the part of its tree that was unfolded.
    query: int | None  # None when the walk is done.


class WalkState:
    """All of `hdsolve.Walk` but its text. The nodes must fit the problem; ε-greedy needs none."""

    def __init__(self, problem: Problem, nodes: Nodes = (), first: int | None = None) -> None:
        self._problem = problem
        self._table = problem.table
        self._nodes = nodes
        self._responses = responses_of(problem)
        all_rows = np.arange(problem.rows)
        root = 0 if nodes else None
        if first is None:
            first = self._next_query(all_rows, root)
        self._steps = [_WalkStep(answer=_GivenAnswer("", all_rows), live=all_rows, node=root, query=first)]

    @property
    def eps(self) -> Fraction:
        return self._problem.eps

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
        """The responses that some row still gives. Under ε, any number within ε of one of them will do."""
        query = self._steps[-1].query
        if query is None:
            return ()
        if self.is_guess:
            return tuple(outcome.response for outcome in self._responses.outcomes(query, self._fitting))
        entries = np.unique(self._table.codes[self._fitting, query])
        return tuple(map(self._responses.spelling, entries.tolist()))

    @property
    def rows(self) -> tuple[str, ...]:
        """The rows that fit every answer so far."""
        return tuple(self._table.row_names[row] for row in self._fitting.tolist())

    @property
    def history(self) -> tuple[tuple[str, str], ...]:
        """The queries asked and their responses."""
        return tuple(
            (self._responses.name(before.query), after.answer.response)
            for before, after in pairwise(self._steps)
            if before.query is not None
        )

    @property
    def found(self) -> str | None:
        """When done: the query that is a maximum under `max`, and otherwise the row or its label."""
        if not self.done:
            return None
        if self._problem.rules.maxima_finish:
            return self._largest_answer()[0]
        names = self._table.labels or self._table.row_names
        return names[int(self._fitting[0])]

    def answer(self, response: object) -> None:
        """Give the response to `query`. One that is unknown, or fits no row, raises and changes nothing."""
        step = self._steps[-1]
        if step.query is None:
            raise InputError("the walk is done; go back to change an answer")
        answer = self._read(step.query, response)
        if len(answer.fitting) == 0:
            earlier = " after the earlier answers (go back if one was wrong)" if self.history else ""
            raise InputError(f"no row fits {brief(answer.response)}{earlier}; {self._expected()}")
        finished, _ = self._problem.partition(step.query, step.live)
        live = np.setdiff1d(np.intersect1d(step.live, answer.fitting), finished)
        node = self._child(step.node, step.query, live)
        self._steps.append(_WalkStep(answer=answer, live=live, node=node, query=self._next_query(live, node)))

    def back(self) -> None:
        """Take back the last answer."""
        if len(self._steps) == 1:
            raise InputError("there is no answer to take back")
        self._steps.pop()

    @property
    def _fitting(self) -> Array:
        return self._steps[-1].answer.fitting

    def _next_query(self, live: Array, node: int | None) -> int | None:
        if self._problem.is_done(live):
            return None
        if node is not None and not self._nodes[node].pending:
            return self._responses.query_of(self._nodes[node])
        if isinstance(self._responses, Windows):
            return self._responses.choose(live)
        raise ValueError("the tree ends before the search does")

    def _child(self, node: int | None, query: int, live: Array) -> int | None:
        """The node below `node` that holds the rows `live`."""
        if node is None:
            return None
        outcomes = self._responses.outcomes(query, self._steps[-1].live)
        for branch, (_, rows, done) in zip(self._nodes[node].branches, outcomes, strict=False):
            if not done and len(rows) == len(live) and np.array_equal(np.sort(rows), live):
                return branch.child
        return None

    def _read(self, query: int, response: object) -> _GivenAnswer:
        if self.is_guess:
            spelled = _yes_or_no(response)
            for outcome in self._responses.outcomes(query, self._fitting):
                if outcome.response == spelled:
                    return _GivenAnswer(spelled, outcome.rows)
            return _GivenAnswer(spelled, self._fitting[:0])
        if isinstance(self._responses, Windows):
            number = to_value(response)
            if isinstance(number, str):
                raise InputError(f"{brief(response)} is not a number; {self._expected()}")
            return _GivenAnswer(spell(number), self._responses.near(query, self._fitting, number), number)
        return self._read_entry(query, response)

    def _read_entry(self, query: int, response: object) -> _GivenAnswer:
        column = self._table.codes[:, query]
        entries = {self._responses.spelling(entry): entry for entry in np.unique(column).tolist()}
        spelled = self._spelling(response, entries)
        if spelled not in entries:
            return _GivenAnswer(spelled, self._fitting[:0])
        fitting = self._fitting[column[self._fitting] == entries[spelled]]
        value = self._table.values[entries[spelled]]
        if isinstance(value, str):
            return _GivenAnswer(spelled, fitting)
        return _GivenAnswer(spelled, fitting, value)

    def _spelling(self, response: object, known: dict[str, int]) -> str:
        """What was typed or passed, as the table spells it."""
        legend = self._table.legend
        typed = response.strip() if isinstance(response, str) else None
        if typed in known:
            return str(typed)
        if typed is not None and legend:
            spelled = as_players_write(typed, next(iter(legend.values())))
        elif isinstance(value := to_value(response), str):
            texts = [entry for entry in self._table.values if isinstance(entry, str)]
            spelled = loose_match(value, known) or loose_match(value, texts)
        else:
            spelled = legend.get(value) or spell(value)
        if spelled is None:
            raise InputError(f"{brief(response)} is not a response; {self._hint() or self._expected()}")
        return spelled

    def _hint(self) -> str:
        """How to type the responses of a game, if the table is one."""
        if self._table.legend and not self.is_guess:
            return how_to_type(self.answers[0])
        return ""

    def _expected(self) -> str:
        answers = self.answers
        if self.eps:
            return f"give a number within {spell(self.eps)} of one of: {some(answers, _NUMBERS_SHOWN)}"
        if len(answers) == 1:
            return f"only {answers[0]} is possible"
        return f"the possible answers are {some(answers, _ANSWERS_SHOWN)}"

    def _largest_answer(self) -> tuple[str, str]:
        """A query and its response. Every row that fits has had a maximum asked, so this is one."""
        values = [step.answer.value for step in self._steps[1:]]
        return self.history[values.index(max(values))]


def _yes_or_no(response: object) -> str:
    if isinstance(response, bool | np.bool_):
        return YES if response else NO
    spelled = loose_match(str(response).strip(), (YES, NO))
    if spelled is None:
        raise InputError(f"{brief(response)} is not an answer to a guess; give yes or no")
    return spelled
