"""What is refused, and how a result is shown."""

import pickle
import subprocess
import sys

import pytest
import sympy

import hdsolve
from hdsolve.bandits.formulas import limits

x, y = sympy.symbols("x y")
MATRIX = sympy.Matrix([[1, 0], [1, 1 + x]])
MANY = sympy.symbols("s:7")


@pytest.mark.parametrize(
    ("matrix", "keywords", "words"),
    [
        (MATRIX, {}, "row 'f2', column 'x2' holds the symbol 'x', which has no value or range"),
        ([[y, x]], {"over": (x, 0, 1)}, "column 'x1' holds the symbol 'y'"),
        (MATRIX, {"at": {x: 1}, "sigma2": x * y}, "sigma2 holds the symbol 'y'"),
        (MATRIX, {"at": {sympy.Symbol("x", positive=True): 1}}, "other assumptions"),
        (MATRIX, {"at": {"z": 1}}, r"at names 'z'; give one of the matrix's symbols \(x\)"),
        (MATRIX, {"at": {x: 1, "x": 2}}, "twice"),
        (MATRIX, {"at": {x: "half"}}, "the value of 'x' in at is 'half'"),
        (MATRIX, {"at": {x: sympy.sqrt(2)}}, "the value of 'x' in at"),
        (MATRIX, {"at": 1}, "at is 1"),
        (MATRIX, {"over": (x, 0)}, "a symbol and two ends"),
        (MATRIX, {"over": (x, 1, 1)}, "a lower end below the upper"),
        (MATRIX, {"over": (x, 0, sympy.oo)}, "the upper end of 'x'"),
        (MATRIX, {"over": (x, 0, 1), "at": {x: 1}}, "both a value"),
        (MATRIX, {"at": {x: 1}, "sigma2": 0}, "sigma2 is 0"),
        (MATRIX, {"over": (x, 0, 1), "sigma2": -1}, "sigma2 is -1"),
        (MATRIX, {"over": (x, -1, 1), "sigma2": x}, "negative in part of the range"),
        ([[1, sympy.sqrt(x)]], {"at": {x: 1}}, r"column 'x2' holds 'sqrt\(x\)', which is not a rational"),
        ([[1, x + sympy.pi]], {"at": {x: 1}}, "holds 'pi'"),
        ([[1, 2**x]], {"at": {x: 1}}, "not a rational function"),
        ([[1, sympy.nan]], {}, "holds 'nan'"),
        ([[1, "x + 1"]], {}, r"column 'x2' is 'x \+ 1'; give a number"),
        ([[1, 1 / x]], {"at": {x: 0}}, "column 'x2' divides by 0"),
        ([[x, 1 / y]], {"at": {y: 0}, "over": (x, 0, 1)}, "column 'x2' divides by 0"),
        ([[1, 2], [1]], {}, "row 'f2' has 1 entries"),
        ([], {}, "with an entry at least"),
        ({"a": [1]}, {}, "give a SymPy matrix"),
        ([[1, (1 + x) ** 10**9]], {"at": {x: 1}}, "past the limit of degree 8"),
        ([[x, y**10**9]], {"at": {y: 2}, "over": (x, 0, 1)}, "past the limit of 100 digits"),
        ([[1, sum(MANY[:6]) ** 5]], {"at": dict.fromkeys(MANY, 1)}, "past the limit of 200 terms"),
        ([[1 / (x + n) for n in range(9)]], {"at": {x: 1}}, "common denominator is past the limit"),
        ([MANY], {"at": dict.fromkeys(MANY, 1)}, "7 symbols"),
        ([[0] * 65], {}, "65 arms"),
        ([[0] * 50] * 2001, {}, "100,050 cells"),
        ([[n] for n in range(2001)], {}, "2,000 different entries"),
        ([[1, 0]] + [[1, 2]] * 501, {}, "501 rows compete"),
    ],
)
def test_refusals_name_the_place(matrix, keywords, words):
    with pytest.raises(hdsolve.InputError, match=words):
        hdsolve.allocation_formulas(matrix, 1, **keywords)


def test_a_row_is_a_name_or_a_position_from_one():
    with pytest.raises(hdsolve.InputError, match="there is no row '0'"):
        hdsolve.allocation_formulas(MATRIX, 0, at={x: 1})
    assert hdsolve.allocation_formulas(MATRIX, "low", at={x: 1}, rows=["low", "high"]).competing == ("high",)


@pytest.mark.parametrize("limit", ["MAX_WORK", "MAX_DEGREE"])
def test_a_formula_that_outgrows_a_limit_is_refused(limit, monkeypatch):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(hdsolve.InputError, match=r"the formula .* past the limit"):
        hdsolve.allocation_formulas(MATRIX, 1, over=(x, 0, 1))


def test_text():
    assert str(hdsolve.allocation_formulas(MATRIX, 1, at={x: 1})).splitlines()[:3] == [
        "f1: c = 2/(1 + x)**2",
        "  γ           x2: 2/(1 + x)**2",
        "  where       x > 0",
    ]
    assert str(hdsolve.allocation_formulas(MATRIX, 1, over=(x, -1, 1))).splitlines()[:6] == [
        "f1, where -1 ≤ x ≤ 1",
        "  -1 ≤ x ≤ 0",
        "    c = 0",
        "    γ   0",
        "  0 < x ≤ 1",
        "    c = 2/(1 + x)**2",
    ]


@pytest.mark.parametrize("how", ["at", "over"])
def test_names_stay_text(how):
    symbol = sympy.Symbol(r"\input{a}$")
    result = hdsolve.allocation_formulas(
        MATRIX.subs(x, symbol),
        1,
        rows=["50% a_b\x1b", "g"],
        queries=["p", "q&r"],
        **{how: {symbol: 1} if how == "at" else (symbol, 0, 1)},
    )
    latex = result.to_latex()
    assert r"c(\text{50}\%\text{ a}\_\text{b}\backslash{}\text{x1b})" in latex
    assert r"\text{q}\&\text{r}\colon \frac{2}" in latex
    assert r"{\backslash{}\text{input}\{\text{a}\}\$}" in latex
    assert (r"\begin{cases}" in latex) == (how == "over")
    assert result._repr_latex_() == f"$${latex}$$"
    assert "\x1b" not in str(result)


def test_greek_symbols_are_set_as_letters():
    symbols = sympy.symbols(r"eps Lambda_1 \alpha")
    result = hdsolve.allocation_formulas([[1, 0], [1, sympy.prod(symbols)]], 1, at=dict.fromkeys(symbols, 2))
    assert r"\frac{2}{\Lambda_{1}^{2} \alpha^{2} \varepsilon^{2}}" in result.to_latex()


def test_a_result_can_be_pickled():
    result = hdsolve.allocation_formulas(MATRIX, 1, over=(x, -1, 1))
    copy = pickle.loads(pickle.dumps(result))
    assert (str(copy), copy.c.subs(x, 1)) == (str(result), sympy.S.Half)


@pytest.mark.thorough
def test_a_family_of_numbers_does_not_import_sympy():
    code = "import sys, hdsolve; hdsolve.family('cheating-code:4'); sys.exit('sympy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
