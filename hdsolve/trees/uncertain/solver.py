"""The tree with the least average cost, where cells are uncertain."""

from hdsolve.runtime.checkpoint import Saved, Snapshot
from hdsolve.runtime.driver import Solver, Steps, bounds_line, drive
from hdsolve.runtime.proof import Proof
from hdsolve.runtime.run import Run
from hdsolve.trees.average.claims import average_claim
from hdsolve.trees.costs import weights_of
from hdsolve.trees.greedy import greedy_plans
from hdsolve.trees.task import Solved, Task
from hdsolve.trees.uncertain.helpers import PlanHelpers
from hdsolve.trees.uncertain.parameters import UncertainParameters, UncertainStatistics
from hdsolve.trees.uncertain.search import UncertainSearch


def least_uncertain_average(task: Task, run: Run, parameters: UncertainParameters | None = None) -> Solved:
    """What `least_average` gives, for a task that needs a query and allows one."""
    return drive(UncertainSolver(task, run, parameters or UncertainParameters()), run)


class UncertainSolver(Solver[Solved]):
    """One `UncertainSearch` from the best greedy plan, for a task that needs a query and allows one."""

    def __init__(self, task: Task, run: Run, parameters: UncertainParameters) -> None:
        self._task = task
        self._run = run
        self._search = UncertainSearch(task, run, parameters, weights_of(task))
        self._helpers = PlanHelpers(self._search, task, run, parameters)

    @property
    def statistics(self) -> UncertainStatistics:
        return self._search.statistics

    def start(self) -> None:
        for plan in greedy_plans(self._task, self._run.budget):
            self._search.offer(plan)
        self._search.take_counting_bound()

    def resume(self, saved: Saved) -> None:
        self._search.restore(saved)

    def search(self) -> Steps[None]:
        while self._search.is_open:
            yield from self._helpers.assist(self._search.play_round())

    def progress(self) -> str:
        solved = self.answer()
        if solved.lower is None:
            return "no tree fits"
        return bounds_line("average", solved.lower, solved.upper)

    def answer(self) -> Solved:
        unit = self._task.problem.cost_unit
        lower = self._search.least_average
        upper = self._search.plan_average
        return Solved(
            lower=None if lower is None else lower * unit,
            upper=None if upper is None else upper * unit,
            plan=self._search.plan,
        )

    def write_claim(self, proof: Proof, answer: Solved) -> None:
        with average_claim(proof, self._task, answer):
            proof.write_all(self._search.proof_steps())

    def snapshot(self) -> Snapshot:
        return self._search.snapshot()

    def close(self) -> None:
        self._helpers.close()
