"""A tree's findings for new rows, as CSV or JSON."""

import csv
import io
import json
from collections.abc import Callable
from pathlib import Path

from hdsolve.formats.spreadsheet import as_text
from hdsolve.model.errors import InputError
from hdsolve.runtime.files import PathLike
from hdsolve.trees.predicting.result import PredictionData


def _as_csv(predictions: PredictionData) -> str:
    names = predictions._names
    columns = ["found", "reason"]
    if names.index is not None:
        columns.insert(0, "name")
    if names.lines is not None:
        columns.insert(0, "line")
    text = io.StringIO()
    # The writer quotes a cell with a carriage return only if its lines end in one.
    writer = csv.writer(text)
    writer.writerow(columns)
    for row in predictions._records():
        writer.writerow(as_text(str(row[column] or "")) for column in columns)
    return text.getvalue()


def _as_json(predictions: PredictionData) -> str:
    return json.dumps(predictions.to_json()) + "\n"


def predictions_form(path: PathLike) -> Callable[[PredictionData], str]:
    """The form that a file's suffix names."""
    form = {".csv": _as_csv, ".json": _as_json}.get(Path(path).suffix.lower())
    if form is None:
        raise InputError(f"cannot tell the format of {path}; end its name in .csv or .json")
    return form
