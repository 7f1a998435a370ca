"""Closing the gap between a witness and an upper bound, on one core or many.

Most of the work goes to proving that the witness is best. When that takes long, a share goes to looser bounds,
which are far cheaper, so that a run that is stopped has still proved something.

A node at which no query is violated hints at a better witness. The one tree for all k looks for it among large sets,
where it is hard to hit, so such nodes start a hunt: the same search, without a proof, for one small k after another.
"""

import math
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from hdsolve.haystack.search.attempt import Attempt, Slot
from hdsolve.haystack.search.descent import Orders
from hdsolve.haystack.search.jobs import Job, Progress, make_target, root_job
from hdsolve.haystack.search.orbits import symmetric_root, take_turn, with_members
from hdsolve.haystack.search.standing import Standing, save
from hdsolve.haystack.search.state import lay_out
from hdsolve.haystack.witness import Witness, improve_witness, measure
from hdsolve.model.problem import Problem
from hdsolve.runtime.budget import POLL_SECONDS
from hdsolve.runtime.run import Run
from hdsolve.symmetry import Group, find_symmetry

TECHNIQUES = ("local-search", "hunt", "all-k", "siblings", "shortlist", "symmetry", "loose-bounds")

# Work is counted in units of about a nanosecond.
FIRST_WORK = 3_000_000
FIRST_WORK_A_CELL = 1
TURN_WORK = 50_000_000
_WORK_A_TURN = 200_000
_REMOTE_TURNS = 10
_HUNT_SHARE = 2
_LOOSE_AFTER_TURNS = 4
_SYMMETRY_SECONDS = 30.0
_MAX_EFFORT = 12


