"""The user's own set of rows: measured by `rho`, and as the witness that `hd` begins from."""

import random
from fractions import Fraction

import numpy as np
import pytest

import hdsolve
from tests.support.haystack import hd_case
from tests.support.real_tables import KINDS
from tests.support.tables import parse

PLANTS = hdsolve.Table([["red", "smooth"], ["white", "smooth"], ["red", "hairy"], ["red", "smooth"]])


@pytest.mark.parametrize("kind", KINDS)
def test_rho_equals_its_definition(kind):
    for seed in range(60):
        case = hd_case(seed, kind)
        rng = random.Random(seed)
        rows = sorted(rng.sample(sorted(case.rows), rng.randint(1, len(case.rows))))
        removed = [len(rows) - max(map(len, case.blocks(x, rows)), default=0) for x in case.queries]
        rates = [count / case.cost(query) for query, count in enumerate(removed)]
        table = case.table
        names = [*table.query_names, *(f"guess {name}" for name in table.row_names)]
        found = hdsolve.rho(
            table, [row + 1 for row in rows], case.goal, costs=case.costs, guess_cost=case.guess_cost
        )
        assert found.value == max(rates) / len(rows), seed
        assert rates[names.index(found.query)] == max(rates), seed


def test_rho_of_the_witness_is_theta():
    table = hdsolve.family("mastermind:2,5")
    result = hdsolve.haystack_dimension(table)
    assert hdsolve.rho(table, result.witness).value == result.theta


@pytest.mark.parametrize(
    "rows", [["f1", "f2"], [1, 2], ("@2", "f4"), {"f1", "f2", "f4"}, np.array([2, 1, 2])]
)
def test_rows_are_named_as_elsewhere_and_count_once(rows):
    assert hdsolve.rho(PLANTS, rows, "guess") == (Fraction(1, 2), PLANTS.query_names[0])


def test_only_a_guess_removes_a_lone_row():
    assert hdsolve.rho(PLANTS, "f3", "guess", guess_cost=4) == (Fraction(1, 4), "guess f3")


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([], {}, "is empty"),
        ([0], {}, "position from 1 to 4"),
        (["F1"], {}, "did you mean 'f1'"),
        ([[1, 2]], {}, "no row"),
        (1.5, {}, "give a list of rows"),
        (["f2"], {"given": ["@1=red"]}, "rule out the row 'f2'"),
    ],
)
def test_bad_rows_are_refused(rows, options, message):
    with pytest.raises(hdsolve.InputError, match=message):
        hdsolve.rho(PLANTS, rows, "guess", **options)
    with pytest.raises(hdsolve.InputError, match=message):
        hdsolve.haystack_dimension(PLANTS, "guess", start=rows, **options)


@pytest.mark.parametrize("options", [{}, {"engine": "cpsat"}, {"fractional": True}], ids=str)
def test_a_start_is_kept_even_with_no_time(options, tmp_path):
    table = hdsolve.family("mastermind:3,5")
    best = hdsolve.haystack_dimension(table, workers=1)
    options = {"time_limit": 0, "certificate": tmp_path / "c", **options}
    assert hdsolve.haystack_dimension(table, **options).lower < best.lower
    assert hdsolve.haystack_dimension(table, start=best.witness, **options).witness == best.witness
    assert hdsolve.verify(tmp_path / "c")[0]["lower"] == str(best.lower)


def test_a_resumed_run_takes_a_start(tmp_path):
    table = hdsolve.family("mastermind:3,5")
    best = hdsolve.haystack_dimension(table, workers=1)
    options = {"time_limit": 0, "checkpoint": tmp_path / "saved"}
    assert hdsolve.haystack_dimension(table, **options).lower < best.lower
    assert hdsolve.haystack_dimension(table, start=best.witness, **options).lower == best.lower


def test_a_start_is_numbered_in_the_whole_table_and_loses_its_needless_rows():
    table = hdsolve.Table(parse("0,0,0,0,0; 1,1,0,0,0; 1,0,1,0,0; 1,0,0,1,0; 1,1,1,0,0"))
    given = ["@1=1"]
    result = hdsolve.haystack_dimension(table, "guess", given=given, start=[2, 3, 4, 5], time_limit=0)
    assert (result.lower, result.k) == (3, 1)
    assert hdsolve.rho(table, result.witness, "guess", given=given).value == Fraction(1, 3)


def test_the_flag(cli):
    best = hdsolve.haystack_dimension(hdsolve.family("mastermind:3,5"), workers=1)
    flags = [word for name in best.witness for word in ("--start", name)]
    assert cli("hd", "mastermind:3,5", "--time-limit", 0, *flags).out.startswith("5/2 (2.5) ≤ HD")
    assert "there is no row 'nobody'" in cli("hd", "needles:3", "--start", "nobody").err
