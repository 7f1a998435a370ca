"""The classes of the haystack paper, and each correction that docs/papers.md makes to it.

The corrections to GreedyMAB are in tests/bandits/test_corrections.py.
"""

import math
from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

import hdsolve
from hdsolve import family


def optimum(bound):
    assert bound.status == "optimal"
    return bound.upper


def hd(table, **options):
    return optimum(hdsolve.haystack_dimension(table, workers=1, **options))


def least(table, objective):
    return optimum(hdsolve.optimal_tree(table, objective=objective, workers=1))


def dimensions(table, *names):
    found = hdsolve.dims(table, workers=1).to_json()["dimensions"]
    assert all(found[name]["status"] == "optimal" for name in names)
    return tuple(int(found[name]["upper"]) for name in names)


def rows_of(table):
    return [table.row(at) for at in range(table.shape[0])]


@pytest.mark.parametrize("d", [1, 2, 3, 6])
def test_needles(d):
    """Examples 1 and 5(b). No two queries are shattered, since no row is 1 on both."""
    table = family("needles", n=d)
    assert hd(table) == least(table, "depth") == d
    assert least(table, "randomized") == Fraction(d + 1, 2)
    assert dimensions(table, "xtd", "vc") == (d - 1, min(d - 1, 1))


@pytest.mark.parametrize("n", [1, 2, 3])
def test_example_2(n):
    table = family("example2", n=n)
    assert hd(table) == least(table, "depth") == n + 1
    assert least(table, "randomized") == n + Fraction(1, 2)


@pytest.mark.parametrize("n", [1, 2, 4])
def test_the_printed_witness_of_example_2_lacks_the_row_0(n):
    rows = rows_of(family("example2", n=n))
    printed = [rows[2**i] for i in range(n)]
    assert (hd(printed), hd([rows[0], *printed])) == (n, n + 1)


@pytest.mark.parametrize("d", [1, 2, 4])
def test_a_cube_with_a_common_maximum(d):
    """Examples 3, 5(a) and 6(a)."""
    table = family("example3", d=d)
    assert hd(table) == 1
    assert dimensions(table, "vc", "xtd") == (d, d)


def test_example_4():
    assert hd(family("example4:3,4,2")) == 5


@pytest.mark.parametrize("d", [1, 2])
def test_theorems_2_and_14_need_one_more_query(d):
    table, eps = family("needles", n=d), Fraction(1, 4)
    plain = hd(table), hdsolve.greedy_tree(table).depth
    relaxed = hd(table, eps=eps, side="upper"), hdsolve.greedy_tree(table, eps=eps).depth
    for dimension, depth in (plain, relaxed):
        assert dimension * math.log(d) < depth <= 1 + dimension * math.log(d)


@pytest.mark.parametrize("spec", ["needles:4", "example2:3", "example3:2", "theorem12a:4", "thresholds:6"])
def test_theorems_2_3_and_11_in_their_sharper_forms(spec):
    table = family(spec)
    dimension, rows = hd(table), table.shape[0]
    misses = sum(max(0, 1 - t / dimension) for t in range(1, rows + 1))
    assert dimension / 6 < (dimension + 1) / 2 <= 1 + misses <= least(table, "randomized")
    assert math.ceil(dimension) <= least(table, "depth") <= hdsolve.greedy_tree(table).depth
    assert hdsolve.greedy_tree(table).depth <= 1 + dimension * math.log(rows)


def test_theorem_11_fails_at_dimension_1():
    table = hdsolve.Table([[1, 0]])
    assert hd(table) == 1
    assert hdsolve.simulate(table, ["greedy-mab"], horizon=100, runs=2, workers=1)["greedy-mab"].regret == 0


@pytest.mark.parametrize("n", [1, 2, 3, 4, 5])
def test_theorem_12_has_dimension_3_not_2(n):
    assert hd(family("theorem12a", n=n)) == hd(family("theorem12b", n=n, eps="1/10")) == min(n, 3)


def test_theorem_12a():
    table = family("theorem12a:5")
    assert least(table, "depth") == 4
    assert least(table, "average") == least(table, "randomized") == Fraction(14, 5)


def test_theorem_12b_needs_eps_below_a_half():
    """At 1/2 the halving queries are maxima themselves, and the needles no longer matter."""
    at_a_half = {Fraction(1, 3): Fraction(1, 2), Fraction(2, 3): 1}
    rows = [[at_a_half.get(entry, entry) for entry in row] for row in rows_of(family("theorem12a:2"))]
    assert rows[0].count(max(rows[0])) > 1
    with pytest.raises(hdsolve.InputError, match="below 1/2"):
        family("theorem12b:2,1/2")


def test_the_printed_grid_of_theorem_16_is_no_cover():
    def distance(grid):
        """From the hyperplane w = −1, at the queries −1, 0 and 1."""
        rows = rows_of(family("theorem16", n=1, eps="1/2", grid=grid))
        return min(max(abs(a - b) for a, b in zip(row, (1, 0, -1), strict=True)) for row in rows)

    assert (distance("printed"), distance("signed")) == (1, 0)


@pytest.mark.thorough
def test_theorem_16_fails_on_the_signed_grid():
    """n = 3 and ε = 1. The last query tells all rows of the grid apart; no query can, within ε."""
    queries = [*product([-1, 0, 1], repeat=3), (1, Fraction(1, 7), Fraction(1, 49))]

    def hyperplanes(weights):
        rows = [[Fraction(w, 3) for w in row] for row in product(weights, repeat=3)]
        return [[sum(a * b for a, b in zip(w, x, strict=True)) for x in queries] for w in rows]

    assert hd(hyperplanes([-1, 1]), eps=1, side="upper") == 8
    assert hd(hyperplanes(range(-3, 4)), eps=1, side="lower") == 2


@pytest.mark.parametrize("n", [1, 2])
def test_theorem_16_with_queries_in_the_l1_ball(n):
    assert hd(family("theorem16", n=n, eps=1, queries="l1"), eps=1, side="upper") == 2 * n


@pytest.mark.parametrize(("inverse", "lower", "upper"), [(4, 1, 5), (8, 1, 8), (11, 1, 9), (12, 2, 10)])
def test_theorem_17(inverse, lower, upper):
    eps = Fraction(1, inverse)
    table = family("theorem17", eps=eps)
    assert (hd(table, eps=eps, side="lower"), hd(table, eps=eps, side="upper")) == (lower, upper)


def test_doubles_lose_theorem_17_from_row_6():
    first_entries = [row[0] for row in rows_of(family("theorem17:1/7"))[4:]]
    assert len(set(first_entries)) == 4
    assert [float(entry) == 1 / 8 for entry in first_entries] == [False, True, True, True]


def test_section_12():
    assert hd(family("section12:4")) == 7


@pytest.mark.parametrize(("n", "modulus", "roots"), [(4, 6, 5), (6, 35, 6)])
def test_one_more_query_does_not_finish_section_12(n, modulus, roots):
    """The rows that spell this modulus and the square 1 agree on all 2n bits, and have different maxima."""
    spelled = tuple(number >> bit & 1 for number in (modulus, 1) for bit in range(n))
    assert Counter(row[: 2 * n] for row in rows_of(family("section12", n=n)))[spelled] == roots
