"""Smoothed priors in the randomized game: against brute force, against the search without them, and in sittings."""

from dataclasses import replace
from itertools import pairwise

import pytest

import hdsolve
from hdsolve.model.problem import Problem
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.checkpoint import Checkpoint
from hdsolve.runtime.driver import drive
from hdsolve.runtime.run import Run
from hdsolve.trees.randomized import least_randomized
from hdsolve.trees.randomized.parameters import RandomizedParameters
from hdsolve.trees.randomized.solver import RandomizedSolver
from hdsolve.trees.task import Task
from tests.support.least_cost import Countdown, certified, seeded_case
from tests.support.real_tables import KINDS, seeded_real_case

EAGER = RandomizedParameters(exact_rounds=0, most_unsmoothed_orbits=0)
TASK = Task(Problem(hdsolve.family("symptoms:16,12"), "guess"), memory=2**22)


def searched(parameters):
    run = Run()
    solver = RandomizedSolver(TASK, run, parameters)
    solved = drive(solver, run)
    assert solved.lower == solved.upper
    return solved.upper, solver.statistics


@pytest.mark.parametrize("most_cost", [2**60, 200])
def test_equals_brute_force(most_cost, tmp_path):
    for seed in range(20):
        case = seeded_case(seed, priors=False, max_rows=5)
        parameters = replace(EAGER, most_cost=most_cost)
        solved = certified(least_randomized, case.task(memory=2**22), tmp_path / "r.cert", parameters)
        assert solved.lower == solved.upper == case.least_randomized()


@pytest.mark.parametrize("kind", KINDS)
def test_costs_and_uncertain_cells_equal_brute_force(kind, tmp_path):
    for seed in range(8):
        case = replace(
            seeded_real_case(seed, kind, goals=["identify"], max_rows=4, max_queries=3), weights=None
        )
        solved = certified(least_randomized, case.task(memory=2**22), tmp_path / "r.cert", EAGER)
        assert solved.lower == solved.upper == case.least_randomized_cost()


def test_smoothing_takes_the_place_of_exact_rounds_and_keeps_the_value():
    value, statistics = searched(replace(EAGER, exact_rounds=4))
    value_without, without = searched(EAGER.without("smoothing"))
    assert value == value_without
    assert without.smoothed_rounds == 0 < statistics.smoothed_rounds
    assert 2 * statistics.exact_rounds < without.exact_rounds


def test_short_sittings_keep_their_bounds_and_come_to_an_end(tmp_path):
    def sitting(budget):
        checkpoint = Checkpoint(tmp_path / "run.ckpt", TASK.problem.table, {})
        return certified(
            least_randomized, TASK, tmp_path / "r.cert", EAGER, checkpoint=checkpoint, budget=budget
        )

    answers = [sitting(Countdown(100)), sitting(Budget(0))]
    while answers[-1].lower < answers[-1].upper and len(answers) < 20:
        # The exact LP asks the budget often, and has to end within one sitting.
        answers.append(sitting(Countdown(100 * len(answers))))
    for earlier, later in pairwise(answers):
        assert earlier.lower <= later.lower <= later.upper <= earlier.upper
    assert len(answers[0].mix) > 1
    assert answers[0].lower < answers[0].upper
    assert answers[-1].lower == answers[-1].upper
