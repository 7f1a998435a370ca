"""The file of a checkpoint, which a save changes in place and yet atomically, by shadow paging.

The file starts with two copies of a pointer to its index, and the index lists the extents of its members. A save
writes its new extents and its index where the last save has none. Once these are on the disk it changes one
pointer, and once that is, the other. So at any moment a whole pointer leads to a whole save.
"""

import hashlib
import json
import os
import struct
import sys
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, Self

from hdsolve.runtime.extents import Extent, ExtentFile
from hdsolve.runtime.files import atomic_write, lock

if sys.platform != "win32":
    import fcntl

_MAGIC = b"hdsolve-checkpoint\n"
# The magic line, where the index starts and stops, and its SHA-256. The CRC-32 of these follows.
_POINTER = struct.Struct(f"<{len(_MAGIC)}sQQ32s")
_CHECKSUM = struct.Struct("<I")
# A power cut may spoil the whole page that was being written, so each pointer has a page to itself.
_PAGE_BYTES = 4096
_POINTER_STARTS = (0, _PAGE_BYTES)


class CheckpointFile:
    """Only one run at a time has it open. `contents` takes the extents of the next save."""

    def __init__(self, stream: BinaryIO) -> None:
        self.contents = ExtentFile(stream, start=len(_POINTER_STARTS) * _PAGE_BYTES)
        self._pointer = b""
        self._saved: list[Extent] = []  # All that a pointer may lead to.

    @classmethod
    def open(cls, path: Path) -> Self:
        """Raises BlockingIOError if another run has it open."""
        return cls(_open_locked(path))

    @classmethod
    @contextmanager
    def create(cls, path: Path) -> Iterator[Self]:
        """A file that takes the place of `path` if the block ends well. The block must `commit`."""
        with atomic_write(path) as stream:
            file = cls(stream)
            yield file
        file.contents.stream = _open_locked(path)

    def is_writable_at(self, path: Path) -> bool:
        """Whether it can be changed, and has not been moved or deleted."""
        stream = self.contents.stream
        try:
            return stream.writable() and os.path.samestat(os.fstat(stream.fileno()), path.stat())
        except OSError:
            return False

    def read_index(self) -> Any:
        """The latest save, with an `Extent` for each that `commit` was given. Raises if anything is damaged."""
        self._pointer = next(filter(_is_whole, map(self._read_pointer, _POINTER_STARTS)), b"")
        if not self._pointer:
            raise ValueError("no pointer is whole")
        _, start, stop, digest = _POINTER.unpack_from(self._pointer)
        text = self.contents.read_at(start, stop - start)
        if hashlib.sha256(text).digest() != digest:
            raise ValueError("the index is damaged")
        # Members may share an extent, which must have one owner.
        extents: dict[str, Extent] = {}

        def revive(fields: dict[str, Any]) -> Any:
            if fields.keys() != {"ranges", "crc32"}:
                return fields
            key = str(fields["ranges"])
            if key not in extents:
                extents[key] = Extent(self.contents, list(map(tuple, fields["ranges"])), fields["crc32"])
            return extents[key]

        index = json.loads(text, object_hook=revive)
        self._saved = [Extent(self.contents, [(start, stop)], zlib.crc32(text)), *extents.values()]
        self.contents.keep(self._saved)
        return index

    def verify(self) -> None:
        """Raises OSError if an extent of the latest save is damaged."""
        for extent in self._saved:
            extent.read()

    def mend(self) -> None:
        """Finish a save that was cut off between its pointers. Do so before anything else is written."""
        for start in _POINTER_STARTS:
            if self._read_pointer(start) != self._pointer:
                self._write_pointer(start, self._pointer)

    def commit(self, index: Mapping[str, Any]) -> None:
        """Make `index` the latest save. It is JSON, but for extents of `contents`."""
        extents: list[Extent] = []

        def describe(extent: Extent) -> dict[str, Any]:
            extents.append(extent)
            return {"ranges": extent.ranges, "crc32": extent.checksum}

        text = json.dumps(index, default=describe, separators=(",", ":")).encode()
        extents.append(self.contents.write(text, is_one_range=True))
        fields = _POINTER.pack(_MAGIC, *extents[-1].ranges[0], hashlib.sha256(text).digest())
        pointer = fields + _CHECKSUM.pack(zlib.crc32(fields))
        self._sync()
        # If a write fails now, either save may be the one that is found.
        self._saved += extents
        for start in _POINTER_STARTS:
            self._write_pointer(start, pointer)
        self._pointer = pointer
        self._saved = extents
        self.contents.shrink()

    def _read_pointer(self, start: int) -> bytes:
        return self.contents.read_at(start, _POINTER.size + _CHECKSUM.size)

    def _write_pointer(self, start: int, pointer: bytes) -> None:
        self.contents.write_at(start, pointer)
        self._sync()

    def _sync(self) -> None:
        self.contents.stream.flush()
        os.fsync(self.contents.stream.fileno())

    def close(self) -> None:
        """Leave the file to other runs. Its extents can be read until one of those changes it."""
        if sys.platform != "win32":
            with suppress(OSError):
                fcntl.flock(self.contents.stream, fcntl.LOCK_UN)


def _is_whole(pointer: bytes) -> bool:
    fields = pointer[: _POINTER.size]
    return fields.startswith(_MAGIC) and pointer[_POINTER.size :] == _CHECKSUM.pack(zlib.crc32(fields))


def _open_locked(path: Path) -> BinaryIO:
    stream = path.open("r+b" if os.access(path, os.W_OK) else "rb", buffering=0)
    try:
        lock(stream)
    except BlockingIOError:
        stream.close()
        raise
    except OSError:
        pass  # Some file systems have no locks.
    return stream
