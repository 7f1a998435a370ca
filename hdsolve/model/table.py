"""A finite function class: distinct rows by queries, with exact entries."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from html import escape
from types import MappingProxyType
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from hdsolve.model.coding import Cell, code_array, code_cells, code_type, first_cell, merge_rows, ranked
from hdsolve.model.errors import InputError, option
from hdsolve.model.exact import Value, brief, spell
from hdsolve.model.names import counted, distinct_names, locate
from hdsolve.model.nouns import Nouns
from hdsolve.model.origin import TableOrigin, TableWarnings
from hdsolve.model.thresholds import Threshold

__all__ = ["Table", "code_type", "locate"]

_PREVIEW = 10


class Table:
    """Rows by queries, immutable. Equal rows are merged; a merged row takes the first name.

    `cells` is a list of rows, an array, a data frame or a SymPy matrix. An entry is a number, text that
    spells one, or other text; a set lists the responses of an uncertain cell. `rows` and `queries` are
    names; a data frame brings its own.

    Attributes:
        codes: (rows, queries) indices into `values`. An uncertain cell has a code past them, and `row` reads it.
        values: the distinct responses: numbers ascending, then text.
        row_names, query_names: one distinct name each.
        source_names: the names of the rows before merging.
        source_rows: for each row before merging, the row that it became.
        labels: each row's label, or None. Equal rows with different labels have them joined: "x or y".
        costs: each query's cost, if the table was read with them; else None.
        legend: how players write a response, for the values that have such a spelling.
    """

    codes: NDArray[Any]
    values: tuple[Value, ...]
    row_names: tuple[str, ...]
    query_names: tuple[str, ...]
    source_names: tuple[str, ...]
    source_rows: NDArray[np.int64]
    labels: tuple[str, ...] | None
    costs: tuple[Fraction, ...] | None
    _sets: tuple[tuple[int, ...], ...]  # The responses of the codes past `values`, as indices into `values`.
    _source_labels: tuple[str, ...] | None
    _thresholds: dict[str, Threshold]  # By name, the queries that stand for a measured column.
    _legend: dict[Value, str]
    _origin: TableOrigin

    def __init__(
        self, cells: Any, *, rows: Iterable[object] | None = None, queries: Iterable[object] | None = None
    ) -> None:
        is_frame = hasattr(cells, "columns")
        if is_frame and rows is None:
            rows = _axis_names(getattr(cells, "index", None))
        if is_frame and queries is None:
            queries = _axis_names(cells.columns)
        codes, values = code_cells(cells)
        state = _state(codes, values, rows, queries)
        if is_frame and rows is None:
            state["_origin"] = _frame_origin(state["codes"], state["values"], state["query_names"])
        title = getattr(getattr(cells, "index", None), "name", None) if is_frame else None
        if isinstance(title, str):
            state["_origin"] = replace(state["_origin"], nouns=Nouns(row_title=title))
        self.__setstate__(state)

    @classmethod
    def from_function(
        cls, function: Callable[[Any, Any], object], rows: Iterable[object], queries: Iterable[object]
    ) -> "Table":
        """The table of `function(row, query)`."""
        if not (callable(function) and isinstance(rows, Iterable) and isinstance(queries, Iterable)):
            raise InputError(
                "from_function takes a function, then the rows and the queries, such as range(8)"
            )
        rows = list(rows)
        queries = list(queries)
        return cls(([function(row, query) for query in queries] for row in rows), rows=rows, queries=queries)

    @classmethod
    def _from_codes(
        cls,
        codes: NDArray[Any],
        values: Sequence[Cell],
        rows: Iterable[object] | None = None,
        queries: Iterable[object] | None = None,
        legend: Mapping[Value, str] | None = None,
        labels: Sequence[str] | None = None,
        origin: TableOrigin | None = None,
    ) -> "Table":
        """The table whose entry (f, x) is `values[codes[f, x]]`. `labels` are those before merging."""
        return cls._from_state(_state(codes, values, rows, queries, legend, labels, origin))

    @classmethod
    def _from_integers(
        cls,
        cells: NDArray[Any],
        rows: Iterable[object] | None = None,
        queries: Iterable[object] | None = None,
        unit: Fraction = Fraction(1),
        spelling: Callable[[Fraction], str] | None = None,
        origin: TableOrigin | None = None,
    ) -> "Table":
        """The table of `cells` × `unit`. `spelling` gives the legend."""
        codes, items = code_array(cells)
        state = _state(codes, [int(item) * unit for item in items], rows, queries, origin=origin)
        if spelling is not None:
            state["_legend"] = {value: spelling(value) for value in state["values"]}
        return cls._from_state(state)

    @classmethod
    def _from_state(cls, state: dict[str, Any]) -> "Table":
        table = cls.__new__(cls)
        table.__setstate__(state)
        return table

    def _with_origin(self, origin: TableOrigin) -> "Table":
        """An equal table, which shares this one's arrays."""
        return self._from_state({**vars(self), "_origin": origin})

    def _with_query_facts(
        self, costs: tuple[Fraction, ...] | None, thresholds: Mapping[str, Threshold]
    ) -> "Table":
        """This table with these costs, one a query, and these thresholds among its queries."""
        return self._from_state({**vars(self), "costs": costs, "_thresholds": dict(thresholds)})

    def _of_rows(self, rows: NDArray[np.int64]) -> "Table":
        """The table of some rows, ascending, and of those that were merged into them."""
        sources = np.flatnonzero(np.isin(self.source_rows, rows))
        return self._part(sources, range(self.shape[1]), self._origin)

    def _part(self, sources: NDArray[Any], queries: Sequence[int], origin: TableOrigin) -> "Table":
        """The table of some queries, and of some of the rows before merging."""
        rows = [self.source_names[source] for source in sources]
        labels = None if self._source_labels is None else [self._source_labels[source] for source in sources]
        names = [self.query_names[query] for query in queries]
        codes = self.codes[np.ix_(self.source_rows[sources], queries)]
        part = Table._from_codes(codes, self._cells, rows, names, self._legend, labels, origin)
        costs = None if self.costs is None else tuple(self.costs[query] for query in queries)
        thresholds = {name: self._thresholds[name] for name in names if name in self._thresholds}
        return part._with_query_facts(costs, thresholds)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.codes.flags.writeable = False
        self.source_rows.flags.writeable = False

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"a Table cannot be changed; make a new one instead of setting {name}")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"a Table cannot be changed; make a new one instead of deleting {name}")

    def __eq__(self, other: object) -> bool:
        """Equal in all but the legend, which is only a way of writing. Order counts."""
        if not isinstance(other, Table):
            return NotImplemented
        return (
            self._key() == other._key()
            and np.array_equal(self.source_rows, other.source_rows)
            and np.array_equal(self.codes, other.codes)
        )

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> tuple[object, ...]:
        names = (self.source_names, self.query_names, self.labels)
        return self.values, self._sets, names, self.costs, frozenset(self._thresholds.items())

    def __repr__(self) -> str:
        return f"<Table of {self._size()}>"

    def __str__(self) -> str:
        lines = [[cell if cell.isprintable() else ascii(cell) for cell in line] for line in self._preview()]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join([*("  ".join(map(str.rjust, line, widths)) for line in lines), self._size()])

    def _repr_html_(self) -> str:
        head, *body = ([escape(cell) for cell in line] for line in self._preview())
        lines = ["".join(f"<th>{cell}</th>" for cell in head)]
        lines += [f"<th>{name}</th>" + "".join(f"<td>{cell}</td>" for cell in cells) for name, *cells in body]
        rows = "".join(f"<tr>{line}</tr>" for line in lines)
        return f'<table class="tex2jax_ignore mathjax_ignore"><caption>{self._size()}</caption>{rows}</table>'

    def _size(self) -> str:
        rows, queries = self.shape
        return f"{counted(rows, 'row')} by {counted(queries, 'query', 'queries')}"

    def _preview(self) -> list[list[str]]:
        """The top left corner, under its names."""
        rows, queries = self.shape
        more = ["…"] if queries > _PREVIEW else []
        header = ["", *self.query_names[:_PREVIEW], *more]
        if self.labels is not None:
            header.append("label")
        lines = [header]
        for row, name in enumerate(self.row_names[:_PREVIEW]):
            shown = [self._spelling(code) for code in self.codes[row, :_PREVIEW].tolist()]
            line = [name, *shown, *more]
            if self.labels is not None:
                line.append(self.labels[row])
            lines.append(line)
        if rows > _PREVIEW:
            lines.append(["…"] * len(header))
        return [[cell if len(cell) <= 24 else cell[:23] + "…" for cell in line] for line in lines]

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of distinct rows and of queries."""
        return len(self.row_names), len(self.query_names)

    @property
    def legend(self) -> Mapping[Value, str]:
        return MappingProxyType(self._legend)

    @property
    def _nouns(self) -> Nouns:
        return self._origin.nouns

    @property
    def aliases(self) -> dict[str, tuple[str, ...]]:
        """For each row that others were merged into, their names."""
        others: dict[str, list[str]] = {}
        for name, row in zip(self.source_names, self.source_rows.tolist(), strict=True):
            if name != self.row_names[row]:
                others.setdefault(self.row_names[row], []).append(name)
        return {name: tuple(names) for name, names in others.items()}

    def row(self, index: int) -> tuple[Cell, ...]:
        """The entries of one row, counted from 0. An uncertain one is a frozenset of its responses."""
        return tuple(map(self._cell, self.codes[index].tolist()))

    def _cell(self, code: int) -> Cell:
        if code < len(self.values):
            return self.values[code]
        return frozenset(self.values[entry] for entry in self._responses_of(code))

    @property
    def _cells(self) -> list[Cell]:
        """The cell of each code, as `_from_codes` takes them."""
        return [self._cell(code) for code in range(len(self.values) + len(self._sets))]

    def _responses_of(self, code: int) -> tuple[int, ...]:
        """The responses that a cell allows, as indices into `values`."""
        if code < len(self.values):
            return (int(code),)
        return self._sets[int(code) - len(self.values)]

    def _spelling(self, code: int) -> str:
        """A cell as players write it."""
        values = (self.values[entry] for entry in self._responses_of(code))
        return " or ".join(self._legend.get(value) or spell(value) for value in values)

    def _row_index(self, wanted: str | int) -> int:
        """The row that a name, an alias or a position before merging means."""
        return int(self.source_rows[locate(self.source_names, wanted, "row")])

    def _require_numbers(self, job: str, other_way_out: str = "") -> None:
        """Refuse a table that holds text, or an uncertain cell."""
        if self._sets:
            row, query = first_cell(
                self.codes, np.arange(len(self.values) + len(self._sets)) >= len(self.values)
            )
            raise InputError(
                f"row {brief(self.row_names[row])}, column {brief(self.query_names[query])} is uncertain "
                f"({brief(self._spelling(self.codes[row, query]))}), and {job} needs one number in each cell; "
                f"{other_way_out}correct the cell, or leave the column out with {option('drop')}"
            )
        if not isinstance(self.values[-1], str):
            return
        is_text = np.array([isinstance(value, str) for value in self.values])
        row, query = first_cell(self.codes, is_text)
        place = self._origin.first_text_place
        if place is None:
            place = f"row {brief(self.row_names[row])}, column {brief(self.query_names[query])}"
        raise InputError(
            f"{place} holds the text {brief(self.values[self.codes[row, query]])}, and {job} needs numbers; "
            f"{other_way_out}correct the cell, or leave the column out with {option('drop')}"
        )

    def _labelled(self, column: str | int) -> "Table":
        """This table with one column taken out of the queries to be the rows' labels."""
        if self.labels is not None:
            raise InputError(f"the table has labels already; leave out the label {brief(column)}")
        at = locate(self.query_names, column, "column")
        codes = self.codes[self.source_rows]
        spelled = {
            code: self._spelling(code) if code >= len(self.values) else spell(self.values[code])
            for code in np.unique(codes[:, at]).tolist()
        }
        labels = [spelled[code] for code in codes[:, at].tolist()]
        queries = self.query_names[:at] + self.query_names[at + 1 :]
        others = (*self._origin.other_columns, self.query_names[at])
        nouns = self._nouns._replace(label_title=self.query_names[at])
        origin = replace(self._origin, nouns=nouns, first_text_place=None, other_columns=others)
        if at == 0:
            origin = replace(origin, names_question=None)  # The column in question is no query now.
        labelled = Table._from_codes(
            np.delete(codes, at, 1), self._cells, self.source_names, queries, self._legend, labels, origin
        )
        costs = None if self.costs is None else self.costs[:at] + self.costs[at + 1 :]
        return labelled._with_query_facts(costs, self._thresholds)


