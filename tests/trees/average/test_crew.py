"""Workers, clusters and checkpoints change neither the value nor the validity of the proof."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import Executor, Future, wait
from fractions import Fraction

import pytest

from hdsolve.runtime import checkpoint
from hdsolve.runtime.checkpoint import Checkpoint
from hdsolve.runtime.run import Run
from hdsolve.runtime.workers import open_pool
from hdsolve.trees import crew
from hdsolve.trees.average import engine
from hdsolve.trees.average.solver import least_average
from hdsolve.trees.randomized import least_randomized
from tests.support.cluster import local_cluster
from tests.support.least_cost import Countdown, certified, mastermind, seeded_case

BEST = Fraction(854, 216)


@pytest.fixture
def settled(monkeypatch):
    """Make even small searches lend their work; collect the answers that come back."""
    answers, settle = [], engine.AverageEngine.settle
    monkeypatch.setattr(crew, "SOLO_SECONDS", 0)
    monkeypatch.setattr(engine, "SLICE_WORK", 3000)
    monkeypatch.setattr(engine, "_LEAST_LENT_ROWS", 2)
    monkeypatch.setattr(
        engine.AverageEngine, "settle", lambda *given: (answers.append(given[-1]), settle(*given))
    )
    return answers


class AtOnce(Executor):
    """Runs each job as it is handed in, and loses every `lose`-th."""

    def __init__(self, lose=0):
        self._lose, self.jobs = lose, 0

    def submit(self, function, *arguments):
        future, self.jobs = Future(), self.jobs + 1
        if self._lose and self.jobs % self._lose == 0:
            future.set_exception(OSError("the worker is gone"))
        else:
            future.set_result(function(*arguments))
        return future


@pytest.mark.parametrize(("workers", "memory"), [(2, 2**24), (4, 1)])
def test_threads(workers, memory, settled, tmp_path, monkeypatch):
    take_in = crew.Crew._collect

    def collect(self):
        """Wait for the first answer: on a busy machine the master may otherwise overtake every helper."""
        wait([] if settled else [loan.future for loan in self._loans])
        take_in(self)

    monkeypatch.setattr(crew.Crew, "_collect", collect)
    with open_pool(workers) as pool:
        solved = certified(least_average, mastermind(3, 6, memory=memory), tmp_path / "a.cert", pool=pool)
    assert solved.lower == solved.upper == BEST
    assert settled


def test_lent_jobs_equal_brute_force(settled, tmp_path, monkeypatch):
    monkeypatch.setattr(engine, "SLICE_WORK", 1)
    with open_pool(2, executor=AtOnce()) as pool:
        for seed in range(50):
            case, off = seeded_case(seed, max_rows=12), frozenset({"beam"})
            solved = certified(
                least_average, case.task(memory=2**16), tmp_path / "a.cert", pool=pool, off=off
            )
            assert solved.lower == solved.upper == case.least_average()
    assert any(answer.plan is not None for answer in settled)


def test_failing_workers_are_left_behind(settled, tmp_path, caplog):
    with open_pool(3, executor=AtOnce(lose=4)) as pool:
        solved = certified(least_average, mastermind(3, 6), tmp_path / "a.cert", pool=pool)
    assert solved.lower == solved.upper == BEST
    assert settled and "A worker failed" in caplog.text


def test_a_dask_worker_is_killed_in_the_middle(settled, tmp_path, monkeypatch):
    task, take_in, killed = mastermind(3, 6), crew.Crew._collect, []
    least_average(task, Run())  # The workers find the kernels compiled.

    def collect(self):
        """Wait for the helpers, so that they matter; kill one while its second job is out."""
        if settled and self._loans and not killed:
            killed.append(next(iter(cluster.workers.values())).pid)
            os.kill(killed[0], signal.SIGKILL)
        while len(settled) < 6 and not all(loan.future.done() for loan in self._loans):
            time.sleep(0.01)
        take_in(self)

    monkeypatch.setattr(crew.Crew, "_collect", collect)
    with (
        local_cluster(tmp_path) as cluster,
        open_pool(scheduler=cluster.scheduler_address) as pool,
    ):
        solved = certified(least_average, task, tmp_path / "a.cert", pool=pool)
    assert solved.lower == solved.upper == BEST
    assert killed and len(settled) > 1


@pytest.mark.parametrize("solver", [least_average, least_randomized])
def test_a_run_in_many_sittings_gets_there(solver, tmp_path, monkeypatch):
    """No sitting is long enough alone."""
    monkeypatch.setattr(engine, "SLICE_WORK", 3000)
    task, sittings = mastermind(3, 6) if solver is least_average else mastermind(3, 4), []
    while len(sittings) < 80 and (not sittings or sittings[-1].lower < sittings[-1].upper):
        saved = Checkpoint(tmp_path / "run.ckpt", task.problem.table, {})
        sittings.append(certified(solver, task, tmp_path / "a.cert", checkpoint=saved, budget=Countdown(60)))
    assert len(sittings) > 1
    assert sittings[-1].lower == sittings[-1].upper == solver(task, Run()).upper


def _die_at_a_checkpoint(folder):
    checkpoint.SAVE_SECONDS, crew.SOLO_SECONDS, engine.SLICE_WORK = 0, 0, 50_000
    saves, save = [], Checkpoint.save

    def save_then_die(*given):
        saves.append(save(*given))
        if len(saves) == 15:
            os.kill(os.getpid(), signal.SIGKILL)

    Checkpoint.save, task = save_then_die, mastermind(3, 6)
    with open_pool(1) as pool:
        saved = Checkpoint(f"{folder}/run.ckpt", task.problem.table, {})
        certified(least_average, task, f"{folder}/a.cert", checkpoint=saved, pool=pool)


def test_a_killed_run_resumes(tmp_path, pytestconfig):
    script = f"import runpy, sys; runpy.run_path({__file__!r})['_die_at_a_checkpoint'](sys.argv[1])"
    child = subprocess.run([sys.executable, "-c", script, tmp_path], cwd=pytestconfig.rootpath, check=False)
    assert child.returncode == -signal.SIGKILL
    task = mastermind(3, 6)
    saved = Checkpoint(tmp_path / "run.ckpt", task.problem.table, {})
    with saved.restore() as (_, archive):
        assert archive.read("records")
    solved = certified(least_average, task, tmp_path / "a.cert", checkpoint=saved)
    assert solved.lower == solved.upper == BEST
