"""What a query's responses do to a set of rows, and the named tree that a choice of queries grows into."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.errors import InputError
from hdsolve.model.exact import spell
from hdsolve.model.problem import Problem
from hdsolve.model.rules import FINISHED
from hdsolve.trees.named.nodes import Branch, Node, Nodes

YES, NO = "yes", "no"

Chooser = Callable[[Array, int], int]


class Outcome(NamedTuple):
    """The rows that a response leads to. They are `done` if they need no further query."""

    response: str
    rows: Array
    done: bool


class Responses:
    """A problem in the table's own words."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.table = problem, problem.table
        self.legend = self.table.legend
        self._spellings: dict[int, str] = {}

    def spelling(self, code: int) -> str:
        """An entry of the table as players write it."""
        if code not in self._spellings:
            value = self.table.values[code]
            self._spellings[code] = self.legend.get(value) or spell(value)
        return self._spellings[code]

    def is_guess(self, query: int) -> bool:
        return query >= self.problem.queries

    def name(self, query: int) -> str:
        """A query's name; for a guess, the row's."""
        if self.is_guess(query):
            return self.table.row_names[query - self.problem.queries]
        return self.table.query_names[query]

    @cached_property
    def _numbers(self) -> dict[tuple[str | None, bool], int]:
        count = self.problem.queries + self.problem.rows * (self.problem.goal == "guess")
        return {(self.name(query), self.is_guess(query)): query for query in range(count)}

    def number(self, node: Node) -> int:
        """The query that a node asks."""
        if (node.query, node.guess) not in self._numbers:
            raise _misfit(f"the table has no {'row' if node.guess else 'query'} {node.query!r:.60}")
        return self._numbers[node.query, node.guess]

    def outcomes(self, query: int, rows: Array) -> Iterator[Outcome]:
        """By ascending entry, which is the order of a plan."""
        if self.is_guess(query):
            named = rows == query - self.problem.queries
            both = Outcome(YES, rows[named], True), Outcome(NO, rows[~named], False)
            yield from (outcome for outcome in both if len(outcome.rows))
            return
        keys = 2 * self.table.codes[rows, query].astype(np.int64) + (
            self.problem.codes[query, rows] != FINISHED
        )
        order = keys.argsort(kind="stable")
        keys, rows = keys[order], rows[order]
        cuts = [0, *((keys[1:] != keys[:-1]).nonzero()[0] + 1).tolist(), len(rows)]
        identify = self.problem.goal == "identify"
        for start, stop in pairwise(cuts):
            entry, survives = divmod(int(keys[start]), 2)
            block = rows[start:stop]
            done = not survives or (identify and (stop - start == 1 or self.problem.is_done(block)))
            yield Outcome(self.spelling(entry), block, done)

    def leaf(self, rows: Array) -> Node:
        members, labels = rows.tolist(), self.table.labels
        found = tuple(self.table.row_names[row] for row in members)
        return Node(len(found), found=found, label=labels[members[0]] if labels else None)

    def asking(self, query: int, rows: Array) -> Node:
        """A node whose branches are still to be added."""
        return Node(len(rows), self.name(query), self.is_guess(query))

    def start(self) -> Outcome:
        rows = np.arange(self.problem.rows)
        return Outcome("", rows, self.problem.is_done(rows))


def grow(responses: Responses, choose: Chooser) -> Nodes:
    """The tree that asks `choose(rows, depth)` of each set. The sets come in the order of a plan."""
    nodes: list[Node] = []
    branches: list[list[Branch]] = []
    waiting = [(responses.start(), -1, 0)]
    while waiting:
        (response, rows, done), parent, depth = waiting.pop()
        index = len(nodes)
        branches.append([])
        if parent >= 0:
            branches[parent].append(Branch(response, index))
        if done:
            nodes.append(responses.leaf(rows))
            continue
        query = choose(rows, depth)
        nodes.append(responses.asking(query, rows))
        waiting += reversed([(outcome, index, depth + 1) for outcome in responses.outcomes(query, rows)])
    return tuple(node._replace(branches=tuple(own)) for node, own in zip(nodes, branches, strict=True))


def nodes_of_plan(problem: Problem, plan: Array) -> Nodes:
    queries = iter(plan.tolist())
    return grow(Responses(problem), lambda _rows, _depth: next(queries))


def require_fit(responses: Responses, nodes: Nodes) -> None:
    """Replay a tree on every row, and refuse it unless each node says what the table says."""
    reached = {0: responses.start()}
    for index, node in enumerate(nodes):
        _, rows, done = reached.pop(index)
        if node.rows != len(rows):
            raise _misfit(f"{node.rows} rows reach its node {index}, and {len(rows)} of the table's do")
        if done:
            leaf = responses.leaf(rows)
            if (node.query, set(node.found), node.label) != (None, set(leaf.found), leaf.label):
                raise _misfit(
                    f"its node {index} should have found {leaf.label or ', '.join(leaf.found)!r:.60}"
                )
        elif node.query is not None:
            for branch, outcome in _paired(responses, node, rows):
                earlier = reached.setdefault(branch.child, outcome)
                if earlier is not outcome and not _same(earlier, outcome):
                    raise _misfit(f"different rows reach its node {branch.child}")
        elif not (node.pending and (not responses.problem.rules.disjoint_blocks)):
            raise _misfit(f"it stops before row {responses.table.row_names[rows[0]]!r:.60} is finished")


def _paired(responses: Responses, node: Node, rows: Array) -> Iterator[tuple[Branch, Outcome]]:
    outcomes = list(responses.outcomes(responses.number(node), rows))
    ours, theirs = [branch.response for branch in node.branches], [each.response for each in outcomes]
    if ours != theirs:
        raise _misfit(
            f"at {node.query!r:.60} it has the responses {ours!r:.80}, and the table {theirs!r:.80}"
        )
    return zip(node.branches, outcomes, strict=True)


def _same(one: Outcome, other: Outcome) -> bool:
    return one.done == other.done and np.array_equal(np.sort(one.rows), np.sort(other.rows))


def _misfit(reason: str) -> InputError:
    return InputError(
        f"the tree does not fit this table: {reason}. "
        "Read the table with the options that the tree was made with, or make a new tree"
    )
