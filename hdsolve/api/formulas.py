"""c and γ of a structured bandit whose means hold symbols."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from hdsolve.api.presenting import presented
from hdsolve.api.tables import as_table
from hdsolve.bandits.formulas.entries import read_matrix
from hdsolve.bandits.formulas.request import FormulaRequest
from hdsolve.bandits.formulas.result import FormulaResult
from hdsolve.bandits.formulas.solver import solve_formulas
from hdsolve.model.names import counted
from hdsolve.model.reprs import short_name
from hdsolve.model.table import Table
from hdsolve.views.exports.formulas import formulas_latex
from hdsolve.views.text.formulas import formulas_text


class AllocationFormulas(FormulaResult):
    """c and γ of one row as SymPy expressions, with the conditions under which they hold."""

    def to_latex(self) -> str:
        """An `aligned` for mathematics mode, which needs amsmath. Names are escaped."""
        return formulas_latex(self)

    def __str__(self) -> str:
        return formulas_text(self)

    def __repr__(self) -> str:
        return f"<AllocationFormulas of {short_name(self.name)}: {counted(len(self.pieces), 'piece')}>"

    def _repr_latex_(self) -> str:
        return f"$${self.to_latex()}$$"


def allocation_formulas(
    matrix: Any,
    row: str | int,
    *,
    at: Mapping[Any, object] | None = None,
    over: Sequence[object] | None = None,
    sigma2: object = 1,
    rows: Iterable[object] | None = None,
    queries: Iterable[object] | None = None,
) -> AllocationFormulas:
    """c and the lexicographically smallest γ of a row, around a point or over an interval of one symbol.

    Args:
        matrix: mean rewards, rows by arms: a SymPy matrix or a list of rows. Each is a rational function.
            A table of numbers, in any of its forms, will do too.
        row: the row, by name or by position from 1.
        at: a rational value for each symbol. Alone, it is the point around which the formula holds.
        over: (symbol, low, high), with both ends included. The other symbols are replaced by their values in `at`.
        sigma2: the variance of the Gaussian noise: a number, or an expression whose own symbols need no value.
        rows, queries: the names of the rows and the arms. A family's matrix brings its own.
    """
    if isinstance(matrix, Table | str | os.PathLike) or hasattr(matrix, "columns"):
        table = as_table(matrix)
        table._require_numbers("a formula")
        matrix = table.to_numpy(object)
        rows = table.row_names if rows is None else rows
        queries = table.query_names if queries is None else queries
    request = FormulaRequest(read_matrix(matrix, rows, queries), row, at, over, sigma2)
    return presented(AllocationFormulas, solve_formulas(request))
