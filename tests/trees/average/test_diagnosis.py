"""The bounds for diagnosis tables: the spine, the lookahead, the rows' own paths, and witnesses under `identify`."""

import random
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pytest

from hdsolve.certificates import checker
from hdsolve.haystack.witness import measure
from hdsolve.model.problem import Problem
from hdsolve.runtime.driver import complete
from hdsolve.runtime.run import Run
from hdsolve.runtime.workers import Workers
from hdsolve.trees.average.claims import without_search
from hdsolve.trees.average.data import new_data, with_weights
from hdsolve.trees.average.parameters import AverageParameters
from hdsolve.trees.average.paths import OwnPaths
from hdsolve.trees.average.solver import AverageSolver, least_average
from hdsolve.trees.average.spines import SpineProgram
from hdsolve.trees.average.witnesses import whole_table_bound
from hdsolve.trees.randomized import least_randomized
from hdsolve.trees.randomized.parameters import RandomizedParameters
from tests.support.least_cost import EAGER, Case, certified, diagnosis, sparse_case
from tests.support.mutation import accepted_claims, mutate, read_steps, write_steps
from tests.support.runs import certificate_file

PARAMETERS = AverageParameters(**EAGER)
LEMMA_STEPS = {"needs", "spine", "kraft"}


def check(case, path, parameters=PARAMETERS, **options):
    solved = certified(least_average, case.task(memory=2**20), path / "a.cert", parameters, **options)
    assert solved.lower == solved.upper == case.least_average()
    return read_steps(path / "a.cert")


def until_kraft(case, path):
    """The steps of a run that stops at its first bound by Kraft's inequality, which the search would supersede."""
    task = case.task(memory=2**20)
    if without_search(task) is not None:
        return []
    with certificate_file(path / "a.cert", task.problem.whole_table) as proof:
        solver = AverageSolver(task, Run(proof=proof), PARAMETERS)
        solver.start()
        for _ in solver.search():
            if b"kraft" in b"".join(solver._search.evidence.direct_steps.chunks()):
                break
        solver.write_claim(proof, solver.answer())
    assert checker.check(path / "a.cert")[1]
    return read_steps(path / "a.cert")


def weights_of(case):
    return np.array(case.weights or [1] * len(case.cells))


@pytest.mark.parametrize("seeds", [range(16), pytest.param(range(16, 160), marks=pytest.mark.thorough)])
def test_sparse_tables_equal_brute_force(seeds, tmp_path):
    cases = [sparse_case(seed, limits=True) for seed in seeds]
    names = {step[0] for case in cases for step in check(case, tmp_path) + until_kraft(case, tmp_path)}
    assert names >= {"spine", "needs", "path", "kraft"}


@pytest.mark.thorough
@pytest.mark.parametrize("off", ["spine", "lookahead", "own_paths", "witness", "huffman", "cache"])
def test_larger_tables_equal_the_search_without_each_technique(off, tmp_path):
    for seed in range(3):
        task = sparse_case(seed, rows=24, queries=14).task(memory=2**22)
        solved = certified(least_average, task, tmp_path / "a.cert", PARAMETERS.without(off))
        assert solved.lower == solved.upper == least_average(task, Run(), PARAMETERS).upper


@pytest.mark.thorough
def test_helpers_share_a_search_with_spines(tmp_path):
    parameters = replace(PARAMETERS, solo_seconds=0, least_split_rows=3)
    for seed in range(3):
        task = sparse_case(seed, rows=36, queries=20).task(memory=2**22)
        with Workers(3) as workers:
            solved = certified(least_average, task, tmp_path / "a.cert", parameters, workers=workers)
        assert solved.lower == solved.upper == least_average(task, Run()).upper


@pytest.mark.thorough
def test_the_randomized_game_takes_the_bounds_under_each_prior(tmp_path):
    for seed in range(12):
        case = sparse_case(seed, rows=6, queries=5)
        case.weights = None
        solved = certified(least_randomized, case.task(), tmp_path / "a.cert", RandomizedParameters(**EAGER))
        assert solved.lower == solved.upper == case.least_randomized()


def test_own_paths_with_costs_equal_brute_force(tmp_path):
    for seed in range(8):
        case = diagnosis(seed, 9, 6, responses=2 + seed % 2, dearest=9, labels=seed % 3 * 2)
        solved = certified(least_average, case.task(memory=2**20), tmp_path / "a.cert", PARAMETERS)
        assert solved.lower == solved.upper == case.least_average_cost()


