"""The checker accepts an allocation only if it is the lexicographically smallest optimum."""

import random
from fractions import Fraction
from itertools import combinations

import pytest

import hdsolve
from hdsolve.certificates import checker
from tests.support.folders import FIXTURES
from tests.support.mutation import accepted_claims, mutate, read_steps
from tests.support.vertices import Literal, dot, seeded_class, seeded_tied_class, solve_system

WRONG = {
    "not-lexicographic": "lexicographically smaller",
    "not-cheapest": "an edge lowers the cost",
    "wrong-value": "the value is not the cost",
    "rival-left-out": "rival 2 is not covered",
    "slack-rival-in-basis": "row 2 is in the basis but is no rival that binds",
    "no-rival-in-basis": "row 1 is in the basis but is no rival that binds",
    "arm-outside-basis": "arm 0 is above its floor but not in the basis",
    "singular-basis": "singular",
    "phi-without-gamma": "rests on gamma of row 1",
    "psi-without-phi": "rests on phi of row 0",
    "wrong-k-psi": "K_psi is 1",
    "k-psi-without-psi": "rests on psi of row 1",
    "below-floor": "arm 1 is below its floor",
    "tied-best-arms": "one best arm in every row",
}
MALFORMED = {
    "basis-not-square": "one distinct arm for each rival",
    "negative-entry": "not a rational from 0",
    "stated-twice": "stated twice",
    "missing-basis": "expected the step 'basis'",
    "zero-variance": "bad sigma2",
}


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("rejected/allocations-*.cert")), ids=lambda p: p.stem)
def test_each_fault_is_rejected_for_its_own_reason(path):
    fault = path.stem.removeprefix("allocations-")
    kind = checker.WrongProofError if fault in WRONG else checker.MalformedError
    with pytest.raises(kind, match=(WRONG | MALFORMED)[fault]):
        checker.check(path)


def test_version_1_opens():
    (claim,) = checker.check(FIXTURES / "formats" / "allocations-v1.cert")[1]
    assert "c('f2') = 592/25" in claim["statement"]
    assert claim["k_psi"] == 2


def test_some_share_finds_a_fault():
    outcomes = []
    for share in range(3):
        try:
            outcomes.append(bool(checker.check(FIXTURES / "rejected/allocations-below-floor.cert", share, 3)))
        except checker.WrongProofError:
            outcomes.append(False)
    assert sorted(outcomes) == [False, True, True]


def test_no_mutation_proves_a_falsehood(tmp_path):
    rng, path, rejected = random.Random(0), tmp_path / "a.cert", 0
    for seed in range(20):
        cells = seeded_class(seed) if seed % 3 else seeded_tied_class(seed)
        hdsolve.allocations(cells, ties="first", workers=1, certificate=path)
        steps = read_steps(path)
        for _ in range(50):
            claims = accepted_claims(path, mutate(steps, rng))
            rejected += not claims
            for claim in claims:
                literal = Literal(cells, Fraction(claim["sigma2"]), claim["psi"], claim.get("ties"))
                for optimum in claim["optima"]:
                    stated = Fraction(optimum["value"]), tuple(map(Fraction, optimum["vector"]))
                    assert stated == getattr(literal, optimum["program"])(literal.rows[optimum["row"]])
                if claim["k_psi"] is not None:
                    vectors = [literal.psi(f)[1] for f in literal.rows]
                    assert claim["k_psi"] == sum(map(any, zip(*vectors, strict=True)))
    assert rejected > 700


def bases(literal, f):
    """Each basis of γ(f), with its vertex."""
    rivals = [literal.rows.index(g) for g in literal.competing(f)]
    for size in range(len(f)):
        for tight in combinations(rivals, size):
            for raised in combinations(range(len(f)), size):
                rows = [[*(literal.information(f, literal.rows[g])[a] for a in raised), 1] for g in tight]
                if (pulls := solve_system(rows)) is not None:
                    yield (
                        tight,
                        raised,
                        tuple(dict(zip(raised, pulls, strict=True)).get(a, 0) for a in range(len(f))),
                    )


def test_of_all_vertices_only_the_lexicographic_optimum_is_accepted(tmp_path):
    """Random damage hardly ever makes another vertex, so this tries them all."""
    rng, path, tied_optima = random.Random(0), tmp_path / "a.cert", 0
    for _ in range(15):
        rivals = {(1, *rng.sample([2, rng.choice([-2, 2]), rng.choice([0, 1]), 0], 4)) for _ in range(4)}
        literal = Literal([(1, 0, 0, 0, 0), *sorted(rivals)])
        hdsolve.allocations(literal.rows, workers=1, certificate=path)
        head, f, accepted = read_steps(path)[:8], literal.rows[0], set()
        best = literal.gamma(f)
        for tight, raised, x in bases(literal, f):
            value = dot([1 - mean for mean in f], x)
            optimum = {"program": "gamma", "row": 0, "value": str(value), "vector": list(map(str, x))}
            fields = {"sigma2": "1", "psi": "paper", "k_psi": None, "optima": [optimum]}
            body = [["claim", "allocations", fields], ["basis", tight, raised], ["qed"], ["end"]]
            if accepted_claims(path, head + body):
                accepted.add((value, x))
            tied_optima += value == best[0] and x != best[1]
        assert accepted == {best}
    assert tied_optima > 10
