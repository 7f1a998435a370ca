"""Results as pandas data frames. The public `to_pandas` methods describe them."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

from hdsolve.bandits.allocation.result import AllocationResult, RowAllocation
from hdsolve.bandits.simulation.result import Regret, SimulationResult
from hdsolve.dimensions.result import DimensionBounds
from hdsolve.model.bounds import Bound
from hdsolve.model.errors import option, require_choice
from hdsolve.model.records import records_frame
from hdsolve.trees.compare.result import ComparisonData, paid_by
from hdsolve.views.text.comparison import has_guarantee

_VECTORS = ("gamma", "phi", "psi", "w_star")
_ROW_FIGURES = ("best_arms", "c", "c_upper", "t_star", "t_star_upper", "p1", "p2", "p3", "q1")
_BOUND_FIELDS = ("value", "lower", "upper", "status")

ComparedCost = tuple[str, str, Fraction | None, Fraction | None, Fraction | None]


def allocation_frame(allocation: RowAllocation, exact: bool) -> Any:
    vectors = [_vector(allocation, name) for name in _VECTORS]
    return records_frame(
        zip(allocation.arms, *vectors, strict=True), ("arm", *_VECTORS), index=1, exact=exact
    )


def allocations_frame(result: AllocationResult[Any], vector: str | None, exact: bool) -> Any:
    title = result._findings.rivals.table._nouns.row_title or "row"
    if vector is None:
        figures = ([row.name, *(getattr(row, name) for name in _ROW_FIGURES)] for row in result)
        return records_frame(figures, (title, *_ROW_FIGURES), index=1, exact=exact)
    require_choice(option("vector"), vector, _VECTORS)
    pulls = ([row.name, *_vector(row, vector)] for row in result)
    return records_frame(pulls, (title, *result.arms), index=1, exact=exact)


def _vector(allocation: RowAllocation, name: str) -> tuple[Fraction | None, ...]:
    return getattr(allocation, name) or (None,) * len(allocation.arms)


def dimensions_frame(result: DimensionBounds, exact: bool) -> Any:
    records = (
        [key, *(getattr(dimension, name) for name in _BOUND_FIELDS), dimension.witness]
        for key, dimension in result.items()
    )
    return records_frame(records, ("dimension", *_BOUND_FIELDS, "witness"), index=1, exact=exact)


def comparison_frame(result: ComparisonData, exact: bool) -> Any:
    return records_frame(_costs(result), ("strategy", "objective", "value", "lower", "upper"), exact=exact)


def _costs(result: ComparisonData) -> Iterator[ComparedCost]:
    implied = result.implied
    if implied is not None:
        yield _known("lower bound from HD", "depth", implied.worst_case)
        if implied.randomized is not None:
            yield _known("lower bound from HD", "randomized", implied.randomized)
    yield _bounded("optimal", "depth", result.depth)
    yield _bounded("optimal", "average", result.average)
    yield _bounded("optimal", "randomized", result.randomized)
    for tree in result.rules:
        worst_cost, average_cost = paid_by(tree)
        yield _known(f"greedy ({tree.rule})", "depth", worst_cost)
        yield _known(f"greedy ({tree.rule})", "average", average_cost)
    if result.panel is not None:
        yield _bounded("panel", "depth", result.panel)
        yield _bounded("panel", "average", result.panel)
    if implied is not None and has_guarantee(result):
        yield _known("guarantee from HD", "depth", implied.greedy)


def _known(strategy: str, objective: str, cost: Fraction | int) -> ComparedCost:
    value = Fraction(cost)
    return strategy, objective, value, value, value


def _bounded(strategy: str, objective: str, bound: Bound) -> ComparedCost:
    return strategy, objective, bound.value, bound.lower, bound.upper


def regret_frame(result: SimulationResult) -> Any:
    columns = ("policy", "round", "regret", "stderr")
    if result.truths is None:
        return records_frame(_points(result.policies), columns)
    records = ([truth, *point] for truth, row in result.truths.items() for point in _points(row.policies))
    return records_frame(records, ("truth", *columns))


def _points(policies: Mapping[str, Regret]) -> Iterator[list[object]]:
    return ([name, *point] for name, policy in policies.items() for point in policy.curve)
