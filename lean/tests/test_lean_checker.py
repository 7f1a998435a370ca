"""The Lean checker beside the Python one. `scripts/test-lean` builds it and runs these tests.

The theorem says that it accepts nothing false. These tests cover the rest: that it accepts what the solver writes,
that it reads the table as the format says, and that its program exits and prints as the docs say.
"""

import gzip
import random
import re
import subprocess
from fractions import Fraction
from pathlib import Path

import pytest

import hdsolve
from hdsolve.certificates import checker
from hdsolve.model.problem import Problem
from tests.support.haystack import SHORT_TURNS, hd_of, solved
from tests.support.mutation import accepted_claims, mutate, read_steps, write_steps
from tests.support.tables import distinct, seeded_cells, symmetric_cells

ROOT = Path(__file__).parents[2]
PROGRAM = ROOT / "lean/.lake/build/bin/check-hd"
FIXTURES = ROOT / "tests/fixtures"
CATALOGUE = ROOT / "instances/catalogue"
ACCEPTED, REJECTED, UNREADABLE, DECLINED = range(4)

SEARCH_STEPS = {"assume", "upto", "with", "cases", "bound", "drop", "symmetry", "product", "orbit"}
# For each rejected fixture that lies outside the specification, what the checker must name.
DECLINED_FAULTS = {
    "bound-ignores-costs": "costs",
    "bound-ignores-guess-cost": "costs",
    "bound-ignores-uncertain-cell": "uncertain cells",
    "drop-ignores-costs": "costs",
    "plan-skips-uncertain-response": "uncertain cells",
    "plan-too-dear": "costs",
    "row-forced-in-hd-star": "fractional weights",
    "star-under-costs": "fractional weights, costs",
    "symmetry-changes-cost": "costs",
    "symmetry-of-uncertain-cells": "uncertain cells",
    "witness-ignores-costs": "costs",
    "witness-ignores-given": "given answers",
    "witness-ignores-guess-cost": "costs",
    "zero-scale": "fractional weights",
}


def lean(*arguments):
    """The exit code, and the lines that name a claim."""
    done = subprocess.run([PROGRAM, *arguments], capture_output=True, text=True, timeout=300)
    return done.returncode, [line.strip() for line in done.stdout.splitlines()[1:]]


def proved(lower, upper, goal):
    bounds = f"HD = {lower}" if lower == upper else f"{lower} <= HD <= {upper}"
    return f"Proved: {bounds} under the goal {goal}"


def verdict_of(claims):
    """What the Lean checker must answer, if the Python checker accepts these claims of HD, or none."""
    lines = [proved(Fraction(claim["lower"]), Fraction(claim["upper"]), claim["goal"]) for claim in claims]
    return ACCEPTED if claims else REJECTED, lines


def python_verdict(path):
    try:
        return verdict_of(checker.check(path)[1])
    except checker.CertificateError:
        return verdict_of([])


def by_name(path):
    return f"{path.parent.name}/{path.stem}"


@pytest.fixture(scope="module")
def proofs(tmp_path_factory):
    """The steps of small certificates, with plans and with every step of a search."""
    path = tmp_path_factory.mktemp("proofs") / "hd.cert"
    stored = [
        FIXTURES / "formats/hd-v1.cert",
        *ROOT.glob("lean/tests/fixtures/*"),
        *CATALOGUE.glob("*/hd.cert"),
    ]
    found = [read_steps(source) for source in sorted(stored)]
    for spec in "mastermind:2,4", "mastermind:3,3", "mastermind:2,5", "random:14,6", "symptoms:14,7":
        for goal in "max", "guess":
            solved(Problem(hdsolve.family(spec), goal), SHORT_TURNS, certificate=path)
            found.append(read_steps(path))
    found = [steps for steps in found if len(steps) < 150]
    assert all(lean(write_steps(path, steps))[0] == ACCEPTED for steps in found)
    assert {step[0] for steps in found for step in steps} >= SEARCH_STEPS | {"plan"}
    return found


