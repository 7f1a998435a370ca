"""Under Bernoulli and Poisson noise, c and T* are narrow intervals around the true values, with proofs."""

import random
from fractions import Fraction
from functools import cache

import mpmath
import pytest

import hdsolve
from hdsolve.certificates import checker
from tests.support.folders import FIXTURES
from tests.support.mutation import accepted_claims, mutate, read_steps, write_steps
from tests.support.vertices import best_arm, best_vertex

CLICKS = [["0.02", "0.01"], ["0.02", "0.03"]]
# What the 50-digit solution may be off by.
SLACK = Fraction(1, 10**45)


@cache
def kl(noise, p, q):
    """To 60 digits at least, or None if it is infinite."""
    with mpmath.workdps(150):
        p, q = (mpmath.mpf(mean.numerator) / mean.denominator for mean in (p, q))
        pairs = [(p, q), (1 - p, 1 - q)] if noise == "bernoulli" else [(p, q)]
        if any(ours and not theirs for ours, theirs in pairs):
            return None
        total = sum(ours * mpmath.log(ours / theirs) for ours, theirs in pairs if ours)
        return Fraction(mpmath.nstr(total if noise == "bernoulli" else total - p + q, 60))


def true_value(noise, rows, f, program):
    best = [arm for arm, mean in enumerate(f) if mean == max(f)]
    rivals = [g for g in rows if max(g) > max(f) and all(g[arm] == f[arm] for arm in best)]
    costs = [max(f) - mean for mean in f]
    if program == "t_star":
        rivals = [g for g in rows if g[best_arm(f)] < max(g)]
        costs = [1] * len(f)
    lines = [[kl(noise, p, q) for p, q in zip(f, g, strict=True)] for g in rivals]
    lines = [line for line in lines if None not in line]
    return best_vertex(costs, lines, [1] * len(lines))[0]


def holds(lower, value, upper):
    return lower * (1 - SLACK) <= value <= upper * (1 + SLACK)


def seeded_means(seed):
    """Means of 0 and 1 are common, and some differ by 10⁻¹²."""
    rng = random.Random(seed)
    noise = "bernoulli" if seed % 2 else "poisson"
    near = Fraction(1, 2) + Fraction(1, 10**12)
    means = [0, Fraction(1, 2), Fraction(1, 2), Fraction(rng.randint(1, 99), 100), Fraction(2, 3), near, 1]
    if noise == "poisson":
        means.append(rng.choice([3, 10**6]))
    arms = rng.randint(2, 3)
    rows = [tuple(Fraction(rng.choice(means)) for _ in range(arms)) for _ in range(rng.randint(2, 4))]
    rows += [(Fraction(1, 2), *row[1:]) for row in rows[:2]]
    rows.append((Fraction(1, 2), *(Fraction(rng.randint(0, 4), 10) for _ in range(arms - 1))))
    return noise, list(dict.fromkeys(rows))


@pytest.mark.thorough
def test_the_intervals_hold_a_solution_to_fifty_digits(tmp_path):
    positive = 0
    for seed in range(200):
        noise, rows = seeded_means(seed)
        options = {"ties": "first" if seed % 3 else None, "engine": "simplex" if seed % 25 else "sympy"}
        result = hdsolve.allocations(rows, noise=noise, workers=1, certificate=tmp_path / "c", **options)
        claim = hdsolve.verify(tmp_path / "c", table=rows, workers=1)[0]
        proved = {(each["program"], each["row"]): (each["value"], each["upper"]) for each in claim["optima"]}
        for row, (f, found) in enumerate(zip(rows, result, strict=True)):
            ends = {"gamma": (found.c, found.c_upper)}
            if f.count(max(f)) == 1:
                ends["t_star"] = (found.t_star, found.t_star_upper)
            for program, (lower, upper) in ends.items():
                assert holds(lower, true_value(noise, rows, f, program), upper), (seed, row, program)
                assert upper - lower <= lower / 10**12
                assert proved[program, row] == (str(lower), str(upper))
            positive += found.c > 0
    assert positive > 200


