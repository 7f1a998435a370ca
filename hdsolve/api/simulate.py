"""The regret of bandit policies, by simulation."""

import logging
import math
from collections.abc import Iterable
from concurrent.futures import Executor
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from hdsolve.api.policies import certified_hd, verified
from hdsolve.api.presenting import presented
from hdsolve.api.running import open_run
from hdsolve.api.tables import as_table
from hdsolve.bandits.allocation.rivals import require_rewards
from hdsolve.bandits.model import BanditModel
from hdsolve.bandits.simulation.bounds import WorstRegretBounds, worst_regret_bounds
from hdsolve.bandits.simulation.experiment import Experiment, GivenPolicies, GivenPolicy
from hdsolve.bandits.simulation.parameters import SimulationParameters
from hdsolve.bandits.simulation.result import SimulationResult, regrets_in_short
from hdsolve.bandits.simulation.solver import SimulationSolver
from hdsolve.bandits.simulation.truths import GivenTruth, read_truths
from hdsolve.model.errors import InputError, option
from hdsolve.model.names import counted
from hdsolve.model.problem import Problem
from hdsolve.model.table import Table
from hdsolve.model.warnings import collects_warnings, result_warnings
from hdsolve.runtime.budget import Progress
from hdsolve.runtime.driver import drive
from hdsolve.runtime.files import PathLike
from hdsolve.runtime.run import Run, RunOptions
from hdsolve.views.exports.frames import regret_frame
from hdsolve.views.exports.regret import RegretFile, regret_csv
from hdsolve.views.plots.figures import PlotFile
from hdsolve.views.plots.regret import regret_figure
from hdsolve.views.text.regret import regret_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# HD may take far longer than the runs, and a lower end serves too. So its search gets this share of a time limit,
# and these seconds if there is none.
_HD_SHARE = 0.2
_HD_SECONDS = 10

_log = logging.getLogger("hdsolve")


class Simulation(SimulationResult):
    """The regret of each policy: `result["crop"].regret`, `.stderr`, `.curve`, `.pulls` and `.branches`."""

    def __str__(self) -> str:
        return regret_text(self)

    def __repr__(self) -> str:
        played = f"{counted(self.runs, 'run')} of {counted(self.horizon, 'round')}"
        regret = "regret" if self.truths is None else "worst regret"
        return f"<Simulation of {played}; {regret}: {regrets_in_short(self.policies)}>"

    def _repr_html_(self) -> str:
        from hdsolve.views.html.notebook import simulation_html

        return simulation_html(self)

    def to_csv(self) -> str:
        """The curves, with the columns policy, round, regret and stderr; and truth, if every row was played."""
        return regret_csv(self)

    def to_pandas(self) -> Any:
        """The curves of the finished runs as a data frame, with the columns `policy`, `round`, `regret` and `stderr`.

        If every row was played, it has each row's curves, and a first column `truth`.
        """
        return regret_frame(self)

    def figure(self) -> "Figure":
        """The curves with their error bands, beside c(f)·ln n, the lower bound for large n."""
        return regret_figure(self)


@collects_warnings
def simulate(
    table: Any,
    policies: GivenPolicies = None,
    *,
    policy: GivenPolicy | Iterable[GivenPolicy] | None = None,
    truth: GivenTruth = None,
    noise: str = "gaussian",
    sigma2: object = None,
    horizon: int = 100_000,
    runs: int = 100,
    seed: int = 0,
    ties: str | None = None,
    allocations: Any = None,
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
    `truth` may also be `"all"`, for every row and the worst of them, or the arms' means, as a sequence or a
    mapping by name. `sigma2` is 1 by default, and 1/4 for Bernoulli rewards. `ties` and `allocations` are as for
    `policy`. At the time limit or on Ctrl-C, the result holds the finished runs, and a partial curve.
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
            ties=ties,
            allocations=allocations,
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
    truth: GivenTruth = None,
    noise: str = "gaussian",
    sigma2: object = None,
    horizon: int = 100_000,
    runs: int = 100,
    seed: int = 0,
    ties: str | None = None,
    allocations: Any = None,
    parameters: SimulationParameters | None = None,
) -> Simulation:
    """`simulate` within a run that may be shared with other solvers."""
    require_rewards(table, "a bandit")
    truths = read_truths(table, noise, truth)
    supplied = verified(allocations, table)
    model = BanditModel(table, noise, sigma2, None, run.budget.part(), certified_hd, ties, supplied)
    if truths.rows:
        model = model.with_truth(truths.rows[0])
    experiment = Experiment(model, policies, horizon, runs, seed, truths)
    if truth is None and model.rows > 1:
        _log.info(f"The truth is the first row, {table.row_names[0]}; {option('truth')} picks another.")
    bounds = _bounds(model, run) if truths.is_all else None
    found = drive(SimulationSolver(experiment, run, parameters), run)
    return presented(Simulation, found, bounds=bounds, warnings=result_warnings(table, "max"))


def _bounds(model: BanditModel, run: Run) -> WorstRegretBounds:
    from hdsolve.trees.hd import solve_hd

    left = run.budget.remaining
    budget = run.budget.part(_HD_SECONDS if left == math.inf else _HD_SHARE * left)
    hd = solve_hd(Problem(model.table, "max"), Run(budget))
    return worst_regret_bounds(model, hd.lower or Fraction(1), hd.upper or Fraction(model.rows))
