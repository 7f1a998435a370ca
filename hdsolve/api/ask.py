"""Following a tree one answer at a time."""

import os
from functools import partial
from typing import Any

from hdsolve.api.presenting import presented
from hdsolve.api.querytree import QueryTree, load_tree
from hdsolve.api.running import open_run
from hdsolve.api.tables import as_table
from hdsolve.api.tasks import make_problem, make_task
from hdsolve.api.tree import check_greedy_options
from hdsolve.api.tree_result import TreeResult
from hdsolve.api.tree_table import as_tree_was_made, priced_otherwise
from hdsolve.model.errors import InputError, option
from hdsolve.model.exact import brief
from hdsolve.model.names import some
from hdsolve.model.problem import Problem
from hdsolve.model.reprs import shortened
from hdsolve.model.warnings import collects_warnings, result_warnings
from hdsolve.runtime.files import PathLike
from hdsolve.runtime.run import RunOptions
from hdsolve.trees.greedy import GREEDY_RULES, RuleChoice
from hdsolve.trees.named.fit import require_fit
from hdsolve.trees.named.following import WalkState
from hdsolve.trees.named.given import named_answers
from hdsolve.trees.named.replanning import Replanner
from hdsolve.trees.named.windows import responses_of
from hdsolve.trees.solving import search_for, solve_greedy, warn_of_unknowns
from hdsolve.trees.task import Solved, Task
from hdsolve.views.text.walk import describe_walk

_SECONDS_TO_PLAN_AGAIN = 10


class Walk(WalkState):
    """One pass through a tree: read `query`, call `answer`, and repeat until `done`. `ask` starts one.

    `skip` and `choose` leave the tree, and the walk then plans again.
    """

    def __str__(self) -> str:
        """The question to ask, or what was found."""
        return describe_walk(self)

    def __repr__(self) -> str:
        return f"<Walk: {shortened(str(self), 120)}>"


@collects_warnings
def ask(
    table: Any,
    tree: QueryTree | TreeResult | PathLike | None = None,
    *,
    goal: str | None = None,
    label: str | int | None = None,
    costs: Any = None,
    cost_column: str | int | None = None,
    guess_cost: object = None,
    given: Any = None,
    rule: RuleChoice | None = None,
    first: str | int | None = None,
    eps: object = None,
) -> Walk:
    """Start a walk through `tree`, which must fit `table`, or else through greedy's tree.

    A tree brings its own goal, ε, costs and given answers; without one, the goal is "max". With `eps` and no
    tree, it follows ε-greedy: answers are any numbers, and each query is picked when it is reached. An optimal tree
    for an ε-maximum takes exact answers. Under any ε, `table` may be a covering oracle.

    A tree that finds labels brings the name of their column too. Off the tree, the walk goes on by greedy's rule
    `largest`. If `tree` is a result, it keeps to that result's prior, and to its rule or its objective.
    """
    prices = {"costs": costs, "cost_column": cost_column, "guess_cost": guess_cost}
    if tree is None:
        problem = make_problem(table, goal or "max", label, eps, given=given, **prices)
        return _greedy_walk(problem, "largest" if rule is None else rule, first)
    result = tree if isinstance(tree, TreeResult) else None
    tree = _tree_to_play(tree)
    if not callable(table):
        table = as_tree_was_made(as_table(table, label), tree)
        label = None
    eps = tree.eps if eps is None else eps
    given = tree.given if given is None else given
    problem = make_problem(table, goal or tree.goal, label, eps, side=tree.side, given=given, **prices)
    for keyword, asked, own in (("goal", problem.goal, tree.goal), ("eps", problem.eps, tree.eps)):
        if asked != own:
            raise InputError(
                f"{option(keyword)} is {asked}, but the tree was made for {own}; leave the option out"
            )
    if first is not None:
        raise InputError(
            f"{option('first')} does not go with {option('tree')}, which has a first query of its own"
        )
    if rule is not None:
        raise InputError(
            f"{option('rule')} does not go with {option('tree')}, which is made already; leave one of them out"
        )
    if set(named_answers(problem)) != set(tree.given):
        own_answers = some([f"{query}={response}" for query, response in tree.given]) or "no answers"
        raise InputError(
            f"the tree starts from {own_answers}; leave out {option('given')}, or make a new tree"
        )
    if problem.table.labels is None and any(node.label is not None for node in tree.nodes):
        raise InputError(f"the tree finds labels; give the {option('label')} that it was made with")
    require_fit(responses_of(problem), tree.nodes)
    if costs is not None or guess_cost is not None:
        _require_same_costs(problem, tree)
    warnings = (*result_warnings(problem.whole_table, problem.goal), *tree.warnings)
    return Walk(_replanner(problem, tree, result), tree.nodes, warnings=tuple(dict.fromkeys(warnings)))


def _replanner(problem: Problem, tree: QueryTree, result: TreeResult | None) -> Replanner:
    """How to go on off the tree. Only a tree that was made here, for this very table, knows all of its terms."""
    made_for = tree._problem
    if made_for is None or made_for.whole_table != problem.whole_table:
        return Replanner(
            problem=problem, weights=problem.given_weights, obstacle=_unknown_costs(problem, tree)
        )
    if result is None:
        return Replanner(problem=made_for, weights=made_for.given_weights)
    rule = "entropy" if result.objective == "average" else "largest"
    is_searched = result.method == "optimal" and result.mix is None
    return Replanner(
        problem=made_for,
        weights=result._weights,
        rule=result.rule if result.rule is not None and result.rule in GREEDY_RULES else rule,
        search=partial(_search_again, result.objective) if is_searched else None,
        max_depth=result.max_depth,
    )


def _search_again(objective: str, task: Task) -> Solved:
    with open_run(task.problem.whole_table, RunOptions(time_limit=_SECONDS_TO_PLAN_AGAIN)) as run:
        return search_for(objective)(task, run)


def _unknown_costs(problem: Problem, tree: QueryTree) -> str | None:
    """A saved tree holds the costs of the queries that it asks, and of no others."""
    is_priced = tree.nodes[0].cost is not None
    if not is_priced or (problem.setting.is_priced and priced_otherwise(problem, tree) is None):
        return None
    return (
        "leaving this tree takes the cost of every query, and it holds only those that it asks; start again "
        f"with the {option('costs')} and {option('guess_cost')} that it was made with"
    )


def _require_same_costs(problem: Problem, tree: QueryTree) -> None:
    node = priced_otherwise(problem, tree)
    if node is not None:
        raise InputError(
            f"the tree was made with another cost for {brief(node.query)}, {node.cost or 1}; leave out "
            f"{option('costs')} and {option('guess_cost')}, or make a new tree"
        )


def _greedy_walk(problem: Problem, rule: RuleChoice, first: str | int | None) -> Walk:
    check_greedy_options(problem, rule)
    task = make_task(problem, first=first)
    replanner = Replanner(problem=problem, weights=task.weights, rule=rule)
    if not problem.rules.exact_answers:
        return Walk(replanner, first=task.first, warnings=result_warnings(problem.whole_table, problem.goal))
    with open_run(problem.whole_table, RunOptions()) as run:
        # The average is the objective whose cheap bound needs no witness.
        greedy = solve_greedy(task, run, "average", rule)
    warn_of_unknowns(problem.table, greedy)
    nodes = _tree_to_play(presented(TreeResult, greedy)).nodes
    return Walk(replanner, nodes, warnings=result_warnings(problem.whole_table, problem.goal))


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
