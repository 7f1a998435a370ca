"""Bounds on the whole table that take no search of trees, and when each is worth its price."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.haystack.witness import Witness, find_witness, measure
from hdsolve.model.evaluation import evaluate
from hdsolve.runtime.driver import Steps
from hdsolve.runtime.proof import encode_step
from hdsolve.runtime.run import Run
from hdsolve.trees.average.kernels.layout import AverageData
from hdsolve.trees.average.parameters import AverageParameters, AverageStatistics
from hdsolve.trees.average.paths import KraftProgram, OwnPaths
from hdsolve.trees.average.spines import TOP_TURNS, SpineProgram
from hdsolve.trees.average.witnesses import whole_table_bound
from hdsolve.trees.task import Task

# A witness is sought once the search has cost about as much as finding one will.
_WITNESS_WORK_PER_CELL = 2000
_FREE_WITNESS_CELLS = 4096
_WITNESS_TIME_SHARE = 0.1
# A table is needle-like if its best tree costs so many times its lower bound.
_NEEDLE_RATIO = 1.5
_NEEDLE_PATH_WORK = 100_000_000
_SPINE_WORK_PER_CELL = 10
# The spine bound takes so many times the depth of the best tree, since its LP mixes short spines with long ones.
_STEPS_PER_DEPTH = 2


class BoundedSearch(Protocol):
    """The part of a `PriorSearch` that is read here."""

    task: Task
    run: Run
    data: AverageData
    order: Array
    lower: int
    upper: int
    plan: Array | None

    @property
    def work(self) -> int: ...

    @property
    def is_open(self) -> bool: ...

    def take_bound(self, value: int, prove: Callable[[], bytes]) -> bool: ...


class DirectBounds:
    """Witnesses, the rows' own paths and the spine bound, for the whole table under one prior.

    Attributes:
        spine_steps: for the search's jobs; 0 until the spine bound has shown that it suits the table.
    """

    def __init__(self, parameters: AverageParameters, statistics: AverageStatistics) -> None:
        self._parameters = parameters
        self._statistics = statistics
        self._wants_witness = parameters.witness
        self._wants_spine = parameters.spine
        self._wants_paths = parameters.own_paths
        self._paths: OwnPaths | None = None
        self._spine_work = 0
        self.spine_steps = 0

    @property
    def work(self) -> int:
        return self._spine_work + (0 if self._paths is None else self._paths.work)

    def bound_needles(self, search: BoundedSearch) -> Steps[None]:
        """On a large table that counting misjudges, no search would get far, so the direct bounds go first."""
        problem = search.task.problem
        is_large = problem.rows >= self._parameters.least_needle_rows
        if not is_large or search.plan is None or not 0 < _NEEDLE_RATIO * search.lower <= search.upper:
            return
        if self._wants_witness:
            yield
            self._take_witness(search, measure(problem, search.order))
        if self._wants_paths and search.is_open:
            yield from self._take_paths(search, _NEEDLE_PATH_WORK)
        if self._wants_witness and search.is_open:
            yield
            self._find_witness(search)

    def bound_if_due(self, search: BoundedSearch, round_work: int) -> Steps[None]:
        """Before a round, take up each technique whose first allowance of work has left a gap."""
        parameters = self._parameters
        cells = search.task.problem.codes.size
        if self._wants_witness and search.work >= (cells - _FREE_WITNESS_CELLS) * _WITNESS_WORK_PER_CELL:
            self._find_witness(search)
        if self._wants_spine and search.is_open and search.work >= parameters.first_spine_work:
            yield
            self._try_spine(search)
        if self._wants_paths and search.is_open and search.work >= parameters.first_path_work:
            yield from self._take_paths(search, round_work)

    def _find_witness(self, search: BoundedSearch) -> None:
        self._wants_witness = False
        problem = search.task.problem
        budget = search.run.budget
        if problem.rules.stops_at_one_label and search.upper < _NEEDLE_RATIO * search.lower:
            # It would serve only the whole table, where Huffman's bound is then as good.
            return
        witness = find_witness(problem, budget.part(budget.remaining * _WITNESS_TIME_SHARE))
        self._take_witness(search, witness)
        if not problem.rules.stops_at_one_label:
            # The searches under other priors share the array, and may have left another witness in it.
            search.data.witness[:] = 0
            search.data.witness[witness.rows] = witness.k

    def _take_witness(self, search: BoundedSearch, witness: Witness) -> None:
        value = whole_table_bound(search.task.problem, search.data.weights, witness)
        rows = search.order
        if search.take_bound(value, lambda: encode_step("hides", value, len(rows), rows, witness.rows)):
            self._statistics.witness_cutoffs += 1

    def _try_spine(self, search: BoundedSearch) -> None:
        """Give the search spine bounds if that of the whole table clearly beats Kraft's inequality alone."""
        self._wants_spine = False
        parameters = self._parameters
        problem = search.task.problem
        rows = search.order
        if not self._may_suit_spine(search):
            return
        steps = parameters.most_spine_steps
        if search.plan is not None:
            steps = min(steps, _STEPS_PER_DEPTH * int(evaluate(problem, search.plan).worst_depths.max()))
        program = SpineProgram(search.data, rows, steps)
        turns = min(TOP_TURNS * parameters.spine_turns, parameters.most_spine_work // program.turn_work)
        if turns < max(1, parameters.spine_turns):
            return
        proved = program.solve(program.first_multipliers(), search.upper, turns)
        self._spine_work += program.work
        if proved is None:
            return
        self._statistics.spine_bounds += 1
        multipliers = proved.scale, proved.prices, proved.kraft
        value = proved.bound
        search.take_bound(value, lambda: encode_step("spine", value, len(rows), rows, [], *multipliers))
        by_kraft = KraftProgram(problem, search.data.weights).bound(np.zeros(problem.rows, np.int64))
        if value >= parameters.least_spine_gain * by_kraft.value:
            self.spine_steps = steps

    def _may_suit_spine(self, search: BoundedSearch) -> bool:
        parameters = self._parameters
        problem = search.task.problem
        return bool(
            problem.label_count >= parameters.least_spine_labels
            and search.data.branching <= parameters.most_huffman_blocks
            and _SPINE_WORK_PER_CELL * problem.codes.size <= parameters.most_spine_work
            and parameters.most_spine_steps > 0
            and search.data.weights.any()
        )

    def _take_paths(self, search: BoundedSearch, allowance: int) -> Steps[None]:
        problem = search.task.problem
        if self._paths is None:
            self._paths = OwnPaths(problem, search.data.weights, search.run.proof is not None)
        paths = self._paths
        if search.plan is not None:
            paths.offer(evaluate(problem, search.plan).worst_costs)
        yield
        if paths.most_to_hope() <= search.lower:
            self._wants_paths = False
            return
        try:
            yield from paths.improve(allowance)
        finally:
            self._statistics.own_paths = paths.bounded
            value, multiplier, _ = paths.bound()
            lemma = encode_step("kraft", value, problem.rows, search.order, multiplier)
            search.take_bound(value, lambda: paths.take_steps() + lemma)
