"""The exact allocations of a structured bandit: c, γ, φ and ψ."""

from hdsolve.api.allocate_result import Allocation, Allocations
from hdsolve.api.running import open_run
from hdsolve.api.tables import as_table
from hdsolve.bandits.allocation.programs import Programs
from hdsolve.bandits.allocation.summary import PROGRAMS, Findings
from hdsolve.bandits.allocation.sweep import solve_rows, write_claim
from hdsolve.model.table import Table
from hdsolve.runtime.budget import Progress
from hdsolve.runtime.files import PathLike
from hdsolve.runtime.run import Run, RunOptions
from hdsolve.views.plots.allocations import allocation_figure
from hdsolve.views.plots.figures import PlotFile

# K_ψ, P₃ and Q₁ rest on every row's ψ. Up to this many rows, they are solved even if one row is asked for.
_ALWAYS_WHOLE = 64


def allocations(
    table: Table,
    sigma2: object = 1,
    *,
    row: str | int | None = None,
    psi: str = "paper",
    engine: str = "simplex",
    time_limit: float | None = None,
    workers: int | None = None,
    certificate: PathLike | None = None,
    plot: PathLike | None = None,
    progress: Progress | None = None,
) -> Allocations:
    """c, γ, φ and ψ of each row in rationals, each the lexicographically smallest optimum, and K_ψ.

    Args:
        table: mean rewards, rows by arms.
        sigma2: the variance of the Gaussian noise.
        row: only this row, by name or by position from 1.
        psi: "paper", or "other-best" to keep only the rivals of ψ that have another best arm.
        engine: "simplex", or "sympy" for small classes.
        time_limit: seconds after which to return the rows solved so far.
        workers: how many cores to use; all by default.
        certificate: where to write a proof of every optimum.
        plot: where to draw the allocations (.png, .svg or .pdf).
        progress: called now and then with a line that says where the solve stands.
    """
    table = as_table(table)
    options = RunOptions(time_limit=time_limit, workers=workers, certificate=certificate, progress=progress)
    with open_run(table, options) as run:
        plot_file = None if plot is None else PlotFile(run.outputs, plot)
        result = solve_allocations(table, run, sigma2=sigma2, row=row, psi=psi, engine=engine)
        if plot_file is not None:
            plot_file.draw(allocation_figure(result))
        return run.finish(result)


def solve_allocations(
    table: Table,
    run: Run,
    sigma2: object = 1,
    row: str | int | None = None,
    psi: str = "paper",
    engine: str = "simplex",
) -> Allocations:
    """`allocations` within a run that may be shared with other solvers."""
    start, everyone = run.budget.seconds, range(table.shape[0])
    programs = Programs(table, sigma2, psi, engine, run.budget.spent)
    wanted = everyone if row is None else [table._row_index(row)]
    programs.rivals.warn_near_equal()
    complete = solve_rows(programs, wanted, run)
    if complete and row is not None and len(everyone) <= _ALWAYS_WHOLE and not programs.rivals.ties:
        complete = solve_rows(programs, everyone, run)
    findings, seconds = Findings(programs), run.budget.seconds - start
    if run.proof is not None:
        write_claim(run.proof, findings, psi)
    return Allocations(
        allocations=tuple(_allocation(findings, at) for at in wanted if ("gamma", at) in findings.solved),
        rows=len(everyone),
        arms=table.query_names,
        sigma2=programs.sigma2,
        psi=psi,
        k_psi=findings.k_psi,
        reason=_reason(findings, complete, run.budget.interrupted),
        complete=complete,
        interrupted=run.budget.interrupted,
        seconds=seconds,
        _table=table,
    )


def _allocation(findings: Findings, row: int) -> Allocation:
    name, gamma = findings.rivals.table.row_names[row], findings.solved["gamma", row]
    phi, psi = findings.vector("phi", row), findings.vector("psi", row)
    return Allocation(name, gamma.value, gamma.vector, phi, psi, row, findings)


def _reason(findings: Findings, complete: bool, interrupted: bool) -> str | None:
    reasons = []
    if findings.rivals.ties:
        reasons.append(f"{findings.rivals.ties}, so φ, ψ and K_ψ are not defined")
    if not complete:
        gammas, _, psis = (sum(key[0] == program for key in findings.solved) for program in PROGRAMS)
        reasons.append(
            f"{'Interrupted' if interrupted else 'Stopped at the time limit'}, with γ of {gammas} and ψ of "
            f"{psis} of the {len(findings.rivals.top)} rows solved"
        )
    if findings.k_psi is None and not reasons:
        reasons.append("K_ψ, P₃ and Q₁ rest on ψ of every row; leave out --row to get them")
    return ". ".join(reasons) or None
