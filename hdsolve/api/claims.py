"""What `verify` returns."""

from fractions import Fraction
from typing import Any

from hdsolve.model.names import counted
from hdsolve.model.records import records_frame
from hdsolve.model.reprs import first_few
from hdsolve.views.text.terminal import printable


class Claims(list[dict[str, Any]]):
    """The claims that a certificate proves: a list with a dictionary for each, which prints as their statements.

    Every claim has a `kind` and a `statement` in words. Most have a `goal`, and `lower` and `upper` as text.
    """

    def to_pandas(self, *, exact: bool = True) -> Any:
        """A data frame with a line for each claim: its `kind`, `goal`, `lower`, `upper` and `statement`.

        The bounds are `Fraction`s, or floats with `exact=False`. They are missing where a claim has none.
        """
        records = (
            (
                claim["kind"],
                claim.get("goal"),
                _side(claim, "lower"),
                _side(claim, "upper"),
                claim["statement"],
            )
            for claim in self
        )
        return records_frame(records, ("kind", "goal", "lower", "upper", "statement"), exact=exact)

    def __str__(self) -> str:
        return "\n".join(printable(claim["statement"]) for claim in self)

    def __repr__(self) -> str:
        kinds = list(dict.fromkeys(claim["kind"] for claim in self))
        return f"<Claims: {counted(len(self), 'claim')} proved, about {first_few(kinds)}>"


def _side(claim: dict[str, Any], side: str) -> Fraction | None:
    return None if claim.get(side) is None else Fraction(claim[side])
