"""HD with costs and with uncertain cells, against brute force, always with a certificate."""


import pytest

from hdsolve.haystack.parameters import HaystackParameters
from tests.support.haystack import COMPILED, SHORT_TURNS, certified, solved
from tests.support.real_tables import KINDS, seeded_real_case


def hd_case(seed, kind, **sizes):
    return seeded_real_case(seed, kind, goals=("max", "guess"), extras=False, **sizes)


def assert_closed(found, problem, expected, seed):
    assert found.witness.value == found.upper == expected / problem.cost_unit, seed


@pytest.mark.parametrize("kind", KINDS)
def test_the_search_equals_brute_force(kind, tmp_path):
    """By turns the exact nodes go first, the compiled search is alone, and it must find the witness too."""
    ways = [HaystackParameters(), COMPILED, SHORT_TURNS.without("local_search")]
    exact_proofs = 0
    for seed in range(300):
        case = hd_case(seed, kind)
        problem = case.problem()
        found = certified(problem, tmp_path / "c", ways[seed % 3])
        assert_closed(found, problem, case.hd(), seed)
        exact_proofs += found.statistics.exact_proofs
    assert exact_proofs


@pytest.mark.parametrize("kind", KINDS)
def test_cpsat_equals_brute_force(kind):
    for seed in range(60):
        case = hd_case(seed, kind)
        problem = case.problem()
        found = solved(problem, HaystackParameters(local_search=False), engine="cpsat")
        assert_closed(found, problem, case.hd(), seed)


@pytest.mark.parametrize("switch", HaystackParameters.switches())
def test_each_technique_left_out_equals_brute_force(switch, tmp_path):
    for seed in range(300, 312):
        case = hd_case(seed, KINDS[seed % 3], max_rows=8, max_queries=8)
        problem = case.problem()
        parameters = SHORT_TURNS.without(switch, *["local_search"] * (seed % 2))
        assert_closed(certified(problem, tmp_path / "c", parameters), problem, case.hd(), seed)
