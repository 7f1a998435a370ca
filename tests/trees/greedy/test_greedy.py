"""Greedy against its definition, and the cheap bound beside it against brute force."""

import random
from collections import Counter
from fractions import Fraction

import pytest

import hdsolve
from hdsolve.api.tasks import make_problem
from hdsolve.certificates import checker
from hdsolve.model.plan import walk
from hdsolve.model.problem import Problem
from hdsolve.model.replay import row_depths
from hdsolve.runtime.budget import Budget
from hdsolve.trees import greedy
from tests.support.strategies import literal_greedy, literal_least, seeded_case


def test_greedy_asks_what_the_literal_greedy_asks():
    for seed in range(600):
        cells, goal, labels, question = seeded_case(seed, max_rows=14)
        problem = make_problem(question["table"], goal, question.get("label"))
        strategy = greedy.greedy_strategy(problem)
        asked = {frozenset(visit.rows.tolist()): visit.query for visit in walk(problem, strategy.plan)}
        assert asked == literal_greedy(cells, goal, labels), seed
        assert strategy.depth == row_depths(problem, strategy.plan).max()


def test_the_result_states_greedys_costs_and_a_true_bound(tmp_path):
    for seed in range(160):
        cells, goal, labels, question = seeded_case(seed)
        weights = [1, *random.Random(seed).choices([0, 1, 2, 9], k=len(cells) - 1)]
        depths = [sum(f in rows for rows in literal_greedy(cells, goal, labels)) for f in range(len(cells))]
        average = Fraction(sum(w * d for w, d in zip(weights, depths, strict=True)), sum(weights))
        least_depth, least_total = literal_least(cells, goal, labels, weights)(frozenset(range(len(cells))))
        expected = {
            "depth": (least_depth, max(depths)),
            "average": (Fraction(least_total, sum(weights)), average),
        }
        for objective, (least, cost) in expected.items():
            path = tmp_path / "greedy.cert"
            result = hdsolve.greedy_tree(**question, objective=objective, prior=weights, certificate=path)
            assert (result.status, result.depth, result.average) == ("heuristic", max(depths), average)
            assert result.lower <= least <= result.upper == cost
            assert {d: n for d, n in enumerate(result.rows_by_depth) if n} == Counter(depths)
            (claim,) = checker.check(path)[1]
            assert (claim["lower"], claim["upper"]) == (str(result.lower), str(result.upper))


def test_knuths_distribution_comes_from_a_plain_file(tmp_path, cli):
    table = hdsolve.family("mastermind:4,6")
    spelled = [str(value) for value in table.values]
    path = tmp_path / "plain.txt"
    path.write_text("\n".join(" ".join(spelled[code] for code in row) for row in table.codes.tolist()))
    result = cli("tree", path, "--method", "greedy", "--json").json
    assert result["rows_by_depth"] == [0, 1, 6, 62, 533, 694]
    assert (result["total"], result["depth"], result["average"]) == (5801, 5, "5801/1296")


@pytest.mark.parametrize("goal", ["max", "guess", "identify"])
def test_a_first_query_is_asked_even_if_it_is_useless(goal):
    result = hdsolve.greedy_tree([[0, 1, 0], [0, 0, 1]], goal=goal, first="x1")
    assert result.tree.nodes[0].query == "x1"
    assert result.depth == 1 + hdsolve.greedy_tree([[1, 0], [0, 1]], goal=goal).depth


def test_greedy_that_is_out_of_time_still_finishes_every_row():
    problem = Problem(hdsolve.family("needles:600"), "max")
    strategy = greedy.greedy_strategy(problem, Budget(0))
    assert not strategy.greedy
    assert sorted(row_depths(problem, strategy.plan)) == list(range(1, 601))
