"""The search against brute force, with every technique and without each, always with a certificate."""

import random
from collections import Counter
from fractions import Fraction

import pytest

import hdsolve
from hdsolve.haystack.search import driver
from hdsolve.model.problem import Problem
from tests.support.haystack import brute_hd, brute_hd_star, certified, eps_survivors, hd_of, removal
from tests.support.mutation import read_steps
from tests.support.tables import distinct, parse, seeded_cells, survivors, symmetric_cells


@pytest.mark.parametrize("engine", ["search", "cpsat"])
def test_both_engines_equal_brute_force(engine, tmp_path):
    for seed in range(500):
        cells, goal = seeded_cells(seed), ("max", "guess")[seed % 3 == 0]
        table, rows = hdsolve.Table(cells), distinct(cells)
        result = hdsolve.haystack_dimension(table, goal, engine=engine, workers=1, certificate=tmp_path / "c")
        assert (result.status, result.lower, result.upper) == ("optimal", *[hd_of(rows, goal)] * 2), seed
        assert result.k == removal(survivors(rows, goal), result.witness_rows)
        assert Fraction(len(result.witness), result.k) == result.lower
        (claim,) = hdsolve.verify(tmp_path / "c", table=table)
        assert Fraction(claim["lower"]) == result.lower
        assert result.certified == (Fraction(claim["upper"]) == result.upper)
        assert result.certified or engine == "cpsat"


@pytest.mark.parametrize("technique", ["", *driver.TECHNIQUES])
def test_each_technique_can_be_left_out(technique, short_turns, tmp_path):
    steps = Counter()
    for seed in range(36):
        cells = distinct(symmetric_cells(seed, 10) if seed % 2 else seeded_cells(seed, 10, 40))
        goal = ("max", "guess")[seed % 3 == 0]
        off = {technique} | ({"local-search"} if seed % 4 < 2 else set())
        found = certified(Problem(hdsolve.Table(cells), goal), tmp_path / "c", off=frozenset(off))
        assert found.witness.value == found.upper == hd_of(cells, goal), seed
        steps.update(step[0] for step in read_steps(tmp_path / "c"))
    assert bool(steps["orbit"]) == (technique != "symmetry")
    assert bool(steps["drop"]) == (technique != "siblings")


@pytest.mark.parametrize("technique", ["", *driver.TECHNIQUES])
@pytest.mark.parametrize(("spec", "value"), [("mastermind:3,4", "2"), ("mastermind:2,7", "7/2")])
def test_larger_tables_agree_without_each_technique(spec, value, technique, monkeypatch, tmp_path):
    monkeypatch.setattr(driver, "FIRST_WORK", 0)
    found = certified(Problem(hdsolve.family(spec), "max"), tmp_path / "c", off=frozenset({technique}))
    assert found.witness.value == found.upper == Fraction(value)


@pytest.mark.parametrize("side", ["lower", "upper"])
def test_eps_versions_equal_brute_force(side, tmp_path):
    for seed in range(300):
        rng = random.Random(seed)
        rows, queries = rng.randint(1, 8), rng.randint(1, 6)
        cells = distinct([[rng.randint(0, 6) for _ in range(queries)] for _ in range(rows)])
        eps, off = Fraction(rng.randint(1, 4), 2), frozenset({"local-search"} if seed % 2 else ())
        found = certified(Problem(hdsolve.Table(cells), "max", eps, side), tmp_path / "c", off=off)
        assert found.witness.value == found.upper == brute_hd(eps_survivors(cells, eps, side), len(cells)), (
            seed
        )


def test_hd_star_equals_brute_force(short_turns, tmp_path):
    above = 0
    for seed in range(300):
        rng = random.Random(seed)
        # Few small tables have HD* above HD, so a third are one that does, with an entry changed.
        cells = parse("0,1,0,1; 0,1,2,0; 2,0,0,0; 0,0,1,2")
        rng.choice(cells)[rng.randrange(4)] = rng.randrange(3)
        cells = distinct([cells, seeded_cells(seed, 5, 4), symmetric_cells(seed, 3)][seed % 3])
        goal, eps = "guess" if seed % 7 == 0 else "max", Fraction(seed % 7 == 1, 2)
        queries = eps_survivors(cells, eps, "upper") if eps else survivors(cells, goal)
        problem = Problem(hdsolve.Table(cells), goal, eps, "upper" if eps else "lower")
        found = certified(problem, tmp_path / "c", fractional=True)
        assert found.witness.value == found.upper == brute_hd_star(queries, len(cells)), seed
        above += found.upper > brute_hd(queries, len(cells))
    assert above


