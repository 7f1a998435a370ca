"""The dimensions of a table, as users get them."""

from dataclasses import dataclass
from typing import Any

from hdsolve.dimensions.result import DimensionBounds
from hdsolve.views.exports.frames import dimensions_frame
from hdsolve.views.text.dimensions import describe


@dataclass(frozen=True, kw_only=True)
class Dimensions(DimensionBounds):
    """The dimensions by key: `hd`, `hd_star`, `vc`, `littlestone`, `teaching`, `xtd` and `maximin_volume`.

    One that the table or the goal does not have is missing, and `left_out` says why.
    """

    def to_pandas(self, *, exact: bool = True) -> Any:
        """A data frame indexed by key, with the columns `value`, `lower`, `upper`, `status` and `witness`.

        The numbers are `Fraction`s, or floats with `exact=False`. `value` is missing unless it is proved.
        """
        return dimensions_frame(self, exact)

    def __repr__(self) -> str:
        values = ", ".join(f"{key} {dimension._sides()}" for key, dimension in self.items())
        return f"<Dimensions: {values or 'none'}>"

    def __str__(self) -> str:
        return describe(self)

    def _repr_html_(self) -> str:
        from hdsolve.views.html.notebook import dimensions_html

        return dimensions_html(self)
