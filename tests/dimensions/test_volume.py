"""The maximin volume. Two witnesses that meet prove it, so the tests weigh them by the definition."""

import pickle
import random
from fractions import Fraction

import pytest

import hdsolve
from hdsolve.certificates import checker
from hdsolve.dimensions import volume
from hdsolve.model.problem import Problem
from hdsolve.runtime.budget import Budget
from tests.support.folders import FIXTURES
from tests.support.least_cost import Countdown
from tests.support.mutation import accepted_claims, mutate, read_steps
from tests.support.runs import certificate_file
from tests.support.tables import distinct

# Each row is largest at two of three queries, and at ε = 1 at all of them.
TRIANGLE = [[1, 1, 0], [0, 1, 1], [1, 0, 1]]


def seeded_cells(seed, rows=12, queries=8):
    rng = random.Random(seed)
    top = rng.choice([1, 3, 6])
    width = rng.randint(1, queries)
    return distinct([[rng.randint(0, top) for _ in range(width)] for _ in range(rng.randint(1, rows))])


def solved(cells, eps, budget=None):
    search = volume.VolumeSearch(Problem(hdsolve.Table(cells), "max", Fraction(eps)))
    search.solve(budget or Budget())
    return search


def assert_witnessed(cells, result):
    table = hdsolve.Table(cells)
    drawn = [result.distribution.get(name, 0) for name in table.query_names]
    prior = [result.hardest_prior.get(name, 0) for name in table.row_names]
    assert sum(drawn) == sum(prior) == 1 and min(drawn + prior) >= 0
    is_near = [[entry >= max(row) - result.eps for entry in row] for row in cells]
    by_row = [sum(chance for chance, near in zip(drawn, row, strict=True) if near) for row in is_near]
    by_query = [
        sum(chance for chance, row in zip(prior, is_near, strict=True) if row[query])
        for query in range(len(drawn))
    ]
    assert result.lower <= min(by_row) and max(by_query) <= result.upper


@pytest.mark.parametrize("seeds", [range(30), pytest.param(range(30, 200), marks=pytest.mark.thorough)])
def test_both_witnesses_hold_before_and_after_the_program(seeds, tmp_path):
    programs = 0
    for seed in seeds:
        cells = seeded_cells(seed)
        before, after = solved(cells, seed % 3, Budget(0)), solved(cells, seed % 3)
        programs += before.is_open
        assert after.result().status == "optimal"
        for search in (before, after):
            assert_witnessed(cells, search.result())
            with certificate_file(tmp_path / "c", hdsolve.Table(cells)) as proof:
                search.write_claim(proof)
            (claim,) = checker.check(tmp_path / "c")[1]
            assert (claim["lower"], claim["upper"]) == (str(search.lower), str(search.upper))
    assert programs >= len(seeds) // 10


@pytest.mark.thorough
def test_a_larger_program_may_be_stopped_anywhere():
    rng = random.Random(0)
    cells = [[int(rng.random() < 0.2) for _ in range(50)] for _ in range(150)]
    results = [solved(cells, 0, Countdown(polls)).result() for polls in (1, 5, 10**9)]
    assert [result.status for result in results] == ["bounded", "bounded", "optimal"]
    for result in results:
        assert_witnessed(cells, result)


def test_games_and_needles_need_no_program():
    for family, rows in (("needles:40", 40), ("mastermind:3,4", 64)):
        search = volume.VolumeSearch(Problem(hdsolve.family(family), "max"))
        assert search.lower == search.upper == Fraction(1, rows)


def test_a_program_past_the_limit_is_bounded_with_a_warning(monkeypatch):
    monkeypatch.setattr(volume, "_MOST_CELLS", 0)
    result = hdsolve.dims([[1, 1, 0, 0], [0, 1, 1, 0], [1, 0, 1, 0], [0, 1, 1, 1], [1, 0, 0, 1]], workers=1)
    assert result["maximin_volume"].status == "bounded"
    assert sum("More time will not help" in warning for warning in result.warnings) == 1


def test_eps_changes_the_volume_alone(cli, tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("name,a,b,c\nu,1,1,0\nv,0,1,1\nw,1,0,1\n")
    exact = cli("dims", path, "--json", "--workers", 1).json["dimensions"]
    near = cli("dims", path, "--json", "--workers", 1, "--eps", 1).json["dimensions"]
    found = exact.pop("maximin_volume")
    assert (found["lower"], found["eps"], found["witness"]) == ("2/3", "0", ["a", "b", "c"])
    assert found["hardest_prior"] == dict.fromkeys("uvw", "1/3")
    assert near.pop("maximin_volume")["lower"] == "1" and near == exact
    assert "at ε = 1, draw a; hardest on u" in cli("dims", path, "--workers", 1, "--eps", 1).out


def test_given_answers_leave_fewer_rows(tmp_path):
    needles = hdsolve.family("needles:5")
    result = hdsolve.dims(needles, given=["@1=0"], workers=1, certificate=tmp_path / "c")
    assert result["maximin_volume"].lower == Fraction(1, 4) and pickle.loads(pickle.dumps(result)) == result
    assert "the maximin volume = 1/4, at eps = 0" in hdsolve.verify(tmp_path / "c")[-1]["statement"]


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"goal": "guess"}, "goal max only"),
        ({"costs": [1, 2, 3]}, "not defined under costs"),
        ({"given": ["@1=0"]}, "given does not go with eps"),
        ({"eps": -1}, "0 or more"),
        ({"eps": "small"}, "give a number"),
    ],
)
def test_eps_is_refused_where_it_has_no_meaning(options, reason):
    with pytest.raises(hdsolve.InputError, match=reason):
        hdsolve.dims(TRIANGLE, **{"eps": 1, **options})


FAULTS = {
    "lower-too-high": "a row's chance is below the lower bound",
    "upper-too-low": "a query's chance is above the upper bound",
    "prior-ignores-eps": "a query's chance is above the upper bound",
    "no-weight": "the weights are all 0",
    "negative-weight": "is not a whole number",
    "short-prior": "is not a list of 3 items",
    "under-guess": "needs the goal max",
    "in-version-1": "needs format version 2",
}


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("rejected/volume-*.cert")), ids=lambda path: path.stem)
def test_each_fault_is_rejected_for_its_own_reason(path):
    with pytest.raises(checker.CertificateError, match=FAULTS[path.stem.removeprefix("volume-")]):
        checker.check(path)


@pytest.mark.parametrize("seeds", [range(6), pytest.param(range(6, 30), marks=pytest.mark.thorough)])
def test_no_mutant_proves_anything_false(seeds, tmp_path):
    accepted = 0
    for seed in seeds:
        cells = seeded_cells(seed)
        with certificate_file(tmp_path / "c", hdsolve.Table(cells)) as proof:
            solved(cells, seed % 2).write_claim(proof)
        steps, rng = read_steps(tmp_path / "c"), random.Random(seed)
        for _ in range(60):
            for claim in accepted_claims(tmp_path / "mutant", mutate(steps, rng)):
                truth = solved(cells, claim.get("eps", 0)).lower
                assert Fraction(claim["lower"]) <= truth <= Fraction(claim["upper"])
                accepted += 1
    assert accepted
