"""What the one runtime promises, tried on every command that it can apply to."""

import errno
import pickle
import signal
import tempfile
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pytest

import hdsolve
from hdsolve.runtime import budget, files, pieces, remote
from hdsolve.runtime.helpers import HelperPool
from hdsolve.runtime.splitting import SplittingPool


class Command(NamedTuple):
    """A command, a table that it closes at once, one that takes it minutes, and the options that it has."""

    words: tuple[str, ...]
    solve: object
    easy: str
    hard: str
    options: str

    def __call__(self, spec, **options):
        return self.solve(hdsolve.family(spec), **options)


def tree(objective):
    solve = partial(hdsolve.optimal_tree, objective=objective)
    words = ("tree", "--objective", objective)
    return Command(
        words, solve, "mastermind:3,5", "random:400,40,3", "certificate checkpoint executor output"
    )


COMMANDS = {
    "hd": Command(
        ("hd",),
        hdsolve.haystack_dimension,
        "mastermind:3,5",
        "random:300,200,2",
        "certificate checkpoint executor",
    ),
    "cpsat": Command(
        ("hd", "--engine", "cpsat"),
        partial(hdsolve.haystack_dimension, engine="cpsat"),
        "needles:5",
        "mastermind:3,5",
        "certificate",
    ),
    **{objective: tree(objective) for objective in ("depth", "average", "randomized")},
    "compare": Command(
        ("compare",), hdsolve.compare, "mastermind:3,4", "random:400,40,3", "certificate executor plot"
    ),
    "dims": Command(("dims",), hdsolve.dims, "intervals:6", "random:300,200,2", "certificate"),
    "allocate": Command(
        ("allocate",), hdsolve.allocations, "staircase", "random-bandit:1000,50", "certificate plot"
    ),
    "simulate": Command(
        ("simulate", "--policy", "ucb", "--horizon", "1000"),
        partial(hdsolve.simulate, policy="ucb", horizon=100_000, runs=32),
        "staircase",
        "random-bandit:100,2000",
        "executor output plot",
    ),
    "report": Command(
        ("report", "--horizon", "100"),
        partial(hdsolve.report, horizon=100),
        "needles:4",
        "random:400,40,3",
        "output",
    ),
}
FILE_NAMES = {
    "certificate": "proof.cert",
    "checkpoint": "run.saved",
    "output": "out.json",
    "plot": "plot.svg",
}


def commands_with(*options):
    names = [name for name, command in COMMANDS.items() if set(options) <= set(command.options.split())]
    return pytest.mark.parametrize("command", [COMMANDS[name] for name in names], ids=names)


def files_of(command, folder):
    """A path for each file that the command writes, each in a folder of its own, as if on its own disk."""
    paths = {}
    for option in FILE_NAMES.keys() & set(command.options.split()):
        (folder / option).mkdir()
        paths[option] = folder / option / ("page.html" if "report" in command.words else FILE_NAMES[option])
    return paths


def flags(paths):
    return [word for option, path in paths.items() for word in (f"--{option}", path)]


def hidden_files(folder):
    return list(folder.rglob(".*"))


def proved(result):
    """The part of a result that neither workers nor timing may change."""
    fields = result.to_json()
    parts = (
        [fields[name] for name in ("hd", "depth", "average", "randomized")]
        if "ratios" in fields
        else [fields]
    )
    return [(part.get("lower"), part.get("upper"), part.get("policies")) for part in parts]


@commands_with()
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["ctrl-c", "sigterm"])
def test_a_signal_ends_the_run_with_its_bounds_and_files(command, number, tmp_path):
    paths = files_of(command, tmp_path)
    sent = []

    def progress(line):
        if not sent:
            sent.append(line)
            signal.raise_signal(number)

    assert command(command.hard, progress=progress, **paths).interrupted
    assert all(path.exists() for path in paths.values())
    assert hidden_files(tmp_path) == []
    if "certificate" in paths:
        assert hdsolve.verify(paths["certificate"], workers=1)
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


@pytest.mark.thorough
@commands_with()
def test_a_later_run_clears_what_a_killed_one_left(command, cli, tmp_path):
    paths = files_of(command, tmp_path)
    for path in paths.values():
        path.with_name(f".{path.name}.0123abcd.part").write_text("half a file")
    assert cli(*command.words, command.easy, *flags(paths)).code == 0
    assert hidden_files(tmp_path) == []


class FullStream:
    def __init__(self, stream):
        self._stream = stream

    def __getattr__(self, name):
        return getattr(self._stream, name)

    def write(self, _):
        raise OSError(errno.ENOSPC, "No space left on device")


def fill_disk(monkeypatch, folder):
    make_draft = files.Draft.__init__

    def make_draft_on_full_disk(draft, path):
        make_draft(draft, path)
        if Path(path).parent == folder:
            draft.stream = FullStream(draft.stream)

    monkeypatch.setattr(files.Draft, "__init__", make_draft_on_full_disk)


