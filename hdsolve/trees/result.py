"""A tree, and bounds on the least value of an objective."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from hdsolve.model.bounds import Bound
from hdsolve.model.records import records_frame
from hdsolve.model.reprs import first_few, short_name
from hdsolve.trees.named.mix import Mix
from hdsolve.trees.named.result import QueryTreeData

OBJECTIVES = ("depth", "average", "randomized")


@dataclass(frozen=True, kw_only=True)
class RankedQuery(Bound):
    """Bounds on the best tree that starts with `query`. A symmetry exchanges it with `alike` other queries."""

    query: str
    alike: int

    def __repr__(self) -> str:
        return f"<RankedQuery {short_name(self.query)}: {self._verdict()}>"

    def to_json(self) -> dict[str, Any]:
        """The fields that `--json` prints."""
        return {"query": self.query, "alike": self.alike, **super().to_json()}


class RankedQueries(tuple[RankedQuery, ...]):
    """The best first queries, best first: a tuple of bounds, each with its `query`."""

    __slots__ = ()

    def to_pandas(self, *, exact: bool = True) -> Any:
        """A data frame indexed by query, with the columns `value`, `lower`, `upper`, `status` and `alike`.

        The numbers are `Fraction`s, or floats with `exact=False`.
        """
        columns = ("query", "value", "lower", "upper", "status", "alike")
        records = ([getattr(entry, column) for column in columns] for entry in self)
        return records_frame(records, columns, index=1, exact=exact)

    def __repr__(self) -> str:
        entries = [f"{short_name(entry.query)} {entry._sides()}" for entry in self]
        return f"<RankedQueries: {first_few(entries) or 'none'}>"


@dataclass(frozen=True, kw_only=True)
class TreeData(Bound):
    """The fields of `hdsolve.TreeResult`, which describes them.

    `_tree` names a node only when it is read. Views draw from it, so they pay for what they show and no more.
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
    eps: Fraction = Fraction(0)
    seed: int | None = None
    depth: int | None = None
    average: Fraction | None = None
    total: int | None = None
    rows_by_depth: tuple[int, ...] = ()
    worst_cost: Fraction | None = None
    average_cost: Fraction | None = None
    rule: str | None = None
    given: tuple[tuple[str, str], ...] = ()
    ranking: RankedQueries | None = None
    unranked: int = 0
    unranked_lower: Fraction | None = None
    warnings: tuple[str, ...] = ()
    _has_exact_answers: bool = field(default=True, repr=False)
    _is_priced: bool = field(default=False, repr=False)
    _is_uncertain: bool = field(default=False, repr=False)
    _is_weighted: bool = field(default=False, repr=False)
    _weights: tuple[int, ...] | None = field(default=None, repr=False, compare=False)
    mix: Mix | None = field(default=None, repr=False)
    _tree: QueryTreeData | None = field(default=None, repr=False, compare=False)

    def to_json(self) -> dict[str, Any]:
        """The fields that `--json` prints."""
        return {
            "rows": self.rows,
            "queries": self.queries,
            "goal": self.goal,
            "seconds": self.seconds,
            **super().to_json(),
            **costs_json(self),
            "method": self.method,
            "objective": self.objective,
            "max_depth": self.max_depth,
            "first": self.first,
            "eps": str(self.eps),
            "rule": self.rule,
            "given": [list(answer) for answer in self.given],
            "warnings": list(self.warnings),
            **({} if self.mix is None else self.mix.to_json()),
            **self._ranking_json(),
            "tree": None if self._tree is None else self._tree.to_json(),
        }

    def _ranking_json(self) -> dict[str, Any]:
        if self.ranking is None:
            return {}
        return {
            "ranking": [entry.to_json() for entry in self.ranking],
            "unranked": self.unranked,
            "unranked_lower": None if self.unranked_lower is None else str(self.unranked_lower),
        }


def costs_json(result: TreeData) -> dict[str, Any]:
    """The fields that say what the result's own tree costs."""
    return {
        "depth": result.depth,
        "average": None if result.average is None else str(result.average),
        "worst_cost": None if result.worst_cost is None else str(result.worst_cost),
        "average_cost": None if result.average_cost is None else str(result.average_cost),
        "total": result.total,
        "rows_by_depth": list(result.rows_by_depth),
    }


def tree_costs(result: TreeData) -> tuple[int, Fraction]:
    """The depth and the average of a result that is known to have both, as all in a comparison do."""
    if result.depth is None or result.average is None:
        raise ValueError("the result has no tree")
    return result.depth, result.average


def tree_of(result: TreeData) -> QueryTreeData:
    """The tree of a result that is known to have one."""
    if result._tree is None:
        raise ValueError("the result has no tree")
    return result._tree
