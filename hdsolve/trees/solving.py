"""From a task and a run to a tree and its bounds: what `tree`, `compare` and `ask` share."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.bounds import status_of
from hdsolve.model.errors import option
from hdsolve.model.evaluation import PlanCosts, evaluate
from hdsolve.model.table import Table
from hdsolve.model.warnings import result_warnings, warn
from hdsolve.runtime.run import Run
from hdsolve.trees.costs import average_of, objective_value
from hdsolve.trees.greedy import RuleChoice, greedy_strategy, rule_name
from hdsolve.trees.named.eps_greedy import Unfolding
from hdsolve.trees.named.given import named_answers
from hdsolve.trees.named.mix import draw_plan, likeliest_plan, mix_of
from hdsolve.trees.named.result import tree_of_nodes, tree_of_plan
from hdsolve.trees.named.windows import Windows
from hdsolve.trees.result import RankedQueries, RankedQuery, TreeData
from hdsolve.trees.strategy_claim import cheap_bound, prove_plan, strategy_claim
from hdsolve.trees.task import Ranking, Solved, Task


def search_for(objective: str) -> Callable[[Task, Run], Solved]:
    """The search for an objective's optimum. Each is imported only if it is used."""
    if objective == "depth":
        from hdsolve.trees.depth import least_depth

        return least_depth
    if objective == "average":
        from hdsolve.trees.average.solver import least_average

        return least_average
    from hdsolve.trees.randomized import least_randomized

    return least_randomized


def solve_optimal(
    task: Task, run: Run, objective: str, seed: int | None = None, rank: int | None = None
) -> TreeData:
    solve = search_for(objective)
    if rank is None:
        return optimal_result(task, run, objective, solve(task, run), seed)
    from hdsolve.trees.ranking.solver import rank_first_queries

    return optimal_result(task, run, objective, rank_first_queries(task, rank, run, objective, solve))


def optimal_result(task: Task, run: Run, objective: str, solved: Solved, seed: int | None = None) -> TreeData:
    """What a search found, in the table's own names."""
    result = _without_tree(task, run, "optimal", objective, solved.lower, solved.upper)
    if solved.ranking is not None:
        result = _with_ranking(result, task, solved.ranking)
    if solved.mix:
        mix = mix_of(task.problem, solved)
        plan = likeliest_plan(mix) if seed is None else draw_plan(mix, seed)
        return _with_plan(replace(result, mix=mix, seed=seed), task, plan, evaluate(task.problem, plan))
    if solved.plan is None:
        return result
    return _with_plan(result, task, solved.plan, evaluate(task.problem, solved.plan))


def _with_ranking(result: TreeData, task: Task, ranking: Ranking) -> TreeData:
    entries = RankedQueries(
        RankedQuery(
            query=task.problem.table.query_names[leader.query],
            alike=leader.images,
            status=_status("optimal", leader.lower, leader.upper),
            lower=leader.lower,
            upper=leader.upper,
        )
        for leader in ranking.leaders
    )
    return replace(result, ranking=entries, unranked=ranking.other_count, unranked_lower=ranking.other_lower)


def solve_greedy(task: Task, run: Run, objective: str = "depth", rule: RuleChoice = "largest") -> TreeData:
    if not task.problem.rules.exact_answers:
        return _solve_eps_greedy(task, run)
    return greedy_result(task, run, objective, greedy_plan(task, run, rule), rule)


def greedy_plan(task: Task, run: Run, rule: RuleChoice = "largest") -> Array:
    strategy = greedy_strategy(task.problem, run.budget, task.first, rule=rule, weights=task.weights)
    if not strategy.greedy:
        warn("Greedy was cut short: part of its tree asks any useful query, not the greedy one.")
    return strategy.plan


def greedy_result(
    task: Task, run: Run, objective: str, plan: Array, rule: RuleChoice = "largest"
) -> TreeData:
    lower, witness = cheap_bound(task, objective, run.budget)
    costs = evaluate(task.problem, plan)
    upper = objective_value(task, objective, costs)
    if run.proof is not None:
        prove_plan(run.proof, task, objective, plan, lower, witness)
    result = _without_tree(task, run, "greedy", objective, lower, upper)
    return _with_plan(replace(result, rule=rule_name(rule)), task, plan, costs)


