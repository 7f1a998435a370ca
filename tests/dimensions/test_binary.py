"""A table in which each query has at most two responses has the dimensions of its 0/1 table."""

import random

import pytest

import hdsolve
from tests.support import dimensions as brute

PAIRS = [("no", "yes"), ("1", "2"), ("1", "-1"), ("red", "blue"), ("7", "none")]


@pytest.mark.parametrize("seeds", [range(15), pytest.param(range(15, 100), marks=pytest.mark.thorough)])
def test_responses_may_have_any_names(seeds, tmp_path):
    for seed in seeds:
        rng = random.Random(seed)
        bits = [[1, *row] for row in brute.binary_cells(seed, max_queries=5)]
        pairs = [rng.choice(PAIRS) if seed % 2 else PAIRS[seed % 5] for _ in bits[0]]
        cells = [[pair[bit] for pair, bit in zip(pairs, row, strict=True)] for row in bits]
        table = hdsolve.Table(cells)
        result = hdsolve.dims(table, goal="identify", workers=1, certificate=tmp_path / "c")
        for key in ("vc", "littlestone", "teaching", "xtd"):
            assert result[key].lower == result[key].upper == getattr(brute, key)(bits), seed
        for key, claim in zip(("teaching", "xtd"), hdsolve.verify(tmp_path / "c"), strict=True):
            found = result[key]
            assert claim["lower"] == claim["upper"] == str(found.lower)
            if found.lower:
                assert brute.specifying_size(cells, found.responses) == found.lower
                assert brute.specifies(
                    cells, found.responses, list(map(table.query_names.index, found.witness))
                )


def test_given_answers_may_leave_two_responses(tmp_path):
    cells = [["a", "x", "x"], ["a", "y", "x"], ["a", "x", "z"], ["a", "y", "z"], ["b", "z", "y"]]
    assert "vc" not in hdsolve.dims(cells, goal="identify")
    result = hdsolve.dims(cells, goal="identify", given=["@1=a"], certificate=tmp_path / "c")
    assert result["vc"].lower == result["xtd"].lower == 2
    assert hdsolve.verify(tmp_path / "c")[1]["upper"] == "2"
