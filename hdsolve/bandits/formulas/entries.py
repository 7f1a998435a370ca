"""A matrix of SymPy expressions as polynomials with whole coefficients over one denominator."""

import math
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import sympy
from sympy.polys.fields import FracElement, FracField
from sympy.polys.rings import PolyElement, PolyRing

from hdsolve.bandits.formulas.limits import (
    MAX_ARMS,
    MAX_DIFFERENT_ENTRIES,
    MAX_ENTRY_DEGREE,
    MAX_ENTRY_DIGITS,
    MAX_TERMS,
    degree,
    refuse,
)
from hdsolve.families.pieces import MAX_SYMBOLIC_CELLS
from hdsolve.model.errors import InputError
from hdsolve.model.exact import brief, to_number
from hdsolve.model.names import distinct_names


class ExpressionTable(NamedTuple):
    """Entry (f, a) is `values[codes[f][a]]`, and `places` says where each value first stands."""

    codes: list[list[int]]
    values: list[sympy.Expr]
    places: list[str]
    row_names: tuple[str, ...]
    arms: tuple[str, ...]


class PolynomialTable(NamedTuple):
    """Entry (f, a) is `numerators[codes[f][a]] / denominator`. The noise has the variance σ²."""

    ring: PolyRing
    codes: list[list[int]]
    numerators: list[PolyElement]
    denominator: PolyElement
    sigma2: FracElement


def read_matrix(
    matrix: Any, rows: Iterable[object] | None, queries: Iterable[object] | None
) -> ExpressionTable:
    """A SymPy matrix, an array or a list of rows. A family's matrix brings its own names."""
    cells = _rows_of(matrix)
    if len(cells[0]) > MAX_ARMS:
        raise InputError(f"the matrix has {len(cells[0]):,} arms, past the limit of {MAX_ARMS}; take fewer")
    row_names = distinct_names(getattr(matrix, "row_names", None) if rows is None else rows, len(cells), "f")
    arms = distinct_names(
        getattr(matrix, "query_names", None) if queries is None else queries, len(cells[0]), "x"
    )
    table = ExpressionTable(codes=[], values=[], places=[], row_names=row_names, arms=arms)
    code_of: dict[object, int] = {}
    for name, row in zip(row_names, cells, strict=True):
        if len(row) != len(arms):
            raise InputError(f"row {brief(name)} has {len(row)} entries, and the first has {len(arms)}")
        table.codes.append([])
        for arm, cell in zip(arms, row, strict=True):
            key = cell if isinstance(cell, sympy.Expr) else repr(cell)
            if key not in code_of:
                if len(code_of) == MAX_DIFFERENT_ENTRIES:
                    refuse(f"the matrix is past the limit of {MAX_DIFFERENT_ENTRIES:,} different entries")
                place = f"row {brief(name)}, column {brief(arm)}"
                code_of[key] = len(table.values)
                table.values.append(to_expression(place, cell))
                table.places.append(place)
            table.codes[-1].append(code_of[key])
    return table


def _rows_of(matrix: Any) -> Sequence[Sequence[object]]:
    if hasattr(matrix, "shape") and hasattr(matrix, "tolist"):
        _require_cells(math.prod(matrix.shape))
        matrix = matrix.tolist()
    is_nested = isinstance(matrix, list | tuple) and all(isinstance(row, list | tuple) for row in matrix)
    if not (is_nested and matrix and matrix[0]):
        raise InputError(
            f"the matrix is {brief(matrix)}; give a SymPy matrix or a list of rows, with an entry at least"
        )
    _require_cells(sum(map(len, matrix)))
    return list(matrix)


def _require_cells(count: int) -> None:
    if count > MAX_SYMBOLIC_CELLS:
        raise InputError(
            f"the matrix has {count:,} cells, past the limit of {MAX_SYMBOLIC_CELLS:,}; take a smaller class"
        )


def to_expression(place: str, given: object) -> sympy.Expr:
    """An expression as it is, or a number. Text is never parsed as an expression, since SymPy would run it."""
    if isinstance(given, sympy.Expr) and given.is_commutative:
        return given
    return sympy.Rational(to_number(place, given))


def to_rational(place: str, given: object) -> Fraction:
    """A number. SymPy's floats, like Python's, mean their shortest decimal spelling."""
    if isinstance(given, sympy.Float):
        double = float(given)
        is_double = math.isfinite(double) and given == sympy.Float(double)
        given = double if is_double else str(given)
    return to_number(place, given)


def rational_function(
    place: str, expression: sympy.Expr, field: FracField, fixed: Mapping[sympy.Symbol, Fraction]
) -> FracElement:
    """The expression in lowest terms. Each step is held to the limits, so nothing huge is ever expanded."""
    generators = dict(zip(field.symbols, field.gens, strict=True))

    def convert(part: sympy.Expr) -> FracElement:
        if part in generators:
            return generators[part]
        if part in fixed or part.is_Rational or part.is_Float:
            number = fixed[part] if part in fixed else to_rational(place, part)
            return checked(field(number.numerator) / number.denominator)
        if part.is_Add:
            total = field.zero
            for term in part.args:
                total = checked(total + convert(term))
            return total
        if part.is_Mul:
            return product(map(convert, part.args))
        if part.is_Pow and part.exp.is_number and part.exp.is_finite and (part.exp % 1).is_zero:
            return power(convert(part.base), int(part.exp))
        raise InputError(
            f"{place} holds {brief(str(part))}, which is not a rational function of the symbols; "
            "use rational numbers, +, −, ×, ÷ and whole powers, and give anything else a symbol of its own"
        )

    def power(base: FracElement, exponent: int) -> FracElement:
        if exponent < 0 and not base:
            raise InputError(f"{place} divides by 0 at the given values; give others")
        if base in (0, 1, -1):
            return base ** (2 - exponent % 2)
        # Any other base soon passes a limit, however large the exponent.
        return product(base if exponent > 0 else 1 / base for _ in range(abs(exponent)))

    def product(factors: Iterable[FracElement]) -> FracElement:
        total = field.one
        for factor in factors:
            total = checked(total * factor)
        return total

    def checked(function: FracElement) -> FracElement:
        _require_small(place, function.numer)
        _require_small(place, function.denom)
        return function

    return convert(expression)


def over_common_denominator(
    table: ExpressionTable, functions: Sequence[FracElement], sigma2: FracElement
) -> PolynomialTable:
    """`functions` are the table's values."""
    ring = sigma2.field.ring
    denominator = ring.one
    for each in dict.fromkeys(function.denom for function in functions):
        denominator = denominator * each.cofactors(denominator)[1]
        _require_small("the table's common denominator", denominator)
    numerators = [function.numer * denominator.exquo(function.denom) for function in functions]
    for place, numerator in zip(table.places, numerators, strict=True):
        _require_small(f"{place}, over the table's common denominator,", numerator)
    return PolynomialTable(ring, table.codes, numerators, denominator, sigma2)


def _require_small(place: str, polynomial: PolyElement) -> None:
    if degree(polynomial) > MAX_ENTRY_DEGREE:
        refuse(f"{place} is past the limit of degree {MAX_ENTRY_DEGREE}")
    if len(polynomial) > MAX_TERMS:
        refuse(f"{place} is past the limit of {MAX_TERMS} terms")
    if polynomial.max_norm() >= 10**MAX_ENTRY_DIGITS:
        raise InputError(f"{place} is past the limit of {MAX_ENTRY_DIGITS} digits; round the numbers")
