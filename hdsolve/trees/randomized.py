"""The game between a mix of trees and the row that is worst for it, by column generation.

Averaging a tree over the table's symmetries treats the rows of an orbit alike, so the game has one column per
tree and one row per orbit. Its LP over the trees so far gives the upper bound and a hardest prior. A tree
that does better under that prior is the next column; what every tree costs under a prior is a lower bound.
"""

import math
from contextlib import suppress
from fractions import Fraction
from itertools import chain
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.lp import StoppedError, solve_covering
from hdsolve.model.replay import row_depths
from hdsolve.runtime.proof import Proof
from hdsolve.runtime.run import Run
from hdsolve.symmetry import Group
from hdsolve.trees.average import claims
from hdsolve.trees.average.board import weight_scale
from hdsolve.trees.average.pursuit import Pursuit
from hdsolve.trees.average.solver import exact_bounds
from hdsolve.trees.crew import Journal
from hdsolve.trees.greedy import greedy_strategy
from hdsolve.trees.task import Solved, Task

_PROOF_SHARE = 4
_FIRST_PROOF_WORK = 10**8


class _Floor(NamedTuple):
    """A prior under which every tree averages at least `value`, or none fits the cap, with the lemmas."""

    value: Fraction | None
    weights: tuple[int, ...]
    journal: Journal


def least_randomized(task: Task, run: Run) -> Solved:
    """Proved bounds on the least worst-row expectation, with the best mix and the hardest prior found."""
    rows, solved, game = task.problem.rows, claims.without_search(task), None
    if solved is None:
        game = _Game(task, run)
        solved = game.solve()
    elif solved.plan is not None:
        mix, uniform = ((Fraction(1), solved.plan),), (Fraction(1, rows),) * rows
        solved = Solved(solved.lower, solved.upper, solved.plan, mix, (), uniform)
    if run.proof is not None:
        with run.proof.claim("randomized", claims.claim_fields(task, solved)):
            run.proof.step("prior", [1] * rows if game is None else game.floor.weights)
            for probability, plan in solved.mix:
                run.proof.step("mix", probability, plan)
            if game is not None:
                game.write_lemmas(run.proof)
    return solved


