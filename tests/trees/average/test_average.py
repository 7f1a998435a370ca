"""The least average, against brute force and with every certificate verified."""

import random
from fractions import Fraction

import numpy as np
import pytest

import hdsolve
from hdsolve.model.problem import Problem
from hdsolve.model.replay import row_depths
from hdsolve.model.rules import FINISHED
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.driver import drive
from hdsolve.runtime.run import Run
from hdsolve.trees.average.data import new_data
from hdsolve.trees.average.engine import AverageEngine
from hdsolve.trees.average.jobs import AverageJob
from hdsolve.trees.average.parameters import AverageParameters
from hdsolve.trees.average.polish import polish
from hdsolve.trees.average.solver import AverageSolver, least_average
from hdsolve.trees.cache import new_cache
from hdsolve.trees.greedy import greedy_strategy
from hdsolve.trees.task import Task
from tests.support.least_cost import (
    EAGER,
    Case,
    Countdown,
    certified,
    diagnosis,
    mastermind,
    seeded_case,
    sparse_case,
)
from tests.support.mutation import read_steps
from tests.support.tables import parse

SWITCHES = AverageParameters.switches()
# Counting cannot tell that these needles need nine queries.
NEEDLES = [[int(f == x) * 2 for x in range(9)] + [int(f == 0)] for f in range(9)]


def average_of(task, plan):
    weights, depths = task.weights or [1] * task.problem.rows, row_depths(task.problem, plan).tolist()
    assert task.max_depth is None or max(depths) <= task.max_depth
    assert task.first is None or plan[:1].tolist() in ([], [task.first])
    return Fraction(sum(w * d for w, d in zip(weights, depths, strict=True)), sum(weights))


def check(case, path, parameters=None):
    task = case.task(memory=2**24)
    solved = certified(least_average, task, path / "a.cert", parameters)
    assert solved.lower == solved.upper == case.least_average()
    assert solved.upper == (None if solved.plan is None else average_of(task, solved.plan))
    return solved


@pytest.mark.parametrize("start", range(0, 450, 50))
def test_equals_brute_force(start, tmp_path):
    for seed in range(start, start + 50):
        check(seeded_case(seed), tmp_path)


@pytest.mark.thorough
@pytest.mark.parametrize("off", [*SWITCHES, " ".join(SWITCHES)])
def test_each_technique_can_be_left_out(off, tmp_path):
    parameters = AverageParameters().without(*off.split())
    for seed in range(1000, 1036):
        check(seeded_case(seed, max_rows=12), tmp_path, parameters)
    assert least_average(mastermind(3, 4), Run(), parameters).upper == Fraction(206, 64)


def statistics_of(task, parameters):
    run = Run()
    solver = AverageSolver(task, run, parameters)
    drive(solver, run)
    return solver.statistics


COUNTER_OF_SWITCH = {
    "size_scan": "size_scans",
    "early_exit": "early_exits",
    "one_ply": "one_ply_bounds",
    "cache": "cache_hits",
    "simd": "simd_scans",
    "finishers": "finisher_scans",
    "shares": "shares_asked",
    "thin_guesses": "thin_guesses",
    "huffman": "huffman_bounds",
    "lookahead": "lookaheads",
    "spine": "spine_bounds",
    "own_paths": "own_paths",
    "equal_splits": "equal_splits",
    "symmetry": "symmetric_queries",
    "witness": "witness_cutoffs",
    "greedy_rules": "greedy_plans",
    "beam": "beam_searches",
    "rising_targets": "rising_targets",
}