@commands_with()
def test_each_file_fails_alone_and_the_answer_is_printed(command, cli, tmp_path):
    paths = files_of(command, tmp_path)
    for unlucky in paths.values():
        with pytest.MonkeyPatch.context() as patch:
            fill_disk(patch, unlucky.parent)
            run = cli(*command.words, command.easy, *flags(paths), "--json")
        assert run.code == 2
        assert run.json["rows"] > 0
        assert f"the disk of {unlucky.parent}" in run.err
        assert [path for path in paths.values() if not path.exists()] == [unlucky]
        assert hidden_files(tmp_path) == []
        for path in paths.values():
            path.unlink(missing_ok=True)


@commands_with("certificate", "executor")
def test_a_full_temporary_folder_costs_only_the_certificate(command, cli, tmp_path, monkeypatch):
    def no_room(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    expected = cli(*command.words, command.easy, "--json").json
    monkeypatch.setattr(pieces, "IN_MEMORY_BYTES", 1)
    monkeypatch.setattr(pieces, "SPARE_MEMORY_BYTES", 0)
    monkeypatch.setattr(tempfile, "TemporaryFile", no_room)
    monkeypatch.setattr(tempfile, "tempdir", "/full/scratch")
    (tmp_path / "proof.cert").write_text("the last proof")
    run = cli(*command.words, command.easy, "--certificate", tmp_path / "proof.cert", "--json")
    assert run.code == 2
    assert "the temporary folder /full/scratch" in run.err
    assert (tmp_path / "proof.cert").read_text() == "the last proof"
    for field in "lower", "upper", "ratios":
        assert run.json.get(field) == expected.get(field)


class FailingExecutor(Executor):
    def __init__(self, error):
        self.jobs = 0
        self._error = error

    def submit(self, *_):
        self.jobs += 1
        if isinstance(self._error, BrokenExecutor):
            raise self._error
        future = Future()
        future.set_exception(self._error)
        return future


# Each is large enough for the search to hand out jobs.
SPREAD = {
    "hd": "mastermind:3,8",
    "depth": "mastermind:3,9",
    "average": "mastermind:3,8",
    "randomized": "mastermind:3,8",
    "simulate": "staircase",
}
FAILURES = [RuntimeError("killed four times"), KeyboardInterrupt(), CancelledError(), BrokenExecutor()]


@pytest.mark.thorough
@commands_with("executor")
def test_workers_that_fail_cost_a_warning(command, caplog, monkeypatch):
    for pool in (HelperPool, SplittingPool):
        monkeypatch.setattr(
            pool, "__init__", lambda *given, make=pool.__init__: make(*given[:-1], solo_seconds=0)
        )
    spec = SPREAD.get(command.words[-1], SPREAD.get(command.words[0], "mastermind:3,7"))
    expected = proved(command(spec))
    for error in FAILURES:
        caplog.clear()
        executor = FailingExecutor(error)
        assert proved(command(spec, executor=executor, workers=2)) == expected
        assert executor.jobs
        assert "goes on" in caplog.text


def test_a_worker_with_other_code_does_no_job(monkeypatch):
    monkeypatch.setattr(remote, "package_digest", lambda: "ours")
    assert remote._run_if_same_code("ours", abs, -1) == 1
    with pytest.raises(remote.OtherCodeError):
        remote._run_if_same_code("theirs", abs, -1)


@commands_with("checkpoint")
@pytest.mark.parametrize("is_finished", [True, False], ids=["finished", "cut short"])
def test_a_resumed_run_never_has_weaker_bounds(command, is_finished, tmp_path):
    paths = {"checkpoint": tmp_path / "run.saved", "certificate": tmp_path / "proof.cert"}
    spec = command.easy if is_finished else "random:120,30,2"
    before = command(spec, time_limit=None if is_finished else 0.1, **paths)
    after = command(spec, time_limit=0, **paths)
    assert before.lower <= after.lower <= after.upper <= before.upper
    (claim,) = hdsolve.verify(paths["certificate"], workers=1)
    assert (Fraction(claim["lower"]), Fraction(claim["upper"])) == (after.lower, after.upper)


@commands_with()
def test_every_result_can_be_pickled(command):
    result = command(command.easy)
    copy = pickle.loads(pickle.dumps(result))
    assert (type(copy), str(copy), copy.to_json()) == (type(result), str(result), result.to_json())


def test_the_stack_for_cpsat_is_one_that_windows_allows(monkeypatch):
    asked = []
    stack_size = budget.threading.stack_size
    monkeypatch.setattr(budget.threading, "stack_size", lambda size: asked.append(size) or stack_size(size))
    COMMANDS["cpsat"]("mastermind:2,3")
    assert 0 < max(asked) < 256 * 2**20
