"""The lexicographic dual simplex method, fraction-free.

The objective is the list (cost, x₁, x₂, …), compared from the left. With no negative cost, the floor is
optimal for it until constraints are added. No two edges ever tie, so the method cannot cycle. Entries are
minors of the program, which is why each pivot divides exactly. Only the basic variables have rows: a
constraint gets one at the moment that it turns tight.
"""

from fractions import Fraction

import numpy as np

from hdsolve.lp.program import Array, Basis, InfeasibleError, Program, Stop, Vertex, poll


class Tableau:
    """`det` times the cost (row 0) and each basic variable, in the nonbasic ones and 1 (last column).

    Variables are numbered from 0, and the slacks of the constraints follow them.
    """

    def __init__(self, program: Program, stop: Stop | None) -> None:
        self.program, self.stop = program, stop
        self.rows = np.append(program.costs, np.zeros(1, object))[None]
        self.basic: list[int] = []
        self.nonbasic = list(range(program.width))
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
            sizes = program.sizes[close]
            worst = int(close[np.argmin((slacks << int(sizes.max()).bit_length()) // sizes)])
            row = self._slack_row(worst)
            self._pivot(row, self._entering(row), program.width + worst)
        columns = [column for column, name in enumerate(self.nonbasic) if name >= program.width]
        basis = Basis(tuple(self.nonbasic[column] - program.width for column in columns), tuple(self.basic))
        return Vertex(basis, self.det, self.rows[1:, -1], self.rows[0, columns], close[slacks == 0])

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
        while improving := [column for column in range(self.program.width) if self._improves(column)]:
            column = min(improving, key=self.nonbasic.__getitem__)
            blocking = [
                (Fraction(row[-2], -row[column]), name)
                for name, row in zip(self.basic, self.rows[1:], strict=True)
                if row[column] < 0
            ]
            leaving = min(blocking)[1]
            self._pivot(self._take_row(leaving), column, leaving)
        self.rows = np.delete(self.rows, -2, axis=1)

    def _improves(self, column: int) -> bool:
        lead = self.rows[0, column] or next(change for change in self._edge(column) if change)
        return bool(lead < 0)

    def _edge(self, column: int) -> list[int]:
        """How each variable changes as a nonbasic one grows, times `det`."""
        changes = dict(zip(self.basic, self.rows[1:, column], strict=True))
        changes[self.nonbasic[column]] = self.det
        return [changes.get(variable, 0) for variable in range(self.program.width)]

    def _restore_floors(self) -> None:
        while (self.rows[1:, -1] < 0).any():
            leaving = self.basic[np.argmin(self.rows[1:, -1])]
            row = self._take_row(leaving)
            self._pivot(row, self._entering(row), leaving)

    def _entering(self, row: Array) -> int:
        """The edge that lifts a negative row at the least cost, and then to the smallest x."""
        costs, cheapest = self.rows[0], list[int]()
        for column in np.flatnonzero(row[:-1] > 0).tolist():
            excess = costs[column] * row[cheapest[0]] - costs[cheapest[0]] * row[column] if cheapest else -1
            if excess <= 0:
                cheapest = [column] if excess else [*cheapest, column]
        if not cheapest:
            raise InfeasibleError("no point meets all the constraints")
        best, *others = cheapest
        for column in others:
            pairs = zip(self._edge(column), self._edge(best), strict=True)
            if next(gap for ours, theirs in pairs if (gap := ours * row[best] - theirs * row[column])) < 0:
                best = column
        return best

    def _slack_row(self, constraint: int) -> Array:
        entries = self.program.matrix[constraint].astype(object)
        direct = [entries[name] if name < len(entries) else 0 for name in self.nonbasic]
        own = np.array([*direct, -self.program.shortfalls([constraint])[0]], object)
        row: Array = entries[self.basic] @ self.rows[1:] + own * self.det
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
        row, kept = row * sign, self.rows[:, column] * sign
        # With long numbers one pivot takes seconds, so it goes a few rows at a time.
        step = max(1, 2**22 // (len(row) * (self.det.bit_length() + 1)))
        for first in range(0, len(self.rows), step):
            poll(self.stop)
            part = self.rows[first : first + step]
            part[:] = (part * row[column] - part[:, column, None] * row) // self.det
        self.rows[:, column] = kept
        if self.nonbasic[column] < self.program.width:
            entering = -row
            entering[column] = self.det * sign
            self.rows = np.vstack([self.rows, entering])
            self.basic.append(self.nonbasic[column])
        self.nonbasic[column], self.det = leaving, row[column]
        self.pivots += 1
