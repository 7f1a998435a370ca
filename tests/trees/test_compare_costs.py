"""`compare` with costs, uncertain cells, given answers and several rules."""

import dataclasses
import itertools
import pickle
from fractions import Fraction

import pytest

import hdsolve
from hdsolve.certificates import checker
from hdsolve.runtime.run import Run
from hdsolve.trees.compare.mistakes import first_mistake
from hdsolve.trees.greedy import GREEDY_RULES, greedy_strategy
from hdsolve.trees.solving import search_for
from tests.support.real_tables import KINDS, seeded_real_case

KEY = [[{0, 1}, 0, 0, 1], [0, 1, {0, 1}, 0], [1, 1, 1, 0], [0, 2, 1, 1], [1, 0, 1, 0], [0, 0, 1, 0]]
PRICES = {"goal": "guess", "costs": [1, 5, "3/2", 2], "guess_cost": 4, "workers": 1}


def _case(seed, kind, **options):
    return dataclasses.replace(seeded_real_case(seed, kind, **options), max_depth=None, first=None)


def _harmonic(count):
    return sum(Fraction(1, term) for term in range(1, count + 1))


def test_hd_bounds_the_optimum_and_greedy_by_brute_force():
    for seed, kind in itertools.product(range(70), KINDS):
        case = _case(seed, kind, goals=("guess", "max"), max_rows=5, max_queries=3)
        _, greedy, _ = case.play(greedy_strategy(case.problem()).plan)
        hd = case.hd()
        assert hd <= case.least_worst_cost() <= greedy <= hd * _harmonic(len(case.cells)), case


@pytest.mark.parametrize("kind", KINDS)
def test_every_part_equals_brute_force(kind, tmp_path):
    for seed in range(6):
        case = _case(seed, kind, max_rows=5, max_queries=4)
        result = hdsolve.compare(
            case.table,
            goal=case.goal,
            prior=case.weights,
            costs=case.costs,
            guess_cost=case.guess_cost,
            rule=["largest", "entropy"],
            workers=1,
            certificate=tmp_path / "c",
        )
        least = [case.least_worst_cost(), case.least_average_cost(), case.least_randomized_cost()]
        parts = [result.depth, result.average, result.randomized]
        if case.goal != "identify":
            least.append(case.hd())
            parts.append(result.hd)
            assert result.implied.worst_case <= least[0] <= result.greedy.worst_cost <= result.implied.greedy
        assert [(part.lower, part.upper) for part in parts] == [(value, value) for value in least], case
        proved = {(claim["lower"], claim["upper"]) for claim in checker.check(tmp_path / "c")[1]}
        assert proved >= {(str(value), str(value)) for value in least}
        for tree in result.rules:
            assert result.ratios_of(tree)["average"].upper * least[1] == tree.average_cost
            assert {str(tree.worst_cost), str(tree.average_cost)} <= {upper for _, upper in proved}


def _fatal_places(case, objective, plan):
    """The level and size of each set where the plan's query is the first on its path to lose the optimum."""
    weights = case.weights or [1] * len(case.cells)
    places = []
    queries = iter(plan.tolist())

    def value(rows, asked, query):
        below = [least(block, asked | {query}) for block in case.blocks(query, rows)]
        if objective == "depth":
            return case.cost(query) + max(below, default=0)
        return case.cost(query) * sum(weights[row] * case._chance(row, asked) for row in rows) + sum(below)

    known = {}

    def least(rows, asked):
        if (rows, asked) not in known:
            useful = [x for x in case.queries if x not in asked and set(case.blocks(x, rows)) != {rows}]
            known[rows, asked] = 0 if case.done(rows) else min(value(rows, asked, x) for x in useful)
        return known[rows, asked]

    def visit(rows, asked, is_lost):
        if case.done(rows):
            return
        query = next(queries)
        room = least(rows, asked)
        if objective == "depth":
            room = least(case.rows, frozenset()) - sum(map(case.cost, asked))
        if not is_lost and value(rows, asked, query) > room:
            places.append((len(asked), len(rows)))
            is_lost = True
        for block in case.blocks(query, rows):
            visit(block, asked | {query}, is_lost)

    visit(case.rows, frozenset(), False)
    return places


