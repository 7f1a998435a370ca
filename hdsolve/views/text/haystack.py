"""The haystack dimension in words."""

from fractions import Fraction

from hdsolve.haystack.result import HaystackData, bounds_every_strategy, bounds_greedy
from hdsolve.model.names import counted
from hdsolve.views.text.terminal import printable, with_decimal

_NAMES_SHOWN = 100
_SIGNS = {"lower": "⁻", "upper": "⁺"}
_AIMS = {"lower": " to find an ε-maximum", "upper": " to find a 2ε-maximum"}


def describe_haystack(result: HaystackData) -> str:
    return "\n".join([_headline(result), *_witness(result), *_consequences(result)])


def hd_symbol(result: HaystackData) -> str:
    """`HD`, `HD*`, `HD⁻` or `HD⁺`."""
    name = "HD"
    if result.eps:
        name += _SIGNS[result.side]
    if result.fractional:
        name += "*"
    return name


def _headline(result: HaystackData) -> str:
    name = hd_symbol(result)
    if result.status == "optimal":
        headline = f"{name} = {with_decimal(result.lower)}"
    else:
        headline = f"{with_decimal(result.lower)} ≤ {name} ≤ {with_decimal(result.upper)}"
    if result.eps:
        headline += f" at ε = {result.eps}"
    if result.priced:
        headline += " under the costs"
    if not result.certified:
        return f"{headline}; the lower bound is proved, and the upper is CP-SAT's word, not certified"
    if result.status == "optimal":
        return f"{headline}, proved"
    return f"{headline}, both sides proved; the search was stopped before they met"


def _witness(result: HaystackData) -> list[str]:
    is_closed = result.status == "optimal"
    names = [printable(" or ".join(merged)) for merged in result.witness_names[:_NAMES_SHOWN]]
    size = counted(len(result.witness), "row")
    if result.weights:
        names = [f"{name} ×{weight}" for name, weight in zip(names, result.weights, strict=False)]
        size = f"a weight of {sum(result.weights)}"
    if len(result.witness) > _NAMES_SHOWN:
        names.append("… (--json lists them all)")
    heading = "Witness F_θ" if is_closed and not result.weights else "Witness"
    removal = f"k = {result.k}"
    if result.priced:
        total = sum(result.weights) if result.weights else len(result.witness)
        removal = f"{with_decimal(total / result.lower)} for each unit of its cost"
    return [
        f"θ {'=' if is_closed else '≤'} {result.theta}",
        f"{heading}: {', '.join(names)}",
        f"  Of {size}, no query is sure to remove more than {removal}.",
    ]


def _consequences(result: HaystackData) -> list[str]:
    aim = _AIMS[result.side] if result.eps else ""
    worst_case, randomized, greedy = result.bounds
    lines = []
    verb = "pays" if result.priced else "needs"
    if bounds_every_strategy(result):
        lines.append(
            f"  every strategy {verb} at least {with_decimal(Fraction(worst_case))} on its worst row"
        )
        if randomized is not None:
            lines.append(
                f"  every random strategy expects at least {with_decimal(randomized)} on its worst row"
            )
    if bounds_greedy(result):
        name = "ε-greedy" if result.eps else "greedy"
        lines.append(f"  {name} {verb} at most {with_decimal(Fraction(greedy))}")
    if not lines:
        return []
    return [f"{'Cost' if result.priced else 'Queries'}{aim}:", *lines]
