"""Plots inside a page."""

from typing import TYPE_CHECKING

from markupsafe import Markup

from hdsolve.views.plots.figures import inline_svg

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def embedded(figure: "Figure") -> Markup:
    """A figure as markup, drawn small so that its letters stay legible when it is scaled to a phone."""
    figure.set_size_inches(5.4, 3.6)
    # Only black and white follow the page's theme, so that the other colours keep their meaning.
    svg = inline_svg(figure).replace(": #000000", ": var(--ink)").replace(": #ffffff", ": var(--card)")
    return Markup(svg)
