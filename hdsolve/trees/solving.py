"""From a task and a run to a tree and its bounds: what `tree`, `compare` and `ask` share."""

import logging
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.bounds import status_of
from hdsolve.model.errors import option
from hdsolve.model.replay import row_depths
from hdsolve.model.table import Table
from hdsolve.runtime.run import Run
from hdsolve.trees.costs import average_of, cost_of
from hdsolve.trees.greedy import greedy_strategy
from hdsolve.trees.named.eps_greedy import Unfolding
from hdsolve.trees.named.mix import draw_plan, likeliest_plan, mix_of
from hdsolve.trees.named.result import QueryTreeData, tree_of_plan
from hdsolve.trees.named.windows import Windows
from hdsolve.trees.result import TreeData
from hdsolve.trees.strategy_claim import cheap_bound, prove_plan, strategy_claim
from hdsolve.trees.task import Solved, Task

_log = logging.getLogger("hdsolve")


def search_for(objective: str) -> Callable[[Task, Run], Solved]:
    """The search for an objective's optimum. Each is imported only if it is used."""
    if objective == "depth":
        from hdsolve.trees.depth import least_depth

        return least_depth
    if objective == "average":
        from hdsolve.trees.average.solver import least_average

        return least_average
    from hdsolve.trees.randomized import least_randomized

    return least_randomized


def solve_optimal(task: Task, run: Run, objective: str, seed: int | None = None) -> TreeData:
    solved = search_for(objective)(task, run)
    return optimal_result(task, run, objective, solved, seed)


def optimal_result(task: Task, run: Run, objective: str, solved: Solved, seed: int | None = None) -> TreeData:
    """What a search found, in the table's own names."""
    result = _without_tree(task, run, "optimal", objective, solved.lower, solved.upper)
    if solved.mix:
        mix = mix_of(task.problem, solved)
        plan = likeliest_plan(mix) if seed is None else draw_plan(mix, seed)
        return _with_plan(replace(result, mix=mix, seed=seed), task, plan)
    if solved.plan is None:
        return result
    return _with_plan(result, task, solved.plan)


def solve_greedy(task: Task, run: Run, objective: str = "depth") -> TreeData:
    if not task.problem.rules.exact_answers:
        return _solve_eps_greedy(task, run)
    return greedy_result(task, run, objective, greedy_plan(task, run))


def greedy_plan(task: Task, run: Run) -> Array:
    strategy = greedy_strategy(task.problem, run.budget, task.first)
    if not strategy.greedy:
        _log.warning("Greedy was cut short: part of its tree asks any useful query, not the greedy one.")
    return strategy.plan


def greedy_result(task: Task, run: Run, objective: str, plan: Array) -> TreeData:
    lower, witness = cheap_bound(task, objective, run.budget)
    upper = cost_of(task, objective, plan)
    if run.proof is not None:
        prove_plan(run.proof, task, objective, plan, lower, witness)
    return _with_plan(_without_tree(task, run, "greedy", objective, lower, upper), task, plan)


def _solve_eps_greedy(task: Task, run: Run) -> TreeData:
    problem = task.problem
    budget = run.budget
    windows = Windows(problem)
    first = windows.choose(np.arange(problem.rows)) if task.first is None else task.first
    lower, witness = cheap_bound(task, "depth", budget)
    depths = windows.exact_depths(first, budget.part(budget.remaining / 2))
    # Closing the open branches and writing the proof take no longer than the unfolding did.
    unfolding = Unfolding(windows, first, budget.part(budget.remaining / 2))
    tree = QueryTreeData(problem.goal, problem.eps, unfolding.nodes)
    upper = Fraction(tree.depth)
    if run.proof is not None:
        with strategy_claim(run.proof, task, "depth", (lower, upper), witness):
            unfolding.prove(run.proof)
    result = _without_tree(task, run, "greedy", "depth", lower, upper)
    result = replace(result, depth=int(upper), _tree=tree)
    return result if depths is None else _with_depths(result, task, depths)


def _without_tree(
    task: Task, run: Run, method: str, objective: str, lower: Fraction | None, upper: Fraction | None
) -> TreeData:
    problem = task.problem
    return TreeData(
        status=_status(method, lower, upper),
        lower=lower,
        upper=upper,
        method=method,
        objective=objective,
        goal=problem.goal,
        rows=problem.rows,
        queries=problem.queries,
        seconds=run.budget.seconds,
        interrupted=run.budget.interrupted,
        max_depth=task.max_depth,
        first=None if task.first is None else problem.table.query_names[task.first],
    )


def _status(method: str, lower: Fraction | None, upper: Fraction | None) -> str:
    if method == "greedy":
        return "heuristic"
    if lower is None:
        return "infeasible"
    if upper is None:
        return "bounded"
    return status_of(lower, upper)


def _with_plan(result: TreeData, task: Task, plan: Array) -> TreeData:
    depths = row_depths(task.problem, plan)
    result = replace(result, depth=int(depths.max()), _tree=tree_of_plan(task.problem, plan))
    return _with_depths(result, task, depths)


def _with_depths(result: TreeData, task: Task, depths: Array) -> TreeData:
    return replace(
        result,
        average=average_of(task, depths),
        total=int(depths.sum()) if task.weights is None else None,
        rows_by_depth=tuple(np.bincount(depths).tolist()),
    )


def warn_of_unknowns(table: Table, *results: TreeData) -> None:
    """Tables often write `?` for a missing value, but a tree takes it for a response that can be seen."""
    if "?" not in table.values:
        return
    nodes = (node for result in results if result._tree is not None for node in result._tree.nodes)
    for node in nodes:
        if any(branch.response == "?" for branch in node.branches):
            _log.warning(
                f"The tree branches on '?' at {node.query!r}, which counts as one more response. "
                f"If it marks a missing value, fill it in or {option('drop')} the column."
            )
            return
