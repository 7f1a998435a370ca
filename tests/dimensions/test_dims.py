"""`hdsolve dims` and `hdsolve.dims`: the values, what is left out, and the shared time limit."""

import pickle
import signal
import threading
from fractions import Fraction

import pytest

import hdsolve
from hdsolve.dimensions.solver import DimensionSolver
from hdsolve.model.problem import Problem
from hdsolve.runtime.driver import drive
from hdsolve.runtime.run import Run
from tests.support import dimensions as brute
from tests.support.tables import parse, seeded_cells


def values(result):
    assert all(dimension.status == "optimal" for dimension in result.values())
    return {key: dimension.lower for key, dimension in result.items()}


@pytest.mark.thorough
def test_the_dimensions_bound_one_another():
    for seed in range(300):
        cells = brute.binary_cells(seed, max_rows=8) if seed % 3 else seeded_cells(seed)
        goal = ("max", "guess")[seed % 2]
        found = values(hdsolve.dims(cells, goal=goal, workers=1))
        assert found["hd"] <= found["hd_star"] <= hdsolve.optimal_tree(cells, goal=goal, workers=1).upper, (
            seed
        )
        if "xtd" in found:
            assert found["hd"] <= found["xtd"] + 1, seed
            assert found["vc"] <= found["littlestone"] and found["teaching"] <= found["xtd"], seed


def test_needles_on_the_command_line(cli):
    result = cli("dims", "needles:5", "--json", "--workers", 1).json
    assert (result["rows"], result["queries"], result["goal"], result["left_out"]) == (5, 5, "max", {})
    wanted = {"hd": "5", "hd_star": "5", "vc": "1", "littlestone": "1", "teaching": "1", "xtd": "4"}
    wanted["maximin_volume"] = "1/5"
    for key, bound in result["dimensions"].items():
        assert (bound["status"], bound["certified"]) == ("optimal", True)
        assert bound["lower"] == bound["upper"] == wanted.pop(key)
    assert not wanted
    xtd = result["dimensions"]["xtd"]
    assert (xtd["responses"], xtd["row"], len(xtd["witness"])) == (["0"] * 5, None, 4)


def test_a_common_maximum_makes_a_cube_easy():
    found = values(hdsolve.dims(hdsolve.family("example3:4"), workers=1))
    assert (found["hd"], found["vc"], found["xtd"]) == (1, 4, 4)


def test_other_tables_leave_the_binary_dimensions_out():
    result = hdsolve.dims(parse("0,1,0,1; 0,1,2,0; 2,0,0,0; 0,0,1,2"), workers=1)
    assert values(result) == {
        "hd": 2,
        "hd_star": Fraction(5, 2),
        "teaching": 1,
        "maximin_volume": Fraction(1, 3),
    }
    assert "Left out: VC, Littlestone, Extended teaching (defined only if no query has more than two" in str(
        result
    )


def test_identify_leaves_hd_out(cli, tmp_path):
    result = cli("dims", "needles:3", "--goal", "identify", "--json").json
    assert (
        list(result["left_out"]) == ["hd", "hd_star", "maximin_volume"] and "hd" not in result["dimensions"]
    )
    with pytest.raises(hdsolve.InputError, match="would prove nothing"):
        hdsolve.dims([[0], [1]], goal="identify", costs=[2], certificate=tmp_path / "d.cert")
    assert not list(tmp_path.iterdir())


def test_the_certificate_proves_hd_hd_star_and_teaching(cli, tmp_path):
    hdsolve.dims(parse("0,1,0,1; 0,1,2,0; 2,0,0,0; 0,0,1,2"), certificate=tmp_path / "d.cert", workers=1)
    claims = cli("verify", tmp_path / "d.cert", "--json").json["claims"]
    assert [(claim["lower"], claim["upper"]) for claim in claims] == [
        ("2", "2"),
        ("5/2", "5/2"),
        ("1", "1"),
        ("1/3", "1/3"),
    ]


def test_greedy_spares_most_rows_a_search():
    solver = DimensionSolver(Problem(hdsolve.family("random:60,12"), "identify"), Run())
    assert drive(solver, Run())["teaching"].status == "optimal"
    assert 0 < 4 * solver.statistics.searched_covers < solver.statistics.covers


