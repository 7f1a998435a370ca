"""Ranking by the average on certain cells: one search, whose cache and proof serve every first query."""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np

from hdsolve.runtime.checkpoint import Saved, Snapshot
from hdsolve.runtime.driver import Steps
from hdsolve.runtime.proof import Proof
from hdsolve.runtime.run import Run
from hdsolve.trees.average.claims import claim_fields
from hdsolve.trees.average.jobs import AverageJob
from hdsolve.trees.average.parameters import AverageParameters
from hdsolve.trees.average.refine import least_with_first, priced_exactly
from hdsolve.trees.average.solver import AverageSolver
from hdsolve.trees.ranking.standings import Cost, Standings
from hdsolve.trees.task import Solved, Task

_BEAM_WIDTH = 2
_BATCH_GROWTH = 4
_LARGEST_BATCH = 4096


class RankedAverageSolver(AverageSolver):
    """It finds the best tree first. Then it takes the candidates in batches, each a search for the best among them."""

    _standings: Standings

    def __init__(self, task: Task, count: int, run: Run, parameters: AverageParameters) -> None:
        super().__init__(task, run, parameters)
        self._count = count
        self._ranking_progress: str | None = None

    def start(self) -> None:
        super().start()
        self._standings = Standings(self._task, self._count, self._symmetries.group)

    def resume(self, saved: Saved) -> None:
        super().resume(saved)
        self._standings = Standings(self._task, self._count, self._symmetries.group)
        self._standings.restore(saved.state["standings"])

    def search(self) -> Steps[None]:
        yield from super().search()
        standings = self._standings
        standings.take_overall(super().answer())
        batch_size = self._count
        while not self._search.is_stuck and (queries := standings.open_queries()):
            self._ranking_progress = standings.progress()
            if standings.threshold() == math.inf:
                yield from self._find_plan(queries[0])
                yield from self._search_batch(queries[:1])
            elif not (yield from self._search_batch(queries[:batch_size])):
                batch_size = min(_LARGEST_BATCH, _BATCH_GROWTH * batch_size)

    @property
    def _unit(self) -> Fraction:
        """The average that one unit of the search's cost stands for, before any rounding of the weights."""
        return self._task.problem.cost_unit / self._search.total_weight

    def _job(self, queries: list[int], target: Cost, beam_width: int = 0) -> AverageJob:
        search = self._search
        beta = search.infinity if target == math.inf else math.ceil(target / (self._unit * search.scale))
        return search.root_job(beta, beam_width)._replace(queries=np.array(queries))

    def _find_plan(self, query: int) -> Steps[None]:
        if self._standings.upper(query) < math.inf or not self._parameters.beam:
            return
        outcome = yield from self._search.solve(self._job([query], math.inf, _BEAM_WIDTH))
        if outcome is not None and outcome.plan is not None:
            self._standings.offer(outcome.plan, priced_exactly(self._search, outcome.plan).cost * self._unit)

    def _search_batch(self, queries: list[int]) -> Steps[bool]:
        """Refute all the queries, or solve the best of them. Return whether one was solved."""
        search = self._search
        standings = self._standings
        target = min(standings.threshold(), max(map(standings.upper, queries)))
        outcome = yield from search.solve(self._job(queries, target))
        if outcome is None:
            return False
        search.evidence.take([outcome])
        lower = math.inf if outcome.value >= search.infinity else outcome.value * search.scale * self._unit
        for query in queries:
            standings.raise_lower(query, lower)
        if outcome.plan is None:
            return False
        best = yield from least_with_first(search, outcome.plan, outcome.value)
        if best is not None:
            standings.offer(best.plan, best.cost * self._unit)
            standings.raise_lower(int(best.plan[0]), best.cost * self._unit)
        return True

    def progress(self) -> str:
        return self._ranking_progress or super().progress()

    def answer(self) -> Solved:
        overall = super().answer()
        self._standings.take_overall(overall)
        return replace(overall, ranking=self._standings.ranking())

    def write_claim(self, proof: Proof, answer: Solved) -> None:
        ranking = self._standings.ranking()
        fields = claim_fields(self._task, answer)
        del fields["first"]
        fields["prior"] = self._task.weights
        fields["ranked"] = [[each.query, each.lower, each.upper] for each in ranking.leaders]
        fields["others"] = ranking.other_lower
        with proof.claim("ranking", fields):
            for plan in (answer.plan, *(each.plan for each in ranking.leaders)):
                if plan is not None:
                    proof.step("plan", plan)
            self._write_lemmas(proof)

    def snapshot(self) -> Snapshot:
        snapshot = super().snapshot()
        return replace(snapshot, state={**snapshot.state, "standings": self._standings.to_json()})
