"""The one compiled loop that plays every built-in policy, live or simulated."""

from typing import Any, NamedTuple

from hdsolve._jit.kernels import Array, chosen_by_class, inner_kernel, lean_kernel
from hdsolve.bandits.policies.state import (
    ASK,
    Decision,
    PolicyState,
    RowFit,
    count_pulls,
    draw,
    open_streak,
)

DECIDERS: dict[type, Any] = {}


class Environment(NamedTuple):
    """The true row, and the noise of the rounds from `first` + 1 on: normal, or uniform if `bernoulli`."""

    means: Array
    gaps: Array
    sigma: float
    bernoulli: bool
    noise: Array
    first: int
    marks: Array  # The rounds at which the regret is noted, ascending.


@chosen_by_class(DECIDERS)
def _decide(workspace: Any, fit: RowFit, state: PolicyState) -> Decision:
    """The decision of the policy that `workspace` belongs to."""
    decision: Decision = DECIDERS[type(workspace)](workspace, fit, state)
    return decision


@lean_kernel
def play(
    workspace: Any, fit: RowFit, state: PolicyState, environment: Environment, curve: Array, quota: int
) -> tuple[int, int]:
    """Play until the noise or a quota of decisions runs out. Return the next arm, or ASK, and its branch."""
    stop = environment.first + len(environment.noise)
    mark = 0
    while True:
        decision = _decide(workspace, fit, state)
        played = state.counters[0].played
        if decision.arm == ASK or played >= stop or quota == 0:
            return decision.arm, decision.branch
        while environment.marks[mark] <= played:
            mark += 1
        open_streak(fit, state, decision.arm)
        _hold(decision, state, environment, min(stop, environment.marks[mark], decision.until))
        if state.counters[0].played == environment.marks[mark]:
            curve[mark] = regret(state.pulls, environment.gaps)
        quota -= 1


@inner_kernel
def _hold(decision: Decision, state: PolicyState, environment: Environment, last: int) -> None:
    """Pull the decided arm once, and then for as long as its lease holds, up to round `last`."""
    counters = state.counters[0]
    start = counters.played
    played = start
    mean = environment.means[decision.arm]
    doubt = decision.doubt
    total = state.sums[decision.arm]
    streak = counters.streak_sum
    drift = 0.0
    while True:
        reward = reward_of(
            mean, environment.noise[played - environment.first], environment.sigma, environment.bernoulli
        )
        total += reward
        streak += reward
        drift += reward - decision.centre
        played += 1
        if played >= last or not decision.low < drift < decision.high:
            break
        if doubt > 0 and abs(draw(state.seed, played + 1) - 0.5) >= 0.5 - doubt:
            break
    state.sums[decision.arm] = total
    counters.streak_sum = streak
    count_pulls(state, decision.branch, played - start)


@inner_kernel
def reward_of(mean: float, noise: float, sigma: float, bernoulli: bool) -> float:
    if bernoulli:
        return 1.0 if noise < mean else 0.0
    return mean + sigma * noise


@lean_kernel
def regret(pulls: Array, gaps: Array) -> float:
    """The pseudo-regret: each arm's pulls times its true gap."""
    total = 0.0
    for arm in range(len(pulls)):
        total += pulls[arm] * gaps[arm]
    return total
