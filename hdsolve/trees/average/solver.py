"""The tree with the least average number of queries."""

from fractions import Fraction

from hdsolve._jit.kernels import Array
from hdsolve.runtime.run import Run
from hdsolve.symmetry import Group
from hdsolve.trees.average import claims
from hdsolve.trees.average.pursuit import Pursuit
from hdsolve.trees.average.refine import refine
from hdsolve.trees.greedy import greedy_strategy
from hdsolve.trees.task import Solved, Task


def least_average(task: Task, run: Run) -> Solved:
    """Proved bounds on the least average under the task's prior, and the best plan found."""
    solved, search = claims.without_search(task), None
    if solved is None:
        search = _Search(task, run)
        solved = search.solve()
    if run.proof is not None:
        with run.proof.claim("average", {**claims.claim_fields(task, solved), "prior": task.weights}):
            if solved.plan is not None:
                run.proof.step("plan", solved.plan)
            if search is not None:
                run.proof.write(search.declarations)
                run.proof.step("scale", search.pursuit.scale)
                search.pursuit.crew.journal.copy_to(run.proof)
    return solved


class _Search:
    def __init__(self, task: Task, run: Run) -> None:
        self._task, self._run = task, run
        if not self._resume():
            greedy = greedy_strategy(task.problem, run.budget, task.first)
            self._set_up(claims.find_group(task, run, task.weights))
            self.pursuit.offer(greedy.plan)
        self._save()

    def _set_up(self, group: Group) -> None:
        task, self._group = self._task, group
        board, self.declarations = claims.symmetric_board(task, self._run, group)
        self.pursuit = Pursuit(task, self._run, board, task.weights or (1,) * task.problem.rows)
        self.pursuit.on_tick = self._tick
        self._total, self._shown = sum(self.pursuit.weights), (0, 0)

    def _resume(self) -> bool:
        if self._run.checkpoint is None:
            return False
        with self._run.checkpoint.restore() as saved:
            if saved is not None:
                state, archive = saved
                self._set_up(claims.restored_group(self._task, state["group"]))
                self.pursuit.crew.restore(archive)
                self.pursuit.lower = int(state["lower"])
                if state["plan"] is not None:
                    self.pursuit.offer(claims.restored_plan(self._task, state["plan"]))
            return saved is not None

    def _save(self) -> None:
        if self._run.checkpoint is not None:
            pursuit = self.pursuit
            plan = None if pursuit.plan is None else pursuit.plan.tolist()
            state = {"group": claims.group_state(self._group), "lower": pursuit.lower, "plan": plan}
            self._run.checkpoint.save(state, pursuit.crew.blobs())

    def _tick(self) -> None:
        pursuit = self.pursuit
        if self._shown != (pursuit.lower, pursuit.upper):
            self._shown = pursuit.lower, pursuit.upper
            lower, upper = (Fraction(bound * pursuit.scale, self._total) for bound in self._shown)
            self._run.budget.report(
                claims.progress_line("average", lower, None if pursuit.plan is None else upper)
            )
        if self._run.checkpoint is not None and self._run.checkpoint.due():
            self._save()

    def solve(self) -> Solved:
        pursuit = self.pursuit
        pursuit.begin()
        while pursuit.is_open:
            pursuit.play_round()
        if pursuit.lower == pursuit.upper:
            pursuit.flatten()
        lower, upper, plan = exact_bounds(pursuit)
        self._save()
        return Solved(lower, upper, plan)


def exact_bounds(
    pursuit: Pursuit, refining: bool = True
) -> tuple[Fraction | None, Fraction | None, Array | None]:
    """Bounds on the average under the weights as given, and the plan that meets the upper one."""
    if pursuit.lower >= pursuit.board.never:
        return None, None, None
    total, lower, plan = sum(pursuit.weights), pursuit.lower * pursuit.scale, pursuit.plan
    if plan is None:
        return Fraction(lower, total), None, None
    upper = claims.exact_cost(pursuit.task, pursuit.weights, plan)
    closed = refining and pursuit.lower == pursuit.upper
    if closed and lower < upper and (exact := refine(pursuit)) is not None:
        lower, upper, plan = exact.cost, exact.cost, exact.plan if exact.cost < upper else plan
    return Fraction(lower, total), Fraction(upper, total), plan
