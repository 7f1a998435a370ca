"""Workers and clusters change neither the value nor the validity of the proof."""

import os
import random
import signal
from concurrent.futures import Executor, Future
from dataclasses import replace
from fractions import Fraction

import pytest

from hdsolve.runtime.jobs import JobQueue
from hdsolve.runtime.run import Run
from hdsolve.runtime.workers import Workers, open_workers
from hdsolve.trees.average.parameters import AverageParameters
from hdsolve.trees.average.solver import least_average
from hdsolve.trees.average.stack import AverageStack
from tests.support.cluster import local_cluster
from tests.support.least_cost import certified, mastermind, seeded_case
from tests.support.real_tables import RealCase, seeded_real_case

BEST = Fraction(854, 216)
# Even small searches split off their work.
EAGER = AverageParameters(solo_seconds=0, slice_work=3000, least_split_rows=2)


@pytest.fixture
def merged(monkeypatch):
    """The jobs that come back, with their outcomes."""
    reports = []
    merge = AverageStack.merge

    def record(stack, job, outcome, is_final):
        reports.append((job, outcome))
        merge(stack, job, outcome, is_final=is_final)

    monkeypatch.setattr(AverageStack, "merge", record)
    return reports


def assert_all_kinds(merged):
    """Options and blocks have come back, each both with a plan and with a bound."""
    assert len({(job.queries is None, outcome.plan is None) for job, outcome in merged}) == 4


class AtOnce(Executor):
    """Runs each job as it is handed in, and loses every `lose`-th."""

    def __init__(self, lose=0):
        self._lose = lose
        self._jobs = 0

    def submit(self, function, *arguments):
        future = Future()
        self._jobs += 1
        if self._lose and self._jobs % self._lose == 0:
            future.set_exception(OSError("the worker is gone"))
        else:
            future.set_result(function(*arguments))
        return future


@pytest.mark.parametrize(("cores", "memory"), [(2, 2**24), (4, 1)])
def test_threads(cores, memory, merged, tmp_path):
    with Workers(cores) as workers:
        task = mastermind(3, 6, memory=memory)
        solved = certified(least_average, task, tmp_path / "a.cert", EAGER, workers=workers)
    assert solved.lower == solved.upper == BEST
    assert merged


def test_jobs_that_are_split_off_equal_brute_force(merged, tmp_path):
    parameters = replace(EAGER, slice_work=1, beam=False)
    with open_workers(6, executor=AtOnce()) as workers:
        for seed in range(50):
            case = seeded_case(seed, max_rows=12)
            task = case.task(memory=2**16)
            solved = certified(least_average, task, tmp_path / "a.cert", parameters, workers=workers)
            assert solved.lower == solved.upper == case.least_average()
    assert_all_kinds(merged)


def test_jobs_with_costs_equal_brute_force(merged, tmp_path):
    parameters = replace(EAGER, slice_work=1, beam=False)
    with open_workers(6, executor=AtOnce()) as workers:
        for seed in range(30):
            case = seeded_real_case(seed, "costs")
            task = case.task(memory=2**16)
            solved = certified(least_average, task, tmp_path / "a.cert", parameters, workers=workers)
            assert solved.lower == solved.upper == case.least_average_cost()
    assert {job.queries is None for job, outcome in merged if outcome.plan is not None} == {False, True}


def test_lost_jobs_cost_only_time(merged, tmp_path, caplog):
    with open_workers(3, executor=AtOnce(lose=4)) as workers:
        solved = certified(least_average, mastermind(3, 6), tmp_path / "a.cert", EAGER, workers=workers)
    assert solved.lower == solved.upper == BEST
    assert merged
    assert "A worker failed" in caplog.text


@pytest.mark.thorough
def test_a_dask_worker_is_killed_in_the_middle(tmp_path, monkeypatch):
    """It looks at turns, not at jobs that are split off: with one worker left, there may be no more of those."""
    task = mastermind(3, 6)
    least_average(task, Run())  # The workers find the kernels compiled.
    collect = JobQueue.collect
    reports_before = []
    reports_after = []
    killed = []

    def kill_while_a_job_is_out(queue, *patience, **named):
        if reports_before and len(queue) and not killed:
            killed.append(next(iter(cluster.workers.values())).pid)
            os.kill(killed[0], signal.SIGKILL)
        ended = collect(queue, *patience, **named)
        reports = reports_after if killed else reports_before
        reports.extend(report for _, report in ended if report is not None)
        return ended

    monkeypatch.setattr(JobQueue, "collect", kill_while_a_job_is_out)
    with local_cluster(tmp_path) as cluster, open_workers(scheduler=cluster.scheduler_address) as workers:
        solved = certified(least_average, task, tmp_path / "a.cert", EAGER, workers=workers)
    assert solved.lower == solved.upper == BEST
    assert killed
    # Only a turn on another machine sends records back.
    assert any(report.records for report in reports_after)


def middling_task(seed):
    """Too large for brute force, so the checker is the judge. Its queries leave several blocks that need a search."""
    rng = random.Random(seed)
    goal = ("max", "guess", "identify")[seed % 3]
    responses = rng.choice([2, 3, 5])
    skew = rng.choice([1, 3])
    queries = rng.randint(6, 10)
    lines = (
        [int(rng.random() ** skew * responses) for _ in range(queries)] for _ in range(rng.randint(10, 26))
    )
    cells = tuple(dict.fromkeys(tuple(frozenset([cell]) for cell in line) for line in lines))
    has_costs = rng.random() < 0.5
    has_labels = goal == "identify" and rng.random() < 0.5
    return RealCase(
        cells,
        goal,
        labels=tuple(rng.choice("abcd") for _ in cells) if has_labels else None,
        costs=tuple(Fraction(rng.randint(1, 9)) for _ in range(queries)) if has_costs else None,
        guess_cost=Fraction(rng.choice([1, 5, 20]) if has_costs and goal == "guess" else 1),
        weights=rng.choice([None, tuple(rng.randint(1, 50) ** 2 for _ in cells)]),
        max_depth=rng.choice([None, None, 5]),
    ).task(memory=2**20)


@pytest.mark.parametrize("seeds", [range(24), pytest.param(range(24, 300), marks=pytest.mark.thorough)])
def test_rounds_and_branches_change_no_value_and_keep_the_proof(seeds, tmp_path):
    plain = AverageParameters().without("one_ply", "shares", "size_scan", "early_exit")
    spines = {"first_spine_work": 0, "least_spine_labels": 4, "least_spine_gain": 0}
    eager = replace(EAGER, slice_work=300, beam=False, greedy_rules=False, **spines)
    with open_workers(5, executor=AtOnce()) as workers:
        for seed in seeds:
            task = middling_task(seed)
            expected = least_average(task, Run(), plain).upper
            alone = certified(least_average, task, tmp_path / "a.cert")
            spread = certified(least_average, task, tmp_path / "a.cert", eager, workers=workers)
            assert alone.lower == alone.upper == spread.lower == spread.upper == expected
