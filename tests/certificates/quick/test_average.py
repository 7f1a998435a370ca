"""The short cut for claims about the average gives the verdicts of the lone checker, and leaves it little."""

import copy
import random
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from unittest import mock

import pytest

from hdsolve import family
from hdsolve.certificates import checker
from hdsolve.certificates.quick.checking import QuickCheck
from hdsolve.model.problem import Problem
from hdsolve.model.setting import Setting
from hdsolve.runtime.run import Run
from hdsolve.trees.average.parameters import AverageParameters
from hdsolve.trees.average.solver import least_average
from hdsolve.trees.randomized.solver import least_randomized
from hdsolve.trees.ranking.solver import rank_first_queries
from hdsolve.trees.task import Task
from tests.support.folders import FIXTURES
from tests.support.least_cost import EAGER, diagnosis, mastermind, seeded_case, sparse_case
from tests.support.mutation import mutate, read_steps, write_steps
from tests.support.real_tables import seeded_real_case
from tests.support.runs import certificate_file
from tests.support.short_cuts import common_verdict, parts_left_to_the_reference

pytestmark = pytest.mark.thorough

BY_CASES = ("needs", "spine", "exactly")
HUGE = 10**18 - 1  # The largest number in a batch.


def solved_steps(path, task, solve=lambda task, run: least_average(task, run, AverageParameters(**EAGER))):
    with certificate_file(path, task.problem.whole_table, task.problem.setting) as proof:
        solve(replace(task, memory=2**22), Run(proof=proof))
    return read_steps(path)


def tasks(seeds):
    """Every goal, with and without costs, caps, labels, priors, symmetries and spines."""
    for seed in seeds:
        yield seeded_case(seed).task()
        yield seeded_real_case(seed, "costs", max_rows=14, max_queries=7).task()
        yield sparse_case(seed, rows=16, queries=10, limits=True).task()
        labels = (0, 2, 6)[seed % 3]
        yield diagnosis(seed, 14, 7, responses=2 + seed % 4, dearest=1 + seed % 2 * 4, labels=labels).task()


def games():
    """These have symmetries, and more queries than a vector has lanes."""
    table = family("mastermind:4,3")
    by_colours = tuple(Fraction(len(set(name))) for name in table.query_names)
    yield mastermind(4, 3)
    yield mastermind(3, 4, max_depth=4, weights=tuple(10**6 + row**3 for row in range(64)))
    yield Task(Problem(table, "guess"))
    yield Task(Problem(table, "identify"))
    yield Task(Problem(table, "identify", setting=Setting(costs=by_colours)))
    yield Task(
        Problem(family("mastermind:3,3"), "max", setting=Setting(costs=(Fraction(2),) * 26 + (Fraction(3),)))
    )


def lemma_verdicts(check):
    """For each lemma that reaches the reference, whether it follows. The first that does not ends nothing."""
    verdicts = {}

    def judge(proof, book):
        for lemma in book.unconfirmed():
            try:
                follows = lemma.follows(proof, book, lemma)
            except checker.WrongProofError:
                follows = False
            verdicts[lemma.step_name, lemma.rows, lemma.depth, lemma.value] = follows

    with mock.patch.object(checker, "_require_lemmas_follow", judge), mock.patch.object(checker, "reaches"):
        check()
    return verdicts


def is_for_kernels(name, value):
    return name == "needs" or (name == "spine" and value <= HUGE)


def compare_lemmas(path, workers=1):
    """The kernels must leave exactly those `needs` and `spine` that do not follow. Count the lemmas by verdict."""
    expected = lemma_verdicts(lambda: checker.check(path))
    left = lemma_verdicts(QuickCheck(path, workers, always_quick=True).run)
    confirmed = {key for key, follows in expected.items() if follows and is_for_kernels(key[0], key[3])}
    assert left == {key: follows for key, follows in expected.items() if key not in confirmed}
    return Counter((key[0], follows) for key, follows in expected.items())


def nudged(steps, rng):
    """A copy in which many lemmas are gone, or are off by one in a value, a depth, a symmetry or a multiplier."""
    symmetries = sum(step[0] in ("symmetry", "product") for step in steps)
    kept = []
    for step in copy.deepcopy(steps):
        change = rng.randrange(10) if step[0] in BY_CASES else None
        if change == 0:
            continue
        if change in (1, 2, 3):
            step[1] += rng.choice([1, 1, 1, -1]) if step[1] else 1
        if change == 4:
            step[2] = rng.randint(1, min(4, len(step[3])))
            step[1] += rng.choice([0, 1, step[1]])
        if change == 5:
            step[4] = rng.sample(range(symmetries), min(symmetries, rng.randrange(3)))
        if change in (6, 7) and step[0] == "spine":
            multipliers = step[change]
            place = rng.randrange(len(multipliers))
            multipliers[place] = max(0, multipliers[place] + rng.choice([-1, 1]) * rng.choice([1, step[5]]))
        kept.append(step)
    return kept


def test_each_lemma_is_confirmed_if_and_only_if_it_follows(tmp_path):
    rng = random.Random(0)
    seen = Counter()
    for task in [*tasks(range(15)), *games()]:
        steps = solved_steps(tmp_path / "a.cert", task)
        assert all(follows for _, follows in compare_lemmas(tmp_path / "a.cert"))
        for workers in (1, 2):
            seen += compare_lemmas(write_steps(tmp_path / "b.cert", nudged(steps, rng)), workers)
    assert all(seen[name, follows] >= 20 for name in BY_CASES for follows in (False, True)), seen


