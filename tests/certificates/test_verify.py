"""`verify` shares the work among processes, leaves none behind, and holds a certificate to its table."""

import os
import select
import shutil
import signal
import subprocess
import sys

import pytest

import hdsolve
from hdsolve.api import verify
from hdsolve.certificates import checker
from tests.support.folders import FIXTURES
from tests.support.mutation import read_steps, write_steps

# The command, with every file shared, and with the script that it is given in place of the child's.
SHARING_COMMAND = """
import signal, sys
from hdsolve.api import verify
from hdsolve.cli.main import launch

signal.signal(signal.SIGINT, signal.default_int_handler)
verify._SHARED_FROM_BYTES = 0
verify._SHARE_SCRIPT = sys.argv.pop(1)
sys.exit(launch())
"""
# A package that opens a named pipe beside it, and works for two minutes.
SLOW_CHECKER = """
import pathlib, time
with pathlib.Path(__file__).with_name("alive").open("wb"):
    time.sleep(120)
"""


def test_every_share_of_a_proof_is_checked(tmp_path, monkeypatch):
    monkeypatch.setattr(verify, "_SHARED_FROM_BYTES", 0)
    steps = read_steps(FIXTURES / "formats" / "hd-v1.cert")
    assert hdsolve.verify(write_steps(tmp_path / "c", steps), workers=3)
    for at in [at for at, step in enumerate(steps) if step[0] in ("bound", "drop")][:3]:
        broken = [*steps[:at], [*steps[at][:-2], 10**6, []], *steps[at + 1 :]]
        with pytest.raises(checker.WrongProofError, match=f"line {at + 1}:"):
            hdsolve.verify(write_steps(tmp_path / "c", broken), workers=3)


def test_a_certificate_past_the_limit_is_refused(cli):
    run = cli("verify", FIXTURES / "formats" / "hd-v1.cert", "--max-bytes", 100)
    assert (run.code, "--max-bytes" in run.err) == (2, True)


@pytest.mark.parametrize(
    ("rows", "code"), [("1,0\n0,1", 0), ("0,1\n1,0", 0), ("1,0\n0,2", 1), ("1,0,0\n0,1,0", 1)]
)
def test_a_certificate_is_about_one_table(rows, code, cli, tmp_path):
    hdsolve.haystack_dimension([[1, 0], [0, 1]], certificate=tmp_path / "c")
    (tmp_path / "t.csv").write_text(rows)
    assert cli("verify", tmp_path / "c", "--table", tmp_path / "t.csv").code == code


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="it needs a named pipe")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_no_share_outlives_a_stopped_command(name, tmp_path):
    """The signal goes to the parent alone. The pipe opens when the child is at work, and closes when it is gone."""
    package = tmp_path / "hdsolve"
    (package / "certificates").mkdir(parents=True)
    script = shutil.copy(verify._SHARE_SCRIPT, package / "certificates")
    (package / "__init__.py").write_text(SLOW_CHECKER)
    os.mkfifo(package / "alive")
    certificate = FIXTURES / "formats" / "hd-v1.cert"
    command = [sys.executable, "-c", SHARING_COMMAND, script, "verify", certificate, "--workers", "2"]
    with subprocess.Popen(command) as parent, (package / "alive").open("rb") as alive:
        parent.send_signal(getattr(signal, name))
        assert parent.wait(30) != 0
        closed, _, _ = select.select([alive], [], [], 30)
        assert closed


def test_verify_imports_no_slow_library_and_only_one_checker():
    """A second copy of the checker would bring a second class of errors."""
    script = "import sys, hdsolve; hdsolve.verify(sys.argv[1]); print(*sys.modules)"
    command = [sys.executable, "-c", script, FIXTURES / "formats" / "hd-v1.cert"]
    loaded = set(subprocess.check_output(command, text=True).split())
    assert not loaded & {"numpy", "numba", "rich", "hdsolve.certificates.source"}
    assert hdsolve.CertificateError is checker.CertificateError
