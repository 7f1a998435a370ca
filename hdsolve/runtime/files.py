"""Writing a file whole or not at all."""

import errno
import glob
import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from hdsolve.model.errors import InputError

if sys.platform != "win32":
    import fcntl

PathLike = str | os.PathLike[str]

_TOKEN_DIGITS = 8


class WriteError(InputError):
    """A file could not be written, and is as it was."""


class BadPathError(WriteError):
    """No file can be made at a path, however much room its disk has."""


class Draft:
    """A hidden file beside `path`, which takes its place on `commit`.

    A draft is locked for as long as it is open. So one that is not locked was left by a run that was killed,
    and the next draft for the same path deletes it.
    """

    def __init__(self, path: PathLike) -> None:
        self._shown = path
        self._target = Path(os.path.realpath(path))
        prefix = f".{self._target.name[:50]}."
        self._draft = self._target.with_name(f"{prefix}{secrets.token_hex(_TOKEN_DIGITS // 2)}.part")
        try:
            if self._target.exists() and not self._target.is_file():
                raise BadPathError(f"cannot write {path}: it is not a regular file; give a file's name")
            _clear_abandoned(self._target.parent, prefix)
            self.stream: BinaryIO = self._draft.open("xb")
        except OSError as error:
            if _is_lack_of_room(error):
                raise self.failure(error) from error
            raise BadPathError(f"cannot write {path}: {error.strerror}; choose another path") from error
        with suppress(OSError):
            lock(self.stream)
        with suppress(OSError):
            shutil.copymode(self._target, self._draft)

    def commit(self) -> None:
        self.stream.flush()
        os.fsync(self.stream.fileno())
        if sys.platform == "win32":
            self.stream.close()  # Windows cannot rename an open file.
        self._draft.replace(self._target)

    def close(self) -> None:
        """Delete the draft, unless it was committed."""
        with suppress(OSError):
            self.stream.close()
        with suppress(OSError):
            self._draft.unlink()

    def failure(self, error: OSError) -> WriteError:
        """The error for users, when writing or committing raised `error`."""
        return write_failure(self._shown, error, "the file is as it was")


def write_failure(path: PathLike, error: OSError, outcome: str) -> WriteError:
    where = f" (the disk of {folder_of(path)})" if _is_lack_of_room(error) else ""
    return WriteError(f"cannot write {path}: {error.strerror}{where}; {outcome}")


def folder_of(path: PathLike) -> Path:
    """The folder that holds a file, once links are followed."""
    return Path(os.path.realpath(path)).parent


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """A stream that replaces `path` only if the block ends well."""
    draft = Draft(path)
    try:
        yield draft.stream
        draft.commit()
    except OSError as error:
        raise draft.failure(error) from error
    finally:
        draft.close()


def _is_lack_of_room(error: OSError) -> bool:
    return error.errno in (errno.ENOSPC, errno.EDQUOT)


def lock(stream: BinaryIO) -> None:
    """Raises BlockingIOError if another holds the lock. Windows takes none, and cannot delete an open file."""
    if sys.platform != "win32":
        fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _clear_abandoned(folder: Path, prefix: str) -> None:
    for draft in folder.glob(f"{glob.escape(prefix)}{'[0-9a-f]' * _TOKEN_DIGITS}.part"):
        if draft.is_file():
            with suppress(OSError):
                with draft.open("rb") as stream:
                    lock(stream)
                draft.unlink()


def require_other_file(output: PathLike, table_path: str | None) -> None:
    """Refuse to write a result over the file that its table was read from."""
    if table_path is None:
        return
    try:
        is_same = Path(output).expanduser().samefile(table_path)
    except (OSError, TypeError, ValueError, RuntimeError):
        return  # It names no file yet, or is no name at all, which writing it will say.
    if is_same:
        raise InputError(f"{output} is the file that the table was read from; choose another name")
