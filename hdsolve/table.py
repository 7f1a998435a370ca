"""A finite function class: distinct rows by queries, with exact entries."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hdsolve.errors import InputError
from hdsolve.exact import Value, to_value


def code_type(count: int) -> type[np.unsignedinteger[Any]]:
    """The smallest unsigned type that holds the codes 0 … count − 1."""
    return np.uint8 if count <= 2**8 else np.uint16 if count <= 2**16 else np.uint32


def locate(names: Sequence[str], wanted: str | int, what: str) -> int:
    """The index that `wanted` means: a name, else a position from 1. `@3` is always a position."""
    text = str(wanted)
    digits = text.removeprefix("@")
    is_position = digits.isascii() and digits.isdigit() and len(digits) < 19
    if text in names and not (is_position and text != digits):
        return names.index(text)
    if is_position and 1 <= int(digits) <= len(names):
        return int(digits) - 1
    shown = ", ".join(names[:6]) + (", …" if len(names) > 6 else "")
    raise InputError(
        f"there is no {what} {text!r}; give a name ({shown}) or a position from 1 to {len(names)}"
    )


class Table:
    """Rows by queries. Equal rows are merged; a merged row takes the first name.

    Attributes:
        codes: (rows, queries) indices into `values`.
        values: the distinct entries: numbers ascending, then text.
        row_names, query_names: one distinct name each.
        source_names: the names of the rows before merging.
        source_rows: for each row before merging, the row that it became.
        labels: each row's label, or None.
        legend: how players write a response, for the values that have such a spelling.
    """

    codes: NDArray[Any]
    values: tuple[Value, ...]
    row_names: tuple[str, ...]
    query_names: tuple[str, ...]
    source_names: tuple[str, ...]
    source_rows: NDArray[np.int64]
    labels: tuple[str, ...] | None
    legend: Mapping[Value, str]

    def __init__(
        self, cells: Any, *, rows: Iterable[object] | None = None, queries: Iterable[object] | None = None
    ) -> None:
        index: dict[Value, int] = {}
        codes = [[index.setdefault(to_value(cell), len(index)) for cell in row] for row in cells]
        self._fill(np.array(codes), list(index), rows, queries, {})

    @classmethod
    def from_function(
        cls, function: Callable[[Any, Any], object], rows: Iterable[object], queries: Iterable[object]
    ) -> "Table":
        """The table of `function(row, query)`."""
        rows, queries = list(rows), list(queries)
        return cls([[function(row, query) for query in queries] for row in rows], rows=rows, queries=queries)

    @classmethod
    def _from_codes(
        cls,
        codes: NDArray[Any],
        values: Sequence[Value],
        rows: Iterable[object] | None = None,
        queries: Iterable[object] | None = None,
        legend: Mapping[Value, str] | None = None,
    ) -> "Table":
        """The table whose entry (f, x) is `values[codes[f, x]]`."""
        table = cls.__new__(cls)
        table._fill(codes, values, rows, queries, legend or {})
        return table

    def _fill(
        self,
        codes: NDArray[Any],
        values: Sequence[Value],
        rows: Iterable[object] | None,
        queries: Iterable[object] | None,
        legend: Mapping[Value, str],
    ) -> None:
        if codes.ndim != 2 or not codes.size:
            raise InputError("a table needs at least one row and one query")
        used = np.zeros(len(values), bool)
        used[codes] = True
        self.values = tuple(
            sorted({values[i] for i in np.flatnonzero(used)}, key=lambda v: (type(v) is str, v))
        )
        rank = {value: i for i, value in enumerate(self.values)}
        codes = np.array([rank.get(value, 0) for value in values], code_type(len(rank)))[codes]
        seen: dict[bytes, int] = {}
        self.source_rows = np.array([seen.setdefault(row.tobytes(), len(seen)) for row in codes])
        first = np.unique(self.source_rows, return_index=True)[1]
        self.codes = np.ascontiguousarray(codes[first])
        self.source_names = _distinct_names(rows, len(codes), "f")
        self.row_names = tuple(self.source_names[i] for i in first)
        self.query_names = _distinct_names(queries, codes.shape[1], "x")
        self.labels = None
        self.legend = legend

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of distinct rows and of queries."""
        return len(self.row_names), len(self.query_names)

    def row(self, index: int) -> tuple[Value, ...]:
        """The entries of one row, counted from 0."""
        return tuple(self.values[code] for code in self.codes[index])

    def _row_index(self, wanted: str | int) -> int:
        """The row that a name, an alias or a position before merging means."""
        return int(self.source_rows[locate(self.source_names, wanted, "row")])

    def _require_numbers(self, job: str) -> None:
        """Refuse a table that holds text."""
        numbers = sum(not isinstance(value, str) for value in self.values)
        if numbers < len(self.values):
            row, query = np.argwhere(self.codes >= numbers)[0]
            raise InputError(
                f"row {self.row_names[row]!r}, column {self.query_names[query]!r} holds the text "
                f"{self.values[self.codes[row, query]]!r}, and {job} needs numbers; "
                "use --goal guess for a table of text, or --drop the column"
            )

    def _labelled(self, column: str | int) -> "Table":
        """This table with one column taken out of the queries to be the rows' labels."""
        at = locate(self.query_names, column, "column")
        codes = self.codes[self.source_rows]
        queries = self.query_names[:at] + self.query_names[at + 1 :]
        table = Table._from_codes(
            np.delete(codes, at, 1), self.values, self.source_names, queries, self.legend
        )
        labels: dict[int, str] = {}
        for name, row, code in zip(self.source_names, table.source_rows, codes[:, at], strict=True):
            label = str(self.values[code])
            if labels.setdefault(row, label) != label:
                raise InputError(
                    f"no query separates rows {table.row_names[row]!r} and {name!r}, but their labels differ "
                    f"({labels[row]!r} and {label!r}); remove one of them or add a query"
                )
        table.labels = tuple(labels.values())
        return table


def _distinct_names(given: Iterable[object] | None, count: int, prefix: str) -> tuple[str, ...]:
    if given is None:
        return tuple(f"{prefix}{i}" for i in range(1, count + 1))
    names = [str(name) for name in given]
    if len(names) != count:
        raise InputError(f"{len(names)} names were given where {count} are needed")
    taken, uses = set(names), dict.fromkeys(names, 0)
    for i, name in enumerate(names):
        uses[name] += 1
        if uses[name] > 1:
            while f"{name} ({uses[name]})" in taken:
                uses[name] += 1
            names[i] = f"{name} ({uses[name]})"
    return tuple(names)
