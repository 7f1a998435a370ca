"""A master problem in floats, which chooses the priors to price under and decides nothing.

The LP's hardest prior jumps between extremes, and a tree that is best at an extreme is of little use at the optimum.
So the prior is drawn towards a *centre*, the hardest one that has been priced so far (Wentges). If the new tree does
not cut off the LP's own prior, the LP's share of the next is doubled, until it is the whole.
"""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.lp.growing import GrowingProgram
from hdsolve.runtime.driver import Steps
from hdsolve.trees.randomized.master import RestrictedMaster

_TOTAL_WEIGHT = 2**36
_TOTAL_CHANCE = 10**9
_PLANS_PER_STEP = 16
_CUTS_OFF = 1e-9
_NEARLY_TIGHT = 1e-7


class SmoothedMaster:
    """Starts from the plans of an exact master. A prior here is each orbit's share of the weight.

    Attributes:
        misses: how many plans in a row have not cut off the LP's prior.
    """

    def __init__(self, master: RestrictedMaster, centre: Sequence[int], halvings: int, misses: int) -> None:
        self.misses = misses
        self._master = master
        self._halvings = halvings
        self._plans: list[Array] = []
        self._program = GrowingProgram(len(master.orbit_sizes))
        self._unit = float(self._mean_costs(master.plans[0]).max())
        self._centre = master.shares_of(centre)
        self._prior = self._centre

    @property
    def is_settled(self) -> bool:
        """Whether pricing under the LP's own prior has found nothing, so that only exact numbers can go on."""
        return self.misses > self._halvings

    def meets(self, lower: Fraction) -> bool:
        """Whether the LP's value has come down to a proved lower bound, as nearly as floats can tell."""
        return bool(self._program.point.sum() * float(lower) / self._unit > 1 - _CUTS_OFF)

    def take_exact_plans(self) -> Steps[None]:
        for number, plan in enumerate(self._master.plans, 1):
            self._add(plan)
            if number % _PLANS_PER_STEP == 0:
                yield

    def hand_over_plans(self) -> Steps[None]:
        for number, plan in enumerate(self.useful_plans(), 1):
            self._master.add(plan)
            if number % _PLANS_PER_STEP == 0:
                yield

    def _mean_costs(self, plan: Array) -> Array:
        means: Array = self._master.column_of(plan).astype(float) / self._master.orbit_sizes
        return means

    def _add(self, plan: Array) -> None:
        self._plans.append(plan)
        self._program.add(self._mean_costs(plan) / self._unit)

    def next_aim(self) -> Steps[tuple[Array, tuple[int, ...]]]:
        """The plan to beat, and the rows' weights under which to beat it."""
        yield from self._program.solve()
        hardest = self._program.point / self._program.point.sum()
        share = 0.5 ** (self._halvings - self.misses)
        self._prior = share * hardest + (1 - share) * self._centre
        weights = np.rint(self._prior / self._master.orbit_sizes * _TOTAL_WEIGHT).astype(np.int64)
        cheapest = int(self._program.left_sides(self._prior).argmin())
        return self._plans[cheapest], self._master.by_row(weights)

    def take(self, plan: Array) -> None:
        """Learn from the plan that pricing found for the latest aim."""
        program = self._program
        self._add(plan)
        if program.left_sides(program.point)[-1] < 1 - _CUTS_OFF:
            self.misses = 0
        else:
            self.misses += 1
        if program.left_sides(self._prior).min() > program.left_sides(self._centre).min():
            self._centre = self._prior

    def useful_plans(self) -> list[Array]:
        """Those that are as good as any under the LP's latest prior, if it has one."""
        if not self._program.duals:
            return []
        sides = self._program.left_sides(self._program.point)
        return [self._plans[number] for number in np.flatnonzero(sides < 1 + _NEARLY_TIGHT)]

    def rounded_plays(self) -> list[tuple[Fraction, Array]]:
        """The LP's latest mix, if it has one, with probabilities that add up to exactly 1. The likeliest is first."""
        duals = self._program.duals
        total = sum(duals.values())
        chances = {number: int(dual / total * _TOTAL_CHANCE) for number, dual in duals.items()}
        played = sorted((number for number in chances if chances[number]), key=lambda each: -chances[each])
        if played:
            chances[played[0]] += _TOTAL_CHANCE - sum(chances.values())
        return [(Fraction(chances[number], _TOTAL_CHANCE), self._plans[number]) for number in played]
