"""Closing in on the cheapest cover from both sides. Panels, teaching sets and specifying sets all come here."""

import io
from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.covering.demands import Demands
from hdsolve.covering.engine import CoverEngine
from hdsolve.covering.local_search import LocalSearch
from hdsolve.covering.parameters import CoverParameters, CoverStatistics
from hdsolve.covering.pool import PairPool, PoolFullError
from hdsolve.runtime.checkpoint import Saved, Snapshot
from hdsolve.runtime.driver import Steps
from hdsolve.runtime.pieces import Piece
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
        lower: no cover costs less. If the solver `is_proving`, `evidence` holds the steps that prove it. A caller
            that has proved a bound in another way may set it first; `evidence` is then for any higher one.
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
        self._started_engine: CoverEngine | None = None
        self._is_refuting = False
        self._may_cut = self._parameters.cuts and self._parameters.multipliers
        self._enough = 0
        self._roundings = 0
        self._work_at_last_cover = 0
        self.best: Array = np.arange(len(demands.costs))
        self.upper = int(demands.costs.sum())
        self.lower = 0
        self.evidence = Spool()
        self.group: Group | None = None

    @property
    def _engine(self) -> CoverEngine:
        """Made when first needed, since many callers want only a cover."""
        if self._started_engine is None:
            self._started_engine = CoverEngine(self._pool, self._parameters, self._is_proving)
        return self._started_engine

    @property
    def is_open(self) -> bool:
        return max(self.lower, self._enough) < self.upper

    @property
    def work(self) -> int:
        return self._walk.work + (0 if self._started_engine is None else self._started_engine.work)

    @property
    def statistics(self) -> CoverStatistics:
        statistics = CoverStatistics(
            work=self._walk.work, swaps=self._walk.swaps, pairs=len(self._pool), roundings=self._roundings
        )
        if self._started_engine is not None:
            statistics.add(self._started_engine.statistics)
        return statistics

    def offer(self, cover: Array) -> None:
        """Keep a cover if it is cheaper. The caller vouches that it is one."""
        cost = int(self._costs[cover].sum())
        if cost < self.upper:
            self.best = np.sort(cover)
            self.upper = cost

    def find_first_cover(self) -> Steps[None]:
        """Greedy's cover of the pairs that it meets (Johnson, Lovász, Chvátal)."""
        with suppress(PoolFullError):
            while (cover := self._walk.advance(None, self._parameters.slice_work)) is None:
                yield
            self.offer(cover)

    def search(self, enough: int = 0) -> Steps[None]:
        """Go on from a first cover until the bounds meet, or the pairs outgrow their memory.

        It also ends at a cover that costs no more than `enough`, and spends no work on lower bounds up to that.
        """
        self._enough = enough
        with suppress(PoolFullError):
            yield from self._walk_until(self._walk.work + self._parameters.first_local_work)
            if self.is_open and not len(self._pool):
                self._pool.unsettled(self.best[:0])
            if self._is_refuting:
                yield from self._go_on_refuting()
            elif self.is_open and self._parameters.multipliers:
                self._raise_lower((yield from self._engine.bound_root(self.upper)))
                yield
            yield from self._climb()

    def _climb(self) -> Steps[None]:
        """Refute rising targets, in strides that make each a few times harder than the last."""
        stride = max(self._pool.data.cheapest, (self.upper - self.lower) // _FIRST_STRIDE_PARTS)
        last_work = 0
        while self.is_open:
            before = self._engine.work
            self._engine.start(min(self.upper, max(self.lower, self._enough) + stride), self._useful_group())
            self._is_refuting = True
            yield from self._go_on_refuting()
            if self.is_open and self._may_cut and self._engine.work >= self._parameters.uncut_work:
                yield from self._cut()
                yield from self._climb()
                return
            work = self._engine.work - before
            if work < 2 * last_work:
                stride *= 2
            elif work > 8 * last_work > 0:
                stride -= stride // 2
            last_work = work

    def _cut(self) -> Steps[None]:
        """With cuts, the fractional cover is often close to a whole one, which is a good place to walk from."""
        self._may_cut = False
        self._raise_lower((yield from self._engine.cut_root(self.upper)))
        if self.is_open and self._parameters.rounding and self._engine.statistics.cuts:
            self._roundings += 1
            self._walk.start_from(np.flatnonzero(self._engine.shares > 1 / 2))
            yield from self.find_first_cover()

    def _go_on_refuting(self) -> Steps[None]:
        """It gives up when it is time for cuts."""
        engine = self._engine
        known_group = self.group
        while self.is_open:
            if self.group is not known_group:
                known_group = self.group
                if self._useful_group():
                    engine.start(engine.target, self.group)
            if self._may_cut and engine.work >= self._parameters.uncut_work:
                self._is_refuting = False
                return
            engine.lower_target(self.upper)
            is_refuted = engine.advance()
            if engine.found is not None:
                self.offer(engine.found)
            if is_refuted:
                self._is_refuting = False
                self._raise_lower(engine.target)
                return
            yield
            fair_share = min(engine.work, 4 * self._work_at_last_cover)
            yield from self._walk_until(max(fair_share, engine.work // _LOCAL_PARTS))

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
                self._work_at_last_cover = self._walk.work
            yield

    def _raise_lower(self, lower: int) -> None:
        if lower > self.lower:
            self.lower = lower
            self.evidence = self._engine.steps

    def snapshot(self) -> Snapshot:
        """The refutation that is under way only saves time, so it goes into the cache."""
        state: dict[str, object] = {"best": self.best.tolist(), "lower": self.lower, "group": None}
        state["has_cut"] = not self._may_cut
        # A group whose search was cut short is better sought again, and the refutation then starts anew.
        is_worth_keeping = self.group is None or self.group.complete
        if self.group is not None and is_worth_keeping:
            state["group"] = self.group.to_json()
        caches: dict[str, Iterable[bytes | Piece]] = {}
        if self._is_refuting and self.is_open and is_worth_keeping:
            packed = io.BytesIO()
            np.savez(packed, allow_pickle=False, **self._engine.saved_arrays())
            caches = {"search": [packed.getvalue()], "steps": self._engine.steps.pieces()}
        return Snapshot(state=state, proofs={"lower": self.evidence.pieces()}, caches=caches)

    def resume(self, saved: Saved) -> None:
        """Take up a snapshot, before any search. The caller has read its `group`, which takes the problem."""
        self.offer(np.array(saved.state["best"], np.int64))
        self.lower = int(saved.state["lower"])
        self.evidence = Spool(saved.proof("lower"))
        for packed in saved.cache("search"):
            with np.load(io.BytesIO(packed)) as arrays:
                self._engine.restore(arrays, Spool(saved.cached_pieces("steps")), self.group)
            self._may_cut = self._may_cut and not saved.state["has_cut"]
            self._is_refuting = True
