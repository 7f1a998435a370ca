"""A file's cells as a rectangle of codes, before any is taken for a header, a name or a number."""

import unicodedata
from array import array
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hdsolve.formats.notes import ReaderNotes
from hdsolve.formats.options import ReadOptions
from hdsolve.formats.spellings import spells_number
from hdsolve.formats.spreadsheet import as_written
from hdsolve.model.coding import Codes, first_cell
from hdsolve.model.errors import InputError, option
from hdsolve.model.exact import brief
from hdsolve.model.limits import MAX_SIDE, require_size, require_spellings
from hdsolve.model.names import counted

BLANK, NUMBER, TEXT = range(3)

# A line's number in the file, and its cells.
Record = tuple[int, list[str]]

_MAX_TITLE_LINES = 20
_LOOK_AHEAD = 100
_WIDE = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_INVISIBLE = str.maketrans("\n\u00a0\u2009\u202f", "    ", "\u200b\u200e\u200f\u2060\ufeff\x1a")


@dataclass(frozen=True, kw_only=True)
class CellGrid:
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

    def texts(self, codes: Codes) -> list[str]:
        return [self.spellings[code] for code in codes.tolist()]

    def place(self, row: int, column: int) -> str:
        line = self.columns[column] if self.is_transposed else self.lines[row]
        position = self.lines[row] if self.is_transposed else self.columns[column]
        return f"{self.name}, {'line' if self.delimiter else 'row'} {line}, column {position}"

    def place_of(self, flagged: NDArray[np.bool_] | int) -> str:
        """Where a code, or any of the flagged codes, first stands."""
        flags = flagged if isinstance(flagged, np.ndarray) else np.arange(len(self.spellings)) == flagged
        return self.place(*first_cell(self.codes, flags))

    def transposed(self) -> "CellGrid":
        return replace(self, codes=self.codes.T, lines=self.columns, columns=self.lines, is_transposed=True)

    def part(self, first_row: int, columns: list[int]) -> "CellGrid":
        """The cells from one row down, in some of the columns."""
        is_run = bool(columns) and columns == list(range(columns[0], columns[-1] + 1))
        picked = slice(columns[0], columns[-1] + 1) if is_run else columns
        codes = self.codes[first_row:, picked]
        return replace(self, codes=codes, lines=self.lines[first_row:], columns=self.columns[picked])


def _kind(spelling: str) -> int:
    if not spelling:
        return BLANK
    return NUMBER if spells_number(spelling) else TEXT


def kinds_of(spellings: list[str]) -> NDArray[np.uint8]:
    return np.array([_kind(spelling) for spelling in spellings], np.uint8)


class _Codebook(dict[str, int]):
    """The code of each cell as it was typed. Only a cell not seen before costs more than a look-up."""

    def __init__(self) -> None:
        super().__init__({"": 0})
        self.cleaned = {"": 0}

    def __missing__(self, typed: str) -> int:
        code = self.cleaned.setdefault(cleaned(typed), len(self.cleaned))
        self[typed] = code
        return code


def cleaned(typed: str) -> str:
    """A cell without the differences that nobody can see, and with wide digits as plain ones."""
    if not (typed.isascii() and typed.isprintable()):
        typed = unicodedata.normalize("NFC", typed.translate(_INVISIBLE)).strip()
        narrow = typed.translate(_WIDE)
        typed = narrow if spells_number(narrow) else typed
    return as_written(typed.strip())


@dataclass(kw_only=True)
class _FilledLines:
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


