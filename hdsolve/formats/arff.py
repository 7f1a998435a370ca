"""Weka's attribute-relation file format (ARFF), parsed by liac-arff."""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import arff

from hdsolve.formats.grid import Record
from hdsolve.formats.headed import HeadedGrid, headed_grid
from hdsolve.formats.notes import ReaderNotes
from hdsolve.formats.options import ReadOptions
from hdsolve.formats.source import Source
from hdsolve.model.errors import InputError
from hdsolve.model.exact import brief, is_number
from hdsolve.model.limits import MAX_SIDE

_UNKNOWN = "?"
_QUOTED = r"""(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""
_BEFORE_COMMENT = re.compile(rf"""((?:{_QUOTED}|[^'"%])*+)(?<!\S)%""")
_ATTRIBUTE = re.compile(rf"""@attribute\s++({_QUOTED}|[^\s{{}},'"]++)\s*+(.+)""", re.IGNORECASE)
_NUMERIC = ("numeric", "real", "integer")
_WAYS_OUT = {
    arff.BadAttributeFormat: "write it as @attribute NAME TYPE, and quote a name that holds spaces",
    arff.BadAttributeName: "an earlier attribute has this name; rename one",
    arff.BadAttributeType: "give the type numeric, string, date or {a,b,c}, and quote a value that holds spaces",
    arff.BadDataFormat: "give one value for each attribute, and ? for one that is unknown",
    arff.BadNominalValue: "a value is not among those that its attribute lists; correct it, or add it there",
}
_LAYOUT = (
    "give @relation, each @attribute, @data, and then rows without weights, "
    "with commas between the values and quotes around any that holds spaces"
)


class _SpellingDecoder(arff.ArffDecoder):  # type: ignore[misc]
    """Keeps numbers and dates as they are spelled, where the library would round the one and refuse the other."""

    def __init__(self) -> None:
        super().__init__()
        self.is_numeric: list[bool] = []

    def _decode_relation(self, line: str) -> str:
        return ""  # A table has no use for the name.

    def _decode_attribute(self, line: str) -> tuple[str, Any]:
        # The library's own pattern for a list of values takes exponential time on a list with a fault.
        declaration = _ATTRIBUTE.fullmatch(line)
        if declaration is None:
            raise arff.BadAttributeFormat
        name = arff._unquote(declaration[1]) or declaration[1]
        kind = declaration[2]
        word = kind.split()[0].lower()
        self.is_numeric.append(word in _NUMERIC)
        if word in (*_NUMERIC, "string", "date"):
            return name, "STRING"
        if not kind.startswith("{") or not kind.endswith("}"):
            raise arff.BadAttributeType
        try:
            values = arff._parse_values(kind[1:-1].strip())
        except arff.BadLayout:
            raise arff.BadAttributeType from None
        if not values or not isinstance(values, list):
            raise arff.BadAttributeType
        return name, values


class _ArffFile:
    """The library's titles and rows, with the line that it is at, for messages."""

    def __init__(self, source: Source, encoding: str | None) -> None:
        self.name = source.name
        self.number = 0
        self.line = ""
        self.decoder = _SpellingDecoder()
        self.lines = self._without_comments(source.lines(encoding))

    def _without_comments(self, lines: Iterator[str]) -> Iterator[str]:
        for line in lines:
            self.number += 1
            commented = _BEFORE_COMMENT.match(line) if "%" in line else None
            line = (commented[1] if commented else line).strip()
            if len(self.decoder.is_numeric) > MAX_SIDE + 1 or line.count(",") > MAX_SIDE:
                raise InputError(f"{self.name}, line {self.number} is past the limit of {MAX_SIDE:,} columns")
            if line:
                self.line = line
                yield line

    def fault(self, way_out: str) -> InputError:
        return InputError(
            f"{self.name}, line {self.number} is not valid ARFF at {brief(self.line)}: {way_out}"
        )

    def records(self) -> Iterator[Record]:
        """The titles, and then each row."""
        try:
            relation = self.decoder.decode(self.lines, return_type=arff.DENSE_GEN)
            yield self.number, [title for title, _ in relation["attributes"]]
            numeric = [at for at, is_numeric in enumerate(self.decoder.is_numeric) if is_numeric]
            numbers: set[str | None] = {None}
            for cells in relation["data"]:
                for at in numeric:
                    if cells[at] not in numbers and not is_number(cells[at]):
                        raise self.fault(f"{brief(cells[at])} is no number; correct it, or write ?")
                    numbers.add(cells[at])
                yield self.number, list(map(_spelling, cells))
        except InputError:
            raise
        except (arff.ArffException, ValueError, csv.Error) as error:
            raise self.fault(_WAYS_OUT.get(type(error), _LAYOUT)) from None


def _spelling(cell: str | None) -> str:
    if cell is None:
        return _UNKNOWN
    if cell.strip() == _UNKNOWN:
        return f"'{_UNKNOWN}'"  # In quotes it is a response like any other.
    return cell


def read_arff(source: Source, options: ReadOptions, notes: ReaderNotes) -> HeadedGrid:
    """The attributes are the columns. A cell that a sparse row leaves out is 0, or its attribute's first value."""
    options.refuse("an ARFF file", "delimiter", "sheet", "decimal")
    notes.facts.append("ARFF")
    records = _ArffFile(source, options.encoding).records()
    _, titles = next(records)
    grid, options = headed_grid(source.name, titles, records, options, notes)
    if _UNKNOWN in grid.spellings and _UNKNOWN not in options.unknowns:
        options = replace(options, unknown=(*options.unknowns, _UNKNOWN))
    return HeadedGrid(replace(grid, delimiter=","), options)
