"""The short cut for refutations of HD confirms what the solver writes, and nothing that the reference refuses."""

import random
from fractions import Fraction
from pathlib import Path
from unittest import mock

import pytest

import hdsolve
from hdsolve.certificates import checker
from hdsolve.certificates.quick.checking import QuickCheck
from hdsolve.certificates.quick.haystack import refutation
from hdsolve.model.problem import Problem
from hdsolve.model.setting import Setting
from tests.support.haystack import COMPILED, SHORT_TURNS, hd_case, solved
from tests.support.mutation import mutate, read_steps, write_steps
from tests.support.off_by_one import neighbours
from tests.support.real_tables import KINDS
from tests.support.short_cuts import common_verdict, parts_left_to_the_reference
from tests.support.tables import distinct, seeded_cells, symmetric_cells

pytestmark = pytest.mark.thorough

REJECTED = sorted((Path(__file__).parents[2] / "fixtures" / "rejected").glob("hd-*.cert"))
SEARCH_STEPS = {"assume", "upto", "with", "cases", "bound", "drop", "orbit", "product", "symmetry"}


def small_problems():
    """Each with whether it asks for HD*."""
    for seed in range(36):
        cells = symmetric_cells(seed, 8) if seed % 2 else seeded_cells(seed, 10, 6)
        table = hdsolve.Table(distinct(cells))
        if seed % 3:
            yield Problem(table, "guess" if seed % 4 == 1 else "max"), seed % 5 == 0
        else:
            yield Problem(table, "max", Fraction(1 + seed % 2, 2), "upper" if seed % 9 else "lower"), False
    for seed in range(45):
        case = hd_case(seed, KINDS[seed % 3])
        # Prices a billion apart are left to the reference.
        if max(case.costs or [1]) < 10**9:
            yield case.problem(), False
    yield Problem(hdsolve.family("mastermind:3,3"), "max"), False


def larger_problems():
    """Their rows fill several vectors."""
    rng = random.Random(0)
    yield Problem(hdsolve.family("mastermind:3,5"), "max")
    symptoms = hdsolve.family("symptoms:70,16")
    yield Problem(symptoms, "guess")
    costs = tuple(Fraction(rng.randint(2, 5)) for _ in range(symptoms.shape[1]))
    yield Problem(symptoms, "guess", setting=Setting(costs=costs, guess_cost=Fraction(4)))
    yield Problem(hdsolve.family("random:70,10,8"), "max", Fraction(1), "upper")
    yield Problem(
        hdsolve.Table([[rng.choice([0, 1, 2, {0, 1}]) for _ in range(12)] for _ in range(70)]), "guess"
    )
    # The table has over 255 values, and each query only a few.
    yield Problem(hdsolve.Table([[9 * x + rng.randrange(9) for x in range(32)] for _ in range(70)]), "guess")


def refutations(path, problems, parameters):
    """The steps of those certificates that hold a refutation."""
    for problem, fractional in problems:
        solved(problem, parameters, fractional, certificate=path)
        steps = read_steps(path)
        if search_places(steps):
            yield steps


def search_places(steps):
    return [place for place, step in enumerate(steps) if step[0] in SEARCH_STEPS]


@pytest.fixture(scope="module")
def small_proofs(tmp_path_factory):
    path = tmp_path_factory.mktemp("small") / "c"
    return list(refutations(path, small_problems(), SHORT_TURNS.without("local_search")))


@pytest.fixture(scope="module")
def larger_proofs(tmp_path_factory):
    path = tmp_path_factory.mktemp("larger") / "c"
    return list(refutations(path, ((problem, False) for problem in larger_problems()), COMPILED))


def test_the_kernels_confirm_all_that_the_solver_writes(small_proofs, larger_proofs, tmp_path):
    assert len(larger_proofs) == len(list(larger_problems()))
    kinds = set()
    for steps in small_proofs + larger_proofs:
        path = write_steps(tmp_path / "c", steps)
        kinds |= {step[0] for step in steps}
        for workers in (1, 2):
            assert isinstance(common_verdict(path, workers), list)
            assert parts_left_to_the_reference(path, workers) == 0
    assert kinds >= SEARCH_STEPS


def test_mutants_get_the_same_verdicts(small_proofs, tmp_path):
    rng = random.Random(0)
    verdicts = [
        common_verdict(write_steps(tmp_path / "c", mutate(steps, rng)), 1 + turn % 2)
        for steps in small_proofs
        for turn in range(10)
    ]
    assert checker.MalformedError in verdicts
    assert checker.WrongProofError in verdicts


