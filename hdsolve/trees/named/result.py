"""A query tree as a value."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from hdsolve._jit.kernels import Array
from hdsolve.model.nouns import NO_NOUNS, Nouns
from hdsolve.model.problem import Problem
from hdsolve.trees.named import storage
from hdsolve.trees.named.given import named_answers
from hdsolve.trees.named.nodes import Nodes
from hdsolve.trees.named.overlapping import overlapping_nodes
from hdsolve.trees.named.plan_nodes import PlanNodes


@dataclass(frozen=True, repr=False)
class QueryTreeData:
    """The fields of `hdsolve.QueryTree`, which describes them."""

    goal: str
    eps: Fraction
    nodes: Nodes
    given: tuple[tuple[str, str], ...] = ()
    warnings: tuple[str, ...] = ()
    side: str = "upper"
    _nouns: Nouns = field(default=NO_NOUNS, compare=False)
    # What the tree was made for, which leaving it takes. A tree from a file has none.
    _problem: Problem | None = field(default=None, compare=False)
    # What the solve proved of the tree, in words for a key. A tree from a file has none.
    _verdict: str | None = field(default=None, compare=False)

    @property
    def depth(self) -> int:
        """The most queries that the tree asks. It is an upper bound if the tree is not `complete`."""
        return heights(self.nodes)[0]

    @property
    def complete(self) -> bool:
        """False if ε-greedy's tree was too large to unfold; `ask` then picks the rest as it goes."""
        return isinstance(self.nodes, PlanNodes) or not any(node.pending for node in self.nodes)

    @property
    def _is_eps_greedy(self) -> bool:
        """Whether its answers may be off by ε, so that its branches are ranges of numbers."""
        return self.eps > 0 and self.side == "upper"

    def to_json(self) -> dict[str, Any]:
        """The stored form, which `from_json` reads back."""
        stored = storage.StoredTree(
            self.goal, self.eps, self.nodes, self.given, self.warnings, self.side, self._nouns
        )
        return storage.encode(stored)


def tree_of_plan(problem: Problem, plan: Array) -> QueryTreeData:
    nodes = PlanNodes(problem, plan) if problem.rules.certain_cells else overlapping_nodes(problem, plan)
    return tree_of_nodes(problem, nodes)


def tree_of_nodes(problem: Problem, nodes: Nodes) -> QueryTreeData:
    return QueryTreeData(
        problem.goal,
        problem.eps,
        nodes,
        named_answers(problem),
        side=problem.side if problem.eps else "upper",
        _nouns=problem.whole_table._nouns,
        _problem=problem,
    )


def heights(nodes: Nodes) -> list[int]:
    """The most queries asked from each node on. At a pending node, every query removes at least one row."""
    if isinstance(nodes, PlanNodes):
        return nodes.heights
    below = [0] * len(nodes)
    for index in reversed(range(len(nodes))):
        node = nodes[index]
        if node.branches:
            below[index] = 1 + max(below[branch.child] for branch in node.branches)
        elif node.pending:
            below[index] = node.rows
    return below
