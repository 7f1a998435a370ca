"""Costs are matched to queries as a prior is to rows, and neither is ever a part of the table."""

import re
from fractions import Fraction

import pandas as pd
import pytest

import hdsolve
from hdsolve import InputError, Table, read_table
from hdsolve.formats.costs import query_costs
from hdsolve.formats.own_amounts import without_own_amounts
from hdsolve.formats.priors import prior_weights

TABLE = Table([[0, 0, 0], [1, 0, 1]], queries=["scope", "led", "beep"])
COSTS = (50, Fraction(1, 2), 1)
RATED = "fault,rate,t1,t2|fuse,5,0,0|relay,3,1,0|pump,2,1,1"
UNRATED = Table([[0, 0], [1, 0], [1, 1]], rows=["fuse", "relay", "pump"], queries=["t1", "t2"])


@pytest.mark.parametrize(
    "text",
    [
        "query,cost|beep,1|scope,50|led,0.5",
        "Beep;1|SCOPE;50|led;0,5",
        "50|1/2|1",
        "minutes|50|0.5|1",
        "50,0.5,1",
        "led,beep,scope|0.5,1,50",
        '{"beep": 1, "led": 0.5, "scope": 50}',
        "[50, 0.5, 1]",
        '[{"test": "led", "cost": 0.5}, {"test": "beep", "cost": 1}, {"test": "scope", "cost": 50}]',
    ],
)
def test_the_forms_of_a_file(saved, text):
    assert query_costs(TABLE, saved(text)) == COSTS


def test_the_forms_in_python():
    named = {"beep": 1, "led": "1/2", "scope": 50}
    for costs in ([50, 0.5, 1], named, pd.Series(named)):
        assert query_costs(TABLE, costs) == COSTS


def test_one_of_several_columns(saved):
    path = saved("test,minutes,dollars|scope,1,50|led,1,0.5|beep,2,1")
    assert query_costs(TABLE, path, "dollars") == COSTS
    with pytest.raises(InputError, match="choose the costs with cost_column"):
        query_costs(TABLE, path)


def test_a_dropped_column_needs_no_cost_and_a_threshold_has_its_columns(saved):
    table = read_table(saved(",a,b,c|p,1,0,0|q,2,0,1|r,3,1,1"), drop="b", threshold="a")
    assert query_costs(table, saved("a,4|b,|c,5", "c.csv")) == (4, 4, 5)
    assert query_costs(table, [4, 5]) == (4, 4, 5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("scope,0|led,1|beep,1", "line 1, column 2 holds '0'; a cost is a number above 0: .*--given"),
        ("scope,1|led,-1|beep,1", "line 2, column 2 holds '-1'; a cost is a number above 0"),
        ("scope,1|led,|beep,1", "line 2, column 2 is empty; .*--drop"),
        ("scope,1|led,cheap|beep,1", "line 2, column 2 holds 'cheap'"),
        ("scope,1|led,#DIV/0!|beep,1", "line 2, column 2 holds '#DIV/0!'; a cost is"),
        ("scope,1|led,1", "no cost for beep"),
        ("scope,1|led,1|beep,1|lamp,1", "line 4, column 1: 'lamp' is no query of the table"),
        ("scope,1|led,1|beep,1|led,2", "line 4, column 1: 'led' is named twice"),
        ("1|2", "2 costs .* for 3 queries"),
        ("scope,1e-13|led,1|beep,1", "past the limit of 1e.12 times"),
    ],
)
def test_a_bad_cost_is_refused_with_its_place(cli, saved, text, message):
    table = saved(",scope,led,beep|a,0,0,0|b,1,0,1")
    run = cli("tree", table, "--goal", "identify", "--costs", saved(text, "c.csv"))
    assert run.code == 2
    assert re.search(message, run.err)


def test_a_row_of_costs(saved):
    expected = Table([[0, 0], [1, 1]], rows=list("pq"), queries=list("ab"))._with_query_facts((2, 3), {})
    assert read_table(saved(",a,b|p,0,0|cost,2,3|q,1,1"), cost_row="cost") == expected
    assert read_table(saved(",p,q,cost|a,0,1,2|b,0,1,3"), cost_row="cost", transpose=True) == expected
    with pytest.raises(InputError, match="line 3, column 3 holds '0'"):
        read_table(saved(",a,b|p,0,0|cost,2,0"), cost_row="cost")
    with pytest.raises(InputError, match="give the column that holds them to names"):
        read_table(saved("a,b,item|0,0,p|0,1,q|2,3,cost"), cost_row="cost")


def test_counts_weigh_the_records_unless_a_file_has_that_name(saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = Table([[0], [0], [1], [0]])
    assert prior_weights(table, "counts") == (3, 1)
    saved("1|1|7|0", "counts")
    assert prior_weights(table, "counts") == (2, 7)


@pytest.mark.parametrize(
    ("text", "column", "options"),
    [
        (RATED, "rate", {}),
        (RATED, "@2", {"threshold": "rate"}),
        ("fault,fuse,relay,pump|rate,5,3,2|t1,0,1,1|t2,0,0,1", "rate", {"transpose": True}),
        ("fuse,5,0,0|relay,3,1,0|pump,2,1,1", "@2", {}),
        ("fault,rate,t1,t2|fuse,5,no,no|relay,3,yes,no|pump,2,yes,yes", None, {}),
        (
            '[{"f": "a", "rate": 5, "x": 0, "y": 0}, {"f": "b", "rate": 3, "x": 1, "y": 0}, '
            '{"f": "c", "rate": 2, "x": 1, "y": 1}]',
            "rate",
            {},
        ),
    ],
)
def test_the_priors_own_column_is_no_query(saved, text, column, options):
    path = saved(text)
    table = without_own_amounts(read_table(path, **options), prior=path, prior_column=column)
    assert (table.shape, prior_weights(table, path, column)) == ((3, 2), (5, 3, 2))
    assert without_own_amounts(table, prior=path, prior_column=column) is table


def test_a_series_is_the_tables_own_only_if_its_cells_are(saved):
    frame = pd.read_csv(saved(RATED), index_col=0)
    assert without_own_amounts(Table(frame), prior=frame["rate"]) == UNRATED
    assert without_own_amounts(Table(frame), prior=frame["rate"] + 1) == Table(frame)


@pytest.mark.parametrize("solve", ["optimal_tree", "greedy_tree", "compare"])
def test_no_function_asks_the_priors_column(saved, caplog, solve):
    path = saved(RATED)
    with caplog.at_level("INFO", "hdsolve"):
        getattr(hdsolve, solve)(read_table(path), goal="identify", prior=path, prior_column="rate", workers=1)
    assert "Column 'rate' holds the prior, so it is no query" in caplog.text
    assert "is read as a query" not in caplog.text


def test_the_costs_own_column_is_no_row(saved):
    path = saved("test,fuse,relay,pump,minutes|t1,0,1,1,1|t2,0,0,1,4")
    own = {"costs": path, "cost_column": "minutes"}
    table = without_own_amounts(read_table(path, transpose=True), **own)
    assert (table, query_costs(table, path, "minutes")) == (UNRATED, (1, 4))
    with pytest.raises(InputError, match="give cost_row='minutes'"):
        without_own_amounts(read_table(path, transpose=True, thresholds=True), **own)
