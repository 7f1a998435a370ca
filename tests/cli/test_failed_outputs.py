"""A file that cannot be written costs no answer: it is printed, then the failure, and the exit code is 2."""

import errno
import os

import pytest

from hdsolve.runtime.files import Draft
from tests.support.commands import WRITERS

SOLVERS = [name for name in WRITERS if name not in ("make", "export")]


@pytest.fixture(autouse=True)
def full_disk(tmp_path, monkeypatch):
    commit = Draft.commit

    def commit_unless_an_output(draft):
        if draft._target.parent == tmp_path.resolve():
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        commit(draft)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Draft, "commit", commit_unless_an_output)


@pytest.mark.parametrize("name", WRITERS)
def test_the_answer_is_printed_and_then_the_failure(name, cli, tmp_path):
    run = cli(*WRITERS[name])
    assert run.code == 2
    assert run.err.splitlines()[-1].startswith(f"hdsolve: cannot write {WRITERS[name][-1]}: ")
    assert bool(run.out) == (name in SOLVERS)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("name", SOLVERS)
def test_so_is_the_json(name, cli):
    run = cli(*WRITERS[name], "--json")
    assert run.code == 2
    assert "seconds" in run.json


def test_each_failure_has_its_line_and_the_tree_unfolds_as_asked(cli):
    arguments = ["tree", "mastermind:2,3", "--unfold", 1, "--quiet"]
    run = cli(*arguments, "-o", "tree.json", "--certificate", "tree.cert")
    assert sorted(line.split()[3] for line in run.err.splitlines()) == ["tree.cert:", "tree.json:"]
    assert run.out == cli(*arguments).out
