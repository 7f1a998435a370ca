"""The dimensions in words: what each is, and what its witness shows."""

import heapq
from collections.abc import Mapping
from fractions import Fraction

from hdsolve.dimensions.result import TITLES, Dimension, DimensionBounds, MaximinVolume
from hdsolve.model.errors import option
from hdsolve.model.exact import spell
from hdsolve.model.names import some
from hdsolve.views.text.terminal import aligned, decimal, interval

MEANINGS = {
    "hd": "the largest |S| / k(S) over sets S of rows",
    "hd_star": "HD with the rows weighted freely",
    "vc": "the most queries on which every pattern occurs",
    "littlestone": "the deepest complete tree whose every path fits a row",
    "teaching": "the fewest queries that single out the hardest row",
    "xtd": "the same for any responses, not only those of a row",
    "maximin_volume": "the best chance, on the worst row, that a random query is a maximum",
}
_NAMES_SHOWN = 10
_CHANCES_SHOWN = 4
_LONG_DENOMINATOR = 10**6


def evidence(key: str, dimension: Dimension) -> str:
    """What the witness of a dimension shows."""
    if isinstance(dimension, MaximinVolume):
        return _volume_evidence(dimension)
    witness = dimension.witness
    if dimension.witness_names is not None:
        witness = tuple(map(" or ".join, dimension.witness_names))
    names = some(witness, _NAMES_SHOWN)
    if not dimension.witness:
        return ""
    if dimension.weights is not None and max(dimension.weights) > 1:
        weighted = zip(witness, dimension.weights, strict=True)
        return "rows " + some(tuple(f"{name} ×{weight}" for name, weight in weighted), _NAMES_SHOWN)
    if key in ("hd", "hd_star"):
        return f"rows {names}"
    if key == "vc":
        return f"shatters {names}"
    if key == "littlestone":
        return f"a complete tree from {dimension.witness[0]}"
    if dimension.row_names is not None:
        return f"{' or '.join(dimension.row_names)} is singled out by {names}"
    return f"responses that fit no row are specified by {names}"


def _volume_evidence(volume: MaximinVolume) -> str:
    at_eps = f"at ε = {spell(volume.eps)}, " if volume.eps else ""
    return f"{at_eps}draw {_chances(volume.distribution)}; hardest on {_chances(volume.hardest_prior)}"


def _chances(chances: Mapping[str, Fraction]) -> str:
    """The likeliest few of a distribution."""
    if len(chances) == 1:
        return next(iter(chances))
    if min(chances.values()) == max(chances.values()):
        return f"{some(tuple(chances), _CHANCES_SHOWN)} evenly"
    likeliest = heapq.nlargest(_CHANCES_SHOWN, chances, key=chances.__getitem__)
    shown = ", ".join(f"{name} ({_chance(chances[name])})" for name in likeliest)
    others = len(chances) - len(likeliest)
    return f"{shown} and {others} more" if others else shown


def _chance(chance: Fraction) -> str:
    return str(chance) if chance.denominator < _LONG_DENOMINATOR else decimal(chance)


def _value(dimension: Dimension) -> str:
    """The fraction of a large program would not fit its column, and is left to `--json`."""
    value = dimension.lower
    if value is not None and value == dimension.upper and value.denominator >= _LONG_DENOMINATOR:
        return f"about {decimal(value)}"
    return interval(dimension)


def omissions(result: DimensionBounds) -> list[str]:
    """One sentence for each reason why dimensions are left out."""
    titles: dict[str, list[str]] = {}
    for key, reason in result.left_out.items():
        titles.setdefault(reason, []).append(TITLES[key])
    return [f"Left out: {', '.join(each)} ({reason})." for reason, each in titles.items()]


def describe(result: DimensionBounds) -> str:
    lines = [(TITLES[key], _value(each), evidence(key, each)) for key, each in result.items()]
    notes = omissions(result)
    if any(dimension.status != "optimal" for dimension in result.values()):
        stopped_early = f"Stopped early; {option('time_limit')} allows longer."
        notes.insert(0, "Interrupted." if result.interrupted else stopped_early)
    table = [aligned(lines)] if lines else []
    return "\n".join([*table, *notes])
