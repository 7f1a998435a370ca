"""Greedy and optimal query trees."""

from concurrent.futures import Executor
from typing import Any

from hdsolve.api.presenting import presented
from hdsolve.api.querytree import checked_unfold
from hdsolve.api.running import open_run
from hdsolve.api.tasks import make_problem, make_task
from hdsolve.api.tree_result import TreeResult
from hdsolve.model.errors import InputError, option, require_choice, require_count
from hdsolve.model.table import Table
from hdsolve.runtime.budget import Progress
from hdsolve.runtime.files import PathLike
from hdsolve.runtime.run import Run, RunOptions
from hdsolve.trees.result import OBJECTIVES, TreeData
from hdsolve.trees.solving import solve_greedy, solve_optimal, warn_of_unknowns
from hdsolve.views.exports.tree_file import TreeFile


def greedy_tree(
    table: Any,
    *,
    goal: str = "max",
    objective: str = "depth",
    label: str | int | None = None,
    prior: Any = None,
    prior_column: str | int | None = None,
    first: str | int | None = None,
    eps: object = 0,
    output: PathLike | None = None,
    unfold: int | None = None,
    time_limit: float | None = None,
    workers: int | None = None,
    certificate: PathLike | None = None,
) -> TreeResult:
    """The tree that always asks the query whose largest surviving block is smallest.

    `upper` is its cost under `objective`, and `lower` a bound on the optimum that needs no search. With
    `eps`, it is ε-greedy, which finds a 2ε-maximum of any function within ε of a row; `table` may then be a
    covering oracle, a function from ε to a table. The other arguments are as for `optimal_tree`.
    """
    _check_objective(objective, prior)
    problem = make_problem(table, goal, label, eps)
    if not problem.rules.exact_answers and objective != "depth":
        raise InputError(
            f"{option('eps')} goes with {option('objective', 'depth')} only, and the objective is {objective}"
        )
    task = make_task(problem, prior=prior, prior_column=prior_column, first=first)
    checked_unfold(unfold)
    options = RunOptions(time_limit=time_limit, workers=workers, certificate=certificate)
    with open_run(problem.table, options) as run:
        tree_file = None if output is None else TreeFile(run.outputs, output)
        data = solve_greedy(task, run, objective)
        return _finish(run, problem.table, data, tree_file, unfold)


def optimal_tree(
    table: Any,
    *,
    goal: str = "max",
    objective: str = "depth",
    label: str | int | None = None,
    prior: Any = None,
    prior_column: str | int | None = None,
    max_depth: int | None = None,
    first: str | int | None = None,
    seed: int | None = None,
    memory: str | float | None = None,
    output: PathLike | None = None,
    unfold: int | None = None,
    time_limit: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
    checkpoint: PathLike | None = None,
    certificate: PathLike | None = None,
    progress: Progress | None = None,
) -> TreeResult:
    """A tree of least depth or average, or the best randomized strategy; at a limit, the bounds reached.

    Args:
        objective: "depth", "average", or "randomized" for the least expectation on the worst row.
        label: under the goal "identify", the column whose value is to be found.
        prior: the rows' weights, as a file, a sequence, or a mapping by row name. It is uniform by default.
        max_depth: the most queries for any row, in every tree of a mix.
        first: the first query, by name or by position from 1.
        seed: under "randomized", draw the tree from the mix instead of taking the likeliest.
        memory: the cap on the search's cache, such as "4G"; a bare number is megabytes.
        output: where to save the tree, in the form that the suffix names, with `unfold` levels shown.
    """
    _check_objective(objective, prior)
    if seed is not None:
        require_count(option("seed"), seed, least=0)
        if objective != "randomized":
            raise InputError(
                f"{option('seed')} goes with {option('objective', 'randomized')} only, "
                f"and the objective is {objective}"
            )
    problem = make_problem(table, goal, label)
    task = make_task(
        problem, prior=prior, prior_column=prior_column, max_depth=max_depth, first=first, memory=memory
    )
    checked_unfold(unfold)
    question = {
        "command": "tree",
        "goal": goal,
        "objective": objective,
        "prior": task.weights,
        "max_depth": task.max_depth,
        "first": task.first,
    }
    options = RunOptions(
        time_limit=time_limit,
        workers=workers,
        scheduler=scheduler,
        executor=executor,
        certificate=certificate,
        checkpoint=checkpoint,
        progress=progress,
    )
    with open_run(problem.table, options, question) as run:
        tree_file = None if output is None else TreeFile(run.outputs, output)
        data = solve_optimal(task, run, objective, seed)
        return _finish(run, problem.table, data, tree_file, unfold)


def _finish(
    run: Run, table: Table, data: TreeData, tree_file: TreeFile | None, unfold: int | None
) -> TreeResult:
    if tree_file is not None:
        tree_file.write(data._tree, unfold)
    warn_of_unknowns(table, data)
    return run.finish(presented(TreeResult, data))


def _check_objective(objective: str, prior: Any) -> None:
    require_choice("the objective", objective, OBJECTIVES)
    if objective == "randomized" and prior is not None:
        raise InputError(
            f"{option('prior')} does not go with {option('objective', 'randomized')}, which plays against the "
            f"hardest prior; leave it out, or use {option('objective', 'average')}"
        )
