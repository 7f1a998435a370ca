"""Large witnesses, and simple ones."""

import random
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest

import hdsolve
from hdsolve.haystack.blocks import largest_blocks
from hdsolve.haystack.local_search import improve_witness, simplified
from hdsolve.haystack.parameters import HaystackParameters
from hdsolve.haystack.tally import flip_rows, members_of, new_tally
from hdsolve.haystack.witness import find_witness, measure
from hdsolve.model.problem import Problem
from hdsolve.runtime.budget import Budget
from tests.support.haystack import hd_case, removal, solved
from tests.support.real_tables import KINDS
from tests.support.tables import distinct, seeded_cells, survivors


def seeded_problem(seed):
    """Plain, with costs or uncertain cells, or with blocks that span several codes."""
    if seed % 3 == 0:
        return hd_case(seed, KINDS[seed // 3 % 3], max_rows=12).problem()
    table = hdsolve.Table(seeded_cells(seed))
    return Problem(table, "max", Fraction(seed % 3 - 1, 2), "upper")


def test_a_tally_follows_the_largest_blocks():
    for seed in range(150):
        problem = seeded_problem(seed)
        rng = random.Random(seed)
        tally = new_tally(problem, np.arange(problem.rows))
        for _ in range(12):
            flip_rows(tally, np.array([rng.randrange(problem.rows)]), False)
            sizes = largest_blocks(problem, members_of(tally)).sizes
            assert tally.kept.tolist() == tally.sizes[tally.largest].tolist() == sizes.tolist(), seed


def test_a_simplified_witness_is_no_worse_and_needs_every_row():
    changed = 0
    for seed in range(150):
        problem = seeded_problem(seed)
        whole = measure(problem, np.arange(problem.rows))
        witness = simplified(problem, whole, Budget())
        assert witness.value >= whole.value
        for place in range(len(witness.rows) if len(witness.rows) > 1 else 0):
            assert measure(problem, np.delete(witness.rows, place)).value < witness.value, seed
        changed += len(witness.rows) < problem.rows
    assert changed > 50


def test_the_witness_of_a_small_table_has_the_least_k():
    for seed in range(150):
        cells = distinct(seeded_cells(seed))
        goal = "guess" if seed % 3 == 0 else "max"
        found = solved(Problem(hdsolve.Table(cells), goal))
        queries = survivors(cells, goal)
        for size in range(1, len(found.witness.rows)):
            for rows in combinations(range(len(cells)), size):
                assert Fraction(size, removal(queries, rows)) < found.upper, seed


@pytest.mark.parametrize("kind", KINDS)
def test_exchanges_alone_mostly_reach_hd_on_small_tables(kind):
    parameters = HaystackParameters().without("peeling")
    reached = 0
    for seed in range(30):
        case = hd_case(seed, kind)
        problem = case.problem()
        ceiling = case.hd() / problem.cost_unit
        first = measure(problem, np.arange(1))
        witness, _ = improve_witness(problem, first, Budget(), ceiling, 1, parameters)
        assert first.value <= witness.value <= ceiling, seed
        reached += witness.value == ceiling
    assert reached >= 28


@pytest.mark.parametrize("share", [0.03, 0.7])
def test_the_needles_among_other_rows_are_found_at_once(share):
    """One column splits off a share of the rows, each with a response of its own. One of those may stay."""
    rows = 300
    is_apart = np.random.default_rng(0).random(rows) < share
    cells = np.column_stack([1000 * np.eye(rows, dtype=int), is_apart * np.arange(1, rows + 1)])
    witness = find_witness(Problem(hdsolve.Table(cells), "max"), Budget())
    assert (len(witness.rows), witness.k) == (rows - is_apart.sum() + 1, 1)


@pytest.mark.parametrize(
    ("spec", "goal", "least"), [("symptoms:400,100", "guess", "29/5"), ("random:2000,200", "max", "87/40")]
)
def test_large_tables_get_large_witnesses_within_a_fixed_effort(spec, goal, least):
    problem = Problem(hdsolve.family(spec), goal)
    witness = find_witness(problem, Budget())
    for effort in range(1, 5):
        witness, _ = improve_witness(
            problem, witness, Budget(), Fraction(problem.rows), effort, HaystackParameters()
        )
    assert witness.value >= Fraction(least)
