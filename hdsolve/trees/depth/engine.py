"""The depth search as an engine that a crew can run and share out."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.symmetry import Group
from hdsolve.trees.cache import Cache
from hdsolve.trees.depth.groups import Path, PathGroups
from hdsolve.trees.depth.layout import (
    CHOOSING,
    FITS,
    FRESH,
    NONE,
    READY,
    REFUTED,
    WANTS_GROUP,
    Board,
    Work,
    from_mask,
    new_stack,
    to_mask,
)
from hdsolve.trees.depth.search import search

SLICE_WORK = 3_000_000
# Below these depths a node is cheaper to search than its group is to find, or than it is to hand over.
SYMMETRIC_DEPTH = 3
LENT_DEPTH = 3
_GROUP_WORK = 500_000
_LAST, _FIRST = 2**62, -1


@dataclass(frozen=True, eq=False)
class Job:
    """Do the `rows` that follow `path` fit in `depth`, starting with the query `forced` if there is one?

    `group` must keep `rows` as a set. A `logged` job that fails also gives a lemma that says why.
    """

    rows: Array
    depth: int
    forced: int | None = None
    group: Group | None = None
    logged: bool = False
    path: Path = ()


class Verdict(NamedTuple):
    """A plan that fits, or else the name of a lemma."""

    plan: Array | None
    lemma: int


class DepthEngine:
    def __init__(self, board: Board, cache: Cache) -> None:
        self._stack = new_stack(board)
        self._work, self._status = Work(board, self._stack, cache), self._stack.status[0]
        self._groups: PathGroups | None = None

    @property
    def work(self) -> int:
        """The effort so far, in units of about one cell of the table."""
        return int(self._status["work"])

    def start(self, job: Job) -> None:
        stack, status, level, rows = self._stack, self._status, len(job.path), job.rows
        if job.logged and not status["logging"]:
            stack.recent_count[:] = 0  # Their lemmas were never logged.
        if job.group and (self._groups is None or self._groups.root is not job.group):
            self._groups = PathGroups(self._work.board.codes, job.group)
        self._job, stack.nodes[:] = job, 0
        for node, (query, code) in zip(stack.nodes, job.path, strict=False):
            node["query"], node["code"] = query, code
            rows = rows[self._work.board.codes[query, rows] == code]
        stack.rows[: len(rows)] = rows
        status["level"] = status["root"] = level
        status["forced"], status["logging"] = job.forced is not None, job.logged
        status["symmetric_depth"] = SYMMETRIC_DEPTH
        root = stack.nodes[level]
        root["phase"], root["count"], root["top"], root["depth"] = FRESH, len(rows), len(rows), job.depth
        status["grouped"] = bool(job.group)
        if job.forced is not None:
            root["phase"], root["anchor"], root["symmetric"] = CHOOSING, NONE, bool(job.group)
            stack.untried[level] = to_mask(np.arange(len(self._work.board.codes)) == job.forced)

    def advance(self) -> bool:
        until = self.work + SLICE_WORK
        search(self._work, until)
        while self._stack.nodes[self._status["level"]]["phase"] == WANTS_GROUP:
            self._give_group(int(self._status["level"]))
            search(self._work, until)
        return self._stack.nodes[self._status["root"]]["phase"] in (FITS, REFUTED)

    def _give_group(self, level: int) -> None:
        """Leave a node one query of each orbit to try."""
        node = self._stack.nodes[level]
        node["phase"] = READY
        self._status["work"] += _GROUP_WORK
        if self._groups is not None and (group := self._groups.of_path(self._path(level))):
            node["symmetric"], queries = True, group.queries.shape[1]
            self._stack.untried[level] = to_mask(group.query_orbits[:queries] == np.arange(queries))

    def _path(self, level: int) -> Path:
        return tuple(self._stack.nodes[["query", "code"]][:level].tolist())

    def result(self) -> Verdict:
        root = self._stack.nodes[self._status["root"]]
        plan = self._stack.plan[: root["plan_end"]].copy() if root["phase"] == FITS else None
        return Verdict(plan, int(root["lemma"]))

    def take_lemmas(self) -> bytes:
        logged, self._status["logged"] = int(self._status["logged"]), 0
        return bytes(self._stack.log[:logged].astype("<i8", copy=False).tobytes())

    def lend(self, workers: int) -> Job | None:
        """The best query left at the highest node where one has failed, since then the rest tend to fail too.

        The search puts that query last, and first again when the answer is in.
        """
        nodes, levels = self._stack.nodes, range(int(self._status["root"]), int(self._status["level"]))
        for level in sorted(levels, key=lambda level: nodes[level]["children"] == 0):
            if nodes[level]["depth"] >= LENT_DEPTH and nodes[level]["ranked"]:
                scores, queries = self._stack.scores[level], from_mask(self._stack.untried[level])
                queries = queries[(scores[queries] > _FIRST) & (scores[queries] < _LAST)]
                if len(queries):
                    query = int(queries[scores[queries].argmin()])
                    scores[query] = _LAST
                    depth = int(nodes[level]["depth"])
                    return replace(self._job, depth=depth, forced=query, path=self._path(level))
        return None

    def needs(self, job: Job) -> bool:
        level = len(job.path)
        return bool(
            job.forced is not None
            and level <= self._status["level"]
            and self._stack.nodes[level]["depth"] == job.depth
            and self._path(level) == job.path
            and job.forced in (*from_mask(self._stack.untried[level]), self._stack.nodes[level]["query"])
        )

    def settle(self, job: Job, result: Verdict) -> None:
        if self.needs(job):
            self._stack.scores[len(job.path), job.forced] = _FIRST
