"""ε-greedy against its definition, and on true functions that are no row of the cover."""

import itertools
import random
from fractions import Fraction

import pytest

import hdsolve
from hdsolve.api.ask import ask
from hdsolve.api.querytree import QueryTree
from hdsolve.api.tasks import make_problem
from hdsolve.certificates import checker
from hdsolve.runtime.budget import Budget
from hdsolve.trees.named.eps_greedy import Unfolding
from hdsolve.trees.named.windows import Windows
from hdsolve.trees.strategy_claim import strategy_claim
from hdsolve.trees.task import Task
from tests.support.runs import certificate_file
from tests.support.strategies import eps_answers, eps_choice, eps_survivors, literal_eps_depth, play
from tests.support.tables import distinct, seeded_cells


def cover(seed):
    return distinct(seeded_cells(seed, 7, 5)), (Fraction(1, 4), Fraction(1, 2), Fraction(1))[seed % 3]


def literal_guarantee(cells, eps):
    """The steps that n → n − ⌈n / HD⁺⌉ takes to reach 0."""
    rows, queries = range(len(cells)), range(len(cells[0]))
    blocks = [{eps_survivors(cells, rows, x, y, eps) for y in eps_answers(cells, x, eps)} for x in queries]
    subsets = [set(rows) for size in rows for rows in itertools.combinations(range(len(cells)), size + 1)]
    hd = max(Fraction(len(s), max(min(len(s - b) for b in each) for each in blocks)) for s in subsets)
    left, steps = len(cells), 0
    while left:
        left, steps = left + (-left // hd), steps + 1
    return steps


def test_the_depth_is_the_worst_case_over_all_real_answers(tmp_path):
    for seed in range(90):
        cells, eps = cover(seed)
        result = hdsolve.greedy_tree(cells, eps=eps, certificate=tmp_path / "c")
        assert result.lower <= result.upper == result.depth == literal_eps_depth(cells, eps), seed
        assert checker.check(tmp_path / "c")[1][0]["upper"] == str(result.depth)
        assert QueryTree.from_json(result.tree.to_json()) == result.tree


def test_it_finds_a_two_eps_maximum_within_its_bound_off_the_cover():
    inexact = 0
    for seed in range(90):
        (cells, eps), rng = cover(seed), random.Random(seed)
        result, guarantee = hdsolve.greedy_tree(cells, eps=eps), literal_guarantee(cells, eps)
        for row in cells:
            truth = [entry + eps * Fraction(rng.choice([-7, 7, rng.randint(-6, 6)]), 7) for entry in row]
            walk = play(ask(cells, eps=eps), truth)
            gap = max(truth) - truth[int(walk.found[1:]) - 1]
            assert gap <= 2 * eps
            assert len(walk.history) <= result.depth <= guarantee
            assert play(ask(cells, result), truth).history == walk.history
            inexact += gap > 0
    assert inexact > 10


def test_the_average_is_for_answers_that_are_a_rows_own_entries():
    for seed in range(40):
        (cells, eps), total = cover(seed), 0
        for f, row in enumerate(cells):
            rows = frozenset(range(len(cells)))
            while f in rows:
                x = eps_choice(cells, rows, eps)
                rows, total = eps_survivors(cells, rows, x, row[x], eps), total + 1
        assert hdsolve.greedy_tree(cells, eps=eps).total == total


def tents(eps):
    """An ε-cover of the tents 1 − |x − peak| on eleven points, for every real peak in [0, 1]."""
    peaks = [2 * eps * i for i in range(int(1 / (2 * eps)) + 2)]
    return [[1 - abs(Fraction(x, 10) - peak) for x in range(11)] for peak in peaks]


def test_a_covering_oracle_serves_an_infinite_class():
    eps = Fraction(1, 40)
    depth = hdsolve.greedy_tree(tents, eps=eps).depth
    for peak in (Fraction(i, 37) for i in range(38)):
        truth = [1 - abs(Fraction(x, 10) - peak) for x in range(11)]
        walk = play(ask(tents, eps=eps), truth)
        assert max(truth) - truth[int(walk.found[1:]) - 1] <= 2 * eps
        assert len(walk.history) <= depth < 11
    with pytest.raises(hdsolve.InputError, match="covering oracle needs one above 0"):
        hdsolve.greedy_tree(tents)


def test_equal_sets_share_a_node():
    """Each query leaves all the other rows for some answers, and fewer for others: 3²⁰ paths or so."""
    cells = [[9 if x == f else f % 2 for x in range(20)] for f in range(20)]
    tree = hdsolve.greedy_tree(cells, eps=1).tree
    assert (tree.depth, tree.complete) == (20, True)
    assert len(tree.nodes) < 60
    assert len(tree.outline(unfold=20).splitlines()) == 1 + tree.to_networkx().number_of_edges()


def test_a_tree_that_is_cut_short_is_bounded_certified_and_followed_to_the_end(tmp_path):
    rng, eps = random.Random(1), Fraction(2)
    cells = distinct([[rng.randrange(12) for _ in range(6)] for _ in range(40)])
    whole, problem = hdsolve.greedy_tree(cells, eps=eps).tree, make_problem(cells, "max", None, eps)
    unfolding = Unfolding(Windows(problem), int(whole.nodes[0].query[1:]) - 1, Budget(), most=60)
    part = QueryTree("max", eps, unfolding.nodes)
    assert not part.complete
    assert part.depth >= whole.depth
    assert "chosen when asked" in part.outline()
    bounds = Fraction(1), Fraction(part.depth)
    with (
        certificate_file(tmp_path / "c", problem.table) as proof,
        strategy_claim(proof, Task(problem), "depth", bounds, []),
    ):
        unfolding.prove(proof)
    assert checker.check(tmp_path / "c")[1][0]["upper"] == str(part.depth)
    for row in cells:
        truth = [entry + rng.randint(-2, 2) for entry in row]
        assert play(ask(cells, part), truth).history == play(ask(cells, whole), truth).history


def test_branches_name_their_intervals():
    root = hdsolve.greedy_tree([[0, 5, 0], [1, 0, 5], [5, 0, 1]], eps="1/2", first="x1").tree.nodes[0]
    assert [branch.response for branch in root.branches] == ["[-0.5, 0.5)", "0.5", "(0.5, 1.5]", "otherwise"]


def test_an_answer_far_from_every_row_fits_none():
    walk = ask([[0, 5], [5, 0]], eps=1)
    with pytest.raises(hdsolve.InputError, match=r"no row fits '2\.5'"):
        walk.answer(2.5)
    with pytest.raises(hdsolve.InputError, match="not a number"):
        walk.answer("high")
