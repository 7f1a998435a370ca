"""No state of the standard streams, and no encoding, costs a command its files or its exit code.

Each command runs in a process of its own, since that is what owns the streams.
"""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from hdsolve.cli.main import COMMANDS
from hdsolve.cli.stand_ins import stand_in
from tests.support.commands import WRITERS
from tests.support.folders import FIXTURES, ROOT

pytestmark = pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full and a POSIX shell")

READERS = {
    "verify": ["verify", FIXTURES / "formats" / "hd-v1.cert"],
    "ask": ["ask", "needles:3"],
    "predict": ["predict", FIXTURES / "formats" / "tree-v1.json", FIXTURES / "formats" / "table-v1.json"],
    "make": ["make", "needles:3"],
    "list": ["make"],
    "help": ["hd", "--help"],
}
EVERY_COMMAND = {**WRITERS, **{f"{name}-printing": arguments for name, arguments in READERS.items()}}
WRONG_PROOF = ["verify", FIXTURES / "rejected" / "hd-weak-witness.cert", "--json"]


def environment(**variables):
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONIOENCODING"}
    return inherited | {"PYTHONPATH": str(ROOT)} | variables


def launch(folder, arguments, redirect="", stdout=subprocess.PIPE, stderr=subprocess.PIPE, **variables):
    command = [
        "sh",
        "-c",
        f'exec "$@" {redirect}',
        "sh",
        sys.executable,
        "-m",
        "hdsolve",
        *map(str, arguments),
    ]
    return subprocess.run(
        command, cwd=folder, env=environment(**variables), input=b"1\n", stdout=stdout, stderr=stderr
    )


def files_in(folder):
    return [path.name for path in folder.iterdir() if path.stat().st_size]


def files_of(name):
    return [WRITERS[name][-1]] if name in WRITERS else []


@pytest.fixture
def broken_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.thorough
@pytest.mark.parametrize("name", EVERY_COMMAND)
def test_a_reader_that_has_left_changes_nothing(name, tmp_path, broken_pipe):
    assert launch(tmp_path, EVERY_COMMAND[name], stdout=broken_pipe, stderr=broken_pipe).returncode == 0
    assert files_in(tmp_path) == files_of(name)


@pytest.mark.thorough
@pytest.mark.parametrize("name", EVERY_COMMAND)
def test_closed_output_and_a_full_standard_error_change_nothing(name, tmp_path):
    assert launch(tmp_path, EVERY_COMMAND[name], ">&- 2>/dev/full").returncode == 0
    assert files_in(tmp_path) == files_of(name)


@pytest.mark.thorough
@pytest.mark.parametrize("name", [name for name in EVERY_COMMAND if name not in ("make", "export")])
def test_full_output_is_reported_and_the_files_are_written(name, tmp_path):
    done = launch(tmp_path, EVERY_COMMAND[name], ">/dev/full")
    assert done.returncode == 2
    assert done.stderr.endswith(b"hdsolve: cannot write standard output: No space left on device\n")
    assert files_in(tmp_path) == files_of(name)


@pytest.mark.thorough
@pytest.mark.parametrize("name", EVERY_COMMAND)
def test_in_ascii_and_with_standard_error_closed_the_output_is_readable(name, tmp_path):
    done = launch(tmp_path, EVERY_COMMAND[name], "2>&-", PYTHONIOENCODING="ascii")
    assert done.returncode == 0
    assert files_in(tmp_path) == files_of(name)
    assert done.stdout.isascii()
    assert b"\\u" not in done.stdout and b"\\x" not in done.stdout
    assert b"Read " not in done.stdout


def test_lost_output_keeps_the_code_of_a_failure(tmp_path, broken_pipe):
    assert launch(tmp_path, WRONG_PROOF, stdout=broken_pipe, stderr=broken_pipe).returncode == 1
    assert launch(tmp_path, ["hd", "missing.csv"], ">&- 2>/dev/full").returncode == 2
    assert launch(tmp_path, ["hd", "--no-such-flag"], "2>/dev/full").returncode == 2
    assert launch(tmp_path, ["ask", "needles:3"], "<&-").returncode == 2


@pytest.mark.parametrize("command", COMMANDS)
def test_every_help_is_readable_in_cp1252(command, tmp_path):
    done = launch(tmp_path, [command, "--help"], PYTHONIOENCODING="cp1252")
    assert done.returncode == 0
    assert "example:" in done.stdout.decode("cp1252")
    assert b"\\" not in done.stdout


def test_trees_are_drawn_in_utf_8_whatever_the_locale_unless_an_encoding_is_named(tmp_path):
    greedy = ["tree", "mastermind:2,2", "--method", "greedy"]
    in_ascii_locale = launch(tmp_path, greedy, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    assert "├─" in in_ascii_locale.stdout.decode()
    assert b"|-" in launch(tmp_path, greedy, PYTHONIOENCODING="cp1252").stdout


def test_stand_ins():
    assert "".join(map(stand_in, "θ≤σ²×Δ₁ε漢")) == "theta<=sigma^2xDelta1eps\\u6f22"


def test_a_terminal_that_hangs_up_under_the_progress_line_changes_nothing(tmp_path):
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "hdsolve", *WRITERS["hd"]]
    variables = environment(TERM="xterm")
    with subprocess.Popen(
        command, cwd=tmp_path, env=variables, stdout=subprocess.DEVNULL, stderr=terminal
    ) as process:
        os.close(terminal)
        shown = b""
        # The progress line hides the cursor first. Its own text may change before it is ever drawn.
        while b"\x1b[?25l" not in shown:
            shown += os.read(screen, 4096)
        os.close(screen)
    assert process.returncode == 0
    assert files_in(tmp_path) == files_of("hd")


def start_reading(folder, arguments):
    """A command that waits for the named pipe `input`, and the end of that pipe to hold open."""
    os.mkfifo(folder / "input")
    command = [sys.executable, "-m", "hdsolve", *arguments]
    process = subprocess.Popen(command, cwd=folder, env=environment(), stderr=subprocess.PIPE)
    return process, (folder / "input").open("wb")


@pytest.mark.parametrize("name", [*WRITERS, "verify", "ask"])
def test_sigterm_outside_a_solve_acts_as_ctrl_c_and_leaves_no_draft(name, tmp_path):
    source = "wordle:input" if name == "make" else "./input"
    later_arguments = WRITERS[name][2:] if name in WRITERS else []
    process, pipe = start_reading(tmp_path, [name, source, *later_arguments])
    with pipe:
        process.send_signal(signal.SIGTERM)
        # A signal that comes just before the read is heard only once the read returns.
        with suppress(subprocess.TimeoutExpired):
            process.wait(1)
    assert process.communicate()[1] == b""
    assert process.returncode == 130
    assert [path.name for path in tmp_path.iterdir()] == ["input"]


NEVER_COMPILED = """
import signal, sys, threading
from hdsolve._jit.compiling import note_cache_miss, off_the_clock
from hdsolve.cli import main, make

def compile_for_ever():
    note_cache_miss()
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
    threading.Event().wait()

def run(args):
    print("so far")
    off_the_clock(compile_for_ever)

signal.signal(signal.SIGINT, signal.default_int_handler)
make.run = run
sys.exit(main.launch())
"""


def test_ctrl_c_does_not_wait_for_the_compiler():
    command = [sys.executable, "-c", NEVER_COMPILED, "make"]
    done = subprocess.run(command, env=environment(), capture_output=True, timeout=60)
    assert (done.returncode, done.stdout) == (130, b"so far\n")
