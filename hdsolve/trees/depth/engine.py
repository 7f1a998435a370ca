"""The depth search as an engine that a `HelperPool` can run and share out."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.masks import WORD_BITS, from_mask, to_mask
from hdsolve.symmetry import Group
from hdsolve.trees.cache import Cache
from hdsolve.trees.depth.data import DepthData
from hdsolve.trees.depth.groups import PathGroups, QueryPath
from hdsolve.trees.depth.parameters import DepthParameters, DepthStatistics
from hdsolve.trees.depth.search import search
from hdsolve.trees.depth.state import (
    CHOOSING,
    FITS,
    FRESH,
    NONE,
    OVERGROWN,
    READY,
    REFUTED,
    WANTS_GROUP,
    DepthState,
    new_stack,
)

# What finding the group of a node counts as.
_GROUP_WORK = 500_000
# The scores of a query while a helper has it, and once the helper's answer is in the cache.
_TRY_LAST = 2**62
_TRY_FIRST = -1


@dataclass(frozen=True, eq=False, kw_only=True)
class DepthJob:
    """Do those of `rows` that follow `path` fit in `depth` and `budget`, starting with `forced` if it is given?

    The budget is read only where nodes have budgets.
    `group` must keep `rows` as a set. A job that `is_logged` and fails also gives a lemma that says why.
    `spine` has a code for some queries and 0 for the rest. While a path keeps to those, they are tried first.
    """

    rows: Array
    depth: int
    budget: int = 0
    forced: int | None = None
    group: Group | None = None
    is_logged: bool = False
    spine: Array | None = None
    path: QueryPath = ()


class DepthVerdict(NamedTuple):
    """A plan that fits, or else the name of a lemma and what the rows need at least.

    If `is_overgrown`, the job was left undecided, since a plan grew past the limit.
    """

    plan: Array | None
    lemma: int
    need: int
    is_overgrown: bool


class DepthEngine:
    """One stack of the search, on data and a cache that other engines may share."""

    def __init__(self, data: DepthData, parameters: DepthParameters, cache: Cache) -> None:
        self._parameters = parameters
        self._codes = data.game.codes
        self._data = data
        self._stack = new_stack(data)
        self._state = DepthState(data=data, stack=self._stack, cache=cache)
        self._status = self._stack.status[0]
        self._counters = self._stack.counters[0]
        self._groups: PathGroups | None = None
        self._status["symmetric_depth"] = parameters.symmetric_depth

    @property
    def work(self) -> int:
        return int(self._counters["work"])

    def statistics(self) -> DepthStatistics:
        return DepthStatistics(**{name: int(self._counters[name]) for name in self._counters.dtype.names})

    def start(self, job: DepthJob) -> None:
        self._job = job
        status = self._status
        if job.is_logged and not status["is_logging"]:
            # The lemmas of these cores were never logged.
            self._stack.recent_counts[:] = 0
        if job.group and (self._groups is None or self._groups.root is not job.group):
            self._groups = PathGroups(self._codes, job.group)
        status["level"] = len(job.path)
        status["root_level"] = len(job.path)
        status["is_forced"] = job.forced is not None
        status["is_logging"] = job.is_logged
        status["has_group"] = bool(job.group)
        status["has_spine"] = job.spine is not None
        if job.spine is not None:
            self._stack.spine[:] = job.spine
        self._set_up_nodes(job)

    def _set_up_nodes(self, job: DepthJob) -> None:
        stack = self._stack
        stack.nodes[:] = 0
        rows = job.rows
        for level, (query, code) in enumerate(job.path):
            stack.nodes[level]["query"] = query
            stack.nodes[level]["code"] = code
            rows = rows[self._is_in_block(query, code, rows)]
        stack.rows[: len(rows)] = rows
        root_level = len(job.path)
        root = stack.nodes[root_level]
        root["phase"] = FRESH
        root["size"] = len(rows)
        root["blocks_start"] = len(rows)
        root["depth"] = job.depth
        root["budget"] = job.budget
        if job.forced is not None:
            root["phase"] = CHOOSING
            root["anchor"] = NONE
            root["is_symmetric"] = bool(job.group)
            stack.untried[root_level] = to_mask(np.arange(len(self._codes)) == job.forced)

    def _is_in_block(self, query: int, code: int, rows: Array) -> Array:
        data = self._data
        word, place = divmod(query, WORD_BITS)
        is_member: Array = self._codes[query, rows] == code
        if int(data.uncertain_queries[word]) >> place & 1:
            allowed = data.allowed[rows, (code - 1) * len(data.all_queries) + word]
            is_member = (allowed >> np.uint64(place) & np.uint64(1)).astype(bool)
        return is_member

    def advance(self) -> bool:
        nodes = self._stack.nodes
        work_limit = self.work + self._parameters.slice_work
        search(self._state, work_limit)
        while nodes[self._status["level"]]["phase"] == WANTS_GROUP:
            self._keep_one_query_an_orbit(int(self._status["level"]))
            search(self._state, work_limit)
        return self._is_overgrown or nodes[self._status["root_level"]]["phase"] in (FITS, REFUTED)

    @property
    def _is_overgrown(self) -> bool:
        return bool(self._stack.nodes[self._status["level"]]["phase"] == OVERGROWN)

    def _keep_one_query_an_orbit(self, level: int) -> None:
        """Queries that a symmetry of the path exchanges fail or fit alike: this is orbital branching."""
        node = self._stack.nodes[level]
        node["phase"] = READY
        self._counters["work"] += _GROUP_WORK
        if self._groups is not None and (group := self._groups.of_path(self._path(level))):
            node["is_symmetric"] = True
            queries = len(self._codes)
            self._stack.untried[level] = to_mask(group.query_orbits[:queries] == np.arange(queries))

    def _path(self, level: int) -> QueryPath:
        return tuple(self._stack.nodes[["query", "code"]][:level].tolist())

    def result(self) -> DepthVerdict:
        root = self._stack.nodes[self._status["root_level"]]
        plan = self._stack.plan[: root["plan_end"]].copy() if root["phase"] == FITS else None
        need = root["need"] if self._data.has_budgets else root["depth"] + 1
        return DepthVerdict(
            plan=plan, lemma=int(root["lemma"]), need=int(need), is_overgrown=self._is_overgrown
        )

    def take_lemmas(self) -> bytes:
        words = self._stack.log[: self._status["log_length"]]
        self._status["log_length"] = 0
        return words.astype("<i8", copy=False).tobytes()

    def split_off(self, workers: int) -> DepthJob | None:
        """The best query left at the highest node where one has failed, since then the rest tend to fail too.

        That is the rule "young brothers wait" of game programs. The search puts the query last, and first
        again when the answer is in.
        """
        nodes = self._stack.nodes
        levels = range(int(self._status["root_level"]), int(self._status["level"]))
        for level in sorted(levels, key=lambda level: nodes[level]["citation_count"] == 0):
            depth = int(nodes[level]["depth"])
            budget = int(nodes[level]["budget"])
            queries_left = depth
            if self._data.has_budgets:
                queries_left = min(depth, int(self._data.path_costs.searchsorted(budget, "right")) - 1)
            if queries_left < self._parameters.split_off_depth or not nodes[level]["is_ranked"]:
                continue
            scores = self._stack.scores[level]
            untried = from_mask(self._stack.untried[level])
            unclaimed = untried[(scores[untried] > _TRY_FIRST) & (scores[untried] < _TRY_LAST)]
            if len(unclaimed):
                query = int(unclaimed[scores[unclaimed].argmin()])
                scores[query] = _TRY_LAST
                return replace(self._job, depth=depth, budget=budget, forced=query, path=self._path(level))
        return None

    def needs(self, job: DepthJob) -> bool:
        level = len(job.path)
        if job.forced is None or level > self._status["level"]:
            return False
        node = self._stack.nodes[level]
        if node["depth"] != job.depth or node["budget"] != job.budget or self._path(level) != job.path:
            return False
        return bool(job.forced == node["query"] or job.forced in from_mask(self._stack.untried[level]))

    def merge(self, job: DepthJob, result: DepthVerdict) -> None:
        """The helper has left its findings in the cache, so its query now costs next to nothing."""
        if self.needs(job):
            self._stack.scores[len(job.path), job.forced] = _TRY_FIRST
