"""The codes of the columns that hold uncertain cells."""

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.errors import InputError, option
from hdsolve.model.exact import brief
from hdsolve.model.limits import MAX_UNCERTAIN_RESPONSES
from hdsolve.model.table import Table


def column_responses(table: Table, query: int) -> list[int]:
    """Every response that some cell of a column allows, ascending, as an index into the table's values."""
    present = np.unique(table.codes[:, query]).tolist()
    return sorted({entry for code in present for entry in table._responses_of(code)})


def code_uncertain_columns(table: Table, given_queries: set[int], codes: Array, responses: Array) -> Array:
    """Recode, in place, each column that has an uncertain cell, and return `Game.set_masks`.

    A query whose answer is given has one block: asking again would bring the same answer.
    """
    masks_by_query: dict[int, list[int]] = {}
    for query in np.flatnonzero(table.codes.max(axis=0) >= len(table.values)).tolist():
        if query in given_queries:
            codes[query] = 1
            responses[query] = 1
            continue
        places = {entry: place for place, entry in enumerate(_checked_responses(table, query))}
        present, cells = np.unique(table.codes[:, query], return_inverse=True)
        masks: list[int] = []
        recoded = []
        for code in present.tolist():
            if code < len(table.values):
                recoded.append(places[code] + 1)
            else:
                masks.append(sum(1 << places[entry] for entry in table._responses_of(code)))
                recoded.append(len(places) + len(masks))
        codes[query] = np.array(recoded)[cells]
        responses[query] = len(places)
        masks_by_query[query] = masks
    set_masks = np.zeros((len(codes), max(map(len, masks_by_query.values()), default=0)), np.uint64)
    for query, masks in masks_by_query.items():
        set_masks[query, : len(masks)] = masks
    return set_masks


def _checked_responses(table: Table, query: int) -> list[int]:
    entries = column_responses(table, query)
    if len(entries) > MAX_UNCERTAIN_RESPONSES:
        raise InputError(
            f"column {brief(table.query_names[query])} has uncertain cells and {len(entries):,} responses, past the "
            f"limit of {MAX_UNCERTAIN_RESPONSES}; use {option('threshold')} if it holds measurements, or "
            f"leave it out with {option('drop')}"
        )
    return entries
