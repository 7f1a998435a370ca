"""The least depth equals the brute force, whatever the techniques and the workers, and its proof verifies."""

import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from hdsolve import family, optimal_tree, verify
from hdsolve.api.running import open_run
from hdsolve.certificates import checker
from hdsolve.model.problem import Problem
from hdsolve.model.replay import row_depths
from hdsolve.model.table import Table
from hdsolve.runtime import checkpoint
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.run import Run
from hdsolve.trees import crew
from hdsolve.trees.depth import TECHNIQUES, engine, least_depth
from hdsolve.trees.depth import solver as solve
from hdsolve.trees.greedy import greedy_strategy
from hdsolve.trees.task import Task
from tests.support.cluster import local_cluster
from tests.support.depth import brute_depth, seeded_task
from tests.support.folders import FIXTURES
from tests.support.tables import distinct, parse


@pytest.fixture
def eager(monkeypatch):
    """Make small tables go the ways of large ones: symmetry, witnesses, short slices and taking turns."""
    monkeypatch.setattr(solve, "FIRST_ALLOWANCE", 1)
    monkeypatch.setattr(engine, "SLICE_WORK", 60)
    monkeypatch.setattr(engine, "SYMMETRIC_DEPTH", 1)
    monkeypatch.setattr(crew, "SOLO_SECONDS", 0)


def certified(task, path, off=(), workers=1, **options):
    """Solve, and check that the certificate and the plan say what the answer says."""
    with open_run(task.problem.table, {}, certificate=path, workers=workers, **options) as run:
        solved = least_depth(task, replace(run, off=frozenset(off)))
    (claim,) = checker.check(path)[1]
    sides = [None if side is None else str(side) for side in (solved.lower, solved.upper)]
    assert [claim["lower"], claim["upper"]] == sides
    assert solved.upper == (None if solved.plan is None else row_depths(task.problem, solved.plan).max())
    return solved.lower, solved.upper


def expected(task, depth):
    return (None, None) if task.max_depth is not None and task.max_depth < depth else (depth, depth)


def labelled(seed, rows=60, queries=12):
    rng = random.Random(seed)
    cells = distinct([[rng.randrange(2 + (x == 0)) for x in range(queries)] for _ in range(rows)])
    table = Table(cells)
    labels = [rng.choice("ab") for _ in cells]
    return Task(Problem(Table._from_codes(table.codes, table.values, labels=labels), "identify"))


@pytest.mark.parametrize("seeds", [range(start, start + 100) for start in (0, 100, 200)], ids=str)
def test_equals_brute_force(seeds, tmp_path):
    for seed in seeds:
        task, depth = seeded_task(seed)
        assert certified(task, tmp_path / "cert") == expected(task, depth), seed


@pytest.mark.parametrize("off", [(), *((name,) for name in TECHNIQUES), TECHNIQUES], ids="+".join)
def test_equals_brute_force_without_a_technique(off, eager, tmp_path):
    start = 1000 + random.Random(str(off)).randrange(1000)
    for seed in range(start, start + (50 if off else 200)):
        task, depth = seeded_task(seed)
        assert certified(task, tmp_path / "cert", off) == expected(task, depth), seed


@pytest.mark.parametrize("seed", range(4))
def test_no_technique_changes_the_depth_of_a_wide_table(seed, tmp_path):
    task = labelled(seed, 24, 70)
    answers = {certified(task, tmp_path / "cert", [name]) for name in ("", *TECHNIQUES)}
    assert len(answers) == 1


@pytest.mark.parametrize(
    ("name", "depth"), [("mastermind:3,4", 4), ("mastermind:3,5", 5), ("mastermind:4,4", 4)]
)
def test_mastermind(name, depth, eager, tmp_path):
    assert certified(Task(Problem(family(name), "max")), tmp_path / "cert") == (depth, depth)


@pytest.mark.parametrize("count", [1, 63, 64, 65, 400])
def test_needles(count, tmp_path):
    task = Task(Problem(Table(np.eye(count, dtype=int)), "max"))
    assert certified(task, tmp_path / "cert") == (count, count)


def test_a_long_chain_is_closed_in_one_step():
    lines = []
    task = Task(Problem(Table(np.eye(200, dtype=int)), "guess"))
    assert least_depth(task, Run(Budget(progress=lines.append))).lower == 200
    assert sum(line.startswith("depth between") for line in lines) == 1


def test_the_haystack_dimension_is_not_the_depth(tmp_path):
    cells = parse("0,1,0,1; 0,1,2,0; 2,0,0,0; 0,0,1,2")
    assert brute_depth(cells, "max") == 3
    assert certified(Task(Problem(Table(cells), "max")), tmp_path / "cert") == (3, 3)


def test_among_the_shallowest_trees_the_average_is_good():
    problem = Problem(Table(parse("1,0,.1; 1,0,.2; 0,1,.3")), "max")
    assert row_depths(problem, least_depth(Task(problem), Run()).plan).sum() == 4


def test_a_spent_budget_leaves_proved_bounds(tmp_path):
    task = labelled(0)
    depth, _ = certified(task, tmp_path / "cert")
    lower, upper = certified(task, tmp_path / "cert", time_limit=0)
    assert lower < depth <= upper
    assert certified(replace(task, max_depth=int(depth) - 1), tmp_path / "cert", time_limit=0) == (
        lower,
        None,
    )


@pytest.mark.parametrize("remote", [False, True])
def test_workers_change_nothing(remote, eager, tmp_path):
    for task in (labelled(1), Task(Problem(family("mastermind:2,7"), "max"))):
        alone = certified(task, tmp_path / "cert")
        with ThreadPoolExecutor(2) as executor:
            assert certified(task, tmp_path / "cert", (), 3, executor=executor if remote else None) == alone


def test_a_cluster_changes_nothing(eager, tmp_path):
    task = Task(Problem(family("mastermind:2,7"), "max"))
    with local_cluster(tmp_path) as cluster:
        spread = certified(task, tmp_path / "cert", workers=2, scheduler=cluster.scheduler_address)
    assert spread == certified(task, tmp_path / "cert")


def test_the_stored_checkpoint_resumes(tmp_path):
    path = shutil.copy(FIXTURES / "formats" / "depth-v1.checkpoint", tmp_path)
    options = {"objective": "depth", "time_limit": 0, "certificate": tmp_path / "cert"}
    assert optimal_tree(family("mastermind:2,7"), **options).lower < 5
    assert optimal_tree(family("mastermind:2,7"), checkpoint=path, **options).lower == 5
    assert [claim["lower"] for claim in verify(tmp_path / "cert")] == ["5"]


@pytest.mark.parametrize(
    "task", [lambda: labelled(2, 40), lambda: Task(Problem(family("mastermind:2,7"), "max"))]
)
def test_a_run_cut_short_again_and_again_resumes(task, eager, monkeypatch, tmp_path):
    task, polls = task(), iter(())
    whole = certified(task, tmp_path / "cert")
    assert whole[0] <= greedy_strategy(task.problem).depth
    monkeypatch.setattr(checkpoint, "SAVE_SECONDS", 0.05)
    monkeypatch.setattr(Budget, "spent", lambda _: next(polls, True))
    lowers = []
    for length in range(2, 20):
        polls = iter([False] * 2**length)
        lower, upper = certified(task, tmp_path / "cert", checkpoint=tmp_path / "saved")
        lowers.append(lower)
        if lower == upper:
            break
    assert (lower, upper) == whole
    assert lowers == sorted(lowers)
    assert len(lowers) > 1
