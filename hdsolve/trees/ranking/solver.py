"""Choosing how to rank."""

from collections.abc import Callable
from dataclasses import replace

from hdsolve.runtime.driver import drive
from hdsolve.runtime.run import Run
from hdsolve.trees.average.claims import without_search
from hdsolve.trees.average.parameters import AverageParameters
from hdsolve.trees.ranking.average import RankedAverageSolver
from hdsolve.trees.ranking.in_turn import RankingInTurn
from hdsolve.trees.task import Ranking, Solved, Task


def rank_first_queries(
    task: Task, count: int, run: Run, objective: str, solve: Callable[[Task, Run], Solved]
) -> Solved:
    """What `solve`, the objective's search, answers, with a ranking. That is empty if no tree asks anything."""
    if without_search(task) is not None:
        return replace(solve(task, run), ranking=Ranking(leaders=(), other_count=0, other_lower=None))
    if objective == "average" and task.problem.rules.certain_cells:
        return drive(RankedAverageSolver(task, count, run, AverageParameters()), run)
    return drive(RankingInTurn(task, count, run, solve), run)
