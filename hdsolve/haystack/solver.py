"""The haystack dimension between two bounds, and the claim that states them."""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.haystack.search.driver import Driver
from hdsolve.haystack.search.standing import Standing, restore, save
from hdsolve.haystack.witness import Witness, find_witness, measure
from hdsolve.model.plan import Strategy
from hdsolve.model.problem import Problem
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.proof import Proof
from hdsolve.runtime.run import Run

# From this size, greedy runs beside the search for a witness, and not at all once the time is up.
_LARGE_CELLS = 2**22

# The depth of any strategy bounds HD. Strategies belong to the trees, which stand above this package.
StrategyMaker = Callable[[Problem, Budget], Strategy]


class Interval(NamedTuple):
    """`witness.value` ≤ HD ≤ `upper`. `certified` is false if the upper side rests on CP-SAT's word."""

    witness: Witness
    upper: Fraction
    certified: bool = True
    nodes: int = 0


def solve_haystack(
    problem: Problem,
    run: Run,
    greedy_strategy: StrategyMaker,
    *,
    fractional: bool = False,
    engine: str = "search",
) -> Interval:
    """Bounds on HD, or on HD*, which meet unless the budget runs out."""
    greedy, standing = _starting_point(problem, run, greedy_strategy)
    try:
        nodes, believed = 0, None
        if engine == "cpsat":
            from hdsolve.haystack.cpsat import solve_each_k

            workers = 1 if run.pool is None else run.pool.size
            standing.witness, believed = solve_each_k(
                problem, standing.witness, standing.upper, run.budget, workers
            )
        elif standing.witness.value < standing.upper and not run.budget.spent():
            driver = Driver(problem, run, fractional, standing)
            driver.close_gap()
            nodes = driver.nodes
        if run.checkpoint is not None:
            save(standing, run.checkpoint)
        if run.proof is not None:
            _write_claim(run.proof, problem, fractional, standing, None if greedy is None else greedy.plan)
    finally:
        standing.close()
    if believed is not None and believed < standing.upper:
        return Interval(standing.witness, believed, certified=False)
    return Interval(standing.witness, standing.upper, nodes=nodes)


def _starting_point(
    problem: Problem, run: Run, greedy_strategy: StrategyMaker
) -> tuple[Strategy | None, Standing]:
    """A strategy of depth d shows HD ≤ HD* ≤ d. Greedy has no plan of this form when blocks overlap."""
    greedy, witness, pool = None, None, run.pool
    large = problem.codes.size > _LARGE_CELLS
    if problem.rules.disjoint_blocks and not (large and run.budget.spent() and run.checkpoint is None):
        if pool is not None and pool.local and pool.size > 1 and large:
            growing = pool.executor.submit(greedy_strategy, problem, run.budget)
            witness = _first_witness(problem, run, None)
            greedy = growing.result()
        else:
            greedy = greedy_strategy(problem, run.budget)
    depth = Fraction(problem.rows if greedy is None else greedy.depth)
    if run.checkpoint is not None:
        with run.checkpoint.restore() as saved:
            if saved is not None:
                standing = restore(*saved, proving=run.proof is not None)
                if "proved" not in standing.attempts or depth < standing.upper:
                    standing.upper = depth
                    standing.put("proved", None)
                return greedy, standing
    standing = Standing(witness or _first_witness(problem, run, depth), depth)
    if run.checkpoint is not None:
        save(standing, run.checkpoint)
    return greedy, standing


def _first_witness(problem: Problem, run: Run, ceiling: Fraction | None) -> Witness:
    if "local-search" in run.off:
        return measure(problem, np.arange(1))
    return find_witness(problem, run.budget, ceiling)


def _write_claim(
    proof: Proof, problem: Problem, fractional: bool, standing: Standing, plan: Array | None
) -> None:
    witness = standing.witness
    question = {"goal": problem.goal, "eps": problem.eps, "side": problem.side, "fractional": fractional}
    with proof.claim("hd", {**question, "lower": witness.value, "upper": standing.upper}):
        proof.step("witness", witness.rows, witness.weights or [1] * len(witness.rows))
        if "proved" in standing.attempts:
            for piece in standing.attempts["proved"].pieces():
                if isinstance(piece, bytes):
                    proof.write(piece)
        elif plan is not None:
            proof.step("plan", plan)
        else:
            proof.step("bound", problem.rows, 1, [])
