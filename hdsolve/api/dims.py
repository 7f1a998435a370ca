"""The haystack dimension beside the other dimensions, within one time limit."""

from fractions import Fraction
from typing import Any

from hdsolve.api.dims_result import Dimensions
from hdsolve.api.presenting import presented
from hdsolve.api.running import open_run
from hdsolve.api.tables import as_table
from hdsolve.api.tasks import make_setting
from hdsolve.dimensions.classical import why_undefined
from hdsolve.dimensions.solver import NO_HD, DimensionSolver, has_haystack_dimension
from hdsolve.dimensions.volume import why_no_volume
from hdsolve.haystack.result import HaystackData
from hdsolve.model.errors import InputError, option
from hdsolve.model.exact import to_number
from hdsolve.model.problem import Problem
from hdsolve.model.warnings import collects_warnings, result_warnings
from hdsolve.runtime.budget import Progress
from hdsolve.runtime.driver import drive
from hdsolve.runtime.files import PathLike
from hdsolve.runtime.run import Run, RunOptions


@collects_warnings
def dims(
    table: Any,
    *,
    goal: str = "max",
    costs: Any = None,
    cost_column: str | int | None = None,
    guess_cost: object = None,
    given: Any = None,
    eps: object = 0,
    time_limit: float | None = 60,
    workers: int | None = None,
    certificate: PathLike | None = None,
    progress: Progress | None = None,
) -> Dimensions:
    """HD, HD*, the VC, Littlestone, teaching and extended teaching dimensions, and the maximin volume.

    They share `time_limit`; each is exact or has both bounds. The goal matters to HD, HD* and the volume alone.
    `eps` is for the volume only, which is then about drawing an ε-maximum. The
    certificate proves all but VC and Littlestone. Under costs, HD is as in `haystack_dimension`, and the dimensions
    that count queries are left out. With `given`, all are those of the rows which fit the answers.
    """
    table = as_table(table)
    setting = make_setting(table, costs=costs, cost_column=cost_column, guess_cost=guess_cost, given=given)
    problem = Problem(table, goal, setting=setting)
    exact_eps = _checked_eps(problem, eps)
    if certificate is not None and not has_haystack_dimension(problem) and why_undefined(problem):
        raise InputError(
            f"{option('certificate')} would prove nothing: HD and HD* are {NO_HD}, and the other dimensions need "
            "certain cells and no costs; leave it out"
        )
    options = RunOptions(time_limit=time_limit, workers=workers, certificate=certificate, progress=progress)
    with open_run(table, options, setting=setting) as run:
        return run.finish(solve_dims(problem, run, eps=exact_eps))


def _checked_eps(problem: Problem, eps: object) -> Fraction:
    exact_eps = Fraction(0) if eps is None else to_number(option("eps"), eps)
    if exact_eps < 0:
        raise InputError(f"{option('eps')} is {exact_eps}; give a number that is 0 or more")
    if exact_eps and (reason := why_no_volume(problem)):
        raise InputError(
            f"{option('eps')} is for the maximin volume, which is left out here ({reason}); leave it out too"
        )
    return exact_eps


def solve_dims(
    problem: Problem,
    run: Run,
    hd: HaystackData | None = None,
    depth: Fraction | None = None,
    eps: Fraction = Fraction(0),
) -> Dimensions:
    """The dimensions within `run`'s budget. `hd` is HD's result and `depth` some tree's, if they are known."""
    found = drive(DimensionSolver(problem, run, hd=hd, depth=depth, eps=eps), run)
    return presented(Dimensions, found, warnings=result_warnings(problem.whole_table, problem.goal))
