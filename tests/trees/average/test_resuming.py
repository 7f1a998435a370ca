"""A resumed run never has weaker bounds, keeps their proof, and finishes whatever was cut short."""

import os
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest

import hdsolve
from hdsolve.certificates import checker
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.checkpoint import Checkpoint
from hdsolve.runtime.run import Run
from hdsolve.trees.average import symmetries
from hdsolve.trees.average.solver import least_average
from hdsolve.trees.randomized import least_randomized
from hdsolve.trees.randomized.parameters import RandomizedParameters
from tests.support.folders import FIXTURES
from tests.support.least_cost import Case, Countdown, certified, mastermind, seeded_case
from tests.support.mutation import read_steps
from tests.support.runs import saved_in

SOLVERS = {"average": least_average, "randomized": least_randomized}
SHORT_SLICES = RandomizedParameters(slice_work=3000)


def sitting(solver, task, folder, parameters=None, **options):
    """One run on the folder's checkpoint, with its certificate verified."""
    checkpoint = Checkpoint(folder / "run.ckpt", task.problem.table, {})
    return certified(solver, task, folder / "a.cert", parameters, checkpoint=checkpoint, **options)


def saved_state(folder):
    return saved_in(folder / "run.ckpt").state


def resume_stored(name, game, folder, **options):
    """Go on from a checkpoint that the release with format version 1 wrote."""
    if not (folder / "run.ckpt").exists():
        shutil.copy(FIXTURES / "formats" / f"{name}-v1.checkpoint", folder / "run.ckpt")
    result = hdsolve.optimal_tree(
        hdsolve.family(f"mastermind:{game}"),
        objective=name.split("-")[0],
        workers=1,
        checkpoint=folder / "run.ckpt",
        certificate=folder / "a.cert",
        **options,
    )
    (claim,) = checker.check(folder / "a.cert")[1]
    assert (claim["lower"], claim["upper"]) == (str(result.lower), str(result.upper))
    return result


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("kind", SOLVERS)
def test_stored_checkpoints_resume(kind, version, tmp_path):
    shutil.copy(FIXTURES / "formats" / f"{kind}-v{version}.checkpoint", tmp_path / "run.ckpt")
    task = mastermind(2, 4)
    assert sitting(SOLVERS[kind], task, tmp_path, budget=Budget(0)).lower >= Fraction(45, 16)
    solved = sitting(SOLVERS[kind], task, tmp_path)
    assert solved.lower == solved.upper == SOLVERS[kind](task, Run()).upper


@pytest.mark.parametrize(
    ("name", "game", "value"),
    [("average-finished", "3,5", "451/125"), ("randomized-finished", "3,4", "219/68")],
)
def test_a_finished_run_of_version_1_stays_finished_without_time(name, game, value, tmp_path):
    """The second sitting reads what the first has saved in today's format."""
    for _ in range(2):
        result = resume_stored(name, game, tmp_path, time_limit=0)
        assert result.lower == result.upper == Fraction(value)


@pytest.mark.parametrize("kind", SOLVERS)
def test_a_finished_run_stays_finished_without_time(kind, tmp_path):
    """Some of the cases have weights beyond a machine word, or no tree within their cap."""
    cases = [seeded_case(seed, priors=kind == "average", max_rows=6) for seed in range(30)]
    huge = Case(np.eye(3, dtype=int).tolist(), weights=(10**30, 10**30 + 2, 10**30 + 1))
    tasks = [
        mastermind(3, 4),
        *(case.task() for case in cases),
        *([huge.task()] if kind == "average" else []),
    ]
    for task in tasks:
        (tmp_path / "run.ckpt").unlink(missing_ok=True)
        finished = sitting(SOLVERS[kind], task, tmp_path)
        resumed = sitting(SOLVERS[kind], task, tmp_path, budget=Budget(0))
        assert resumed.lower == resumed.upper == finished.upper


