"""Closing in on the least cost under one prior, from both sides.

Costs here are in the problem's units, times the weights, times `WeighedProblem.factor`.
"""

import logging
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from operator import mul
from typing import Any

from hdsolve._jit.compiling import CompilingCancelled
from hdsolve._jit.kernels import Array
from hdsolve.model.errors import option
from hdsolve.model.evaluation import evaluate
from hdsolve.model.limits import MAX_PLAN_QUERIES
from hdsolve.model.plan import checked_plan
from hdsolve.runtime.checkpoint import Saved, Snapshot
from hdsolve.runtime.driver import Steps, complete
from hdsolve.runtime.pieces import Piece
from hdsolve.runtime.proof import encode_step
from hdsolve.runtime.run import Run
from hdsolve.runtime.spool import Spool
from hdsolve.trees.task import Task
from hdsolve.trees.uncertain.engine import UncertainEngine, UncertainJob, UncertainMemoryFullError
from hdsolve.trees.uncertain.kernels.layout import NONE
from hdsolve.trees.uncertain.parameters import UncertainParameters, UncertainStatistics
from hdsolve.trees.uncertain.polish import EditedPlan
from hdsolve.trees.uncertain.refine import ExactSearch
from hdsolve.trees.uncertain.states import WeighedProblem

_log = logging.getLogger("hdsolve")
_BEAM_MEMORY_SHARE = 4  # A beam's cache gets one part in so many of the memory.


