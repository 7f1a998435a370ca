"""The haystack dimension of a table."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from hdsolve.api.running import open_run
from hdsolve.api.tables import as_table
from hdsolve.haystack.bounds import QueryBounds, query_bounds
from hdsolve.haystack.solver import solve_haystack
from hdsolve.model.bounds import Bound, status_of
from hdsolve.model.errors import InputError, require_choice
from hdsolve.model.exact import to_number
from hdsolve.model.problem import Problem
from hdsolve.model.table import Table
from hdsolve.runtime.budget import Progress
from hdsolve.runtime.files import PathLike
from hdsolve.runtime.run import Run, RunOptions
from hdsolve.trees.greedy import greedy_strategy
from hdsolve.views.text.haystack import describe_haystack


@dataclass(frozen=True, kw_only=True)
class HaystackResult(Bound):
    """Bounds on HD. `witness` names a set of rows with |S| / k = `lower`: F_θ, if the status is optimal.

    For HD* the rows have whole `weights`, and `k` is a total weight. `bounds` holds what follows for the number
    of queries.
    """

    lower: Fraction
    upper: Fraction
    witness: tuple[str, ...]
    witness_rows: tuple[int, ...] = field(repr=False)
    weights: tuple[int, ...] | None
    k: int
    bounds: QueryBounds
    goal: str
    fractional: bool
    eps: Fraction
    side: str
    rows: int
    queries: int
    nodes: int
    seconds: float
    interrupted: bool

    @property
    def theta(self) -> Fraction:
        """k / |S| of the witness."""
        return 1 / self.lower

    def to_json(self) -> dict[str, Any]:
        # HD⁺ bounds ε-greedy only, and HD⁻ every strategy only.
        below, above = not self.eps or self.side == "lower", not self.eps or self.side == "upper"
        return {
            **super().to_json(),
            "witness": list(self.witness),
            "weights": self.weights and list(self.weights),
            "k": self.k,
            "theta": str(self.theta),
            "bounds": {
                "worst_case": self.bounds.worst_case if below else None,
                "randomized": str(self.bounds.randomized) if below else None,
                "greedy": self.bounds.greedy if above else None,
            },
            "fractional": self.fractional,
            "eps": str(self.eps),
            "side": self.side if self.eps else None,
            **{name: getattr(self, name) for name in ("goal", "rows", "queries", "nodes", "seconds")},
        }

    def __str__(self) -> str:
        return describe_haystack(self.to_json())

    def _repr_html_(self) -> str:
        from hdsolve.views.html.notebook import render

        return render(self)


def haystack_dimension(
    table: Table | Callable[[Fraction], Table],
    goal: str = "max",
    *,
    engine: str = "search",
    fractional: bool = False,
    eps: object = None,
    side: str | None = None,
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
    """
    require_choice("the engine", engine, ("search", "cpsat"))
    if engine == "cpsat" and (fractional or checkpoint or scheduler or executor):
        raise InputError(
            "--engine cpsat goes without --fractional, --checkpoint and --scheduler; use --engine search"
        )
    problem = haystack_problem(table, goal, eps, side)
    question = {
        "job": "hd",
        "goal": goal,
        "eps": problem.eps,
        "side": problem.side,
        "fractional": bool(fractional),
    }
    with open_run(
        problem.table,
        RunOptions(
            time_limit=time_limit,
            workers=workers,
            scheduler=scheduler,
            executor=executor,
            certificate=certificate,
            checkpoint=checkpoint,
            progress=progress,
        ),
        question,
    ) as run:
        return run.finish(solve_hd(problem, run, bool(fractional), engine))


def haystack_problem(table: Any, goal: str, eps: object, side: str | None) -> Problem:
    """The problem that these options of `hd` and `export` ask about."""
    if goal == "identify":
        raise InputError("HD is defined for the goals max and guess; for identify, use --goal guess")
    if (eps is None) != (side is None):
        raise InputError("--eps and --side go together: --side lower gives HD⁻, and --side upper gives HD⁺")
    slack = Fraction(0) if eps is None else to_number("--eps", eps)
    if callable(table) and slack <= 0:
        raise InputError("a covering oracle needs an eps above 0")
    return Problem(as_table(table(slack) if callable(table) else table), goal, slack, side or "lower")


def solve_hd(problem: Problem, run: Run, fractional: bool = False, engine: str = "search") -> HaystackResult:
    started = run.budget.seconds
    found = solve_haystack(problem, run, greedy_strategy, fractional=fractional, engine=engine)
    witness = found.witness
    upper = found.upper
    rows = tuple(witness.rows.tolist())
    return HaystackResult(
        status=status_of(witness.value, upper),
        lower=witness.value,
        upper=upper,
        certified=found.certified,
        witness=tuple(problem.table.row_names[row] for row in rows),
        witness_rows=rows,
        weights=(witness.weights or (1,) * len(rows)) if fractional else None,
        k=witness.k,
        bounds=query_bounds(witness.value, upper, problem.rows),
        goal=problem.goal,
        fractional=fractional,
        eps=problem.eps,
        side=problem.side,
        rows=problem.rows,
        queries=problem.queries,
        nodes=found.nodes,
        seconds=run.budget.seconds - started,
        interrupted=run.budget.interrupted,
    )
