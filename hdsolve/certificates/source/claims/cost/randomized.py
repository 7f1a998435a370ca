"""The claim `randomized`: bounds on the least expected number of queries that a mix of trees asks of its worst row."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from hdsolve.certificates.source.claims.cost.lemmas import CostClaimState
from hdsolve.certificates.source.claims.cost.rules import COST_RULES, cost_conclusion, cost_statement
from hdsolve.certificates.source.errors import require
from hdsolve.certificates.source.game import StatedGame
from hdsolve.certificates.source.steps import Step, StepReader, rule_for
from hdsolve.certificates.source.symmetries import StatedSymmetry, orbit_of
from hdsolve.certificates.source.table import StatedTable
from hdsolve.certificates.source.values import Fields, array, rational, record


class RandomizedClaimState(CostClaimState):
    """Beside the lemmas, the mix of trees so far."""

    def __init__(self, game: StatedGame, steps: StepReader, fields: Fields, prior: Any) -> None:
        super().__init__(game, steps, fields, prior)
        self.total_probability = Fraction(0)
        self.expectations = [Fraction(0)] * game.rows
        self.shuffles: list[StatedSymmetry] = []


def randomized_mix(proof: RandomizedClaimState, step: Step) -> None:
    """["mix", p, plan]: the plan is played with probability p."""
    _, probability, plan = array(step, 3)
    probability = rational(probability)
    require(probability > 0, "a plan's probability is not positive")
    proof.total_probability += probability
    for row, depth in enumerate(proof.play(plan)):
        proof.expectations[row] += probability * depth


def randomized_shuffles(proof: RandomizedClaimState, step: Step) -> None:
    """["shuffles", symmetries]: the plan is played under a uniformly random element of the group that they generate."""
    _, numbers = array(step, 2)
    proof.shuffles = proof.cited_symmetries(numbers)


RANDOMIZED_RULES: dict[str, Callable[[RandomizedClaimState, Step], None]] = {
    "mix": randomized_mix,
    "shuffles": randomized_shuffles,
    **COST_RULES,
}


def check_randomized(table: StatedTable, fields: Fields, steps: StepReader) -> str:
    """A mix proves the upper bound. The least average under any prior is a lower bound (Yao's principle)."""
    goal, _, _, lower, upper = record(fields, "goal", "max_depth", "first", "lower", "upper")
    prior = array(*steps.expect("prior", 1))
    proof = RandomizedClaimState(StatedGame(table, goal), steps, fields, prior)
    for step in steps.until_qed():
        rule = rule_for(step, RANDOMIZED_RULES, "this claim")
        rule(proof, step)
    if proof.first is not None:
        _require_shuffles_fix(proof, proof.first)
    if upper is not None:
        _require_expectations_within(proof, upper)
    cost_conclusion(proof, lower)
    return cost_statement("the least expected number of queries on the worst row", fields)


def _require_shuffles_fix(proof: RandomizedClaimState, first: int) -> None:
    """A shuffled plan must still start with the first query. A guess follows its row."""
    guessed = proof.game.guessed_row(first)
    for shuffle in proof.shuffles:
        fixed = shuffle.queries[first] == first if guessed is None else shuffle.keeps({guessed})
        require(fixed, "a shuffle moves the first query")


def _require_expectations_within(proof: RandomizedClaimState, upper: Any) -> None:
    """A random shuffle sends a row to each row of its orbit equally often, so its expectation is their mean."""
    require(proof.total_probability == 1, "the probabilities do not add up to 1")
    limit = rational(upper) / proof.game.cost_unit
    permutations = [shuffle.rows for shuffle in proof.shuffles]
    unseen = set(range(proof.game.rows))
    while unseen:
        orbit = orbit_of([unseen.pop()], permutations)
        unseen -= orbit
        total = sum(proof.expectations[row] for row in orbit)
        require(total <= limit * len(orbit), "a row's expectation is above the upper bound")
