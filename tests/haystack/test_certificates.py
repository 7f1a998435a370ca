"""The checker accepts no false claim about HD, however the search's own proofs are damaged."""

import random
from dataclasses import replace
from fractions import Fraction
from types import SimpleNamespace

import pytest

import hdsolve
from hdsolve.certificates import checker
from hdsolve.model.problem import Problem
from tests.support.haystack import SHORT_TURNS, brute_hd, brute_hd_star, certified, eps_survivors, hd_case
from tests.support.mutation import accepted_claims, mutate, read_steps
from tests.support.real_tables import KINDS
from tests.support.tables import distinct, parse, seeded_cells, survivors, symmetric_cells


def test_both_ways_to_the_gains_follow_the_definition():
    for seed in range(200):
        rng = random.Random(seed)
        rows = rng.randint(1, 12)
        free = rng.getrandbits(rows)
        terms = [(rng.getrandbits(rows), rng.randrange(6)) for _ in range(rng.randrange(6))]
        multipliers = SimpleNamespace(scale=rng.randint(1, 12), terms=terms)
        expected = {}
        for row in range(rows):
            gain = multipliers.scale - sum(value for block, value in terms if not block >> row & 1)
            if gain > 0 and free >> row & 1:
                expected[gain] = expected.get(gain, 0) + 2**row
        by_masks = checker._gains_mask_by_mask(free, multipliers)
        assert {gain: mask for gain, mask in by_masks.items() if mask} == expected
        assert checker._gains_row_by_row(2**rows - 1, free, multipliers) == expected


@pytest.mark.thorough
def test_no_mutant_proves_a_false_claim(tmp_path):
    path, kinds, accepted = tmp_path / "c", set(), 0
    for seed in range(120):
        rng, fractional = random.Random(seed), seed % 5 == 0
        cells = (
            symmetric_cells(seed, 4 if fractional else 8)
            if seed % 2
            else seeded_cells(seed, 5 if fractional else 8, 4)
        )
        cells = distinct(cells if seed else parse("0,1,0,1; 0,1,2,0; 2,0,0,0; 0,0,1,2"))
        problem = Problem(hdsolve.Table(cells), "max", Fraction(seed % 7 == 3, 2), "upper")
        certified(problem, path, SHORT_TURNS.without("local_search"), fractional)
        steps = read_steps(path)
        kinds |= {step[0] for step in steps}
        for _ in range(25):
            mutant = mutate(steps, rng)
            for claim in accepted_claims(path, mutant):
                eps = Fraction(claim["eps"])
                queries = eps_survivors(cells, eps, claim["side"]) if eps else survivors(cells, claim["goal"])
                truth = (brute_hd_star if claim["fractional"] else brute_hd)(queries, len(cells))
                assert Fraction(claim["lower"]) <= truth <= Fraction(claim["upper"]), mutant
                accepted += 1
    assert accepted
    assert kinds >= {
        "plan",
        "assume",
        "upto",
        "with",
        "bound",
        "drop",
        "cases",
        "symmetry",
        "product",
        "orbit",
    }


def test_no_mutant_proves_a_false_claim_about_costs_or_uncertain_cells(tmp_path):
    """Besides the random damage, each proof is offered for bounds that are just false."""
    path, kinds, accepted = tmp_path / "c", set(), 0
    for seed in range(90):
        rng = random.Random(seed)
        case = hd_case(seed, KINDS[seed % 3])
        certified(case.problem(), path, SHORT_TURNS.without("local_search"))
        steps = read_steps(path)
        kinds |= {step[0] for step in steps}
        truths = {case.goal: case.hd()}
        for _ in range(15):
            mutant = mutate(steps, rng)
            for claim in accepted_claims(path, mutant):
                goal = claim["goal"]
                if goal not in truths:
                    truths[goal] = replace(case, goal=goal).hd()
                if Fraction(claim["eps"]) == 0:
                    assert Fraction(claim["lower"]) <= truths[goal] <= Fraction(claim["upper"]), mutant
                    accepted += 1
        fields = next(step[2] for step in steps if step[0] == "claim")
        for nudge in (Fraction(1, 10**12), Fraction(-1, 10**12)):
            fields["lower"] = fields["upper"] = str(truths[case.goal] + nudge)
            assert not accepted_claims(path, steps), seed
    assert accepted
    assert kinds >= {"plan", "assume", "upto", "with", "bound", "drop", "cases"}
