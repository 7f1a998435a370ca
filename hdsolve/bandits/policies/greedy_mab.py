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

from hdsolve._jit.kernels import Array, inner_kernel, record_type
from hdsolve.bandits.differences import least_difference
from hdsolve.bandits.model import BanditModel
from hdsolve.bandits.policies.builtin import BuiltinPolicy, number, one_of
from hdsolve.bandits.policies.engine import DECIDERS
from hdsolve.bandits.policies.state import FOREVER, Decision, PolicyState, RowFit, fixed
from hdsolve.model.errors import option
from hdsolve.model.plan import walk
from hdsolve.model.problem import Problem
from hdsolve.model.warnings import warn
from hdsolve.trees.greedy import greedy_strategy

EXPLOIT = 0
EXPLORE = 1
# The sixth phase outlasts any run.
_LENGTHS = [2 ** (2**i) for i in range(1, 7)]
_DONE = -1


class _GreedyMabState:
    """Saved policies hold these fields in this order."""

    phase: int  # From 0.
    node: int  # Of the tree, or _DONE.
    pulls_before: int  # The pulls of the node's query before the node was reached.
    champion: int  # The query with the largest rounded value of this phase.
    rank_to_beat: int  # One more than the rank of that value, and 0 at first.
    sum_before: float  # The sum of the rewards of `pulls_before`.


class GreedyMabWorkspace(NamedTuple):
    ends: Array  # The last round of each phase.
    repeats: Array  # L in each phase.
    queries: Array  # (nodes,): the query of each node of the tree
    parents: Array  # (nodes,)
    responses: Array  # (nodes,): the rank of the value that leads to the node
    ranks: Array  # (arms, rows): the rank of each mean among all the table's values


