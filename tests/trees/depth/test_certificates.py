"""The checker accepts no depth claim that is false."""

import random
from fractions import Fraction

import pytest

from hdsolve.certificates import checker
from tests.support.depth import EAGER, brute_depth, certified, seeded_task
from tests.support.folders import FIXTURES
from tests.support.mutation import accepted_claims, mutate, read_steps

FAULTS = {
    "case-cites-itself": "is not a whole number",
    "case-missing": "a query has no case",
    "case-outside-symmetric-set": "outside the symmetric set",
    "case-too-weak": "too weak",
    "cases-empty": "the cases are empty",
    "count-one-label": "two rows of one label",
    "count-repeats-row": "two rows of one label",
    "count-too-few": "too few rows",
    "first-not-kept": "do not reach the lower bound",
    "guessed-row-in-lemma": "holds the row that is guessed first",
    "infeasible-but-fits": "do not reach the lower bound",
    "no-lemmas": "do not reach the lower bound",
    "overfull-block-fits": "a query has no case",
    "plan-other-first": "starts with another query",
    "plan-over-cap": "deeper than claimed",
    "plan-too-deep": "deeper than claimed",
    "product-unknown-factor": "is not a whole number",
    "symmetry-false": "does not carry the blocks",
    "symmetry-moves-guess": "moves the row that is guessed first",
    "symmetry-moves-set": "moves the set",
}


def test_every_rejected_fixture_has_a_reason():
    assert {path.stem for path in FIXTURES.glob("rejected/depth-*.cert")} == {f"depth-{f}" for f in FAULTS}


@pytest.mark.parametrize("fault", FAULTS)
def test_rejected(fault):
    with pytest.raises(checker.CertificateError, match=FAULTS[fault]):
        checker.check(FIXTURES / f"rejected/depth-{fault}.cert")


def test_the_first_format_still_opens():
    (claim,) = checker.check(FIXTURES / "formats/depth-certificate-v1.cert")[1]
    assert claim["statement"] == "Under max, the least depth of a tree is 3"


def test_some_share_finds_a_missing_case():
    def passes(share):
        try:
            return bool(checker.check(FIXTURES / "rejected/depth-case-missing.cert", share, 2))
        except checker.WrongProofError:
            return False

    assert sorted(map(passes, range(2))) == [False, True]


def is_true(claim, table):
    cells = [table.row(f) for f in range(table.shape[0])]
    depth, cap = brute_depth(cells, claim["goal"], table.labels, claim["first"]), claim["max_depth"]
    if claim["lower"] is None:
        return depth > cap
    fits = claim["upper"] is None or (depth <= Fraction(claim["upper"]) and (cap is None or depth <= cap))
    return fits and Fraction(claim["lower"]) <= depth


def overstate(steps):
    """The same proof with every lemma, and the claim, one stronger."""
    for step in steps:
        if step[0] in ("count", "cases"):
            yield [step[0], step[1] + 1, *step[2:]]
        elif step[0] == "claim" and step[2]["lower"] is not None:
            yield [*step[:2], {**step[2], "lower": str(int(step[2]["lower"]) + 1)}]
        else:
            yield step


def test_damaged_certificates_prove_nothing_false(tmp_path):
    rng, kinds, rejected = random.Random(0), set(), 0
    for seed in range(0, 120, 3):
        task, _ = seeded_task(seed)
        certified(task, tmp_path / "cert", EAGER)
        steps = read_steps(tmp_path / "cert")
        kinds |= {step[0] for step in steps}
        for damaged in (list(overstate(steps)), *(mutate(steps, rng) for _ in range(30))):
            claims = accepted_claims(tmp_path / "damaged", damaged)
            rejected += not claims
            assert all(is_true(claim, task.problem.table) for claim in claims), seed
    assert kinds >= {"plan", "count", "cases", "symmetry", "product"}
    assert rejected > 600
