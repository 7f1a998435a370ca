"""The numbered key in Markdown, read as it is rendered, and the ways to ask for a key."""

import json
from fractions import Fraction
from random import Random

import pytest

import hdsolve
from hdsolve.trees.named.nodes import Branch, Node
from hdsolve.views.keys import page
from hdsolve.views.text.terminal import printable
from tests.support.folders import INSTANCES
from tests.support.keys import (
    ANY_OTHER,
    HOSTILE,
    Sample,
    assert_key_is_right,
    catalogue,
    markdown_steps,
    named_after,
    rendered,
    samples,
    seeded_sample,
    text_of,
)
from tests.support.samples import read_sample, reloaded

SAMPLES = samples()


@pytest.fixture
def saved(tmp_path):
    def save(tree, suffix=".md", **options):
        path = tmp_path / f"key{suffix}"
        tree.save(path, **options)
        return path.read_text(encoding="utf-8")

    return save


@pytest.mark.parametrize("name", SAMPLES)
def test_every_row_of_a_sample_reaches_its_leaf(name, saved):
    assert_key_is_right(SAMPLES[name], markdown_steps(saved(SAMPLES[name].tree())))


@pytest.mark.thorough
def test_every_row_of_the_catalogue_reaches_its_leaf(saved):
    for sample in catalogue(["max", "guess", "identify"]):
        assert_key_is_right(sample, markdown_steps(saved(sample.tree())))


def test_seeded_keys_are_right_and_say_nothing_twice(saved):
    for seed in range(80):
        sample = seeded_sample(Random(seed))
        steps = markdown_steps(saved(sample.tree()))
        assert_key_is_right(sample, steps)
        if 0 not in steps:
            assert len(set(map(repr, steps.values()))) == len(steps)
            assert all(len({lead.text for lead in leads}) == len(leads) for _, leads in steps.values())


def test_a_key_to_an_eps_maximum_finds_one(saved):
    for seed in range(15):
        random = Random(seed)
        table = hdsolve.Table([[random.randrange(5) for _ in range(5)] for _ in range(14)])
        text = saved(hdsolve.optimal_tree(table, eps=1).tree)
        assert "within ε = 1 of the largest" in text
        assert_key_is_right(Sample(table, {"goal": "max", "eps": 1}), markdown_steps(text))


def test_parity_takes_two_steps_a_level(saved):
    bits = [[number >> bit & 1 for bit in range(7)] for number in range(128)]
    table = hdsolve.Table([[*row, sum(row) % 2] for row in bits])
    assert len(markdown_steps(saved(hdsolve.greedy_tree(table, goal="identify", label=8).tree))) == 13


def test_a_row_whose_maximum_was_passed_has_a_line(saved):
    table = hdsolve.Table([[1, 0], [1, 2]], rows=["early", "late"], queries=["a", "b"])
    steps = markdown_steps(saved(hdsolve.greedy_tree(table, first="a").tree))
    assert [(lead.responses, lead.text) for lead in steps[2][1]] == [
        (["2"], "stop: b is a maximum for late"),
        ([ANY_OTHER], "stop: a was a maximum"),
    ]


def test_a_given_answer_may_have_been_the_maximum(saved):
    sample = Sample(hdsolve.Table([[1, 0], [1, 2]]), {"goal": "max", "given": {"x1": "1"}})
    for tree in (sample.tree(), reloaded(sample.tree())):
        assert_key_is_right(sample, markdown_steps(saved(tree)))


def test_a_tree_of_thousands_of_levels_is_no_deeper_for_python(saved):
    nodes = []
    for level in range(2000):
        branches = (Branch("1", 2 * level + 1), Branch("0", 2 * level + 2))
        nodes += [Node(2001 - level, f"x{level}", branches=branches), Node(1, found=(f"f{level}",))]
    tree = hdsolve.QueryTree("identify", Fraction(0), (*nodes, Node(1, found=("last",))))
    assert "2000. **x1999?**\n      - *1* → **f1999**\n      - *0* → **last**\n" in saved(tree)
    assert 'href="#step-2000"' in saved(tree, ".html")


@pytest.mark.parametrize(
    ("name", "words"),
    [
        (
            "pump-priced",
            ["# Key to 9 faults", "**panel lamp?** (cost 0.5)", "guess costs 30", "it must be **"],
        ),
        (
            "pump-given",
            ["only after these answers: panel lamp: on.", "**stuck relay or broken wire** (not told"],
        ),
        ("plants-label", ["“edible”, for 12 plants", "*white* or *yellow* → **edible: yes**", "(from 1, 5)"]),
        ("words-max", ["G (green) if it is in the right place", "**Play ", "`GGGGG` → solved: **"]),
    ],
)
def test_a_key_speaks_in_the_tables_words(name, words, saved):
    text = saved(SAMPLES[name].tree())
    assert [each for each in words if each not in text] == []


def test_a_given_measurement_is_stated_by_its_two_nearest_thresholds(saved):
    table = read_sample("doses", thresholds=True)
    tree = hdsolve.greedy_tree(table, goal="identify", given={"5 mg": 0.2}).tree
    assert "answers: 5 mg ≤ 0.15: no; 5 mg ≤ 0.3: yes." in saved(tree)


