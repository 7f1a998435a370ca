"""The sink that solvers write proof steps to. A step is one line: a JSON array that starts with its name."""

import json
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from typing import Any, Protocol

from hdsolve.runtime.files import PathLike
from hdsolve.runtime.pieces import GZIP_LEVEL, GZIP_WINDOW, Piece

# A smaller piece is compressed much better together with its neighbours.
_LEAST_COPIED_BYTES = 2**14


def encode_step(name: str, *arguments: object) -> bytes:
    """One line of a certificate. Fractions become strings, and NumPy values plain ones."""
    return _ENCODER.encode([name, *arguments]).encode() + b"\n"


def _plain(value: Any) -> object:
    return str(value) if isinstance(value, Fraction) else value.tolist()


_ENCODER = json.JSONEncoder(separators=(",", ":"), default=_plain)


def is_gzipped(certificate: PathLike) -> bool:
    return str(certificate).endswith(".gz")


class ProofFile(Protocol):
    """Where a proof goes: an `OutputFile`, or a report's certificate, which may end up inside the page."""

    path: PathLike

    def write(self, data: bytes, /) -> int: ...

    def give_up(self, failure: str) -> None: ...


class Proof:
    """An open certificate, gzipped if its name ends in .gz. A fault in writing is kept by its file, and not raised."""

    def __init__(self, file: ProofFile) -> None:
        self._file = file
        self.is_gzipped = is_gzipped(file.path)
        self._member: zlib._Compress | None = None

    def step(self, name: str, *arguments: object) -> None:
        self.write(encode_step(name, *arguments))

    def write(self, lines: bytes) -> None:
        """Add steps that are already encoded."""
        if self.is_gzipped:
            self._member = self._member or zlib.compressobj(GZIP_LEVEL, wbits=GZIP_WINDOW)
            lines = self._member.compress(lines)
        self._file.write(lines)

    def write_all(self, contents: Iterable[bytes | Piece]) -> None:
        """Raises ProofLostError. A gzip file is any number of members, so a piece goes into one as it is."""
        for each in contents:
            if not isinstance(each, Piece):
                self.write(each)
            elif self.is_gzipped and each.text_bytes >= _LEAST_COPIED_BYTES:
                self._end_member()
                self._file.write(each.stored())
            else:
                self.write(each.read())

    def _end_member(self) -> None:
        if self._member is not None:
            self._file.write(self._member.flush())
            self._member = None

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
        self._end_member()
