"""`hdsolve allocate` and the forms of its result, as a user meets them."""

import json
import pickle
from fractions import Fraction
from xml.etree import ElementTree

import pytest
import sympy

import hdsolve
from hdsolve.api.allocate import solve_allocations
from hdsolve.bandits.allocation.parameters import AllocationParameters
from hdsolve.certificates import checker
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.run import Run
from tests.support.runs import certificate_file

AWKWARD = hdsolve.Table([[1, 0], [1, 2]], rows=["[$x_{$", "\\input{a}\x1b%"], queries=["<script>", "a&b"])


def test_text(cli):
    run = cli("allocate", "staircase-plus", "--row", "f2")
    assert run.code == 0
    assert "f2: c = 592/25 (23.68)" in run.out
    assert "f1 at price 592/25" in run.out
    assert "Q₁ = 2566" in run.out
    assert "K_ψ = 2" in run.out
    assert "f3:" not in run.out


def test_json(cli):
    found = cli("allocate", "staircase-plus", "--sigma2", "1/2", "--json").json
    assert (found["rows"], found["queries"], found["k_psi"], found["reason"]) == (4, 5, 2, None)
    f2 = found["allocations"][1]
    assert (f2["name"], f2["c"], f2["binding"]) == ("f2", "296/25", {"f1": "296/25"})
    assert [",".join(f2[key]) for key in ("gamma", "phi", "psi")] == ["0,0,0,16,0", "0,0,0,0,4", "0,0,0,16,4"]


def test_many_rows_get_a_short_table(cli):
    short = cli("allocate", "unimodal:4,5").out
    rows = hdsolve.family("unimodal:4,5").shape[0]
    assert short.startswith("row ")
    assert f"… and {rows - 50} more rows. The largest c of all is" in short
    assert "For large n" in short
    assert cli("allocate", "unimodal:4,5", "--full").out.count("competing") == rows


def test_json_without_rivals_lacks_only_them(cli):
    whole = cli("allocate", "staircase-plus", "--json").json["allocations"][1]
    short = cli("allocate", "staircase-plus", "--json", "--no-rivals").json["allocations"][1]
    assert short.items() <= whole.items()
    assert set(whole) - set(short) == {
        "competing",
        "equivalent",
        "docile",
        "binding",
        "phi_binding",
        "psi_binding",
    }


def test_ties_leave_certified_gammas_and_say_why(cli, tmp_path):
    (tmp_path / "t.csv").write_text("1,1,0\n1,1,2\n")
    run = cli("allocate", tmp_path / "t.csv", "--json", "--certificate", tmp_path / "t.cert")
    assert run.code == 0
    assert [run.json["allocations"][0][key] for key in ("c", "phi", "psi")] == ["1/2", None, None]
    assert run.json["k_psi"] is None
    assert "1 row has tied best arms (f1)" in run.json["reason"]
    assert "add --ties first" in run.json["reason"]
    assert "gamma of 2 rows, phi of 0" in checker.check(tmp_path / "t.cert")[1][0]["statement"]


def test_one_row_of_a_large_class_solves_only_what_it_rests_on(tmp_path):
    table = hdsolve.family("random-bandit:100,4")
    result = hdsolve.allocations(table, row=7, certificate=tmp_path / "a.cert")
    (row,) = result
    assert row == hdsolve.allocations(table)[6]
    assert (result.k_psi, row.p3, result.complete) == (None, None, True)
    assert row.p2 is not None
    assert "leave out row" in result.reason
    assert len(checker.check(tmp_path / "a.cert")[1][0]["optima"]) == 2 * len(row.equivalent) + 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["staircase", "--sigma2", "0"], "above 0"),
        (["staircase", "--sigma2", "nan"], "give a number"),
        (["staircase", "--row", "f9"], "no row 'f9'"),
        (["staircase", "--plot", "a.bmp"], ".png, .svg or .pdf"),
        (["staircase", "--workers", "0"], "at least 1"),
        (["random-bandit:10,40", "--engine", "sympy"], "use --engine simplex"),
    ],
)
def test_bad_input_leaves_no_file(cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    run = cli("allocate", *arguments, "--certificate", "a.cert")
    assert (run.code, run.out) == (2, "")
    assert message in run.err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        ([["a", 1]], {}, "needs numbers"),
        ([[1]], {"psi": "best"}, "choose one of"),
        ([[1]], {"engine": None}, "choose one of"),
        ([[Fraction(1, n) for n in range(1, 6000)]], {}, "with round"),
    ],
)
def test_bad_arguments(cells, options, message):
    with pytest.raises(hdsolve.InputError, match=message):
        hdsolve.allocations(cells, **options)


def test_no_time_at_all(cli, tmp_path):
    files = ["--certificate", tmp_path / "a.cert", "--plot", tmp_path / "a.svg"]
    run = cli("allocate", "staircase", "--time-limit", "0", "--json", *files)
    assert (run.code, run.json["allocations"], run.json["status"]) == (0, [], "bounded")
    assert checker.check(tmp_path / "a.cert")[1][0]["optima"] == []


