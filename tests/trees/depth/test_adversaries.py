"""Witnesses and specifying sets give true bounds, with proofs that verify, and close sparse tables."""

import random
from dataclasses import replace
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest

import hdsolve
from hdsolve.api.running import open_run
from hdsolve.certificates import checker
from hdsolve.model.problem import Problem
from hdsolve.model.setting import GivenAnswer, Setting
from hdsolve.model.table import Table
from hdsolve.runtime.driver import complete
from hdsolve.runtime.run import RunOptions
from hdsolve.trees.depth import DepthParameters
from hdsolve.trees.depth.adversary import Adversary
from hdsolve.trees.depth.bounds import DepthRoot
from hdsolve.trees.depth.data import new_data
from hdsolve.trees.task import Task
from tests.support.depth import EAGER, certified, statistics
from tests.support.mutation import accepted_claims, mutate, read_steps
from tests.support.real_tables import KINDS, seeded_real_case


def solved_adversary(task, rng):
    problem = task.problem
    responses = np.array([rng.randint(1, max(1, count)) for count in problem.responses.tolist()])
    data = new_data(problem, problem.rows, DepthParameters())
    adversary = Adversary(problem, data, DepthRoot(task), responses, is_proving=True)
    complete(adversary.solver.find_first_cover())
    complete(adversary.solver.search())
    return adversary


def write_certificate(task, adversary, path):
    """A claim that rests on the adversary alone."""
    problem = task.problem
    lower = (adversary.lower + DepthRoot(task).outside_costs) * problem.cost_unit
    fields = {"goal": problem.goal, "first": task.first, "max_depth": None, "lower": lower, "upper": None}
    with open_run(problem.whole_table, RunOptions(certificate=path), setting=problem.setting) as run:
        with run.proof.claim("depth", fields):
            run.proof.write_all(adversary.evidence())
        run.finish(None)
    return lower


def seeded_case(seed):
    case = replace(seeded_real_case(seed, KINDS[seed % 3], max_rows=6), max_depth=None)
    return replace(case, costs=None, guess_cost=Fraction(1)) if seed % 6 == 0 else case


@pytest.mark.parametrize(
    "seeds", [range(60), pytest.param(range(60, 900), marks=pytest.mark.thorough)], ids=str
)
def test_no_adversary_or_damaged_proof_beats_brute_force(seeds, tmp_path):
    path = tmp_path / "cert"
    tight = 0
    for seed in seeds:
        rng = random.Random(seed)
        case = seeded_case(seed)
        task = case.task()
        adversary = solved_adversary(task, rng)
        if adversary.lower <= 0:
            continue
        least = case.least_worst_cost()
        lower = write_certificate(task, adversary, path)
        assert checker.check(path)[1][0]["lower"] == str(lower)
        assert lower <= least, case
        tight += lower == least
        steps = read_steps(path)
        for _ in range(10):
            for claim in accepted_claims(path, mutate(steps, rng)):
                claimed = replace(case, first=claim["first"], max_depth=claim["max_depth"]).least_worst_cost()
                assert claimed is None or Fraction(claim["lower"]) <= claimed, case
    assert tight > len(seeds) // 10


def literal_specifying_cost(case, values):
    """The cheapest queries whose answers leave rows of one label at most."""
    labels = case.labels or range(len(case.cells))
    costs = []
    for size in range(case.columns + 1):
        for asked in combinations(range(case.columns), size):
            left = [row for row in case.rows if all(values[x] in case.cells[row][x] for x in asked)]
            if len({labels[row] for row in left}) <= 1:
                costs.append(sum(map(case.cost, asked)))
    return min(costs)


def test_an_adversary_costs_exactly_its_cheapest_specifying_set():
    for seed in range(40):
        case = seeded_real_case(seed, "costs", goals=["identify"], max_rows=12, extras=False)
        task = case.task()
        adversary = solved_adversary(task, random.Random(seed))
        values = [task.problem.response_values(x)[code - 1] for x, code in enumerate(adversary.responses)]
        assert adversary.lower * task.problem.cost_unit == literal_specifying_cost(case, values), case


