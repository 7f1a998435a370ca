"""Skipping a query and asking one's own, against a literal greedy and a literal search."""

import pickle
import random
from dataclasses import replace
from fractions import Fraction

import pandas as pd
import pytest

import hdsolve
from hdsolve import InputError, ask
from tests.support.folders import INSTANCES
from tests.support.strategies import literal_least, play, seeded_case

FAULTS = INSTANCES / "faults.csv"
LENGTHS = "kind,length,colour\na,1,red\nb,2,red\nc,3,blue\nd,4,blue\n"


@pytest.fixture(autouse=True)
def _no_time_limit(monkeypatch):
    monkeypatch.setattr("hdsolve.api.ask._SECONDS_TO_PLAN_AGAIN", None)


class LiteralWalk:
    """Cells are sets of responses. A question is ("x2", False), or ("f3", True) for a guess."""

    def __init__(self, table, goal, costs, guess_cost):
        self.cells = {name: table.row(f) for f, name in enumerate(table.row_names)}
        self.labels = dict(zip(table.row_names, table.labels or table.row_names, strict=True))
        self.goal = goal
        self.costs = dict(zip(table.query_names, costs, strict=True))
        self.guess_cost = guess_cost
        self.live = list(self.cells)
        self.barred = set()

    def responses(self, row, question):
        name, is_guess = question
        if is_guess:
            return {"yes" if row == name else "no"}
        cell = self.cells[row][list(self.costs).index(name)]
        return set(cell) if isinstance(cell, frozenset) else {cell}

    def finishes(self, row, question):
        if self.goal == "max":
            return self.responses(row, question) == {max(self.cells[row])}
        return question == (row, True)

    def left(self, question, response):
        fitting = [row for row in self.live if response in self.responses(row, question)]
        return [row for row in fitting if not self.finishes(row, question)]

    def is_open(self, rows):
        return len({self.labels[row] for row in rows}) > (self.goal == "identify")

    def cost(self, question):
        return self.guess_cost if question[1] else self.costs[question[0]]

    def removed(self, question):
        responses = set().union(*(self.responses(row, question) for row in self.live))
        blocks = [self.left(question, response) for response in responses]
        return len(self.live) - max((len(block) for block in blocks if self.is_open(block)), default=0)

    def useful(self):
        if not self.is_open(self.live):
            return []
        questions = [(name, False) for name in self.costs]
        if self.goal == "guess":
            questions += [(row, True) for row in self.live]
        return [question for question in questions if question not in self.barred and self.removed(question)]

    def greedy(self):
        def merit(question):
            finished = sum(self.finishes(row, question) for row in self.live)
            return Fraction(self.removed(question), self.cost(question)), finished

        return max(self.useful(), key=merit, default=None)


def wander(seed, rule):
    """Play a random row with random skips and own queries, and yield both walks whenever they are off the tree."""
    rng = random.Random(seed)
    cells, goal, labels, question = seeded_case(seed)
    if goal != "max" and seed % 3 == 0:
        cells = [[{0, cell + 1} if rng.random() < 0.2 else cell for cell in row] for row in cells]
    if labels:
        cells = [[*row, label] for row, label in zip(cells, labels, strict=True)]
    table = hdsolve.Table(cells)
    table = table._labelled(question["label"]) if labels else table
    costs = [rng.choice([1, 1 + seed % 5]) for _ in table.query_names]
    guess_cost = rng.randint(1, 3) if goal == "guess" else 1
    walk = ask(table, goal=goal, costs=costs, guess_cost=guess_cost, rule=rule)
    literal = LiteralWalk(table, goal, costs, guess_cost)
    truth = rng.choice(table.row_names)
    paid = 0
    while not walk.done:
        unasked = [name for name in table.query_names if name not in dict(walk.history)]
        if rng.random() < 0.3:
            literal.barred.add((walk.query, walk.is_guess))
            walk.skip()
        else:
            if goal == "guess" and rng.random() < 0.2:
                walk.choose(rng.choice(walk.rows), guess=True)
            elif unasked and rng.random() < 0.4:
                walk.choose(rng.choice(unasked))
            asked = (walk.query, walk.is_guess)
            response = rng.choice(sorted(literal.responses(truth, asked)))
            walk.answer(response)
            literal.live = literal.left(asked, response)
            literal.barred.add(asked)
            paid += literal.cost(asked)
        assert truth in walk.rows
        assert walk.cost == paid
        if walk.plan != "tree":
            yield walk, literal
    if goal == "max":
        assert (walk.found is None) == bool(literal.live)
        assert walk.found is None or literal.finishes(truth, (walk.found, False))
    else:
        assert all(label in walk.found for label in literal.labels[truth].split(" or "))


