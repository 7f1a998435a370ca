"""Which line of a grid is the header, and which column holds the rows' names."""

import re
from typing import NamedTuple

import numpy as np

from hdsolve.formats.grid import BLANK, NUMBER, TEXT, CellGrid, is_count
from hdsolve.formats.notes import ReaderNotes
from hdsolve.formats.options import ReadOptions
from hdsolve.model.coding import Codes, occurring
from hdsolve.model.errors import InputError, option
from hdsolve.model.exact import brief
from hdsolve.model.names import distinct_names, locate

_LEAST_COUNT = 5
_LEAST_NAMES = 8
_CORNER = re.compile(r"|Unnamed: 0")
_PLACEHOLDER = re.compile(r"Unnamed: \d+|Column\d+")
_HEADING = re.compile(r"id|name|row|label|class|fault|cause|hypothesis|function", re.IGNORECASE)
_SUMMARY = re.compile(r"(grand )?totals?:?|sum|average|mean", re.IGNORECASE)
_INTEGER = re.compile(r"[-+]?\d+")


class GridLayout(NamedTuple):
    """The parts of a grid, by column, and the doubts about them that depend on the goal."""

    header: bool
    titles: tuple[str, ...]
    names: int | None
    label: int | None
    queries: list[int]
    names_question: str | None
    warnings_about_maxima: list[str]
    warnings_about_telling_apart: list[str]

    @property
    def first_row(self) -> int:
        return 1 if self.header else 0


def find_layout(grid: CellGrid, options: ReadOptions, notes: ReaderNotes) -> GridLayout:
    header = bool(options.header)
    if options.header is None and not grid.is_plain:
        header = _has_header(grid, notes)
    if header and len(grid.codes) == 1:
        raise InputError(
            f"{grid.name} has a header and no rows; add rows, or give {option('header', False)} if it is a row"
        )
    width = grid.codes.shape[1]
    written = grid.texts(grid.codes[0]) if header else [""] * width
    below = grid.part(1 if header else 0, list(range(width)))
    has_empty_corner = header and _CORNER.fullmatch(written[0]) is not None
    names = _names_column(below, written, has_empty_corner, options)
    titles = _titles(written, names)
    label = None if options.label is None else locate(titles, options.label, "column")
    dropped = {locate(titles, wanted, "column") for wanted in options.dropped}
    dropped |= {at for at in range(1, width) if _is_placeholder(below, written[at], at)}
    question = None
    if options.names is None:
        if label == 0 or 0 in dropped:
            names = None
        elif names == 0 and not has_empty_corner:
            _warn_of_shared_names(below, notes)
        elif names is None and header and width > 1:
            question = _names_question(below, titles[0])
    if label is not None and (label == names or label in dropped):
        raise InputError(
            f"column {brief(titles[label])} is the label, "
            f"so it cannot be in {option('names')} or {option('drop')} too"
        )
    queries = [at for at in range(width) if at not in dropped and at not in (names, label)]
    if not queries:
        raise InputError(
            f"{grid.name} has no column left to be a query; "
            f"check {option('delimiter')}, {option('names')} and {option('drop')}"
        )
    if header:
        if options.header is None:
            _warn_of_second_header(grid, queries, notes)
        _warn_of_repeated_header(grid, queries, notes)
        _warn_of_totals(grid, names, notes)
    return GridLayout(
        header=header,
        titles=titles,
        names=names,
        label=label,
        queries=queries,
        names_question=question,
        warnings_about_maxima=_numbering(below, titles[0]) if question else [],
        warnings_about_telling_apart=_names_among_queries(below, titles, queries, options),
    )


def _names_column(
    below: CellGrid, written: list[str], has_empty_corner: bool, options: ReadOptions
) -> int | None:
    if options.names is None:
        if below.is_plain or len(written) == 1:
            return None
        return 0 if has_empty_corner or _holds_names(below, options) else None
    if isinstance(options.names, bool):
        return 0 if options.names else None
    return locate(_titles(written, None), options.names, "column")


def _is_placeholder(below: CellGrid, title: str, column: int) -> bool:
    """Whether a column is an empty one, to which pandas or Excel has given a title."""
    return bool(_PLACEHOLDER.fullmatch(title) and (below.kinds[below.codes[:, column]] == BLANK).all())


