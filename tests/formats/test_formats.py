"""Workbooks, arrays and our JSON; and that what we write reads back equal and stays text."""

import csv
import json
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hdsolve import InputError, Table, family, read_table
from hdsolve.formats.spreadsheet import as_text, as_written
from hdsolve.formats.writing import writer_for
from tests.support.folders import FIXTURES

PINNED = FIXTURES / "formats" / "table-v1.json"
HOSTILE = ["=1+1", "+cmd", "-x", "@SUM(A1)", "'=a", "#N/A", 'a"b', "a,b;c", "007", "1/2", "-1/2"]


def written(table, path):
    with path.open("wb") as stream:
        writer_for(path)(table, stream)
    return path


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "json"])
def test_awkward_names_and_values_read_back(tmp_path, suffix):
    cells = [
        [f"{i}/3", "-1/3", "=A1", 10**20 + 1, "0.1234567890123456", "1.234"] for i in range(len(HOSTILE))
    ]
    table = Table(cells, rows=HOSTILE, queries=HOSTILE[:6])
    assert read_table(written(table, tmp_path / f"t.{suffix}"), goal="guess") == table


def test_no_cell_that_we_write_is_a_formula(tmp_path):
    table = Table([["=A1", -i] for i in range(len(HOSTILE))], rows=HOSTILE)
    with written(table, tmp_path / "t.csv").open() as stream:
        cells = [cell for row in csv.reader(stream) for cell in row]
    assert [cell for cell in cells if cell.startswith(tuple("=+-@"))] == [
        str(-i) for i in range(1, len(HOSTILE))
    ]
    sheet = openpyxl.load_workbook(written(table, tmp_path / "t.xlsx")).active
    assert {cell.data_type for row in sheet["A2:B12"] for cell in row} == {"s"}


@given(st.text("'=+-@ 1/a"))
def test_the_guard_against_formulas_is_reversible(cell):
    assert as_written(as_text(cell)) == cell


def test_a_workbook_as_people_lay_it_out(tmp_path, caplog):
    rows = [["Pump faults"], [], [None, "cause", "a", "b"], [None, "p", 0.1, True], [None, "q", "1/3", 2.0]]
    path = workbook(tmp_path / "t.xlsx", empty=[], data=rows, other=[[7]])
    assert read_table(path) == Table([["0.1", 1], ["1/3", 2]], rows=["p", "q"], queries=["a", "b"])
    assert "and sheet picks" in caplog.text
    assert read_table(path, sheet="other") == read_table(path, sheet=3) == Table([[7]])


def test_a_workbooks_numbers_do_not_depend_on_the_decimal_mark(tmp_path):
    path = workbook(tmp_path / "t.xlsx", data=[[1.234, "0,5"]])
    assert read_table(path, decimal="comma") == Table([["1.234", "0.5"]])
    with pytest.raises(InputError, match="decimal"):
        read_table(path)


def test_a_damaged_workbook_and_a_formula_without_its_value(tmp_path):
    path = workbook(tmp_path / "t.xlsx", data=[[1, 2], [3, "=A1"]])
    with pytest.raises(InputError, match="cell B2 holds a formula"):
        read_table(path)
    path.write_bytes(path.read_bytes()[:900])
    with pytest.raises(InputError, match="damaged"):
        read_table(path)


@pytest.mark.parametrize(
    "cells",
    [
        np.float32([[0.1, 2], [3, -4]]),
        np.arange(10).reshape(2, 5),
        np.eye(2, dtype=bool),
        np.arange(6.0).reshape(2, 3).T,
    ],
)
def test_an_array_file_is_all_entries(tmp_path, cells):
    np.save(tmp_path / "t.npy", cells)
    table = read_table(tmp_path / "t.npy")
    assert table == Table(cells) == read_table(written(table, tmp_path / "again.npy"))


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_an_array_is_never_unpickled(tmp_path):
    np.save(tmp_path / "t.npy", np.array([[Trap(tmp_path / "ran")]]))
    with pytest.raises(InputError, match="never unpickled"):
        read_table(tmp_path / "t.npy")
    assert not (tmp_path / "ran").exists()


def test_bad_arrays(tmp_path):
    path = tmp_path / "t.npy"
    for cells, words in [(np.zeros(3), "shape"), ([[1j]], "complex"), ([[1, np.nan]], "row 1, column 2")]:
        np.save(path, cells)
        with pytest.raises(InputError, match=words):
            read_table(path)
    assert read_table(path, blank=0) == Table([[1, 0]])
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(InputError, match="truncated"):
        read_table(path)
    with pytest.raises(InputError, match="'1/3' exactly"):
        written(Table([["1/3"]]), path)


def test_json_keeps_the_legend(tmp_path):
    table = family("mastermind:2,3")
    assert read_table(written(table, tmp_path / "t.json")).legend == table.legend


def test_version_1_keeps_aliases_labels_and_text(tmp_path):
    table = read_table(PINNED)
    assert (table.aliases, table.labels) == ({"p": ("r",)}, ("good", "bad"))
    assert [table.row(0), table.row(1)] == [(0.5, "1"), (1, "wet")]
    assert table.legend == {0.5: "half"}
    assert json.loads(written(table, tmp_path / "t.json").read_text()) == json.loads(PINNED.read_text())
    assert read_table(PINNED, drop="b").labels == table.labels


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("version", 3),
        ("version", True),
        ("format", "x"),
        ("numbers", [1]),
        ("numbers", ["a"]),
        ("labels", ["a"]),
    ]
    + [("cells", [[0, 2], [0, 2], last]) for last in ([0], [0, 4], [0, -1], [0, True], [0, 1.0], None)],
)
def test_a_bad_field_is_named(tmp_path, field, value):
    (tmp_path / "t.json").write_text(json.dumps(json.loads(PINNED.read_text()) | {field: value}))
    with pytest.raises(InputError, match=field):
        read_table(tmp_path / "t.json")
