"""The haystack dimension between two bounds, by either engine."""

from hdsolve._jit.kernels import Array
from hdsolve.haystack.answer import HaystackAnswer
from hdsolve.haystack.cpsat import HaystackCpSatSolver
from hdsolve.haystack.first_bounds import StrategyMaker
from hdsolve.haystack.parameters import HaystackParameters
from hdsolve.haystack.search.solver import HaystackSolver
from hdsolve.model.problem import Problem
from hdsolve.runtime.driver import drive
from hdsolve.runtime.run import Run


def solve_haystack(
    problem: Problem,
    run: Run,
    greedy_strategy: StrategyMaker,
    *,
    fractional: bool = False,
    engine: str = "search",
    parameters: HaystackParameters | None = None,
    start: Array | None = None,
) -> HaystackAnswer:
    """Bounds on HD, or on HD*, which meet unless the budget runs out. The lower is no worse than the rows `start`."""
    parameters = (parameters or HaystackParameters()).suited_to(problem.rules)
    if engine == "cpsat":
        return drive(HaystackCpSatSolver(problem, run, greedy_strategy, parameters, start), run)
    return drive(HaystackSolver(problem, run, greedy_strategy, fractional, parameters, start), run)
