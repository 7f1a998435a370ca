"""`compare`: the bounds that link its parts, the sharing of time, and where greedy goes wrong."""

import math
import random
from fractions import Fraction

import numpy as np
import pytest

import hdsolve
from hdsolve.certificates import checker
from hdsolve.model.bounds import Bound
from hdsolve.model.problem import Problem
from hdsolve.runtime.budget import CLOCK, Budget
from hdsolve.runtime.run import Run
from hdsolve.trees.compare.borrowing import borrow
from hdsolve.trees.compare.sharing import share_out
from hdsolve.trees.task import Solved, Task
from hdsolve.views.text.terminal import interval
from tests.support.runs import certificate_file
from tests.support.strategies import literal_greedy, literal_least, open_blocks, seeded_case


@pytest.mark.thorough
def test_the_bounds_that_link_hd_the_optima_and_greedy_hold(tmp_path):
    for seed in (seed for seed in range(160) if seed % 4 < 2):
        cells, goal, _, question = seeded_case(seed)
        result = hdsolve.compare(**question, workers=1, certificate=tmp_path / "c")
        parts = result.hd, result.depth, result.average, result.randomized
        assert {part.status for part in parts} == {"optimal"}
        hd, depth, average, randomized = (part.upper for part in parts)
        assert (depth, average * len(cells)) == literal_least(cells, goal)(frozenset(range(len(cells))))
        assert math.ceil(hd) == result.implied.worst_case <= depth <= result.greedy.depth
        assert result.greedy.depth <= result.implied.greedy <= 1 + hd * math.log(len(cells)) + 1e-9
        assert (hd + 1) / 2 <= result.implied.randomized <= randomized
        assert average <= randomized <= depth
        assert result.ratios["average"].upper == result.greedy.average / average
        proved = {(claim["lower"], claim["upper"]) for claim in checker.check(tmp_path / "c")[1]}
        assert proved >= {(str(part.lower), str(part.upper)) for part in parts}


def fatal_places(cells, goal, labels, weights, objective):
    """The level and size of each set where greedy's query is the first on its path to lose the optimum."""
    asked, least = literal_greedy(cells, goal, labels), literal_least(cells, goal, labels, weights)
    blocks_of, everyone = open_blocks(cells, goal, labels)[1], frozenset(range(len(cells)))
    places, waiting = [], [(everyone, 0)] if asked else []
    while waiting:
        rows, level = waiting.pop()
        depth, total = least(rows, asked[rows])
        if level + depth > least(everyone)[0] if objective == "depth" else total > least(rows)[1]:
            places.append((level, len(rows)))
        else:
            waiting += [(block, level + 1) for block in blocks_of(rows)[asked[rows]]]
    return places


@pytest.mark.thorough
def test_the_first_mistake_is_the_shallowest_query_that_loses_the_optimum():
    seen = set()
    for seed in range(120):
        cells, goal, labels, question = seeded_case(seed, max_rows=12)
        weights = [1, *random.Random(seed).choices([0, 1, 2, 9], k=len(cells) - 1)]
        result = hdsolve.compare(**question, prior=weights, workers=1)
        mistakes = {mistake.objective: mistake for mistake in result.mistakes}
        for objective in ("depth", "average"):
            places = fatal_places(cells, goal, labels, weights, objective)
            assert (objective in mistakes) == bool(places) == (result.ratios[objective].lower > 1), seed
            if places:
                mistake = mistakes[objective]
                assert mistake.proved
                assert mistake.greedy_cost > mistake.better_cost
                assert (len(mistake.path), mistake.rows) in places, seed
                assert len(mistake.path) == min(places)[0], seed
                seen.add((objective, bool(mistake.path)))
    assert seen >= {("depth", False), ("average", False), ("average", True)}


def test_no_part_starves_and_unused_time_is_handed_on(monkeypatch):
    now, grants = [0.0], []
    monkeypatch.setattr(CLOCK, "now", lambda: now[0])
    needs = {"hard": math.inf, "medium": 25, "easy": 0, "trivial": 0}

    def attempt(name, run):
        grants.append((name, run.budget.remaining))
        now[0] += min(needs[name], grants[-1][1])
        return needs[name] <= grants[-1][1]

    share_out(Run(Budget(120)), list(needs), attempt)
    assert grants == [("hard", 30), ("medium", 30), ("easy", 32.5), ("trivial", 65), ("hard", 65)]


def test_borrowed_bounds_are_true_and_borrowed_trees_certified(tmp_path):
    table = hdsolve.family("needles:3")
    task, plan = Task(Problem(table, "max")), np.arange(3)
    solved = dict.fromkeys(("depth", "randomized"), Solved(Fraction(1), None, None))
    solved["average"] = Solved(Fraction(3, 2), Fraction(2), plan)
    outside_bounds = {objective: {"nothing": Fraction(0)} for objective in solved}
    with certificate_file(tmp_path / "c", table) as proof:
        notes = borrow(task, Run(proof=proof), solved, {"largest": plan}, outside_bounds)
    assert (solved["randomized"].lower, solved["randomized"].upper) == (Fraction(3, 2), 3)
    assert (solved["depth"].lower, solved["depth"].upper) == (2, 3)
    assert len(notes) == 4
    assert [claim["objective"] for claim in checker.check(tmp_path / "c")[1]] == ["randomized", "depth"]


def test_no_time_still_gives_true_certified_bounds(tmp_path):
    table = hdsolve.family("mastermind:3,3")
    rushed, closed = hdsolve.compare(table, time_limit=0, certificate=tmp_path / "c"), hdsolve.compare(table)
    for name in ("hd", "depth", "average", "randomized"):
        assert getattr(rushed, name).lower <= getattr(closed, name).upper <= getattr(rushed, name).upper
    assert "Not closed" in str(rushed)
    assert checker.check(tmp_path / "c")[1]


def test_the_command_under_identify(cli, tmp_path):
    run = cli("compare", "mastermind:2,3", "--goal", "identify", "--json", "--plot", tmp_path / "p.png")
    assert run.json["hd"] is None
    assert "identify" in run.json["hd_reason"]
    assert {run.json[name]["status"] for name in ("depth", "average", "randomized")} == {"optimal"}
    assert (run.json["greedy"]["depth"], run.json["depth"]["upper"]) == (3, "2")
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")


def test_the_plot_draws_the_rows_by_depth():
    result = hdsolve.compare(hdsolve.family("mastermind:3,3"), workers=1)
    drawn = [[bar.get_height() for bar in bars] for bars in result.figure().axes[0].containers]
    trees = result.greedy, result.depth, result.average
    assert drawn == [[count for count in tree.rows_by_depth if count] for tree in trees]


@pytest.mark.parametrize("goal", ["max", "guess", "identify"])
def test_one_row(goal):
    result = hdsolve.compare([[1]], goal=goal)
    assert result.depth.upper == result.randomized.upper == (goal != "identify")
    assert "Greedy is optimal" in str(result)


def test_long_open_bounds_are_shown_as_decimals_that_still_hold():
    tiny = Fraction(1, 10**30)
    bound = Bound(status="bounded", lower=2 - tiny, upper=3 + tiny, certified=True)
    assert interval(bound) == "between 1.99999 and 3.00001"
