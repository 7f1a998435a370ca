"""The classes of the CROP paper (Jun and Zhang). Each is defined once, for numbers and for symbols."""

from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np

from hdsolve.families.pieces import CodedEntries, bits, numbered
from hdsolve.families.registry import Recipe, family, has_symbols, symbolic, whole
from hdsolve.model.errors import InputError
from hdsolve.model.exact import brief

# A rational, or a SymPy expression.
Scalar: TypeAlias = Fraction | Any

# Within these ranges the rows of the staircase keep their best arms.
_STAIRCASE = (
    symbolic("eps", lambda e: 0 < 4 * e < 1, "above 0 and below 1/4", "1/100"),
    symbolic("signal", lambda s: 0 <= 8 * s <= 3, "from 0 to 3/8", "1/4"),
)


def _written_out(rows: list[list[Scalar | int]]) -> Recipe:
    height = len(rows)
    width = len(rows[0])
    entries = CodedEntries(
        codes=np.arange(height * width).reshape(height, width),
        values=[mean for row in rows for mean in row],
        rows=numbered("f", height, 1),
        queries=numbered("A", width, 1),
    )
    return Recipe(height, width, lambda: entries)


def _staircase(eps: Scalar, signal: Scalar) -> list[list[Scalar | int]]:
    return [
        [1, 1 - eps, 1 - 2 * eps, 0, 0],
        [1 - 2 * eps, 1 - eps, 1 - 2 * eps, signal, 0],
        [1 - 3 * eps, 1 - 3 * eps, 1 - 2 * eps, signal, signal],
        [1 - 2 * eps, 1 - eps, 1 - 2 * eps, signal, 2 * signal],
    ]


@family("staircase", "", *_STAIRCASE)
def staircase(eps: Scalar, signal: Scalar) -> Recipe:
    """Figure 2: the staircase H."""
    return _written_out(_staircase(eps, signal)[:3])


@family("staircase-plus", "", *_STAIRCASE, aliases=("staircase+",))
def staircase_plus(eps: Scalar, signal: Scalar) -> Recipe:
    """Figure 2: the staircase H+, with its fourth row."""
    return _written_out(_staircase(eps, signal))


@family(
    "cheating-code",
    "8",
    whole("arms", least=2),
    symbolic("eps", lambda e: 0 < 2 * e < 1, "above 0 and below 1/2", "1/32"),
    symbolic("signal", lambda s: 0 <= 2 * s <= 1, "from 0 to 1/2", "1/2"),
)
def cheating_code(arms: int, eps: Scalar, signal: Scalar) -> Recipe:
    """Section 2: nearly equal arms, and poor arms that spell the best one in binary, at height `signal`."""
    width = (arms - 1).bit_length()

    def build() -> CodedEntries:
        pairs = [(i, j) for i in range(1, arms + 1) for j in range(arms + 1) if j != i]
        own, raised = (np.array(side) for side in zip(*pairs, strict=True))
        best = np.where(raised, raised, own) - 1
        rows = np.arange(len(pairs))
        codes = np.hstack([np.full((len(pairs), arms), 2, np.uint8), bits(best, width)[:, ::-1]])
        codes[rows, best] = 4
        codes[rows, own - 1] = 3
        values = [Fraction(0), signal, 1 - eps, Fraction(1), 1 + eps]
        return CodedEntries(codes, values, [f"h({i},{j})" for i, j in pairs], numbered("A", arms + width, 1))

    return Recipe(arms * arms, arms + width, build)


@family("appendix-b2", "", symbolic("eps", lambda e: 0 < 4 * e < 1, "above 0 and below 1/4", "1/100"))
def appendix_b2(eps: Scalar) -> Recipe:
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
    symbolic("eps", lambda e: e > 0, "above 0", "1/100"),
    symbolic("signal", lambda s: s > 0, "above 0", "1/4"),
    symbolic("r", lambda r: r > 1, "above 1", "2"),
)
def appendix_d(eps: Scalar, signal: Scalar, r: Scalar) -> Recipe:
    """Appendix D, Example 1: two equivalent rows whose informative arms conflict."""
    if not has_symbols(r * signal) and r * signal >= 1:
        raise InputError(
            f"appendix-d's r × signal is {brief(str(r * signal))}; "
            "keep it below 1, so that A1 is f3's only best arm"
        )
    return _written_out([[1, 1 + eps, 0, 0], [1, 1 - eps, signal, 0], [1, 1 - eps, signal, r * signal]])


@family(
    "end-of-optimism",
    "",
    symbolic("eps", lambda e: 0 < e < 1, "above 0 and below 1", "1/100"),
    symbolic("alpha", lambda a: a > 0, "above 0", "2"),
    symbolic("margin", lambda m: m > 0, "above 0", "1/10"),
)
def end_of_optimism(eps: Scalar, alpha: Scalar, margin: Scalar) -> Recipe:
    """Section 6: the linear bandit from The End of Optimism, on which optimism fails."""
    arms = [(1, 0), (0, 1), (1 - eps, alpha * eps)]
    # The third arm overtakes the first as θ₂ passes 1/α. A finite class needs a margin to hold such a rival.
    thetas = [(1, 0), (1, (1 + margin) / alpha), (0, 1)]
    return _written_out([[theta[0] * arm[0] + theta[1] * arm[1] for arm in arms] for theta in thetas])
