"""The least average on uncertain cells: against brute force, with every certificate verified."""

from dataclasses import replace
from fractions import Fraction

import pytest

import hdsolve
from hdsolve.certificates import checker
from hdsolve.runtime.driver import drive
from hdsolve.runtime.run import Run
from hdsolve.trees.average.solver import least_average
from hdsolve.trees.uncertain.parameters import UncertainParameters
from hdsolve.trees.uncertain.solver import UncertainSolver, least_uncertain_average
from tests.support.least_cost import certified
from tests.support.real_tables import RealCase, seeded_real_case
from tests.support.uncertain import SHORT_ROUNDS, unreliable

COUNTERS = {
    "equal_splits": "equal_splits",
    "shares": "shares_asked",
    "heavy_rows": "heavy_blocks",
    "beam": "beam_searches",
    "polish": "polished_subtrees",
    "rising_targets": "rising_targets",
}


def check(case, folder, solver=least_average, parameters=None):
    solved = certified(solver, case.task(memory=2**24), folder / "a.cert", parameters)
    assert solved.lower == solved.upper == case.least_average_cost()
    if solved.plan is not None:
        depth, _, costs = case.play(solved.plan)
        weights = case.weights or [1] * len(costs)
        assert sum(w * cost for w, cost in zip(weights, costs, strict=True)) == solved.upper * sum(weights)
        assert case.max_depth is None or depth <= case.max_depth
        assert case.first is None or solved.plan[:1].tolist() in ([], [case.first])


def searched(task, parameters):
    run = Run()
    solver = UncertainSolver(task, run, parameters)
    solved = drive(solver, run)
    assert solved.lower == solved.upper
    return solved.upper, solver.statistics


@pytest.mark.parametrize("kind", ["uncertain", "both"])
def test_equals_brute_force(kind, tmp_path):
    """Guesses multiply the states that brute force must visit, so their tables are smaller."""
    for seed in range(200):
        check(seeded_real_case(seed, kind, goals=["identify"], max_queries=4), tmp_path)
    for seed in range(200, 300):
        check(seeded_real_case(seed, kind, goals=["guess"], max_rows=4, max_queries=3), tmp_path)


def test_weights_that_lose_most_digits_equal_brute_force(tmp_path):
    for seed in range(12):
        case = unreliable(seed, 7, 5, dearest=(1, 4)[seed % 2])
        check(case, tmp_path, least_uncertain_average, UncertainParameters(most_cost=3000))


@pytest.mark.parametrize("goal", ["identify", "guess"])
def test_the_largest_costs_equal_brute_force(goal, tmp_path):
    check(replace(unreliable(0, 5, 4, dearest=10**12), goal=goal), tmp_path)


@pytest.mark.parametrize("seed", range(3))
def test_a_guess_as_first_query_equals_brute_force(seed, tmp_path):
    check(replace(unreliable(seed, 4, 3, dearest=3), goal="guess", first=3 + seed), tmp_path)


@pytest.fixture(scope="module")
def with_all_techniques():
    task = unreliable(1, 22, 12, dearest=3).task()
    return task, *searched(task, SHORT_ROUNDS)


@pytest.mark.parametrize("switch", ["huffman", *COUNTERS])
def test_each_switch_changes_the_search_and_not_the_value(switch, with_all_techniques):
    task, value, statistics = with_all_techniques
    value_without, without = searched(task, SHORT_ROUNDS.without(switch))
    assert value_without == value
    if switch == "huffman":
        assert without.nodes > statistics.nodes
    else:
        assert getattr(without, COUNTERS[switch]) == 0 < getattr(statistics, COUNTERS[switch])


@pytest.mark.parametrize("seed", range(3))
def test_tolls_save_nodes_and_equal_brute_force(seed, tmp_path):
    """Each of the first three rows has a twin, from which only a dear test of its own tells it."""
    case = unreliable(seed, 5, 4, dearest=3)
    lines = [*case.cells[:3], *case.cells]
    cells = tuple((*line, *(frozenset([int(f == x)]) for x in range(3))) for f, line in enumerate(lines))
    case = RealCase(cells, "identify", costs=(*case.costs, *map(Fraction, [40, 50, 60])))
    check(case, tmp_path)
    _, statistics = searched(case.task(), UncertainParameters())
    _, without = searched(case.task(), UncertainParameters(tolls=False))
    assert without.toll_bounds == 0 < statistics.toll_bounds
    assert statistics.nodes < without.nodes


def test_no_technique_at_all_equals_brute_force(tmp_path):
    bare = UncertainParameters().without(*UncertainParameters.switches())
    for seed in range(10):
        check(unreliable(seed, 7, 5, dearest=(1, 4)[seed % 2]), tmp_path, least_uncertain_average, bare)


@pytest.mark.parametrize("objective", ["average", "randomized"])
def test_a_given_answer_equals_brute_force_on_the_rows_that_it_leaves(objective, tmp_path):
    """A row that could also have answered otherwise is the less likely for it."""
    for seed in range(10):
        case = replace(unreliable(seed, 6, 4, dearest=3), weights=None)
        fitting = [row for row in case.cells if 0 in row[0]]
        if not fitting:
            continue
        left = RealCase(
            tuple((frozenset([0]), *row[1:]) for row in fitting),
            "identify",
            costs=case.costs,
            weights=tuple(2 // len(row[0]) for row in fitting),
        )
        result = hdsolve.optimal_tree(
            case.table,
            goal="identify",
            objective=objective,
            costs=case.costs,
            given=["x1=0"],
            workers=1,
            certificate=tmp_path / "a.cert",
        )
        truth = left.least_average_cost() if objective == "average" else left.least_randomized_cost()
        (claim,) = checker.check(tmp_path / "a.cert")[1]
        assert result.lower == result.upper == Fraction(claim["lower"]) == truth
