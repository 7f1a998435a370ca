"""The claim `randomized`: bounds on the least expected cost of a mix of trees on its worst row."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from hdsolve.certificates.source.claims.cost.lemmas import CostClaimState
from hdsolve.certificates.source.claims.cost.rules import COST_RULES, cost_conclusion
from hdsolve.certificates.source.claims.cost.uncertain import CHANCE_RULES, ChanceProof, chance_conclusion
from hdsolve.certificates.source.errors import require
from hdsolve.certificates.source.game import StatedGame, eps_and_rest, new_game
from hdsolve.certificates.source.steps import Step, StepReader, rule_for
from hdsolve.certificates.source.symmetries import StatedSymmetry, orbit_of
from hdsolve.certificates.source.table import StatedTable
from hdsolve.certificates.source.values import Fields, array, rational, record


class StatedMix:
    """The plans of a mix so far, by what they cost each row."""

    def __init__(self, game: StatedGame) -> None:
        self._game = game
        self._total_probability = Fraction(0)
        self._expectations = [Fraction(0)] * game.rows

    def add(self, probability: Fraction, costs: list[Fraction | int]) -> None:
        self._total_probability += probability
        for row, cost in enumerate(costs):
            self._expectations[row] += probability * cost

    def require_within(self, upper: Any, shuffles: list[StatedSymmetry]) -> None:
        """A random shuffle sends a row to each row of its orbit equally often, so its expectation is their mean."""
        if upper is None:
            return
        require(self._total_probability == 1, "the probabilities do not add up to 1")
        limit = rational(upper) / self._game.cost_unit
        permutations = [shuffle.rows for shuffle in shuffles]
        unseen = set(range(self._game.rows))
        while unseen:
            orbit = orbit_of([unseen.pop()], permutations)
            unseen -= orbit
            total = sum(self._expectations[row] for row in orbit)
            require(total <= limit * len(orbit), "a row's expectation is above the upper bound")


class RandomizedClaimState(CostClaimState):
    """Beside the lemmas, the mix of trees so far, and the symmetries that shuffle it."""

    def __init__(self, game: StatedGame, steps: StepReader, fields: Fields, prior: Any) -> None:
        super().__init__(game, steps, fields, prior)
        self.mix = StatedMix(game)
        self.shuffles: list[StatedSymmetry] = []


class ChanceMixState(ChanceProof):
    """Likewise where cells are uncertain. There are no symmetries."""

    def __init__(self, game: StatedGame, steps: StepReader, fields: Fields, prior: Any) -> None:
        super().__init__(game, steps, fields, prior)
        self.mix = StatedMix(game)


def randomized_mix(proof: RandomizedClaimState | ChanceMixState, step: Step) -> None:
    """["mix", p, plan]: the plan is played with probability p."""
    _, probability, plan = array(step, 3)
    probability = rational(probability)
    require(probability > 0, "a plan's probability is not positive")
    proof.mix.add(probability, proof.play(plan))


def randomized_shuffles(proof: RandomizedClaimState, step: Step) -> None:
    """["shuffles", symmetries]: the plan is played under a uniformly random element of the group that they generate."""
    _, numbers = array(step, 2)
    proof.shuffles = proof.cited_symmetries(numbers)


RANDOMIZED_RULES: dict[str, Callable[[RandomizedClaimState, Step], None]] = {
    "mix": randomized_mix,
    "shuffles": randomized_shuffles,
    **COST_RULES,
}
CHANCE_MIX_RULES: dict[str, Callable[[ChanceMixState, Step], None]] = {"mix": randomized_mix, **CHANCE_RULES}


def check_randomized(table: StatedTable, fields: Fields, steps: StepReader) -> None:
    """A mix proves the upper bound. The least average under any prior is a lower bound (Yao's principle)."""
    eps, fields = eps_and_rest(table, fields)
    goal, _, _, lower, upper = record(fields, "goal", "max_depth", "first", "lower", "upper")
    prior = array(*steps.expect("prior", 1))
    game = new_game(table, goal, eps)
    if game.certain_cells:
        _check_certain_mix(RandomizedClaimState(game, steps, fields, prior), lower, upper)
    else:
        _check_uncertain_mix(ChanceMixState(game, steps, fields, prior), lower, upper)


def _check_certain_mix(proof: RandomizedClaimState, lower: Any, upper: Any) -> None:
    for step in proof.steps.until_qed(proof):
        rule_for(step, RANDOMIZED_RULES, "this claim")(proof, step)
    if proof.first is not None:
        _require_shuffles_fix(proof, proof.first)
    proof.mix.require_within(upper, proof.shuffles)
    cost_conclusion(proof, lower)


def _check_uncertain_mix(proof: ChanceMixState, lower: Any, upper: Any) -> None:
    for step in proof.steps.until_qed(proof):
        rule_for(step, CHANCE_MIX_RULES, "a claim on uncertain cells")(proof, step)
    proof.mix.require_within(upper, shuffles=[])
    chance_conclusion(proof, lower)


def _require_shuffles_fix(proof: RandomizedClaimState, first: int) -> None:
    """A shuffled plan must still start with the first query. A guess follows its row."""
    guessed = proof.game.guessed_row(first)
    for shuffle in proof.shuffles:
        fixed = shuffle.queries[first] == first if guessed is None else shuffle.keeps({guessed})
        require(fixed, "a shuffle moves the first query")
