"""Greedy against the optima, between the haystack bounds, under one time limit."""

from concurrent.futures import Executor
from typing import Any

from hdsolve.api.comparison import Comparison, presented_comparison
from hdsolve.api.running import open_run
from hdsolve.api.tasks import make_problem, make_task
from hdsolve.runtime.budget import Progress
from hdsolve.runtime.files import PathLike
from hdsolve.runtime.run import RunOptions
from hdsolve.trees.compare.comparing import solve_comparison
from hdsolve.trees.solving import warn_of_unknowns
from hdsolve.views.plots.figures import PlotFile


def compare(
    table: Any,
    *,
    goal: str = "max",
    label: str | int | None = None,
    prior: Any = None,
    prior_column: str | int | None = None,
    memory: str | float | None = None,
    plot: PathLike | None = None,
    time_limit: float | None = 60,
    workers: int | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
    certificate: PathLike | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """HD, the least depth, average and randomized cost, and greedy, side by side.

    The parts share `time_limit`. `prior` weighs the average only. `plot` is a file for the rows by number of
    queries. The other arguments are as for `optimal_tree`.
    """
    problem = make_problem(table, goal, label, prior=prior, prior_column=prior_column)
    task = make_task(problem, prior=prior, prior_column=prior_column, memory=memory)
    options = RunOptions(
        time_limit=time_limit,
        workers=workers,
        scheduler=scheduler,
        executor=executor,
        certificate=certificate,
        progress=progress,
    )
    with open_run(problem.table, options) as run:
        plot_file = None if plot is None else PlotFile(run.outputs, plot)
        result = presented_comparison(solve_comparison(task, run))
        if plot_file is not None:
            plot_file.draw(result.figure())
        warn_of_unknowns(problem.table, result.greedy, result.depth, result.average)
        return run.finish(result)
