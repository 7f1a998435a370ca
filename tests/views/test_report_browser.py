"""The report and the notebook pieces in a real browser, from local files."""

import random
import shlex
import subprocess
import sys

import pytest

import hdsolve
from hdsolve.reporting.certificates import MOST_EMBEDDED_BYTES
from hdsolve.views.html.contents import Download

SCRIPT, MATH, IMAGE = "<script>", "$x_{$", '"><img src=x onerror=alert(1)>'

pytestmark = pytest.mark.thorough


@pytest.fixture(scope="module")
def table():
    staircase = hdsolve.family("staircase-plus")
    cells = [staircase.row(f) for f in range(4)]
    return hdsolve.Table(
        cells, rows=[SCRIPT, MATH, IMAGE, "f4"], queries=["</td>", "-->", "$", "&amp;", "A5"]
    )


@pytest.fixture(scope="module")
def report(table, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "-Jo's page: 1.html"
    return hdsolve.report(table, path, title=SCRIPT, horizon=200, runs=3, workers=1)


def test_both_trees_fold(visit, report):
    trees = visit(report.output).locator("ul.tree").all()
    assert len(trees) >= 2
    for tree in trees:
        below = tree.locator("li li").first
        for visible in (True, False, True):
            assert below.is_visible() == visible
            tree.locator("summary").first.click()


@pytest.fixture
def certificates(visit, report, tmp_path):
    """Download all that the page offers."""
    page = visit(report.output)
    for link in page.locator("a[download]").all():
        with page.expect_download() as download:
            link.click()
        download.value.save_as(tmp_path / download.value.suggested_filename)
    paths = list(tmp_path.glob("*.cert.gz"))
    assert len(paths) == 3
    return paths


def test_downloaded_certificates_verify(certificates, table):
    kinds = {claim["kind"] for path in certificates for claim in hdsolve.verify(path, table=table)}
    assert kinds >= {"hd", "allocations"}


def test_the_checkers_commands_run_as_they_are_shown(visit, report, certificates, tmp_path):
    shown = map(shlex.split, visit(report.output).locator("#certificates pre").all_inner_texts())
    commands = [arguments for program, *arguments in shown if program == "python"]
    assert sorted(commands) == sorted(["checker.py", path.name] for path in certificates)
    for arguments in commands:
        run = subprocess.run([sys.executable, "-I", *arguments], cwd=tmp_path, capture_output=True, text=True)
        assert run.stdout.startswith("Valid")


def test_the_largest_embedded_file_downloads_whole(visit, tmp_path):
    content = random.Random(0).randbytes(MOST_EMBEDDED_BYTES)
    link = Download("large.gz", "", len(content), content).link
    (tmp_path / "page.html").write_text(f'<!DOCTYPE html><a download="large.gz" href="{link}">Download</a>')
    page = visit(tmp_path / "page.html")
    with page.expect_download() as download:
        page.click("a")
    assert download.value.path().read_bytes() == content


def test_names_stay_text(visit, report):
    page = visit(report.output)
    assert page.locator("script, img").count() == 0 and page.inner_text("h1") == SCRIPT
    for section in ("table", "trees", "allocations"):
        assert all(name in page.text_content(f"#{section}") for name in (SCRIPT, MATH, IMAGE))


@pytest.mark.parametrize("name", [SCRIPT, MATH])
def test_names_stay_text_in_plots(visit, table, tmp_path, name):
    result = hdsolve.report(table, tmp_path / "page.html", truth=name, horizon=20, runs=1, workers=1)
    page = visit(result.output)
    assert page.locator("script").count() == 0
    # A plot draws text as glyphs: one for each character, unless it takes the text for markup or mathematics.
    counts = page.eval_on_selector_all(
        "#regret g[id^=text]", "texts => texts.map(text => text.querySelectorAll('use').length)"
    )
    assert len(f"Truth {name}, 1 run") in counts


def test_every_result_renders_in_a_notebook(visit, report, table, tmp_path):
    comparison = report.comparison
    results = [
        table,
        comparison,
        comparison.hd,
        comparison.depth,
        comparison.greedy.tree,
        comparison.randomized,
    ]
    results += [report.dimensions, report.allocations, report.allocations[1], report.regret]
    cells = "".join(f"<article>{result._repr_html_()}</article>" for result in results)
    (tmp_path / "notebook.html").write_text(f'<!DOCTYPE html><meta charset="utf-8">{cells}', encoding="utf-8")
    page = visit(tmp_path / "notebook.html")
    assert page.locator("body > article").count() == len(results) and not page.locator("script, img").count()
    for piece in (".rung", ".hdsolve > ul.tree", ".vector", ".plot svg"):
        assert page.locator(piece).first.is_visible()
    assert SCRIPT in page.inner_text("body") and MATH in page.inner_text("body")


def test_a_report_renders_in_a_notebook(visit, report, tmp_path):
    html = f'<!DOCTYPE html><meta charset="utf-8">{report._repr_html_()}'
    (tmp_path / "notebook.html").write_text(html, encoding="utf-8")
    frame = visit(tmp_path / "notebook.html").frame_locator("iframe")
    assert frame.locator("h1").inner_text() == SCRIPT
    frame.get_by_text("See the optimal tree").click()
    assert frame.locator("#best-tree:target h3").inner_text() == "The optimal tree"
