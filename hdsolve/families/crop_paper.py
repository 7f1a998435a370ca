"""The classes of the CROP paper (Jun and Zhang)."""

from fractions import Fraction

import numpy as np

from hdsolve.families.pieces import bits, numbered
from hdsolve.families.registry import Recipe, family, rational, whole
from hdsolve.model.errors import InputError
from hdsolve.model.exact import brief
from hdsolve.model.table import Table

_STAIRCASE = [
    [100, 99, 98, 0, 0],
    [98, 99, 98, 25, 0],
    [97, 97, 98, 25, 25],
    [98, 99, 98, 25, 50],
]


def _written_out(rows: list[list[Fraction | int]]) -> Recipe:
    return Recipe(len(rows), len(rows[0]), lambda: Table(rows, queries=numbered("A", len(rows[0]), 1)))


def _staircase(rows: int) -> Recipe:
    return _written_out([[Fraction(mean, 100) for mean in row] for row in _STAIRCASE[:rows]])


@family("staircase", "")
def staircase() -> Recipe:
    """Figure 2: the staircase H."""
    return _staircase(3)


@family("staircase-plus", "", aliases=("staircase+",))
def staircase_plus() -> Recipe:
    """Figure 2: the staircase H+, with its fourth row."""
    return _staircase(4)


@family(
    "cheating-code",
    "8",
    whole("arms", least=2),
    rational("eps", lambda e: 0 < 2 * e < 1, "above 0 and below 1/2", "1/32"),
    rational("signal", lambda s: 0 <= 2 * s <= 1, "from 0 to 1/2", "1/2"),
)
def cheating_code(arms: int, eps: Fraction, signal: Fraction) -> Recipe:
    """Section 2: nearly equal arms, and poor arms that spell the best one in binary, at height `signal`."""
    width = (arms - 1).bit_length()

    def build() -> Table:
        pairs = [(i, j) for i in range(1, arms + 1) for j in range(arms + 1) if j != i]
        own, raised = (np.array(side) for side in zip(*pairs, strict=True))
        best = np.where(raised, raised, own) - 1
        rows = np.arange(len(pairs))
        codes = np.hstack([np.full((len(pairs), arms), 2, np.uint8), bits(best, width)[:, ::-1]])
        codes[rows, best] = 4
        codes[rows, own - 1] = 3
        values = [Fraction(0), signal, 1 - eps, Fraction(1), 1 + eps]
        return Table._from_codes(
            codes, values, [f"h({i},{j})" for i, j in pairs], numbered("A", arms + width, 1)
        )

    return Recipe(arms * arms, arms + width, build)


@family("appendix-b2", "", rational("eps", lambda e: 0 < 4 * e < 1, "above 0 and below 1/4", "1/100"))
def appendix_b2(eps: Fraction) -> Recipe:
    """Appendix B.2: the class on which CROP falls back on psi."""
    quarter = Fraction(1, 4)
    return _written_out(
        [
            [1, quarter, quarter],
            [3 * quarter, quarter, quarter],
            [0, quarter - 2 * eps, quarter - eps],
            [0, quarter, 0],
        ]
    )


@family(
    "appendix-d",
    "",
    rational("eps", lambda e: e > 0, "above 0", "1/100"),
    rational("signal", lambda s: s > 0, "above 0", "1/4"),
    rational("r", lambda r: r > 1, "above 1", "2"),
)
def appendix_d(eps: Fraction, signal: Fraction, r: Fraction) -> Recipe:
    """Appendix D, Example 1: two equivalent rows whose informative arms conflict."""
    if r * signal >= 1:
        raise InputError(
            f"appendix-d's r × signal is {brief(str(r * signal))}; "
            "keep it below 1, so that A1 is f3's only best arm"
        )
    return _written_out([[1, 1 + eps, 0, 0], [1, 1 - eps, signal, 0], [1, 1 - eps, signal, r * signal]])
