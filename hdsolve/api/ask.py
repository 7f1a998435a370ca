"""Following a tree one answer at a time."""

import os
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.api.querytree import QueryTree, load_tree
from hdsolve.api.tree import greedy_tree, make_problem
from hdsolve.api.tree_result import TreeResult
from hdsolve.api.tree_solving import make_task
from hdsolve.model.errors import InputError
from hdsolve.model.exact import brief, spell, to_value
from hdsolve.model.problem import Problem
from hdsolve.model.rules import FINISHED
from hdsolve.runtime.files import PathLike
from hdsolve.trees.named.eps_greedy import Windows
from hdsolve.trees.named.nodes import Node, Nodes
from hdsolve.trees.named.responses import NO, YES, Responses, require_fit
from hdsolve.trees.named.typed import as_players_write, how_to_type, loose_match
from hdsolve.views.text.folding import caption, counted, some
from hdsolve.views.text.terminal import printable


class _Place(NamedTuple):
    """Where the answers lead. Under `max`, a row that is no longer `live` may still be the true one."""

    fitting: Array
    live: Array
    node: int | None
    query: int | None
    response: str = ""
    value: Fraction = Fraction(0)


class Walk:
    """One pass through a tree: read `query`, call `answer`, and repeat until `done`. `ask` starts one."""

    def __init__(self, problem: Problem, nodes: Nodes | None, first: int | None = None) -> None:
        self._problem, self._table, self._nodes = problem, problem.table, nodes or ()
        self._windows = Windows(problem) if not problem.rules.disjoint_blocks else None
        self._responses = self._windows or Responses(problem)
        require_fit(self._responses, self._nodes)
        everyone, node = np.arange(problem.rows), 0 if nodes else None
        self._places = [
            _Place(everyone, everyone, node, self._next(everyone, node) if first is None else first)
        ]

    @property
    def eps(self) -> Fraction:
        return self._problem.eps

    @property
    def done(self) -> bool:
        return self._places[-1].query is None

    @property
    def query(self) -> str | None:
        """The query to ask now or, for a guess, the row to name. None when the walk is done."""
        query = self._places[-1].query
        return None if query is None else self._responses.name(query)

    @property
    def is_guess(self) -> bool:
        query = self._places[-1].query
        return query is not None and self._responses.is_guess(query)

    @property
    def answers(self) -> tuple[str, ...]:
        """The responses that some row still gives. Under ε, any number within ε of one of them will do."""
        fitting, _, _, query, *_ = self._places[-1]
        if query is None:
            return ()
        if self.is_guess:
            return tuple(outcome.response for outcome in self._responses.outcomes(query, fitting))
        return tuple(map(self._responses.spelling, np.unique(self._table.codes[fitting, query]).tolist()))

    @property
    def rows(self) -> tuple[str, ...]:
        """The rows that fit every answer so far."""
        return tuple(self._table.row_names[row] for row in self._places[-1].fitting.tolist())

    @property
    def history(self) -> tuple[tuple[str, str], ...]:
        """The queries asked and their responses."""
        asked = (self._responses.name(place.query) for place in self._places if place.query is not None)
        return tuple(zip(asked, (place.response for place in self._places[1:]), strict=False))

    @property
    def found(self) -> str | None:
        """When done: the query that is a maximum under `max`, and otherwise the row or its label."""
        if not self.done:
            return None
        if self._problem.goal == "max":
            return self._best()[0]
        return (self._table.labels or self._table.row_names)[int(self._places[-1].fitting[0])]

    def answer(self, response: object) -> None:
        """Give the response to `query`. One that is unknown, or fits no row, raises and changes nothing."""
        fitting, live, node, query, *_ = self._places[-1]
        if query is None:
            raise InputError("the walk is done; go back to change an answer")
        if self.is_guess:
            spelled, value = self._yes_or_no(response), Fraction(0)
            fitting = fitting[(fitting == query - self._problem.queries) == (spelled == YES)]
            live = fitting if spelled == NO else fitting[:0]
        else:
            spelled, value, fitting = self._fit(query, fitting, response)
            live = np.intersect1d(live, fitting[self._problem.codes[query, fitting] != FINISHED])
        if not len(fitting):
            earlier = " after the earlier answers (go back if one was wrong)" if self.history else ""
            raise InputError(f"no row fits {brief(spelled)}{earlier}; {self._expected()}")
        node = self._child(node, query, live)
        self._places.append(_Place(fitting, live, node, self._next(live, node), spelled, value))

    def back(self) -> None:
        """Take back the last answer."""
        if len(self._places) == 1:
            raise InputError("there is no answer to take back")
        self._places.pop()

    def _next(self, live: Array, node: int | None) -> int | None:
        if self._problem.is_done(live):
            return None
        if self._windows and (node is None or self._nodes[node].pending):
            return self._windows.choose(live)
        return self._responses.number(self._nodes[node or 0])

    def _child(self, node: int | None, query: int, live: Array) -> int | None:
        if node is None:
            return None
        outcomes = self._responses.outcomes(query, self._places[-1].live)
        for branch, (_, rows, done) in zip(self._nodes[node].branches, outcomes, strict=False):
            if not done and len(rows) == len(live) and np.array_equal(np.sort(rows), live):
                return branch.child
        return None

    def _yes_or_no(self, response: object) -> str:
        typed = (YES if response else NO) if isinstance(response, bool | np.bool_) else str(response).strip()
        if (spelled := loose_match(typed, (YES, NO))) is None:
            raise InputError(f"{brief(response)} is not an answer to a guess; give yes or no")
        return spelled

    def _fit(self, query: int, rows: Array, response: object) -> tuple[str, Fraction, Array]:
        """A response's spelling, its value if it is a number, and the rows that give it."""
        if self._windows:
            value = to_value(response)
            if isinstance(value, str):
                raise InputError(f"{brief(response)} is not a number; {self._expected()}")
            return spell(value), value, self._windows.near(query, rows, value)
        entries = self._table.codes[:, query]
        codes = {self._responses.spelling(code): code for code in np.unique(entries).tolist()}
        spelled = self._spelling(response, codes)
        if spelled not in codes:
            return spelled, Fraction(0), rows[:0]
        value = self._table.values[codes[spelled]]
        return (
            spelled,
            Fraction(0) if isinstance(value, str) else value,
            rows[entries[rows] == codes[spelled]],
        )

    def _spelling(self, response: object, known: dict[str, int]) -> str:
        legend = self._responses.legend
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
        return how_to_type(self.answers[0]) if self._responses.legend and not self.is_guess else ""

    def _expected(self) -> str:
        answers = self.answers
        if self._windows:
            return f"give a number within {spell(self._problem.eps)} of one of: {some(answers, 12)}"
        return (
            f"the possible answers are {some(answers, 15)}"
            if len(answers) > 1
            else f"only {answers[0]} is possible"
        )

    def _best(self) -> tuple[str, str]:
        """Every row that fits has had a maximum asked, so the largest answer is one."""
        values = [place.value for place in self._places[1:]]
        return self.history[values.index(max(values))]

    def __str__(self) -> str:
        """The question to ask, or what was found."""
        rows, goal, eps = self.rows, self._problem.goal, self._problem.eps
        if not self.done:
            return printable(caption(Node(len(rows), self.query, self.is_guess), goal))
        steps = counted(len(self._places) - 1, "query", "queries")
        if goal != "max":
            same = self._table.aliases.get(rows[0], ()) if self._table.labels is None else ()
            aliases = f" No query tells it from {some(tuple(same))}." if same else ""
            return printable(f"Found {self.found} after {steps}.{aliases}")
        query, response = self._best()
        what = f"a maximum to within {spell(2 * eps)}" if eps else "a maximum"
        return printable(f"Found {what} after {steps}: {query} gave {response}. Rows that fit: {some(rows)}.")

    def __repr__(self) -> str:
        return f"<Walk: {self}>"


