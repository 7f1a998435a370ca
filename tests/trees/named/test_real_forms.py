"""What the forms of a tree keep of merged rows, costs, thresholds, given answers and warnings."""

import json
import pickle
import random
import re
import shutil
import subprocess
from fractions import Fraction
from xml.etree import ElementTree

import pytest

import hdsolve
from tests.support.folders import FIXTURES
from tests.support.mutation import mutate

SVG = "{http://www.w3.org/2000/svg}"
VERSION_2 = FIXTURES / "formats" / "tree-v2.json"
PARTS = """part,length,colour,magnetic,coated
pin,1.0,grey,yes,no
tack,1.0,grey,yes,no
nail,3.0,grey/black,yes,no
screw,3.0,black,yes,no
spike,9.0,red,yes,NA
rivet,1.0,red,no,yes
"""


@pytest.fixture
def parts(tmp_path):
    (tmp_path / "parts.csv").write_text(PARTS)
    return hdsolve.read_table(tmp_path / "parts.csv", either="/", threshold="length")


def drawn_words(svg):
    texts = (element.text for element in ElementTree.fromstring(svg).iter(f"{SVG}text"))
    return set(re.findall(r"\w+", " ".join(texts)))


@pytest.mark.parametrize("goal", ["identify", "guess"])
def test_every_form_names_all_the_rows_of_large_groups(goal):
    names = [f"animal{row}" for row in range(101)]
    table = hdsolve.Table([[min(row, 40) % 3, row % 2] for row in range(101)], rows=names)
    tree = hdsolve.greedy_tree(table, goal=goal).tree
    assert max(len(node.names) for node in tree.nodes) > 30
    assert set(names) <= drawn_words(tree.to_svg())
    for text in (tree.outline(), tree.to_dot(), json.dumps(tree.to_json()), tree._repr_html_()):
        assert set(names) <= set(re.findall(r"\w+", text))


@pytest.mark.skipif(shutil.which("dot") is None, reason="Graphviz is not installed")
def test_graphviz_draws_a_leaf_of_more_text_than_one_of_its_strings_holds():
    names = [f'{"x" * 60}{row} "and\\ {"y" * 60}' for row in range(190)]
    tree = hdsolve.greedy_tree(hdsolve.Table([[0]] * 189 + [[1]], rows=names), goal="identify").tree
    drawn = subprocess.run(["dot", "-Tsvg"], input=tree.to_dot().encode(), capture_output=True, check=True)
    assert {name.split()[0] for name in names} <= drawn_words(drawn.stdout)


def test_boxes_of_several_lines_do_not_overlap():
    table = hdsolve.Table([[row % 3] for row in range(150)])
    svg = ElementTree.fromstring(hdsolve.greedy_tree(table, goal="guess").tree.to_svg())
    boxes = [
        (int(box.get("x")), int(box.get("y")), int(box.get("width")), int(box.get("height")))
        for box in svg.findall(f"{SVG}g/{SVG}rect")
    ]
    assert all(y >= 0 and y + height <= int(svg.get("height")) for _, y, _, height in boxes)
    for at, (x, y, width, height) in enumerate(boxes):
        for other_x, other_y, other_width, other_height in boxes[:at]:
            is_beside = x >= other_x + other_width or other_x >= x + width
            assert is_beside or y >= other_y + other_height or other_y >= y + height


def test_a_tree_with_every_detail_is_read_back_as_it_was(parts):
    costs = {"length": "1/2", "colour": 2, "magnetic": 1, "coated": 9}
    result = hdsolve.greedy_tree(parts, goal="identify", costs=costs, given={"magnetic": "yes"})
    assert result.tree.warnings == result.warnings != ()
    assert hdsolve.QueryTree.from_json(json.loads(json.dumps(result.to_json()))) == result.tree
    assert pickle.loads(pickle.dumps(result)).tree == result.tree


def test_version_2_of_the_stored_format_still_opens(parts):
    tree = hdsolve.load_tree(VERSION_2)
    walk = hdsolve.ask(parts, tree)
    assert tree.given == (("magnetic", "yes"),) and set(tree.warnings) <= set(walk.warnings)
    walk.answer(1.15)
    assert (walk.found, walk.names, walk.cost) == ("pin or tack", ("pin", "tack"), Fraction(1, 2))
    walk.back()
    walk.answer(3.1)
    assert (walk.done, walk.found, walk.cost) == (True, "nail or screw", 1)
    walk.back()
    assert walk.history == ()


def test_a_damaged_tree_of_version_2_is_refused_or_still_names_the_row(parts):
    stored = json.loads(VERSION_2.read_text(encoding="utf-8"))
    rng = random.Random(0)
    refused = 0
    for _ in range(300):
        try:
            tree = hdsolve.QueryTree.from_json((mutate([["claim"], stored], rng) or [None])[-1])
            assert tree.outline() and tree.to_svg() and tree.to_dot()
            walk = hdsolve.ask(parts, tree)
        except hdsolve.InputError:
            refused += 1
            continue
        walk.answer(9)
        assert walk.found == "spike"
    assert 150 < refused < 300


def test_a_function_picks_the_queries_of_a_tree_and_of_a_walk():
    def dearest(candidates):
        return max(candidates, key=lambda candidate: candidate.cost)

    table = hdsolve.Table([[0, 0, 0], [0, 1, 1], [1, 0, 2]])
    result = hdsolve.greedy_tree(table, goal="identify", costs=[1, 2, 30], rule=dearest)
    assert (result.rule, result.worst_cost) == ("dearest", 30)
    assert hdsolve.ask(table, goal="identify", costs=[1, 2, 30], rule=dearest).query == "x3"
    assert hdsolve.ask(table, goal="identify", costs=[1, 2, 30]).query == "x1"


def test_under_max_a_given_answer_may_be_the_maximum():
    walk = hdsolve.ask([[5, 1, 0], [5, 9, 0], [0, 0, 1]], given={"x1": 5})
    walk.answer(1)
    assert (walk.done, walk.found, walk.rows) == (True, "x1", ("f1",))
