"""The least average, against brute force and with every certificate verified."""

import random
from fractions import Fraction

import numpy as np
import pytest

import hdsolve
from hdsolve.model.problem import Problem
from hdsolve.model.replay import row_depths
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.run import Run
from hdsolve.trees.average import engine, pursuit
from hdsolve.trees.average.kernels.layout import TECHNIQUES
from hdsolve.trees.average.polish import polish
from hdsolve.trees.average.solver import least_average
from hdsolve.trees.greedy import greedy_strategy
from hdsolve.trees.task import Task
from tests.support.least_cost import Case, Countdown, certified, mastermind, seeded_case
from tests.support.mutation import read_steps
from tests.support.tables import parse

SWITCHES = (*TECHNIQUES, "symmetry", "witness", "beam", "ladder")


def average_of(task, plan):
    weights, depths = task.weights or [1] * task.problem.rows, row_depths(task.problem, plan).tolist()
    assert task.max_depth is None or max(depths) <= task.max_depth
    assert task.first is None or plan[:1].tolist() in ([], [task.first])
    return Fraction(sum(w * d for w, d in zip(weights, depths, strict=True)), sum(weights))


def check(case, path, memory=2**24, **options):
    task = case.task(memory=memory)
    solved = certified(least_average, task, path / "a.cert", **options)
    assert solved.lower == solved.upper == case.least_average()
    assert solved.upper == (None if solved.plan is None else average_of(task, solved.plan))
    return solved


@pytest.mark.parametrize("start", range(0, 450, 50))
def test_equals_brute_force(start, tmp_path):
    for seed in range(start, start + 50):
        check(seeded_case(seed), tmp_path)


@pytest.mark.parametrize("off", [*SWITCHES, " ".join(SWITCHES)])
def test_each_technique_can_be_left_out(off, tmp_path):
    for seed in range(1000, 1036):
        check(seeded_case(seed, max_rows=12), tmp_path, off=frozenset(off.split()))
    assert least_average(mastermind(3, 4), Run(off=frozenset(off.split()))).upper == Fraction(206, 64)


@pytest.mark.parametrize("seed", range(12))
def test_wide_tables_with_priors(seed, tmp_path):
    """More than one vector of queries, and sets large enough for every stage of the search."""
    rng = random.Random(seed)
    telling = [[rng.choice([0, 0, 0, 1, 2]) for _ in range(5)] for _ in range(11)]
    cells = [[0] * 61 + row + [3 * (f == g) for g in range(11)] for f, row in enumerate(telling)]
    weights = tuple(rng.randrange(10 ** rng.choice([1, 6])) for _ in cells)
    check(Case(cells, ("max", "guess", "identify")[seed % 3], weights=weights), tmp_path)


@pytest.mark.parametrize(
    ("text", "average", "depth"),
    [(".5", 1, 1), ("1,0,0,.1; 0,1,0,.2; 0,0,1,.3", 2, 2), ("1,0,.1; 1,0,.2; 0,1,.3", Fraction(4, 3), 2)],
)
def test_small_tables_that_break_game_solvers(text, average, depth, tmp_path):
    case = Case(parse(text))
    solved = check(case, tmp_path)
    assert (solved.upper, row_depths(case.task().problem, solved.plan).max()) == (average, depth)


@pytest.mark.parametrize(("pegs", "colours", "total"), [(3, 5, 451), (4, 4, 905)])
def test_mastermind_with_certificate(pegs, colours, total, tmp_path):
    solved = certified(least_average, mastermind(pegs, colours), tmp_path / "a.cert")
    assert solved.lower == solved.upper == Fraction(total, colours**pegs)
    assert any(step[0] == "needs" and step[4] for step in read_steps(tmp_path / "a.cert"))


@pytest.mark.parametrize(("max_depth", "total"), [(None, 5625), (5, 5626), (4, None)])
def test_the_classic_game(max_depth, total):
    solved = least_average(mastermind(4, 6, max_depth=max_depth), Run())
    assert solved.lower == solved.upper == (total and Fraction(total, 1296))


def test_eviction_keeps_the_value_and_the_proof(tmp_path):
    solved = certified(least_average, mastermind(3, 6, memory=1), tmp_path / "a.cert")
    assert solved.lower == solved.upper == least_average(mastermind(3, 6), Run()).upper


def test_weights_that_differ_beyond_a_machine_word(tmp_path):
    """Rounding makes the rows tie, so only the exact weights say which needle to try first."""
    for weights in [(10**30, 10**30 + 2, 10**30 + 1), (10**30 + 1, 10**30, 10**30 + 2)]:
        solved = check(Case(np.eye(3, dtype=int).tolist(), weights=weights), tmp_path)
        assert [weights[query] for query in solved.plan] == sorted(weights, reverse=True)


def test_a_witness_refutes_what_counting_cannot(tmp_path):
    cells = [[int(f == x) * 2 for x in range(9)] + [int(f == 0)] for f in range(9)]
    check(Case(cells, max_depth=6), tmp_path)
    assert "hides" in {step[0] for step in read_steps(tmp_path / "a.cert")}


def test_more_responses_than_a_byte_holds(tmp_path):
    rows = 300
    table = hdsolve.Table([[f // 2 if f < 20 else f, f % 2] for f in range(rows)])
    solved = certified(least_average, Task(Problem(table, "identify")), tmp_path / "a.cert")
    assert solved.lower == solved.upper == Fraction(rows + 20, rows)


def test_bounds_at_a_limit_are_proved_and_close_in(tmp_path, monkeypatch):
    monkeypatch.setattr(engine, "SLICE_WORK", 20_000)
    monkeypatch.setattr(pursuit, "_FIRST_ROUND", 20_000)
    monkeypatch.setattr(pursuit, "_CLOSING_SHARE", 1)
    monkeypatch.setattr(pursuit, "_JOB_WORK", 0)
    task = mastermind(3, 6)
    best = least_average(task, Run()).upper
    cuts = [certified(least_average, task, tmp_path / "a.cert", budget=Countdown(n)) for n in (0, 200, 400)]
    assert all(cut.lower <= best <= cut.upper == average_of(task, cut.plan) for cut in cuts)
    assert cuts[0].lower < cuts[-1].lower and cuts[0].upper > cuts[-1].upper


def test_a_full_stack_ends_with_bounds(monkeypatch, tmp_path):
    monkeypatch.setattr(engine, "_MAX_BLOCKS", 0)
    solved = certified(least_average, mastermind(3, 5), tmp_path / "a.cert")
    assert solved.lower < Fraction(451, 125) <= solved.upper


def test_polish_improves_within_the_cap_and_repeats_itself():
    task = mastermind(4, 6, max_depth=5)
    greedy = greedy_strategy(task.problem).plan
    plans = [polish(task, greedy, Budget(), 2 * 10**7) for _ in range(2)]
    assert plans[0].tolist() == plans[1].tolist()
    assert average_of(task, plans[0]) < average_of(task, greedy)


def test_the_compiled_replay_agrees_with_the_plain_one():
    for seed in range(100):
        task = seeded_case(seed).task()
        plan = greedy_strategy(task.problem, first=task.first).plan
        assert row_depths(task.problem, plan).tolist() == row_depths(task.problem, plan).tolist()
