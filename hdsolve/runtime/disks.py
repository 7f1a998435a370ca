"""The room on a run's disks: ending the search while its certificate and its last checkpoint still fit."""

import math
import shutil
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from hdsolve.model.errors import option
from hdsolve.model.warnings import warn
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.checkpoint import Snapshot
from hdsolve.runtime.files import PathLike, folder_of
from hdsolve.runtime.pieces import Footprint, PieceStore
from hdsolve.runtime.proof import is_gzipped

LOOK_SECONDS = 0.05
# For the plans, the checkpoint's index and all else that is not counted.
MARGIN_BYTES = 2**22
# A search with less proof is not what fills a disk, and its answer is worth more than its files.
LEAST_WATCHED_BYTES = 2**16
# The proof grows until the next look, and again while the workers finish their turns.
_LOOKS_AHEAD = 3


class _Need(NamedTuple):
    """The bytes that a folder has yet to take, and what its user can do if they do not fit."""

    folder: Path
    size: int
    advice: str


class DiskWatch:
    """It ends `budget` before a disk is too full for what the run must still write.

    Which lemmas a certificate will use is known only at the end, so room is kept for all of them.

    Attributes:
        proof_bytes: the size of the stored proof, at the latest look.
    """

    def __init__(
        self, store: PieceStore, budget: Budget, certificate: PathLike | None, checkpoint: PathLike | None
    ) -> None:
        self.proof_bytes = 0
        self._store = store
        self._budget = budget
        self._certificate = None if certificate is None else folder_of(certificate)
        self._is_gzipped = certificate is not None and is_gzipped(certificate)
        self._checkpoint = None if checkpoint is None else folder_of(checkpoint)
        self._next_look = -math.inf
        self._last: Footprint | None = None
        self._growth = Footprint()  # The most between two looks.
        self._has_stopped = False

    def look(self) -> None:
        """Call it between any two steps. Most calls only read the clock."""
        now = time.monotonic()
        if now < self._next_look:
            return
        self._next_look = now + LOOK_SECONDS
        footprint = self._store.footprint()
        self.proof_bytes = footprint.stored
        sizes = zip(self._growth, self._last or footprint, footprint, strict=True)
        self._growth = Footprint(*(max(most, after - before) for most, before, after in sizes))
        self._last = footprint
        # Once a proof is lost, stopping would save nothing.
        if self._has_stopped or self._store.has_lost:
            return
        if (shortage := self._refusal() or self._shortage(footprint)) is not None:
            self._has_stopped = True
            self._budget.stop()
            warn(f"The search stopped early, with the bounds that it had proved: {shortage}.")

    def _refusal(self) -> str | None:
        """A quota does not show in the free space, and another program may fill a disk at any time."""
        error = self._store.refusal
        if error is None:
            return None
        self._store.refusal = None
        need = self._temporary_need()
        if self._store.checkpoint_file is not None and self._checkpoint is not None:
            need = self._checkpoint_need(self._checkpoint, Footprint())
        return f"{need.folder} takes no more of the proof ({error.strerror}). To go further, {need.advice}"

    def _shortage(self, footprint: Footprint) -> str | None:
        if footprint.as_text < LEAST_WATCHED_BYTES:
            return None
        needs = self._needs(footprint)
        for need in needs:
            sharing = _on_disk_of(need.folder, needs)
            size = MARGIN_BYTES + sum(each.size for each in sharing)
            free = free_bytes(need.folder)
            if free < size:
                return (
                    f"the disk of {need.folder} has {size_in_words(free)} left, and the run's files may need "
                    f"nearly all of that. To go further, {', or '.join(each.advice for each in sharing)}"
                )
        return None

    def _needs(self, footprint: Footprint) -> list[_Need]:
        needs = []
        if self._certificate is not None:
            needs.append(self._certificate_need(self._certificate, footprint))
        if self._checkpoint is not None:
            needs.append(self._checkpoint_need(self._checkpoint, footprint))
        if self._store.needs_temporary_folder:
            needs.append(self._temporary_need())
        return needs

    def _certificate_need(self, folder: Path, footprint: Footprint) -> _Need:
        advice = "write the certificate to a disk with more room"
        if self._is_gzipped:
            return _Need(folder, footprint.as_gzip + _LOOKS_AHEAD * self._growth.as_gzip, advice)
        size = footprint.as_text + _LOOKS_AHEAD * self._growth.as_text
        return _Need(folder, size, f"give {option('certificate')} a name that ends in .gz, or {advice}")

    def _checkpoint_need(self, folder: Path, footprint: Footprint) -> _Need:
        size = footprint.unwritten + _LOOKS_AHEAD * self._growth.stored
        return _Need(folder, size, "move the checkpoint to a disk with more room and resume from there")

    def _temporary_need(self) -> _Need:
        # Python looks for a folder that it can write to, and may find none.
        folder = Path(tempfile.tempdir or ".")
        with suppress(OSError):
            folder = Path(tempfile.gettempdir())
        return _Need(folder, _LOOKS_AHEAD * self._growth.stored, "set TMPDIR to a folder with more room")

    def fitted(self, snapshot: Snapshot) -> Snapshot:
        """The snapshot, without its caches if they would take room that the proof needs. They only save time."""
        if self._checkpoint is None:
            return snapshot
        caches = {name: list(parts) for name, parts in snapshot.caches.items()}
        size = sum(len(part) for parts in caches.values() for part in parts if isinstance(part, bytes))
        needs = _on_disk_of(self._checkpoint, self._needs(self._store.footprint()))
        reserved = MARGIN_BYTES + sum(need.size for need in needs)
        if size == 0 or size + reserved <= free_bytes(self._checkpoint):
            return replace(snapshot, caches=caches)
        warn(
            f"The disk of {self._checkpoint} has no room for the search's cache, so the checkpoint goes without. "
            "A resumed run has the same bounds, but repeats some work."
        )
        return replace(snapshot, caches={})


def free_bytes(folder: Path) -> float:
    """Infinite if the system does not say. Some file systems say that they have no size at all."""
    try:
        usage = shutil.disk_usage(folder)
    except OSError:
        return math.inf
    return usage.free if usage.total > 0 else math.inf


def disk_of(folder: Path) -> object:
    """The same for two folders that share their free space."""
    try:
        return folder.stat().st_dev
    except OSError:
        return folder


def _on_disk_of(folder: Path, needs: list[_Need]) -> list[_Need]:
    disk = disk_of(folder)
    return [need for need in needs if disk_of(need.folder) == disk]


def size_in_words(size: float) -> str:
    """Such as `340 kB` or `1.2 GB`."""
    for unit, unit_bytes in (("TB", 10**12), ("GB", 10**9), ("MB", 10**6)):
        if size >= unit_bytes:
            return f"{size / unit_bytes:.{int(size < 10 * unit_bytes)}f} {unit}"
    return f"{math.ceil(size / 1000)} kB"
