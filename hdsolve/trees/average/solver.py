"""The tree with the least average cost, or number of queries."""

from concurrent.futures import Future
from fractions import Fraction
from functools import partial

from hdsolve.haystack.first_bounds import is_large
from hdsolve.model.plan import checked_plan
from hdsolve.runtime.checkpoint import Saved, Snapshot
from hdsolve.runtime.driver import Solver, Steps, bounds_line, drive
from hdsolve.runtime.proof import Proof
from hdsolve.runtime.run import Run
from hdsolve.trees.average.claims import average_claim, without_search
from hdsolve.trees.average.data import new_data
from hdsolve.trees.average.parameters import AverageParameters, AverageStatistics
from hdsolve.trees.average.prior_search import PriorSearch
from hdsolve.trees.average.refine import ExactPlan, priced_exactly, refine
from hdsolve.trees.average.symmetries import DeclaredSymmetries, find_symmetries, resume_symmetries
from hdsolve.trees.costs import weights_of
from hdsolve.trees.greedy import greedy_strategy
from hdsolve.trees.task import Solved, Task


def least_average(task: Task, run: Run, parameters: AverageParameters | None = None) -> Solved:
    """Proved bounds on the least average under the task's prior, and the best plan found."""
    solved = without_search(task)
    if solved is None and not task.problem.rules.certain_cells:
        from hdsolve.trees.uncertain.solver import least_uncertain_average

        return least_uncertain_average(task, run)
    if solved is None:
        return drive(AverageSolver(task, run, parameters or AverageParameters()), run)
    if run.proof is not None:
        with average_claim(run.proof, task, solved):
            pass
    return solved


class AverageSolver(Solver[Solved]):
    """One `PriorSearch` from greedy's plan, for a task that needs a query and allows one."""

    _symmetries: DeclaredSymmetries
    _search: PriorSearch

    def __init__(self, task: Task, run: Run, parameters: AverageParameters) -> None:
        self._task = task
        self._run = run
        self._parameters = parameters.suited_to(task.problem.rules)
        self._resumed: ExactPlan | None = None
        self._optimum: ExactPlan | None = None

    @property
    def statistics(self) -> AverageStatistics:
        return self._search.statistics

    def start(self) -> None:
        task = self._task
        workers = self._run.workers
        grow_greedy = partial(greedy_strategy, task.problem, self._run.budget, task.first)
        if workers.cores > 1 and is_large(task.problem):
            # Greedy then runs beside the rest of the set-up.
            greedy = workers.threads.submit(grow_greedy)
        else:
            greedy = Future()
            greedy.set_result(grow_greedy())
        self._set_up(find_symmetries(task, self._run, self._parameters, task.weights))
        self._search.take_counting_bound()
        self._search.offer(greedy.result().plan)

    def resume(self, saved: Saved) -> None:
        task = self._task
        symmetries, _ = resume_symmetries(task, self._run, self._parameters, task.weights, saved)
        self._set_up(symmetries)
        self._search.restore(int(saved.state["lower"]), saved)
        if saved.state["plan"] is not None:
            plan = checked_plan(task.problem, saved.state["plan"])
            self._search.offer(plan)
            self._resumed = priced_exactly(self._search, plan)
        if saved.version > 1 and saved.state["is_optimal"]:
            self._optimum = self._resumed
        self._search.take_counting_bound()

    def _set_up(self, symmetries: DeclaredSymmetries) -> None:
        data = symmetries.added_to(new_data(self._task.problem, self._parameters))
        self._symmetries = symmetries
        self._search = PriorSearch(self._task, self._run, self._parameters, data, weights_of(self._task))

    def search(self) -> Steps[None]:
        if self._optimum is not None:
            return
        search = self._search
        yield from search.find_first_plan()
        if search.is_open:
            yield from search.play_round()
        search.try_greedy_rules()
        while search.is_open:
            yield from search.play_round()
        if search.lower == search.upper:
            yield from search.flatten()
        self._optimum = yield from refine(search)

    def progress(self) -> str:
        search = self._search
        unit = Fraction(search.scale, search.total_weight) * self._task.problem.cost_unit
        return bounds_line(
            "average", search.lower * unit, None if search.plan is None else search.upper * unit
        )

    def answer(self) -> Solved:
        best = self._best_plan()
        unit = self._task.problem.cost_unit
        in_units = self._search.least_average
        lower = None if in_units is None else in_units * unit
        if best is None:
            return Solved(lower, None, None)
        upper = Fraction(best.cost, self._search.total_weight) * unit
        return Solved(lower if self._optimum is None else upper, upper, best.plan)

    def _best_plan(self) -> ExactPlan | None:
        if self._optimum is not None:
            return self._optimum
        if self._search.plan is None:
            return None
        latest = priced_exactly(self._search, self._search.plan)
        # A plan that is better under the rounded weights may be worse under those given.
        if self._resumed is not None and self._resumed.cost < latest.cost:
            return self._resumed
        return latest

    def write_claim(self, proof: Proof, answer: Solved) -> None:
        with average_claim(proof, self._task, answer):
            self._write_lemmas(proof)

    def claim_seconds(self) -> float:
        return self._search.evidence.seconds_for_steps

    def _write_lemmas(self, proof: Proof) -> None:
        proof.write_all(self._symmetries.steps.pieces())
        proof.step("scale", self._search.scale)
        proof.write_all(self._search.evidence.steps())

    def snapshot(self) -> Snapshot:
        pool = self._search.pool
        pool.finish_turns()
        best = self._best_plan()
        return Snapshot(
            state={
                "group": self._symmetries.group.to_json(),
                "lower": self._search.lower,
                "plan": None if best is None else best.plan.tolist(),
                "is_optimal": self._optimum is not None,
                "evidence": self._search.evidence.to_json(),
            },
            proofs={"symmetries": self._symmetries.steps.pieces(), **self._search.evidence.saved_proofs()},
            caches={"records": pool.saved_cache()},
        )

    def close(self) -> None:
        if hasattr(self, "_search"):
            self._search.pool.close()
