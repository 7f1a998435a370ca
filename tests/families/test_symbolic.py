"""The CROP paper's families with symbols for parameters, and its linear example."""

import pickle
from fractions import Fraction

import pytest
import sympy

import hdsolve


@pytest.mark.parametrize(
    ("spec", "numbers"),
    [
        ("staircase", {"eps": "1/50", "signal": "1/5"}),
        ("staircase-plus", {"eps": "1/50", "signal": "1/5"}),
        ("cheating-code:5", {"eps": "1/7", "signal": "1/3"}),
        ("appendix-b2", {"eps": "1/9"}),
        ("appendix-d", {"eps": "1/9", "signal": "1/5", "r": "3"}),
        ("end-of-optimism", {"eps": "1/50", "alpha": "3", "margin": "1/2"}),
    ],
)
def test_numbers_put_into_the_matrix_give_the_table(spec, numbers):
    symbols = {name: sympy.Symbol(name) for name in numbers}
    matrix = hdsolve.family(spec, **symbols)
    assert isinstance(matrix, sympy.ImmutableMatrix)
    assert matrix.free_symbols == set(symbols.values())
    filled = pickle.loads(pickle.dumps(matrix)).subs(
        {symbols[name]: sympy.Rational(value) for name, value in numbers.items()}
    )
    table = hdsolve.Table(filled, rows=filled.row_names, queries=filled.query_names)
    assert table == hdsolve.family(spec, **numbers)


def test_what_cannot_be_symbolic_is_refused():
    n = sympy.Symbol("n")
    with pytest.raises(hdsolve.InputError, match="cheating-code's arms"):
        hdsolve.family("cheating-code", arms=n)
    with pytest.raises(hdsolve.InputError, match="past the limit of 100,000 for a matrix with symbols"):
        hdsolve.family("cheating-code", arms=100, eps=n)
    with pytest.raises(hdsolve.InputError, match="cheating-code's signal is '2'"):
        hdsolve.family("cheating-code", arms=4, eps=n, signal=2)


def test_the_linear_example_is_linear():
    table = hdsolve.family("end-of-optimism:eps=1/10,alpha=3,margin=1/2")
    means = [table.row(row) for row in range(3)]
    assert [row[:2] for row in means] == [(1, 0), (1, Fraction(1, 2)), (0, 1)]
    assert all(third == first * Fraction(9, 10) + second * Fraction(3, 10) for first, second, third in means)


def test_the_linear_example_has_the_papers_constant_as_the_margin_vanishes():
    """Section 6: the oracle pays 2α² when 2/ε > 2α². The optimist's arm would cost 2/ε."""
    eps, alpha, margin = sympy.symbols("eps alpha margin", positive=True)
    matrix = hdsolve.family("end-of-optimism", eps=eps, alpha=alpha, margin=margin)
    small = hdsolve.allocation_formulas(matrix, 1, at={eps: "1/100", alpha: 2, margin: "1/10"})
    assert small.c == 2 * alpha**2 / (1 + margin) ** 2
    assert small.conditions[-1] == (alpha**2 * eps < 1)
    large = hdsolve.allocation_formulas(matrix, 1, at={eps: "1/3", alpha: 2, margin: "1/10"})
    assert large.c == 2 / (eps * (1 + margin) ** 2)
