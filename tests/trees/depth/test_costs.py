"""With costs and uncertain cells the least worst case equals the brute force, and its proof verifies."""

import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from fractions import Fraction

import pytest

from hdsolve import family
from hdsolve.model.problem import Problem
from hdsolve.model.setting import GivenAnswer, Setting
from hdsolve.runtime.run import Run
from hdsolve.trees.costs import cost_of
from hdsolve.trees.depth import DepthParameters, DepthSolver, least_depth
from hdsolve.trees.task import Task
from tests.support.depth import (
    EAGER,
    certified,
    larger_real_case,
    sparse_real_case,
    statistics,
    symmetric_priced_case,
)
from tests.support.real_tables import KINDS, RealCase, seeded_real_case

SWITCHES = ("cache", "cores", "similar", "counting", "covering", "ranking", "symmetry")


def case_of(text, goal="identify", **fields):
    """Rows are parted by spaces, and `?` is a cell that allows 0 and 1."""
    cells = [[frozenset([0, 1] if cell == "?" else [int(cell)]) for cell in row] for row in text.split()]
    if "costs" in fields:
        fields["costs"] = tuple(map(Fraction, fields["costs"]))
    return RealCase(tuple(map(tuple, cells)), goal, **fields)


def require_brute_force(case, path, parameters=None):
    least = case.least_worst_cost()
    assert certified(case.task(memory=2**16), path, parameters) == (least, least), case


@pytest.mark.thorough
@pytest.mark.parametrize("kind", KINDS)
def test_equals_brute_force(kind, tmp_path):
    for seed in range(300):
        case = seeded_real_case(seed, kind, max_rows=9)
        if case.goal == "guess":
            case = seeded_real_case(seed, kind, max_rows=4, max_queries=4)
            if seed % 4 == 0:
                case = replace(case, first=case.queries[-1])
        require_brute_force(case, tmp_path / "cert", EAGER if seed % 2 else None)


@pytest.mark.thorough
@pytest.mark.parametrize("off", [*((name,) for name in SWITCHES), SWITCHES], ids="+".join)
def test_without_a_technique_equals_brute_force(off, tmp_path):
    start = 1000 + random.Random(str(off)).randrange(1000)
    for seed in range(start, start + 18):
        case = seeded_real_case(seed, KINDS[seed % 3], max_rows=6)
        require_brute_force(case, tmp_path / "cert", EAGER.without(*off))


def test_with_symmetries_that_keep_costs_equals_brute_force(tmp_path):
    symmetric = 0
    parameters = replace(EAGER, slice_work=1).without("covering", "counting")
    for seed in range(30):
        require_brute_force(symmetric_priced_case(seed), tmp_path / "cert", parameters)
        symmetric += '["symmetry"' in (tmp_path / "cert").read_text()
    assert symmetric > 3


@pytest.mark.thorough
@pytest.mark.parametrize("kind", KINDS)
def test_no_technique_or_worker_changes_a_larger_table(kind, tmp_path):
    task = larger_real_case(0, kind).task()
    answer = certified(task, tmp_path / "cert")
    for name in SWITCHES[:-1]:
        assert least_depth(task, Run(), DepthParameters().without(name)).lower == answer[0], name
    with ThreadPoolExecutor(2) as pool:
        for executor in (None, pool):
            parameters = replace(EAGER, slice_work=3000, split_off_depth=1)
            assert certified(task, tmp_path / "cert", parameters, 3, executor=executor) == answer


@pytest.mark.parametrize("switch", SWITCHES)
def test_each_switch_saves_search(switch):
    task = larger_real_case(0, "both").task()
    parameters = DepthParameters()
    if switch == "covering":
        task = sparse_real_case(0, 14, 12).task()
    if switch == "symmetry":
        table = family("mastermind:2,7")
        task = Task(Problem(table, "guess", setting=Setting(guess_cost=Fraction(3, 2))))
        parameters = DepthParameters(first_allowance=1, slice_work=1000, symmetric_depth=1)
    assert statistics(task, parameters).nodes < statistics(task, parameters.without(switch)).nodes


def test_two_cheap_queries_beat_a_dear_one_unless_the_cap_forbids_them(tmp_path):
    case = case_of("000 101 210 311", costs=[50, 1, 1])
    assert certified(case.task(), tmp_path / "cert") == (2, 2)
    assert certified(replace(case, max_depth=1).task(), tmp_path / "cert") == (50, 50)


def test_a_set_that_no_pair_of_its_rows_keeps_open_needs_a_query(tmp_path):
    cells = tuple((frozenset(cell),) for cell in ([0, 1], [1, 2], [0, 2]))
    assert certified(RealCase(cells, "identify").task(), tmp_path / "cert") == (1, 1)


def test_vast_costs_take_few_jobs():
    case = larger_real_case(1, "costs")
    rng = random.Random(0)
    costs = tuple(Fraction(rng.randrange(10**11, 10**12)) for _ in case.costs)
    assert statistics(replace(case, costs=costs).task()).jobs < 60


def test_given_answers_are_neither_asked_nor_paid_for(tmp_path):
    table = case_of("?00 001 110 ?11 010").table
    for goal, least in (("identify", 5), ("guess", 4)):
        setting = Setting(costs=tuple(map(Fraction, (1, 2, 3))), given=(GivenAnswer(0, 0),))
        assert certified(Task(Problem(table, goal, setting=setting)), tmp_path / "cert") == (least, least)


def test_a_tree_past_the_limit_leaves_proved_bounds_and_a_warning(tmp_path, caplog):
    task = larger_real_case(0, "both").task()
    lower, upper = certified(task, tmp_path / "cert", DepthParameters(longest_plan=2))
    assert lower < upper
    assert "past the limit of 2 queries" in caplog.text


def test_a_sparse_fault_table_closes_by_covers(tmp_path):
    task = sparse_real_case(0, 24, 16).task()
    lower, upper = certified(task, tmp_path / "cert")
    assert lower == upper
    assert '["cost_cover"' in (tmp_path / "cert").read_text()


@pytest.mark.parametrize("goal", ["identify", "guess"])
def test_polishing_follows_the_prior_and_keeps_the_worst_case(goal, monkeypatch):
    improved = 0
    for seed in range(6):
        case = larger_real_case(seed, KINDS[seed % 3], 12, 8)
        weights = tuple(3**row for row in range(len(case.cells)))
        task = replace(case, goal=goal, weights=weights).task()
        with monkeypatch.context() as patch:
            patch.setattr(DepthSolver, "_polish_within_budgets", lambda _: ())
            patch.setattr(DepthSolver, "_polish", lambda _: None)
            rough = least_depth(task, Run())
        polished = least_depth(task, Run())
        assert cost_of(task, "depth", polished.plan) == rough.lower
        gain = cost_of(task, "average", rough.plan) - cost_of(task, "average", polished.plan)
        assert gain >= 0
        improved += gain > 0
    assert improved >= 2