def _solve_eps_greedy(task: Task, run: Run) -> TreeData:
    problem = task.problem
    budget = run.budget
    windows = Windows(problem)
    first = windows.choose(np.arange(problem.rows)) if task.first is None else task.first
    lower, witness = cheap_bound(task, "depth", budget)
    depths = windows.exact_depths(first, budget.part(budget.remaining / 2))
    # Closing the open branches and writing the proof take no longer than the unfolding did.
    unfolding = Unfolding(windows, first, budget.part(budget.remaining / 2))
    tree = tree_of_nodes(problem, unfolding.nodes)
    upper = Fraction(tree.depth)
    if run.proof is not None:
        with strategy_claim(run.proof, task, "depth", (lower, upper), witness):
            unfolding.prove(run.proof)
    result = _without_tree(task, run, "greedy", "depth", lower, upper)
    result = replace(result, depth=int(upper), worst_cost=upper, rule="largest", _tree=tree)
    if depths is None:
        return result
    costs = PlanCosts(worst_depths=depths, worst_costs=depths, mean_depths=depths, mean_costs=depths)
    return _with_averages(result, task, costs)


def _without_tree(
    task: Task, run: Run, method: str, objective: str, lower: Fraction | None, upper: Fraction | None
) -> TreeData:
    problem = task.problem
    return TreeData(
        status=_status(method, lower, upper),
        lower=lower,
        upper=upper,
        method=method,
        objective=objective,
        goal=problem.goal,
        rows=problem.rows,
        queries=problem.queries,
        seconds=run.budget.seconds,
        interrupted=run.budget.interrupted,
        max_depth=task.max_depth,
        first=None if task.first is None else problem.table.query_names[task.first],
        eps=problem.eps,
        given=named_answers(problem),
        warnings=result_warnings(problem.whole_table, problem.goal),
        _has_exact_answers=problem.rules.exact_answers,
        _is_priced=problem.setting.is_priced,
        _is_uncertain=not problem.rules.certain_cells,
        _is_weighted=task.weights not in (None, problem.given_weights),
        _weights=task.weights,
    )


def _status(method: str, lower: Fraction | None, upper: Fraction | None) -> str:
    if method == "greedy":
        return "heuristic"
    if lower is None:
        return "infeasible"
    if upper is None:
        return "bounded"
    return status_of(lower, upper)


def _with_plan(result: TreeData, task: Task, plan: Array, costs: PlanCosts) -> TreeData:
    result = replace(
        result,
        depth=int(costs.worst_depths.max()),
        worst_cost=int(costs.worst_costs.max()) * task.problem.cost_unit,
        _tree=replace(tree_of_plan(task.problem, plan), warnings=result.warnings),
    )
    return _with_averages(result, task, costs)


def _with_averages(result: TreeData, task: Task, costs: PlanCosts) -> TreeData:
    has_total = task.weights is None and task.problem.rules.certain_cells
    return replace(
        result,
        average=average_of(task, costs.mean_depths),
        average_cost=average_of(task, costs.mean_costs) * task.problem.cost_unit,
        total=int(costs.worst_depths.sum()) if has_total else None,
        rows_by_depth=tuple(np.bincount(costs.worst_depths).tolist()),
    )


def with_warnings(result: TreeData, warnings: tuple[str, ...]) -> TreeData:
    """The result and its tree, both with these warnings."""
    tree = None if result._tree is None else replace(result._tree, warnings=warnings)
    return replace(result, warnings=warnings, _tree=tree)


def warn_of_unknowns(table: Table, *results: TreeData) -> None:
    """Tables often write `?` for a missing value, but a tree takes it for a response that can be seen."""
    way_out = option("unknown", "?")
    if "?" not in table.values or any(way_out in warning for each in results for warning in each.warnings):
        return
    nodes = (node for result in results if result._tree is not None for node in result._tree.nodes)
    for node in nodes:
        if any(branch.response == "?" for branch in node.branches):
            warn(
                f"The tree branches on '?' at {node.query!r}, which counts as one more response. "
                f"If it marks a missing value, read the table with {way_out}."
            )
            return
