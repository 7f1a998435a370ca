"""Delimited text: finding the delimiter, and cutting lines into cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain

from hdsolve.formats.grid import CellGrid, Record, collect
from hdsolve.formats.notes import ReaderNotes
from hdsolve.formats.options import ReadOptions
from hdsolve.formats.source import Source
from hdsolve.formats.spellings import spells_number
from hdsolve.model.errors import InputError, option
from hdsolve.model.exact import brief
from hdsolve.model.limits import MAX_SIDE

_NAMES = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "space"}
_SPELLED = {name: mark for mark, name in _NAMES.items()} | {"\\t": "\t", "whitespace": " "}
_SAMPLE_LINES = 100
_SAMPLE_CHARACTERS = 2**18
_DECLARATION = re.compile(r'"?sep=(.)"?[,;\s]*', re.IGNORECASE)
# Markdown's fences and rules, which come along when a table is pasted.
_RULE = re.compile(r"```\w*\s*|[|+: ]*+[-=]{3,}+(?:[: ]*+[|+][: ]*+[-=]{2,}+)*+[|+:\s]*+")
_PADDING = re.compile(r"(?<=[,;|])[ \t]+")
_SHARE = re.compile(r"\s*(?:\d+|0,\d+)\s*")


def read_delimited(source: Source, options: ReadOptions, notes: ReaderNotes, shares: bool) -> CellGrid:
    """The grid of a text file. With `shares`, a line such as `0,25` is one number: a weight."""
    lines = ("\n" if _RULE.fullmatch(line) else line for line in source.lines(options.encoding))
    sample = _sample(lines)
    declared = _DECLARATION.fullmatch(sample[0]) if sample else None
    if declared:
        sample[0] = "\n"
    filled = [line for line in sample if line.strip()]
    if options.delimiter is not None:
        delimiter = _given(options.delimiter)
    elif declared:
        delimiter = _given(declared[1])
    elif shares and _is_column_of_shares(filled):
        delimiter = "\t"
    else:
        delimiter = _recognise(source.name, filled)
    notes.facts.append(f"{_NAMES.get(delimiter, repr(delimiter))}-separated")
    records = _records(source.name, chain(sample, lines), delimiter, notes)
    return collect(source.name, records, options, notes, delimiter)


def _is_column_of_shares(lines: list[str]) -> bool:
    """Whether each line but the first, which may be a header, is one weight."""
    return len(lines) > 1 and lines[0].count(",") < 2 and all(map(_SHARE.fullmatch, lines[1:]))


def _sample(lines: Iterator[str]) -> list[str]:
    """The first lines. Of very long ones it takes more characters, so as to have a few to compare."""
    sample: list[str] = []
    filled = 0
    characters = 0
    for line in lines:
        sample.append(line)
        characters += len(line)
        if line.strip():
            filled += 1
        most_characters = _SAMPLE_CHARACTERS if filled > 5 else 16 * _SAMPLE_CHARACTERS
        if filled == _SAMPLE_LINES or characters > most_characters:
            break
    return sample


def _given(delimiter: object) -> str:
    mark = _SPELLED.get(delimiter, delimiter) if isinstance(delimiter, str) else ""
    if len(mark) != 1 or mark in '"\n\r\0':
        raise InputError(f"{option('delimiter')} is {brief(delimiter)}; give one character, or tab or space")
    return mark


def _reader(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    if delimiter == " ":
        lines = (line.replace("\t", " ").replace("\xa0", " ").strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _records(name: str, lines: Iterable[str], delimiter: str, notes: ReaderNotes) -> Iterator[Record]:
    last_line = 0
    has_ended = False

    def numbered_lines() -> Iterator[str]:
        nonlocal last_line, has_ended
        for line in lines:
            last_line += 1
            if len(line) > MAX_SIDE and line.count(delimiter) > MAX_SIDE and delimiter != " ":
                raise InputError(f"{name}, line {last_line} is past the limit of {MAX_SIDE:,} columns")
            yield line
        has_ended = True

    first_line = 1
    try:
        for cells in _reader(numbered_lines(), delimiter):
            # The reader asks for a line past the last, before it gives a record, only inside a quote.
            if has_ended:
                raise InputError(
                    f"{name}, line {first_line} opens a quote that is never closed; close or remove it"
                )
            if last_line > first_line and _swallows_a_row(cells, delimiter):
                notes.warn(
                    f"{name}: a quoted cell runs from line {first_line} to line {last_line}; "
                    "check for a stray quote"
                )
            yield first_line, cells
            first_line = last_line + 1
    except csv.Error:
        raise InputError(
            f"{name}, line {first_line} starts a cell that is past the limit of {csv.field_size_limit():,} "
            f"characters; look for a quote that is never closed, or give {option('delimiter')}"
        ) from None


def _swallows_a_row(cells: list[str], delimiter: str) -> bool:
    """Whether a cell of several lines holds as many delimiters as a whole row does."""
    delimiters = len(cells) - 1
    return delimiters > 0 and any("\n" in cell and cell.count(delimiter) >= delimiters for cell in cells)


def _cut(sample: list[str], delimiter: str) -> list[list[str]]:
    """The sample's rows; none if it cannot be cut so, or if its tabs are only padding."""
    lines = [_PADDING.sub("", line) for line in sample] if delimiter == "\t" else sample
    try:
        rows = list(_reader(lines, delimiter))
    except csv.Error:
        return []
    if delimiter == "\t" and all(len(row) < 2 or not "".join(row[1:]).strip() for row in rows):
        return []
    return rows


