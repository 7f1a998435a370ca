"""Workers, clusters, checkpoints and interruptions never change a value or spoil a certificate."""

import os
import random
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from fractions import Fraction
from functools import partial
from pathlib import Path

import pytest

import hdsolve
from hdsolve.haystack import first_bounds
from hdsolve.haystack.parameters import HaystackParameters
from hdsolve.haystack.search import solver
from hdsolve.haystack.solver import solve_haystack
from hdsolve.model.problem import Problem
from hdsolve.model.setting import Setting
from hdsolve.runtime import checkpoint
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.run import Run
from hdsolve.runtime.workers import Workers
from hdsolve.symmetry import find_symmetry
from hdsolve.trees.greedy import greedy_strategy
from tests.support.cluster import local_cluster
from tests.support.folders import FIXTURES
from tests.support.haystack import SHORT_TURNS, certified

SPEC = "mastermind:3,5"
VALUE = Fraction(5, 2)
MANY_JOBS = HaystackParameters(first_work=0, turn_work=400_000)


def solve(folder, spec=SPEC, goal="max", parameters=MANY_JOBS, **options):
    return certified(Problem(hdsolve.family(spec), goal), folder / "hd.cert.gz", parameters, **options)


def bounds(found):
    return found.witness.value, found.upper


def interrupt_after(turns):
    """A progress function that presses Ctrl-C."""
    lines = []

    def progress(line):
        lines.append(line)
        if len(lines) == turns:
            signal.raise_signal(signal.SIGINT)

    return progress


@pytest.mark.parametrize("workers", [1, 2, 5])
def test_any_number_of_workers(workers, tmp_path):
    assert bounds(solve(tmp_path, workers=workers)) == (VALUE, VALUE)


@pytest.mark.parametrize("spec", [SPEC, "needles:40"])
def test_greedy_and_symmetry_may_run_beside_the_search(spec, tmp_path, monkeypatch):
    """They do so on large tables. A run that stops at once still waits for greedy's bound."""
    alone = solve(tmp_path, spec)
    monkeypatch.setattr(first_bounds, "_LARGE_CELLS", 0)
    assert bounds(solve(tmp_path, spec, workers=2)) == bounds(alone)
    assert bounds(solve(tmp_path, spec, workers=2, checkpoint=tmp_path / "saved")) == bounds(alone)
    stopped = solve(tmp_path, spec, workers=2, progress=interrupt_after(1))
    assert stopped.upper <= max(alone.upper, 20)


def test_the_callers_executor(tmp_path):
    with ThreadPoolExecutor(2) as executor:
        assert solve(tmp_path, executor=executor, workers=2).upper == VALUE


@pytest.mark.thorough
def test_a_dask_worker_is_killed_in_the_middle(tmp_path):
    from distributed import Client

    with local_cluster(tmp_path) as cluster, Client(cluster, set_as_default=False) as client:
        victims = list(client.run(os.getpid).values())[:1]
        lines = []

        def progress(line):
            lines.append(line)
            if len(lines) > 10 and victims:
                os.kill(victims.pop(), signal.SIGKILL)

        found = solve(tmp_path, scheduler=cluster.scheduler_address, workers=None, progress=progress)
    assert not victims
    assert bounds(found) == (VALUE, VALUE)


def test_no_local_job_outlives_the_search(monkeypatch):
    """The caller's next solve would share its cores with them."""
    budget = Budget()
    take_turn = solver.take_turn
    running = []

    def lingering_turn(*arguments):
        if threading.current_thread() is threading.main_thread():
            return take_turn(*arguments)
        running.append(None)
        budget.stop()
        threading.Event().wait(0.1)
        outcome = take_turn(*arguments)
        running.pop()
        return outcome

    monkeypatch.setattr(solver, "take_turn", lingering_turn)
    with Workers(2) as workers:
        run = Run(budget=budget, workers=workers)
        solve_haystack(Problem(hdsolve.family(SPEC), "max"), run, greedy_strategy, parameters=MANY_JOBS)
        assert budget.spent()
        assert not running


def test_no_time_at_all_still_proves_two_bounds(tmp_path):
    lower, upper = bounds(solve(tmp_path, time_limit=0))
    assert lower <= VALUE < upper


def test_an_interrupted_run_has_lowered_greedys_bound(tmp_path):
    depth = hdsolve.greedy_tree(hdsolve.family("mastermind:4,5")).depth

    def progress(line):
        if f"≤ HD ≤ {depth}," not in line:
            signal.raise_signal(signal.SIGINT)

    lower, upper = bounds(solve(tmp_path, "mastermind:4,5", progress=progress))
    assert 2 == lower < upper < depth


@pytest.mark.parametrize("fractional", [False, True])
def test_a_run_in_many_sittings(fractional, tmp_path):
    """Each sitting is resumed once with no time, which must give the very bounds that it ended with."""
    options = {"checkpoint": tmp_path / "saved", "workers": 2, "fractional": fractional}
    sittings = 0
    lower, upper = 0, 1
    while lower < upper:
        sittings += 1
        lower, upper = bounds(solve(tmp_path, progress=interrupt_after(4**sittings), **options))
        assert bounds(solve(tmp_path, time_limit=0, **options)) == (lower, upper)
    assert sittings > 1
    assert upper == VALUE
    assert solve(tmp_path, **options).nodes == 0


