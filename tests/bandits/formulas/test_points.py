"""Around a point, the formula is the exact solver's answer wherever its conditions hold."""

import random
from itertools import product

import pytest
import sympy
from sympy import Eq, Rational, sqrt

import hdsolve
from hdsolve.bandits.formulas.implication import Inequality, follows
from hdsolve.bandits.formulas.optimum import SignConditions
from hdsolve.bandits.formulas.points import RationalPoint
from hdsolve.bandits.formulas.region import Region
from tests.support.formulas import exact, holds, random_matrix, values

x, y, eps, signal = sympy.symbols("x y eps Lambda")


def same(left, right):
    return sympy.cancel(left - right) == 0


def check_region(matrix, row, result, count=100):
    """At seeded points of the unit square that meet the conditions."""
    rng = random.Random(0)
    tried = 0
    while tried < count:
        point = {
            symbol: Rational(rng.randrange(1, 100), 100) ** power for symbol, power in ((eps, 3), (signal, 1))
        }
        if holds(result.conditions, point):
            assert values(result, point) == exact(matrix, row, point), point
            tried += 1


CHEATING_CODE = [
    ("1/32", 4 / signal**2, {4 * eps <= signal**2, eps > 0}),
    ("1/10", 2 / signal**2 + 1 / (2 * eps), {signal**2 < 4 * eps, 2 * eps <= signal**2}),
    ("1/4", 3 / (2 * eps), {signal**2 < 2 * eps}),
]
STAIRCASE = [
    (2, 2 * (1 - eps - signal) / signal**2),
    (3, 2 * (1 - 2 * eps - signal) / signal**2),
    (4, (1 - eps - 2 * signal) / (2 * signal**2)),
]


@pytest.mark.parametrize(("value", "c", "conditions"), CHEATING_CODE)
def test_the_cheating_code(value, c, conditions):
    matrix = hdsolve.family("cheating-code", arms=4, eps=eps, signal=signal)
    result = hdsolve.allocation_formulas(matrix, "h(1,0)", at={eps: value, signal: "1/2"})
    assert same(result.c, c)
    assert set(result.conditions) - {signal > 0} == conditions
    assert (result.best_arms, result.competing) == (("A1",), ("h(1,2)", "h(1,3)", "h(1,4)"))


@pytest.mark.parametrize(("row", "c"), STAIRCASE)
def test_the_staircase(row, c):
    matrix = hdsolve.family("staircase-plus", eps=eps, signal=signal)
    result = hdsolve.allocation_formulas(matrix, row, at={eps: 0.01, signal: 0.25})
    assert same(result.c, c)
    assert len(result.conditions) == 4


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("spec", "row", "value"),
    [
        *(("cheating-code:4", 1, value) for value, _, _ in CHEATING_CODE),
        *(("staircase-plus", row, "1/100") for row, _ in STAIRCASE),
    ],
)
def test_the_papers_formulas_at_seeded_points(spec, row, value):
    matrix = hdsolve.family(spec, eps=eps, signal=signal)
    height = "1/2" if "code" in spec else "1/4"
    check_region(matrix, row, hdsolve.allocation_formulas(matrix, row, at={eps: value, signal: height}))


@pytest.mark.parametrize(
    "seeds", [range(4), pytest.param(range(4, 20), marks=pytest.mark.thorough)], ids=["few", "many"]
)
def test_random_matrices_on_a_grid_that_is_full_of_ties(seeds):
    grid = [{x: Rational(a, 2), y: Rational(b, 2)} for a, b in product(range(-3, 4), repeat=2)]
    tried = 0
    for seed in seeds:
        matrix = random_matrix(seed, [x, y], degree=1 + seed % 2)
        at = random.Random(seed).choice(grid)
        result = hdsolve.allocation_formulas(matrix, 1, at=at)
        assert holds(result.conditions, at)
        for point in (point for point in grid if holds(result.conditions, point)):
            assert values(result, point) == exact(matrix, 1, point), (seed, point)
            tried += 1
    assert tried > 3 * len(seeds)


def test_a_degenerate_point_gives_an_equality():
    result = hdsolve.allocation_formulas([[x, 0], [y**2, 9]], 1, at={x: 4, y: 2})
    assert set(result.conditions) == {Eq(x, y**2), y > 0, y < 3}
    assert result.c == 2 * y**2 / 81


def test_a_tie_of_two_optima_goes_to_the_side_of_the_smaller():
    matrix = [[1, 0, 0], [1, 2, x]]
    assert hdsolve.allocation_formulas(matrix, 1, at={x: 3}).conditions == (x >= 2,)
    assert hdsolve.allocation_formulas(matrix, 1, at={x: 2}).conditions == (x >= 2,)
    assert hdsolve.allocation_formulas(matrix, 1, at={x: 1}).conditions == (x > -2, x < 2)


def test_a_bound_may_be_irrational():
    result = hdsolve.allocation_formulas([[2, x**2], [2, 3]], 1, at={x: 1})
    assert result.conditions == (x > -sqrt(2), x < sqrt(2))


def test_floats_mean_their_decimals():
    result = hdsolve.allocation_formulas(
        [[0.3, 0], [0.1 * x + 0.2, 1]], 1, at={"x": 1.0}, sigma2=sympy.Float(0.1)
    )
    assert (result.c, result.conditions) == (Rational(3, 50), (Eq(x, 1),))


def test_a_matrix_of_numbers_with_a_free_variance():
    result = hdsolve.allocation_formulas(sympy.Matrix([[1, 0], [1, 2]]), "f1", sigma2=x)
    assert (result.c, result.gamma, result.condition) == (x / 2, (0, x / 2), x > 0)


def test_only_what_follows_is_dropped():
    ring, a, b = sympy.ring([x, y], sympy.ZZ)
    facts = [Inequality(b, True), Inequality(1 - b, True), Inequality(b**2 - 4 * a, False)]
    assert follows(Inequality(1 - 4 * a, True), facts)
    assert not follows(Inequality(1 - 5 * a, True), facts)
    assert not follows(Inequality(b**2 - 4 * a, True), facts)
    # Floats take this one for the first.
    assert not follows(Inequality(10**15 * (1 - 4 * a) - ring.one, True), facts)


def test_minus_a_square_is_not_negative_only_where_it_is_zero():
    ring, a, b = sympy.ring([x, y], sympy.ZZ)
    conditions = SignConditions()
    conditions.require_positive(-((a - b) ** 2), ring.one)
    assert Region(ring, conditions, RationalPoint([1, 1])).relations() == [Eq(x, y)]
