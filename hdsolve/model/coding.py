"""Cells as small integer codes and a list of the values behind them.

Arrays are worked on in bands of rows, since NumPy widens every index to eight bytes.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hdsolve.model.errors import InputError
from hdsolve.model.exact import Value, brief, nearest_double, to_value
from hdsolve.model.limits import MAX_UNCERTAIN_RESPONSES, require_spellings

Codes = NDArray[Any]
# One response, or the two or more responses of an uncertain cell.
Cell = Value | frozenset[Value]

_BAND_CELLS = 2**18
_DENSE_RANGE = 2**16


def code_type(count: int) -> type[np.unsignedinteger[Any]]:
    """The smallest unsigned type that holds the codes 0 … count − 1."""
    if count <= 2**8:
        return np.uint8
    if count <= 2**16:
        return np.uint16
    return np.uint32


def responses_in(cell: Cell) -> Iterable[Value]:
    return cell if isinstance(cell, frozenset) else (cell,)


def bands(cells: Codes) -> Iterator[slice]:
    step = max(1, _BAND_CELLS // max(1, cells.shape[1]))
    return (slice(start, start + step) for start in range(0, len(cells), step))


def occurring(codes: Codes, count: int) -> NDArray[np.bool_]:
    """Which of the codes 0 … count − 1 occur."""
    found = np.zeros(count, bool)
    for band in bands(codes):
        found[codes[band].astype(np.intp)] = True
    return found


def first_cell(codes: Codes, flagged: NDArray[np.bool_]) -> tuple[int, int]:
    """The first cell, in reading order, whose code is flagged. There must be one."""
    band = next(band for band in bands(codes) if flagged[codes[band]].any())
    row, column = divmod(int(flagged[codes[band]].argmax()), codes.shape[1])
    return band.start + row, column


def _mapped(cells: Codes, count: int, code_of: Callable[[Codes], Codes]) -> Codes:
    codes = np.empty(cells.shape, code_type(count))
    for band in bands(cells):
        codes[band] = code_of(cells[band])
    return codes


class RankedCells(NamedTuple):
    """A code is an index into `values` or, less their number, into `sets`, which list indices into `values`."""

    codes: Codes
    values: tuple[Value, ...]
    sets: tuple[tuple[int, ...], ...]


def ranked(codes: Codes, cells: Sequence[Cell]) -> RankedCells:
    """The same cells, coded by their rank among those that occur: numbers ascending, then text, then sets."""
    used = {code: cells[code] for code in np.flatnonzero(occurring(codes, len(cells))).tolist()}
    used_sets = {code: cell for code, cell in used.items() if isinstance(cell, frozenset)}
    # A response that occurs only in sets has no code. It takes the spare one, past the last.
    coded_values = [(code, cell) for code, cell in used.items() if not isinstance(cell, frozenset)]
    coded_values += [(len(cells), value) for value in frozenset().union(*used_sets.values())]
    values: list[Value] = []
    ranks = np.zeros(len(cells) + 1, np.uint32)
    for code, value in sorted(coded_values, key=lambda pair: value_order(pair[1])):
        if not values or values[-1] != value:
            values.append(value)
        ranks[code] = len(values) - 1
    sets: list[tuple[int, ...]] = []
    if used_sets:
        places = {value: place for place, value in enumerate(values)}
        members = {code: tuple(sorted(places[value] for value in cell)) for code, cell in used_sets.items()}
        sets = sorted({each for each in members.values() if len(each) > 1})
        set_ranks = {each: rank for rank, each in enumerate(sets, len(values))}
        for code, each in members.items():
            ranks[code] = set_ranks.get(each, each[0])
    count = len(values) + len(sets)
    return RankedCells(_mapped(codes, count, ranks.astype(code_type(count)).take), tuple(values), tuple(sets))


def value_order(value: Value) -> tuple[bool, float, Value]:
    """Rounding keeps order, so the float settles most comparisons cheaply and the exact value the rest."""
    if isinstance(value, str):
        return True, 0.0, value
    return False, nearest_double(value), value


def merge_rows(codes: Codes) -> tuple[NDArray[np.int64], list[int]]:
    """For each row, the distinct row that it equals; and where each distinct row first stands."""
    by_hash: dict[int, int] = {}
    first: list[int] = []
    merged = np.empty(len(codes), np.int64)
    for index, row in enumerate(codes):
        content = row.tobytes()
        key = hash(content)
        found = by_hash.setdefault(key, len(first))
        while found < len(first) and codes[first[found]].tobytes() != content:
            key += 1  # Another row has this hash: linear probing.
            found = by_hash.setdefault(key, len(first))
        if found == len(first):
            first.append(index)
        merged[index] = found
    return merged, first


def code_array(cells: NDArray[Any], what: str = "the table") -> tuple[Codes, Sequence[Any]]:
    """The codes of a plain array of numbers or text, and its distinct items."""
    if cells.dtype.kind == "b":
        return cells.astype(np.uint8), [0, 1]
    if cells.dtype.kind in "iu":
        low = int(cells.min())
        high = int(cells.max())
        count = high - low + 1
        if count <= min(cells.size, _DENSE_RANGE) and high < 2**63:
            codes = _mapped(cells, count, lambda band: band.astype(np.int64) - low) if low else cells
            return codes, range(low, high + 1)
    # Merging only once as many items wait as are known keeps the sorting within O(n log n).
    items = cells[0, :0]
    waiting = []
    for band in bands(cells):
        waiting.append(np.unique(cells[band]))
        if sum(map(len, waiting)) >= len(items) or band.stop >= len(cells):
            items = np.unique(np.concatenate([items, *waiting]))
            waiting = []
            require_spellings(what, len(items))
    return _mapped(cells, len(items), items.searchsorted), list(items)


def code_cells(cells: Any) -> tuple[Codes, list[Cell]]:
    """The codes and values of an array, a data frame, a SymPy matrix or a list of rows."""
    if hasattr(cells, "iloc") and hasattr(cells, "columns"):
        cells = _frame_cells(cells)
    elif hasattr(cells, "toarray"):
        cells = cells.toarray()
    elif hasattr(cells, "iter_rows"):
        cells = cells.iter_rows()
    elif hasattr(cells, "tolist") and not isinstance(cells, np.ndarray):
        cells = cells.tolist()
    if np.ma.is_masked(cells):
        raise InputError("the array has masked cells; fill them first, with its method filled")
    if isinstance(cells, np.ndarray):
        if cells.ndim != 2 or not cells.size:
            raise InputError(
                f"the array has shape {cells.shape}; give one of rows by queries, with a cell at least"
            )
        if cells.dtype.kind in "biufU":
            return _values_of_array(np.asarray(cells))
    return _code_rows(cells)


def _frame_cells(frame: Any) -> Any:
    """A pandas frame as an array or a list of rows, in which every number keeps its column's precision."""
    types = set(frame.dtypes)
    if len(types) == 1 and isinstance(types.pop(), np.dtype):
        return frame.to_numpy()
    # Column by column, since one array for all would turn whole numbers, and float32 of any kind, into doubles.
    columns = [frame.iloc[:, i].to_numpy() for i in range(frame.shape[1])]
    if len({column.dtype for column in columns}) == 1:
        return np.column_stack(columns)
    return list(zip(*columns, strict=True))


