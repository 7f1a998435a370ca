"""The randomized game with costs and uncertain cells, against the LP over all trees, with certificates verified."""

from dataclasses import replace

import numpy as np
import pytest

from hdsolve.symmetry import orbits
from hdsolve.trees.randomized import least_randomized
from hdsolve.trees.randomized.parameters import RandomizedParameters
from tests.support.least_cost import certified
from tests.support.real_tables import KINDS, seeded_real_case


def small_case(seed, kind):
    """Guesses multiply the trees that brute force must list, so their tables are smaller."""
    if seed % 3 == 0:
        case = seeded_real_case(seed, kind, goals=["guess"], max_rows=3, max_queries=2)
    else:
        case = seeded_real_case(seed, kind, goals=["identify", "max"], max_rows=4, max_queries=3)
    return replace(case, weights=None)


def check(case, folder, parameters=None):
    solved = certified(least_randomized, case.task(memory=2**22), folder / "r.cert", parameters)
    assert solved.lower == solved.upper == case.least_randomized_cost()
    if solved.upper is None:
        return
    expected = sum(chance * np.array(case.play(plan)[2]) for chance, plan in solved.mix)
    orbit = orbits(np.array([rows for rows, _ in solved.shuffles], np.int32).reshape(-1, len(case.cells)))
    assert max(sum(expected[orbit == each]) / int((orbit == each).sum()) for each in orbit) == solved.upper
    assert replace(case, weights=solved.hardest_prior).least_average_cost() == solved.lower


@pytest.mark.thorough
@pytest.mark.parametrize("kind", KINDS)
def test_equals_brute_force(kind, tmp_path):
    for seed in range(300):
        check(small_case(seed, kind), tmp_path)


@pytest.mark.parametrize("kind", KINDS)
def test_rounded_priors_and_merged_orbits_equal_brute_force(kind, tmp_path):
    for seed in range(300, 315):
        check(small_case(seed, kind), tmp_path, RandomizedParameters(most_cost=2**40, most_unmerged_orbits=0))
