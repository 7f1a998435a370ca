"""SCIP reads each exported format, and agrees with brute force."""

from fractions import Fraction
from itertools import combinations

import pytest
from pyscipopt import Model

import hdsolve
from tests.support.haystack import hd_case, hd_of, removal
from tests.support.real_tables import KINDS
from tests.support.tables import distinct, seeded_cells, survivors


def optimum(path):
    model = Model()
    model.hideOutput()
    model.readProblem(str(path))
    model.optimize()
    return None if model.getStatus() == "infeasible" else abs(round(model.getObjVal()))


@pytest.mark.thorough
@pytest.mark.parametrize("suffix", [".mps", ".lp", ".opb"])
def test_another_solver_reaches_the_same_optimum(suffix, tmp_path):
    path = tmp_path / f"program{suffix}"
    for seed in range(25):
        cells, goal, k = distinct(seeded_cells(seed)), ("max", "guess")[seed % 2], 1 + seed % 3
        queries, rows = survivors(cells, goal), range(len(cells))
        subsets = (subset for size in rows for subset in combinations(rows, size + 1))
        hdsolve.export(cells, path, k=k, goal=goal)
        assert optimum(path) == max(len(subset) for subset in subsets if removal(queries, subset) <= k), seed
        hdsolve.export(cells, path, above=hd_of(cells, goal) - Fraction(1, 10**30), goal=goal)
        assert optimum(path), seed
        hdsolve.export(cells, path, above=hd_of(cells, goal), goal=goal)
        assert optimum(path) is None, seed


@pytest.mark.parametrize("suffix", [".mps", ".lp", ".opb"])
def test_programs_with_costs_and_uncertain_cells_agree_with_brute_force(suffix, tmp_path):
    path = tmp_path / f"program{suffix}"
    for seed in range(18):
        case = hd_case(seed, KINDS[seed % 3])
        options = {
            "goal": case.goal,
            "costs": case.costs,
            "guess_cost": case.guess_cost,
            "minimise": seed % 2,
        }
        hdsolve.export(case.table, path, above=case.hd() - Fraction(1, 10**30), **options)
        assert optimum(path), seed
        hdsolve.export(case.table, path, above=case.hd(), **options)
        assert optimum(path) is None, seed


def test_an_mps_file_that_maximises_names_the_option_that_minimises(cli, tmp_path):
    path = tmp_path / "p.mps"
    assert "give --minimise" in cli("export", "needles:3", "--k", "1", "-o", path).err
    assert "--minimise" in path.read_text()
    assert "--minimise" not in cli("export", "needles:3", "--k", "1", "-o", path, "--minimise").err
    assert "OBJSENSE" not in path.read_text()
    assert optimum(path) == 3


def test_the_opb_header_has_the_competitions_four_fields(tmp_path):
    hdsolve.export(hdsolve.family("needles:3"), tmp_path / "p.opb", k=1)
    header = (tmp_path / "p.opb").read_text().splitlines()[0]
    assert header == "* #variable= 6 #constraint= 3 #equal= 0 intsize= 2"


@pytest.mark.parametrize("suffix", [".mps", ".lp", ".opb"])
def test_names_stay_out_of_the_program(suffix, tmp_path):
    table = hdsolve.Table([[1, 0], [0, 1]], rows=["ENDATA\n>= 9 ;", "b"], queries=["End \\", "* y"])
    hdsolve.export(table, tmp_path / f"p{suffix}", k=1)
    assert optimum(tmp_path / f"p{suffix}") == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "p.txt", "--k", "1"], ".mps"),
        (["-o", "p.lp"], "either --k"),
        (["-o", "p.lp", "--k", "0"], "--k is 0"),
        (["-o", "p.lp", "--above", "much"], "'much'"),
        (["-o", "p.lp", "--above", "0"], "above 0"),
        (["-o", "p.lp", "--k", "1", "--goal", "guess", "--guess-cost", "2"], "give --above"),
        (["-o", "missing/p.lp", "--k", "1"], "cannot write"),
    ],
)
def test_bad_usage_writes_nothing(arguments, message, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = cli("export", "needles:3", *arguments)
    assert (run.code, message in run.err, list(tmp_path.iterdir())) == (2, True, [])


def test_a_program_past_the_limit_is_refused(tmp_path):
    with pytest.raises(hdsolve.InputError, match="past the limit"):
        hdsolve.export(hdsolve.family("mastermind:4,8"), tmp_path / "p.lp", k=1)
