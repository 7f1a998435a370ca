"""The bounds that both engines start from: a witness by local search, and the worst case of greedy's strategy."""

from collections.abc import Callable
from fractions import Fraction

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.haystack.capacities import trivial_bound
from hdsolve.haystack.local_search import completed, simplified
from hdsolve.haystack.parameters import HaystackParameters, HaystackStatistics
from hdsolve.haystack.search.exact import prove_exactly
from hdsolve.haystack.search.jobs import root_job
from hdsolve.haystack.search.partial_proof import PartialProof
from hdsolve.haystack.search.state import SearchState
from hdsolve.haystack.witness import Witness, better, find_witness, measure
from hdsolve.model.plan import Strategy
from hdsolve.model.problem import Problem
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.run import Run

# From this size, greedy runs beside the search for a witness, and not at all once the time is up.
_LARGE_CELLS = 2**22

# The worst case of any strategy bounds HD. Strategies belong to the trees, which stand above this package.
StrategyMaker = Callable[[Problem, Budget], Strategy]


def is_large(problem: Problem) -> bool:
    """Whether a pass over the table takes long enough to be worth another thread."""
    return problem.codes.size > _LARGE_CELLS


def first_bounds(
    problem: Problem,
    run: Run,
    greedy_strategy: StrategyMaker,
    fractional: bool,
    parameters: HaystackParameters,
    statistics: HaystackStatistics,
    start: Array | None,
) -> SearchState:
    """`start` is the user's own set of rows, if there is one. Greedy's bound may be left to `await_strategy`."""
    budget = run.budget

    def first_witness(ceiling: Fraction | None) -> Witness:
        if parameters.local_search:
            statistics.local_searches += 1
            witness = find_witness(problem, budget, ceiling, may_peel=parameters.peeling)
        else:
            witness = measure(problem, np.arange(1))
        if start is not None:
            witness = better(completed(problem, measure(problem, start), budget), witness)
        return simplified(problem, witness, budget)

    is_small = problem.rows <= parameters.exact_rows and problem.codes.size <= parameters.exact_cells
    # Greedy has no plan of this form when answers are inexact.
    wants_greedy = problem.rules.exact_answers and not (is_large(problem) and budget.spent())
    trivial = trivial_bound(problem)
    strategy = None
    if is_small and parameters.exact_nodes and not budget.spent():
        # Greedy comes last, so that a table which the exact nodes close does not wait for its compiling either.
        state = SearchState(witness=first_witness(trivial), upper=trivial)
        _try_exact_nodes(state, problem, run, fractional, parameters, statistics)
        if wants_greedy and state.has_gap:
            strategy = greedy_strategy(problem, budget)
    elif not wants_greedy:
        state = SearchState(witness=first_witness(trivial), upper=trivial)
    elif is_large(problem) and run.workers.cores > 1:
        growing = run.workers.threads.submit(greedy_strategy, problem, budget)
        state = SearchState(witness=first_witness(None), upper=trivial, growing=growing)
    else:
        strategy = greedy_strategy(problem, budget)
        state = SearchState(witness=first_witness(Fraction(strategy.worst_cost)), upper=trivial)
    if strategy is not None:
        state.offer_strategy(strategy)
    return state


def _try_exact_nodes(
    state: SearchState,
    problem: Problem,
    run: Run,
    fractional: bool,
    parameters: HaystackParameters,
    statistics: HaystackStatistics,
) -> None:
    """Close the gap, if a few nodes in rationals prove that the witness is best."""
    if not state.has_gap:
        return
    bound = state.witness.value
    root = root_job(problem.rows, fractional)
    texts = prove_exactly(problem, root, bound, parameters.exact_node_limit, run.budget)
    if texts is not None:
        state.accept_proof(PartialProof(bound, [b"".join(texts)], proving=run.proof is not None))
        statistics.exact_proofs += 1
        statistics.nodes += len(texts)
