"""From a task and a run to a tree result: what `tree`, `compare`, `ask` and `report` share."""

import logging
import re
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.api.querytree import QueryTree
from hdsolve.api.tree_result import TreeResult
from hdsolve.formats.priors import prior_weights
from hdsolve.model.bounds import status_of
from hdsolve.model.errors import InputError, require_count
from hdsolve.model.problem import Problem
from hdsolve.model.replay import row_depths
from hdsolve.model.table import Table, locate
from hdsolve.runtime.run import Run
from hdsolve.trees.costs import average_of, cost_of
from hdsolve.trees.greedy import greedy_strategy
from hdsolve.trees.named import mix
from hdsolve.trees.named.eps_greedy import Unfolding, Windows
from hdsolve.trees.named.responses import nodes_of_plan
from hdsolve.trees.strategy_claim import cheap_bound, prove_plan, strategy_claim
from hdsolve.trees.task import DEFAULT_MEMORY, Solved, Task

OBJECTIVES = ("depth", "average", "randomized")
_UNITS = {"": 2**20, "b": 1, "k": 2**10, "m": 2**20, "g": 2**30, "t": 2**40}
_MOST_MEMORY = 2**44

_log = logging.getLogger("hdsolve")


def make_task(
    problem: Problem,
    *,
    prior: Any = None,
    prior_column: str | int | None = None,
    max_depth: int | None = None,
    first: str | int | None = None,
    memory: str | float | None = None,
) -> Task:
    """The task that users' options spell."""
    if prior is None and prior_column is not None:
        raise InputError(f"--prior-column is {prior_column!r}, but there is no prior; add --prior FILE")
    if max_depth is not None:
        require_count("--max-depth", max_depth, least=0)
    return Task(
        problem,
        None if prior is None else prior_weights(problem.table, prior, prior_column),
        None if max_depth is None else int(max_depth),
        None if first is None else locate(problem.table.query_names, first, "query"),
        DEFAULT_MEMORY if memory is None else _bytes(memory),
    )


def _bytes(memory: object) -> int:
    size = re.fullmatch(r"([0-9]{1,20}(?:\.[0-9]{1,20})?) ?(?:([kmgt])(?:i?b)?|(b))?", str(memory).lower())
    count = 0 if size is None else int(Fraction(size[1]) * _UNITS[size[2] or size[3] or ""])
    if not 0 < count <= _MOST_MEMORY:
        raise InputError(
            f"--memory is {memory!r}; give a size up to 16T, such as 500M or 4G. A bare number is MB"
        )
    return count


def solver(objective: str) -> Callable[[Task, Run], Solved]:
    """Each solver is imported only if it is used."""
    if objective == "depth":
        from hdsolve.trees.depth import least_depth

        return least_depth
    if objective == "average":
        from hdsolve.trees.average.solver import least_average

        return least_average
    from hdsolve.trees.randomized import least_randomized

    return least_randomized


def solve_optimal(task: Task, run: Run, objective: str, seed: int | None = None) -> TreeResult:
    return optimal_result(task, run, objective, solver(objective)(task, run), seed)


def optimal_result(
    task: Task, run: Run, objective: str, solved: Solved, seed: int | None = None
) -> TreeResult:
    result = _bounds(task, run, "optimal", objective, solved.lower, solved.upper)
    if not solved.mix:
        return result if solved.plan is None else _with_plan(result, task, solved.plan)
    trees = mix.mix_of(task.problem, solved)
    plan = mix.likeliest(trees) if seed is None else mix.draw(trees, seed)[1]
    return _with_plan(replace(result, mix=trees, seed=seed), task, plan)


def solve_greedy(task: Task, run: Run, objective: str = "depth") -> TreeResult:
    if not task.problem.rules.disjoint_blocks:
        return _solve_eps_greedy(task, run)
    return greedy_result(task, run, objective, greedy_plan(task, run))


def greedy_plan(task: Task, run: Run) -> Array:
    strategy = greedy_strategy(task.problem, run.budget, task.first)
    if not strategy.greedy:
        _log.warning("Greedy was cut short: part of its tree asks any useful query, not the greedy one.")
    return strategy.plan


def greedy_result(task: Task, run: Run, objective: str, plan: Array) -> TreeResult:
    lower, witness = cheap_bound(task, objective, run.budget)
    upper = cost_of(task, objective, plan)
    if run.proof is not None:
        prove_plan(run.proof, task, objective, plan, lower, witness)
    return _with_plan(_bounds(task, run, "greedy", objective, lower, upper), task, plan)


def _solve_eps_greedy(task: Task, run: Run) -> TreeResult:
    problem, budget = task.problem, run.budget
    windows = Windows(problem)
    first = windows.choose(np.arange(problem.rows)) if task.first is None else task.first
    lower, witness = cheap_bound(task, "depth", budget)
    depths = windows.exact_depths(first, budget.part(budget.remaining / 2))
    # Closing the open branches and writing the proof take no longer than the unfolding did.
    unfolding = Unfolding(windows, first, budget.part(budget.remaining / 2))
    grow = partial(QueryTree, problem.goal, problem.eps, unfolding.nodes)
    upper = Fraction(grow().depth)
    if run.proof is not None:
        with strategy_claim(run.proof, task, "depth", (lower, upper), witness):
            unfolding.prove(run.proof)
    result = replace(_bounds(task, run, "greedy", "depth", lower, upper), depth=int(upper), _grow=grow)
    return result if depths is None else _with_depths(result, task, depths)


def _bounds(
    task: Task, run: Run, method: str, objective: str, lower: Fraction | None, upper: Fraction | None
) -> TreeResult:
    problem = task.problem
    status = "infeasible" if lower is None else "bounded" if upper is None else status_of(lower, upper)
    return TreeResult(
        status="heuristic" if method == "greedy" else status,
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


def _with_plan(result: TreeResult, task: Task, plan: Array) -> TreeResult:
    depths, grow = row_depths(task.problem, plan), partial(_tree_of_plan, task.problem, plan)
    return _with_depths(replace(result, depth=int(depths.max()), _grow=grow), task, depths)


def _tree_of_plan(problem: Problem, plan: Array) -> QueryTree:
    return QueryTree(problem.goal, problem.eps, nodes_of_plan(problem, plan))


def _with_depths(result: TreeResult, task: Task, depths: Array) -> TreeResult:
    return replace(
        result,
        average=average_of(task, depths),
        total=int(depths.sum()) if task.weights is None else None,
        rows_by_depth=tuple(np.bincount(depths).tolist()),
    )


def warn_of_unknowns(table: Table, *results: TreeResult) -> None:
    """Tables often write `?` for a missing value, but a tree takes it for a response that can be seen."""
    trees = (result.tree for result in results if "?" in table.values)
    nodes = (node for tree in trees if tree is not None for node in tree.nodes)
    asked = next((node.query for node in nodes if any(b.response == "?" for b in node.branches)), None)
    if asked is not None:
        _log.warning(
            f"The tree branches on '?' at {asked!r}, which counts as one more response. "
            "If it marks a missing value, fill it in or --drop the column."
        )