def sparse_task(goal="identify", setting=Setting(), **options):  # noqa: B008
    return Task(Problem(hdsolve.family("symptoms:50,30,1/12"), goal, setting=setting), **options)


SPARSE_TASKS = {
    "identify": sparse_task,
    "guess": lambda: sparse_task("guess"),
    "first": lambda: sparse_task(first=3),
    "first guess": lambda: sparse_task("guess", first=35),
    "given": lambda: sparse_task(setting=Setting(given=(GivenAnswer(2, 0),))),
}
SOON = DepthParameters(first_allowance=300_000, slice_work=100_000, specifying_delay=0, polish_work=0)


@pytest.mark.parametrize("name", SPARSE_TASKS)
def test_a_sparse_table_closes_by_a_specifying_set(name, tmp_path):
    lower, upper = certified(SPARSE_TASKS[name](), tmp_path / "cert", SOON.without("witness"))
    assert lower == upper
    assert '["specifying"' in (tmp_path / "cert").read_text()


@pytest.mark.parametrize(
    ("switch", "table"), [("specifying", "symptoms:40,24,1/12,3"), ("spine", "symptoms:40,24,1/12,3")]
)
def test_each_switch_saves_search(switch, table):
    task = Task(Problem(hdsolve.family(table), "identify"))
    with_it = statistics(task, SOON)
    assert with_it.adversaries > 0
    assert with_it.nodes < statistics(task, SOON.without(switch)).nodes


def needles_among_easy_rows(needles=150, bits=5):
    cells = np.zeros((needles + 2**bits - 1, needles + bits), int)
    cells[:needles, :needles] = np.eye(needles)
    cells[needles:, needles:] = np.arange(1, 2**bits)[:, None] >> np.arange(bits) & 1
    return Table(cells)


@pytest.mark.parametrize("goal", ["max", "guess", "identify"])
def test_a_large_witness_is_one_step_of_proof(goal, tmp_path):
    task = Task(Problem(Table(np.eye(150, dtype=int)), goal, setting=Setting(costs=(Fraction(2),) * 150)))
    lower, upper = certified(task, tmp_path / "cert", DepthParameters(polish_work=0))
    assert lower == upper
    assert [step[0] for step in read_steps(tmp_path / "cert")[-4:]] == ["plan", "haystack", "qed", "end"]


@pytest.mark.parametrize("goal", ["max", "guess", "identify"])
def test_needles_among_easy_rows_close(goal, tmp_path):
    lower, upper = certified(Task(Problem(needles_among_easy_rows(), goal)), tmp_path / "cert", SOON)
    assert 149 <= lower == upper


def test_a_long_spine_is_followed_without_ranking(tmp_path):
    cells = np.eye(260, dtype=int)
    cells[:40] |= np.random.default_rng(0).random((40, 260)) < 0.03
    task = Task(Problem(Table(cells), "identify"))
    lower, upper = certified(task, tmp_path / "cert", DepthParameters(polish_work=0))
    assert lower == upper < hdsolve.greedy_tree(task.problem.table, goal="identify").upper


def test_greedy_takes_a_witness_under_identify(tmp_path):
    result = hdsolve.greedy_tree(Table(np.eye(40, dtype=int)), goal="identify", certificate=tmp_path / "cert")
    assert (result.lower, result.upper) == (39, 39)
    assert checker.check(tmp_path / "cert")[1][0]["lower"] == "39"


@pytest.mark.thorough
@pytest.mark.parametrize("kind", KINDS)
def test_the_search_with_adversaries_from_the_start_equals_brute_force(kind, tmp_path):
    for seed in range(100):
        case = seeded_real_case(seed, kind, max_rows=6)
        least = case.least_worst_cost()
        parameters = replace(EAGER, first_allowance=10**6, slice_work=1)
        assert certified(case.task(memory=2**16), tmp_path / "cert", parameters) == (least, least), case
