"""Allocations as text."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

from hdsolve.bandits.allocation.summary import RowSummary, Summary
from hdsolve.bandits.allocation.sweep import ratio
from hdsolve.views.text.terminal import decimal, printable

_LISTED = 8
_LONGEST = 10**30


def number(value: Fraction, whole: bool = False) -> str:
    """`7` or `5/2 (2.5)`; only `≈2.5` for a long ratio, unless it is wanted `whole`."""
    if not whole and max(value.numerator, value.denominator) >= _LONGEST:
        return f"≈{decimal(value)}"
    return ratio(value) if value.denominator == 1 else f"{ratio(value)} ({decimal(value)})"


def class_text(summary: Summary) -> str:
    """A block for each row, and then the class, which so stays on the screen."""
    whole = len(summary.allocations) == 1
    blocks = [row_text(row, whole) for row in summary.allocations]
    lines = [f"σ² = {number(summary.sigma2)}. Arms that are not listed get 0."]
    if any("≈" in block for block in blocks) and not whole:
        lines.append("≈ stands for a long ratio: --row and --json give it exactly.")
    if summary.k_psi is not None:
        lines.append(f"K_ψ = {summary.k_psi} of {len(summary.arms)} arms (--psi {summary.psi})")
    if summary.reason:
        lines.append(f"{printable(summary.reason)}.")
    return "\n\n".join([*blocks, "\n".join(lines)])


def row_text(row: RowSummary, whole: bool = True) -> str:
    regret = "regret can be bounded" if row.bounded_regret else "regret grows at least like c·ln n"
    head = f"{printable(row.name)}: c = {number(row.c, whole)}; {regret}"
    return "\n".join([head, *(f"  {title:<12}{text}" for title, text in _row_lines(row, whole))])


def _row_lines(row: RowSummary, whole: bool) -> Iterator[tuple[str, str]]:
    def listed(pairs: Iterable[tuple[str, Fraction]], link: str) -> str:
        return ", ".join(f"{printable(name)}{link}{number(value, whole)}" for name, value in pairs)

    yield "best arm" if len(row.best_arms) == 1 else "best arms", _some(row.best_arms)
    yield "competing", _some(row.competing)
    yield "equivalent", _some(row.equivalent)
    yield "docile", _some(row.docile)
    yield "informative", _some(row.informative)
    programs = (
        ("γ", row.gamma, row.binding),
        ("φ", row.phi, row.phi_binding),
        ("ψ", row.psi, row.psi_binding),
    )
    for symbol, vector, prices in programs:
        if vector is not None:
            yield (
                symbol,
                listed((pair for pair in zip(row.arms, vector, strict=True) if pair[1]), ": ") or "0",
            )
        if prices:
            yield "  binding", listed(prices.items(), " at price ")
    terms = {"P₁": row.p1, "P₂": row.p2, "P₃": row.p3, "Q₁": row.q1}
    if row.phi is not None:
        known = (f"{name} = {number(value, whole)}" for name, value in terms.items() if value is not None)
        yield "CROP bound", ", ".join(known)


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _LISTED} more" if len(names) > _LISTED else ""
    return ", ".join(map(printable, names[:_LISTED])) + more or "none"
