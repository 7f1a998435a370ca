"""A family whose parameters hold symbols, as a SymPy matrix that keeps the names of its rows and arms."""

from typing import Any

import sympy

from hdsolve.families.pieces import CodedEntries


class NamedMatrix(sympy.ImmutableMatrix):  # type: ignore[misc]
    """Of the matrices that are computed from it, only those of `subs` keep the names."""

    row_names: list[str] | None = None
    query_names: list[str] | None = None

    def subs(self, *arguments: Any, **keywords: Any) -> "NamedMatrix":
        cells = sympy.Matrix(self).subs(*arguments, **keywords).tolist()
        return _named(cells, self.row_names, self.query_names)

    def __reduce_ex__(self, protocol: object) -> tuple[object, ...]:
        return _named, (self.tolist(), self.row_names, self.query_names)


def symbolic_matrix(entries: CodedEntries) -> NamedMatrix:
    values = [sympy.sympify(value, strict=True) for value in entries.values]
    cells = [[values[code] for code in row] for row in entries.codes.tolist()]
    return _named(cells, entries.rows, entries.queries)


def _named(cells: list[list[sympy.Expr]], rows: list[str] | None, queries: list[str] | None) -> NamedMatrix:
    matrix = NamedMatrix(cells)
    matrix.row_names = rows
    matrix.query_names = queries
    return matrix
