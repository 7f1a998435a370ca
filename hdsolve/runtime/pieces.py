"""Where proofs wait for their claims, which cannot be stated before the search ends.

A proof is a list of pieces. Each is compressed once and written at most once: into the checkpoint if the run has
one, and otherwise into the temporary folder. Whatever holds the piece later only points to it.
"""

import logging
import tempfile
import threading
import zlib
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from operator import add, sub
from typing import NamedTuple, Protocol
from weakref import WeakSet

from hdsolve.runtime.extents import Extent, ExtentFile

IN_MEMORY_BYTES = 2**24
# What no disk takes stays in memory, up to so much more, while the search stops.
SPARE_MEMORY_BYTES = 2**28
GZIP_LEVEL = 1
GZIP_WINDOW = 16 + zlib.MAX_WBITS
# A smaller piece is compressed sooner than it is handed to a thread.
_LEAST_HANDED_BYTES = 2**14
_MOST_WAITING_PIECES = 16
# Steps are digits and commas, which take under four bits each.
_LEAST_GZIP_RATIO = 2


class ProofLostError(Exception):
    """No disk could hold a proof. The bounds are still proved, but cannot be certified."""


class Footprint(NamedTuple):
    """The bytes of some proof: as it is stored, the part of that in no file yet, and at most in a certificate."""

    stored: int = 0
    unwritten: int = 0
    as_text: int = 0
    as_gzip: int = 0


class HoldsProof(Protocol):
    @property
    def unstored_text_bytes(self) -> int:
        """At most so much text may come of what it holds, and has put in no piece."""


class Piece:
    """Some proof that never changes: a gzip member, or bytes that their maker has packed already.

    Attributes:
        text_bytes: at most so much of a certificate comes of it.
    """

    def __init__(
        self, store: "PieceStore", home: bytes | Extent | ProofLostError, text_bytes: int, *, is_packed: bool
    ) -> None:
        self.text_bytes = text_bytes
        self.is_packed = is_packed
        self.storing: Future[None] | None = None
        self._store = store
        self._footprint = Footprint()
        self.move(home)

    @property
    def home(self) -> bytes | Extent | ProofLostError:
        """Its bytes in memory, their place in a file, or why they are gone."""
        if (storing := self.storing) is not None:
            storing.result()
            self.storing = None
        return self._home

    def move(self, home: bytes | Extent | ProofLostError) -> None:
        self._home = home
        size = 0 if isinstance(home, ProofLostError) else len(home)
        footprint = Footprint(
            stored=size,
            unwritten=size if isinstance(home, bytes) else 0,
            as_text=self.text_bytes,
            as_gzip=self.text_bytes // _LEAST_GZIP_RATIO if self.is_packed else size,
        )
        self._store.recount(self._footprint, footprint)
        self._footprint = footprint

    def stored(self) -> bytes:
        """Its bytes as they are stored. Raises ProofLostError."""
        home = self.home
        if isinstance(home, ProofLostError):
            raise ProofLostError(*home.args)
        if isinstance(home, bytes):
            return home
        try:
            return home.read()
        except OSError as error:
            raise ProofLostError(f"the proof cannot be read back ({error.strerror})") from error

    def read(self) -> bytes:
        """The bytes that it was made of. Raises ProofLostError."""
        return self.stored() if self.is_packed else zlib.decompress(self.stored(), GZIP_WINDOW)

    def __del__(self) -> None:
        self._store.recount(self._footprint, Footprint())


