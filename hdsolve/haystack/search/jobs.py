"""A job is a part of the search that any worker can take: it returns some proof, and the jobs that it leaves.

A job's whole proof is that text, followed by the proofs of those jobs in order.
"""

import threading
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple, cast

import numpy as np

from hdsolve._jit.kernels import Array, kernel
from hdsolve.haystack.search.descent import PAUSED, WITNESS, Orders, descend
from hdsolve.haystack.search.state import (
    CASES,
    FOUND,
    HIGH,
    LOW,
    NODES,
    PENDING,
    SPLITS,
    START,
    WORK,
    WRITTEN,
    Layout,
    Target,
    Workspace,
    make_workspace,
)
from hdsolve.runtime.proof import encode_step
from hdsolve.symmetry import Group

Move = tuple[int, int, int]

_LARGEST_DENOMINATOR = 2**16
_THREAD = threading.local()


class Symmetric(NamedTuple):
    """A group that fixes a job's path. Its generators are the proof's symmetries from number `first` on."""

    group: Group
    first: int


@dataclass(frozen=True)
class Job:
    """Refute `moves`, in order, at the node that `path` reaches, for k from `low` to `high`.

    `banned` has a bit for each block that is already refuted. `preface` is proof that comes first.
    """

    path: tuple[Move, ...]
    moves: tuple[Move, ...]
    low: int
    high: int
    banned: bytes = b""
    preface: bytes = b""
    symmetry: Symmetric | None = None


class Progress(NamedTuple):
    """What a turn on a job gave.

    `splits` counts the nodes at which no query was violated. If `undecided`, floats could not settle the first
    move of the first job.
    """

    text: bytes
    jobs: list[Job]
    work: int
    nodes: int
    splits: int
    witness: Array | None = None
    undecided: bool = False


def root_job(rows: int, fractional: bool) -> Job:
    return Job((), ((START, 0, 0),), 1, 1 if fractional else rows)


def make_target(bound: Fraction, fractional: bool) -> Target:
    """The kernels' form of a bound. One with a huge denominator, which only HD* has, is rounded down."""
    q = min(bound.denominator, _LARGEST_DENOMINATOR) if fractional else bound.denominator
    return Target(int(bound * q), q, fractional)


def unpack_bans(layout: Layout, banned: bytes) -> Array:
    if not banned:
        return np.zeros(len(layout.low), np.uint8)
    return np.unpackbits(np.frombuffer(banned, np.uint8), count=len(layout.low))


def run_job(layout: Layout, job: Job, target: Target, orders: Orders, proving: bool) -> Progress:
    """Work on a job for as long as the orders allow."""
    if job.moves[0][0] == CASES:
        return Progress(job.preface + encode_step("cases", job.moves[0][1]), [], 0, 0, 0)
    space = _workspace(layout, len(job.path), proving)
    stack, counters = space.stack, space.stack.counters
    counters[:] = space.simplex.work[:] = 0
    counters[PENDING] = len(job.moves)
    stack.pending[: len(job.moves)] = [(1, *move) for move in reversed(job.moves)]
    space.nodes.sizes[0, LOW], space.nodes.sizes[0, HIGH] = job.low, job.high
    banned = unpack_bans(layout, job.banned)
    if job.banned:
        layout = layout._replace(guide=_guide_without(layout.codes, layout.start, layout.guide, banned))
    outcome = descend(layout, banned, target, orders, np.array(job.path, np.int64).reshape(-1, 3), space)
    return Progress(
        job.preface + stack.text[: counters[WRITTEN]].tobytes(),
        _jobs_left(job, space),
        int(counters[WORK] + space.simplex.work[0]),
        int(counters[NODES]),
        int(counters[SPLITS]),
        witness=space.choice.support[: counters[FOUND]].copy() if outcome == WITNESS else None,
        undecided=outcome not in (PAUSED, WITNESS),
    )


def _workspace(layout: Layout, path_length: int, proving: bool) -> Workspace:
    """Each thread keeps its last workspace: most jobs take less time than allocating one."""
    room = path_length | 31
    key = layout.codes.shape, int(layout.responses.max()), room, proving
    if getattr(_THREAD, "key", None) != key:
        _THREAD.key, _THREAD.space = key, make_workspace(layout, room, proving)
    return cast("Workspace", _THREAD.space)


@kernel
def _guide_without(codes: Array, start: Array, guide: Array, banned: Array) -> Array:
    """The guide in which the rows of a banned block do not collide: no child will keep them together.

    Each query's bans are bits of one word, so that the loop vectorises. Blocks past the word stay as they are.
    """
    thinned, words = np.empty_like(guide), np.empty(len(codes), np.uint32)
    for x in range(len(codes)):
        words[x] = 0
        for block in range(min(start[x + 1] - start[x], 30)):
            words[x] |= banned[start[x] + block] << block + 1
    for f in range(len(guide)):
        alone, before, after = np.uint8(255 - (f & 63)), guide[f], thinned[f]
        for x in range(len(codes)):
            code = before[x]
            after[x] = alone if np.uint32(words[x] >> np.uint32(min(code, np.uint8(31)))) & 1 else code
    return thinned


def _jobs_left(job: Job, space: Workspace) -> list[Job]:
    """One job for each level that has moves pending, the deepest first."""
    pending = space.stack.pending[: space.stack.counters[PENDING]][::-1].tolist()
    path = [tuple(move) for move in space.stack.path[1 : pending[0][0]].tolist()] if pending else []
    return [
        replace(
            job,
            path=(*job.path, *path[: level - 1]),
            moves=tuple(tuple(entry[1:]) for entry in entries),
            low=int(space.nodes.sizes[level - 1, LOW]),
            high=int(space.nodes.sizes[level - 1, HIGH]),
            preface=b"",
            symmetry=None,
        )
        for level, entries in groupby(pending, lambda entry: entry[0])
    ]
