"""Each greedy rule against a plain version, with priors, costs, labels and uncertain cells."""

import dataclasses
import itertools
import random
from fractions import Fraction

import mpmath
import numpy as np
import pytest

import hdsolve
from hdsolve.model.errors import InputError
from hdsolve.model.evaluation import evaluate
from hdsolve.model.problem import Problem
from hdsolve.model.setting import Setting
from hdsolve.runtime.budget import Budget
from hdsolve.trees.greedy import GREEDY_RULES, greedy_plans, greedy_strategy, growing
from hdsolve.trees.greedy.gains import sign_of_logs
from hdsolve.trees.task import Task
from tests.support.real_tables import KINDS, RealCase, seeded_real_case


def _label(case, row):
    return row if case.labels is None else case.labels[row]


def _answer(case, row, query):
    """The responses that a row may give, with all finishing ones as one."""
    return {"finished"} if case.finishes(query, row) else case.cell(row, query)


def _information(case, weights, query):
    """The mutual information of response and label, to far more digits than any weight has."""
    joint = {}
    for row, weight in weights.items():
        for response in _answer(case, row, query):
            key = (response, _label(case, row))
            joint[key] = joint.get(key, 0) + weight / len(_answer(case, row, query))
    total = sum(joint.values())
    information = 0
    for (response, label), both in joint.items():
        if both:
            of_response = sum(each for key, each in joint.items() if key[0] == response)
            of_label = sum(each for key, each in joint.items() if key[1] == label)
            information += _real(both / total) * mpmath.log(_real(both * total / (of_response * of_label)))
    return information


def _real(number):
    return mpmath.mpf(number.numerator) / number.denominator


def _gain(case, rule, weights, query):
    rows = frozenset(weights)
    blocks = case.blocks(query, rows)
    if rule == "largest":
        if case.goal == "identify":
            blocks = [block for block in blocks if len({_label(case, row) for row in block}) > 1]
        return len(rows) - max(map(len, blocks), default=0)
    if rule == "parts":
        return 0 if rows in blocks else len(set().union(*(_answer(case, row, query) for row in rows))) - 1
    if rule == "entropy":
        return _information(case, weights, query)
    ruled_out = 0
    for true, other in itertools.product(rows, rows):
        if _label(case, true) != _label(case, other):
            answers = _answer(case, true, query)
            chance = Fraction(len(answers - _answer(case, other, query)), len(answers))
            ruled_out += weights[true] * weights[other] * chance
    return ruled_out


def _plain_choice(case, rule, weights, asked):
    rows = frozenset(weights)
    queries = [query for query in range(case.columns) if query not in asked]
    if case.goal == "guess":
        guessed = min(rows) if rule == "largest" else max(sorted(rows), key=weights.get)
        queries.append(case.columns + guessed)
    queries.sort(key=lambda query: -sum(case.finishes(query, row) for row in rows))
    gains = {query: _gain(case, rule, weights, query) for query in queries}
    if rule == "entropy":
        merits = {query: mpmath.nint(10**180 * gains[query] / _real(case.cost(query))) for query in queries}
    else:
        merits = {query: gains[query] / case.cost(query) for query in queries}
    if any(merits.values()):
        return max(queries, key=merits.get)
    return min((query for query in queries if rows not in case.blocks(query, rows)), key=case.cost)


def _plain_plan(case, rule):
    def grow(weights, asked):
        if case.done(frozenset(weights)):
            return []
        is_forced = not asked and case.first is not None
        query = case.first if is_forced else _plain_choice(case, rule, weights, asked)
        plan = [query]
        for block in case.blocks(query, frozenset(weights)):
            plan += grow({row: weights[row] / len(case.cell(row, query)) for row in block}, asked | {query})
        return plan

    with mpmath.workdps(250):
        return grow(dict(enumerate(map(Fraction, case.weights or [1] * len(case.cells)))), frozenset())


def _cases(count):
    for seed, kind in itertools.product(range(count), KINDS):
        case = seeded_real_case(seed, kind, max_rows=10, max_queries=6)
        yield case
        if kind == "costs" and seed % 2:
            yield dataclasses.replace(case, costs=None, guess_cost=Fraction(1))


def _assert_is_described(case, problem, strategy):
    depth, worst_cost, _ = case.play(strategy.plan)
    assert (strategy.depth, strategy.worst_cost * problem.cost_unit) == (depth, worst_cost)


@pytest.mark.parametrize("rule", GREEDY_RULES)
def test_a_rule_asks_what_its_plain_version_asks(rule):
    for case in _cases(300 if rule == "largest" else 80):
        problem = case.problem()
        strategy = greedy_strategy(problem, first=case.first, rule=rule, weights=case.weights)
        assert strategy.plan.tolist() == _plain_plan(case, rule), case
        assert strategy.greedy
        _assert_is_described(case, problem, strategy)


def test_lazy_scans_stay_true_where_copied_rows_reuse_their_places():
    for seed in range(12):
        case = seeded_real_case(seed, "both", max_rows=60, max_queries=8, extras=False)
        assert greedy_strategy(case.problem()).plan.tolist() == _plain_plan(case, "largest"), seed


def test_the_published_totals_of_mastermind():
    problem = Problem(hdsolve.family("mastermind:4,6"), "max")
    plans = [greedy_strategy(problem, rule=rule).plan for rule in GREEDY_RULES]
    assert [evaluate(problem, plan).worst_depths.sum() for plan in plans] == [5801, 5696, 5668, 5722]


