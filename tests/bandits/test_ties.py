"""CROP with first best arms: our extension, which no theorem covers."""

import math

import numpy as np
import pytest

import hdsolve
from benchmarks.tied_classes import tied_class
from hdsolve.bandits.policies.catalogue import POLICIES


def test_crop_names_the_rule_when_it_refuses():
    with pytest.raises(hdsolve.InputError, match="ties='first'"):
        hdsolve.policy("crop", [[1, 1], [0, 1]])


@pytest.mark.parametrize("family", ["staircase-plus", "appendix-b2", "appendix-d"])
def test_without_ties_the_rule_changes_no_pull(family):
    options = {"truth": "f2", "sigma2": "1/16", "horizon": 5000, "runs": 2, "workers": 1}
    plain, first = (
        hdsolve.simulate(hdsolve.family(family), list(POLICIES), ties=ties, **options)
        for ties in (None, "first")
    )
    assert plain.policies == first.policies


def test_an_arm_that_is_best_for_every_row_is_exploited():
    policy = hdsolve.policy("crop", [[1, 0, 1], [0, 2, 2]], ties="first")
    assert (policy.choose(), policy.branch) == (2, "exploit")


@pytest.mark.thorough
def test_regret_grows_in_proportion_to_c_and_not_at_all_where_it_is_0():
    """Without its last two rules, CROP's regret grows on 179 and 249, and several times too fast on the others."""
    ratios = []
    for seed in 135, 177, 179, 196, 202, 219, 226, 234, 249:
        rows, truth = tied_class(seed)
        options = {"truth": truth + 1, "horizon": 10**7, "runs": 4, "workers": 1}
        result = hdsolve.simulate(rows, "crop", ties="first", **options)
        c = hdsolve.allocations(rows, workers=1)[truth].c
        curve = {point.round: point.regret for point in result["crop"].curve}
        if c:
            ratios.append((curve[10**7] - curve[10**5]) / (c * math.log(100)))
        else:
            assert curve[10**7] == curve[10**5]
    assert len(ratios) == 7
    # The limit is 4, and the term in ln ln n still adds to it.
    assert 3 < np.mean(ratios) < 7
