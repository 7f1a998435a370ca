"""Greedy and optimal query trees."""

from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

from hdsolve.api.presenting import presented
from hdsolve.api.querytree import checked_unfold
from hdsolve.api.running import open_run
from hdsolve.api.tasks import make_problem, make_task
from hdsolve.api.tree_result import TreeResult
from hdsolve.model.errors import InputError, option, require_choice, require_count
from hdsolve.model.problem import Problem
from hdsolve.model.warnings import collects_warnings, result_warnings, warn
from hdsolve.runtime.budget import Progress
from hdsolve.runtime.files import PathLike
from hdsolve.runtime.run import Run, RunOptions
from hdsolve.trees.greedy import RuleChoice, require_rule
from hdsolve.trees.result import OBJECTIVES, TreeData
from hdsolve.trees.solving import solve_greedy, solve_optimal, warn_of_unknowns, with_warnings
from hdsolve.views.exports.tree_file import TreeFile
from hdsolve.views.keys.verdict import key_verdict


@collects_warnings
def greedy_tree(
    table: Any,
    *,
    goal: str = "max",
    objective: str = "depth",
    label: str | int | None = None,
    prior: Any = None,
    prior_column: str | int | None = None,
    costs: Any = None,
    cost_column: str | int | None = None,
    guess_cost: object = None,
    given: Any = None,
    rule: RuleChoice = "largest",
    first: str | int | None = None,
    eps: object = 0,
    output: PathLike | None = None,
    unfold: int | None = None,
    time_limit: float | None = None,
    workers: int | None = None,
    certificate: PathLike | None = None,
) -> TreeResult:
    """The tree that always asks the query that looks best by `rule`: by default, its largest block is smallest.

    `upper` is its cost under `objective`, and `lower` a bound on the optimum that needs no search. With
    `eps`, it is ε-greedy, which finds a 2ε-maximum of any function within ε of a row; `table` may then be a
    covering oracle, a function from ε to a table. The other arguments are as for `optimal_tree`.
    """
    _check_objective(objective, prior)
    problem = make_problem(
        table,
        goal,
        label,
        eps,
        prior=prior,
        prior_column=prior_column,
        costs=costs,
        cost_column=cost_column,
        guess_cost=guess_cost,
        given=given,
    )
    check_greedy_options(problem, rule)
    if not problem.rules.exact_answers and objective != "depth":
        raise InputError(
            f"{option('eps')} goes with {option('objective', 'depth')} only, and the objective is {objective}"
        )
    task = make_task(problem, prior=prior, prior_column=prior_column, first=first)
    checked_unfold(unfold)
    options = RunOptions(time_limit=time_limit, workers=workers, certificate=certificate)
    with open_run(problem.whole_table, options, setting=problem.setting) as run:
        tree_file = None if output is None else TreeFile(run.outputs, output)
        data = solve_greedy(task, run, objective, rule)
        return _finish(run, problem, data, tree_file, unfold)


@collects_warnings
def optimal_tree(
    table: Any,
    *,
    goal: str = "max",
    objective: str = "depth",
    label: str | int | None = None,
    prior: Any = None,
    prior_column: str | int | None = None,
    costs: Any = None,
    cost_column: str | int | None = None,
    guess_cost: object = None,
    given: Any = None,
    max_depth: int | None = None,
    first: str | int | None = None,
    rank: int | None = None,
    eps: object = 0,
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
        costs: each query's cost, as a file, a sequence, or a mapping by query name. The objective is then a cost.
        guess_cost: under the goal "guess", what a guess costs; 1 by default.
        given: answers to start from, which cost nothing: a mapping by query name, pairs, or texts "QUERY=RESPONSE".
        max_depth: the most queries for any row, in every tree of a mix.
        first: the first query, by name or by position from 1.
        rank: also find so many of the best first queries, each with its own bounds.
        eps: under the goal "max", end the search at a query within ε of the row's maximum. Answers stay exact,
            unlike ε-greedy's. `table` may then be a covering oracle, a function from ε to a table.
        seed: under "randomized", draw the tree from the mix instead of taking the likeliest.
        memory: the cap on the search's cache, such as "4G"; a bare number is megabytes.
        output: where to save the tree, in the form that the suffix names, with `unfold` levels shown. A key,
            which is .md or .html, is always whole.
    """
    _check_objective(objective, prior)
    if rank is not None:
        _check_rank(rank, objective, first)
    if seed is not None:
        require_count(option("seed"), seed, least=0)
        if objective != "randomized":
            raise InputError(
                f"{option('seed')} goes with {option('objective', 'randomized')} only, "
                f"and the objective is {objective}"
            )
    problem = make_problem(
        table,
        goal,
        label,
        eps,
        side="lower",
        prior=prior,
        prior_column=prior_column,
        costs=costs,
        cost_column=cost_column,
        guess_cost=guess_cost,
        given=given,
    )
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
        "rank": rank,
        "eps": problem.eps or None,  # A checkpoint that does not name ε is for ε = 0.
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
    with open_run(problem.whole_table, options, question, problem.setting) as run:
        tree_file = None if output is None else TreeFile(run.outputs, output)
        data = solve_optimal(task, run, objective, seed, rank)
        return _finish(run, problem, data, tree_file, unfold)


def _finish(
    run: Run, problem: Problem, data: TreeData, tree_file: TreeFile | None, unfold: int | None
) -> TreeResult:
    warn_of_unknowns(problem.table, data)
    if tree_file is not None and data._tree is None:
        warn(f"There is no tree, so {tree_file.path} is not written.")
    data = with_warnings(data, result_warnings(problem.whole_table, problem.goal))
    if data._tree is not None:
        data = replace(data, _tree=replace(data._tree, _verdict=key_verdict(data)))
    if tree_file is not None and data._tree is not None:
        tree_file.write(data._tree, unfold)
    return run.finish(presented(TreeResult, data))


def check_greedy_options(problem: Problem, rule: RuleChoice) -> None:
    """Refuse an unknown rule, and what ε-greedy is not defined for."""
    require_rule(rule)
    if problem.rules.exact_answers:
        return
    if problem.setting.is_priced:
        raise InputError(
            f"{option('eps')} does not go with costs, since ε-greedy counts queries; leave it out, "
            f"or leave out {option('costs')} and {option('cost_row')}"
        )
    if rule != "largest":
        raise InputError(f"{option('eps')} goes with {option('rule', 'largest')} only; leave one of them out")


def _check_rank(rank: int, objective: str, first: str | int | None) -> None:
    require_count(option("rank"), rank)
    if first is not None:
        raise InputError(
            f"{option('rank')} compares all first queries, and {option('first')} fixes one; leave one of them out. "
            f"To rank the next query after an answer, use {option('given')}"
        )
    if objective == "randomized":
        raise InputError(
            f"{option('rank')} does not go with {option('objective', 'randomized')}, which mixes several first "
            f"queries; leave it out, or use {option('objective', 'average')}"
        )


def _check_objective(objective: str, prior: Any) -> None:
    require_choice("the objective", objective, OBJECTIVES)
    if objective == "randomized" and prior is not None:
        raise InputError(
            f"{option('prior')} does not go with {option('objective', 'randomized')}, which plays against the "
            f"hardest prior; leave it out, or use {option('objective', 'average')}"
        )
