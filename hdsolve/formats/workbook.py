"""Excel workbooks (.xlsx)."""

import io
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO

from hdsolve.formats.grid import CellGrid, Record, collect
from hdsolve.formats.notes import ReaderNotes
from hdsolve.formats.npy import as_double
from hdsolve.formats.options import ReadOptions
from hdsolve.formats.source import Source
from hdsolve.formats.spreadsheet import as_text, as_written
from hdsolve.model.errors import InputError, option
from hdsolve.model.exact import brief, spell
from hdsolve.model.limits import MAX_SIDE, MAX_UNPACKED
from hdsolve.model.names import listing, locate
from hdsolve.model.table import Table

_SHEET_ROWS = 2**20
_SHEET_COLUMNS = 2**14
_WRITTEN_CELLS = 20_000_000  # Each takes up to about 50 bytes unpacked, and we must be able to read it back.


def read_workbook(source: Source, options: ReadOptions, notes: ReaderNotes) -> CellGrid:
    """The grid of one sheet. A formula counts as the value that was saved with it."""
    import openpyxl

    packed = source.stream if source.stream.seekable() else io.BytesIO(source.read(MAX_UNPACKED))
    try:
        with warnings.catch_warnings(action="ignore"):
            _check_archive(source.name, packed)
            book = openpyxl.load_workbook(packed, read_only=True, data_only=True, keep_links=False)
            sheet = _choose_sheet(source.name, book.worksheets, options.sheet, notes)
            notes.facts.append(f"sheet {brief(sheet.title)}")
            return collect(source.name, _records(sheet, options.decimal), options, notes)
    except (InputError, MemoryError):
        raise
    except Exception:  # openpyxl passes on whatever its ZIP and XML parsers raise.
        raise InputError(f"{source.name} is a damaged workbook; save it again as .xlsx or CSV") from None


def _check_archive(name: str, packed: BinaryIO) -> None:
    """ZIP readers stop at a member's declared size, so the sum of those bounds the work."""
    with zipfile.ZipFile(packed) as archive:
        size = sum(member.file_size for member in archive.infolist())
        if size > MAX_UNPACKED:
            raise InputError(
                f"{name} unpacks to {size:,} bytes, past the limit of {MAX_UNPACKED:,}; save it as CSV"
            )
        if not any(member.startswith("xl/") for member in archive.namelist()):
            raise InputError(
                f"{name} is a ZIP archive but no .xlsx workbook; save the table as .xlsx, .npy or CSV"
            )


def _choose_sheet(name: str, sheets: list[Any], wanted: str | int | None, notes: ReaderNotes) -> Any:
    if wanted is not None:
        return sheets[locate([sheet.title for sheet in sheets], wanted, "sheet")]
    filled = [
        sheet
        for sheet in sheets
        if sheet.sheet_state == "visible" and any(any(cells) for _, cells in _records(sheet, None))
    ]
    if len(filled) > 1:
        titles = listing([sheet.title for sheet in filled])
        notes.warn(f"{name} has the sheets {titles}; the first is read, and {option('sheet')} picks another")
    return (filled or sheets)[0]


def _records(sheet: Any, decimal: str | None) -> Iterator[Record]:
    sheet.reset_dimensions()  # Some programs declare a sheet's size wrongly, which would cut it short.
    for number, cells in enumerate(sheet.iter_rows(values_only=True), 1):
        if number > MAX_SIDE:
            raise InputError(f"sheet {brief(sheet.title)} is past the limit of {MAX_SIDE:,} rows")
        # A formatted row may run on, empty, to the sheet's last column.
        filled = len(cells) - cells.count(None)
        stop = filled
        while stop - cells[:stop].count(None) < filled:
            stop = min(2 * stop, len(cells))
        yield number, [_spelling(cell, decimal) for cell in cells[:stop]]


def _spelling(cell: object, decimal: str | None) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", "," if decimal == "comma" else ".")
    if isinstance(cell, int):
        return str(int(cell))  # True is 1.
    return "" if cell is None else str(cell)


def write_workbook(table: Table, stream: BinaryIO) -> None:
    """Names and text are typed as text. So is a number that a spreadsheet's 15 digits would change."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    rows = len(table.source_names)
    queries = len(table.query_names)
    if rows >= _SHEET_ROWS or queries >= _SHEET_COLUMNS or rows * queries > _WRITTEN_CELLS:
        raise InputError(
            f"{rows:,} rows by {queries:,} queries are too many for a workbook; write .csv instead"
        )
    book = Workbook(write_only=True)
    sheet = book.create_sheet("table")

    def typed(entries: Iterable[float | str]) -> Iterator[Any]:
        for entry in entries:
            if isinstance(entry, str):
                # Reading drops an apostrophe that guards a formula, so a user's own gets a second.
                guarded = entry if as_written(entry) == entry else as_text(entry)
                cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", guarded))
                cell.data_type = "s"
                yield cell
            else:
                yield entry

    doubles = [as_double(value) for value in table.values]
    entries = [
        number if number is not None and float(f"{number:.15g}") == number else spell(value)
        for number, value in zip(doubles, table.values, strict=True)
    ]
    sheet.append([None, *typed(table.query_names)])
    for name, row in zip(table.source_names, table.source_rows, strict=True):
        sheet.append(list(typed([name, *(entries[code] for code in table.codes[row].tolist())])))
    book.save(stream)