class PieceStore:
    """The pieces of one run. Threads may share it, and making a piece never raises.

    Attributes:
        checkpoint_file: where pieces go once they are too many for memory, if not to the temporary folder.
        refusal: the latest error in writing one.
        has_lost: whether a piece could be kept nowhere.
    """

    def __init__(self) -> None:
        self.checkpoint_file: ExtentFile | None = None
        self.refusal: OSError | None = None
        self.has_lost = False
        self._temporary_file: ExtentFile | None = None
        self._footprint = Footprint()
        self._holders: WeakSet[HoldsProof] = WeakSet()
        self._changes: deque[tuple[Footprint, Footprint]] = deque()
        self._lock = threading.Lock()
        self._thread = ThreadPoolExecutor(1, "hdsolve-proof")
        self._free_places = threading.Semaphore(_MOST_WAITING_PIECES)

    def add(self, data: bytes, packed_text_bytes: int | None = None) -> Piece:
        """A piece of text, or of packed bytes that stand for at most so much text.

        A thread compresses and writes it. If that one falls behind, the callers share the work.
        """
        is_packed = packed_text_bytes is not None
        text_bytes = len(data) if packed_text_bytes is None else packed_text_bytes
        piece = Piece(self, b"", text_bytes, is_packed=is_packed)
        if len(data) >= _LEAST_HANDED_BYTES and self._free_places.acquire(blocking=False):
            piece.storing = self._thread.submit(self._store_in_turn, piece, data)
        else:
            self._store(piece, data)
        return piece

    def _store_in_turn(self, piece: Piece, data: bytes) -> None:
        try:
            self._store(piece, data)
        finally:
            self._free_places.release()

    def _store(self, piece: Piece, data: bytes) -> None:
        if not piece.is_packed:
            data = zlib.compress(data, GZIP_LEVEL, GZIP_WINDOW)
        in_memory = self._counted().unwritten + len(data)
        if in_memory <= IN_MEMORY_BYTES:
            piece.move(data)
            return
        try:
            piece.move(self._file().write(data))
        except OSError as error:
            self.refusal = error
            piece.move(data if in_memory <= IN_MEMORY_BYTES + SPARE_MEMORY_BYTES else self._loss(error))

    def _file(self) -> ExtentFile:
        if (file := self.checkpoint_file) is not None:
            return file
        with self._lock:
            if self._temporary_file is None:
                self._temporary_file = ExtentFile(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
            return self._temporary_file

    def _loss(self, error: OSError) -> ProofLostError:
        loss = f"the checkpoint's disk could not hold the proof ({error.strerror})"
        if self.checkpoint_file is None:
            loss = (
                f"the temporary folder {tempfile.tempdir} could not hold the proof ({error.strerror}); "
                "set TMPDIR to a folder with more room"
            )
        if not self.has_lost:
            logging.getLogger("hdsolve").warning(f"The search goes on, but {loss}.")
        self.has_lost = True
        return ProofLostError(loss)

    @property
    def needs_temporary_folder(self) -> bool:
        """Whether pieces go there, or soon will."""
        is_many = self._temporary_file is not None or 2 * self._counted().unwritten > IN_MEMORY_BYTES
        return is_many and self.checkpoint_file is None

    def expect(self, holder: HoldsProof) -> None:
        """Count what something holds as proof too, for as long as it lives."""
        with self._lock:
            self._holders.add(holder)

    def recount(self, before: Footprint, after: Footprint) -> None:
        """Note a piece's change. It may be collected on any thread at any time, so this takes no lock."""
        self._changes.append((before, after))

    def _counted(self) -> Footprint:
        with self._lock:
            while self._changes:
                before, after = self._changes.popleft()
                self._footprint = Footprint(*map(add, self._footprint, map(sub, after, before)))
            return self._footprint

    def footprint(self) -> Footprint:
        """That of all the pieces that are alive, and of those that their holders may yet make."""
        with self._lock:
            text_bytes = sum(holder.unstored_text_bytes for holder in self._holders)
        gzipped = text_bytes // _LEAST_GZIP_RATIO
        expected = Footprint(stored=gzipped, unwritten=gzipped, as_text=text_bytes, as_gzip=gzipped)
        return Footprint(*map(add, self._counted(), expected))


_STORE: ContextVar[PieceStore | None] = ContextVar("piece_store", default=None)


@contextmanager
def shared_store() -> Iterator[PieceStore]:
    """One store for all the proofs that are begun inside the block."""
    store = PieceStore()
    token = _STORE.set(store)
    try:
        yield store
    finally:
        _STORE.reset(token)


def current_store() -> PieceStore:
    """The run's store. Outside a run, each proof gets one of its own."""
    return _STORE.get() or PieceStore()
