"""The short cut for the claim `depth` accepts the lemmas that the lone checker accepts, and no others."""

import random
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from unittest import mock

import pytest

from hdsolve.certificates import checker
from hdsolve.certificates.quick.checking import QuickCheck
from hdsolve.certificates.quick.depth import following
from hdsolve.model.problem import Problem
from hdsolve.model.table import Table
from hdsolve.trees.task import Task
from tests.support.depth import (
    EAGER,
    certified,
    labelled_task,
    larger_real_case,
    seeded_task,
    symmetric_priced_case,
)
from tests.support.folders import FIXTURES
from tests.support.mutation import mutate, read_steps, write_steps
from tests.support.real_tables import KINDS, seeded_real_case
from tests.support.short_cuts import common_verdict, parts_left_to_the_reference
from tests.support.tables import distinct

pytestmark = pytest.mark.thorough

SEARCH_ALONE = EAGER.without("witness", "specifying", "parting")
COMPILED = ("count", "cases", "cost_count", "cost_cover", "cost_cases")


def random_task(rows, queries, values, goal):
    rng = random.Random(0)
    cells = distinct([[rng.randrange(values) for _ in range(queries)] for _ in range(rows)])
    return Task(Problem(Table(cells), goal))


def tasks():
    for seed in range(36):
        yield seeded_task(seed)[0]
        yield seeded_real_case(seed, KINDS[seed % 3], max_rows=7).task(memory=2**16)
    for seed in range(9):
        yield symmetric_priced_case(seed).task()
    for seed, kind in enumerate(KINDS):
        yield larger_real_case(seed, kind, rows=12, queries=8).task()
        yield replace(larger_real_case(seed, kind, rows=9, queries=70), goal="guess").task()
    yield labelled_task(0, rows=24, queries=8)
    yield random_task(20, 70, 3, "max")  # Masks of two words.
    yield random_task(300, 8, 6, "identify")  # More rows than a lane counts.


@pytest.fixture(scope="module")
def proofs(tmp_path_factory):
    path = tmp_path_factory.mktemp("proofs") / "a.cert"
    written = []
    for task in tasks():
        certified(task, path, SEARCH_ALONE)
        written.append(read_steps(path))
    return written


def outcome(check):
    try:
        return check()[1]
    except checker.CertificateError as error:
        return str(error)


def common_outcome(path, workers=1):
    """The claims, or the fault with its line. A false lemma that got through would move the fault, or end it."""
    expected = outcome(lambda: checker.check(path))
    assert outcome(QuickCheck(path, workers, always_quick=True).run) == expected
    return expected


def cut_after(steps, place, lemma):
    """A claim of no bound, whose proof ends with this lemma in this place."""
    kept = [step for step in steps[:place] if step[0] != "plan"]
    claim = next(i for i, step in enumerate(kept) if step[0] == "claim")
    kept[claim] = ["claim", "depth", {**kept[claim][2], "lower": "0", "upper": None}]
    return [*kept, lemma, ["qed"], ["end"]]


def near_lemmas(lemma, rng):
    """The lemma with a number off by one, or with a list that has lost, gained or changed an item."""
    for place, argument in enumerate(lemma[1:], 1):
        if argument is None:
            changes = [rng.randrange(4)]
        elif isinstance(argument, int):
            changes = [argument + 1, max(0, argument - 1), *([None] if place == 2 else [])]
        else:
            fewer = rng.sample(argument, max(0, len(argument) - 1))
            other = rng.randrange(max(argument, default=1) + 3)
            changes = [fewer, [*fewer, other], [*argument, other]]
        for change in changes:
            yield [*lemma[:place], change, *lemma[place + 1 :]]


@pytest.mark.parametrize("workers", [1, 2])
def test_the_kernels_confirm_all_that_the_solver_writes(proofs, tmp_path, monkeypatch, workers):
    monkeypatch.setattr(following, "_SLICE_WORK", 200)
    monkeypatch.setattr(following.DepthFollower, "_step_at", None)
    for steps in proofs:
        path = write_steps(tmp_path / "a.cert", steps)
        assert isinstance(common_verdict(path, workers), list)
        assert parts_left_to_the_reference(path, workers) == 0
    lemmas = [step for steps in proofs for step in steps if step[0] in COMPILED]
    assert {lemma[0] for lemma in lemmas} == set(COMPILED)
    assert {lemma[0] for lemma in lemmas if "cases" in lemma[0] and lemma[-1]} == {"cases", "cost_cases"}


def test_lemmas_at_the_boundary_get_the_same_verdicts(proofs, tmp_path):
    rng = random.Random(0)
    verdicts = Counter()
    for steps in proofs:
        places = [place for place, step in enumerate(steps) if step[0] in COMPILED]
        for place in {*rng.sample(places, min(2, len(places))), *places[-1:]}:
            for lemma in near_lemmas(steps[place], rng):
                path = write_steps(tmp_path / "a.cert", cut_after(steps, place, lemma))
                verdicts[lemma[0], isinstance(common_outcome(path), list)] += 1
    assert min(verdicts[name, is_valid] for name in COMPILED for is_valid in (False, True)) >= 10


