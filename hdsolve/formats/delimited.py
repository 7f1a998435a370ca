"""Delimited text: finding the delimiter, and cutting lines into cells."""

import csv
import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain

from hdsolve.formats.grid import Grid, Record, collect
from hdsolve.formats.options import Options
from hdsolve.formats.source import Source
from hdsolve.formats.spellings import spells_number
from hdsolve.model.errors import InputError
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


def read_delimited(source: Source, options: Options, shares: bool = False) -> Grid:
    """The grid of a text file. With `shares`, a line such as `0,25` is one number: a weight."""
    lines = ("\n" if _RULE.fullmatch(line) else line for line in source.lines(options.encoding))
    sample = _sample(lines)
    declared = _DECLARATION.fullmatch(sample[0]) if sample else None
    if declared:
        sample[0] = "\n"
    filled = [line for line in sample if line.strip()]
    if options.delimiter is not None or declared:
        delimiter = _given(declared[1] if declared and options.delimiter is None else options.delimiter)
    elif shares and len(filled) > 1 and all(map(_SHARE.fullmatch, filled[1:])) and filled[0].count(",") < 2:
        delimiter = "\t"
    else:
        delimiter = _recognise(source.name, filled)
    grid = collect(source.name, _records(source.name, chain(sample, lines), delimiter), options, delimiter)
    grid.facts.insert(0, f"{_NAMES.get(delimiter, repr(delimiter))}-separated")
    return grid


def _sample(lines: Iterator[str]) -> list[str]:
    sample: list[str] = []
    filled = size = 0
    for line in lines:
        sample.append(line)
        filled, size = filled + bool(line.strip()), size + len(line)
        if filled == _SAMPLE_LINES or size > _SAMPLE_CHARACTERS * (1 if filled > 5 else 16):
            break
    return sample


def _given(delimiter: object) -> str:
    mark = _SPELLED.get(delimiter, delimiter) if isinstance(delimiter, str) else ""
    if len(mark) != 1 or mark in '"\n\r\0':
        raise InputError(f"--delimiter is {brief(delimiter)}; give one character, or tab or space")
    return mark


def _reader(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    if delimiter == " ":
        lines = (line.replace("\t", " ").replace("\xa0", " ").strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _records(name: str, lines: Iterable[str], delimiter: str) -> Iterator[Record]:
    read = 0

    def counted() -> Iterator[str]:
        nonlocal read
        for read, line in enumerate(lines, 1):
            if len(line) > MAX_SIDE and line.count(delimiter) > MAX_SIDE and delimiter != " ":
                raise InputError(f"{name}, line {read} is past the limit of {MAX_SIDE:,} columns")
            yield line
        read = -1

    start = 1
    try:
        for cells in _reader(counted(), delimiter):
            if read < 0:
                raise InputError(
                    f"{name}, line {start} opens a quote that is never closed; close or remove it"
                )
            if read > start and any(
                "\n" in cell and cell.count(delimiter) >= len(cells) - 1 > 0 for cell in cells
            ):
                logging.getLogger("hdsolve").warning(
                    "%s: a quoted cell runs from line %d to line %d; check for a stray quote",
                    name,
                    start,
                    read,
                )
            yield start, cells
            start = read + 1
    except csv.Error:
        raise InputError(
            f"{name}, line {start} starts a cell that is past the limit of {csv.field_size_limit():,} "
            "characters; "
            "look for a quote that is never closed, or give --delimiter"
        ) from None


def _cut(sample: list[str], delimiter: str) -> list[list[str]]:
    """The sample's rows, without empty cells at their ends."""
    lines = [_PADDING.sub("", line) for line in sample] if delimiter == "\t" else sample
    try:
        rows = list(_reader(lines, delimiter))
    except csv.Error:
        return []
    if delimiter == "\t" and all(len(row) < 2 or not "".join(row[1:]).strip() for row in rows):
        return []
    return rows


def _agreement(rows: list[list[str]]) -> int:
    """How many rows have the commonest length above 1, whether or not empty cells at their ends count."""
    widths = Counter(len(row) for row in rows)
    extents = Counter(next((i for i in range(len(row), 0, -1) if row[i - 1].strip()), 0) for row in rows)
    return max((count for width, count in (*widths.items(), *extents.items()) if width > 1), default=0)


def _comma_numbers(rows: list[list[str]]) -> int:
    """How many cells are numbers with a comma in them, if those are most of the cells with a comma."""
    cells = [cell.strip() for row in rows for cell in row if "," in cell]
    count = sum(map(spells_number, cells))
    return count if 2 * count > len(cells) else 0


def _recognise(name: str, sample: list[str]) -> str:
    """The mark that cuts the most lines to one length. Spaces come last, since names hold them too."""
    cuts = {mark: _cut(sample, mark) for mark in _NAMES}
    likely = []
    for mark, rows in cuts.items():
        split = sum(len(row) > 1 for row in rows)
        if split and (2 * split >= len(rows) or (split > 1 and len(rows[-1]) > 1)):
            likely.append(mark)
    for mark in likely:
        if mark != "," and _comma_numbers(cuts[mark]) > (len(sample) if mark == " " else 0):
            return mark
    scores = {mark: _agreement(cuts[mark]) for mark in likely if mark != " "}
    if not scores:
        return " " if likely else ","
    best = [mark for mark, score in scores.items() if score == max(scores.values())]
    if best == ["\t"] and scores["\t"] < len(sample) == _agreement(cuts[" "]):
        return " "
    if len(best) > 1 and best[0] != "\t":
        wide = [mark for mark in best if len(cuts[mark][-1]) > 2]
        if len(wide) == 1:
            return wide[0]
        raise InputError(
            f"{name} can be cut at each {_NAMES[best[0]]} or at each {_NAMES[best[1]]}; "
            f"choose with --delimiter '{best[0]}' or --delimiter '{best[1]}'"
        )
    return best[0]
