"""The table that the claims are about."""

import struct
from collections.abc import Sequence
from typing import Any

from hdsolve.certificates.source.errors import well_formed
from hdsolve.certificates.source.steps import StepReader
from hdsolve.certificates.source.values import array, rational, record, strings


class StatedTable:
    """Distinct rows by queries, read from the step `table` and one step `column` a query.

    The *entry* `columns[x][f]` is an index into the values: `numbers`, ascending, followed by `texts`.
    """

    def __init__(self, steps: StepReader) -> None:
        (header,) = steps.expect("table", 1)
        rows, queries, numbers, texts, labels = record(
            header, "rows", "queries", "numbers", "texts", "labels"
        )
        self.row_names = strings(rows)
        self.query_names = strings(queries)
        self.rows = len(rows)
        self.queries = len(queries)
        self.numbers = [rational(number) for number in array(numbers)]
        self.texts = strings(texts)
        self.labels = None if labels is None else strings(labels, self.rows)
        well_formed(self.rows and self.queries, "the table is empty")
        well_formed(self.numbers == sorted(set(self.numbers)), "the table's numbers do not ascend")
        well_formed(len(set(texts)) == len(texts), "the table repeats a text")

        self.columns = [self._read_column(*steps.expect("column", 1)) for _ in queries]
        distinct = {struct.pack(f"{self.queries}I", *row) for row in zip(*self.columns, strict=True)}
        well_formed(len(distinct) == self.rows, "the table repeats a row")

    def _read_column(self, digits: Any) -> Sequence[int]:
        """Each row's entry, from big-endian hexadecimal."""
        values = len(self.numbers) + len(self.texts)
        entry_bytes = _entry_bytes(values)
        fits = type(digits) is str and len(digits) == 2 * entry_bytes * self.rows
        well_formed(fits, "a column has the wrong length")
        packed = bytes.fromhex(digits)
        well_formed(len(packed) == entry_bytes * self.rows, "a column holds white space")
        column: Sequence[int] = packed
        if entry_bytes > 1:
            letter = "H" if entry_bytes == 2 else "I"
            column = struct.unpack(f">{self.rows}{letter}", packed)
        well_formed(max(column) < values, "a column names a value that the table lacks")
        return column


def _entry_bytes(values: int) -> int:
    if values <= 2**8:
        return 1
    if values <= 2**16:
        return 2
    return 4
