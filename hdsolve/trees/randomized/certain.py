"""Pricing where every cell is certain."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from hdsolve._jit.kernels import Array
from hdsolve.runtime.checkpoint import Saved, Snapshot
from hdsolve.runtime.driver import Steps
from hdsolve.runtime.pieces import Piece
from hdsolve.runtime.proof import Proof
from hdsolve.runtime.spool import Spool
from hdsolve.trees.average.data import new_data, weight_scale
from hdsolve.trees.average.kernels.layout import AverageData
from hdsolve.trees.average.prior_search import PriorSearch
from hdsolve.trees.average.refine import refine
from hdsolve.trees.average.symmetries import DeclaredSymmetries, find_symmetries, resume_symmetries
from hdsolve.trees.greedy import greedy_strategy
from hdsolve.trees.randomized.pricing import Pricing, PriorBound, read_weights, saved_weights


class CertainPricing(Pricing[PriorSearch]):
    _symmetries: DeclaredSymmetries
    _data: AverageData
    _target: int  # A plan that costs less under the rounded weights beats the mix.

    def start(self) -> None:
        task = self._task
        greedy = greedy_strategy(task.problem, self._run.budget, task.first)
        self._set_up(find_symmetries(task, self._run, self._parameters, None), self._uniform)
        self.search.offer(greedy.plan)

    def _resume_search(self, saved: Saved) -> None:
        symmetries, has_grown = resume_symmetries(self._task, self._run, self._parameters, None, saved)
        if saved.version == 1:
            lower, weights = saved.state["pursuit"]
        else:
            lower = saved.state["pricing"]["lower"]
            weights = saved.state["pricing"]["weights"]
        self._set_up(symmetries, read_weights(self._task, weights))
        self.search.restore(int(lower), saved)
        if has_grown:
            # The new symmetries need not keep the saved prior, but they do keep the uniform one.
            self._change_prior(self._uniform)
        elif saved.version > 1:
            self._target = int(saved.state["pricing"]["target"])

    def _set_up(self, symmetries: DeclaredSymmetries, weights: Sequence[int]) -> None:
        self.group = symmetries.group
        self._symmetries = symmetries
        self._data = symmetries.added_to(new_data(self._task.problem, self._parameters))
        self._open(weights)

    def _open(self, weights: Sequence[int]) -> None:
        self.search = PriorSearch(self._task, self._run, self._parameters, self._data, weights)
        self._target = self.search.infinity

    def _change_prior(self, weights: Sequence[int]) -> None:
        self._keep_bound()
        self.close()
        self._open(weights)

    def aim_below(self, plan: Array, weights: Sequence[int]) -> None:
        self._change_prior(weights)
        search = self.search
        search.offer(plan)
        # Rounding moves a cost by less than all rows pay together, so beating this beats the plan.
        slack = 0 if search.scale == 1 else len(weights) ** 2 * int(self._task.problem.costs.max())
        self._target = search.upper - slack

    def next_column(self) -> Steps[Array | None]:
        search = self.search
        parameters = self._parameters
        yield from search.find_first_plan()
        while search.is_open and search.upper >= self._target:
            if parameters.beam:
                work = max(parameters.first_proof_work, search.work // parameters.proof_share)
                yield from search.improve(work, enough=self._target)
            if search.upper >= self._target:
                yield from search.play_round()
        yield from self._raise_lower_if_due(parameters.first_proof_work)
        if search.upper < self._target:
            return search.plan
        # No plan beat the target, so the exact weights must say whether one can.
        optimum = yield from refine(search)
        if optimum is None:
            return search.plan
        exact = Fraction(optimum.cost, search.total_weight)
        if self._beats_bound(exact):
            self._bound = PriorBound(exact, search.weights, Spool(self._steps()))
        return optimum.plan

    def _steps(self) -> Iterator[bytes | Piece]:
        return self.search.evidence.steps()

    def proof_seconds(self) -> float:
        return self.search.evidence.seconds_for_steps

    def _write_preamble(self, proof: Proof, weights: Sequence[int]) -> None:
        first = self._symmetries.first_number
        proof.write_all(self._symmetries.steps.pieces())
        proof.step("shuffles", list(range(first, first + len(self.group))))
        proof.step("scale", weight_scale(self._task.problem, weights, self._parameters))

    def _search_snapshot(self) -> Snapshot:
        search = self.search
        search.pool.finish_turns()
        return Snapshot(
            state={
                "group": self.group.to_json(),
                "evidence": search.evidence.to_json(),
                "pricing": {
                    "lower": search.lower,
                    "target": self._target,
                    "weights": saved_weights(search.weights),
                },
            },
            proofs={"symmetries": self._symmetries.steps.pieces(), **search.evidence.saved_proofs()},
            caches={"records": search.pool.saved_cache()},
        )

    def close(self) -> None:
        if hasattr(self, "search"):
            self.search.pool.close()