def test_known_values():
    clicks = hdsolve.allocations(CLICKS, noise="bernoulli")[0]
    assert Fraction("1.08475634955") < clicks.c < clicks.c_upper < Fraction("1.08475634956")
    assert (clicks.p1, clicks.psi) == (Fraction(25, 2), (0, 1250))
    counts = hdsolve.allocations([[2, 1], [2, 3]], noise="poisson")[0]
    assert Fraction("1.1094005248") < counts.c < counts.c_upper < Fraction("1.1094005249")
    assert [row.t_star for row in hdsolve.allocations(hdsolve.family("staircase-plus"))][:2] == [32, 64]


def test_every_view_says_that_c_is_rounded():
    result = hdsolve.allocations(CLICKS, noise="bernoulli")
    assert "c = 1.084756349555 to 1.084756349556; for large n" in str(result[0])
    assert "≈1.08476" in str(result)
    assert r"\approx 1.08476" in result.to_latex()
    assert "≈ 1.085" in result._repr_html_()


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        ([[1, 0], [0, 2]], {"noise": "bernoulli"}, "row 'f2', column 'x2' holds 2, and Bernoulli"),
        ([[1, -1]], {"noise": "poisson"}, "row 'f1', column 'x2' holds -1, and Poisson"),
        ([[1, 0]], {"noise": "bernoulli", "sigma2": 1}, "fix it at 1/4"),
        ([[1, 0]], {"noise": "cauchy"}, "choose one of"),
    ],
)
def test_bad_noise_is_refused(cells, options, message):
    with pytest.raises(hdsolve.InputError, match=message):
        hdsolve.allocations(cells, **options)


def test_the_checkers_logarithms_keep_to_their_error():
    rng = random.Random(0)
    for number in [1, 2, 3, 2**40 - 1, 2**40, *(rng.randrange(1, 10**60) for _ in range(50))]:
        bits = rng.choice([72, 100, 500])
        with mpmath.workdps(300):
            error = mpmath.log(number) * 2**bits - checker.scaled_logarithm(number, bits)
        assert abs(error) < checker.LOGARITHM_ERROR


@pytest.mark.thorough
def test_no_mutation_proves_a_falsehood(tmp_path):
    rng = random.Random(0)
    rejected = 0
    for seed in range(16):
        noise, rows = seeded_means(seed)
        hdsolve.allocations(rows, noise=noise, workers=1, certificate=tmp_path / "c")
        steps = read_steps(tmp_path / "c")
        steps = [*steps[: steps.index(["qed"]) + 1], ["end"]]
        for _ in range(50):
            claims = accepted_claims(tmp_path / "c", mutate(steps, rng))
            rejected += not claims
            for optimum in [optimum for claim in claims for optimum in claim["optima"]]:
                value = true_value(noise, rows, rows[optimum["row"]], optimum["program"])
                assert holds(Fraction(optimum["value"]), value, Fraction(optimum["upper"]))
    assert rejected > 500


def test_the_stored_certificate_opens():
    assert checker.check(FIXTURES / "formats" / "kl-v2.cert")[1][0]["noise"] == "bernoulli"


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("vector-too-small", "rival 1 is not covered"),
        ("upper-too-low", "costs more than the upper end"),
        ("lower-too-high", "do not reach the lower end"),
        ("price-too-high", "arm 1 earns more than it costs"),
        ("price-on-no-rival", "no rival"),
        ("price-on-infinite-kl", "whose KL is infinite"),
        ("other-noise", "rival 1 is not covered"),
        ("mean-out-of-range", "outside the range"),
    ],
)
def test_each_fault_is_rejected_for_its_own_reason(fault, reason):
    with pytest.raises(checker.CertificateError, match=reason):
        checker.check(FIXTURES / "rejected" / f"kl-{fault}.cert")


def test_version_1_has_no_such_claim(tmp_path):
    steps = [step for step in read_steps(FIXTURES / "formats" / "kl-v2.cert") if step[0] != "setting"]
    steps[0][1] = 1
    del steps[1][1]["sets"]
    with pytest.raises(checker.MalformedError, match="needs format version 2"):
        checker.check(write_steps(tmp_path / "c", steps))
