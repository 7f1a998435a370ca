"""Known values, and the rules for the cases that the definitions leave open."""

import logging
from fractions import Fraction

import numpy as np
import pytest

import hdsolve
from hdsolve.bandits.allocation.oracle import AllocationOracle
from hdsolve.bandits.allocation.programs import Programs
from tests.support.tables import parse

ENGINES = pytest.mark.parametrize("engine", ["simplex", "sympy"])


def vector(text):
    return tuple(parse(text)[0])


def allocate(table, **options):
    table = hdsolve.Table(parse(table)) if table[0].isdigit() else hdsolve.family(table)
    return hdsolve.allocations(table, workers=1, **options)


@ENGINES
def test_staircase(engine):
    result = allocate("staircase-plus", engine=engine)
    f2 = result["f2"]
    assert tuple(row.c for row in result) == vector("0, 592/25, 584/25, 98/25")
    assert f2.phi == result["f4"].phi == (0, 0, 0, 0, 8)
    assert f2.psi == (0, 0, 0, 32, 8)
    assert (f2.p1, f2.p2, f2.p3, f2.q1) == vector("23.68, 7.92, 55.36, 2566")
    assert (f2.competing, f2.equivalent, f2.docile) == (("f1",), ("f2", "f4"), ("f3",))
    assert (f2.best_arms, f2.informative, f2.binding) == (("A2",), ("A4",), {"f1": f2.c})
    assert [row.bounded_regret for row in result] == [True, False, False, False]
    assert result.k_psi == 2


@ENGINES
def test_appendix_b2(engine):
    result = allocate("appendix-b2:1/100", engine=engine)
    assert tuple(row.c for row in result) == vector("0, 0, 0, 8/9")
    assert result[2].psi == vector("575/162, 0, 625/18")


@ENGINES
def test_appendix_d(engine):
    result = allocate("appendix-d:1/100,1/4,2", engine=engine)
    assert [row.c for row in result] == [0, 24, 4]
    assert result[1].phi == (0, 0, 0, 8)


@pytest.mark.parametrize(("arms", "c"), [(2, 8), (4, 16), (5, 24), (8, 24)])
def test_cheating_code(arms, c):
    assert allocate(f"cheating-code:{arms},1/32,1/2")["h(1,0)"].c == c


@ENGINES
def test_the_choice_among_optima_changes_phi(engine):
    """γ(f1) = (0, ½, 0, 0) is optimal too, but not proportional to γ(f2): φ(f1) would be positive."""
    f1, f2, _ = allocate("2,1,1,0; 2,1,1,1; 2,3,-1,0", engine=engine)
    assert f1.gamma == f2.gamma == vector("0, 0, 1/2, 0")
    assert f1.phi == (0, 0, 0, 0)


def test_proportional_means_a_positive_multiple():
    f1, f2, _ = allocate("5,4,0; 5,3,0; 5,6,0")
    assert f1.gamma != f2.gamma
    assert not any(f1.phi + f2.phi)


def test_the_best_arm_of_psi_costs_the_least_other_gap():
    """At the printed cost of 0, the best arm would always take all the pulls."""
    assert allocate("1,0; 0.9,3")[0].psi == vector("0, 2/9")
    assert allocate("1,0; -2,1")[0].psi == vector("2/9, 0")


def test_line_13_is_exact_where_a_constraint_binds():
    programs = Programs(hdsolve.Table(parse("1,0.3; 1,1.4; 1,-0.79999999999999999999999")))
    oracle = AllocationOracle(programs, None, None)
    assert oracle.covers(oracle.gamma(0), 0, np.array([1, 2])).tolist() == [True, False]


def test_one_arm():
    result = allocate("1; 3")
    assert [(row.c, row.gamma, row.psi) for row in result] == [(0, (0,), vector("1/2")), (0, (0,), (0,))]


def test_without_docile_rows_q1_has_no_gap_term():
    result = allocate("1,0; 1,2")
    assert result[0].docile == ()
    assert result[0].q1 == result.k_psi * (1 + Fraction(1, 2))


def test_the_variance_scales_everything():
    unit, scaled = allocate("staircase-plus")[1], allocate("staircase-plus", sigma2=0.25)[1]
    assert (scaled.c, scaled.p3, scaled.psi) == (unit.c / 4, unit.p3 / 4, (0, 0, 0, 8, 2))
    assert scaled.q1 == 625 + 2 * (1 + 8)


def test_c_is_discontinuous_and_near_equal_means_are_reported(caplog):
    def nudged(by):
        rows = [list(hdsolve.family("staircase").row(at)) for at in range(3)]
        rows[0][1] += by
        return hdsolve.allocations(hdsolve.Table(rows))[1].c

    with caplog.at_level(logging.WARNING, "hdsolve"):
        assert (nudged(0), nudged(Fraction(1, 10**9))) == (Fraction(592, 25), 0)
        assert not caplog.text
        assert hdsolve.allocations(hdsolve.Table([[0.3, 0], [0.1 + 0.2, 1]]))[0].c == 0
    assert "row 'f1', row 'f2' differs from it by only 4.0e-17" in caplog.text


def test_near_equal_means_off_the_best_arms_are_no_matter(caplog):
    hdsolve.allocations(hdsolve.Table([[0.3, 1], [0.1 + 0.2, 2]]))
    assert not caplog.text


def test_tied_best_arms():
    result = allocate("0.9,1; 1,1")
    assert [(row.c, row.phi, row.psi, row.p3) for row in result] == [(0, None, None, None)] * 2
    assert result.k_psi is None
    assert "1 row has tied best arms (f2)" in result.reason
    assert allocate("1,1,0; 1,1,2; 1,0,3")[0].competing == ("f2",)
    with pytest.raises(hdsolve.InputError, match=r"tied best arms \(f2\)"):
        Programs(hdsolve.Table(parse("0.9,1; 1,1"))).psi(0)
