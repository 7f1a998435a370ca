"""What a simulation is played against: the noise's own c, every row, and means that are no row."""

import csv
import math
from fractions import Fraction
from itertools import combinations
from pickle import dumps, loads
from random import Random

import pandas as pd
import pytest

import hdsolve
from tests.bandits.test_simulate import Copying, Uniform, in_short_jobs

CLICKS = [["0.02", "0.01"], ["0.02", "0.03"]]
SHORT = {"horizon": 300, "runs": 3, "seed": 5, "workers": 1}


@pytest.fixture(scope="module")
def table():
    return hdsolve.family("staircase-plus")


def test_c_is_that_of_the_simulated_noise():
    result = hdsolve.simulate(CLICKS, "ucb", noise="bernoulli", **SHORT)
    kl = 0.01 * math.log(1 / 3) + 0.99 * math.log(99 / 97)
    assert result.c < result.c_upper < result.c * (1 + Fraction(1, 10**12))
    assert float(result.c) == pytest.approx(0.01 / kl, rel=1e-12)
    assert Fraction(result.to_json()["c_upper"]) == result.c_upper
    assert "c ≈ 1.08476" in str(result)
    assert "only for large n" in str(result)
    gaussian = hdsolve.simulate(CLICKS, "ucb", sigma2="1/4", **SHORT)
    assert gaussian.c == gaussian.c_upper == Fraction(25, 2)


def test_ties_first_brings_crop_back(cli):
    flags = ["simulate", "linear:2", "--horizon", 10, "--runs", 1, "--json"]
    without = cli(*flags)
    assert "crop" not in without.json["policies"]
    assert "--ties first" in without.err
    assert "crop" in cli(*flags, "--ties", "first").json["policies"]


@pytest.mark.thorough
def test_allocations_from_a_certificate_give_the_same_regret(cli, tmp_path):
    path = tmp_path / "a.cert"
    assert cli("allocate", "staircase-plus", "--certificate", path).code == 0
    flags = ["--truth", "all", "--horizon", 300, "--runs", 2, "--json"]
    alone = cli("simulate", "staircase-plus", *flags).json
    assert cli("simulate", "staircase-plus", *flags, "--allocations", path).json["truths"] == alone["truths"]
    assert cli("simulate", "staircase", *flags, "--allocations", path).code == 2


def test_every_row_is_played_as_it_is_alone(table):
    policies = ["crop", "thompson", "oracle", Uniform]
    result = hdsolve.simulate(table, policies, truth="all", **SHORT)
    alone = {row: hdsolve.simulate(table, policies, truth=row, **SHORT) for row in table.row_names}
    for row, single in alone.items():
        assert (result.truths[row].policies, result.truths[row].c) == (single.policies, single.c)
    for name, worst in result.policies.items():
        curves = [[point.regret for point in single[name].curve] for single in alone.values()]
        assert [point.regret for point in worst.curve] == list(map(max, *curves))
        assert (worst.regret, worst.pulls) == (
            max(c[-1] for c in curves),
            alone[worst.worst_truth][name].pulls,
        )
    assert (result.truth, result.runs, result.c) == ("all", 3, max(single.c for single in alone.values()))
    assert loads(dumps(result)) == result
    lines = list(csv.DictReader(result.to_csv().splitlines()))
    ends = {line["truth"]: float(line["regret"]) for line in lines if line["policy"] == "crop"}
    assert ends == {"": result["crop"].regret} | {row: each["crop"].regret for row, each in alone.items()}


def test_every_row_in_other_processes(table):
    options = {"policies": ["ucb", "oracle"], "truth": "all", "horizon": 1500, "runs": 2}
    assert in_short_jobs(table, Copying(), **options).truths == hdsolve.simulate(table, **options).truths


def test_a_row_named_all_wins():
    table = hdsolve.Table([[0, 1], [1, 0]], rows=["0,2", "all"])
    assert hdsolve.simulate(table, "ucb", truth="all", **SHORT).truths is None
    assert list(hdsolve.simulate(table, "ucb", truth="@all", **SHORT).truths) == ["0,2", "all"]
    assert hdsolve.simulate(table, "ucb", truth="0,2", **SHORT).means is None


def test_many_rows_are_shown_by_the_hardest():
    result = hdsolve.simulate(hdsolve.family("needles:30"), "ucb", truth="all", horizon=40, runs=1)
    lines = str(result).splitlines()
    assert len(lines) < 25
    assert any(line.split()[:1] == [result["ucb"].worst_truth] for line in lines)
    assert len(result.to_json()["truths"]) == 30


