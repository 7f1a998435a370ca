"""NumPy's .npy files. The header is checked before any data is read, and nothing is ever unpickled."""

import sys
import warnings
from math import prod
from typing import Any, BinaryIO

import numpy as np
from numpy.lib import format as npy_format
from numpy.typing import NDArray

from hdsolve.formats.grid import CellGrid, collect, kinds_of
from hdsolve.formats.notes import ReaderNotes
from hdsolve.formats.options import ReadOptions
from hdsolve.formats.source import Source
from hdsolve.model.coding import code_array
from hdsolve.model.errors import InputError
from hdsolve.model.exact import Value, as_double, brief
from hdsolve.model.limits import require_size
from hdsolve.model.table import Table


def read_array(source: Source, options: ReadOptions, notes: ReaderNotes, shares: bool) -> CellGrid:
    """The grid of an array of rows by queries. With `shares`, a vector is one column."""
    cells = _load(source, options.max_cells, shares)
    if cells.dtype.kind == "U":
        return collect(source.name, enumerate((row.tolist() for row in cells), 1), options, notes)
    codes, items = code_array(cells, source.name)
    nan_is_blank = options.blank is not None or "" in options.unknowns
    spellings = ["" if nan_is_blank and item != item else str(item) for item in items]
    rows, columns = cells.shape
    notes.facts.append("an array")
    return CellGrid(
        name=source.name,
        codes=codes,
        spellings=spellings,
        kinds=kinds_of(spellings),
        lines=np.arange(1, rows + 1),
        columns=np.arange(1, columns + 1),
        is_plain=True,
    )


def _load(source: Source, max_cells: int, shares: bool) -> NDArray[Any]:
    damaged = InputError(f"{source.name} is a damaged or truncated .npy file; save it again")
    try:
        with warnings.catch_warnings(action="ignore"):
            old = npy_format.read_magic(source.stream) == (1, 0)
            read_header = npy_format.read_array_header_1_0 if old else npy_format.read_array_header_2_0
            shape, by_column, kind = read_header(source.stream)
    except Exception:  # The header is Python source, and its parser fails in many ways.
        raise damaged from None
    if kind.kind not in "biufU" or not kind.itemsize:
        held = "Python objects, which are never unpickled" if kind.hasobject else f"items of type {kind}"
        raise InputError(f"{source.name} holds {held}; save an array of numbers or text")
    if shares and len(shape) == 1:
        shape = (*shape, 1)
    if len(shape) != 2 or min(shape) < 1:
        raise InputError(f"{source.name} has shape {brief(shape)}; save an array of rows by queries")
    require_size(source.name, shape[0], shape[1], max_cells)
    size = prod(shape) * kind.itemsize
    data = source.read(size + 1)
    if len(data) != size:
        raise damaged
    if kind.kind == "U":
        code_points = np.frombuffer(data, f"{kind.str[0]}u4")
        if code_points.max() > sys.maxunicode:
            raise damaged
    return np.frombuffer(data, kind).reshape(shape, order="F" if by_column else "C")


def write_array(table: Table, stream: BinaryIO) -> None:
    """Write the entries as whole numbers or as doubles, if those hold them exactly."""
    whole = [int(value) for value in table.values if not isinstance(value, str) and value.denominator == 1]
    if len(whole) == len(table.values) and -(2**63) <= whole[0] <= whole[-1] < 2**63:
        values = np.array(whole, np.min_scalar_type(-max(-whole[0], whole[-1] + 1)))
    else:
        values = np.array([_double(value) for value in table.values])
    np.save(stream, values[table.codes[table.source_rows]], allow_pickle=False)


def _double(value: Value) -> float:
    if (number := as_double(value)) is None:
        raise InputError(
            f"an array of doubles cannot hold {brief(str(value))} exactly; write .csv or .json instead"
        )
    return number