class UncertainSearch:
    """Bounds on the least cost of a task that needs a query and allows one, and a plan that meets the upper one.

    Attributes:
        lower, upper: the bounds. `upper` is `infinity` while there is no plan, and so is `lower` if none fits.
        is_stuck: whether the search has outgrown its memory or the limit on plans, and can go no further.
        seeks_plans: whether rounds look for better plans, or leave that to helpers.
    """

    def __init__(self, task: Task, run: Run, parameters: UncertainParameters, weights: Sequence[int]) -> None:
        self.weights = weights
        self._task = task
        self._run = run
        self._parameters = parameters
        self._weighed = WeighedProblem(
            task.problem, weights, task.max_depth, parameters, run.proof is not None
        )
        self.infinity = self._weighed.data.infinity
        self.lower = Fraction(0)
        self.upper = Fraction(self.infinity)
        self.plan: Array | None = None
        self.is_stuck = False
        self.seeks_plans = True
        self._beam_memory = task.memory // _BEAM_MEMORY_SHARE
        self._engine = UncertainEngine(self._weighed, task.memory - self._beam_memory)
        self._beam = UncertainEngine(self._weighed, self._beam_memory, beam_width=1)
        self._plan_depth = 0
        # The proof of `lower`: lemmas that are written out, and the records of jobs that it rests on.
        self._written_lemmas = Spool()
        self._proof_records: list[int] = []
        self._round_work = parameters.first_round_work
        self._target_step = 0
        self._last_target_work = 0
        self._statistics = UncertainStatistics(
            forked_rows=sum(own.fork != NONE for own in self._weighed.tolls.values())
        )

    @property
    def work(self) -> int:
        return self._statistics.work + self._engine.work + self._beam.work

    @property
    def statistics(self) -> UncertainStatistics:
        statistics = self._engine.statistics
        statistics.add(self._beam.statistics)
        statistics.add(self._statistics)
        return statistics

    @property
    def is_open(self) -> bool:
        return self.lower < self.upper and not self.is_stuck

    @property
    def least_average(self) -> Fraction | None:
        """`lower` as an average in the problem's units, or None if no tree fits the cap."""
        return None if self.lower >= self.infinity else self._as_average(self.lower)

    @property
    def plan_average(self) -> Fraction | None:
        """`upper` likewise, or None if there is no plan."""
        return None if self.plan is None else self._as_average(self.upper)

    def _as_average(self, cost: Fraction) -> Fraction:
        return cost / (self._weighed.factor * sum(self.weights))

    def offer(self, plan: Array | None) -> None:
        """Keep a plan that is within the cap, if it is cheaper or as cheap and shallower."""
        if plan is None:
            return
        costs = evaluate(self._task.problem, plan)
        cost = sum(map(mul, self.weights, costs.mean_costs.tolist())) * self._weighed.factor
        depth = int(costs.worst_depths.max())
        if depth <= self._weighed.root.depth and (cost, depth) < (self.upper, self._plan_depth):
            self.plan = plan
            self.upper = cost
            self._plan_depth = depth

    def take_counting_bound(self) -> None:
        """Price each first query, which takes one pass over the table."""
        # After Ctrl-C the plan is still worth having, with the lower bound 0.
        with suppress(CompilingCancelled):
            complete(self._probe(0, math.inf))

    def play_round(self, enough: Fraction | int = 0) -> Steps[None]:
        """Each round is twice as long as the last. A search that was cut off finds its work in the cache.

        The round ends early with a plan that costs less than `enough`.
        """
        parameters = self._parameters
        budget = self._run.budget
        work = self._round_work
        self._round_work *= 2
        if self.seeks_plans:
            yield from self.improve(work)
        if self.upper < enough:
            return
        # Once half the time is gone, a proof cut off by the limit would show nothing for it.
        is_late = parameters.rising_targets and budget.seconds > budget.remaining
        if not is_late and self.is_open:
            yield from self._probe(self.upper, work * parameters.closing_share)
        if parameters.rising_targets:
            yield from self.raise_lower(work)

    def _root_job(self, target: Fraction | int) -> UncertainJob:
        return UncertainJob(self._weighed.root, math.ceil(target), self._task.first)

    def _solve(
        self, engine: UncertainEngine, job: UncertainJob, until: float = math.inf
    ) -> Steps[int | None]:
        """The record of a job, unless the work passes `until` or the memory runs out first."""
        self._statistics.work += self._parameters.job_work
        engine.start(job)
        while True:
            yield
            try:
                record = engine.advance(self._parameters.slice_work)
            except UncertainMemoryFullError:
                if engine is self._engine:
                    self._give_up(f"it has filled its memory; {option('memory')} gives it more")
                else:
                    self._new_beam(engine.beam_width)
                return None
            if record is not None or self.work >= until:
                return record

    def _give_up(self, reason: str) -> None:
        if not self.is_stuck:
            _log.warning(f"The search stops with the bounds that it has: {reason}.")
        self.is_stuck = True

    def _probe(self, target: Fraction | int, work: float) -> Steps[int | None]:
        """Search the whole table for a cost below a target. Return the record, if that took no more than `work`."""
        try:
            record = yield from self._solve(self._engine, self._root_job(target), self.work + work)
        finally:
            self.offer(self._engine.best_plan())
        if record is None:
            return None
        value = self._engine.value(record)
        self._take_lower(self.infinity if value >= self._weighed.data.infinity else value, [record], Spool())
        if self._engine.query(record) is not None and self.is_open:
            # This is the optimum under rounded weights, and no target will raise the bound any more.
            yield from self._refine()
        return record

    def _take_lower(self, lower: Fraction | int, records: list[int], written: Spool) -> None:
        if lower > self.lower:
            self.lower = Fraction(lower)
            self._proof_records = records
            self._written_lemmas = written

    def _refine(self) -> Steps[None]:
        if self._engine.best_plan() is None:
            self._give_up(f"the best tree has over {MAX_PLAN_QUERIES:,} queries")
            return
        exact = ExactSearch(self._weighed, self._engine, lambda job: self._solve(self._engine, job))
        optimum = yield from exact.solve(self._task.first)
        self._statistics.exact_states += exact.states
        if optimum is None:
            return
        self._take_lower(optimum.cost, exact.records, exact.lemmas)
        if optimum.size > MAX_PLAN_QUERIES:
            self._give_up(f"the best tree has over {MAX_PLAN_QUERIES:,} queries")
        else:
            self.offer(optimum.plan())

    def raise_lower(self, work: int) -> Steps[None]:
        """Refute rising targets, as iterative deepening does, in steps that make each a few times harder."""
        until = self.work + work
        if self._target_step == 0:
            self._target_step = max(1, min(self.upper - self.lower, self.lower) // 16)
        while self.is_open and self.work < until:
            before = self.work
            self._statistics.rising_targets += 1
            record = yield from self._probe(min(self.upper, self.lower + self._target_step), until - before)
            if record is None:
                return
            used = self.work - before
            if used < 3 * self._last_target_work // 2:
                self._target_step += self._target_step // 2 + 1
            elif used > 3 * self._last_target_work:
                self._target_step -= self._target_step // 3
            self._last_target_work = used

    def improve(self, work: int) -> Steps[None]:
        """Look for a better plan. The beam widens once it has been through the whole table and every subtree."""
        until = self.work + work
        while self.work < until and self.has_use_for_beam(self.beam_width):
            is_through = True
            if self._parameters.beam:
                self._statistics.beam_searches += 1
                beam = self._beam
                try:
                    record = yield from self._solve(beam, self._root_job(self.upper), (self.work + until) / 2)
                finally:
                    self.offer(beam.best_plan())
                is_through = record is not None
            if self._parameters.polish and self.plan is not None and self.is_open:
                is_polished = yield from self._polish(self.plan, until)
                is_through = is_through and is_polished
            if not is_through:
                return
            self.widen_beam(self.beam_width + 1 + self.beam_width // 4)

    @property
    def beam_width(self) -> int:
        return self._beam.beam_width

    def has_use_for_beam(self, width: int) -> bool:
        """A beam that holds every query is the full search."""
        is_wanted = self._parameters.beam or self._parameters.polish
        return is_wanted and self.is_open and width < self._task.problem.queries_and_guesses

    def widen_beam(self, width: int) -> None:
        if width > self.beam_width:
            self._new_beam(width)

    def _new_beam(self, width: int) -> None:
        self._statistics.add(self._beam.statistics)
        self._beam = UncertainEngine(self._weighed, self._beam_memory, width)

    def _polish(self, plan: Array, until: float) -> Steps[bool]:
        """From the top, try every query at each node, with the beam below it. Return whether all nodes were done.

        With a beam of 1 this is Bertsekas's rollout. No node gets more than a share of the work that is left.
        """
        edited = yield from EditedPlan.of(self._weighed, plan)
        is_through = True
        waiting = list(edited.root.children)
        try:
            while waiting and self.work < until:
                subtree = waiting.pop()
                beam = self._beam
                job = UncertainJob(subtree.node, subtree.cost)
                record = yield from self._solve(beam, job, self.work + (until - self.work) / 4)
                is_through = is_through and record is not None
                better = beam.best_plan()
                if better is not None:
                    self._statistics.polished_subtrees += 1
                    yield from edited.replace(subtree, better)
                waiting += subtree.children
        finally:
            if edited.has_changed:
                self.offer(edited.plan())
        return is_through and not waiting

    def proof_steps(self) -> Iterator[bytes | Piece]:
        """The steps that prove `lower`."""
        weighed = self._weighed
        yield encode_step("weighing", weighed.factor, weighed.grouped_rows)
        for row, (fork, cases) in weighed.tolls.items():
            listed = [[list(case), list(case.values())] for case in cases]
            if fork != NONE:
                yield encode_step("forks", row, fork, listed)
            elif cases[0]:
                yield encode_step("tolls", row, *listed[0])
        yield from self._lemmas()

    def _lemmas(self) -> Iterator[bytes | Piece]:
        yield from self._written_lemmas.pieces()
        yield from self._engine.lemmas(self._proof_records)

    def snapshot(self) -> Snapshot:
        # The lemmas are written out once, and later saves point to them until the bound rises.
        self._written_lemmas = Spool(self._lemmas())
        self._proof_records = []
        state: dict[str, Any] = {
            "lower": saved_fraction(self.lower),
            "plan": None if self.plan is None else self.plan.tolist(),
            "beam_width": self.beam_width,
        }
        return Snapshot(
            state=state,
            proofs={"lemmas": self._written_lemmas.pieces()},
            caches={"records": self._engine.saved_cache()},
        )

    def restore(self, saved: Saved) -> None:
        """Take up what `snapshot` saved under the same prior."""
        self._take_lower(read_fraction(saved.state["lower"]), [], Spool(saved.proof("lemmas")))
        self._engine.restore_cache(saved.cache("records"))
        self.widen_beam(int(saved.state["beam_width"]))
        if saved.state["plan"] is not None:
            self.offer(checked_plan(self._task.problem, saved.state["plan"]))


def saved_fraction(number: Fraction) -> list[str]:
    """In hexadecimal, which Python converts at any length."""
    return [hex(number.numerator), hex(number.denominator)]


def read_fraction(saved: Sequence[str]) -> Fraction:
    numerator, denominator = saved
    return Fraction(int(numerator, 16), int(denominator, 16))
