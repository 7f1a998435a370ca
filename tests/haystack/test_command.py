"""`hdsolve hd` as users run it, and how every command ends."""

import os
import resource
import signal
import subprocess
import sys
import time
from fractions import Fraction

import pytest

from hdsolve.haystack.bounds import query_bounds

COMMAND = [sys.executable, "-m", "hdsolve"]


def test_the_answer_names_the_witness_and_what_follows(cli):
    run = cli("hd", "needles:3")
    assert run.out.splitlines()[:3] == ["HD = 3, proved", "θ = 1/3", "Witness F_θ: f1, f2, f3"]
    assert "at least 3 on its worst row" in run.out
    assert "3 rows by 3 queries" in run.err
    assert cli("hd", "needles:3", "--quiet").err == ""


def test_cpsats_word_is_not_certified(cli):
    assert "not certified" in cli("hd", "mastermind:2,3", "--engine", "cpsat").out


def test_the_bounds_that_follow():
    assert query_bounds(Fraction(2), Fraction(2), 2) == (2, Fraction(3, 2), 2)
    assert query_bounds(Fraction(5, 2), Fraction(3), 10) == (3, Fraction(9, 5), 5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--goal", "identify"], "--goal guess"),
        (["--eps", "1/2"], "--side"),
        (["--eps", "-1", "--side", "lower"], "0 or more"),
        (["--eps", "wide", "--side", "lower"], "'wide'"),
        (["--engine", "cpsat", "--fractional"], "--engine search"),
        (["--time-limit", "nan"], "time limit"),
        (["--workers", "0"], "--workers"),
        (["--certificate", "missing/c"], "cannot write"),
        (["--checkpoint", "missing/c"], "cannot write"),
        (["--certificate", "t.csv"], "already an input"),
    ],
)
def test_bad_usage_damages_nothing(options, message, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text("1,0\n0,1\n")
    run = cli("hd", "t.csv", *options)
    assert (run.code, run.out, message in run.err) == (2, "", True)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"t.csv": "1,0\n0,1\n"}


def test_escape_codes_in_names_are_spelled_out(cli, tmp_path):
    (tmp_path / "t.csv").write_text(",a,b\n\x1b[31mred,1,0\n[bold]b,0,1\n")
    out = cli("hd", tmp_path / "t.csv").out
    assert ("\x1b" in out, "\\x1b[31mred, [bold]b" in out) == (False, True)


def test_a_full_disk_leaves_the_old_certificate(cli, tmp_path):
    cli("hd", "mastermind:3,4")
    (tmp_path / "c").write_text("old")
    done = subprocess.run(
        [*COMMAND, "hd", "mastermind:3,4", "--certificate", tmp_path / "c"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
    )
    assert (done.returncode, "cannot write" in done.stderr) == (2, True)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"c": "old"}


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "hd", "needles:3", "--quiet"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.thorough
@pytest.mark.parametrize("engine", ["search", "cpsat"])
def test_ctrl_c_prints_the_bounds_reached(engine, cli, tmp_path):
    table = "random:300,200,2"
    cli("hd", table, "--goal", "guess", "--time-limit", 0.3)
    arguments = ["hd", table, "--goal", "guess", "--engine", engine, "--certificate", tmp_path / "c"]
    with subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.PIPE, text=True) as child:
        while not list(tmp_path.iterdir()) and child.poll() is None:
            time.sleep(0.05)
        time.sleep(1)
        child.send_signal(signal.SIGINT)
        out = child.communicate(timeout=60)[0]
    assert (child.returncode, "≤ HD ≤" in out) == (130, True)
    assert cli("verify", tmp_path / "c").code == 0
