"""The least average with costs, and with Huffman's bound: against brute force, with every certificate verified."""

import random
from dataclasses import replace
from fractions import Fraction

import pytest

from hdsolve.model.problem import Problem
from hdsolve.model.table import Table
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.run import Run
from hdsolve.trees.average.parameters import AverageParameters
from hdsolve.trees.average.polish import polish
from hdsolve.trees.average.solver import least_average
from hdsolve.trees.greedy import greedy_strategy
from hdsolve.trees.task import Task
from tests.support.least_cost import Countdown, certified
from tests.support.real_tables import RealCase, seeded_real_case

SWITCHES = AverageParameters.switches()


def check(case, path, parameters=None):
    solved = certified(least_average, case.task(memory=2**20), path / "a.cert", parameters)
    assert solved.lower == solved.upper == case.least_average_cost()
    if solved.plan is not None:
        depth, _, costs = case.play(solved.plan)
        weights = case.weights or [1] * len(costs)
        assert sum(w * cost for w, cost in zip(weights, costs, strict=True)) == solved.upper * sum(weights)
        assert case.max_depth is None or depth <= case.max_depth
        assert case.first is None or solved.plan[:1].tolist() in ([], [case.first])


def diagnosis(seed, rows, queries, *, responses=2, dearest=1, labels=0):
    """A random table with a skewed prior of 17 digits."""
    rng = random.Random(seed)
    lines = (tuple(frozenset([rng.randrange(responses)]) for _ in range(queries)) for _ in range(rows))
    cells = tuple(dict.fromkeys(lines))
    return RealCase(
        cells,
        "identify",
        labels=tuple(str(rng.randrange(labels)) for _ in cells) if labels else None,
        costs=tuple(Fraction(rng.randint(1, dearest)) for _ in range(queries)),
        weights=tuple(int(rng.random() ** 3 * 10**17) for _ in cells),
    )


@pytest.mark.parametrize("start", range(0, 360, 60))
def test_costs_equal_brute_force(start, tmp_path):
    for seed in range(start, start + 60):
        check(seeded_real_case(seed, "costs"), tmp_path)


@pytest.mark.parametrize("off", [*SWITCHES, " ".join(SWITCHES)])
def test_costs_without_each_technique_equal_brute_force(off, tmp_path):
    for seed in range(1000, 1020):
        check(seeded_real_case(seed, "costs"), tmp_path, AverageParameters().without(*off.split()))


@pytest.mark.parametrize("seed", range(36))
def test_huffmans_bound_equals_brute_force(seed, tmp_path):
    """Sets with many more labels than responses, where the bound says more than counting."""
    case = diagnosis(seed, 16, 6, responses=2 + seed % 3, dearest=(1, 9)[seed % 2], labels=seed % 4 // 2 * 8)
    check(case, tmp_path)


@pytest.mark.parametrize("goal", ["identify", "guess", "max"])
def test_the_largest_costs_equal_brute_force(goal, tmp_path):
    """They leave the weights only a few digits of a machine word."""
    for seed in range(4):
        check(replace(diagnosis(seed, 7, 5, responses=3, dearest=10**12), goal=goal), tmp_path)


def test_symmetries_keep_costs(tmp_path):
    needles = tuple(tuple(frozenset([int(f == x)]) for x in range(6)) for f in range(6))
    check(RealCase(needles, "max", costs=tuple(map(Fraction, [3, 3, 3, 1, 1, 1]))), tmp_path)
    assert b'"symmetry"' in (tmp_path / "a.cert").read_bytes()


@pytest.mark.parametrize("dearest", [1, 10])
def test_a_diagnosis_table_closes_in_few_slices(dearest):
    """Counting alone leaves the table with equal costs open for minutes."""
    solved = least_average(diagnosis(0, 60, 40, dearest=dearest).task(), Run(Countdown(2000)))
    assert solved.lower == solved.upper


def test_bounds_at_a_limit_hold_with_costs(tmp_path):
    parameters = AverageParameters(slice_work=5000, first_round_work=5000, closing_share=1, job_work=0)
    task = diagnosis(1, 40, 20, dearest=10).task()
    best = least_average(task, Run()).upper
    for slices in (0, 30):
        cut = certified(least_average, task, tmp_path / "a.cert", parameters, budget=Countdown(slices))
        assert 0 < cut.lower < best <= cut.upper


def test_polish_leaves_a_plan_with_costs_alone():
    """A lower average could make the worst case dearer."""
    task = diagnosis(2, 30, 12, dearest=10).task()
    plan = greedy_strategy(task.problem).plan
    assert polish(task, plan, Budget()).tolist() == plan.tolist()


@pytest.mark.parametrize("off", [(), ("shares",)])
def test_hundreds_of_open_blocks_are_taken_in_turn(off, tmp_path):
    """Each block is four needles, which counting takes for two queries deep."""
    cells = [[f // 4, *(int(f % 4 == x) for x in range(3)), int(f % 8 < 2)] for f in range(1040)]
    task = Task(Problem(Table(cells), "identify"), first=0)
    solved = certified(least_average, task, tmp_path / "a.cert", AverageParameters().without(*off))
    assert solved.lower == solved.upper == 1 + (Fraction(2) + Fraction(9, 4)) / 2