def test_off_the_tree_the_next_query_is_greedys():
    steps = 0
    for seed in range(400):
        for walk, literal in wander(seed, "largest"):
            assert (None if walk.done else (walk.query, walk.is_guess)) == literal.greedy(), seed
            steps += 1
    assert steps > 400


@pytest.mark.parametrize("rule", ["expected", "parts", "entropy", lambda candidates: candidates[-1]])
def test_no_rule_proposes_what_was_asked_or_skipped_or_stops_early(rule):
    for seed in range(120):
        for walk, literal in wander(seed, rule):
            assert walk.done == (not literal.useful()), seed
            assert (walk.query, walk.is_guess) not in literal.barred, seed


@pytest.mark.parametrize("objective", ["depth", "average"])
def test_after_an_own_query_an_optimal_walk_is_optimal_again(objective):
    replanned = 0
    for seed in range(60):
        cells, goal, labels, question = seeded_case(seed)
        weights = [1 + (f * seed) % 7 for f in range(len(cells))]
        result = hdsolve.optimal_tree(**question, objective=objective, prior=weights, workers=1)
        own = seed % len(cells[0])
        if result.depth == 0 or result.tree.nodes[0].query == f"x{own + 1}":
            continue
        lengths = []
        for f, row in enumerate(cells):
            walk = ask(question["table"], result)
            walk.choose(own + 1)
            responses = [each for _, each in play(walk, row, f"f{f + 1}").history]
            # Under `max`, a row has paid once it has had its maximum, even if the player cannot tell yet.
            lengths.append(responses.index(str(max(row))) + 1 if goal == "max" else len(walk.history))
            replanned += walk.plan == "optimal"
        depth, total = literal_least(cells, goal, labels, weights)(frozenset(range(len(cells))), own)
        if objective == "depth":
            assert max(lengths) == depth, seed
        else:
            assert sum(map(int.__mul__, lengths, weights)) == total, seed
    assert replanned > 50


def test_an_uncertain_query_is_not_asked_again_in_the_new_tree():
    table = hdsolve.read_table(INSTANCES / "wildflowers.csv", unknown="?", either="/")
    result = hdsolve.optimal_tree(table, goal="guess", objective="average", workers=1)
    for own in table.query_names:
        walk = ask(table, result)
        walk.choose(own)
        for response in walk.answers:
            walk.choose(own)
            walk.answer(response)
            again = hdsolve.optimal_tree(
                table, goal="guess", objective="average", given={own: response}, workers=1
            )
            if walk.plan == "optimal":
                assert walk._steps[-1].route.nodes[:] == again._tree.nodes[:]
            walk.back()


def test_a_new_tree_is_not_called_optimal_if_its_search_was_cut_short():
    table = hdsolve.family("mastermind:3,3")
    walk = ask(table, hdsolve.optimal_tree(table, first="111", workers=1))
    search = walk._replanner.search
    walk._replanner = replace(walk._replanner, search=lambda task: replace(search(task), lower=Fraction(0)))
    walk.choose("123")
    walk.answer("1B1W")
    assert walk.plan == "best found"


def test_back_undoes_a_choice_an_own_answer_and_a_skip():
    walk = ask(hdsolve.read_table(FAULTS), goal="identify")
    first = walk.query
    walk.choose("ENGINE COUGHS")
    assert (walk.query, walk.plan) == ("engine coughs", "tree")
    walk.back()
    assert walk.query == first
    walk.choose("engine coughs")
    walk.answer("no")
    assert walk.plan == "greedy"
    with pytest.raises(InputError, match="answered already"):
        walk.choose("engine coughs")
    walk.back()
    walk.skip()
    assert (walk.skipped, walk.history, walk.plan) == ((first,), (), "greedy")
    assert pickle.loads(pickle.dumps(walk)).query == walk.query
    walk.back()
    assert (walk.query, walk.skipped, walk.plan) == (first, (), "tree")
    walk.choose(first)
    walk.answer("no")
    assert walk.plan == "tree"


