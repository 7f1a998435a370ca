"""Lines of proof that wait for their claim, which cannot be stated before the search ends."""

import logging
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

IN_MEMORY_BYTES = 2**24
_CHUNK_BYTES = 2**24


class ProofLostError(Exception):
    """The temporary folder could not hold a proof. The bounds are still proved, but cannot be certified."""


class Span(NamedTuple):
    """Where some lines stand in a spool."""

    start: int
    size: int


class Spool:
    """Bytes in memory, or in the temporary folder once they are many. Threads may share it.

    Adding never raises, so that a full disk cannot stop a search. Reading then raises ProofLostError.
    """

    def __init__(self, chunks: Iterable[bytes] = ()) -> None:
        self._file = tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
        self._lock = threading.Lock()
        self._size = 0
        self._loss: str | None = None
        for chunk in chunks:
            self.add(chunk)

    @property
    def is_lost(self) -> bool:
        return self._loss is not None

    def add(self, lines: bytes) -> Span:
        with self._lock:
            span = Span(self._size, len(lines))
            self._size += len(lines)
            if lines and self._loss is None:
                try:
                    self._file.seek(span.start)
                    self._file.write(lines)
                    self._file.flush()
                except OSError as error:
                    self._lose(error)
        return span

    def _lose(self, error: OSError) -> None:
        self._loss = (
            f"the temporary folder {tempfile.tempdir} could not hold the proof ({error.strerror}); "
            "set TMPDIR to a folder with more room"
        )
        logging.getLogger("hdsolve").warning(f"The search goes on, but {self._loss}.")
        self.close()

    def read(self, span: Span) -> bytes:
        with self._lock:
            if self._loss is not None:
                raise ProofLostError(self._loss)
            self._file.seek(span.start)
            return self._file.read(span.size)

    def chunks(self) -> Iterator[bytes]:
        """All that was added, in order."""
        for start in range(0, self._size, _CHUNK_BYTES):
            yield self.read(Span(start, _CHUNK_BYTES))

    def close(self) -> None:
        with suppress(OSError):
            self._file.close()

    def __del__(self) -> None:
        self.close()
