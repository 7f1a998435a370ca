"""The dimensions of a table, as results."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from hdsolve.model.bounds import Bound

# The keys of the dimensions, in the order that results list them, and their names for people.
TITLES = {
    "hd": "HD",
    "hd_star": "HD*",
    "vc": "VC",
    "littlestone": "Littlestone",
    "teaching": "Teaching",
    "xtd": "Extended teaching",
    "maximin_volume": "Maximin volume",
}


@dataclass(frozen=True, kw_only=True, repr=False)
class Dimension(Bound):
    """One dimension, with the witness of its lower bound.

    `witness` names rows for HD, and for HD* with their `weights`. Otherwise it names queries: a shattered set
    (VC), a complete tree level by level with the lesser response first (Littlestone), or a set that specifies
    `responses` (teaching, XTD), a smallest one if the bounds meet. `responses` holds one entry a query; `row`
    names the row that has them, if one does. For HD and HD*, `witness_names` has each row's name and those of the
    rows merged into it; `row_names` has the same for `row`.
    """

    witness: tuple[str, ...]
    weights: tuple[int, ...] | None = None
    row: str | None = None
    responses: tuple[str, ...] | None = None
    witness_names: tuple[tuple[str, ...], ...] | None = field(default=None, repr=False)
    row_names: tuple[str, ...] | None = field(default=None, repr=False)

    def to_json(self) -> dict[str, Any]:
        """The fields that `--json` prints."""
        fields = {**super().to_json(), "witness": list(self.witness)}
        if self.witness_names is not None:
            fields["witness_names"] = [list(names) for names in self.witness_names]
        if self.weights is not None:
            fields["weights"] = list(self.weights)
        if self.responses is not None:
            fields |= {"row": self.row, "responses": list(self.responses)}
        if self.row_names is not None:
            fields["row_names"] = list(self.row_names)
        return fields


@dataclass(frozen=True, kw_only=True, repr=False)
class MaximinVolume(Dimension):
    """The best chance, on the worst row, that one random query is within `eps` of the row's maximum.

    A query drawn from `distribution` has at least the chance `lower` on every row, and `witness` names its queries.
    No query has more than the chance `upper` on a row drawn from `hardest_prior`. Both leave out chances of 0.
    """

    eps: Fraction
    distribution: Mapping[str, Fraction] = field(hash=False)
    hardest_prior: Mapping[str, Fraction] = field(hash=False)

    def to_json(self) -> dict[str, Any]:
        """The fields that `--json` prints."""
        return {
            **super().to_json(),
            "eps": str(self.eps),
            "distribution": {name: str(chance) for name, chance in self.distribution.items()},
            "hardest_prior": {name: str(chance) for name, chance in self.hardest_prior.items()},
        }


@dataclass(frozen=True, kw_only=True)
class DimensionBounds(Mapping[str, Dimension]):
    """The dimensions by key: `hd`, `hd_star`, `vc`, `littlestone`, `teaching`, `xtd` and `maximin_volume`.

    One that the table or the goal does not have is missing, and `left_out` says why.
    """

    goal: str
    rows: int
    queries: int
    dimensions: Mapping[str, Dimension]
    left_out: Mapping[str, str]
    seconds: float
    interrupted: bool = False
    warnings: tuple[str, ...] = field(default=(), repr=False)

    def __getitem__(self, key: str) -> Dimension:
        return self.dimensions[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self.dimensions)

    def __len__(self) -> int:
        return len(self.dimensions)

    def to_json(self) -> dict[str, Any]:
        """The fields that `--json` prints."""
        return {
            "rows": self.rows,
            "queries": self.queries,
            "goal": self.goal,
            "seconds": self.seconds,
            "dimensions": {key: dimension.to_json() for key, dimension in self.items()},
            "left_out": dict(self.left_out),
            "warnings": list(self.warnings),
        }