@pytest.mark.parametrize("rule", ["expected", "entropy"])
def test_a_difference_that_floats_cannot_see_decides(rule):
    problem = Problem(hdsolve.Table([[1, 0], [0, 1], [0, 0]]), "identify")
    for heavier in (0, 1):
        weights = [10**400] * 3
        weights[heavier] += 1
        assert greedy_strategy(problem, rule=rule, weights=weights).plan[0] == heavier


def test_equal_information_for_the_cost_is_a_tie():
    """Nine equal blocks tell twice what three do."""
    for costs, columns in (((2, 1), lambda row: [row, row // 3]), ((1, 2), lambda row: [row // 3, row])):
        table = hdsolve.Table([columns(row) for row in range(9)])
        problem = Problem(table, "identify", setting=Setting(costs=tuple(map(Fraction, costs))))
        assert greedy_strategy(problem, rule="entropy", weights=[7] * 9).plan[0] == 0


def test_the_sign_of_a_sum_of_logarithms_is_that_of_the_powers():
    rng = random.Random(0)
    for _ in range(300):
        logs = {rng.choice([2, 3, 4, 6, 8, 9, 12, 36]): rng.randint(-3, 3) for _ in range(3)}
        product = np.prod([Fraction(base) ** factor for base, factor in logs.items()])
        assert sign_of_logs(logs) == (product > 1) - (product < 1)
    assert sign_of_logs({10**90 + 1: 1, 10**45: -2}) == 1
    assert sign_of_logs({6**50: 10**60, 4: -25 * 10**60, 3: -50 * 10**60}) == 0


def test_a_function_can_play_a_built_in_rule():
    def expected(candidates):
        def merit(candidate):
            gain = 1 - sum(chance**2 for chance in candidate.chances)
            return gain / candidate.cost, -candidate.cost * (gain == 0), candidate.finished

        return max(candidates, key=merit)

    for seed in range(40):
        case = seeded_real_case(seed, "costs", goals=["max"], extras=False)
        weights = [row + 1 for row in case.rows]
        plans = [
            greedy_strategy(case.problem(), rule=r, weights=weights).plan for r in (expected, "expected")
        ]
        assert plans[0].tolist() == plans[1].tolist()


def test_any_candidate_makes_a_true_tree():
    rng = random.Random(0)
    for case in _cases(30):
        problem = case.problem()
        _assert_is_described(case, problem, greedy_strategy(problem, first=case.first, rule=rng.choice))


def test_what_a_function_is_shown():
    table = hdsolve.Table([[{"red", "white"}, "same"], ["red", "same"]])
    shown = []

    def first_name(candidates):
        shown.append(
            [(each.query, each.is_guess, each.blocks, each.sizes, each.chances) for each in candidates]
        )
        return candidates[0].query

    greedy_strategy(Problem(table, "guess"), rule=first_name)
    half = Fraction(1, 2)
    assert shown[0] == [
        ("x1", False, (("f1", "f2"), ("f1",)), (2, 1), (Fraction(3, 4), Fraction(1, 4))),
        ("f1", True, (("f1",), ("f2",)), (1, 1), (half, half)),
        ("f2", True, (("f2",), ("f1",)), (1, 1), (half, half)),
    ]
    assert [chances for *_, chances in shown[1]] == [
        (half / 3 * 2, half / 3 * 4),
        (half / 3 * 4, half / 3 * 2),
    ]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (lambda _: "x1", r"picked 'x1', which can remove none of the rows that are left \('f1', 'f2'\)"),
        (lambda _: 0, "returned 0, which is not a candidate"),
        (lambda candidates: candidates, "is not a candidate"),
        ("best", "give one of largest, expected, parts, entropy"),
        (["parts"], "give one of"),
    ],
)
def test_a_bad_rule_is_refused(rule, message):
    with pytest.raises(InputError, match=message):
        greedy_strategy(Problem(hdsolve.Table([[0, 0], [0, 1], [1, 1]]), "identify"), rule=rule)


def test_a_rule_that_runs_out_of_time_still_gives_a_true_tree():
    cut_short = 0
    for case in _cases(40):
        budget = Budget()

        def last_once(candidates, budget=budget):
            budget.stop()
            return candidates[-1]

        problem = case.problem()
        strategy = greedy_strategy(problem, budget, case.first, rule=last_once)
        _assert_is_described(case, problem, strategy)
        cut_short += not strategy.greedy
    assert cut_short > 50


@pytest.mark.parametrize("rule", GREEDY_RULES)
def test_a_tree_past_the_limit_is_refused(rule, monkeypatch):
    monkeypatch.setattr(growing, "MAX_PLAN_QUERIES", 2)
    cells = [[{0, 1}, 0, 0], [0, 1, 0], [1, {0, 1}, 1], [1, 1, 0]]
    case = RealCase(
        tuple(tuple(map(frozenset, ({c} if c in (0, 1) else c for c in row))) for row in cells), "guess"
    )
    with pytest.raises(InputError, match="past the limit of 2 queries"):
        greedy_strategy(case.problem(), rule=rule)


def test_the_searches_get_each_different_plan_once():
    task = Task(Problem(hdsolve.family("mastermind:3,4"), "max"), first=0)
    expected = {tuple(greedy_strategy(task.problem, first=0, rule=rule).plan) for rule in GREEDY_RULES}
    assert sorted(map(tuple, greedy_plans(task))) == sorted(expected)
    assert len(greedy_plans(task, Budget(0))) == 1
