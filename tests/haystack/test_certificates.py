"""The checker accepts no false claim about HD, however the search's own proofs are damaged."""

import random
from fractions import Fraction

import hdsolve
from hdsolve.model.problem import Problem
from tests.support.haystack import SHORT_TURNS, brute_hd, brute_hd_star, certified, eps_survivors
from tests.support.mutation import accepted_claims, mutate, read_steps
from tests.support.tables import distinct, parse, seeded_cells, survivors, symmetric_cells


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
