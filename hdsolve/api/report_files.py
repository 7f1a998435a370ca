"""Where a report's certificates go: into the page, or beside it if they are too large."""

import gzip
import zlib
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from hdsolve.certificates.checker import FORMAT
from hdsolve.model.errors import InputError
from hdsolve.views.html.page import Download

MOST_EMBEDDED_BYTES = 4 * 2**20


class Shelf:
    """A scratch folder on the page's own disk, so that a large certificate takes its place by one rename."""

    def __init__(self, page: Path | None) -> None:
        self._page = page
        self._scratch = TemporaryDirectory(prefix=".hdsolve-", dir=page and page.parent)
        self.beside: list[Path] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._scratch.cleanup()

    def draft(self, part: str) -> Path:
        return Path(self._scratch.name, f"{part}.cert.gz")

    def publish(self, part: str, about: str) -> Download:
        draft = self.draft(part)
        size, stem = draft.stat().st_size, "report" if self._page is None else self._page.stem[:100]
        if size <= MOST_EMBEDDED_BYTES:
            return Download(f"{stem}-{draft.name}", about, size, draft.read_bytes())
        if self._page is None:
            raise InputError(f"that of the {part} is too large to embed; give an output to write it beside")
        names = (f"{stem}-{part}{f'-{n}' * (n > 1)}.cert.gz" for n in count(1))
        target = next(filter(_may_replace, map(self._page.with_name, names)))
        self.beside.append(draft.replace(target))
        return Download(target.name, about, size, None)


def _may_replace(path: Path) -> bool:
    """Only an earlier certificate gives way. No input of a report is one."""
    opening = f'["{FORMAT}"'.encode()
    if path.is_symlink() or not path.is_file():
        return not (path.is_symlink() or path.exists())
    try:
        with gzip.open(path) as stream:
            return stream.read(len(opening)) == opening
    except (OSError, EOFError, zlib.error):
        return False
