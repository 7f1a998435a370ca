"""The subtrees of a plan, which is replayed once so that no subtree needs a walk of its own."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.problem import Problem
from hdsolve.model.replay import replay


@dataclass(frozen=True, kw_only=True)
class Subtree:
    """The part of a plan that starts at its query `place`. Rows and queries are those of the whole table."""

    plan: Array
    nodes: Array  # A ReplayedNode for each query of the plan.
    all_rows: Array  # In an order that makes every node's set a range.
    all_depths: Array  # For each of these, the queries that the plan asks of it.
    place: int = 0

    @property
    def query(self) -> int:
        return int(self.plan[self.place])

    @property
    def rows(self) -> Array:
        return self.all_rows[self._range]

    @property
    def depths(self) -> Array:
        """For each of `rows`, the queries asked from here on."""
        return self.all_depths[self._range] - int(self.nodes[self.place]["depth"])

    def children(self) -> Iterator["Subtree"]:
        """The subtrees of the blocks that are not done, in the order of their codes."""
        place = self.place + 1
        while place < self.nodes[self.place]["subtree_end"]:
            yield replace(self, place=place)
            place = int(self.nodes[place]["subtree_end"])

    @property
    def _range(self) -> slice:
        node = self.nodes[self.place]
        return slice(node["start"], node["stop"])


def subtree_of(problem: Problem, plan: Array, rows: Array) -> Subtree:
    """A whole plan for `problem`, whose rows are the `rows` of the whole table."""
    replayed = replay(problem, plan)
    queries = np.concatenate((np.arange(problem.queries), problem.queries + rows))
    return Subtree(
        plan=queries[plan],
        nodes=replayed.nodes,
        all_rows=rows[replayed.rows],
        all_depths=replayed.depths[replayed.rows],
    )