def test_the_source_has_no_way_round_the_kernel():
    """The build checks the axioms. These words could also make the program differ from the function in the theorem."""
    words = r"\b(sorry|axiom|native\w*|implemented_by|extern|export|csimp|unsafe|partial|opaque|set_option)\b"
    sources = [*ROOT.glob("lean/*.lean"), *ROOT.glob("lean/Haystack/**/*.lean")]
    assert sources
    for source in sources:
        code = re.sub(r"(?s)/-.*?-/", "", source.read_text(encoding="utf-8"))
        assert not re.findall(words, code), source


def test_the_docs_quote_the_theorem_as_it_stands():
    page = (ROOT / "docs/certificates/lean.md").read_text(encoding="utf-8")
    (quoted,) = re.findall(r"(?s)```lean\n(.*?)\n```", page)
    assert f"{quoted} := by" in (ROOT / "lean/Haystack/Check.lean").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "path", [*sorted(CATALOGUE.glob("*/*.cert")), *sorted(FIXTURES.glob("formats/*.cert"))], ids=by_name
)
def test_each_stored_certificate_is_accepted_or_declined_by_name(path):
    steps = read_steps(path)
    claims = [step[1:] for step in steps if step[0] == "claim"]
    if claims[0][0] != "hd":
        assert lean(path) == (DECLINED, [f"Declined: {kind}" for kind, _ in claims])
    elif path.name == "hd-v2.cert":
        assert lean(path) == (DECLINED, ["Declined: hd with costs, given answers, uncertain cells"])
    elif claims[0][1]["fractional"]:
        assert lean(path) == (DECLINED, ["Declined: hd with fractional weights"])
    elif claims[0][1]["eps"] != "0":
        assert lean(path) == (DECLINED, ["Declined: hd with eps"])
    else:
        assert lean(path) == verdict_of([fields for _, fields in claims])


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("rejected/*.cert")), ids=by_name)
def test_no_rejected_fixture_is_accepted(path):
    fault = path.stem.removeprefix("hd-")
    if fault == path.stem:
        assert lean(path)[0] in (REJECTED, DECLINED)
    elif fault in DECLINED_FAULTS:
        assert lean(path) == (DECLINED, [f"Declined: hd with {DECLINED_FAULTS[fault]}"])
    else:
        assert lean(path) == (REJECTED, [])


@pytest.mark.parametrize("goal", ["max", "guess"])
@pytest.mark.parametrize("cells_of", [seeded_cells, symmetric_cells])
def test_fresh_certificates_prove_the_value_of_brute_force(cells_of, goal, tmp_path):
    path = tmp_path / "hd.cert"
    for seed in range(60):
        cells = distinct(cells_of(seed))
        value = hd_of(cells, goal)
        solved(Problem(hdsolve.Table(cells), goal), SHORT_TURNS if seed % 2 else None, certificate=path)
        assert lean(path) == (ACCEPTED, [proved(value, value, goal)]), seed


def test_mastermind_is_accepted_from_a_gzipped_file(tmp_path):
    path = tmp_path / "hd.cert.gz"
    hdsolve.haystack_dimension(hdsolve.family("mastermind:4,6"), workers=1, certificate=path)
    assert lean(path) == (ACCEPTED, [proved(2, 2, "max")])


def test_the_checkers_agree_on_mutants(proofs, tmp_path):
    path = tmp_path / "mutant.cert"
    codes = []
    for seed in range(2000):
        rng = random.Random(seed)
        mutant = mutate(rng.choice(proofs), rng)
        claims = accepted_claims(path, mutant)
        code, lines = lean(path)
        if code != DECLINED:
            assert (code, lines) == verdict_of(claims), seed
        codes.append(code)
    assert codes.count(ACCEPTED) > 20
    assert codes.count(DECLINED) < 50


def test_the_checkers_agree_on_damaged_bytes(proofs, tmp_path):
    """Mutants leave the table and the syntax whole, and those are what the theorem takes on trust."""
    path = tmp_path / "damaged.cert"
    codes = []
    for seed in range(1000):
        rng = random.Random(seed)
        data = bytearray(write_steps(path, rng.choice(proofs)).read_bytes())
        place = rng.randrange(data.index(b'["witness"'))
        data[place : place + rng.randint(0, 1)] = rng.choices(
            b'000111229aF/-.e,"\\[]{} \n\xff', k=rng.randint(0, 1)
        )
        path.unlink()
        path.write_bytes(data)
        code, lines = lean(path)
        if code != DECLINED:
            assert (code, lines) == python_verdict(path), seed
        codes.append(code)
    assert codes.count(ACCEPTED) > 20
    assert codes.count(DECLINED) < 50


