"""Closing the gap between a witness and an upper bound, on one core or many.

Most of the work goes to proving that the witness is best. When that takes long, a share goes to looser bounds,
which are far cheaper, so that a run that is stopped has still proved something.

A node at which no query is violated hints at a better witness. The one tree for all k looks for it among large sets,
where it is hard to hit, so such nodes start a witness search: the same search, without a proof, for one small k after
another. This division of the work is ours.
"""

import math
from concurrent.futures import Future, wait
from contextlib import closing
from dataclasses import replace
from fractions import Fraction
from functools import cached_property

from hdsolve._jit.kernels import Array
from hdsolve.haystack.answer import HaystackAnswer
from hdsolve.haystack.capacities import trivial_bound
from hdsolve.haystack.first_bounds import StrategyMaker, first_bounds, is_large
from hdsolve.haystack.local_search import improve_witness, simplified
from hdsolve.haystack.parameters import HaystackParameters, HaystackStatistics
from hdsolve.haystack.search.exact import solve_node
from hdsolve.haystack.search.jobs import RefutationJob, TurnOutcome, TurnRequest, root_job
from hdsolve.haystack.search.layout import BlockLayout, lay_out, with_members
from hdsolve.haystack.search.orbits import symmetric_root, take_turn
from hdsolve.haystack.search.partial_proof import PartialProof, Segment
from hdsolve.haystack.search.saving import has_smaller_group, restored_state, snapshot_of
from hdsolve.haystack.search.state import ProofRole, SearchState
from hdsolve.haystack.search.target import TargetBound, target_bound
from hdsolve.haystack.witness import Witness, measure
from hdsolve.model.problem import Problem
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.checkpoint import Saved, Snapshot
from hdsolve.runtime.driver import Solver, Steps, bounds_line
from hdsolve.runtime.jobs import JobQueue, Shared
from hdsolve.runtime.proof import Proof
from hdsolve.runtime.run import Run
from hdsolve.symmetry import Group, find_symmetry

_TURN_OVERHEAD = 200_000  # The work that Python does around one turn.
_SHORTEST_TURN = 1 / 8
_REMOTE_TURNS = 10  # A remote turn is so many times as long, to pay for its journey.
# Shares of the work, beside 1 for the tight proof.
_WITNESS_SEARCH_SHARE = 2
_LATE_WITNESS_SEARCH_SHARE = (
    1 / 4
)  # After so many local searches by exchanges, which find the same sets sooner.
_LATE_AFTER_EXCHANGES = 3
_LOOSE_SHARE_WITH_LIMIT = 1
_LOOSE_SHARE_WITHOUT_LIMIT = 1 / 8
# Looser bounds cost more and more for less and less, so past so many turns they get a share of their share.
_EARLY_LOOSE_TURNS = 60
_LATE_LOOSE_SHARE = 1 / 6
_LOOSE_AFTER_TURNS = 4
_SYMMETRY_SECONDS = 30.0
_LOCAL_SEARCH_SECONDS = 1.0
_MAX_EFFORT = 12


