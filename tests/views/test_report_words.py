"""The report says the right thing, in the table's own words."""

import re
from dataclasses import replace
from fractions import Fraction

import pandas as pd
import pytest

import hdsolve
from hdsolve.api import report as reporting
from hdsolve.api.tasks import make_problem
from hdsolve.views.html import numbers
from hdsolve.views.html.wording import ReaderWords
from tests.support.folders import INSTANCES
from tests.support.reports import BANDIT, first_screen, report_of, section, tree_lines, words_of
from tests.support.samples import read_sample


@pytest.mark.parametrize(
    ("case", "phrases"),
    [
        (
            "faults",
            ["Find the cause, one of 10", "2.86 questions on average", "Ask first Is it flat battery?"],
        ),
        ("pump", ["Find the fault", "25.86 minutes on average", "Ask first panel lamp? 0.5 minutes"]),
        ("given", ["Given panel lamp: on", "6 of the 9 faults are left"]),
        ("plants", ["Find out edible (yes or no) for any of 12 plants", "3 questions at worst"]),
        ("game", ["Guess the secret, one of 27", "4 guesses at worst", "Start with Guess 112"]),
    ],
)
def test_the_first_screen_has_the_task_the_answer_and_the_first_question(case, phrases):
    screen = first_screen(report_of(case).html)
    for phrase in [*phrases, "Proved optimal", "See the optimal tree"]:
        assert phrase in screen
    assert not re.search(r"\b(rows?|quer(y|ies)|greedy|HD|haystack|prior|\d+/\d+)\b", screen, re.I)


def test_the_link_leads_to_the_tree_that_was_announced_and_greedys_comes_last():
    report = report_of("faults")
    anchors = re.findall(r'tree-card \w+" id="([\w-]+)"', report.html)
    assert anchors == ["best-tree", "other-tree", "greedy-1"]
    assert tree_lines(report.html)[0].startswith("Is it flat battery?")
    assert report.comparison.average.tree.nodes[0].query == "flat battery"
    assert "another tree takes 5 questions at worst, proved optimal" in words_of(report.html)


@pytest.mark.parametrize("case", ["pump", "pump panel", "no time"])
def test_every_link_leads_somewhere(case):
    html = report_of(case).html
    places = re.findall(r' id="([^"]+)"', html)
    assert len(places) == len(set(places))
    assert set(re.findall(r'<a href="#([^"]+)"', html)) <= set(places)


@pytest.mark.parametrize(
    ("case", "term", "explanation"),
    [
        ("pump", r"[Gg]reedy", "is the rule of thumb"),
        ("pump", r"\bHD\b", "haystack dimension"),
        ("pump", "witness", "That set is its"),
        ("pump", "[Pp]rior", "These chances are the"),
        ("pump", r"\bquery\b", "each question is a"),
        ("plants", "[Pp]anel", "is a fixed set of questions"),
        ("plants", r"\bHD\b", "is the haystack dimension"),
        ("plants", "[Cc]ertificate", "is a file that holds"),
        ("game", r"\dB\dW", "1 black peg and 2 white"),
        ("no time", r"\bHD\b", "measures how hard the table is"),
    ],
)
def test_a_term_is_explained_where_it_first_appears(case, term, explanation):
    text = words_of(report_of(case).html)
    first = re.search(term, text).start()
    assert explanation in text[first - 45 : first + 45]


@pytest.mark.parametrize(
    ("family", "meaning"),
    [("bulls-and-cows:2,3", "1 bull and 2 cows"), (f"wordle:{INSTANCES / 'words.txt'}", "G (green)")],
)
def test_a_notebook_explains_greedy_and_the_codes_of_other_games(family, meaning):
    text = words_of(hdsolve.greedy_tree(hdsolve.family(family))._repr_html_())
    assert text.startswith("Greedy is the rule of thumb")
    assert meaning in text


