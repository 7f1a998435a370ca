"""Allocations that users supply to CROP, OSSB and the oracles."""

import math
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest

import hdsolve

TABLE = hdsolve.family("appendix-d")
TIED = hdsolve.Table([[1, 1, 0], [1, 0, 2], [0, 1, 2]])


def pulls(policy, table=TABLE, rounds=150):
    """The arms that a policy pulls on seeded rewards of 0 and 1, with the second row's means."""
    arms = []
    for uniform in np.random.default_rng(0).random(rounds):
        arms.append(policy.choose())
        policy.report(arms[-1], uniform < table.row(1)[arms[-1]])
    return arms


def solved(table=TABLE, **options):
    return hdsolve.allocations(table, workers=1, **options)


@pytest.mark.parametrize("name", ["crop", "ossb", "oracle", "ucb-then-oracle"])
@pytest.mark.parametrize("setting", [{"sigma2": "1/16"}, {"noise": "bernoulli"}])
def test_every_source_gives_the_same_pulls_and_leaves_nothing_to_solve(name, setting, tmp_path):
    table = hdsolve.Table([[(1 + 6 * mean) / 8 for mean in TABLE.row(f)] for f in range(3)])
    result = solved(table, certificate=tmp_path / "a.cert", **setting)
    policy = hdsolve.policy(name, table, truth=2, **setting)
    alone = pulls(policy, table)
    assert policy._policy.model.programs().statistics.programs > 0
    for source in result, tmp_path / "a.cert", lambda row: result[row], {row.name: row for row in result}:
        policy = hdsolve.policy(name, table, truth=2, allocations=source, **setting)
        assert pulls(policy, table) == alone
        assert policy._policy.model.programs().statistics.programs == 0


def test_a_certificate_may_have_another_order_and_other_names(tmp_path):
    solved(hdsolve.Table([TABLE.row(f)[::-1] for f in (2, 0, 1)]), certificate=tmp_path / "a.cert")
    supplied, alone = (
        hdsolve.policy("oracle", TABLE, truth=3, allocations=source) for source in (tmp_path / "a.cert", None)
    )
    assert supplied.allocation == alone.allocation
    assert supplied._policy.model.programs().statistics.programs == 0


def test_what_is_left_out_is_solved():
    full = solved()
    alone = pulls(hdsolve.policy("crop", TABLE))
    for source in (
        solved(row="f3"),
        full["f2"],
        lambda _: None,
        lambda row: full[row].gamma,
        lambda row: {"psi": full[row].psi},
        lambda row: SimpleNamespace(gamma=np.array(full[row].gamma, float), phi=None),
        lambda row: dict(zip(full.arms, map(str, full[row].gamma), strict=True)),
    ):
        assert pulls(hdsolve.policy("crop", TABLE, allocations=source)) == alone


def test_a_series_is_read_by_its_names():
    series = pytest.importorskip("pandas").Series({"A4": 2, "A1": 1})
    policy = hdsolve.policy("oracle", TABLE, truth=2, allocations=lambda _: series)
    assert policy.allocation == {"A1": 1, "A4": 2}


def test_a_design_of_ones_own_is_tracked_and_is_asked_for_once():
    asked = []

    def design(row):
        asked.append(row)
        return {"gamma": [0] * 4, "psi": [1, 0, 0, 2]}

    policy = hdsolve.policy("crop", TABLE, allocations=design)
    assert not asked
    assert (policy.branch, list(policy.allocation.values())) == ("fallback", [1, 2])
    assert pulls(policy, rounds=6) == [0, 3, 3, 0, 3, 3]
    assert len(asked) == len(set(asked))


def test_the_rule_for_psi_is_that_of_the_allocations_unless_the_policy_names_one():
    table = hdsolve.family("cheating-code:4")
    paper, other = solved(table), solved(table, psi="other-best")
    row = next(f for f in range(table.shape[0]) if paper[f].psi != other[f].psi)
    oracle = hdsolve.policy("crop", table, allocations=other)._policy.model.oracle
    assert (oracle().psi(row), oracle("paper").psi(row)) == (other[row].psi, paper[row].psi)


@pytest.mark.parametrize("name", ["crop", "ossb", "oracle", "ucb-then-oracle"])
@pytest.mark.parametrize("vector", [[0, 0, 0, 0], [0, 1, 0, 0], [1e-300, 0, 10**400, 1]])
def test_an_allocation_that_covers_nothing_is_played(name, vector):
    def design(_):
        return {"gamma": vector, "phi": vector, "psi": vector}

    result = hdsolve.simulate(TABLE, name, allocations=design, truth=2, horizon=2000, runs=1, workers=1)
    assert sum(result[name].pulls) == 2000


