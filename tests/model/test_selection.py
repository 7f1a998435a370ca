"""`table[...]` agrees with the same picking done on plain lists, and keeps what a table knows besides its cells."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hdsolve
from hdsolve import InputError, Table
from tests.support.folders import INSTANCES

TWINS = Table([[1, 0], [2, 0], [1, 0], [3, 1]], rows=["a", "b", "c", "d"], queries=["x", "y"])
CELLS = st.lists(st.lists(st.integers(0, 1), min_size=3, max_size=3), min_size=1, max_size=7)


def distinct(items):
    return list(dict.fromkeys(items))


def keys_for(count):
    positions = st.lists(st.integers(-count, count - 1), min_size=1, max_size=5)
    masks = st.lists(st.booleans(), min_size=count, max_size=count).filter(any)
    slices = st.slices(count).filter(lambda key: range(count)[key])
    return positions | masks | slices | positions.map(np.array) | masks.map(np.array)


@given(CELLS, st.data())
def test_a_part_has_the_cells_that_numpy_picks(cells, data):
    table = Table(cells)
    plain = np.array(distinct(map(tuple, cells)))
    rows = data.draw(keys_for(len(plain)))
    queries = data.draw(keys_for(3))
    picked_rows = distinct(np.arange(len(plain))[rows].tolist())
    picked_queries = distinct(np.arange(3)[queries].tolist())
    expected = distinct(tuple(plain[row, picked_queries].tolist()) for row in picked_rows)

    part = table[rows, queries]
    assert list(part) == expected
    assert part.query_names == tuple(f"x{query + 1}" for query in picked_queries)
    assert table[rows].row_names == tuple(table.row_names[row] for row in picked_rows)
    assert table[list(table[rows].row_names), list(part.query_names)] == part
    wanted = {tuple(plain[row].tolist()) for row in picked_rows}
    assert set(part.source_names) == {f"f{at}" for at, row in enumerate(cells, 1) if tuple(row) in wanted}


@given(CELLS)
def test_merged_rows_count_once_everywhere(cells):
    table = Table(cells)
    rows = distinct(map(tuple, cells))
    assert len(table) == len(rows)
    assert table.shape == np.asarray(table).shape == table.to_pandas().shape == (len(rows), 3)
    assert list(table) == [table[row] for row in range(len(table))] == rows
    assert table[:] == table[...] == table[:, :] == table[table.row_names, table.query_names] == table


def test_one_row_one_query_and_one_cell():
    assert TWINS["d"] == TWINS[-1] == TWINS[np.int64(2)] == (3, 1)
    assert TWINS["d", ["y", "x"]] == (1, 3)
    assert TWINS[:, "y"] == (0, 0, 1)
    assert TWINS["c", "x"] == TWINS[0, 0] == 1
    assert TWINS[["d"]].shape == (1, 2)
    assert [each in TWINS for each in ("c", "x", (2, 0), (2, 1))] == [True, False, True, False]


def test_an_alias_picks_its_row_and_names_it():
    part = TWINS[["d", "c"]]
    assert (part.row_names, part.aliases) == (("d", "c"), {"c": ("a",)})


def test_a_number_is_a_position_and_text_is_a_name():
    table = Table([[7], [8]], rows=[1, 0])
    assert (table[0], table["0"]) == ((7,), (8,))


def test_a_tuple_or_a_set_of_names_lists_rows():
    assert TWINS["d", "b"].row_names == ("d", "b")
    assert TWINS["d", "b", "a"].row_names == ("d", "b", "a")
    assert TWINS[{"d", "b", "a"}].row_names == ("a", "b", "d")


def test_a_mask_may_be_of_the_rows_before_merging():
    part = TWINS[[False, False, True, True]]
    assert (part.row_names, part.aliases) == (("c", "d"), {})


def test_a_pandas_mask_is_matched_by_name():
    mask = TWINS.to_pandas()["x"] > 2
    assert TWINS[mask].row_names == TWINS[mask[::-1]].row_names == ("d",)


@pytest.fixture
def priced(tmp_path):
    path = tmp_path / "irises.csv"
    path.write_text(
        "plant,length,petal,kind\nminutes,2,5,\na,1,red/blue,p\nb,2,red,q\nc,4,blue,q\nd,4,red,p\n"
    )
    return hdsolve.read_table(path, label="kind", either="/", threshold="length", cost_row="minutes")


def test_a_part_keeps_labels_costs_thresholds_uncertain_cells_and_nouns(priced):
    part = priced[["c", "a"], ["petal", "length ≤ 3"]]
    assert (part.labels, part.costs) == (("q", "p"), (5, 2))
    assert part["a", "petal"] == {"red", "blue"}
    assert part._nouns == ("plant", "kind")
    walk = hdsolve.ask(part, goal="identify")
    walk.answer(3.5)
    assert walk.found == "q"


def test_a_part_keeps_the_legend():
    assert dict(hdsolve.family("mastermind:2,3")[["12"], ["12", "21"]].legend) == {20: "2B0W", 2: "0B2W"}


def test_the_prior_and_the_costs_of_the_whole_table_fit_a_part():
    pump = hdsolve.read_table(INSTANCES / "pump.csv")
    files = {"prior": INSTANCES / "pump-rates.csv", "costs": INSTANCES / "pump-minutes.csv"}
    prior, costs = (pd.read_csv(file, index_col=0).iloc[:, 0] for file in files.values())
    part = pump[1:5, :4]
    options = {"goal": "identify", "objective": "average"}
    expected = hdsolve.greedy_tree(part, prior=prior[list(part.source_names)], costs=costs[:4], **options)
    assert hdsolve.greedy_tree(part, **files, **options).upper == expected.upper


def test_a_warning_about_a_column_leaves_with_it():
    table = Table(pd.DataFrame({"who": ["a", "b", "c"], "x": ["?", "no", "yes"], "y": [0, 1, 1]}))
    warned = [hdsolve.greedy_tree(each, goal="identify").warnings for each in (table[:, ["y"]], table)]
    assert list(map(len, warned)) == [0, 2]


@pytest.mark.parametrize(
    ("key", "words"),
    [
        ("A", "no row 'A'; did you mean 'a'"),
        ("x", r"write table\[:, queries\]"),
        (3, "from 0 to 2"),
        (["a", "z"], "no row 'z'"),
        (("a", "z"), "no query 'z'"),
        ((0, [5]), "no query at position 5"),
        (slice(9, None), "picks no row"),
        ([], "picks no row"),
        ([False] * 3, "picks no row"),
        ([True, False], "each row: 3, or 4 before merging"),
        ([True, 2], "True picks no row"),
        (slice("a", "b"), "a slice of positions"),
        (slice(None, None, 0), "a slice of positions"),
        (1.0, "1.0 picks no row"),
        (None, "None picks no row"),
        (np.zeros((2, 2), int), "picks no row"),
        ((0, 1, 2), "two parts"),
    ],
)
def test_a_bad_index_is_named(key, words):
    with pytest.raises(InputError, match=words):
        TWINS[key]


def test_what_is_missing_raises_pythons_own_errors_too():
    with pytest.raises(KeyError, match=r"^there is no row"):
        TWINS["z"]
    with pytest.raises(IndexError):
        TWINS[7]


@pytest.mark.parametrize("keyword", ["prior", "costs", "given"])
def test_a_table_does_not_pass_for_a_list(keyword):
    pairs = Table([["x", 1], ["y", 0]])
    with pytest.raises(InputError, match="<Table of 2 rows"):
        hdsolve.greedy_tree(TWINS, goal="identify", **{keyword: pairs})


def test_a_table_of_a_table_is_equal_unless_it_is_renamed(priced):
    assert Table(priced) == priced
    renamed = Table(priced, queries=["short", "medium", "colour"])
    assert (list(renamed), renamed.labels, renamed.costs) == (list(priced), priced.labels, priced.costs)
    assert renamed._thresholds["medium"] == priced._thresholds["length ≤ 3"]
