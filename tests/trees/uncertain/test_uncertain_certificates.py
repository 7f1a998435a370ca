"""Claims on uncertain cells: faults are caught, and damage proves nothing false."""

import random
from dataclasses import replace
from fractions import Fraction

import pytest

from hdsolve.certificates import checker
from hdsolve.trees.average.solver import least_average
from hdsolve.trees.randomized import least_randomized
from tests.support.folders import FIXTURES
from tests.support.least_cost import certified
from tests.support.mutation import accepted_claims, mutate, read_steps, write_steps
from tests.support.uncertain import unreliable

FAULTS = {
    "above-upper": "the plan's average is above the upper bound",
    "asks-twice": "a plan asks a query twice on one path",
    "plan-past-cap": "a plan is deeper than the cap",
    "plan-ignores-first": "a plan does not start with the first query",
    "empty-proof": "the lemmas do not reach the lower bound",
    "false-infeasible": "the lemmas do not reach the lower bound",
    "weightless-prior": "the prior has no weight",
    "zero-factor": "the factor is not positive",
    "later-factor": "the 'spends' lemma",
    "unpartable-group": "two grouped rows cannot be parted",
    "lemma-too-high": "the 'spends' lemma",
    "exact-lemma-too-high": "the 'spends' lemma",
    "lemma-on-done-set": "the 'spends' lemma",
    "lemma-forgets-chance": "the 'spends' lemma",
    "capped-lemma-leaks": "the lemmas do not reach the lower bound",
    "repeated-row": "repeats a row",
    "toll-above-cost": "a query removes more tolls than it costs",
    "toll-on-companion": "a contender may end in the row's leaf",
    "toll-on-own-label": "a contender may end in the row's leaf",
    "toll-under-guess": "tolls go with the goal identify only",
    "negative-toll": "is not a whole number",
    "certain-lemma": "is no step of a claim on uncertain cells",
    "mix-above-upper": "a row's expectation is above the upper bound",
    "mix-short-of-one": "the probabilities do not add up to 1",
    "mix-shuffled": "is no step of a claim on uncertain cells",
    "easy-prior": "the lemmas do not reach the lower bound",
}


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_is_rejected(fault):
    with pytest.raises(checker.CertificateError, match=FAULTS[fault]):
        checker.check(FIXTURES / "rejected" / f"uncertain-{fault}.cert")


@pytest.mark.parametrize(("kind", "value"), [("average", "50/7"), ("randomized", "10")])
def test_stored_certificates_verify(kind, value):
    (claim,) = checker.check(FIXTURES / "formats" / f"uncertain-{kind}-v2.cert")[1]
    assert (claim["kind"], claim["lower"], claim["upper"]) == (kind, value, value)


def is_true(case, claim):
    terms = {name: claim[name] for name in ("goal", "max_depth", "first")}
    stated = replace(case, weights=claim.get("prior"), **terms)
    truth = stated.least_average_cost() if claim["kind"] == "average" else stated.least_randomized_cost()
    if truth is None:
        return claim["upper"] is None
    lower, upper = claim["lower"], claim["upper"]
    return lower is not None and Fraction(lower) <= truth and (upper is None or truth <= Fraction(upper))


@pytest.mark.parametrize(("solver", "rows", "queries"), [(least_average, 6, 5), (least_randomized, 4, 4)])
def test_damage_never_proves_what_brute_force_denies(solver, rows, queries, tmp_path):
    path = tmp_path / "a.cert"
    rng = random.Random(0)
    names = set()
    for seed in range(10):
        case = unreliable(seed, rows, queries, dearest=9)
        certified(solver, case.task(), path)
        steps = read_steps(path)
        names |= {step[0] for step in steps}
        for _ in range(20):
            assert all(is_true(case, claim) for claim in accepted_claims(path, mutate(steps, rng)))
    assert names >= {"weighing", "tolls", "spends"}


def test_no_lemma_can_be_raised_past_brute_force(tmp_path):
    """A state is a smaller table, in which the asked queries tell nothing more."""
    path = tmp_path / "a.cert"
    raised = 0
    for seed in range(8):
        case = unreliable(seed, 7, 5, dearest=3)
        if seed % 4 == 0:
            case = replace(unreliable(seed, 4, 3, dearest=3), goal="guess")
        certified(least_average, case.task(), path)
        steps = read_steps(path)
        (factor,) = (Fraction(step[1]) for step in steps if step[0] == "weighing")
        for step in [step for step in steps if step[0] == "spends"][:4]:
            _, value, _, rows, asked = step
            cells = [[{0} if x in asked else cell for x, cell in enumerate(case.cells[f])] for f in rows]
            weights = [case.weights[f] * case._chance(f, asked) for f in rows]
            average = replace(case, cells=cells, weights=weights).least_average_cost()
            truth = average * sum(weights) * factor / case.problem().cost_unit
            assert Fraction(value) <= truth
            step[1] = str(truth + 1)
            with pytest.raises(checker.WrongProofError, match="'spends' lemma"):
                checker.check(write_steps(path, steps))
            step[1] = value
            raised += 1
    assert raised > 15
