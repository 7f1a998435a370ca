"""A run ends before a disk is too full for its files, whose free space is made up here."""

import errno
import re
import tempfile
from fractions import Fraction

import pytest

import hdsolve
from hdsolve.certificates import checker
from hdsolve.runtime import disks, pieces, spool
from hdsolve.runtime.budget import Budget
from hdsolve.trees.average import evidence
from hdsolve.trees.average.solver import least_average
from tests.support.least_cost import certified, mastermind
from tests.support.runs import saved_in
from tests.support.uncertain import unreliable

HARD = "random:400,40,3"


def tree(spec=HARD, **terms):
    return lambda **options: hdsolve.optimal_tree(hdsolve.family(spec), workers=1, **terms, **options)


# Each takes minutes, unless it is stopped.
SOLVES = {
    "average": tree(objective="average"),
    "hd": lambda **options: hdsolve.haystack_dimension(
        hdsolve.family("random:300,200,2"), workers=1, **options
    ),
    "randomized": tree(objective="randomized"),
    "ranking": tree(objective="average", rank=2),
    "depth": tree("random:700,60,2", objective="depth"),
    "uncertain": lambda **options: hdsolve.optimal_tree(
        unreliable(0, 250, 30).table, goal="identify", objective="average", workers=1, **options
    ),
    "panel": lambda **options: hdsolve.panel(hdsolve.family("random:120,200,2"), workers=1, **options),
}


@pytest.fixture
def folders(tmp_path, monkeypatch):
    """A folder for each file, each on a disk of its own. A tiny proof is watched, and goes to a file."""
    monkeypatch.setattr(disks, "disk_of", lambda folder: folder)
    monkeypatch.setattr(disks, "LOOK_SECONDS", 0)
    monkeypatch.setattr(disks, "LEAST_WATCHED_BYTES", 1)
    monkeypatch.setattr(pieces, "IN_MEMORY_BYTES", 0)
    monkeypatch.setattr(spool, "PIECE_BYTES", 100)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    made = {name: tmp_path / name for name in ("certificate", "checkpoint", "temporary")}
    for folder in made.values():
        folder.mkdir()
    return made


def leave_room(monkeypatch, folder, room):
    monkeypatch.setattr(
        disks, "free_bytes", lambda asked: disks.MARGIN_BYTES + room if asked == folder else 10**12
    )


def assert_stopped(result, certificate, *words):
    (warning,) = [warning for warning in result.warnings if "stopped early" in warning]
    assert all(str(word) in warning for word in words)
    assert result.lower < result.upper and not result.interrupted
    claim = checker.check(certificate)[1][0]
    assert (Fraction(claim["lower"]), Fraction(claim["upper"])) == (result.lower, result.upper)


@pytest.mark.parametrize(
    "name", [name if name == "average" else pytest.param(name, marks=pytest.mark.thorough) for name in SOLVES]
)
def test_a_search_stops_while_its_certificate_fits(name, folders, monkeypatch):
    room = 3000
    leave_room(monkeypatch, folders["certificate"], room)
    files = {"certificate": folders["certificate"] / "a.cert", "checkpoint": folders["checkpoint"] / "saved"}
    result = SOLVES[name](time_limit=60, **files)
    assert_stopped(result, files["certificate"], folders["certificate"], ".gz")
    assert SOLVES[name](time_limit=0, **files).lower >= result.lower


def test_the_room_that_is_kept_is_enough_for_every_lemma(folders, monkeypatch):
    monkeypatch.setattr(evidence.LogTrimmer, "steps", evidence.LogTrimmer._all_others)
    room = 10**6
    leave_room(monkeypatch, folders["certificate"], room)
    path = folders["certificate"] / "a.cert"
    SOLVES["average"](time_limit=60, certificate=path)
    assert room / 10 < path.stat().st_size < room


@pytest.mark.parametrize(("full", "advice"), [("temporary", "TMPDIR"), ("checkpoint", "move the checkpoint")])
def test_the_disk_that_holds_the_proof_is_watched(full, advice, folders, monkeypatch):
    leave_room(monkeypatch, folders[full], 100)
    path = folders["certificate"] / "a.cert.gz"
    checkpoint = folders[full] / "saved" if full == "checkpoint" else None
    result = SOLVES["average"](time_limit=60, certificate=path, checkpoint=checkpoint)
    assert_stopped(result, path, folders[full], advice)
    if checkpoint is not None:
        assert any("no room for the search's cache" in warning for warning in result.warnings)
        assert not any(saved_in(checkpoint).cache("records"))
        assert SOLVES["average"](time_limit=0, certificate=path, checkpoint=checkpoint).lower == result.lower


def test_with_a_checkpoint_the_temporary_folder_is_not_used(folders, monkeypatch):
    leave_room(monkeypatch, folders["temporary"], -disks.MARGIN_BYTES)
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: pytest.fail("a temporary file was made"))
    files = {"certificate": folders["certificate"] / "a.cert", "checkpoint": folders["checkpoint"] / "saved"}
    monkeypatch.setattr(pieces, "IN_MEMORY_BYTES", 5000)
    result = tree("mastermind:3,5", objective="average")(**files)
    assert result.lower == result.upper and not result.warnings
    assert sum(len(piece.stored()) for piece in saved_in(files["checkpoint"]).proof("log")) > 5000


def test_a_write_that_is_refused_stops_the_search_too(folders, monkeypatch):
    def over_quota(**_):
        raise OSError(errno.EDQUOT, "Disk quota exceeded")

    monkeypatch.setattr(tempfile, "TemporaryFile", over_quota)
    path = folders["certificate"] / "a.cert"
    result = SOLVES["average"](time_limit=60, certificate=path)
    assert_stopped(result, path, folders["temporary"], "Disk quota exceeded", "TMPDIR")


def test_progress_shows_the_size_of_a_proof(folders):
    solve = tree("mastermind:3,5", objective="average")
    lines = []
    solve(certificate=folders["certificate"] / "a.cert", progress=lines.append)
    sizes = [int(size) for size in re.findall(r"≤ average ≤ \S+; proof (\d+) kB", "\n".join(lines))]
    assert 0 < sizes[0] < sizes[-1]
    lines.clear()
    solve(checkpoint=folders["checkpoint"] / "saved", progress=lines.append)
    assert lines and not any("proof" in line for line in lines)


def test_sizes_in_words():
    sizes = [1, 340_000, 1_250_001, 455 * 10**6, 2 * 10**12]
    assert list(map(disks.size_in_words, sizes)) == ["1 kB", "340 kB", "1.3 MB", "455 MB", "2.0 TB"]


class _StillBudget(Budget):
    """Its clock stands at `seconds` of a limit of 100."""

    seconds = 0.0

    @property
    def remaining(self):
        return 100 - self.seconds


@pytest.mark.parametrize(("seconds", "is_closed"), [(70, True), (80, False)])
def test_a_slow_claim_takes_up_to_a_quarter_of_the_time_limit(seconds, is_closed, tmp_path, monkeypatch):
    monkeypatch.setattr(evidence, "_TEXT_BYTES_PER_SECOND", 1e-3)
    budget = _StillBudget()
    budget.seconds = seconds
    solved = certified(least_average, mastermind(3, 4), tmp_path / "a.cert", budget=budget)
    assert (solved.lower == solved.upper) == is_closed
