"""How hard a given set of rows is."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any, NamedTuple

from hdsolve.api.hd import haystack_problem
from hdsolve.haystack.naming import named_rows
from hdsolve.haystack.witness import best_query, measure
from hdsolve.model.reprs import short_name, short_number


class Rho(NamedTuple):
    """`value` is k(S) / |S|, and `query` names a query that is sure to remove that share of S.

    A guess is named as in "guess relay". With costs, it is the share for each unit of the query's cost.
    Either way HD is at least 1 / `value`.
    """

    value: Fraction
    query: str

    def __repr__(self) -> str:
        return f"<Rho: {short_number(self.value)}, attained by {short_name(self.query)}>"


def rho(
    table: Any,
    rows: Iterable[str | int],
    goal: str = "max",
    *,
    eps: object = None,
    side: str | None = None,
    costs: Any = None,
    cost_column: str | int | None = None,
    guess_cost: object = None,
    given: Any = None,
) -> Rho:
    """k(S) / |S| for the set S of these rows, and the first query that attains it.

    Each row is a name, or a position from 1. The keywords are those of `haystack_dimension`.
    """
    problem = haystack_problem(
        table, goal, eps, side, costs=costs, cost_column=cost_column, guess_cost=guess_cost, given=given
    )
    witness = measure(problem, named_rows(problem, rows, "rows"))
    query = best_query(problem, witness)
    if problem.is_guess(query):
        name = f"guess {problem.table.row_names[query - problem.queries]}"
    else:
        name = problem.table.query_names[query]
    return Rho(value=1 / (witness.value * problem.cost_unit), query=name)
