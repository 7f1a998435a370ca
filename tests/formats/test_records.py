"""A JSON list of records is a table whose columns are matched by key."""

import json

import pytest

import hdsolve
from hdsolve import InputError, Table


@pytest.fixture
def read(tmp_path):
    def read(records, **options):
        text = records if isinstance(records, str) else json.dumps(records)
        (tmp_path / "t.json").write_text(text)
        return hdsolve.read_table(tmp_path / "t.json", **options)

    return read


def test_keys_in_any_order_and_exact_numbers(read):
    table = read(
        '[{"name": "a", "x": 0.10000000000000000001, "y": true}, {"y": false, "x": 1e2, "name": "b"}]'
    )
    assert table == Table([["0.10000000000000000001", 1], [100, 0]], rows=["a", "b"], queries=["x", "y"])


@pytest.mark.parametrize("gap", [{}, {"y": None}])
def test_a_missing_key_and_null_are_empty_cells(read, gap):
    records = [{"x": 0, **gap}, {"x": 0, "y": 1}, {"x": 1, "y": 2}]
    with pytest.raises(InputError, match="row 1, column 2 is empty"):
        read(records)
    assert read(records, blank=7) == Table([[0, 7], [0, 1], [1, 2]], queries=["x", "y"])
    assert read(records, unknown=[""]) == Table([[0, {1, 2}], [0, 1], [1, 2]], queries=["x", "y"])


def test_a_list_holds_possible_responses_and_splits_no_other_cell(read):
    records = [{"x": 0, "y": ["a/b", 0.5]}, {"x": 0, "y": "1/3"}, {"x": 1, "y": ["c|d"]}]
    assert read(records) == Table([[0, {"a/b", 0.5}], [0, "1/3"], [1, "c|d"]], queries=["x", "y"])


def test_lists_go_with_the_users_own_separator(read):
    records = [{"x": 0, "y": ["a", "b"]}, {"x": 0, "y": "b+c"}]
    assert read(records, either="+") == Table([[0, {"a", "b"}], [0, {"b", "c"}]], queries=["x", "y"])


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ([1], "give every row as an object"),
        ({}, "holds no value"),
        ({"x": {"y": 1}}, "'x' is"),
        ({"x": []}, "'x' is"),
        ({"x": [1, None]}, "'x' is"),
        ({"x": [[1]]}, "'x' is"),
    ],
)
def test_what_is_no_record_is_refused_with_its_row(read, second, message):
    with pytest.raises(InputError, match=f"row 2.*{message}"):
        read([{"x": 1}, second])


def test_records_with_keys_of_their_own_are_refused_before_the_table_is_built(read):
    with pytest.raises(InputError, match="past the limit"):
        read([{f"k{row}": 1} for row in range(20_000)])
