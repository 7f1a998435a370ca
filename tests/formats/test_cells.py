"""Unknown cells, lists of responses and thresholds are read as they are meant, or refused with a way out."""

from fractions import Fraction

import numpy as np
import pytest

from hdsolve import InputError, Table, read_table
from hdsolve.model.goal_checks import table_warnings


def column(table, at=0):
    return [table.row(row)[at] for row in table.source_rows]


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        ("on off ?", {"unknown": "?"}, ["on", "off", {"on", "off"}]),
        ("on on ?", {"unknown": "?"}, ["on", "on", "on"]),
        ("? ? ?", {"unknown": "?"}, ["unknown"] * 3),
        ("0 1 -1.0", {"unknown": -1}, [0, 1, {0, 1}]),
        ("0 1 NaN", {"unknown": "nan"}, [0, 1, {0, 1}]),
        ("0 1 ", {"unknown": ""}, [0, 1, {0, 1}]),
        ("0/1 0.5 1/1.0", {"either": "/"}, [{0, 1}, Fraction(1, 2), 1]),
        ("0/1 1.0 1/1.0", {"either": "/", "text": True}, [{"0", "1"}, "1.0", {"1", "1.0"}]),
        ("-1 +1 -1,+1", {"either": ","}, [-1, 1, {-1, 1}]),
        ("a/b c N/A", {"either": "/", "unknown": ["N/A", "?"]}, [{"a", "b"}, "c", {"a", "b", "c"}]),
        ("a b a/?", {"either": "/", "unknown": "?"}, ["a", "b", {"a", "b"}]),
        ("0.9/1.1 1/2.2 3", {"either": "/", "round": 0}, [1, {1, 2}, 3]),
    ],
)
def test_what_a_cell_means(saved, cells, options, expected):
    lines = [f"{name};{cell};{name}{name}" for name, cell in zip("pqr", cells.split(" "), strict=True)]
    assert column(read_table(saved("|".join([";x;y", *lines])), **options)) == expected


def test_sets_in_python_are_the_same_cells(saved):
    table = read_table(saved(",x,y|p,red / white,?|q,red,1|r,white,2"), either="/", unknown="?")
    cells = [[{"white", "red"}, frozenset([1, "2"])], [{"red"}, 1], ["white", 2]]
    assert table == Table(cells, rows=list("pqr"), queries=list("xy"))


def test_uncertain_cells_do_not_turn_a_query_into_names(saved):
    assert read_table(saved("x,y|on,1|on,2|off,1|?,3"), unknown="?").query_names == ("x", "y")
    assert read_table(saved("x,y|on,1|on,2|off,1|on/off,3"), either="/").query_names == ("x", "y")


def test_cells_that_overlap_are_not_taken_for_names(tmp_path):
    colours = ["a", "b", "c", "d", "a/b", "b/c", "c/d", "a/d"]
    path = tmp_path / "key.csv"
    path.write_text("plant,petal\n" + "".join(f"p{row},{cell}\n" for row, cell in enumerate(colours)))
    assert any("other text in every row" in text for text in table_warnings(read_table(path), "identify"))
    assert not table_warnings(read_table(path, either="/"), "identify")


def test_an_array_may_mark_unknown_cells_with_nan(tmp_path):
    np.save(tmp_path / "t.npy", [[0, 0], [1, 1], [np.nan, 2]])
    assert column(read_table(tmp_path / "t.npy", unknown="nan")) == [0, 1, {0, 1}]


def test_thresholds_lie_midway_and_have_their_columns_cost(saved):
    path = saved(",size,wet,age|p,1,0,1|q,2,1,2|r,4,1,3|cost,5,1/2,7")
    table = read_table(path, threshold="size", cost_row="cost")
    assert table.query_names == ("size ≤ 1.5", "size ≤ 3", "wet", "age")
    assert (column(table, 0), column(table, 1)) == (["yes", "no", "no"], ["yes", "yes", "no"])
    assert table.costs == (5, 5, Fraction(1, 2), 7)
    every = read_table(path, thresholds=True, cost_row="cost")
    assert every.query_names[2:] == ("wet", "age ≤ 1.5", "age ≤ 2.5")


def test_an_uncertain_measurement_is_uncertain_only_at_the_thresholds_that_it_spans(saved):
    table = read_table(saved(",x|p,1|q,2|r,3|s,1/2|t,?"), thresholds=True, either="/", unknown="?")
    both = {"yes", "no"}
    assert (column(table, 0)[3:], column(table, 1)[3:]) == ([both, both], ["yes", both])
    assert "answers each threshold anew" in table_warnings(table, "identify")[0]


MANY = "|".join(f"r{row},{row}" for row in range(65))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (",x|p,a/|q,b", {"either": "/"}, "line 2, column 2: 'a/' has no response on one side"),
        (",x|p,a|q,b", {"either": ""}, "either is ''"),
        (",x|p,a|q,b", {"either": ",", "decimal": "comma"}, "cannot be both"),
        (",x|p,a|q,b", {"unknown": "", "blank": 0}, "both say what an empty cell means"),
        (",x|p,0/1|q,1", {"either": "/", "goal": "max"}, "row 'p', column 'x' is uncertain .*identify"),
        (",x|p,1|q,2|r,3|s,?", {"thresholds": True}, "'x' holds the text '.'.* unknown='.'"),
        (",x,y|p,1,a|q,2,b", {"threshold": "y", "label": "y"}, "'y' is no query"),
        (",x|p,1|q,2", {"threshold": "z"}, "'z'"),
        (
            ",x|p," + "/".join(map(str, range(65))),
            {"either": "/"},
            "line 2, column 2 lists 65 .* limit of 64",
        ),
        (f",x|{MANY}|s,?", {"unknown": "?"}, "'x' has unknown cells and 65 responses, past the limit of 64"),
        (f",x|{MANY}", {"thresholds": True, "max_cells": 1000}, "with its thresholds.* limit of 1,000"),
    ],
    ids=lambda each: str(each)[:24],
)
def test_refusals(saved, text, options, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(text), **options)


def test_too_many_thresholds_are_refused_before_they_are_made(tmp_path):
    np.save(tmp_path / "t.npy", np.arange(20_002)[:, None])
    with pytest.raises(InputError, match=r"20,001, past the limit of 20,000.*round"):
        read_table(tmp_path / "t.npy", thresholds=True)


@pytest.mark.parametrize(("cell", "message"), [(set(), "is empty"), (set(range(65)), "limit of 64")])
def test_a_bad_set_is_refused_with_its_place(cell, message):
    with pytest.raises(InputError, match=f"row 1, column 2: .*{message}"):
        Table([[0, cell]])
