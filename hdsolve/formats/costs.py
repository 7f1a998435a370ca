"""Costs: from a file or from Python values to one positive rational for each query."""

from fractions import Fraction
from typing import Any

from hdsolve.formats.amount_kinds import COSTS
from hdsolve.formats.amounts import AmountRequest, Amounts, read_amounts
from hdsolve.model.errors import InputError, option
from hdsolve.model.names import listing
from hdsolve.model.table import Table


def query_costs(table: Table, costs: Any, column: str | int | None = None) -> tuple[Fraction, ...] | None:
    """The cost of each query, or None if neither `costs` nor the table has any.

    `costs` is a file, whose `column` holds them; a mapping from query names; or a sequence in the queries'
    order. A threshold has the cost of its column.
    """
    return titled_costs(table, costs, column)[0]


def titled_costs(
    table: Table, costs: Any, column: str | int | None
) -> tuple[tuple[Fraction, ...] | None, str | None]:
    """`query_costs`, and the title of the column or row that holds them, if it has one."""
    if costs is None:
        if column is not None:
            raise InputError(
                f"{option('cost_column')} is {column!r}, but there are no costs; add {option('costs', 'FILE')}"
            )
        return table.costs, None if table.costs is None else table._origin.cost_row
    read = read_amounts(cost_request(table), costs, column)
    if read.positions is None and len(read.numbers) == table.shape[1]:
        return tuple(read.numbers), read.title
    columns = query_columns(table)
    cost_of = _by_column(list(dict.fromkeys(columns)), read)
    return tuple(cost_of[name] for name in columns), read.title


def cost_request(table: Table) -> AmountRequest:
    columns = list(dict.fromkeys(query_columns(table)))
    return AmountRequest(COSTS, table._origin, columns, table._origin.other_columns)


def query_columns(table: Table) -> list[str]:
    """For each query, the name of the column that it asks about."""
    return list(map(table._column_name, table.query_names))


def _by_column(columns: list[str], costs: Amounts) -> dict[str, Fraction]:
    if costs.positions is None:
        if len(costs.numbers) != len(columns):
            raise InputError(
                f"there are {len(costs.numbers)} costs in {costs.what.removesuffix(',')}, for {len(columns)} "
                f"queries ({listing(columns)}); give one cost a query, in order or beside the query's name"
            )
        return dict(zip(columns, costs.numbers, strict=True))
    cost_of = {columns[at]: cost for at, cost in zip(costs.positions, costs.numbers, strict=True)}
    missing = [name for name in columns if name not in cost_of]
    if missing:
        raise InputError(
            f"there is no cost for {listing(missing)} in {costs.what}; give every query one, "
            f"or leave the column out with {option('drop')}"
        )
    return cost_of
