"""The report of a table with costs, uncertain cells, merged rows or given answers."""

import base64
import re
from fractions import Fraction

import pytest

import hdsolve
from tests.support.folders import INSTANCES

MINUTES = INSTANCES / "pump-minutes.csv"
PUMP = (INSTANCES / "pump.csv",)
FLOWERS = (INSTANCES / "wildflowers.csv", "--either", "/", "--unknown", "?")


@pytest.fixture
def write(cli, tmp_path):
    """The JSON and the page of a report, all of whose certificates verify."""

    def write_report(*arguments):
        page = tmp_path / "page.html"
        result = cli("report", *arguments, "-o", page, "--json", "--workers", 1).json
        html = page.read_text(encoding="utf-8")
        files = re.findall(r'download="([^"]+\.gz)" href="data:[^,]+,([^"]+)"', html)
        assert files
        for name, content in files:
            (tmp_path / name).write_bytes(base64.b64decode(content))
            assert cli("verify", tmp_path / name).code == 0
        return result, html

    return write_report


@pytest.mark.parametrize(
    ("arguments", "left_out"),
    [
        ((*PUMP, "--goal", "identify", "--costs", MINUTES), {"hardness", "dimensions"}),
        ((*PUMP, "--goal", "guess", "--costs", MINUTES, "--guess-cost", 20), set()),
        ((*PUMP, "--goal", "guess", "--given", "panel lamp=on"), set()),
        ((*FLOWERS, "--goal", "identify"), {"hardness", "dimensions"}),
        ((*FLOWERS, "--goal", "guess", "--guess-cost", 2, "--given", "petals=5"), set()),
    ],
    ids=["costs", "guess cost", "given", "uncertain", "all"],
)
def test_the_page_answers_the_question_that_tree_does(cli, write, arguments, left_out):
    result, html = write(*arguments)
    assert set(result["left_out"]) == left_out | {"allocations", "regret"}
    assert result["cut_short"] == result["warnings"] == []
    for objective in ("depth", "average"):
        alone = cli("tree", *arguments, "--objective", objective, "--json", "--workers", 1).json
        assert result["comparison"][objective]["upper"] == alone["upper"]
    assert ('id="given"' in html) == ("--given" in arguments)
    assert ("an uncertain cell</span>" in html) == ("--either" in arguments)


def test_a_priced_page_speaks_of_costs_and_names_merged_rows(write):
    _, html = write(*PUMP, "--goal", "guess", "--costs", MINUTES, "--guess-cost", 20)
    assert "<b>45 minutes</b>" in html and "Numbers of queries" not in html
    sections = dict(re.findall(r'<section id="([a-z-]+)">(.*?)</section>', html, re.S))
    assert "stuck relay or broken wire" in sections["table"]
    assert "stuck relay or broken wire" in sections["trees"]
    assert "<span>minutes</span></th><td>0.5</td>" in sections["table"]


def test_the_witness_shows_an_uncertain_cell_kept_by_any_of_its_responses():
    table = hdsolve.Table([["a"], [{"a", "b"}], [{"a", "c"}], ["c"]], rows=["w", "x", "y", "z"])
    result = hdsolve.report(table, goal="guess", workers=1)
    assert result.comparison.hd.lower == 4
    assert re.findall(r'<td class="(kept|gone)"', result.html) == ["kept", "kept", "kept", "gone"]


@pytest.mark.parametrize(
    ("options", "reason"), [({"costs": [1, 2, "1/2"]}, "have costs"), ({"given": {"x1": 0}}, "given")]
)
def test_a_bandit_is_left_out_where_it_would_ignore_the_question(options, reason):
    result = hdsolve.report([[1, 0, 0], [0, 1, 0], [0, 0, 1]], workers=1, **options)
    assert result.allocations is None and reason in result.left_out["allocations"]
    assert result.comparison.depth.upper == (Fraction(7, 2) if "costs" in options else 2)


def test_warnings_are_on_the_page_without_the_files_folders(write, tmp_path):
    folder = tmp_path / "private folder"
    folder.mkdir()
    (folder / "key.csv").write_text(
        "plant,petal,leaf\na,red,flat\nb,<i>,flat\nc,red/<i>,round\nd,red,round\n"
    )
    (folder / "prior.csv").write_text("plant,share\na,50%\nb,1\nc,1\nd,1\n")
    result, html = write(folder / "key.csv", "--goal", "identify", "--prior", folder / "prior.csv")
    assert len(result["warnings"]) == 2
    assert "<p>key.csv, line 4" in html and "red/&lt;i&gt;" in html and "prior.csv mixes" in html
    assert "private folder" not in html


def test_the_page_does_not_replace_the_costs(tmp_path):
    costs = tmp_path / "costs.html"
    costs.write_text("1\n2\n")
    with pytest.raises(hdsolve.InputError, match="is the costs file"):
        hdsolve.report([[0, 1], [1, 0]], costs, costs=costs)


def test_the_parts_of_a_report_repeat_no_warning_about_their_own_tables(cli, tmp_path):
    arguments = (*FLOWERS[:3], "--goal", "identify", "-o", tmp_path / "page.html", "--workers", 1)
    run = cli("report", *arguments, "--json")
    assert run.json["comparison"]["mistakes"]
    assert run.err.count("Warning:") == len(run.json["warnings"]) == 1
