"""Every command in the tables of docs/papers.md runs."""

import re
import shlex
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[2] / "docs" / "papers.md"
COMMANDS = sorted(set(re.findall(r"`hdsolve ([^`]+)`", PAGE.read_text(encoding="utf-8"))))


@pytest.mark.parametrize("command", COMMANDS)
def test_runs(cli, command):
    run = cli(*shlex.split(command))
    assert (run.code, bool(run.out)) == (0, True), run.err
