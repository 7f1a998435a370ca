"""The lexicographic dual simplex method on polynomials, whose signs are taken at one point.

The program is: minimise (cost, x₁, x₂, …), compared from the left, subject to matrix·x ≥ 1 and x ≥ 0. Pivots are
fraction-free, so every entry is a minor of the program and no gcd is needed. The last tableau is thus the formula,
and the signs that make it optimal at the point make it optimal wherever they hold.
"""

from collections.abc import Iterable, Sequence

from sympy.polys.rings import PolyElement, PolyRing

from hdsolve.bandits.formulas.limits import WorkMeter, within_limits
from hdsolve.bandits.formulas.points import RationalPoint, SignOracle
from hdsolve.lp import Basis, solve_covering

Polynomials = Sequence[PolyElement]
# Making a polynomial costs about as much as this many products of terms.
_OVERHEAD = 10


def first_sign(point: SignOracle, polynomials: Iterable[PolyElement]) -> int:
    """The sign of the first of them that is not 0 at the point."""
    return next(filter(None, map(point.sign, polynomials)), 0)


class PolynomialTableau:
    """`det` times the cost and each variable, in the nonbasic variables and 1 (last column).

    Variables are numbered from 0, and the slacks of the constraints follow them. Row 0 is the cost, so a column
    read downwards is what its edge does to (cost, x₁, x₂, …). `det` is positive at the point.
    """

    def __init__(
        self,
        ring: PolyRing,
        costs: Polynomials,
        matrix: Sequence[Polynomials],
        point: SignOracle,
        meter: WorkMeter,
    ) -> None:
        self.ring = ring
        self.costs = costs
        self.matrix = matrix
        self.point = point
        self.meter = meter
        self.width = len(costs)
        self.det = ring.one
        meter.spend(_OVERHEAD * self.width * (self.width + len(matrix)))
        self.rows = [[*costs, ring.zero]]
        for variable in range(self.width):
            self.rows.append([ring(int(column == variable)) for column in range(self.width + 1)])

    def solve(self) -> None:
        """Pivot to the optimum. The costs are positive at the point, and the program is feasible there."""
        if isinstance(self.point, RationalPoint) and self.matrix:
            self._install(self._optimal_basis(self.point))
        while (leaving := self._first_negative()) is not None:
            row = self._row(leaving)
            self._pivot(row, self._entering(row))

    def levels(self) -> list[PolyElement]:
        """`det` times each variable and each slack at the vertex."""
        vertex = [row[-1] for row in self.rows[1:]]
        return vertex + [self._dot(constraint, vertex) - self.det for constraint in self.matrix]

    def edge(self, column: int) -> list[PolyElement]:
        return [row[column] for row in self.rows]

    def _optimal_basis(self, point: RationalPoint) -> Basis:
        """Pivots on numbers are far cheaper, and leave only one pivot on polynomials for each basic variable."""
        costs = [point.value(cost) for cost in self.costs]
        matrix = [[point.value(entry) for entry in constraint] for constraint in self.matrix]
        return solve_covering(costs, matrix, [1] * len(matrix), guided=False).basis

    def _install(self, basis: Basis) -> None:
        waiting = list(basis.variables)
        for constraint in basis.constraints:
            row = self._row(self.width + constraint)
            column = next(column for column in waiting if self.point.sign(row[column]))
            waiting.remove(column)
            self._pivot(row, column)

    def _first_negative(self) -> int | None:
        return next((name for name, level in enumerate(self.levels()) if self.point.sign(level) < 0), None)

    def _row(self, name: int) -> list[PolyElement]:
        """The row of a variable or a slack."""
        if name < self.width:
            return self.rows[name + 1]
        constraint = self.matrix[name - self.width]
        row = [self._dot(constraint, self.edge(column)[1:]) for column in range(self.width + 1)]
        row[-1] = row[-1] - self.det
        return row

    def _dot(self, left: Polynomials, right: Polynomials) -> PolyElement:
        products = (self._times(a, b) for a, b in zip(left, right, strict=True) if a and b)
        return within_limits(sum(products, self.ring.zero))

    def _times(self, left: PolyElement, right: PolyElement) -> PolyElement:
        self.meter.spend(_OVERHEAD + len(left) * len(right))
        return left * right

    def _entering(self, row: Polynomials) -> int:
        """The edge that lifts a negative row at the least cost, and then to the smallest x."""
        best, *others = (column for column in range(self.width) if self.point.sign(row[column]) > 0)
        for column in others:
            gaps = (
                self._times(each[column], row[best]) - self._times(each[best], row[column])
                for each in self.rows
            )
            if first_sign(self.point, gaps) < 0:
                best = column
        return best

    def _pivot(self, row: Polynomials, column: int) -> None:
        sign = self.point.sign(row[column])
        row = [entry * sign for entry in row]
        pivot = row[column]
        for each in self.rows:
            factor = each[column]
            for at, entry in enumerate(each):
                if at != column and (entry or (factor and row[at])):
                    multiple = self._times(entry, pivot) - self._times(factor, row[at])
                    self.meter.spend(len(multiple) * len(self.det))
                    each[at] = within_limits(multiple.exquo(self.det))
            each[column] = factor * sign
        self.det = pivot
