"""A Table holds exactly what it was given, whatever Python type carried it."""

import pickle
from decimal import Decimal
from fractions import Fraction as F

import numpy as np
import pandas as pd
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from hdsolve import InputError, Table
from hdsolve.api.tables import as_table
from hdsolve.model.exact import parse_number, spell
from hdsolve.model.goal_checks import check_goal
from hdsolve.model.names import locate


def entries(table):
    return [list(table.row(row)) for row in table.source_rows]


@pytest.mark.parametrize(
    "cell",
    [
        "0.1",
        " 0.10 ",
        "1e-1",
        "1/10",
        0.1,
        np.float32(0.1),
        np.float16(0.1),
        Decimal("0.1"),
        F(1, 10),
        sympy.Rational(1, 10),
        sympy.Float("0.1"),
    ],
)
def test_one_tenth_is_exact_however_it_arrives(cell):
    assert Table([[cell]]).values == (F(1, 10),)


def test_a_float_and_its_exact_binary_value_differ():
    assert len(Table([[0.1, F(0.1), "0.10000000000000000001"]]).values) == 3


@pytest.mark.parametrize("kind", [bool, "u1", "i1", ">i4", "i8", "u8", "f2", "f4", "f8", str, object])
def test_arrays_equal_lists(kind):
    cells = [[1, 0, 1], [0, 0, 1], [1, 0, 1]]
    assert Table(np.array(cells).astype(kind)) == Table(cells) == Table(sympy.Matrix(cells))


@given(
    st.lists(
        st.lists(st.integers(-(2**63), 2**63 - 1) | st.integers(-3, 3), min_size=3, max_size=3), min_size=1
    )
)
def test_integer_arrays_keep_every_entry_and_merge_equal_rows(cells):
    table = Table(np.array(cells))
    assert entries(table) == cells
    assert table.shape[0] == len(set(map(tuple, cells)))
    assert list(table.values) == sorted({cell for row in cells for cell in row})


def test_an_array_of_several_bands():
    cells = np.random.default_rng(0).integers(0, 999, (700, 800)) / 8
    table = Table(cells)
    assert (np.array(table.values, float)[table.codes] == cells).all()


def test_order_is_exact_where_floats_tie_or_overflow():
    ascending = ["-1e400", "0", "1e-400", "1", "1.00000000000000000001", "1e400", "2e400", "a"]
    assert Table([ascending[::-1]]).codes.tolist() == [[7, 6, 5, 4, 3, 2, 1, 0]]


def test_a_data_frame_brings_its_names_and_keeps_each_columns_type():
    frame = pd.DataFrame(
        {"a": np.float32([0.1, 0.2]), "b": [2**60 + 1, 0], "c": [True, False]}, index=["p", "q"]
    )
    assert Table(frame) == Table(
        [["0.1", 2**60 + 1, 1], ["0.2", 0, 0]], rows=["p", "q"], queries=["a", "b", "c"]
    )
    assert Table(pd.DataFrame([[1, 2]])) == Table([[1, 2]])


def test_names_left_in_a_data_frames_column_are_warned_of(caplog):
    check_goal(Table(pd.DataFrame({"who": ["a", "b", "c"], "x": [0, 0, 1]})), "guess")
    assert "'who'" in caplog.text


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        ([], "at least one row"),
        ([[]], "at least one row"),
        ([[1, 2], [3]], "row 2 has 1 entries"),
        ([1, 2], "row 1 is 1"),
        (["ab"], "row 1 is 'ab'"),
        ("zoo.csv", "read_table"),
        ({"a": [1]}, "list of rows"),
        ([[1, None]], "row 1, column 2"),
        ([[1, " "]], "empty"),
        ([[1, [2]]], "not a single value"),
        ([[float("inf")]], "finite"),
        ([[10**3000]], "limit"),
        (np.array([[1, 2], [3, np.nan]]), "row 2, column 2"),
        (np.zeros(3), "shape"),
        (np.ma.masked_equal([[1, 2]], 2), "masked"),
        (pd.DataFrame({"a": pd.array([1, None])}), "row 2, column 1"),
    ],
)
def test_bad_cells_are_named(cells, words):
    with pytest.raises(InputError, match=words):
        Table(cells)


def test_merged_rows_keep_their_names_as_aliases():
    table = Table([[1], [2], [1], [3]], rows=["a", "a", "b", "a (2)"])
    assert table.source_names == ("a", "a (3)", "b", "a (2)")
    assert table.aliases == {"a": ("b",)}
    assert table._row_index("b") == table._row_index("@3") == 0


def test_a_name_wins_over_a_position():
    assert [locate(["2", "x", "@1"], wanted, "row") for wanted in (2, "3", "@2", "@1")] == [0, 2, 1, 0]
    with pytest.raises(InputError, match="did you mean 'x'"):
        locate(["2", "x"], "X", "row")


def test_a_table_is_immutable_even_after_pickling():
    source = np.array([[0, 1]], np.uint8)
    original = Table(source)
    source[0, 0] = 1
    table = pickle.loads(pickle.dumps(original))
    assert table == original == Table([[0, 1]]) != Table([[1, 0]])
    assert hash(table) == hash(original)
    with pytest.raises(AttributeError):
        table.labels = ("a",)
    with pytest.raises(ValueError, match="read-only"):
        table.codes[0, 0] = 1


def test_labels_come_from_a_column_and_are_joined_where_rows_are_equal():
    table = as_table([["p", 0], ["q", 1], ["p", 0]], label=1)
    assert (table.labels, table.query_names, table.values) == (("p", "q"), ("x2",), (0, 1))
    assert as_table([["q", 0], ["p", 0]], label=1).labels == ("p or q",)


def test_names_stay_text_when_shown():
    table = Table([[1]], rows=["<script>\x1b"])
    assert "<script>" not in table._repr_html_()
    assert "\x1b" not in str(table)
    assert repr(table) == "<Table of 1 row by 1 query>"


@given(st.fractions() | st.decimals(allow_nan=False, allow_infinity=False, places=4).map(F))
def test_a_spelled_number_parses_back(number):
    assert parse_number(spell(number)) == number


@pytest.mark.parametrize("text", ["1_0", "1/0", "٣", "0x1", "1e", ".", "nan", "1/-2", ""])
def test_what_is_no_number(text):
    assert parse_number(text) is None
