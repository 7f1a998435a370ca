"""`hdsolve.panel` and `hdsolve panel`, against the definition."""

import itertools
import pickle
import random
import signal
from fractions import Fraction

import numpy as np
import pytest

import hdsolve
from hdsolve.api.running import open_run
from hdsolve.model.problem import Problem
from hdsolve.panels.parameters import PanelParameters
from hdsolve.panels.solver import PanelSolver
from hdsolve.runtime.driver import drive
from hdsolve.runtime.run import Run, RunOptions


def seeded_question(seed):
    """Distinct rows whose cells are sets, with their labels and costs; and the same as arguments of `panel`."""
    rng = random.Random(seed)
    queries = rng.randint(1, 8)
    doubt = rng.choice([0, 0, 0.25])
    responses = rng.choice([[0, 1], [0, 0, 0, 1], [0, 1, 2]])

    def cell():
        return frozenset(rng.sample(range(3), 2) if rng.random() < doubt else [rng.choice(responses)])

    rows = list(dict.fromkeys(tuple(cell() for _ in range(queries)) for _ in range(rng.randint(1, 12))))
    labels = [rng.choice("abc") if seed % 3 == 0 else str(row) for row in range(len(rows))]
    costs = [rng.choice([1, 2, Fraction(5, 2), 17]) if seed % 2 else 1 for _ in range(queries)]
    cells = [[set(each) if len(each) > 1 else min(each) for each in row] for row in rows]
    names = list(map(str, range(queries)))
    arguments = {"table": hdsolve.Table(cells, queries=names), "costs": costs if seed % 2 else None}
    if seed % 3 == 0:
        labelled = [[*row, label] for row, label in zip(cells, labels, strict=True)]
        arguments |= {"table": hdsolve.Table(labelled, queries=[*names, "kind"]), "label": "kind"}
    return rows, labels, costs, arguments


def assert_cheapest(result, rows, labels, costs):
    queries = range(len(costs))
    needs = {
        (f"f{f + 1}", f"f{g + 1}"): {x for x in queries if not rows[f][x] & rows[g][x]}
        for f, g in itertools.combinations(range(len(rows)), 2)
        if labels[f] != labels[g]
    }
    subsets = [set(each) for size in range(len(costs) + 1) for each in itertools.combinations(queries, size)]
    panels = [each for each in subsets if all(need & each for need in needs.values() if need)]
    found = set(map(int, result.panel))
    assert found in panels
    assert result.lower == result.upper == sum(costs[x] for x in found)
    assert result.upper == min(sum(costs[x] for x in each) for each in panels)
    assert list(result.unparted_pairs) == [pair for pair, need in needs.items() if not need]
    assert result.unparted == len(result.unparted_pairs)


@pytest.mark.parametrize("seeds", [range(60), pytest.param(range(60, 400), marks=pytest.mark.thorough)])
def test_panels_equal_brute_force(seeds, tmp_path):
    for seed in seeds:
        *question, arguments = seeded_question(seed)
        result = hdsolve.panel(**arguments, certificate=tmp_path / "c", workers=1)
        assert_cheapest(result, *question)
        assert result.certified
        (claim,) = hdsolve.verify(tmp_path / "c")
        assert claim["lower"] == claim["upper"] == str(result.upper)


@pytest.mark.parametrize("seeds", [range(12), pytest.param(range(12, 300), marks=pytest.mark.thorough)])
def test_cpsat_agrees_and_its_bound_is_not_certified(seeds, tmp_path):
    for seed in seeds:
        *question, arguments = seeded_question(seed)
        result = hdsolve.panel(**arguments, engine="cpsat", certificate=tmp_path / "c", workers=1)
        assert_cheapest(result, *question)
        (claim,) = hdsolve.verify(tmp_path / "c")
        assert result.certified == (Fraction(claim["lower"]) == result.lower)
        assert result.certified == ("CP-SAT" not in str(result))


def test_given_answers_leave_fewer_rows(tmp_path):
    for seed in range(40):
        rows, labels, costs, arguments = seeded_question(seed)
        answer = min(rows[0][0])
        result = hdsolve.panel(**arguments, given=[f"@1={answer}"], certificate=tmp_path / "c")
        left = [at for at, row in enumerate(rows) if answer in row[0]]
        pairs = [(f, g) for f, g in itertools.combinations(left, 2) if labels[f] != labels[g]]
        needs = [{str(x) for x in range(len(costs)) if not rows[f][x] & rows[g][x]} for f, g in pairs]
        assert all(need.intersection(result.panel) for need in needs if need)
        assert result.unparted == needs.count(set())
        assert hdsolve.verify(tmp_path / "c")[0]["lower"] == str(result.upper)


