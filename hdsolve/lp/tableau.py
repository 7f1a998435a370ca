"""The lexicographic dual simplex method, with the fraction-free pivots of Edmonds and Bareiss.

The objective is the list (cost, x₁, x₂, …), compared from the left. With no negative cost, the floor is
optimal for it until constraints are added. No two edges ever tie, so the method cannot cycle. Entries are
minors of the program, which is why each pivot divides exactly. Only the basic variables have rows: a
constraint gets one at the moment that it turns tight.
"""

from fractions import Fraction

import numpy as np

from hdsolve.lp.polling import Array, mapped, poll, polled, product, tiles
from hdsolve.lp.program import Basis, InfeasibleError, Program, Vertex

# The work of putting one variable's change into an edge.
_WORK_PER_CHANGE = 8


class Tableau:
    """`det` times the cost (row 0) and each basic variable, in the nonbasic ones and 1 (last column).

    Variables are numbered from 0, and the slacks of the constraints follow them.
    """

    def __init__(self, program: Program) -> None:
        self.program = program
        self.stop = program.stop
        self.rows = np.append(program.costs, np.zeros(1, object))[None]
        self.basic: list[int] = []
        self.nonbasic = np.arange(program.width)
        self.det = 1
        self.pivots = 0

    def solve(self, start: Basis | None) -> Vertex:
        """The optimal vertex, reached from a guess at its basis, however wrong, or from the floor."""
        if start is not None:
            self._install(start)
            self._repair()
        program = self.program
        while True:
            self._restore_floors()
            close, slacks = program.slacks(program.point(self.basic, self.rows[1:, -1], self.det), self.det)
            if not (slacks < 0).any():
                break
            worst = self._most_violated(close, slacks)
            row = self._slack_row(worst)
            self._pivot(row, self._entering(row), program.width + worst)
        columns = np.flatnonzero(self.nonbasic >= program.width)
        constraints = self.nonbasic[columns] - program.width
        return Vertex(
            basis=Basis(tuple(constraints.tolist()), tuple(self.basic)),
            det=self.det,
            rises=self.rows[1:, -1],
            prices=self.rows[0, columns],
            tight=close[slacks == 0],
        )

    @property
    def _work(self) -> int:
        return self.program.work(self.det)

    def _most_violated(self, constraints: Array, slacks: Array) -> int:
        """The constraint with the least slack for its size."""
        sizes = self.program.sizes[constraints]
        shift = int(sizes.max()).bit_length()
        relative = mapped(
            lambda slack, size: (slack << shift) // size, (slacks, sizes), self._work, self.stop
        )
        return int(constraints[np.argmin(relative)])

    def _install(self, start: Basis) -> None:
        waiting = list(start.variables)
        for constraint in start.constraints:
            row = self._slack_row(constraint)
            column = next((column for column in waiting if row[column]), None)
            if column is not None:
                waiting.remove(column)
                self._pivot(row, column, self.program.width + constraint)

    def _repair(self) -> None:
        """Follow improving edges until none is left, so that the dual method can start.

        Whether an edge improves does not depend on the right-hand side. So these primal steps run on a
        stand-in for it that is feasible, and forget each constraint that turns slack. Bland's rule ends them.
        """
        stand_in = (np.maximum(self.rows[:, -1], 0) // self.det + 1) * self.det
        self.rows = np.insert(self.rows, -1, stand_in, axis=1)
        while (column := self._first_improving()) is not None:
            blocking = [
                (Fraction(row[-2], -row[column]), name)
                for name, row in polled(zip(self.basic, self.rows[1:], strict=True), self.stop, self._work)
                if row[column] < 0
            ]
            leaving = min(blocking)[1]
            self._pivot(self._take_row(leaving), column, leaving)
        self.rows = np.delete(self.rows, -2, axis=1)

    def _first_improving(self) -> int | None:
        """The column of the lowest variable whose edge lowers (cost, x₁, x₂, …), if there is one."""
        costs = self.rows[0, : self.program.width]
        columns = np.flatnonzero(costs <= 0)
        in_order: list[int] = columns[np.argsort(self.nonbasic[columns])].tolist()
        for column in polled(in_order, self.stop, _WORK_PER_CHANGE * len(self.rows)):
            if costs[column] < 0:
                return column
            edge = self._edge(column)
            if edge[min(edge)] < 0:
                return column
        return None

    def _edge(self, column: int) -> dict[int, int]:
        """The variables that change as a nonbasic one grows, and by how much, times `det`."""
        changes = zip(self.basic, self.rows[1:, column], strict=True)
        edge = {variable: change for variable, change in changes if change}
        name = int(self.nonbasic[column])
        if name < self.program.width:
            edge[name] = self.det
        return edge

    def _restore_floors(self) -> None:
        while (self.rows[1:, -1] < 0).any():
            leaving = self.basic[np.argmin(self.rows[1:, -1])]
            row = self._take_row(leaving)
            self._pivot(row, self._entering(row), leaving)

    def _entering(self, row: Array) -> int:
        """The edge that lifts a negative row at the least cost, and then to the smallest x."""
        cheapest = self._cheapest(row)
        if not cheapest:
            raise InfeasibleError("no point meets all the constraints")
        best, *others = cheapest
        for column in polled(others, self.stop, (_WORK_PER_CHANGE + self._work) * len(self.rows)):
            if self._leads_to_smaller(row, column, best):
                best = column
        return best

    def _cheapest(self, row: Array) -> list[int]:
        """The ratio test: the columns that lift a row at the least cost."""
        costs = self.rows[0]
        cheapest: list[int] = []
        for column in polled(np.flatnonzero(row[:-1] > 0).tolist(), self.stop, self._work):
            if not cheapest:
                cheapest.append(column)
                continue
            excess = costs[column] * row[cheapest[0]] - costs[cheapest[0]] * row[column]
            if excess < 0:
                cheapest.clear()
            if excess <= 0:
                cheapest.append(column)
        return cheapest

    def _leads_to_smaller(self, row: Array, column: int, other: int) -> bool:
        """Whether lifting a row along one column gives a lexicographically smaller x than along another."""
        ours = self._edge(column)
        theirs = self._edge(other)
        for variable in sorted(ours.keys() | theirs.keys()):
            gap = ours.get(variable, 0) * row[other] - theirs.get(variable, 0) * row[column]
            if gap:
                return bool(gap < 0)
        return False

    def _slack_row(self, constraint: int) -> Array:
        """A constraint's slack in the nonbasic variables and 1, times `det`."""
        program = self.program
        entries = program.matrix[constraint].astype(object)
        columns = np.flatnonzero(self.nonbasic < program.width)
        direct = np.zeros(program.width + 1, object)
        direct[columns] = entries[self.nonbasic[columns]]
        direct[-1] = -program.shortfalls([constraint])[0]
        through_basic = product(self.rows[1:].T, entries[self.basic], self._work, self.stop)
        row: Array = through_basic + program.times(direct, self.det)
        return row

    def _take_row(self, variable: int) -> Array:
        at = self.basic.index(variable)
        row: Array = self.rows[at + 1]
        self.rows = np.delete(self.rows, at + 1, axis=0)
        del self.basic[at]
        return row

    def _pivot(self, row: Array, column: int, leaving: int) -> None:
        """Make `leaving`, whose row is not among the rows, nonbasic in the place of a column's variable."""
        sign = 1 if row[column] > 0 else -1
        row = row * sign
        pivot = row[column]
        old_column = self.rows[:, column].copy()
        for rows, columns in tiles(self.rows, 3 * self._work, self.stop):
            tile = self.rows[rows, columns]
            tile[:] = (tile * pivot - old_column[rows, None] * row[columns]) // self.det
        self.rows[:, column] = old_column * sign
        entering = int(self.nonbasic[column])
        if entering < self.program.width:
            poll(self.stop)
            entering_row = -row
            entering_row[column] = self.det * sign
            self.rows = np.vstack([self.rows, entering_row])
            self.basic.append(entering)
        self.nonbasic[column] = leaving
        self.det = pivot
        self.pivots += 1
