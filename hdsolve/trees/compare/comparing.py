"""Greedy against the optima, between the haystack bounds, under one time limit."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import product

from hdsolve._jit.kernels import Array
from hdsolve.haystack.bounds import implied_bounds
from hdsolve.haystack.result import HaystackData
from hdsolve.model.bounds import status_of
from hdsolve.model.problem import Problem
from hdsolve.panels.parameters import PanelParameters
from hdsolve.panels.result import PanelData
from hdsolve.panels.solver import PanelSolver
from hdsolve.runtime.driver import drive
from hdsolve.runtime.run import Run
from hdsolve.trees.compare.borrowing import OutsideBounds, better_of, borrow
from hdsolve.trees.compare.mistakes import first_mistake
from hdsolve.trees.compare.result import ComparisonData, MistakeData
from hdsolve.trees.compare.sharing import named_part, share_out
from hdsolve.trees.greedy import RuleChoice, named_rules
from hdsolve.trees.hd import solve_hd
from hdsolve.trees.result import OBJECTIVES
from hdsolve.trees.solving import greedy_plan, greedy_result, optimal_result, search_for
from hdsolve.trees.strategy_claim import cheap_bound, prove_plan
from hdsolve.trees.task import Solved, Task

_NO_HD = "HD is not defined under the goal identify, where no query finishes a row; --goal guess has one."
_SHARE_FOR_MISTAKES = 0.08
_SHARE_FOR_PANEL = 0.05
# A panel can be far harder than the trees, so it gets a fraction of a second however much time there is.
_PANEL_WORK = 250_000_000


def solve_comparison(task: Task, run: Run, rules: Mapping[str, RuleChoice] | None = None) -> ComparisonData:
    """The task has no depth cap and no first query. `rules` are as `named_rules` gives them; by default, `largest`."""
    problem = task.problem
    counted_average, witness = cheap_bound(task, "average", run.budget)
    plans = {}
    greedy = []
    for name, rule in (rules or named_rules("largest")).items():
        plans[name] = greedy_plan(task, run, rule)
        greedy.append(replace(greedy_result(task, run, "depth", plans[name]), rule=name))
        if run.proof is not None:
            prove_plan(run.proof, task, "average", plans[name], counted_average, witness)

    panel = _solve_panel(problem, run) if problem.rules.stops_at_one_label else None
    parts = _ComparedParts(task)
    search_budget = run.budget.part(run.budget.remaining * (1 - _SHARE_FOR_MISTAKES))
    share_out(replace(run, budget=search_budget), parts.names, parts.attempt)

    hd = parts.hd
    solved = parts.solved
    outside_bounds = _outside_bounds(hd, max(tree.lower or Fraction(0) for tree in greedy), counted_average)
    borrowed = borrow(task, run, solved, plans, outside_bounds)
    best_depth = solved["depth"].upper
    if hd is not None and best_depth and best_depth < hd.upper:
        hd = _with_upper(problem, hd, best_depth)
        measure = "worst-case cost" if problem.setting.is_priced else "depth"
        borrowed.append(f"The upper bound for HD is the {measure} of the best tree.")
    least_depth = solved["depth"].lower or Fraction(0)
    if panel is not None and problem.rules.certain_cells and least_depth > panel.lower:
        # A tree may ask the queries of a panel one after another.
        panel = replace(panel, lower=least_depth, status=status_of(least_depth, panel.upper))
        borrowed.append("The lower bound for the panel is that of the trees' worst case.")
    return ComparisonData(
        goal=problem.goal,
        rows=problem.rows,
        queries=problem.queries,
        hd=hd,
        hd_reason=_NO_HD if hd is None else None,
        implied=None if hd is None else hd.bounds,
        depth=optimal_result(task, run, "depth", solved["depth"]),
        average=optimal_result(task, run, "average", solved["average"]),
        randomized=optimal_result(task, run, "randomized", solved["randomized"]),
        greedy=greedy[0],
        rules=tuple(greedy),
        panel=panel,
        mistakes=_mistakes(task, run, plans, solved),
        borrowed=tuple(borrowed),
        seconds=run.budget.seconds,
        interrupted=run.budget.interrupted,
        priced=problem.setting.is_priced,
        eps=problem.eps,
    )


def _solve_panel(problem: Problem, run: Run) -> PanelData:
    part = named_part(run, "not adapting", run.budget.remaining * _SHARE_FOR_PANEL)
    return drive(PanelSolver(problem, part, PanelParameters(most_work=_PANEL_WORK)), part)


class _ComparedParts:
    """The best bounds so far of each part."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self.names = list(OBJECTIVES)
        if not task.problem.rules.stops_at_one_label:
            self.names.insert(0, "HD")
        self.hd: HaystackData | None = None
        self.solved = dict.fromkeys(OBJECTIVES, Solved(Fraction(0), None, None))

    def attempt(self, name: str, run: Run) -> bool:
        """Search within the run's budget, and return whether the part is closed."""
        if name == "HD":
            return self._attempt_hd(run)
        if not run.budget.spent():
            task = replace(self._task, weights=None) if name == "randomized" else self._task
            self.solved[name] = better_of(self.solved[name], search_for(name)(task, run))
        return self.solved[name].lower == self.solved[name].upper

    def _attempt_hd(self, run: Run) -> bool:
        hd = solve_hd(self._task.problem, run)
        if self.hd is not None:
            hardest = max(hd, self.hd, key=lambda attempt: attempt.lower)
            hd = _with_upper(self._task.problem, hardest, min(hd.upper, self.hd.upper))
        self.hd = hd
        return hd.status == "optimal"


def _outside_bounds(
    hd: HaystackData | None, counted_depth: Fraction, counted_average: Fraction
) -> OutsideBounds:
    """Of equal bounds, the source that is listed first gets the credit."""
    bounds: OutsideBounds = {objective: {} for objective in OBJECTIVES}
    if hd is not None:
        bounds["depth"]["HD"] = Fraction(hd.bounds.worst_case)
        if hd.bounds.randomized is not None:
            bounds["randomized"]["HD"] = hd.bounds.randomized
    bounds["depth"]["counting"] = counted_depth
    bounds["average"]["counting"] = counted_average
    return bounds


def _with_upper(problem: Problem, hd: HaystackData, upper: Fraction) -> HaystackData:
    bounds = implied_bounds(problem, hd.lower, upper)
    return replace(hd, upper=upper, status=status_of(hd.lower, upper), bounds=bounds)


def _mistakes(
    task: Task, run: Run, plans: dict[str, Array], solved: dict[str, Solved]
) -> tuple[MistakeData, ...]:
    mistakes = []
    searches = list(product(plans, ("depth", "average")))
    for done, (rule, objective) in enumerate(searches):
        part = named_part(run, "greedy's first mistake", run.budget.remaining / (len(searches) - done))
        best = solved[objective].plan
        mistake = None if best is None else first_mistake(task, part, objective, rule, plans[rule], best)
        if mistake is not None:
            mistakes.append(mistake)
    return tuple(mistakes)
