"""The one home of splitting, of "done" and of replaying, against the definitions."""

import random

import numpy as np
import pytest

import hdsolve
from hdsolve.model.plan import checked_plan, walk
from hdsolve.model.problem import Problem
from hdsolve.model.replay import replay
from hdsolve.model.rules import GOALS
from hdsolve.trees.greedy import greedy_strategy
from tests.support.tables import distinct, seeded_cells


def literal_partition(cells, goal, query, rows):
    if query >= len(cells[0]):
        guessed = query - len(cells[0])
        others = [row for row in rows if row != guessed]
        return [row for row in rows if row == guessed], [others] if others else []
    finished = [row for row in rows if goal == "max" and cells[row][query] == max(cells[row])]
    survivors = [row for row in rows if row not in finished]
    responses = sorted({cells[row][query] for row in survivors})
    return finished, [[row for row in survivors if cells[row][query] == each] for each in responses]


@pytest.mark.parametrize("goal", GOALS)
def test_partition_and_done_are_the_definitions(goal):
    for seed in range(100):
        cells = distinct(seeded_cells(seed))
        problem = Problem(hdsolve.Table(cells), goal)
        rows = random.Random(seed).sample(range(len(cells)), seed % (len(cells) + 1))
        for query in range(problem.queries_and_guesses):
            finished, blocks = problem.partition(query, np.array(rows, int))
            found = finished.tolist(), [block.tolist() for block in blocks]
            assert found == literal_partition(cells, goal, query, rows), seed
        assert problem.is_done(np.array(rows, int)) == (len(rows) <= (goal == "identify"))


@pytest.mark.parametrize("goal", GOALS)
def test_replay_sees_the_sets_that_a_walk_does(goal):
    for seed in range(100):
        problem = Problem(hdsolve.Table(seeded_cells(seed)), goal)
        plan = greedy_strategy(problem).plan
        replayed = replay(problem, plan)
        depths = np.zeros(problem.rows, int)
        for node, visit in zip(replayed.nodes, walk(problem, plan), strict=True):
            assert sorted(replayed.rows[node["start"] : node["stop"]]) == visit.rows.tolist()
            assert node["depth"] == visit.depth
            depths[visit.rows] += 1
        assert replayed.depths.tolist() == depths.tolist()


@pytest.mark.parametrize("plan", [[0], [0, 1, 1], [0, 2], [-1, 0]])
def test_a_plan_that_does_not_fit_never_reaches_a_kernel(plan):
    problem = Problem(hdsolve.Table([[1, 0], [0, 1]]), "max")
    assert checked_plan(problem, [0, 1]).tolist() == [0, 1]
    with pytest.raises((ValueError, IndexError)):
        checked_plan(problem, plan)
