"""A proof of HD ≤ U in the making: finished text and open jobs, in the order in which they will be read."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

from hdsolve.haystack.search.arrays import ASSUME
from hdsolve.haystack.search.jobs import RefutationJob
from hdsolve.runtime.pieces import Piece, current_store


@dataclass(slots=True)
class Segment:
    """A place in the proof. It holds a job until that has had its turn, and from then on the turn's text, if any."""

    job: RefutationJob | None = None
    text: Piece | None = None
    next: "Segment | None" = None

    def insert_after(self, job: RefutationJob | None) -> "Segment":
        self.next = Segment(job=job, next=self.next)
        return self.next


class PartialProof:
    """Jobs finish in any order, and each text waits as a piece of its own. Unless it is `proving`, no text is kept.

    `bound` may be raised at any time: what is refuted for one bound is refuted for a larger one.
    """

    def __init__(
        self,
        bound: Fraction,
        pieces: Iterable[RefutationJob | bytes | Piece],
        *,
        proving: bool,
        work: int = 0,
    ) -> None:
        self.bound = bound
        self.proving = proving
        self.work = work
        self._store = current_store()
        self._head = Segment()
        self._waiting: list[Segment] = []
        last = self._head
        for piece in pieces:
            if isinstance(piece, RefutationJob):
                last = last.insert_after(piece)
                self._waiting.append(last)
            else:
                last = last.insert_after(None)
                self._keep(last, piece)
        self._waiting.reverse()
        self._unfinished = len(self._waiting)

    @property
    def is_complete(self) -> bool:
        return self._unfinished == 0

    @property
    def waiting_jobs(self) -> int:
        return len(self._waiting)

    def take(self, jobs_wanted: int = 1) -> Segment | None:
        """The next waiting job, halved first if fewer are waiting than are wanted."""
        if not self._waiting:
            return None
        is_scarce = len(self._waiting) < jobs_wanted
        segment = self._waiting.pop()
        job = segment.job
        if is_scarce and job is not None and len(job.moves) > 2 and job.moves[0].kind == ASSUME:
            half = len(job.moves) // 2
            segment.job = replace(job, moves=job.moves[:half])
            self._waiting.append(segment.insert_after(replace(job, moves=job.moves[half:], preface=b"")))
            self._unfinished += 1
        return segment

    def finish(self, segment: Segment, text: bytes, jobs: list[RefutationJob]) -> None:
        """Replace a job that was taken with what became of it."""
        segment.job = None
        self._keep(segment, text)
        for job in reversed(jobs):
            self._waiting.append(segment.insert_after(job))
        self._unfinished += len(jobs) - 1

    def _keep(self, segment: Segment, text: bytes | Piece) -> None:
        if self.proving and text:
            segment.text = text if isinstance(text, Piece) else self._store.add(text)

    def outline(self) -> Iterator[RefutationJob | None]:
        """The jobs that are waiting or running, in their places. Each None stands for the next of `texts`."""
        for segment in self._segments():
            if segment.job is not None or segment.text is not None:
                yield segment.job

    def texts(self) -> Iterator[Piece]:
        for segment in self._segments():
            if segment.text is not None:
                yield segment.text

    def _segments(self) -> Iterator[Segment]:
        segment = self._head.next
        while segment is not None:
            yield segment
            segment = segment.next

    def close(self) -> None:
        """Let go of the texts, which a job that is still running would keep alive."""
        for segment in self._segments():
            segment.text = None