def collect(
    name: str,
    records: Iterable[Record],
    options: ReadOptions,
    notes: ReaderNotes,
    delimiter: str | None = None,
    may_have_title: bool = True,
) -> CellGrid:
    """The grid of a file's records, without its title and its empty lines and columns.

    Lines must be of one length if they were parted by a `delimiter`.
    """
    lines = _encode(name, records, options.max_cells)
    skipped = _title_length(lines, may_have_header=options.header is not False) if may_have_title else 0
    if may_have_title and options.known_titles:
        skipped = _line_of_titles(lines, options.known_titles, otherwise=skipped)
    if skipped:
        notes.facts.append(f"{counted(skipped, 'title line')} passed over")
    extents = lines.extents[skipped:]
    width = int(extents.max())
    lacks_corner = delimiter in (" ", "\t") and _lacks_corner(lines, skipped, width)
    first_full_line = skipped + 1 if lacks_corner else skipped
    if delimiter and (lines.widths[first_full_line:] < width).any():
        raise _ragged(lines, skipped, delimiter)
    require_size(name, len(extents) - 1, width - 1, options.max_cells)
    codes = _rectangle(lines.cells(skipped, len(extents)), extents, width)
    if lacks_corner:
        codes[0] = np.roll(codes[0], 1)
    grid = CellGrid(
        name=name,
        codes=codes,
        spellings=lines.spellings,
        kinds=lines.kinds,
        lines=lines.numbers[skipped:],
        columns=np.arange(1, width + 1),
        delimiter=delimiter,
    )
    return grid.part(0, np.flatnonzero(codes.any(axis=0)).tolist())


def _encode(name: str, records: Iterable[Record], max_cells: int) -> _FilledLines:
    book = _Codebook()
    flat = array("H")
    numbers = array("q")
    widths = array("q")
    extents = array("q")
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
            numbers.append(number)
            widths.append(len(cells))
            extents.append(len(codes))
            # The header and the names are not counted, so the limit means the same for every format.
            if len(flat) - len(numbers) - len(cells) > max(max_cells, MAX_SIDE):
                raise InputError(
                    f"{name} is past the limit of {max_cells:,} cells at line {number}; "
                    f"{option('max_cells')} raises it"
                )
            require_spellings(name, len(book) - 1)
    if not numbers:
        raise InputError(f"{name} is empty; a table needs at least one row and one query")
    return _FilledLines(
        name=name,
        flat=np.asarray(flat),
        spellings=list(book.cleaned),
        numbers=np.asarray(numbers),
        widths=np.asarray(widths),
        extents=np.asarray(extents),
    )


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


def _title_length(lines: _FilledLines, may_have_header: bool) -> int:
    """How many lines at the top are a title.

    A title is text that does not span the table. A row that lost some cells looks the same, so unless a line
    could be no such row, it is passed over only when a header follows.
    """
    spanning = lines.extents[lines.extents >= min(2, lines.extents[-1])]
    usual = _commonest(spanning[::-1])
    sure_titles = 0
    titles_over_header = 0
    for index in range(min(_MAX_TITLE_LINES, len(lines.extents) - 1)):
        if not _may_be_title(lines, index, usual):
            break
        if sure_titles == index and _is_surely_title(lines, index):
            sure_titles += 1
        if may_have_header and _is_surely_header(lines, index + 1):
            titles_over_header = index + 1
    return max(sure_titles, titles_over_header)


def title_key(title: str) -> str:
    """What two titles share if they differ only in letter case, spacing and underscores."""
    return " ".join(cleaned(title).casefold().replace("_", " ").split())


def _line_of_titles(lines: _FilledLines, titles: tuple[str, ...], otherwise: int) -> int:
    """The line near the top that holds most of these titles; of several, the longest."""
    keys = set(map(title_key, titles))
    scores = []
    for index in range(min(_MAX_TITLE_LINES + 1, len(lines.extents))):
        held = {title_key(lines.spellings[code]) for code in lines.cells(index).tolist()}
        scores.append((len(keys & held), lines.extents[index]))
    most_titles, _ = max(scores)
    return scores.index(max(scores)) if most_titles else otherwise


def _filled_cells(lines: _FilledLines, index: int) -> Codes:
    cells = lines.cells(index)
    filled: Codes = cells[cells > 0]
    return filled


