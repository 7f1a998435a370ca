"""Bounds that one objective lends to another.

Under any prior, least average ≤ randomized value ≤ least worst case, and any tree bounds every objective from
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

_GREEDY = "greedy"
# For each objective, the lower bounds that are proved outside its own search, by their source.
OutsideBounds = dict[str, dict[str, Fraction]]


def better_of(one: Solved, other: Solved) -> Solved:
    """The higher lower bound and the better tree of two attempts, neither under a depth cap."""
    proving = max(other, one, key=lambda solved: solved.lower or 0)
    playing = min(other, one, key=lambda solved: (solved.upper is None, solved.upper))
    return replace(playing, lower=proving.lower, hardest_prior=proving.hardest_prior)


def borrow(
    task: Task, run: Run, solved: dict[str, Solved], greedy: dict[str, Array], outside_bounds: OutsideBounds
) -> list[str]:
    """Tighten `solved` in place, and say what was borrowed. `greedy` has each rule's plan, by its name."""
    notes: list[str] = []
    lent: dict[str, Fraction] = {}
    unit = task.problem.cost_unit
    plans = {_GREEDY if len(greedy) == 1 else f"{_GREEDY} ({rule})": plan for rule, plan in greedy.items()}
    for objective in ("depth", "average"):
        plan = solved[objective].plan
        if plan is not None:
            plans[f"the search for the {objective}"] = plan
    # In this order, each optimum is at most the next.
    for objective in ("average", "randomized", "depth"):
        own = solved[objective]
        lowers = outside_bounds[objective] | lent
        source = max(lowers, key=lowers.__getitem__)
        lower = ceil(lowers[source] / unit) * unit if objective == "depth" else lowers[source]
        if lower > (own.lower or 0):
            own = replace(own, lower=lower, hardest_prior=())
            notes.append(f"The lower bound for {objective} comes from {source}.")
        if own.lower != own.upper:
            own, lender = _with_best_plan(task, run, objective, own, plans)
            if lender is not None:
                notes.append(f"The tree for {objective} comes from {lender}.")
        solved[objective] = own
        lent[f"that for {objective}"] = own.lower or Fraction(0)
    return notes


def _with_best_plan(
    task: Task, run: Run, objective: str, own: Solved, plans: dict[str, Array]
) -> tuple[Solved, str | None]:
    """The cheapest of `plans` in place of the objective's own tree, and its name, if it is better."""
    costs = {name: cost_of(task, objective, plan) for name, plan in plans.items()}
    lender = min(costs, key=costs.__getitem__)
    if own.upper is not None and own.upper <= costs[lender]:
        return own, None
    plan = plans[lender]
    if run.proof is not None:
        lower, witness = cheap_bound(task, objective, run.budget)
        prove_plan(run.proof, task, objective, plan, lower, witness, is_greedy=lender.startswith(_GREEDY))
    mix = ((Fraction(1), plan),) if objective == "randomized" else ()
    return replace(own, upper=costs[lender], plan=plan, mix=mix, shuffles=()), lender