@pytest.mark.parametrize("switch", SWITCHES)
def test_each_switch_changes_the_search(switch):
    task = mastermind(3, 5)
    if switch == "witness":
        task = Case(NEEDLES, max_depth=6).task()
    elif switch == "thin_guesses":
        task = Task(Problem(hdsolve.family("mastermind:3,3"), "guess"), tuple(range(1, 28)))
    elif switch == "huffman":
        task = Task(Problem(hdsolve.family("mastermind:3,3"), "identify"), tuple(range(1, 28)))
    elif switch in ("greedy_rules", "equal_splits"):
        task = diagnosis(1, 24, 12, dearest=10).task()
    # Rounds this short cannot close the gap at once, and so raise the lower bound too.
    parameters = AverageParameters(slice_work=5000, first_round_work=5000, closing_share=1, job_work=0)
    if switch in ("lookahead", "spine", "own_paths"):
        task = sparse_case(2, rows=20, queries=12).task()
        parameters = AverageParameters(**EAGER, spine=switch == "spine")
    switched_on = statistics_of(task, parameters)
    switched_off = statistics_of(task, parameters.without(switch))
    assert getattr(switched_on, COUNTER_OF_SWITCH[switch]) > 0
    assert getattr(switched_off, COUNTER_OF_SWITCH[switch]) == 0
    assert switched_on.work != switched_off.work


def test_the_fused_split_agrees_with_the_model():
    """A slice of one unit of work stops just after the job's query has been opened."""
    parameters = AverageParameters(slice_work=1)
    for seed in range(45):
        problem = seeded_case(seed).task().problem
        engine = AverageEngine(new_data(problem, parameters), parameters, False, new_cache(2**12))
        rows = np.random.default_rng(seed).permutation(problem.rows)[: max(2, problem.rows - 2)]
        if problem.is_done(rows):
            continue
        for query in range(problem.queries_and_guesses):
            engine.start(AverageJob(rows, problem.rows + 1, 10**9, queries=np.array([query])))
            engine.advance()
            frame = engine.state.frames[0]
            blocks = np.sort(engine.state.blocks[frame["first_block"] : frame["end_block"]], order="code")
            blocks = blocks[blocks["code"] != FINISHED]
            ordered = engine.state.rows[frame["sorted_rows_at"] :]
            found = [ordered[block["start"] :][: block["size"]].tolist() for block in blocks]
            expected = problem.split(query, rows)
            assert found == [block.tolist() for block in expected]
            assert (blocks["plan_length"] == 0).tolist() == [problem.is_done(block) for block in expected]


@pytest.mark.thorough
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
    check(Case(NEEDLES, max_depth=6), tmp_path)
    assert "hides" in {step[0] for step in read_steps(tmp_path / "a.cert")}


@pytest.mark.thorough
def test_more_responses_than_a_byte_holds(tmp_path):
    rows = 300
    table = hdsolve.Table([[f // 2 if f < 20 else f, f % 2] for f in range(rows)])
    solved = certified(least_average, Task(Problem(table, "identify")), tmp_path / "a.cert")
    assert solved.lower == solved.upper == Fraction(rows + 20, rows)


def test_bounds_at_a_limit_are_proved_and_close_in(tmp_path):
    parameters = AverageParameters(slice_work=20_000, first_round_work=20_000, closing_share=1, job_work=0)
    task = mastermind(3, 6)
    best = least_average(task, Run()).upper
    cuts = [
        certified(least_average, task, tmp_path / "a.cert", parameters, budget=Countdown(n))
        for n in (0, 200, 400)
    ]
    assert all(cut.lower <= best <= cut.upper == average_of(task, cut.plan) for cut in cuts)
    assert cuts[0].lower < cuts[-1].lower and cuts[0].upper > cuts[-1].upper


def test_a_full_stack_ends_with_bounds(tmp_path):
    parameters = AverageParameters(most_stacked_blocks=0)
    solved = certified(least_average, mastermind(3, 5), tmp_path / "a.cert", parameters)
    assert solved.lower < Fraction(451, 125) <= solved.upper


def test_polish_improves_within_the_cap_and_repeats_itself():
    task = mastermind(4, 6, max_depth=5)
    greedy = greedy_strategy(task.problem).plan
    plans = [polish(task, greedy, Budget(), 2 * 10**7) for _ in range(2)]
    assert plans[0].tolist() == plans[1].tolist()
    assert average_of(task, plans[0]) < average_of(task, greedy)
