"""The formulas of a row as LaTeX, for amsmath and for notebooks."""

import re
from collections.abc import Sequence

import sympy
from sympy.printing.latex import LatexPrinter

from hdsolve.bandits.formulas.result import FormulaPiece, FormulaResult
from hdsolve.views.text.formulas import TERM_ORDER, spelled_conditions
from hdsolve.views.text.terminal import printable

_SIGNS = {"==": "=", "!=": r"\neq", "<": "<", "<=": r"\leq", ">": ">", ">=": r"\geq"}
# MathJax takes no escapes within \text, so these characters are set between texts, in mathematics mode.
_SPECIAL = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    **{character: f"{{{character}}}" for character in "<>|"},
    "\\": r"\backslash{}",
    "^": r"\hat{\ }",
    "~": r"{\sim}",
}
_PLAIN_SYMBOL = re.compile(r"[^\W_]+(_[^\W_]+)*")


def formulas_latex(result: FormulaResult) -> str:
    row = _name(result.name)
    lines = []
    if result.best_arms is None:
        lines.append(f"c({row}) &= {_cases([(_spell(each.c), each) for each in result.pieces])}")
        lines.append(
            rf"\gamma({row}) &= {_cases([(_pulls(each, result.arms), each) for each in result.pieces])}"
        )
    else:
        lines.append(f"c({row}) &= {_spell(result.c)}")
        lines.append(rf"\gamma({row}) &= {_pulls(result.pieces[0], result.arms)}")
    fixed = [sympy.Eq(symbol, value, evaluate=False) for symbol, value in result.fixed]
    if conditions := _conditions([*result.conditions, *fixed]):
        lines.append(rf"&\text{{where }} {conditions}")
    return "\n".join([r"\begin{aligned}", " \\\\\n".join(lines), r"\end{aligned}"])


class _EscapingPrinter(LatexPrinter):  # type: ignore[misc]
    """SymPy copies a symbol's name into LaTeX as it stands."""

    def _print_Symbol(self, symbol: sympy.Symbol, style: str = "plain") -> str:
        name = symbol.name
        if name == "eps":
            return r"\varepsilon"
        letter = name.removeprefix("\\")
        if letter != name and letter.isalpha() and sympy.latex(sympy.Symbol(letter)) == name:
            return str(name)
        if _PLAIN_SYMBOL.fullmatch(name):
            return str(super()._print_Symbol(symbol, style))
        return f"{{{_name(name)}}}"


def _spell(expression: sympy.Expr) -> str:
    return str(_EscapingPrinter({"order": TERM_ORDER}).doprint(expression))


def _name(name: str) -> str:
    parts = re.split(f"([{re.escape(''.join(_SPECIAL))}])", printable(name))
    return "".join(_SPECIAL.get(part, rf"\text{{{part}}}") for part in parts if part)


def _conditions(conditions: Sequence[sympy.Rel]) -> str:
    return r",\quad ".join(spelled_conditions(conditions, _spell, _SIGNS))


def _cases(branches: Sequence[tuple[str, FormulaPiece]]) -> str:
    lines = [rf"{value} & \text{{if }} {_conditions(piece.conditions)}" for value, piece in branches]
    return "\n".join([r"\begin{cases}", " \\\\\n".join(lines), r"\end{cases}"])


def _pulls(piece: FormulaPiece, arms: Sequence[str]) -> str:
    pairs = zip(arms, piece.gamma, strict=True)
    listed = [rf"{_name(arm)}\colon {_spell(pulls)}" for arm, pulls in pairs if pulls != 0]
    return r"\left(" + r",\ ".join(listed) + r"\right)" if listed else "0"
