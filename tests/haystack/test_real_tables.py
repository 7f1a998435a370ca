"""HD with costs, uncertain cells and given answers, against brute force, always with a certificate."""

import math
import random
from dataclasses import replace
from fractions import Fraction
from itertools import combinations

import pytest

import hdsolve
from hdsolve.haystack.parameters import HaystackParameters
from hdsolve.model.problem import Problem
from hdsolve.model.setting import Setting
from tests.support.haystack import (
    COMPILED,
    SHORT_TURNS,
    brute_hd_star,
    certified,
    eps_survivors,
    hd_case,
    solved,
)
from tests.support.real_tables import KINDS, RealCase
from tests.support.tables import distinct, symmetric_cells

# The exact nodes go first; the compiled search is alone; it must find the witness too.
WAYS = [HaystackParameters(), COMPILED, SHORT_TURNS.without("local_search")]


def assert_closed(found, problem, expected, seed):
    assert found.witness.value == found.upper == expected / problem.cost_unit, seed


def plain_cells(case):
    return [[min(cell) for cell in row] for row in case.cells]


def setting_of(case):
    return {"costs": case.costs, "guess_cost": case.guess_cost}


@pytest.mark.parametrize("kind", KINDS)
def test_the_search_equals_brute_force(kind, tmp_path):
    exact_proofs = 0
    for seed in range(300):
        case = hd_case(seed, kind)
        problem = case.problem()
        found = certified(problem, tmp_path / "c", WAYS[seed % 3])
        assert_closed(found, problem, case.hd(), seed)
        exact_proofs += found.statistics.exact_proofs
    assert exact_proofs


@pytest.mark.parametrize("kind", KINDS)
def test_cpsat_equals_brute_force(kind):
    for seed in range(30):
        case = hd_case(seed, kind)
        problem = case.problem()
        found = solved(problem, HaystackParameters(local_search=False), engine="cpsat")
        assert_closed(found, problem, case.hd(), seed)


@pytest.mark.parametrize("switch", HaystackParameters.switches())
def test_each_technique_left_out_equals_brute_force(switch, tmp_path):
    for seed in range(300, 312):
        case = hd_case(seed, KINDS[seed % 3], max_rows=8, max_queries=8)
        problem = case.problem()
        parameters = SHORT_TURNS.without(switch, *["local_search"] * (seed % 2))
        assert_closed(certified(problem, tmp_path / "c", parameters), problem, case.hd(), seed)


def test_symmetric_tables_under_costs_equal_brute_force(tmp_path):
    """Dear guesses keep the whole group, and one dear query only a part of it."""
    symmetric_blocks = 0
    for seed in range(30):
        cells = tuple(tuple(frozenset([cell]) for cell in row) for row in distinct(symmetric_cells(seed, 8)))
        costs = (Fraction(2 + seed % 2), *[Fraction(2)] * (len(cells[0]) - 1))
        case = RealCase(cells, "guess", costs=costs, guess_cost=Fraction(5))
        found = certified(case.problem(), tmp_path / "c", WAYS[2])
        assert_closed(found, case.problem(), case.hd(), seed)
        symmetric_blocks += found.statistics.symmetric_blocks
    assert symmetric_blocks


@pytest.mark.parametrize("kind", KINDS)
def test_given_answers_equal_brute_force_on_the_rows_left(kind, tmp_path):
    for seed in range(40):
        rng = random.Random(seed)
        case = hd_case(seed, kind)
        query = rng.randrange(case.columns)
        response = rng.choice(sorted(rng.choice(case.cells)[query]))
        rows = [
            f for f in sorted(case.rows) if response in case.cell(f, query) and not case.finishes(query, f)
        ]
        options = {"given": [f"x{query + 1}={response}"], "certificate": tmp_path / "c", **setting_of(case)}
        if not rows:
            with pytest.raises(hdsolve.InputError, match="nothing left to ask"):
                hdsolve.haystack_dimension(case.table, case.goal, **options)
            continue
        result = hdsolve.haystack_dimension(case.table, case.goal, workers=1, **options)
        left = replace(case, cells=tuple(case.cells[row] for row in rows))
        (claim,) = hdsolve.verify(tmp_path / "c", table=case.table)
        assert result.lower == result.upper == Fraction(claim["lower"]) == left.hd(), seed
        assert result.witness == tuple(f"f{row + 1}" for row in result.witness_rows)
        assert set(result.witness_rows) <= set(rows)


