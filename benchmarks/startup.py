"""How soon the command answers, and how well it keeps to a time limit."""

import os
from collections.abc import Iterator
from unittest import mock

from benchmarks.harness import Figure, Setting, at_most, case, hdsolve, timed


@case("startup")
def _warm(setting: Setting) -> Iterator[Figure]:
    table, certificate = setting.scratch / "small.csv", setting.scratch / "small.cert"
    hdsolve("make", "mastermind:3,3", "-o", table)
    hdsolve("hd", table, "--certificate", certificate)
    for what, arguments, target in [
        ("--help", ["--help"], 0.3),
        ("verify on a small certificate", ["verify", certificate], 0.3),
        ("hd on a small table", ["hd", table], 1.5),
    ]:
        yield at_most(what, timed(lambda given=arguments: hdsolve(*given), repeats=5)[1], target)


@case("startup-compiling")
def _cold(setting: Setting) -> Iterator[Figure]:
    for command, table in [("hd", "mastermind:3,6"), ("tree", "mastermind:3,6"), ("simulate", "staircase")]:
        with mock.patch.dict(os.environ, NUMBA_CACHE_DIR=str(setting.scratch / command)):
            yield at_most(f"The first run of {command}", hdsolve(command, table).seconds, 60)


@case("time-limits")
def _time_limits(setting: Setting) -> Iterator[Figure]:
    """On tables far too hard for a limit of 2 s: one without structure, a large game, and a very deep tree."""
    proof = "--certificate", setting.scratch / "limit.cert"
    for table, goal in [("symptoms:3000,1500", "guess"), ("mastermind:5,6", "max"), ("needles:1000", "max")]:
        for command, *options in [
            ("hd", *proof),
            ("hd", "--fractional"),
            ("hd", "--engine", "cpsat"),
            *(("tree", "--objective", objective, *proof) for objective in ("depth", "average", "randomized")),
            ("compare", *proof),
            ("dims",),
        ]:
            done = hdsolve(command, table, "--goal", goal, *options, "--json", "--time-limit", 2)
            name = " ".join(str(word) for word in (command, table, *options) if word not in proof)
            yield at_most(f"{name}: overrun of 2 s", max(0, done.json["seconds"] - 2), 1)


@case("time-limits-tall")
def _time_limits_on_many_rows(setting: Setting) -> Iterator[Figure]:
    """The whole command with its printing, less the time to start Python and to make the table."""
    table = "random:100000,30,levels=10"
    idle = min(
        (hdsolve("hd", table, "--time-limit", 0, "--json") for _ in range(2)), key=lambda run: run.seconds
    )
    start_up = idle.seconds - idle.json["seconds"]
    for command, *options in [
        ("hd",),
        *(("tree", "--objective", objective) for objective in ("depth", "average", "randomized")),
        ("tree", "--objective", "randomized", "--json"),
        ("compare",),
        ("dims",),
        ("allocate",),
        ("simulate", "--policy", "ucb-s"),
        ("report", "-o", setting.scratch / "tall.html"),
    ]:
        done = hdsolve(command, table, *options, "--time-limit", 5)
        name = " ".join(word for word in (command, *options) if isinstance(word, str))
        yield at_most(
            f"{name}: overrun of 5 s, exit code {done.code}", max(0, done.seconds - start_up - 5), 1
        )


@case("compile")
def _compile_all(setting: Setting) -> Iterator[Figure]:
    with mock.patch.dict(os.environ, NUMBA_CACHE_DIR=str(setting.scratch)):
        yield Figure("hdsolve compile, from an empty cache", f"{hdsolve('compile').seconds:.3g} s")