class HaystackSolver(Solver[HaystackAnswer]):
    def __init__(
        self,
        problem: Problem,
        run: Run,
        greedy_strategy: StrategyMaker,
        fractional: bool,
        parameters: HaystackParameters,
        start: Array | None,
    ) -> None:
        self._problem = problem
        self._run = run
        self._greedy_strategy = greedy_strategy
        self._fractional = fractional
        self._parameters = parameters
        self._start = start
        self._statistics = HaystackStatistics()
        self._queue: JobQueue[tuple[PartialProof, Segment] | None] = JobQueue(run.workers)
        self._side_budget = (
            run.budget.part()
        )  # Of the work beside the turns, which ends when the search does.
        self._local_budget = run.budget.part()  # Of the latest local search.
        self._early_group: Future[Group] | None = None
        self._is_resumed = False
        self._work = 0
        self._effort = 0  # Of the latest local search.
        self._local_search_due = 2 * (parameters.first_work + 2000 * (problem.rows + problem.queries))
        self._searched_k = 0  # Witness searches have covered every k up to this.
        self._has_hint = False  # Of a better witness.
        self._targets: dict[Fraction, TargetBound] = {}

    def start(self) -> None:
        workers = self._run.workers
        if self._parameters.symmetry and workers.cores > 1 and is_large(self._problem):
            self._early_group = workers.threads.submit(self._find_group)
        self._state = self._first_bounds()

    def _first_bounds(self) -> SearchState:
        return first_bounds(
            self._problem,
            replace(self._run, budget=self._side_budget),
            self._greedy_strategy,
            self._fractional,
            self._parameters,
            self._statistics,
            self._start,
        )

    def resume(self, saved: Saved) -> None:
        proving = self._run.proof is not None
        state = restored_state(saved, self._problem, proving)
        self._state = state
        self._is_resumed = True
        has_evidence = ProofRole.PROVED in state.proofs or state.plan is not None
        if proving and not has_evidence and state.upper < trivial_bound(self._problem):
            self._find_plan_again()
        if self._start is not None:
            self._offer(measure(self._problem, self._start))

    def _find_plan_again(self) -> None:
        """Version 1 saved greedy's depth without its plan. A hurried plan may be too deep to prove it."""
        strategy = self._greedy_strategy(self._problem, self._run.budget)
        if strategy.worst_cost > self._state.upper and not strategy.greedy:
            strategy = self._greedy_strategy(self._problem, Budget())
        self._state.upper = Fraction(strategy.worst_cost)
        self._state.plan = strategy.plan

    def snapshot(self) -> Snapshot:
        self._state.await_strategy()
        return snapshot_of(self._state)

    def progress(self) -> str:
        unit = self._problem.cost_unit
        name = "HD*" if self._fractional else "HD"
        bounds = bounds_line(name, self._state.witness.value * unit, self._state.upper * unit)
        return f"{bounds}, {self._statistics.nodes:,} nodes"

    def answer(self) -> HaystackAnswer:
        state = self._state
        if state.has_gap:
            state.await_strategy()
        return HaystackAnswer(
            witness=state.witness, upper=state.upper, certified=True, statistics=self._statistics
        )

    def write_claim(self, proof: Proof, answer: HaystackAnswer) -> None:
        self._state.write_claim(proof, self._problem, self._fractional)

    def close(self) -> None:
        self._side_budget.stop()
        if self._early_group is not None:
            wait([self._early_group])
        if hasattr(self, "_state"):
            self._state.close()

    def search(self) -> Steps[None]:
        state = self._state
        if state.has_gap and self._is_resumed and not state.proofs:
            self._redo_first_bounds()
            yield
        if state.has_gap and ProofRole.TIGHT not in state.proofs:
            yield from self._first_turns()
        if state.has_gap and self._parameters.symmetry:
            self._seek_symmetry()
            yield
        if state.has_gap:
            yield from self._all_turns()

    def _redo_first_bounds(self) -> None:
        """The saved run ended before its first turn, so its greedy and its local search may have been cut short."""
        state = self._state
        fresh = self._first_bounds()
        fresh.await_strategy()
        self._offer(fresh.witness)
        if fresh.upper < state.upper:
            state.upper = fresh.upper
            state.plan = fresh.plan
            state.proofs.update(fresh.proofs)

    def _first_turns(self) -> Steps[None]:
        """A small table is done before symmetry could be found, or a worker woken."""
        self._begin(ProofRole.TIGHT, self._state.witness.value, self._root())
        parameters = self._parameters
        first_work = parameters.first_work + parameters.first_work_per_cell * self._problem.codes.size
        while self._state.has_gap and self._work < first_work:
            self._take_turn_here()
            yield

    def _seek_symmetry(self) -> None:
        """Find the group, unless all of it is known. A proof that began with less of it begins again."""
        state = self._state
        known = state.group
        if known is not None and known.complete:
            return
        group = self._find_group() if self._early_group is None else self._early_group.result()
        self._statistics.symmetry_searches += 1
        if known is None:
            is_larger = has_smaller_group(state.proofs[ProofRole.TIGHT], group)
            # A version 1 proof may have a group that this search was too short to match, and that stays unknown.
            if is_larger or group.complete:
                state.group = group
        else:
            is_larger = group.order > known.order
            state.group = group if is_larger else replace(known, complete=group.complete)
        if is_larger:
            self._begin(ProofRole.TIGHT, state.witness.value, self._root())
            state.drop(ProofRole.LOOSE)

    def _find_group(self) -> Group:
        budget = self._side_budget
        return find_symmetry(self._problem, budget.part(min(_SYMMETRY_SECONDS, budget.remaining / 4)))

    def _all_turns(self) -> Steps[None]:
        if self._state.group:
            self._layout = with_members(self._layout)
        shared_layout = Shared(self._layout)
        workers = self._run.workers
        try:
            while self._state.has_gap:
                if workers.cores == 1 and workers.remote is None and not self._queue:
                    self._take_turn_here()
                else:
                    self._submit_turns(shared_layout)
                    for ticket, outcome in self._queue.collect():
                        if ticket is None:
                            self._merge_local_search(*outcome)
                        else:
                            self._merge(*ticket, outcome)
                    self._plan_ahead(may_use_queue=True)
                yield
        finally:
            self._local_budget.stop()
            with closing(self._queue):
                self._finish_local_search()

    @property
    def _is_searching_locally(self) -> bool:
        """A local search is the one job whose ticket is None."""
        return None in self._queue.tickets

    def _finish_local_search(self) -> None:
        """When the time is up, a local search that was cut short may still hold a better witness."""
        while self._is_searching_locally and self._state.has_gap:
            for ticket, outcome in self._queue.collect():
                if ticket is None:
                    self._merge_local_search(*outcome)

    @cached_property
    def _layout(self) -> BlockLayout:
        return lay_out(self._problem)

    def _root(self) -> RefutationJob:
        if self._state.group:
            return symmetric_root(self._state.group, self._fractional)
        return root_job(self._problem.rows, self._fractional)

    def _begin(self, role: ProofRole, bound: Fraction, root: RefutationJob, work: int = 0) -> None:
        proving = self._run.proof is not None and role != ProofRole.WITNESS_SEARCH
        self._state.put(role, PartialProof(bound, [root], proving=proving, work=work))

    def _open_proofs(self) -> list[PartialProof]:
        """The proofs that need work, the one that is furthest behind its share first."""
        proofs = self._state.proofs
        roles = [
            role for role in (ProofRole.WITNESS_SEARCH, ProofRole.TIGHT, ProofRole.LOOSE) if role in proofs
        ]
        roles.sort(key=lambda role: self._matching_work(role, proofs[role].work))
        return [proofs[role] for role in roles]

    def _matching_work(self, role: ProofRole, work: int) -> float:
        """How much the tight proof should have had, by the time that a proof has had so much."""
        if role == ProofRole.WITNESS_SEARCH:
            return work / self._witness_search_share()
        if role == ProofRole.LOOSE:
            has_limit = math.isfinite(self._run.budget.remaining)
            share = _LOOSE_SHARE_WITH_LIMIT if has_limit else _LOOSE_SHARE_WITHOUT_LIMIT
            early = min(work, _EARLY_LOOSE_TURNS * self._parameters.turn_work)
            return (early + (work - early) / _LATE_LOOSE_SHARE) / share
        return work

    def _witness_search_share(self) -> float:
        if self._statistics.exchange_searches >= _LATE_AFTER_EXCHANGES:
            return _LATE_WITNESS_SEARCH_SHARE
        return _WITNESS_SEARCH_SHARE

    def _target(self, bound: Fraction) -> TargetBound:
        """Capacities take a while to work out, so those of the open proofs are kept."""
        if bound not in self._targets:
            in_use = {proof.bound for proof in self._state.proofs.values()}
            self._targets = {each: target for each, target in self._targets.items() if each in in_use}
            self._targets[bound] = target_bound(self._problem, bound, self._fractional)
        return self._targets[bound]

    def _request(self, proof: PartialProof, work: int) -> TurnRequest:
        target = self._target(proof.bound)
        return TurnRequest(target=target, parameters=self._parameters, proving=proof.proving, work=work)

    def _turn_work(self) -> int:
        """The first turns are short, so that a hint of a better witness is followed up early."""
        return min(self._parameters.turn_work, self._parameters.first_work // 2 + self._work)

    def _take_turn_here(self) -> None:
        proof = self._open_proofs()[0]
        segment = proof.take()
        if segment is not None and segment.job is not None:
            outcome = take_turn(self._layout, segment.job, self._request(proof, self._turn_work()))
            self._merge(proof, segment, outcome)
        self._plan_ahead(may_use_queue=False)

    def _submit_turns(self, shared_layout: Shared) -> None:
        """Keep two jobs in flight for each worker. The second hides the time that this thread takes to answer."""
        queue = self._queue
        workers = self._run.workers.size
        full_work = self._turn_work()
        if self._run.workers.remote is not None:
            full_work *= _REMOTE_TURNS
        for proof in self._open_proofs():
            while len(queue) < 2 * workers:
                segment = proof.take(workers + 1 - len(queue))
                if segment is None:
                    break
                # While jobs are too few for the workers, a short turn soon comes back with more. Otherwise it would
                # only give this thread more to do.
                supply = (len(queue) + proof.waiting_jobs) / workers
                work = int(full_work * min(1, max(_SHORTEST_TURN, supply)))
                queue.submit(
                    (proof, segment), take_turn, shared_layout, segment.job, self._request(proof, work)
                )

    def _merge(self, proof: PartialProof, segment: Segment, outcome: TurnOutcome) -> None:
        """Take in what a turn gave."""
        self._statistics.add(outcome.statistics)
        if outcome.witness_rows is not None:
            self._offer(measure(self._problem, outcome.witness_rows))
        role = self._state.role_of(proof)
        if role is None:
            return
        proof.work += outcome.work + _TURN_OVERHEAD
        self._work += outcome.work + _TURN_OVERHEAD
        if role == ProofRole.TIGHT and outcome.unviolated_nodes and outcome.witness_rows is None:
            self._has_hint = True
        if outcome.is_undecided and self._fractional:
            outcome = self._decide_exactly(outcome, proof.bound)
        proof.finish(segment, outcome.text, outcome.jobs)
        if proof.is_complete:
            self._conclude(role, proof)

    def _decide_exactly(self, outcome: TurnOutcome, bound: Fraction) -> TurnOutcome:
        """The outcome, with the node that floats left undecided solved in rationals, if there is time."""
        undecided, *others = outcome.jobs
        node = solve_node(self._problem, undecided, bound, self._run.budget)
        if node is None:
            return outcome
        if node.witness is not None:
            self._offer(node.witness)
        return replace(outcome, text=outcome.text + node.text, jobs=node.jobs + others)

    def _conclude(self, role: ProofRole, proof: PartialProof) -> None:
        state = self._state
        if role == ProofRole.WITNESS_SEARCH:
            state.drop(role)
        elif proof.bound < state.upper:
            state.accept_proof(state.proofs.pop(role))
            if role == ProofRole.LOOSE:
                self._statistics.loose_bounds += 1
                self._begin_loose(proof.work)

    def _offer(self, witness: Witness) -> None:
        """Keep a witness if it is better. The proofs go on, and now aim no lower than its value."""
        state = self._state
        if witness.value <= state.witness.value:
            return
        witness = simplified(self._problem, witness, self._run.budget)
        state.witness = witness
        state.drop(ProofRole.WITNESS_SEARCH)
        self._has_hint = False
        k = witness.k if self._problem.rules.unit_cost else len(witness.rows)
        self._searched_k = min(self._searched_k, k - 1)
        for proof in state.proofs.values():
            proof.bound = max(proof.bound, witness.value)

    def _plan_ahead(self, *, may_use_queue: bool) -> None:
        """Between turns: aim the loose proof, and look for a better witness in both ways."""
        growing = self._state.growing
        if growing is not None and growing.done():
            self._state.await_strategy()
        proofs = self._state.proofs
        parameters = self._parameters
        tight = proofs.get(ProofRole.TIGHT)
        if tight is None or not self._state.has_gap:
            return
        loose = proofs.get(ProofRole.LOOSE)
        if loose is None:
            may_begin = parameters.loose_bounds and self._state.growing is None
            if may_begin and tight.work > _LOOSE_AFTER_TURNS * parameters.turn_work:
                self._begin_loose(0)
        elif loose.bound == tight.bound:
            self._begin_loose(loose.work)
        may_search = parameters.witness_search and not self._fractional
        if may_search and self._has_hint and ProofRole.WITNESS_SEARCH not in proofs:
            self._begin_witness_search(tight)
        if parameters.local_search:
            self._search_locally_if_due(tight, may_use_queue)

    def _begin_loose(self, work: int) -> None:
        state = self._state
        if state.has_gap:
            self._begin(ProofRole.LOOSE, next_bound(state.witness.value, state.upper), self._root(), work)

    def _begin_witness_search(self, tight: PartialProof) -> None:
        target = self._target(tight.bound)
        low = max(self._searched_k + 1, target.least_k)
        high = low + (low - 1) // 3
        needed_rows = low if target.by_size else int(low * tight.bound) + 1
        if needed_rows > self._problem.rows:
            return
        root = replace(self._root(), low=low, high=high)
        self._begin(
            ProofRole.WITNESS_SEARCH, tight.bound, root, int(self._witness_search_share() * tight.work)
        )
        self._statistics.witness_searches += 1
        self._searched_k = high
        # The first few k are always worth trying; later ones wait for another hint.
        self._has_hint = high < target.least_k + 2

    def _search_locally_if_due(self, tight: PartialProof, may_use_queue: bool) -> None:
        """The effort grows more slowly than the proof's work, so its share shrinks."""
        if tight.work <= self._local_search_due or self._effort == _MAX_EFFORT or self._is_searching_locally:
            return
        self._effort += 1
        self._local_search_due *= 4
        self._local_budget = self._run.budget.part(_LOCAL_SEARCH_SECONDS)
        state = self._state
        arguments = (
            self._problem,
            state.witness,
            self._local_budget,
            state.upper,
            self._effort,
            self._parameters,
        )
        if may_use_queue:
            # This thread must stay free to feed the workers.
            self._queue.submit_here(None, improve_witness, *arguments)
        else:
            self._merge_local_search(*improve_witness(*arguments))

    def _merge_local_search(self, witness: Witness, statistics: HaystackStatistics) -> None:
        self._statistics.add(statistics)
        if witness.value > self._state.witness.value:
            # While it pays, it comes back sooner.
            self._local_search_due //= 2
        self._offer(witness)


def next_bound(lower: Fraction, upper: Fraction) -> Fraction:
    """A simple fraction between the two: the smaller its denominator, the more the rounding of |S| helps."""
    denominator = 1
    while Fraction(math.ceil(upper * denominator) - 1, denominator) <= lower:
        denominator += 1 + denominator // 16
    step = 1
    if denominator == 1:
        step = max(1, (upper - lower) // 4)
    return Fraction(math.ceil(upper * denominator) - step, denominator)