def two_rows(numbers, texts, columns, goal, bound, plan):
    """A certificate of version 1 that HD = `bound`, for a table of two rows."""
    queries = [f"x{x}" for x in range(len(columns))]
    fields = {"goal": goal, "eps": "0", "side": "lower", "fractional": False, "lower": bound, "upper": bound}
    return [
        ["hdsolve-certificate", 1],
        [
            "table",
            {"rows": ["f", "g"], "queries": queries, "numbers": numbers, "texts": texts, "labels": None},
        ],
        *(["column", column] for column in columns),
        ["claim", "hd", fields],
        ["witness", [0, 1], [1, 1]],
        ["plan", plan],
        ["qed"],
        ["end"],
    ]


@pytest.mark.parametrize(("values", "digits"), [(256, 2), (257, 4), (2**16, 4), (2**16 + 1, 8)])
def test_wide_cells_are_big_endian(values, digits, tmp_path):
    """Read the other way, the second row's maximum would move, or a cell would name no value."""
    numbers = [f"{value - 100}/3" for value in range(values)]
    columns = [f"{values - 1:0{digits}x}{1:0{digits}x}", f"{0:0{digits}x}{values - 1:0{digits}x}"]
    path = write_steps(tmp_path / "hd.cert", two_rows(numbers, [], columns, "max", "2", [0, 1]))
    assert lean(path) == python_verdict(path) == (ACCEPTED, [proved(2, 2, "max")])


@pytest.mark.parametrize(
    ("first", "second", "code"),
    [
        (r"é", r"\u00e9", REJECTED),
        (r"😀", r"\ud83d\ude00", REJECTED),
        (r"\n\"\\\/", r"\u000A\u0022\u005c/", REJECTED),
        (r"é", r"\u00e8", ACCEPTED),
        (r"\ud83d", r"\ud83d\ude00", ACCEPTED),
        (r"\\n", r"\n", ACCEPTED),
    ],
)
def test_texts_are_equal_however_they_are_spelled(first, second, code, tmp_path):
    path = write_steps(
        tmp_path / "hd.cert", two_rows([], ["FIRST", "SECOND"], ["0001"], "guess", "2", [1, 2])
    )
    path.write_text(path.read_text().replace("FIRST", first).replace("SECOND", second), encoding="utf-8")
    assert lean(path)[0] == python_verdict(path)[0] == code


def test_the_claims_of_hd_are_checked_among_others(tmp_path):
    folder = CATALOGUE / "needles-4"
    steps = read_steps(folder / "depth.cert")[:-1]
    for name in "hd", "hd-star":
        more = read_steps(folder / f"{name}.cert")
        steps += more[[step[0] for step in more].index("claim") : -1]
    path = write_steps(tmp_path / "all.cert", [*steps, ["end"]])
    assert lean(path) == (
        DECLINED,
        [proved(4, 4, "max"), "Declined: depth", "Declined: hd with fractional weights"],
    )
    next(step for step in steps if step[:2] == ["claim", "hd"])[2].update(lower="3", upper="3")
    assert lean(write_steps(path, [*steps, ["end"]])) == (REJECTED, [])


@pytest.mark.parametrize("name", ["hd-v1", "depth-certificate-v2"])
def test_every_cut_of_a_file_is_rejected(name, tmp_path):
    whole = (FIXTURES / f"formats/{name}.cert").read_bytes()
    for data in whole.rstrip(), gzip.compress(whole):
        for size in *range(0, len(data), 13), len(data) - 1:
            path = tmp_path / str(size)
            path.write_bytes(data[:size])
            assert lean(path) == (REJECTED, []), size


def test_a_file_that_cannot_be_read_has_its_own_exit_code(tmp_path):
    assert lean() == lean(tmp_path / "missing") == lean(tmp_path) == (UNREADABLE, [])
