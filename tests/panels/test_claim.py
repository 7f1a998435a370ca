"""The claim `panel` and the steps about covers: each wrong use is rejected."""

import json
from fractions import Fraction
from functools import partial

import numpy as np
import pytest

import hdsolve
from hdsolve.model.setting import PLAIN, Setting
from tests.support.written_claims import check_claim

# Three of the four queries part the four rows.
NEEDLES = hdsolve.Table([[int(row == query) for query in range(4)] for row in range(4)])
# The first two queries are the same, and one of them with the third is a panel.
TWINS = hdsolve.Table([[0, 0, 0], [1, 1, 0], [0, 0, 1]])
ALL_PAIRS = ("pairs", [0, 1, 0, 2, 0, 3, 1, 2, 1, 3, 2, 3])
CLIQUE = ("refute", 1, [], [], [[0, 1, 2, 3]], [1])
DROP = [("pairs", [0, 1, 0, 2]), ("drop", [0, 1]), ("ask", 1), ("last", [0, 2])]


def check(folder, table, lower, steps, setting=PLAIN):
    queries = list(range(table.shape[1]))
    fields = {"lower": str(lower), "upper": "9"}
    return check_claim(folder, table, "panel", fields, [("panel", queries), ("search",), *steps], setting)


@pytest.mark.parametrize(
    ("table", "lower", "steps"),
    [
        (NEEDLES, 3, [CLIQUE]),
        (NEEDLES, 3, [ALL_PAIRS, CLIQUE]),
        (TWINS, 2, [*DROP, ("last", [0, 1])]),
        (TWINS, 2, [DROP[0], *DROP[2:], DROP[1], ("last", [0, 1])]),
    ],
)
def test_right_steps_pass(table, lower, steps, tmp_path):
    assert check(tmp_path, table, lower, steps).startswith(
        f"Proved: {lower} <= the least size of a panel <= 9"
    )


@pytest.mark.parametrize(
    ("table", "lower", "steps", "reason"),
    [
        (NEEDLES, 4, [CLIQUE], "do not refute"),
        (NEEDLES, 4, [("ask", 0), CLIQUE], "do not refute"),
        (NEEDLES, 3, [("refute", 1, [], [], [[0, 1, 1, 2]], [1])], "need not be parted"),
        (NEEDLES, 3, [("refute", 1, [], [], [[0]], [1])], "a clique has"),
        (NEEDLES, 3, [("refute", 1, [], [], [[0, 1, 2]], [-1])], "not a whole number"),
        (NEEDLES, 3, [("refute", 1, [], [], [[0, 1, 2]], [])], "not a list of 1"),
        (NEEDLES, 3, [("refute", 0, [], [])], "the scale is 0"),
        (NEEDLES, 3, [("pairs", [0, 1]), CLIQUE], "no listed pair implies"),
        (NEEDLES, 3, [("pairs", [0, 1]), ("refute", 1, [0, 2], [1])], "not listed"),
        (NEEDLES, 3, [ALL_PAIRS, ("drop", [0, 1])], "fails an open pair"),
        (NEEDLES, 3, [ALL_PAIRS, ("orbits", [])], "no step of"),
        (NEEDLES, 3, [("ask", 0), ALL_PAIRS], "no step of"),
        (NEEDLES, 3, [("ask", 0), ("last", [0, 1])], "settled already"),
        (NEEDLES, 3, [("last", [0, 1, 2, 3])], "with one query"),
        (NEEDLES, 3, [], "no step of"),
        (TWINS, 2, [("drop", [0, 1])], "no step of"),
        (TWINS, 2, [DROP[0], ("drop", [0, 1, 1, 0])], "a replacement is asked or dropped"),
        (TWINS, 2, [DROP[0], ("drop", [0, 0])], "a replacement is asked or dropped"),
        (TWINS, 2, [DROP[0], ("drop", [0])], "lacks its replacement"),
        # More pairs bring a dropped query back, and a child's drop does not reach its parent.
        (TWINS, 2, [*DROP, ("pairs", [1, 2]), ("last", [0, 1])], "one query settles"),
        (TWINS, 2, [DROP[0], ("ask", 1), ("drop", [0, 2]), DROP[3], ("last", [0, 1])], "one query settles"),
    ],
)
def test_wrong_steps_are_rejected(table, lower, steps, reason, tmp_path):
    with pytest.raises(hdsolve.CertificateError, match=reason):
        check(tmp_path, table, lower, steps)


def test_a_replacement_may_not_cost_more(tmp_path):
    setting = Setting(costs=tuple(map(Fraction, (1, 2, 1))))
    with pytest.raises(hdsolve.CertificateError, match="a replacement costs more"):
        check(tmp_path, TWINS, 3, DROP, setting)


UNCERTAIN = hdsolve.Table([[0, 0], [{0, 1}, 1], [1, {0, 1}]])


@pytest.mark.parametrize(
    ("table", "lower", "upper", "queries", "reason"),
    [
        (NEEDLES, 0, 2, [0, 1], "fails to part"),
        (NEEDLES, 0, 2, [0, 1, 2], "costs more"),
        (NEEDLES, 4, 4, [0, 1, 2], "counting does not reach"),
        (NEEDLES, 4, 3, [0, 1, 2], "cross"),
        (NEEDLES, 0, 3, [0, 1, 4], "from 0 to 3"),
        (UNCERTAIN, 0, 2, [0], "fails to part"),
        (UNCERTAIN, 1, 2, [0, 1], "counting does not reach"),
    ],
)
def test_wrong_bounds_are_rejected(table, lower, upper, queries, reason, tmp_path):
    fields = {"lower": str(lower), "upper": str(upper)}
    with pytest.raises(hdsolve.CertificateError, match=reason):
        check_claim(tmp_path, table, "panel", fields, [("panel", queries), ("count",)])


@pytest.mark.parametrize("solve", [hdsolve.panel, partial(hdsolve.dims, goal="identify")])
def test_version_1_has_no_claims_about_covers(solve, tmp_path):
    path = tmp_path / "c"
    solve(NEEDLES, certificate=path)
    steps = [step for step in map(json.loads, path.read_text().splitlines()) if step[0] != "setting"]
    steps[0][1] = 1
    del steps[1][1]["sets"]
    path.write_text("".join(json.dumps(step) + "\n" for step in steps))
    with pytest.raises(hdsolve.CertificateError, match="needs format version 2"):
        hdsolve.verify(path)


@pytest.mark.thorough
@pytest.mark.parametrize(("rows", "queries", "density", "seed"), [(100, 50, 0.1, 2), (120, 100, 0.04, 2)])
def test_a_proof_still_holds_after_a_cheaper_panel_is_found(rows, queries, density, seed, tmp_path):
    """At the lower target more queries are banned, and the steps written before may drop those."""
    draws = np.random.default_rng(seed)
    cells = (draws.random((rows, queries)) < density).astype(int)
    result = hdsolve.panel(cells, costs=draws.integers(1, 100, queries).tolist(), certificate=tmp_path / "c")
    assert hdsolve.verify(tmp_path / "c")[0]["lower"] == str(result.upper)
