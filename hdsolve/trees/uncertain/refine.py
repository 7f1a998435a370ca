"""The exact optimum where rounding has taken something from the weights.

The compiled search's bounds refute every query but those that all but tie with the best, and only those are
followed here, in fractions.
"""

import math
from collections.abc import Callable, Generator
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.runtime.driver import Steps
from hdsolve.runtime.recursion import recurse
from hdsolve.runtime.spool import Spool
from hdsolve.trees.uncertain.engine import UncertainEngine, UncertainJob, encode_lemma
from hdsolve.trees.uncertain.states import ChanceNode, WeighedProblem


class ExactSubtree(NamedTuple):
    """A best tree for a state, which asks `size` queries. Subtrees are shared."""

    cost: Fraction
    query: int
    children: list["ExactSubtree"]
    size: int

    def plan(self) -> Array:
        queries = []
        waiting = [self]
        while waiting:
            subtree = waiting.pop()
            queries.append(subtree.query)
            waiting += reversed(subtree.children)
        return np.array(queries, np.int32)


class ExactSearch:
    """The optimum of a problem that has a tree. `lemmas` and the engine's `records` prove it."""

    def __init__(
        self,
        weighed: WeighedProblem,
        engine: UncertainEngine,
        run_job: Callable[[UncertainJob], Steps[int | None]],
    ) -> None:
        self.lemmas = Spool()
        self.records: list[int] = []
        self.states = 0
        self._weighed = weighed
        self._engine = engine
        self._run_job = run_job

    def solve(self, first: int | None) -> Steps[ExactSubtree | None]:
        """None if a job could not finish."""
        root = self._weighed.root
        return (yield from recurse(root, lambda node: self._solve_one(node, first if node is root else None)))

    def _solve_one(
        self, node: ChanceNode, first: int | None
    ) -> Generator[ChanceNode | None, Any, ExactSubtree | None]:
        """Take the queries in the order of their rounded costs, until those pass the best exact one.

        It yields a state to be sent its optimum, and None between the slices of the compiled search.
        """
        weighed = self._weighed
        self.states += 1
        weight = weighed.exact_weight(node)
        followed: list[int] = []
        best: ExactSubtree | None = None
        while True:
            target = weighed.data.infinity if best is None else math.ceil(best.cost)
            record = yield from self._run_job(UncertainJob(node, target, first, followed))
            if record is None:
                return None
            query = self._engine.query(record)
            if query is None:
                break
            followed.append(query)
            children = []
            for child in weighed.children(node, query):
                children.append((yield child))
            cost = weight * int(weighed.problem.costs[query]) + sum(child.cost for child in children)
            if best is None or cost < best.cost:
                best = ExactSubtree(cost, query, children, 1 + sum(child.size for child in children))
        self.records.append(record)
        if best is not None and node is not weighed.root and weighed.data.keeps_proof:
            self.lemmas.add(encode_lemma(best.cost, node.depth, node.rows, node.asked))
        return best
