"""Sending all rows down a tree at once. Each node parts the rows that reach it, and a stack replaces recursion."""

from collections import Counter
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import partial
from math import inf
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.exact import brief
from hdsolve.model.rules import rules_of
from hdsolve.model.table import Table
from hdsolve.model.thresholds import ABOVE, AT_MOST, Threshold
from hdsolve.trees.named.nodes import Node
from hdsolve.trees.named.responses import NO
from hdsolve.trees.named.result import QueryTreeData
from hdsolve.trees.predicting.columns import Question, given_question
from hdsolve.trees.predicting.data import DataCell, NewRows, Observation
from hdsolve.trees.predicting.findings import (
    TREE_STOPS,
    Ending,
    Endings,
    Finding,
    NoAnswer,
    no_number,
    no_value,
    uncertain_under_max,
)
from hdsolve.trees.predicting.matching import KnownResponses
from hdsolve.trees.predicting.narrowing import narrow_guesses

_RESPONSES_SHOWN = 15
_ANY_NUMBER = (-inf, inf)


class _Path(NamedTuple):
    """What the responses on the way to a node have settled. It is the same for all rows that get there."""

    ranges: Mapping[str, tuple[Fraction | float, Fraction | float]]  # By measured column: above, and at most.
    last_guess: int | None = None  # The node of the last guess that was passed.
    last_query: str | None = None
    # Under `max`: the largest response with its query, and the most that a row which was finished can give.
    best: Fraction | float = -inf
    best_query: str = ""
    ceiling: Fraction | float = -inf

    def measured(self, threshold: Threshold | None, response: str) -> "_Path":
        if threshold is None:
            return self
        low, high = self.ranges.get(threshold.column, _ANY_NUMBER)
        if response == AT_MOST:
            high = min(high, threshold.value)
        else:
            low = max(low, threshold.value)
        return self._replace(ranges={**self.ranges, threshold.column: (low, high)})

    def rewarded(self, query: str, number: Fraction) -> "_Path":
        return self._replace(best=number, best_query=query) if number > self.best else self


class _Reply(NamedTuple):
    """What some rows say to a question. `response` is the tree's spelling, or None if it has none."""

    rows: Array
    response: str | None
    seen: Observation
    cell: DataCell = ()


