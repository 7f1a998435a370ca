"""How the rows of a class stand to one row f: competing, equivalent or docile."""

import logging
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import cast

import numpy as np

from hdsolve.lp.polling import Array
from hdsolve.model.errors import InputError
from hdsolve.model.table import Table

# A few dozen roundings of a double, relative to the size of the two means.
_ROUNDING = Fraction(1, 2**46)
_NAMED = 5


class Rivals:
    """The best arms of each row of a table of numbers, and the classes of rows that follow from them.

    Attributes:
        top: (rows,) the code of each row's maximum. Codes ascend with the values.
        best_arm: (rows,) each row's first best arm.
        tied: the rows with several best arms.
    """

    def __init__(self, table: Table) -> None:
        table._require_numbers("an allocation")
        self.table = table
        self.values = cast("tuple[Fraction, ...]", table.values)
        self.top: Array = table.codes.max(axis=1)
        self.best_arm: Array = table.codes.argmax(axis=1)
        self.tied = np.flatnonzero((table.codes == self.top[:, None]).sum(axis=1) > 1)

    def best_arms(self, row: int) -> Array:
        return np.flatnonzero(self.table.codes[row] == self.top[row])

    def gaps(self, row: int) -> tuple[Fraction, ...]:
        """Δ(f): what each arm loses against the best."""
        best = self.values[self.top[row]]
        return tuple(best - self.values[code] for code in self.table.codes[row])

    def competing(self, row: int) -> Array:
        """C(f): the rows that agree with f on all its best arms and have a larger maximum."""
        return np.flatnonzero(self._agreeing(row) & (self.top > self.top[row]))

    def equivalent(self, row: int) -> Array:
        """E(f): the rows that agree with f on all its best arms and have the same maximum. f is one."""
        return np.flatnonzero(self._agreeing(row) & (self.top == self.top[row]))

    def docile(self, row: int) -> Array:
        """D(f): the rows that a best arm of f tells from f."""
        return np.flatnonzero(~self._agreeing(row))

    def optimistic(self, row: int, other_best: bool) -> Array:
        """The rivals of ψ(f): O(f) without E(f), or without every row that shares f's best arm."""
        elsewhere = self.best_arm != self.best_arm[row]
        higher = self.top > self.top[row]
        return np.flatnonzero((self.top >= self.top[row]) & (elsewhere if other_best else elsewhere | higher))

    def docile_gap(self, row: int) -> Fraction | None:
        """σ·Λ_min: how close a docile row comes to f on its best arm. None without docile rows."""
        column, top = self.table.codes[:, self.best_arm[row]], self.top[row]
        below, above = column[column < top], column[column > top]
        nearest = ([below.max()] if len(below) else []) + ([above.min()] if len(above) else [])
        return min((abs(self.values[code] - self.values[top]) for code in nearest), default=None)

    def _agreeing(self, row: int) -> Array:
        agreeing: Array = (self.table.codes[:, self.best_arms(row)] == self.top[row]).all(axis=1)
        return agreeing

    @cached_property
    def ties(self) -> str | None:
        """A sentence that names the rows with tied best arms, if there are any."""
        if not len(self.tied):
            return None
        names = ", ".join(self.table.row_names[row] for row in self.tied[:_NAMED])
        count = "1 row has" if len(self.tied) == 1 else f"{len(self.tied)} rows have"
        return f"{count} tied best arms ({names}{', …' if len(self.tied) > _NAMED else ''})"

    def require_unique(self, job: str) -> None:
        if self.ties:
            raise InputError(
                f"{self.ties}, and {job} needs one best arm in every row; break the ties or remove those rows"
            )

    def warn_near_equal(self) -> None:
        """Warn of means on a best arm that differ only by rounding: c jumps when they become equal."""
        near = [abs(a - b) <= _ROUNDING * max(abs(a), abs(b)) for a, b in pairwise(self.values)]
        if not any(near):
            return
        clusters = np.cumsum([True, *(not close for close in near)])
        codes, names, found = self.table.codes, self.table.row_names, []
        for row in np.flatnonzero(np.bincount(clusters)[clusters[self.top]] > 1).tolist():
            for arm in self.best_arms(row):
                close = (clusters[codes[:, arm]] == clusters[self.top[row]]) & (
                    codes[:, arm] != self.top[row]
                )
                if close.any():
                    found.append((row, close.argmax(), arm))
                    break
        if found:
            row, other, arm = found[0]
            gap = abs(self.values[codes[other, arm]] - self.values[self.top[row]])
            more = f" (so it is with {len(found)} rows in all)" if len(found) > 1 else ""
            logging.getLogger("hdsolve").warning(
                f"on {self.table.query_names[arm]!r}, the best arm of row {names[row]!r}, row "
                f"{names[other]!r} differs from it by only {_scientific(gap)}, which float rounding would "
                f"explain{more}. They count as different, and c can jump when they are equal; if they are "
                "meant to be, use --round"
            )


def _scientific(number: Fraction) -> str:
    return f"{Decimal(number.numerator) / number.denominator:.1e}"
