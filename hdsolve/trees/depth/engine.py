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
from hdsolve.trees.depth.sharing import CoreBatch, add_cores, latest_cores, most_cores
from hdsolve.trees.depth.state import (
    CHOOSING,
    FITS,
    FRESH,
    NONE,
    OVERGROWN,
    READY,
    REFUTED,
    SPLIT,
    WANTS_GROUP,
    DepthState,
    new_stack,
)

# What finding the group of a node counts as.
_GROUP_WORK = 500_000
# The scores of a query while a helper has it, and once the helper's answer is in the cache.
_TRY_LAST = 2**62
_TRY_FIRST = -1
# In a long search, a helper's job grows to this part of the work so far.
_BATCH_PARTS = 64


@dataclass(frozen=True, eq=False, kw_only=True)
class DepthJob:
    """Do those of `rows` that follow `path` fit in `depth` and `budget`, starting with `forced` if it is given?

    The budget is read only where nodes have budgets.
    `group` must keep `rows` as a set. A job that `is_logged` and fails also gives a lemma that says why.
    While a path keeps to the queries and codes of `spine`, in any order, those queries are tried first.
    A helper's job may start with `others` as well as `forced`. An engine that has no cores yet takes `seeds`.
    """

    rows: Array
    depth: int
    budget: int = 0
    forced: int | None = None
    group: Group | None = None
    is_logged: bool = False
    spine: QueryPath = ()
    path: QueryPath = ()
    others: tuple[int, ...] = ()
    seeds: CoreBatch | None = None

    @property
    def batch(self) -> list[int]:
        """The queries that it may start with, if it is forced."""
        return [] if self.forced is None else [self.forced, *self.others]


class DepthVerdict(NamedTuple):
    """A plan that fits, or else the name of a lemma and what the rows need at least.

    If `is_overgrown`, the job was left undecided, since a plan grew past the limit.
    A helper also hands back the `cores` that it found in the blocks of its queries, and those one level further down.
    """

    plan: Array | None
    lemma: int
    need: int
    is_overgrown: bool
    cores: tuple[CoreBatch, ...] = ()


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
        if job.seeds is not None and self._stack.recent_counts[job.seeds.depth] == 0:
            add_cores(self._stack, job.seeds)
        self._counts_at_start = self._stack.recent_counts.copy()
        if job.group and (self._groups is None or self._groups.root is not job.group):
            self._groups = PathGroups(self._codes, job.group)
        status["level"] = len(job.path)
        status["root_level"] = len(job.path)
        status["is_forced"] = job.forced is not None
        status["is_logging"] = job.is_logged
        status["has_group"] = bool(job.group)
        status["spine_length"] = len(job.spine)
        if job.spine:
            queries, codes = np.array(job.spine).T
            self._stack.spine_queries[: len(queries)] = queries
            self._stack.spine_codes[:] = 0
            self._stack.spine_codes[queries] = codes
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
            stack.untried[root_level] = self._batch_mask(job)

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
        cores = []
        if self._job.seeds is not None:
            for depth in (self._job.depth - 1, self._job.seeds.depth):
                found = int(self._stack.recent_counts[depth] - self._counts_at_start[depth])
                cores.append(latest_cores(self._stack, depth, found))
        return DepthVerdict(plan, int(root["lemma"]), int(need), self._is_overgrown, tuple(cores))

    def take_lemmas(self) -> bytes:
        words = self._stack.log[: self._status["log_length"]]
        self._status["log_length"] = 0
        return words.astype("<i8", copy=False).tobytes()

    def split_off(self, workers: int) -> DepthJob | None:
        """The best queries left at the highest node where one has failed, since then the rest tend to fail too.

        That is the rule "young brothers wait" of game programs. The search puts them last until the answer is in.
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
                size = self._batch_size(level, len(unclaimed), workers)
                first, *others = unclaimed[np.argsort(scores[unclaimed], kind="stable")[:size]].tolist()
                scores[[first, *others]] = _TRY_LAST
                return replace(
                    self._job,
                    depth=depth,
                    budget=budget,
                    path=self._path(level),
                    forced=first,
                    others=tuple(others),
                    seeds=latest_cores(self._stack, max(depth - 2, 0)),
                )
        return None

    def _batch_size(self, level: int, unclaimed: int, workers: int) -> int:
        """Enough queries to be worth a job, judged by those that have failed, yet few enough to end together."""
        node = self._stack.nodes[level]
        failures = int(node["tries"]) - 1
        wanted_work = max(self._parameters.batch_work, self.work // _BATCH_PARTS)
        worthwhile = wanted_work * failures // max(1, self.work - int(node["work_before"]))
        return max(1, min(worthwhile, unclaimed // (2 * workers), most_cores(self._stack)))

    def needs(self, job: DepthJob) -> bool:
        level = len(job.path)
        # A remote job may come back after the search has gone on to another.
        if job.rows is not self._job.rows or job.is_logged != self._job.is_logged:
            return False
        if level > self._status["level"] or self._path(level) != job.path:
            return False
        node = self._stack.nodes[level]
        if (
            node["depth"] != job.depth
            or node["budget"] != job.budget
            or node["phase"] not in (CHOOSING, SPLIT)
        ):
            return False
        return bool(node["query"] in job.batch or (self._stack.untried[level] & self._batch_mask(job)).any())

    def _batch_mask(self, job: DepthJob) -> Array:
        is_member = np.zeros(len(self._codes), bool)
        is_member[job.batch] = True
        return to_mask(is_member)

    def merge(self, job: DepthJob, result: DepthVerdict) -> None:
        """The helper's cores strike out its queries. Any that are left cost next to nothing, thanks to the cache."""
        if not self.needs(job):
            return
        level = len(job.path)
        decided = job.batch if result.plan is None else result.plan[:1]
        self._stack.scores[level, decided] = _TRY_FIRST
        if self._data.use_cores and result.cores:
            in_blocks, further_down = result.cores
            add_cores(self._stack, further_down)
            add_cores(self._stack, in_blocks)
            self._status["handed_level"] = level
            self._status["handed_cores"] = len(in_blocks.cores)
            search(self._state, self.work)
