"""The least expected number of queries on the worst row, by column generation.

The master LP over the trees so far gives the upper bound and a hardest prior. Pricing is the average search
under that prior: a tree that beats the mix there is the next column. What every tree costs under any one prior
is a lower bound, by Yao's principle.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from hdsolve._jit.kernels import Array
from hdsolve.lp import StoppedError
from hdsolve.model.plan import checked_plan
from hdsolve.runtime.checkpoint import Saved, Snapshot
from hdsolve.runtime.driver import Solver, Steps, bounds_line, drive
from hdsolve.runtime.proof import Proof
from hdsolve.runtime.run import Run
from hdsolve.runtime.spool import Spool
from hdsolve.trees.average.claims import claim_fields, without_search
from hdsolve.trees.average.data import new_data, weight_scale
from hdsolve.trees.average.kernels.layout import AverageData
from hdsolve.trees.average.parameters import AverageStatistics
from hdsolve.trees.average.prior_search import PriorSearch
from hdsolve.trees.average.refine import refine
from hdsolve.trees.average.symmetries import DeclaredSymmetries, find_symmetries, resume_symmetries
from hdsolve.trees.greedy import greedy_strategy
from hdsolve.trees.randomized.master import PlanMix, RestrictedMaster
from hdsolve.trees.randomized.parameters import RandomizedParameters
from hdsolve.trees.task import Solved, Task


class _PriorBound(NamedTuple):
    """A prior under which every tree averages at least `value`, with the proof. None if no tree fits the cap."""

    value: Fraction | None
    weights: Sequence[int]
    lemmas: Spool

    def beats(self, other: "_PriorBound") -> bool:
        return other.value is not None and (self.value is None or self.value > other.value)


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

    _symmetries: DeclaredSymmetries
    _data: AverageData
    _master: RestrictedMaster
    _pricing: PriorSearch
    _target: int  # A plan that costs less under the pricing's prior is the next column.

    def __init__(self, task: Task, run: Run, parameters: RandomizedParameters) -> None:
        self._task = task
        self._run = run
        self._parameters = parameters.suited_to(task.problem.rules)
        self._uniform = (1,) * task.problem.rows
        self._bound = _PriorBound(Fraction(0), self._uniform, Spool())
        self._mix: PlanMix | None = None
        self._pricing_work = 0
        self._proof_work = 0
        self._earlier_statistics = AverageStatistics()

    @property
    def statistics(self) -> AverageStatistics:
        statistics = self._pricing.statistics
        statistics.add(self._earlier_statistics)
        return statistics

    def start(self) -> None:
        task = self._task
        greedy = greedy_strategy(task.problem, self._run.budget, task.first)
        self._set_up(find_symmetries(task, self._run, self._parameters, None), self._uniform)
        self._pricing.offer(greedy.plan)
        self._pricing.take_counting_bound()
        self._offer_pricing_plan()

    def resume(self, saved: Saved) -> None:
        state = saved.state
        symmetries, has_grown = resume_symmetries(self._task, self._run, self._parameters, None, saved)
        if saved.version == 1:
            value, bound_weights = state["floor"]
            lower, pricing_weights = state["pursuit"]
            bound_lemmas = saved.proof("floor")
        else:
            value = state["bound"]["value"]
            bound_weights = state["bound"]["weights"]
            lower = state["pricing"]["lower"]
            pricing_weights = state["pricing"]["weights"]
            bound_lemmas = saved.proof("bound")
        self._bound = _PriorBound(
            value=None if value is None else Fraction(value),
            weights=self._read_weights(bound_weights),
            lemmas=Spool(bound_lemmas),
        )
        self._set_up(symmetries, self._read_weights(pricing_weights))
        self._pricing.restore(int(lower), saved.proof("lemmas"), saved.cache("records"))
        if has_grown:
            # The new symmetries need not keep the saved prior, but they do keep the uniform one.
            self._change_prior(self._uniform)
        elif saved.version > 1:
            self._target = int(state["pricing"]["target"])
        self._resume_mix(saved)
        self._pricing.take_counting_bound()

    def _read_weights(self, saved: Sequence[str]) -> tuple[int, ...]:
        if len(saved) != self._task.problem.rows:
            raise ValueError("a prior does not fit the table")
        return tuple(int(weight, 16) for weight in saved)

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
            self._pricing.offer(plan)
        if plays:
            self._mix = self._master.mix_of(plays)
        elif self._master.plans:
            # Version 1 has no mix, and only the LP gives back an upper bound as good as the saved run's.
            self._mix, _ = self._master.solve(stop=None)

    def _set_up(self, symmetries: DeclaredSymmetries, weights: Sequence[int]) -> None:
        problem = self._task.problem
        self._symmetries = symmetries
        self._data = symmetries.added_to(new_data(problem, self._parameters))
        self._master = RestrictedMaster(problem, symmetries.group, self._parameters.most_unmerged_orbits)
        self._open_pricing(weights)

    def _open_pricing(self, weights: Sequence[int]) -> None:
        self._pricing = PriorSearch(self._task, self._run, self._parameters, self._data, weights)
        self._target = self._pricing.infinity

    def _change_prior(self, weights: Sequence[int]) -> None:
        self._bound = self._best_bound()
        self._earlier_statistics.add(self._pricing.statistics)
        self._pricing.pool.close()
        self._open_pricing(weights)

    def search(self) -> Steps[None]:
        if self._is_closed():
            return
        while True:
            yield from self._price()
            plan = yield from self._conclude_pricing()
            is_new = plan is not None and self._master.add(plan)
            if self._best_bound().value is None or (self._pricing.is_stuck and not is_new):
                return
            yield
            try:
                mix, weights = self._master.solve(self._run.budget.spent)
            except StoppedError:
                return
            self._offer_mix(mix)
            if self._is_closed():
                return
            yield
            self._aim_at(mix, weights)

    def _is_closed(self) -> bool:
        lower = self._best_bound().value
        return lower is None or (self._mix is not None and lower == self._mix.value)

    def _aim_at(self, mix: PlanMix, weights: Sequence[int]) -> None:
        """Set out to beat a mix under its hardest prior, where each of its plans averages the mix's value."""
        self._change_prior(weights)
        pricing = self._pricing
        _, likeliest = mix.plays[0]
        pricing.offer(likeliest)
        # Rounding moves a cost by less than the queries asked of all rows, so beating this beats the mix.
        slack = 0 if pricing.scale == 1 else len(weights) ** 2
        self._target = pricing.upper - slack
        pricing.take_counting_bound()

    def _price(self) -> Steps[None]:
        """Search under the current prior until a tree beats the mix, or none can."""
        pricing = self._pricing
        parameters = self._parameters
        yield from pricing.find_first_plan()
        while pricing.is_open and pricing.upper >= self._target:
            if parameters.beam:
                work = max(parameters.first_proof_work, pricing.work // parameters.proof_share)
                yield from pricing.improve(work, enough=self._target)
            if pricing.upper >= self._target:
                yield from pricing.play_round()
        # Columns alone never raise the lower bound, so a share of the work goes to proofs.
        self._pricing_work += pricing.work
        if parameters.rising_targets and self._pricing_work >= parameters.proof_share * self._proof_work:
            before = pricing.work
            yield from pricing.raise_lower(max(parameters.first_proof_work, self._proof_work))
            self._proof_work += pricing.work - before

    def _conclude_pricing(self) -> Steps[Array | None]:
        """The plan for the next column. If none beat the target, the exact weights must say whether one can."""
        pricing = self._pricing
        if pricing.upper < self._target:
            return pricing.plan
        optimum = yield from refine(pricing)
        if optimum is None:
            return pricing.plan
        exact = _PriorBound(
            Fraction(optimum.cost, pricing.total_weight), pricing.weights, pricing.pool.lemmas
        )
        if exact.beats(self._bound):
            self._bound = exact
        return optimum.plan

    def _best_bound(self) -> _PriorBound:
        pricing = self._pricing
        latest = _PriorBound(pricing.least_average, pricing.weights, pricing.pool.lemmas)
        return latest if latest.beats(self._bound) else self._bound

    def _offer_mix(self, mix: PlanMix) -> None:
        if self._mix is None or mix.value <= self._mix.value:
            self._mix = mix

    def _offer_pricing_plan(self) -> None:
        """One plan is a mix too, and the only one until the LP has been solved."""
        if self._pricing.plan is None:
            return
        alone = self._master.mix_of([(Fraction(1), self._pricing.plan)])
        if self._mix is None or alone.value < self._mix.value:
            self._mix = alone

    def progress(self) -> str:
        lower = self._best_bound().value
        if lower is None:
            return "no tree fits"
        return bounds_line("randomized", lower, None if self._mix is None else self._mix.value)

    def answer(self) -> Solved:
        bound = self._best_bound()
        if bound.value is None:
            return Solved(None, None, None)
        self._offer_pricing_plan()
        group = self._symmetries.group
        solved = Solved(
            lower=bound.value,
            upper=None,
            plan=None,
            shuffles=tuple(zip(group.rows, group.queries, strict=True)),
            hardest_prior=_probabilities(bound.weights),
        )
        if self._mix is None:
            return solved
        _, likeliest = self._mix.plays[0]
        return replace(solved, upper=self._mix.value, plan=likeliest, mix=self._mix.plays)

    def write_claim(self, proof: Proof, answer: Solved) -> None:
        bound = self._best_bound()
        first = self._symmetries.first_number
        with _claim(proof, self._task, answer, bound.weights):
            proof.write(self._symmetries.steps)
            proof.step("shuffles", list(range(first, first + len(self._symmetries.group))))
            proof.step("scale", weight_scale(self._task.problem, bound.weights, self._parameters))
            proof.write_all(bound.lemmas.chunks())

    def snapshot(self) -> Snapshot:
        """Weights are in hexadecimal, which Python converts at any length."""
        pricing = self._pricing
        pricing.pool.stop_helpers()
        self._offer_pricing_plan()
        plays = () if self._mix is None else self._mix.plays
        plans = self._master.plans if pricing.plan is None else [*self._master.plans, pricing.plan]
        return Snapshot(
            state={
                "group": self._symmetries.group.to_json(),
                "plans": [plan.tolist() for plan in plans],
                "mix": [[str(probability), plan.tolist()] for probability, plan in plays],
                "bound": {
                    "value": None if self._bound.value is None else str(self._bound.value),
                    "weights": [hex(weight) for weight in self._bound.weights],
                },
                "pricing": {
                    "lower": pricing.lower,
                    "target": self._target,
                    "weights": [hex(weight) for weight in pricing.weights],
                },
            },
            proofs={
                "symmetries": [self._symmetries.steps],
                "bound": self._bound.lemmas.chunks(),
                "lemmas": pricing.pool.lemmas.chunks(),
            },
            caches={"records": pricing.pool.saved_cache()},
        )

    def close(self) -> None:
        if hasattr(self, "_pricing"):
            self._pricing.pool.close()