def test_the_command_names_the_panel_and_the_rows_that_nothing_parts(cli, tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("name,a,b,c\ncost,1,1,5\nfuse,0,0,0\nrelay,1,0,1\nwire,1,0,1\nlamp,0,1,2\nbulb,0,?,?\n")
    arguments = ("panel", path, "--cost-row", "cost", "--unknown", "?")
    text = cli(*arguments).out
    assert text.startswith("The cheapest panel costs 2, proved")
    assert all(line in text.splitlines() for line in ("  a", "  b", "  fuse and bulb", "  relay, wire"))
    fields = cli(*arguments, "--json").json
    assert (fields["status"], fields["lower"], fields["certified"]) == ("optimal", "2", True)
    assert (fields["panel"], fields["unparted"], fields["warnings"]) == (["a", "b"], 2, [])


def test_many_unparted_pairs_are_counted_and_shortened():
    result = hdsolve.panel([[{0, row + 1}] for row in range(50)])
    assert (result.upper, result.unparted, len(result.unparted_pairs)) == (0, 50 * 49 // 2, 1000)
    assert "… and 1215 more" in str(result)
    assert pickle.loads(pickle.dumps(result)) == result


def test_names_stay_text_in_the_terminal():
    table = hdsolve.Table([[1], [0], [{0, 1}]], rows=["\x1b[2J", "b", "c"], queries=["\x07"])
    assert all(line.isprintable() for line in str(hdsolve.panel(table)).split("\n"))


def test_bad_options_are_refused(tmp_path):
    with pytest.raises(hdsolve.InputError, match="the engine"):
        hdsolve.panel([[0], [1]], engine="glop")
    with pytest.raises(hdsolve.InputError, match="goes without checkpoint"):
        hdsolve.panel([[0], [1]], engine="cpsat", checkpoint=tmp_path / "k")


def cube(n):
    points = np.arange(2**n)
    return hdsolve.Table(np.bitwise_count(points[:, None] ^ points))


@pytest.mark.parametrize("engine", ["search", "cpsat"])
def test_no_time_gives_a_panel_and_the_bound_by_counting(engine, tmp_path):
    result = hdsolve.panel(cube(6), engine=engine, time_limit=0, certificate=tmp_path / "c")
    assert (result.status, result.lower) == ("bounded", 3)
    assert 5 <= result.upper <= 7
    assert hdsolve.verify(tmp_path / "c")[0]["lower"] == "3"


def test_counting_closes_needles_with_no_search(tmp_path):
    result = hdsolve.panel(hdsolve.family("needles:100"), certificate=tmp_path / "c")
    assert (result.lower, result.upper, result.nodes) == (99, 99, 0)
    assert hdsolve.verify(tmp_path / "c")[0]["lower"] == "99"


def test_counting_has_a_switch():
    problem = Problem(cube(6), "identify")
    assert PanelSolver(problem, Run(), PanelParameters(counting=False)).answer().lower == 0


def test_ctrl_c_keeps_the_bounds():
    lines = []

    def press(line):
        if not lines:
            signal.raise_signal(signal.SIGINT)
        lines.append(line)

    result = hdsolve.panel(cube(7), progress=press)
    assert result.interrupted and result.lower < 6 <= result.upper
    assert "≤ panel ≤" in lines[0]


SPARSE = hdsolve.Table((np.random.default_rng(1).random((50, 34)) < 0.15).astype(int))


class ShortSitting(PanelSolver):
    """Too short to refute the last target, unless the search goes on where it stopped."""

    most_nodes = 0

    def search(self):
        for _ in super().search():
            yield
            if self.cover.statistics.nodes >= self.most_nodes:
                return


@pytest.mark.parametrize(("table", "cuts"), [(cube(6), False), (SPARSE, True)], ids=["symmetric", "sparse"])
def test_short_sittings_add_up_to_one_proof(table, cuts, tmp_path, monkeypatch):
    parameters = PanelParameters(cuts=cuts, plain_work=0, uncut_work=0, slice_work=2000, first_local_work=0)
    whole = drive(PanelSolver(Problem(table, "identify"), Run(), parameters), Run())
    monkeypatch.setattr(ShortSitting, "most_nodes", whole.nodes // 6)
    options = RunOptions(certificate=tmp_path / "c", checkpoint=tmp_path / "k", workers=1)
    results = []
    while len(results) < 100 and (not results or results[-1].status != "optimal"):
        with open_run(table, options, {"job": "panel"}) as run:
            results.append(run.finish(drive(ShortSitting(Problem(table, "identify"), run, parameters), run)))
    assert len(results) > 2
    assert [each.lower for each in results] == sorted(each.lower for each in results)
    assert hdsolve.verify(tmp_path / "c")[0]["lower"] == str(whole.upper)
    again = hdsolve.panel(table, certificate=tmp_path / "c", checkpoint=tmp_path / "k", time_limit=0)
    assert (again.status, again.panel) == ("optimal", results[-1].panel)


def test_compare_shows_the_price_of_not_adapting(tmp_path):
    cells = [[0, 0, 0], [0, 1, 0], [1, 0, 0], [1, 0, 1]]
    result = hdsolve.compare(cells, goal="identify", workers=1, certificate=tmp_path / "c")
    assert (result.depth.upper, result.panel.lower, result.panel.upper) == (2, 3, 3)
    assert ("Fixed panel", "3", "3", "") in result.ladder()
    assert result.to_json()["panel"]["panel"] == list(result.panel.panel)
    assert "panel" in [claim["kind"] for claim in hdsolve.verify(tmp_path / "c")]
    assert hdsolve.compare(cells, goal="guess", workers=1).to_json()["panel"] is None
