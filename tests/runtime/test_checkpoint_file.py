"""A checkpoint is changed in place. It must write each piece once, and survive being cut off at any moment."""

import errno
import gzip
import os
import random
import shutil
from contextlib import closing
from pathlib import Path

import pytest

import hdsolve
from hdsolve.runtime import checkpoint as checkpoint_module
from hdsolve.runtime import pieces
from hdsolve.runtime.checkpoint import Checkpoint, Snapshot
from hdsolve.runtime.extents import ExtentFile
from hdsolve.runtime.outputs import Outputs
from hdsolve.runtime.pieces import shared_store
from hdsolve.runtime.proof import Proof
from hdsolve.runtime.spool import Spool

TABLE = hdsolve.family("needles:3")


def lines(seed, count=2000):
    rng = random.Random(seed)
    return b"".join(b'["step",%d]\n' % rng.randrange(10**9) for _ in range(count))


def save(checkpoint, number, spool, cache=b""):
    checkpoint.save(Snapshot(state={"n": number}, proofs={"p": spool.pieces()}, caches={"c": [cache]}))


def restored(path):
    found = []

    def read(saved):
        found.extend([saved.state["n"], b"".join(Spool(saved.proof("p")).chunks()), *saved.cache("c")])

    with closing(Checkpoint(path, TABLE, {})) as checkpoint:
        assert checkpoint.restore(read)
    return tuple(found)


@pytest.fixture
def writes(monkeypatch):
    """Each write to a file of extents, as its place and its bytes; and None for each sync."""
    events = []
    write_at = ExtentFile.write_at

    def note(file, start, data):
        events.append((start, bytes(data)))
        write_at(file, start, data)

    monkeypatch.setattr(ExtentFile, "write_at", note)
    monkeypatch.setattr(os, "fsync", lambda _: events.append(None))
    return events


@pytest.mark.parametrize("in_memory", [0, 2**24])
def test_each_piece_is_compressed_and_written_once(in_memory, writes, tmp_path, monkeypatch):
    monkeypatch.setattr(pieces, "IN_MEMORY_BYTES", in_memory)
    texts = [lines(seed) for seed in range(12)]
    for sitting in (0, 6):
        with shared_store(), closing(Checkpoint(tmp_path / "saved", TABLE, {})) as checkpoint:
            spool = Spool()
            checkpoint.restore(lambda saved, spool=spool: spool.extend(saved.proof("p")))
            save(checkpoint, 0, spool)
            for number in range(sitting, sitting + 6):
                spool.add(texts[number])
                save(checkpoint, number, spool)
    assert restored(tmp_path / "saved") == (11, b"".join(texts), b"")
    stored = sum(len(piece.stored()) for piece in spool.pieces())
    assert stored < len(b"".join(texts)) / 2
    assert stored < sum(len(event[1]) for event in writes if event) < 1.1 * stored


def test_the_room_of_what_is_replaced_is_used_again(tmp_path, writes):
    with closing(Checkpoint(tmp_path / "saved", TABLE, {})) as checkpoint:
        spool = Spool()
        for number in range(30):
            spool.add(lines(number, count=20))
            cache = bytes([number]) * (100_000 + 1000 * number)
            save(checkpoint, number, spool, cache)
    assert restored(tmp_path / "saved")[::2] == (29, cache)
    assert (tmp_path / "saved").stat().st_size < 2.3 * len(cache)


def test_a_power_cut_at_any_moment_leaves_one_save_or_the_next(writes, tmp_path):
    """Of the writes since the last sync, each may be whole, missing or garbled. The next sitting is cut off too."""
    rng = random.Random(0)
    path = tmp_path / "saved"

    def content(number):
        return number, lines(number, count=50), bytes([number % 256]) * (500 + number % 7 * 300)

    with closing(Checkpoint(path, TABLE, {})) as checkpoint:
        save(checkpoint, 0, Spool([content(0)[1]]), content(0)[2])
    known = 0
    outcomes = set()
    for number in range(1, 300):
        disk = bytearray(path.read_bytes())
        writes.clear()
        with shared_store(), closing(Checkpoint(path, TABLE, {})) as checkpoint:
            checkpoint.restore(lambda _: None)
            checkpoint.save(
                Snapshot(
                    state={"n": number},
                    proofs={"p": Spool([content(number)[1]]).pieces()},
                    caches={"c": [content(number)[2]]},
                )
            )
        done = writes[: rng.randrange(len(writes) + 1)]
        for at, event in enumerate(done):
            if event is None:
                continue
            start, data = event
            if None not in done[at:]:
                data = rng.choice([data, b"", rng.randbytes(len(data))])
            disk += bytes(max(0, start - len(disk)))
            disk[start : start + len(data)] = data
        path.write_bytes(disk)
        found = restored(path)
        assert found in (content(known), content(number))
        outcomes.add(found[0] == number)
        known = found[0]
    assert outcomes == {False, True}


