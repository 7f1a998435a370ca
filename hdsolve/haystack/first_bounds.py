"""The bounds that both engines start from: a witness by local search, and the worst case of greedy's strategy."""

from collections.abc import Callable
from fractions import Fraction

import numpy as np

from hdsolve.haystack.capacities import trivial_bound
from hdsolve.haystack.parameters import HaystackParameters, HaystackStatistics
from hdsolve.haystack.search.exact import prove_exactly
from hdsolve.haystack.search.jobs import root_job
from hdsolve.haystack.search.partial_proof import PartialProof
from hdsolve.haystack.search.state import SearchState
from hdsolve.haystack.witness import Witness, find_witness, measure
from hdsolve.model.plan import Strategy
from hdsolve.model.problem import Problem
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.run import Run

# From this size, greedy runs beside the search for a witness, and not at all once the time is up.
_LARGE_CELLS = 2**22

# The worst case of any strategy bounds HD. Strategies belong to the trees, which stand above this package.
StrategyMaker = Callable[[Problem, Budget], Strategy]


def first_bounds(
    problem: Problem,
    run: Run,
    greedy_strategy: StrategyMaker,
    fractional: bool,
    parameters: HaystackParameters,
    statistics: HaystackStatistics,
) -> SearchState:
    budget = run.budget

    def first_witness(ceiling: Fraction | None) -> Witness:
        if not parameters.local_search:
            return measure(problem, np.arange(1))
        statistics.local_searches += 1
        return find_witness(problem, budget, ceiling)

    is_small = problem.rows <= parameters.exact_rows and problem.codes.size <= parameters.exact_cells
    is_large = problem.codes.size > _LARGE_CELLS
    # Greedy has no plan of this form when answers are inexact.
    wants_greedy = problem.rules.exact_answers and not (is_large and budget.spent())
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
    elif is_large and run.workers.cores > 1:
        growing = run.workers.threads.submit(greedy_strategy, problem, budget)
        state = SearchState(witness=first_witness(None), upper=trivial)
        strategy = growing.result()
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