@pytest.mark.thorough
@pytest.mark.parametrize(("name", "game"), [("average-cut-short", "4,5"), ("randomized-cut-short", "3,5")])
def test_version_1_gets_the_group_that_it_had_no_time_for(name, game, tmp_path):
    result = resume_stored(name, game, tmp_path, time_limit=0)
    assert saved_state(tmp_path)["group"]["order"] == 1
    assert result.lower < result.upper
    result = resume_stored(name, game, tmp_path)
    assert result.lower == result.upper
    assert saved_state(tmp_path)["group"]["order"] >= 720
    assert (tmp_path / "a.cert").stat().st_size < 3_000_000


@pytest.mark.parametrize("kind", SOLVERS)
def test_lemmas_of_a_smaller_group_stay_valid_under_the_whole_one(kind, tmp_path, monkeypatch):
    """The first sitting finds only what fixes a query, and cites that in its lemmas."""
    task = mastermind(3, 5)
    find = symmetries.find_symmetry

    def find_part(problem, budget, **_):
        return replace(find(problem, budget, fixed=(1,)), complete=False)

    with monkeypatch.context() as patch:
        patch.setattr(symmetries, "find_symmetry", find_part)
        parameters = replace(SHORT_SLICES, beam=False)
        cut = sitting(SOLVERS[kind], task, tmp_path, parameters, budget=Countdown(400))
    assert cut.lower < cut.upper
    declared = sum(step[0] in ("symmetry", "product") for step in read_steps(tmp_path / "a.cert"))
    assert 1 < saved_state(tmp_path)["group"]["order"] < 720
    grown = sitting(
        SOLVERS[kind], task, tmp_path, budget=Countdown(300), parameters=replace(parameters, slice_work=1)
    )
    assert cut.lower <= grown.lower <= grown.upper <= cut.upper
    assert saved_state(tmp_path)["group"]["order"] == 720
    solved = sitting(SOLVERS[kind], task, tmp_path)
    assert solved.lower == solved.upper == SOLVERS[kind](task, Run()).upper
    cited = [number for step in read_steps(tmp_path / "a.cert") if step[0] == "needs" for number in step[4]]
    # The randomized game starts again from the uniform prior.
    assert min(cited) < declared or kind == "randomized"


@pytest.mark.parametrize(("kind", "colours"), [("average", 6), ("randomized", 4)])
def test_a_run_in_many_sittings_gets_there_and_never_falls_back(kind, colours, tmp_path):
    """No sitting is long enough alone."""
    task = mastermind(3, colours)
    sittings = []
    while len(sittings) < 80 and (not sittings or sittings[-1].lower < sittings[-1].upper):
        sittings.append(sitting(SOLVERS[kind], task, tmp_path, SHORT_SLICES, budget=Countdown(100)))
    assert len(sittings) > 1
    for before, after in pairwise(sittings):
        assert before.lower <= after.lower <= after.upper <= before.upper
    assert sittings[-1].lower == sittings[-1].upper == SOLVERS[kind](task, Run()).upper


class _DyingCheckpoint(Checkpoint):
    """Saves after every slice, and kills its process after the fifteenth save."""

    saves = 0

    def due(self):
        return True

    def save(self, snapshot):
        super().save(snapshot)
        self.saves += 1
        if self.saves == 15:
            os.kill(os.getpid(), signal.SIGKILL)


def _die_at_a_checkpoint(folder):
    task = mastermind(3, 6)
    checkpoint = _DyingCheckpoint(f"{folder}/run.ckpt", task.problem.table, {})
    parameters = replace(SHORT_SLICES, slice_work=50_000)
    certified(least_average, task, f"{folder}/a.cert", parameters, checkpoint=checkpoint)


def test_a_killed_run_resumes(tmp_path, pytestconfig):
    script = f"import runpy, sys; runpy.run_path({__file__!r})['_die_at_a_checkpoint'](sys.argv[1])"
    child = subprocess.run([sys.executable, "-c", script, tmp_path], cwd=pytestconfig.rootpath, check=False)
    assert child.returncode == -signal.SIGKILL
    assert any(saved_in(tmp_path / "run.ckpt").cache("records"))
    solved = sitting(least_average, mastermind(3, 6), tmp_path)
    assert solved.lower == solved.upper == Fraction(854, 216)