@pytest.mark.parametrize("successes", range(5))
def test_a_save_that_fails_leaves_the_last_and_is_made_up_for(successes, tmp_path, monkeypatch):
    """A save writes a piece, the cache, the index and two pointers. The first pointer decides."""
    path = tmp_path / "saved"
    write_at = ExtentFile.write_at
    left = iter(range(successes))

    def fill_up(file, start, data):
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")
        write_at(file, start, data)

    with closing(Checkpoint(path, TABLE, {})) as checkpoint:
        spool = Spool([lines(0)])
        save(checkpoint, 0, spool, b"old")
        spool.add(lines(1))
        with monkeypatch.context() as patch:
            patch.setattr(ExtentFile, "write_at", fill_up)
            save(checkpoint, 1, spool, b"new")
        assert f"the disk of {tmp_path}" in checkpoint.failure
        assert restored(Path(shutil.copy(path, tmp_path / "copy")))[0] == (successes == 4)
        save(checkpoint, 2, spool, b"newer")
        assert checkpoint.failure is None
    assert restored(path) == (2, lines(0) + lines(1), b"newer")


def test_damage_is_refused_unless_it_misses_the_save(tmp_path):
    path = tmp_path / "saved"
    with closing(Checkpoint(path, TABLE, {})) as checkpoint:
        save(checkpoint, 7, Spool([lines(0, count=20)]), b"cache")
    clean = path.read_bytes()
    expected = restored(path)
    pointers = 2 * 4096
    for at in [*range(0, 80, 7), *range(pointers, len(clean), 7)]:
        damaged = clean[:at] + bytes([clean[at] ^ 1]) + clean[at + 1 :]
        for data in (damaged, clean[:at]):
            path.write_bytes(data)
            if at < pointers and data is damaged:
                assert restored(path) == expected
                continue
            with pytest.raises(hdsolve.InputError, match="is damaged; it is untouched"):
                restored(path)
            assert path.read_bytes() == data


def test_a_newer_version_is_refused_by_name(tmp_path, monkeypatch):
    with monkeypatch.context() as patch, closing(Checkpoint(tmp_path / "saved", TABLE, {})) as checkpoint:
        patch.setattr(checkpoint_module, "VERSION", 3)
        save(checkpoint, 0, Spool())
    with pytest.raises(hdsolve.InputError, match="version 3, which needs a newer"):
        restored(tmp_path / "saved")


def test_a_checkpoint_serves_one_run_and_can_be_copied_or_moved(tmp_path):
    path = tmp_path / "saved"
    with closing(Checkpoint(path, TABLE, {})) as checkpoint:
        spool = Spool([lines(0)])
        save(checkpoint, 0, spool)
        with pytest.raises(hdsolve.InputError, match="in use by another run"):
            restored(path)
        shutil.copy(path, tmp_path / "copy")
        path.rename(tmp_path / "moved")
        spool.add(lines(1))
        save(checkpoint, 1, spool)
    assert restored(tmp_path / "copy") == restored(tmp_path / "moved") == (0, lines(0), b"")
    assert restored(path) == (1, lines(0) + lines(1), b"")


def test_a_gzipped_certificate_takes_the_pieces_as_they_are(tmp_path):
    spool = Spool([lines(0, count=20_000), lines(1, count=5)])
    with Outputs() as outputs:
        proof = Proof(outputs.open(tmp_path / "a.gz"))
        proof.step("first")
        proof.write_all(spool.pieces())
        proof.end()
        outputs.commit()
    packed = (tmp_path / "a.gz").read_bytes()
    assert spool.pieces()[0].stored() in packed
    assert gzip.decompress(packed) == b'["first"]\n%s["end"]\n' % b"".join(spool.chunks())
