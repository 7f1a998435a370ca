"""The sink that solvers stream proof steps to. A step is one line: a JSON array that starts with its name."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from typing import Any, Protocol


class Writable(Protocol):
    def write(self, data: bytes, /) -> int: ...


def encode_step(name: str, *arguments: object) -> bytes:
    """One line of a certificate. Fractions become strings, and NumPy values plain ones."""
    return json.dumps([name, *arguments], separators=(",", ":"), default=_plain).encode() + b"\n"


def _plain(value: Any) -> object:
    return str(value) if isinstance(value, Fraction) else value.tolist()


class Proof:
    """An open certificate, after its table."""

    def __init__(self, stream: Writable) -> None:
        self._stream = stream

    def step(self, name: str, *arguments: object) -> None:
        self._stream.write(encode_step(name, *arguments))

    def write(self, lines: bytes) -> None:
        """Add steps that are already encoded."""
        self._stream.write(lines)

    @contextmanager
    def claim(self, kind: str, fields: Mapping[str, object]) -> Iterator[None]:
        """State a claim; the steps written inside the block are its evidence."""
        self.step("claim", kind, dict(fields))
        yield
        self.step("qed")
