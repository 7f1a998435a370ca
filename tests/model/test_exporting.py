"""A table leaves as an array, a data frame or a file, and comes back the same."""

import json
import sys
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hdsolve
from hdsolve import InputError, Table
from tests.support.folders import INSTANCES

NUMBERS = st.integers(-(2**64), 2**64) | st.fractions(max_denominator=20) | st.floats(-1e20, 1e20)
RESPONSES = NUMBERS | st.sampled_from(["red", "None", "nan", (1, 2)])
CELLS = RESPONSES | st.frozensets(RESPONSES, min_size=1, max_size=3)


def tables_of(cells):
    return st.lists(st.lists(cells, min_size=2, max_size=2), min_size=1, max_size=4).map(Table)


@given(tables_of(st.integers(0, 2)) | tables_of(NUMBERS) | tables_of(CELLS))
def test_arrays_and_frames_lose_nothing(table):
    assert list(Table(np.asarray(table))) == list(Table(table.to_pandas())) == list(table)
    assert Table(table.to_pandas(aliases=True)) == table


@pytest.mark.parametrize(
    ("cell", "dtype"),
    [
        (-3, np.int64),
        (0.1, np.float64),
        ("1/3", object),
        (2**63 + 1, object),
        ("red", object),
        ({1, 2}, object),
    ],
)
def test_an_array_has_the_plainest_type_that_is_exact(cell, dtype):
    assert np.asarray(Table([[cell, 1]])).dtype == dtype


def test_a_type_may_be_asked_for():
    table = Table([["1/3", "1e400", 2]])
    assert np.asarray(table, dtype=float).tolist() == [[1 / 3, np.inf, 2]]
    assert table[:, [0, 2]].to_numpy(str).tolist() == [["1/3", "2"]]
    assert Table([[0.1]]).to_numpy(object)[0, 0] == Fraction(1, 10)
    assert Table([[0, 1]]).to_numpy(bool).tolist() == [[False, True]]


@pytest.mark.parametrize(
    ("cell", "dtype"),
    [(0.5, int), (300, np.uint8), (2, bool), ("red", float), ({1, 2}, float), ({1, 2}, str)],
)
def test_a_type_that_would_change_an_entry_is_refused(cell, dtype):
    with pytest.raises(InputError, match="cannot hold"):
        Table([[cell]]).to_numpy(dtype)


def test_an_array_is_always_a_copy():
    table = Table([[0, 1]])
    np.asarray(table)[0, 0] = 5
    assert np.array(table).tolist() == [[0, 1]]
    with pytest.raises(ValueError, match="always a copy"):
        np.asarray(table, copy=False)


def test_each_column_of_a_frame_has_its_own_type():
    frame = Table([[1, 0.5, "1/3", "red"]]).to_pandas()
    assert list(frame.dtypes) == [np.int64, np.float64, object, object]


@pytest.fixture
def laden(tmp_path):
    """It has merged rows with different labels, costs, thresholds, an uncertain cell and a legend."""
    path = tmp_path / "irises.csv"
    lines = ["plant,length,petal,share,kind", "minutes,2,5,1,", "a,1,red|blue,50%,p", "b,2,red,25%,q"]
    path.write_text("\n".join([*lines, "c,4,blue,25%,q", "d,4,red,50%,p", "e,4,red,50%,r"]))
    return hdsolve.read_table(path, label="kind", either="|", threshold="length", cost_row="minutes")


def test_a_frame_keeps_all_that_a_table_knows(laden):
    frame = laden.to_pandas(aliases=True)
    assert (frame.index.name, list(frame["kind"])) == ("plant", list("pqqpr"))
    assert json.loads(json.dumps(frame.attrs)) == frame.attrs
    again = Table(frame)
    assert (again, again.legend, again._nouns) == (laden, laden.legend, laden._nouns)
    assert Table(frame.loc[["c", "a"], ["petal", "length ≤ 3", "kind"]]) == laden[["c", "a"], [2, 1]]


@pytest.mark.parametrize("label", [None, "kind"])
def test_a_frame_is_solved_as_its_table_is(laden, label):
    from_frame = hdsolve.greedy_tree(laden.to_pandas(), goal="identify", label=label)
    from_table = hdsolve.greedy_tree(laden, goal="identify")
    assert from_frame.average_cost == from_table.average_cost != from_table.average
    assert [node.label for node in from_frame.tree.nodes] == [node.label for node in from_table.tree.nodes]


def test_a_changed_frame_is_not_held_to_what_it_was(laden):
    frame = laden.to_pandas()
    with pytest.raises(InputError, match="carries costs, but none for scent"):
        Table(frame.assign(scent=1))
    with pytest.raises(InputError, match="label of row 'a'"):
        Table(frame.assign(kind=None))
    assert list(Table(frame.assign(**{"length ≤ 3": 7}))._thresholds) == ["length ≤ 1.5"]
    assert Table(frame.drop(columns="kind")).labels is None


def test_text_that_spells_a_number_stays_text(tmp_path):
    (tmp_path / "codes.csv").write_text("part,code\na,1.0\nb,1\nc,01\n")
    table = hdsolve.read_table(tmp_path / "codes.csv", text=True)
    assert Table(table.to_pandas()) == table
    assert list(Table(np.asarray(table))) == [("1.0",), ("1",), ("01",)]
    with pytest.raises(InputError, match="text that spells a number"):
        table.save(tmp_path / "again.csv")


def test_without_pandas_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ImportError, match="pip install pandas"):
        Table([[1]]).to_pandas()


@pytest.mark.parametrize("suffix", [".json", ".csv", ".tsv", ".txt", ".xlsx"])
def test_a_saved_table_reads_back_equal(tmp_path, suffix):
    path = tmp_path / f"table{suffix}"
    table = Table([["1/3", "=red"], [0.5, (1, "a")], ["1/3", "=red"]], rows=[1122, "b", "c"])
    table.save(path)
    assert hdsolve.read_table(path) == table
    plants = hdsolve.read_table(INSTANCES / "plants.csv", label="edible")
    plants.save(path)
    assert hdsolve.read_table(path, label=None if suffix == ".json" else "edible") == plants


def test_a_format_that_would_lose_something_is_refused_and_writes_nothing(laden, tmp_path):
    folder = tmp_path / "out"
    folder.mkdir()
    labelled = Table(pd.DataFrame({"x": [1, 2], "kind": [0, 1]}))._labelled("kind")
    for table, name, words in [
        (laden, "t.csv", "costs"),
        (labelled, "t.npy", "labels"),
        (laden, "t.doc", ".json"),
    ]:
        with pytest.raises(InputError, match=words):
            table.save(folder / name)
    with pytest.raises(InputError, match="give a file's name"):
        laden.save(None)
    assert list(folder.iterdir()) == []
    laden.save(folder / "t.json")
    assert hdsolve.read_table(folder / "t.json") == laden
