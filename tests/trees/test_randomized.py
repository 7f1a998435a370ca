"""The randomized game, against the LP over all trees and with every certificate verified."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from hdsolve.model.replay import row_depths
from hdsolve.runtime.run import Run
from hdsolve.symmetry import orbits
from hdsolve.trees.average import board
from hdsolve.trees.randomized import least_randomized
from tests.support.least_cost import Case, Countdown, certified, mastermind, seeded_case


def worst_expectation(task, solved):
    expected = sum(chance * row_depths(task.problem, plan).astype(object) for chance, plan in solved.mix)
    images = np.array([rows for rows, _ in solved.shuffles], np.int32).reshape(-1, task.problem.rows)
    orbit = orbits(images)
    return max(sum(expected[orbit == each]) / int((orbit == each).sum()) for each in set(orbit))


def small_case(seed):
    """Guesses multiply the trees that brute force must list, so their tables are smaller."""
    return seeded_case(seed, priors=False, max_rows=5 if seed % 3 == 1 else 6)


def check(case, path, **options):
    task = case.task(memory=2**24)
    solved = certified(least_randomized, task, path / "r.cert", **options)
    assert solved.lower == solved.upper == case.least_randomized()
    if solved.upper is not None:
        assert worst_expectation(task, solved) == solved.upper
        case.weights = solved.hardest_prior
        assert case.least_average() == solved.lower


@pytest.mark.parametrize("start", range(0, 300, 50))
def test_equals_brute_force(start, tmp_path):
    for seed in range(start, start + 50):
        check(small_case(seed), tmp_path)


def test_without_symmetry(tmp_path):
    for seed in range(0, 120, 4):
        check(seeded_case(seed, priors=False, max_rows=5), tmp_path, off=frozenset({"symmetry"}))


def test_priors_that_outgrow_a_machine_word(tmp_path, monkeypatch):
    monkeypatch.setattr(board, "MAX_COST", 200)
    for seed in range(40):
        check(small_case(seed), tmp_path)


@pytest.mark.parametrize("needles", [1, 2, 5, 8])
def test_needles(needles, tmp_path):
    task = Case(np.eye(needles, dtype=int).tolist()).task()
    assert certified(least_randomized, task, tmp_path / "r.cert").lower == Fraction(needles + 1, 2)


@pytest.mark.parametrize(("pegs", "colours", "value"), [(2, 3, "29/12"), (3, 2, "23/10")])
def test_small_mastermind(pegs, colours, value, tmp_path):
    solved = certified(least_randomized, mastermind(pegs, colours), tmp_path / "r.cert")
    assert solved.lower == solved.upper == Fraction(value)


def test_the_classic_game():
    task = mastermind(4, 6)
    solved = least_randomized(task, Run())
    assert solved.lower == solved.upper == worst_expectation(task, solved) == Fraction(560, 129)


@pytest.mark.parametrize("polls", [0, 10, 40])
def test_bounds_at_a_limit_are_proved(polls, tmp_path):
    task = replace(mastermind(3, 5), max_depth=6)
    cut = certified(least_randomized, task, tmp_path / "r.cert", budget=Countdown(polls))
    assert cut.lower <= least_randomized(task, Run()).upper <= cut.upper == worst_expectation(task, cut)
    assert cut.lower < cut.upper
