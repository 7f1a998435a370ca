"""Where CROP and GreedyMAB, as printed, are wrong or leave a choice open."""

import math
from fractions import Fraction

import numpy as np
import pytest

import hdsolve
from tests.support.policies import Crop, GreedyMab
from tests.support.tables import parse


def drive(policy, means, rounds, sigma=0.0, seed=0):
    arms = []
    for shock in np.random.default_rng(seed).standard_normal(rounds):
        arms.append(policy.choose())
        policy.report(arms[-1], float(means[arms[-1]]) + sigma * shock)
    return arms


def simulate(table, name, **options):
    return hdsolve.simulate(table, name, workers=1, **options)[name]


def test_greedy_mab_moves_on_where_the_printed_elimination_repeats_a_query_for_ever():
    table = hdsolve.family("example2:2")
    plain, stuck = GreedyMab(table), 0
    least = min(abs(f[x] - g[x]) for f in plain.rows for g in plain.rows for x in plain.A if f[x] != g[x])
    for truth, means in enumerate(plain.rows):
        live = list(plain.F)
        for _ in range(20):
            x = plain.greedy(live) if live else 0
            live = [f for f in live if abs(plain.rows[f][x] - means[x]) <= least and plain.best[f] != x]
        stuck += bool(live)
        arms = drive(hdsolve.policy("greedy-mab", table, sigma2="1e-9"), means, 270)
        assert set(arms[100:]) == {plain.best[truth]}
    assert stuck


def test_greedy_mab_exploits_the_largest_rounded_value_not_the_largest_mean():
    """Row 1's queries differ by 0.01 and ε_min is 1/2, so their means are often in the wrong order."""
    table = hdsolve.Table(parse("1/2,0.51; 1,0"))
    result = simulate(table, "greedy-mab", truth="f1", horizon=60_000, runs=100)
    repeats = math.ceil(8 * 4 * math.log(2 * 2 * 65536))
    # The first three phases, 276 rounds, end within their first query or just after it.
    assert repeats <= result.pulls[0] <= repeats + 276
    assert result.stderr == 0


@pytest.mark.parametrize("repeats", ["depth", "hd", "rows"])
@pytest.mark.parametrize("cells", ["0,1,.5", "0,1,.5; .2,1,0", "1,1,0; 0,1,1"])
def test_greedy_mab_plays_a_common_maximum_at_once(cells, repeats):
    """The printed L is undefined for one row, and negative for two rows with HD = 1."""
    result = simulate(hdsolve.Table(parse(cells)), f"greedy-mab:repeats={repeats}", horizon=500, runs=2)
    assert result.pulls == (0, 500, 0)


def test_greedy_mab_cuts_off_a_phase_that_ends_while_exploring():
    needles = hdsolve.family("needles:3")
    # L is 3, 4 and 6 in the phases of 4, 16 and 256 rounds.
    arms = drive(hdsolve.policy("greedy-mab", needles, sigma2="1/10"), needles.row(2), 40)
    assert arms == [0, 0, 0, 1] + [0] * 4 + [1] * 4 + [2] * 8 + [0] * 6 + [1] * 6 + [2] * 8


@pytest.mark.thorough
def test_line_13_is_decided_exactly():
    """A binding constraint equals 1 exactly. In floats it falls short here, which would mean Fallback."""
    short = 0
    for hundredths in range(1, 40):
        mean = Fraction(hundredths, 100)
        table = hdsolve.Table([["0.9", "0.1", mean], ["0.9", "0.91", "0.89"]])
        gamma = hdsolve.allocations(table)[0].gamma
        pairs = zip(gamma, table.row(0), table.row(1), strict=True)
        short += sum(float(x) * (float(f) - float(g)) ** 2 / 2 for x, f, g in pairs) < 1
        policy = hdsolve.policy("crop", table)
        drive(policy, table.row(0), 1)
        assert policy.branches["feasible"] == 1
    assert short


def test_crop_tracks_the_lexicographically_smallest_optimum():
    """With the equally optimal γ(f1) = (0, ½, 0, 0), rows 1 and 2 would conflict."""
    table = hdsolve.Table(parse("2,1,1,0; 2,1,1,1; 2,3,-1,0"))
    result = simulate(table, "crop", horizon=1000, runs=5)
    assert result.branches["conflict"] == result.pulls[1] == result.pulls[3] == 0 < result.pulls[2]


def test_ties_go_to_the_lowest_arm_and_then_the_lowest_row():
    table = hdsolve.Table(parse("0,0,1,0; 0,1,0,.5; 0,1,0,.25; 1,0,0,0; 0,0,0,1"))
    for truth in range(5):
        assert drive(hdsolve.policy("crop", table), table.row(truth), 80) == drive(
            Crop(table), table.row(truth), 80
        )


def test_the_defaults_of_crop():
    table = hdsolve.family("appendix-d")
    names = ["crop", "crop:alpha=2,alpha-ring=3,z=3,z-ring=3,psi=paper", "crop:alpha=3", "crop:alpha-ring=2"]
    default, spelled, *others = hdsolve.simulate(
        table, names, truth="f2", runs=2, workers=1
    ).policies.values()
    assert default == spelled
    assert default not in others


@pytest.mark.parametrize("parameter", ["alpha=1", "alpha-ring=1", "z=0.99", "z-ring=0"])
def test_crop_refuses_parameters_outside_their_range(parameter):
    with pytest.raises(hdsolve.InputError, match=parameter.replace("=", " is ")):
        hdsolve.policy(f"crop:{parameter}", hdsolve.family("staircase"))


def test_with_one_arm_crop_always_exploits():
    result = hdsolve.simulate([[1], [2], [3]], "crop", horizon=100, runs=2, workers=1)
    assert (result.c, result["crop"].regret, result["crop"].branches["exploit"]) == (0, 0, 100)


def test_crop_refuses_tied_best_arms_and_names_the_rows(cli, tmp_path):
    (tmp_path / "tied.csv").write_text("0.9,1\n1,1\n")
    done = cli("simulate", tmp_path / "tied.csv", "--policy", "crop")
    assert done.code == 2
    assert "tied best arms (f2)" in done.err
    assert "crop" not in cli("simulate", tmp_path / "tied.csv", "--json", "--runs", 1).json["policies"]


def test_bernoulli_crop_is_the_gaussian_form_with_a_variance_of_a_quarter():
    table, rng = hdsolve.family("staircase-plus"), np.random.default_rng(0)
    policies = hdsolve.policy("crop", table, noise="bernoulli"), hdsolve.policy("crop", table, sigma2="1/4")
    for _ in range(1000):
        arm = policies[0].choose()
        assert policies[1].choose() == arm
        reward = rng.random() < table.row(1)[arm]
        for policy in policies:
            policy.report(arm, reward)
    assert policies[0].branches["exploit"] > 0


def test_the_oracle_never_explores_an_arm_whose_gamma_is_0():
    result = simulate(hdsolve.family("staircase-plus"), "oracle", truth="f2", horizon=1000, runs=1)
    explored = math.floor(32 * math.log(1000)) + 1
    assert result.pulls == (0, 1000 - explored, 0, explored, 0)
