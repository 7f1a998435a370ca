"""Greedy against the optima, between the haystack bounds, under one time limit."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import replace
from fractions import Fraction
from typing import Any

from hdsolve._jit.kernels import Array
from hdsolve.api.comparison import Comparison
from hdsolve.api.hd import HaystackResult
from hdsolve.api.running import open_run
from hdsolve.api.tree import make_problem
from hdsolve.api.tree_result import TreeResult
from hdsolve.api.tree_solving import (
    OBJECTIVES,
    greedy_plan,
    greedy_result,
    make_task,
    optimal_result,
    solver,
    warn_of_unknowns,
)
from hdsolve.haystack.bounds import query_bounds
from hdsolve.model.bounds import status_of
from hdsolve.model.problem import Problem
from hdsolve.runtime.budget import Budget, Progress
from hdsolve.runtime.files import PathLike
from hdsolve.runtime.run import Run, RunOptions
from hdsolve.trees.compare.borrowing import better_of, borrow
from hdsolve.trees.compare.mistakes import Mistake, first_mistake
from hdsolve.trees.hd import solve_hd
from hdsolve.trees.strategy_claim import cheap_bound, prove_plan
from hdsolve.trees.task import DEFAULT_MEMORY, Solved, Task
from hdsolve.views.plots.figures import PlotFile

_NO_HD = "HD is not defined under the goal identify, where no query finishes a row; --goal guess has one."
_KEPT_FOR_MISTAKES = 0.08
_WORTH_A_RESTART = 1.5


def compare(
    table: Any,
    *,
    goal: str = "max",
    label: str | int | None = None,
    prior: Any = None,
    prior_column: str | int | None = None,
    memory: str | float | None = None,
    plot: PathLike | None = None,
    time_limit: float | None = 60,
    workers: int | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
    certificate: PathLike | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """HD, the least depth, average and randomized cost, and greedy, side by side.

    The parts share `time_limit`. `prior` weighs the average only. `plot` is a file for the rows by number of
    queries. The other arguments are as for `optimal_tree`.
    """
    problem = make_problem(table, goal, label)
    task = make_task(problem, prior=prior, prior_column=prior_column, memory=memory)
    options = RunOptions(
        time_limit=time_limit,
        workers=workers,
        scheduler=scheduler,
        executor=executor,
        certificate=certificate,
        progress=progress,
    )
    with open_run(problem.table, options) as run:
        plot_file = None if plot is None else PlotFile(run.outputs, plot)
        result = solve_comparison(problem, run, task.weights, task.memory)
        if plot_file is not None:
            plot_file.draw(result.figure())
        warn_of_unknowns(problem.table, result.greedy, result.depth, result.average)
        return run.finish(result)


def solve_comparison(
    problem: Problem, run: Run, weights: tuple[int, ...] | None = None, memory: int = DEFAULT_MEMORY
) -> Comparison:
    task, budget = Task(problem, weights, memory=memory), run.budget
    plan = greedy_plan(task, run)
    greedy = greedy_result(task, run, "depth", plan)
    least_average = cheap_bound(task, "average", budget)
    if run.proof is not None:
        prove_plan(run.proof, task, "average", plan, *least_average)

    parts, searching = _Parts(task), budget.part(budget.remaining * (1 - _KEPT_FOR_MISTAKES))
    share_out(replace(run, budget=searching), parts.names, parts.attempt)
    hd, solved = parts.hd, parts.solved
    borrowed = borrow(task, run, solved, plan, _floors(hd, greedy, least_average[0]))
    if hd is not None and hd.upper and (depth := solved["depth"].upper) and depth < hd.upper:
        hd = _capped(hd, depth)
        borrowed.append("The upper bound for HD is the depth of the best tree.")
    results = {objective: optimal_result(task, run, objective, solved[objective]) for objective in OBJECTIVES}
    return Comparison(
        goal=problem.goal,
        rows=problem.rows,
        queries=problem.queries,
        hd=hd,
        hd_reason=_NO_HD if hd is None else None,
        implied=None if hd is None else hd.bounds,
        **results,
        greedy=greedy,
        mistakes=_mistakes(task, run, plan, solved),
        borrowed=tuple(borrowed),
        seconds=budget.seconds,
        interrupted=budget.interrupted,
    )


def share_out(run: Run, names: list[str], attempt: Callable[[str, Run], bool]) -> None:
    """Give each part an equal share of the time that is left; `attempt` says whether the part closed.

    Time that the later parts leave goes back to the open ones, if it is enough more to be worth starting
    again.
    """
    granted = dict.fromkeys(names, 0.0)
    for again in (False, True):
        for at, name in enumerate(names := list(granted)):
            share = run.budget.remaining / (len(names) - at)
            if again and not share > _WORTH_A_RESTART * granted[name]:
                continue
            granted[name] = share
            if attempt(name, replace(run, budget=_named(run.budget, name, share))):
                del granted[name]


def _named(budget: Budget, name: str, seconds: float) -> Budget:
    budget.report(f"{name}: starting")
    return Budget(seconds, lambda line: budget.report(f"{name}: {line}"), budget)


class _Parts:
    """The best bounds so far of each part."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self.names = ["HD"] * (task.problem.goal != "identify") + list(OBJECTIVES)
        self.hd: HaystackResult | None = None
        self.solved = dict.fromkeys(OBJECTIVES, Solved(Fraction(0), None, None))

    def attempt(self, name: str, run: Run) -> bool:
        if name == "HD":
            attempts = [solve_hd(self._task.problem, run), *filter(None, [self.hd])]
            upper = min(hd.upper or Fraction(hd.rows) for hd in attempts)
            self.hd = _capped(max(attempts, key=lambda hd: hd.lower or 0), upper)
            return self.hd.status == "optimal"
        if not run.budget.spent():
            task = replace(self._task, weights=None) if name == "randomized" else self._task
            self.solved[name] = better_of(self.solved[name], solver(name)(task, run))
        return self.solved[name].lower == self.solved[name].upper


def _floors(
    hd: HaystackResult | None, greedy: TreeResult, average: Fraction
) -> dict[str, dict[str, Fraction]]:
    """For each objective, the lower bounds that are proved outside its own search, by their source."""
    floors = {
        "depth": {"counting": greedy.lower or Fraction(0)},
        "average": {"counting": average},
        "randomized": {},
    }
    if hd is not None:
        floors["depth"] = {"HD": Fraction(hd.bounds.worst_case), **floors["depth"]}
        floors["randomized"] = {"HD": hd.bounds.randomized}
    return floors


def _capped(hd: HaystackResult, upper: Fraction) -> HaystackResult:
    lower = hd.lower or Fraction(1)
    return replace(
        hd, upper=upper, status=status_of(lower, upper), bounds=query_bounds(lower, upper, hd.rows)
    )


def _mistakes(task: Task, run: Run, greedy: Array, solved: dict[str, Solved]) -> tuple[Mistake, ...]:
    found = []
    for objective, parts_left in (("depth", 2), ("average", 1)):
        own = replace(
            run, budget=_named(run.budget, "greedy's first mistake", run.budget.remaining / parts_left)
        )
        if (best := solved[objective].plan) is not None:
            found.append(first_mistake(task, own, objective, solver(objective), greedy, best))
    return tuple(filter(None, found))
