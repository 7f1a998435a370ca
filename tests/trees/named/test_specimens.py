"""Specimens whose uncertain cells are drawn at random follow a tree to a leaf that names them."""

import itertools
import random
import statistics
from fractions import Fraction

import pytest

import hdsolve
from hdsolve.trees.greedy import GREEDY_RULES
from tests.support.folders import ROOT
from tests.support.real_tables import KINDS, seeded_real_case


def leaf_and_cost(tree, name, responses):
    """Follow the stored form of a tree, as a stranger's program would."""
    nodes = tree["nodes"]
    node = nodes[0]
    cost = Fraction(0)
    while "branches" in node:
        cost += Fraction(node.get("cost", 1))
        if "guess" in node:
            response = "yes" if name in (node["guess"], *node.get("merged", ())) else "no"
        else:
            response = responses[node["query"]]
        node = nodes[dict(node["branches"])[response]]
    return node, cost


def walked(walk, name, responses):
    while not walk.done:
        walk.answer(walk.query == name if walk.is_guess else responses[walk.query])
    return walk


def specimens_of(table, cells):
    """Every specimen of a row. They are equally likely."""
    for responses in itertools.product(*map(sorted, cells)):
        yield dict(zip(table.query_names, map(str, responses), strict=True))


def solved(case, seed):
    options = {"goal": case.goal, "costs": case.costs, "guess_cost": case.guess_cost, "prior": case.weights}
    if seed % 3:
        return hdsolve.greedy_tree(case.table, rule=GREEDY_RULES[seed % 4], **options)
    return hdsolve.optimal_tree(case.table, objective=("depth", "average")[seed % 2], workers=1, **options)


@pytest.mark.parametrize("kind", KINDS)
def test_by_brute_force_every_specimen_is_named_at_the_stated_costs(kind):
    for seed in range(36):
        case = seeded_real_case(seed, kind, goals=("identify", "guess"), max_queries=4)
        table = case.table
        result = solved(case, seed)
        stored = result.tree.to_json()
        means = []
        worst = 0
        for row, name in enumerate(table.row_names):
            costs = []
            for responses in specimens_of(table, case.cells[row]):
                leaf, cost = leaf_and_cost(stored, name, responses)
                assert name in leaf["found"]
                if case.labels:
                    assert case.labels[row] in leaf["label"].split(" or ")
                costs.append(cost)
            means.append(statistics.mean(costs))
            worst = max(worst, *costs)
            walk = walked(hdsolve.ask(table, hdsolve.QueryTree.from_json(stored)), name, responses)
            assert (walk.rows, walk.cost) == (tuple(leaf["found"]), cost)
        weights = case.weights or [1] * len(means)
        mean = sum(weight * each for weight, each in zip(weights, means, strict=True)) / sum(weights)
        assert (worst, mean) == (result.worst_cost, result.average_cost)


@pytest.mark.parametrize("given", [{}, {"petals": "5"}], ids=["from the start", "after an answer"])
def test_specimens_drawn_at_random_cost_what_the_key_says(given):
    table = hdsolve.read_table(ROOT / "instances" / "wildflowers.csv", either="/", unknown="?")
    prior = [5, 1, 3, 8, 2, 1, 7, 4, 6]
    options = {"goal": "identify", "objective": "average", "costs": [1, 2, 3, 2, 5], "workers": 1}
    result = hdsolve.optimal_tree(table, prior=prior, given=given, **options)
    stored = result.tree.to_json()
    rng = random.Random(0)
    costs = []
    while len(costs) < 4000:
        (row,) = rng.choices(range(len(prior)), prior)
        cells = (sorted(cell) if isinstance(cell, frozenset) else [cell] for cell in table.row(row))
        responses = {
            query: str(rng.choice(cell)) for query, cell in zip(table.query_names, cells, strict=True)
        }
        if given.items() <= responses.items():
            leaf, cost = leaf_and_cost(stored, table.row_names[row], responses)
            assert table.row_names[row] in leaf["found"]
            costs.append(float(cost))
    standard_error = statistics.stdev(costs) / len(costs) ** 0.5
    assert abs(statistics.mean(costs) - result.average_cost) < 4 * standard_error
    assert result.lower == result.upper == result.average_cost


def test_a_tree_drawn_from_a_mix_names_every_specimen():
    table = hdsolve.Table([[{0, 1}, 0, 1], [0, 1, {0, 1}], [1, {0, 1}, 0], [0, 0, 0], [1, 1, 1]])
    result = hdsolve.optimal_tree(table, goal="guess", objective="randomized", guess_cost=3, workers=1)
    for seed in range(8):
        stored = result.draw(seed).to_json()
        for row, name in enumerate(table.row_names):
            cells = [cell if isinstance(cell, frozenset) else {cell} for cell in table.row(row)]
            for responses in specimens_of(table, cells):
                assert leaf_and_cost(stored, name, responses)[0]["found"] == [name]
