"""`--rank`: the best first queries against brute force, and their certificates."""

import json
import math
import random
from dataclasses import replace
from fractions import Fraction

import pytest

import hdsolve
from hdsolve.certificates import checker
from hdsolve.runtime.checkpoint import Checkpoint
from hdsolve.runtime.run import Run
from hdsolve.trees.ranking.solver import rank_first_queries
from hdsolve.trees.solving import search_for
from tests.support.least_cost import Countdown, mastermind, seeded_case
from tests.support.mutation import accepted_claims, mutate, read_steps
from tests.support.real_tables import seeded_real_case
from tests.support.runs import certificate_file


def ranked(task, count, objective, path, **options):
    with certificate_file(path, task.problem.whole_table, task.problem.setting) as proof:
        solved = rank_first_queries(
            task, count, Run(proof=proof, **options), objective, search_for(objective)
        )
    return solved, checker.check(path)[1]


def finite(cost):
    return math.inf if cost is None else cost


def assert_ranking(solved, count, values):
    """`values` has the least cost from each query that tells something."""
    leaders = solved.ranking.leaders
    listed = []
    for leader in leaders:
        assert leader.lower == leader.upper == values[leader.query]
        listed += [finite(leader.upper)] * (1 + leader.images)
    everything = sorted(map(finite, values.values()))
    assert listed == everything[: len(listed)]
    assert solved.ranking.other_count == len(everything) - len(listed)
    if solved.ranking.other_count:
        assert len(leaders) == count
        assert listed[-1] <= finite(solved.ranking.other_lower) <= everything[len(listed)]


def average_by_first(case):
    values = {}
    for query in range(len(case.cells[0])):
        if frozenset(range(len(case.cells))) not in case.queries[query]:
            case.first = query
            values[query] = case.least_average()
    case.first = None
    return values


def test_averages_equal_brute_force(tmp_path):
    for seed in range(120):
        case = seeded_case(seed)
        values = average_by_first(case)
        count = 1 + seed % 4
        solved, _ = ranked(case.task(memory=2**20), count, "average", tmp_path / "a.cert")
        assert solved.lower == solved.upper == case.least_average()
        if case.least_average() != 0 and case.max_depth != 0:
            assert_ranking(solved, count, values)


@pytest.mark.parametrize("objective", ["depth", "average"])
@pytest.mark.parametrize("kind", ["costs", "uncertain"])
def test_real_tables_equal_brute_force(objective, kind, tmp_path):
    for seed in range(15):
        case = replace(seeded_real_case(seed, kind), first=None)
        task = case.task(memory=2**22)
        solved, _ = ranked(task, 2, objective, tmp_path / "a.cert")
        values = {}
        for query in range(task.problem.queries):
            if any(
                len(block) < task.problem.rows
                for block in task.problem.split(query, task.problem.whole_rows) or [()]
            ):
                with_first = replace(case, first=query)
                values[query] = (
                    with_first.least_worst_cost() if objective == "depth" else with_first.least_average_cost()
                )
        if solved.ranking.leaders:
            assert_ranking(solved, 2, values)


def test_mastermind_lists_each_orbit_once(tmp_path):
    result = hdsolve.optimal_tree(
        hdsolve.family("mastermind:4,6"), objective="average", rank=9, certificate=None, workers=1
    )
    assert [entry.upper * 1296 for entry in result.ranking] == [5625, 5673, 5702, 5791, 6318]
    assert [entry.alike + 1 for entry in result.ranking] == [720, 360, 90, 120, 6]
    assert "a total of 5673; the same for 359 more, by symmetry" in str(result)
    assert json.loads(json.dumps(result.to_json()))["ranking"][1]["status"] == "optimal"


def test_depths_come_with_a_claim_about_the_orbits(tmp_path):
    solved, claims = ranked(mastermind(3, 3), 3, "depth", tmp_path / "a.cert")
    assert [leader.upper for leader in solved.ranking.leaders] == [4, 4, 4]
    assert claims[-1]["kind"] == "alike"
    assert claims[-1]["queries"] == sorted(leader.query for leader in solved.ranking.leaders)


@pytest.mark.parametrize("objective", ["depth", "average"])
def test_a_ranking_resumes_with_its_proof(objective, tmp_path):
    task = mastermind(3, 4)
    whole, _ = ranked(task, 2, objective, tmp_path / "a.cert")
    for polls in (0, 3, 9, 27, 81, 243, 10**9):
        checkpoint = Checkpoint(tmp_path / "saved", task.problem.table, {})
        solved, _ = ranked(
            task, 2, objective, tmp_path / "a.cert", budget=Countdown(polls), checkpoint=checkpoint
        )
        assert solved.lower <= whole.lower <= solved.upper
    assert [each.lower for each in solved.ranking.leaders] == [each.upper for each in whole.ranking.leaders]


def test_no_mutant_proves_a_false_ranking(tmp_path):
    case = seeded_case(9)
    case.max_depth = case.first = case.weights = None
    values = average_by_first(case)
    ranked(case.task(), 2, "average", tmp_path / "a.cert")
    steps = read_steps(tmp_path / "a.cert")
    rng = random.Random(0)
    rejected = 0
    for _ in range(400):
        claims = accepted_claims(tmp_path / "b.cert", mutate(steps, rng))
        rejected += not claims
        for claim in claims:
            if (claim["goal"], claim["max_depth"], claim["prior"]) != (case.goal, None, None):
                continue
            for query, lower, upper in claim["ranked"]:
                assert Fraction(lower) <= values[query] <= (math.inf if upper is None else Fraction(upper))
            listed = {values[query] for query, _, _ in claim["ranked"]}
            assert all(value in listed or value >= Fraction(claim["others"]) for value in values.values())
    assert rejected > 200


@pytest.mark.parametrize(
    ("claim", "field", "value"),
    [("average", "others", "100"), ("average", "others", None), ("depth", "queries", [0, 1])],
)
def test_false_claims_about_the_other_queries_are_rejected(claim, field, value, tmp_path):
    ranked(mastermind(3, 3), 2, claim, tmp_path / "a.cert")
    steps = read_steps(tmp_path / "a.cert")
    next(step for step in steps if step[0] == "claim" and field in step[2])[2][field] = value
    assert not accepted_claims(tmp_path / "b.cert", steps)


@pytest.mark.parametrize("options", [{"rank": 0}, {"first": 1}, {"objective": "randomized"}])
def test_refusals_name_the_option(options):
    with pytest.raises(hdsolve.InputError, match="rank"):
        hdsolve.optimal_tree(hdsolve.family("mastermind:2,2"), **{"rank": 2, **options})
