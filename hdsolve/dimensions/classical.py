"""The searches for the teaching, Littlestone, VC and extended teaching dimensions, which take turns."""

from fractions import Fraction

import numpy as np

from hdsolve.dimensions.binary import BinaryTable, as_binary
from hdsolve.dimensions.parameters import DimensionParameters, DimensionStatistics
from hdsolve.dimensions.result import Dimension
from hdsolve.dimensions.shattering import littlestone_dimension, most_levels, vc_dimension
from hdsolve.dimensions.state import DimensionState
from hdsolve.dimensions.teaching import TeachingSearch
from hdsolve.model.bounds import status_of
from hdsolve.model.exact import spell
from hdsolve.model.problem import Problem
from hdsolve.model.table import Table
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.driver import Steps
from hdsolve.runtime.proof import Proof


def counts_queries(problem: Problem) -> bool:
    """Whether every query and guess costs 1."""
    return problem.rules.unit_cost and problem.cost_unit == 1


def why_undefined(problem: Problem) -> str | None:
    """Why a problem has none of the four dimensions, if it has none."""
    if not problem.rules.certain_cells:
        # All four ask whether a row agrees with a response, which an uncertain cell leaves open.
        return "defined for tables without uncertain cells only"
    if not counts_queries(problem):
        return "counts of queries, and so not defined under costs"
    return None


class ClassicalDimensions:
    """The dimensions that a table has whatever the goal. `budget` is for greedy's tree, which bounds two.

    Attributes:
        states: by key, what is proved of each dimension.
        unfinished: by key, the searches that have not ended, in the order to run them.
    """

    def __init__(
        self, problem: Problem, budget: Budget, parameters: DimensionParameters, *, is_proving: bool = False
    ) -> None:
        table = problem.table
        self.statistics = DimensionStatistics()
        self._table = table
        self._goal = problem.goal
        self._binary: BinaryTable | None = None
        self.states: dict[str, DimensionState] = {}
        self.unfinished: dict[str, Steps[None]] = {}
        if why_undefined(problem):
            return
        self._binary = as_binary(table)
        codes = table.codes if self._binary is None else self._binary.bits
        self._teaching = search = TeachingSearch(table, codes, budget, self.statistics, is_proving)
        columns = search.columns
        self.states = {"teaching": search.teaching}
        self.unfinished = {"teaching": search.teaching_dimension()}
        if self._binary is not None:
            littlestone = DimensionState(upper=most_levels(columns))
            vc = DimensionState(upper=most_levels(columns))
            self.states |= {"littlestone": littlestone, "vc": vc, "xtd": search.extended}
            self.unfinished |= {
                "littlestone": littlestone_dimension(littlestone, columns, parameters.memo_bytes),
                "vc": vc_dimension(vc, columns),
                "xtd": search.extended_teaching_dimension(),
            }

    def take_turn(self, key: str, budget: Budget) -> Steps[None]:
        """Go on with one search until it ends or `budget` does. Closing these steps only pauses that search.

        The search's own steps take microseconds, so a step is passed on only when there are new bounds to show.
        """
        self.statistics.turns += 1
        state = self.states[key]
        shown = None
        try:
            for _ in self.unfinished[key]:
                if shown != (state.lower, state.upper):
                    shown = (state.lower, state.upper)
                    yield
                if budget.spent():
                    return
            del self.unfinished[key]
        finally:
            self._share_bounds()

    def _share_bounds(self) -> None:
        """VC ≤ Littlestone, and teaching ≤ XTD."""
        if self._binary is None:
            return
        vc = self.states["vc"]
        littlestone = self.states["littlestone"]
        vc.upper = min(vc.upper, littlestone.upper)
        if vc.lower > littlestone.lower:
            littlestone.lower = vc.lower
            littlestone.queries = [query for level, query in enumerate(vc.queries) for _ in range(1 << level)]

        teaching = self.states["teaching"]
        xtd = self.states["xtd"]
        teaching.upper = min(teaching.upper, xtd.upper)
        # A witness that XTD has borrowed follows the original as that gets smaller.
        if teaching.lower > xtd.lower or teaching.responses is xtd.responses:
            xtd.lower = teaching.lower
            xtd.evidence = teaching.evidence
            xtd.removes_all = teaching.removes_all
            xtd.responses = teaching.responses
            xtd.queries = teaching.queries

    def write_claims(self, proof: Proof) -> None:
        """VC and Littlestone have none, since their upper bounds rest on searches that write no proof."""
        for key in ("teaching", "xtd"):
            if key in self.states:
                self._teaching.write_claim(proof, self._goal, is_extended=key == "xtd")

    def results(self) -> dict[str, Dimension]:
        return {key: _named(self._table, self._binary, state) for key, state in self.states.items()}


def _named(table: Table, binary: BinaryTable | None, state: DimensionState) -> Dimension:
    row = None
    row_names = None
    responses = None
    if state.responses is not None:
        entries = state.responses if binary is None else binary.entries(state.responses)
        responses = tuple(spell(table.values[entry]) for entry in entries)
        matches = np.flatnonzero((table.codes == entries).all(axis=1))
        if len(matches):
            row = table.row_names[matches[0]]
            row_names = (row, *table.aliases.get(row, ()))
    return Dimension(
        status=status_of(state.lower, state.upper),
        lower=Fraction(state.lower),
        upper=Fraction(state.upper),
        witness=tuple(table.query_names[query] for query in state.queries),
        row=row,
        row_names=row_names,
        responses=responses,
    )
