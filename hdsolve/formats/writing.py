"""Writing a table so that it reads back equal, with no options."""

import csv
import io
import logging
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
from hdsolve.model.exact import spell
from hdsolve.model.table import Table
from hdsolve.runtime.files import PathLike

Writer = Callable[[Table, BinaryIO], None]


def _require_entries_only(table: Table) -> None:
    """Only our JSON can say what else a table has without an option to read it by."""
    extras = {"uncertain cells": table._sets, "costs": table.costs, "thresholds": table._thresholds}
    held = [what for what, present in extras.items() if present]
    if held:
        raise InputError(
            f"the table has {' and '.join(held)}, which this format would lose; write .json instead"
        )


def write_delimited(table: Table, stream: BinaryIO, delimiter: str = ",") -> None:
    """The empty corner tells a reader that there are a header and names, even ones such as 1122."""
    _require_entries_only(table)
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
    write_workbook(table, stream)


def _write_bare_array(table: Table, stream: BinaryIO) -> None:
    _require_entries_only(table)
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
