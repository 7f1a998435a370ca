"""The least expected cost, or number of queries, on the worst row, by column generation.

The master LP over the trees so far gives the upper bound and a hardest prior. Pricing is the average search
under that prior: a tree that beats the mix there is the next column. What every tree costs under any one prior
is a lower bound, by Yao's principle. If a few rounds leave a gap, a master in floats chooses the priors for a while.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from typing import Any

from hdsolve.lp import StoppedError
from hdsolve.model.plan import checked_plan
from hdsolve.runtime.checkpoint import Saved, Snapshot
from hdsolve.runtime.driver import Solver, Steps, bounds_line, drive
from hdsolve.runtime.proof import Proof
from hdsolve.runtime.run import Run
from hdsolve.trees.average.claims import claim_fields, without_search
from hdsolve.trees.randomized.certain import CertainPricing
from hdsolve.trees.randomized.master import PlanMix, RestrictedMaster
from hdsolve.trees.randomized.parameters import RandomizedParameters, RandomizedStatistics
from hdsolve.trees.randomized.pricing import Pricing
from hdsolve.trees.randomized.smoothing import SmoothedMaster
from hdsolve.trees.randomized.uncertain import UncertainPricing
from hdsolve.trees.task import Solved, Task


def least_randomized(task: Task, run: Run, parameters: RandomizedParameters | None = None) -> Solved:
    """Proved bounds on the least worst-row expectation, with the best mix and the hardest prior found."""
    solved = without_search(task)
    if solved is None:
        return drive(RandomizedSolver(task, run, parameters or RandomizedParameters()), run)
    uniform = (1,) * task.problem.rows
    if solved.plan is not None:
        solved = replace(solved, mix=((Fraction(1), solved.plan),), hardest_prior=_probabilities(uniform))
    if run.proof is not None:
        with _claim(run.proof, task, solved, uniform):
            pass
    return solved


@contextmanager
def _claim(proof: Proof, task: Task, solved: Solved, weights: Sequence[int]) -> Iterator[None]:
    """The steps written inside the block give the shuffles, and prove the lower bound under `weights`."""
    with proof.claim("randomized", claim_fields(task, solved)):
        proof.step("prior", weights)
        for probability, plan in solved.mix:
            proof.step("mix", probability, plan)
        yield


def _probabilities(weights: Sequence[int]) -> tuple[Fraction, ...]:
    """Few weights differ, so the rows share their Fractions."""
    total = sum(weights)
    by_weight = {weight: Fraction(weight, total) for weight in set(weights)}
    return tuple(by_weight[weight] for weight in weights)


class RandomizedSolver(Solver[Solved]):
    """Column generation, for a task that needs a query and allows one."""

    _master: RestrictedMaster

    def __init__(self, task: Task, run: Run, parameters: RandomizedParameters) -> None:
        rules = task.problem.rules
        self._task = task
        self._run = run
        self._parameters = parameters.suited_to(rules)
        pricing = CertainPricing if rules.certain_cells else UncertainPricing
        self._pricing: Pricing[Any] = pricing(task, run, self._parameters)
        self._mix: PlanMix | None = None
        self._smoothed: SmoothedMaster | None = None
        self._most_exact_plans = parameters.exact_rounds  # With more, smoothing is due.
        self._first_misses = 0
        self.statistics = RandomizedStatistics()

    def start(self) -> None:
        self._pricing.start()
        self._set_up_master()
        self._pricing.search.take_counting_bound()
        self._offer_pricing_plan()

    def resume(self, saved: Saved) -> None:
        self._pricing.resume(saved)
        self._set_up_master()
        self._resume_mix(saved)
        self._most_exact_plans = int(saved.state.get("most_exact_plans", self._most_exact_plans))
        self._first_misses = int(saved.state.get("misses", 0))
        self._pricing.search.take_counting_bound()

    def _set_up_master(self) -> None:
        most_orbits = self._parameters.most_unmerged_orbits
        self._master = RestrictedMaster(self._task.problem, self._pricing.group, most_orbits)

    def _resume_mix(self, saved: Saved) -> None:
        problem = self._task.problem
        plays = []
        if saved.version > 1:
            plays = [
                (Fraction(chance), checked_plan(problem, queries)) for chance, queries in saved.state["mix"]
            ]
        for queries in saved.state["plans"]:
            plan = checked_plan(problem, queries)
            self._master.add(plan)
            self._pricing.search.offer(plan)
        if plays:
            self._mix = self._master.mix_of(plays)
        elif self._master.plans:
            # Version 1 has no mix, and only the LP gives back an upper bound as good as the saved run's.
            self._mix, _ = self._master.solve(stop=None)

    def search(self) -> Steps[None]:
        if self._is_closed():
            return
        pricing = self._pricing
        while True:
            plan = yield from pricing.next_column()
            is_new = plan is not None and self._master.add(plan)
            if pricing.lower is None or (pricing.search.is_stuck and not is_new):
                return
            yield
            if self._is_smoothing_due():
                yield from self._play_smoothed_rounds()
            try:
                mix, weights = self._master.solve(self._run.budget.spent)
            except StoppedError:
                return
            self.statistics.exact_rounds += 1
            self._offer_mix(mix)
            if self._is_closed():
                return
            yield
            # Under the mix's hardest prior, each of its plans averages the mix's value.
            _, likeliest = mix.plays[0]
            pricing.aim_below(likeliest, weights)
            pricing.search.take_counting_bound()

    def _is_smoothing_due(self) -> bool:
        master = self._master
        has_few_orbits = len(master.orbit_sizes) <= self._parameters.most_unsmoothed_orbits
        if not self._parameters.smoothing or has_few_orbits or master.is_wide:
            return False
        return len(master.plans) > self._most_exact_plans

    def _play_smoothed_rounds(self) -> Steps[None]:
        """Find the columns of the optimum as nearly as floats can tell, and hand them to the exact master."""
        pricing = self._pricing
        halvings = self._parameters.smoothing_halvings
        smoothed = SmoothedMaster(self._master, pricing.hardest_weights, halvings, self._first_misses)
        self._smoothed = smoothed
        yield from smoothed.take_exact_plans()
        while not smoothed.is_settled:
            rival, weights = yield from smoothed.next_aim()
            if pricing.lower is None or smoothed.meets(pricing.lower):
                break
            pricing.aim_below(rival, weights)
            pricing.search.take_counting_bound()
            plan = yield from pricing.next_column()
            smoothed.take(rival if plan is None else plan)
            self.statistics.smoothed_rounds += 1
            yield
        self._offer_smoothed_mix()
        yield from smoothed.hand_over_plans()
        self._smoothed = None
        self._first_misses = 0
        self._most_exact_plans = len(self._master.plans) + self._parameters.exact_rounds

    def _is_closed(self) -> bool:
        lower = self._pricing.lower
        return lower is None or (self._mix is not None and lower == self._mix.value)

    def _offer_mix(self, mix: PlanMix) -> None:
        if self._mix is None or mix.value <= self._mix.value:
            self._mix = mix

    def _offer_smoothed_mix(self) -> None:
        """Floats chose its probabilities, but its value is worked out exactly."""
        if self._smoothed is not None and (plays := self._smoothed.rounded_plays()):
            rounded = self._master.mix_of(plays)
            if self._mix is None or rounded.value < self._mix.value:
                self._mix = rounded

    def _offer_pricing_plan(self) -> None:
        """One plan is a mix too, and the only one until the LP has been solved."""
        plan = self._pricing.search.plan
        if plan is None:
            return
        alone = self._master.mix_of([(Fraction(1), plan)])
        if self._mix is None or alone.value < self._mix.value:
            self._mix = alone

    def progress(self) -> str:
        lower = self._pricing.lower
        if lower is None:
            return "no tree fits"
        self._offer_smoothed_mix()
        unit = self._task.problem.cost_unit
        return bounds_line("randomized", lower * unit, None if self._mix is None else self._mix.value * unit)

    def answer(self) -> Solved:
        pricing = self._pricing
        if pricing.lower is None:
            return Solved(None, None, None)
        self._offer_pricing_plan()
        self._offer_smoothed_mix()
        unit = self._task.problem.cost_unit
        solved = Solved(
            lower=pricing.lower * unit,
            upper=None,
            plan=None,
            shuffles=tuple(zip(pricing.group.rows, pricing.group.queries, strict=True)),
            hardest_prior=_probabilities(pricing.hardest_weights),
        )
        if self._mix is None:
            return solved
        _, likeliest = self._mix.plays[0]
        return replace(solved, upper=self._mix.value * unit, plan=likeliest, mix=self._mix.plays)

    def write_claim(self, proof: Proof, answer: Solved) -> None:
        with _claim(proof, self._task, answer, self._pricing.hardest_weights):
            self._pricing.write_proof(proof)

    def claim_seconds(self) -> float:
        return self._pricing.proof_seconds()

    def snapshot(self) -> Snapshot:
        snapshot = self._pricing.snapshot()
        self._offer_pricing_plan()
        self._offer_smoothed_mix()
        plays = () if self._mix is None else self._mix.plays
        plans = list(self._master.plans)
        misses = self._first_misses
        if self._smoothed is not None:
            plans += self._smoothed.useful_plans()
            # The round that is under way counts as a miss, so that even the shortest sittings come to an exact one.
            misses = self._smoothed.misses + 1
        if self._pricing.search.plan is not None:
            plans.append(self._pricing.search.plan)
        state = {
            **snapshot.state,
            "plans": [plan.tolist() for plan in plans],
            "mix": [[str(probability), plan.tolist()] for probability, plan in plays],
            "most_exact_plans": self._most_exact_plans,
            "misses": misses,
        }
        return replace(snapshot, state=state)

    def close(self) -> None:
        self._pricing.close()
