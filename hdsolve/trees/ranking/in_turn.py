"""Ranking by any search that takes a first query: each candidate is solved by itself, until it is refuted."""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from hdsolve.runtime.budget import Budget
from hdsolve.runtime.checkpoint import Saved, Snapshot
from hdsolve.runtime.driver import Solver, Steps
from hdsolve.runtime.files import PathLike
from hdsolve.runtime.pieces import ProofLostError
from hdsolve.runtime.proof import Proof
from hdsolve.runtime.run import Run
from hdsolve.runtime.spool import Spool
from hdsolve.symmetry import Group, find_symmetry
from hdsolve.trees.ranking.standings import Standings, cost_of_lower, solved_from_json, solved_json
from hdsolve.trees.task import Solved, Task, game_fields

# A candidate that has the ranking to beat gets so long at first, and then longer in each round.
_FIRST_SECONDS = 0.1
_GROWTH = 4
_SYMMETRY_SHARE = 0.25


class _ClaimFile:
    """A `ProofFile` that keeps one search's claim until it is known to be of use."""

    def __init__(self) -> None:
        self.path: PathLike = "the proof for a first query"
        self.spool = Spool()
        self.failure: str | None = None

    def write(self, data: bytes, /) -> int:
        self.spool.add(data)
        return len(data)

    def give_up(self, failure: str) -> None:
        self.failure = failure


class RankingInTurn(Solver[Solved]):
    """The certificate holds each search's own claim. Of a search that is cut off, a checkpoint keeps the bounds."""

    _group: Group
    _standings: Standings
    _overall: Solved

    def __init__(self, task: Task, count: int, run: Run, solve: Callable[[Task, Run], Solved]) -> None:
        self._task = task
        self._count = count
        self._run = run
        self._solve = solve
        self._overall = Solved(Fraction(0), None, None)
        self._is_overall_due = True
        self._claims: dict[int | None, Spool] = {}  # By first query, or None for all trees.
        self._failure: str | None = None

    def start(self) -> None:
        budget = self._run.budget
        self._group = find_symmetry(self._task.problem, budget.part(budget.remaining * _SYMMETRY_SHARE))
        self._standings = Standings(self._task, self._count, self._group)
        self._solve_overall(budget.part(0))

    def resume(self, saved: Saved) -> None:
        self._group = Group.from_json(saved.state["group"], self._task.problem)
        self._standings = Standings(self._task, self._count, self._group)
        self._standings.restore(saved.state["standings"])
        self._overall = solved_from_json(self._task, saved.state["overall"])
        self._standings.take_overall(self._overall)
        for first in saved.state["claims"]:
            self._claims[first] = Spool(saved.proof(f"first {first}"))
        self._is_overall_due = self._overall.lower != self._overall.upper

    def _solve_overall(self, budget: Budget) -> None:
        known = self._overall
        solved = self._attempt(None, budget, known)
        if cost_of_lower(solved.lower) < cost_of_lower(known.lower):
            solved = replace(solved, lower=known.lower)
        if known.upper is not None and (solved.upper is None or known.upper < solved.upper):
            solved = replace(solved, upper=known.upper, plan=known.plan)
        self._overall = solved
        self._standings.take_overall(solved)

    def search(self) -> Steps[None]:
        if self._is_overall_due:
            self._solve_overall(self._run.budget)
            yield
        standings = self._standings
        seconds = _FIRST_SECONDS
        # A search that ends open before its time is up has run out of memory, and would do so again.
        stuck: set[int] = set()
        while queries := [query for query in standings.open_queries() if query not in stuck]:
            for query in queries:
                threshold = standings.threshold()
                if standings.lower(query) >= threshold:
                    continue
                started = self._run.budget.seconds
                limit = math.inf if threshold == math.inf else seconds
                self._solve_first(query, limit)
                if self._run.budget.seconds - started < limit:
                    stuck.add(query)
                yield
            seconds *= _GROWTH
        if self._run.proof is not None:
            # The claim on the best of all trees does not say what its tree starts with.
            for leader in standings.ranking().leaders:
                if leader.plan is not None and leader.query not in self._claims:
                    self._solve_first(leader.query, math.inf)
                    yield

    def _solve_first(self, query: int, seconds: float) -> None:
        standings = self._standings
        lower = standings.lower(query)
        upper = standings.upper(query)
        known = Solved(Fraction(lower), None if upper == math.inf else Fraction(upper), None)
        # Its progress is not shown, since it would read as that of the best tree.
        solved = self._attempt(query, Budget(seconds, parent=self._run.budget), known)
        standings.raise_lower(query, cost_of_lower(solved.lower))
        if solved.plan is not None and solved.upper is not None:
            standings.offer(solved.plan, solved.upper)

    def _attempt(self, first: int | None, budget: Budget, known: Solved) -> Solved:
        """Run one search, and keep its claim. The earlier claims go, unless one of their bounds is better."""
        file = _ClaimFile()
        proof = None if self._run.proof is None else Proof(file)
        run = Run(budget=budget, workers=self._run.workers, proof=proof, disks=self._run.disks)
        solved = self._solve(replace(self._task, first=first), run)
        keeps_lower = cost_of_lower(solved.lower) >= cost_of_lower(known.lower)
        keeps_upper = known.upper is None or (solved.upper is not None and solved.upper <= known.upper)
        if first not in self._claims or (keeps_lower and keeps_upper):
            self._claims[first] = Spool()
        self._claims[first].extend(file.spool.pieces())
        self._failure = self._failure or file.failure
        return solved

    def progress(self) -> str:
        return self._standings.progress()

    def answer(self) -> Solved:
        return replace(self._overall, ranking=self._standings.ranking())

    def write_claim(self, proof: Proof, answer: Solved) -> None:
        if self._failure is not None:
            raise ProofLostError(self._failure)
        for claims in self._claims.values():
            proof.write_all(claims.pieces())
        if self._group:
            fields = {**game_fields(self._task.problem), "queries": sorted(self._standings.candidates)}
            with proof.claim("alike", fields):
                for rows, queries in zip(self._group.rows, self._group.queries, strict=True):
                    proof.step("symmetry", rows, queries)

    def snapshot(self) -> Snapshot:
        return Snapshot(
            state={
                "group": self._group.to_json(),
                "overall": solved_json(self._overall),
                "standings": self._standings.to_json(),
                "claims": list(self._claims),
            },
            proofs={f"first {first}": claims.pieces() for first, claims in self._claims.items()},
        )
