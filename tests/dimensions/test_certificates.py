"""The claim `teaching`: what the searches write is valid at every pause, and wrong steps are rejected."""

import random

import pytest

import hdsolve
from hdsolve.dimensions.classical import ClassicalDimensions
from hdsolve.dimensions.parameters import DimensionParameters
from hdsolve.model.problem import Problem
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.driver import complete
from tests.dimensions.test_dimensions import StepBudget
from tests.support import dimensions as brute
from tests.support.runs import certificate_file
from tests.support.written_claims import check_claim


@pytest.mark.parametrize("seeds", [range(25), pytest.param(range(25, 300), marks=pytest.mark.thorough)])
def test_the_claims_hold_at_every_pause(seeds, tmp_path):
    for seed in seeds:
        table = hdsolve.Table(brute.binary_cells(seed))
        rng = random.Random(seed)
        budget = Budget(0 if seed % 2 else None)
        searches = ClassicalDimensions(
            Problem(table, "guess"), budget, DimensionParameters(), is_proving=True
        )
        while keys := [key for key in ("teaching", "xtd") if key in searches.unfinished]:
            complete(searches.take_turn(rng.choice(keys), StepBudget(rng.randint(0, 40))))
            with certificate_file(tmp_path / "c", table) as proof:
                searches.write_claims(proof)
            for key, claim in zip(("teaching", "xtd"), hdsolve.verify(tmp_path / "c"), strict=True):
                state = searches.states[key]
                assert (int(claim["lower"]), int(claim["upper"])) == (state.lower, state.upper)


@pytest.mark.parametrize("goal", ["max", "guess", "identify"])
def test_claims_are_about_the_rows_that_the_given_answers_leave(goal, tmp_path):
    table = hdsolve.Table([[2, 1, 1, 1], [0, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
    result = hdsolve.dims(table, goal=goal, given=["@1=0"], certificate=tmp_path / "c", workers=1)
    teaching, extended = [claim for claim in hdsolve.verify(tmp_path / "c") if claim["kind"] == "teaching"]
    assert teaching["upper"] == str(result["teaching"].lower) == ("1" if goal == "max" else "3")
    assert extended["upper"] == str(result["xtd"].lower) == ("2" if goal == "max" else "3")


def test_labels_do_not_matter(tmp_path):
    table = hdsolve.Table([[0, 0, "a"], [1, 0, "a"], [0, 1, "b"]])._labelled(3)
    hdsolve.dims(table, goal="identify", certificate=tmp_path / "c")
    assert "the teaching dimension = 2;" in hdsolve.verify(tmp_path / "c")[0]["statement"]


NEEDLES = hdsolve.Table([[1, 0, 0], [0, 1, 0], [0, 0, 1]])
TEACH_ALL = [("paths", None, 3), ("teach", 0, [0]), ("teach", 1, [1]), ("teach", 2, [2])]
ZEROS_NEED_TWO = [("responses", [0, 0, 0]), ("refute", 2, [0, 1, 0, 2, 1, 2], [1, 1, 1])]
ALL_NEED_THREE = [("absent", [0, 0, 0]), ("refute", 1, [0, 0, 1, 1, 2, 2], [1, 1, 1])]
CASES = [("cases",), ("specify", [0, 1], [0, 0]), ("few",), ("few",)]


def check(folder, extended, lower, upper, steps, table=NEEDLES):
    fields = {"goal": "identify", "extended": extended, "lower": str(lower), "upper": str(upper)}
    return check_claim(folder, table, "teaching", fields, steps)


def test_right_steps_pass(tmp_path):
    assert "Proved: 0 <= the teaching dimension <= 1;" in check(tmp_path, False, 0, 1, TEACH_ALL)
    statement = "Proved: the extended teaching dimension = 2; each query costs 1"
    assert check(tmp_path, True, 2, 2, ZEROS_NEED_TWO + CASES) == statement
    assert check(tmp_path, True, 2, 2, ALL_NEED_THREE + CASES) == statement


def test_many_needles_take_no_long_search(tmp_path):
    result = hdsolve.dims(hdsolve.family("needles:300"), goal="identify", certificate=tmp_path / "c")
    assert hdsolve.verify(tmp_path / "c")[1]["lower"] == str(result["xtd"].upper) == "299"


@pytest.mark.parametrize(
    ("extended", "lower", "upper", "steps", "reason"),
    [
        (False, 0, 1, [("paths", [0, 1], 0)], "a row has no set"),
        (False, 0, 1, [("paths", None, 2), *TEACH_ALL[1:3]], "a row has no set"),
        (False, 0, 1, [("paths", None, 1), ("teach", 0, [1])], "leaves another row"),
        (False, 0, 1, [("paths", None, 1), ("teach", 0, [1, 2])], "larger than"),
        (False, 2, 2, ZEROS_NEED_TWO + CASES, "expected the step 'row'"),
        (False, 2, 2, [("row", 0), ZEROS_NEED_TWO[1]], "do not refute"),
        (False, 2, 1, TEACH_ALL, "cross"),
        (False, 0, "3/2", TEACH_ALL, "whole number"),
        (True, 0, 1, TEACH_ALL, "says nothing of other responses"),
        (True, 3, 3, ZEROS_NEED_TWO + CASES, "do not refute"),
        (True, 3, 3, ALL_NEED_THREE + CASES, "do not refute"),
        (True, 1, 2, [("absent", [1, 0, 0]), ("last", [0, 0]), *CASES], "a row gives"),
        (False, 2, 2, ALL_NEED_THREE + CASES, "expected the step 'row'"),
        (True, 0, 1, CASES, "larger than"),
        (True, 0, 1, [("cases",), ("few",)], "too many rows"),
        (True, 0, 2, CASES[:-1], "not a list of 3"),
        (True, 0, 2, [("cases",), ("specify", [0], [0]), ("few",)], "leaves two rows"),
        (True, 0, 2, [*CASES[:2], ("specify", [0], [1]), ("few",)], "another case"),
    ],
)
def test_wrong_steps_are_rejected(extended, lower, upper, steps, reason, tmp_path):
    with pytest.raises(hdsolve.CertificateError, match=reason):
        check(tmp_path, extended, lower, upper, steps)


def test_cases_need_a_binary_table(tmp_path):
    with pytest.raises(hdsolve.CertificateError, match="at most two responses"):
        check(tmp_path, True, 0, 2, [("cases",), ("few",)], hdsolve.Table([[0], [1], [2]]))
