"""Taking a prior or the costs out of the table, where they are one of its own columns or rows."""

import logging
from dataclasses import replace
from typing import Any

import numpy as np

from hdsolve.formats.amounts import AmountRequest, title_in_file
from hdsolve.formats.costs import cost_request, query_columns
from hdsolve.formats.priors import weight_request
from hdsolve.formats.source import resolved
from hdsolve.model.errors import InputError, option
from hdsolve.model.exact import brief, to_value
from hdsolve.model.table import Table


def without_own_amounts(
    table: Table,
    *,
    prior: Any = None,
    prior_column: str | int | None = None,
    costs: Any = None,
    cost_column: str | int | None = None,
) -> Table:
    """The table in which neither the prior nor the costs are a query or a row."""
    # The costs go first: as a row they have no weight, so the prior would not fit the table.
    if costs is not None:
        table = _without(table, cost_request(table), costs, cost_column)
    if prior is not None:
        table = _without(table, weight_request(table), prior, prior_column)
    return table


def _without(table: Table, request: AmountRequest, given: Any, column: str | int | None) -> Table:
    what = request.kind.whole
    path = table._origin.path
    if path is not None and resolved(given) == path:
        title = title_in_file(request, given, column)
    else:
        title = _title_of_series(table, given)
    if title is None:
        return table
    if title in query_columns(table):
        return _without_column(table, title, what)
    if title in table.source_names:
        return _without_row(table, title, what)
    return table


def _title_of_series(table: Table, given: Any) -> str | None:
    """The name of a pandas series, if the table has that very column."""
    if not hasattr(given, "to_numpy") or str(getattr(given, "name", None)) not in table.query_names:
        return None
    title = str(given.name)
    codes = table.codes[table.source_rows, table.query_names.index(title)]
    is_same = list(map(to_value, given.to_numpy())) == list(map(table._cell, codes.tolist()))
    return title if is_same else None


def _without_column(table: Table, title: str, what: str) -> Table:
    kept = [at for at, name in enumerate(query_columns(table)) if name != title]
    if not kept:
        raise InputError(f"column {brief(title)} holds {what}, and no other is left to be a query; add one")
    logging.getLogger("hdsolve").info("Column %s holds %s, so it is no query.", brief(title), what)
    origin = replace(
        table._origin, first_text_place=None, other_columns=(*table._origin.other_columns, title)
    )
    if kept[0] > 0:
        origin = replace(origin, names_question=None)  # The column in question is no query now.
    return table._part(np.arange(len(table.source_names)), kept, origin)


def _without_row(table: Table, title: str, what: str) -> Table:
    if table._sets or table._thresholds or len(table.source_names) == 1:
        # Its numbers have already become responses of unknown cells, or ends of thresholds.
        raise InputError(
            f"row {brief(title)} of the table holds {what}; if they are costs, give "
            f"{option('cost_row', title)} in place of {option('costs')}, and otherwise move it to a file of its own"
        )
    logging.getLogger("hdsolve").info("Row %s holds %s, so it is left out.", brief(title), what)
    origin = replace(table._origin, first_text_place=None, other_rows=(*table._origin.other_rows, title))
    sources = np.delete(np.arange(len(table.source_names)), table.source_names.index(title))
    return table._part(sources, range(table.shape[1]), origin)
