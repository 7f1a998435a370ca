"""Greedy against the optima, between the haystack bounds, under one time limit."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

from hdsolve.api.comparison import Comparison, presented_comparison
from hdsolve.api.running import open_run
from hdsolve.api.tasks import make_problem, make_task
from hdsolve.model.problem import Problem
from hdsolve.model.warnings import collects_warnings, result_warnings
from hdsolve.runtime.budget import Progress
from hdsolve.runtime.files import PathLike
from hdsolve.runtime.run import RunOptions
from hdsolve.trees.compare.comparing import solve_comparison
from hdsolve.trees.compare.result import ComparisonData
from hdsolve.trees.greedy import RuleChoice, named_rules
from hdsolve.trees.solving import warn_of_unknowns, with_warnings
from hdsolve.views.plots.figures import PlotFile


@collects_warnings
def compare(
    table: Any,
    *,
    goal: str = "max",
    label: str | int | None = None,
    prior: Any = None,
    prior_column: str | int | None = None,
    costs: Any = None,
    cost_column: str | int | None = None,
    guess_cost: object = None,
    given: Any = None,
    rule: RuleChoice | Sequence[RuleChoice] = "largest",
    eps: object = 0,
    memory: str | float | None = None,
    plot: PathLike | None = None,
    time_limit: float | None = 60,
    workers: int | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
    certificate: PathLike | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """HD, the least depth, average and randomized cost, and greedy, side by side. Under identify, also the panel.

    The parts share `time_limit`. `rule` is a greedy rule as for `greedy_tree`, or a list of them. `prior` weighs
    the average, and guides the rules that use one. `plot` is a file for the result's `figure`. With `eps`,
    every tree, greedy's too, seeks an ε-maximum from exact answers, and HD is HD⁻. The other arguments are as for
    `optimal_tree`.
    """
    rules = named_rules(rule)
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
    task = make_task(problem, prior=prior, prior_column=prior_column, memory=memory)
    options = RunOptions(
        time_limit=time_limit,
        workers=workers,
        scheduler=scheduler,
        executor=executor,
        certificate=certificate,
        progress=progress,
    )
    with open_run(problem.whole_table, options, setting=problem.setting) as run:
        plot_file = None if plot is None else PlotFile(run.outputs, plot)
        data = solve_comparison(task, run, rules)
        warn_of_unknowns(problem.table, *data.rules, data.depth, data.average)
        result = presented_comparison(_for_whole_table(problem, data))
        if plot_file is not None:
            plot_file.draw(result.figure())
        return run.finish(result)


def _for_whole_table(problem: Problem, data: ComparisonData) -> ComparisonData:
    """Every part gets all the warnings, and the witness the positions that its rows have in the user's table."""
    warnings = result_warnings(problem.whole_table, problem.goal)
    hd = data.hd
    if hd is not None:
        witness_rows = tuple(problem.whole_rows[list(hd.witness_rows)].tolist())
        hd = replace(hd, witness_rows=witness_rows, warnings=warnings)
    rules = tuple(with_warnings(tree, warnings) for tree in data.rules)
    return replace(
        data,
        hd=hd,
        depth=with_warnings(data.depth, warnings),
        average=with_warnings(data.average, warnings),
        randomized=with_warnings(data.randomized, warnings),
        greedy=rules[0],
        rules=rules,
        panel=None if data.panel is None else replace(data.panel, warnings=warnings),
        warnings=warnings,
    )
