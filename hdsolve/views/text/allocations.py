"""Allocations as text."""

from collections.abc import Iterator, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR
from fractions import Fraction
from typing import Any

from hdsolve.bandits.allocation.result import AllocationResult, RowAllocation, first_rivals, ratio
from hdsolve.model.errors import option
from hdsolve.views.text.terminal import aligned, decimal, printable

_LISTED = 8
_LONGEST = 10**30
_MOST_ROWS = 50
_MOST_IN_CELL = 3
_LONGEST_IN_CELL = 10**5
_ENCLOSED_DIGITS = 13
_MEANINGS = (
    "For large n, regret grows at least like c·ln n. "
    "Naming the best arm with a small error δ takes about T*·ln(1/δ) pulls at least."
)


def number(value: Fraction, whole: bool = False) -> str:
    """`7` or `5/2 (2.5)`; only `≈2.5` for a long ratio, unless it is wanted `whole`."""
    if not whole and max(value.numerator, value.denominator) >= _LONGEST:
        return f"≈{decimal(value)}"
    return ratio(value) if value.denominator == 1 else f"{ratio(value)} ({decimal(value)})"


def enclosed(lower: Fraction, upper: Fraction, whole: bool = False) -> str:
    """A number that is known exactly, or to twelve digits; `whole` then gives both ends, rounded outwards."""
    if lower == upper:
        return number(lower, whole)
    if not whole:
        return f"≈{decimal(lower)}"
    return f"{decimal(lower, ROUND_FLOOR, _ENCLOSED_DIGITS)} to {decimal(upper, ROUND_CEILING, _ENCLOSED_DIGITS)}"


def class_text(result: AllocationResult[Any], full: bool = False) -> str:
    """A line for each row, or a block if there is one row or `full` is set. The class comes last, to stay in view."""
    is_single = len(result.allocations) == 1
    lines = [f"{noise_note(result)} Arms that are not listed get 0."]
    if full or is_single:
        blocks = [row_text(row, is_single) for row in result.allocations]
    else:
        blocks = [_table(result.allocations)] if result.allocations else []
        lines.append(_MEANINGS)
        lines.append(f"For rivals, φ and ψ, and exact values, add {option('row', 'ROW')}, or see the JSON.")
    if full and not is_single and any("≈" in block for block in blocks):
        lines.append(f"≈ marks a rounded number: {option('row')} and the JSON give it in full.")
    if result.k_psi is not None:
        lines.append(f"K_ψ = {result.k_psi} of {len(result.arms)} arms ({option('psi', result.psi)})")
    if result.reason:
        lines.append(f"{printable(result.reason)}.")
    return "\n\n".join([*blocks, "\n".join(lines)])


def noise_note(result: AllocationResult[Any]) -> str:
    if result.noise == "gaussian":
        return f"σ² = {number(result.sigma2)}."
    return (
        f"c, γ and T* are for {result.noise.capitalize()} rewards. "
        f"φ, ψ and CROP's bound keep the Gaussian form, with σ² = {number(result.sigma2)}."
    )


def _table(rows: Sequence[RowAllocation]) -> str:
    lines = [["row", "best arm", "c", "T*", "γ"]]
    for row in rows[:_MOST_ROWS]:
        pulled = [f"{printable(arm)}: {_brief(pulls)}" for arm, pulls in _pulled(row, row.gamma)]
        t_star = "-" if row.t_star is None else _brief(row.t_star)
        best_arms = row.best_arms
        lines.append(
            [
                printable(row.name),
                _some(best_arms, len(best_arms), _MOST_IN_CELL),
                _brief(row.c),
                t_star,
                _some(pulled, len(pulled), _MOST_IN_CELL) if pulled else "0",
            ]
        )
    text = aligned(lines)
    if len(rows) > _MOST_ROWS:
        hardest = max(rows, key=lambda row: row.c)
        text += (
            f"\n… and {len(rows) - _MOST_ROWS} more rows. "
            f"The largest c of all is {_brief(hardest.c)}, for {printable(hardest.name)}."
        )
    return text


def _brief(value: Fraction) -> str:
    return (
        ratio(value) if max(value.numerator, value.denominator) < _LONGEST_IN_CELL else f"≈{decimal(value)}"
    )


def _pulled(row: RowAllocation, vector: Sequence[Fraction]) -> list[tuple[str, Fraction]]:
    return [(arm, pulls) for arm, pulls in zip(row.arms, vector, strict=True) if pulls]


def row_text(row: RowAllocation, whole: bool = True) -> str:
    regret = (
        "regret can be bounded" if row.bounded_regret else "for large n, regret grows at least like c·ln n"
    )
    head = f"{printable(row.name)}: c = {enclosed(row.c, row.c_upper, whole)}; {regret}"
    return "\n".join([head, *(f"  {title:<12}{text}" for title, text in _row_lines(row, whole))])


def _row_lines(row: RowAllocation, whole: bool) -> Iterator[tuple[str, str]]:
    def listed(pairs: Sequence[tuple[str, Fraction]], link: str, is_exact: bool, most: int) -> str:
        spelled = [
            f"{name}{link}{number(value, whole) if is_exact else _brief(value)}"
            for name, value in pairs[:most]
        ]
        return _some(spelled, len(pairs), most)

    is_gaussian = row.noise == "gaussian"
    most_arms = len(row.arms) if whole else _LISTED
    best_arms = row.best_arms
    yield "best arm" if len(best_arms) == 1 else "best arms", _some(best_arms, len(best_arms))
    for kind, (names, count) in first_rivals(row, _LISTED).items():
        yield kind, _some(names, count)
    informative = row.informative
    yield "informative", _some(informative, len(informative))
    programs = (
        ("γ", row.gamma, row.binding, is_gaussian),
        ("φ", row.phi, row.phi_binding, True),
        ("ψ", row.psi, row.psi_binding, True),
    )
    for symbol, vector, prices, is_exact in programs:
        if vector is not None:
            yield symbol, listed(_pulled(row, vector), ": ", is_exact, most_arms) if any(vector) else "0"
        if prices:
            dearest_first = sorted(prices.items(), key=lambda pair: pair[1], reverse=True)
            yield "  binding", listed(dearest_first, " at price ", is_exact, _LISTED)
    if row.t_star is not None and row.t_star_upper is not None:
        yield "T*", enclosed(row.t_star, row.t_star_upper, whole)
    if row.w_star is not None:
        yield "w*", listed(_pulled(row, row.w_star), ": ", is_gaussian, most_arms)
    if row.phi is not None:
        terms = {"P₁": row.p1, "P₂": row.p2, "P₃": row.p3, "Q₁": row.q1}
        known = (f"{name} = {number(value, whole)}" for name, value in terms.items() if value is not None)
        yield "CROP bound", ", ".join(known)


def _some(names: Sequence[str], count: int, most: int = _LISTED) -> str:
    """The first few of `count` names."""
    if not count:
        return "none"
    listed = ", ".join(map(printable, names[:most]))
    return f"{listed} and {count - most} more" if count > most else listed
