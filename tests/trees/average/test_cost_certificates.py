"""The claims "average" and "randomized": faults are caught, and damage proves nothing false."""

import random
from dataclasses import replace
from fractions import Fraction

import pytest

from hdsolve.certificates import checker
from hdsolve.trees.average.solver import least_average
from hdsolve.trees.randomized import least_randomized
from tests.support.folders import FIXTURES
from tests.support.least_cost import Case, certified, diagnosis, seeded_case
from tests.support.mutation import accepted_claims, mutate, read_steps, write_steps
from tests.support.real_tables import seeded_real_case

FAULTS = {
    "average-above-upper": "the plan's average is above the upper bound",
    "plan-past-cap": "a plan is deeper than the cap",
    "plan-ignores-first": "a plan does not start with the first query",
    "empty-proof": "the lemmas do not reach the lower bound",
    "false-infeasible": "the lemmas do not reach the lower bound",
    "weightless-prior": "the prior has no weight",
    "zero-scale": "a scale is 0, or comes late",
    "late-scale": "a scale is 0, or comes late",
    "repeated-row": "repeats a row",
    "missing-case": "the 'needs' lemma",
    "missing-guess": "the 'needs' lemma",
    "lemma-on-done-set": "the 'needs' lemma",
    "capped-lemma-leaks": "the lemmas do not reach the lower bound",
    "weak-witness": "the 'hides' lemma",
    "witness-outside-set": "the 'hides' lemma",
    "inexact-refinement": "the 'exactly' lemma",
    "symmetry-changes-prior": "a symmetry changes the prior",
    "symmetry-moves-set": "a symmetry moves the set",
    "cheaper-twin-ignored": "the 'needs' lemma",
    "cheap-guess-ignored": "the 'needs' lemma",
    "rounded-to-no-tree": "the 'needs' lemma",
    "queries-for-costs": "the plan's average is above the upper bound",
    "symmetry-changes-cost": "a symmetry changes a cost",
    "units-for-costs": "the lemmas do not reach the lower bound",
    "overstated-huffman": "the lemmas do not reach the lower bound",
    "overstated-cheapest": "the lemmas do not reach the lower bound",
    "huffman-in-version-1": "the lemmas do not reach the lower bound",
    "mix-above-upper": "a row's expectation is above the upper bound",
    "mix-short-of-one": "the probabilities do not add up to 1",
    "negative-probability": "a plan's probability is not positive",
    "shuffle-moves-first": "a shuffle moves the first query",
    "easy-prior": "the lemmas do not reach the lower bound",
}


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_is_rejected(fault):
    with pytest.raises(checker.CertificateError, match=FAULTS[fault]):
        checker.check(FIXTURES / "rejected" / f"trees-{fault}.cert")


def test_a_wrong_lemma_falls_to_exactly_one_share():
    verdicts = []
    for share in range(3):
        try:
            verdicts.append(checker.check(FIXTURES / "rejected" / "trees-missing-case.cert", share, 3))
        except checker.WrongProofError:
            verdicts.append(None)
    assert verdicts.count(None) == 1


@pytest.mark.parametrize(("kind", "value"), [("average", "7/3"), ("randomized", "29/12")])
def test_stored_certificates_verify(kind, value):
    (claim,) = checker.check(FIXTURES / "formats" / f"{kind}-v1.cert")[1]
    assert (claim["kind"], claim["lower"], claim["upper"]) == (kind, value, value)


def test_the_stored_certificate_with_costs_verifies():
    (claim,) = checker.check(FIXTURES / "formats" / "average-v2.cert")[1]
    assert (
        Fraction(claim["lower"])
        == Fraction(claim["upper"])
        == diagnosis(5, 7, 5, dearest=9).least_average_cost()
    )


@pytest.mark.parametrize(
    ("fault", "truth"),
    [("overstated-huffman", "5/3"), ("overstated-cheapest", "6"), ("units-for-costs", "1/2")],
)
def test_counting_alone_reaches_the_truth_that_a_fault_overstates(fault, truth, tmp_path):
    steps = read_steps(FIXTURES / "rejected" / f"trees-{fault}.cert")
    next(step for step in steps if step[0] == "claim")[2]["lower"] = truth
    assert accepted_claims(tmp_path / "a.cert", steps)


