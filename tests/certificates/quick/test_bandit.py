"""NumPy passes over only rivals that are covered, however near the edge and however large the numbers."""

import random
from operator import mul

import pytest

import hdsolve
from hdsolve.certificates import checker
from hdsolve.certificates.quick.bandit import ArrayBandit
from tests.support.short_cuts import common_verdict


@pytest.mark.parametrize("largest_mean", [3, 10**4, 2**31 - 1, 10**30])
def test_a_rival_that_is_short_by_one_is_found(largest_mean, tmp_path):
    rng = random.Random(largest_mean)
    cells = [[rng.randint(0, largest_mean) for _ in range(5)] for _ in range(12)]
    path = tmp_path / "class.cert"
    hdsolve.allocations(hdsolve.Table(cells), certificate=path)
    assert common_verdict(path)[0]["optima"]
    bandit = ArrayBandit(checker.check(path)[0], takes_first_best=False)
    for _ in range(200):
        row, *rivals = rng.sample(range(len(bandit.means)), 6)
        pulls = [rng.choice([0, rng.getrandbits(4), rng.getrandbits(200)]) for _ in range(bandit.arms)]
        least = min(sum(map(mul, bandit.squared_differences(row, rival), pulls)) for rival in rivals)
        bandit.require_covered(row, rivals, pulls, least)
        with pytest.raises(checker.WrongProofError, match="is not covered"):
            bandit.require_covered(row, rivals, pulls, least + 1)
