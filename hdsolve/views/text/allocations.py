"""Allocations as text."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any

from hdsolve.bandits.allocation.result import AllocationResult, RowAllocation, first_rivals, ratio
from hdsolve.model.errors import option
from hdsolve.views.text.terminal import decimal, printable

_LISTED = 8
_LONGEST = 10**30


def number(value: Fraction, whole: bool = False) -> str:
    """`7` or `5/2 (2.5)`; only `≈2.5` for a long ratio, unless it is wanted `whole`."""
    if not whole and max(value.numerator, value.denominator) >= _LONGEST:
        return f"≈{decimal(value)}"
    return ratio(value) if value.denominator == 1 else f"{ratio(value)} ({decimal(value)})"


def class_text(result: AllocationResult[Any]) -> str:
    """A block for each row, and then the class, which so stays on the screen."""
    whole = len(result.allocations) == 1
    blocks = [row_text(row, whole) for row in result.allocations]
    lines = [f"σ² = {number(result.sigma2)}. Arms that are not listed get 0."]
    if any("≈" in block for block in blocks) and not whole:
        lines.append(f"≈ stands for a long ratio: {option('row')} and the JSON give it exactly.")
    if result.k_psi is not None:
        lines.append(f"K_ψ = {result.k_psi} of {len(result.arms)} arms ({option('psi', result.psi)})")
    if result.reason:
        lines.append(f"{printable(result.reason)}.")
    return "\n\n".join([*blocks, "\n".join(lines)])


def row_text(row: RowAllocation, whole: bool = True) -> str:
    regret = "regret can be bounded" if row.bounded_regret else "regret grows at least like c·ln n"
    head = f"{printable(row.name)}: c = {number(row.c, whole)}; {regret}"
    return "\n".join([head, *(f"  {title:<12}{text}" for title, text in _row_lines(row, whole))])


def _row_lines(row: RowAllocation, whole: bool) -> Iterator[tuple[str, str]]:
    def listed(pairs: Iterable[tuple[str, Fraction]], link: str) -> str:
        return ", ".join(f"{printable(name)}{link}{number(value, whole)}" for name, value in pairs)

    best_arms = row.best_arms
    yield "best arm" if len(best_arms) == 1 else "best arms", _some(best_arms, len(best_arms))
    for kind, (names, count) in first_rivals(row, _LISTED).items():
        yield kind, _some(names, count)
    informative = row.informative
    yield "informative", _some(informative, len(informative))
    programs = (
        ("γ", row.gamma, row.binding),
        ("φ", row.phi, row.phi_binding),
        ("ψ", row.psi, row.psi_binding),
    )
    for symbol, vector, prices in programs:
        if vector is not None:
            pulled = [(arm, pulls) for arm, pulls in zip(row.arms, vector, strict=True) if pulls]
            yield symbol, listed(pulled, ": ") or "0"
        if prices:
            yield "  binding", listed(prices.items(), " at price ")
    if row.phi is not None:
        terms = {"P₁": row.p1, "P₂": row.p2, "P₃": row.p3, "Q₁": row.q1}
        known = (f"{name} = {number(value, whole)}" for name, value in terms.items() if value is not None)
        yield "CROP bound", ", ".join(known)


def _some(names: Sequence[str], count: int) -> str:
    """The first few of `count` names."""
    if not count:
        return "none"
    listed = ", ".join(map(printable, names[:_LISTED]))
    return f"{listed} and {count - _LISTED} more" if count > _LISTED else listed