def _may_be_title(lines: _FilledLines, index: int, usual_extent: int) -> bool:
    if lines.extents[index] == usual_extent:
        return False
    filled = _filled_cells(lines, index)
    if lines.kinds[filled[0]] != TEXT and len(filled) > 1:
        return False
    recurs = np.isin(filled[1:], lines.cells(index + 2, _LOOK_AHEAD)).any()
    ends_in_empty_cells = lines.extents[index] < usual_extent <= lines.widths[index]
    is_row = recurs and ends_in_empty_cells and 2 * len(filled) > usual_extent
    return not is_row


def _is_surely_title(lines: _FilledLines, index: int) -> bool:
    """Whether a line is a comment, or a lone text that cannot be the name of a row that lost its cells."""
    filled = _filled_cells(lines, index)
    if lines.spellings[filled[0]].startswith("#"):
        return True
    if len(filled) > 1 or lines.kinds[filled[0]] != TEXT:
        return False
    stands_apart = lines.numbers[index + 1] > lines.numbers[index] + 1
    last_row = _filled_cells(lines, len(lines.extents) - 1)
    rows_are_named = lines.kinds[last_row[0]] == TEXT
    return bool(stands_apart or not rows_are_named)


def _are_new_words(lines: _FilledLines, cells: Codes, below: Codes) -> bool:
    """Whether all of `cells` are text, and none occurs in `below`."""
    return bool((lines.kinds[cells] == TEXT).all() and not np.isin(cells, below).any())


def _is_surely_header(lines: _FilledLines, index: int) -> bool:
    """Whether a line has an empty corner, or words that the next lines do not use."""
    cells = lines.cells(index)
    below = lines.cells(index + 1, _LOOK_AHEAD)
    if not len(below) or len(cells) < 2:
        return False
    if np.flatnonzero(cells)[0] > np.flatnonzero(below)[0]:
        return True
    titles = _filled_cells(lines, index)[1:]
    return len(titles) > 0 and _are_new_words(lines, titles, below)


def is_count(cells: list[str]) -> bool:
    """Whether cells are 0, 1, 2, … or 1, 2, 3, …"""
    return any(all(cell == str(number) for number, cell in enumerate(cells, start)) for start in (0, 1))


def _lacks_corner(lines: _FilledLines, first: int, width: int) -> bool:
    """Whether the header has no cell over the row names, as R and printed data frames leave it."""
    if len(lines.widths) < first + 2 or lines.widths[first] != width - 1:
        return False
    names = lines.flat[lines.starts[first + 1 : -1]]
    spelled = [lines.spellings[code] for code in names.tolist()]
    are_distinct_words = (lines.kinds[names] == TEXT).all() and len(set(spelled)) == len(names)
    if not (are_distinct_words or is_count(spelled)):
        return False
    return _are_new_words(lines, lines.cells(first), lines.cells(first + 1, _LOOK_AHEAD))


def _ragged(lines: _FilledLines, first: int, delimiter: str) -> InputError:
    widths = lines.widths[first:]
    extents = lines.extents[first:]
    usual = _commonest(np.minimum(widths, extents.max()))
    is_odd = (widths < usual) | (extents > usual)
    odd_line = first + int(is_odd.argmax())
    usual_line = first + int(is_odd.argmin())
    cells = lines.cells(odd_line)
    width = int(lines.widths[odd_line])
    if width < usual:
        fault = f"column {width + 1} is missing after {brief(lines.spellings[cells[-1]])}"
        way_out = "complete the line or delete it"
    else:
        extra = usual + int(np.flatnonzero(cells[usual:])[0])
        fault = f"column {extra + 1} holds the extra {brief(lines.spellings[cells[extra]])}"
        way_out = f"remove it, or quote a cell that holds {delimiter!r}"
    return InputError(
        f"{lines.name}, line {lines.numbers[odd_line]} has {counted(width, 'cell')} where line "
        f"{lines.numbers[usual_line]} has {usual}: {fault}; {way_out}. "
        f"If {delimiter!r} is not what parts the cells, give {option('delimiter')}"
    )
