"""A workbook is read as its user sees it, or refused where what was saved is not what a spreadsheet would show."""

import zipfile

import openpyxl
import pytest
from openpyxl.styles import Font

import hdsolve

ROWS = [[None, "a", "b"], ["p", 1, 0], ["q", 0, 1], ["r", 0, 0]]
PLAIN = hdsolve.Table([[1, 0], [0, 1], [0, 0]], rows=["p", "q", "r"], queries=["a", "b"])
UNSAVED = "<f>1+1</f><v />"


def sheet_of(rows, *merged):
    sheet = openpyxl.Workbook().active
    for row in rows:
        sheet.append(row)
    for cells in merged:
        sheet.merge_cells(cells)
    return sheet


@pytest.fixture
def read(tmp_path):
    """Reads a sheet, after replacing pieces of its XML with what other programs write."""

    def read(sheet, *replacements, **options):
        sheet.parent.save(tmp_path / "first.xlsx")
        with (
            zipfile.ZipFile(tmp_path / "first.xlsx") as old,
            zipfile.ZipFile(tmp_path / "t.xlsx", "w") as new,
        ):
            members = {name: old.read(name).decode().replace("<v></v>", "<v />") for name in old.namelist()}
            for before, after in replacements:
                [name] = [name for name, text in members.items() if before in text]
                members[name] = members[name].replace(before, after, 1)
            for name, text in members.items():
                new.writestr(name, text)
        return hdsolve.read_table(tmp_path / "t.xlsx", **options)

    return read


def cells(table):
    return [list(table.row(row)) for row in table.source_rows]


def test_rows_and_cells_that_hold_only_formatting_are_empty(read):
    sheet = sheet_of(ROWS)
    sheet.row_dimensions[1_048_575].height = 20
    sheet["XFD1048576"].font = Font(bold=True)
    assert read(sheet) == PLAIN


def test_a_value_past_the_last_row_is_still_refused(read):
    sheet = sheet_of(ROWS)
    sheet["A1048576"] = 1
    with pytest.raises(hdsolve.InputError, match="past the limit of 1,000,000 rows"):
        read(sheet)


@pytest.mark.parametrize("saved", ["<v />", "", "<v>0</v>"])
@pytest.mark.parametrize("options", [{}, {"blank": 0}])
def test_formulas_that_were_never_calculated_are_refused(read, saved, options):
    with pytest.raises(
        hdsolve.InputError, match=r"cell D2 .* never calculated.* open the workbook and save it"
    ):
        read(sheet_of([[], ["p", 1, 0, "=1+1"], ["q", 0, 1]]), (UNSAVED, f"<f>1+1</f>{saved}"), **options)


def test_a_sheet_of_nothing_but_such_formulas_is_not_passed_over(read):
    sheet = sheet_of([["=1+1"]])
    sheet.parent.create_sheet("other").append([1, 2])
    with pytest.raises(hdsolve.InputError, match="never calculated"):
        read(sheet)


def test_a_zero_that_a_spreadsheet_calculated_is_read(read, caplog):
    table = read(sheet_of([[1, "=1+1"]]), (UNSAVED, "<f>1-1</f><v>0</v>"), (' fullCalcOnLoad="1"', ""))
    assert (cells(table), caplog.text) == ([[1, 0]], "")


def test_a_doubtful_zero_among_calculated_formulas_gets_a_warning(read, caplog):
    read(sheet_of([["=1+1", "=1+1"]]), (UNSAVED, "<f>1+1</f><v>2</v>"), (UNSAVED, "<f>1+1</f><v>0</v>"))
    assert "cell B1 holds a formula saved as 0" in caplog.text


def test_a_formula_that_gave_empty_text_is_an_empty_cell(read):
    empty = (f'"B2">{UNSAVED}', '"B2" t="str"><f>""</f><v></v>')
    assert cells(read(sheet_of([[1, 2], [3, "=1+1"]]), empty, blank=7)) == [[1, 2], [3, 7]]


def test_numbers_have_the_fifteen_digits_that_a_spreadsheet_compares(read):
    sheet = sheet_of([[0.3, 0.25, 0.123456789012345, 1e-20]])
    table = read(sheet, ("<v>0.25</v>", "<v>0.30000000000000004</v>"))
    assert cells(table) == cells(hdsolve.Table([["0.3", "0.3", "0.123456789012345", "1e-20"]]))


@pytest.mark.parametrize(
    ("merged", "expected"),
    [
        ("B2:B3", [[1, 0], [1, 1], [0, 0]]),
        ("B2:C2", [[1, 1], [0, 1], [0, 0]]),
        ("B2:C4", [[1, 1], [1, 1], [1, 1]]),
        ("E7:F9", [[1, 0], [0, 1], [0, 0]]),
    ],
)
def test_a_merged_range_holds_its_value_in_every_cell(read, merged, expected):
    assert cells(read(sheet_of(ROWS, merged), blank=9)) == expected


def test_merged_text_is_a_response_in_a_row_and_a_title_above_the_header(read):
    rows = [["Survey"], ["name", "a", "b"], ["p", "yes"], ["q", "no", "yes"]]
    table = read(sheet_of(rows, "A1:C1", "B3:C3"))
    assert (table.query_names, cells(table)) == (("a", "b"), [["yes", "yes"], ["no", "yes"]])
    table = read(sheet_of(rows[2:], "B1:C1"), header=False)
    assert cells(table) == [["yes", "yes"], ["no", "yes"]]


@pytest.mark.parametrize("huge", ["B2:B1048576", "B2:XFD900000"])
def test_a_huge_merged_range_is_refused_before_it_is_filled(read, huge):
    with pytest.raises(hdsolve.InputError, match=r"merged range .* past the limit"):
        read(sheet_of(ROWS, "B2:B3"), ("B2:B3", huge))


def test_hidden_rows_and_columns_are_read_with_a_note(read, caplog):
    sheet = sheet_of(ROWS)
    sheet.row_dimensions[9].hidden = True
    sheet.column_dimensions["H"].hidden = True
    assert (read(sheet), caplog.text) == (PLAIN, "")
    sheet.row_dimensions[3].hidden = True
    sheet.column_dimensions.group("B", "D", hidden=True)
    assert read(sheet) == PLAIN
    assert "1 hidden row, from row 3" in caplog.text
    assert "2 hidden columns, from column B" in caplog.text