class _Game:
    def __init__(self, task: Task, run: Run) -> None:
        self._task, self._run = task, run
        self._plans: list[Array] = []
        self._columns: list[tuple[int, ...]] = []  # For each plan, the queries asked of each orbit in all.
        self._mix: tuple[tuple[Fraction, Array], ...] = ()
        self._upper: Fraction | None = None
        self._work = self._proof_work = 0
        self.floor = _Floor(Fraction(0), (1,) * task.problem.rows, Journal())
        if not self._resume():
            greedy = greedy_strategy(task.problem, run.budget, task.first)
            self._set_up(claims.find_group(task, run, None))
            self._pursue(self.floor.weights)
            self._pursuit.offer(greedy.plan)
        self._save()

    def _set_up(self, group: Group) -> None:
        self._group = group
        self._board, self._declarations = claims.symmetric_board(self._task, self._run, group)
        _, self._orbit, sizes = np.unique(group.row_orbits, return_inverse=True, return_counts=True)
        self._sizes: list[int] = sizes.tolist()

    def _pursue(self, weights: tuple[int, ...]) -> None:
        self._pursuit = Pursuit(self._task, self._run, self._board, weights)
        self._pursuit.on_tick = self._tick
        self._pursuit.offer(self._mix[0][1] if self._mix else None)

    def solve(self) -> Solved:
        while True:
            self._price()
            if self.floor.value is None:
                return Solved(None, None, None)
            weights = self._solve_master()
            self._run.budget.report(claims.progress_line("randomized", self.floor.value, self._upper))
            if weights is None or self.floor.value == self._upper or self._run.budget.spent():
                break
            self._pursue(weights)
            self._tick()
        self._save()
        total = sum(self.floor.weights)
        return Solved(
            self.floor.value,
            self._upper,
            self._mix[0][1] if self._mix else None,
            self._mix,
            tuple(zip(self._group.rows, self._group.queries, strict=True)),
            tuple(Fraction(weight, total) for weight in self.floor.weights),
        )

    def _price(self) -> None:
        """Search under the current prior until a tree beats the mix, or none can."""
        pursuit = self._pursuit
        # Rounding moves a cost by less than the queries asked of all rows, so beating this beats the mix.
        slack = 0 if pursuit.scale == 1 else len(pursuit.weights) ** 2
        target = pursuit.upper - slack if self._plans else pursuit.board.never
        pursuit.begin()
        while pursuit.is_open and pursuit.upper >= target:
            pursuit.improve(max(_FIRST_PROOF_WORK, pursuit.work // _PROOF_SHARE), enough=target)
            if pursuit.upper >= target:
                pursuit.play_round()
        # Columns alone never raise the lower bound, so a share of the work goes to proofs.
        self._work += pursuit.work
        if self._work >= _PROOF_SHARE * self._proof_work:
            before = pursuit.work
            pursuit.climb(max(_FIRST_PROOF_WORK, self._proof_work))
            self._proof_work += pursuit.work - before
        lower, _, plan = exact_bounds(pursuit, refining=pursuit.upper >= target)
        if lower is None or (self.floor.value is not None and lower > self.floor.value):
            self.floor = _Floor(lower, tuple(pursuit.weights), pursuit.crew.journal)
        if plan is not None:
            self._add(plan)

    def _add(self, plan: Array) -> None:
        column = np.zeros(len(self._sizes), np.int64)
        np.add.at(column, self._orbit, row_depths(self._task.problem, plan))
        if (totals := tuple(column.tolist())) not in self._columns:
            self._plans.append(plan)
            self._columns.append(totals)

    def _solve_master(self) -> tuple[int, ...] | None:
        """Update the mix; return its hardest prior, or None if there is no plan or no time."""
        if not self._plans:
            return None
        if not self._mix:
            self._mix = ((Fraction(1), self._plans[0]),)
            self._upper = max(map(Fraction, self._columns[0], self._sizes))
        if self._run.budget.spent():
            return None
        with suppress(StoppedError):
            needs = [1] * len(self._columns)
            game = solve_covering(self._sizes, np.array(self._columns), needs, stop=self._run.budget.spent)
            mix = [
                (dual / game.value, plan) for dual, plan in zip(game.duals, self._plans, strict=True) if dual
            ]
            self._mix, self._upper = tuple(sorted(mix, key=lambda each: -each[0])), 1 / game.value
            common = math.lcm(*(share.denominator for share in game.primal))
            whole = [int(share * common) for share in game.primal]
            divisor = math.gcd(*whole)
            return tuple(whole[orbit] // divisor for orbit in self._orbit)
        return None

    def write_lemmas(self, proof: Proof) -> None:
        proof.write(self._declarations)
        proof.step("shuffles", list(range(len(self._group))))
        proof.step("scale", weight_scale(self.floor.weights))
        self.floor.journal.copy_to(proof)

    def _tick(self) -> None:
        if self._run.checkpoint is not None and self._run.checkpoint.due():
            self._save()

    def _save(self) -> None:
        if self._run.checkpoint is not None:
            pursuit = self._pursuit
            plans = self._plans if pursuit.plan is None else [*self._plans, pursuit.plan]
            state = {
                "group": claims.group_state(self._group),
                "plans": [plan.tolist() for plan in plans],
                "floor": [str(self.floor.value), [hex(weight) for weight in self.floor.weights]],
                "pursuit": [pursuit.lower, [hex(weight) for weight in pursuit.weights]],
            }
            self._run.checkpoint.save(state, chain(pursuit.crew.blobs(), self.floor.journal.blobs("floor")))

    def _resume(self) -> bool:
        if self._run.checkpoint is None:
            return False
        with self._run.checkpoint.restore() as saved:
            if saved is not None:
                state, archive = saved
                self._set_up(claims.restored_group(self._task, state["group"]))
                (value, weights), (lower, pursued) = state["floor"], state["pursuit"]
                self.floor = _Floor(Fraction(value), tuple(int(each, 16) for each in weights), Journal())
                self.floor.journal.restore(archive, "floor")
                self._pursue(tuple(int(each, 16) for each in pursued))
                self._pursuit.crew.restore(archive)
                self._pursuit.lower = int(lower)
                for queries in state["plans"]:
                    plan = claims.restored_plan(self._task, queries)
                    self._add(plan)
                    self._pursuit.offer(plan)
            return saved is not None
