"""The named nodes of a plan for a table with uncertain cells, where a row may reach several leaves."""

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.problem import Problem
from hdsolve.trees.named.nodes import Branch, Node
from hdsolve.trees.named.responses import ResponseOutcome, Responses


def overlapping_nodes(problem: Problem, plan: Array) -> tuple[Node, ...]:
    """The nodes in preorder, which is the order of the plan's queries."""
    responses = Responses(problem)
    queries = iter(plan.tolist())
    all_rows = np.arange(problem.rows)
    nodes: list[Node] = []
    branches: list[list[Branch]] = []
    # Each outcome waits beside the list of its parent's branches.
    waiting: list[tuple[ResponseOutcome, list[Branch]]] = [
        (ResponseOutcome("", all_rows, problem.is_done(all_rows)), [])
    ]
    while waiting:
        (response, rows, done), siblings = waiting.pop()
        siblings.append(Branch(response, len(nodes)))
        branches.append([])
        if done:
            nodes.append(responses.leaf(rows.tolist()))
            continue
        query = next(queries)
        nodes.append(responses.asking(query, len(rows)))
        outcomes = list(responses.outcomes(query, rows))
        waiting += [(outcome, branches[-1]) for outcome in reversed(outcomes)]
    return tuple(node._replace(branches=tuple(own)) for node, own in zip(nodes, branches, strict=True))
