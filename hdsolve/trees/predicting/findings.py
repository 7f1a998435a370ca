"""Where rows end up: with a finding, or with the cause of their having none."""

from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.exact import brief
from hdsolve.model.names import either
from hdsolve.trees.predicting.data import DataCell, Observation

_NOT_ENDED = -1


class Finding(NamedTuple):
    """The rows that remain, or the best query; or else a leaf's label."""

    names: tuple[str, ...] = ()
    label: str | None = None

    @property
    def text(self) -> str:
        return either(self.names) if self.label is None else self.label


class NoAnswer(NamedTuple):
    cause: str  # It goes on from the name of the row: "has no value for 'sap', which the tree asks".


Ending = Finding | NoAnswer

TREE_STOPS = NoAnswer("reaches a part of the tree that was not unfolded; `ask` can go on from there")


def no_number(column: str, seen: Observation) -> NoAnswer:
    if seen.is_missing:
        return no_value(column)
    return NoAnswer(f"gives {seen.shown} at {brief(column)}, and the tree needs a finite number there")


def no_value(column: str) -> NoAnswer:
    return NoAnswer(f"has no value for {brief(column)}, which the tree asks")


def uncertain_under_max(column: str, cell: DataCell) -> NoAnswer:
    shown = either([seen.shown for seen in cell])
    return NoAnswer(f"may give {shown} at {brief(column)}, and the goal max needs one number")


class Endings:
    """Row r ends with `distinct[codes[r]]`, once `close` has been called."""

    def __init__(self, count: int) -> None:
        self.codes = np.full(count, _NOT_ENDED, np.int64)
        self.distinct: list[Ending] = []
        self._several: dict[int, list[int]] = {}  # For a row that uncertain cells took several ways.

    def add(self, rows: Array, ending: Ending) -> None:
        if not len(rows):
            return
        code = len(self.distinct)
        self.distinct.append(ending)
        for row in rows[self.codes[rows] != _NOT_ENDED].tolist():
            self._several.setdefault(row, [int(self.codes[row])]).append(code)
        self.codes[rows] = code

    def replace(self, rows: Array, ending: Ending) -> None:
        """Change the ending of some rows, after `close`."""
        self.codes[rows] = len(self.distinct)
        self.distinct.append(ending)

    def close(self) -> "Endings":
        """Give each row that ended in several places one ending."""
        joined: dict[tuple[int, ...], int] = {}
        for row, listed in self._several.items():
            codes = tuple(listed)
            if codes not in joined:
                joined[codes] = len(self.distinct)
                self.distinct.append(_joined([self.distinct[code] for code in codes]))
            self.codes[row] = joined[codes]
        return self


def _joined(endings: list[Ending]) -> Ending:
    """All that a row may be, named as at a leaf that uncertain cells leave. One way off the tree spoils it."""
    findings = []
    for ending in endings:
        if isinstance(ending, NoAnswer):
            return ending
        findings.append(ending)
    labels = {finding.label for finding in findings if finding.label is not None}
    if len(labels) == 1:
        return findings[0]
    if labels:
        return Finding(label=" or ".join(sorted({each for label in labels for each in label.split(" or ")})))
    return Finding(tuple(dict.fromkeys(name for finding in findings for name in finding.names)))
