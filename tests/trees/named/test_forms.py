"""Every form of a tree has its nodes and edges, at any depth and with any names."""

import json
import random
import re
import shutil
import subprocess
from xml.etree import ElementTree

import networkx
import pytest

import hdsolve
from hdsolve.api.ask import ask
from hdsolve.api.querytree import QueryTree, load_tree
from hdsolve.trees.named import storage
from tests.support.folders import FIXTURES
from tests.support.mutation import mutate
from tests.support.strategies import play, seeded_case

SVG = "{http://www.w3.org/2000/svg}"
NASTY = ["<script>alert(1)</script>", 'a"b\\', "\x1b[31mred", "&lt;", "$x_{$\n\uffff", "\\N ]]>"]


def svg_texts(svg, kind):
    groups = ElementTree.fromstring(svg).iter(f"{SVG}g")
    return [group.find(f"{SVG}text").text for group in groups if group.get("class") == kind]


def test_all_forms_have_the_trees_nodes_and_edges(tmp_path):
    for seed in range(60):
        tree = hdsolve.greedy_tree(**seeded_case(seed)[3]).tree
        edges = {(i, b.child, b.response) for i, node in enumerate(tree.nodes) for b in node.branches}
        graph = tree.to_networkx()
        assert networkx.is_arborescence(graph)
        assert set(graph.edges(data="response")) == edges
        assert networkx.dag_longest_path_length(graph) == tree.depth
        captions = [text for _, text in graph.nodes(data="text")]

        dot = tree.to_dot()
        assert re.findall(r'^  n\d+ \[label="(.*?)"', dot, re.M) == captions
        drawn = re.findall(r'n(\d+) -> n(\d+) \[label="(.*)"\]', dot)
        assert {(int(i), int(j), response) for i, j, response in drawn} == edges

        assert svg_texts(tree.to_svg(), "node") == captions
        assert svg_texts(tree.to_svg(), "edge") == [edge[2] for edge in sorted(edges, key=lambda e: e[1])]
        assert [line.split("→ ")[-1] for line in tree.outline().splitlines()] == captions

        tree.save(tmp_path / "tree.json")
        assert load_tree(tmp_path / "tree.json") == tree


def test_leaves_say_what_was_found():
    table = hdsolve.Table(
        [[1, 0, 7], [1, 2, 7], [0, 1, 8]], rows=["ant", "bee", "cow"], queries=["a", "b", "kind"]
    )
    assert hdsolve.greedy_tree([[1, 0], [1, 2]]).tree.outline().splitlines() == [
        "x1?",
        "├─ 1 → maximum of f1",
        "└─ 1 → x2?",
        "   └─ 2 → maximum of f2",
    ]
    assert hdsolve.greedy_tree(table, goal="guess").tree.outline().endswith("Is it bee?\n   └─ yes → bee")
    assert hdsolve.greedy_tree(table, goal="identify", label="kind").tree.outline().splitlines() == [
        "a?",
        "├─ 0 → kind: 8 (cow)",
        "└─ 1 → kind: 7 (ant, bee)",
    ]


def test_a_tree_deeper_than_pythons_stack_works_in_every_form(tmp_path):
    table = hdsolve.family("needles:1200")
    result = hdsolve.greedy_tree(table, output=tmp_path / "tree.json")
    tree = load_tree(tmp_path / "tree.json")
    assert tree == result.tree
    assert tree.depth == 1200
    assert len(str(result).splitlines()) < 100
    assert len(tree.outline(unfold=1200)) < 150 * len(tree.nodes)
    assert len(svg_texts(tree.to_svg(unfold=1200), "node")) == len(tree.nodes) == len(tree.to_networkx())
    assert tree.to_dot(unfold=1200).count("->") == len(tree.nodes) - 1
    assert ask(table, tree).query == table.query_names[0]


def test_large_trees_fold_their_deep_levels():
    tree = hdsolve.greedy_tree(hdsolve.family("mastermind:4,5")).tree
    folded = [int(rows) for rows in re.findall(r"… (\d+) rows?, at most", tree.outline())]
    assert sum(folded) == 624
    assert len(svg_texts(tree.to_svg(), "node")) <= 250 < len(tree.nodes)
    assert tree.outline(unfold=0).endswith("625 rows, at most 5 queries from here")
    assert "…" not in tree.outline(unfold=5)


