"""A job is a part of the search that any worker can take: it returns some proof, and the jobs that it leaves.

A job's whole proof is that text, followed by the proofs of those jobs in order.
"""

import threading
from dataclasses import dataclass, field, replace
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple, cast

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.haystack.parameters import HaystackParameters, HaystackStatistics
from hdsolve.haystack.search.arrays import (
    CASES,
    STACKED_MOVE,
    START,
    DescentSwitches,
    DescentWorkspace,
    new_workspace,
)
from hdsolve.haystack.search.children import UNDECIDED, WITNESS
from hdsolve.haystack.search.descent import SliceLimits, descend
from hdsolve.haystack.search.layout import BlockLayout
from hdsolve.haystack.search.target import TargetBound
from hdsolve.runtime.proof import encode_step
from hdsolve.symmetry import Group

_UNLIMITED = 2**62
_THREAD = threading.local()


class BranchMove(NamedTuple):
    """A `StackedMove` without its level, and with the other fields in the same order."""

    kind: int
    subject: int = 0
    block: int = 0


class JobSymmetry(NamedTuple):
    """A group that fixes a job's path. Its generators are the proof's symmetries from number `first` on."""

    group: Group
    first: int

    @property
    def numbers(self) -> range:
        return range(self.first, self.first + len(self.group))


@dataclass(frozen=True, kw_only=True)
class RefutationJob:
    """Refute `moves`, in order, at the node that `path` reaches, for k from `low` to `high`."""

    path: tuple[BranchMove, ...]
    moves: tuple[BranchMove, ...]
    low: int
    high: int
    banned: bytes = b""  # A bit for each block that is already refuted.
    preface: bytes = b""  # Proof that comes first.
    symmetry: JobSymmetry | None = None


class TurnRequest(NamedTuple):
    """What one turn on a job aims at, and for how long."""

    target: TargetBound
    parameters: HaystackParameters
    proving: bool
    work: int
    branchings: int = _UNLIMITED


@dataclass(frozen=True, kw_only=True)
class TurnOutcome:
    text: bytes
    jobs: list[RefutationJob]
    work: int = 0
    unviolated_nodes: int = 0
    witness_rows: Array | None = None
    is_undecided: bool = False  # Floats could not decide the first move of the first job.
    statistics: HaystackStatistics = field(default_factory=HaystackStatistics)


def root_job(rows: int, fractional: bool) -> RefutationJob:
    return RefutationJob(path=(), moves=(BranchMove(START),), low=1, high=1 if fractional else rows)


def unpack_bans(banned: bytes, blocks: int) -> Array:
    """For each block, 1 if it is banned."""
    if not banned:
        return np.zeros(blocks, np.uint8)
    return np.unpackbits(np.frombuffer(banned, np.uint8), count=blocks)


def run_job(layout: BlockLayout, job: RefutationJob, request: TurnRequest) -> TurnOutcome:
    """Take one turn on a job, without its symmetry."""
    if job.moves[0].kind == CASES:
        return TurnOutcome(text=job.preface + encode_step("cases", job.moves[0].subject), jobs=[])
    space = _workspace(layout, len(job.path), request)
    _load(job, space)
    banned = unpack_bans(job.banned, len(layout.low))
    parameters = request.parameters
    ending = descend(
        layout,
        banned,
        request.target,
        SliceLimits(work=request.work, branchings=request.branchings),
        DescentSwitches(all_k=parameters.all_k, siblings=parameters.siblings, shortlist=parameters.shortlist),
        np.array([(0, *move) for move in job.path], STACKED_MOVE),
        space,
    )
    counters = space.stack.counters[0]
    witness_rows = None
    if ending == WITNESS:
        witness_rows = space.branching.support[: counters["witness_size"]].copy()
    return TurnOutcome(
        text=job.preface + space.stack.text[: counters["written"]].tobytes(),
        jobs=_jobs_left(job, space),
        work=int(counters["work"]),
        unviolated_nodes=int(counters["unviolated_nodes"]),
        witness_rows=witness_rows,
        is_undecided=ending == UNDECIDED,
        statistics=HaystackStatistics(
            nodes=int(counters["nodes"]),
            all_k_solves=int(counters["all_k_solves"]),
            dropped_siblings=int(counters["dropped_siblings"]),
            shortlisted_queries=int(counters["shortlisted_queries"]),
        ),
    )


def _workspace(layout: BlockLayout, path_length: int, request: TurnRequest) -> DescentWorkspace:
    """Each thread keeps its last workspace: most jobs take less time than allocating one."""
    path_room = path_length | 31
    levels = request.parameters.levels
    sizes = (layout.codes.shape, int(layout.responses.max()), layout.set_masks.shape, layout.most_places)
    key = (sizes, path_room, levels, request.proving)
    if getattr(_THREAD, "key", None) != key:
        _THREAD.space = new_workspace(layout, path_room, levels, request.proving)
        _THREAD.key = key
    return cast("DescentWorkspace", _THREAD.space)


def _load(job: RefutationJob, space: DescentWorkspace) -> None:
    """Stack the job's moves as the children of level 0."""
    stack = space.stack
    stack.counters[0] = 0
    stack.counters[0]["pending"] = len(job.moves)
    stack.pending[: len(job.moves)] = [(1, *move) for move in reversed(job.moves)]
    root = space.nodes.frames[0]
    root["low"] = job.low
    root["high"] = job.high


def _jobs_left(job: RefutationJob, space: DescentWorkspace) -> list[RefutationJob]:
    """One job for each level that has moves pending, the deepest first."""
    stack = space.stack
    height = stack.counters[0]["pending"]
    if height == 0:
        return []
    deepest = stack.pending[height - 1]["level"]
    descent = [BranchMove(*move) for _level, *move in stack.path[1:deepest].tolist()]
    jobs = []
    for level, entries in groupby(reversed(stack.pending[:height].tolist()), key=itemgetter(0)):
        parent = space.nodes.frames[level - 1]
        left = replace(
            job,
            path=(*job.path, *descent[: level - 1]),
            moves=tuple(BranchMove(*move) for _level, *move in entries),
            low=int(parent["low"]),
            high=int(parent["high"]),
            preface=b"",
            symmetry=None,
        )
        jobs.append(left)
    return jobs
