"""Closing in on the least depth from both sides.

The search decides whether the table fits in one depth. Asked of the lower bound, it raises that bound or ends
the run; asked just under the best tree, it finds a better one. The two take turns with a doubling allowance
of work, and the cache lets each go on where it stopped.
"""

import zipfile
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial
from itertools import chain
from typing import Any, cast

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.haystack.witness import find_witness, measure
from hdsolve.model.problem import Problem
from hdsolve.model.replay import row_depths
from hdsolve.runtime.run import Run
from hdsolve.symmetry import Group, find_symmetry
from hdsolve.trees.average.polish import polish
from hdsolve.trees.crew import Crew, Journal
from hdsolve.trees.depth.engine import DepthEngine, Job, Verdict
from hdsolve.trees.depth.evidence import trimmed_proof
from hdsolve.trees.depth.groups import PathGroups
from hdsolve.trees.depth.layout import new_board
from hdsolve.trees.greedy import greedy_strategy
from hdsolve.trees.task import Solved, Task

TECHNIQUES = ("cache", "cores", "counting", "last-levels", "ranking", "similar", "symmetry", "witness")
# Symmetry and a witness are sought only if this much work leaves a depth undecided.
FIRST_ALLOWANCE = 30_000_000
# The least work spent on the average. A step of that search achieves far less on labels.
_POLISH_WORK, _LABEL_POLISH_WORK = 100_000_000, 1_000_000


def least_depth(task: Task, run: Run) -> Solved:
    """The least worst case of any tree, with a tree that has a good average among those as shallow."""
    bounds = _Bounds(task, run)
    if (bounds.open and not run.budget.spent()) or run.checkpoint is not None:
        board = new_board(task.problem, bounds.upper, run.off)
        with Crew(run, partial(DepthEngine, board), task.memory) as crew:
            _Closer(bounds, crew).close()
    return bounds.answer()


