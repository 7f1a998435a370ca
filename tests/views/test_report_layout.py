"""Reports and notebook views on phones, on desktops and on paper."""

import re

import pytest
from pypdf import PdfReader

import hdsolve
from hdsolve.views import colours
from tests.support.pages import SCHEMES, layout_faults
from tests.support.reports import long_names, report_of
from tests.support.samples import read_sample

pytestmark = pytest.mark.thorough

CASES = ("pump", "flowers", "game", "deep", "no time", "long", "long bandit")
# These have the longest names and the deepest tree. Both browsers see them in both schemes.
HARDEST = ("deep", "long", "long bandit", "notebook")
UNFOLD = "document.querySelectorAll('details').forEach(details => details.open = true)"
# The width of an A4 sheet within the page's margins.
PAPER = {"width": 680, "height": 1000}


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    """The file of each report, and of a notebook with every kind of result."""
    folder = tmp_path_factory.mktemp("pages")
    texts = {case: report_of(case).html for case in CASES}
    priced = report_of("long").comparison
    bandit = report_of("long bandit")
    results = [priced, priced.hd, priced.greedy, priced.randomized, priced.depth.tree]
    results += [bandit.dimensions, bandit.allocations, bandit.regret]
    cells = "".join(result._repr_html_() for result in results)
    texts["notebook"] = f'<!DOCTYPE html><meta charset="utf-8">{cells}'
    for name, text in texts.items():
        (folder / f"{name}.html").write_text(text, encoding="utf-8")
    return {name: folder / f"{name}.html" for name in texts}


def faults_folded_and_unfolded(page):
    faults = layout_faults(page)
    if page.evaluate("document.querySelector('details:not([open])') !== null"):
        page.evaluate(UNFOLD)
        faults += layout_faults(page)
    return faults


@pytest.mark.parametrize("scheme", SCHEMES)
def test_nothing_is_clipped_or_too_small_in_chromium(visit, pages, scheme):
    for name in pages if scheme == "light" else HARDEST:
        assert faults_folded_and_unfolded(visit(pages[name], color_scheme=scheme)) == [], name


def test_nothing_is_clipped_or_too_small_in_firefox(firefox, pages):
    for name in HARDEST:
        firefox.goto(pages[name].as_uri())
        assert faults_folded_and_unfolded(firefox) == [], name


@pytest.mark.parametrize("case", ["pump", "no time"])
def test_the_answer_and_the_link_fit_the_first_screen_of_a_small_phone(visit, pages, case):
    page = visit(pages[case], viewport={"width": 320, "height": 568})
    link = page.locator("#answer a")
    box = link.bounding_box()
    assert box["y"] + box["height"] <= 568
    link.click()
    assert 0 <= page.locator("#best-tree").bounding_box()["y"] < 20


def test_a_deep_tree_leaves_room_for_its_lines_on_a_small_phone(visit, pages):
    page = visit(pages["deep"], viewport={"width": 320, "height": 568})
    page.evaluate(UNFOLD)
    widths = page.locator("#best-tree .line").evaluate_all("lines => lines.map(line => line.offsetWidth)")
    assert len(widths) == 40 and min(widths) > 170


def test_the_heat_map_fills_a_desktop_and_keeps_names_on_one_line(visit, pages):
    page = visit(pages["pump"], viewport={"width": 1280, "height": 800})
    assert page.locator("#table table").bounding_box()["width"] > 940
    name = page.locator("#table").get_by_text("stuck relay or broken wire")
    assert name.bounding_box()["height"] < 20


@pytest.mark.parametrize("scheme", SCHEMES)
def test_greedy_has_its_colour_wherever_it_is_drawn(visit, pages, scheme):
    page = visit(pages["pump"], color_scheme=scheme)
    expected = "rgb({}, {}, {})".format(*bytes.fromhex(colours.GREEDY[1:]))
    for place in (".bars .greedy i", ".rung.greedy i:not(.open)", "#greedy-1 .key"):
        drawn = page.locator(place).evaluate_all(
            "all => all.map(each => getComputedStyle(each).backgroundColor)"
        )
        assert set(drawn) == {expected}


def test_no_text_of_a_picture_leaves_its_box_or_meets_another(visit, tmp_path):
    tree = hdsolve.greedy_tree(long_names(read_sample("faults")), goal="guess").tree
    (tmp_path / "tree.html").write_text(f'<meta charset="utf-8">{tree.to_svg()}', encoding="utf-8")
    faults = visit(tmp_path / "tree.html").evaluate("""() => {
      const box = (element) => element.getBoundingClientRect();
      const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
      const within = (a, b) => a.left >= b.left && a.right <= b.right && a.top >= b.top && a.bottom <= b.bottom;
      const rects = [...document.querySelectorAll(".node rect")];
      return [...document.querySelectorAll("text")].filter((text) =>
        !within(box(text), box(text.parentNode.querySelector("rect") ?? text.ownerSVGElement))
        || rects.some((rect) => rect.parentNode !== text.parentNode && meet(box(text), box(rect)))
      ).map((text) => text.textContent);
    }""")
    assert faults == []


@pytest.mark.parametrize("case", ["game", "long", "long bandit"])
def test_nothing_scrolls_or_sticks_out_on_paper(visit, pages, case):
    page = visit(pages[case], viewport=PAPER)
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") <= PAPER["width"]
    overflows = """boxes => boxes.filter(box =>
      box.scrollWidth > box.clientWidth + 1 || box.scrollHeight > box.clientHeight + 1)"""
    assert page.locator(".scroll, .frame, .card").evaluate_all(overflows) == []
    table = report_of(case)
    assert page.locator("#table td:visible").count() == (table.rows + (case == "long")) * table.queries


def printed_leaves(path):
    text = " ".join(page.extract_text() for page in PdfReader(path).pages)
    return sorted(re.findall(r"solved:itis([1-3]{3})", "".join(text.split())))


FOLD = "document.querySelectorAll('details').forEach(details => details.open = false)"
# Each secret ends a branch of the optimal tree, and one of greedy's.
LEAVES = sorted(2 * hdsolve.family("mastermind:3,3").row_names)


def test_chromium_prints_every_leaf_of_folded_trees(visit, pages, tmp_path):
    page = visit(pages["game"])
    page.evaluate(FOLD)
    assert page.locator(".leaf:visible").count() == 0
    page.pdf(path=tmp_path / "page.pdf", format="A4")
    assert printed_leaves(tmp_path / "page.pdf") == LEAVES


def test_firefox_prints_every_leaf_of_folded_trees(firefox, pages, tmp_path):
    firefox.goto(pages["game"].as_uri())
    firefox.evaluate(FOLD)
    firefox.pdf(tmp_path / "page.pdf")
    assert printed_leaves(tmp_path / "page.pdf") == LEAVES
