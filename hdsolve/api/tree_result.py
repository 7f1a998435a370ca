"""What `greedy_tree` and `optimal_tree` return."""

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

from hdsolve.api.querytree import QueryTree
from hdsolve.model.bounds import Bound
from hdsolve.model.errors import InputError, require_count
from hdsolve.trees.named.mix import Mix, draw
from hdsolve.views.text import trees as tree_text


@dataclass(frozen=True, kw_only=True)
class TreeResult(Bound):
    """A tree, and bounds on the least value of the objective.

    `depth`, `average` and `rows_by_depth` describe `tree`; entry d of the last counts the rows that take d
    queries. There is no tree if none fits the depth cap, or none was found in time. Under the randomized
    objective, `tree` is one tree of the `mix`: the likeliest, or the one drawn with `seed`.
    """

    method: str
    objective: str
    goal: str
    rows: int
    queries: int
    seconds: float
    interrupted: bool = False
    max_depth: int | None = None
    first: str | None = None
    seed: int | None = None
    depth: int | None = None
    average: Fraction | None = None
    total: int | None = None
    rows_by_depth: tuple[int, ...] = ()
    mix: Mix | None = field(default=None, repr=False)
    _grow: Callable[[], QueryTree] | None = field(default=None, repr=False, compare=False)

    @cached_property
    def tree(self) -> QueryTree | None:
        """Naming the nodes of a large tree takes a while, so it waits until they are wanted."""
        return None if self._grow is None else self._grow()

    def draw(self, seed: int | None = None) -> QueryTree:
        """A tree to play, drawn from the randomized strategy. Without a seed, each call draws afresh."""
        if self.mix is None:
            raise InputError("there is no mix to draw from; it comes with the objective randomized")
        if seed is not None:
            require_count("--seed", seed, least=0)
        return QueryTree(self.goal, Fraction(0), draw(self.mix, seed)[0])

    def summary(self) -> list[tuple[str, str]]:
        """Headings and their texts: all but the tree."""
        return tree_text.summary(self)

    def to_json(self) -> dict[str, Any]:
        return {
            **{name: getattr(self, name) for name in ("rows", "queries", "goal", "seconds")},
            **self._costs(),
            **{name: getattr(self, name) for name in ("method", "objective", "max_depth", "first")},
            **(self.mix.to_json() if self.mix else {}),
            "tree": self.tree and self.tree.to_json(),
        }

    def _costs(self) -> dict[str, Any]:
        average = None if self.average is None else str(self.average)
        costs = {"depth": self.depth, "average": average, "total": self.total}
        return {**super().to_json(), **costs, "rows_by_depth": list(self.rows_by_depth)}

    def _text(self, unfold: int | None) -> str:
        lines = tree_text.aligned(self.summary())
        return lines if self.tree is None else f"{lines}\n\n{self.tree.outline(unfold)}"

    def __str__(self) -> str:
        return self._text(None)

    def _repr_html_(self) -> str:
        from hdsolve.views.html.notebook import render

        return render(self)