def test_a_skipped_query_can_still_be_answered_when_nothing_else_helps():
    walk = ask([[0, 0], [0, 1], [1, 1]], goal="identify", first="x1")
    walk.skip()
    walk.answer(1)
    assert (walk.done, walk.found) == (True, "f2 or f3")
    assert (
        str(walk)
        == "Narrowed down to f2 or f3 after 1 query. To be sure of more takes what was skipped (x1)."
    )
    walk.choose("x1")
    walk.answer(1)
    assert (walk.found, walk.skipped) == ("f3", ())


def test_no_maximum_is_claimed_while_a_skipped_query_may_be_better():
    walk = ask([[2, 1], [2, 3]], first="x1")
    walk.skip()
    walk.answer(1)
    assert (walk.done, walk.found) == (True, None)
    assert str(walk).startswith("No maximum is proved after 1 query")


def test_eps_greedy_goes_on_without_a_skipped_query():
    walk = ask([[9, 0, 5], [0, 9, 1], [0, 0, 9]], eps=1)
    skipped = walk.query
    walk.skip()
    play(walk, [0, 9, 1])
    assert skipped not in dict(walk.history)
    assert walk.found == (None if skipped == "x2" else "x2")


def test_a_skip_takes_a_whole_measured_column_until_it_is_measured(answering, tmp_path):
    (tmp_path / "lengths.csv").write_text(LENGTHS)
    walk = ask(hdsolve.read_table("lengths.csv", threshold="length"), goal="identify", first="length ≤ 1.5")
    walk.skip()
    assert (walk.skipped, walk.query) == (("length",), "colour")
    walk.choose("length")
    walk.answer(3.9)
    assert (walk.found, walk.skipped) == ("d", ())
    arguments = ["lengths.csv", "--threshold", "length", "--goal", "identify", "--first", "colour"]
    assert "2. length ≤ 3.5? no, by the measurement\nFound d" in answering(["length", "3.9"], *arguments).out


def test_a_saved_tree_needs_its_costs_only_to_be_left(tmp_path):
    table = hdsolve.read_table(INSTANCES / "pump.csv")
    costs = INSTANCES / "pump-minutes.csv"
    tree = hdsolve.greedy_tree(table, goal="identify", costs=costs, output=tmp_path / "tree.json").tree
    with pytest.raises(InputError, match="start again with the costs"):
        ask(table, tmp_path / "tree.json").skip()
    for walk in (ask(table, tree), ask(table, tmp_path / "tree.json", costs=costs)):
        walk.choose("pressure")
        walk.answer("none")
        assert walk.cost == 5


def test_a_result_brings_its_label_and_leaves_its_prior_out_of_the_queries(tmp_path):
    frame = pd.read_csv(INSTANCES / "plants.csv", index_col=0)
    frame["seen"] = range(1, len(frame) + 1)
    result = hdsolve.optimal_tree(
        frame, goal="identify", objective="average", label="edible", prior=frame["seen"]
    )
    walk = ask(frame, result)
    assert set(walk.labels) == {"yes", "no"}
    while not walk.done:
        walk.skip()
    assert set(walk.skipped) == set(frame.columns) - {"edible", "seen"}
    assert walk.found == "no or yes"


def test_rows_lists_labels_and_a_saved_tree_brings_them(answering, cli):
    plants = INSTANCES / "plants.csv"
    cli("tree", plants, "--goal", "identify", "--label", "edible", "--rule", "largest", "-o", "tree.json")
    out = answering(["lobed", "rows", "clear"], plants, "--tree", "tree.json").out
    assert "edible: no (bogwort, knotv" in out
    assert "edible: yes (amberleaf, fenbramble)\n" in out
    assert out.endswith("Found edible: yes after 2 queries.\n")


def test_skip_ask_and_guess_at_the_terminal(answering):
    lines = ["skip", "ask colour", "ask sound", "woof", "guess cat", "guess Seal", "y"]
    out = answering(lines, "pets.csv", "--goal", "guess", "--first", "legs").out
    assert out.count("Off the tree. Greedy picks the queries from here") == 1
    assert "There is no query 'colour'" in out
    assert "'cat' does not fit the answers so far" in out
    assert out.endswith("2. Is it seal? [yes, no] y\nFound seal after 2 queries.\n")


def test_a_player_types_a_guess_of_their_own(answering):
    out = answering(["123", "0 3", "quit"], "mastermind:3,3", "--objective", "average", "--first", "111").out
    assert "1. 123? [" in out
    assert "Off the tree. A new one is proved optimal from here." in out
    assert out.endswith("still fit: 231, 312.\n")
