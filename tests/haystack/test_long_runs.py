"""Workers, clusters, checkpoints and interruptions never change a value or spoil a certificate."""

import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import pytest

import hdsolve
from hdsolve.haystack.search import driver
from hdsolve.runtime import checkpoint
from tests.support.cluster import local_cluster
from tests.support.folders import FIXTURES

SPEC, VALUE = "mastermind:3,5", Fraction(5, 2)


@pytest.fixture(autouse=True)
def many_jobs(monkeypatch):
    monkeypatch.setattr(driver, "FIRST_WORK", 0)
    monkeypatch.setattr(driver, "TURN_WORK", 400_000)


def solve(folder, spec=SPEC, **options):
    table = hdsolve.family(spec)
    result = hdsolve.haystack_dimension(table, certificate=folder / "hd.cert.gz", **options)
    (claim,) = hdsolve.verify(folder / "hd.cert.gz", table=table)
    assert (Fraction(claim["lower"]), Fraction(claim["upper"])) == (result.lower, result.upper)
    return result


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
    result = solve(tmp_path, workers=workers)
    assert result.lower == result.upper == VALUE


def test_the_callers_executor(tmp_path):
    with ThreadPoolExecutor(2) as executor:
        assert solve(tmp_path, executor=executor).upper == VALUE


def test_a_dask_worker_is_killed_in_the_middle(tmp_path):
    from distributed import Client

    with local_cluster(tmp_path) as cluster, Client(cluster, set_as_default=False) as client:
        victims, turns = list(client.run(os.getpid).values())[:1], []

        def progress(line):
            turns.append(line)
            if len(turns) > 10 and victims:
                os.kill(victims.pop(), signal.SIGKILL)

        result = solve(tmp_path, scheduler=cluster.scheduler_address, progress=progress)
    assert not victims
    assert result.lower == result.upper == VALUE


def test_no_time_at_all_still_proves_two_bounds(tmp_path):
    result = solve(tmp_path, time_limit=0)
    assert result.status == "bounded"
    assert result.lower <= VALUE < result.upper


def test_an_interrupted_run_has_lowered_greedys_bound(tmp_path):
    depth = hdsolve.greedy_tree(hdsolve.family("mastermind:4,5")).depth

    def progress(line):
        if f"≤ HD ≤ {depth}," not in line:
            signal.raise_signal(signal.SIGINT)

    result = solve(tmp_path, "mastermind:4,5", workers=1, progress=progress)
    assert (result.interrupted, result.status, result.lower) == (True, "bounded", 2)
    assert result.upper < depth


@pytest.mark.parametrize("fractional", [False, True])
def test_a_run_in_many_sittings(fractional, tmp_path):
    options = {"checkpoint": tmp_path / "saved", "workers": 2, "fractional": fractional}
    sittings = 1
    while (result := solve(tmp_path, progress=interrupt_after(4**sittings), **options)).status != "optimal":
        sittings += 1
    assert sittings > 1
    assert result.upper == VALUE
    assert solve(tmp_path, **options).nodes == 0


def die_after_some_saves(folder):
    driver.FIRST_WORK, driver.TURN_WORK, checkpoint.SAVE_SECONDS, turns = 0, 100_000, 0, []

    def progress(line):
        turns.append(line)
        if len(turns) == 20:
            os.kill(os.getpid(), signal.SIGKILL)

    solve(Path(folder), checkpoint=Path(folder, "saved"), workers=1, progress=progress)


def test_a_killed_run_resumes(tmp_path, pytestconfig):
    code = f"from tests.haystack.test_long_runs import die_after_some_saves as die; die({str(tmp_path)!r})"
    assert (
        subprocess.run([sys.executable, "-c", code], cwd=pytestconfig.rootpath).returncode == -signal.SIGKILL
    )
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
    solve(tmp_path, checkpoint=tmp_path / "saved", time_limit=0)
    before = (tmp_path / "saved").read_bytes()
    with pytest.raises(hdsolve.InputError, match=reason):
        solve(tmp_path, spec, checkpoint=tmp_path / "saved", **options)
    assert (tmp_path / "saved").read_bytes() == before


def test_a_checkpoint_of_version_1_resumes(tmp_path):
    saved = shutil.copy(FIXTURES / "formats" / "hd-v1.checkpoint", tmp_path)
    assert solve(tmp_path, "mastermind:3,3", checkpoint=saved).upper == 2
