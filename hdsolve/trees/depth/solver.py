"""Closing in on the least worst case from both sides.

The search decides whether the table fits in one depth, or cost. Asked of the lower bound, it raises that bound or ends
the run, as in iterative deepening. Asked just under the best tree, it finds a better one. The two take turns
with a doubling allowance of work, and the cache lets each go on where it stopped.

Costs may lie far apart, or very close. A refutation therefore says what the table needs at least, as in IDA*,
and each turn lengthens its steps as it succeeds, up to a bisection.

Before and between the turns, witnesses and specifying sets raise the lower bound with proofs of their own.

A logged lemma may cite a stabiliser of the table's group, which it names only by a path. So the cache and the
log hold for one group alone. The search never uses a group that was cut short, and a checkpoint keeps or drops
the cache, the log and the group together. The evidence spells its symmetries out, and needs none of them.
"""

import json
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property, partial
from typing import cast

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.haystack.blocks import largest_blocks
from hdsolve.model.errors import option
from hdsolve.model.plan import checked_plan
from hdsolve.model.warnings import warn
from hdsolve.runtime.checkpoint import Saved, Snapshot
from hdsolve.runtime.driver import Solver, Steps, bounds_line, drive
from hdsolve.runtime.engines import EngineFactory
from hdsolve.runtime.helpers import HelperPool
from hdsolve.runtime.pieces import Piece, ProofLostError
from hdsolve.runtime.proof import Proof, encode_step
from hdsolve.runtime.run import Run
from hdsolve.runtime.spool import Spool
from hdsolve.symmetry import Group, find_symmetry
from hdsolve.trees.average.polish import polish
from hdsolve.trees.cache import Cache, new_cache
from hdsolve.trees.costs import cost_of
from hdsolve.trees.depth.bounds import DepthBounds, DepthRoot
from hdsolve.trees.depth.data import DepthData, capacity_without_queries, needs_budgets, new_data
from hdsolve.trees.depth.engine import DepthEngine, DepthJob, DepthVerdict
from hdsolve.trees.depth.evidence import trimmed_proof
from hdsolve.trees.depth.groups import PathGroups, QueryPath
from hdsolve.trees.depth.parameters import DepthParameters, DepthStatistics
from hdsolve.trees.depth.polish import BudgetPolisher
from hdsolve.trees.depth.specifying import SpecifyingSearch, setup_work
from hdsolve.trees.greedy import greedy_plans, greedy_strategy
from hdsolve.trees.task import Solved, Task, game_fields
from hdsolve.trees.witness_bound import has_witnesses, one_row_a_label, witness_need, witness_rows

# Every turn ranks the root's queries again. So that this does not use it up, the allowance grows with the table.
_CELLS_AN_ALLOWANCE = 2**23
# The search for a witness may take this part of the time left, and polishing this part of the work done.
_WITNESS_PARTS = 8
_POLISH_PARTS = 8
# Specifying sets that fall short of the lower bound get this part of the work.
_SPECIFYING_PARTS = 16
_SPINE_ALLOWANCES = 4


class _OvergrownError(Exception):
    """The search met a plan past the limit, and cannot go on."""


def least_depth(task: Task, run: Run, parameters: DepthParameters | None = None) -> Solved:
    """The least worst case of any tree, with a tree that has a good average among those as shallow."""
    return drive(DepthSolver(task, run, parameters), run)