def test_a_key_keeps_the_warnings(saved):
    tree = hdsolve.greedy_tree(read_sample("wildflowers"), goal="identify").tree
    assert tree.warnings
    assert all(f"Warning: {warning}" in text_of(rendered(saved(tree))) for warning in tree.warnings)


def test_only_a_proved_key_is_called_optimal(saved):
    table = read_sample("faults")
    options = {"goal": "guess", "objective": "average"}
    best = hdsolve.optimal_tree(table, **options).tree
    assert "is proved optimal: its average is the least possible." in saved(best)
    assert "optimal" not in saved(reloaded(best))
    assert "is not proved optimal: the least possible average is between" in saved(
        hdsolve.greedy_tree(table, **options).tree
    )
    limited = hdsolve.optimal_tree(table, first="smell of fuel", max_depth=6, **options).tree
    assert "among the keys that start with smell of fuel and ask at most 6 questions." in saved(limited)
    mixed = hdsolve.optimal_tree(hdsolve.family("needles:3"), objective="randomized").tree
    assert "not proved optimal by itself" in saved(mixed)


def test_users_text_stays_text(saved):
    sample = Sample(named_after(HOSTILE), {"goal": "identify"})
    tree = sample.tree()
    text = saved(hdsolve.QueryTree(tree.goal, tree.eps, tree.nodes, warnings=tuple(HOSTILE)))
    assert_key_is_right(sample, markdown_steps(text))
    parts = list(rendered(text).walk(include_self=False))
    blocks = {"heading", "paragraph", "blockquote", "ordered_list", "bullet_list", "list_item"}
    assert {part.type for part in parts} == blocks | {"inline", "text", "strong", "em", "code_inline"}
    quotes = [text_of(part) for part in parts if part.type == "blockquote"]
    assert quotes == [f"Warning: {printable(each)}" for each in HOSTILE]
    # Other dialects find links, mathematics and emoji in plain text.
    plain = "".join(part.content for part in parts if part.type == "text")
    assert [sign for sign in ("$", "@", "www.", "://", ".com", ":smile:", "{") if sign in plain] == []


def test_eps_greedy_has_a_key_only_if_its_tree_is_whole(saved, cli, tmp_path):
    text = saved(hdsolve.greedy_tree(read_sample("doses"), eps="0.05").tree)
    assert "off by ε = 0.05" in text
    assert markdown_steps(text)[1][1][0].responses == ["[0.25, 0.35]"]
    nodes = (Node(3, "x", branches=(Branch("1", 1),)), Node(2))
    for suffix in (".md", ".html"):
        with pytest.raises(hdsolve.InputError, match="a key would have gaps"):
            saved(hdsolve.QueryTree("max", Fraction(1), nodes), suffix)


@pytest.mark.parametrize("suffix", [".md", ".html", ".tex"])
def test_the_command_and_python_write_one_file(suffix, cli, tmp_path, saved):
    by_command = tmp_path / f"command{suffix}"
    assert cli("tree", INSTANCES / "faults.csv", "--goal", "guess", "-o", by_command).code == 0
    by_keyword = tmp_path / f"keyword{suffix}"
    result = hdsolve.optimal_tree(read_sample("faults"), goal="guess", output=by_keyword)
    assert by_command.read_bytes() == by_keyword.read_bytes() == saved(result.tree, suffix).encode()


def script_data(html):
    return json.loads(html.split('id="data">')[1].split("</script>")[0])


@pytest.mark.parametrize(
    "name", ["pump-priced", "pump-given", "plants-label", "doses-thresholds", "words-max"]
)
def test_a_tree_from_a_file_takes_its_table_back(name, saved):
    sample = SAMPLES[name]
    tree = sample.tree()
    loaded = reloaded(tree)
    assert "it was made without the table" in saved(loaded, ".html")
    table = read_sample("plants") if name == "plants-label" else sample.table
    with_table = saved(loaded, ".html", table=table, costs=sample.options.get("costs"))
    assert script_data(with_table) == script_data(saved(tree, ".html"))


def test_a_table_or_costs_that_do_not_fit_are_refused(saved):
    loaded = hdsolve.QueryTree.from_json(SAMPLES["pump-priced"].tree().to_json())
    with pytest.raises(hdsolve.InputError, match="does not fit this table"):
        saved(loaded, ".html", table=read_sample("faults"))
    with pytest.raises(hdsolve.InputError, match=r"cost of 0\.5 for 'panel lamp'; give the costs"):
        saved(loaded, ".html", table=read_sample("pump"))
    with pytest.raises(hdsolve.InputError, match="costs goes with table"):
        saved(loaded, ".html", costs=[1] * 6)


def test_a_table_past_the_limit_is_left_out_with_a_word(saved, monkeypatch, caplog):
    tree = SAMPLES["faults-guess"].tree()
    monkeypatch.setattr(page, "MAX_PAGE_CELLS", 60)
    assert script_data(saved(tree, ".html"))["table"] is not None
    monkeypatch.setattr(page, "MAX_PAGE_CELLS", 59)
    html = saved(tree, ".html")
    assert script_data(html)["table"] is None
    assert "has 60 cells, and a page holds at most 59" in html
    assert "has 60 cells, and a page holds at most 59" in caplog.text
