"""Bounds that one objective lends to another.

Under any prior, least average ≤ randomized value ≤ least depth, and any tree bounds every objective from
above. A lower bound that is lent has its own claim in the certificate already. A tree that is lent gets one
here.
"""

from dataclasses import replace
from fractions import Fraction
from math import ceil

from hdsolve._jit.kernels import Array
from hdsolve.runtime.run import Run
from hdsolve.trees.costs import cost_of
from hdsolve.trees.strategy_claim import cheap_bound, prove_plan
from hdsolve.trees.task import Solved, Task


def better_of(one: Solved, other: Solved) -> Solved:
    """The higher lower bound and the better tree of two attempts, neither under a depth cap."""
    proving = max(other, one, key=lambda solved: solved.lower or 0)
    playing = min(other, one, key=lambda solved: (solved.upper is None, solved.upper))
    return replace(playing, lower=proving.lower, hardest_prior=proving.hardest_prior)


def borrow(
    task: Task, run: Run, solved: dict[str, Solved], greedy: Array, floors: dict[str, dict[str, Fraction]]
) -> list[str]:
    """Tighten `solved` in place, and say what was borrowed. `floors[objective][source]` is a lower bound."""
    notes: list[str] = []
    lent: dict[str, Fraction] = {}
    plans = {"greedy": greedy} | {
        f"the search for the {name}": found
        for name in ("depth", "average")
        if (found := solved[name].plan) is not None
    }
    for objective in ("average", "randomized", "depth"):
        own = solved[objective]
        lowers = floors[objective] | lent
        source = max(lowers, key=lowers.__getitem__)
        lower = Fraction(ceil(lowers[source])) if objective == "depth" else lowers[source]
        if lower > (own.lower or 0):
            own = replace(own, lower=lower, hardest_prior=())
            notes.append(f"The lower bound for {objective} comes from {source}.")
        if own.lower != own.upper:
            own, lender = _with_best_plan(task, run, objective, own, plans)
            notes += [f"The tree for {objective} comes from {lender}."] if lender else []
        solved[objective] = own
        lent[f"that for {objective}"] = own.lower or Fraction(0)
    return notes


def _with_best_plan(
    task: Task, run: Run, objective: str, own: Solved, plans: dict[str, Array]
) -> tuple[Solved, str | None]:
    costs = {name: cost_of(task, objective, plan) for name, plan in plans.items()}
    lender = min(costs, key=costs.__getitem__)
    if own.upper is not None and own.upper <= costs[lender]:
        return own, None
    plan = plans[lender]
    if run.proof is not None:
        prove_plan(run.proof, task, objective, plan, *cheap_bound(task, objective, run.budget))
    mix = ((Fraction(1), plan),) if objective == "randomized" else ()
    return replace(own, upper=costs[lender], plan=plan, mix=mix, shuffles=()), lender
