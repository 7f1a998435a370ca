"""Which line of a grid is the header, and which column holds the rows' names."""

import logging
import re
from typing import NamedTuple

import numpy as np

from hdsolve.formats.grid import BLANK, NUMBER, TEXT, Grid
from hdsolve.formats.options import Options
from hdsolve.model.coding import Codes, occurring
from hdsolve.model.errors import InputError
from hdsolve.model.exact import brief
from hdsolve.model.names import distinct_names, locate

_LEAST_COUNT = 5
_LEAST_NAMES = 8
_CORNER = re.compile(r"|Unnamed: 0")
_PLACEHOLDER = re.compile(r"Unnamed: \d+|Column\d+")
_HEADING = re.compile(r"id|name|row|label|class|fault|cause|hypothesis|function", re.IGNORECASE)
_SUMMARY = re.compile(r"(grand )?totals?:?|sum|average|mean", re.IGNORECASE)
_INTEGER = re.compile(r"[-+]?\d+")


class Layout(NamedTuple):
    """The parts of a grid, by column.

    `question` and `doubts` matter under `guess` and `identify`; `numbering` under `max`.
    """

    header: bool
    titles: tuple[str, ...]
    names: int | None
    label: int | None
    queries: list[int]
    question: str | None
    numbering: str | None
    doubts: list[str]


def find_layout(grid: Grid, options: Options) -> Layout:
    header = bool(options.header) or (options.header is None and not grid.is_plain and _has_header(grid))
    if header and len(grid.codes) == 1:
        raise InputError(
            f"{grid.name} has a header and no rows; add rows, or give --no-header if it is a row"
        )
    width = grid.codes.shape[1]
    written = grid.texts(grid.codes[0]) if header else [""] * width
    below = grid.part(header, list(range(width)))
    names = _names_column(below, written, header, options)
    titles = _titles(written, names)
    label = None if options.label is None else locate(titles, options.label, "column")
    dropped = {locate(titles, wanted, "column") for wanted in options.dropped}
    dropped |= {at for at in range(1, width) if _is_placeholder(below, written[at], at)}
    question = None
    if options.names is None and (label == 0 or 0 in dropped):
        names = None
    elif options.names is None and names == 0 and not (header and _CORNER.fullmatch(written[0])):
        _warn_of_shared_names(below)
    elif options.names is None and names is None and header and width > 1:
        question = _question(below, titles[0])
    if label is not None and (label == names or label in dropped):
        raise InputError(
            f"column {brief(titles[label])} is the label, so it cannot be in --names or --drop too"
        )
    queries = [at for at in range(width) if at not in dropped and at not in (names, label)]
    if not queries:
        raise InputError(
            f"{grid.name} has no column left to be a query; check --delimiter, --names and --drop"
        )
    if header:
        _check_rows(grid, queries, names, asked=options.header is not None)
    doubts = _names_among_queries(below, titles, queries) if options.names is None else []
    numbering = _numbering(below, titles[0]) if question else None
    return Layout(header, titles, names, label, queries, question, numbering, doubts)


def _names_column(below: Grid, written: list[str], header: bool, options: Options) -> int | None:
    if options.names is None:
        if below.is_plain or len(written) == 1:
            return None
        return 0 if (header and _CORNER.fullmatch(written[0])) or _holds_names(below) else None
    if isinstance(options.names, bool):
        return 0 if options.names else None
    return locate(_titles(written, None), options.names, "column")


def _is_placeholder(below: Grid, title: str, column: int) -> bool:
    """Whether a column is an empty one, to which pandas or Excel has given a title."""
    return bool(_PLACEHOLDER.fullmatch(title) and (below.kinds[below.codes[:, column]] == BLANK).all())


def _titles(written: list[str], names: int | None) -> tuple[str, ...]:
    """x1, x2, … count every column but the names, so that dropping one renames no other."""
    titles = list(
        distinct_names(
            [t for at, t in enumerate(written) if at != names], len(written) - (names is not None), "x"
        )
    )
    if names is not None:
        titles.insert(names, written[names] if written[names] not in ("", *titles) else f"@{names + 1}")
    return tuple(titles)


def is_count(cells: list[str]) -> bool:
    """Whether cells are 0, 1, 2, … or 1, 2, 3, …"""
    return any(all(cell == str(i) for i, cell in enumerate(cells, start)) for start in (0, 1))


def _has_header(grid: Grid) -> bool:
    first, below = grid.codes[0], grid.codes[1:]
    cells, kinds = grid.texts(first), grid.kinds[first]
    if not cells[0]:
        _warn_of_empty_entry(grid)
        return True
    named = int(kinds[0] == TEXT)
    if len(cells) - named >= _LEAST_COUNT and is_count(cells[named:]):
        top = re.compile(rf"\+?0*{cells[-1]}([.,]0*)?")
        codes = np.flatnonzero(occurring(below[:, named:], len(grid.spellings)))
        return not any(map(top.fullmatch, grid.texts(codes)))
    start = min(1, len(cells) - 1)
    if not (kinds[start:] == TEXT).any():
        _warn_of_numbered_header(grid)
        return False
    found = occurring(below[:, start:], len(grid.spellings))
    worded = (grid.kinds[found] == TEXT).any()
    # Over a body of numbers, a title that recurs among the row names is still a title.
    found[below[:, 0]] |= worded
    for at in range(start, len(cells)):
        if kinds[at] == TEXT and found[first[at]]:
            raise _ask_header(grid, at, "recurs below")
    if (kinds[start:] == NUMBER).any():
        raise _ask_header(grid, start + int((kinds[start:] == TEXT).argmax()), "is text among numbers")
    return True


