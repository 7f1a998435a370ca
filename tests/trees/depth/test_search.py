"""The least depth equals the brute force, whatever the techniques and the workers, and its proof verifies."""

import random
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from hdsolve import family
from hdsolve.model.problem import Problem
from hdsolve.model.replay import row_depths
from hdsolve.model.table import Table
from hdsolve.runtime.remote import Remote
from hdsolve.runtime.run import Run
from hdsolve.runtime.workers import Workers
from hdsolve.trees.depth import DepthParameters, least_depth
from hdsolve.trees.depth.engine import DepthJob
from hdsolve.trees.task import Task
from tests.support.cluster import local_cluster
from tests.support.depth import EAGER, brute_depth, certified, labelled_task, seeded_task, statistics
from tests.support.tables import parse

SWITCHES = DepthParameters.switches()


def mastermind(size):
    return Task(Problem(family(f"mastermind:{size}"), "max"))


def haystack_among_easy_rows():
    """Twelve needles, which alone settle the depth, and a cube of rows that a few queries tell apart."""
    needles = [[int(row == x) for x in range(12)] + [0] * 5 for row in range(12)]
    cube = [[0] * 12 + [row >> x & 1 for x in range(5)] for row in range(1, 32)]
    return Task(Problem(Table(needles + cube), "identify"))


def expected(task, depth):
    return (None, None) if task.max_depth is not None and task.max_depth < depth else (depth, depth)


@pytest.mark.parametrize("seeds", [range(start, start + 100) for start in (0, 100, 200)], ids=str)
def test_equals_brute_force(seeds, tmp_path):
    for seed in seeds:
        task, depth = seeded_task(seed)
        assert certified(task, tmp_path / "cert") == expected(task, depth), seed


@pytest.mark.thorough
@pytest.mark.parametrize("off", [(), *((name,) for name in SWITCHES), SWITCHES], ids="+".join)
def test_equals_brute_force_without_a_technique(off, tmp_path):
    start = 1000 + random.Random(str(off)).randrange(1000)
    for seed in range(start, start + (50 if off else 200)):
        task, depth = seeded_task(seed)
        assert certified(task, tmp_path / "cert", EAGER.without(*off)) == expected(task, depth), seed


@pytest.mark.parametrize("seed", range(4))
def test_no_technique_changes_the_depth_of_a_wide_table(seed, tmp_path):
    task = labelled_task(seed, 24, 70)
    answer = certified(task, tmp_path / "cert")
    for name in SWITCHES:
        assert certified(task, tmp_path / "cert", DepthParameters().without(name)) == answer, name


@pytest.mark.parametrize(
    ("name", "depth"), [("mastermind:3,4", 4), ("mastermind:3,5", 5), ("mastermind:4,4", 4)]
)
def test_mastermind(name, depth, tmp_path):
    assert certified(Task(Problem(family(name), "max")), tmp_path / "cert", EAGER) == (depth, depth)


@pytest.mark.parametrize("count", [1, 63, 64, 65, 400])
def test_needles(count, tmp_path):
    task = Task(Problem(Table(np.eye(count, dtype=int)), "max"))
    assert certified(task, tmp_path / "cert") == (count, count)


def test_a_long_chain_is_closed_without_search():
    assert statistics(Task(Problem(Table(np.eye(200, dtype=int)), "guess"))).jobs == 0


@pytest.mark.parametrize("goal", ["max", "guess", "identify"])
def test_parting_changes_no_depth_of_a_table_with_long_masks(goal, tmp_path):
    cells = np.random.default_rng(0).integers(0, 9, (26, 1100))
    cells[np.arange(26), np.arange(26)] = 9
    task = Task(Problem(Table(cells), goal))
    parameters = DepthParameters(polish_work=0)
    assert (
        certified(task, tmp_path / "cert", parameters)[0]
        == least_depth(task, Run(), parameters.without("parting")).lower
    )


@pytest.mark.parametrize("goal", ["max", "identify"])
def test_vectors_change_only_the_work(goal):
    task = Task(Problem(family("mastermind:4,5"), goal))
    # An allowance that runs out would end the two searches' turns at different places.
    parameters = DepthParameters(first_allowance=10**12, polish_work=0)
    with_them = statistics(task, parameters)
    without = statistics(task, parameters.without("simd"))
    assert with_them.simd_scans > 0
    assert with_them.work < without.work
    assert replace(with_them, work=0, simd_scans=0) == replace(without, work=0)


