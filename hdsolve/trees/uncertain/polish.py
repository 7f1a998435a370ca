"""A plan whose subtrees can be replaced, each with its state and its cost under the rounded weights."""

from dataclasses import dataclass, field

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.limits import MAX_PLAN_QUERIES
from hdsolve.runtime.driver import Steps
from hdsolve.trees.uncertain.states import ChanceNode, WeighedProblem

_NODES_PER_STEP = 64


@dataclass
class PlanSubtree:
    node: ChanceNode
    query: int = 0
    cost: int = 0  # As it was built: replacing a subtree does not change the costs above it.
    children: list["PlanSubtree"] = field(default_factory=list)


class EditedPlan:
    def __init__(self, weighed: WeighedProblem, root: PlanSubtree) -> None:
        self.root = root
        self.has_changed = False
        self._weighed = weighed

    @classmethod
    def of(cls, weighed: WeighedProblem, plan: Array) -> Steps["EditedPlan"]:
        root = yield from _build(weighed, weighed.root, plan)
        return cls(weighed, root)

    def replace(self, subtree: PlanSubtree, plan: Array) -> Steps[None]:
        built = yield from _build(self._weighed, subtree.node, plan)
        subtree.query = built.query
        subtree.cost = built.cost
        subtree.children = built.children
        self.has_changed = True

    def plan(self) -> Array | None:
        """None if it has grown past the limit on plans."""
        queries = []
        waiting = [self.root]
        while waiting:
            subtree = waiting.pop()
            queries.append(subtree.query)
            waiting += reversed(subtree.children)
        return np.array(queries, np.int32) if len(queries) <= MAX_PLAN_QUERIES else None


def _build(weighed: WeighedProblem, node: ChanceNode, plan: Array) -> Steps[PlanSubtree]:
    preorder = []
    waiting = [PlanSubtree(node)]
    for query in plan.tolist():
        subtree = waiting.pop()
        subtree.query = query
        subtree.cost = int(weighed.problem.costs[query] * weighed.rounded_weights(subtree.node).sum())
        subtree.children = [PlanSubtree(child) for child in weighed.children(subtree.node, query)]
        waiting += reversed(subtree.children)
        preorder.append(subtree)
        if len(preorder) % _NODES_PER_STEP == 0:
            yield
    for subtree in reversed(preorder):
        subtree.cost += sum(child.cost for child in subtree.children)
    return preorder[0]
