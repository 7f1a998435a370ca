"""Checkpoints: a long run's state, in one file.

Its index has the question, the solver's state and the members. `proof/NAME` holds the proof so far, and `cache/NAME`
whatever only saves time. A cache is read only by the very code that wrote it, so kernels may change its layout freely.
Version 1 is a zip, with the index in `checkpoint.json` and the proof in members `NAME/N`. Its cache is not read at all.
"""

import hashlib
import json
import logging
import time
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hdsolve._jit.sources import package_digest
from hdsolve.model.errors import InputError, option
from hdsolve.model.table import Table
from hdsolve.runtime.checkpoint_file import CheckpointFile
from hdsolve.runtime.extents import Extent
from hdsolve.runtime.files import BadPathError, PathLike, WriteError, write_failure
from hdsolve.runtime.pieces import Piece, ProofLostError, current_store

FORMAT = "hdsolve-checkpoint"
VERSION = 2
SAVE_SECONDS = 30.0

_ZIP_MAGIC = b"PK"
_ZIPPED_INDEX = "checkpoint.json"
_UNREADABLE = (OSError, EOFError, zipfile.BadZipFile, zlib.error, RuntimeError, ProofLostError)
_MISSHAPEN = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError)


@dataclass(frozen=True, kw_only=True)
class Snapshot:
    """What a solver saves. `state` is JSON, and with `proofs` it must be enough to give the same bounds.

    A piece that the file holds already is not written again.
    """

    state: Mapping[str, Any]
    proofs: Mapping[str, Iterable[Piece]] = field(default_factory=dict)
    caches: Mapping[str, Iterable[bytes | Piece]] = field(default_factory=dict)


class Saved:
    """A snapshot as it is read back. Each piece, and each chunk of bytes, comes back as it was given."""

    def __init__(self, index: Mapping[str, Any]) -> None:
        self.version: int = index["version"]
        self.state: Mapping[str, Any] = index["state"]
        self._members = index.get("members", {})
        self._is_our_cache = self.version == VERSION and index["code"] == package_digest()

    def proof(self, name: str) -> Iterator[Piece]:
        return self._pieces(f"proof/{name}")

    def cached_pieces(self, name: str) -> Iterator[Piece]:
        """Nothing, if other code saved it."""
        return self._pieces(f"cache/{name}") if self._is_our_cache else iter(())

    def cache(self, name: str) -> Iterator[bytes]:
        return map(Piece.read, self.cached_pieces(name))

    def _pieces(self, member: str) -> Iterator[Piece]:
        store = current_store()
        for part in self._members.get(member, ()):
            yield Piece(store, part["extent"], part["text_bytes"], is_packed=part["is_packed"])


class _SavedInZip(Saved):
    def __init__(self, index: Mapping[str, Any], archive: zipfile.ZipFile) -> None:
        super().__init__(index)
        self._archive = archive

    def proof(self, name: str) -> Iterator[Piece]:
        store = current_store()
        for member in self._archive.namelist():
            if member.startswith(f"{name}/"):
                yield store.add(self._archive.read(member))


