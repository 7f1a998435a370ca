"""The least average with costs, and with Huffman's bound: against brute force, with every certificate verified."""

from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

import pytest

from hdsolve.model.problem import Problem
from hdsolve.model.setting import GivenAnswer, Setting
from hdsolve.model.table import Table
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.checkpoint import Checkpoint
from hdsolve.runtime.run import Run
from hdsolve.trees.average.parameters import AverageParameters
from hdsolve.trees.average.polish import polish
from hdsolve.trees.average.solver import least_average
from hdsolve.trees.costs import cost_of
from hdsolve.trees.greedy import greedy_plans, greedy_strategy
from hdsolve.trees.task import Task
from tests.support.least_cost import Countdown, certified, diagnosis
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


@pytest.mark.parametrize("start", range(0, 360, 60))
def test_costs_equal_brute_force(start, tmp_path):
    for seed in range(start, start + 60):
        check(seeded_real_case(seed, "costs"), tmp_path)


@pytest.mark.thorough
@pytest.mark.parametrize("off", [*SWITCHES, " ".join(SWITCHES)])
def test_costs_without_each_technique_equal_brute_force(off, tmp_path):
    for seed in range(1000, 1012):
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
        check(replace(diagnosis(seed, 6, 4, responses=3, dearest=10**12), goal=goal), tmp_path)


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


def test_rounded_weights_equal_brute_force(tmp_path):
    """So small a word rounds many weights to 0, and leaves it to the exact steps to show what fits the cap."""
    for seed in range(24):
        case = diagnosis(seed, 6, 5, dearest=5)
        goal = ("identify", "guess", "max")[seed % 3]
        case = replace(case, goal=goal, max_depth=3 + seed % 2, first=None if seed % 4 else 0)
        check(case, tmp_path, AverageParameters(most_cost=(40, 400)[seed % 5 > 1]))


@pytest.mark.parametrize("goal", ["identify", "guess", "max"])
def test_given_answers_equal_brute_force_on_the_rows_left(goal, tmp_path):
    """The given query is of no use any more, but is still paid for if it must be first."""
    for seed in range(8):
        case = replace(
            diagnosis(seed, 11, 5, responses=3, dearest=9), goal=goal, first=None if seed % 2 else 0
        )
        # The answer of a row that survives the query.
        row = next(row for row in case.rows if not case.finishes(0, row))
        answer = int(case.table.codes[row, 0])
        problem = Problem(
            case.table, goal, setting=Setting(costs=case.costs, given=(GivenAnswer(0, answer),))
        )
        left = replace(
            case,
            cells=tuple(case.cells[row] for row in problem.whole_rows),
            weights=tuple(case.weights[row] for row in problem.whole_rows),
        )
        solved = certified(least_average, Task(problem, left.weights, first=case.first), tmp_path / "a.cert")
        assert solved.lower == solved.upper == left.least_average_cost()


def test_the_greedy_rules_give_a_first_tree_where_no_beam_gets_through():
    task = diagnosis(3, 60, 20, dearest=10).task()
    parameters = AverageParameters(slice_work=100, first_round_work=100, closing_share=1)
    best_rule = min(cost_of(task, "average", plan) for plan in greedy_plans(task))
    with_rules, without = (
        least_average(task, Run(Countdown(60)), each).upper
        for each in (parameters, parameters.without("greedy_rules"))
    )
    assert with_rules <= best_rule < without


def test_polish_lowers_the_average_and_never_raises_the_worst_cost():
    improved = 0
    held_back = 0
    for seed in range(8):
        task = diagnosis(seed, 30, 12, dearest=10).task()
        plan = greedy_strategy(task.problem).plan
        polished = polish(task, plan, Budget(), 10**7)
        worst = cost_of(task, "depth", plan)
        assert cost_of(task, "depth", polished) <= worst
        assert cost_of(task, "average", polished) <= cost_of(task, "average", plan)
        improved += cost_of(task, "average", polished) < cost_of(task, "average", plan)
        held_back += cost_of(task, "depth", least_average(task, Run()).plan) > worst
    assert improved > 4 and held_back > 0


def test_a_run_with_costs_resumes_with_its_proof(tmp_path):
    task = diagnosis(1, 30, 12, dearest=10).task()
    parameters = AverageParameters(slice_work=5000)
    sittings = []
    while len(sittings) < 3 or sittings[-1].lower < sittings[-1].upper:
        checkpoint = Checkpoint(tmp_path / "run.ckpt", task.problem.table, {})
        budget = Countdown(20 * 4 ** len(sittings))
        path = tmp_path / "a.cert"
        sittings.append(
            certified(least_average, task, path, parameters, checkpoint=checkpoint, budget=budget)
        )
    assert sittings[0].lower < sittings[0].upper
    for before, after in pairwise(sittings):
        assert before.lower <= after.lower <= after.upper <= before.upper
    assert sittings[-1].upper == least_average(task, Run()).upper


@pytest.mark.parametrize("off", [(), ("shares",)])
@pytest.mark.thorough
def test_a_query_may_leave_hundreds_of_open_blocks(off, tmp_path):
    """Each block is four needles, which counting takes for two queries deep."""
    cells = [[f // 4, *(int(f % 4 == x) for x in range(3)), int(f % 8 < 2)] for f in range(1040)]
    task = Task(Problem(Table(cells), "identify"), first=0)
    solved = certified(least_average, task, tmp_path / "a.cert", AverageParameters().without(*off))
    assert solved.lower == solved.upper == 1 + (Fraction(2) + Fraction(9, 4)) / 2
