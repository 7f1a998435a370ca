"""A proof of HD ≤ U in the making: finished text and open jobs, in the order in which they will be read."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

from hdsolve.haystack.search.jobs import Job
from hdsolve.haystack.search.state import ASSUME

_IN_MEMORY_BYTES = 2**25


@dataclass(slots=True)
class Slot:
    """A place in the proof: an open job, or the range of the spool that holds its text."""

    job: Job | None
    next: "Slot | None" = None
    start: int = 0
    size: int = 0


class Attempt:
    """Jobs finish in any order; their text waits in a temporary file."""

    def __init__(self, bound: Fraction, pieces: Iterator[Job | bytes], proving: bool) -> None:
        self.bound, self.work, self.proving = bound, 0, proving
        self._spool = tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
        self._head = last = Slot(None)
        self._open: list[Slot] = []
        for piece in pieces:
            last = _after(last, piece if isinstance(piece, Job) else None)
            if isinstance(piece, Job):
                self._open.append(last)
            else:
                self._keep(last, piece)
        self._open.reverse()
        self._unfinished = len(self._open)

    @property
    def done(self) -> bool:
        return not self._unfinished

    def take(self, hungry: int = 1) -> Slot | None:
        """The next open job, halved first if fewer are open than `hungry` workers want."""
        if not self._open:
            return None
        slot = self._open.pop()
        job = slot.job
        if job and len(self._open) + 1 < hungry and len(job.moves) > 2 and job.moves[0][0] == ASSUME:
            half = len(job.moves) // 2
            slot.job = replace(job, moves=job.moves[:half])
            self._open.append(_after(slot, replace(job, moves=job.moves[half:], preface=b"")))
            self._unfinished += 1
        return slot

    def finish(self, slot: Slot, text: bytes, jobs: list[Job]) -> None:
        """Replace a job that was taken with what became of it."""
        slot.job = None
        self._keep(slot, text)
        self._open += [_after(slot, job) for job in reversed(jobs)]
        self._unfinished += len(jobs) - 1

    def _keep(self, slot: Slot, text: bytes) -> None:
        if self.proving:
            slot.start, slot.size = self._spool.seek(0, 2), len(text)
            self._spool.write(text)

    def pieces(self) -> Iterator[Job | bytes]:
        """The proof so far, with the jobs that are open or running in their places."""
        slot = self._head.next
        while slot is not None:
            if slot.job is not None:
                yield slot.job
            elif slot.size:
                self._spool.seek(slot.start)
                yield self._spool.read(slot.size)
            slot = slot.next

    def close(self) -> None:
        self._spool.close()


def _after(slot: Slot, job: Job | None) -> Slot:
    slot.next = Slot(job, slot.next)
    return slot.next
