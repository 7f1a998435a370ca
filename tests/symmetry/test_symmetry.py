"""The symmetry found is the table's whole group, and all of it passes the checker."""

import itertools
import json
import math
import random
import tempfile
from pathlib import Path

import numpy as np
import pytest

from hdsolve.certificates import checker
from hdsolve.model.problem import Problem
from hdsolve.model.table import Table
from hdsolve.runtime.budget import Budget
from hdsolve.symmetry import Group, find_symmetry
from tests.support.runs import stated_table
from tests.support.tables import seeded_cells, symmetric_cells


def mastermind(pegs, colours):
    def answer(secret, guess):
        black = sum(a == b for a, b in zip(secret, guess, strict=True))
        return pegs * black + sum(min(secret.count(c), guess.count(c)) for c in range(colours))

    codes = list(itertools.product(range(colours), repeat=pegs))
    return Problem(Table.from_function(answer, codes, codes), "max")


def order_by_brute_force(problem, colours, fixed):
    def columns(order):
        shapes = []
        for x, column in enumerate(problem.codes[:, order].tolist()):
            shapes.append((x if x in fixed else -1, [code and 1 + column.index(code) for code in column]))
        labels = problem.labels[order].tolist()
        guesses = [order[x - problem.queries] for x in fixed if x >= problem.queries]
        return sorted(shapes), [colours[f] for f in order], [labels.index(label) for label in labels], guesses

    same = columns(list(range(problem.rows)))
    return sum(columns(list(order)) == same for order in itertools.permutations(range(problem.rows)))


def read_generators(problem, group):
    with tempfile.TemporaryDirectory() as folder:
        game = checker.StatedGame(stated_table(problem.table, Path(folder)), problem.goal)
    pairs = zip(group.rows.tolist(), group.queries.tolist(), strict=True)
    return [checker.read_symmetry(game, ["symmetry", *pair]) for pair in pairs]


@pytest.mark.parametrize("seed", range(150))
def test_finds_the_whole_group(seed):
    rng = random.Random(seed)
    table = Table(symmetric_cells(seed, 6) if seed % 2 else seeded_cells(seed, 6))
    goal = rng.choice(["max", "guess", "identify"])
    if goal == "identify" and rng.random() < 0.6:
        table = Table._from_codes(table.codes, table.values, labels=[rng.choice("ab") for _ in table.codes])
    problem = Problem(table, goal)
    colours = [rng.choice([0, 10**30]) if seed % 5 == 0 else 1 for _ in range(problem.rows)]
    fixed = [rng.randrange(problem.queries + problem.rows * (goal == "guess"))] if seed % 3 == 0 else []
    group = find_symmetry(problem, Budget(), colours=colours, fixed=fixed)
    assert len(read_generators(problem, group)) == len(group)
    assert group.order == len(group.elements(720)[0]) == order_by_brute_force(problem, colours, fixed)


def test_stabilisers_are_whole_and_spelled_by_their_words():
    problem = mastermind(3, 4)
    group = find_symmetry(problem, Budget())
    assert group.order == math.factorial(3) * math.factorial(4)
    assert len(set(group.row_orbits)) == 3
    assert group.elements(143) is None
    known, (rows, queries) = read_generators(problem, group), group.elements(144)
    for query in range(0, problem.queries, 5):
        stabiliser = group.fix_query(query)
        assert stabiliser.order == (queries[:, query] == query).sum()
        assert stabiliser.fix_row(7).order == ((queries[:, query] == query) & (rows[:, 7] == 7)).sum()
        for g, word in enumerate(stabiliser.product_words(range(len(group)))):
            product = checker.read_product(known, ["product", word])
            assert list(product.rows) == stabiliser.rows[g].tolist()
            assert list(product.queries) == stabiliser.queries[g].tolist()


def test_a_huge_group_with_repeated_columns_takes_few_generators():
    needles = np.eye(40, dtype=int)
    problem = Problem(Table(np.hstack([needles] * 3).tolist()), "guess")
    group = find_symmetry(problem, Budget())
    assert 0 < len(read_generators(problem, group)) < 8
    assert set(group.query_orbits) == {0, 40, 80, 120}
    assert set(group.fix_query(120 + 5).row_orbits) == {0, 5}


def test_a_spent_budget_gives_the_trivial_group():
    assert not find_symmetry(mastermind(2, 3), Budget(0))


def test_only_the_budget_makes_a_group_incomplete():
    """A resumed run searches again exactly when that could find more."""
    assert not find_symmetry(mastermind(2, 3), Budget(0)).complete
    assert find_symmetry(mastermind(2, 3), Budget()).complete
    # The base of this group is longer than the search allows itself.
    too_large = find_symmetry(Problem(Table(np.eye(520, dtype=int)), "max"), Budget())
    assert too_large.complete
    assert too_large.order < math.factorial(520)


@pytest.mark.parametrize("seconds", [0, None])
def test_a_group_comes_back_from_json(seconds):
    problem = mastermind(2, 3)
    group = find_symmetry(problem, Budget(seconds))
    again = Group.from_json(json.loads(json.dumps(group.to_json())), problem)
    assert np.array_equal(again.rows, group.rows)
    assert np.array_equal(again.queries, group.queries)
    assert (again.fix_row(1).order, again.complete) == (group.fix_row(1).order, group.complete)


@pytest.mark.parametrize("damage", [{"rows": [[0] * 9] * 2}, {"queries": []}, {"base": [9]}])
def test_a_group_that_does_not_fit_is_refused(damage):
    """Kernels would read outside their arrays."""
    problem = mastermind(2, 3)
    with pytest.raises(ValueError, match=r"permutation|does not fit"):
        Group.from_json({**find_symmetry(problem, Budget()).to_json(), **damage}, problem)
