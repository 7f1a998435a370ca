"""What a tree finds for new rows."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from hdsolve.api.tables import read_family
from hdsolve.formats.notes import ReaderNotes
from hdsolve.formats.options import ReadOptions
from hdsolve.model.errors import InputError, option
from hdsolve.model.names import counted
from hdsolve.model.records import import_pandas
from hdsolve.runtime.files import PathLike, atomic_write
from hdsolve.trees.named.result import QueryTreeData
from hdsolve.trees.predicting.columns import WantedColumns
from hdsolve.trees.predicting.data import NewRows
from hdsolve.trees.predicting.eps_routing import route_eps_greedy
from hdsolve.trees.predicting.from_file import rows_of_file
from hdsolve.trees.predicting.from_python import rows_of_table, rows_of_values
from hdsolve.trees.predicting.labels import native_labels
from hdsolve.trees.predicting.result import PredictionData
from hdsolve.trees.predicting.routing import Router
from hdsolve.views.exports.predictions import predictions_form
from hdsolve.views.text.predictions import describe_predictions, preview

_ROWS_PRINTED = 60
READING_KEYWORDS = (
    "delimiter",
    "encoding",
    "decimal",
    "sheet",
    "header",
    "names",
    "transpose",
    "blank",
    "unknown",
    "either",
    "round",
    "max_cells",
)


class Predictions(PredictionData):
    """What `QueryTree.predict` returns: a sequence with one finding for each row, in the data's order.

    A row with no answer has None, and `reasons` says why. Labels that are all numbers, or all True and False, come
    as such; other findings are text. As with an array, `==` compares row by row.
    """

    def to_pandas(self) -> Any:
        """A data frame with the columns `found` and `reason`, and the data's own index or names."""
        found = np.asarray(self)
        columns = {"found": found, "reason": np.array(self.reasons, object)}
        return import_pandas().DataFrame(columns, index=self._names.index)

    def save(self, path: PathLike) -> None:
        """Write the form that the suffix names: .csv or .json."""
        text = predictions_form(path)(self)
        with atomic_write(path) as stream:
            stream.write(text.encode(errors="backslashreplace"))

    def __str__(self) -> str:
        return describe_predictions(self, most=_ROWS_PRINTED)

    def __repr__(self) -> str:
        return f"<Predictions for {preview(self)}>"


def predict(
    tree: QueryTreeData, data: Any, columns: Iterable[object] | None, reading: Mapping[str, Any]
) -> Predictions:
    notes = ReaderNotes()
    rows = _new_rows(data, WantedColumns(tree, columns, notes), reading, notes)
    endings = route_eps_greedy(tree, rows) if tree._is_eps_greedy else Router(tree, rows).run()
    native = native_labels(node.label for node in tree.nodes if node.label is not None)
    predictions = Predictions(endings, rows.names, native)
    unanswered = np.flatnonzero(~predictions.answered)
    if len(unanswered):
        reason = str(predictions._reason(unanswered[0]))
        others = f". In all, {len(unanswered)} of {counted(len(predictions), 'row')} have no answer"
        notes.warn(reason if len(unanswered) == 1 else reason + others)
    predictions._warnings = tuple(notes.warnings)
    return predictions


def _new_rows(data: Any, wanted: WantedColumns, reading: Mapping[str, Any], notes: ReaderNotes) -> NewRows:
    is_file = isinstance(data, str | os.PathLike)
    for keyword in reading:
        if keyword not in READING_KEYWORDS:
            raise InputError(f"predict takes no {keyword}; it takes columns, {', '.join(READING_KEYWORDS)}")
        if not is_file:
            raise InputError(f"{option(keyword)} says how to read a file, and the data is none; leave it out")
    if not is_file:
        return rows_of_values(data, wanted)
    options = ReadOptions(**reading)
    if (family := read_family(data, options)) is not None:
        return rows_of_table(family.table, wanted)
    return rows_of_file(data, wanted, options, notes)
