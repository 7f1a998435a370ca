"""The haystack dimension in words."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from hdsolve.views.text.terminal import printable, with_decimal

_NAMES_SHOWN = 100


def describe_haystack(result: Mapping[str, Any]) -> str:
    """The text form of what `hd --json` prints."""
    name = "HD" + {None: "", "lower": "⁻", "upper": "⁺"}[result["side"]] + "*" * result["fractional"]
    lower, upper = (with_decimal(Fraction(result[side])) for side in ("lower", "upper"))
    closed = result["status"] == "optimal"
    headline = f"{name} = {lower}" if closed else f"{lower} ≤ {name} ≤ {upper}"
    if result["side"]:
        headline += f" at ε = {result['eps']}"
    if result["certified"]:
        headline += ", proved" if closed else ", both sides proved; the search was stopped before they met"
    else:
        headline += "; the lower bound is proved, and the upper is CP-SAT's word, not certified"
    return "\n".join([headline, *_witness(result, closed), *_consequences(result)])


def _witness(result: Mapping[str, Any], closed: bool) -> list[str]:
    names, weights = [printable(name) for name in result["witness"]], result["weights"]
    if weights:
        names = [f"{name} ×{weight}" for name, weight in zip(names, weights, strict=True)]
    shown = ", ".join(names[:_NAMES_SHOWN]) + (
        ", … (--json lists them all)" if len(names) > _NAMES_SHOWN else ""
    )
    size = f"a weight of {sum(weights)}" if weights else f"{len(names)} row{'s' * (len(names) > 1)}"
    return [
        f"θ {'=' if closed else '≤'} {result['theta']}",
        f"{'Witness F_θ' if closed and not weights else 'Witness'}: {shown}",
        f"  Of {size}, no query is sure to remove more than k = {result['k']}.",
    ]


def _consequences(result: Mapping[str, Any]) -> list[str]:
    worst_case, randomized, greedy = (result["bounds"][key] for key in ("worst_case", "randomized", "greedy"))
    lines = [
        "Queries"
        + {None: "", "lower": " to find an ε-maximum", "upper": " to find a 2ε-maximum"}[result["side"]]
        + ":"
    ]
    if worst_case is not None:
        lines.append(f"  every strategy needs at least {worst_case} on its worst row")
        lines.append(
            f"  every random strategy expects at least {with_decimal(Fraction(randomized))} on its worst row"
        )
    if greedy is not None:
        lines.append(f"  {'ε-' if result['side'] else ''}greedy needs at most {greedy}")
    return lines
