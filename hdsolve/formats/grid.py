"""A file's cells as a rectangle of codes, before any is taken for a header, a name or a number."""

import unicodedata
from array import array
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hdsolve.formats.options import Options
from hdsolve.formats.spellings import spells_number
from hdsolve.formats.spreadsheet import as_written
from hdsolve.model.coding import Codes, first_cell
from hdsolve.model.errors import InputError
from hdsolve.model.exact import brief
from hdsolve.model.limits import MAX_SIDE, require_size, require_spellings

BLANK, NUMBER, TEXT = range(3)

# A line's number in the file, and its cells.
Record = tuple[int, list[str]]

_MAX_TITLE_LINES = 20
_LOOK_AHEAD = 100
_WIDE = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_INVISIBLE = str.maketrans("\n\u00a0\u2009\u202f", "    ", "\u200b\u200e\u200f\u2060\ufeff\x1a")


@dataclass(frozen=True)
class Grid:
    """Cell (r, c) is `spellings[codes[r, c]]`. It stood on line `lines[r]`, in column `columns[c]`."""

    name: str
    codes: Codes
    spellings: list[str]
    kinds: NDArray[np.uint8]
    lines: NDArray[Any]
    columns: NDArray[Any]
    delimiter: str | None = None
    is_transposed: bool = False
    is_plain: bool = False  # An array of numbers has no header or names unless the user says so.
    facts: list[str] = field(default_factory=list)

    def texts(self, codes: Codes) -> list[str]:
        return [self.spellings[code] for code in codes.tolist()]

    def place(self, row: int, column: int) -> str:
        line, position = self.lines[row], self.columns[column]
        if self.is_transposed:
            line, position = position, line
        return f"{self.name}, {'line' if self.delimiter else 'row'} {line}, column {position}"

    def place_of(self, flagged: NDArray[np.bool_] | int) -> str:
        """Where a code, or any of the flagged codes, first stands."""
        flags = flagged if isinstance(flagged, np.ndarray) else np.arange(len(self.spellings)) == flagged
        return self.place(*first_cell(self.codes, flags))

    def transposed(self) -> "Grid":
        return replace(self, codes=self.codes.T, lines=self.columns, columns=self.lines, is_transposed=True)

    def part(self, first_row: int, columns: list[int]) -> "Grid":
        """The cells from one row down, in some of the columns."""
        is_run = bool(columns) and columns == list(range(columns[0], columns[-1] + 1))
        picked = slice(columns[0], columns[-1] + 1) if is_run else columns
        codes = self.codes[int(first_row) :, picked]
        return replace(self, codes=codes, lines=self.lines[first_row:], columns=self.columns[picked])


def kinds_of(spellings: list[str]) -> NDArray[np.uint8]:
    return np.array([BLANK if not s else NUMBER if spells_number(s) else TEXT for s in spellings], np.uint8)


class _Codebook(dict[str, int]):
    """The code of each cell as it was typed. Only a cell not seen before costs more than a look-up."""

    def __init__(self) -> None:
        super().__init__({"": 0})
        self.cleaned = {"": 0}

    def __missing__(self, typed: str) -> int:
        code = self[typed] = self.cleaned.setdefault(cleaned(typed), len(self.cleaned))
        return code


def cleaned(typed: str) -> str:
    """A cell without the differences that nobody can see, and with wide digits as plain ones."""
    if not (typed.isascii() and typed.isprintable()):
        typed = unicodedata.normalize("NFC", typed.translate(_INVISIBLE)).strip()
        narrow = typed.translate(_WIDE)
        typed = narrow if spells_number(narrow) else typed
    return as_written(typed.strip())


@dataclass
class _Lines:
    """The lines that hold something, end to end. `widths` count trailing empty cells; `extents` do not."""

    name: str
    flat: Codes
    spellings: list[str]
    numbers: NDArray[Any]
    widths: NDArray[Any]
    extents: NDArray[Any]

    @cached_property
    def starts(self) -> NDArray[Any]:
        return np.concatenate(([0], np.cumsum(self.extents)))

    @cached_property
    def kinds(self) -> NDArray[np.uint8]:
        return kinds_of(self.spellings)

    def cells(self, start: int, count: int = 1) -> Codes:
        return self.flat[self.starts[start] : self.starts[min(start + count, len(self.extents))]]


def collect(name: str, records: Iterable[Record], options: Options, delimiter: str | None = None) -> Grid:
    """The grid of a file's records, without its title and its empty lines and columns.

    Lines must be of one length if they were parted by a `delimiter`.
    """
    lines = _encode(name, records, options.max_cells)
    skipped = _title_length(lines, headed=options.header is not False)
    extents, widths, numbers = lines.extents[skipped:], lines.widths[skipped:], lines.numbers[skipped:]
    width = int(extents.max())
    shifted = int(delimiter in (" ", "\t") and _lacks_corner(lines, skipped, width))
    if delimiter and (widths[shifted:] < width).any():
        raise _ragged(lines, skipped, delimiter)
    require_size(name, len(extents) - 1, width - 1, options.max_cells)
    codes = _rectangle(lines.cells(skipped, len(extents)), extents, width)
    if shifted:
        codes[0] = np.roll(codes[0], 1)
    title = [f"{skipped} title line{'s' * (skipped > 1)} passed over"] * (skipped > 0)
    grid = Grid(
        name, codes, lines.spellings, lines.kinds, numbers, np.arange(1, width + 1), delimiter, facts=title
    )
    return grid.part(0, np.flatnonzero(codes.any(axis=0)).tolist())


