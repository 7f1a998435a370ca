"""What gives the rewards: one row, every row in turn, or means that are no row of the class."""

import logging
from collections.abc import Iterable, Mapping, Sequence, Set
from fractions import Fraction
from typing import Any, NamedTuple, cast

import numpy as np

from hdsolve.bandits.model import LARGEST
from hdsolve.bandits.simulation.result import NearestRow
from hdsolve.model.errors import InputError, option
from hdsolve.model.exact import brief, spell, to_number, to_value
from hdsolve.model.names import listing
from hdsolve.model.table import Table

GivenTruth = str | int | Iterable[object] | Mapping[str, object] | None

_log = logging.getLogger("hdsolve")


class Truths(NamedTuple):
    """The rows to play against. Means that are no row have `means` and `nearest` instead."""

    name: str
    rows: Sequence[int]
    is_all: bool = False
    means: tuple[Fraction, ...] | None = None
    nearest: NearestRow | None = None


def one_row(table: Table, row: int) -> Truths:
    return Truths(table.row_names[row], (row,))


def read_truths(table: Table, noise: str, truth: GivenTruth) -> Truths:
    """What a user's `truth` means. A row's name wins, except that `@all` is always every row."""
    if truth is None:
        return one_row(table, table._row_index("@1"))
    text = str(truth)
    is_name = text in table.source_names
    if text == "@all" or (text == "all" and not is_name):
        return Truths("all", range(table.shape[0]), is_all=True)
    if text == "all":
        _log.info(f"The truth is the row named all; {option('truth', '@all')} plays every row.")
    if not is_name and isinstance(truth, str) and _lists_means(truth):
        return _of_means(table, noise, truth.split(","))
    if not is_name and isinstance(truth, Iterable) and not isinstance(truth, str):
        return _of_means(table, noise, _in_order(table, truth))
    return one_row(table, table._row_index(text))


def _lists_means(text: str) -> bool:
    """Whether it starts with a number and is no position. A mistyped name such as h(1,9) does not."""
    return not text.isdigit() and not isinstance(to_value(text.partition(",")[0]), str)


def _in_order(table: Table, given: Any) -> list[object]:
    """The means of a sequence, or of a mapping or a pandas Series by the arms' names."""
    if isinstance(given, Set | bytes) or getattr(given, "ndim", 1) != 1:
        raise InputError(
            f"{option('truth')} is {brief(given)}; give a row, or a list with a mean for each arm"
        )
    if not hasattr(given, "keys"):
        return list(given)
    by_name = {str(arm): mean for arm, mean in given.items()}
    arms = set(table.query_names)
    is_numbered_series = not isinstance(given, Mapping) and list(given.keys()) == list(range(len(given)))
    if is_numbered_series and by_name.keys() != arms:
        return list(given)
    for name in by_name:
        if name not in arms:
            raise InputError(
                f"{option('truth')} has a mean for {brief(name)}, which is no arm; "
                f"the arms are {listing(table.query_names)}"
            )
    for name in table.query_names:
        if name not in by_name:
            raise InputError(f"{option('truth')} has no mean for the arm {brief(name)}; give one for each")
    return [by_name[name] for name in table.query_names]


def _of_means(table: Table, noise: str, given: Sequence[object]) -> Truths:
    table._require_numbers("a bandit")
    arms = table.query_names
    if len(given) != len(arms):
        raise InputError(
            f"{option('truth')} names no row, and as a list of means its length is {len(given)}, "
            f"not {len(arms)}; give one mean for each arm ({listing(arms)})"
        )
    means = tuple(_mean(arm, mean, noise) for arm, mean in zip(arms, given, strict=True))
    row, distance = _nearest_row(table, means)
    if distance == 0:
        _log.info(f"These are the means of the row {table.row_names[row]}, so that row is the truth.")
        return one_row(table, row)
    nearest = NearestRow(table.row_names[row], distance)
    return Truths(",".join(map(spell, means)), (), means=means, nearest=nearest)


def _mean(arm: str, given: object, noise: str) -> Fraction:
    place = f"in {option('truth')}, the mean of the arm {brief(arm)}"
    mean = to_number(place, given)
    if noise == "bernoulli" and not 0 <= mean <= 1:
        raise InputError(f"{place} is {given!s:.40}, and Bernoulli rewards need means from 0 to 1")
    if abs(mean) > LARGEST:
        raise InputError(f"{place} is {given!s:.40}, and simulated means are limited to ±1e50")
    return mean


def _nearest_row(table: Table, means: tuple[Fraction, ...]) -> tuple[int, Fraction]:
    """The first row whose largest difference from the means is least, and that difference."""
    values = cast("tuple[Fraction, ...]", table.values)
    # Rounding moves a distance by far less than the slack, so floats shortlist every row that may be nearest.
    cells = np.array(values, np.float64)[table.codes]
    point = np.array(means, np.float64)
    rough = np.abs(cells - point).max(axis=1)
    slack = 1e-12 * (np.abs(cells).max() + np.abs(point).max()) + 1e-300
    distance, row = min(
        (max(abs(values[code] - mean) for code, mean in zip(table.codes[row], means, strict=True)), row)
        for row in np.flatnonzero(rough <= rough.min() + slack).tolist()
    )
    return row, distance