def test_percentages_are_rewards_and_no_codes(tmp_path):
    (tmp_path / "rates.csv").write_text("world,old,new\nworse,2%,1%\nbetter,2%,3%\n")
    report = hdsolve.report(hdsolve.read_table(tmp_path / "rates.csv"), workers=1, **BANDIT)
    assert report.left_out == {}


def test_nothing_is_called_optimal_without_a_proof():
    report = report_of("no time")
    assert report.comparison.average.status == report.comparison.depth.status == "bounded"
    assert "optimal" not in words_of(report.html).lower()
    lower = report.comparison.depth.lower
    assert f"No way of asking takes less than {lower}." in first_screen(report.html)


def test_costs_the_prior_and_the_panel_are_shown():
    html = report_of("pump panel").html
    assert "in minutes. panel lamp 0.5 motor hums 1 breaker tripped 2" in words_of(section(html, "costs"))
    assert "air lock 15% no fault 12% stuck relay or broken wire 12%" in words_of(section(html, "prior"))
    panel = "costs 46.5 minutes, proved optimal: panel lamp motor hums open the casing"
    assert words_of(section(html, "panel")).endswith(panel)


def test_the_reason_for_no_dimensions_under_costs_is_a_sentence():
    report = hdsolve.report(read_sample("pump"), goal="identify", costs=[1, 2, 3, 4, 5, 6])
    assert report.left_out["dimensions"] == (
        "HD and HD* are defined for the goals max and guess only, "
        "and the others are counts of queries, and so not defined under costs"
    )


def test_thresholds_are_explained_and_their_column_is_priced_once(tmp_path):
    (tmp_path / "bolts.csv").write_text(
        "bolt,length,head\na,10,hex\nb,20,hex\nc,30,hex\nd,30,flat\nminutes,3,1\n"
    )
    table = hdsolve.read_table(tmp_path / "bolts.csv", thresholds=True, cost_row="minutes")
    html = hdsolve.report(table, goal="identify", workers=1).html
    assert "“length ≤ 15?” compares a measurement" in words_of(html)
    assert words_of(section(html, "costs")).endswith("in minutes. head 1 length 3")
    assert "6 minutes at worst" in first_screen(html)


def test_a_row_that_was_left_out_is_no_unit_of_cost(tmp_path):
    (tmp_path / "parts.csv").write_text("part,a,b\nnuts,0,0\nbolts,0,1\npins,1,0\nclips,1,1\nminutes,2,3\n")
    table = hdsolve.read_table(tmp_path / "parts.csv", cost_row="minutes")
    table.save(tmp_path / "parts.json")
    saved = hdsolve.read_table(tmp_path / "parts.json")
    for whole, answer in ((table, "5 minutes at worst"), (saved, "5 units of cost at worst")):
        assert answer in first_screen(hdsolve.report(whole[1:], goal="identify", workers=1).html)


@pytest.mark.parametrize(
    ("title", "one", "many"),
    [
        ("Minutes", "1 minute", "2.5 minutes"),
        ("time (min)", "1 min", "2.5 min"),
        ("cost_in_euros", "1 euro", "2.5 euros"),
        ("USD", "1 USD", "2.5 USD"),
        ("effort", "1 unit of effort", "2.5 units of effort"),
        ("costs", "1 unit of cost", "2.5 units of cost"),
        (None, "1 unit of cost", "2.5 units of cost"),
    ],
)
def test_the_title_of_the_costs_gives_the_unit(title, one, many):
    problem = make_problem([[0, 1], [1, 0]], "identify", None, costs=pd.Series([1, 2], name=title))
    words = ReaderWords.of_problem(problem)
    assert (words.amount(1), words.amount(Fraction(5, 2))) == (one, many)
    assert problem.setting == replace(problem.setting, cost_title=None)


