"""The checker on the claim about one given strategy."""

import random
from fractions import Fraction
from functools import cache

import pytest

import hdsolve
from hdsolve.certificates import checker
from tests.support.folders import FIXTURES
from tests.support.mutation import accepted_claims, mutate, read_steps
from tests.support.strategies import eps_answers, eps_survivors, literal_least, seeded_case

FAULTS = {
    "understated-depth": "the strategy costs 3",
    "understated-average": "the strategy costs 2",
    "overstated-count": "lower bound proved is only 2",
    "overstated-witness": "lower bound proved is only 2",
    "overstated-code": "lower bound proved is only 2",
    "witness-under-identify": "bounds nothing",
    "short-plan": "plan ends before",
    "zero-weights": "all 0",
    "missing-child": "one child for each",
    "missing-node": "expected the step 'ask'",
    "stray-node": "nothing leads to node",
    "ignored-overlap": "the strategy costs 3",
}


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_is_rejected_for_its_own_reason(fault):
    with pytest.raises(checker.CertificateError, match=FAULTS[fault]):
        checker.check(FIXTURES / f"rejected/strategy-{fault}.cert")


def test_the_stored_format_still_verifies():
    claims = checker.check(FIXTURES / "formats/strategy-v1.cert")[1]
    assert [(claim["eps"], claim["upper"]) for claim in claims] == [("0", "3"), ("1/2", "3")]


def least_overlapping_depth(cells, eps):
    @cache
    def depth(rows):
        splits = [
            {eps_survivors(cells, rows, x, y, eps) for y in eps_answers(cells, x, eps)}
            for x in range(len(cells[0]))
        ]
        return rows and 1 + min(max(depth(b) or 0 for b in blocks) for blocks in splits if rows not in blocks)

    return depth(frozenset(range(len(cells))))


def test_no_mutation_proves_a_false_claim(tmp_path):
    path, accepted = tmp_path / "c", 0
    for seed in range(48):
        cells, _, labels, question = seeded_case(seed, max_rows=6)
        options = (
            {"eps": "1/2"} if seed % 8 == 0 else {"objective": ("depth", "average", "randomized")[seed % 3]}
        )
        hdsolve.greedy_tree(**question, **options, certificate=path)
        steps, rng = read_steps(path), random.Random(seed)
        for _ in range(50):
            for claim in accepted_claims(path, mutate(steps, rng)):
                weights = claim["weights"] or [1] * len(cells)
                depth, total = literal_least(cells, claim["goal"], labels, weights)(
                    frozenset(range(len(cells)))
                )
                if eps := Fraction(claim["eps"]):
                    depth = least_overlapping_depth(cells, eps)
                least = Fraction(total, sum(weights)) if claim["objective"] == "average" else depth
                floor = least
                if claim["objective"] == "randomized":
                    floor = hdsolve.optimal_tree(**question, objective="randomized", workers=1).upper
                assert Fraction(claim["lower"]) <= floor
                assert least <= Fraction(claim["upper"])
                accepted += 1
    assert accepted > 30
