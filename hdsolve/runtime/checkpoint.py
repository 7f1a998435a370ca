"""Checkpoints: a long run's state, as an uncompressed zip.

`checkpoint.json` has the question and the solver's state. The members `proof/NAME/N` hold the proof so far, and
`cache/NAME/N` whatever only saves time. A cache is read only by the very code that wrote it, so kernels may
change its layout freely. In version 1 the proof's members were `NAME/N`, and the cache is not read at all.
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
from hdsolve.runtime.files import BadPathError, PathLike, WriteError, atomic_write
from hdsolve.runtime.spool import ProofLostError

FORMAT = "hdsolve-checkpoint"
VERSION = 2
SAVE_SECONDS = 30.0

_HEAD = "checkpoint.json"
_UNREADABLE = (OSError, EOFError, zipfile.BadZipFile, zlib.error, RuntimeError)
_MISSHAPEN = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError)


@dataclass(frozen=True, kw_only=True)
class Snapshot:
    """What a solver saves. `state` is JSON, and with `proofs` it must be enough to give the same bounds."""

    state: Mapping[str, Any]
    proofs: Mapping[str, Iterable[bytes]] = field(default_factory=dict)
    caches: Mapping[str, Iterable[bytes]] = field(default_factory=dict)


class Saved:
    """A snapshot as it is read back. Each chunk comes back as it was given."""

    def __init__(self, head: Mapping[str, Any], archive: zipfile.ZipFile) -> None:
        self.version: int = head["version"]
        self.state: Mapping[str, Any] = head["state"]
        self._archive = archive
        self._is_our_cache = head.get("code") == package_digest()

    def proof(self, name: str) -> Iterator[bytes]:
        return self._chunks(name if self.version == 1 else f"proof/{name}")

    def cache(self, name: str) -> Iterator[bytes]:
        """Nothing, if other code saved it."""
        return self._chunks(f"cache/{name}") if self._is_our_cache else iter(())

    def _chunks(self, folder: str) -> Iterator[bytes]:
        for member in self._archive.namelist():
            if member.startswith(f"{folder}/"):
                yield self._archive.read(member)


class Checkpoint:
    """The checkpoint of one run: a table, and the options that decide its answer.

    `failure` says why the latest save did not succeed. The file then holds the save before.
    """

    def __init__(self, path: PathLike, table: Table, question: Mapping[str, object]) -> None:
        self.failure: str | None = None
        self._path = Path(path)
        self._table = _table_digest(table)
        self._question = json.loads(json.dumps(dict(question), default=str))
        self._saved_at: float | None = None

    def restore(self, resume: Callable[[Saved], None]) -> bool:
        """Hand what is saved to `resume`; return False if the run is new.

        A file for another run is refused. So is one whose content makes `resume` raise.
        """
        if not self._path.exists():
            return False
        try:
            with zipfile.ZipFile(self._path) as archive:
                resume(Saved(self._checked_head(archive), archive))
        except InputError:
            raise
        except _UNREADABLE + _MISSHAPEN as error:
            raise self._refusal("is not a checkpoint, or is damaged") from error
        return True

    def _checked_head(self, archive: zipfile.ZipFile) -> Any:
        if any(member.compress_type != zipfile.ZIP_STORED for member in archive.infolist()):
            raise ValueError("repacked")
        head = json.loads(archive.read(_HEAD))
        if head["format"] != FORMAT:
            raise ValueError(head["format"])
        if head["version"] not in range(1, VERSION + 1):
            raise self._refusal(f"has format version {head['version']!r}, which needs a newer hdsolve")
        if head["table"] != self._table:
            raise self._refusal("is a checkpoint for another table")
        for name in {**self._question, **head["options"]}:
            theirs = head["options"].get(name)
            ours = self._question.get(name)
            if theirs != ours:
                raise self._refusal(f"is a checkpoint for {name} = {theirs!s:.40}, not {ours!s:.40}")
        if archive.comment != _seal(archive):
            raise ValueError("edited")
        return head

    def _refusal(self, reason: str) -> InputError:
        return InputError(
            f"{self._path} {reason}; it is untouched. Give another file to {option('checkpoint')}"
        )

    def due(self) -> bool:
        """Whether it is time to save again."""
        return self._saved_at is None or time.monotonic() - self._saved_at >= SAVE_SECONDS

    def save(self, snapshot: Snapshot) -> None:
        """Replace the file. Only a path that is bad from the start raises; any other fault sets `failure`."""
        try:
            self._write(snapshot)
        except ProofLostError as error:
            self._note_failure(f"cannot write {self._path}: {error}")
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
        head = {
            "format": FORMAT,
            "version": VERSION,
            "code": package_digest(),
            "table": self._table,
            "options": self._question,
            "state": snapshot.state,
        }
        with atomic_write(self._path) as stream, zipfile.ZipFile(stream, "w") as archive:
            archive.writestr(_HEAD, json.dumps(head))
            for kind, named_chunks in (("proof", snapshot.proofs), ("cache", snapshot.caches)):
                for name, chunks in named_chunks.items():
                    for number, chunk in enumerate(chunks):
                        archive.writestr(f"{kind}/{name}/{number}", chunk)
            archive.comment = _seal(archive)


def _table_digest(table: Table) -> str:
    digest = hashlib.sha256(repr((table.shape, table.values, table.labels)).encode())
    if table._sets:
        digest.update(repr(table._sets).encode())
    digest.update(table.codes.astype(f"<u{table.codes.itemsize}", copy=False).data)
    return digest.hexdigest()


def _seal(archive: zipfile.ZipFile) -> bytes:
    """A digest of the members' names and checksums. Kernels and bounds trust a checkpoint, so none may be edited."""
    members = [(member.filename, member.file_size, member.CRC) for member in archive.infolist()]
    return hashlib.sha256(repr(members).encode()).hexdigest().encode()
