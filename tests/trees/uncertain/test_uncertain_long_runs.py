"""Limits, checkpoints and workers leave true bounds on uncertain cells, and a proof of them."""

import pickle
import shutil
from concurrent.futures import Executor, Future
from dataclasses import replace
from itertools import pairwise

import pytest

from hdsolve.runtime.budget import Budget
from hdsolve.runtime.checkpoint import Checkpoint
from hdsolve.runtime.run import Run
from hdsolve.runtime.workers import Workers, open_workers
from hdsolve.trees.average.solver import least_average
from hdsolve.trees.randomized import least_randomized
from hdsolve.trees.uncertain import helpers
from hdsolve.trees.uncertain.solver import least_uncertain_average
from tests.support.folders import FIXTURES
from tests.support.least_cost import Countdown, certified
from tests.support.uncertain import SHORT_ROUNDS, unreliable

TASK = unreliable(1, 22, 12, dearest=3).task()
SMALL_TASK = replace(unreliable(2, 7, 5, dearest=3), weights=None).task()
EAGER = replace(SHORT_ROUNDS, solo_seconds=0)


@pytest.fixture(scope="module")
def optimum():
    return least_average(TASK, Run()).upper


def sitting(solver, task, folder, parameters, budget):
    checkpoint = Checkpoint(folder / "run.ckpt", task.problem.table, {})
    return certified(solver, task, folder / "a.cert", parameters, checkpoint=checkpoint, budget=budget)


@pytest.mark.parametrize(
    ("solver", "task", "parameters"),
    [(least_uncertain_average, TASK, SHORT_ROUNDS), (least_randomized, SMALL_TASK, None)],
    ids=["average", "randomized"],
)
def test_each_sitting_keeps_the_bounds_of_the_last(solver, task, parameters, tmp_path):
    budgets = [Budget(0), Countdown(15), Budget(0), Countdown(30), Budget(), Budget(0)]
    answers = [sitting(solver, task, tmp_path, parameters, budget) for budget in budgets]
    for earlier, later in pairwise(answers):
        assert earlier.lower <= later.lower <= later.upper <= earlier.upper
    assert 0 < answers[1].lower < answers[1].upper
    assert answers[-1].lower == answers[-1].upper == solver(task, Run()).upper


@pytest.mark.parametrize(("kind", "solver"), [("average", least_average), ("randomized", least_randomized)])
def test_stored_checkpoints_resume(kind, solver, tmp_path):
    shutil.copy(FIXTURES / "formats" / f"uncertain-{kind}-v2.checkpoint", tmp_path / "run.ckpt")
    resumed = sitting(solver, SMALL_TASK, tmp_path, None, Budget(0))
    assert resumed.lower == resumed.upper == solver(SMALL_TASK, Run()).upper


def test_a_full_memory_ends_with_proved_bounds(optimum, tmp_path, caplog):
    bare = SHORT_ROUNDS.without("huffman", "tolls", "rising_targets")
    solved = certified(least_uncertain_average, replace(TASK, memory=1), tmp_path / "a.cert", bare)
    assert 0 < solved.lower < optimum <= solved.upper
    assert "filled its memory" in caplog.text


class Elsewhere(Executor):
    """Loses its first job, runs pickled copies of the next two as they are handed in, and sits on the rest."""

    def __init__(self):
        self.futures = []

    def submit(self, function, *arguments):
        future = Future()
        if not self.futures:
            future.set_exception(OSError("the worker is gone"))
        elif len(self.futures) < 3:
            function, arguments = pickle.loads(pickle.dumps((function, arguments)))
            future.set_result(function(*arguments))
        self.futures.append(future)
        return future


def test_remote_helpers_find_plans_and_may_be_lost(optimum, tmp_path):
    executor = Elsewhere()
    with open_workers(1, executor=executor) as workers:
        solved = certified(least_uncertain_average, TASK, tmp_path / "a.cert", EAGER, workers=workers)
    assert solved.lower == solved.upper == optimum
    assert len(executor.futures) == 4
    assert executor.futures[1].result().plan is not None


def test_threads_change_neither_the_value_nor_the_proof(optimum, tmp_path, monkeypatch):
    widths = []
    improve = helpers._improve

    def record(question, start, *rest):
        widths.append(start.beam_width)
        return improve(question, start, *rest)

    monkeypatch.setattr(helpers, "_improve", record)
    with Workers(3) as workers:
        solved = certified(least_uncertain_average, TASK, tmp_path / "a.cert", EAGER, workers=workers)
    assert solved.lower == solved.upper == optimum
    assert {1, 2} <= set(widths)
