"""What a sheet's XML says besides its values, which openpyxl does not tell when it streams a sheet."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO, NamedTuple
from xml.etree.ElementTree import Element, iterparse

_MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_TRUE = ("1", "true")


class MergedRange(NamedTuple):
    """Rows and columns count from 1, and both ends belong to the range."""

    top: int
    bottom: int
    left: int
    right: int


@dataclass
class SheetFacts:
    """Only rows and columns that hold something count. Cells are named as in a spreadsheet, such as D2."""

    last_row: int = 0
    hidden_rows: list[int] = field(default_factory=list)
    hidden_columns: list[str] = field(default_factory=list)
    merged: list[MergedRange] = field(default_factory=list)
    first_formula_without_value: str | None = None
    first_formula_with_zero: str | None = None
    has_other_formulas: bool = False


def asks_for_calculation(workbook_xml: IO[bytes]) -> bool:
    """Whether the program that wrote a workbook left its formulas for a spreadsheet to calculate."""
    settings = (element for element in _elements(workbook_xml) if element.tag == f"{_MAIN}calcPr")
    return any(element.get("fullCalcOnLoad") in _TRUE for element in settings)


def is_empty(sheet_xml: IO[bytes]) -> bool:
    for element in _elements(sheet_xml):
        if element.tag == f"{_MAIN}row":
            if any(map(_is_filled, element)):
                return False
            element.clear()
    return True


def sheet_facts(sheet_xml: IO[bytes]) -> SheetFacts:
    from openpyxl.utils.cell import get_column_letter, range_boundaries

    facts = SheetFacts()
    filled_columns: set[int] = set()
    hidden_spans = []
    row = 0
    for element in _elements(sheet_xml):
        if element.tag == f"{_MAIN}row":
            row = int(float(element.get("r", row + 1)))
            filled_columns.update(_note_row(facts, element, row))
            element.clear()
        elif element.tag == f"{_MAIN}col" and element.get("hidden") in _TRUE:
            hidden_spans.append(range(int(element.attrib["min"]), int(element.attrib["max"]) + 1))
        elif element.tag == f"{_MAIN}mergeCell":
            left, top, right, bottom = map(int, range_boundaries(element.attrib["ref"]))
            facts.merged.append(MergedRange(top=top, bottom=bottom, left=left, right=right))
    hidden = [column for column in sorted(filled_columns) if any(column in span for span in hidden_spans)]
    facts.hidden_columns = list(map(get_column_letter, hidden))
    return facts


def _elements(xml: IO[bytes]) -> Iterator[Element]:
    return (element for _, element in iterparse(xml))


def _is_filled(cell: Element) -> bool:
    return cell.find(f"{_MAIN}f") is not None or any(cell.itertext())


def _note_row(facts: SheetFacts, element: Element, row: int) -> list[int]:
    """Add a row to the facts, and give the columns in which it holds something."""
    from openpyxl.utils.cell import column_index_from_string, get_column_letter

    filled = []
    column = 0
    for cell in element:
        name = cell.get("r")
        column = column_index_from_string(name.rstrip("0123456789")) if name else column + 1
        if not _is_filled(cell):
            continue
        filled.append(column)
        if cell.find(f"{_MAIN}f") is not None:
            _note_formula(facts, cell, f"{get_column_letter(column)}{row}")
    if filled:
        facts.last_row = max(facts.last_row, row)
        if element.get("hidden") in _TRUE:
            facts.hidden_rows.append(row)
    return filled


def _note_formula(facts: SheetFacts, cell: Element, name: str) -> None:
    saved = cell.findtext(f"{_MAIN}v")
    gave_empty_text = saved == "" and cell.get("t") == "str"
    if not saved and not gave_empty_text and cell.find(f"{_MAIN}is") is None:
        facts.first_formula_without_value = facts.first_formula_without_value or name
    elif saved == "0" and cell.get("t", "n") == "n":
        facts.first_formula_with_zero = facts.first_formula_with_zero or name
    else:
        facts.has_other_formulas = True
