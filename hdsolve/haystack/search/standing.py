"""Where a search stands, and how that is saved in a checkpoint."""

import base64
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any
from zipfile import ZipFile

import numpy as np

from hdsolve.haystack.search.attempt import Attempt
from hdsolve.haystack.search.jobs import Job, Symmetric
from hdsolve.haystack.witness import Witness
from hdsolve.runtime.checkpoint import Checkpoint
from hdsolve.symmetry import Group


@dataclass
class Standing:
    """The best witness, the least proved upper bound, and the attempts to prove a smaller one.

    "tight" aims at the witness's value and "loose" just below `upper`. "proved" is the finished one behind `upper`.
    "hunt" only looks for a witness.
    """

    witness: Witness
    upper: Fraction
    attempts: dict[str, Attempt] = field(default_factory=dict)

    def put(self, role: str, attempt: Attempt | None) -> None:
        if role in self.attempts:
            self.attempts.pop(role).close()
        if attempt is not None:
            self.attempts[role] = attempt

    def close(self) -> None:
        for role in list(self.attempts):
            self.put(role, None)


def save(standing: Standing, checkpoint: Checkpoint) -> None:
    rows, k, weights = standing.witness
    attempts: dict[str, Any] = {}
    state = {"witness": [rows.tolist(), k, weights], "upper": str(standing.upper), "attempts": attempts}

    def blobs() -> Iterator[tuple[str, bytes]]:
        for role, attempt in standing.attempts.items():
            if role == "hunt":
                continue
            pieces: list[object] = []
            attempts[role] = {"bound": str(attempt.bound), "work": attempt.work, "pieces": pieces}
            for i, piece in enumerate(attempt.pieces()):
                pieces.append(_spell(piece) if isinstance(piece, Job) else None)
                if not isinstance(piece, Job):
                    yield f"{role}/{i}", piece

    checkpoint.save(state, blobs())


def restore(state: Any, archive: ZipFile, proving: bool) -> Standing:
    rows, k, weights = state["witness"]
    standing = Standing(
        Witness(np.array(rows, np.int64), k, weights and tuple(weights)), Fraction(state["upper"])
    )
    for role, saved in state["attempts"].items():
        pieces = (
            archive.read(f"{role}/{i}") if piece is None else _read(piece)
            for i, piece in enumerate(saved["pieces"])
        )
        standing.attempts[role] = Attempt(Fraction(saved["bound"]), pieces, proving)
        standing.attempts[role].work = saved["work"]
    return standing


def _spell(job: Job) -> list[object]:
    symmetry = None
    if job.symmetry is not None:
        group, first = job.symmetry
        symmetry = [
            group.rows.tolist(),
            group.queries.tolist(),
            group.guess,
            group.base.tolist(),
            group.order,
            first,
        ]
    banned = base64.b64encode(job.banned).decode()
    return [job.path, job.moves, job.low, job.high, banned, job.preface.decode(), symmetry]


def _read(spelled: list[Any]) -> Job:
    path, moves, low, high, banned, preface, symmetry = spelled
    if symmetry is not None:
        rows, queries, guess, base, order, first = symmetry
        group = Group(
            np.array(rows, np.int32), np.array(queries, np.int32), guess, np.array(base, np.int32), order
        )
        symmetry = Symmetric(group, first)
    path, moves = tuple(map(tuple, path)), tuple(map(tuple, moves))
    return Job(path, moves, low, high, base64.b64decode(banned), preface.encode(), symmetry)
