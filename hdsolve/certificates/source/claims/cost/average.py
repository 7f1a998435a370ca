"""The claim `average`: bounds on the least average cost, or number of queries, under a prior."""

from operator import mul
from typing import Any

from hdsolve.certificates.source.claims.cost.lemmas import CostClaimState
from hdsolve.certificates.source.claims.cost.rules import COST_RULES, cost_conclusion
from hdsolve.certificates.source.claims.cost.uncertain import CHANCE_RULES, ChanceProof, chance_conclusion
from hdsolve.certificates.source.errors import require
from hdsolve.certificates.source.game import eps_and_rest, new_game
from hdsolve.certificates.source.steps import StepReader, rule_for
from hdsolve.certificates.source.table import StatedTable
from hdsolve.certificates.source.values import Fields, rational, record


def check_average(table: StatedTable, fields: Fields, steps: StepReader) -> None:
    """A plan proves the upper bound, and lemmas the lower bound."""
    eps, fields = eps_and_rest(table, fields)
    goal, _, _, prior, lower, upper = record(fields, "goal", "max_depth", "first", "prior", "lower", "upper")
    game = new_game(table, goal, eps)
    proof = (CostClaimState if game.certain_cells else ChanceProof)(game, steps, fields, prior)
    if upper is not None:
        (plan,) = steps.expect("plan", 1)
        average_plan(proof, plan, upper)
    if isinstance(proof, ChanceProof):
        for step in steps.until_qed(proof):
            rule_for(step, CHANCE_RULES, "a claim on uncertain cells")(proof, step)
        chance_conclusion(proof, lower)
    else:
        for step in steps.until_qed(proof):
            rule_for(step, COST_RULES, "this claim")(proof, step)
        cost_conclusion(proof, lower)


def average_plan(proof: CostClaimState | ChanceProof, plan: Any, upper: Any) -> None:
    """["plan", queries]: a tree whose weighted average is at most the upper bound."""
    cost = sum(map(mul, proof.weights, proof.play(plan))) * proof.game.cost_unit
    require(cost <= rational(upper) * sum(proof.weights), "the plan's average is above the upper bound")
