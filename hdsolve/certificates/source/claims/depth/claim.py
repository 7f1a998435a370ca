"""The claim `depth`: bounds on the least worst case of any tree. docs/certificates/depth.md defines it."""

from typing import Any

from hdsolve.certificates.source.claims.depth.costs import (
    WORST_COST_RULES,
    WorstCostState,
    worst_cost_conclusion,
)
from hdsolve.certificates.source.claims.depth.queries import DEPTH_RULES, DepthClaimState, depth_conclusion
from hdsolve.certificates.source.errors import require, well_formed
from hdsolve.certificates.source.game import StatedGame, eps_and_rest, new_game
from hdsolve.certificates.source.plans import play, starts_with
from hdsolve.certificates.source.steps import StepReader, rule_for
from hdsolve.certificates.source.table import StatedTable
from hdsolve.certificates.source.values import Fields, integer, integer_or_null, rational, record


def depth_plan(game: StatedGame, plan: Any, first: int | None, cap: int | None, upper: Any) -> None:
    """["plan", queries]: a tree that starts with `first`, and keeps to the upper bound and the cap."""
    played = play(game, plan)
    require(starts_with(plan, first), "the plan starts with another query")
    excess = "dearer" if game.table.is_priced else "deeper"
    require(played.worst_cost * game.cost_unit <= rational(upper), f"the plan is {excess} than claimed")
    require(cap is None or played.depth <= cap, "the plan is deeper than claimed")


def _proved_worst_case(game: StatedGame, steps: StepReader, first: int | None, cap: int | None) -> int:
    """Check the lemmas, and return the units that they prove of every tree within the cap."""
    if game.unit_cost and game.certain_cells:
        proof = DepthClaimState(game, steps, first)
        for step in steps.until_qed(proof):
            rule_for(step, DEPTH_RULES, "a depth claim")(proof, step)
        return depth_conclusion(proof, first)
    priced = WorstCostState(game, steps, first)
    for step in steps.until_qed(priced):
        rule_for(step, WORST_COST_RULES, "a depth claim with unequal costs or uncertain cells")(priced, step)
    return worst_cost_conclusion(priced, first, cap)


def check_depth(table: StatedTable, fields: Fields, steps: StepReader) -> None:
    """A plan proves the upper bound, and lemmas the lower bound. With no lower bound, they must pass the cap."""
    eps, fields = eps_and_rest(table, fields)
    goal, first, cap, lower, upper = record(fields, "goal", "first", "max_depth", "lower", "upper")
    game = new_game(table, goal, eps)
    first = integer_or_null(first, game.queries)
    cap = integer_or_null(cap)
    if lower is None:
        well_formed(upper is None and cap is not None, "only a cap can be infeasible")
    if upper is not None:
        (plan,) = steps.expect("plan", 1)
        depth_plan(game, plan, first, cap, upper)

    # No tree within the cap costs more than the dearest query at every level.
    wanted = integer(cap) * max(game.costs) + 1 if lower is None else rational(lower) / game.cost_unit
    require(_proved_worst_case(game, steps, first, cap) >= wanted, "the lemmas do not reach the lower bound")
