"""This checkout beside an earlier release, and beside itself without each of its tricks on Numba."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from statistics import geometric_mean

from benchmarks import workloads
from benchmarks.harness import Figure, Setting, at_least, at_most, case, run, timed
from hdsolve._jit.tricks import TRICKS

_ROOT = Path(__file__).parents[1]
_SECONDS_A_WORKLOAD = 3.0
_MOST_TURNS = 25
_SMALL_COMMAND = "hd", _ROOT / "instances" / "faults.csv", "--goal", "guess"
# Between them these spend their time in each of the large kernels.
_KERNEL_WORKLOADS = (
    "hd, mastermind:3,6",
    "hd, symptoms:120,50",
    "average, mastermind:5,4",
    "depth, vote",
    "greedy, mastermind:4,6",
    "simulate ucb, staircase-plus",
)


class Checkout:
    """A process that runs workloads with the code of one folder, and a cache of its own that starts empty."""

    def __init__(self, folder: Path, setting: Setting, **variables: str) -> None:
        self._scratch = Path(tempfile.mkdtemp(dir=setting.scratch))
        self._variables = {"PYTHONPATH": str(folder), "NUMBA_CACHE_DIR": str(self._scratch), **variables}
        self._server = subprocess.Popen(
            [sys.executable, "-P", workloads.__file__, setting.data("").resolve(), self._scratch],
            env={**os.environ, **self._variables},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def seconds(self, workload: str) -> float:
        print(workload, file=self._server.stdin, flush=True)
        return float(self._server.stdout.readline())

    def command_seconds(self, *arguments: object) -> float:
        variables = (f"{name}={value}" for name, value in self._variables.items())
        done = run("env", *variables, sys.executable, "-P", "-m", "hdsolve", *arguments)
        if done.code:
            raise RuntimeError(done.err)
        return done.seconds

    def close(self) -> None:
        self._server.communicate()


def best_times(workload: str, one: Checkout, other: Checkout) -> tuple[float, float]:
    """The least time of each, in turns. The machine's noise only ever adds, and the first turn compiles."""
    times = [(one.seconds(workload), other.seconds(workload))]
    while len(times) < 3 or (len(times) < _MOST_TURNS and sum(map(sum, times[1:])) < _SECONDS_A_WORKLOAD):
        times.append((one.seconds(workload), other.seconds(workload)))
    ones, others = zip(*times, strict=True)
    return min(ones), min(others)


def _best_start(one: Checkout, other: Checkout, *arguments: object) -> tuple[float, float]:
    times = [(one.command_seconds(*arguments), other.command_seconds(*arguments)) for _ in range(7)]
    ones, others = zip(*times, strict=True)
    return min(ones), min(others)


def _ratio(what: str, times: tuple[float, float], most: float) -> Figure:
    ours, theirs = times
    return at_most(f"{what}: {ours:.3g} s against {theirs:.3g} s", ours / theirs, most, "×")


@case("release")
def _beside_a_release(setting: Setting) -> Iterator[Figure]:
    folder = setting.peer("release").resolve()
    with closing(Checkout(_ROOT, setting)) as ours, closing(Checkout(folder, setting)) as theirs:
        first = ours.command_seconds(*_SMALL_COMMAND), theirs.command_seconds(*_SMALL_COMMAND)
        yield _ratio("A small command, the first time", first, 0.5)
        yield _ratio("A small command, later", _best_start(ours, theirs, *_SMALL_COMMAND), 1.1)
        yield _ratio("--help", _best_start(ours, theirs, "--help"), 1.1)
        ratios = []
        for workload in workloads.list_workloads(setting.data(""), setting.scratch):
            times = best_times(workload, ours, theirs)
            ratios.append(times[0] / times[1])
            yield _ratio(workload, times, 1.1)
        yield Figure("Geometric mean of the workloads", f"{geometric_mean(ratios):.3g} ×")


def _compiling_seconds(checkout: Checkout) -> float:
    return timed(lambda: [checkout.seconds(workload) for workload in _KERNEL_WORKLOADS])[1]


@case("jit-tricks")
def _without_each_trick(setting: Setting) -> Iterator[Figure]:
    """A trick earns its place if its absence costs a tenth, in compiling, in starting or in some search."""
    with closing(Checkout(_ROOT, setting)) as usual:
        usual_compiling = _compiling_seconds(usual)
        for trick in TRICKS:
            with closing(Checkout(_ROOT, setting, HDSOLVE_JIT_WITHOUT=trick)) as without:
                times = {"compiling": (_compiling_seconds(without), usual_compiling)}
                times["starting"] = _best_start(without, usual, "hd", "mastermind:3,3")
                times |= {workload: best_times(workload, without, usual) for workload in _KERNEL_WORKLOADS}
            costs = {what: slower / faster for what, (slower, faster) in times.items()}
            shown = "; ".join(f"{what} {cost:.2f}" for what, cost in costs.items())
            yield at_least(f"Without {trick} ({shown})", max(costs.values()), 1.1)
