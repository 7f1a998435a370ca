"""A file is replaced whole or not at all, keeps its mode, and no draft outlives the next run."""

import stat

import pytest

from hdsolve.model.errors import InputError
from hdsolve.runtime.files import Draft, atomic_write
from hdsolve.runtime.outputs import Outputs


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_replacing_a_file_keeps_its_mode(tmp_path):
    path = tmp_path / "private"
    path.write_text("old")
    path.chmod(0o640)
    with atomic_write(path) as stream:
        stream.write(b"new")
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == ("new", 0o640)


def test_an_abandoned_draft_is_cleared_and_a_live_one_is_not(tmp_path):
    others = [".a[1].txt.notes.part", ".b.txt.0123abcd.part"]
    for name in [".a[1].txt.0123abcd.part", *others]:
        (tmp_path / name).touch()
    live = Draft(tmp_path / "a[1].txt")
    live.stream.write(b"slow run")
    with atomic_write(tmp_path / "a[1].txt") as stream:
        stream.write(b"quick run")
    live.commit()
    live.close()
    assert names_in(tmp_path) == [*others, "a[1].txt"]
    assert (tmp_path / "a[1].txt").read_text() == "slow run"


def test_a_bad_path_is_refused_before_the_work(tmp_path):
    with Outputs() as outputs, pytest.raises(InputError, match="choose another path"):
        outputs.open(tmp_path / "missing" / "file")


def test_outputs_appear_only_if_written_and_committed(tmp_path):
    with Outputs() as outputs:
        outputs.open(tmp_path / "dropped").write(b"text")
    with Outputs() as outputs:
        outputs.open(tmp_path / "unused")
        outputs.open(tmp_path / "kept").write(b"text")
        assert outputs.commit() == []
    assert names_in(tmp_path) == ["kept"]
