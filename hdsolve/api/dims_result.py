"""The dimensions of a table, as users get them."""

from dataclasses import dataclass

from hdsolve.dimensions.result import DimensionBounds
from hdsolve.views.text.dimensions import describe


@dataclass(frozen=True, kw_only=True)
class Dimensions(DimensionBounds):
    """The dimensions by key: `hd`, `hd_star`, `vc`, `littlestone`, `teaching`, `xtd` and `maximin_volume`.

    One that the table or the goal does not have is missing, and `left_out` says why.
    """

    def __str__(self) -> str:
        return describe(self)

    def _repr_html_(self) -> str:
        from hdsolve.views.html.notebook import dimensions_html

        return dimensions_html(self)
