"""New rows from Python's values: frames, arrays, lists, mappings and tables."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from typing import Any

import numpy as np

from hdsolve.model.errors import InputError, option
from hdsolve.model.exact import brief
from hdsolve.model.table import Table
from hdsolve.trees.predicting.columns import WantedColumns, new_rows
from hdsolve.trees.predicting.data import (
    DataCell,
    DataColumn,
    NewRows,
    RowNames,
    column_of_codes,
    column_of_values,
    table_cell,
)


def rows_of_values(data: Any, wanted: WantedColumns) -> NewRows:
    if isinstance(data, Table):
        return rows_of_table(data, wanted)
    if hasattr(data, "iloc") and hasattr(data, "columns"):
        return _of_frame(data, wanted)
    if hasattr(data, "get_columns"):  # Polars.
        return _of_mapping({column.name: column.to_numpy() for column in data.get_columns()}, wanted)
    if hasattr(data, "toarray"):  # A sparse matrix.
        return _of_array(data.toarray(), wanted)
    if hasattr(data, "items"):
        return _of_mapping(dict(data.items()), wanted)
    if isinstance(data, np.ndarray):
        return _of_array(data, wanted)
    if isinstance(data, bytes | Set) or not isinstance(data, Iterable):
        raise InputError(
            f"the data is {brief(data)}; give a data frame, an array, a list of rows, a mapping, a Table or a file"
        )
    rows = list(data)
    if not rows:
        return _named(RowNames(count=0), lambda _: [], wanted.located("the list", wanted.names))
    if all(hasattr(row, "items") for row in rows):
        return _of_records(rows, wanted)
    return _of_lists(rows, wanted)


def rows_of_table(table: Table, wanted: WantedColumns) -> NewRows:
    """The rows before merging, so that there is one for each row that the user gave."""
    wanted.refuse_order("the table")
    way_out = ""
    if table._thresholds:
        way_out = f"Read new rows without {option('threshold')}: the tree brings its own thresholds"

    def cell(code: int) -> DataCell:
        return table_cell(table._cell(code), table.legend)

    def column_at(at: int) -> DataColumn:
        return column_of_codes(table.codes[table.source_rows, at], cell)

    names = RowNames(count=len(table.source_names), index=list(table.source_names))
    return new_rows(names, wanted.located("the table", table.query_names, way_out), column_at)


def _named(names: RowNames, values_at: Callable[[int], Any], positions: dict[str, int]) -> NewRows:
    return new_rows(names, positions, lambda at: column_of_values(values_at(at)))


def _of_frame(frame: Any, wanted: WantedColumns) -> NewRows:
    source = "the data frame"
    titles: Sequence[str] = list(map(str, frame.columns))
    is_counted = titles == list(map(str, range(len(titles))))
    if is_counted and (wanted.users_order is not None or set(titles).isdisjoint(wanted.names)):
        titles = wanted.in_order(source, len(titles))
    else:
        wanted.refuse_order(source)
    names = RowNames(count=len(frame), index=frame.index)
    return _named(names, lambda at: _vector(frame.iloc[:, at]), wanted.located(source, titles))


def _vector(column: Any) -> Any:
    """A series as an array, in which each number keeps its precision."""
    if not hasattr(column, "iloc"):
        return column
    if column.dtype.kind in "iu" and column.hasnans:
        return column.to_numpy(object)
    return column.to_numpy()


def _of_array(array: Any, wanted: WantedColumns) -> NewRows:
    source = "the array"
    if array.dtype.names and array.ndim == 1:
        return _of_mapping({name: array[name] for name in array.dtype.names}, wanted)
    if array.ndim != 2:
        raise InputError(
            f"the array has shape {array.shape}; give one of rows by columns, such as array.reshape(1, -1) for one row"
        )
    if isinstance(array, np.matrix):
        array = np.asarray(array)
    positions = wanted.located(source, wanted.in_order(source, array.shape[1]))
    return _named(RowNames(count=len(array)), lambda at: array[:, at], positions)


def _of_mapping(mapping: Mapping[Any, Any], wanted: WantedColumns) -> NewRows:
    """Whole columns, or the cells of one row. A tuple is one response, and a set is one uncertain cell."""
    source = "the mapping"
    wanted.refuse_order(source)
    titles = list(map(str, mapping))
    columns = list(mapping.values())
    positions = wanted.located(source, titles)
    used = sorted(positions.values()) or range(len(columns))
    lengths = {at: len(columns[at]) if _is_column(columns[at]) else None for at in used}
    if len(set(lengths.values())) > 1:
        other = next(at for at in used if lengths[at] != lengths[used[0]])
        raise InputError(
            f"{brief(titles[used[0]])} and {brief(titles[other])} differ in length; "
            "give one cell for each name, or lists of one length"
        )
    count = next(iter(lengths.values()), None)
    if count is None:
        return _named(RowNames(count=1), lambda at: [columns[at]], positions)
    return _named(RowNames(count=count), lambda at: _vector(columns[at]), positions)


def _is_column(value: object) -> bool:
    return isinstance(value, list | range) or getattr(value, "ndim", 0) == 1


def _of_records(records: list[Any], wanted: WantedColumns) -> NewRows:
    source = "the list of mappings"
    wanted.refuse_order(source)
    keys = list(dict.fromkeys(key for record in records for key, _ in record.items()))
    positions = wanted.located(source, list(map(str, keys)))
    names = RowNames(count=len(records))
    return _named(names, lambda at: [record.get(keys[at]) for record in records], positions)


def _of_lists(rows: list[Any], wanted: WantedColumns) -> NewRows:
    source = "the list of rows"
    for index, row in enumerate(rows):
        if not isinstance(row, list | tuple | range) and not (isinstance(row, np.ndarray) and row.ndim == 1):
            raise InputError(
                f"the row at index {index} is {brief(row)}; give every row as a list, or every row as a mapping. "
                "A single row goes in a list of its own"
            )
        if len(row) != len(rows[0]):
            raise InputError(
                f"the row at index {index} has length {len(row)}, and the first has {len(rows[0])}; "
                "give rows of one length"
            )
    positions = wanted.located(source, wanted.in_order(source, len(rows[0])))
    return _named(RowNames(count=len(rows)), lambda at: [row[at] for row in rows], positions)
