"""The sink that solvers write proof steps to. A step is one line: a JSON array that starts with its name."""

import gzip
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from typing import Any, Protocol

from hdsolve.runtime.files import PathLike


def encode_step(name: str, *arguments: object) -> bytes:
    """One line of a certificate. Fractions become strings, and NumPy values plain ones."""
    return _ENCODER.encode([name, *arguments]).encode() + b"\n"


def _plain(value: Any) -> object:
    return str(value) if isinstance(value, Fraction) else value.tolist()


_ENCODER = json.JSONEncoder(separators=(",", ":"), default=_plain)


class ProofFile(Protocol):
    """Where a proof goes: an `OutputFile`, or a report's certificate, which may end up inside the page."""

    path: PathLike

    def write(self, data: bytes, /) -> int: ...

    def flush(self) -> None: ...

    def give_up(self, failure: str) -> None: ...


class Proof:
    """An open certificate, gzipped if its name ends in .gz. Writing to it never raises."""

    def __init__(self, file: ProofFile) -> None:
        self._file = file
        self._gzip = None
        if str(file.path).endswith(".gz"):
            self._gzip = gzip.GzipFile(filename="", mode="wb", compresslevel=1, fileobj=file, mtime=0)

    def step(self, name: str, *arguments: object) -> None:
        self.write(encode_step(name, *arguments))

    def write(self, lines: bytes) -> None:
        """Add steps that are already encoded."""
        (self._gzip or self._file).write(lines)

    def write_all(self, chunks: Iterable[bytes]) -> None:
        for chunk in chunks:
            self.write(chunk)

    @contextmanager
    def claim(self, kind: str, fields: Mapping[str, object]) -> Iterator[None]:
        """State a claim; the steps written inside the block are its evidence."""
        self.step("claim", kind, dict(fields))
        yield
        self.step("qed")

    def give_up(self, reason: str) -> None:
        """Write no certificate after all."""
        self._file.give_up(f"cannot write {self._file.path}: {reason}")

    def end(self) -> None:
        self.step("end")
        if self._gzip is not None:
            self._gzip.close()