def needle_rows(x, y, z):
    return [["1", "0", "0", x], ["0", "1", "0", y], ["0", "0", "1", z]]


@pytest.mark.parametrize(
    ("cells", "value"),
    [
        (parse(".5"), "1"),
        (parse("1,0,0; 0,1,0; 0,0,1; 1,.5,.5"), "3"),
        (parse("0,1,1,1; 1,0,1,1; 1,1,0,1; 1,1,1,0"), "4/3"),
        (parse("0,1,0,1; 0,1,2,0; 2,0,0,0; 0,0,1,2"), "2"),
        (parse("0,1,0,1; 0,1,2,0; 2,0,0,0; 2,0,0,0; 0,0,1,2"), "2"),
        (needle_rows("0.1", "0.10000000000000000001", "0.10000000000000000002"), "2"),
        (needle_rows("0.5", "0.50", "1/2"), "3"),
        *(([[int(f == x) for x in range(n)] for f in range(n)], str(n)) for n in (63, 64, 65)),
    ],
)
@pytest.mark.parametrize("off", [frozenset(), frozenset({"local-search"})])
def test_tables_that_break_other_solvers(cells, value, off, tmp_path):
    found = certified(Problem(hdsolve.Table(cells), "max"), tmp_path / "c", off=off)
    assert found.witness.value == found.upper == Fraction(value)


def test_the_witness_need_not_be_the_whole_class():
    result = hdsolve.haystack_dimension(parse("1,0,0; 0,1,0; 0,0,1; 1,.5,.5"))
    assert (result.witness, result.k, result.theta) == (("f1", "f2", "f3"), 1, Fraction(1, 3))


def test_hd_star_can_lie_strictly_between_hd_and_the_depth():
    table = hdsolve.Table(parse("0,1,0,1; 0,1,2,0; 2,0,0,0; 0,0,1,2"))
    result = hdsolve.haystack_dimension(table, fractional=True)
    assert result.lower == result.upper == Fraction(sum(result.weights), result.k) == Fraction(5, 2)
    assert hdsolve.optimal_tree(table).upper == 3


def test_a_covering_oracle_is_asked_for_its_cover():
    covers = {Fraction(1, 2): parse("0,3,0; 2,0,0; 0,1,2; 1,2,3")}
    assert hdsolve.haystack_dimension(covers.get, eps="1/2", side="upper").upper == 3


def test_a_query_with_over_256_responses(tmp_path):
    cells = [[f, *(1000 * (f % 3 == x) for x in range(3))] for f in range(300)]
    found = certified(Problem(hdsolve.Table(cells), "max"), tmp_path / "c", off=frozenset({"local-search"}))
    assert found.witness.value == found.upper == 2


def test_duals_with_the_bounds_denominator_prune(tmp_path):
    cells = parse("4,6,0,2,1,1; 3,6,6,6,2,4; 1,5,3,4,6,6; 4,1,6,5,4,4")
    problem = Problem(hdsolve.Table(cells), "max", Fraction(2), "lower")
    found = certified(problem, tmp_path / "c", off=frozenset({"local-search"}))
    assert found.upper == brute_hd(eps_survivors(cells, 2, "lower"), 4)


@pytest.mark.parametrize(
    ("lower", "upper", "aim"), [(2, 5, 4), (2, 3, "5/2"), (2, "5/2", "7/3"), (10, 50, 40)]
)
def test_the_next_loose_bound_is_simple_and_in_between(lower, upper, aim):
    assert driver.next_bound(Fraction(lower), Fraction(upper)) == Fraction(aim)
