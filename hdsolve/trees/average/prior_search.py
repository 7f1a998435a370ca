"""Closing in on the least cost under one prior, from both sides."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from hdsolve._jit.compiling import CompilingCancelled
from hdsolve._jit.kernels import Array
from hdsolve.model.evaluation import evaluate
from hdsolve.model.replay import replay
from hdsolve.runtime.checkpoint import Saved
from hdsolve.runtime.driver import Steps, complete
from hdsolve.runtime.engines import EngineFactory
from hdsolve.runtime.run import Run
from hdsolve.runtime.splitting import SplittingPool
from hdsolve.trees.average.data import weight_scale, with_weights
from hdsolve.trees.average.direct import DirectBounds
from hdsolve.trees.average.engine import AverageEngine, AverageStackFullError
from hdsolve.trees.average.evidence import AverageEvidence
from hdsolve.trees.average.jobs import AverageJob, AverageOutcome
from hdsolve.trees.average.kernels.layout import AverageData
from hdsolve.trees.average.parameters import AverageParameters, AverageStatistics
from hdsolve.trees.cache import new_cache
from hdsolve.trees.greedy import greedy_plans
from hdsolve.trees.task import Task

_FIRST_BEAM_WIDTH = 2
# A loose target wastes the work of a proof, so beams get so many times their share for as long as they gain.
_LARGE_BEAM_SHARE = 6
# Until then, a beam that is cut off may yet gain.
_FREE_BEAM_WORK = 2_000_000_000
_LEAST_POLISHED_ROWS = 3
_FIRST_POLISHED_ROWS = 16


class _Subtree(NamedTuple):
    """A better plan for some rows, to take the place of the queries from `start` up to `stop` of a whole plan."""

    start: int
    stop: int
    rows: Array
    plan: Array


def _grafted(plan: Array, subtrees: list[_Subtree]) -> Array:
    pieces = []
    copied = 0
    for subtree in subtrees:
        pieces += [plan[copied : subtree.start], subtree.plan]
        copied = subtree.stop
    return np.concatenate([*pieces, plan[copied:]])


class PriorSearch:
    """Bounds on a task's least cost, and a plan that meets the upper one, for `weights` divided by `scale`.

    Cells are certain, and costs are in the problem's `cost_unit`.

    Attributes:
        lower, upper: the bounds. `upper` is `infinity` while there is no plan, and so is `lower` if none fits.
        cost_cap: no plan is kept that costs a row more. The bounds take no notice, so only `polish` sets it.
        order: all rows, heaviest first.
        evidence: the proof of `lower`, and of whatever else its users have it keep.
        is_stuck: whether the search has outgrown its stack, and can go no further.
    """

    def __init__(
        self, task: Task, run: Run, parameters: AverageParameters, data: AverageData, weights: Sequence[int]
    ) -> None:
        parameters = parameters.suited_to(task.problem.rules)
        self.task = task
        self.run = run
        self.weights = weights
        self.total_weight = sum(weights)
        self.scale = weight_scale(task.problem, weights, parameters)
        self.data = with_weights(data, weights, self.scale)
        self.infinity = self.data.infinity
        self.order = np.argsort(-self.data.weights, kind="stable")
        self.depth_cap = task.problem.rows + 1 if task.max_depth is None else task.max_depth
        self.cost_cap: float = math.inf
        factory = EngineFactory(
            new_cache=partial(new_cache, task.memory),
            new_engine=partial(AverageEngine, self.data, parameters, run.proof is not None),
        )
        self.pool = SplittingPool(run, factory, parameters.solo_seconds)
        self.evidence = AverageEvidence(self.pool.lemmas, task.problem.rows, task.memory, run.proof)
        self.lower = 0
        self.upper = self.infinity
        self.plan: Array | None = None
        self.is_stuck = False
        self._parameters = parameters
        self._plan_depth = 0
        self._jobs = 0
        self._round_work = parameters.first_round_work
        self._beam_width = _FIRST_BEAM_WIDTH
        self._beams_pay = True
        self._target_step = 0
        self._last_target_work = 0
        self._statistics = AverageStatistics()
        self._direct = DirectBounds(parameters, self._statistics)

    @property
    def work(self) -> int:
        return self.pool.work + self._jobs * self._parameters.job_work + self._direct.work

    @property
    def statistics(self) -> AverageStatistics:
        statistics = self.pool.engine.statistics
        statistics.add(self._statistics)
        statistics.work += self._direct.work
        statistics.branches = self.pool.branch_count
        return statistics

    @property
    def is_open(self) -> bool:
        return self.lower < self.upper and not self.is_stuck

    @property
    def least_average(self) -> Fraction | None:
        """`lower` as an average, in units, under the weights as given, or None if no tree fits the cap."""
        if self.lower >= self.infinity:
            return None
        return Fraction(self.lower * self.scale, self.total_weight)

    def restore(self, lower: int, saved: Saved) -> None:
        """Take up a saved lower bound, with its proof and any of the cache."""
        self.lower = lower
        self.evidence.restore(saved)
        for chunk in saved.cache("records"):
            self.pool.cache.import_records(chunk)

    def offer(self, plan: Array | None) -> None:
        """Keep a plan that is within the caps, if it is cheaper or as cheap and shallower."""
        if plan is None:
            return
        by_row = evaluate(self.task.problem, plan)
        cost = int(self.data.weights @ by_row.worst_costs)
        depth = int(by_row.worst_depths.max())
        fits = depth <= self.depth_cap and int(by_row.worst_costs.max()) <= self.cost_cap
        if fits and (cost, depth) < (self.upper, self._plan_depth):
            self.plan = plan
            self.upper = cost
            self._plan_depth = depth

    def take_bound(self, value: int, prove: Callable[[], bytes]) -> bool:
        """Keep a lower bound from outside the search, with the steps that `prove` gives, if it is the best."""
        if value <= self.lower:
            return False
        if self.evidence.is_wanted:
            self.evidence.direct_steps.add(prove())
        self.evidence.take_lower(None)
        self.lower = value
        return True

    def root_job(self, beta: int, beam_width: int = 0) -> AverageJob:
        first = None if self.task.first is None else np.array([self.task.first])
        return AverageJob(self.order, self.depth_cap, beta, beam_width, first)

    def solve(
        self,
        job: AverageJob,
        until: float = math.inf,
        deadline: float = math.inf,
        *,
        is_closing: bool = False,
    ) -> Steps[AverageOutcome | None]:
        """The outcome of a job, unless the work passes `until` first, or the run's seconds `deadline`.

        The job that would close the gap goes on from where it was cut off, unless its target has changed.
        """
        budget = self.run.budget

        def keep_going() -> bool:
            return self.work < until and (deadline == math.inf or budget.seconds < deadline)

        self._jobs += 1
        job = job._replace(spine_steps=self._direct.spine_steps)
        name = (job.beta, job.spine_steps) if is_closing else None
        try:
            outcome: AverageOutcome | None = yield from self.pool.solve(job, keep_going, name)
        except AverageStackFullError:
            self.is_stuck = True
            return None
        return outcome

    def take_counting_bound(self) -> None:
        """Refute the target 1, which takes one pass over the table, unless there is a bound already."""
        # After Ctrl-C the plan is still worth having, with the lower bound 0.
        with suppress(CompilingCancelled):
            self.evidence.load_kernels()
            if self.lower == 0:
                self._take(complete(self.pool.solve(self.root_job(1))))

    def find_first_plan(self) -> Steps[None]:
        """Run the narrowest beam, so that the rounds have a good target."""
        yield from self._direct.bound_needles(self)
        if self._parameters.beam:
            yield from self.improve(self._round_work * self._parameters.closing_share, self.infinity + 1)

    def try_greedy_rules(self) -> None:
        """Offer the tree of each rule. Where no beam gets through the table, the best of them is what is polished."""
        task = self.task
        rules = task.problem.rules
        # On games the first beams are quicker than these rules, and do better.
        is_game = rules.unit_cost and not rules.shared_labels and task.weights is None
        if is_game or not self._parameters.greedy_rules or not self.is_open:
            return
        budget = self.run.budget
        for plan in greedy_plans(task, budget.part(budget.remaining * self._parameters.greedy_share)):
            self._statistics.greedy_plans += 1
            self.offer(plan)

    def play_round(self) -> Steps[None]:
        """Each round is twice as long as the last. A search that starts afresh finds its work in the cache."""
        parameters = self._parameters
        budget = self.run.budget
        yield from self._direct.bound_if_due(self, self._round_work)
        closing_work = self._round_work * parameters.closing_share
        # Once half the time is gone, a proof cut off by the limit would show nothing for it.
        half_time = (budget.seconds + budget.remaining) / 2 if parameters.rising_targets else math.inf
        if budget.seconds <= half_time and self.is_open:
            yield from self._probe(self.upper, closing_work, half_time)
        is_late = budget.seconds > half_time
        if parameters.rising_targets:
            yield from self.raise_lower(closing_work if is_late else self._round_work)
        if parameters.beam:
            yield from self.improve(
                self._round_work * (_LARGE_BEAM_SHARE if is_late or self._beams_pay else 1)
            )
        self._round_work *= 2

    def _probe(self, beta: int, work: float, deadline: float = math.inf) -> Steps[bool]:
        """Search the whole table for a cost below `beta`; return whether that took no more than `work`."""
        outcome = None
        try:
            outcome = yield from self.solve(
                self.root_job(beta), self.work + work, deadline, is_closing=beta == self.upper
            )
        finally:
            if outcome is None and self.pool.incumbent is not None:
                self.offer(self.pool.incumbent.plan)
        if outcome is not None:
            self._take(outcome)
        return outcome is not None

    def _take(self, outcome: AverageOutcome) -> None:
        if outcome.value > self.lower:
            self.lower = outcome.value
            self.evidence.take_lower(outcome)
        self.offer(outcome.plan)

    def raise_lower(self, work: int) -> Steps[None]:
        """Refute rising targets, as iterative deepening does, in steps that make each a few times harder."""
        until = self.work + work
        if self._target_step == 0:
            self._target_step = max(1, min(self.upper - self.lower, self.lower) // 16)
        while self.is_open and self.work < until:
            before = self.work
            self._statistics.rising_targets += 1
            is_settled = yield from self._probe(
                min(self.upper, self.lower + self._target_step), until - before
            )
            if not is_settled:
                return
            used = self.work - before
            if used < 3 * self._last_target_work // 2:
                self._target_step += self._target_step // 2 + 1
            elif used > 3 * self._last_target_work:
                self._target_step -= self._target_step // 3
            self._last_target_work = used

    def improve(self, work: float, enough: int = 0) -> Steps[None]:
        """Search ever wider beams, until the cost is below `enough`. A beam that is too slow polishes instead."""
        until = self.work + work
        while self.is_open and self._beam_width <= self.task.problem.queries + _FIRST_BEAM_WIDTH:
            self._statistics.beam_searches += 1
            halfway = (self.work + until) / 2
            outcome = yield from self.solve(self.root_job(self.upper, self._beam_width), halfway)
            if outcome is None:
                upper = self.upper
                yield from self.improve_subtrees(until)
                self._beams_pay &= self.upper < upper or self.work < _FREE_BEAM_WORK
                return
            self.offer(outcome.plan)
            self._beam_width *= 2
            self._beams_pay = outcome.plan is not None
            if self.upper < enough or self.work >= until:
                return

    def improve_subtrees(self, until: float) -> Steps[None]:
        """Search afresh below the plan's queries, in ever larger subtrees."""
        rows = self.task.problem.rows
        most_rows = _FIRST_POLISHED_ROWS
        while self.plan is not None and most_rows < 4 * rows and self.work < until and self.is_open:
            yield from self._rebuild_subtrees(self.plan, min(most_rows, rows - 1), until)
            most_rows *= 4

    def _rebuild_subtrees(self, plan: Array, most_rows: int, until: float) -> Steps[None]:
        """Offer the plan with better subtrees for its largest sets of at most `most_rows`, even if cut short."""
        rows, nodes, _ = replay(self.task.problem, plan)
        weight_before = np.concatenate(([0], np.cumsum(self.data.weights[rows])))
        node_weights = weight_before[nodes["stop"]] - weight_before[nodes["start"]]
        node_costs = node_weights * self.task.problem.costs[plan]
        sizes = nodes["stop"] - nodes["start"]
        is_chosen = (
            (sizes >= _LEAST_POLISHED_ROWS) & (sizes <= most_rows) & (sizes[nodes["parent"]] > most_rows)
        )
        is_chosen[0] = False
        ranks = np.argsort(self.order)
        subtrees: list[_Subtree] = []
        try:
            for index in np.flatnonzero(is_chosen):
                node = nodes[index]
                members = self.order[np.sort(ranks[rows[node["start"] : node["stop"]]])]
                cost = int(node_costs[index : node["subtree_end"]].sum())
                job = AverageJob(members, self.depth_cap - int(node["depth"]), cost, self._beam_width)
                outcome = yield from self.solve(job, until)
                if outcome is not None and outcome.plan is not None:
                    subtrees.append(_Subtree(int(index), int(node["subtree_end"]), members, outcome.plan))
                if outcome is None or self.work >= until:
                    break
        finally:
            if self.cost_cap < math.inf:
                costs = evaluate(self.task.problem, _grafted(plan, subtrees)).worst_costs
                subtrees = [each for each in subtrees if int(costs[each.rows].max()) <= self.cost_cap]
            self.offer(_grafted(plan, subtrees))

    def flatten(self) -> Steps[None]:
        """Look briefly for a shallower plan of the same cost."""
        until = self.work + max(self.work // 10, self._parameters.first_round_work // 2)
        while self._plan_depth > 1 and self.work < until:
            job = self.root_job(self.upper + 1)._replace(depth=self._plan_depth - 1)
            outcome = yield from self.solve(job, until)
            if outcome is None or outcome.plan is None:
                return
            self.offer(outcome.plan)
