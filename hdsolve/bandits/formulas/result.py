"""The formulas of one row, as data."""

from dataclasses import dataclass

import sympy


@dataclass(frozen=True)
class FormulaPiece:
    """c and γ, arm by arm, wherever all the conditions hold."""

    c: sympy.Expr
    gamma: sympy.Tuple
    conditions: tuple[sympy.Rel, ...]


@dataclass(frozen=True, repr=False)
class FormulaResult:
    """c and γ of a row as SymPy expressions.

    Attributes:
        name, arms: the row's name, and the arms' names.
        c, gamma: rational functions around a point; over an interval, a `Piecewise` for c and one for each arm.
        conditions: relations under which c and γ are right.
        pieces: c and γ side by side: one piece around a point, and over an interval one for each change in either.
        breakpoints: the ends of the pieces strictly inside the interval, ascending.
        fixed: the symbols that were replaced by numbers, as pairs.
        best_arms, competing: names, around a point. None over an interval, where they vary.
    """

    name: str
    arms: tuple[str, ...]
    c: sympy.Expr
    gamma: sympy.Tuple
    conditions: tuple[sympy.Rel, ...]
    pieces: tuple[FormulaPiece, ...]
    breakpoints: tuple[sympy.Expr, ...]
    fixed: tuple[tuple[sympy.Symbol, sympy.Rational], ...]
    best_arms: tuple[str, ...] | None
    competing: tuple[str, ...] | None

    @property
    def condition(self) -> sympy.Basic:
        """All the conditions as one expression."""
        return sympy.And(*self.conditions)