def _ask_header(grid: Grid, at: int, why: str) -> InputError:
    return InputError(
        f"{grid.place(0, at)}: {brief(grid.spellings[grid.codes[0, at]])} {why}, so this may be a header "
        "or a row; "
        "say which with --header or --no-header"
    )


def _warn_of_empty_entry(grid: Grid) -> None:
    """An empty corner over a column of measurements, beside numbers, may be a missing entry."""
    column = grid.codes[1:, 0]
    if not (grid.kinds[grid.codes[0]] == TEXT).any() and (grid.kinds[column] == NUMBER).all():
        counted = is_count(grid.texts(grid.codes[0, 1:])) and is_count(grid.texts(column))
        square = np.array_equal(grid.codes[0, 1:], column) and _all_distinct(column)
        if not counted and not square:
            logging.getLogger("hdsolve").warning(
                "%s is empty, so the first line is read as a header and the first column as names; "
                "if they are entries, give --no-header and --blank VALUE",
                grid.place(0, 0),
            )


def _warn_of_numbered_header(grid: Grid) -> None:
    corner, below = grid.codes[0, 0], grid.codes[1:, 0]
    lone_text = grid.kinds[corner] == TEXT and len(below) and (grid.kinds[below] == NUMBER).all()
    if lone_text or _HEADING.fullmatch(grid.spellings[corner]):
        logging.getLogger("hdsolve").warning(
            "%s: %s starts a line of numbers, which is read as a row; give --header if it is the header",
            grid.place(0, 0),
            brief(grid.spellings[corner]),
        )


def _holds_names(below: Grid) -> bool:
    """Whether the first column is text and mostly distinct."""
    cells = below.codes[:, 0]
    distinct = np.unique(cells[below.kinds[cells] != BLANK])
    if 2 * len(distinct) <= len(cells) or 2 * (below.kinds[cells] == TEXT).sum() <= len(cells):
        return False
    # A few rows of yes and no are mostly distinct by accident.
    return len(distinct) == len(cells) or len(_shared(below)) < len(distinct)


def _shared(below: Grid) -> Codes:
    """The cells of the first column that other columns hold too."""
    distinct = np.unique(below.codes[:, 0])
    return np.asarray(distinct[occurring(below.codes[:, 1:], len(below.spellings))[distinct]])


def _warn_of_shared_names(below: Grid) -> None:
    if 2 * len(shared := _shared(below)) > len(below.codes):
        logging.getLogger("hdsolve").warning(
            "%s: the first column is read as names, though other columns hold %s too; "
            "give --no-names if it is a query",
            below.name,
            brief(below.spellings[shared[0]]),
        )


def _all_distinct(cells: Codes) -> bool:
    return len(np.unique(cells)) == len(cells)


def _question(below: Grid, title: str) -> str | None:
    cells = below.codes[:, 0]
    if len(cells) < 2 or not _all_distinct(cells):
        return None
    whole = [bool(_INTEGER.fullmatch(text)) for text in below.texts(cells)]
    if not any(whole) or not (np.array(whole) | (below.kinds[cells] == TEXT)).all():
        return None
    return (
        f"{below.name}: the first column, {brief(title)}, holds a different whole number in every row, so "
        "it may be "
        "the rows' names or a query that tells them all apart; say which with --names @1 or --no-names"
    )


def _numbering(below: Grid, title: str) -> str | None:
    counts = len(below.codes) >= _LEAST_COUNT and is_count(below.texts(below.codes[:, 0]))
    if not counts and not _HEADING.fullmatch(title):
        return None
    return (
        f"{below.name}: the first column, {brief(title)}, seems to number the rows, but is read as a query; "
        "give --names @1 if it is none, or --no-names if it is one"
    )


def _names_among_queries(below: Grid, titles: tuple[str, ...], columns: list[int]) -> list[str]:
    if len(below.codes) < _LEAST_NAMES:
        return []
    worded = (below.kinds[below.codes[:_LEAST_NAMES]] == TEXT).all(axis=0)
    return [
        f"column {brief(titles[at])} has other text in every row, so that one query tells all rows apart; "
        "if it holds names, give it to --names or --drop"
        for at in columns
        if worded[at] and _all_distinct(below.codes[:_LEAST_NAMES, at]) and _all_distinct(below.codes[:, at])
    ][:3]


def _check_rows(grid: Grid, queries: list[int], names: int | None, asked: bool) -> None:
    """Look for lines that are no rows: a second header, the header again, or totals."""
    warn, codes = logging.getLogger("hdsolve").warning, grid.codes
    second = codes[1, queries]
    if not asked and len(codes) > 3 and len(queries) > 1 and (grid.kinds[second] == TEXT).all():
        rest = occurring(grid.part(2, queries).codes, len(grid.spellings))
        if not rest[second].any() and 2 * rest.sum() <= (len(codes) - 2) * len(queries):
            warn(
                "%s starts a row that shares no cell with the rest; delete it if it is a second header",
                grid.place(1, 0),
            )
    for row in np.flatnonzero(codes[1:, 0] == codes[0, 0]) + 1:
        if len(queries) > 2 and _all_distinct(codes[0]) and (codes[row] == codes[0]).all():
            warn(
                "%s starts a row that repeats the header; delete it unless it is a row",
                grid.place(int(row), 0),
            )
            break
    if names is not None and _SUMMARY.fullmatch(last := grid.spellings[codes[-1, names]]):
        warn(
            "%s: %s is read as a row; delete it if it sums up the others", grid.place(-1, names), brief(last)
        )