def test_decimals_come_first_and_bounds_are_rounded_outwards():
    assert "≈ 2.704 (73/27)" in words_of(section(report_of("game").html, "ladder"))
    assert [numbers.outward(Fraction(2, 3), side) for side in ("lower", "upper")] == ["0.6666", "0.6667"]
    assert numbers.decimal(Fraction(10**5000, 3)).endswith("3.333e+4999")


def test_the_label_is_named_at_the_leaves_and_in_the_table():
    report = report_of("plants")
    assert "black → edible: no (inkbell)" in tree_lines(report.html)
    assert "plant edible leaves flowers" in words_of(section(report.html, "table"))
    assert "amberleaf yes lobed yellow" in words_of(section(report.html, "table"))
    assert "edible: no (inkbell)" in report.comparison.greedy.tree.to_svg()
    assert "edible: no (inkbell)" in report.comparison._repr_html_()


def test_the_heat_map_marks_the_witness_unless_that_is_every_row():
    report = report_of("faults")
    marked = re.findall('class="marked"><th scope="row"><span>(.*?)<', section(report.html, "table"))
    assert marked == list(report.comparison.hd.witness)
    every_row = report_of("deep")
    assert len(every_row.comparison.hd.witness) == every_row.rows
    table = section(every_row.html, "table")
    assert 'class="marked"' not in table and "is the whole table, so none is marked" in table


def banner(report):
    return words_of(re.search('id="cut-short">(.*?)</div>', report.html, re.S)[1])


def stop_early(monkeypatch, solver, change):
    """Make one part of a report look as if its time had run out."""
    solve = getattr(reporting, solver)
    monkeypatch.setattr(reporting, solver, lambda *given, **named: change(solve(*given, **named)))


def test_the_banner_speaks_of_no_bounds_if_only_the_simulation_was_cut_short(monkeypatch):
    stop_early(monkeypatch, "solve_simulation", lambda result: replace(result, runs_asked=100))
    assert banner(hdsolve.report(read_sample("clicks"), workers=1, **BANDIT)) == (
        "Cut short at a limit. The answer above is not affected. The simulation of the bandit finished "
        "only 2 of its 100 runs. Its curves are estimates from the rounds that were played."
    )


def test_the_banner_gives_the_bounds_of_the_one_search_that_was_cut_short(monkeypatch):
    def reopen(result):
        return replace(result, average=replace(result.average, status="bounded", lower=Fraction(2)))

    stop_early(monkeypatch, "solve_comparison", reopen)
    report = hdsolve.report(read_sample("plants", label="edible"), goal="identify", workers=1)
    assert banner(report) == (
        "Cut short at a limit. This value is known only within bounds, which are proved: "
        "The best possible average is between 2 and 2.25 questions."
    )
    text = words_of(section(report.html, "trees"))
    assert "The optimal tree for the worst case" in text
    assert "2.25 questions on average, at most 12.5% above the best possible" in text


def test_the_banner_names_the_parts_that_never_started_and_is_absent_if_all_finished():
    assert "The regret curves are left out, because there was no time" in banner(report_of("no time"))
    assert 'id="cut-short"' not in report_of("pump").html


def test_a_warning_is_flagged_above_the_answer_and_is_logged_once(tmp_path, caplog):
    lines = [f"part {row},{row % 2},{row // 2 % 2},{'?' if row == 3 else row // 4}" for row in range(8)]
    (tmp_path / "parts.csv").write_text("\n".join(["part,a,b,c", *lines]))
    report = hdsolve.report(hdsolve.read_table(tmp_path / "parts.csv"), goal="identify", workers=1)
    assert "Read the warning below first" in first_screen(report.html)
    assert [record.message for record in caplog.records if record.levelname == "WARNING"] == list(
        report.warnings
    )


def test_a_table_with_nothing_to_ask_says_so():
    screen = first_screen(hdsolve.report([["a"]], goal="identify", workers=1).html)
    assert "0 questions at worst" in screen and "Nothing to ask f1" in screen
