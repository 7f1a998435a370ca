"""Greedy and optimal query trees."""

from concurrent.futures import Executor
from fractions import Fraction
from typing import Any

from hdsolve.api.querytree import tree_file
from hdsolve.api.running import open_run
from hdsolve.api.tables import as_table
from hdsolve.api.tree_result import TreeResult
from hdsolve.api.tree_solving import OBJECTIVES, make_task, solve_greedy, solve_optimal, warn_of_unknowns
from hdsolve.model.errors import InputError, require_choice, require_count
from hdsolve.model.exact import to_number
from hdsolve.model.problem import Problem
from hdsolve.runtime.budget import Progress
from hdsolve.runtime.files import PathLike
from hdsolve.runtime.run import RunOptions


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
    if not problem.rules.disjoint_blocks and objective != "depth":
        raise InputError(f"--eps goes with --objective depth only, and the objective is {objective}")
    task = make_task(problem, prior=prior, prior_column=prior_column, first=first)
    with (
        tree_file(output, unfold) as save,
        open_run(
            problem.table, RunOptions(time_limit=time_limit, workers=workers, certificate=certificate)
        ) as run,
    ):
        result = solve_greedy(task, run, objective)
        save(result.tree if output else None)
        run.finish(result)
    warn_of_unknowns(problem.table, result)
    return result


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
        require_count("--seed", seed, least=0)
        if objective != "randomized":
            raise InputError(
                f"--seed goes with --objective randomized only, and the objective is {objective}"
            )
    problem = make_problem(table, goal, label)
    task = make_task(
        problem, prior=prior, prior_column=prior_column, max_depth=max_depth, first=first, memory=memory
    )
    question = {"command": "tree", "goal": goal, "objective": objective, "prior": task.weights}
    with (
        tree_file(output, unfold) as save,
        open_run(
            problem.table,
            RunOptions(
                time_limit=time_limit,
                workers=workers,
                scheduler=scheduler,
                executor=executor,
                certificate=certificate,
                checkpoint=checkpoint,
                progress=progress,
            ),
            {**question, "max_depth": task.max_depth, "first": task.first},
        ) as run,
    ):
        result = solve_optimal(task, run, objective, seed)
        save(result.tree if output else None)
        run.finish(result)
    warn_of_unknowns(problem.table, result)
    return result


def make_problem(table: Any, goal: str, label: str | int | None, eps: object = 0) -> Problem:
    """The problem of a table, or of the cover that an oracle gives for `eps`."""
    slack = to_number("--eps", eps) if eps is not None else Fraction(0)
    if callable(table):
        if slack <= 0:
            raise InputError(f"eps is {eps!r}, and a covering oracle needs one above 0")
        table = table(slack)
    if label is not None and goal != "identify":
        raise InputError(f"--label goes with --goal identify only, and the goal is {goal}")
    return Problem(as_table(table, label), goal, slack, "upper" if slack else "lower")


def _check_objective(objective: str, prior: Any) -> None:
    require_choice("the objective", objective, OBJECTIVES)
    if objective == "randomized" and prior is not None:
        raise InputError(
            "--prior does not go with --objective randomized, which plays against the hardest prior; "
            "leave it out, or use --objective average"
        )
