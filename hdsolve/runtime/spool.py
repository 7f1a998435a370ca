"""A proof that grows at its end."""

import threading
from collections.abc import Iterable, Iterator

from hdsolve.runtime.pieces import Piece, ProofLostError, current_store

PIECE_BYTES = 2**18


class Spool:
    """Bytes that are gathered into pieces. What is added in one call is never split. Threads may share it.

    Adding never raises, so that a full disk cannot cost the answer. Reading then raises ProofLostError.
    If the spool `is_packed`, it takes bytes that would gain too little from being compressed.

    Attributes:
        text_bytes: at most so much of a certificate comes of it.
    """

    def __init__(self, contents: Iterable[bytes | Piece] = (), *, is_packed: bool = False) -> None:
        self.text_bytes = 0
        self.unstored_text_bytes = 0
        self._is_packed = is_packed
        self._pieces: list[Piece] = []
        self._unstored = bytearray()
        self._lock = threading.Lock()
        self._store = current_store()
        self._store.expect(self)
        self.extend(contents)

    @property
    def is_lost(self) -> bool:
        return any(isinstance(piece.home, ProofLostError) for piece in self.pieces())

    def add(self, data: bytes, text_bytes: int | None = None) -> None:
        """Packed bytes come with the most text that they stand for."""
        if text_bytes is None:
            text_bytes = len(data)
        with self._lock:
            self._unstored += data
            self.unstored_text_bytes += text_bytes
            self.text_bytes += text_bytes
            if len(self._unstored) >= PIECE_BYTES:
                self._end_piece()

    def extend(self, contents: Iterable[bytes | Piece]) -> None:
        """Add bytes, and pieces without copying them. If they come from a proof that is lost, so is this one."""
        try:
            for each in contents:
                if isinstance(each, Piece):
                    self._add_piece(each)
                else:
                    self.add(each)
        except ProofLostError as error:
            self._add_piece(Piece(self._store, ProofLostError(*error.args), 0, is_packed=self._is_packed))

    def _add_piece(self, piece: Piece) -> None:
        with self._lock:
            self._end_piece()
            self._pieces.append(piece)
            self.text_bytes += piece.text_bytes

    def _end_piece(self) -> None:
        if self._unstored:
            packed_text_bytes = self.unstored_text_bytes if self._is_packed else None
            self._pieces.append(self._store.add(bytes(self._unstored), packed_text_bytes))
            self._unstored.clear()
            self.unstored_text_bytes = 0

    def pieces(self) -> list[Piece]:
        """All that was added, in order, for a checkpoint, a certificate or another spool."""
        with self._lock:
            self._end_piece()
            return list(self._pieces)

    def chunks(self) -> Iterator[bytes]:
        """The same, as the bytes that were added."""
        return map(Piece.read, self.pieces())
