"""Where a report's certificates go: into the page, or beside it if they are too large."""

import gzip
import re
import zlib
from itertools import count
from pathlib import Path

from hdsolve.certificates.checker import FORMAT
from hdsolve.model.errors import InputError
from hdsolve.runtime.files import BadPathError, PathLike
from hdsolve.runtime.outputs import OutputFile, Outputs
from hdsolve.views.html.contents import Download

MOST_EMBEDDED_BYTES = 4 * 2**20
_LONGEST_STEM = 100


class PartCertificate:
    """The certificate of one part. It stays in memory until it outgrows the page, and then goes to a file.

    The file is opened at once, which clears the draft of a killed run. It appears only if it is written to.
    """

    def __init__(self, outputs: Outputs, page: Path | None, part: str) -> None:
        stem = "report" if page is None else page.stem[:_LONGEST_STEM]
        # A browser renames a download with odd characters, and the command on the page would then miss it.
        self.path: PathLike = re.sub(r"\W+", "-", f"{stem}-{part}").lstrip("-") + ".cert.gz"
        self._held = bytearray()
        self._size = 0
        self._failure: str | None = None
        self._file: OutputFile | None = None
        self._why_no_file = f"that of the {part} is too large to embed; give an output to write it beside"
        if page is not None:
            try:
                self._file = outputs.open(_free_path(page, f"{stem}-{part}"))
            except (OSError, BadPathError) as error:
                self._why_no_file = f"that of the {part} is too large to embed, and has no place: {error}"

    def write(self, data: bytes, /) -> int:
        self._held += data
        self._size += len(data)
        if self._size > MOST_EMBEDDED_BYTES:
            if self._file is not None:
                self._file.write(bytes(self._held))
            self._held.clear()
        return len(data)

    @property
    def place(self) -> PathLike | None:
        """Where it goes if it outgrows the page."""
        return None if self._file is None else self._file.path

    def give_up(self, failure: str) -> None:
        self._failure = failure
        if self._file is not None:
            self._file.give_up(failure)

    def publish(self, about: str) -> Download:
        """What the page offers. Raises InputError, with the reason, if there is nothing to offer."""
        if self._failure is not None:
            raise InputError(self._failure)
        if self._size <= MOST_EMBEDDED_BYTES:
            return Download(str(self.path), about, self._size, bytes(self._held))
        if self._file is None:
            raise InputError(self._why_no_file)
        # The page links to the file only if it is there.
        self._file.commit()
        if self._file.failure is not None:
            raise InputError(self._file.failure)
        return Download(Path(self._file.path).name, about, self._size, None)

    def close(self) -> None:
        """Drop what was not published."""
        if self._file is not None:
            self._file.close()


def _free_path(page: Path, stem: str) -> Path:
    names = (f"{stem}.cert.gz" if number == 1 else f"{stem}-{number}.cert.gz" for number in count(1))
    return next(filter(_may_replace, map(page.with_name, names)))


def _may_replace(path: Path) -> bool:
    """Only an earlier certificate gives way. No input of a report is one."""
    if path.is_symlink():
        return False
    if not path.is_file():
        return not path.exists()
    opening = f'["{FORMAT}"'.encode()
    try:
        with gzip.open(path) as stream:
            return stream.read(len(opening)) == opening
    except (OSError, EOFError, zlib.error):
        return False
