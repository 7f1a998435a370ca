"""The haystack dimension of a table."""

from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from hdsolve.api.presenting import presented
from hdsolve.api.running import open_run
from hdsolve.api.tables import as_table
from hdsolve.api.tasks import make_setting
from hdsolve.formats.own_amounts import without_own_amounts
from hdsolve.haystack.naming import named_rows
from hdsolve.haystack.result import HaystackData
from hdsolve.model.errors import InputError, option, require_choice
from hdsolve.model.exact import to_number
from hdsolve.model.names import counted
from hdsolve.model.problem import Problem
from hdsolve.model.rules import rules_of
from hdsolve.model.warnings import collects_warnings, result_warnings
from hdsolve.runtime.budget import Progress
from hdsolve.runtime.files import PathLike
from hdsolve.runtime.run import RunOptions
from hdsolve.trees.hd import solve_hd
from hdsolve.views.text.haystack import describe_haystack, hd_symbol


@dataclass(frozen=True, kw_only=True)
class HaystackResult(HaystackData):
    """Bounds on HD. `witness` names a set of rows with |S| / k = `lower`: F_θ, if the status is optimal.

    For HD* the rows have whole `weights`, and `k` is a total weight. `bounds` holds what follows for the number
    of queries. `witness_names` has, for each row of the witness, its name and those of the rows merged into it.

    If `priced`, HD and `bounds` are costs, and `lower` is |S| over the most rows that a query is sure to remove
    for each unit of its cost. With costs other than 1, or uncertain cells, `bounds.randomized` is None.
    """

    def __str__(self) -> str:
        return describe_haystack(self)

    def __repr__(self) -> str:
        witness = counted(len(self.witness), "row")
        return (
            f"<HaystackResult: {hd_symbol(self)} {self._verdict()}; goal {self.goal}, a witness of {witness}>"
        )

    def _repr_html_(self) -> str:
        from hdsolve.views.html.notebook import haystack_html

        return haystack_html(self)


@collects_warnings
def haystack_dimension(
    table: Any,
    goal: str = "max",
    *,
    engine: str = "search",
    fractional: bool = False,
    eps: object = None,
    side: str | None = None,
    costs: Any = None,
    cost_column: str | int | None = None,
    guess_cost: object = None,
    given: Any = None,
    start: Iterable[str | int] | None = None,
    time_limit: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
    certificate: PathLike | None = None,
    checkpoint: PathLike | None = None,
    progress: Progress | None = None,
) -> HaystackResult:
    """HD = max over sets of rows S of |S| / k(S), exactly, or between proved bounds at the time limit.

    With `eps`, `side` picks HD⁻ ("lower") or HD⁺ ("upper"), and `table` may be a covering oracle: a function from
    ε to a table. `fractional` asks for HD*. `progress` is called with a line of text now and then.

    With `costs` or `guess_cost`, a query's removals count for each unit of its cost. With `given`, HD is that of
    the rows which fit those answers. `start` lists the rows of a witness to begin from, by name or by position from 1.
    """
    require_choice("the engine", engine, ("search", "cpsat"))
    if engine == "cpsat" and (fractional or checkpoint or scheduler or executor):
        raise InputError(
            f"{option('engine', 'cpsat')} goes without {option('fractional')}, {option('checkpoint')} "
            f"and {option('scheduler')}; use {option('engine', 'search')}"
        )
    problem = haystack_problem(
        table, goal, eps, side, costs=costs, cost_column=cost_column, guess_cost=guess_cost, given=given
    )
    if fractional and not problem.rules.unit_cost:
        raise InputError(
            f"HD* is defined only where all queries and guesses cost the same; leave out {option('fractional')} "
            "to get HD under the costs"
        )
    start_rows = None if start is None else named_rows(problem, start, option("start"))
    question = {
        "job": "hd",
        "goal": goal,
        "eps": problem.eps,
        "side": problem.side,
        "fractional": bool(fractional),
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
        data = solve_hd(problem, run, bool(fractional), engine, start_rows)
        witness_rows = tuple(problem.whole_rows[list(data.witness_rows)].tolist())
        warnings = result_warnings(problem.whole_table, goal)
        return run.finish(presented(HaystackResult, data, witness_rows=witness_rows, warnings=warnings))


def haystack_problem(table: Any, goal: str, eps: object, side: str | None, **setting_options: Any) -> Problem:
    """The problem that these options of `hd` and `export` ask about. See `make_setting` for the last."""
    if rules_of(goal).stops_at_one_label:
        raise InputError(
            f"HD is defined for the goals max and guess; for {goal}, use {option('goal', 'guess')}"
        )
    if (eps is None) != (side is None):
        raise InputError(
            f"{option('eps')} and {option('side')} go together: "
            f"{option('side', 'lower')} gives HD⁻, and {option('side', 'upper')} gives HD⁺"
        )
    exact_eps = Fraction(0) if eps is None else to_number(option("eps"), eps)
    if callable(table):
        if exact_eps <= 0:
            raise InputError("a covering oracle needs an eps above 0")
        table = table(exact_eps)
    table = without_own_amounts(
        as_table(table), costs=setting_options.get("costs"), cost_column=setting_options.get("cost_column")
    )
    return Problem(table, goal, exact_eps, side or "lower", make_setting(table, **setting_options))
