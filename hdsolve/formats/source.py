"""Opening a user's file, and turning its bytes into lines."""

import io
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, cast

from hdsolve.model.errors import InputError, option
from hdsolve.model.exact import brief
from hdsolve.model.limits import MAX_LINE

# So much of a file's start can be looked at before it is read, even from a pipe.
HEAD_BYTES = 2**18


class Source(NamedTuple):
    """An open file, and its name in messages."""

    name: str
    stream: io.BufferedReader

    def starts_with(self, *marks: bytes) -> bool:
        return self.stream.peek(64).startswith(marks)

    def read(self, most: int) -> bytes:
        """Up to `most` bytes, taking memory only for those that are there."""
        data = io.BytesIO()
        while chunk := self.stream.read(min(2**20, most - data.tell())):
            data.write(chunk)
        return data.getvalue()

    def text(self, encoding: str | None, most: int) -> str:
        whole = io.StringIO()
        for line in self.lines(encoding, most):
            whole.write(line)
            if whole.tell() > most:
                raise InputError(f"{self.name} is past the limit of {most:,} characters; save it as CSV")
        return whole.getvalue()

    def lines(self, encoding: str | None, longest: int = MAX_LINE) -> Iterator[str]:
        """The lines, with every kind of line ending as a newline."""
        try:
            text = io.TextIOWrapper(self.stream, encoding or json.detect_encoding(self.stream.peek(4)))
        except (LookupError, TypeError, ValueError):
            raise InputError(
                f"{option('encoding')} is {brief(encoding)}; give one such as utf-8, utf-16 or cp1252"
            ) from None
        try:
            for number, line in enumerate(iter(lambda: text.readline(longest + 1), ""), 1):
                if "\0" in line:
                    raise InputError(
                        f"{self.name}, line {number} holds a NUL character, so it is not {text.encoding} text; "
                        f"remove it, or name the encoding, such as {option('encoding', 'utf-16-le')}"
                    )
                if len(line) > longest:
                    raise InputError(
                        f"{self.name}, line {number} is past the limit of {longest:,} characters"
                    )
                yield line.removeprefix("\ufeff") or "\n"
        except UnicodeError:
            raise InputError(
                f"{self.name} is not {text.encoding} text; name its encoding, "
                f"such as {option('encoding', 'cp1252')}, or save it as UTF-8"
            ) from None
        finally:
            if not text.closed:
                text.detach()


@contextmanager
def open_source(path: object) -> Iterator[Source]:
    """A file, or standard input for `-`."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"{brief(path)} is not a file's name; give a path, or `-` for standard input")
    if path == "-":
        if sys.stdin is None:
            raise InputError("standard input is closed; give a file's name")
        stream: io.BufferedReader = io.BufferedReader(cast("Any", sys.stdin.buffer), HEAD_BYTES)
        try:
            yield Source("standard input", stream)
        finally:
            stream.detach()
        return
    try:
        stream = io.BufferedReader(cast("Any", Path(path).expanduser().open("rb")), HEAD_BYTES)
    except (OSError, ValueError, RuntimeError) as error:
        reason = getattr(error, "strerror", None) or "it is not a valid name"
        raise InputError(f"cannot read {os.fspath(path)[:200]!r}: {reason}; check the path") from None
    with stream:
        yield Source(os.fspath(path), stream)


def resolved(path: object) -> str | None:
    """One spelling for all the names of a file; None for what is no file's name."""
    if not isinstance(path, str | os.PathLike):
        return None
    try:
        file = Path(path).expanduser()
        return str(file.resolve()) if file.is_file() else None
    except (OSError, ValueError, RuntimeError):
        return None
