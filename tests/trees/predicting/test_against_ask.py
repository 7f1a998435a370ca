"""`predict` finds what `ask` finds, before a tree is saved and after."""

import itertools
import random
from fractions import Fraction

import numpy as np
import pytest

import hdsolve
from hdsolve.runtime.budget import Budget
from hdsolve.trees.named.eps_greedy import Unfolding
from hdsolve.trees.named.windows import Windows
from tests.support.folders import INSTANCES
from tests.support.predicting import tree_of
from tests.support.real_tables import KINDS, seeded_real_case
from tests.support.samples import reloaded

LISTS_OF_AMOUNTS = ("faults-prior.csv", "pump-minutes.csv", "pump-rates.csv")
SAMPLES = [path for path in sorted(INSTANCES.rglob("*.csv")) if path.name not in LISTS_OF_AMOUNTS]


def asked(table, tree, responses):
    """What `ask` finds. No guess is confirmed, so each row that was guessed remains beside what is found."""
    walk = hdsolve.ask(table, tree)
    remaining = []
    while not walk.done:
        if walk.is_guess:
            remaining += [walk.query, *table.aliases.get(walk.query, ())]
            if "no" not in walk.answers:
                return set(remaining)
            walk.answer("no")
            continue
        threshold = table._thresholds.get(walk.query)
        try:
            walk.answer(responses[threshold.column if threshold else walk.query])
        except hdsolve.InputError:
            return set(remaining)
    return named(walk.found)


def named(found):
    return set() if found is None else set(str(found).replace(", ", " or ").split(" or "))


def specimens(table, row):
    cells = [sorted(cell) if isinstance(cell, frozenset) else [cell] for cell in table.row(row)]
    return [dict(zip(table.query_names, each, strict=True)) for each in itertools.product(*cells)]


def confirmed(table, tree, responses):
    """What `ask` finds, if a guess is right when its row has all of these responses."""
    walk = hdsolve.ask(table, tree)
    while not walk.done:
        if walk.is_guess:
            walk.answer(table[walk.query] == tuple(map(responses.get, table.query_names)))
        else:
            walk.answer(responses[walk.query])
    return named(walk.found)


def require_agreement(table, tree, records):
    expected = [asked(table, tree, record) for record in records]
    found = list(map(named, tree.predict(records)))
    if tree.goal != "guess":
        assert found == expected
    elif table._sets:
        assert all(map(set.issubset, found, expected))
    else:
        assert found == [confirmed(table, tree, record) for record in records]
    assert list(map(named, reloaded(tree).predict(records))) == expected
    return expected


def require_agreement_on_every_row(table, tree):
    by_row = [require_agreement(table, tree, specimens(table, row)) for row in range(table.shape[0])]
    whole = [set().union(*by_row[row]) for row in table.source_rows]
    with_table = list(map(named, tree.predict(table)))
    assert all(map(set.issubset, with_table, whole)) if tree.goal == "guess" else with_table == whole
    assert list(map(named, reloaded(tree).predict(table))) == whole
    if tree.goal != "max":
        truths = table._source_labels or table.source_names
        assert all(named(truth) <= found for truth, found in zip(truths, with_table, strict=True))
    return whole


@pytest.mark.parametrize(
    "path",
    [pytest.param(path, marks=[pytest.mark.thorough] * (path.parent != INSTANCES)) for path in SAMPLES],
    ids=lambda path: path.parent.name if path.stem == "table" else path.stem,
)
def test_every_row_of_every_sample(path):
    reading = {"either": "/", "unknown": "?"} if path.stem == "wildflowers" else {}
    table = hdsolve.read_table(path, **reading)
    has_text = isinstance(table.values[-1], str)
    for goal in ("identify", "guess") if has_text else ("identify", "guess", "max"):
        tree = tree_of(table, goal)
        whole = require_agreement_on_every_row(table, tree)
        assert all(whole)
        if not reading:
            assert list(map(named, reloaded(tree).predict(path))) == whole


def test_the_samples_with_labels_and_with_words():
    plants = hdsolve.read_table(INSTANCES / "plants.csv", label="edible")
    best = hdsolve.optimal_tree(plants, goal="identify", objective="average", workers=1)
    require_agreement_on_every_row(plants, best.tree)
    words = hdsolve.family(f"wordle:{INSTANCES / 'words.txt'}")
    for goal in ("identify", "guess", "max"):
        tree = tree_of(words, goal)
        rows = [specimens(words, row)[0] for row in range(words.shape[0])]
        expected = [asked(words, tree, row) for row in rows]
        exact = [confirmed(words, tree, row) for row in rows]
        assert list(map(named, tree.predict(rows))) == exact
        assert list(map(named, reloaded(tree).predict(words))) == expected


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seeds", [range(6), pytest.param(range(6, 80), marks=pytest.mark.thorough)])
def test_random_tables_with_labels_costs_and_uncertain_cells(kind, seeds):
    for seed in seeds:
        case = seeded_real_case(seed, kind, max_queries=4)
        tree = tree_of(case.table, case.goal, costs=case.costs, guess_cost=case.guess_cost)
        require_agreement_on_every_row(case.table, tree)


@pytest.mark.parametrize("seeds", [range(8), pytest.param(range(8, 60), marks=pytest.mark.thorough)])
def test_max_with_ties_and_with_eps(seeds):
    forks = 0
    for seed in seeds:
        table = hdsolve.Table(np.random.default_rng(seed).integers(0, 4, (12, 5)))
        near = hdsolve.optimal_tree(table, objective="depth", eps=1, workers=1).tree
        for tree in (tree_of(table, "max"), near):
            assert all(require_agreement_on_every_row(table, tree))
            forks += sum(len(dict(node.branches)) < len(node.branches) for node in tree.nodes)
    assert forks  # Some response had two branches.


