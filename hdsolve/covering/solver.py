"""Closing in on the cheapest cover from both sides. Panels, teaching sets and specifying sets all come here."""

from contextlib import suppress
from functools import cached_property

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.covering.demands import Demands
from hdsolve.covering.engine import CoverEngine
from hdsolve.covering.local_search import LocalSearch
from hdsolve.covering.parameters import CoverParameters, CoverStatistics
from hdsolve.covering.pool import PairPool, PoolFullError
from hdsolve.runtime.driver import Steps
from hdsolve.runtime.spool import Spool
from hdsolve.symmetry import Group

# The first target lies this part of the gap above the lower bound.
_FIRST_STRIDE_PARTS = 8
# Once it has stopped finding covers, the local search gets this part of the work.
_LOCAL_PARTS = 4


class CoverSolver:
    """Bounds on the cheapest cover, which hold from the start and at every yield of `search`.

    Attributes:
        best: the cheapest cover found, ascending, and `upper` its cost. At first it is every query.
        lower: no cover costs less. If the solver `is_proving`, `evidence` holds the steps that prove it.
        group: symmetries that keep the demands and the costs. It may be set at any time.
    """

    def __init__(
        self, demands: Demands, parameters: CoverParameters | None = None, *, is_proving: bool = False
    ) -> None:
        self._parameters = parameters or CoverParameters()
        self._costs = demands.costs
        self._is_proving = is_proving
        self._pool = PairPool(demands, self._parameters)
        self._walk = LocalSearch(self._pool, self._parameters)
        self._work_at_last_cover = 0
        self.best: Array = np.arange(len(demands.costs))
        self.upper = int(demands.costs.sum())
        self.lower = 0
        self.evidence = Spool()
        self.group: Group | None = None

    @cached_property
    def _engine(self) -> CoverEngine:
        """Made when first needed, since many callers want only a cover."""
        return CoverEngine(self._pool, self._parameters, self._is_proving)

    @property
    def is_open(self) -> bool:
        return self.lower < self.upper

    @property
    def statistics(self) -> CoverStatistics:
        statistics = self._engine.statistics
        statistics.add(CoverStatistics(work=self._walk.work, swaps=self._walk.swaps, pairs=len(self._pool)))
        return statistics

    def offer(self, cover: Array) -> None:
        """Keep a cover if it is cheaper. The caller vouches that it is one."""
        cost = int(self._costs[cover].sum())
        if cost < self.upper:
            self.best = np.sort(cover)
            self.upper = cost
            self._work_at_last_cover = self._walk.work

    def find_first_cover(self) -> Steps[None]:
        """Greedy's cover of the pairs that it meets (Johnson, Lovász, Chvátal)."""
        with suppress(PoolFullError):
            while (cover := self._walk.advance(None, self._parameters.slice_work)) is None:
                yield
            self.offer(cover)

    def search(self) -> Steps[None]:
        """Go on after `find_first_cover` until the bounds meet, or the pairs outgrow their memory."""
        with suppress(PoolFullError):
            yield from self._walk_until(self._walk.work + self._parameters.first_local_work)
            if self.is_open and self._parameters.multipliers:
                self._raise_lower((yield from self._engine.bound_root(self.upper)))
                yield
            yield from self._climb()

    def _climb(self) -> Steps[None]:
        """Refute rising targets, in strides that make each a few times harder than the last."""
        stride = max(self._pool.data.cheapest, (self.upper - self.lower) // _FIRST_STRIDE_PARTS)
        last_work = 0
        while self.is_open:
            before = self._engine.work
            yield from self._refute(min(self.upper, self.lower + stride))
            work = self._engine.work - before
            if work < 2 * last_work:
                stride *= 2
            elif work > 8 * last_work > 0:
                stride -= stride // 2
            last_work = work

    def _refute(self, target: int) -> Steps[None]:
        engine = self._engine
        engine.start(target, self._useful_group())
        while self.is_open:
            is_refuted = engine.advance()
            if engine.found is not None:
                self.offer(engine.found)
            if is_refuted:
                self._raise_lower(engine.target)
                return
            yield
            fair_share = min(engine.work, 4 * self._work_at_last_cover)
            yield from self._walk_until(max(fair_share, engine.work // _LOCAL_PARTS))
            engine.lower_target(self.upper)

    def _useful_group(self) -> Group | None:
        """A proof has symmetry or dominance, never both. A group that exchanges few queries is worth less."""
        if not self.group or not self._parameters.symmetry:
            return None
        orbits = len(np.unique(self.group.query_orbits))
        if self._parameters.dominance and 2 * orbits > len(self._costs):
            return None
        return self.group

    def _walk_until(self, work: int) -> Steps[None]:
        while self._parameters.local_search and self.is_open and self._walk.work < work:
            cover = self._walk.advance(self.upper, min(self._parameters.slice_work, work - self._walk.work))
            if cover is not None:
                self.offer(cover)
            yield

    def _raise_lower(self, lower: int) -> None:
        if lower > self.lower:
            self.lower = lower
            self.evidence = self._engine.steps
