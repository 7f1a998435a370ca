"""A table that seems to mean something else draws a warning with the place and the option; a clean one none."""

import re

import pytest

import hdsolve
from hdsolve import Table, read_table
from hdsolve.families.registry import FAMILIES
from hdsolve.model.goal_checks import table_warnings
from tests.support.folders import INSTANCES


def with_column(cells, title="x"):
    return "|".join([f";{title};y", *(f"r{row};{cell};{row % 2}" for row, cell in enumerate(cells.split()))])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        *[
            (with_column(f"on off {mark}"), f"line 4, column 2: .* under 'x' .* unknown='{re.escape(mark)}'")
            for mark in ("?", "NA", "Unknown", "variable", "u")
        ],
        (with_column("a b a/b"), "line 4, column 2: 'a/b' .* either='/'"),
        (with_column("0 1 0,1"), "'0,1' under 'x' is read as one number.* either=','"),
        (with_column("1.1 1.2 1.3 2.1"), "column 'x' seems to hold measurements.* threshold='x'"),
        (with_column(" ".join(map(str, range(100, 130)))), "measurements"),
        (with_column("5 3 2", "failure rate"), "prior_column='failure rate'"),
        (with_column("5 3 2", "Cost ($)"), r"cost_row='Cost \(\$\)'"),
        ("len,name|1,a|1,b|2,c", "column 'name' has other text in every row.* names"),
        (",a,b|p,0,1|q,1,0|minutes,5,2", "row 'minutes' .* cost_row='minutes'"),
    ],
)
def test_a_doubt_names_the_place_and_the_option(saved, text, message):
    [warning] = table_warnings(read_table(saved(text)), "identify")
    assert re.search(message, warning)


@pytest.mark.parametrize(
    "text",
    [
        with_column("a b u v"),
        with_column("a b a/c"),
        with_column("0 1/4 1/2 1 0 1/4"),
        with_column("0 2 4 5 6 8"),
        with_column("0 1 0", "rate"),
        with_column("high low high", "price"),
    ],
)
def test_what_only_looks_alike_draws_none(saved, text):
    assert table_warnings(read_table(saved(text)), "identify") == ()


def test_a_listed_response_in_another_case(saved):
    [warning] = table_warnings(read_table(saved(with_column("red white Red/white")), either="/"), "guess")
    assert "line 4, column 2: 'Red' and 'red' differ only in letter case" in warning


def test_the_examples_draw_none():
    tables = [read_table(INSTANCES / f"{name}.csv") for name in ("doses", "faults", "plants")]
    tables += [hdsolve.family(each.example) for each in FAMILIES.values() if ".txt" not in each.example]
    for table in tables:
        assert table_warnings(table, "identify") == table_warnings(table, "max") == ()


def test_a_doubt_lapses_with_its_column_and_the_next_one_speaks(saved):
    path = saved(",a,b|p,1.1,2.5|q,1.2,2.6|r,1.3,2.7|s,1.4,2.8")
    [warning] = table_warnings(read_table(path, threshold="a"), "identify")
    assert "column 'b'" in warning
    assert table_warnings(read_table(path, thresholds=True), "identify") == ()


def test_under_max_measurements_are_plain_but_a_list_is_not(saved):
    assert table_warnings(read_table(saved(with_column("1.1 1.2 1.3 2.1"))), "max") == ()
    [warning] = table_warnings(read_table(saved(with_column("0 1 0/1"))), "max")
    assert "either='/'" in warning


def test_a_table_from_python_is_told_to_use_sets():
    table = Table([["on", "a"], ["off", "b"], ["?", "a/b"]], rows=list("pqr"))
    unknown, listed = table_warnings(table, "guess")
    assert re.search(r"row 'r': '\?' under 'x1' .* put the set", unknown)
    assert "write it as a set" in listed
