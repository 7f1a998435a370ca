"""The corrections that docs/papers.md makes to the CROP paper, and its Section 6.

Its worked values are in tests/allocation/test_values.py, and Algorithm 1 in tests/bandits/.
"""

from fractions import Fraction

import pytest

import hdsolve
from hdsolve import family
from hdsolve.bandits.allocation.programs import Programs


def cheating_code(arms, **options):
    return hdsolve.allocations(family("cheating-code", arms=arms), workers=1, **options)


@pytest.mark.parametrize(("arms", "paper", "other_best"), [(2, 2, 1), (4, 6, 2), (5, 8, 3), (8, 11, 3)])
def test_k_psi_is_logarithmic_only_without_the_rivals_that_share_the_best_arm(arms, paper, other_best):
    assert cheating_code(arms).k_psi == paper
    assert cheating_code(arms, psi="other-best").k_psi == other_best


def test_psi_of_the_smallest_cheating_code_is_not_gamma():
    printed, mended = (cheating_code(2, psi=rule)["h(1,0)"] for rule in ("paper", "other-best"))
    assert printed.gamma == mended.psi == (0, 0, 8)
    assert printed.psi == (0, 2048, 8)
    assert "h(2,1)" in printed.psi_binding


@pytest.mark.parametrize("spec", ["cheating-code:4", "appendix-b2", "random-bandit:12,3"])
def test_other_best_still_covers_every_optimistic_set(spec):
    """CROP's optimist has another best arm than its pessimist, and a maximum at least as large."""
    table = family(spec)
    programs, rows = Programs(table, psi="other-best"), [table.row(at) for at in range(table.shape[0])]
    for at, f in enumerate(rows):
        for g in rows:
            if max(g) >= max(f) and g.index(max(g)) != f.index(max(f)):
                terms = zip(programs.psi(at).vector, f, g, strict=True)
                assert sum(pulls * (a - b) ** 2 / 2 for pulls, a, b in terms) >= 1


@pytest.mark.parametrize("bits", [1, 2, 3])
def test_proposition_1_holds_for_a_power_of_two(bits):
    result = cheating_code(2**bits)
    for best in range(1, 2**bits + 1):
        assert result[f"h({best},0)"].gamma == (0,) * 2**bits + (8,) * bits


@pytest.mark.parametrize(("arms", "code"), [(3, (8, 0)), (5, (8, 0, 0))])
def test_proposition_1_fails_otherwise(arms, code):
    row = cheating_code(arms)[f"h({arms},0)"]
    assert (row.c, row.gamma) == (4, (0,) * arms + code)


def test_appendix_d_needs_r_times_lambda_below_1():
    eps, signal, r = Fraction(1, 100), Fraction(1, 2), 2
    rows = [[1, 1 + eps, 0, 0], [1, 1 - eps, signal, 0], [1, 1 - eps, signal, r * signal]]
    assert "tied best arms (f3)" in hdsolve.allocations(rows).reason
    with pytest.raises(hdsolve.InputError, match="below 1"):
        family("appendix-d", eps=eps, signal=signal, r=r)


def test_section_6_ucb_beats_the_oracle_at_short_horizons_only():
    def regrets(horizon):
        table, names = family("cheating-code:32"), ["ucb", "oracle"]
        result = hdsolve.simulate(table, names, truth="h(1,0)", horizon=horizon, runs=10, workers=1)
        return [result[name].regret for name in names]

    ucb, oracle = regrets(1000)
    assert 2 * ucb < oracle
    ucb, oracle = regrets(50_000)
    assert 2 * oracle < ucb
