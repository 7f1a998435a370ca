"""A certificate holds the lemmas that its bounds rest on. The lone checker says whether one is missing."""

import random
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from hdsolve.certificates import checker
from hdsolve.runtime.checkpoint import Checkpoint
from hdsolve.runtime.driver import complete, drive
from hdsolve.runtime.run import Run
from hdsolve.runtime.workers import Workers
from hdsolve.trees.average import evidence, prior_search
from hdsolve.trees.average.claims import average_claim
from hdsolve.trees.average.data import new_data
from hdsolve.trees.average.evidence import LogTrimmer
from hdsolve.trees.average.parameters import AverageParameters
from hdsolve.trees.average.solver import AverageSolver, least_average
from hdsolve.trees.randomized.parameters import RandomizedParameters
from hdsolve.trees.randomized.solver import least_randomized
from hdsolve.trees.ranking.average import RankedAverageSolver
from hdsolve.trees.task import Solved
from tests.support.least_cost import (
    EAGER,
    Countdown,
    certified,
    diagnosis,
    mastermind,
    seeded_case,
    sparse_case,
)
from tests.support.mutation import read_steps
from tests.support.real_tables import seeded_real_case
from tests.support.runs import certificate_file

SHORT_SLICES = AverageParameters(slice_work=3000)


def lemmas_in(path):
    return [step for step in read_steps(path) if step[0] in ("needs", "hides", "spine")]


def logged_lemmas(solver):
    """All the lemmas of a solver's log, as text. A name that nothing has is never met, so nothing is dropped."""
    search = solver._search
    return b"".join(LogTrimmer({1: 1}, search.task.problem.rows, 0).steps(search.pool.lemmas.pieces()))


def solved_with_log(task, path, parameters=SHORT_SLICES, **options):
    """The number of lemmas in the certificate, which must verify, and the number that the search found."""
    with certificate_file(path, task.problem.whole_table) as proof:
        run = Run(proof=proof, **options)
        solver = AverageSolver(task, run, parameters)
        drive(solver, run)
    assert checker.check(path)[1]
    return len(lemmas_in(path)), logged_lemmas(solver).count(b"\n"), solver


@pytest.fixture
def never_keeps_all(monkeypatch):
    """Keeping every lemma is always safe, so it would hide a citation that leads nowhere."""
    monkeypatch.setattr(LogTrimmer, "_all_others", lambda *_: pytest.fail("a cited lemma is not in the log"))


def test_unused_and_superseded_lemmas_are_dropped(tmp_path):
    kept, found, solver = solved_with_log(mastermind(3, 6), tmp_path / "a.cert")
    assert 0 < kept < 2 * found / 3 and found == solver.statistics.lemmas
    assert len({(step[2], *step[3]) for step in lemmas_in(tmp_path / "a.cert")}) > 0.99 * kept
    # The room that is kept on the disk is enough for all of them, and not far more.
    assert 0.5 < len(logged_lemmas(solver)) / solver._search.pool.lemmas.text_bytes <= 1


def test_a_search_that_is_cut_off_leaves_no_lemmas(tmp_path):
    parameters = replace(SHORT_SLICES, rising_targets=False, beam=False)
    kept, found, _ = solved_with_log(mastermind(3, 6), tmp_path / "a.cert", parameters, budget=Countdown(60))
    assert kept == 1 and found > 50


def test_a_lemma_may_be_logged_after_one_that_cites_it(tmp_path, monkeypatch, never_keeps_all):
    """So it is among threads. Here the first job's part of the log comes last, though the second job cites it."""
    task = mastermind(3, 4)
    with certificate_file(tmp_path / "a.cert", task.problem.table) as proof:
        data = new_data(task.problem, SHORT_SLICES)
        search = prior_search.PriorSearch(task, Run(proof=proof), SHORT_SLICES, data, (1,) * 64)
        complete(search.solve(search.root_job(204)))
        earlier = search.pool.lemmas.pieces()
        outcome = complete(search.solve(search.root_job(206)))
        later = search.pool.lemmas.pieces()[len(earlier) :]
        with average_claim(proof, task, Solved(Fraction(outcome.value, 64), None, None)):
            proof.write_all(LogTrimmer({outcome.name: outcome.value}, 64, 0).steps(later + earlier))
    assert [claim["lower"] for claim in checker.check(tmp_path / "a.cert")[1]] == ["103/32"]
    monkeypatch.setattr(LogTrimmer, "_all_others", lambda *_: [b"cited in vain"])
    assert b"cited in vain" in LogTrimmer({outcome.name: outcome.value}, 64, 0).steps(later)


@pytest.mark.parametrize("lack", ["memory", "hashes"])
def test_all_lemmas_stay_if_trimming_cannot_go_on(lack, tmp_path, monkeypatch):
    task = mastermind(3, 5, memory=1 if lack == "memory" else 2**20)
    trimmed, _, _ = solved_with_log(task, tmp_path / "a.cert")
    if lack == "memory":
        monkeypatch.setattr(evidence, "LEAST_MEMORY", 0)
    else:
        with_weights = prior_search.with_weights
        few_salts = np.arange(task.problem.rows) % 2
        monkeypatch.setattr(
            prior_search, "with_weights", lambda *given: with_weights(*given)._replace(salts=few_salts)
        )
    kept, found, _ = solved_with_log(task, tmp_path / "a.cert")
    assert trimmed < 0.9 * found <= kept


def seeded_task(seed):
    kind = seed % 4
    rng = random.Random(seed)
    if kind == 0:
        return seeded_case(seed // 4, max_rows=16).task(memory=rng.choice([1, 2**20]))
    if kind == 1:
        return seeded_real_case(seed, "costs", max_rows=14, max_queries=7).task(memory=2**20)
    if kind == 2:
        return sparse_case(seed, rows=18, queries=10, limits=True).task(memory=2**20)
    case = diagnosis(
        seed, 24, 9, responses=rng.choice([2, 3]), dearest=rng.choice([1, 9]), labels=rng.choice([0, 5])
    )
    return replace(case, max_depth=rng.choice([None, 5, 6])).task(memory=2**20)


def ranked(task, run, parameters):
    return drive(RankedAverageSolver(task, 3, run, parameters), run)


def check_in_sittings(seed, folder):
    """Stop and resume a seeded task until it is closed. Every sitting's certificate must verify."""
    rng = random.Random(seed)
    task = seeded_task(seed)
    can_rank = (
        task.first is None and task.max_depth != 0 and not task.problem.is_done(np.arange(task.problem.rows))
    )
    solver = rng.choice(
        [least_average, least_average, least_randomized, ranked if can_rank else least_average]
    )
    eager = {**EAGER, "slice_work": rng.choice([300, 5000]), "solo_seconds": 0, "least_split_rows": 2}
    parameters = RandomizedParameters(**eager)
    path = folder / f"{seed}.ckpt"
    with Workers(rng.choice([1, 1, 3])) as workers:
        for polls in (rng.randrange(30), rng.randrange(100), 300 if solver is least_randomized else 3000):
            checkpoint = Checkpoint(path, task.problem.table, {})
            options = {"budget": Countdown(polls), "workers": workers, "checkpoint": checkpoint}
            certified(solver, task, folder / "a.cert", parameters, **options)
    return len(lemmas_in(folder / "a.cert"))


@pytest.mark.parametrize("seeds", [range(4), pytest.param(range(4, 24), marks=pytest.mark.thorough)])
def test_no_lemma_that_the_checker_needs_is_dropped(seeds, tmp_path, never_keeps_all):
    assert sum(check_in_sittings(seed, tmp_path) for seed in seeds) > 5 * len(seeds)
