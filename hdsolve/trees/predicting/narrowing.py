"""Under `guess`, telling from the data's other cells which of the guesses on a row's way was right."""

from collections.abc import Callable, Iterable

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.exact import brief
from hdsolve.model.names import either
from hdsolve.model.table import Table
from hdsolve.trees.predicting.findings import Endings, Finding, NoAnswer

# From a query's name and some new rows to their known responses, each with the rows that may give it.
ResponsesOf = Callable[[str, Array], Iterable[tuple[str | None, Array]]]


def narrow_guesses(endings: Endings, table: Table, responses_of: ResponsesOf) -> None:
    """Of a finding that names several rows of the table, keep for each new row those that its cells allow."""
    row_by_name = dict(zip(table.source_names, table.source_rows.tolist(), strict=True))
    order = endings.codes.argsort(kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(endings.codes[order])) + 1):
        finding = endings.distinct[endings.codes[rows[0]]] if len(rows) else None
        if not isinstance(finding, Finding):
            continue
        guessed = list(dict.fromkeys(row_by_name[name] for name in finding.names))
        if len(guessed) == 1:
            continue
        fits = _fitting(table, guessed, rows, responses_of)
        patterns, numbers = np.unique(fits, axis=0, return_inverse=True)
        for number, pattern in enumerate(patterns):
            kept = {row for row, is_kept in zip(guessed, pattern, strict=True) if is_kept}
            names = tuple(name for name in finding.names if row_by_name[name] in kept)
            ending = Finding(names) if names else _unlike(finding)
            endings.replace(rows[numbers.ravel() == number], ending)


def _fitting(table: Table, guessed: list[int], rows: Array, responses_of: ResponsesOf) -> Array:
    """(rows, guessed): whether they may be the same. A new row is read only until one guess is left for it."""
    fits = np.ones((len(rows), len(guessed)), bool)
    cells = table.codes[guessed]
    for query in np.flatnonzero((cells != cells[0]).any(axis=0)).tolist():
        undecided = rows[fits.sum(axis=1) > 1]
        if not len(undecided):
            break
        spellings = [
            set(map(table._spelling, table._responses_of(code))) for code in cells[:, query].tolist()
        ]
        has_answered = np.zeros(len(rows), bool)
        is_allowed = np.zeros_like(fits)
        for response, group in responses_of(table.query_names[query], undecided):
            places = rows.searchsorted(group)
            has_answered[places] = True
            is_allowed[places] |= np.array([response in each for each in spellings])
        fits[has_answered] &= is_allowed[has_answered]
    return fits


def _unlike(finding: Finding) -> NoAnswer:
    guesses = either(list(map(brief, finding.names)))
    return NoAnswer(f"has cells that fit none of the rows that the tree guesses for it, {guesses}")
