"""The regret of bandit policies, by simulation."""

import logging
from collections.abc import Iterable
from concurrent.futures import Executor
from typing import TYPE_CHECKING, Any

from hdsolve.api.policies import certified_hd
from hdsolve.api.presenting import presented
from hdsolve.api.running import open_run
from hdsolve.api.tables import as_table
from hdsolve.bandits.model import BanditModel
from hdsolve.bandits.simulation.experiment import Experiment, GivenPolicies, GivenPolicy
from hdsolve.bandits.simulation.parameters import SimulationParameters
from hdsolve.bandits.simulation.result import SimulationResult
from hdsolve.bandits.simulation.solver import SimulationSolver
from hdsolve.model.errors import InputError, option
from hdsolve.model.table import Table
from hdsolve.model.warnings import collects_warnings, result_warnings
from hdsolve.runtime.budget import Progress
from hdsolve.runtime.driver import drive
from hdsolve.runtime.files import PathLike
from hdsolve.runtime.run import Run, RunOptions
from hdsolve.views.exports.regret import RegretFile, regret_csv
from hdsolve.views.plots.figures import PlotFile
from hdsolve.views.plots.regret import regret_figure
from hdsolve.views.text.regret import regret_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_log = logging.getLogger("hdsolve")


class Simulation(SimulationResult):
    """The regret of each policy: `result["crop"].regret`, `.stderr`, `.curve`, `.pulls` and `.branches`."""

    def __str__(self) -> str:
        return regret_text(self)

    def _repr_html_(self) -> str:
        from hdsolve.views.html.notebook import simulation_html

        return simulation_html(self)

    def to_csv(self) -> str:
        """The curves, with the columns policy, round, regret and stderr."""
        return regret_csv(self)

    def figure(self) -> "Figure":
        """The curves with their error bands, beside the line c(f)·ln n."""
        return regret_figure(self)


@collects_warnings
def simulate(
    table: Any,
    policies: GivenPolicies = None,
    *,
    policy: GivenPolicy | Iterable[GivenPolicy] | None = None,
    truth: str | int | None = None,
    noise: str = "gaussian",
    sigma2: object = None,
    horizon: int = 100_000,
    runs: int = 100,
    seed: int = 0,
    time_limit: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
    plot: PathLike | None = None,
    output: PathLike | None = None,
    progress: Progress | None = None,
) -> Simulation:
    """Play policies against the row `truth` (the first by default), and measure their pseudo-regret.

    A policy is a name such as `"crop:alpha=3"`, or a class or function that makes a `Policy` from
    (table, rng). A mapping gives each a name of your own; `policy` is the flag's spelling of `policies`.
    `sigma2` is 1 by default, and 1/4 for Bernoulli rewards. At the time limit or on Ctrl-C, the result holds
    the finished runs.
    """
    table = as_table(table)
    if policy is not None and policies is not None:
        raise InputError("give policies or policy, not both")
    options = RunOptions(
        time_limit=time_limit, workers=workers, scheduler=scheduler, executor=executor, progress=progress
    )
    with open_run(table, options) as run:
        regret_file = None if output is None else RegretFile(run.outputs, output)
        plot_file = None if plot is None else PlotFile(run.outputs, plot)
        result = solve_simulation(
            table,
            run,
            policy if policies is None else policies,
            truth=truth,
            noise=noise,
            sigma2=sigma2,
            horizon=horizon,
            runs=runs,
            seed=seed,
        )
        if regret_file is not None:
            regret_file.write(result)
        if plot_file is not None:
            plot_file.draw(result.figure())
        return run.finish(result)


def solve_simulation(
    table: Table,
    run: Run,
    policies: GivenPolicies = None,
    *,
    truth: str | int | None = None,
    noise: str = "gaussian",
    sigma2: object = None,
    horizon: int = 100_000,
    runs: int = 100,
    seed: int = 0,
    parameters: SimulationParameters | None = None,
) -> Simulation:
    """`simulate` within a run that may be shared with other solvers."""
    model = BanditModel(
        table, noise, sigma2, "@1" if truth is None else truth, run.budget.part(), certified_hd
    )
    experiment = Experiment(model, policies, horizon, runs, seed)
    if truth is None and model.rows > 1:
        _log.info(f"The truth is the first row, {table.row_names[0]}; {option('truth')} picks another.")
    found = drive(SimulationSolver(experiment, run, parameters), run)
    return presented(Simulation, found, warnings=result_warnings(table, "max"))
