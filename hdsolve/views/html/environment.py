"""The templates, and the filters that they use. Everything that they print is escaped."""

from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from hdsolve.model.exact import spell
from hdsolve.model.names import counted, some
from hdsolve.views.html import scale, trees
from hdsolve.views.text import dimensions, folding, regret
from hdsolve.views.text.allocations import noise_note
from hdsolve.views.text.comparison import describe_mistake, greedy_title, measure_name
from hdsolve.views.text.terminal import printable

_LONGEST_FRACTION = 13
_LONGEST_SIDE = 5


def fill(template: str, **context: Any) -> str:
    return _environment().get_template(template).render(context)


def load_templates(*templates: str) -> None:
    """Compile templates ahead of their use."""
    for template in templates:
        _environment().get_template(template)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("hdsolve.views.html"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_as_text,
    )
    environment.filters.update(
        number=_number, in_decimals=_in_decimals, short=_short, approximate=_approximate, percent=_percent
    )
    environment.filters.update(counted=counted, some=some, describe_mistake=describe_mistake)
    environment.filters.update(cost=_cost, given_text=folding.given_text, either=folding.alternatives)
    environment.filters.update(near_maximum=folding.near_maximum)
    environment.globals.update(
        words=dimensions,
        regret_words=regret,
        noise_note=noise_note,
        greedy_title=greedy_title,
        measure_name=measure_name,
        bound_scale=scale.bound_scale,
        tree_items=trees.tree_items,
        depth_bars=trees.depth_bars,
    )
    return environment


def _as_text(value: object) -> object:
    """Controls would reorder or hide the text around them, and a lone surrogate cannot be saved."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _approximate(value: Fraction | float, rounding: str = ROUND_HALF_EVEN) -> str:
    """Four digits, however large or small the value."""
    top, bottom = Fraction(value).as_integer_ratio()
    rounded = Context(prec=4, rounding=rounding).divide(Decimal(top), Decimal(bottom))
    return f"{rounded:f}" if abs(rounded.adjusted()) < 7 else f"{rounded:.3e}"


def _fits(value: Fraction | int, digits: int) -> bool:
    """Whether a value is short. Its size is tried first: Python refuses to spell thousands of digits."""
    return max(abs(value.numerator), value.denominator) < 10**digits and len(str(value)) <= digits


def _number(value: Fraction | int, digits: int = _LONGEST_FRACTION) -> str:
    """The exact value, unless it is too long to read."""
    return str(value) if _fits(value, digits) else f"≈ {_approximate(value)}"


def _cost(value: Fraction) -> str:
    """A cost as people write it: 51.5, where a ratio would be 103/2."""
    return spell(value) if _fits(value, _LONGEST_FRACTION) else _number(value)


def _in_decimals(value: Fraction | int) -> str:
    """`= 2.5` or `≈ 1.333`, to follow a fraction that is shown."""
    if value.denominator == 1 or not _fits(value, _LONGEST_FRACTION):
        return ""
    rounded = _approximate(value)
    return f"{'=' if Fraction(rounded) == value else '≈'} {rounded}"


def _short(value: Fraction, side: str) -> str:
    """One side of an interval, rounded outwards if it is long, so that the interval stays true."""
    if _fits(value, _LONGEST_SIDE):
        return str(value)
    return _approximate(value, ROUND_FLOOR if side == "lower" else ROUND_CEILING)


def _percent(value: Fraction, whole: Fraction) -> str:
    return f"{float(100 * value / whole):.2f}%"
