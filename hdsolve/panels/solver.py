"""The search for the cheapest panel, which is a cover of the pairs of rows that must be parted."""

from itertools import islice

import numpy as np

from hdsolve.covering.parting import Parting
from hdsolve.covering.solver import CoverSolver
from hdsolve.model.bounds import status_of
from hdsolve.model.exact import spell
from hdsolve.model.problem import Problem
from hdsolve.model.warnings import warn
from hdsolve.panels.parameters import PanelParameters
from hdsolve.panels.result import PanelData
from hdsolve.panels.unparted import find_unparted
from hdsolve.runtime.checkpoint import Saved, Snapshot
from hdsolve.runtime.driver import Solver, Steps, bounds_line
from hdsolve.runtime.proof import Proof
from hdsolve.runtime.run import Run
from hdsolve.symmetry import Group, find_symmetry

# Even if there is no time, greedy gets a few slices, which are enough for a panel, unless the table is large.
_FIRST_SLICES = 12
_ROWS_FOR_FIRST_SLICES = 2000
_SHARE_FOR_SYMMETRY = 0.25


def counted_bound(problem: Problem) -> int:
    """Each label needs a pattern of responses of its own.

    A query multiplies the patterns by its responses at most, and adds at most one for each row outside its largest
    block. So it takes as many queries as the best ones would, and they cost no less than the cheapest ones do.
    """
    widths = sorted(problem.responses.tolist(), reverse=True)
    gains = sorted((problem.rows - int(np.bincount(column).max()) for column in problem.codes), reverse=True)
    product = 1
    total = 1
    needed = 0
    while min(product, total) < problem.label_count:
        product *= widths[needed]
        total += gains[needed]
        needed += 1
    return int(np.sort(problem.costs)[:needed].sum())


class PanelSolver(Solver[PanelData]):
    """The problem has the goal identify."""

    def __init__(self, problem: Problem, run: Run, parameters: PanelParameters | None = None) -> None:
        self._problem = problem
        self._run = run
        self._parameters = (parameters or PanelParameters()).suited_to(problem.rules)
        self._parting = Parting(problem)
        self.cover = CoverSolver(self._parting, self._parameters, is_proving=run.proof is not None)
        self._counted = counted_bound(problem) if self._parameters.counting else 0
        self.cover.lower = self._counted
        self._unparted = find_unparted(problem)
        self._first_cover = self.cover.find_first_cover()

    def start(self) -> None:
        if self._problem.rows <= _ROWS_FOR_FIRST_SLICES:
            for _ in islice(self._first_cover, _FIRST_SLICES):
                pass

    def search(self) -> Steps[None]:
        cover = self.cover
        budget = self._run.budget
        yield from self._first_cover
        for _ in cover.search():
            yield
            if cover.work >= self._parameters.most_work:
                return
            if self._needs_symmetry():
                cover.group = find_symmetry(
                    self._problem, budget.part(budget.remaining * _SHARE_FOR_SYMMETRY)
                )
        if cover.is_open:
            warn(
                "The search for a panel ended early, because the pairs of rows that it needs outgrew its memory."
            )

    def _needs_symmetry(self) -> bool:
        cover = self.cover
        parameters = self._parameters
        if not parameters.symmetry or cover.group is not None or not cover.is_open:
            return False
        return cover.work >= (
            parameters.plain_work_with_cuts if cover.statistics.cuts else parameters.plain_work
        )

    @property
    def _lower(self) -> int:
        return self.cover.lower

    def progress(self) -> str:
        unit = self._problem.cost_unit
        return bounds_line("panel", self._lower * unit, self.cover.upper * unit)

    def answer(self) -> PanelData:
        problem = self._problem
        table = problem.table
        whole = problem.whole_table
        names = table.row_names
        return PanelData(
            status=status_of(self._lower, self.cover.upper),
            lower=self._lower * problem.cost_unit,
            upper=self.cover.upper * problem.cost_unit,
            certified=self._lower == self.cover.lower,
            panel=tuple(table.query_names[query] for query in self.cover.best.tolist()),
            unparted=self._unparted.total,
            unparted_pairs=tuple((names[row], names[other]) for row, other in self._unparted.first),
            merged=tuple((name, *others) for name, others in table.aliases.items()),
            given=tuple(
                (whole.query_names[query], spell(whole.values[entry]))
                for query, entry in problem.setting.given
            ),
            rows=problem.rows,
            queries=problem.queries,
            labels=None if table.labels is None else problem.label_count,
            priced=problem.setting.is_priced,
            nodes=self.cover.statistics.nodes,
            seconds=self._run.budget.seconds,
            interrupted=self._run.budget.interrupted,
        )

    def write_claim(self, proof: Proof, answer: PanelData) -> None:
        cover = self.cover
        with proof.claim("panel", {"lower": cover.lower * self._problem.cost_unit, "upper": answer.upper}):
            proof.step("panel", cover.best)
            if cover.lower == self._counted:
                proof.step("count")
            else:
                proof.step("search")
                proof.write_all(cover.evidence.pieces())

    def snapshot(self) -> Snapshot:
        return self.cover.snapshot()

    def resume(self, saved: Saved) -> None:
        if saved.state["group"] is not None:
            self.cover.group = Group.from_json(saved.state["group"], self._problem)
        self.cover.resume(saved)