def _values_of_array(cells: NDArray[Any]) -> tuple[Codes, list[Cell]]:
    codes, items = code_array(cells)
    values: list[Cell] = []
    for code, item in enumerate(items):
        try:
            values.append(_entry(item))
        except InputError as error:
            raise _cell_error(*first_cell(codes, np.arange(len(items)) == code), error) from None
    return codes, values


def _code_rows(rows: Any) -> tuple[Codes, list[Cell]]:
    known: dict[tuple[object, object], int] = {}  # By type too: 0.1 equals a Fraction that is not 1/10.
    values: list[Cell] = []
    lines: list[Codes] = []
    for row_index, row in enumerate(
        _items(rows, "the table", "rows (read_table reads a file, and family a family)")
    ):
        line = []
        for column, cell in enumerate(_items(row, f"row {row_index + 1}", "entries")):
            try:
                if isinstance(cell, Set):
                    cell = _uncertain_cell(cell)
                kind = _types(cell) if isinstance(cell, tuple) else type(cell)
                code = known.setdefault((kind, cell), len(values))
                if code == len(values):
                    values.append(cell if isinstance(cell, frozenset) else _entry(cell))
            except (InputError, TypeError) as error:
                fault = error if isinstance(error, InputError) else _not_single(cell)
                raise _cell_error(row_index, column, fault) from None
            line.append(code)
        if lines and len(line) != len(lines[0]):
            raise InputError(
                f"row {row_index + 1} has {len(line)} entries and row 1 has {len(lines[0])}; "
                "give rows of one length"
            )
        lines.append(np.array(line, code_type(len(values))))
    return np.array(lines), values


def _types(parts: tuple[object, ...]) -> tuple[object, ...]:
    return tuple([_types(part) if isinstance(part, tuple) else type(part) for part in parts])


def _items(given: Any, what: str, of: str) -> Iterable[Any]:
    if isinstance(given, str | bytes | Mapping | Set) or not isinstance(given, Iterable):
        raise InputError(f"{what} is {brief(given)}; give a list of {of}")
    return given


def _uncertain_cell(responses: Set[object]) -> frozenset[Value]:
    if not responses:
        raise InputError("the set of responses is empty")
    if len(responses) > MAX_UNCERTAIN_RESPONSES:
        raise InputError(
            f"a cell has {len(responses):,} responses, past the limit of {MAX_UNCERTAIN_RESPONSES}"
        )
    return frozenset(map(_entry, responses))


def _entry(cell: object) -> Value:
    value = to_value(cell)
    if not isinstance(value, Fraction) and not value:
        raise InputError("the cell is empty")
    return value


def _not_single(cell: object) -> str:
    hint = " (a tuple is one response, and a set lists the possible ones)" if isinstance(cell, list) else ""
    return f"{brief(cell)} is not a single value{hint}"


def _cell_error(row: int, column: int, fault: object) -> InputError:
    return InputError(f"row {row + 1}, column {column + 1}: {fault}; put a number or text in its place")


def transposed(codes: NDArray[Any]) -> NDArray[Any]:
    """A contiguous transpose. Bands that stay in the cache make it several times faster than NumPy's own."""
    result = np.empty(codes.shape[::-1], codes.dtype)
    for start in range(0, len(codes), 64):
        result[:, start : start + 64] = codes[start : start + 64].T
    return result