class Countdown(Budget):
    def __init__(self, polls):
        super().__init__()
        self.polls = polls

    def spent(self):
        self.polls -= 1
        return self.polls < 0


@pytest.mark.thorough
def test_a_run_cut_short_anywhere_certifies_what_it_has(tmp_path):
    table, seen = hdsolve.family("staircase-plus"), set()
    whole = hdsolve.allocations(table)
    for polls in range(400):
        with certificate_file(tmp_path / "a.cert", table) as proof:
            result = solve_allocations(table, Run(Countdown(polls), proof=proof))
        seen.add(len(checker.check(tmp_path / "a.cert")[1][0]["optima"]))
        has_all = len(result) == 4 and result[3].t_star is not None
        assert result.complete == has_all == ("time limit" not in str(result))
        for row, full in zip(result, whole, strict=False):
            assert row.gamma == full.gamma
            assert row.psi in (None, full.psi)
            assert row.p3 in (None, full.p3)
    assert seen == set(range(17))


@pytest.mark.parametrize(("printed", "rows"), [("json with rivals", 3), ("json", 4), ("text", 4), (None, 4)])
def test_time_is_left_for_listing_the_rivals_in_json(printed, rows):
    """Each row's four names are said to take 400 s, so the third row uses up the limit."""
    parameters = AllocationParameters(seconds_per_name=100)
    table = hdsolve.family("staircase-plus")
    result = solve_allocations(table, Run(Budget(1000)), printed=printed, parameters=parameters)
    assert (len(result), result.complete) == (rows, rows == 4)


def test_p3_is_left_out_if_there_is_no_time_to_print_it():
    """A number is said to take 100 s to spell. γ, φ and ψ have 424 of them, and P₃ has 40."""
    table = hdsolve.family("random-bandit:40,12,seed=1")
    whole = hdsolve.allocations(table)
    parameters = AllocationParameters(seconds_per_long_work=100)
    results = [
        solve_allocations(table, Run(Budget(limit)), printed="text", parameters=parameters)
        for limit in (44_000, 10**6)
    ]
    assert [(result.k_psi, result.complete) for result in results] == [
        (whole.k_psi, False),
        (whole.k_psi, True),
    ]
    assert [result[0].p3 for result in results] == [None, whole[0].p3]
    assert "P₃ is left out" in results[0].reason


def test_the_text_of_a_row_names_only_the_rivals_that_it_shows(monkeypatch):
    (row,) = hdsolve.allocations(hdsolve.family("random:3000,8,levels=4"), row=5)
    docile, names, counts = row.docile, hdsolve.Allocation._names, []
    monkeypatch.setattr(hdsolve.Allocation, "_names", lambda *a: counts.append(len(a[1])) or names(*a))
    assert f"docile      {', '.join(docile[:8])} and {len(docile) - 8} more" in str(row)
    assert sum(counts) <= 3 * 8 + len(row.binding)


def test_numbers_past_pythons_digit_limit(tmp_path):
    tiny = Fraction(1, 10**900)
    cells = [[2, 0, 0, 0], [2, 3 + tiny, 1, 1], [2, 1, 3 + 2 * tiny, 1], [2, 1, 1 + tiny, 3 + 5 * tiny]]
    result = hdsolve.allocations(cells, certificate=tmp_path / "a.cert", plot=tmp_path / "a.svg")
    assert len(result.to_json()["allocations"][0]["c"]) > 2 * 4300
    assert json.dumps(checker.check(tmp_path / "a.cert")[1])
    assert "≈" in str(result)
    assert len(str(result[0])) > 4300 < len(result.to_latex())
    assert "c = ≈" in repr(result[0])


def test_sympy_forms():
    result = hdsolve.allocations(hdsolve.family("staircase-plus"))
    assert result[1].to_sympy()["c"] == sympy.Rational(592, 25)
    forms = result.to_sympy()
    assert (forms["c"].shape, forms["psi"].shape) == ((4, 1), (4, 5))
    assert forms["psi"][1, :] == result[1].to_sympy()["psi"] == sympy.Matrix([[0, 0, 0, 32, 8]])
    assert hdsolve.allocations([[1, 1]]).to_sympy()["phi"] is None


def test_users_text_stays_text(tmp_path):
    result = hdsolve.allocations(AWKWARD, plot=tmp_path / "a.svg")
    latex = result.to_latex()
    assert r"{[}\$x\_\{\$ & $\frac{1}{2}$ & $\gamma$ & $0$ & $\frac{1}{2}$ \\" in latex
    assert r"\textbackslash{}input\{a\}\textbackslash{}x1b\%" in latex
    assert r"\textless{}script\textgreater{} & a\&b" in latex
    assert "\x1b" not in str(result)
    assert ElementTree.parse(tmp_path / "a.svg").getroot().tag.endswith("svg")


def test_results_are_frozen_and_pickle():
    result = hdsolve.allocations(hdsolve.family("staircase"))
    with pytest.raises(AttributeError):
        result[0].c = 1
    copy = pickle.loads(pickle.dumps(result))
    assert (copy, copy[1].p3) == (result, result[1].p3)
    assert str(pickle.loads(pickle.dumps(result[1]))) == str(result[1])
