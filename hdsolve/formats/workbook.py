"""Excel workbooks (.xlsx)."""

import io
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice
from typing import Any, BinaryIO

from hdsolve.formats import worksheet
from hdsolve.formats.grid import CellGrid, Record, collect
from hdsolve.formats.notes import ReaderNotes
from hdsolve.formats.options import ReadOptions
from hdsolve.formats.source import Source
from hdsolve.formats.spellings import spells_number
from hdsolve.formats.spreadsheet import as_text, as_written
from hdsolve.formats.worksheet import MergedRange, SheetFacts
from hdsolve.model.errors import InputError, option
from hdsolve.model.exact import as_double, brief, spell
from hdsolve.model.limits import MAX_SIDE, MAX_UNPACKED
from hdsolve.model.names import counted, listing, locate
from hdsolve.model.table import Table

_SHEET_ROWS = 2**20
_SHEET_COLUMNS = 2**14
_WRITTEN_CELLS = 20_000_000  # Each takes up to about 50 bytes unpacked, and we must be able to read it back.
_SETTINGS = "xl/workbook.xml"
_RECALCULATE = "open the workbook and save it (in LibreOffice, press Ctrl+Shift+F9 first)"


def read_workbook(source: Source, options: ReadOptions, notes: ReaderNotes) -> CellGrid:
    """The grid of one sheet, as a spreadsheet shows it. A formula counts as the value that was saved with it."""
    import openpyxl

    packed = source.stream if source.stream.seekable() else io.BytesIO(source.read(MAX_UNPACKED))
    try:
        with warnings.catch_warnings(action="ignore"):
            _check_archive(source.name, packed)
            book = openpyxl.load_workbook(packed, read_only=True, data_only=True, keep_links=False)
            sheet = _choose_sheet(source.name, book.worksheets, options.sheet, notes)
            notes.facts.append(f"sheet {brief(sheet.title)}")
            facts = worksheet.sheet_facts(sheet._get_source())
            _check_formulas(source.name, packed, facts, notes)
            _warn_of_hidden(source.name, facts, notes)
            return collect(source.name, _records(source.name, sheet, facts, options), options, notes)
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
    visible = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    filled = [sheet for sheet in visible if not worksheet.is_empty(sheet._get_source())]
    if len(filled) > 1:
        titles = listing([sheet.title for sheet in filled])
        notes.warn(f"{name} has the sheets {titles}; the first is read, and {option('sheet')} picks another")
    return (filled or sheets)[0]


def _check_formulas(name: str, packed: BinaryIO, facts: SheetFacts, notes: ReaderNotes) -> None:
    """Programs that write formulas save no value with them, or save 0 and ask the spreadsheet to calculate."""
    if facts.first_formula_without_value:
        raise InputError(
            f"{name}, cell {facts.first_formula_without_value} holds a formula that was never calculated; "
            f"{_RECALCULATE}"
        )
    if facts.first_formula_with_zero and _asks_for_calculation(packed):
        place = f"{name}, cell {facts.first_formula_with_zero}"
        if not facts.has_other_formulas:
            raise InputError(
                f"{place} holds a formula that was never calculated: every formula is saved as 0; {_RECALCULATE}"
            )
        notes.warn(
            f"{place} holds a formula saved as 0, which may never have been calculated; {_RECALCULATE}"
        )


def _asks_for_calculation(packed: BinaryIO) -> bool:
    """Read from the XML, since openpyxl says yes where the workbook says nothing."""
    with zipfile.ZipFile(packed) as archive:
        return _SETTINGS in archive.namelist() and worksheet.asks_for_calculation(archive.open(_SETTINGS))


def _warn_of_hidden(name: str, facts: SheetFacts, notes: ReaderNotes) -> None:
    if facts.hidden_rows:
        notes.warn(
            f"{name} has {counted(len(facts.hidden_rows), 'hidden row')}, from row {facts.hidden_rows[0]}; "
            "hidden and filtered rows are read like the others, so delete any that should not count"
        )
    if facts.hidden_columns:
        notes.warn(
            f"{name} has {counted(len(facts.hidden_columns), 'hidden column')}, "
            f"from column {facts.hidden_columns[0]}; hidden columns are read like the others, "
            f"so give any that should not count to {option('drop')}"
        )


def _records(name: str, sheet: Any, facts: SheetFacts, options: ReadOptions) -> Iterator[Record]:
    """The rows, up to the last that holds a value. Formatting may run on to the end of the sheet."""
    if facts.last_row > MAX_SIDE:
        raise InputError(f"sheet {brief(sheet.title)} is past the limit of {MAX_SIDE:,} rows")
    sheet.reset_dimensions()  # Some programs declare a sheet's size wrongly, which would cut it short.
    rows = islice(sheet.iter_rows(values_only=True), facts.last_row)
    spelled = (_spellings(cells, options.decimal) for cells in rows)
    return enumerate(_unmerged(name, spelled, facts.merged, options), 1)


def _unmerged(
    name: str, rows: Iterator[list[str]], merged: list[MergedRange], options: ReadOptions
) -> Iterator[list[str]]:
    """The rows, with the value of each merged range in all of its cells.

    Text that is merged across columns, in the header or above it, is a title and stays in its first cell.
    """
    starting: dict[int, list[MergedRange]] = {}
    for span in merged:
        starting.setdefault(span.top, []).append(span)
    running: list[tuple[MergedRange, str]] = []
    covered = 0
    has_table_begun = False
    for number in count(1):
        running = [(span, value) for span, value in running if number <= span.bottom]
        cells = next(rows, [] if running else None)
        if cells is None:
            return
        has_several = len(cells) - cells.count("") > 1
        may_be_title = not has_table_begun and not (has_several and options.header is False)
        has_table_begun = has_table_begun or has_several
        for span in starting.get(number, []):
            value = cells[span.left - 1] if span.left <= len(cells) else ""
            is_title = may_be_title and span.right > span.left and not spells_number(value)
            if value and not is_title:
                running.append((span, value))
                covered += (span.bottom - span.top + 1) * (span.right - span.left + 1)
                _require_within_limits(name, span, covered, options.max_cells)
        for span, value in running:
            cells += [""] * (span.right - len(cells))
            cells[span.left - 1 : span.right] = [value] * (span.right - span.left + 1)
        yield cells


def _require_within_limits(name: str, span: MergedRange, covered: int, max_cells: int) -> None:
    """A few bytes can merge a whole sheet, so the size is checked before any cell is filled in."""
    place = f"{name}, row {span.top}, column {span.left}"
    if span.bottom > MAX_SIDE:
        raise InputError(
            f"{place} starts a merged range that runs past the limit of {MAX_SIDE:,} rows; unmerge it"
        )
    if covered > max(max_cells, MAX_SIDE):
        raise InputError(
            f"{place} starts a merged range that takes the sheet past the limit of {max_cells:,} cells; "
            f"unmerge it, or raise {option('max_cells')}"
        )


def _spellings(cells: Sequence[object], decimal: str | None) -> list[str]:
    # A formatted row may run on, empty, to the sheet's last column.
    filled = len(cells) - cells.count(None)
    stop = filled
    while stop - cells[:stop].count(None) < filled:
        stop = min(2 * stop, len(cells))
    return [_spelling(cell, decimal) for cell in cells[:stop]]


def _spelling(cell: object, decimal: str | None) -> str:
    if isinstance(cell, float):
        # A spreadsheet saves 17 digits, but shows and compares 15: to its user, 0.1 + 0.2 is 0.3.
        return f"{cell:.15g}".replace(".", "," if decimal == "comma" else ".")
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