def ask(
    table: Any,
    tree: QueryTree | TreeResult | PathLike | None = None,
    *,
    goal: str | None = None,
    label: str | int | None = None,
    first: str | int | None = None,
    eps: object = None,
) -> Walk:
    """Start a walk through `tree`, which must fit `table`, or else through greedy's tree.

    A tree brings its own goal and ε; without one they are "max" and 0. With `eps`, answers are any numbers,
    `table` may be a covering oracle, and no tree is built: each query is picked when it is reached.
    """
    if tree is None:
        problem = make_problem(table, goal or "max", label, eps)
        if not problem.rules.disjoint_blocks:
            return Walk(problem, None, make_task(problem, first=first).first)
        # The average is the objective whose cheap bound needs no witness.
        greedy = greedy_tree(problem.table, goal=problem.goal, objective="average", first=first)
        return Walk(problem, _tree_to_play(greedy).nodes)
    tree = _tree_to_play(tree)
    problem = make_problem(table, goal or tree.goal, label, tree.eps if eps is None else eps)
    for option, given, own in (("--goal", problem.goal, tree.goal), ("--eps", problem.eps, tree.eps)):
        if given != own:
            raise InputError(f"{option} is {given}, but the tree was made for {own}; leave the option out")
    if first is not None:
        raise InputError("--first does not go with --tree, which has a first query of its own")
    if problem.table.labels is None and any(node.label is not None for node in tree.nodes):
        raise InputError("the tree finds labels; give the --label that it was made with")
    return Walk(problem, tree.nodes)


def _tree_to_play(tree: object) -> QueryTree:
    if isinstance(tree, TreeResult):
        tree = tree.draw() if tree.mix is not None and tree.seed is None else tree.tree
        if tree is None:
            raise InputError("there is no tree to follow; raise --max-depth or --time-limit")
    if isinstance(tree, str | os.PathLike):
        return load_tree(tree)
    if not isinstance(tree, QueryTree):
        raise InputError(
            f"the tree is {brief(tree)}; give a tree, a result with one, or the path of a saved one"
        )
    return tree