def _titles(written: list[str], names: int | None) -> tuple[str, ...]:
    """x1, x2, … count every column but the names, so that dropping one renames no other."""
    others = [title for at, title in enumerate(written) if at != names]
    titles = list(distinct_names(others, len(others), "x"))
    if names is not None:
        is_usable = written[names] not in ("", *titles)
        titles.insert(names, written[names] if is_usable else f"@{names + 1}")
    return tuple(titles)


def _has_header(grid: CellGrid, notes: ReaderNotes) -> bool:
    first = grid.codes[0]
    below = grid.codes[1:]
    cells = grid.texts(first)
    kinds = grid.kinds[first]
    if not cells[0]:
        _warn_of_empty_entry(grid, notes)
        return True
    count_start = 1 if kinds[0] == TEXT else 0
    if len(cells) - count_start >= _LEAST_COUNT and is_count(cells[count_start:]):
        # The line numbers the columns, unless its largest number is an entry below.
        largest = re.compile(rf"\+?0*{cells[-1]}([.,]0*)?")
        codes = np.flatnonzero(occurring(below[:, count_start:], len(grid.spellings)))
        return not any(map(largest.fullmatch, grid.texts(codes)))
    start = min(1, len(cells) - 1)  # The first column may hold names, so it counts only if it is alone.
    if not (kinds[start:] == TEXT).any():
        _warn_of_numbered_header(grid, notes)
        return False
    occurs_below = occurring(below[:, start:], len(grid.spellings))
    # Over a body of numbers, a title that recurs among the row names is still a title.
    if (grid.kinds[occurs_below] == TEXT).any():
        occurs_below[below[:, 0]] = True
    for at in range(start, len(cells)):
        if kinds[at] == TEXT and occurs_below[first[at]]:
            raise _ask_header(grid, at, "recurs below")
    if (kinds[start:] == NUMBER).any():
        raise _ask_header(grid, start + int((kinds[start:] == TEXT).argmax()), "is text among numbers")
    return True


def _ask_header(grid: CellGrid, at: int, why: str) -> InputError:
    return InputError(
        f"{grid.place(0, at)}: {brief(grid.spellings[grid.codes[0, at]])} {why}, so this may be a header "
        f"or a row; say which with {option('header', True)} or {option('header', False)}"
    )


def _warn_of_empty_entry(grid: CellGrid, notes: ReaderNotes) -> None:
    """An empty corner over a column of measurements, beside numbers, may be a missing entry."""
    line = grid.codes[0, 1:]
    column = grid.codes[1:, 0]
    if (grid.kinds[line] == TEXT).any() or not (grid.kinds[column] == NUMBER).all():
        return
    both_count = is_count(grid.texts(line)) and is_count(grid.texts(column))
    are_same_names = np.array_equal(line, column) and _all_distinct(column)
    if not both_count and not are_same_names:
        notes.warn(
            f"{grid.place(0, 0)} is empty, so the first line is read as a header and the first column as names; "
            f"if they are entries, give {option('header', False)} and a value for {option('blank')}"
        )


def _warn_of_numbered_header(grid: CellGrid, notes: ReaderNotes) -> None:
    corner = grid.codes[0, 0]
    below = grid.codes[1:, 0]
    is_lone_text = grid.kinds[corner] == TEXT and len(below) > 0 and (grid.kinds[below] == NUMBER).all()
    if is_lone_text or _HEADING.fullmatch(grid.spellings[corner]):
        notes.warn(
            f"{grid.place(0, 0)}: {brief(grid.spellings[corner])} starts a line of numbers, which is read as "
            f"a row; give {option('header', True)} if it is the header"
        )


def _holds_names(below: CellGrid, options: ReadOptions) -> bool:
    """Whether the first column is text and mostly distinct."""
    cells = below.codes[:, 0]
    distinct = np.unique(cells[below.kinds[cells] != BLANK])
    if 2 * len(distinct) <= len(cells) or 2 * (below.kinds[cells] == TEXT).sum() <= len(cells):
        return False
    if len(distinct) == len(cells):
        return True
    # A few rows of yes and no are mostly distinct by accident, and more so with ? and yes/no among them.
    certain = [text for text in below.texts(distinct) if not _is_uncertain(text, options)]
    return 2 * len(certain) > len(cells) and len(_shared(below)) < len(distinct)


def _is_uncertain(text: str, options: ReadOptions) -> bool:
    return text in options.unknowns or (options.either is not None and options.either in text)


