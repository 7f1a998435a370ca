"""What a proof takes on the disk, and how much of it a certificate keeps."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from benchmarks.harness import Figure, Setting, UnavailableError, at_most, case, equals, hdsolve
from hdsolve import family
from hdsolve.api.running import open_run
from hdsolve.model.problem import Problem
from hdsolve.runtime.driver import drive
from hdsolve.runtime.run import RunOptions
from hdsolve.trees.average.parameters import AverageParameters
from hdsolve.trees.average.solver import AverageSolver
from hdsolve.trees.task import Task

_QUESTION = ("tree", "random:10000,30,levels=10", "--objective=average")
_SECONDS = 15
_POLL_SECONDS = 0.02
# As plain text, that run's proof takes about so many megabytes. The target is less than two copies of it.
_TEXT_MEGABYTES = 455


def _bytes_on_disk(process: int, folder: Path) -> int:
    """Those of a folder's files, and of those in it that a process has open though they have no name."""
    files = list(folder.iterdir())
    for descriptor in Path(f"/proc/{process}/fd").iterdir():
        with suppress(OSError):
            if descriptor.readlink().is_relative_to(folder):
                files.append(descriptor)
    sizes = {}
    for file in files:
        with suppress(OSError):
            status = file.stat()
            sizes[status.st_ino] = status.st_size
    return sum(sizes.values())


def _watched_run(folder: Path, *flags: object) -> tuple[int, int]:
    """The bytes that a run writes in all, and the most that it has on the disk at one time."""
    command = [sys.executable, "-m", "hdsolve", *_QUESTION, f"--time-limit={_SECONDS}", "--quiet", *flags]
    environment = {**os.environ, "TMPDIR": str(folder)}
    peak = 0
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, env=environment) as child:
        # The child is not reaped yet, so its counters can still be read.
        while os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT | os.WNOHANG) is None:
            with suppress(OSError):
                peak = max(peak, _bytes_on_disk(child.pid, folder))
            time.sleep(_POLL_SECONDS)
        counters = dict(line.split(": ") for line in Path(f"/proc/{child.pid}/io").read_text().splitlines())
    if child.returncode != 0:
        raise subprocess.CalledProcessError(child.returncode, command)
    return int(counters["wchar"]), max(peak, sum(file.stat().st_size for file in folder.iterdir()))


def _stopped_run(setting: Setting, name: str) -> Iterator[Figure]:
    folder = setting.scratch.resolve() / f"for {name}"
    folder.mkdir()
    certificate = folder / name
    checkpoint = folder / "run.saved"
    written, peak = _watched_run(folder, "--certificate", certificate, "--checkpoint", checkpoint)
    yield at_most(f"{name}: written in all", written / 1e6, 2 * _TEXT_MEGABYTES, "MB")
    yield at_most(f"{name}: most on the disk", peak / 1e6, 2 * _TEXT_MEGABYTES, "MB")
    sizes = ", ".join(f"{file.stat().st_size / 1e6:.3g} MB" for file in (certificate, checkpoint))
    yield Figure(f"{name}: the certificate, the checkpoint with its cache", sizes)
    checkpoint.unlink()
    yield equals(f"{name}: exit code of verify", hdsolve("verify", certificate).code, 0)


def _lemmas_of_mastermind(setting: Setting) -> Iterator[Figure]:
    table = family("mastermind:4,6")
    certificate = setting.scratch / "mastermind.cert"
    with open_run(table, RunOptions(certificate=certificate, workers=1)) as run:
        solver = AverageSolver(Task(Problem(table, "max")), run, AverageParameters())
        run.finish(drive(solver, run))
    kept = certificate.read_bytes().count(b'["needs"')
    found = solver.statistics.lemmas
    yield Figure("MM(4,6): lemmas kept, found", f"{kept}, {found}", "at most 2/3 kept", 3 * kept <= 2 * found)
    yield equals("MM(4,6): exit code of verify", hdsolve("verify", certificate).code, 0)


@case("proof-size")
def proof_size(setting: Setting) -> Iterator[Figure]:
    yield from _lemmas_of_mastermind(setting)
    if sys.platform != "linux":
        raise UnavailableError("counting the bytes that a run writes needs Linux")
    # This fills the cache of kernels, whose files would count as written.
    hdsolve(*_QUESTION, "--time-limit=1", "--certificate", setting.scratch / "first.cert")
    for name in ("run.cert", "run.cert.gz"):
        yield from _stopped_run(setting, name)