def test_the_result_can_be_pickled_but_not_changed():
    result = hdsolve.dims(hdsolve.family("needles:4"), goal="identify", workers=1)
    copy = pickle.loads(pickle.dumps(result))
    assert copy == result and str(copy) == str(result)
    for mapping in (copy, copy.dimensions, copy.left_out):
        with pytest.raises(TypeError):
            mapping["hd"] = None
    with pytest.raises(AttributeError):
        copy.goal = "max"


def test_no_time_still_certifies_the_bounds(tmp_path):
    result = hdsolve.dims(hdsolve.family("intervals:5"), time_limit=0, certificate=tmp_path / "d.cert")
    assert list(result) == ["hd", "hd_star", "vc", "littlestone", "teaching", "xtd", "maximin_volume"]
    assert len(hdsolve.verify(tmp_path / "d.cert")) == 5


def test_names_stay_text_in_the_terminal():
    table = hdsolve.Table([[1, 0], [0, 1]], rows=["\x1b[2J", "b"], queries=["\x07", "y"])
    assert all(line.isprintable() for line in str(hdsolve.dims(table, workers=1)).split("\n"))


@pytest.fixture(scope="module")
def hard():
    hdsolve.dims(hdsolve.family("random:12,6"), workers=1)
    return hdsolve.family("random:600,120")


def test_no_time_still_gives_true_bounds():
    cells = brute.binary_cells(5)
    result = hdsolve.dims(cells, time_limit=0, workers=1)
    for key in ("vc", "littlestone", "teaching", "xtd"):
        assert result[key].lower <= getattr(brute, key)(cells) <= result[key].upper


@pytest.mark.thorough
def test_no_part_starves_at_the_limit(hard):
    result = hdsolve.dims(hard, goal="guess", time_limit=2, workers=1)
    assert any(dimension.status == "bounded" for dimension in result.values())
    assert all(1 <= dimension.lower <= dimension.upper for dimension in result.values())


def test_ctrl_c_keeps_the_bounds(hard):
    once = threading.Lock()

    def press(_):
        if once.acquire(blocking=False):
            signal.raise_signal(signal.SIGINT)

    result = hdsolve.dims(hard, goal="guess", time_limit=None, workers=1, progress=press)
    assert result.interrupted and "Interrupted" in str(result)
    assert all(dimension.lower <= dimension.upper for dimension in result.values())


def test_under_costs_only_hd_is_left(cli, tmp_path):
    path = tmp_path / "priced.csv"
    path.write_text("name,a,b\ncost,2,3\nfuse,1,0\nrelay,0,1\n")
    result = cli("dims", path, "--cost-row", "cost", "--json", "--certificate", tmp_path / "c").json
    assert {key: each["upper"] for key, each in result["dimensions"].items()} == {"hd": "4"}
    assert set(result["left_out"]) == {"hd_star", "vc", "littlestone", "teaching", "xtd", "maximin_volume"}
    assert all("costs" in reason for reason in result["left_out"].values())
    assert [claim["upper"] for claim in hdsolve.verify(tmp_path / "c")] == ["4"]


def test_with_uncertain_cells_only_hd_and_hd_star_are_left():
    result = hdsolve.dims([[0], [1], [{0, 1}]], goal="guess")
    assert {key: each.upper for key, each in result.items()} == {"hd": 3, "hd_star": 3}
    assert all("uncertain" in result.left_out[key] for key in ("vc", "littlestone", "teaching", "xtd"))


def test_given_answers_leave_a_smaller_class():
    result = hdsolve.dims(hdsolve.family("needles:5"), given=["@1=0"])
    assert (result.rows, result["hd"].upper, result["xtd"].upper) == (4, 4, 3)


def test_witnesses_name_merged_rows_and_warnings_are_kept():
    cells = [["on", "on"], ["on", "off"], ["on", "off"], ["?", "off"], ["off", "on"]]
    result = hdsolve.dims(hdsolve.Table(cells, rows=["a", "relay", "wire", "b", "c"]), goal="guess")
    assert "'?'" in result.warnings[0]
    assert result.to_json()["warnings"] == list(result.warnings)
    twins = hdsolve.dims(hdsolve.Table([[0, 1], [0, 0], [0, 0], [1, 0]], rows=["a", "relay", "wire", "b"]))
    assert twins["teaching"].row_names == ("relay", "wire")
    assert "relay or wire is singled out" in str(twins)
