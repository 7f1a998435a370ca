"""Closing in on the least cost under one prior, from both sides."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import cast

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.haystack.witness import find_witness
from hdsolve.model.replay import replay, row_depths
from hdsolve.runtime.run import Run
from hdsolve.trees.average.board import weight_scale, weighted
from hdsolve.trees.average.engine import Answer, AverageEngine, Job, StackFullError
from hdsolve.trees.average.kernels.layout import Board
from hdsolve.trees.crew import Crew
from hdsolve.trees.task import Task

# A round gives this much work to the lower bound, as much to the plan, and many times it to closing the gap.
_FIRST_ROUND = 10_000_000
_CLOSING_SHARE = 24
_JOB_WORK = 200_000  # What starting a job from Python costs.
_FIRST_WIDTH = 2
_LEAST_POLISHED_ROWS = 3
_WITNESS_WORK_PER_CELL, _FREE_WITNESS_CELLS = 2000, 4096


class Pursuit:
    """Bounds on a task's least cost, and a plan that meets the upper one, for weights divided by `scale`.

    `upper` is `board.never` while there is no plan. `on_tick` is called between slices of the search.
    """

    def __init__(self, task: Task, run: Run, board: Board, weights: Sequence[int]) -> None:
        self.task, self.run, self.weights = task, run, weights
        self.board, self.scale = weighted(board, weights), weight_scale(weights)
        self.crew = Crew(run, partial(AverageEngine, self.board, run.proof is not None), task.memory)
        self.engine = cast("AverageEngine", self.crew.master)
        self.order = np.argsort(-self.board.weights, kind="stable")
        self.cap = task.problem.rows + 1 if task.max_depth is None else task.max_depth
        self.lower, self.upper, self.depth = 0, self.board.never, 0
        self.plan: Array | None = None
        self.on_tick: Callable[[], None] = lambda: None
        self._jobs = self._step = self._rung_work = 0
        self._stuck = False
        self._width, self._round = _FIRST_WIDTH, _FIRST_ROUND
        self._wants_witness = task.problem.goal != "identify" and "witness" not in run.off

    @property
    def work(self) -> int:
        return self.engine.work + self._jobs * _JOB_WORK

    @property
    def is_open(self) -> bool:
        return self.lower < self.upper and not self._stuck and not self.run.budget.spent()

    def offer(self, plan: Array | None) -> None:
        """Keep a plan that is within the cap, if it is cheaper or as cheap and shallower."""
        if plan is not None:
            depths = row_depths(self.task.problem, plan)
            cost, depth = int(self.board.weights @ depths), int(depths.max())
            if depth <= self.cap and (cost, depth) < (self.upper, self.depth):
                self.plan, self.upper, self.depth = plan, cost, depth

    def solve(self, job: Job, until: float = math.inf) -> Answer | None:
        """The answer to a job, unless the work counter passes `until` or the budget ends."""

        def tick() -> bool:
            self.on_tick()
            return self.work < until

        self._jobs += 1
        try:
            return cast("Answer | None", self.crew.solve(job, tick))
        except StackFullError:
            self._stuck = True
            return None

    def root(self, beta: int, width: int = 0) -> Job:
        first = None if self.task.first is None else np.array([self.task.first])
        return Job(self.order, self.cap, beta, width, first)

    def begin(self) -> None:
        """Take the counting bound, which one pass over the table gives, even if there is no time."""
        self.engine.start(self.root(1))
        while not self.engine.advance():
            self.crew.journal.add(self.engine.take_lemmas())
        self.crew.journal.add(self.engine.take_lemmas())
        self._take(self.engine.result())
        if "beam" not in self.run.off:
            self.improve(self._round * _CLOSING_SHARE, enough=self.board.never + 1)

    def play_round(self) -> None:
        """Each round is twice as long as the last. A search that was cut off finds its work in the cache."""
        budget, cells = self.run.budget, self.board.codes.size
        if self._wants_witness and self.work >= (cells - _FREE_WITNESS_CELLS) * _WITNESS_WORK_PER_CELL:
            witness = find_witness(self.task.problem, budget.part(budget.remaining / 10))
            self.board.witness[witness.rows], self._wants_witness = witness.k, False
        # Once half the time is gone, a proof cut off by the limit would show nothing for it.
        late = "ladder" not in self.run.off and budget.seconds > budget.remaining
        closing = self._round * _CLOSING_SHARE
        if not late and self.is_open:
            self._probe(self.upper, closing)
        if "ladder" not in self.run.off:
            self.climb(closing if late else self._round)
        if "beam" not in self.run.off:
            self.improve(self._round * (4 if late else 1))
        self._round *= 2

    def _probe(self, beta: int, work: float) -> bool:
        answer = self.solve(self.root(beta), self.work + work)
        if answer is None:
            self.offer(self.engine.best_plan())
        else:
            self._take(answer)
        return answer is not None

    def _take(self, answer: Answer) -> None:
        self.lower = max(self.lower, answer.value)
        self.offer(answer.plan)

    def climb(self, work: int) -> None:
        """Refute rising targets, in steps that make each a few times harder than the last."""
        until = self.work + work
        self._step = self._step or max(1, min(self.upper - self.lower, self.lower) // 16)
        while self.is_open and self.work < until:
            before = self.work
            if not self._probe(min(self.upper, self.lower + self._step), until - before):
                return
            used = self.work - before
            if used < 3 * self._rung_work // 2:
                self._step += self._step // 2 + 1
            elif used > 3 * self._rung_work:
                self._step -= self._step // 3
            self._rung_work = used

    def improve(self, work: float, enough: int = 0) -> None:
        """Search a few options of each set, and more of them each time, until the cost is below `enough`."""
        until = self.work + work
        while self.is_open and self._width <= len(self.board.codes) + _FIRST_WIDTH:
            answer = self.solve(self.root(self.upper, self._width), (self.work + until) / 2)
            if answer is None:
                self._polish(until)
                return
            self.offer(answer.plan)
            self._width *= 2
            if self.upper < enough or self.work >= until:
                return

    def _polish(self, until: float) -> None:
        """Search afresh below the plan's queries, in ever larger subtrees."""
        largest = 16
        while self.plan is not None and largest < 4 * len(self.order) and self.work < until and self.is_open:
            self.offer(self._rebuilt(self.plan, min(largest, len(self.order) - 1), until))
            largest *= 4

    def _rebuilt(self, plan: Array, largest: int, until: float) -> Array:
        rows, nodes, depths = replay(self.task.problem, plan)
        sizes, places, pieces, done = nodes["stop"] - nodes["start"], np.argsort(self.order), [], 0
        chosen = (sizes >= _LEAST_POLISHED_ROWS) & (sizes <= largest) & (sizes[nodes["parent"]] > largest)
        for node in np.flatnonzero(chosen[1:]) + 1:
            start, stop, depth, _, end = nodes[node].tolist()
            members = self.order[np.sort(places[rows[start:stop]])]
            cost = int(self.board.weights[members] @ (depths[members] - depth))
            answer = self.solve(Job(members, self.cap - depth, cost, self._width), until)
            if answer is not None and answer.plan is not None:
                pieces += [plan[done:node], answer.plan]
                done = end
            if answer is None or self.work >= until:
                break
        return np.concatenate([*pieces, plan[done:]])

    def flatten(self) -> None:
        """Look briefly for a shallower plan of the same cost."""
        until = self.work + max(self.work // 10, _FIRST_ROUND // 2)
        while self.depth > 1 and self.work < until:
            answer = self.solve(self.root(self.upper + 1)._replace(depth=self.depth - 1), until)
            if answer is None or answer.plan is None:
                return
            self.offer(answer.plan)
