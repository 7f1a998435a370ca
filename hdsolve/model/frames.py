"""A table as a data frame, and what a data frame says of a table beyond its cells.

What a frame has no place for is kept in `frame.attrs["hdsolve"]`, as plain JSON values, by the columns' names.
pandas hands that on to the frames that are selected from it.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from hdsolve.model.arrays import cell_array
from hdsolve.model.coding import code_cells, responses_in
from hdsolve.model.errors import InputError
from hdsolve.model.exact import Value, brief, spell, to_number, to_value
from hdsolve.model.names import listing
from hdsolve.model.nouns import Nouns
from hdsolve.model.origin import TableOrigin, TableWarnings
from hdsolve.model.records import import_pandas
from hdsolve.model.thresholds import ABOVE, AT_MOST, Threshold

if TYPE_CHECKING:
    from hdsolve.model.table import Table

_KEY = "hdsolve"


def frame_of(table: "Table", aliases: bool) -> Any:
    """The frame that `Table.to_pandas` describes."""
    pandas = import_pandas()
    codes = table.codes[table.source_rows] if aliases else table.codes
    index = pandas.Index(table.source_names if aliases else table.row_names, name=table._nouns.row_title)
    cells = table._cells
    items = cell_array(cells)
    if items.dtype == np.int64:
        frame = pandas.DataFrame(items[codes], index=index, columns=table.query_names, copy=False)
    else:
        columns = {}
        for name, column in zip(table.query_names, codes.T, strict=True):
            present, places = np.unique(column, return_inverse=True)
            own = cell_array([cells[code] for code in present.tolist()])
            columns[name] = pandas.Series(own[places], index=index, dtype=own.dtype)
        frame = pandas.DataFrame(columns)
    facts = _facts_of(table)
    labels = table._source_labels if aliases else table.labels
    if labels is not None:
        facts["label"] = table._label_column
        frame = pandas.concat([frame, pandas.Series(labels, index=index, name=facts["label"])], axis=1)
    if facts:
        frame.attrs[_KEY] = facts
    return frame


def _facts_of(table: "Table") -> dict[str, Any]:
    facts = {
        "costs": {name: str(cost) for name, cost in zip(table.query_names, table.costs or (), strict=False)},
        "thresholds": {name: [each.column, str(each.value)] for name, each in table._thresholds.items()},
        "legend": {str(value): text for value, text in table.legend.items()},
        "literal": table._origin.is_literal,
    }
    return {name: fact for name, fact in facts.items() if fact}


def table_of_frame(
    kind: type["Table"], frame: Any, rows: Iterable[object] | None, queries: Iterable[object] | None
) -> "Table":
    """The table of a data frame of any library. `rows` and `queries` replace the frame's own names."""
    facts = getattr(frame, "attrs", {}).get(_KEY, {})
    if facts:
        # pandas copies all of `attrs` with each column that is read.
        frame = frame.copy(deep=False)
        frame.attrs = {}
    index = getattr(frame, "index", None)
    title = getattr(index, "name", None)
    nouns = Nouns(row_title=title if isinstance(title, str) else None)
    labels = None
    if "label" in facts and facts["label"] in frame.columns:
        nouns = nouns._replace(label_title=facts["label"])
        labels = _labels(frame[facts["label"]])
        frame = frame.drop(columns=facts["label"])
    if rows is None:
        rows = _axis_names(index)
    if queries is None:
        queries = _axis_names(frame.columns)
    codes, cells = code_cells(frame)
    legend = {to_value(value): text for value, text in facts.get("legend", {}).items()}
    origin = TableOrigin(nouns=nouns, is_literal=facts.get("literal", False))
    table = kind._from_codes(codes, cells, rows, queries, legend, labels, origin)
    if rows is None:
        warnings = _names_warning(table.codes, table.values, table.query_names)
        table = table._with_origin(replace(origin, warnings=warnings))
    columns = list(map(str, frame.columns))
    costs = _costs(facts["costs"], columns) if "costs" in facts else None
    return table._with_query_facts(costs, _thresholds(facts.get("thresholds", {}), columns, table))


def _labels(column: Any) -> list[str]:
    labels = []
    for name, label in column.items():
        try:
            labels.append(label if isinstance(label, str) else spell(to_value(label)))
        except InputError as error:
            raise InputError(f"the label of row {brief(name)}: {error}; give every row a label") from None
    return labels


def _costs(by_name: Mapping[str, object], columns: list[str]) -> tuple[Fraction, ...]:
    place = f"frame.attrs[{_KEY!r}]['costs']"
    missing = [name for name in columns if name not in by_name]
    if missing:
        raise InputError(
            f"the data frame carries costs, but none for {listing(missing)}; add them to {place}, or delete it"
        )
    costs = tuple(to_number(f"the cost of {brief(name)} in {place}", by_name[name]) for name in columns)
    if min(costs) <= 0:
        raise InputError(f"one of {place} is {spell(min(costs))}; give a number above 0")
    return costs


def _thresholds(by_name: Mapping[str, Any], columns: list[str], table: "Table") -> dict[str, Threshold]:
    """A column that has been given other responses since is a plain query."""
    thresholds = {}
    for query, name in enumerate(columns):
        if name not in by_name:
            continue
        cells = map(table._cell, np.unique(table.codes[:, query]).tolist())
        if all(response in (AT_MOST, ABOVE) for cell in cells for response in responses_in(cell)):
            measured, value = by_name[name]
            threshold = Threshold(measured, to_number(f"the threshold of {brief(name)}", value))
            thresholds[table.query_names[query]] = threshold
    return thresholds


def _names_warning(codes: NDArray[Any], values: Sequence[Value], query_names: Sequence[str]) -> TableWarnings:
    """For a data frame with no index, whose first column may hold the rows' names."""
    distinct = np.unique(codes[:, 0])
    looks_like_names = (
        len(distinct) == len(codes) > 2
        and distinct[-1] < len(values)
        and isinstance(values[distinct[0]], str)
    )
    if not looks_like_names:
        return TableWarnings()
    warning = (
        f"column {brief(query_names[0])} has other text in every row, so that one query tells all rows apart; "
        "if it holds names, make it the data frame's index"
    )
    return TableWarnings(about_telling_apart=(warning,))


def _axis_names(axis: Any) -> Iterable[object] | None:
    """The names along a data frame's axis, unless they are only its default count from 0."""
    unnamed = type(axis).__name__ == "RangeIndex" and axis.name is None and (axis.start, axis.step) == (0, 1)
    return None if unnamed else axis
