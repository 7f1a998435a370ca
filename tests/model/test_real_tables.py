"""The model and the checker agree with the definitions on costs, uncertain cells and given answers."""

import random
from fractions import Fraction

import numpy as np
import pytest

import hdsolve
from hdsolve.certificates import checker
from hdsolve.model.evaluation import evaluate
from hdsolve.model.problem import Problem
from hdsolve.model.setting import GivenAnswer, Setting
from tests.support.real_tables import KINDS, seeded_real_case
from tests.support.runs import stated_table

PLANTS = [["red", "smooth"], ["white", "smooth"], [{"red", "white"}, "hairy"]]


def random_plan(case, rng, rows, asked=frozenset()):
    if case.done(rows):
        return []
    query = rng.choice([query for query in case.queries if query not in asked])
    below = (random_plan(case, rng, block, asked | {query}) for block in case.blocks(query, rows))
    return [query, *(each for plan in below for each in plan)]


def stated_game(problem, folder):
    return checker.StatedGame(stated_table(problem.whole_table, folder, problem.setting), problem.goal)


@pytest.mark.parametrize("kind", KINDS)
def test_blocks_done_and_the_cost_of_a_plan_equal_brute_force(kind, tmp_path):
    for seed in range(100):
        case = seeded_real_case(seed, kind)
        problem = case.problem()
        game = stated_game(problem, tmp_path)
        rng = random.Random(seed)
        rows = sorted(rng.sample(range(problem.rows), rng.randint(1, problem.rows)))
        assert problem.is_done(np.array(rows)) == game.done(rows) == case.done(frozenset(rows))
        for query in case.queries:
            assert [set(block) for block in problem.split(query, np.array(rows))] == case.blocks(query, rows)
        plan = random_plan(case, rng, case.rows)
        ours = evaluate(problem, np.array(plan, np.int32))
        theirs = checker.play(game, plan)
        depth, worst, means = case.play(plan)
        assert ours.worst_depths.max() == theirs.depth == depth
        assert int(ours.worst_costs.max()) * problem.cost_unit == theirs.worst_cost * game.cost_unit == worst
        assert [cost * problem.cost_unit for cost in ours.mean_costs.tolist()] == means
        assert [cost * game.cost_unit for cost in theirs.mean_costs] == means


def test_a_set_lists_the_responses_of_a_cell():
    table = hdsolve.Table([[{1, 0.5}, {"a"}], [{"1/2", 1}, "a"], [2, "b"]])
    assert table.shape == (2, 2)
    assert table.row(0) == (frozenset({1, Fraction(1, 2)}), "a")
    assert "0.5 or 1" in str(table)


def test_a_given_answer_drops_rows_weighs_the_rest_and_tells_nothing_again(tmp_path):
    table = hdsolve.Table(PLANTS)
    problem = Problem(table, "identify", setting=Setting(given=(GivenAnswer(0, table.values.index("red")),)))
    assert (problem.table.row_names, problem.given_weights) == (("f1", "f3"), (2, 1))
    assert [block.tolist() for block in problem.split(0, np.arange(2))] == [[0, 1]]
    assert list(stated_game(problem, tmp_path).split(0, [0, 1]).values()) == [[0, 1]]


@pytest.mark.parametrize(
    ("cells", "goal", "setting", "message"),
    [
        ([[{0, 1}, 1], [1, 0]], "max", Setting(), "row 'f1', column 'x1' is uncertain"),
        ([[0, 1], [0, 2]], "guess", Setting(given=(GivenAnswer(0, 1),)), "no row gives '1' at 'x1'"),
        ([[1, 0], [0, 1]], "max", Setting(given=(GivenAnswer(0, 1),)), "nothing left to ask"),
        ([[1, 0], [0, 1]], "max", Setting(costs=(Fraction(1), Fraction(1, 10**13))), "past the limit"),
        ([[{0, 1}], *([row] for row in range(65))], "guess", Setting(), "65 responses, past the limit of 64"),
    ],
)
def test_refusals(cells, goal, setting, message):
    with pytest.raises(hdsolve.InputError, match=message):
        Problem(hdsolve.Table(cells), goal, setting=setting)
