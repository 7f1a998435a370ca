"""The searches for VC, Littlestone, teaching and XTD, against the definitions."""

import random

import pytest

from hdsolve import Table
from hdsolve.covering import specifying
from hdsolve.dimensions.searches import open_searches, take_turn
from hdsolve.runtime.budget import Budget
from tests.support import dimensions as brute
from tests.support.tables import distinct, seeded_cells

KEYS = ("vc", "littlestone", "teaching", "xtd")


def closed(cells):
    searches = open_searches(Table(cells), Budget(), workers=1)
    for key in searches:
        take_turn(searches, key, Budget())
    assert all(search.finished and search.standing.closed for search in searches.values())
    return {key: search.standing for key, search in searches.items()}


def check_witness(cells, key, standing):
    if key == "vc":
        assert len(standing.queries) == standing.lower and brute.shatters(cells, standing.queries)
    elif key == "littlestone":
        assert len(standing.queries) == 2**standing.lower - 1
        assert brute.every_path_fits(cells, standing.queries)
    elif standing.lower:
        values = Table(cells).values
        responses = [values[code] for code in standing.responses]
        assert key == "xtd" or responses in cells
        assert brute.specifies(cells, responses, standing.queries)
        assert brute.specifying_size(cells, responses) == standing.lower == len(standing.queries)


def test_each_dimension_of_a_binary_table_equals_brute_force():
    for seed in range(400):
        cells = brute.binary_cells(seed)
        found = closed(cells)
        for key in KEYS:
            assert found[key].lower == getattr(brute, key)(cells), (seed, key)
            assert found[key].certified
            check_witness(cells, key, found[key])


def test_teaching_on_any_table_equals_brute_force():
    for seed in range(300):
        cells = distinct(seeded_cells(seed, max_rows=12))
        found = closed(cells)["teaching"]
        assert found.lower == brute.teaching(cells), seed
        check_witness(cells, "teaching", found)


def test_cpsat_gives_the_same_values_but_no_certified_refutation(monkeypatch):
    monkeypatch.setattr(specifying, "BRANCH_WORK", 0)
    for seed in range(25):
        cells = brute.binary_cells(seed)
        found = closed(cells)
        for key in ("teaching", "xtd"):
            assert found[key].lower == getattr(brute, key)(cells), (seed, key)
            assert found[key].certified == (found[key].lower == 0)
            check_witness(cells, key, found[key])


class Steps(Budget):
    """A budget of so many steps, so that searches are paused at the same places on every machine."""

    def __init__(self, steps):
        super().__init__()
        self.steps = steps

    def spent(self):
        self.steps -= 1
        return self.steps < 0


def test_bounds_hold_at_every_pause_in_any_order_of_turns():
    for seed in range(150):
        cells, rng = brute.binary_cells(seed), random.Random(seed)
        truth = {key: getattr(brute, key)(cells) for key in KEYS}
        searches = open_searches(Table(cells), Budget(0 if seed % 2 else None), workers=1)
        while not all(search.finished for search in searches.values()):
            take_turn(searches, rng.choice(KEYS), Steps(rng.randint(1, 3)))
            for key, search in searches.items():
                assert search.standing.lower <= truth[key] <= search.standing.upper, (seed, key)
        for key, search in searches.items():
            assert search.standing.closed
            check_witness(cells, key, search.standing)


@pytest.mark.parametrize("n", [1, 2, 63, 64, 65])
def test_needles(n):
    found = closed([[int(f == x) for x in range(n)] for f in range(n)])
    small = min(n - 1, 1)
    assert [found[key].lower for key in KEYS] == [small, small, small, n - 1]


@pytest.mark.parametrize("d", [1, 3, 7])
def test_a_cube_with_a_common_maximum(d):
    found = closed([[*(f >> x & 1 for x in range(d)), 1] for f in range(2**d)])
    assert [found[key].lower for key in KEYS] == [d] * 4
