"""CBC and GLPK know no maximising MPS, so the minimising programs are put to them, where they are installed."""

import re
import shutil
import subprocess
from fractions import Fraction
from itertools import combinations

import pytest
from pyscipopt import Model

import hdsolve
from tests.support.haystack import hd_of, removal
from tests.support.tables import distinct, seeded_cells, survivors


def cbc(path):
    solution = path.with_suffix(".solution")
    solution.unlink(missing_ok=True)
    subprocess.run(["cbc", path, "solve", "solution", solution], check=True, capture_output=True)
    verdict = solution.read_text().splitlines()[0]
    if "infeasible" in verdict.lower():
        return None
    assert verdict.startswith("Optimal")
    return round(float(verdict.split()[-1]))


def glpsol(path):
    solution = path.with_suffix(".solution")
    reader = "--lp" if path.suffix == ".lp" else "--freemps"
    subprocess.run(["glpsol", reader, path, "-o", solution], check=True, capture_output=True)
    report = solution.read_text()
    if "INTEGER EMPTY" in report:
        return None
    assert "INTEGER OPTIMAL" in report
    return int(re.search(r"size = (-?\d+)", report)[1])


def scip(path):
    model = Model()
    model.hideOutput()
    model.readProblem(str(path))
    model.optimize()
    return None if model.getStatus() == "infeasible" else round(model.getObjVal())


@pytest.mark.parametrize("suffix", [".mps", ".lp"])
@pytest.mark.parametrize("solve", [cbc, glpsol, scip])
def test_a_minimising_program_has_the_negative_optimum(solve, suffix, tmp_path):
    if solve is not scip and not shutil.which(solve.__name__):
        pytest.skip(f"{solve.__name__} is not installed")
    path = tmp_path / f"program{suffix}"
    for seed in range(8):
        cells = distinct(seeded_cells(seed))
        goal = ("max", "guess")[seed % 2]
        k = 1 + seed % 3
        queries = survivors(cells, goal)
        rows = range(len(cells))
        subsets = (subset for size in rows for subset in combinations(rows, size + 1))
        hdsolve.export(cells, path, k=k, goal=goal, minimise=True)
        assert solve(path) == -max(len(subset) for subset in subsets if removal(queries, subset) <= k), seed
        hdsolve.export(cells, path, above=hd_of(cells, goal) - Fraction(1, 1000), goal=goal, minimise=True)
        assert solve(path) < 0, seed
        hdsolve.export(cells, path, above=hd_of(cells, goal), goal=goal, minimise=True)
        assert solve(path) is None, seed


def test_a_maximising_mps_names_the_option(cli, tmp_path):
    def messages(name, *more):
        return cli("export", "needles:3", "--k", "1", "-o", str(tmp_path / name), *more).err

    assert "--minimise" in messages("p.mps")
    assert "--minimise" in (tmp_path / "p.mps").read_text()
    assert "--minimise" not in messages("p.mps", "--minimise") + messages("p.lp") + messages("p.opb")


def test_the_opb_header_has_the_competitions_four_fields(tmp_path):
    path = tmp_path / "p.opb"
    hdsolve.export(hdsolve.family("mastermind:2,3"), path, above=2)
    header, *lines = path.read_text().splitlines()
    lines = [line for line in lines if not line.startswith("*")]
    variables = set(re.findall(r"x\d+", " ".join(lines)))
    largest = max(sum(map(int, re.findall(r"\b\d+", line))) for line in lines)
    counts = f"#variable= {len(variables)} #constraint= {len(lines) - 1}"
    assert header == f"* {counts} #equal= 0 intsize= {largest.bit_length()}"