def _extent(row: list[str]) -> int:
    """A row's length without the empty cells at its end."""
    extent = len(row)
    while extent and not row[extent - 1].strip():
        extent -= 1
    return extent


def _agreement(rows: list[list[str]]) -> int:
    """How many rows have the commonest length above 1, whether or not empty cells at their ends count."""
    widths = Counter(len(row) for row in rows)
    extents = Counter(map(_extent, rows))
    return max((count for width, count in (*widths.items(), *extents.items()) if width > 1), default=0)


def _comma_numbers(rows: list[list[str]]) -> int:
    """How many cells are numbers with a comma in them, if those are most of the cells with a comma."""
    cells = [cell.strip() for row in rows for cell in row if "," in cell]
    count = sum(map(spells_number, cells))
    return count if 2 * count > len(cells) else 0


def _cuts_enough(rows: list[list[str]]) -> bool:
    """Whether half of the lines were cut, or several with the last among them, as under a long title."""
    cut = sum(len(row) > 1 for row in rows)
    if not cut:
        return False
    return 2 * cut >= len(rows) or (cut > 1 and len(rows[-1]) > 1)


def _recognise(name: str, sample: list[str]) -> str:
    """The mark that cuts the most lines to one length. Spaces come last, since names hold them too.

    The rule is ours. Unlike the libraries' guessers, it knows decimal commas, and asks where two marks fit.
    """
    cuts = {mark: _cut(sample, mark) for mark in _NAMES}
    likely = [mark for mark, rows in cuts.items() if _cuts_enough(rows)]
    for mark in likely:
        # A line of commas whose cells hold spaces can yield one such number by accident.
        accidents = len(sample) if mark == " " else 0
        if mark != "," and _comma_numbers(cuts[mark]) > accidents:
            return mark
    scores = {mark: _agreement(cuts[mark]) for mark in likely if mark != " "}
    if not scores:
        return " " if likely else ","
    best = [mark for mark, score in scores.items() if score == max(scores.values())]
    if best == ["\t"] and scores["\t"] < len(sample) == _agreement(cuts[" "]):
        return " "  # Tabs and spaces, mixed.
    if len(best) == 1 or best[0] == "\t":
        return best[0]
    wide = [mark for mark in best if len(cuts[mark][-1]) > 2]
    if len(wide) == 1:
        return wide[0]
    one = _NAMES[best[0]]
    other = _NAMES[best[1]]
    raise InputError(
        f"{name} can be cut at each {one} or at each {other}; "
        f"choose with {option('delimiter', one)} or {option('delimiter', other)}"
    )
