"""The one compiled loop that plays every built-in policy, live or simulated."""

from typing import Any, NamedTuple

from hdsolve._jit.kernels import Array, chosen_by_class, inner_kernel, lean_kernel
from hdsolve.bandits.policies.tally import (
    ASK,
    PLAYED,
    STREAK_SUM,
    Decision,
    Fit,
    Tally,
    count_pulls,
    draw,
    open_streak,
)

DECIDERS: dict[type, Any] = {}


class World(NamedTuple):
    """The true row, and the noise of the rounds from `first` + 1 on: normal, or uniform if `bernoulli`."""

    means: Array
    gaps: Array
    sigma: float
    bernoulli: bool
    noise: Array
    first: int
    marks: Array  # The rounds at which the regret is noted, ascending.


@chosen_by_class(DECIDERS)
def _decide(rule: Any, fit: Fit, tally: Tally) -> Decision:
    """The decision of the policy that `rule` belongs to."""
    decision: Decision = DECIDERS[type(rule)](rule, fit, tally)
    return decision


@lean_kernel
def play(rule: Any, fit: Fit, tally: Tally, world: World, curve: Array, quota: int) -> tuple[int, int]:
    """Play until the noise or a quota of decisions runs out. Return the next arm, or ASK, and its branch."""
    stop, mark = world.first + len(world.noise), 0
    while True:
        decision = _decide(rule, fit, tally)
        played = tally.counters[PLAYED]
        if decision.arm == ASK or played >= stop or quota == 0:
            return decision.arm, decision.branch
        while world.marks[mark] <= played:
            mark += 1
        open_streak(fit, tally, decision.arm)
        _hold(decision, tally, world, min(stop, world.marks[mark], decision.until))
        if tally.counters[PLAYED] == world.marks[mark]:
            curve[mark] = regret(tally.pulls, world.gaps)
        quota -= 1


@inner_kernel
def _hold(decision: Decision, tally: Tally, world: World, last: int) -> None:
    """Pull the decided arm once, and then for as long as its lease holds, up to round `last`."""
    start = played = tally.counters[PLAYED]
    mean, doubt = world.means[decision.arm], decision.doubt
    total, streak, drift = tally.sums[decision.arm], tally.levels[STREAK_SUM], 0.0
    while True:
        reward = reward_of(mean, world.noise[played - world.first], world.sigma, world.bernoulli)
        total += reward
        streak += reward
        drift += reward - decision.centre
        played += 1
        if played >= last or not decision.low < drift < decision.high:
            break
        if doubt > 0 and abs(draw(tally.seed, played + 1) - 0.5) >= 0.5 - doubt:
            break
    tally.sums[decision.arm], tally.levels[STREAK_SUM] = total, streak
    count_pulls(tally, decision.branch, played - start)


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