class Checkpoint:
    """The checkpoint of one run: a table, and the options that decide its answer.

    From the first save until `close`, the run's pieces of proof go straight into the file.
    `failure` says why the latest save did not succeed. The file then holds the save before.
    """

    def __init__(self, path: PathLike, table: Table, question: Mapping[str, object]) -> None:
        self.failure: str | None = None
        self._path = Path(path)
        self._table = _table_digest(table)
        self._question = json.loads(json.dumps(dict(question), default=str))
        self._saved_at: float | None = None
        self._file: CheckpointFile | None = None

    def restore(self, resume: Callable[[Saved], None]) -> bool:
        """Hand what is saved to `resume`; return False if the run is new.

        A file for another run is refused. So is one whose content makes `resume` raise.
        """
        if not self._path.exists():
            return False
        try:
            with self._path.open("rb") as stream:
                is_zip = stream.read(len(_ZIP_MAGIC)) == _ZIP_MAGIC
            if is_zip:
                with zipfile.ZipFile(self._path) as archive:
                    resume(self._read_zip(archive))
            else:
                resume(self._read())
        except InputError:
            raise
        except BlockingIOError as error:
            raise self._refusal("is in use by another run") from error
        except _UNREADABLE + _MISSHAPEN as error:
            raise self._refusal("is not a checkpoint, or is damaged") from error
        return True

    def _read(self) -> Saved:
        self._file = CheckpointFile.open(self._path)
        index = self._file.read_index()
        self._check(index, VERSION)
        # Kernels and bounds trust a checkpoint, so no part may have been edited.
        self._file.verify()
        return Saved(index)

    def _read_zip(self, archive: zipfile.ZipFile) -> Saved:
        if any(member.compress_type != zipfile.ZIP_STORED for member in archive.infolist()):
            raise ValueError("repacked")
        index = json.loads(archive.read(_ZIPPED_INDEX))
        self._check(index, version=1)
        if archive.comment != _seal(archive):
            raise ValueError("edited")
        return _SavedInZip(index, archive)

    def _check(self, index: Mapping[str, Any], version: int) -> None:
        if index["format"] != FORMAT:
            raise ValueError(index["format"])
        if index["version"] not in range(1, VERSION + 1):
            raise self._refusal(f"has format version {index['version']!r}, which needs a newer hdsolve")
        if index["version"] != version:
            raise ValueError("the version is not that of the file's layout")
        if index["table"] != self._table:
            raise self._refusal("is a checkpoint for another table")
        for name in {**self._question, **index["options"]}:
            theirs = index["options"].get(name)
            ours = self._question.get(name)
            if theirs != ours:
                raise self._refusal(f"is a checkpoint for {name} = {theirs!s:.40}, not {ours!s:.40}")

    def _refusal(self, reason: str) -> InputError:
        return InputError(
            f"{self._path} {reason}; it is untouched. Give another file to {option('checkpoint')}"
        )

    def due(self) -> bool:
        """Whether it is time to save again."""
        return self._saved_at is None or time.monotonic() - self._saved_at >= SAVE_SECONDS

    def save(self, snapshot: Snapshot) -> None:
        """Only a path that is bad from the start raises; any other fault sets `failure`."""
        try:
            self._write(snapshot)
        except ProofLostError as error:
            self._note_failure(f"cannot write {self._path}: {error}")
        except OSError as error:
            self._note_failure(str(write_failure(self._path, error, "it holds the last save")))
        except WriteError as error:
            if isinstance(error, BadPathError) and self._saved_at is None:
                raise
            self._note_failure(str(error))
        else:
            self.failure = None
        self._saved_at = time.monotonic()

    def _note_failure(self, failure: str) -> None:
        if self.failure is None:
            logging.getLogger("hdsolve").warning(f"The checkpoint was not saved: {failure}.")
        self.failure = failure

    def _write(self, snapshot: Snapshot) -> None:
        file = self._file
        if file is not None and file.is_writable_at(self._path):
            file.mend()
            extents = self._commit(file, snapshot)
        else:
            with CheckpointFile.create(self._path) as file:
                extents = self._commit(file, snapshot)
            self._file = file
        for piece, extent in extents.items():
            piece.move(extent)
        current_store().checkpoint_file = file.contents

    def _commit(self, file: CheckpointFile, snapshot: Snapshot) -> dict[Piece, Extent]:
        """Return the extents of the pieces that were not in the file before."""
        extents: dict[Piece, Extent] = {}

        def write_part(part: bytes | Piece) -> dict[str, object]:
            if not isinstance(part, Piece):
                return {"extent": file.contents.write(part), "text_bytes": 0, "is_packed": True}
            extent = extents.get(part, part.home)
            if not (isinstance(extent, Extent) and extent.file is file.contents):
                extent = file.contents.write(part.stored())
                extents[part] = extent
            return {"extent": extent, "text_bytes": part.text_bytes, "is_packed": part.is_packed}

        members = {f"proof/{name}": list(map(write_part, parts)) for name, parts in snapshot.proofs.items()}
        members |= {f"cache/{name}": list(map(write_part, parts)) for name, parts in snapshot.caches.items()}
        file.commit(
            {
                "format": FORMAT,
                "version": VERSION,
                "code": package_digest(),
                "table": self._table,
                "options": self._question,
                "state": snapshot.state,
                "members": members,
            }
        )
        return extents

    def close(self) -> None:
        """Leave the file to other runs."""
        current_store().checkpoint_file = None
        if self._file is not None:
            self._file.close()
            self._file = None


def _table_digest(table: Table) -> str:
    digest = hashlib.sha256(repr((table.shape, table.values, table.labels)).encode())
    if table._sets:
        digest.update(repr(table._sets).encode())
    digest.update(table.codes.astype(f"<u{table.codes.itemsize}", copy=False).data)
    return digest.hexdigest()


def _seal(archive: zipfile.ZipFile) -> bytes:
    """A digest of the members' names and checksums, which a zip has as its comment."""
    members = [(member.filename, member.file_size, member.CRC) for member in archive.infolist()]
    return hashlib.sha256(repr(members).encode()).hexdigest().encode()
