"""What a table's origin means under a goal: a refusal, or warnings."""

import logging
from weakref import WeakKeyDictionary

import numpy as np

from hdsolve.model.doubts import WrittenTable, find_doubts
from hdsolve.model.errors import InputError, option
from hdsolve.model.exact import brief
from hdsolve.model.names import counted
from hdsolve.model.origin import CellDoubt, TableWarnings
from hdsolve.model.table import Table

# One command poses many problems on its table, and the user is told once.
_logged: WeakKeyDictionary[TableWarnings, set[str]] = WeakKeyDictionary()
_found: WeakKeyDictionary[TableWarnings, tuple[CellDoubt, ...]] = WeakKeyDictionary()


def table_warnings(table: Table, goal: str | None) -> tuple[str, ...]:
    """All the warnings of a table under a goal; with no goal, those that hold under any."""
    warnings = table._origin.warnings
    if goal is None:
        return warnings.always
    doubts = _standing_doubts(table)
    if goal == "max":
        return (*warnings.always, *warnings.about_maxima, *(each.text for each in doubts if each.under_max))
    texts = (each.text for each in doubts)
    return (
        *warnings.always,
        *warnings.about_telling_apart,
        *texts,
        *_uncertain_thresholds(table),
        *_joined_labels(table),
    )


def _standing_doubts(table: Table) -> list[CellDoubt]:
    warnings = table._origin.warnings
    if table._origin.is_literal:
        return []
    doubts = warnings.about_cells
    if doubts is None:
        if warnings not in _found:
            _found[warnings] = find_doubts(_as_written(table))
        doubts = _found[warnings]
    if not doubts:
        return []
    queries = set(table.query_names)
    standing: dict[str, CellDoubt] = {}
    for doubt in doubts:
        if not queries.isdisjoint(doubt.columns) or (
            doubt.row is not None and doubt.row in table.source_names
        ):
            standing.setdefault(doubt.topic or doubt.text, doubt)
    return list(standing.values())


def _as_written(table: Table) -> WrittenTable:
    """A table that came from no file. Only its text is known as it was written."""

    def place(row: int, query: int) -> str:
        return f"row {brief(table.row_names[row])}"

    cells = table._cells
    spellings = [cell if isinstance(cell, str) else "" for cell in cells]
    return WrittenTable(
        table.codes, cells, spellings, table.row_names, table.query_names, place, from_file=False
    )


def _uncertain_thresholds(table: Table) -> list[str]:
    """Cells are independent in our model, but the thresholds of one measurement are not."""
    if not table._sets or not table._thresholds:
        return []
    seen: set[str] = set()
    for query in np.flatnonzero(table.codes.max(axis=0) >= len(table.values)).tolist():
        threshold = table._thresholds.get(table.query_names[query])
        if threshold is None:
            continue
        if threshold.column in seen:
            return [
                f"column {brief(threshold.column)} has thresholds and uncertain cells: such a cell answers each "
                "threshold anew, yes or no alike, as no one measurement would, so an average is only a guide; "
                f"fill those cells in, or leave the column out with {option('drop')}"
            ]
        seen.add(threshold.column)
    return []


def _joined_labels(table: Table) -> list[str]:
    labels = table._source_labels
    if labels is None or len(labels) == table.shape[0]:
        return []
    first_sources: dict[int, int] = {}
    pairs: dict[int, tuple[int, int]] = {}
    for source, row in enumerate(table.source_rows.tolist()):
        first = first_sources.setdefault(row, source)
        if labels[first] != labels[source]:
            pairs.setdefault(row, (first, source))
    if not pairs:
        return []
    one, other = next(iter(pairs.values()))
    more = f", as do {counted(len(pairs) - 1, 'more group')} of rows" if len(pairs) > 1 else ""
    return [
        f"rows {brief(table.source_names[one])} and {brief(table.source_names[other])} have equal cells and "
        f"different labels ({brief(labels[one])}, {brief(labels[other])}){more}; no query tells them apart, "
        "so their leaf names each label"
    ]


def check_goal(table: Table, goal: str) -> None:
    """Refuse a table that does not fit the goal, and log those of its warnings that are new."""
    origin = table._origin
    if goal == "max":
        other_goals = (
            f"use {option('goal', 'identify')}, which ends when the row is known, or {option('goal', 'guess')}, "
            "which also counts naming it as a query; or "
        )
        table._require_numbers("the goal max", other_goals)
    elif origin.names_question is not None:
        raise InputError(origin.names_question)
    logged = _logged.setdefault(origin.warnings, set(origin.warnings.always))
    for warning in table_warnings(table, goal):
        if warning not in logged:
            logged.add(warning)
            logging.getLogger("hdsolve").warning("%s", warning)
