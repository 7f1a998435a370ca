"""The search against brute force, with every technique and without each, always with a certificate."""

import random
from dataclasses import replace
from fractions import Fraction

import pytest

import hdsolve
from hdsolve.haystack.parameters import HaystackParameters, HaystackStatistics
from hdsolve.haystack.search.solver import next_bound
from hdsolve.model.problem import Problem
from tests.support.haystack import (
    COMPILED,
    SHORT_TURNS,
    brute_hd,
    brute_hd_star,
    certified,
    eps_survivors,
    hd_of,
    removal,
    solved,
)
from tests.support.tables import distinct, parse, seeded_cells, survivors, symmetric_cells


@pytest.mark.thorough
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


def test_the_compiled_search_equals_brute_force(tmp_path):
    """By default most of these tables end with the exact nodes."""
    for seed in range(300):
        cells = distinct(seeded_cells(seed))
        goal = "guess" if seed % 3 == 0 else "max"
        found = certified(Problem(hdsolve.Table(cells), goal), tmp_path / "c", COMPILED)
        assert found.witness.value == found.upper == hd_of(cells, goal), seed


# For each switch, the counter that shows it at work, and a table on which it does.
AT_WORK = {
    "local_search": ("local_searches", "mastermind:3,5"),
    "peeling": ("peelings", "random:280,22"),
    "exchanges": ("exchange_searches", "random:120,20"),
    "exact_nodes": ("exact_proofs", "mastermind:3,2"),
    "witness_search": ("witness_searches", "mastermind:3,5"),
    "all_k": ("all_k_solves", "mastermind:3,5"),
    "siblings": ("dropped_siblings", "mastermind:3,5"),
    "shortlist": ("shortlisted_queries", "mastermind:3,5"),
    "symmetry": ("symmetric_blocks", "mastermind:3,4"),
    "loose_bounds": ("loose_bounds", "random:30,12,3"),
}


@pytest.mark.parametrize("switch", HaystackParameters.switches())
def test_each_switch_does_something(switch):
    """Its counter moves when it is on, and not when it is off, and the search then takes another course."""
    counter, spec = AT_WORK[switch]
    problem = Problem(hdsolve.family(spec), "max")
    parameters = HaystackParameters(first_work=0, turn_work=20_000, trial_work=0, trial_work_per_block=0)
    if switch == "witness_search":
        parameters = parameters.without("local_search")
    on = solved(problem, parameters)
    off = solved(problem, parameters.without(switch))
    assert getattr(on.statistics, counter) > 0
    assert getattr(off.statistics, counter) == 0
    assert on.nodes != off.nodes
    assert on.upper == off.upper


@pytest.mark.thorough
@pytest.mark.parametrize("left_out", [(), *((switch,) for switch in HaystackParameters.switches())], ids=str)
def test_each_technique_can_be_left_out(left_out, tmp_path):
    statistics = HaystackStatistics()
    for seed in range(36):
        cells = distinct(symmetric_cells(seed, 10) if seed % 2 else seeded_cells(seed, 10, 40))
        goal = "guess" if seed % 3 == 0 else "max"
        parameters = SHORT_TURNS.without(*left_out)
        if seed % 4 < 2:
            parameters = parameters.without("local_search")
        found = certified(Problem(hdsolve.Table(cells), goal), tmp_path / "c", parameters)
        assert found.witness.value == found.upper == hd_of(cells, goal), seed
        statistics.add(found.statistics)
    assert bool(statistics.symmetric_blocks) == ("symmetry" not in left_out)
    assert bool(statistics.dropped_siblings) == ("siblings" not in left_out)


@pytest.mark.parametrize("switch", HaystackParameters.switches())
@pytest.mark.parametrize(("spec", "value"), [("mastermind:3,4", "2"), ("mastermind:2,7", "7/2")])
def test_larger_tables_agree_without_each_technique(spec, value, switch, tmp_path):
    parameters = HaystackParameters(first_work=0).without(switch)
    found = certified(Problem(hdsolve.family(spec), "max"), tmp_path / "c", parameters)
    assert found.witness.value == found.upper == Fraction(value)


def test_exact_nodes_keep_to_their_limits(tmp_path):
    """Past a limit they would cost more than they save, and the compiled search takes over."""
    assert solved(Problem(hdsolve.family("mastermind:3,3"), "max")).statistics.exact_proofs == 0
    problem = Problem(hdsolve.family("mastermind:3,2"), "max")
    exact = solved(problem)
    for limit, proofs in [(exact.nodes, 1), (exact.nodes - 1, 0)]:
        found = certified(problem, tmp_path / "c", HaystackParameters(exact_node_limit=limit))
        assert (found.upper, found.statistics.exact_proofs) == (exact.upper, proofs)


@pytest.mark.thorough
@pytest.mark.parametrize("side", ["lower", "upper"])
def test_eps_versions_equal_brute_force(side, tmp_path):
    for seed in range(300):
        rng = random.Random(seed)
        rows, queries = rng.randint(1, 8), rng.randint(1, 6)
        cells = distinct([[rng.randint(0, 6) for _ in range(queries)] for _ in range(rows)])
        eps = Fraction(rng.randint(1, 4), 2)
        parameters = HaystackParameters(local_search=seed % 2 == 0, exact_nodes=seed % 4 == 0)
        found = certified(Problem(hdsolve.Table(cells), "max", eps, side), tmp_path / "c", parameters)
        expected = brute_hd(eps_survivors(cells, eps, side), len(cells))
        assert found.witness.value == found.upper == expected, seed


@pytest.mark.thorough
def test_hd_star_equals_brute_force(tmp_path):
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
        parameters = replace(SHORT_TURNS, exact_nodes=seed % 5 == 0)
        found = certified(problem, tmp_path / "c", parameters, fractional=True)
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
@pytest.mark.parametrize("parameters", [None, COMPILED, COMPILED.without("local_search")])
def test_tables_that_break_other_solvers(cells, value, parameters, tmp_path):
    found = certified(Problem(hdsolve.Table(cells), "max"), tmp_path / "c", parameters)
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


@pytest.mark.thorough
def test_a_query_with_over_256_responses(tmp_path):
    cells = [[f, *(1000 * (f % 3 == x) for x in range(3))] for f in range(300)]
    found = certified(Problem(hdsolve.Table(cells), "max"), tmp_path / "c", COMPILED.without("local_search"))
    assert found.witness.value == found.upper == 2


def test_duals_with_the_bounds_denominator_prune(tmp_path):
    cells = parse("4,6,0,2,1,1; 3,6,6,6,2,4; 1,5,3,4,6,6; 4,1,6,5,4,4")
    problem = Problem(hdsolve.Table(cells), "max", Fraction(2), "lower")
    found = certified(problem, tmp_path / "c", COMPILED.without("local_search"))
    assert found.upper == brute_hd(eps_survivors(cells, 2, "lower"), 4)


@pytest.mark.parametrize(
    ("lower", "upper", "aim"), [(2, 5, 4), (2, 3, "5/2"), (2, "5/2", "7/3"), (10, 50, 40)]
)
def test_the_next_loose_bound_is_simple_and_in_between(lower, upper, aim):
    assert next_bound(Fraction(lower), Fraction(upper)) == Fraction(aim)