def _state(
    codes: NDArray[Any],
    values: Sequence[Cell],
    rows: Iterable[object] | None,
    queries: Iterable[object] | None,
    legend: Mapping[Value, str] | None = None,
    labels: Sequence[str] | None = None,
    origin: TableOrigin | None = None,
) -> dict[str, Any]:
    """The attributes of a table: its values ranked, its names made distinct, and its equal rows merged."""
    if codes.ndim != 2 or not codes.size:
        raise InputError("a table needs at least one row and one query")
    source_names = distinct_names(rows, len(codes), "f")
    query_names = distinct_names(queries, codes.shape[1], "x")
    codes, responses, sets = ranked(codes, values)
    source_rows, first = merge_rows(codes)
    row_names = tuple(source_names[source] for source in first)
    if legend:
        legend = {value: legend[value] for value in responses if value in legend}
    return {
        "codes": codes if len(first) == len(codes) else codes[first],
        "values": responses,
        "_sets": sets,
        "row_names": row_names,
        "query_names": query_names,
        "source_names": source_names,
        "source_rows": source_rows,
        "labels": None if labels is None else _merged_labels(labels, source_rows.tolist()),
        "_source_labels": None if labels is None else tuple(labels),
        "costs": None,
        "_thresholds": {},
        "_legend": legend or {},
        "_origin": origin or TableOrigin(),
    }