def test_steps_that_are_off_by_one_get_the_same_verdicts(small_proofs, larger_proofs, tmp_path):
    """The kernels are exact, so they also confirm those that are still right."""
    rng = random.Random(0)
    rejected_kinds = set()
    for steps in small_proofs + larger_proofs:
        places = search_places(steps)
        for kind in sorted({steps[place][0] for place in places}):
            for turn in range(4):
                place = rng.choice([place for place in places if steps[place][0] == kind])
                changed = rng.choice(list(neighbours(steps[place])))
                path = write_steps(tmp_path / "c", [*steps[:place], *changed, *steps[place + 1 :]])
                verdict = common_verdict(path, 1 + turn % 2)
                if isinstance(verdict, list):
                    assert parts_left_to_the_reference(path) == 0
                else:
                    rejected_kinds.add(kind)
    assert rejected_kinds == SEARCH_STEPS


def test_proofs_offered_for_lower_bounds_get_the_same_verdicts(small_proofs, larger_proofs, tmp_path):
    """Each denominator makes other values of k decide, and the last is too large for the kernels."""
    verdicts = []
    for steps in small_proofs + larger_proofs:
        place = next(place for place, step in enumerate(steps) if step[0] == "claim")
        fields = steps[place][2]
        for denominator in (2, 7, 1000, 10**20):
            upper = Fraction(fields["upper"]) * (1 - Fraction(1, denominator))
            claim = ["claim", "hd", {**fields, "lower": str(upper), "upper": str(upper)}]
            verdicts.append(
                common_verdict(write_steps(tmp_path / "c", [*steps[:place], claim, *steps[place + 1 :]]))
            )
    assert set(verdicts) == {checker.WrongProofError}


@pytest.mark.parametrize("path", REJECTED, ids=lambda path: path.stem)
def test_the_rejected_fixtures_stay_rejected(path):
    assert common_verdict(path, workers=2) in (checker.MalformedError, checker.WrongProofError)


@pytest.mark.parametrize("factor", [2**20, 2**32, 2**52, 2**70])
def test_large_numbers_prove_what_small_ones_do(factor, larger_proofs, tmp_path):
    """Multiplying a step's numbers keeps it right. Without its multipliers it is wrong, even if M is 0 in 32 bits."""
    steps = larger_proofs[0]
    place = max(place for place, step in enumerate(steps) if step[0] == "drop")
    _, query, blocks, extra, scale, pairs = steps[place]
    scaled = [number * factor if at % 2 else number for at, number in enumerate(pairs)]
    right = ["drop", query, blocks, extra * factor, scale * factor, scaled]
    wrong = ["drop", query, blocks, 0, scale * factor, []]
    path = write_steps(tmp_path / "c", [*steps[:place], right, *steps[place + 1 :]])
    assert isinstance(common_verdict(path), list)
    path = write_steps(tmp_path / "c", [*steps[:place], wrong, *steps[place + 1 :]])
    assert common_verdict(path) is checker.WrongProofError


def test_multipliers_whose_sum_wraps_around_prove_nothing(larger_proofs, tmp_path):
    steps = larger_proofs[0]
    place = next(place for place, step in enumerate(steps) if step[0] == "assume")
    forged = ["bound", 10**6, 0, [steps[place][1], 2**59] * 31]
    opened = [*steps[: place + 1], forged, ["qed"], ["end"]]
    with pytest.raises(checker.WrongProofError, match=f"line {place + 2}: the multipliers do not refute"):
        QuickCheck(write_steps(tmp_path / "c", opened), always_quick=True).run()


def test_the_reference_repeats_no_costly_check_before_a_fault(larger_proofs, tmp_path):
    """The fault lies many slices into its batch."""
    steps = larger_proofs[0]
    place = max(place for place, step in enumerate(steps) if step[0] == "drop")
    wrong = [*steps[place][:3], 0, 1, []]
    path = write_steps(tmp_path / "c", [*steps[:place], wrong, *steps[place + 1 :]])
    with (
        mock.patch.object(refutation, "_SLICE_WORK", 500),
        mock.patch.object(checker, "allowed_gain", wraps=checker.allowed_gain) as allowed_gain,
        pytest.raises(checker.WrongProofError, match=f"line {place + 1}:"),
    ):
        QuickCheck(path, workers=2, always_quick=True).run()
    assert allowed_gain.call_count == 1


def test_a_query_with_too_many_blocks_is_left_to_the_reference(tmp_path):
    for last_cell in (0, {0, 1}):
        table = hdsolve.Table([[row, last_cell] for row in range(300)])
        solved(Problem(table, "guess"), certificate=tmp_path / "c")
        steps = read_steps(tmp_path / "c")
        place = next(place for place, step in enumerate(steps) if step[0] == "witness")
        for dropped, is_valid in ((300, True), (299, False)):
            proof = [["drop", 0, list(range(dropped)), 1, 1, []], ["cases", 0], ["qed"], ["end"]]
            verdict = common_verdict(write_steps(tmp_path / "c", [*steps[: place + 1], *proof]))
            assert isinstance(verdict, list) == is_valid
