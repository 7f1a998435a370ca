"""Following a tree one answer at a time."""

import os
from typing import Any

from hdsolve.api.querytree import QueryTree, load_tree
from hdsolve.api.tasks import make_problem, make_task
from hdsolve.api.tree import greedy_tree
from hdsolve.api.tree_result import TreeResult
from hdsolve.model.errors import InputError, option
from hdsolve.model.exact import brief
from hdsolve.model.problem import Problem
from hdsolve.runtime.files import PathLike
from hdsolve.trees.named.fit import require_fit
from hdsolve.trees.named.following import WalkState
from hdsolve.trees.named.windows import responses_of
from hdsolve.views.text.walk import describe_walk


class Walk(WalkState):
    """One pass through a tree: read `query`, call `answer`, and repeat until `done`. `ask` starts one."""

    def __str__(self) -> str:
        """The question to ask, or what was found."""
        return describe_walk(self)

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
        return _greedy_walk(make_problem(table, goal or "max", label, eps), first)
    tree = _tree_to_play(tree)
    problem = make_problem(table, goal or tree.goal, label, tree.eps if eps is None else eps)
    for keyword, given, own in (("goal", problem.goal, tree.goal), ("eps", problem.eps, tree.eps)):
        if given != own:
            raise InputError(
                f"{option(keyword)} is {given}, but the tree was made for {own}; leave the option out"
            )
    if first is not None:
        raise InputError(
            f"{option('first')} does not go with {option('tree')}, which has a first query of its own"
        )
    if problem.table.labels is None and any(node.label is not None for node in tree.nodes):
        raise InputError(f"the tree finds labels; give the {option('label')} that it was made with")
    require_fit(responses_of(problem), tree.nodes)
    return Walk(problem, tree.nodes)


def _greedy_walk(problem: Problem, first: str | int | None) -> Walk:
    if not problem.rules.exact_answers:
        return Walk(problem, first=make_task(problem, first=first).first)
    # The average is the objective whose cheap bound needs no witness.
    greedy = greedy_tree(problem.table, goal=problem.goal, objective="average", first=first)
    return Walk(problem, _tree_to_play(greedy).nodes)


def _tree_to_play(tree: object) -> QueryTree:
    if isinstance(tree, TreeResult):
        tree = tree.draw() if tree.mix is not None and tree.seed is None else tree.tree
        if tree is None:
            raise InputError(
                f"there is no tree to follow; raise {option('max_depth')} or {option('time_limit')}"
            )
    if isinstance(tree, str | os.PathLike):
        return load_tree(tree)
    if not isinstance(tree, QueryTree):
        raise InputError(
            f"the tree is {brief(tree)}; give a tree, a result with one, or the path of a saved one"
        )
    return tree