def test_mutants_get_the_same_verdicts(proofs, tmp_path, monkeypatch):
    monkeypatch.setattr(following, "_SLICE_WORK", 200)
    rng = random.Random(0)
    rejected = 0
    for steps in proofs:
        without_one = steps.copy()
        del without_one[rng.choice([-3, -4])]
        for mutant in (without_one, *(mutate(steps, rng) for _ in range(5))):
            path = write_steps(tmp_path / "a.cert", mutant)
            rejected += isinstance(common_outcome(path, rng.choice([1, 2])), str)
    assert rejected > 300


def test_the_rejected_fixtures_get_the_same_faults():
    faults = [common_outcome(path) for path in FIXTURES.glob("rejected/depth-*.cert")]
    assert faults
    assert all(isinstance(fault, str) for fault in faults)


def test_the_reference_takes_over_single_lemmas(proofs, tmp_path):
    """Here the kernels state every lemma and confirm none."""
    with (
        mock.patch.object(following, "confirm_depth_lemmas"),
        mock.patch.object(following, "confirm_cost_lemmas"),
    ):
        paths = (write_steps(tmp_path / "a.cert", steps) for steps in proofs)
        assert sum(map(parts_left_to_the_reference, paths)) > 100


def test_lemmas_of_the_reference_are_cited_by_the_kernels(proofs, tmp_path):
    """A space at the start of a line keeps its step out of a batch."""
    for steps in proofs:
        path = write_steps(tmp_path / "a.cert", steps)
        lines = path.read_text().splitlines(keepends=True)
        path.write_text("".join(" " * (number % 2) + line for number, line in enumerate(lines)))
        assert isinstance(common_outcome(path), list)


def by_adversary(path):
    """A proof that the rows 00, 10 and 01 need two queries."""
    certified(Task(Problem(Table([[0, 0], [1, 0], [0, 1]]), "identify")), path)
    steps = [step for step in read_steps(path)[:-2] if step[0] not in (*COMPILED, "haystack")]
    return [
        *steps,
        ["specifying", 2, [0, 1, 2], [0, 0], 1],
        ["refute", 1, [1, 1, 2, 2], [1, 1]],
        ["qed"],
        ["end"],
    ]


def test_the_lemmas_of_an_adversary_may_come_first(tmp_path):
    path = tmp_path / "a.cert"
    steps = by_adversary(path)
    counts = [["count", 1, [0, 1]], ["count", 1, [0, 2]]]
    for cited, is_valid in (([1, 2], True), ([0, 1], False)):
        write_steps(path, [*steps[:-2], *counts, ["cases", 2, cited, [], []], *steps[-2:]])
        assert isinstance(common_outcome(path), list) == is_valid


def test_a_proof_by_an_adversary_alone_loads_no_kernel_of_this_short_cut(tmp_path):
    path = tmp_path / "a.cert"
    write_steps(path, by_adversary(path))
    script = (
        "import pathlib, sys; from hdsolve.certificates.quick.checking import QuickCheck;"
        "QuickCheck(pathlib.Path(sys.argv[1]), always_quick=True).run(); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script, path], text=True).split()
    assert "hdsolve.certificates.quick.depth.lemmas" in modules
    assert following.__name__ not in modules


@pytest.mark.parametrize("number", [10**18 - 1, 2**60, 2**63, 2**70])
def test_very_large_numbers_are_legal(tmp_path, number):
    path = tmp_path / "a.cert"
    certified(larger_real_case(0, "costs", rows=6, queries=5).task(), path, SEARCH_ALONE)
    steps = read_steps(path)
    for lemmas, is_valid in (
        ([["cost_cases", number, 0, [], [0, 1], []], ["cost_count", 1, None, [0, 1]]], True),
        ([["cost_count", 1, number, [0, 1]], ["cost_count", 1, None, [0, 1]]], True),
        ([["cost_cases", number, number, [], [0, 1], []], ["cost_count", 1, None, [0, 1]]], False),
    ):
        write_steps(path, cut_after([*steps[:-2], lemmas[0]], len(steps), lemmas[1]))
        assert isinstance(common_outcome(path), list) == is_valid


def test_costs_beyond_a_word_are_left_to_the_reference(tmp_path):
    path = tmp_path / "a.cert"
    certified(larger_real_case(0, "costs", rows=6, queries=5).task(), path, SEARCH_ALONE)
    steps = read_steps(path)
    setting = next(step[1] for step in steps if step[0] == "setting")
    setting["costs"] = [str(Fraction(cost) * 2**64 + query) for query, cost in enumerate(setting["costs"])]
    write_steps(path, cut_after(steps, -2, ["cost_cover", 2**64, [0, 1]]))
    assert isinstance(common_outcome(path), list)


@pytest.mark.thorough
def test_a_query_of_many_blocks_is_left_to_the_reference(tmp_path):
    """The first query parts 300 rows, and the second parts the two that it leaves together."""
    cells = [[row, 0] for row in range(300)] + [[0, 1]]
    path = tmp_path / "a.cert"
    certified(Task(Problem(Table(cells), "identify")), path, SEARCH_ALONE)
    steps = read_steps(path)
    for rows, is_valid in (([0, 256, 300], True), ([0, 1, 256], False)):
        write_steps(path, cut_after(steps, -2, ["cases", 2, [], rows, []]))
        assert isinstance(common_outcome(path), list) == is_valid
