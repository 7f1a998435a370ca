"""Pricing where some cells are uncertain. It uses no symmetry."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from hdsolve._jit.kernels import Array
from hdsolve.runtime.checkpoint import Saved, Snapshot
from hdsolve.runtime.driver import Steps
from hdsolve.runtime.pieces import Piece
from hdsolve.runtime.proof import Proof
from hdsolve.symmetry import Group
from hdsolve.trees.greedy import greedy_plans
from hdsolve.trees.randomized.pricing import Pricing, read_weights, saved_weights
from hdsolve.trees.uncertain.helpers import PlanHelpers
from hdsolve.trees.uncertain.parameters import UncertainParameters
from hdsolve.trees.uncertain.search import UncertainSearch, read_fraction, saved_fraction


class UncertainPricing(Pricing[UncertainSearch]):
    _search_parameters: UncertainParameters
    _helpers: PlanHelpers
    _target: Fraction  # A plan that costs less beats the mix.

    def start(self) -> None:
        self._set_up(self._uniform)
        for plan in greedy_plans(replace(self._task, weights=None), self._run.budget):
            self.search.offer(plan)

    def _resume_search(self, saved: Saved) -> None:
        self._set_up(read_weights(self._task, saved.state["weights"]))
        self.search.restore(saved)
        self._target = read_fraction(saved.state["target"])

    def _set_up(self, weights: Sequence[int]) -> None:
        self.group = Group.trivial(self._task.problem)
        self._search_parameters = UncertainParameters(
            beam=self._parameters.beam,
            rising_targets=self._parameters.rising_targets,
            most_cost=self._parameters.most_cost,
        )
        self._open(weights)

    def _open(self, weights: Sequence[int]) -> None:
        self.search = UncertainSearch(self._task, self._run, self._search_parameters, weights)
        self._helpers = PlanHelpers(self.search, self._task, self._run, self._search_parameters)
        self._target = self.search.upper

    def aim_below(self, plan: Array, weights: Sequence[int]) -> None:
        self._keep_bound()
        self.close()
        self._open(weights)
        self.search.offer(plan)
        self._target = self.search.upper

    def next_column(self) -> Steps[Array | None]:
        search = self.search
        while search.is_open and search.upper >= self._target:
            yield from self._helpers.assist(search.play_round(enough=self._target))
        yield from self._raise_lower_if_due(self._search_parameters.first_round_work)
        return search.plan

    def _steps(self) -> Iterator[bytes | Piece]:
        return self.search.proof_steps()

    def _write_preamble(self, proof: Proof, weights: Sequence[int]) -> None:
        """The lemmas begin with their own weighing."""

    def _search_snapshot(self) -> Snapshot:
        snapshot = self.search.snapshot()
        state = {
            **snapshot.state,
            "weights": saved_weights(self.search.weights),
            "target": saved_fraction(self._target),
        }
        return replace(snapshot, state=state)

    def close(self) -> None:
        if hasattr(self, "_helpers"):
            self._helpers.close()
