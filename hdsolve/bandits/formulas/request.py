"""What the user asks for: the row, a value or a range for each symbol, and the noise."""

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

import sympy
from sympy.polys.fields import FracField

from hdsolve.bandits.formulas.entries import (
    ExpressionTable,
    PolynomialTable,
    over_common_denominator,
    rational_function,
    to_expression,
    to_rational,
)
from hdsolve.bandits.formulas.limits import MAX_SYMBOLS, refuse
from hdsolve.bandits.formulas.points import RationalPoint
from hdsolve.model.errors import InputError
from hdsolve.model.exact import brief
from hdsolve.model.names import listing, locate


class SymbolRange(NamedTuple):
    symbol: sympy.Symbol
    low: Fraction
    high: Fraction


class FormulaRequest:
    """The checked arguments of `allocation_formulas`.

    Attributes:
        values: the symbols of `at`, with their values.
        range: that of `over`, or None.
        multiplier: σ² if its symbols have no value, and else 1. c and γ are proportional to it.
    """

    def __init__(
        self, table: ExpressionTable, row: str | int, at: object, over: object, sigma2: object
    ) -> None:
        self.table = table
        self.row = locate(table.row_names, row, "row")
        self._sigma2 = to_expression("sigma2", sigma2)
        self._places: dict[sympy.Symbol, str] = {}
        for place, expression in zip([*table.places, "sigma2"], [*table.values, self._sigma2], strict=True):
            for symbol in sorted(expression.atoms(sympy.Symbol), key=sympy.default_sort_key):
                self._places.setdefault(symbol, place)
        self.values = self._read_values(at)
        self.range = None if over is None else self._read_range(over)
        known = {*self.values, *(self.range[:1] if self.range else ())}
        self.multiplier = sympy.S.One
        noise_symbols = self._sigma2.atoms(sympy.Symbol)
        if noise_symbols and all(
            self._places[each] == "sigma2" and each not in known for each in noise_symbols
        ):
            self._leave_sigma2_free()
            known |= noise_symbols
        self._require_known(known)

    def polynomials(self) -> PolynomialTable:
        """The table in the symbol of the range, or else in all its symbols."""
        if self.range is None:
            symbols = sorted(self.values.keys() & self._places.keys(), key=sympy.default_sort_key)
            fixed = {}
        else:
            symbols = [self.range.symbol]
            fixed = self.values
        field = _field(symbols or [sympy.Dummy()])
        pairs = zip(self.table.places, self.table.values, strict=True)
        functions = [rational_function(place, value, field, fixed) for place, value in pairs]
        sigma2 = rational_function("sigma2", self._sigma2, field, fixed)
        lowest = (sigma2.numer, sigma2.denom)
        if self.range is None:
            point = self.point(field.symbols)
            for place, function in zip([*self.table.places, "sigma2"], [*functions, sigma2], strict=True):
                if not point.sign(function.denom):
                    raise InputError(f"{place} divides by 0 at the given values; give others")
            if point.sign(sigma2.numer) != point.sign(sigma2.denom):
                raise self._bad_variance()
        elif all(each.is_ground for each in lowest) and sigma2.numer.LC <= 0:
            raise self._bad_variance()
        return over_common_denominator(self.table, functions, sigma2)

    def point(self, symbols: tuple[sympy.Symbol, ...]) -> RationalPoint:
        """A table with no symbol is given one that it does not use, since a ring needs one."""
        return RationalPoint([self.values.get(symbol, Fraction(0)) for symbol in symbols])

    def _bad_variance(self) -> InputError:
        value = self._sigma2.xreplace({symbol: sympy.Rational(each) for symbol, each in self.values.items()})
        return InputError(f"sigma2 is {value!s:.40}; give a variance above 0")

    def _leave_sigma2_free(self) -> None:
        symbols = sorted(self._sigma2.atoms(sympy.Symbol), key=sympy.default_sort_key)
        self.multiplier = rational_function("sigma2", self._sigma2, _field(symbols), {}).as_expr()
        if self.multiplier.is_nonpositive:
            raise self._bad_variance()
        self._sigma2 = sympy.S.One

    def _read_values(self, at: object) -> dict[sympy.Symbol, Fraction]:
        if at is None:
            return {}
        if not isinstance(at, Mapping):
            raise InputError(f"at is {brief(at)}; give a value for each symbol, such as {{eps: '1/32'}}")
        values = {}
        for key, value in at.items():
            symbol = self._symbol("at", key)
            if symbol in values:
                raise InputError(f"at gives {brief(symbol.name)} twice; give it once")
            values[symbol] = to_rational(f"the value of {brief(symbol.name)} in at", value)
        return values

    def _read_range(self, over: object) -> SymbolRange:
        if not isinstance(over, tuple | list | sympy.Tuple) or len(over) != 3:
            raise InputError(f"over is {brief(over)}; give a symbol and two ends, such as (eps, 0, '1/2')")
        symbol = self._symbol("over", over[0])
        name = brief(symbol.name)
        if symbol in self.values:
            raise InputError(f"{name} has both a value in at and a range in over; give it one of them")
        low = to_rational(f"the lower end of {name} in over", over[1])
        high = to_rational(f"the upper end of {name} in over", over[2])
        if low >= high:
            raise InputError(
                f"over runs {name} from {low!s:.40} to {high!s:.40}; give a lower end below the upper"
            )
        return SymbolRange(symbol, low, high)

    def _symbol(self, keyword: str, key: object) -> sympy.Symbol:
        """The symbol itself, or the one of that name."""
        if isinstance(key, sympy.Symbol):
            symbol = key
        else:
            named = [symbol for symbol in self._places if symbol.name == key]
            if len(named) != 1:
                names = listing([symbol.name for symbol in self._places]) or "there is none"
                raise InputError(f"{keyword} names {brief(key)}; give one of the matrix's symbols ({names})")
            (symbol,) = named
        if symbol.is_real is False:
            raise InputError(f"the symbol {brief(symbol.name)} in {keyword} is not real; give a real one")
        return symbol

    def _require_known(self, known: set[sympy.Symbol]) -> None:
        for symbol, place in self._places.items():
            if symbol in known:
                continue
            hint = "give it a value in at, or a range in over"
            if symbol.name in {each.name for each in known}:
                hint = (
                    "the one of that name that you gave has other assumptions, so SymPy takes it for another"
                )
            raise InputError(
                f"{place} holds the symbol {brief(symbol.name)}, which has no value or range; {hint}"
            )


def _field(symbols: list[sympy.Symbol]) -> FracField:
    if len(symbols) > MAX_SYMBOLS:
        refuse(f"there are {len(symbols)} symbols, past the limit of {MAX_SYMBOLS}")
    return FracField(symbols, sympy.ZZ)