def test_spine_multipliers_bound_every_subset():
    """Few steps leave long spines uncounted, which must be sound too."""
    tight = 0
    for seed in range(24):
        case = sparse_case(seed, rows=7)
        problem = case.task().problem
        weights = weights_of(case)
        if problem.label_count < 2:
            continue
        data = with_weights(new_data(problem, PARAMETERS), weights.tolist(), 1)
        program = SpineProgram(data, np.arange(problem.rows), steps=1 + seed % 8)
        proved = program.solve(program.first_multipliers(), 10**12, turns=200)
        assert proved.bound <= case.least_cost()
        tight += proved.bound == case.least_cost()
        for rows in map(list, combinations(range(problem.rows), 2 + seed % 4)):
            bound = Fraction(int(proved.prices[rows].sum()) - proved.tail, proved.scale) - weights[rows].sum()
            assert bound <= case.least_cost(rows, len(rows))
    assert tight > 0


def test_each_path_bound_is_the_least_specifying_set():
    raised = 0
    for seed in range(12):
        case = sparse_case(seed)
        problem = case.task().problem
        if problem.label_count < 2:
            continue
        paths = OwnPaths(problem, weights_of(case), is_proving=False)
        complete(paths.improve(10**10))
        assert paths.bound().value <= case.least_cost()
        for row in np.flatnonzero(paths.lower):
            differs = (problem.by_row != problem.by_row[row])[problem.labels != problem.labels[row]]
            sets = (each for size in range(1, 9) for each in combinations(range(problem.queries), size))
            assert paths.lower[row] == len(next(each for each in sets if differs[:, each].any(axis=1).all()))
            raised += 1
    assert raised > 10


def test_any_rows_are_a_witness_under_identify():
    rng = random.Random(0)
    for seed in range(40):
        case = sparse_case(seed, rows=8)
        problem = case.task().problem
        if problem.label_count > 1:
            rows = np.array(rng.sample(range(problem.rows), rng.randint(1, problem.rows)))
            assert whole_table_bound(problem, weights_of(case), measure(problem, rows)) <= case.least_cost()


