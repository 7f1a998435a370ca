"""The cheapest fixed set of queries that tells the rows apart."""

from dataclasses import dataclass
from typing import Any

from hdsolve.api.presenting import presented
from hdsolve.api.running import open_run
from hdsolve.api.tasks import make_problem
from hdsolve.model.errors import InputError, option, require_choice
from hdsolve.model.reprs import first_few, short_name
from hdsolve.model.warnings import collects_warnings, result_warnings
from hdsolve.panels.cpsat import PanelCpSatSolver
from hdsolve.panels.result import PanelData
from hdsolve.panels.solver import PanelSolver
from hdsolve.runtime.budget import Progress
from hdsolve.runtime.driver import drive
from hdsolve.runtime.files import PathLike
from hdsolve.runtime.run import RunOptions
from hdsolve.views.text.panels import describe_panel


@dataclass(frozen=True, kw_only=True)
class PanelResult(PanelData):
    """Bounds on the cheapest panel. `panel` names the queries of one that attains `upper`.

    The bounds count queries, or are costs if the result is `priced`. `labels` counts the labels, if the table has any.

    Uncertain cells can leave two rows with different labels that no query parts. `unparted` counts such pairs, and
    `unparted_pairs` names up to a thousand. `merged` has the names of each group of equal rows, which count as one.
    """

    def __str__(self) -> str:
        return describe_panel(self)

    def __repr__(self) -> str:
        measure = "cost" if self.priced else "size"
        queries = first_few([short_name(query) for query in self.panel]) or "nothing"
        return f"<PanelResult: {measure} {self._verdict()}; asks {queries}>"


@collects_warnings
def panel(
    table: Any,
    *,
    label: str | int | None = None,
    costs: Any = None,
    cost_column: str | int | None = None,
    given: Any = None,
    engine: str = "search",
    time_limit: float | None = None,
    workers: int | None = None,
    certificate: PathLike | None = None,
    checkpoint: PathLike | None = None,
    progress: Progress | None = None,
) -> PanelResult:
    """The cheapest set of queries that, asked all at once, parts every two rows that any query parts.

    With `label`, only rows with different values in that column must be parted. With `given`, only the rows that
    fit those answers must. At the time limit, the result has the best panel found and a proved lower bound.
    `engine` is "search" or "cpsat", and only CP-SAT uses several `workers`.
    """
    require_choice("the engine", engine, ("search", "cpsat"))
    if engine == "cpsat" and checkpoint is not None:
        raise InputError(
            f"{option('engine', 'cpsat')} goes without {option('checkpoint')}; use {option('engine', 'search')}"
        )
    problem = make_problem(table, "identify", label, costs=costs, cost_column=cost_column, given=given)
    options = RunOptions(
        time_limit=time_limit,
        workers=workers,
        certificate=certificate,
        checkpoint=checkpoint,
        progress=progress,
    )
    with open_run(problem.whole_table, options, {"job": "panel"}, problem.setting) as run:
        solver = PanelCpSatSolver(problem, run) if engine == "cpsat" else PanelSolver(problem, run)
        data = drive(solver, run)
        warnings = result_warnings(problem.whole_table, problem.goal)
        return run.finish(presented(PanelResult, data, warnings=warnings))
