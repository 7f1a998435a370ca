"""GreedyMAB, of Amin, Kearns and Syed, with its three faults mended.

Phase i lasts 2^(2^i) rounds and walks greedy's tree afresh, pulling each query L times. The mean is rounded
to the nearest value of the query's column, which picks the branch. Where the tree ends, the phase plays the
query with the largest rounded value. As printed, the algorithm kept the rows within ε_min of the mean,
which can keep them all for ever, and played the largest mean, which is often wrong when the gap between two
queries is below ε_min.
"""

import math
from fractions import Fraction
from typing import ClassVar, NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel
from hdsolve.bandits.model import Model
from hdsolve.bandits.policies.engine import DECIDERS
from hdsolve.bandits.policies.player import Player, number, one_of
from hdsolve.bandits.policies.tally import FOREVER, PLAYED, Decision, Fit, Tally, fixed
from hdsolve.model.plan import walk
from hdsolve.model.problem import Problem
from hdsolve.trees.greedy import greedy_strategy

EXPLOIT, EXPLORE = 0, 1
# The sixth phase outlasts any run.
_LENGTHS = [2 ** (2**i) for i in range(1, 7)]

# The policy's own counters: the phase from 0, the node of the tree, the pulls of its query before it was
# reached, and the query with the largest rounded value so far, with 1 + the rank of that value.
_PHASE, _NODE, _PULLS_BEFORE, _CHAMPION, _CHAMPION_RANK = 3, 4, 5, 6, 7
_SUM_BEFORE = 1
_DONE = -1


class GreedyRule(NamedTuple):
    ends: Array  # The last round of each phase.
    repeats: Array  # L in each phase.
    queries: (
        Array  # For each node of the tree: its query, its parent, and the rank of the value that leads to it.
    )
    parents: Array
    responses: Array
    ranks: Array  # (arms, rows): the rank of each mean among all the table's values


class GreedyMab(Player):
    PARAMETERS: ClassVar = {"repeats": one_of(("depth", "hd", "rows")), "b": number(0, strictly=True)}
    BRANCHES = ("exploit", "explore")
    OWN_COUNTERS = 5
    OWN_LEVELS = 1

    def __init__(self, model: Model, repeats: str = "depth", b: Fraction | None = None) -> None:
        super().__init__(model)
        problem = Problem(model.table, "max")
        strategy = greedy_strategy(problem, model.budget)
        if strategy.depth == 1:
            # One query is a maximum of every row, so there is nothing to learn and no phase ever ends.
            ends, self.repeats = [FOREVER], [0]
        else:
            ends = [min(sum(_LENGTHS[: i + 1]), FOREVER) for i in range(len(_LENGTHS))]
            scale = (model.sigma2 if b is None else b * b) / _least_difference(model) ** 2
            self.repeats = [
                min(max(1, math.ceil(scale * Fraction(factor))), FOREVER // 2)
                for factor in _factors(model, repeats, strategy.depth)
            ]
        ranks = np.ascontiguousarray(model.table.codes.T, np.int32)
        self._rule = GreedyRule(
            np.array(ends), np.array(self.repeats), *_nodes(problem, strategy.plan), ranks
        )

    def new_rule(self) -> GreedyRule:
        return self._rule

    def fits(self, tally: Tally) -> bool:
        phase, node, before, champion, _ = tally.counters[_PHASE:].tolist()
        return bool(
            0 <= phase < len(self._rule.ends)
            and _DONE <= node < len(self._rule.queries)
            and 0 <= champion < self.model.arms
            and (node == _DONE or 0 <= before <= tally.pulls[self._rule.queries[node]])
        )


def _factors(model: Model, repeats: str, depth: int) -> list[float]:
    """L in each phase, in units of b²/ε_min²."""
    if repeats == "depth":
        return [8 * math.log(2 * depth * length) for length in _LENGTHS]
    size = model.solve_hd(model.table, model.budget) if repeats == "hd" else model.rows
    return [32 * (math.log(size) + math.log(math.log(model.rows))) * math.log(length) for length in _LENGTHS]


def _least_difference(model: Model) -> Fraction:
    """ε_min: the least difference between two distinct means of one arm."""
    values, ranks = model.rivals.values, np.sort(model.table.codes, axis=0)
    distinct = ranks[1:] != ranks[:-1]
    below, above = ranks[:-1][distinct], ranks[1:][distinct]
    # Floats leave few pairs that can be the closest, and those are compared exactly.
    floats = np.array(values, np.float64)
    apart, error = floats[above] - floats[below], 1e-15 * (abs(floats[above]) + abs(floats[below])) + 1e-300
    close = apart - error <= (apart + error).min()
    pairs: list[int] = np.unique(below[close].astype(np.int64) * len(values) + above[close]).tolist()
    return min(values[pair % len(values)] - values[pair // len(values)] for pair in pairs)


def _nodes(problem: Problem, plan: Array) -> tuple[Array, Array, Array]:
    queries: list[int] = []
    parents, responses, path = [], [], [-1]
    for visit in walk(problem, plan):
        parent = path[visit.depth]
        path[visit.depth + 1 :] = [len(queries)]
        parents.append(parent)
        responses.append(int(problem.table.codes[visit.rows[0], queries[parent]]) if visit.depth else -1)
        queries.append(visit.query)
    return np.array(queries), np.array(parents), np.array(responses)


@inner_kernel
def _decide(rule: GreedyRule, fit: Fit, tally: Tally) -> Decision:
    own = tally.counters
    t = own[PLAYED] + 1
    if t > rule.ends[own[_PHASE]]:
        own[_PHASE] += 1
        own[_CHAMPION_RANK] = 0
        _enter(rule, tally, 0)
    end, repeats = rule.ends[own[_PHASE]], rule.repeats[own[_PHASE]]
    if repeats == 0:
        return fixed(rule.queries[0], EXPLOIT, end)
    while own[_NODE] != _DONE:
        arm = rule.queries[own[_NODE]]
        pulls = tally.pulls[arm] - own[_PULLS_BEFORE]
        if pulls < repeats:
            return fixed(arm, EXPLORE, min(end, t - 1 + repeats - pulls))
        rank = _nearest(rule, fit, arm, (tally.sums[arm] - tally.levels[_SUM_BEFORE]) / pulls)
        if rank >= own[_CHAMPION_RANK]:
            own[_CHAMPION], own[_CHAMPION_RANK] = arm, rank + 1
        _enter(rule, tally, _child(rule, own[_NODE], rank))
    return fixed(own[_CHAMPION], EXPLOIT, end)


@inner_kernel
def _enter(rule: GreedyRule, tally: Tally, node: int) -> None:
    tally.counters[_NODE] = node
    if node != _DONE:
        arm = rule.queries[node]
        tally.counters[_PULLS_BEFORE], tally.levels[_SUM_BEFORE] = tally.pulls[arm], tally.sums[arm]


@inner_kernel
def _nearest(rule: GreedyRule, fit: Fit, arm: int, mean: float) -> int:
    """The rank of the arm's value that is nearest to `mean`; of two, the lower."""
    rank, least = -1, math.inf
    for f in range(rule.ranks.shape[1]):
        distance = abs(fit.means[arm, f] - mean)
        if distance < least or (distance == least and rule.ranks[arm, f] < rank):
            rank, least = rule.ranks[arm, f], distance
    return rank


@inner_kernel
def _child(rule: GreedyRule, node: int, rank: int) -> int:
    for child in range(node + 1, len(rule.parents)):
        if rule.parents[child] == node and rule.responses[child] == rank:
            return child
    return _DONE


DECIDERS[GreedyRule] = _decide
