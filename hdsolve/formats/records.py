"""A JSON list of records: one object for each row, whose keys are the columns."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, count
from typing import Any

from hdsolve.formats.grid import Record
from hdsolve.formats.headed import HeadedGrid, headed_grid
from hdsolve.formats.notes import ReaderNotes
from hdsolve.formats.options import ReadOptions
from hdsolve.formats.stored import cell_spelling
from hdsolve.model.errors import InputError
from hdsolve.model.exact import brief
from hdsolve.model.limits import require_size

_PRIVATE_USE = 0xF0000


def are_records(document: list[Any]) -> bool:
    return bool(document) and isinstance(document[0], dict)


def read_records(name: str, records: list[Any], options: ReadOptions, notes: ReaderNotes) -> HeadedGrid:
    """The columns come in the order in which their keys first occur. A missing key and null are empty cells."""
    options.refuse("JSON records", "delimiter", "sheet")
    for number, record in enumerate(records, 1):
        _check_record(f"{name}, row {number}", record)
    keys = list(dict.fromkeys(key for record in records for key in record))
    require_size(name, len(records), len(keys) - 1, options.max_cells)
    notes.facts.append("JSON records")
    if options.either is None and any(
        isinstance(cell, list) for record in records for cell in record.values()
    ):
        options = replace(options, either=_unused_character(records))

    def rows() -> Iterator[Record]:
        for number, record in enumerate(records, 1):
            yield number, [(options.either or "").join(_spellings(record.get(key))) for key in keys]

    return headed_grid(name, keys, rows(), options, notes)


def _spellings(cell: Any) -> list[str]:
    return list(map(cell_spelling, cell if isinstance(cell, list) else [cell]))


def _unused_character(records: list[Any]) -> str:
    """A grid's cells are text, so a list is joined by a separator, which must split no other cell."""
    texts = {text for record in records for cell in record.values() for text in _spellings(cell)}
    used = set("".join(texts))
    return next(
        character for character in chain("|¦", map(chr, count(_PRIVATE_USE))) if character not in used
    )


def _is_response(item: object) -> bool:
    return isinstance(item, int) or (isinstance(item, str) and bool(item.strip()))


def _check_record(place: str, record: object) -> None:
    if not isinstance(record, dict):
        raise InputError(f"{place} is {brief(record)}; give every row as an object, as the first one is")
    if all(cell is None or cell == "" for cell in record.values()):
        raise InputError(f"{place} holds no value; fill it in or delete it")
    for key, cell in record.items():
        is_bad_list = isinstance(cell, list) and not (cell and all(map(_is_response, cell)))
        if is_bad_list or isinstance(cell, dict):
            raise InputError(
                f"{place}: {brief(key)} is {brief(cell)}; give a number, text, or a list of one or more of them"
            )