@pytest.mark.parametrize("costs", [None, (2, 3, 5)])
def test_a_run_with_uncertain_cells_and_costs_in_many_sittings(costs, tmp_path):
    rng = random.Random(0)
    cells = [[set(rng.sample(range(3), rng.choice([1, 1, 1, 2]))) for _ in range(12)] for _ in range(24)]
    setting = Setting(costs=costs and tuple(Fraction(rng.choice(costs), 2) for _ in range(12)))
    problem = Problem(hdsolve.Table(cells), "guess", setting=setting)
    parameters = SHORT_TURNS.without("local_search")
    solve = partial(certified, problem, tmp_path / "c", parameters, checkpoint=tmp_path / "saved", workers=2)
    sittings = 0
    lower, upper = 0, 1
    while lower < upper:
        sittings += 1
        lower, upper = bounds(solve(progress=interrupt_after(3**sittings)))
        assert bounds(solve(time_limit=0)) == (lower, upper)
    assert sittings > 1
    assert upper == certified(problem, tmp_path / "c").upper
    with pytest.raises(hdsolve.InputError, match="cost"):
        hdsolve.haystack_dimension(
            problem.table, "guess", guess_cost=7, checkpoint=tmp_path / "saved", certificate=tmp_path / "c"
        )


@pytest.mark.parametrize("spec", [SPEC, "mastermind:3,2"])
def test_a_run_that_had_no_time_resumes_like_a_fresh_one(spec, tmp_path):
    """Its local search, its exact nodes and its search for symmetry are all still to do."""
    solve(tmp_path, spec, checkpoint=tmp_path / "saved", time_limit=0)
    assert solve(tmp_path, spec, checkpoint=tmp_path / "saved").statistics == solve(tmp_path, spec).statistics


def cut_short(generators):
    """A search for symmetry whose time ends after so many generators."""

    def find(problem, budget):
        group = find_symmetry(problem, budget)
        rows = group.rows[:generators]
        return replace(
            group, rows=rows, queries=group.queries[:generators], order=2**generators, complete=False
        )

    return find


@pytest.mark.parametrize("generators", [0, 1])
def test_a_group_that_was_cut_short_is_not_kept(generators, tmp_path, monkeypatch):
    """Without all of its symmetry this table takes many times the nodes."""
    with monkeypatch.context() as patch:
        patch.setattr(solver, "find_symmetry", cut_short(generators))
        solve(tmp_path, checkpoint=tmp_path / "saved", progress=interrupt_after(6))
    resumed = solve(tmp_path, checkpoint=tmp_path / "saved")
    assert resumed.upper == VALUE
    assert resumed.statistics.symmetry_searches == 1
    assert resumed.nodes < 1.5 * solve(tmp_path).nodes


def test_a_complete_group_is_not_sought_again(tmp_path):
    solve(tmp_path, checkpoint=tmp_path / "saved", progress=interrupt_after(20))
    resumed = solve(tmp_path, checkpoint=tmp_path / "saved")
    assert resumed.statistics.symmetry_searches == 0
    assert 0 < resumed.nodes < solve(tmp_path).nodes


def die_after_some_saves(folder):
    checkpoint.SAVE_SECONDS = 0
    lines = []

    def progress(line):
        lines.append(line)
        if len(lines) == 20:
            os.kill(os.getpid(), signal.SIGKILL)

    parameters = replace(MANY_JOBS, turn_work=100_000)
    solve(Path(folder), parameters=parameters, checkpoint=Path(folder, "saved"), progress=progress)


def test_a_killed_run_resumes(tmp_path, pytestconfig):
    code = f"from tests.haystack.test_long_runs import die_after_some_saves as die; die({str(tmp_path)!r})"
    killed = subprocess.run([sys.executable, "-c", code], cwd=pytestconfig.rootpath)
    assert killed.returncode == -signal.SIGKILL
    assert not (tmp_path / "hd.cert.gz").exists()
    assert solve(tmp_path, checkpoint=tmp_path / "saved").upper == VALUE


@pytest.mark.parametrize(
    ("spec", "options", "reason"),
    [
        ("mastermind:3,4", {}, "another table"),
        (SPEC, {"goal": "guess"}, "goal"),
        (SPEC, {"fractional": True}, "fractional"),
    ],
)
def test_another_runs_checkpoint_is_refused_and_untouched(spec, options, reason, tmp_path):
    path = tmp_path / "saved"
    hdsolve.haystack_dimension(hdsolve.family(SPEC), checkpoint=path, time_limit=0)
    before = path.read_bytes()
    with pytest.raises(hdsolve.InputError, match=reason):
        hdsolve.haystack_dimension(hdsolve.family(spec), checkpoint=path, **options)
    assert path.read_bytes() == before


@pytest.mark.parametrize("name", ["hd-v1.checkpoint", "hd-v2.checkpoint"])
def test_a_stored_checkpoint_resumes_with_its_bounds_and_proof(name, tmp_path):
    spec = "mastermind:3,3"
    saved = shutil.copy(FIXTURES / "formats" / name, tmp_path)
    assert bounds(solve(tmp_path, spec, checkpoint=saved, time_limit=0)) == (2, 4)
    resumed = solve(tmp_path, spec, checkpoint=saved)
    assert resumed.upper == 2
    assert resumed.nodes < solve(tmp_path, spec).nodes
