"""Regret against figures from an independent simulator, and against the theory."""

import math

import pytest

import hdsolve

MILLION = 10**6


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("family", "truth", "known", "oracle"),
    [
        ("staircase-plus", "f2", {"crop": (2670, 27), "thompson": (346, 28)}, 328),
        ("staircase-plus", "f4", {"crop": (646, 11), "thompson": (346, 28)}, 54),
        ("cheating-code:8", "h(1,0)", {"crop": (1772, 18), "thompson": (960, 26)}, 333),
        # Thompson sampling takes minutes on this one, and is left to the benchmark.
        ("cheating-code:32", "h(1,0)", {"crop": (3339, 26)}, 555),
    ],
)
def test_regret_at_a_million_rounds(family, truth, known, oracle):
    table = hdsolve.family(family)
    result = hdsolve.simulate(table, list(known), truth=truth, horizon=MILLION, runs=200)
    for name, (regret, stderr) in known.items():
        assert abs(result[name].regret - regret) <= 4 * math.hypot(stderr, result[name].stderr)
    assert (
        abs(hdsolve.simulate(table, "oracle", truth=truth, horizon=MILLION, runs=1)["oracle"].regret - oracle)
        <= 1
    )


@pytest.mark.parametrize(("family", "truth"), [("staircase-plus", "f1"), ("appendix-b2", "f2")])
def test_where_c_is_0_the_regret_of_crop_stops_growing(family, truth):
    result = hdsolve.simulate(hdsolve.family(family), "crop", truth=truth, horizon=10**7, runs=4, workers=1)
    curve = {point.round: point.regret for point in result["crop"].curve}
    assert result.c == 0
    assert curve[10**7] == curve[MILLION] > 0


def test_crop_grows_like_four_times_c_ln_n():
    table = hdsolve.family("staircase-plus")
    result = hdsolve.simulate(table, "crop", truth="f2", horizon=10**5, runs=100, workers=1, sigma2="1/4")
    curve = {point.round: point.regret for point in result["crop"].curve}
    assert (curve[10**5] - curve[10**4]) / (result.c * math.log(10)) == pytest.approx(4, rel=0.3)


def test_crop_loses_to_ucb_and_thompson_at_ten_thousand_rounds():
    result = hdsolve.simulate(hdsolve.family("staircase-plus"), truth="f2", horizon=10**4, workers=1)
    assert result["crop"].regret > 2 * max(result["ucb"].regret, result["thompson"].regret)


def test_regret_comes_from_the_true_means():
    result = hdsolve.simulate([[".5", ".5"]], "ucb", horizon=1000, runs=3, workers=1)["ucb"]
    assert (result.regret, result.stderr) == (0, 0)
    assert min(result.pulls) > 0


def test_means_far_from_0_give_the_same_regret():
    table = hdsolve.family("staircase-plus")
    shifted = [[10**7 + mean for mean in table.row(f)] for f in range(4)]
    options = {"truth": "f2", "horizon": 20_000, "runs": 3, "workers": 1}
    near, far = (hdsolve.simulate(cells, ["crop", "ossb"], **options) for cells in (table, shifted))
    assert [p.regret for p in far.policies.values()] == pytest.approx(
        [p.regret for p in near.policies.values()]
    )
