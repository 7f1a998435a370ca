"""The short cut for lemmas on uncertain cells, against the lone checker."""

import random
from bisect import bisect_left
from dataclasses import replace
from unittest import mock

import pytest

from hdsolve.certificates import checker
from hdsolve.certificates.quick import reader
from hdsolve.certificates.quick.uncertain.store import MOST_NUMBER
from hdsolve.trees.average.solver import least_average
from hdsolve.trees.randomized import least_randomized
from tests.support.folders import FIXTURES
from tests.support.least_cost import Countdown, certified
from tests.support.mutation import mutate, read_steps, write_steps
from tests.support.real_tables import RealCase, seeded_real_case
from tests.support.short_cuts import common_verdict, parts_left_to_the_reference
from tests.support.uncertain import unreliable

pytestmark = pytest.mark.thorough


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.cert"


def seeded_case(seed):
    """Both goals, labels, priors, costs, caps and first queries, and tables that need tolls and forks."""
    if seed % 3 == 0:
        return unreliable(seed, 9, 7, dearest=20)
    return seeded_real_case(seed, "uncertain" if seed % 3 == 1 else "both", max_rows=9, max_queries=6)


def solved_steps(case, path, solver=least_average, **options):
    certified(solver, case.task(memory=2**22), path, **options)
    return read_steps(path)


def lemma_places(steps):
    return [place for place, step in enumerate(steps) if step[0] == "spends"]


def exact_lemmas(steps):
    return sum(isinstance(steps[place][1], str) for place in lemma_places(steps))


def with_steps(steps, *more):
    """These steps come last in the claim."""
    return [*steps[:-2], *more, *steps[-2:]]


def is_valid(path, steps, workers=1):
    return isinstance(common_verdict(write_steps(path, steps), workers), list)


def proof_of(path):
    with mock.patch.object(checker, "chance_conclusion") as conclusion:
        checker.check(path)
    return conclusion.call_args.args[0]


def tightest_lemma(proof, rows, asked, depth):
    """The largest whole value that the reference accepts for a state, up to twice what stands for no tree."""
    state = checker.ChanceState(checker.mask_of(rows), tuple(asked), depth)
    values = range(2 * proof.infinity)
    value = bisect_left(values, True, key=lambda value: not proof.follows(state, value)) - 1
    return ["spends", value, depth, rows, asked]


def assert_is_the_boundary(path, steps, lemma):
    """The kernels confirm the lemma themselves, and not one that is larger."""
    assert is_valid(path, with_steps(steps, lemma))
    assert parts_left_to_the_reference(path) == 0
    assert not is_valid(path, with_steps(steps, ["spends", lemma[1] + 1, *lemma[2:]]))


@pytest.mark.parametrize("workers", [1, 2])
def test_only_exact_lemmas_are_left_to_the_reference(workers, path):
    names = set()
    lemmas = 0
    for seed in range(workers, 60, 2):
        steps = solved_steps(seeded_case(seed), path)
        assert is_valid(path, steps, workers)
        assert parts_left_to_the_reference(path, workers) <= exact_lemmas(steps)
        names |= {step[0] for step in steps}
        lemmas += len(lemma_places(steps)) - exact_lemmas(steps)
    assert names >= {"weighing", "tolls", "forks"}
    assert lemmas > 100


def test_mixes_are_checked_beside_the_lemmas(path):
    lemmas = 0
    for seed in range(8):
        steps = solved_steps(replace(unreliable(seed, 6, 5, dearest=2), weights=None), path, least_randomized)
        assert is_valid(path, steps)
        assert parts_left_to_the_reference(path) <= exact_lemmas(steps)
        assert not is_valid(path, [step for step in steps if step[0] != "mix"])
        lemmas += len(lemma_places(steps)) - exact_lemmas(steps)
    assert lemmas > 10