def _merged_labels(labels: Sequence[str], source_rows: list[int]) -> tuple[str, ...]:
    """One label for each distinct row. Rows that have the same labels have the same text, in whatever order."""
    merged: dict[int, set[str]] = {}
    for row, label in zip(source_rows, labels, strict=True):
        merged.setdefault(row, set()).add(label)
    return tuple(" or ".join(sorted(own)) for own in merged.values())


def _frame_origin(codes: NDArray[Any], values: Sequence[Value], query_names: Sequence[str]) -> TableOrigin:
    """The origin of a data frame with no index, whose first column may hold the rows' names."""
    distinct = np.unique(codes[:, 0])
    looks_like_names = (
        len(distinct) == len(codes) > 2
        and distinct[-1] < len(values)
        and isinstance(values[distinct[0]], str)
    )
    if not looks_like_names:
        return TableOrigin()
    warning = (
        f"column {brief(query_names[0])} has other text in every row, so that one query tells all rows apart; "
        "if it holds names, make it the data frame's index"
    )
    return TableOrigin(warnings=TableWarnings(about_telling_apart=(warning,)))


def _axis_names(axis: Any) -> Iterable[object] | None:
    """The names along a data frame's axis, unless they are only its default count from 0."""
    unnamed = type(axis).__name__ == "RangeIndex" and axis.name is None and (axis.start, axis.step) == (0, 1)
    return None if unnamed else axis