@pytest.mark.parametrize(
    ("goal", "labels", "total"),
    [
        ("max", None, 211 * 210 // 2),
        ("identify", None, 211 * 210 // 2 - 1),
        # The last row has no symptom, and all others have one label.
        ("identify", ["ill"] * 209 + ["well"], 211 * 210 // 2 - 1),
    ],
)
def test_needles_are_closed_before_any_search(goal, labels, total, tmp_path):
    queries = 209 if labels else 210
    case = Case(np.eye(210, queries, dtype=int).tolist(), goal, labels)
    task = case.task(memory=2**20)
    parameters = AverageParameters().without("symmetry")
    with certificate_file(tmp_path / "a.cert", task.problem.whole_table, task.problem.setting) as proof:
        solver = AverageSolver(task, Run(proof=proof), parameters)
        solver.start()
        for _ in solver.search():
            if solver.answer().lower == solver.answer().upper:
                break
        solver.write_claim(proof, solver.answer())
    assert solver.statistics.scans == 1
    assert "needs" not in {step[0] for step in read_steps(tmp_path / "a.cert")} or goal == "max"
    (claim,) = checker.check(tmp_path / "a.cert")[1]
    assert Fraction(claim["lower"]) == Fraction(total, 210)


def test_no_lemma_can_be_raised_past_the_truth(tmp_path):
    raised = set()
    for seed, solve in product(range(12), (check, until_kraft)):
        case = sparse_case(seed, rows=9)
        steps = solve(case, tmp_path)
        uncapped = [step for step in steps if step[0] in LEMMA_STEPS and step[2] == len(step[3])]
        for step in uncapped[:2] + [step for step in uncapped[2:] if step[0] == "kraft"]:
            before = step[1]
            step[1] = case.least_cost(step[3], len(step[3])) + 1
            with pytest.raises(checker.WrongProofError):
                checker.check(write_steps(tmp_path / "b.cert", steps))
            step[1] = before
            raised.add(step[0])
    assert raised == LEMMA_STEPS


@pytest.mark.thorough
def test_damage_never_proves_a_false_claim(tmp_path):
    rng = random.Random(0)
    for seed in range(60):
        case = sparse_case(seed, rows=8)
        steps = check(case, tmp_path)
        for _ in range(20):
            for claim in accepted_claims(tmp_path / "b.cert", mutate(steps, rng)):
                if claim["goal"] == "identify":
                    labels = None if isinstance(case.labels, range) else case.labels
                    limits = claim["max_depth"], claim["first"]
                    truth = Case(case.cells, "identify", labels, claim["prior"], *limits).least_average()
                    assert truth is None or Fraction(claim["lower"]) <= truth


def needle_steps(path, lower, steps, *, goal="identify", labels=None, version=2):
    """A claim on four needles, whose least total under `identify` is 9."""
    problem = Problem(Case(np.eye(4, dtype=int).tolist(), goal, labels).table, goal)
    fields = {"goal": goal, "max_depth": None, "first": None, "lower": lower, "upper": None, "prior": None}
    with (
        certificate_file(path, problem.whole_table, problem.setting) as proof,
        proof.claim("average", fields),
    ):
        for step in steps:
            proof.step(*step)
    written = read_steps(path)
    if version == 1:
        written = [step for step in written if step[0] != "setting"]
        written[0][1] = version
        written[1][1] = {
            name: written[1][1][name] for name in ("rows", "queries", "numbers", "texts", "labels")
        }
    return write_steps(path, written)


ALL = [0, 1, 2, 3]
# Each step collects 3, 2, 1 and 0 of these prices, and the end 3, 2, 1 or 0: at most 7 in all.
SPINE = ["spine", 9, 4, ALL, [], 1, [4, 4, 4, 4], [0, 0, 0, 0]]
WITNESS = ["hides", 9, 4, ALL, ALL]
# Row 0 differs from row 1, so it pays for a query.
PATH = [["path", 0, 1], ["last", [0, 1]]]
KRAFT = ["kraft", 8, 4, ALL, 4]


@pytest.mark.parametrize(("lower", "steps"), [("9/4", [SPINE]), ("9/4", [WITNESS]), ("2", [*PATH, KRAFT])])
def test_each_step_needs_version_2(lower, steps, tmp_path):
    assert checker.check(needle_steps(tmp_path / "a.cert", lower, steps))[1]
    with pytest.raises(checker.CertificateError, match=r"version 2|'hides' lemma"):
        checker.check(needle_steps(tmp_path / "a.cert", lower, steps, version=1))


def test_the_lookahead_needs_version_2(tmp_path):
    """One query settles one row at most, so the three others pay twice."""
    labels = ["a", "a", "b", "b"]
    assert checker.check(needle_steps(tmp_path / "a.cert", "7/4", [], labels=labels))[1]
    for lower, version in [("7/4", 1), ("2", 2)]:
        with pytest.raises(checker.WrongProofError, match="do not reach"):
            checker.check(needle_steps(tmp_path / "a.cert", lower, [], labels=labels, version=version))


@pytest.mark.parametrize(
    ("steps", "goal", "message"),
    [
        ([SPINE], "max", "needs the goal identify"),
        (PATH, "guess", "needs the goal identify"),
        ([KRAFT], "max", "needs the goal identify"),
        ([["spine", 10, *SPINE[2:]]], "identify", "'spine' lemma"),
        ([["spine", 10, 4, ALL, [], 1, [9] * 4, [0]]], "identify", "'spine' lemma"),
        ([["spine", 1, 1, [0], [], 1, [9], [0]]], "identify", "'spine' lemma"),
        ([[*SPINE[:5], 0, *SPINE[6:]]], "identify", "a scale of 0"),
        ([[*SPINE[:7], []]], "identify", "no steps"),
        ([[*SPINE[:7], [-1]]], "identify", "not a whole number"),
        ([[*SPINE[:6], [4, 4, 4], [0]]], "identify", "a list of 4 items"),
        ([["path", 0, 2], ["last", [0, 1]]], "identify", "one query settles"),
        ([["path", 0, 2], KRAFT], "identify", "no step of this proof about covers"),
        ([["kraft", 9, 4, ALL, 4]], "identify", "'kraft' lemma"),
        ([["kraft", 8, 3, [0, 1, 2], 4]], "identify", "'kraft' lemma"),
        ([["kraft", 8, 4, ALL, -4]], "identify", "not a whole number"),
        ([["hides", 10, 4, ALL, ALL]], "identify", "'hides' lemma"),
        ([["hides", 1, 1, [0], [0]]], "identify", "'hides' lemma"),
    ],
)
def test_each_wrong_use_is_rejected(steps, goal, message, tmp_path):
    with pytest.raises(checker.CertificateError, match=message):
        checker.check(needle_steps(tmp_path / "a.cert", "0", steps, goal=goal))
