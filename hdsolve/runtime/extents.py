"""A file that holds many runs of bytes. Each is written once, and its room is used again when it is let go."""

import errno
import threading
import zlib
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from typing import BinaryIO

Range = tuple[int, int]  # Where some bytes start in a file, and where they stop.


class Extent:
    """Bytes in some ranges of a file. Nothing overwrites them for as long as this object lives."""

    def __init__(self, file: "ExtentFile", ranges: list[Range], checksum: int) -> None:
        self.file = file
        self.ranges = ranges
        self.checksum = checksum

    def __len__(self) -> int:
        return sum(stop - start for start, stop in self.ranges)

    def read(self) -> bytes:
        """Raises OSError if they are not the bytes that were written."""
        data = b"".join(self.file.read_at(start, stop - start) for start, stop in self.ranges)
        if len(data) != len(self) or zlib.crc32(data) != self.checksum:
            raise OSError(errno.EIO, "the file has been changed")
        return data

    def __del__(self) -> None:
        # This may run on any thread at any time, so it takes no lock.
        self.file.released.extend(self.ranges)


class ExtentFile:
    """Extents in a stream, from `start` on. Threads may share it. It is closed once no extent is left."""

    def __init__(self, stream: BinaryIO, start: int = 0) -> None:
        self.stream = stream
        self.released: deque[Range] = deque()
        self._lock = threading.RLock()
        self._holes: list[Range] = []
        self._end = start

    def keep(self, extents: Iterable[Extent]) -> None:
        """Take note of all the extents that the stream already has. What lies between them is free."""
        for start, stop in sorted(each for extent in extents for each in extent.ranges):
            if start > self._end:
                self._holes.append((self._end, start))
            self._end = stop

    def write(self, data: bytes, *, is_one_range: bool = False) -> Extent:
        """Raises OSError if there is no room."""
        with self._lock:
            extent = Extent(self, self._allocate(len(data), is_one_range), zlib.crc32(data))
        rest = memoryview(data)
        for start, stop in extent.ranges:
            self.write_at(start, rest[: stop - start])
            rest = rest[stop - start :]
        return extent

    def write_at(self, start: int, data: bytes | memoryview) -> None:
        rest = memoryview(data)
        with self._lock:
            self.stream.seek(start)
            while rest:
                rest = rest[self.stream.write(rest) :]

    def read_at(self, start: int, size: int) -> bytes:
        """Fewer bytes come back only at the end of the file."""
        parts = []
        with self._lock:
            self.stream.seek(start)
            while size > 0 and (part := self.stream.read(size)):
                parts.append(part)
                size -= len(part)
        return b"".join(parts)

    def shrink(self) -> None:
        """Give the room after the last extent back to the disk."""
        with self._lock:
            self._take_released()
            self.stream.truncate(self._end)

    def _allocate(self, size: int, is_one_range: bool) -> list[Range]:
        """Fill the holes first, so that the file is never larger than what it once held at one time."""
        self._take_released()
        ranges = []
        holes = []
        for start, stop in self._holes:
            taken = min(size, stop - start)
            if is_one_range and taken < size:
                taken = 0
            if taken > 0:
                ranges.append((start, start + taken))
            if start + taken < stop:
                holes.append((start + taken, stop))
            size -= taken
        self._holes = holes
        if size > 0:
            ranges.append((self._end, self._end + size))
            self._end += size
        return ranges

    def _take_released(self) -> None:
        if not self.released:
            return
        released = [self.released.popleft() for _ in range(len(self.released))]
        holes: list[Range] = []
        for start, stop in sorted(self._holes + released):
            if holes and holes[-1][1] == start:
                holes[-1] = (holes[-1][0], stop)
            else:
                holes.append((start, stop))
        if holes[-1][1] == self._end:
            self._end, _ = holes.pop()
        self._holes = holes

    def __del__(self) -> None:
        with suppress(OSError):
            self.stream.close()