@pytest.mark.parametrize("goal", checker.GOALS)
@pytest.mark.parametrize("weights", [[1], [0, 1, 7], range(10**9)])
def test_large_sets_get_the_value_that_counting_gives(goal, weights, tmp_path):
    """The screen counts the rows of large sets in other ways, and rounds large weights."""
    rng = random.Random(0)
    problem = Problem(family("random:600,8,levels=4"), goal)
    with certificate_file(tmp_path / "a.cert", problem.whole_table):
        pass
    prior = [rng.choice(weights) for _ in range(problem.rows)]
    fields = {"goal": goal, "max_depth": None, "first": None, "prior": prior, "lower": "0", "upper": None}
    *frame, end = read_steps(tmp_path / "a.cert")
    sets = [rng.sample(range(problem.rows), size) for size in (3, 5, 6, 40, 254, 255, 256, problem.rows)]

    def written(values):
        lemmas = [["needs", value, len(rows), rows, []] for value, rows in zip(values, sets, strict=True)]
        return write_steps(tmp_path / "b.cert", [*frame, ["claim", "average", fields], *lemmas, ["qed"], end])

    values = [1] * len(sets)
    for bit in reversed(range((20 * sum(prior)).bit_length())):
        tried = [value + 2**bit for value in values]
        left = {rows for _, rows, _, _ in lemma_verdicts(QuickCheck(written(tried), always_quick=True).run)}
        values = [
            value + 2**bit * (tuple(sorted(rows)) not in left)
            for value, rows in zip(values, sets, strict=True)
        ]
    assert compare_lemmas(written(values)) == {("needs", True): len(sets)}
    assert compare_lemmas(written([value + 1 for value in values]))["needs", False] >= len(sets) - 1


@pytest.mark.parametrize("workers", [1, 2])
def test_nothing_of_a_games_proof_is_left(workers, tmp_path):
    steps = solved_steps(tmp_path / "a.cert", mastermind(3, 7), least_average)
    assert sum(step[0] == "needs" for step in steps) > 100
    assert parts_left_to_the_reference(tmp_path / "a.cert", workers) == 0


def ranking(task, run):
    return rank_first_queries(task, 3, run, "average", least_average)


@pytest.mark.parametrize("solve", [least_average, least_randomized, ranking])
def test_mutants_get_the_same_verdicts(solve, tmp_path):
    rng = random.Random(0)
    verdicts = []
    for task in [mastermind(3, 3), *(seeded_case(seed, priors=False).task() for seed in range(9))]:
        if solve is ranking and task.first is not None:
            continue
        steps = solved_steps(tmp_path / "a.cert", task, solve)
        assert isinstance(common_verdict(tmp_path / "a.cert"), list)
        verdicts += [common_verdict(write_steps(tmp_path / "b.cert", mutate(steps, rng))) for _ in range(12)]
    assert checker.MalformedError in verdicts
    assert checker.WrongProofError in verdicts


def test_the_fixtures_get_the_same_verdicts():
    rejected = sorted((FIXTURES / "rejected").glob("trees-*.cert"))
    assert {common_verdict(path) for path in rejected} == {checker.MalformedError, checker.WrongProofError}
    for name in ("average-v1", "average-v2", "randomized-v1"):
        assert isinstance(common_verdict(FIXTURES / "formats" / f"{name}.cert"), list)


ODD_STEPS = [
    [["needs", 3, 2, [0, 0], []]],
    [["needs", 3, 3, [0, 1], []]],
    [["needs", 3, 0, [], []]],
    [["needs", 3, 2, [0, 27], []]],
    [["needs", 3, 2, [0, 1], [9999]]],
    [["needs", 0, 1, [0], []]],
    [["needs", 1, 1, [0], []]],
    *(
        [["needs", value, depth, list(range(27)), []]]
        for value in (757, 758, HUGE, 2**61, 10**30)
        for depth in (1, 27)
    ),
    [["scale", 1]],
    [["product", []]],
    [["product", [9999]]],
    # Of two lemmas with one value only the first is checked, and this witness proves nothing.
    [["needs", 2, 1, [0, 26], []], ["hides", 2, 1, [0, 26], []]],
    [["hides", 2, 1, [0, 26], []], ["needs", 2, 1, [0, 26], []]],
    [["hides", 1, 1, [0, 26], []], ["needs", 2, 1, [0, 26], []]],
    [["spine", 2, 2, [0, 26], [], 1, [1, 1], [0]]],
    [["spine", 2, 2, [0, 26], [], 0, [1, 1], [0]]],
    [["spine", 2, 2, [0, 26], [], 1, [1], [0]]],
    [["spine", 2, 2, [0, 26], [], 1, [1, 1], []]],
    [["spine", 2, 2, [0, 26], [], 1, [1, 1], [0] * 4097]],
    [["spine", 99, 27, list(range(27)), [], 1, [HUGE] * 27, [0]]],
    [["spine", 99, 27, list(range(27)), [], 1, [9] * 27, [HUGE] * 40]],
    [["spine", 99, 27, list(range(27)), [], 1, [HUGE // 27] * 27, [0] * 40]],
    [["spine", 99, 27, list(range(27)), [], HUGE, [HUGE // 27] * 27, [0]]],
]


@pytest.mark.parametrize("goal", ["max", "identify"])
def test_odd_steps_get_the_same_verdicts(goal, tmp_path):
    *steps, qed, end = solved_steps(tmp_path / "a.cert", Task(Problem(family("mastermind:3,3"), goal)))
    verdicts = [
        common_verdict(write_steps(tmp_path / "b.cert", [*steps, *odd, qed, end])) for odd in ODD_STEPS
    ]
    assert checker.MalformedError in verdicts
    assert checker.WrongProofError in verdicts
    assert any(isinstance(verdict, list) for verdict in verdicts)
