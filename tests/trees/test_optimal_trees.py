"""`optimal_tree` and `hdsolve tree`, as users call them."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import pytest

import hdsolve
from hdsolve.api.ask import ask
from hdsolve.api.querytree import load_tree
from hdsolve.certificates import checker
from tests.support.tables import parse


def least(table, objective, **options):
    result = hdsolve.optimal_tree(table, objective=objective, workers=1, **options)
    assert (result.status, result.lower) == ("optimal", result.upper)
    return result


def queries_until_a_maximum(table, tree, row):
    entries, walk = dict(zip(table.query_names, table.row(row), strict=True)), ask(table, tree)
    while entries[walk.query] != max(entries.values()):
        walk.answer(entries[walk.query])
    return len(walk.history) + 1


@pytest.fixture
def needles(tmp_path):
    (tmp_path / "needles.csv").write_text("row,a,b,c\nr,1,0,0\ns,0,1,0\nt,0,0,1\n")
    return tmp_path / "needles.csv"


def test_small_tables_that_break_other_solvers():
    assert least(parse(".5"), "depth").upper == 1
    assert least(parse("0,1,0,1; 0,1,2,0; 2,0,0,0; 0,0,1,2"), "depth").upper == 3
    tied = least(parse("1,0,0,.1; 0,1,0,.2; 0,0,1,.3"), "average")
    assert (tied.average, tied.depth) == (2, 2)
    assert least(parse("1,0,.1; 1,0,.2; 0,1,.3"), "average").total == 4


@pytest.mark.parametrize(
    ("spec", "objective", "value"),
    [
        ("needles:65", "depth", 65),
        ("needles:6", "randomized", Fraction(7, 2)),
        ("example2:3", "depth", 4),
        ("example2:3", "randomized", Fraction(7, 2)),
        ("theorem12a:5", "depth", 4),
        ("theorem12a:5", "average", Fraction(14, 5)),
        ("theorem12a:5", "randomized", Fraction(14, 5)),
        ("mastermind:2,3", "randomized", Fraction(29, 12)),
        ("mastermind:3,2", "randomized", Fraction(23, 10)),
        ("mastermind:3,4", "average", Fraction(206, 64)),
    ],
)
def test_known_values(spec, objective, value):
    assert least(hdsolve.family(spec), objective).upper == value


@pytest.mark.parametrize("spec", ["mastermind:2,3", "needles:2", "needles:4"])
def test_drawn_trees_meet_the_randomized_value_on_every_row(spec):
    table = hdsolve.family(spec)
    result = least(table, "randomized")
    assert sum(result.mix.probabilities) == sum(result.mix.hardest_prior.values()) == 1
    drawn = Counter(result.draw(seed) for seed in range(150))
    for row in range(table.shape[0]):
        mean = sum(count * queries_until_a_maximum(table, tree, row) for tree, count in drawn.items()) / 150
        assert mean < result.upper + 0.3
    assert least(table, "randomized", seed=5).tree == result.draw(5)
    assert "Hardest prior" in str(result)


def test_the_json_of_the_command_holds_a_tree_that_loads(cli, needles, tmp_path):
    (tmp_path / "prior.csv").write_text("row,old,new\nt,1,5\ns,1,0\nr,1,1\n")
    prior = "--prior", tmp_path / "prior.csv", "--prior-column", "new"
    run = cli("tree", needles, "--objective", "average", *prior, "--workers", 1, "--memory", "64M", "--json")
    expected = {"rows": 3, "queries": 3, "goal": "max", "status": "optimal", "lower": "7/6", "upper": "7/6"}
    assert run.json.items() >= {**expected, "certified": True, "depth": 3, "average": "7/6"}.items()
    (tmp_path / "out.json").write_text(run.out)
    assert load_tree(tmp_path / "out.json").nodes[0].query == "c"


@pytest.mark.parametrize(
    ("suffix", "start"), [("json", "{"), ("SVG", "<svg"), ("dot", "digraph"), ("txt", "b?")]
)
def test_the_suffix_picks_the_form(cli, needles, tmp_path, suffix, start):
    assert cli("tree", needles, "--first", "@2", "--workers", 1, "-o", tmp_path / f"t.{suffix}").code == 0
    assert (tmp_path / f"t.{suffix}").read_text().startswith(start)


@pytest.mark.parametrize("objective", ["depth", "average", "randomized"])
def test_an_infeasible_cap_is_an_answer_and_leaves_the_output_alone(cli, needles, tmp_path, objective):
    (tmp_path / "t.json").write_text("mine")
    arguments = "tree", needles, "--objective", objective, "--max-depth", 2, "--workers", 1
    run = cli(*arguments, "-o", tmp_path / "t.json", "--json", "--certificate", tmp_path / "c")
    assert run.code == 0
    assert [run.json[name] for name in ("status", "lower", "upper", "depth")] == [
        "infeasible",
        None,
        None,
        None,
    ]
    assert (tmp_path / "t.json").read_text() == "mine"
    assert checker.check(tmp_path / "c")[1]
    assert "no tree within depth 2" in cli(*arguments).out


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("--objective randomized --prior p.csv", "hardest prior"),
        ("--prior-column 2", "there is no prior"),
        ("--label a", "identify only"),
        ("--first z", "no query 'z'"),
        ("--max-depth -1", "at least 0"),
        ("--memory lots", "500M"),
        ("--seed 1", "randomized only"),
        ("--unfold -1", "at least 0"),
        ("-o tree.png", ".svg"),
        ("-o missing/tree.svg", "cannot write"),
        ("--eps 1 --goal guess", "max only"),
        ("--eps -1", "0 or more"),
        ("--method greedy --max-depth 3", "does not go with"),
        ("--method greedy --eps 1 --objective average", "depth only"),
        ("--method greedy --eps 1 --goal guess", "max only"),
        ("--method greedy --eps small", "give a number"),
    ],
)
def test_bad_usage_names_the_way_out(cli, needles, monkeypatch, arguments, reason):
    monkeypatch.chdir(needles.parent)
    run = cli("tree", needles, *arguments.split())
    assert (run.code, run.out) == (2, "")
    assert reason in run.err
    assert list(needles.parent.iterdir()) == [needles]


def test_a_question_mark_draws_one_warning(cli, tmp_path):
    (tmp_path / "t.csv").write_text("name,a,b\nr,u,?\ns,v,w\n")
    arguments = "tree", tmp_path / "t.csv", "--goal", "identify", "--method", "greedy", "--header"
    assert cli(*arguments).err.count("--unknown '?'") == 1
    assert cli(*arguments, "--first", "b").err.count("--unknown '?'") == 1


def test_a_tree_is_said_to_branch_on_a_question_mark_only_if_it_does(caplog):
    table = hdsolve.Table([["u", "?"], ["v", "w"]], queries=["a", "b"])
    hdsolve.greedy_tree(table, goal="identify")
    assert "branches on '?'" not in caplog.text
    hdsolve.greedy_tree(table, goal="identify", first="b")
    assert "branches on '?' at 'b'" in caplog.text


@pytest.mark.parametrize("objective", ["depth", "average", "randomized"])
def test_no_time_still_gives_a_tree_between_true_bounds(objective, tmp_path):
    table = hdsolve.family("mastermind:2,3")
    result = hdsolve.optimal_tree(table, objective=objective, time_limit=0, certificate=tmp_path / "c")
    assert result.lower <= least(table, objective).upper <= result.upper
    assert ask(table, result).query
    assert checker.check(tmp_path / "c")[1]


def test_an_executor_and_a_checkpoint_reach_the_search(tmp_path):
    table, path = hdsolve.family("mastermind:3,3"), tmp_path / "state"
    with ThreadPoolExecutor(1) as executor:
        total = least(table, "average", executor=executor, checkpoint=path).total
    assert least(table, "average", checkpoint=path).total == total
    with pytest.raises(hdsolve.InputError, match="checkpoint for first"):
        least(table, "average", checkpoint=path, first=2)
