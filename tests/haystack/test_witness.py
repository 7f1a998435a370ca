"""Witnesses under costs and uncertain cells, which other solvers take as lower bounds."""

import math
from fractions import Fraction

import pytest

from hdsolve.haystack.capacities import capacities_for
from hdsolve.haystack.witness import find_witness
from hdsolve.runtime.budget import Budget
from tests.support.real_tables import KINDS, seeded_real_case


@pytest.mark.parametrize("kind", KINDS)
def test_a_witness_is_measured_as_by_brute_force(kind):
    best = 0
    for seed in range(100):
        case = seeded_real_case(seed, kind, goals=("max", "guess"), extras=False)
        problem = case.problem()
        witness = find_witness(problem, Budget())
        rows = witness.rows.tolist()
        removed = [len(rows) - max(map(len, case.blocks(x, rows)), default=0) for x in case.queries]
        rate = max(count / case.cost(query) for query, count in enumerate(removed))
        assert (witness.k, witness.value * problem.cost_unit) == (max(removed), len(rows) / rate), seed
        best += witness.value * problem.cost_unit == case.hd()
    assert best >= 80


def test_small_slopes_give_the_exact_capacities():
    for seed in range(100):
        problem = seeded_real_case(seed, "costs", goals=("max", "guess"), max_rows=30).problem()
        bound = Fraction(int(problem.costs.max()) * (seed + 1), 7)
        rises, runs, _ = capacities_for(problem, bound)
        for cost, rise, run in zip(problem.costs.tolist(), rises, runs, strict=False):
            for size in range(1, problem.rows + 1):
                assert min(size, (size * rise - 1) // run) == min(size, math.ceil(size * cost / bound) - 1)