class DepthSolver(Solver[Solved]):
    _bounds: DepthBounds

    def __init__(self, task: Task, run: Run, parameters: DepthParameters | None = None) -> None:
        self._task = task
        self._run = run
        self._problem = task.problem
        self._parameters = (parameters or DepthParameters()).suited_to(task.problem.rules)
        self._root = DepthRoot(task)
        self._has_budgets = needs_budgets(task.problem.rules)
        scale = 1 + task.problem.codes.size // _CELLS_AN_ALLOWANCE
        self._first_allowance = self._parameters.first_allowance * scale
        self._allowance = self._first_allowance
        self._group: Group | None = None
        self._witness: Array | None = None
        self._jobs = 0

    @cached_property
    def _data(self) -> DepthData:
        return new_data(self._problem, self._deepest, self._parameters, self._root.cap is not None)

    @cached_property
    def _pool(self) -> HelperPool[DepthEngine]:
        """Made when first needed, since many tasks need no search."""
        factory = EngineFactory(
            new_cache=partial(new_cache, self._task.memory),
            new_engine=partial(DepthEngine, self._data, self._parameters),
        )
        return HelperPool(self._run, factory, self._parameters.solo_seconds)

    @cached_property
    def _specifying(self) -> SpecifyingSearch:
        return SpecifyingSearch(self._problem, self._root, self._bounds, self._data, self._witness)

    @property
    def _has_specifying(self) -> bool:
        return "_specifying" in vars(self)

    @cached_property
    def _deepest(self) -> int:
        """A depth that no node exceeds. With budgets it is the root's."""
        if not self._has_budgets:
            return self._bounds.upper
        if self._root.cap is not None:
            return self._root.cap
        problem = self._problem
        path_costs = np.sort(problem.costs[: problem.queries]).cumsum()
        affordable = int(path_costs.searchsorted(self._bounds.highest + 1, "right"))
        # Every query but a forced one removes a row. One more keeps every depth above 0.
        return min(affordable, problem.rows) + 1

    @property
    def _has_pool(self) -> bool:
        return "_pool" in vars(self)

    @property
    def statistics(self) -> DepthStatistics:
        if not self._has_pool:
            return DepthStatistics()
        statistics = replace(
            self._pool.master.statistics(), jobs=self._jobs, helper_jobs=self._pool.merged_jobs
        )
        if self._has_specifying:
            statistics.adversaries = self._specifying.adversaries
            statistics.specifying_work = self._specifying.work
        return statistics

    def start(self) -> None:
        task = self._task
        if self._has_budgets:
            # Of the trees with the least worst case, the last is kept: the one with the least average.
            plans = greedy_plans(task, self._run.budget)
            plans.sort(key=partial(cost_of, task, "average"), reverse=True)
        else:
            plans = [greedy_strategy(self._problem, self._run.budget, task.first).plan]
        self._bounds = DepthBounds(task, self._root, plans, self._run.proof is not None)

    def search(self) -> Steps[None]:
        try:
            yield from self._close_bounds()
        except _OvergrownError:
            warn(
                f"The search stopped at a tree past the limit of {self._parameters.longest_plan:,} queries, since a "
                "row with uncertain cells reaches many leaves. "
                f"Leave out the least certain columns with {option('drop')}."
            )
            return
        yield
        if not self._bounds.plan_meets_cap:
            return
        if self._has_budgets:
            yield from self._polish_within_budgets()
        self._polish()

    def _close_bounds(self) -> Steps[None]:
        bounds = self._bounds
        # A resumed run repeats these first tries, since time may have cut them short. They cost what they
        # would in a new run, or less.
        yield from self._try_whole_table_as_witness()
        yield from self._climb(self._first_allowance)
        yield from self._try_small_witness()
        yield from self._specify()
        if self._spine():
            # The tree that meets the bound is often found at once, and the search for symmetries may be long.
            yield from self._climb(_SPINE_ALLOWANCES * self._first_allowance)
        yield from self._find_group()
        while bounds.is_open:
            yield from self._descend(self._allowance)
            self._allowance *= 2
            yield from self._specify()
            is_proof_pending = self._has_specifying and self._specifying.is_promising
            yield from self._climb(self._allowance, may_finish=not is_proof_pending)

    def _specify(self) -> Steps[None]:
        """Give specifying sets a turn, once the search has done as much work as their first step takes.

        Where queries split widely they rarely beat counting, so they wait until that step is within their part.
        """
        if not (self._parameters.specifying and self._bounds.is_open):
            return
        yield
        work = self.statistics.work
        least_work = work // _SPECIFYING_PARTS
        if setup_work(self._problem) * self._parameters.specifying_delay <= (
            work if self._is_sparse else least_work
        ):
            yield from self._specifying.take_turn(least_work, 2 * self._allowance)

    @cached_property
    def _is_sparse(self) -> bool:
        """Whether most queries may keep most of the rows."""
        rows = np.arange(self._problem.rows)
        return bool(2 * np.median(largest_blocks(self._problem, rows).sizes) > len(rows))

    def progress(self) -> str:
        bounds = self._bounds
        unit = self._problem.cost_unit
        name = "worst cost" if self._problem.setting.is_priced else "depth"
        return bounds_line(name, bounds.lower * unit, bounds.upper * unit if bounds.plan_meets_cap else None)

    def answer(self) -> Solved:
        return self._bounds.solved()

    def write_claim(self, proof: Proof, answer: Solved) -> None:
        fields = {
            **game_fields(self._problem),
            "first": self._task.first,
            "max_depth": self._task.max_depth,
            "lower": answer.lower,
            "upper": answer.upper,
        }
        with proof.claim("depth", fields):
            if answer.plan is not None:
                proof.step("plan", answer.plan)
            proof.write_all(self._bounds.evidence_pieces())

    def snapshot(self) -> Snapshot:
        bounds = self._bounds
        return Snapshot(
            state={"lower": bounds.lower, "plan": bounds.plan.tolist()},
            proofs={"evidence": bounds.evidence_pieces()},
            caches=self._caches(),
        )

    def _caches(self) -> dict[str, Iterable[bytes | Piece]]:
        if not (self._has_pool and self._bounds.is_open):
            return {}
        self._pool.stop_helpers()
        if self._pool.lemmas.is_lost:
            # The records cite lemmas that are gone.
            return {}
        group = None if self._group is None else self._group.to_json()
        return {
            "search": [json.dumps({"allowance": self._allowance, "group": group}).encode()],
            "records": self._pool.saved_cache(),
            "lemmas": self._pool.lemmas.pieces(),
        }

    def resume(self, saved: Saved) -> None:
        # Greedy runs again, in case it was cut short before.
        self.start()
        bounds = self._bounds
        bounds.offer(checked_plan(self._problem, saved.state["plan"]))
        lower = int(saved.state["lower"])
        if not bounds.lower <= lower <= max(bounds.upper, bounds.highest + 1):
            raise ValueError(f"the lower bound {lower} cannot be true")
        bounds.lower = lower
        bounds.evidence = Spool(saved.proof("evidence"))
        if bounds.is_open:
            self._resume_caches(saved)

    def _resume_caches(self, saved: Saved) -> None:
        text = b"".join(saved.cache("search"))
        if not text:
            return
        search = json.loads(text)
        self._allowance = max(self._first_allowance, int(search["allowance"]))
        if search["group"] is not None:
            self._group = Group.from_json(search["group"], self._problem)
        for records in saved.cache("records"):
            self._pool.cache.import_records(records)
        self._pool.lemmas.extend(saved.cached_pieces("lemmas"))

    def close(self) -> None:
        if self._has_pool:
            self._pool.close()

    def _climb(self, allowance: int, *, may_finish: bool = False) -> Steps[None]:
        """Raise the lower bound until one depth takes more than the allowance.

        With `may_finish` the last open depth takes all the work that it needs, as no other waits for a turn.
        """
        bounds = self._bounds
        start = bounds.lower
        while bounds.is_open:
            is_unlimited = may_finish and bounds.lower == bounds.highest
            job = self._job(bounds.lower + self._stride(bounds.lower - start))
            if not (yield from self._decide(job, None if is_unlimited else allowance)):
                return

    def _descend(self, allowance: int) -> Steps[None]:
        """Find shallower trees until one depth takes more than the allowance."""
        bounds = self._bounds
        start = bounds.highest
        while bounds.lower < bounds.highest:
            job = self._job(bounds.highest - self._stride(start - bounds.highest))
            if not (yield from self._decide(job, allowance)):
                return

    def _stride(self, gained: int) -> int:
        """How far past its bound a turn aims, once it has moved that bound by `gained`."""
        if self._problem.rules.unit_cost:
            return 0
        return min(gained, self._bounds.highest - self._bounds.lower) // 2

    def _job(self, worst_case: int) -> DepthJob:
        budget = worst_case - self._root.guess_costs
        return DepthJob(
            rows=self._root.rows,
            depth=self._deepest if self._has_budgets else budget,
            budget=budget,
            forced=self._root.forced,
            group=self._group if self._parameters.symmetry else None,
            spine=self._spine(),
        )

    def _spine(self) -> QueryPath:
        return self._specifying.spine() if self._has_specifying and self._parameters.spine else ()

    def _find_group(self) -> Steps[None]:
        while self._group is None and self._parameters.symmetry and self._bounds.is_open:
            yield
            group = find_symmetry(self._problem, self._run.budget, fixed=self._root.opening)
            # If it was cut short the budget is spent, so the run ends at the next yield.
            if group.complete:
                self._group = group

    @property
    def _wants_witness(self) -> bool:
        problem = self._problem
        if not (self._parameters.witness and has_witnesses(problem) and self._bounds.is_open):
            return False
        # A witness has one row of a label at most, so a few labels bound little.
        most_need = (problem.label_count - capacity_without_queries(problem)) * int(problem.costs.max())
        return most_need + self._root.outside_costs > self._bounds.lower

    def _try_whole_table_as_witness(self) -> Steps[None]:
        if self._wants_witness:
            yield
            self._take_witness(one_row_a_label(self._problem))

    def _try_small_witness(self) -> Steps[None]:
        if not self._wants_witness:
            return
        yield
        budget = self._run.budget
        witness = witness_rows(self._problem, budget.part(budget.remaining / _WITNESS_PARTS))
        self._witness = self._take_witness(witness)
        if not self._has_budgets and self._problem.table.labels is None:
            yield from self._search_witness(witness)

    def _take_witness(self, witness: Array) -> Array:
        """Take the bound of the part of a witness that outlasts the task's first query, and return that part."""
        rows = self._root.largest_block(self._problem, witness)
        need = witness_need(self._problem, rows)
        if need > 0:
            self._bounds.raise_lower(need + self._root.outside_costs, [encode_step("haystack", need, rows)])
        return rows

    def _search_witness(self, witness: Array) -> Steps[None]:
        """A witness is a hard subset, and may need more than its ratio says. So it is searched alone."""
        bounds = self._bounds
        rows = self._root.rows[np.isin(self._root.rows, witness)]
        while len(rows) > 0 and bounds.is_open:
            depth = bounds.lower
            job = replace(self._job(depth), rows=rows, forced=None, group=None)
            yield from self._decide(job, self._first_allowance)
            if bounds.lower == depth:
                return

    def _decide(self, job: DepthJob, allowance: int | None) -> Steps[bool]:
        """Move a bound by a job's verdict; say whether the allowance was enough for one."""
        verdict = yield from self._solve(job, allowance)
        if verdict is None:
            return False
        if verdict.plan is None:
            yield from self._raise_lower(job, verdict.need)
        elif job.rows is self._root.rows:
            self._bounds.offer(np.array([*self._root.opening, *verdict.plan], np.int32))
        return True

    def _raise_lower(self, refuted: DepthJob, need: int) -> Steps[None]:
        """For a certificate the refutation is repeated with its lemmas logged, so that no other search logs."""
        bounds = self._bounds
        if bounds.is_proving:
            verdict = yield from self._solve(replace(refuted, is_logged=True), None)
            # A witness may have been refuted only by cores that it borrowed from the rest of the table.
            if verdict is None or verdict.plan is not None:
                return
            need = verdict.need
            groups = PathGroups(self._problem.codes, self._group or Group.trivial(self._problem))
            try:
                bounds.evidence = yield from trimmed_proof(
                    self._pool.lemmas, verdict.lemma, groups, has_budgets=self._has_budgets
                )
            except ProofLostError as error:
                bounds.loss = str(error)
        bounds.lower = min(need + self._root.guess_costs, bounds.highest + 1)

    def _solve(self, job: DepthJob, allowance: int | None) -> Steps[DepthVerdict | None]:
        self._jobs += 1
        master = self._pool.master
        work_before = master.work

        def is_within_allowance() -> bool:
            return allowance is None or master.work - work_before < allowance

        verdict: DepthVerdict | None = yield from self._pool.solve(job, is_within_allowance)
        if verdict is not None and verdict.is_overgrown:
            raise _OvergrownError
        return verdict

    def _polish(self) -> None:
        """Improve the tree's average by the search for the least one, without raising its worst case."""
        parameters = self._parameters
        has_labels = self._problem.table.labels is not None
        least_work = parameters.label_polish_work if has_labels else parameters.polish_work
        work = max(least_work, self.statistics.work // _POLISH_PARTS)
        self._bounds.plan = polish(self._task, self._bounds.plan, self._run.budget, work)

    def _polish_within_budgets(self) -> Steps[None]:
        """Improve the tree's average without making it dearer."""
        bounds = self._bounds
        cache = cast("Cache", self._pool.cache)
        engine = DepthEngine(self._data._replace(use_similar=False), self._parameters, cache)
        work = max(self._parameters.polish_work, self.statistics.work // _POLISH_PARTS)
        polisher = BudgetPolisher(
            self._task, self._root, engine, deepest=self._deepest, worst_case=bounds.upper, work=work
        )
        bounds.offer((yield from polisher.polish(bounds.plan)))