def test_the_haystack_dimension_is_not_the_depth(tmp_path):
    cells = parse("0,1,0,1; 0,1,2,0; 2,0,0,0; 0,0,1,2")
    assert brute_depth(cells, "max") == 3
    assert certified(Task(Problem(Table(cells), "max")), tmp_path / "cert") == (3, 3)


def test_among_the_shallowest_trees_the_average_is_good():
    problem = Problem(Table(parse("1,0,.1; 1,0,.2; 0,1,.3")), "max")
    assert row_depths(problem, least_depth(Task(problem), Run()).plan).sum() == 4


def test_a_spent_budget_leaves_proved_bounds(tmp_path):
    task = labelled_task(0)
    depth, _ = certified(task, tmp_path / "cert")
    lower, upper = certified(task, tmp_path / "cert", time_limit=0)
    assert lower < depth <= upper
    assert certified(replace(task, max_depth=int(depth) - 1), tmp_path / "cert", time_limit=0) == (
        lower,
        None,
    )


@pytest.mark.parametrize("remote", [False, True])
def test_workers_change_nothing(remote, tmp_path):
    for task in (labelled_task(1), Task(Problem(family("mastermind:2,7"), "max"))):
        alone = certified(task, tmp_path / "cert")
        with ThreadPoolExecutor(2) as executor:
            assert (
                certified(task, tmp_path / "cert", EAGER, 3, executor=executor if remote else None) == alone
            )


def test_a_cluster_changes_nothing(tmp_path):
    task = Task(Problem(family("mastermind:2,7"), "max"))
    with local_cluster(tmp_path) as cluster:
        spread = certified(task, tmp_path / "cert", EAGER, workers=2, scheduler=cluster.scheduler_address)
    assert spread == certified(task, tmp_path / "cert")


@pytest.mark.parametrize(
    ("switch", "task", "counter"),
    [
        ("cache", lambda: labelled_task(0), "queries_tried"),
        ("cores", lambda: labelled_task(0), "queries_tried"),
        ("similar", lambda: labelled_task(0), "queries_tried"),
        ("last_levels", lambda: labelled_task(0), "nodes"),
        ("counting", lambda: mastermind("4,4"), "nodes"),
        ("ranking", lambda: labelled_task(1), "nodes"),
        ("parting", lambda: mastermind("3,5"), "nodes"),
        ("symmetry", lambda: mastermind("3,5"), "queries_tried"),
        ("witness", haystack_among_easy_rows, "nodes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_switch_saves_search(switch, task, counter):
    parameters = DepthParameters()
    if switch in ("symmetry", "witness"):
        # These wait for the first allowance to run out.
        parameters = DepthParameters(first_allowance=1, slice_work=1000)
    with_it = statistics(task(), parameters)
    without = statistics(task(), parameters.without(switch))
    assert getattr(with_it, counter) < getattr(without, counter)


@pytest.mark.parametrize("values", [{"slice_work": 0}, {"first_allowance": 0}, {"cores": 1}], ids=str)
def test_parameters_are_validated(values):
    with pytest.raises(ValueError, match=next(iter(values))):
        DepthParameters(**values)


class AtOnce(Executor):
    """It has finished each job by the master's next look, on any machine."""

    def __init__(self):
        self.jobs = []

    def submit(self, function, *arguments):
        self.jobs += [each for each in arguments if isinstance(each, DepthJob)]
        future = Future()
        future.set_result(function(*arguments))
        return future


def test_the_answers_of_helpers_are_taken_in():
    run = Run(workers=Workers(1, Remote(AtOnce(), 2)))
    assert statistics(labelled_task(1), EAGER, run).helper_jobs > 0


def test_helpers_take_batches_of_queries_with_cores_and_spare_the_master_them(tmp_path):
    task = mastermind("3,5")
    parameters = replace(EAGER, slice_work=5000, polish_work=0).without("symmetry", "specifying", "witness")
    executor = AtOnce()
    helped = statistics(task, parameters, Run(workers=Workers(1, Remote(executor, 2))))
    assert any(job.others and len(job.seeds.cores) for job in executor.jobs)
    assert 2 * helped.queries_tried < statistics(task, parameters).queries_tried
    assert certified(task, tmp_path / "cert", parameters, 2, executor=AtOnce()) == (5, 5)
