"""The standard streams of the process, set up so that no state of theirs can stop the work."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from hdsolve.cli.stand_ins import STAND_INS

_LAST_STANDARD_DESCRIPTOR = 2


class StandardOutputError(Exception):
    """Standard output has a reader, or is a file, but did not take all that was written."""


class _LossyFile(io.RawIOBase):
    """A file that drops what it cannot write. Notes are not worth a run, whichever library prints them."""

    def __init__(self, file: io.RawIOBase) -> None:
        self._file = file

    def write(self, data: Any, /) -> int:
        with suppress(OSError):
            if written := self._file.write(data):
                return written
        return len(data)

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return self._file.isatty()

    def fileno(self) -> int:
        return self._file.fileno()


def prepare() -> None:
    """Replace standard output and standard error. One that is closed leads to the null device."""
    _fill_closed_descriptors()
    output = _file_under(sys.stdout, descriptor=1)
    notes = _LossyFile(_file_under(sys.stderr, descriptor=2))
    sys.stdout = _text_stream(output, _encoding_of(sys.stdout), line_buffering=output.isatty())
    sys.stderr = _text_stream(notes, _encoding_of(sys.stderr), line_buffering=True)


def _fill_closed_descriptors() -> None:
    """Else the next file opened would get a standard stream's number, and with it what a C library prints."""
    descriptor = os.open(os.devnull, os.O_RDWR)
    while descriptor <= _LAST_STANDARD_DESCRIPTOR:
        os.set_inheritable(descriptor, True)
        descriptor = os.open(os.devnull, os.O_RDWR)
    os.close(descriptor)


def _file_under(stream: Any, descriptor: int) -> io.RawIOBase:
    if stream is None:
        return io.FileIO(descriptor, "w", closefd=False)
    # Under `python -u` the buffer is the file itself.
    file: io.RawIOBase = getattr(stream.buffer, "raw", stream.buffer)
    return file


def _encoding_of(stream: Any) -> str:
    """UTF-8, unless the user has named an encoding or a terminal has its own."""
    named_encoding = os.environ.get("PYTHONIOENCODING", "").partition(":")[0]
    if stream is not None and (named_encoding or stream.isatty()):
        return str(stream.encoding)
    return "utf-8"


def _text_stream(file: io.RawIOBase, encoding: str, line_buffering: bool) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BufferedWriter(file), encoding, STAND_INS, line_buffering=line_buffering)


@contextmanager
def writing_output() -> Iterator[None]:
    """A block that only prints. It ends early and quietly if the reader has left, as `head` does."""
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except OSError as error:
        _drop_output()
        if not _is_broken_pipe(error):
            raise StandardOutputError(f"cannot write standard output: {error.strerror or error}") from error


def _is_broken_pipe(error: OSError) -> bool:
    if sys.platform == "win32" and error.errno == errno.EINVAL:
        return True
    return isinstance(error, BrokenPipeError)


def _drop_output() -> None:
    """Python flushes standard output once more as it exits, which would fail again."""
    with suppress(OSError), open(os.devnull, "wb") as null_device:  # noqa: PTH123
        os.dup2(null_device.fileno(), sys.stdout.fileno())
