"""How the rows of a class stand to one row f: competing, equivalent or docile, in the terms of Jun and Zhang."""

from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, cast

import numpy as np

from hdsolve.lp.polling import Array, Stop, StoppedError, poll, polled
from hdsolve.model.errors import InputError, option, require_choice
from hdsolve.model.goal_checks import check_goal
from hdsolve.model.table import Table
from hdsolve.model.warnings import warn

# A few dozen roundings of a double, relative to the size of the two means.
_ROUNDING = Fraction(1, 2**46)
_NAMED = 5
TIE_RULES = ("first",)


def require_rewards(table: Table, job: str) -> None:
    """Refuse a table that is not one of mean rewards alone, and log its warnings."""
    table._require_numbers(job)
    if table.costs is not None:
        raise InputError(
            f"the table has costs for its queries, and {job} is not defined with them: a pull loses only its gap "
            f"to the best reward; delete the row of costs and leave out {option('cost_row')}, "
            "after subtracting each cost from its arm's rewards if it should count"
        )
    check_goal(table, "max")


class _AgreeingRows(NamedTuple):
    """The rows that agree with a row on all its best arms, or on the first if only that counts. Each ascends."""

    competing: Array
    as_high: Array
    equivalent: Array  # Where only first best arms count, those as high whose first is the same; else all.


