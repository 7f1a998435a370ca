"""A finite function class: distinct rows by queries, with exact entries."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from os import PathLike
from types import MappingProxyType
from typing import Any, NoReturn

import numpy as np
from numpy.typing import DTypeLike, NDArray

from hdsolve.model.arrays import cell_array
from hdsolve.model.coding import Cell, code_array, code_cells, code_type, first_cell, merge_rows, ranked
from hdsolve.model.errors import InputError, option
from hdsolve.model.exact import Value, brief, spell
from hdsolve.model.frames import frame_of, table_of_frame
from hdsolve.model.names import counted, distinct_names, locate
from hdsolve.model.nouns import Nouns
from hdsolve.model.origin import TableOrigin
from hdsolve.model.preview import preview_html, preview_text
from hdsolve.model.selection import TableAxis, is_single, position_of, sources_of, split_key
from hdsolve.model.thresholds import Threshold

__all__ = ["Table", "code_type", "locate"]


class Table:
    """Rows by queries, immutable. Equal rows are merged; a merged row takes the first name.

    `cells` is a list of rows, an array, a data frame, a SymPy matrix or another table. An entry is a number, text
    that spells one, other text, or a tuple of these, which is held as text such as `(1, 2)`. A set lists the
    responses of an uncertain cell. `rows` and `queries` are names; a data frame brings its own.

    Rows that were merged count once: in `shape`, `len`, positions, iteration, `to_numpy` and `to_pandas`.

    `table[rows]` and `table[rows, queries]` take names, positions from 0, slices, lists and masks. They give a
    table, with its labels, costs and thresholds. One row or one query gives a tuple, and one of each gives the
    cell. A row brings along those that were merged into it, and what is picked twice counts once. A mask may also
    have an entry for each row before merging.

    Attributes:
        codes: (rows, queries) indices into `values`. An uncertain cell has a code past them, and `row` reads it.
        values: the distinct responses: numbers ascending, then text.
        row_names, query_names: one distinct name each.
        source_names: the names of the rows before merging.
        source_rows: for each row before merging, the row that it became.
        labels: each row's label, or None. Equal rows with different labels have them joined: "x or y".
        costs: each query's cost, if the table was read with them; else None.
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
        if isinstance(cells, Table):
            state = vars(cells._renamed(rows, queries))
        elif hasattr(cells, "columns"):
            state = vars(table_of_frame(type(self), cells, rows, queries))
        else:
            state = _state(*code_cells(cells), rows, queries)
        self.__setstate__(state)

    @classmethod
    def from_function(
        cls, function: Callable[[Any, Any], object], rows: Iterable[object], queries: Iterable[object]
    ) -> "Table":
        """The table of `function(row, query)`, which may return any entry. Each row and query is named by `str`."""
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

    def _renamed(self, rows: Iterable[object] | None, queries: Iterable[object] | None) -> "Table":
        """This table under other names. Those of the rows are before merging."""
        if rows is None and queries is None:
            return self
        renamed = Table._from_codes(
            self.codes[self.source_rows],
            self._cells,
            self.source_names if rows is None else rows,
            self.query_names if queries is None else queries,
            self._legend,
            self._source_labels,
            TableOrigin(nouns=self._nouns, is_literal=self._origin.is_literal),
        )
        new_names = dict(zip(self.query_names, renamed.query_names, strict=True))
        thresholds = {new_names[name]: threshold for name, threshold in self._thresholds.items()}
        return renamed._with_query_facts(self.costs, thresholds)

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
        return preview_text(self)

    def _repr_html_(self) -> str:
        return preview_html(self)

    def _size(self) -> str:
        rows, queries = self.shape
        return f"{counted(rows, 'row')} by {counted(queries, 'query', 'queries')}"

    def __len__(self) -> int:
        return len(self.row_names)

    # `for row in table` works through this method. There is no `__iter__`, on purpose: with one, a table would
    # pass for a list wherever an option takes names, weights or answers.
    def __getitem__(self, key: Any) -> Any:
        rows = TableAxis("row", self.row_names, self.source_names, self.source_rows)
        if is_single(key):
            return self.row(position_of(rows, key))
        queries = TableAxis("query", self.query_names, self.query_names, np.arange(self.shape[1]))
        row_key, query_key = split_key(key, rows, queries)
        if is_single(row_key):
            codes = self.codes[position_of(rows, row_key)]
            if is_single(query_key):
                return self._cell(int(codes[position_of(queries, query_key)]))
            return tuple(map(self._cell, codes[sources_of(queries, query_key)].tolist()))
        sources = sources_of(rows, row_key)
        if is_single(query_key):
            picked = list(dict.fromkeys(self.source_rows[sources].tolist()))
            return tuple(map(self._cell, self.codes[picked, position_of(queries, query_key)].tolist()))
        return self._selected(sources, sources_of(queries, query_key).tolist())

    def _selected(self, sources: NDArray[np.int64], queries: list[int]) -> "Table":
        """A part that the user picked. A prior or costs for the whole table still fit it by name."""
        kept_rows = {self.source_names[source] for source in sources}
        columns = [self._column_name(name) for name in self.query_names]
        kept_columns = {columns[query] for query in queries}
        left_rows = (name for name in self.source_names if name not in kept_rows)
        left_columns = (name for name in dict.fromkeys(columns) if name not in kept_columns)
        origin = replace(
            self._origin,
            first_text_place=None,
            names_question=self._origin.names_question if 0 in queries else None,
            other_rows=(*self._origin.other_rows, *left_rows),
            other_columns=(*self._origin.other_columns, *left_columns),
        )
        if origin.warnings.about_cells is None:
            # Doubts that are yet to be found are kept with this object, and the part's are not the whole table's.
            about_first_column = origin.warnings.about_telling_apart if 0 in queries else ()
            origin = replace(
                origin, warnings=replace(origin.warnings, about_telling_apart=about_first_column)
            )
        return self._part(sources, queries, origin)

    def _column_name(self, query: str) -> str:
        """The column that a query asks about."""
        return self._thresholds[query].column if query in self._thresholds else query

    def __contains__(self, name: object) -> bool:
        """Whether a row has this name, or these entries."""
        if isinstance(name, str):
            return name in self.source_names
        return any(self.row(row) == name for row in range(len(self)))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a Table holds codes and not entries, so its array is always a copy")
        return self.to_numpy(dtype)

    def to_numpy(self, dtype: DTypeLike | None = None) -> NDArray[Any]:
        """The entries as a new array of this table's `shape`, as `np.asarray(table)` gives them.

        By default nothing is lost. The type is `int64` for whole numbers, and `float64` if every entry is a decimal
        that a float spells in full, such as 0.1. Otherwise it is `object`, and holds `Fraction`s, text and
        `frozenset`s. `dtype=float` rounds to the nearest floats, and `dtype=object` always gives `Fraction`s.
        A type of whole numbers that cannot hold an entry is refused.
        """
        entries: NDArray[Any] = cell_array(self._cells, dtype)[self.codes]
        return entries

    def to_pandas(self, *, aliases: bool = False) -> Any:
        """A data frame with the rows' names as its index, a column for each query, and then one of any labels.

        Each column is typed as by `to_numpy`. Costs, thresholds and the legend are kept in the frame's `attrs`, so the
        solving functions take the frame, or a part of it, as they take the table. With `aliases`, the rows that were
        merged have lines of their own, and `Table(frame)` equals this table.
        """
        return frame_of(self, aliases)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the table in the format that the suffix names: .json, .csv, .tsv, .txt, .xlsx or .npy.

        Rows that were merged are all written. `.json` keeps everything, and `read_table` reads it back equal. The
        other formats refuse a table with uncertain cells, costs, thresholds, or text that spells a number. Text
        files and workbooks hold labels in a last column, which is read back with `label`. An array holds no names.
        """
        from hdsolve.formats.writing import save_table

        save_table(self, path)

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of distinct rows and of queries."""
        return len(self.row_names), len(self.query_names)

    @property
    def legend(self) -> Mapping[Value, str]:
        """How players write a response, such as `1B2W` for 12, for the values that have such a spelling."""
        return MappingProxyType(self._legend)

    @property
    def _nouns(self) -> Nouns:
        return self._origin.nouns

    @property
    def _label_column(self) -> str:
        """The title under which the labels stand beside the queries."""
        titles = [*self.query_names, self._nouns.label_title or "label"]
        return distinct_names(titles, len(titles), "x")[-1]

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
        if self.labels is not None and column == self._label_column:
            return self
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
