"""The searches for VC, Littlestone, teaching and XTD, against the definitions."""

import random

import pytest

from hdsolve import Table
from hdsolve.dimensions.binary import as_binary
from hdsolve.dimensions.classical import ClassicalDimensions
from hdsolve.dimensions.parameters import DimensionParameters
from hdsolve.model.problem import Problem
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.driver import complete
from tests.support import dimensions as brute
from tests.support.tables import distinct, seeded_cells

KEYS = ("vc", "littlestone", "teaching", "xtd")


def closed(cells, **parameters):
    searches = ClassicalDimensions(
        Problem(Table(cells), "identify"), Budget(), DimensionParameters(**parameters)
    )
    for key in searches.states:
        complete(searches.take_turn(key, Budget()))
    assert not searches.unfinished
    assert all(state.is_closed for state in searches.states.values())
    return searches.states


def check_witness(cells, key, state):
    if key == "vc":
        assert len(state.queries) == state.lower and brute.shatters(cells, state.queries)
    elif key == "littlestone":
        assert len(state.queries) == 2**state.lower - 1
        assert brute.every_path_fits(cells, state.queries)
    elif state.lower:
        table = Table(cells)
        binary = as_binary(table)
        entries = state.responses if binary is None else binary.entries(state.responses)
        responses = [table.values[entry] for entry in entries]
        assert key == "xtd" or responses in cells
        assert brute.specifies(cells, responses, state.queries)
        assert brute.specifying_size(cells, responses) == state.lower == len(state.queries)


@pytest.mark.thorough
def test_each_dimension_of_a_binary_table_equals_brute_force():
    for seed in range(400):
        cells = brute.binary_cells(seed)
        found = closed(cells)
        for key in KEYS:
            assert found[key].lower == getattr(brute, key)(cells), (seed, key)
            check_witness(cells, key, found[key])


def test_teaching_on_any_table_equals_brute_force():
    for seed in range(300):
        cells = distinct(seeded_cells(seed, max_rows=12))
        found = closed(cells)["teaching"]
        assert found.lower == brute.teaching(cells), seed
        check_witness(cells, "teaching", found)


class StepBudget(Budget):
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
        searches = ClassicalDimensions(
            Problem(Table(cells), "identify"), Budget(0 if seed % 2 else None), DimensionParameters()
        )
        while searches.unfinished:
            turn = searches.take_turn(rng.choice(list(searches.unfinished)), StepBudget(rng.randint(0, 2)))
            complete(turn)
            for key, state in searches.states.items():
                assert state.lower <= truth[key] <= state.upper, (seed, key)
        for key, state in searches.states.items():
            assert state.is_closed
            check_witness(cells, key, state)


def test_a_memo_with_no_room_changes_nothing():
    for seed in range(30):
        cells = brute.binary_cells(seed)
        assert closed(cells, memo_bytes=0)["littlestone"].lower == brute.littlestone(cells), seed


def test_parameters_are_validated():
    with pytest.raises(ValueError, match="memo_bytes is -1"):
        DimensionParameters(memo_bytes=-1)


@pytest.mark.parametrize("n", [1, 2, 63, 64, 65])
def test_needles(n):
    found = closed([[int(f == x) for x in range(n)] for f in range(n)])
    small = min(n - 1, 1)
    assert [found[key].lower for key in KEYS] == [small, small, small, n - 1]


@pytest.mark.parametrize("d", [1, 3, 7])
def test_a_cube_with_a_common_maximum(d):
    found = closed([[*(f >> x & 1 for x in range(d)), 1] for f in range(2**d)])
    assert [found[key].lower for key in KEYS] == [d] * 4
