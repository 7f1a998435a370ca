"""Version 2 of our JSON keeps uncertain cells, costs and thresholds, and no other format drops them in silence."""

import io
import json
from pathlib import Path

import pytest

from hdsolve import InputError, Table, read_table
from hdsolve.formats.writing import writer_for

PINNED = Path(__file__).parents[1] / "fixtures" / "formats" / "table-v2.json"
TEXT = ",petal,length,kind|p,red,1,x|q,red/white,2,y|r,red,1,z|s,white,2,y|cost,1,2.5,"
OPTIONS = {"either": "/", "threshold": "length", "cost_row": "cost", "label": "kind"}


def written(table, suffix=".json"):
    stream = io.BytesIO()
    writer_for(f"t{suffix}")(table, stream)
    return stream.getvalue()


def test_the_pinned_file_is_what_is_written_and_reads_back(saved):
    table = read_table(saved(TEXT), **OPTIONS)
    # The pinned file has none of the optional titles.
    assert written(table) == PINNED.read_bytes().replace(b'"sets"', b'"label_title": "kind",\n"sets"')
    assert read_table(PINNED) == table
    assert written(read_table(PINNED)) == PINNED.read_bytes()


def test_a_plain_table_is_still_version_1():
    document = json.loads(written(Table([[0, "a"], [1, "b"]])))
    assert document["version"] == 1
    assert not {"sets", "costs", "thresholds"} & set(document)


def test_a_dropped_query_takes_its_cost_along():
    table = read_table(PINNED, drop="petal")
    assert (table.costs, list(table._thresholds)) == ((2.5,), ["length ≤ 1.5"])


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("version", 1),
        ("sets", 3),
        ("sets", [[]]),
        ("sets", [[1, 4]]),
        ("sets", [[1, True]]),
        ("costs", ["1"]),
        ("costs", ["1", "0"]),
        ("costs", ["1", "dear"]),
        ("thresholds", [None]),
        ("thresholds", [None, ["length"]]),
        ("thresholds", [None, ["length", "long"]]),
        ("thresholds", [["petal", "1"], None]),
    ],
)
def test_a_bad_field_is_named(saved, field, value):
    with pytest.raises(InputError, match=field.removesuffix("s")):
        read_table(saved(json.dumps(json.loads(PINNED.read_text()) | {field: value}), "t"))


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".npy"])
def test_other_formats_refuse_what_they_would_lose(suffix):
    with pytest.raises(InputError, match=r"uncertain cells and costs and thresholds.* write \.json"):
        written(read_table(PINNED), suffix)