def nasty_tree():
    cells = [[NASTY[f] if f == x else "plain" for x in range(6)] for f in range(6)]
    return hdsolve.greedy_tree(hdsolve.Table(cells, rows=NASTY, queries=NASTY), goal="identify").tree


def test_users_text_stays_text(tmp_path):
    tree = nasty_tree()
    assert {element.tag for element in ElementTree.fromstring(tree.to_svg()).iter()} <= {
        SVG + tag for tag in ("svg", "g", "rect", "path", "text", "title")
    }
    assert {NASTY[0], NASTY[1], NASTY[3]} <= set(svg_texts(tree.to_svg(), "node"))
    assert "\x1b" not in tree.outline() + tree.to_dot()
    assert len(tree.outline().splitlines()) == len(tree.nodes)
    assert r'[label="a\"b\\", style=rounded]' in tree.to_dot()
    tree.save(tmp_path / "tree.json")
    assert load_tree(tmp_path / "tree.json") == tree


@pytest.mark.skipif(shutil.which("dot") is None, reason="Graphviz is not installed")
def test_graphviz_shows_names_as_they_are():
    drawn = subprocess.run(
        ["dot", "-Tsvg"], input=nasty_tree().to_dot().encode(), capture_output=True, check=True
    )
    texts = {element.text for element in ElementTree.fromstring(drawn.stdout).iter(f"{SVG}text")}
    assert {NASTY[0], NASTY[1], NASTY[3], NASTY[5]} <= texts


def test_the_stored_format_still_opens():
    tree = load_tree(FIXTURES / "formats" / "tree-v1.json")
    assert play(ask([[0, 0], [0, 1], [1, 1]], tree), [0, 1], "f2").found == "f2"


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("", "not JSON"),
        ("[" * 100_000, "not JSON"),
        ('{"format": "other"}', '"format"'),
        ('{"format": "hdsolve-tree", "version": 3}', "version is 3"),
        ([{"rows": 1, "query": "a", "branches": [["0", 0]]}], "later node"),
        ([{"rows": 1, "found": ["f1"]}] * 2, "0 branches lead to node 1"),
        ([{"rows": 1, "query": "a", "branches": [["0", 1]] * 2}, {"rows": 1, "found": ["f"]}], "2 branches"),
        ([{"rows": True, "found": ["f1"]}], "node 0"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_refused_with_its_reason(tmp_path, content, reason):
    if isinstance(content, list):
        content = json.dumps(
            {"format": "hdsolve-tree", "version": 1, "goal": "max", "eps": "0", "nodes": content}
        )
    (tmp_path / "tree.json").write_text(content)
    with pytest.raises(hdsolve.InputError, match=reason):
        load_tree(tmp_path / "tree.json")


def test_a_file_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "MAX_BYTES", 20)
    hdsolve.greedy_tree([[1]], output=tmp_path / "tree.json")
    with pytest.raises(hdsolve.InputError, match="past the limit"):
        load_tree(tmp_path / "tree.json")


def test_a_damaged_tree_is_refused_or_still_finds_every_row():
    refused = 0
    for seed in range(40):
        cells, goal, labels, question = seeded_case(seed, max_rows=5)
        eps = 1 if seed % 8 == 0 else 0
        stored, rng = hdsolve.greedy_tree(**question, eps=eps).tree.to_json(), random.Random(seed)
        for _ in range(25):
            try:
                tree = QueryTree.from_json((mutate([["claim"], stored], rng) or [None])[-1])
                assert tree.outline() and tree.to_svg() and tree.to_dot()
                walks = [ask(**question, tree=tree) for _ in cells]
            except hdsolve.InputError:
                refused += 1
                continue
            for f, (row, walk) in enumerate(zip(cells, walks, strict=True)):
                found = play(walk, row, f"f{f + 1}").found
                if goal == "max":
                    assert row[int(found[1:]) - 1] >= max(row) - 2 * tree.eps
                else:
                    assert found == (str(labels[f]) if labels else f"f{f + 1}")
    assert 500 < refused < 1000