def _encode(name: str, records: Iterable[Record], max_cells: int) -> _Lines:
    book, flat, shapes = _Codebook(), array("H"), array("q")
    for number, cells in records:
        if number > 2 * MAX_SIDE + _MAX_TITLE_LINES or len(cells) > MAX_SIDE + 1:
            raise InputError(f"{name}, line {number} is past the limit of {MAX_SIDE:,} rows or columns")
        codes = list(map(book.__getitem__, cells))
        while codes and not codes[-1]:
            codes.pop()
        if codes:
            if flat.typecode == "H" and len(book.cleaned) > 2**16:
                flat = array("I", flat)
            flat.fromlist(codes)
            shapes.extend((number, len(cells), len(codes)))
            # The header and the names are not counted, so the limit means the same for every format.
            if len(flat) - len(shapes) // 3 - len(cells) > max(max_cells, MAX_SIDE):
                raise InputError(
                    f"{name} is past the limit of {max_cells:,} cells at line {number}; --max-cells raises it"
                )
            require_spellings(name, len(book) - 1)
    if not shapes:
        raise InputError(f"{name} is empty; a table needs at least one row and one query")
    return _Lines(name, np.asarray(flat), list(book.cleaned), *np.asarray(shapes).reshape(-1, 3).T)


def _rectangle(flat: Codes, extents: NDArray[Any], width: int) -> Codes:
    if len(flat) == len(extents) * width:
        return flat.reshape(-1, width)
    codes = np.zeros((len(extents), width), flat.dtype)
    codes[np.arange(width) < extents[:, None]] = flat
    return codes


def _commonest(numbers: NDArray[Any]) -> int:
    """The commonest number; of several, the one met first."""
    counts = np.bincount(numbers)
    return int(numbers[counts[numbers].argmax()])


def _title_length(lines: _Lines, headed: bool) -> int:
    """How many lines at the top are a title.

    A title is text that does not span the table. A row that lost some cells looks the same, so unless a line
    could be no such row, it is passed over only when a header follows.
    """
    spanning = lines.extents[lines.extents >= min(2, lines.extents[-1])]
    usual, count, sure, passed = _commonest(spanning[::-1]), 0, 0, 0
    last = lines.cells(len(lines.extents) - 1)
    named = lines.kinds[last[np.flatnonzero(last)[0]]] == TEXT
    while count < min(_MAX_TITLE_LINES, len(lines.extents) - 1) and lines.extents[count] != usual:
        filled = lines.cells(count)[lines.cells(count) > 0]
        if lines.kinds[filled[0]] != TEXT and len(filled) > 1:
            break
        recurs = np.isin(filled[1:], lines.cells(count + 2, _LOOK_AHEAD)).any()
        if recurs and 2 * len(filled) > usual and lines.extents[count] < usual <= lines.widths[count]:
            break  # A row whose last cells are empty.
        apart = lines.numbers[count + 1] > lines.numbers[count] + 1
        alone = len(filled) == 1 and lines.kinds[filled[0]] == TEXT and (apart or not named)
        sure += sure == count and (alone or lines.spellings[filled[0]].startswith("#"))
        count += 1
        passed = count if headed and _heads(lines, count) else passed
    return int(max(passed, sure))


def _heads(lines: _Lines, index: int) -> bool:
    """Whether a line is plainly a header: an empty corner, or words that the next lines do not use."""
    cells, below = lines.cells(index), lines.cells(index + 1, _LOOK_AHEAD)
    if not len(below) or len(cells) < 2:
        return False
    corner = np.flatnonzero(cells)[0] > np.flatnonzero(below)[0]
    words = cells[cells > 0][1:]
    return bool(
        corner or (len(words) and (lines.kinds[words] == TEXT).all() and not np.isin(words, below).any())
    )


def _lacks_corner(lines: _Lines, first: int, width: int) -> bool:
    """Whether the header has no cell over the row names, as R and printed data frames leave it."""
    if len(lines.widths) < first + 2 or lines.widths[first] != width - 1:
        return False
    names = lines.flat[lines.starts[first + 1 : -1]]
    spelled = [lines.spellings[code] for code in names.tolist()]
    counts = any(spelled == list(map(str, range(start, start + len(names)))) for start in (0, 1))
    named = counts or ((lines.kinds[names] == TEXT).all() and len(set(spelled)) == len(names))
    header = lines.cells(first)
    worded = (lines.kinds[header] == TEXT).all() and not np.isin(
        header, lines.cells(first + 1, _LOOK_AHEAD)
    ).any()
    return bool(named and worded)


def _ragged(lines: _Lines, first: int, delimiter: str) -> InputError:
    widths, extents = lines.widths[first:], lines.extents[first:]
    usual = _commonest(np.minimum(widths, extents.max()))
    odd = (widths < usual) | (extents > usual)
    row, model = first + int(odd.argmax()), first + int(odd.argmin())
    cells, width = lines.cells(row), int(lines.widths[row])
    if width < usual:
        fault = f"column {width + 1} is missing after {brief(lines.spellings[cells[-1]])}"
        way_out = "complete the line or delete it"
    else:
        extra = usual + int(np.flatnonzero(cells[usual:])[0])
        fault = f"column {extra + 1} holds the extra {brief(lines.spellings[cells[extra]])}"
        way_out = f"remove it, or quote a cell that holds {delimiter!r}"
    return InputError(
        f"{lines.name}, line {lines.numbers[row]} has {width} cell{'s' * (width > 1)} where line "
        f"{lines.numbers[model]} has {usual}: {fault}; {way_out}. "
        f"If {delimiter!r} is not what parts the cells, give --delimiter"
    )
