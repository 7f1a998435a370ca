"""The haystack dimension as a result. Its first upper bound is greedy's worst case, so it stands among the trees."""

from hdsolve._jit.kernels import Array
from hdsolve.haystack.bounds import implied_bounds
from hdsolve.haystack.result import HaystackData
from hdsolve.haystack.solver import solve_haystack
from hdsolve.model.bounds import status_of
from hdsolve.model.problem import Problem
from hdsolve.runtime.run import Run
from hdsolve.trees.greedy import greedy_strategy


def solve_hd(
    problem: Problem, run: Run, fractional: bool = False, engine: str = "search", start: Array | None = None
) -> HaystackData:
    """Bounds on HD, or on HD*, within a run that may be shared with other solvers."""
    started = run.budget.seconds
    found = solve_haystack(problem, run, greedy_strategy, fractional=fractional, engine=engine, start=start)
    witness = found.witness
    rows = tuple(witness.rows.tolist())
    names = tuple(problem.table.row_names[row] for row in rows)
    aliases = problem.table.aliases
    lower = witness.value * problem.cost_unit
    upper = found.upper * problem.cost_unit
    weights = None
    if fractional:
        weights = witness.weights or (1,) * len(rows)
    return HaystackData(
        status=status_of(lower, upper),
        lower=lower,
        upper=upper,
        certified=found.certified,
        witness=names,
        witness_names=tuple((name, *aliases.get(name, ())) for name in names),
        witness_rows=rows,
        weights=weights,
        k=witness.k,
        bounds=implied_bounds(problem, lower, upper),
        goal=problem.goal,
        fractional=fractional,
        eps=problem.eps,
        side=problem.side,
        rows=problem.rows,
        queries=problem.queries,
        nodes=found.nodes,
        seconds=run.budget.seconds - started,
        interrupted=run.budget.interrupted,
        priced=problem.setting.is_priced,
    )
