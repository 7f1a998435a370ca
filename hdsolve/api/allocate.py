"""The exact allocations of a structured bandit: c, γ, φ and ψ."""

from typing import Any

from hdsolve.api.allocate_result import Allocation, Allocations
from hdsolve.api.presenting import presented
from hdsolve.api.running import open_run
from hdsolve.api.tables import as_table
from hdsolve.bandits.allocation.parameters import AllocationParameters
from hdsolve.bandits.allocation.solver import AllocationSolver, Printed
from hdsolve.bandits.noise import read_noise
from hdsolve.model.table import Table
from hdsolve.model.warnings import collects_warnings, result_warnings
from hdsolve.runtime.budget import Progress
from hdsolve.runtime.driver import drive
from hdsolve.runtime.files import PathLike
from hdsolve.runtime.run import Run, RunOptions
from hdsolve.views.plots.allocations import allocation_figure
from hdsolve.views.plots.figures import PlotFile


def allocations(
    table: Any,
    sigma2: object = None,
    *,
    noise: str = "gaussian",
    ties: str | None = None,
    row: str | int | None = None,
    psi: str = "paper",
    engine: str = "simplex",
    time_limit: float | None = None,
    workers: int | None = None,
    certificate: PathLike | None = None,
    plot: PathLike | None = None,
    progress: Progress | None = None,
) -> Allocations:
    """c, γ, φ, ψ and T* of each row in rationals, each the lexicographically smallest optimum, and K_ψ.

    Args:
        table: mean rewards, rows by arms.
        sigma2: the variance of Gaussian noise; 1 by default.
        noise: "gaussian", "bernoulli" or "poisson". Under the last two, c and T* are proved intervals, and φ and ψ
            keep the Gaussian form, with `sigma2` or, for Bernoulli rewards, 1/4.
        ties: "first" takes the first of a row's best arms to be its best, so that φ and ψ are defined.
        row: only this row, by name or by position from 1.
        psi: "paper", or "other-best" to keep only the rivals of ψ that have another best arm.
        engine: "simplex", or "sympy" for small classes.
        time_limit: seconds after which to return the rows solved so far.
        workers: how many cores to use; all by default.
        certificate: where to write a proof of every optimum.
        plot: where to draw the allocations (.png, .svg or .pdf).
        progress: called now and then with a line that says where the solve stands.
    """
    return run_allocations(
        table,
        sigma2,
        noise=noise,
        ties=ties,
        row=row,
        psi=psi,
        engine=engine,
        plot=plot,
        printed=None,
        time_limit=time_limit,
        workers=workers,
        certificate=certificate,
        progress=progress,
    )


@collects_warnings
def run_allocations(
    table: Table,
    sigma2: object,
    *,
    noise: str,
    ties: str | None,
    row: str | int | None,
    psi: str,
    engine: str,
    plot: PathLike | None,
    printed: Printed,
    **run_options: Any,
) -> Allocations:
    """`allocations` for the command line, whose time limit also covers printing the answer."""
    table = as_table(table)
    with open_run(table, RunOptions(**run_options)) as run:
        plot_file = None if plot is None else PlotFile(run.outputs, plot)
        result = solve_allocations(
            table,
            run,
            sigma2=sigma2,
            row=row,
            psi=psi,
            engine=engine,
            noise=noise,
            ties=ties,
            printed=printed,
        )
        if plot_file is not None:
            plot_file.draw(allocation_figure(result))
        return run.finish(result)


def solve_allocations(
    table: Table,
    run: Run,
    sigma2: object = None,
    row: str | int | None = None,
    psi: str = "paper",
    engine: str = "simplex",
    *,
    noise: str = "gaussian",
    ties: str | None = None,
    printed: Printed = None,
    parameters: AllocationParameters | None = None,
) -> Allocations:
    """`allocations` within a run that may be shared with other solvers."""
    solver = AllocationSolver(
        table,
        run,
        noise=read_noise(noise, sigma2),
        ties=ties,
        row=row,
        psi=psi,
        engine=engine,
        printed=printed,
        parameters=parameters,
    )
    found = drive(solver, run)
    rows = tuple(presented(Allocation, allocation) for allocation in found)
    return presented(Allocations, found, allocations=rows, warnings=result_warnings(table, "max"))
