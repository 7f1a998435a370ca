"""The formulas of a row around a point, or over an interval."""

from collections.abc import Sequence
from typing import cast

import sympy

from hdsolve.bandits.formulas.expressions import factored, membership, value_at
from hdsolve.bandits.formulas.limits import WorkMeter
from hdsolve.bandits.formulas.optimum import SymbolicOptimum, solve_at
from hdsolve.bandits.formulas.region import Region
from hdsolve.bandits.formulas.request import FormulaRequest, SymbolRange
from hdsolve.bandits.formulas.result import FormulaPiece, FormulaResult
from hdsolve.bandits.formulas.sweep import Stretch, merged, sweep


def solve_formulas(request: FormulaRequest) -> FormulaResult:
    if request.range is None:
        return _around_point(request)
    return _over_range(request, request.range)


def _around_point(request: FormulaRequest) -> FormulaResult:
    table = request.polynomials()
    point = request.point(table.ring.symbols)
    # The request has refused a pole, and a variance of 0.
    optimum = cast("SymbolicOptimum", solve_at(table, request.row, point, WorkMeter()))
    region = Region(table.ring, optimum.conditions, point)
    c, *gamma = (factored(region.simplified(each), request.multiplier) for each in optimum.functions)
    piece = FormulaPiece(c, sympy.Tuple(*gamma), (*region.relations(), *_noise_conditions(request)))
    names = request.table.row_names
    arms = request.table.arms
    return FormulaResult(
        name=names[request.row],
        arms=arms,
        c=piece.c,
        gamma=piece.gamma,
        conditions=piece.conditions,
        pieces=(piece,),
        breakpoints=(),
        fixed=(),
        best_arms=tuple(arms[arm] for arm in optimum.best_arms),
        competing=tuple(names[row] for row in optimum.competing),
    )


def _over_range(request: FormulaRequest, span: SymbolRange) -> FormulaResult:
    stretches = sweep(request.polynomials(), request.row, span.low, span.high)
    count = 1 + len(request.table.arms)
    c, *gamma = (_piecewise(merged(stretches, slice(at, at + 1)), span, request) for at in range(count))
    whole = merged(stretches, slice(None))
    pieces = []
    for stretch in whole:
        cost, *pulls = _expressions(stretch, request)
        pieces.append(FormulaPiece(cost, sympy.Tuple(*pulls), membership(span.symbol, stretch)))
    ends = list(dict.fromkeys(end for stretch in whole for end in (stretch.low, stretch.high)))
    held = {each.low for each in whole if each.has_low} | {each.high for each in whole if each.has_high}
    hull = whole[0]._replace(high=whole[-1].high, has_high=whole[-1].has_high)
    poles = [sympy.Ne(span.symbol, end.expression, evaluate=False) for end in ends[1:-1] if end not in held]
    return FormulaResult(
        name=request.table.row_names[request.row],
        arms=request.table.arms,
        c=c,
        gamma=sympy.Tuple(*gamma),
        conditions=(*membership(span.symbol, hull), *poles, *_noise_conditions(request)),
        pieces=tuple(pieces),
        breakpoints=tuple(end.expression for end in ends[1:-1]),
        fixed=tuple((symbol, sympy.Rational(value)) for symbol, value in request.values.items()),
        best_arms=None,
        competing=None,
    )


def _noise_conditions(request: FormulaRequest) -> list[sympy.Rel]:
    if request.multiplier.is_positive:
        return []
    return [sympy.Gt(request.multiplier, 0, evaluate=False)]


def _expressions(stretch: Stretch, request: FormulaRequest) -> list[sympy.Expr]:
    if stretch.low == stretch.high:
        return [value_at(function, stretch.low) * request.multiplier for function in stretch.functions]
    return [factored(function, request.multiplier) for function in stretch.functions]


def _piecewise(stretches: Sequence[Stretch], span: SymbolRange, request: FormulaRequest) -> sympy.Piecewise:
    """Of stretches of one function. Each condition names both its ends, so the order does not matter."""
    branches = []
    for stretch in stretches:
        (expression,) = _expressions(stretch, request)
        branches.append((expression, sympy.And(*membership(span.symbol, stretch))))
    return sympy.Piecewise(*branches, evaluate=False)
