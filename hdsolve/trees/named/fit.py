"""Whether a tree, perhaps from a file, is a tree of this table."""

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.errors import InputError, option
from hdsolve.trees.named.nodes import Node, Nodes
from hdsolve.trees.named.responses import ResponseOutcome, Responses


def require_fit(responses: Responses, nodes: Nodes) -> None:
    """Replay a tree on every row, and refuse it unless each node says what the table says."""
    problem = responses.problem
    all_rows = np.arange(problem.rows)
    reached = {0: ResponseOutcome("", all_rows, problem.is_done(all_rows))}
    for index, node in enumerate(nodes):
        _, rows, done = reached.pop(index)
        if node.threshold is not None and node.query not in responses.table.query_names:
            column = node.threshold.column
            raise _misfit(f"it asks {node.query!r:.60}, which comes from {option('threshold', column)}")
        if node.rows != len(rows):
            raise _misfit(f"{node.rows} rows reach its node {index}, and {len(rows)} of the table's do")
        if done:
            _require_leaf(responses.leaf(rows.tolist()), node, index)
        elif node.query is not None:
            for branch, outcome in zip(node.branches, _outcomes(responses, node, rows), strict=True):
                earlier = reached.setdefault(branch.child, outcome)
                if earlier is not outcome and not _is_same(earlier, outcome):
                    raise _misfit(f"different rows reach its node {branch.child}")
        elif problem.rules.exact_answers or not node.pending:
            raise _misfit(f"it stops before row {responses.table.row_names[rows[0]]!r:.60} is finished")


def _require_leaf(leaf: Node, node: Node, index: int) -> None:
    if node.query is not None or set(node.found) != set(leaf.found) or node.label != leaf.label:
        raise _misfit(f"its node {index} should have found {leaf.label or ', '.join(leaf.found)!r:.60}")


def _outcomes(responses: Responses, node: Node, rows: Array) -> list[ResponseOutcome]:
    """The table's outcome for each of a node's branches."""
    try:
        query = responses.query_of(node)
    except KeyError:
        raise _misfit(f"the table has no {'row' if node.guess else 'query'} {node.query!r:.60}") from None
    outcomes = list(responses.outcomes(query, rows))
    in_tree = [branch.response for branch in node.branches]
    in_table = [outcome.response for outcome in outcomes]
    if in_tree != in_table:
        raise _misfit(
            f"at {node.query!r:.60} it has the responses {in_tree!r:.80}, and the table {in_table!r:.80}"
        )
    return outcomes


def _is_same(one: ResponseOutcome, other: ResponseOutcome) -> bool:
    return one.done == other.done and np.array_equal(np.sort(one.rows), np.sort(other.rows))


def _misfit(reason: str) -> InputError:
    return InputError(
        f"the tree does not fit this table: {reason}. "
        "Read the table with the options that the tree was made with, or make a new tree"
    )
