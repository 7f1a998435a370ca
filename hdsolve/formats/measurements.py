"""Replacing a column of measurements by the questions "at most t?", one between each two neighbouring values."""

from fractions import Fraction
from itertools import pairwise

import numpy as np

from hdsolve.formats.cells import CodedColumns
from hdsolve.formats.options import ReadOptions
from hdsolve.model.coding import Cell, Codes, code_type, responses_in
from hdsolve.model.errors import InputError, option
from hdsolve.model.exact import brief
from hdsolve.model.limits import MAX_THRESHOLDS, require_size
from hdsolve.model.thresholds import ABOVE, AT_MOST, Threshold

_ANSWERS: tuple[Cell, ...] = (AT_MOST, frozenset((AT_MOST, ABOVE)), ABOVE)


def with_thresholds(
    columns: CodedColumns, named: set[int], options: ReadOptions
) -> tuple[CodedColumns, list[Threshold | None]]:
    """The columns after those that are `named`, or all measured ones, are replaced; and each one's threshold."""
    if not named and not options.thresholds:
        return columns, [None] * len(columns.names)
    measured = _measured_columns(columns, named, options.thresholds)
    width = len(columns.names) + sum(len(numbers) - 2 for numbers in measured.values())
    require_size("with its thresholds, the table", len(columns.codes), width, options.max_cells)
    cells = [*columns.cells, *_ANSWERS]
    codes = np.empty((len(columns.codes), width), code_type(len(cells)))
    names: list[str] = []
    thresholds: list[Threshold | None] = []
    for at, name in enumerate(columns.names):
        if at not in measured:
            codes[:, len(names)] = columns.codes[:, at]
            names.append(name)
            thresholds.append(None)
            continue
        lowest, highest = _rank_ranges(columns, at, measured[at])
        for rank, (below, above) in enumerate(pairwise(measured[at])):
            # An index into _ANSWERS: how many ends of the cell's range lie above the threshold.
            answers = (lowest > rank).astype(np.int64) + (highest > rank)
            codes[:, len(names)] = len(columns.cells) + answers
            threshold = Threshold(name, (below + above) / 2)
            names.append(threshold.query_name)
            thresholds.append(threshold)
    return CodedColumns(codes, cells, names), thresholds


def _measured_columns(
    columns: CodedColumns, named: set[int], all_measured: bool
) -> dict[int, list[Fraction]]:
    """The different numbers, ascending, of each column that is to be replaced."""
    measured = {}
    made = 0
    for at in range(len(columns.names)) if all_measured else sorted(named):
        name = columns.names[at]
        present = np.unique(columns.codes[:, at]).tolist()
        values = {value for code in present for value in responses_in(columns.cells[code])}
        numbers = [value for value in values if not isinstance(value, str)]
        if at not in named and len(numbers) <= 2:
            continue
        if len(numbers) < len(values):
            text = min(value for value in values if isinstance(value, str))
            raise InputError(
                f"column {brief(name)} holds the text {brief(text)}, and a threshold needs numbers; correct "
                f"the cell, give {option('unknown', text[:40])} if it marks a missing value, or name the "
                f"measured columns with {option('threshold')}"
            )
        if len(numbers) < 2:
            continue  # There is nothing to part.
        made += len(numbers) - 1
        if made > MAX_THRESHOLDS:
            raise InputError(
                f"column {brief(name)} brings the thresholds to {made:,}, past the limit of {MAX_THRESHOLDS:,}; "
                f"merge close values with {option('round')} or {option('levels')}, or name fewer columns "
                f"with {option('threshold')}"
            )
        measured[at] = sorted(numbers)
    return measured


def _rank_ranges(columns: CodedColumns, at: int, numbers: list[Fraction]) -> tuple[Codes, Codes]:
    """For each row, the ranks of the least and of the largest number that its cell allows."""
    rank_of: dict[object, int] = {number: rank for rank, number in enumerate(numbers)}
    present, rows = np.unique(columns.codes[:, at], return_inverse=True)
    lowest = []
    highest = []
    for code in present.tolist():
        ranks = [rank_of[value] for value in responses_in(columns.cells[code])]
        lowest.append(min(ranks, default=0))  # An unknown cell lists none, and allows all.
        highest.append(max(ranks, default=len(numbers) - 1))
    return np.array(lowest)[rows], np.array(highest)[rows]
