"""Over an interval, the piecewise formula is the exact solver's answer at every point, breakpoints included."""

import pytest
import sympy
from sympy import Eq, Rational, sqrt

import hdsolve
from tests.support.formulas import branch, check_range, exact, random_matrix

x, eps, signal = sympy.symbols("x eps Lambda")
HALF = Rational(1, 2)
QUARTER = Rational(1, 4)


def branches(piecewise):
    return [sympy.cancel(value) for value, _ in piecewise.args]


def cancelled(*expressions):
    return list(map(sympy.cancel, expressions))


def test_the_cheating_code_has_three_pieces_and_no_regret_where_all_arms_tie():
    matrix = hdsolve.family("cheating-code", arms=4, eps=eps, signal=HALF)
    result = hdsolve.allocation_formulas(matrix, "h(1,0)", over=(eps, 0, "1/2"))
    assert isinstance(result.c, sympy.Piecewise)
    assert branches(result.c) == cancelled(0, 16, 8 + 1 / (2 * eps), 3 / (2 * eps))
    assert result.breakpoints == (Rational(1, 16), Rational(1, 8))
    assert [result.c.subs(eps, value) for value in (0, Rational(1, 32), HALF)] == [0, 16, 3]
    assert result.gamma.subs(eps, Rational(1, 32)) == (0, 0, 0, 0, 8, 8)
    assert result.c.subs(eps, 1) is sympy.nan


def test_the_staircase_changes_its_informative_arm_at_an_irrational_step():
    matrix = hdsolve.family("staircase-plus", eps=eps)
    result = check_range(matrix, 2, eps, 0, QUARTER, count=10)
    assert branches(result.c) == cancelled(0, 24 - 32 * eps, 1 / (2 * eps))
    assert result.breakpoints == (Rational(3, 8) - sqrt(2) / 4,)


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("spec", "row"),
    [
        ("cheating-code:4", 1),
        ("cheating-code:8", 1),
        *(("staircase-plus", row) for row in (2, 3, 4)),
        ("end-of-optimism", 1),
    ],
)
def test_the_papers_families_over_eps(spec, row):
    assert len(check_range(hdsolve.family(spec, eps=eps), row, eps, 0, HALF).pieces) > 1


@pytest.mark.thorough
@pytest.mark.parametrize(("spec", "row"), [("cheating-code:4", 1), ("staircase-plus", 3)])
def test_the_papers_families_over_the_signal(spec, row):
    matrix = hdsolve.family(spec, eps=eps, signal=signal)
    assert check_range(matrix, row, signal, 0, 1, {eps: Rational(1, 32)}).breakpoints


@pytest.mark.parametrize(
    "seeds", [range(4), pytest.param(range(4, 12), marks=pytest.mark.thorough)], ids=["few", "many"]
)
def test_random_matrices(seeds):
    pieces = 0
    for seed in seeds:
        matrix = random_matrix(seed, [x], degree=1 + seed % 3, poles=seed % 4 == 0)
        pieces += len(check_range(matrix, 1, x, -3, 3, count=5).pieces)
    assert pieces > 2 * len(seeds)


@pytest.mark.thorough
def test_irrational_breakpoints_are_right_themselves():
    """With t = x³ + x + 1/7, each rational breakpoint in t, where the exact solver can go, is irrational in x."""
    t = sympy.Symbol("t")
    curve = x**3 + x + Rational(1, 7)
    tried = 0
    for seed in range(5):
        matrix = random_matrix(seed, [t])
        plain = hdsolve.allocation_formulas(matrix, 1, over=(t, -3, 3))
        bent = hdsolve.allocation_formulas(matrix.subs(t, curve), 1, over=(x, -2, 2))
        for value in (each for each in plain.breakpoints if each.is_Rational):
            (root,) = [
                each for each in bent.breakpoints if abs(curve.subs(x, each.evalf(30)) - value) < 1e-20
            ]
            for piecewise, wanted in zip((bent.c, *bent.gamma), exact(matrix, 1, {t: value}), strict=True):
                assert abs(branch(piecewise, {x: root}).evalf(30) - wanted) < 1e-20
            tried += 1
    assert tried >= 5


def test_a_row_that_competes_at_single_points_makes_them_pieces():
    result = hdsolve.allocation_formulas([[2, 0], [x**2, 3 + x]], 1, over=(x, 0, 2))
    before, alone, after = result.pieces
    assert (before.c, after.c) == (0, 0)
    assert alone.conditions == (Eq(x, sqrt(2)),)
    assert alone.c == sympy.expand(sympy.radsimp(4 / (3 + sqrt(2)) ** 2))
    assert result.c.subs(x, sqrt(2)) == alone.c


def test_a_change_that_leaves_the_formula_alone_is_no_breakpoint():
    """The last row starts to compete at 0, and is far enough to be covered anyway."""
    result = check_range([[2, 1, 0], [2, 3, 0], [2, -9, 2 + x]], 1, x, -HALF, HALF, count=5)
    assert result.breakpoints == ()
    assert result.c.args == ((HALF, (x >= -HALF) & (x <= HALF)),)


def test_each_arm_keeps_only_its_own_breakpoints():
    """The last row competes from 1 on, and only the last arm tells it from the first."""
    result = check_range([[1, 0, 0], [1, 2, 0], [1, 0, x]], 1, x, 0, 2, count=3)
    assert result.breakpoints == (1,)
    assert [len(each.args) for each in (result.c, *result.gamma)] == [2, 1, 1, 2]


def test_a_pole_has_no_value_and_splits_equal_formulas():
    result = check_range([[1, 0], [1, 2], [0, 1 / (x * (x - 1))]], 1, x, 0, 2, count=3)
    assert branches(result.c) == [HALF, HALF]
    assert result.conditions == (x > 0, x <= 2, sympy.Ne(x, 1))
    assert result.c.subs(x, 1) is sympy.nan


def test_the_variance_may_be_free_or_fixed_or_the_symbol_of_the_range():
    matrix = [[1, 0], [1, 1 + x]]
    sigma = sympy.Symbol("sigma", positive=True)
    free = hdsolve.allocation_formulas(matrix, 1, over=(x, 0, 1), sigma2=sigma**2)
    assert free.c.subs(x, 1) == sigma**2 / 2
    fixed = hdsolve.allocation_formulas(matrix, 1, over=(x, 0, 1), at={sigma: 3}, sigma2=sigma**2)
    assert fixed.c.subs(x, 1) == Rational(9, 2)
    swept = hdsolve.allocation_formulas(matrix, 1, over=(x, 0, 1), sigma2=x)
    assert branches(swept.c) == cancelled(2 * x / (1 + x) ** 2)
    assert swept.conditions == (x > 0, x <= 1)
