"""A frame's numbers mean their shortest spellings at their own precision, however pandas stores them."""

import pandas as pd
import pytest

import hdsolve

CELLS = {"a": [0.1, 0.2], "b": [0.3, 0.1]}


@pytest.mark.parametrize(
    "types", ["Float32", "Float64", {"a": "Float32", "b": "float32"}, {"a": "Float32", "b": "Float64"}]
)
def test_nullable_floats_read_as_plain_ones_do(types):
    plain = hdsolve.Table(pd.DataFrame(CELLS).astype("float32"))
    assert hdsolve.Table(pd.DataFrame(CELLS).astype(types)) == plain == hdsolve.Table(pd.DataFrame(CELLS))


def test_categories_of_float32_keep_their_precision():
    frame = pd.DataFrame({"a": [0.1, 0.2], "b": [0.2, 0.1]})
    assert hdsolve.Table(frame.astype("float32").astype("category")) == hdsolve.Table(frame)


@pytest.mark.parametrize("kind", ["Float32", "Int64", "boolean", "string"])
def test_a_missing_value_is_refused_with_its_place(kind):
    with pytest.raises(hdsolve.InputError, match="row 2, column 2"):
        hdsolve.Table(pd.DataFrame({"a": [1, 0], "b": [1, None]}).astype(kind))