class _Bounds:
    """What is proved so far. `upper` is the depth of `plan`, which may break the cap."""

    def __init__(self, task: Task, run: Run) -> None:
        self.task, self.run, problem = task, run, task.problem
        self.plan, self.upper, _ = greedy_strategy(problem, run.budget, task.first)
        self.evidence, self.effort = Journal(), 0
        self.opens_with_guess = task.first is not None and task.first >= problem.queries
        self.forced = None if self.opens_with_guess else task.first
        # Shuffled, so that the first rows of any set are a fair sample of it.
        self.rows = np.argsort(np.arange(problem.rows) * 0x9E3779B1 % 2**32).astype(np.int32)
        if self.opens_with_guess:
            self.rows = self.rows[self.rows + problem.queries != task.first]
        # Under `guess` the search leaves out the last guess, and a fixed first one.
        self.guesses = (problem.goal == "guess" and len(self.rows) > 0) + self.opens_with_guess
        if problem.goal == "guess":
            self.lower = self.guesses + (self.forced is not None)
        else:
            self.lower = int(not problem.is_done(self.rows))

    @property
    def highest(self) -> int:
        """The greatest depth still worth deciding."""
        return self.upper - 1 if self.task.max_depth is None else min(self.upper - 1, self.task.max_depth)

    @property
    def open(self) -> bool:
        return self.lower <= self.highest

    def take_plan(self, plan: Array) -> None:
        depth = int(row_depths(self.task.problem, plan).max())
        if depth < self.upper:
            self.plan, self.upper = plan, depth

    def answer(self) -> Solved:
        cap = self.upper if self.task.max_depth is None else self.task.max_depth
        solved = Solved(None if self.lower > cap else Fraction(self.lower), None, None)
        if self.upper <= cap:
            self._polish()
            solved = Solved(Fraction(self.lower), Fraction(self.upper), self.plan)
        if self.run.proof is not None:
            fields = {
                "goal": self.task.problem.goal,
                "first": self.task.first,
                "max_depth": self.task.max_depth,
            }
            with self.run.proof.claim("depth", {**fields, "lower": solved.lower, "upper": solved.upper}):
                if solved.plan is not None:
                    self.run.proof.step("plan", solved.plan)
                self.evidence.copy_to(self.run.proof)
        return solved

    def _polish(self) -> None:
        least = _POLISH_WORK if self.task.problem.table.labels is None else _LABEL_POLISH_WORK
        work, before = max(least, self.effort // 8), self.plan
        self.plan = polish(replace(self.task, max_depth=self.upper), before, self.run.budget, work)
        if self.lower < self.upper and not np.array_equal(self.plan, before):
            self.take_plan(self.plan)


class _Closer:
    def __init__(self, bounds: _Bounds, crew: Crew) -> None:
        self._bounds, self._crew, self._run = bounds, crew, bounds.run
        self._problem, self._engine = bounds.task.problem, cast("DepthEngine", crew.master)
        # Every turn ranks the root's queries again, which must not use up its allowance.
        self._allowance, self._symmetric = FIRST_ALLOWANCE * (1 + self._problem.codes.size // 2**23), False

    def close(self) -> None:
        bounds = self._bounds
        self._resume()
        self._try_witness(whole_table=True)
        self._climb()
        if self._going():
            self._symmetric = True
            self._try_witness(whole_table=False)
        while self._going():
            self._descend()
            self._allowance *= 2
            self._climb()
        bounds.effort = self._engine.work
        self._save()

    def _going(self) -> bool:
        return self._bounds.open and not self._run.budget.spent()

    def _climb(self) -> None:
        while self._going() and self._decide(self._job(self._bounds.lower)):
            pass

    def _descend(self) -> None:
        bounds = self._bounds
        while self._going() and bounds.lower < bounds.highest and self._decide(self._job(bounds.highest)):
            pass

    def _try_witness(self, whole_table: bool) -> None:
        """A haystack witness is a small hard subset: search it alone, from the depth that it rules out."""
        bounds, problem, budget = self._bounds, self._problem, self._run.budget
        if "witness" in self._run.off or problem.table.labels is not None or not self._going():
            return
        if whole_table:
            witness = measure(problem, bounds.rows)
        else:
            haystack = Problem(problem.table, "guess") if problem.goal == "identify" else problem
            witness = find_witness(haystack, budget.part(budget.remaining / 8))
        rows = bounds.rows[np.isin(bounds.rows, witness.rows)]
        ruled_out = (len(rows) - (problem.goal != "max") - 1) // witness.k + bounds.guesses
        while len(rows) and self._going() and not (whole_table and ruled_out < bounds.lower):
            depth = min(max(ruled_out, bounds.lower), bounds.highest)
            self._decide(Job(rows, depth - bounds.guesses))
            if bounds.lower <= depth:
                return

    @cached_property
    def _group(self) -> Group:
        if "symmetry" in self._run.off:
            return Group.trivial(self._problem)
        first = self._bounds.task.first
        fixed = [first] if first is not None and self._bounds.opens_with_guess else []
        return find_symmetry(self._problem, self._run.budget, fixed=fixed)

    def _job(self, depth: int) -> Job:
        bounds = self._bounds
        return Job(
            bounds.rows, depth - bounds.guesses, bounds.forced, self._group if self._symmetric else None
        )

    def _decide(self, job: Job) -> bool:
        """Move a bound by a job's verdict; say whether the allowance was enough for one."""
        bounds = self._bounds
        alone = self._symmetric and bounds.lower == bounds.highest and job.rows is bounds.rows
        verdict = self._solve(job, None if alone else self._engine.work + self._allowance)
        if verdict is None:
            return False
        if verdict.plan is None:
            if self._run.proof is None or self._prove(job):
                bounds.lower = job.depth + bounds.guesses + 1
        elif job.rows is bounds.rows:
            opening = [bounds.task.first] if bounds.opens_with_guess else []
            bounds.take_plan(np.array([*opening, *verdict.plan], np.int32))
        return True

    def _prove(self, job: Job) -> bool:
        """Repeat a refutation with its lemmas logged, so that the searches that end in a tree log nothing."""
        verdict = self._solve(replace(job, logged=True), None)
        if verdict is None or verdict.plan is not None:
            return False
        # A resumed run may cite lemmas by symmetry before it has needed the group itself.
        symmetric = self._symmetric or self._run.checkpoint is not None
        groups = PathGroups(self._problem.codes, self._group if symmetric else Group.trivial(self._problem))
        if self._run.budget.spent():
            return False
        evidence = trimmed_proof(self._crew.journal, verdict.lemma, groups, self._run.budget)
        if evidence is not None:
            self._bounds.evidence = evidence
        return evidence is not None

    def _solve(self, job: Job, until: int | None) -> Verdict | None:
        def tick() -> bool:
            if self._run.checkpoint is not None and self._run.checkpoint.due():
                self._save()
            return until is None or self._engine.work < until

        bounds = self._bounds
        self._run.budget.report(f"depth between {bounds.lower} and {bounds.upper}")
        return cast("Verdict | None", self._crew.solve(job, tick))

    def _resume(self) -> None:
        if self._run.checkpoint is not None:
            with self._run.checkpoint.restore() as saved:
                if saved is not None:
                    self._restore(*saved)
            self._save()

    def _restore(self, state: Any, archive: zipfile.ZipFile) -> None:
        self._bounds.take_plan(np.array(state["plan"], np.int32))
        self._bounds.lower, self._allowance = int(state["lower"]), int(state["allowance"])
        self._bounds.evidence.restore(archive, "evidence")
        self._crew.restore(archive)

    def _save(self) -> None:
        bounds = self._bounds
        if self._run.checkpoint is not None:
            state = {"lower": bounds.lower, "plan": bounds.plan.tolist(), "allowance": self._allowance}
            self._run.checkpoint.save(state, chain(self._crew.blobs(), bounds.evidence.blobs("evidence")))