@pytest.mark.parametrize("side", ["lower", "upper"])
def test_the_eps_versions_under_costs_equal_brute_force(side, tmp_path):
    for seed in range(45):
        case = hd_case(seed, "costs")
        cells = plain_cells(case)
        eps = Fraction(1 + seed % 2, 2)
        queries = list(zip(eps_survivors(cells, eps, side), case.costs, strict=True))
        subsets = (set(rows) for size in case.rows for rows in combinations(case.rows, size + 1))
        expected = max(
            len(rows) / max(min(len(rows - block) for block in blocks) / cost for blocks, cost in queries)
            for rows in subsets
        )
        problem = Problem(hdsolve.Table(cells), "max", eps, side, Setting(costs=case.costs))
        assert_closed(certified(problem, tmp_path / "c", WAYS[seed % 3]), problem, expected, seed)


def test_hd_star_with_uncertain_cells_and_equal_costs_equals_brute_force(tmp_path):
    for seed in range(45):
        case = hd_case(seed, "uncertain", max_rows=4, max_queries=3)
        cost = Fraction(3, 2) if seed % 2 else Fraction(1)
        case = replace(case, costs=(cost,) * case.columns, guess_cost=cost)
        queries = [case.blocks(query, case.rows) or [frozenset()] for query in case.queries]
        found = certified(case.problem(), tmp_path / "c", WAYS[seed % 3], fractional=True)
        assert_closed(found, case.problem(), cost * brute_hd_star(queries, len(case.cells)), seed)


@pytest.mark.parametrize("kind", KINDS)
def test_the_stated_bounds_hold_by_brute_force(kind):
    for seed in range(50):
        case = hd_case(seed, kind, max_rows=5, max_queries=4)
        result = hdsolve.haystack_dimension(case.table, case.goal, workers=1, **setting_of(case))
        greedy = hdsolve.greedy_tree(case.table, goal=case.goal, **setting_of(case))
        harmonic = sum(Fraction(1, term + 1) for term in case.rows)
        worst_case, randomized, most = result.bounds
        assert result.lower <= worst_case <= case.least_worst_cost() <= greedy.upper <= most, seed
        if set(map(case.cost, case.queries)) != {1}:
            assert randomized is None
        if len(set(map(case.cost, case.queries))) > 1:
            assert most <= result.upper * harmonic


def test_costs_of_one_change_no_answer():
    table = hdsolve.family("mastermind:2,3")
    plain = hdsolve.haystack_dimension(table)
    priced = hdsolve.haystack_dimension(table, costs=[1] * 9)
    assert (priced.upper, priced.witness, priced.bounds) == (plain.upper, plain.witness, plain.bounds)
    assert priced.bounds.worst_case == math.ceil(plain.upper)


def test_an_uncertain_cell_raises_hd_and_draws_a_warning_if_it_is_misread(cli, tmp_path):
    path = tmp_path / "plants.csv"
    path.write_text(
        "plant,petal,leaf,stem\nalpha,red,smooth,round\nbeta,white,smooth,square\ngamma,red/white,hairy,round\n"
    )
    meant = cli("hd", path, "--goal", "guess", "--either", "/", "--json").json
    assert (meant["upper"], meant["bounds"]["randomized"], meant["warnings"]) == ("3", None, [])
    misread = cli("hd", path, "--goal", "guess", "--json").json
    assert misread["upper"] == "2"
    assert "--either" in misread["warnings"][0]


def test_the_text_speaks_of_costs_and_names_merged_rows():
    table = hdsolve.Table([[1, 0], [0, 1], [0, 1]], rows=["fuse", "relay", "wire"])
    result = hdsolve.haystack_dimension(table, costs=[2, 3])
    assert result.to_json()["witness_names"] == [["fuse"], ["relay", "wire"]]
    assert str(result).splitlines() == [
        "HD = 4 under the costs, proved",
        "θ = 1/4",
        "Witness F_θ: fuse, relay or wire",
        "  Of 2 rows, no query is sure to remove more than 1/2 (0.5) for each unit of its cost.",
        "Cost:",
        "  every strategy pays at least 4 on its worst row",
        "  greedy pays at most 6",
    ]


def test_hd_plus_under_costs_bounds_no_strategy():
    result = hdsolve.haystack_dimension([[1, 0], [0, 1]], costs=[2, 3], eps="1/4", side="upper")
    assert set(result.to_json()["bounds"].values()) == {None}
    assert str(result).endswith("for each unit of its cost.")


def test_hd_star_is_refused_where_costs_differ():
    with pytest.raises(hdsolve.InputError, match="cost the same; leave out fractional"):
        hdsolve.haystack_dimension([[1, 0], [0, 1]], costs=[2, 3], fractional=True)
