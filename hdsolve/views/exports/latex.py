"""Allocations and comparisons as LaTeX tables that need no package."""

from collections.abc import Sequence
from fractions import Fraction

from hdsolve.bandits.allocation.programs import PROGRAMS
from hdsolve.bandits.allocation.result import RowAllocation, ratio
from hdsolve.views.text.terminal import decimal, printable

# Braces keep a leading `[` or `*` from being read as an argument of the `\\` before it.
_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "#$%&_{}"},
        **{character: f"{{{character}}}" for character in "[]*-`'"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "⁻": "$^-$",
    }
)


def latex_table(rows: Sequence[RowAllocation], arms: Sequence[str]) -> str:
    """A `tabular` with one line for each of a row's vectors."""
    lines = [
        rf"\begin{{tabular}}{{lrl{'r' * len(arms)}}}",
        _line(["$f$", "$c(f)$", "", *map(latex_text, arms)]),
    ]
    for row in rows:
        lines.append(r"\hline")
        for program in PROGRAMS:
            if (vector := getattr(row, program)) is not None:
                spell = _near if program == "gamma" and row.noise != "gaussian" else _number
                head = [latex_text(row.name), spell(row.c)] if program == "gamma" else ["", ""]
                lines.append(_line([*head, f"$\\{program}$", *map(spell, vector)]))
    return "\n".join([*lines, r"\end{tabular}"])


def latex_text_table(rows: Sequence[Sequence[str]]) -> str:
    """A `tabular` of texts, whose first row is the header."""
    header, *body = (_line(list(map(latex_text, row))) for row in rows)
    return "\n".join(
        [rf"\begin{{tabular}}{{{'l' * len(rows[0])}}}", header, r"\hline", *body, r"\end{tabular}"]
    )


def _line(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def latex_text(name: str) -> str:
    return printable(name).translate(_ESCAPES)


def _number(value: Fraction) -> str:
    top, _, bottom = ratio(value).partition("/")
    return rf"$\frac{{{top}}}{{{bottom}}}$" if bottom else f"${top}$"


def _near(value: Fraction) -> str:
    digits, _, power = decimal(value).lower().partition("e")
    factor = rf" \times 10^{{{int(power)}}}" if power else ""
    return rf"$\approx {digits}{factor}$" if value else "$0$"