def _shared(below: CellGrid) -> Codes:
    """The cells of the first column that other columns hold too."""
    distinct = np.unique(below.codes[:, 0])
    return np.asarray(distinct[occurring(below.codes[:, 1:], len(below.spellings))[distinct]])


def _warn_of_shared_names(below: CellGrid, notes: ReaderNotes) -> None:
    shared = _shared(below)
    if 2 * len(shared) > len(below.codes):
        notes.warn(
            f"{below.name}: the first column is read as names, though other columns hold "
            f"{brief(below.spellings[shared[0]])} too; give {option('names', False)} if it is a query"
        )


def _all_distinct(cells: Codes) -> bool:
    return len(np.unique(cells)) == len(cells)


def _names_question(below: CellGrid, title: str) -> str | None:
    cells = below.codes[:, 0]
    if len(cells) < 2 or not _all_distinct(cells):
        return None
    whole = [bool(_INTEGER.fullmatch(text)) for text in below.texts(cells)]
    if not any(whole) or not (np.array(whole) | (below.kinds[cells] == TEXT)).all():
        return None
    return (
        f"{below.name}: the first column, {brief(title)}, holds a different whole number in every row, "
        "so it may be the rows' names or a query that tells them all apart; "
        f"say which with {option('names', '@1')} or {option('names', False)}"
    )


def _numbering(below: CellGrid, title: str) -> list[str]:
    counts = len(below.codes) >= _LEAST_COUNT and is_count(below.texts(below.codes[:, 0]))
    if not counts and not _HEADING.fullmatch(title):
        return []
    return [
        f"{below.name}: the first column, {brief(title)}, seems to number the rows, but is read as a query; "
        f"give {option('names', '@1')} if it is none, or {option('names', False)} if it is one"
    ]


def _names_among_queries(
    below: CellGrid, titles: tuple[str, ...], columns: list[int], options: ReadOptions
) -> list[str]:
    if options.names is not None:
        return []
    if len(below.codes) < _LEAST_NAMES:
        # So few rows may differ by accident, unless the title says what the column is.
        columns = [at for at in columns if _HEADING.fullmatch(titles[at]) and len(below.codes) > 2]
    worded = (below.kinds[below.codes[:_LEAST_NAMES]] == TEXT).all(axis=0)
    return [
        f"column {brief(titles[at])} has other text in every row, so that one query tells all rows apart; "
        f"if it holds names, give it to {option('names')} or {option('drop')}"
        for at in columns
        if worded[at] and _tells_all_apart(below, at, options)
    ][:3]


def _tells_all_apart(below: CellGrid, column: int, options: ReadOptions) -> bool:
    cells = below.codes[:, column]
    if not _all_distinct(cells[:_LEAST_NAMES]) or not _all_distinct(cells):
        return False
    return not any(_is_uncertain(text, options) for text in below.texts(cells))


def _warn_of_second_header(grid: CellGrid, queries: list[int], notes: ReaderNotes) -> None:
    """A line of units, say: all text, none of which recurs in a body whose cells otherwise do."""
    second = grid.codes[1, queries]
    if len(grid.codes) <= 3 or len(queries) == 1 or not (grid.kinds[second] == TEXT).all():
        return
    rest = grid.part(2, queries).codes
    occurs_in_rest = occurring(rest, len(grid.spellings))
    if not occurs_in_rest[second].any() and 2 * occurs_in_rest.sum() <= rest.size:
        notes.warn(
            f"{grid.place(1, 0)} starts a row that shares no cell with the rest; "
            "delete it if it is a second header"
        )


def _warn_of_repeated_header(grid: CellGrid, queries: list[int], notes: ReaderNotes) -> None:
    header = grid.codes[0]
    if len(queries) <= 2 or not _all_distinct(header):
        return
    for row in np.flatnonzero(grid.codes[:, 0] == header[0])[1:].tolist():
        if (grid.codes[row] == header).all():
            notes.warn(
                f"{grid.place(row, 0)} starts a row that repeats the header; delete it unless it is a row"
            )
            return


def _warn_of_totals(grid: CellGrid, names: int | None, notes: ReaderNotes) -> None:
    if names is None:
        return
    last_name = grid.spellings[grid.codes[-1, names]]
    if _SUMMARY.fullmatch(last_name):
        notes.warn(
            f"{grid.place(-1, names)}: {brief(last_name)} is read as a row; delete it if it sums up the others"
        )
