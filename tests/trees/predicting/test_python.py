"""The data that `predict` takes from Python, how it reads a cell, and what it returns."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import hdsolve
from hdsolve import InputError
from tests.support.folders import INSTANCES
from tests.support.predicting import plants_tree, tree_of, written_tree
from tests.support.samples import reloaded

PLANTS = pd.read_csv(INSTANCES / "plants.csv", index_col="plant")
TRAITS = PLANTS.drop(columns="edible")
SHAPES = "shape,colour,kind\nround,red,a\nround,blue,b\nflat,red,c\nflat,green,d\nlong,red,e\nthin,red,f\n"


@pytest.fixture(scope="module")
def plants():
    return plants_tree()


def labelled(responses, labels):
    return tree_of(
        hdsolve.Table(list(zip(responses, labels, strict=True)), queries=["q", "kind"]), label="kind"
    )


@pytest.mark.parametrize(
    "data",
    [
        PLANTS,
        PLANTS.iloc[:, ::-1].assign(noted=pd.Timestamp(0)),
        PLANTS.rename(columns=lambda title: f" {title.upper()}"),
        PLANTS.astype("category"),
        PLANTS.to_dict("list"),
        PLANTS.to_dict("series"),
        PLANTS.to_dict("records"),
        PLANTS.to_records(),
        hdsolve.Table(PLANTS),
        INSTANCES / "plants.csv",
    ],
    ids=lambda data: type(data).__name__,
)
def test_columns_by_name(plants, data):
    assert list(plants.predict(data)) == list(reloaded(plants).predict(data)) == list(PLANTS["edible"])


@pytest.mark.parametrize("form", [np.array, list, pd.DataFrame, lambda rows: map(tuple, rows)])
def test_columns_by_position(plants, form):
    rows = TRAITS.to_numpy().tolist()
    assert list(plants.predict(form(rows))) == list(PLANTS["edible"])
    with pytest.raises(InputError, match="does not know their order; name all 5 with columns"):
        reloaded(plants).predict(form(rows))
    backwards = form([row[::-1] for row in rows])
    assert list(reloaded(plants).predict(backwards, columns=TRAITS.columns[::-1])) == list(PLANTS["edible"])


def test_an_array_may_have_every_column_that_the_table_came_from(plants):
    assert list(plants.predict(PLANTS.reset_index().to_numpy())) == list(PLANTS["edible"])
    cells = np.array([[7, 0, 1], [8, 1, 1], [9, 1, 0]])
    tree = tree_of(cells, label=1)
    assert list(tree.predict(cells)) == list(tree.predict(cells[:, 1:])) == [7, 8, 9]


def test_one_row_and_none(plants):
    assert list(plants.predict(PLANTS.iloc[1])) == list(plants.predict(dict(PLANTS.iloc[1]))) == ["no"]
    for empty in ([], PLANTS.iloc[:0], np.empty((0, 5))):
        assert len(plants.predict(empty)) == len(plants.predict(empty).to_pandas()) == 0


def test_a_tree_that_asks_nothing():
    tree = labelled([1, 2], ["same", "same"])
    assert list(tree.predict({"other": [1, 2, 3]})) == ["same"] * 3
    assert len(tree.predict(INSTANCES / "plants.csv")) == len(PLANTS)


@pytest.mark.parametrize(
    ("data", "keywords", "message"),
    [
        (
            PLANTS.rename(columns={"sap": "saps"}),
            {},
            "lacks the column 'sap', which the tree asks; is it 'saps'",
        ),
        (np.zeros((2, 4)), {}, r"4 columns without names, and the tree's table has 5 \(leaves, flowers"),
        (np.zeros(5), {}, "reshape"),
        (["oval", "red"], {}, "A single row goes in a list of its own"),
        ([[1] * 5, [1]], {}, "index 1 has length 1"),
        ({**PLANTS.to_dict("list"), "sap": "clear"}, {}, "differ in length"),
        (np.zeros((2, 5)), {"columns": ["sap"]}, "5 columns, and columns names 1"),
        (np.zeros((2, 5)), {"columns": "sap"}, "give a list"),
        (PLANTS, {"columns": ["sap"]}, "names its columns itself"),
        (PLANTS, {"delimiter": ";"}, "says how to read a file"),
        ("plants.csv", {"thresholds": True}, "predict takes no thresholds"),
        (None, {}, "give a data frame"),
    ],
)
def test_refusals(plants, data, keywords, message):
    with pytest.raises(InputError, match=message):
        plants.predict(data, **keywords)


def test_the_reasons(tmp_path, caplog):
    tree = written_tree(tmp_path, SHAPES)
    frame = pd.DataFrame(
        {
            "shape": ["round", "round", "round", "long", "flat"],
            "colour": ["pink", "green", None, None, "RED "],
        },
        index=["p", "q", 7, "s", "t"],
    )
    found = reloaded(tree).predict(frame)
    assert list(found) == [None, None, None, "e", "c"]
    assert found.reasons == (
        "no answer, because row 'p' gives 'pink' at 'colour', a response that the tree has never seen; "
        "there it knows 'blue', 'red'",
        "no answer, because row 'q' gives 'green' at 'colour', which the tree has not seen after that row's "
        "earlier responses; there it knows 'blue', 'red'",
        "no answer, because the row at index 7 has no value for 'colour', which the tree asks",
        None,
        None,
    )
    assert found.answered.tolist() == [False, False, False, True, True]
    assert found.warnings == (f"{found.reasons[0]}. In all, 3 of 5 rows have no answer",)
    assert caplog.messages[-1] == found.warnings[0]
    assert repr(found) == "<Predictions for 5 rows, 3 with no answer: [None, None, None, 'e', …]>"
    assert found.to_pandas().index.equals(frame.index)
    assert found.to_pandas().loc["q", "reason"] == found.reasons[1]


@pytest.mark.parametrize(
    "column",
    [
        [None, 1],
        [pd.NA, 1],
        [" ", "1"],
        np.array([np.nan, 1], np.float32),
        np.ma.array([2, 1], mask=[True, False]),
        pd.Series([None, 1], dtype="Int64"),
        pd.Series([None, True], dtype="boolean"),
    ],
)
def test_missing_cells(column):
    found = labelled([1, 2], "ab").predict({"q": column})
    assert list(found) == [None, "a"]
    assert "has no value for 'q'" in found.reasons[0]


def test_a_response_may_be_spelled_in_many_ways():
    ones = [1, 1.0, "1", " 1.0", True, np.True_, "TRUE", np.float32(1), Fraction(1), Decimal(1)]
    assert set(reloaded(labelled([0, 1], "ab")).predict({"q": ones})) == {"b"}
    assert list(labelled(["no", "yes"], "ab").predict({"q": ["Y", "No", True, False, 1]})) == [*"baba", None]
    assert list(labelled(["Red", "red"], "ab").predict({"q": ["Red", "red", "RED"]})) == ["a", "b", None]
    assert list(labelled([1, 2], "ab").predict({"q": [True, "true", np.inf, [1]]})) == ["a", None, None, None]
    large = pd.Series([2**60 + 1, None], dtype="Int64")
    assert list(labelled([2**60, 2**60 + 1], "ab").predict({"q": large})) == ["b", None]


def test_numbers_that_the_table_spelled_its_own_way(tmp_path):
    tree = reloaded(written_tree(tmp_path, "q;kind\n0,5;a\n25%;b\n"))
    assert list(tree.predict({"q": [0.5, "0,5", 0.25, "1/4"]})) == [*"aabb"]
    tree = reloaded(written_tree(tmp_path, "q,kind\n1,a\n1.0,b\n01,c\n", text=True))
    assert list(tree.predict({"q": ["1", "1.0", "01", 1]})) == [*"abca"]
    assert list(tree.predict(tmp_path / "table.csv")) == [*"abc"]


def test_tuples_as_responses():
    tree = reloaded(labelled([(1, 2), (2, 1), (0, "x")], "abc"))
    assert list(tree.predict({"q": [(1.0, 2), "2 1", "(0, 'x')", (2, 2)]})) == [*"abc", None]
    assert list(tree.predict({"q": (2, 1)})) == ["b"]


def test_the_codes_of_a_game():
    table = hdsolve.family("mastermind:2,3")
    tree = reloaded(tree_of(table))
    for spelling in ("{}B{}W", "{}b{}w", "{} {}", "{}{}", "({}, {})"):
        rows = [[spelling.format(*table.legend[cell][::2]) for cell in table.row(row)] for row in range(9)]
        assert tuple(tree.predict(rows, columns=table.query_names)) == table.row_names
    assert tuple(tree.predict("mastermind:2,3")) == table.row_names


@pytest.mark.parametrize("kind", [np.float16, np.float32, np.float64, np.longdouble])
def test_a_float_on_a_threshold_is_its_shortest_decimal(tmp_path, kind):
    for low, threshold, high in (("0", "0.1", "0.2"), ("0.2", "0.3", "0.4")):
        tree = written_tree(tmp_path, f"x,kind\n{low},low\n{high},high\n", threshold="x")
        on = kind(threshold)
        column = np.array([np.nextafter(on, kind(1)), on, np.nextafter(on, kind(0)), -np.inf, np.nan], kind)
        for data in (column[:, None], {"x": list(column)}):
            assert list(tree.predict(data)) == ["high", "low", "low", None, None]


def test_a_threshold_that_no_float_spells(tmp_path):
    tree = written_tree(tmp_path, "x,kind\n0,low\n2/3,high\n", threshold="x")
    found = tree.predict({"x": [1 / 3, Fraction(1, 3), "0.33333333333333334", "tall"]})
    assert list(found) == ["low", "low", "high", None]
    assert found.reasons[3].endswith("gives 'tall' at 'x', and the tree needs a finite number there")


def test_thresholds_may_be_answered_by_yes_and_no(tmp_path):
    tree = written_tree(tmp_path, "x,kind\n1,a\n2,b\n3,c\n4,d\n", thresholds=True)
    table = tree._problem.whole_table
    assert list(tree.predict(table)) == list(tree.predict([table.row(row) for row in range(4)])) == [*"abcd"]
    other = written_tree(tmp_path, "x,kind\n1,a\n5,b\n9,c\n", thresholds=True)
    with pytest.raises(InputError, match="the tree brings its own thresholds"):
        other.predict(table)


def test_a_row_may_leave_out_a_given_answer_but_not_contradict_it(tmp_path):
    written_tree(tmp_path, "x,colour,kind\n1,red,a\n1,blue,b\n3,red,c\n5,red,d\n")
    table = hdsolve.read_table(tmp_path / "table.csv", label="kind", thresholds=True)
    tree = reloaded(tree_of(table, given={"x": 1}))
    assert list(tree.predict({"colour": "blue"})) == ["b"]
    found = tree.predict({"colour": ["red"] * 4, "x": [2, None, {1, 3}, 2.5]})
    assert list(found) == ["a", "a", "a", None]
    assert found.reasons[3].endswith("gives 'no' at 'x ≤ 2', and the tree starts from the answer 'yes'")


def test_merged_rows_each_get_an_answer_that_names_them_all():
    table = hdsolve.Table([[0], [1], [0]], rows=list("abc"))
    assert list(tree_of(table).predict(table)) == ["a or c", "b", "a or c"]
    assert list(labelled([0, 0, 1], [1, 2, 2]).predict([[0], [1]])) == ["1 or 2", 2]


def test_a_tree_with_its_table_knows_a_new_response_after_a_guess():
    table = hdsolve.Table([[0], [1], [2], [3]], rows=list("abcd"))
    tree = hdsolve.optimal_tree(table, goal="guess", objective="average", prior=[97, 1, 1, 1], workers=1).tree
    assert tree.nodes[0].guess
    assert list(tree.predict([[0], [1], [9], [None]])) == ["a", "b", None, None]


@pytest.mark.parametrize(
    ("labels", "found", "kind"),
    [
        ([3, -1], [3, -1], "i"),
        ([0.5, 2], [0.5, 2.0], "f"),
        ([True, False], [1, 0], "i"),
        (["True", "False"], [True, False], "b"),
        (["a", 1], ["a", "1"], "O"),
        ([2**70, 1], [2**70, 1], "O"),
        ([Fraction(1, 3), 1], ["1/3", "1"], "O"),
    ],
)
def test_labels_come_back_as_users_compare_them(labels, found, kind):
    predictions = reloaded(labelled([0, 1], labels)).predict({"q": [0, 1]})
    assert [(each, type(each)) for each in predictions] == [(each, type(each)) for each in found]
    assert np.asarray(predictions).dtype.kind == kind
    for truths in (labels, np.array(labels, object), pd.Series(labels, index=[5, 4])):
        assert list(predictions == truths) == list(truths == predictions) == [True, True]
        assert list(predictions != truths) == [False, False]
    assert list(predictions == labels[0]) == [True, False]


def test_labels_with_leading_zeros_stay_text(tmp_path):
    assert list(written_tree(tmp_path, "q,kind\n0,007\n1,12\n").predict([[0], [1]])) == ["007", "12"]


def test_the_result_serves_as_a_column(plants):
    frame = PLANTS.iloc[::-1].copy()
    found = plants.predict(frame)
    frame["found"] = found
    assert frame["found"].tolist() == frame["edible"].tolist() == found.tolist()
    assert found[-1] == "yes"
    assert list(found[found == "no"]) == ["no"] * list(PLANTS["edible"]).count("no")
    assert list(found[:2]) == list(frame["edible"][:2])
    with pytest.raises(InputError, match="2 labels"):
        assert found == ["yes", "no"]
    assert str(plants.predict(pd.concat([PLANTS] * 10))).count("\n") == 60
