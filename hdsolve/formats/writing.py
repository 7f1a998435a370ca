"""Writing a table so that it reads back equal, with no options."""

import csv
import io
import logging
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np

from hdsolve.formats.npy import write_array
from hdsolve.formats.spreadsheet import as_text
from hdsolve.formats.stored import write_stored
from hdsolve.formats.workbook import write_workbook
from hdsolve.model.errors import InputError
from hdsolve.model.exact import brief, is_number, spell
from hdsolve.model.table import Table, code_type
from hdsolve.runtime.files import PathLike, atomic_write

Writer = Callable[[Table, BinaryIO], None]


def _require_entries_only(table: Table) -> None:
    """Only our JSON can say what else a table has without an option to read it by."""
    extras = {
        "uncertain cells": table._sets,
        "costs": table.costs,
        "thresholds": table._thresholds,
        "text that spells a number": any(
            isinstance(value, str) and is_number(value) for value in table.values
        ),
    }
    held = [what for what, present in extras.items() if present]
    if held:
        raise InputError(
            f"the table has {' and '.join(held)}, which this format would lose; write .json instead"
        )


def _with_label_column(table: Table) -> Table:
    """The table with its labels, if it has any, as one more column."""
    if table._source_labels is None:
        return table
    labels, label_codes = np.unique(np.array(table._source_labels, object), return_inverse=True)
    cells = [*table.values, *labels]
    codes = np.empty((len(table.source_names), table.shape[1] + 1), code_type(len(cells)))
    codes[:, :-1] = table.codes[table.source_rows]
    codes[:, -1] = label_codes + len(table.values)
    queries = [*table.query_names, table._label_column]
    return Table._from_codes(codes, cells, table.source_names, queries)


def write_delimited(table: Table, stream: BinaryIO, delimiter: str = ",") -> None:
    """The empty corner tells a reader that there are a header and names, even ones such as 1122."""
    _require_entries_only(table)
    table = _with_label_column(table)
    spelled = np.array([as_text(spell(value)) for value in table.values], object)

    def write(cells: list[str]) -> None:
        line = io.StringIO()
        csv.writer(line, delimiter=delimiter, lineterminator="\n").writerow(cells)
        stream.write(line.getvalue().encode(errors="replace"))

    write(["", *map(as_text, table.query_names)])
    for name, row in zip(table.source_names, table.source_rows, strict=True):
        write([as_text(name), *spelled[table.codes[row]].tolist()])


def _write_sheet(table: Table, stream: BinaryIO) -> None:
    _require_entries_only(table)
    write_workbook(_with_label_column(table), stream)


def _write_bare_array(table: Table, stream: BinaryIO) -> None:
    _require_entries_only(table)
    if table.labels is not None:
        raise InputError("the table has labels, which an array would lose; write .csv or .json instead")
    write_array(table, stream)
    logging.getLogger("hdsolve").info(
        "An array keeps the entries only; the other formats keep the names too."
    )


_WRITERS: dict[str, Writer] = {
    ".csv": write_delimited,
    ".tsv": partial(write_delimited, delimiter="\t"),
    ".txt": partial(write_delimited, delimiter="\t"),
    ".xlsx": _write_sheet,
    ".npy": _write_bare_array,
    ".json": write_stored,
}


def writer_for(path: PathLike) -> Writer:
    """The writer that a file's suffix asks for."""
    if (writer := _WRITERS.get(Path(path).suffix.lower())) is None:
        raise InputError(f"cannot tell the format of {path}; end its name in one of {', '.join(_WRITERS)}")
    return writer


def save_table(table: Table, path: PathLike) -> None:
    """Write the file that `Table.save` describes."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"the table is to go to {brief(path)}; give a file's name, such as table.json")
    write = writer_for(path)
    with atomic_write(path) as stream:
        write(table, stream)
