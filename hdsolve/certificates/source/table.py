"""The table that the claims are about."""

import copy
import struct
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from hdsolve.certificates.source.errors import well_formed
from hdsolve.certificates.source.sets import gather
from hdsolve.certificates.source.steps import StepReader
from hdsolve.certificates.source.values import array, integer, integers, rational, record, strings


class StatedTable:
    """Distinct rows by queries, read from the step `table`, one step `column` a query, and the step `setting`.

    The *entry* `columns[x][f]` is an index into the values: `numbers`, ascending, followed by `texts`. An entry
    past them is an uncertain cell, and indexes `sets`, each of which lists two or more values.
    """

    # `hdsolve verify` reads a large table into a subclass, which names a subclass of `StatedGame` here, and a
    # function that makes a subclass of `StatedBandit`.
    game_class: Any = None
    new_bandit: Any = None

    def __init__(self, steps: StepReader, version: int) -> None:
        self.version = version
        (header,) = steps.expect("table", 1)
        names = ["rows", "queries", "numbers", "texts", "labels"]
        sets = []
        if version == 1:
            rows, queries, numbers, texts, labels = record(header, *names)
        else:
            rows, queries, numbers, texts, labels, sets = record(header, *names, "sets")
        self.row_names = strings(rows)
        self.query_names = strings(queries)
        self.rows = len(rows)
        self.queries = len(queries)
        self.numbers = [rational(number) for number in array(numbers)]
        self.texts = strings(texts)
        self.values = len(self.numbers) + len(self.texts)
        self.sets = [integers(members, self.values) for members in array(sets)]
        self.labels = None if labels is None else strings(labels, self.rows)
        well_formed(self.rows and self.queries, "the table is empty")
        well_formed(self.numbers == sorted(set(self.numbers)), "the table's numbers do not ascend")
        well_formed(len(set(texts)) == len(texts), "the table repeats a text")
        for members in self.sets:
            well_formed(
                len(members) > 1 and members == sorted(set(members)), "a set must list values, ascending"
            )
        well_formed(len(set(map(tuple, self.sets))) == len(self.sets), "the table repeats a set")

        self.columns = [self._read_column(*steps.expect("column", 1)) for _ in queries]
        well_formed(self._count_distinct_rows() == self.rows, "the table repeats a row")
        self.certain_cells = self._has_only_certain_cells()

        self.costs: list[Fraction] | None = None
        self.guess_cost = Fraction(1)
        self.given: dict[int, int] = {}
        if version > 1:
            self._read_setting(*steps.expect("setting", 1))

    def _count_distinct_rows(self) -> int:
        return len({struct.pack(f"{self.queries}I", *row) for row in zip(*self.columns, strict=True)})

    def _largest_entry(self, column: Sequence[int]) -> int:
        return max(column)

    def row_maxima(self) -> list[int]:
        return list(map(max, zip(*self.columns, strict=True)))

    def _has_only_certain_cells(self) -> bool:
        return not self.sets or all(self._largest_entry(column) < self.values for column in self.columns)

    def _read_setting(self, setting: Any) -> None:
        """["setting", {costs, guess_cost, given}]: what every claim of the file assumes."""
        costs, guess_cost, given = record(setting, "costs", "guess_cost", "given")
        if costs is not None:
            self.costs = [rational(cost) for cost in array(costs, self.queries)]
        self.guess_cost = rational(guess_cost)
        well_formed(min([self.guess_cost, *(self.costs or [])]) > 0, "a cost is not positive")
        for answer in array(given):
            query, entry = array(answer, 2)
            well_formed(integer(query, self.queries) not in self.given, "a query is given twice")
            self.given[query] = integer(entry, self.values)

    @property
    def is_priced(self) -> bool:
        return self.costs is not None or self.guess_cost != 1

    def allowed(self, entry: int) -> Sequence[int]:
        """The values that a cell allows, ascending."""
        return (entry,) if entry < self.values else self.sets[entry - self.values]

    def rows_left(self, maxima_finish: bool) -> list[int]:
        """The rows that allow every given answer and are not finished by one."""
        rows = list(range(self.rows))
        for query, entry in self.given.items():
            rows = [row for row in rows if entry in self.allowed(self.columns[query][row])]
        if maxima_finish and self.given:
            largest = max(self.given.values())
            rows = [row for row in rows if any(column[row] > largest for column in self.columns)]
        return rows

    def after_given(self, maxima_finish: bool) -> "StatedTable":
        """The table of the rows that are left, numbered anew in their order.

        The answer to a given query is fixed, so its column holds that answer alone. Rows may then be equal, but
        only if one of them had an uncertain cell, and `certain_cells` remembers that.
        """
        if not self.given:
            return self
        rows = self.rows_left(maxima_finish)
        well_formed(rows, "the given answers leave no row")
        left = copy.copy(self)
        left.given = {}
        left.rows = len(rows)
        left.row_names = [self.row_names[row] for row in rows]
        left.labels = None if self.labels is None else [self.labels[row] for row in rows]
        left.columns = [gather(column, rows) for column in self.columns]
        left.certain_cells = left._has_only_certain_cells()
        for query, entry in self.given.items():
            left.columns[query] = [entry] * len(rows)
        return left

    def _read_column(self, digits: Any) -> Sequence[int]:
        """Each row's entry, from big-endian hexadecimal."""
        values = self.values + len(self.sets)
        entry_bytes = _entry_bytes(values)
        fits = type(digits) is str and len(digits) == 2 * entry_bytes * self.rows
        well_formed(fits, "a column has the wrong length")
        packed = bytes.fromhex(digits)
        well_formed(len(packed) == entry_bytes * self.rows, "a column holds white space")
        column: Sequence[int] = packed
        if entry_bytes > 1:
            letter = "H" if entry_bytes == 2 else "I"
            column = struct.unpack(f">{self.rows}{letter}", packed)
        well_formed(self._largest_entry(column) < values, "a column names a value that the table lacks")
        return column


def _entry_bytes(values: int) -> int:
    if values <= 2**8:
        return 1
    if values <= 2**16:
        return 2
    return 4