def test_crop_pulls_all_arms_in_turn_for_an_allocation_of_0():
    policy = hdsolve.policy("crop", TABLE, allocations=lambda _: {"gamma": [0] * 4, "psi": [0] * 4})
    assert pulls(policy, rounds=8) == [0, 1, 2, 3] * 2


@pytest.mark.parametrize(
    ("returned", "message"),
    [
        ([1, 2], "gamma of row 'f2' has a length of 2, not 4"),
        ({"psi": [0, -1, 0, 0]}, "psi of row 'f2' is -1 at the arm 'A2'"),
        ([0, math.nan, 0, 0], "gamma of row 'f2' at the arm 'A2'"),
        ([0, "many", 0, 0], "gamma of row 'f2' at the arm 'A2'"),
        ({"gama": [0] * 4}, "row 'f2' names the arm 'gama'"),
        ({"gamma": [0] * 4, "psy": [0] * 4}, "row 'f2' has the key 'psy'"),
        (7, "gamma of row 'f2' is 7"),
        ("1234", "gamma of row 'f2' is '1234'"),
        ({1, 2, 3, 4}, "gamma of row 'f2' is"),
    ],
)
def test_a_bad_vector_is_refused_by_its_place(returned, message):
    with pytest.raises(hdsolve.InputError, match=message):
        hdsolve.policy("oracle", TABLE, truth=2, allocations=lambda _: returned).choose()
    with pytest.raises(hdsolve.InputError, match=message):
        hdsolve.policy("oracle", TABLE, truth=2, allocations={"f2": returned})


@pytest.mark.parametrize(
    ("theirs", "ours", "message"),
    [
        ({"sigma2": 2}, {}, "sigma2='2', and the policy has sigma2='1'"),
        ({"noise": "poisson"}, {}, "noise='poisson', and the policy has noise='gaussian'"),
        ({"ties": "first"}, {}, "ties='first', and the policy has no rule"),
        ({}, {"ties": "first"}, "no rule for ties, and the policy has ties='first'"),
        ({"table": [[1, 1, 0], [1, 0, 2], [0, 1, 3]]}, {}, "another table.*'f3'"),
        ({"table": [[1, 1, 0]]}, {}, "another table.*1 row"),
    ],
)
def test_allocations_of_another_setting_are_refused(theirs, ours, message, tmp_path):
    result = solved(**{"table": TIED, **theirs}, certificate=tmp_path / "a.cert")
    for source in result, tmp_path / "a.cert", lambda row: result[row]:
        with pytest.raises(hdsolve.InputError, match=message):
            hdsolve.policy("oracle", TIED, truth=1, allocations=source, **ours).choose()


def test_other_misfits_are_refused(tmp_path):
    solved([TIED.row(f)[::-1] for f in range(3)], ties="first", certificate=tmp_path / "turned.cert")
    hdsolve.haystack_dimension(TIED, certificate=tmp_path / "hd.cert", workers=1)
    (tmp_path / "text.cert").write_text("no")
    for source, message in (
        (tmp_path / "turned.cert", "row 'f1' has another first best arm"),
        (tmp_path / "hd.cert", "states no allocations"),
        (tmp_path / "text.cert", "proves no allocations"),
        (tmp_path / "absent.cert", "cannot read"),
        (lambda _: solved(TIED, ties="first")["f2"], "row 'f1' was given the allocation of row 'f2'"),
        ({"f9": [0, 0, 0]}, "f9"),
        (3, "allocations is 3"),
    ):
        with pytest.raises(hdsolve.InputError, match=message):
            hdsolve.policy("oracle", TIED, truth=1, ties="first", allocations=source).choose()


def test_a_saved_policy_keeps_its_allocations_or_asks_for_its_function(tmp_path):
    path = tmp_path / "policy.json"
    design = {name: {"gamma": [0] * 4, "psi": [Fraction(1, 3), 0, 0, 1]} for name in TABLE.row_names}
    expected = pulls(hdsolve.policy("crop", TABLE, allocations=design))
    assert expected != pulls(hdsolve.policy("crop", TABLE))
    hdsolve.policy("crop", TABLE, allocations=design).save(path)
    assert pulls(hdsolve.load_policy(path)) == expected
    hdsolve.policy("crop", TABLE, allocations=design.get).save(path)
    with pytest.raises(hdsolve.InputError, match="allocations=function"):
        hdsolve.load_policy(path)
    assert pulls(hdsolve.load_policy(path, allocations=design.get)) == expected