class GreedyMab(BuiltinPolicy):
    PARAMETERS: ClassVar = {"repeats": one_of(("depth", "hd", "rows")), "b": number(0, strictly=True)}
    BRANCHES = ("exploit", "explore")
    OWN_STATE = record_type(_GreedyMabState)

    def __init__(self, model: BanditModel, repeats: str = "depth", b: Fraction | None = None) -> None:
        super().__init__(model)
        problem = Problem(model.table, "max")
        strategy = greedy_strategy(problem, model.budget)
        self._depth = strategy.depth
        eps_min = least_difference(model)
        if strategy.depth == 1 or eps_min is None:
            # One query is a maximum of every row, so there is nothing to learn and no phase ever ends.
            ends = [FOREVER]
            self.repeats = [0]
        else:
            ends = [min(sum(_LENGTHS[: i + 1]), FOREVER) for i in range(len(_LENGTHS))]
            self._least_difference = eps_min
            self._factors = _factors(model, repeats, strategy.depth)
            scale = (model.sigma2 if b is None else b * b) / self._least_difference**2
            self.repeats = [
                min(max(1, math.ceil(scale * Fraction(factor))), FOREVER // 2) for factor in self._factors
            ]
        queries, parents, responses = _nodes(problem, strategy.plan)
        self._workspace = GreedyMabWorkspace(
            ends=np.array(ends),
            repeats=np.array(self.repeats),
            queries=queries,
            parents=parents,
            responses=responses,
            ranks=np.ascontiguousarray(model.table.codes.T, np.int32),
        )

    def new_workspace(self) -> GreedyMabWorkspace:
        return self._workspace

    def warn_about(self, horizon: int) -> None:
        """Warn if no phase gets past its first query."""
        ends = self._workspace.ends.tolist()
        phases = list(zip([0, *ends], ends, self.repeats, strict=False))
        begun = [(min(end, horizon) - start, repeats) for start, end, repeats in phases if start < horizon]
        if any(repeats < rounds for rounds, repeats in begun):
            return
        phase = begun.index(max(begun))
        rounds, repeats = begun[phase]
        enough = next(
            (start + self._depth * each for start, end, each in phases if start + self._depth * each < end),
            FOREVER,
        )
        b = self._b_within(phase, rounds)
        advice = f"take a smaller b, as in greedy-mab:b={b:.2g}, which voids its guarantee"
        if enough < FOREVER // 2:
            advice = f"raise {option('horizon')} above {enough}, or {advice}"
        query = self.model.table.query_names[self._workspace.queries[0]]
        warn(
            f"GreedyMAB never leaves its first query, {query!r}, so its regret is only that of this arm: it pulls "
            f"each query L = {repeats} times, and its longest phase within the horizon has {rounds} rounds; {advice}"
        )

    def _b_within(self, phase: int, rounds: int) -> float:
        """A b at which a walk of the tree takes at most about half of these rounds of a phase."""
        return float(self._least_difference) * math.sqrt(rounds / (2 * self._depth * self._factors[phase]))

    def is_safe(self, state: PolicyState) -> bool:
        own = state.own[0]
        node = own["node"]
        return bool(
            0 <= own["phase"] < len(self._workspace.ends)
            and _DONE <= node < len(self._workspace.queries)
            and 0 <= own["champion"] < self.model.arms
            and (node == _DONE or 0 <= own["pulls_before"] <= state.pulls[self._workspace.queries[node]])
        )


def _factors(model: BanditModel, repeats: str, depth: int) -> list[float]:
    """L in each phase, in units of b²/ε_min²."""
    if repeats == "depth":
        return [8 * math.log(2 * depth * length) for length in _LENGTHS]
    size = model.solve_hd(model.table, model.budget) if repeats == "hd" else model.rows
    return [32 * (math.log(size) + math.log(math.log(model.rows))) * math.log(length) for length in _LENGTHS]


def _nodes(problem: Problem, plan: Array) -> tuple[Array, Array, Array]:
    queries: list[int] = []
    parents = []
    responses = []
    path = [-1]
    for visit in walk(problem, plan):
        parent = path[visit.depth]
        path[visit.depth + 1 :] = [len(queries)]
        parents.append(parent)
        responses.append(int(problem.table.codes[visit.rows[0], queries[parent]]) if visit.depth else -1)
        queries.append(visit.query)
    return np.array(queries), np.array(parents), np.array(responses)


@inner_kernel
def _decide(workspace: GreedyMabWorkspace, fit: RowFit, state: PolicyState) -> Decision:
    own = state.own[0]
    t = state.counters[0].played + 1
    if t > workspace.ends[own.phase]:
        own.phase += 1
        own.rank_to_beat = 0
        _enter(workspace, state, 0)
    end = workspace.ends[own.phase]
    repeats = workspace.repeats[own.phase]
    if repeats == 0:
        return fixed(workspace.queries[0], EXPLOIT, end)
    while own.node != _DONE:
        arm = workspace.queries[own.node]
        pulls = state.pulls[arm] - own.pulls_before
        if pulls < repeats:
            return fixed(arm, EXPLORE, min(end, t - 1 + repeats - pulls))
        rank = _nearest(workspace, fit, arm, (state.sums[arm] - own.sum_before) / pulls)
        if rank >= own.rank_to_beat:
            own.champion = arm
            own.rank_to_beat = rank + 1
        _enter(workspace, state, _child(workspace, own.node, rank))
    return fixed(own.champion, EXPLOIT, end)


@inner_kernel
def _enter(workspace: GreedyMabWorkspace, state: PolicyState, node: int) -> None:
    own = state.own[0]
    own.node = node
    if node != _DONE:
        arm = workspace.queries[node]
        own.pulls_before = state.pulls[arm]
        own.sum_before = state.sums[arm]


@inner_kernel
def _nearest(workspace: GreedyMabWorkspace, fit: RowFit, arm: int, mean: float) -> int:
    """The rank of the arm's value that is nearest to `mean`; of two, the lower."""
    rank = -1
    least = math.inf
    for f in range(workspace.ranks.shape[1]):
        distance = abs(fit.means[arm, f] - mean)
        if distance < least or (distance == least and workspace.ranks[arm, f] < rank):
            rank = workspace.ranks[arm, f]
            least = distance
    return rank


@inner_kernel
def _child(workspace: GreedyMabWorkspace, node: int, rank: int) -> int:
    for child in range(node + 1, len(workspace.parents)):
        if workspace.parents[child] == node and workspace.responses[child] == rank:
            return child
    return _DONE


DECIDERS[GreedyMabWorkspace] = _decide
