"""Checkpoints: a long run's state, as a versioned zip of one JSON object and named blobs."""

import hashlib
import json
import time
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hdsolve.errors import InputError
from hdsolve.files import PathLike, atomic_write
from hdsolve.table import Table

FORMAT = "hdsolve-checkpoint"
VERSION = 1
SAVE_SECONDS = 30.0
_HEAD = "checkpoint.json"


def _seal(archive: zipfile.ZipFile) -> bytes:
    """A digest of the members' names and checksums. Kernels and bounds trust a checkpoint, so none may be edited."""
    members = [(entry.filename, entry.file_size, entry.CRC) for entry in archive.infolist()]
    return hashlib.sha256(repr(members).encode()).hexdigest().encode()


class Checkpoint:
    """The checkpoint of one run: a table, and the options that decide its answer."""

    def __init__(self, path: PathLike, table: Table, options: Mapping[str, object]) -> None:
        self._path = Path(path)
        digest = hashlib.sha256(repr((table.shape, table.values, table.labels)).encode())
        digest.update(table.codes.astype(f"<u{table.codes.itemsize}", copy=False).data)
        self._table = digest.hexdigest()
        self._options = json.loads(json.dumps(dict(options), default=str))
        self._saved_at = time.monotonic()

    @contextmanager
    def restore(self) -> Iterator[tuple[Any, zipfile.ZipFile] | None]:
        """The saved state and the archive of its blobs, or None if the run is new.

        A file for another run is refused. So is one whose content makes the block raise.
        """
        if not self._path.exists():
            yield None
            return
        try:
            with zipfile.ZipFile(self._path) as archive:
                if any(entry.compress_type != zipfile.ZIP_STORED for entry in archive.infolist()):
                    raise ValueError("repacked")
                head = json.loads(archive.read(_HEAD))
                self._require_same_run(head)
                if archive.comment != _seal(archive):
                    raise ValueError("edited")
                yield head["state"], archive
        except InputError:
            raise
        except (
            *(OSError, EOFError, zipfile.BadZipFile, zlib.error, RuntimeError),
            *(ValueError, LookupError, TypeError, AttributeError, ArithmeticError),
        ) as error:
            raise self._refusal("is not a checkpoint, or is damaged") from error

    def _require_same_run(self, head: Any) -> None:
        if head["format"] != FORMAT:
            raise ValueError(head["format"])
        if head["version"] != VERSION:
            raise self._refusal(f"has format version {head['version']!r}, which needs a newer hdsolve")
        if head["table"] != self._table:
            raise self._refusal("is a checkpoint for another table")
        for option in {**self._options, **head["options"]}:
            theirs, ours = head["options"].get(option), self._options.get(option)
            if theirs != ours:
                raise self._refusal(f"is a checkpoint for {option} = {theirs!s:.40}, not {ours!s:.40}")

    def _refusal(self, reason: str) -> InputError:
        return InputError(f"{self._path} {reason}; it is untouched. Give another file to --checkpoint")

    def due(self) -> bool:
        """Whether it is time to save again."""
        return time.monotonic() - self._saved_at >= SAVE_SECONDS

    def save(self, state: object, blobs: Iterable[tuple[str, bytes]] = ()) -> None:
        """Replace the file. Save once before the solve, so that an unwritable path is found early."""
        head = {"format": FORMAT, "version": VERSION, "table": self._table, "options": self._options}
        with atomic_write(self._path) as stream, zipfile.ZipFile(stream, "w") as archive:
            for name, blob in blobs:
                archive.writestr(name, blob)
            # Last, because making the blobs may complete the state.
            archive.writestr(_HEAD, json.dumps({**head, "state": state}))
            archive.comment = _seal(archive)
        self._saved_at = time.monotonic()
