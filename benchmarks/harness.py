"""What a benchmark case is given, what it reports, and how it measures."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")


class UnavailableError(Exception):
    """A case lacks its data or its peer."""


@dataclass(frozen=True)
class Setting:
    """The data folder, the peers' programs by name, and a folder for files that a case writes."""

    data_folder: Path | None
    peers: dict[str, Path]
    scratch: Path

    def data(self, name: str) -> Path:
        if self.data_folder is None or not (self.data_folder / name).exists():
            raise UnavailableError(f"needs --data DIR with {name}")
        return self.data_folder / name

    def peer(self, name: str) -> Path:
        if name not in self.peers:
            raise UnavailableError(f"needs --peer {name}=PROGRAM")
        return self.peers[name]


class Figure(NamedTuple):
    """One line of results. `met` is None where there is no target."""

    what: str
    measured: str
    target: str = ""
    met: bool | None = None


Case = Callable[[Setting], Iterator[Figure]]
CASES: dict[str, Case] = {}


def case(name: str) -> Callable[[Case], Case]:
    def register(function: Case) -> Case:
        CASES[name] = function
        return function

    return register


def at_most(what: str, measured: float, target: float, unit: str = "s") -> Figure:
    return Figure(what, f"{measured:.4g} {unit}", f"≤ {target:g} {unit}", measured <= target)


def at_least(what: str, measured: float, target: float, unit: str = "×") -> Figure:
    return Figure(what, f"{measured:.4g} {unit}", f"≥ {target:g} {unit}", measured >= target)


def equals(what: str, measured: object, target: object) -> Figure:
    return Figure(what, str(measured), str(target), str(measured) == str(target))


def two_workers(name: str, one: float, two: float) -> Iterator[Figure]:
    """The seconds of one run on one worker and on two."""
    yield Figure(f"{name}: one worker, two", f"{one:.3g} s, {two:.3g} s")
    yield at_least(f"{name}: two workers against one", one / two, 1.7)


def timed(work: Callable[[], T], repeats: int = 1) -> tuple[T, float]:
    """The result of `work`, and its median wall time."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return result, sorted(seconds)[repeats // 2]


class Process(NamedTuple):
    """A finished program: its output, wall time and peak memory."""

    code: int
    out: str
    err: str
    seconds: float
    megabytes: float

    @property
    def json(self) -> Any:
        return json.loads(self.out)


def run(*command: object, cwd: Path | None = None) -> Process:
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        start = time.perf_counter()
        child = subprocess.Popen(
            list(map(str, command)), stdin=subprocess.DEVNULL, stdout=out, stderr=err, cwd=cwd
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        return Process(child.returncode, out.read(), err.read(), seconds, usage.ru_maxrss / 1024)


def hdsolve(*arguments: object) -> Process:
    """Run the command in a process of its own."""
    return run(sys.executable, "-m", "hdsolve", *arguments)


def verifying(name: str, certificate: Path, solved: Process, *options: object) -> Iterator[Figure]:
    """`verify` beside the command that wrote the certificate, both whole. A short check is the median of three."""
    checks = [hdsolve("verify", certificate, *options)]
    if checks[0].seconds < 10:
        checks += [hdsolve("verify", certificate, *options) for _ in range(2)]
    check = sorted(checks, key=lambda each: each.seconds)[len(checks) // 2]
    size = f"{certificate.stat().st_size / 1e6:.4g} MB"
    yield equals(f"{name}: exit code of verify, on {size}", check.code, 0)
    yield at_most(
        f"{name}: verifying, after {solved.seconds:.3g} s", check.seconds, max(1, round(solved.seconds, 2))
    )
