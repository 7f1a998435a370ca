"""The checker on the claim about one given strategy."""

import dataclasses
import itertools
import random
from fractions import Fraction
from functools import cache

import pytest

import hdsolve
from hdsolve.certificates import checker
from hdsolve.trees.greedy import GREEDY_RULES
from tests.support.folders import FIXTURES
from tests.support.mutation import accepted_claims, mutate, read_steps
from tests.support.real_tables import KINDS, seeded_real_case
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
    "queries-for-costs": "the strategy costs 5",
    "overstated-path-cost": "lower bound proved is only 5",
    "overstated-guess-cost": "lower bound proved is only 6",
    "overstated-rate": "lower bound proved is only 6",
    "randomized-witness-under-costs": "lower bound proved is only 5/3",
    "randomized-witness-with-uncertain-cells": "lower bound proved is only 5/3",
    "unparted-witness": "no query parts two rows",
    "count-past-the-witness": "lower bound proved is only 1",
    "mean-for-worst-case": "the strategy costs 3",
    "costs-with-eps": "costs do not go with eps",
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


def _least(case, objective):
    if objective == "depth":
        return case.least_worst_cost()
    return case.least_average_cost() if objective == "average" else case.least_randomized_cost()


def _certified_greedy(seed, kind, path):
    case = seeded_real_case(seed, kind, max_rows=5, max_queries=4)
    objective = ("depth", "average", "randomized")[seed % 3]
    weights = case.weights if objective == "average" else None
    case = dataclasses.replace(case, max_depth=None, first=None, weights=weights)
    result = hdsolve.greedy_tree(
        case.table,
        goal=case.goal,
        objective=objective,
        prior=weights,
        costs=case.costs,
        guess_cost=case.guess_cost,
        rule=GREEDY_RULES[seed % 4],
        certificate=path,
    )
    return case, result


@pytest.mark.thorough
def test_bounds_under_costs_and_uncertain_cells_hold_by_brute_force(tmp_path):
    tight = 0
    for seed, kind in itertools.product(range(40), KINDS):
        case, result = _certified_greedy(seed, kind, tmp_path / "c")
        least = _least(case, result.objective)
        assert result.lower <= least <= result.upper, case
        (claim,) = checker.check(tmp_path / "c")[1]
        assert (Fraction(claim["lower"]), Fraction(claim["upper"])) == (result.lower, result.upper)
        tight += 0 < result.lower == least
    assert tight > 24


def test_no_mutation_under_costs_or_uncertain_cells_beats_brute_force(tmp_path):
    path = tmp_path / "c"
    least = cache(_least)
    accepted = 0
    for seed, kind in itertools.product(range(12), KINDS):
        case, _ = _certified_greedy(seed, kind, path)
        steps = read_steps(path)
        rng = random.Random(seed)
        for _ in range(40):
            for claim in accepted_claims(path, mutate(steps, rng)):
                claimed = dataclasses.replace(case, weights=tuple(claim["weights"] or ()))
                assert Fraction(claim["lower"]) <= least(claimed, claim["objective"])
                assert least(claimed, claim["objective"]) <= Fraction(claim["upper"])
                accepted += 1
    assert accepted > 20


@pytest.mark.parametrize("goal", ["guess", "identify"])
def test_a_claim_starts_from_the_given_answers(goal, tmp_path):
    table = hdsolve.Table([[{0, 1}, 0, 0], [0, 1, {0, 1}], [1, 1, 1], [0, 2, 1]])
    for objective in ("depth", "average", "randomized"):
        question = {"goal": goal, "objective": objective, "costs": [1, 3, 2], "given": {"x1": 0}}
        result = hdsolve.greedy_tree(table, **question, certificate=tmp_path / "c")
        assert result.rows == 3
        assert 0 < result.lower <= result.upper
        assert checker.check(tmp_path / "c")[1][0]["upper"] == str(result.upper)
