"""Trees on a page, in a picture and in plots: their lines, greedy's mistakes and greedy's colour."""

import random
import re
from xml.etree import ElementTree

import pytest
from matplotlib.colors import to_hex

import hdsolve
from hdsolve.views import colours
from hdsolve.views.html.trees import tree_items
from hdsolve.views.plots.allocations import allocation_figure
from tests.support.reports import BANDIT, HOSTILE, long_names, report_of, section, tree_lines
from tests.support.samples import read_sample

SVG = "{http://www.w3.org/2000/svg}"


def test_an_arrow_parts_each_response_from_what_follows():
    tree = hdsolve.greedy_tree(read_sample("faults"), goal="identify").tree
    root, *lines = tree_lines(tree._repr_html_())
    assert root == f"fuel pump hums? 10 causes, at most {tree.depth} questions"
    assert lines[0] == "no → engine turns? 4 causes, at most 2 questions"
    assert all(re.match("(yes|no) → ", line) for line in lines)


def test_greedys_mistakes_are_marked_in_its_tree_and_in_no_other():
    report = report_of("pump")
    expected = [
        ("panel lamp?", "the worst case: “pressure” does better."),
        ("yes → winding test?", "the average: the guess “seized bearing” does better."),
    ]
    for html in (report.html, report.comparison._repr_html_()):
        marked = [re.fullmatch(r"(.*\?).* First mistake for (.*)", line) for line in tree_lines(html)]
        assert [found.groups() for found in marked if found] == expected
    assert "First mistake" not in section(report.html, "trees")


def way_to(items, position):
    """The items from the root to one of them."""
    way = []
    for item in items[: position + 1]:
        way[item.level :] = [item]
    return way


def test_the_mark_lies_at_the_end_of_the_mistakes_path_and_in_sight():
    rng = random.Random(0)
    below_the_root = 0
    for goal in ("max", "guess", "identify") * 6:
        cells = [[rng.randrange(3) for _ in range(6)] for _ in range(14)]
        result = hdsolve.compare(cells, goal=goal, workers=1)
        items = tree_items(result.greedy.tree, mistakes=result.mistakes)
        for mistake in result.mistakes:
            [position] = [at for at, item in enumerate(items) if mistake in item.mistakes]
            way = way_to(items, position)
            assert [item.response for item in way[1:]] == [response for _, response in mistake.path]
            assert mistake.greedy_query.removeprefix("the guess ") in way[-1].caption
            assert all(item.unfolded for item in way)
            below_the_root += bool(mistake.path)
    assert below_the_root > 3


def test_a_mistake_below_the_lines_that_are_shown_is_marked_on_its_branch():
    result = report_of("pump").comparison
    items = tree_items(result.greedy.tree, most_lines=3, mistakes=result.mistakes)
    assert [item.caption for item in items if item.mistakes] == ["panel lamp?", "breaker tripped?"]


@pytest.mark.parametrize("costs", [None, [1, 2, 3, 4, 5, 6]])
def test_greedy_has_one_colour_in_plots_and_on_pages(costs):
    result = hdsolve.compare(
        read_sample("faults"), goal="guess", costs=costs, rule=["largest", "parts"], workers=1
    )
    groups = result.figure().axes[0].containers
    bars = groups[0] if costs else [group[0] for group in groups]
    assert [to_hex(bar.get_facecolor()) == colours.GREEDY for bar in bars] == [True, True, False, False]
    assert bars[0].get_hatch() != bars[1].get_hatch()
    html = result._repr_html_()
    assert html.count(colours.GREEDY) == 1 and f"--greedy: {colours.GREEDY}" in html


def test_of_the_regret_curves_only_greedys_has_its_colour():
    result = hdsolve.simulate(read_sample("doses"), ["ucb", "oracle", "greedy-mab"], workers=1, **BANDIT)
    lines = result.figure().axes[0].lines
    assert [line.get_label() for line in lines if line.get_color() == colours.GREEDY] == ["greedy-mab"]


def test_the_plot_of_allocations_spells_out_a_long_name():
    name = "patients who respond only to the largest of the doses"
    result = hdsolve.allocations(hdsolve.Table([[1, 0], [1, 2]], rows=[name, "others"]), workers=1)
    tick = allocation_figure(result).axes[0].get_yticklabels()[0].get_text()
    assert tick.replace("\n", " ").startswith(f"{name}, c = ")


def test_the_picture_wraps_long_names_and_responses_and_cuts_none():
    tree = hdsolve.greedy_tree(long_names(read_sample("faults")), goal="identify").tree
    texts = [text.text for text in ElementTree.fromstring(tree.to_svg()).iter(f"{SVG}text")]
    assert max(map(len, texts)) <= 56
    assert "…" not in "".join(texts)
    assert HOSTILE[4] in " ".join(texts)
    assert "yes, and it goes on for a long time after the key is turned" in " ".join(texts)
    guessing = hdsolve.greedy_tree(read_sample("faults"), goal="guess").tree
    assert "10 causes, at most" in guessing.to_svg(unfold=0)