@pytest.mark.thorough
@pytest.mark.parametrize("objective", ["depth", "average"])
def test_the_first_mistake_equals_brute_force(objective):
    levels = set()
    for seed, kind in itertools.product(range(30), KINDS):
        case = _case(seed, kind, max_rows=6, max_queries=4)
        task = case.task()
        rule = GREEDY_RULES[seed % 4] if seed % 2 else lambda candidates: candidates[0]
        greedy = greedy_strategy(task.problem, rule=rule, weights=case.weights).plan
        best = search_for(objective)(task, Run())
        mistake = first_mistake(task, Run(), objective, "rule", greedy, best.plan)
        places = _fatal_places(case, objective, greedy)
        assert (mistake is not None) == bool(places), case
        if places:
            assert mistake.proved
            assert (len(mistake.path), mistake.rows) in places, case
            assert len(mistake.path) == min(places)[0], case
            assert mistake.greedy_cost > mistake.better_cost
            assert mistake.path or mistake.better_cost == best.upper
            levels.add(bool(mistake.path))
    assert levels == {False, True}


def test_several_rules_and_functions_stand_side_by_side():
    rules = ["parts", lambda candidates: candidates[0], lambda candidates: candidates[-1], "parts"]
    result = pickle.loads(pickle.dumps(hdsolve.compare(KEY, rule=rules, **PRICES)))
    assert [tree.rule for tree in result.rules] == ["parts", "function", "function 3"]
    assert result.greedy == result.rules[0]
    assert result.rules[2].worst_cost == 4 * len(KEY)
    stored = result.to_json()
    assert stored["rules"][2]["ratios"]["depth"]["upper"] == str(24 / result.depth.upper)
    assert "function 3" in {mistake["rule"] for mistake in stored["mistakes"]}
    for view in (str(result), result._repr_html_(), result.to_latex()):
        assert "Greedy (function 3)" in view
        assert "uarantee" not in view
    labels = [text.get_text() for text in result.figure().axes[0].texts]
    assert labels[2] == "24"


@pytest.mark.parametrize(("rule", "message"), [([], "an empty list"), (["parts", 3], "is 3; give one of")])
def test_a_bad_list_of_rules_is_refused(rule, message):
    with pytest.raises(hdsolve.InputError, match=message):
        hdsolve.compare(KEY, rule=rule, **PRICES)


def test_given_answers_reach_every_part(tmp_path):
    question = {**PRICES, "given": {"x1": 0}}
    result = hdsolve.compare(KEY, rule=lambda each: each[0], certificate=tmp_path / "c", **question)
    for objective in ("depth", "average", "randomized"):
        alone = hdsolve.optimal_tree(KEY, objective=objective, **question)
        assert getattr(result, objective).upper == alone.upper
    assert set(result.hd.witness_rows) <= {0, 1, 3, 5}
    assert result.to_json()["given"] == [["x1", "0"]]
    assert result.mistakes
    assert all(mistake.proved for mistake in result.mistakes)
    assert checker.check(tmp_path / "c")[1]


def test_no_time_still_gives_true_costs(tmp_path):
    prices = {**PRICES, "costs": ["1/10", "1/2", "3/20", "1/5"], "guess_cost": "2/5"}
    rushed = hdsolve.compare(KEY, time_limit=0, certificate=tmp_path / "c", **prices)
    closed = hdsolve.compare(KEY, **prices)
    for name in ("hd", "depth", "average", "randomized"):
        assert getattr(rushed, name).lower <= getattr(closed, name).upper <= getattr(rushed, name).upper
    assert checker.check(tmp_path / "c")[1]


def test_the_command_takes_rules_and_costs_and_keeps_warnings(cli, tmp_path):
    (tmp_path / "key.csv").write_text("name,hue,size\na,red,big\nb,?,big\nc,white,small\nd,red,small\n")
    (tmp_path / "costs.csv").write_text("query,cost\nhue,3\nsize,1/2\n")
    options = ["--goal", "guess", "--costs", tmp_path / "costs.csv", "--rule", "largest", "--rule", "entropy"]
    stored = cli("compare", tmp_path / "key.csv", *options, "--json").json
    assert [tree["rule"] for tree in stored["rules"]] == ["largest", "entropy"]
    assert stored["depth"]["upper"] == "5/2"
    assert stored["implied"]["randomized"] is None
    assert any("'?'" in warning for warning in stored["warnings"])