def test_any_state_has_the_reference_s_boundary(path):
    """These states are not a solver's: they may be done, have any depth, and have asked anything."""
    rng = random.Random(0)
    boundaries = 0
    for seed in range(60):
        steps = solved_steps(seeded_case(seed), path)
        proof = proof_of(path)
        if exact_lemmas(steps) or proof.infinity > MOST_NUMBER:
            continue
        queries = proof.game.table.queries
        for _ in range(4):
            rows = sorted(rng.sample(range(proof.game.rows), rng.randint(0, proof.game.rows)))
            asked = sorted(rng.sample(range(queries), rng.randint(0, queries // 2)))
            lemma = tightest_lemma(proof, rows, asked, rng.choice([None, None, None, 1, 2, 3, 4]))
            if lemma[1] < proof.infinity:
                assert_is_the_boundary(path, steps, lemma)
                boundaries += lemma[1] > 0
    assert boundaries > 50


@pytest.mark.parametrize(("goal", "rows"), [("identify", 64), ("identify", 140), ("guess", 65)])
def test_sets_of_several_words_have_the_reference_s_boundary(goal, rows, path):
    case = replace(unreliable(rows, rows, 12, dearest=5), goal=goal)
    steps = solved_steps(case, path, budget=Countdown(0))
    proof = proof_of(path)
    assert proof.game.rows == rows
    assert_is_the_boundary(path, steps, tightest_lemma(proof, list(range(rows)), [3], None))


def test_lemmas_off_by_one_or_removed(path):
    rng = random.Random(1)
    verdicts = []
    for seed in range(24):
        steps = solved_steps(seeded_case(seed), path)
        places = [place for place in lemma_places(steps) if isinstance(steps[place][1], int)]
        for place in rng.sample(places, min(3, len(places))):
            _, value, *state = steps[place]
            for instead in ([], [["spends", value - 1, *state]], [["spends", value + 1, *state]]):
                changed = [*steps[:place], *instead, *steps[place + 1 :]]
                verdicts.append(is_valid(path, changed, workers=1 + seed % 2))
    assert verdicts.count(True) > 5
    assert verdicts.count(False) > 20


def test_mutants(path):
    rng = random.Random(2)
    verdicts = set()
    for seed in range(24):
        steps = solved_steps(seeded_case(seed), path)
        for _ in range(15):
            verdict = common_verdict(write_steps(path, mutate(steps, rng)), workers=1 + seed % 2)
            verdicts.add(list if isinstance(verdict, list) else verdict)
    assert verdicts == {list, checker.MalformedError, checker.WrongProofError}


def test_rejected_fixtures():
    fixtures = sorted((FIXTURES / "rejected").glob("uncertain-*.cert"))
    assert fixtures
    for fixture in fixtures:
        assert not isinstance(common_verdict(fixture), list)


@pytest.fixture
def rounded(path):
    """A claim in which the state of both rows weighs 3, but 2 once rounded down. One query tells them apart."""
    cells = ((frozenset([0]), frozenset([0, 1])), (frozenset([1]), frozenset([0])))
    steps = solved_steps(RealCase(cells, "identify"), path)
    return with_steps([step for step in steps if step[0] != "spends"], ["weighing", "3/2", []])


@pytest.mark.parametrize(
    ("values", "holds"),
    [
        ([2], True),
        ([3], False),
        (["3"], True),
        (["3", 3], True),
        ([3, "3"], False),
        ([2, 3], False),
        (["5/2", 2], True),
        (["3", 4], False),
        ([2, "4"], False),
        ([2, 2**60], False),
        ([2**70, 2], False),
    ],
)
def test_the_first_of_the_largest_lemmas_counts(values, holds, rounded, path):
    lemmas = [["spends", value, None, [0, 1], []] for value in values]
    assert is_valid(path, with_steps(rounded, *lemmas)) == holds


def test_a_lemma_that_gives_way_is_not_checked(rounded, path):
    lemmas = [["spends", value, None, [0, 1], []] for value in (3, "7/2")]
    assert is_valid(path, with_steps(rounded, ["weighing", "19/10", []], *lemmas))


@pytest.mark.parametrize(
    ("lemma", "holds"),
    [
        ([2, None, [1, 0], []], True),
        ([3, None, [1, 0], []], False),
        ([1, None, [0, 1], [1, 1]], True),
        ([2, None, [0, 1], [1, 1]], False),
        ([2, 2**61, [0, 1], []], True),
        ([3, 2**70, [0, 1], []], False),
        ([2**61, 0, [0, 1], []], True),
        ([2**70, 0, [0, 1], []], True),
        ([0, None, [], []], True),
        ([1, None, [], []], False),
        ([0, None, [0, 2], []], False),
        ([0, None, [0, 0], []], False),
        ([0, None, [0, 1], [2]], False),
    ],
)
def test_odd_lemmas(lemma, holds, rounded, path):
    assert is_valid(path, with_steps(rounded, ["spends", *lemma])) == holds


@pytest.mark.parametrize("factor", [2**58, 2**59, 2**62, 2**70])
def test_weights_near_and_past_a_word(factor, rounded, path):
    for excess in (0, 1):
        lemma = ["spends", 2 * factor + excess, None, [0, 1], []]
        assert is_valid(path, with_steps(rounded, ["weighing", str(factor), [0, 1]], lemma)) == (not excess)


def test_lemmas_across_blocks_and_slices(path):
    steps = solved_steps(unreliable(5, 22, 12, dearest=3), path)
    assert len(lemma_places(steps)) > 100
    slices = mock.patch("hdsolve.certificates.quick.uncertain.lemmas._PAIRS_PER_SLICE", 200)
    with slices, mock.patch.object(reader, "BLOCK_BYTES", 256):
        assert is_valid(path, steps, workers=2)
        assert parts_left_to_the_reference(path, workers=2) == 0
        steps[lemma_places(steps)[-1]][1] *= 2
        assert not is_valid(path, steps, workers=2)