class Driver:
    def __init__(self, problem: Problem, run: Run, fractional: bool, standing: Standing) -> None:
        self._problem, self._run, self._fractional, self._standing = problem, run, fractional, standing
        self._layout = lay_out(problem)
        self._proving = run.proof is not None
        on = [technique not in run.off for technique in ("siblings", "shortlist", "all-k")]
        self._orders = Orders(TURN_WORK, 2**62, *on)
        self._running: dict[Future[Progress], tuple[Attempt, Slot]] = {}
        self._work = self._effort = self._hunted = self._hints = 0
        self.nodes = 0

    def close_gap(self) -> None:
        """Search until the bounds meet or the budget is spent."""
        standing, pool = self._standing, self._run.pool
        if "tight" not in standing.attempts:
            # A small table is done before symmetry could be found, or a worker woken.
            self._begin("tight", standing.witness.value, root_job(self._problem.rows, self._fractional))
            first_work = FIRST_WORK + FIRST_WORK_A_CELL * self._layout.codes.size
            while self._is_open() and self._work < first_work:
                self._turn_here()
            if self._is_open() and self._group:
                self._begin("tight", standing.witness.value, self._root())
        if self._is_open() and self._group:
            self._layout = with_members(self._layout)
        try:
            while self._is_open():
                if pool is None or (pool.local and pool.size == 1):
                    self._turn_here()
                else:
                    self._turns_elsewhere(pool.executor.submit, pool.size, pool.local)
        finally:
            for future in self._running:
                future.cancel()

    def _is_open(self) -> bool:
        return self._standing.witness.value < self._standing.upper and not self._run.budget.spent()

    @cached_property
    def _group(self) -> Group:
        if "symmetry" in self._run.off:
            return Group.trivial(self._problem)
        budget = self._run.budget
        return find_symmetry(self._problem, budget.part(min(_SYMMETRY_SECONDS, budget.remaining / 4)))

    @cached_property
    def _shared_layout(self) -> Any:
        return self._layout if self._run.pool is None else self._run.pool.share(self._layout)

    def _root(self) -> Job:
        if self._group:
            return symmetric_root(self._group, self._fractional)
        return root_job(self._problem.rows, self._fractional)

    def _begin(self, role: str, bound: Fraction, root: Job) -> None:
        self._standing.put(role, Attempt(bound, iter([root]), self._proving and role != "hunt"))

    def _neediest(self) -> list[Attempt]:
        """The attempts, the one that is furthest behind its share of the work first."""
        shares = {
            "hunt": _HUNT_SHARE,
            "tight": 1,
            "loose": 1 if math.isfinite(self._run.budget.remaining) else 1 / 8,
        }
        attempts = self._standing.attempts
        roles = sorted(
            (role for role in shares if role in attempts), key=lambda r: attempts[r].work / shares[r]
        )
        return [attempts[role] for role in roles]

    def _arguments(self, attempt: Attempt, slot: Slot, work: int) -> tuple[Any, ...]:
        target = make_target(attempt.bound, self._fractional)
        return slot.job, target, self._orders._replace(work=work), attempt.proving

    def _turn_work(self) -> int:
        """The first turns are short, so that a hint of a better witness is followed up early."""
        return min(TURN_WORK, FIRST_WORK // 2 + self._work)

    def _turn_here(self) -> None:
        attempt = self._neediest()[0]
        if slot := attempt.take():
            work = self._turn_work()
            self._absorb(attempt, slot, take_turn(self._layout, *self._arguments(attempt, slot, work)))
        self._look_around()

    def _turns_elsewhere(self, submit: Callable[..., Future[Progress]], workers: int, local: bool) -> None:
        work = self._turn_work() * (1 if local else _REMOTE_TURNS)
        for attempt in self._neediest():
            # A second job a worker hides the time that this thread takes to answer.
            while len(self._running) < 2 * workers and (
                slot := attempt.take(2 * workers - len(self._running))
            ):
                turn = work if len(self._running) >= workers else work // 8
                future = submit(take_turn, self._shared_layout, *self._arguments(attempt, slot, turn))
                self._running[future] = attempt, slot
        for future in wait(self._running, 5 * POLL_SECONDS, FIRST_COMPLETED).done:
            self._absorb(*self._running.pop(future), future.result())
        self._look_around()

    def _absorb(self, attempt: Attempt, slot: Slot, progress: Progress) -> None:
        standing, text, jobs = self._standing, progress.text, progress.jobs
        self.nodes += progress.nodes
        if progress.witness is not None:
            self._offer(measure(self._problem, progress.witness))
        if attempt not in standing.attempts.values():
            return
        role = next(role for role, other in standing.attempts.items() if other is attempt)
        attempt.work += progress.work + _WORK_A_TURN
        self._work += progress.work + _WORK_A_TURN
        self._hints += progress.splits if role == "tight" and progress.witness is None else 0
        if progress.undecided and self._fractional:
            from hdsolve.haystack.search.ties import settle
            from hdsolve.lp import StoppedError

            with suppress(StoppedError):
                more, left, witness = settle(self._layout, jobs[0], attempt.bound, self._run.budget)
                text, jobs = text + more, left + jobs[1:]
                if witness is not None:
                    self._offer(witness)
        attempt.finish(slot, text, jobs)
        if attempt.done and role == "hunt":
            standing.put(role, None)
        elif attempt.done and attempt.bound < standing.upper:
            standing.upper = attempt.bound
            standing.put("proved", standing.attempts.pop(role))
            if role == "loose":
                self._begin_loose(attempt.work)

    def _offer(self, witness: Witness) -> None:
        """What is refuted for one bound is refuted for a larger one, so the attempts go on."""
        if witness.value > self._standing.witness.value:
            self._standing.witness, self._hints = witness, 0
            self._standing.put("hunt", None)
            self._hunted = min(self._hunted, witness.k - 1)
            for attempt in self._standing.attempts.values():
                attempt.bound = max(attempt.bound, witness.value)

    def _begin_loose(self, work: int) -> None:
        lower, upper = self._standing.witness.value, self._standing.upper
        if lower < upper:
            self._begin("loose", next_bound(lower, upper), self._root())
            self._standing.attempts["loose"].work = work

    def _begin_hunt(self, tight: Attempt) -> None:
        low, high = self._hunted + 1, self._hunted + 1 + self._hunted // 3
        if low * tight.bound < self._problem.rows:
            root = self._root() if len(self._layout.members) else root_job(self._problem.rows, False)
            self._begin("hunt", tight.bound, replace(root, low=low, high=high))
            self._standing.attempts["hunt"].work = _HUNT_SHARE * tight.work
            # The first few k are always worth trying; later ones wait for another hint.
            self._hunted, self._hints = high, int(high < 3)

    def _look_around(self) -> None:
        """Between turns: aim the loose attempt, look for a better witness, report and save."""
        standing, run = self._standing, self._run
        tight, loose = standing.attempts.get("tight"), standing.attempts.get("loose")
        if tight is None:
            return
        if loose is None and tight.work > _LOOSE_AFTER_TURNS * TURN_WORK and "loose-bounds" not in run.off:
            self._begin_loose(0)
        elif loose is not None and loose.bound == tight.bound:
            self._begin_loose(loose.work)
        if self._hints and "hunt" not in standing.attempts and not self._fractional and "hunt" not in run.off:
            self._begin_hunt(tight)
        due = tight.work > (FIRST_WORK + 2000 * sum(self._layout.codes.shape)) * 4**self._effort * 2
        if due and self._effort < _MAX_EFFORT and "local-search" not in run.off:
            self._effort += 1
            self._offer(
                improve_witness(
                    self._problem, standing.witness, run.budget.part(1), standing.upper, self._effort
                )
            )
        name = "HD*" if self._fractional else "HD"
        run.budget.report(f"{standing.witness.value} ≤ {name} ≤ {standing.upper}, {self.nodes:,} nodes")
        if run.checkpoint is not None and run.checkpoint.due():
            save(standing, run.checkpoint)


def next_bound(lower: Fraction, upper: Fraction) -> Fraction:
    """A simple fraction between the two: the smaller its denominator, the more the rounding of |S| helps."""
    q = 1
    while Fraction(math.ceil(upper * q) - 1, q) <= lower:
        q += 1 + q // 16
    step = (upper - lower) // 4 if q == 1 else 0
    return Fraction(math.ceil(upper * q) - max(1, step), q)
