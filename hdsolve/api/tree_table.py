"""Giving a tree, perhaps from a file, the table that it was made for."""

from fractions import Fraction
from typing import Any

from hdsolve.api.tables import as_table
from hdsolve.api.tasks import make_problem
from hdsolve.model.errors import InputError, option
from hdsolve.model.exact import brief, spell
from hdsolve.model.problem import Problem
from hdsolve.trees.named.fit import require_fit
from hdsolve.trees.named.result import QueryTreeData
from hdsolve.trees.named.windows import responses_of


def problem_of_tree(tree: QueryTreeData, table: Any, costs: Any) -> Problem:
    """The problem of a table that the tree fits, with the tree's own goal, label, given answers and guess cost."""
    table = as_table(table)
    label = tree._nouns.label_title if table.labels is None else None
    guess_cost = next((node.cost for node in tree.nodes if node.guess), None)
    problem = make_problem(
        table,
        tree.goal,
        label,
        tree.eps,
        side=tree.side,
        given=tree.given,
        costs=costs,
        guess_cost=guess_cost,
    )
    responses = responses_of(problem)
    require_fit(responses, tree.nodes)
    for node in tree.nodes:
        if node.query is not None and (node.cost or 1) != (responses.cost(responses.query_of(node)) or 1):
            raise InputError(
                f"the tree was made with a cost of {spell(node.cost or Fraction(1))} for {brief(node.query)}; "
                f"give the {option('costs')} that it was made with"
            )
    return problem
