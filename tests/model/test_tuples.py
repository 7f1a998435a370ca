"""A tuple is one response, wherever a response is read."""

from fractions import Fraction
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hdsolve
from hdsolve import InputError, Table

CODES = ["".join(pegs) for pegs in product("123", repeat=2)]
PARTS = st.integers(0, 2) | st.sampled_from(["a", "b", "a, b", "a', 'b", "(0, 1)"])
TUPLES = st.lists(PARTS | st.lists(PARTS, max_size=2).map(tuple), max_size=3).map(tuple)


def score(secret, guess):
    black = sum(one == other for one, other in zip(secret, guess, strict=True))
    return black, sum(min(secret.count(peg), guess.count(peg)) for peg in "123") - black


GAME = Table.from_function(score, CODES, CODES)


@given(TUPLES, TUPLES)
def test_two_tuples_are_one_response_only_if_they_are_equal(one, other):
    assert len(Table([[one], [other]])) == len({one, other})
    assert Table([[one]])[0, 0] == repr(one)


def test_the_parts_are_exact_numbers():
    assert Table([[(1, 0.5)], [(np.int8(1), "1/2")], [(True, Fraction(1, 2))]]).values == ("(1, 0.5)",)
    assert len(Table([[(0.1,)], [(Fraction(0.1),)]])) == 2


def test_rows_sets_and_frames_mean_what_they_did():
    assert Table([(1, 2), (3, 4)]) == Table([[1, 2], [3, 4]])
    assert Table([[{(1, 2), (0, 0)}]])[0, 0] == {"(1, 2)", "(0, 0)"}
    cells = [[score(secret, guess) for guess in CODES] for secret in CODES]
    assert Table(pd.DataFrame(cells, index=CODES, columns=CODES)) == GAME


@pytest.mark.parametrize("cell", [(1, None), (1, [2]), (1, frozenset({2})), [1, 2]])
def test_a_bad_part_is_refused_with_its_place(cell):
    with pytest.raises(InputError, match="row 1, column 2"):
        Table([[0, cell]])


@pytest.mark.parametrize("table", [GAME, hdsolve.family("mastermind:2,3")], ids=["own", "family"])
def test_a_walk_and_given_take_the_users_own_score(table):
    for secret in CODES:
        walk = hdsolve.ask(table, goal="identify")
        while not walk.done:
            walk.answer(score(secret, walk.query))
        assert walk.found == secret
    fitting = tuple(secret for secret in CODES if score(secret, "12") == (0, 1))
    for answers in ({"12": (0, 1)}, [("12", (0, 1))], ["12=0 1"], ["12=0,1"]):
        assert hdsolve.ask(table, goal="identify", given=answers).rows == fitting
    with pytest.raises(InputError, match=r"no row gives \(5, 5\)"):
        hdsolve.ask(table, goal="identify", given={"12": (5, 5)})