class Rivals:
    """The best arms of each row of a table of numbers, and the classes of rows that follow from them.

    Attributes:
        top: (rows,) the code of each row's maximum. Codes ascend with the values.
        best_arm: (rows,) each row's first best arm.
        tied: the rows with several best arms.
        takes_first_best: whether a row's first best arm is its only one, and the others just have a gap of 0.
    """

    def __init__(self, table: Table, ties: str | None = None) -> None:
        require_rewards(table, "an allocation")
        if ties is not None:
            require_choice(option("ties"), ties, TIE_RULES)
        self.table = table
        self.values = cast("tuple[Fraction, ...]", table.values)
        self.top: Array = table.codes.max(axis=1)
        self.best_arm: Array = table.codes.argmax(axis=1)
        self.tied = np.flatnonzero((table.codes == self.top[:, None]).sum(axis=1) > 1)
        self.takes_first_best = ties == "first" and len(self.tied) > 0
        # Each of these takes a pass over the class, and rows with the same maximum and best arms share them.
        self._agreeing_rows: dict[tuple[int, bytes], _AgreeingRows] = {}
        self._docile_gaps: dict[tuple[int, int], Fraction | None] = {}

    def best_arms(self, row: int) -> Array:
        return np.flatnonzero(self.table.codes[row] == self.top[row])

    def gaps(self, row: int) -> tuple[Fraction, ...]:
        """Δ(f): what each arm loses against the best."""
        best = self.values[self.top[row]]
        return tuple(best - self.values[code] for code in self.table.codes[row])

    def competing(self, row: int) -> Array:
        """C(f): the rows that agree with f on all its best arms and have a larger maximum."""
        return self._agreeing(row).competing

    def equivalent(self, row: int) -> Array:
        """E(f): the rows that agree with f on all its best arms and have the same maximum. f is one."""
        return self._agreeing(row).equivalent

    def docile(self, row: int) -> Array:
        """D(f): the rows that a best arm of f tells from f."""
        return self.first_docile(row, len(self.top))

    def first_docile(self, row: int, limit: int) -> Array:
        """The first `limit` rows of D(f)."""
        competing, as_high, _ = self._agreeing(row)
        is_docile = np.ones(min(len(self.top), limit + len(competing) + len(as_high)), bool)
        is_docile[competing[competing < len(is_docile)]] = False
        is_docile[as_high[as_high < len(is_docile)]] = False
        return np.flatnonzero(is_docile)[:limit]

    def docile_count(self, row: int) -> int:
        competing, as_high, _ = self._agreeing(row)
        return len(self.top) - len(competing) - len(as_high)

    def with_other_best(self, row: int) -> Array:
        """The rivals of T*(f): the rows for which f's best arm is not a best arm."""
        return np.flatnonzero(self.table.codes[:, self.best_arm[row]] < self.top)

    def optimistic(self, row: int, other_best: bool) -> Array:
        """The rivals of ψ(f): O(f) without E(f), or without every row that shares f's best arm."""
        is_rival = (self.top >= self.top[row]) & (self.best_arm != self.best_arm[row])
        if not other_best:
            is_rival |= self.top > self.top[row]
        return np.flatnonzero(is_rival)

    def docile_gap(self, row: int) -> Fraction | None:
        """σ·Λ_min: how close a docile row comes to f on its best arm. None without docile rows."""
        arm = int(self.best_arm[row])
        top = int(self.top[row])
        if (arm, top) not in self._docile_gaps:
            column = self.table.codes[:, arm]
            gaps = []
            if len(below := column[column < top]):
                gaps.append(self.values[top] - self.values[below.max()])
            if len(above := column[column > top]):
                gaps.append(self.values[above.min()] - self.values[top])
            self._docile_gaps[arm, top] = min(gaps, default=None)
        return self._docile_gaps[arm, top]

    def _agreeing(self, row: int) -> _AgreeingRows:
        top = int(self.top[row])
        arms = self.best_arms(row)
        if self.takes_first_best:
            arms = arms[:1]
        key = (top, arms.tobytes())
        if key not in self._agreeing_rows:
            codes = self.table.codes
            rows = np.flatnonzero(codes[:, arms[0]] == top).astype(np.int32)
            rows = rows[(codes[rows[:, None], arms[1:]] == top).all(axis=1)]
            is_higher = self.top[rows] > top
            as_high = rows[~is_higher]
            equivalent = as_high[self.best_arm[as_high] == arms[0]] if self.takes_first_best else as_high
            self._agreeing_rows[key] = _AgreeingRows(rows[is_higher], as_high, equivalent)
        return self._agreeing_rows[key]

    @cached_property
    def ties(self) -> str | None:
        """A sentence that names the rows with tied best arms, if there are any and no rule for them."""
        if self.takes_first_best or not len(self.tied):
            return None
        names = ", ".join(self.table.row_names[row] for row in self.tied[:_NAMED])
        count = "1 row has" if len(self.tied) == 1 else f"{len(self.tied)} rows have"
        if len(self.tied) > _NAMED:
            names += ", …"
        return f"{count} tied best arms ({names})"

    def require_unique(self, job: str) -> None:
        if self.ties:
            raise InputError(
                f"{self.ties}, and {job} needs one best arm in every row; "
                f"add {option('ties', 'first')} to take each row's first"
            )

    def warn_near_equal(self, stop: Stop | None = None) -> None:
        """Warn of means on a best arm that differ only by rounding: c jumps when they become equal."""
        found = []
        with suppress(StoppedError):
            found = self._near_equal(stop)
        if not found:
            return
        row, other, arm = found[0]
        names = self.table.row_names
        gap = abs(self.values[self.table.codes[other, arm]] - self.values[self.top[row]])
        more = f" (so it is with {len(found)} rows in all)" if len(found) > 1 else ""
        warn(
            f"on {self.table.query_names[arm]!r}, the best arm of row {names[row]!r}, row "
            f"{names[other]!r} differs from it by only {_scientific(gap)}, which float rounding would "
            f"explain{more}. They count as different, and c can jump when they are equal; if they are "
            f"meant to be, use {option('round')}"
        )

    def _near_equal(self, stop: Stop | None) -> list[tuple[int, int, int]]:
        """(row, other row, arm) for each row that another nearly equals on a best arm."""
        is_apart = [
            abs(a - b) > _ROUNDING * max(abs(a), abs(b)) for a, b in polled(pairwise(self.values), stop)
        ]
        if all(is_apart):
            return []
        # Values that are linked by near-equal neighbours form a cluster.
        clusters = np.cumsum([True, *is_apart])
        has_neighbours = np.bincount(clusters)[clusters[self.top]] > 1
        found = []
        for row in np.flatnonzero(has_neighbours).tolist():
            top = self.top[row]
            for arm in self.best_arms(row).tolist():
                poll(stop)
                column = self.table.codes[:, arm]
                is_near = (clusters[column] == clusters[top]) & (column != top)
                if is_near.any():
                    found.append((row, int(is_near.argmax()), arm))
                    break
        return found


def _scientific(number: Fraction) -> str:
    return f"{Decimal(number.numerator) / number.denominator:.1e}"
