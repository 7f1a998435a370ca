"""The randomized game, against the LP over all trees and with every certificate verified."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

import hdsolve
from hdsolve.lp import solve_covering
from hdsolve.model.problem import Problem
from hdsolve.model.replay import row_depths
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.run import Run
from hdsolve.symmetry import orbits
from hdsolve.trees.randomized import least_randomized, master
from hdsolve.trees.randomized.parameters import RandomizedParameters
from hdsolve.trees.task import Task
from tests.support.least_cost import Case, Countdown, certified, mastermind, seeded_case


def worst_expectation(task, solved):
    expected = sum(chance * row_depths(task.problem, plan).astype(object) for chance, plan in solved.mix)
    images = np.array([rows for rows, _ in solved.shuffles], np.int32).reshape(-1, task.problem.rows)
    orbit = orbits(images)
    return max(sum(expected[orbit == each]) / int((orbit == each).sum()) for each in set(orbit))


def small_case(seed):
    """Guesses multiply the trees that brute force must list, so their tables are smaller."""
    return seeded_case(seed, priors=False, max_rows=5 if seed % 3 == 1 else 6)


def check(case, path, parameters=None):
    task = case.task(memory=2**24)
    solved = certified(least_randomized, task, path / "r.cert", parameters)
    assert solved.lower == solved.upper == case.least_randomized()
    if solved.upper is not None:
        assert worst_expectation(task, solved) == solved.upper
        case.weights = solved.hardest_prior
        assert case.least_average() == solved.lower


@pytest.mark.parametrize("start", range(0, 300, 50))
def test_equals_brute_force(start, tmp_path):
    for seed in range(start, start + 50):
        check(small_case(seed), tmp_path)


@pytest.mark.parametrize("off", ["symmetry", "beam", "rising_targets"])
def test_techniques_that_the_game_steers_can_be_left_out(off, tmp_path):
    for seed in range(0, 80, 4):
        check(seeded_case(seed, priors=False, max_rows=5), tmp_path, RandomizedParameters().without(off))


def test_priors_that_outgrow_a_machine_word(tmp_path):
    for seed in range(40):
        check(small_case(seed), tmp_path, RandomizedParameters(most_cost=200))


def test_merging_orbits_that_all_trees_treat_alike_keeps_the_value(tmp_path):
    for seed in range(40):
        check(small_case(seed), tmp_path, RandomizedParameters(most_unmerged_orbits=0))


def test_a_long_table_gets_a_narrow_program_that_can_be_stopped(monkeypatch):
    """A variable and a Fraction for each row once kept such a run from its time limit."""
    task = Task(Problem(hdsolve.family("random:5000,12,levels=10"), "max"))
    budget = Budget()
    programs = []

    def stop_at_the_second(costs, matrix, needs, stop):
        programs.append(len(costs))
        if len(programs) == 2:
            budget.stop()
            assert stop()
        return solve_covering(costs, matrix, needs, stop=stop)

    monkeypatch.setattr(master, "solve_covering", stop_at_the_second)
    solved = least_randomized(task, Run(budget), RandomizedParameters(first_proof_work=10**6))
    assert len(programs) == 2
    assert max(programs) < 100
    assert solved.lower < solved.upper
    assert len({id(probability) for probability in solved.hardest_prior}) < 100


@pytest.mark.parametrize("needles", [1, 2, 5, 8])
def test_needles(needles, tmp_path):
    task = Case(np.eye(needles, dtype=int).tolist()).task()
    assert certified(least_randomized, task, tmp_path / "r.cert").lower == Fraction(needles + 1, 2)


@pytest.mark.parametrize(("pegs", "colours", "value"), [(2, 3, "29/12"), (3, 2, "23/10")])
def test_small_mastermind(pegs, colours, value, tmp_path):
    solved = certified(least_randomized, mastermind(pegs, colours), tmp_path / "r.cert")
    assert solved.lower == solved.upper == Fraction(value)


@pytest.mark.thorough
def test_the_classic_game():
    task = mastermind(4, 6)
    solved = least_randomized(task, Run())
    assert solved.lower == solved.upper == worst_expectation(task, solved) == Fraction(560, 129)


@pytest.mark.parametrize("polls", [0, 10, 30])
def test_bounds_at_a_limit_are_proved(polls, tmp_path):
    task = replace(mastermind(3, 5), max_depth=6)
    cut = certified(least_randomized, task, tmp_path / "r.cert", budget=Countdown(polls))
    assert cut.lower <= least_randomized(task, Run()).upper <= cut.upper == worst_expectation(task, cut)
    assert cut.lower < cut.upper
