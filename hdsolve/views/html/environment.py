"""The templates, and the filters that they use. Everything that they print is escaped."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from hdsolve.model.names import counted, some
from hdsolve.views import colours
from hdsolve.views.html import compared, heatmap, numbers, scale, trees, wording
from hdsolve.views.text import dimensions, folding, regret
from hdsolve.views.text.allocations import noise_note
from hdsolve.views.text.terminal import printable


def fill(template: str, **context: Any) -> str:
    return _environment().get_template(template).render(context)


def load_templates(*folders: str) -> None:
    """Compile the templates of some folders ahead of their use."""
    for template in _environment().list_templates():
        if template.startswith(folders):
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
        number=numbers.number,
        decimal=numbers.decimal,
        fraction_after=numbers.fraction_after,
        outward=numbers.outward,
        approximate=numbers.approximate,
        percent=numbers.percent,
        between=wording.between,
        counted=counted,
        some=some,
        either=folding.alternatives,
        given_text=folding.given_text,
        near_maximum=folding.near_maximum,
    )
    environment.globals.update(
        colours=colours,
        measures=compared.MEASURES,
        wrap_levels=trees.WRAP_LEVELS,
        dimension_words=dimensions,
        regret_words=regret,
        noise_note=noise_note,
        bound_scale=scale.bound_scale,
        printed_parts=heatmap.printed_parts,
        tree_items=trees.tree_items,
        node_caption=trees.node_caption,
        depth_bars=compared.depth_bars,
    )
    return environment


def _as_text(value: object) -> object:
    """Controls would reorder or hide the text around them, and a lone surrogate cannot be saved."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value