class Router:
    """Follows a tree whose answers are entries of its table: any tree but ε-greedy's."""

    def __init__(self, tree: QueryTreeData, data: NewRows) -> None:
        self._tree = tree
        self._data = data
        self._finds_maxima = rules_of(tree.goal).maxima_finish
        self._known = KnownResponses(tree)
        self._endings = Endings(data.names.count)
        self._guess_before: dict[int, int | None] = {}
        self._waiting: list[tuple[int, Array, _Path]] = []

    def run(self) -> Endings:
        self._waiting.append((0, *self._start()))
        while self._waiting:
            index, rows, path = self._waiting.pop()
            node = self._tree.nodes[index]
            if node.query is None:
                self._endings.add(rows, self._at_leaf(node, path))
            elif node.guess:
                self._pass_guess(index, rows, path)
            else:
                self._ask(node, Question(node.query, node.threshold), rows, path)
        endings = self._endings.close()
        problem = self._tree._problem
        if problem is not None and problem.rules.has_guesses:
            narrow_guesses(endings, problem.whole_table, partial(self._responses, problem.whole_table))
        return endings

    def _responses(self, table: Table, query: str, rows: Array) -> Iterator[tuple[str | None, Array]]:
        """The responses to any query of the tree's table. A row that lacks the cell has none."""
        question = Question(query, table._thresholds.get(query))
        if self._data.present.isdisjoint(question.columns):
            return
        for reply in self._replies(question, rows, _Path(ranges={})):
            if reply.response is not None or not reply.seen.is_missing:
                yield reply.response, reply.rows

    def _start(self) -> tuple[Array, _Path]:
        """The rows that do not contradict a given answer. Where the data is silent, the answer stands."""
        rows = np.arange(self._data.names.count)
        path = _Path(ranges={})
        for query, given in self._tree.given:
            question = given_question(query, given)
            if not self._data.present.isdisjoint(question.columns):
                rows = self._allowing(question, given, rows, path)
            path = path.measured(question.threshold, given)
            if self._finds_maxima and (number := self._known.number(given)) is not None:
                path = path.rewarded(query, number)
        problem = self._tree._problem  # A saved tree has none, and so cannot tell.
        if self._finds_maxima and problem is not None and problem.given_answers_finish_a_row():
            path = path._replace(ceiling=path.best)
        return rows, path

    def _allowing(self, question: Question, given: str, rows: Array, path: _Path) -> Array:
        replies = list(self._replies(question, rows, path))
        is_open = np.zeros(self._data.names.count, bool)
        for reply in replies:
            if reply.response == given or reply.seen.is_missing:
                is_open[reply.rows] = True
        for reply in replies:
            cause = (
                f"gives {reply.seen.shown} at {brief(question.query)}, "
                f"and the tree starts from the answer {brief(given)}"
            )
            self._endings.add(reply.rows[~is_open[reply.rows]], NoAnswer(cause))
        return np.flatnonzero(is_open)

    def _at_leaf(self, node: Node, path: _Path) -> Ending:
        if not node.found:
            return TREE_STOPS
        if self._finds_maxima and path.last_query is not None:
            # No earlier query finished the leaf's rows, so every earlier response was smaller.
            return Finding((path.last_query,))
        return Finding((*self._guessed(path), *node.names), node.label)

    def _pass_guess(self, index: int, rows: Array, path: _Path) -> None:
        """The tree cannot say whether a guess is right. So its row remains, and the others are followed."""
        self._guess_before[index] = path.last_guess
        path = path._replace(last_guess=index)
        child = dict(self._tree.nodes[index].branches).get(NO)
        if child is None:
            self._endings.add(rows, Finding(self._guessed(path)))
        else:
            self._waiting.append((child, rows, path))

    def _guessed(self, path: _Path) -> tuple[str, ...]:
        guesses = []
        index = path.last_guess
        while index is not None:
            guesses.append(self._tree.nodes[index])
            index = self._guess_before[index]
        return tuple(name for guess in reversed(guesses) for name in guess.names)

    def _ask(self, node: Node, question: Question, rows: Array, path: _Path) -> None:
        # Of two branches for one response, the later one goes on. `ask` takes it, since the row may be unfinished.
        children = dict(node.branches)
        uses = Counter(branch.response for branch in node.branches)
        groups: dict[str, list[Array]] = {}
        for reply in self._replies(question, rows, path):
            if self._finds_maxima and len(reply.cell) > 1:
                self._endings.add(reply.rows, uncertain_under_max(question.query, reply.cell))
            elif reply.response is not None and reply.response in children:
                groups.setdefault(reply.response, []).append(reply.rows)
            else:
                self._endings.add(reply.rows, self._off_tree(question, list(children), reply, path))
        for response in reversed(children):
            if response in groups:
                below = self._after(path, question, response, finishes_some=uses[response] > 1)
                self._waiting.append((children[response], np.concatenate(groups[response]), below))

    def _after(self, path: _Path, question: Question, response: str, finishes_some: bool) -> _Path:
        if not self._finds_maxima:
            return path.measured(question.threshold, response)
        path = path._replace(last_query=question.query)
        number = self._known.number(response)
        if number is None:
            return path
        if finishes_some:
            path = path._replace(ceiling=max(path.ceiling, number + self._tree.eps))
        return path.rewarded(question.query, number)

    def _is_measured(self, question: Question) -> bool:
        return question.threshold is not None and question.threshold.column in self._data.present

    def _replies(self, question: Question, rows: Array, path: _Path) -> Iterator[_Reply]:
        """A row with an uncertain cell is in one reply for each response that the cell allows."""
        if question.threshold is not None and self._is_measured(question):
            yield from self._measured_replies(question.threshold, rows, path)
            return
        for cell, group in self._data.column(question.query).by_cell(rows):
            by_response = {self._known.match(question.query, seen): seen for seen in cell}
            for response, seen in by_response.items():
                yield _Reply(group, response, seen, cell)

    def _measured_replies(self, threshold: Threshold, rows: Array, path: _Path) -> Iterator[_Reply]:
        column = self._data.column(threshold.column)
        measured, others = column.by_kind(rows)
        is_above = column.codes[measured] >= column.first_code_above(threshold.value)
        for response, group in ((AT_MOST, measured[~is_above]), (ABOVE, measured[is_above])):
            if len(group):
                yield _Reply(group, response, Observation(response))
        low, high = path.ranges.get(threshold.column, _ANY_NUMBER)
        for cell, group in column.by_cell(others):
            by_response: dict[str | None, Observation] = {}
            for seen in cell:
                if not isinstance(seen.value, Fraction):
                    by_response[None] = seen
                elif low < seen.value <= high:  # The others took another branch further up.
                    by_response[threshold.response_to(seen.value)] = seen
            for matched, seen in by_response.items():
                yield _Reply(group, matched, seen, cell)

    def _off_tree(self, question: Question, responses: list[str], reply: _Reply, path: _Path) -> Ending:
        seen = reply.seen
        if reply.response is None and self._is_measured(question):
            return no_number(question.columns[0], seen)
        if reply.response is None and seen.is_missing:
            return no_value(question.query)
        may_be_in_table = reply.response is not None or not (self._known.are_complete or seen.value is None)
        if may_be_in_table and (finding := self._finished_earlier(question.query, reply, path)):
            return finding
        verb = "may give" if len(reply.cell) > 1 else "gives"
        doubt = "a response that the tree has never seen"
        if reply.response is not None:
            doubt = "which the tree has not seen after that row's earlier responses"
        known = ", ".join(map(brief, responses[:_RESPONSES_SHOWN]))
        if len(responses) > _RESPONSES_SHOWN:
            known += f" and {len(responses) - _RESPONSES_SHOWN} more"
        return NoAnswer(f"{verb} {seen.shown} at {brief(question.query)}, {doubt}; there it knows {known}")

    def _finished_earlier(self, query: str, reply: _Reply, path: _Path) -> Finding | None:
        """A tree has no branches for the rows that it has finished. If no other row is left, those remain."""
        if path.last_guess is not None:
            return Finding(self._guessed(path))
        number = reply.seen.value if reply.response is None else self._known.number(reply.response)
        if not isinstance(number, Fraction):
            return None
        path = path.rewarded(query, number)
        return Finding((path.best_query,)) if path.best <= path.ceiling else None