@pytest.mark.parametrize("goal", ["max", "identify", "guess"])
def test_given_answers(goal):
    for seed in range(8):
        table = hdsolve.Table(np.random.default_rng(seed).integers(0, 3, (24, 4)))
        tree = tree_of(table, goal, given={"x1": 1})
        records = [specimens(table, row)[0] for row in range(table.shape[0])]
        find = confirmed if goal == "guess" else asked
        expected = [find(table, tree, record) if record["x1"] == 1 else set() for record in records]
        assert list(map(named, tree.predict(records))) == expected


def test_the_cells_that_the_tree_does_not_ask_settle_its_guesses():
    tree = tree_of(hdsolve.Table([[0, 0], [1, 1]]), "guess")
    assert all(node.guess or node.query is None for node in tree.nodes)
    found = tree.predict({"x1": [0, 1, None, None, 7], "x2": [0, 1, 1, None, 0]})
    assert list(found) == ["f1", "f2", "f2", "f1 or f2", None]
    assert "fit none of the rows that the tree guesses" in found.reasons[4]


def test_a_row_whose_maximum_was_given():
    table = hdsolve.Table([[1, 0, 0], [1, 2, 0], [0, 0, 1]])
    assert list(tree_of(table, "max", given={"x1": 1}).predict(table)) == ["x1", "x2", None]


def test_eps_greedy_with_answers_that_are_off_by_up_to_eps():
    for seed in range(8):
        rng = np.random.default_rng(seed)
        table = hdsolve.Table(rng.integers(0, 9, (8, 5)))
        tree = tree_of(table, "max", eps=1)
        records = [
            {query: value + Fraction(int(rng.integers(-2, 3)), 2) for query, value in exact.items()}
            for row in range(table.shape[0])
            for exact in specimens(table, row) * 3
        ]
        assert all(require_agreement(table, tree, records))


def test_eps_greedy_has_no_answer_past_its_unfolded_part_or_without_a_number():
    table = hdsolve.family("needles:4")
    whole = tree_of(table, "max", eps="1/4")
    part = hdsolve.QueryTree("max", whole.eps, Unfolding(Windows(whole._problem), 0, Budget(), most=1).nodes)
    first = table.query_names[0]
    found = part.predict({first: [0, "low", None, {0, 1}]})
    assert list(found) == [None] * 4
    causes = ["was not unfolded", "needs a finite number", "has no value", "needs one number"]
    assert all(cause in reason for cause, reason in zip(causes, found.reasons, strict=True))


@pytest.mark.parametrize("seeds", [range(4), pytest.param(range(4, 50), marks=pytest.mark.thorough)])
def test_thresholds_on_new_measurements_and_uncertain_ones(seeds, tmp_path):
    for seed in seeds:
        rng = random.Random(seed)
        lines = [
            f"{rng.randrange(9) / 10},{rng.choice('pq')},{rng.choice([*range(6), '?'])},{rng.choice('uvw')}"
            for _ in range(14)
        ]
        path = tmp_path / "table.csv"
        path.write_text("\n".join(["a,b,c,kind", *lines]))
        table = hdsolve.read_table(path, label="kind", names=False, thresholds=True, unknown="?")
        tree = tree_of(table)
        # Twentieths and halves fall on the thresholds themselves.
        records = [
            {"a": rng.randrange(-1, 19) / 20, "b": rng.choice("pq"), "c": rng.randrange(12) / 2}
            for _ in range(12)
        ]
        one_by_one = require_agreement(table, tree, records)
        for one, other in itertools.pairwise(range(len(records))):
            mixed = {**records[one], "a": records[other]["a"]}
            ways = [one_by_one[one], asked(table, tree, mixed)]
            (found,) = tree.predict({**mixed, "a": {records[one]["a"], mixed["a"]}})
            assert named(found) == (set().union(*ways) if all(ways) else set())


def test_held_out_measurements_get_their_labels(tmp_path):
    rng = np.random.default_rng(0)
    kinds = rng.integers(0, 3, 400)
    measurements = (rng.normal(size=(400, 3)) + 4 * np.eye(3)[kinds]).round(2)
    path = tmp_path / "known.csv"
    known = np.column_stack((measurements, kinds))[:150]
    np.savetxt(path, known, "%g", ",", header="a,b,c,kind", comments="")
    tree = tree_of(hdsolve.read_table(path, label="kind", thresholds=True))
    assert (tree.predict(measurements[:150]) == kinds[:150]).all()
    assert (tree.predict(measurements[150:]) == kinds[150:]).mean() > 0.9


def test_a_tree_thousands_of_levels_deep():
    depth = 3000
    nodes = []
    for level in range(depth):
        threshold = {"column": "x", "at_most": str(level)}
        branches = [["yes", 2 * level + 1], ["no", 2 * level + 2]]
        nodes.append({"rows": 2, "query": f"x ≤ {level}", "threshold": threshold, "branches": branches})
        nodes.append({"rows": 1, "found": [f"r{level}"]})
    nodes.append({"rows": 1, "found": [f"r{depth}"]})
    stored = {"format": "hdsolve-tree", "version": 2, "goal": "identify", "eps": "0", "nodes": nodes}
    found = hdsolve.QueryTree.from_json(stored).predict({"x": np.arange(depth + 1)})
    assert list(found) == [f"r{level}" for level in range(depth + 1)]
