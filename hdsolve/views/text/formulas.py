"""The formulas of a row as text."""

from collections.abc import Callable, Mapping, Sequence

import sympy

from hdsolve.bandits.formulas.result import FormulaPiece, FormulaResult
from hdsolve.model.names import some
from hdsolve.views.text.terminal import printable

# Low powers first, as in 1 − x.
TERM_ORDER = "rev-grlex"
_SIGNS = {"==": "=", "!=": "≠", "<": "<", "<=": "≤", ">": ">", ">=": "≥"}


def formulas_text(result: FormulaResult) -> str:
    lines = []
    if result.best_arms is None:
        fixed = [f"{symbol} = {value}" for symbol, value in result.fixed]
        lines.append(f"{result.name}, where {', '.join([_conditions(result.conditions), *fixed])}")
        for piece in result.pieces:
            lines.append(f"  {_conditions(piece.conditions)}")
            lines.append(f"    c = {_formula(piece.c)}")
            lines.append(f"    γ   {_pulls(piece, result.arms)}")
    else:
        lines.append(f"{result.name}: c = {_formula(result.c)}")
        lines.append(f"  γ           {_pulls(result.pieces[0], result.arms)}")
        lines.append(f"  where       {_conditions(result.conditions) or 'always'}")
        lines.append(f"  best arm    {some(result.best_arms, 8)}")
        lines.append(f"  competing   {some(result.competing or ['none'], 8)}")
    lines += ["", "Arms that are not listed get 0."]
    return "\n".join(map(printable, lines))


def spelled_conditions(
    conditions: Sequence[sympy.Rel], spell: Callable[[sympy.Expr], str], signs: Mapping[str, str]
) -> list[str]:
    """One text a condition, except that a lower and an upper bound in a row become `0 < x ≤ 1`."""
    texts: list[str] = []
    previous = None
    for condition in conditions:
        ending = f"{spell(condition.lhs)} {signs[condition.rel_op]} {spell(condition.rhs)}"
        is_upper = condition.rel_op in ("<", "<=")
        if (
            previous is not None
            and is_upper
            and previous.rel_op in (">", ">=")
            and previous.lhs == condition.lhs
        ):
            texts[-1] = f"{spell(previous.rhs)} {signs[previous.reversed.rel_op]} {ending}"
        else:
            texts.append(ending)
        previous = condition
    return texts


def _conditions(conditions: Sequence[sympy.Rel]) -> str:
    return ", ".join(spelled_conditions(conditions, _spell, _SIGNS))


def _spell(expression: sympy.Expr) -> str:
    if expression.is_number and not expression.is_Rational:
        return f"{expression} ({expression.evalf(6)})"
    return _formula(expression)


def _formula(expression: sympy.Expr) -> str:
    return str(sympy.sstr(expression, order=TERM_ORDER))


def _pulls(piece: FormulaPiece, arms: Sequence[str]) -> str:
    pairs = zip(arms, piece.gamma, strict=True)
    return ", ".join(f"{arm}: {_formula(pulls)}" for arm, pulls in pairs if pulls != 0) or "0"
