"""Bringing a tree, perhaps from a file, together with the table that it was made for."""

from fractions import Fraction
from typing import Any

import numpy as np

from hdsolve.api.tables import as_table
from hdsolve.api.tasks import make_problem
from hdsolve.model.errors import InputError, option
from hdsolve.model.exact import brief, spell
from hdsolve.model.problem import Problem
from hdsolve.model.table import Table
from hdsolve.trees.named.fit import require_fit
from hdsolve.trees.named.nodes import Node
from hdsolve.trees.named.result import QueryTreeData
from hdsolve.trees.named.windows import responses_of


def problem_of_tree(tree: QueryTreeData, table: Any, costs: Any) -> Problem:
    """The problem of a table that the tree fits, with the tree's own goal, label, given answers and guess cost."""
    table = as_tree_was_made(as_table(table), tree)
    if costs is None and tree._problem is not None and tree._problem.whole_table == table:
        return tree._problem
    guess_cost = next((node.cost for node in tree.nodes if node.guess), None)
    problem = make_problem(
        table, tree.goal, None, tree.eps, side=tree.side, given=tree.given, costs=costs, guess_cost=guess_cost
    )
    require_fit(responses_of(problem), tree.nodes)
    node = priced_otherwise(problem, tree)
    if node is not None:
        raise InputError(
            f"the tree was made with a cost of {spell(node.cost or Fraction(1))} for {brief(node.query)}; "
            f"give the {option('costs')} that it was made with"
        )
    return problem


def as_tree_was_made(table: Table, tree: QueryTreeData) -> Table:
    """The table with the tree's column of labels, and without the columns that were no queries of its.

    Where maxima count, another column would change the question, so it stays and the tree must fit it.
    """
    label = tree._nouns.label_title
    if table.labels is None and label is not None and label in table.query_names:
        table = table._labelled(label)
    if tree._problem is None or tree._problem.rules.maxima_finish:
        return table
    others = tree._problem.whole_table._origin.other_columns
    kept = [query for query, name in enumerate(table.query_names) if name not in others]
    if len(kept) in (0, table.shape[1]):
        return table
    return table._part(np.arange(len(table.source_names)), kept, table._origin)


def priced_otherwise(problem: Problem, tree: QueryTreeData) -> Node | None:
    """A node whose query has another cost in the problem."""
    responses = responses_of(problem)
    for node in tree.nodes:
        if node.query is not None and (node.cost or 1) != (responses.cost(responses.query_of(node)) or 1):
            return node
    return None