@pytest.mark.parametrize("seed", range(8))
def test_the_terms_of_the_theorems(seed):
    random = Random(seed)
    rows = list({tuple(Fraction(random.randrange(7), 6) for _ in range(3)) for _ in range(6)})
    bounds = hdsolve.simulate(rows, "ucb", truth="all", noise="bernoulli", horizon=1, runs=1).bounds
    hd = hdsolve.haystack_dimension(rows).lower
    gap = min(max(row) - mean for row in rows for mean in row if mean < max(row))
    eps_min = min(abs(a - b) for f, g in combinations(rows, 2) for a, b in zip(f, g, strict=True) if a != b)
    assert (bounds.hd, bounds.hd_upper, bounds.gap, bounds.eps_min, bounds.b) == (hd, hd, gap, eps_min, 1)
    for rounds in (1, 2, 9):
        assert bounds.lower(rounds) == gap * sum(max(0, 1 - t / hd) for t in range(1, rounds + 1))


@pytest.mark.thorough
def test_a_theorem_is_shown_only_where_it_holds():
    needles = hdsolve.family("needles:6")
    bounded = hdsolve.simulate(needles, "thompson", truth="all", noise="bernoulli", horizon=9, runs=200)
    assert "Theorem 10: " in str(bounded)
    assert bounded.to_json()["bounds"]["theorem_11"] == "5/2"
    # Thompson sampling tries the needles in a random order, which attains the bound on every row.
    assert bounded["thompson"].regret == pytest.approx(2.5, abs=0.4)
    assert "assumes bounded rewards" in str(hdsolve.simulate(needles, "ucb", truth="all", **SHORT))
    for cells in ([[1, 0]], [[1, 1], [0, 0]]):
        trivial = hdsolve.simulate(cells, "ucb", truth="all", noise="bernoulli", **SHORT)
        assert trivial.bounds.lower(9) == 0
        assert "Theorem 10 does not apply" in str(trivial)


def test_regret_is_against_means_that_are_no_row():
    table = hdsolve.Table([[1, 0, 0], [0, 1, 0]], queries=["a", "b", "c"])
    result = hdsolve.simulate(table, truth="0.1,0.7,0.9", **SHORT)
    assert list(result) == ["crop", "ucb", "thompson"]
    for policy in result.policies.values():
        assert policy.regret == pytest.approx(0.8 * policy.pulls[0] + 0.2 * policy.pulls[1])
    answer = result.to_json()
    assert (answer["c"], answer["c_upper"], answer["means"]) == (None, None, ["1/10", "7/10", "9/10"])
    assert result.nearest == ("f1", Fraction(9, 10))
    assert "nearest row is f1, which is off by at most 0.9" in str(result)
    by_name = {"c": 0.9, "a": 0.1, "b": "7/10"}
    for truth in ([0.1, 0.7, 0.9], by_name, pd.Series(by_name), pd.Series([0.1, 0.7, 0.9])):
        assert hdsolve.simulate(table, truth=truth, **SHORT).policies == result.policies
    holding_it = hdsolve.simulate([[0.1, 0.7, 0.9]], "ucb", **SHORT)
    assert holding_it["ucb"] == result["ucb"]


def test_the_nearest_row_is_decided_exactly():
    rows = [[1 + Fraction(2, 10**30), 0], [1 + Fraction(1, 10**30), 0]]
    assert hdsolve.simulate(rows, "ucb", truth=[1, 0], **SHORT).nearest == ("f2", Fraction(1, 10**30))


def test_the_means_of_a_row_are_that_row():
    result = hdsolve.simulate(CLICKS, "oracle", truth=[0.02, 0.03], **SHORT)
    assert (result.truth, result.nearest, result.c) == ("f2", None, 0)


@pytest.mark.thorough
def test_policies_play_on_when_the_rewards_rule_out_every_row():
    policies = ["crop", "greedy-mab", "ucb-s", "thompson", "ids", "ossb"]
    result = hdsolve.simulate([[1, 0], [0, 1]], policies, truth=[0.5, 0.4], noise="bernoulli", **SHORT)
    for policy in result.policies.values():
        assert sum(policy.pulls) == pytest.approx(300)
        assert policy.regret == pytest.approx(0.1 * policy.pulls[1])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"truth": "0.1,0.2,0.3"}, "length is 3, not 2"),
        ({"truth": "0.5"}, "length is 1, not 2"),
        ({"truth": "0.1,x"}, "arm 'x2' is 'x'"),
        ({"truth": "h(1,9)"}, "there is no row"),
        ({"truth": [0, math.nan]}, "arm 'x2'"),
        ({"truth": [0, 1e60]}, "1e50"),
        ({"truth": {0.1, 0.2}}, "a list"),
        ({"truth": {"x1": 0}}, "no mean for the arm 'x2'"),
        ({"truth": {"x1": 0, "x2": 0, "y": 0}}, "'y', which is no arm"),
        ({"truth": [0, 1.5], "noise": "bernoulli"}, "arm 'x2' is 1.5, and Bernoulli"),
        ({"truth": [0, 1], "policy": "Oracle"}, "Oracle needs the true row"),
        ({"truth": [0, 1], "policy": "ucb-then-oracle:switch=3"}, "needs the true row"),
    ],
)
def test_a_bad_truth_is_refused(options, message):
    with pytest.raises(hdsolve.InputError, match=message):
        hdsolve.simulate(CLICKS, **options)
