"""Everything about a class on one HTML page."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hdsolve.api.allocate import solve_allocations
from hdsolve.api.allocate_result import Allocations
from hdsolve.api.comparison import Comparison, presented_comparison
from hdsolve.api.dims import solve_dims
from hdsolve.api.dims_result import Dimensions
from hdsolve.api.presenting import presented
from hdsolve.api.running import open_run
from hdsolve.api.simulate import Simulation, solve_simulation
from hdsolve.api.tasks import make_problem, make_task
from hdsolve.bandits.allocation.rivals import TIE_RULES
from hdsolve.bandits.model import SIMULATED_NOISES
from hdsolve.bandits.noise import read_noise
from hdsolve.bandits.simulation.truths import GivenTruth, read_truths
from hdsolve.model.errors import InputError, option, require_choice, require_count
from hdsolve.model.problem import Problem
from hdsolve.model.reprs import short_name
from hdsolve.model.warnings import collects_warnings
from hdsolve.reporting.parts import PartSolvers, why_no_bandit
from hdsolve.reporting.result import ReportData
from hdsolve.reporting.writing import write_report
from hdsolve.runtime.budget import Progress
from hdsolve.runtime.files import PathLike
from hdsolve.runtime.run import Run, RunOptions
from hdsolve.trees.compare.comparing import solve_comparison
from hdsolve.views.html.contents import PageContents
from hdsolve.views.html.notebook import report_html
from hdsolve.views.text.terminal import aligned, printable


@dataclass(frozen=True, kw_only=True)
class Report(ReportData):
    """A page, and the results on it. A part that is None is left out, and `left_out` says why.

    `beside` lists the certificates that were too large to embed, and stand beside the page. `warnings`
    are those of the table and of the solve, which the page shows at its top.
    """

    comparison: Comparison | None = field(repr=False)
    dimensions: Dimensions | None = field(repr=False)
    allocations: Allocations | None = field(repr=False)
    regret: Simulation | None = field(repr=False)

    def __str__(self) -> str:
        written = [f"Wrote {printable(path)}" for path in (self.output, *self.beside) if path]
        return "\n".join([aligned(self._summary), *written])

    def __repr__(self) -> str:
        place = "not written" if self.output is None else f"written to {short_name(self.output.name)}"
        return f"<Report on {self.rows} by {self.queries}, goal {self.goal}; {place}>"

    def _repr_html_(self) -> str:
        return report_html(self.html)


@collects_warnings
def report(
    table: Any,
    output: PathLike | None = None,
    *,
    goal: str = "max",
    label: str | int | None = None,
    title: str | None = None,
    prior: Any = None,
    prior_column: str | int | None = None,
    costs: Any = None,
    cost_column: str | int | None = None,
    guess_cost: object = None,
    given: Any = None,
    memory: str | float | None = None,
    noise: str = "gaussian",
    sigma2: object = None,
    ties: str | None = None,
    truth: GivenTruth = None,
    horizon: int = 100_000,
    runs: int = 100,
    seed: int = 0,
    time_limit: float | None = 60,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Report:
    """Solve all that applies to a table within one time limit, and write it to the page `output`.

    The page holds the haystack, the trees, the dimensions, the allocations and regret curves, and
    certificates. `truth` is the row to simulate: by default the one with the largest c. A part that does
    not apply, or that fails, is left out with its reason. Without `output`, the page is only returned, as
    `.html`. `noise`, `sigma2` and `ties` are as for `allocations`, and the other arguments as for
    `optimal_tree` and `simulate`.
    """
    problem = make_problem(
        table,
        goal,
        label,
        prior=prior,
        prior_column=prior_column,
        costs=costs,
        cost_column=cost_column,
        guess_cost=guess_cost,
        given=given,
    )
    table = problem.whole_table
    task = make_task(problem, prior=prior, prior_column=prior_column, memory=memory)
    _check_rewards(problem, noise, sigma2, ties, truth)
    _check_counts(horizon, runs, seed)
    files = {"prior": prior, "costs file": costs}
    inputs = {what: os.fspath(file) for what, file in files.items() if isinstance(file, str | os.PathLike)}
    path = None if output is None else _page_path(output, inputs)
    title = f"A table of {problem.rows} by {problem.queries}" if title is None else str(title)
    weights = None if prior is None else task.weights
    contents = PageContents(title, problem, time_limit, prior=weights, inputs=tuple(inputs.values()))

    def simulate(run: Run, hardest_row: int) -> Simulation:
        if noise not in SIMULATED_NOISES:
            raise InputError(f"{noise.capitalize()} rewards cannot be simulated")
        row = f"@{hardest_row + 1}" if truth is None else truth
        return solve_simulation(
            table,
            run,
            truth=row,
            noise=noise,
            sigma2=sigma2,
            ties=ties,
            horizon=horizon,
            runs=runs,
            seed=seed,
        )

    solvers = PartSolvers(
        allocations=lambda run: solve_allocations(table, run, sigma2, noise=noise, ties=ties),
        regret=simulate,
        comparison=lambda run: presented_comparison(solve_comparison(task, run)),
        dimensions=lambda run, hd, depth: solve_dims(problem, run, hd, depth),
    )
    with open_run(table, RunOptions(time_limit=time_limit, workers=workers, progress=progress)) as run:
        return run.finish(presented(Report, write_report(contents, solvers, run, path)))


def _check_rewards(problem: Problem, noise: str, sigma2: object, ties: str | None, truth: GivenTruth) -> None:
    """A mistake in an option is refused before the solve, instead of costing the page a part."""
    rewards = read_noise(noise, sigma2)
    if ties is not None:
        require_choice(option("ties"), ties, TIE_RULES)
    if why_no_bandit(problem) is None:
        rewards.require_means(problem.whole_table)
    read_truths(problem.whole_table, noise, truth)


def _check_counts(horizon: object, runs: object, seed: object) -> None:
    for keyword, count in (("horizon", horizon), ("runs", runs)):
        # A count may be written as 1e6.
        require_count(
            option(keyword), int(count) if isinstance(count, float) and count.is_integer() else count
        )
    require_count(option("seed"), seed, least=0)


def _page_path(output: PathLike, inputs: Mapping[str, str]) -> Path:
    if not isinstance(output, str | os.PathLike) or Path(output).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"the report is to go to {output!r}; give a name that ends in .html")
    for what, file in inputs.items():
        if os.path.realpath(file) == os.path.realpath(output):
            raise InputError(f"{output} is the {what}; choose another name for the report")
    return Path(output)