def is_true(case, claim):
    labels = case.labels if claim["goal"] == "identify" else None
    stated = Case(case.cells, claim["goal"], None, claim.get("prior"), claim["max_depth"], claim["first"])
    stated.labels = labels or stated.labels
    truth = stated.least_average() if claim["kind"] == "average" else stated.least_randomized()
    return bounds_hold(claim, truth)


def bounds_hold(claim, truth):
    if truth is None:
        return claim["upper"] is None
    lower, upper = claim["lower"], claim["upper"]
    return lower is not None and Fraction(lower) <= truth and (upper is None or truth <= Fraction(upper))


@pytest.mark.parametrize("solver", [least_average, least_randomized])
def test_damage_never_proves_a_false_claim(solver, tmp_path):
    path, rng, names, average = tmp_path / "a.cert", random.Random(0), set(), solver is least_average
    needles = Case([[2 * (f == x) for x in range(6)] + [int(f == 0)] for f in range(6)], max_depth=4)
    cases = [
        needles,
        *(seeded_case(seed, priors=average, max_rows=7 if average else 4) for seed in range(60)),
    ]
    for case in cases:
        certified(solver, case.task(memory=2**16), path)
        steps = read_steps(path)
        names |= {step[0] for step in steps}
        for _ in range(12):
            assert all(is_true(case, claim) for claim in accepted_claims(path, mutate(steps, rng)))
    assert names >= {"needs", "hides", "symmetry", "scale"} | (
        {"exactly"} if average else {"mix", "shuffles"}
    )


def test_damage_never_proves_a_cost_that_brute_force_denies(tmp_path):
    path, rng, names = tmp_path / "a.cert", random.Random(0), set()
    for seed in range(50):
        case = seeded_real_case(seed, "costs", max_rows=6)
        certified(least_average, case.task(memory=2**16), path)
        steps = read_steps(path)
        names |= {step[0] for step in steps}
        for _ in range(12):
            for claim in accepted_claims(path, mutate(steps, rng)):
                stated = replace(
                    case, weights=claim["prior"], max_depth=claim["max_depth"], first=claim["first"]
                )
                assert bounds_hold(claim, stated.least_average_cost())
    assert names >= {"needs", "exactly", "symmetry", "scale"}


@pytest.mark.thorough
def test_no_lemma_with_costs_can_be_raised_past_brute_force(tmp_path):
    """The checker is given every true lemma of the search, and one that is a single unit too high."""
    path, raised = tmp_path / "a.cert", 0
    for seed in range(45):
        case = diagnosis(seed, 6, 5, responses=2 + seed % 2, dearest=9)
        weights = tuple(1 + weight // 10**15 for weight in case.weights)
        case = replace(case, goal=("identify", "guess", "max")[seed % 3], weights=weights)
        certified(least_average, case.task(memory=2**16), path)
        steps = read_steps(path)
        for step in [step for step in steps if step[0] == "needs"][-4:]:
            _, value, depth, rows, _ = step
            cells = tuple(case.cells[row] for row in rows)
            part = replace(case, cells=cells, weights=tuple(weights[row] for row in rows), max_depth=depth)
            average = part.least_average_cost()
            if average is None:  # No tree fits the depth, so any value is true.
                continue
            truth = average * sum(part.weights) / case.problem().cost_unit
            assert value <= truth
            step[1] = int(truth) + 1
            with pytest.raises(checker.WrongProofError):
                checker.check(write_steps(path, steps))
            step[1] = value
            raised += 1
    assert raised > 60


def test_no_lemma_can_be_raised_past_the_truth(tmp_path):
    """Every lemma is about a smaller table, whose optimum brute force knows."""
    path, raised = tmp_path / "a.cert", 0
    for seed in range(60):
        case = seeded_case(seed)
        certified(least_average, case.task(memory=2**16), path)
        steps = read_steps(path)
        for step in steps if ["scale", 1] in steps else ():
            if step[0] == "needs" and (truth := case.least_cost(step[3], step[2])) is not None:
                assert step[1] <= truth
                before, step[1], raised = step[1], truth + 1, raised + 1
                with pytest.raises(checker.WrongProofError):
                    checker.check(write_steps(path, steps))
                step[1] = before
    assert raised > 30
