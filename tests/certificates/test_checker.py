"""The checker accepts what is proved and nothing else, and it stands alone."""

import ast
import gzip
import io
import math
import random
import shutil
import subprocess
import sys
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import pytest

import hdsolve
from hdsolve.certificates import checker
from tests.support.folders import FIXTURES
from tests.support.runs import stated_table

FAULTS = {
    "empty-proof": (1, "the search leaves a case open"),
    "no-claims": (2, "the certificate claims nothing"),
    "missing-case": (1, "a block of the query is not refuted"),
    "skipped-block": (1, "the multipliers do not refute a block"),
    "leaked-assumption": (1, "a multiplier names a query that is not assumed"),
    "leaked-ban": (1, "a block of the query is not refuted"),
    "negative-multiplier": (2, "-5 is not a whole number 0 or more"),
    "zero-scale": (1, "the scale is 0"),
    "zero-divisor": (2, "'2/0' is not a rational such as \"5/2\""),
    "state-from-earlier-claim": (1, "a block of the query is not refuted"),
    "truncated": (2, "the file is cut short, or has an empty line"),
    "weak-multipliers": (1, "the multipliers do not refute the node"),
    "weak-witness": (1, "the witness does not reach the lower bound"),
    "witness-repeats-row": (2, "a set of rows repeats a row"),
    "weighted-witness-for-hd": (2, "2 is not a whole number from 0 to 1"),
    "plan-too-deep": (1, "the plan is deeper than the upper bound"),
    "k-left-over": (1, "the search leaves a case open"),
    "k-split-outside": (1, "the range of k is not split inside it"),
    "row-case-left-over": (1, "the search leaves a case open"),
    "row-forced-in-hd-star": (1, "the row is not free"),
    "false-symmetry": (1, "a symmetry does not carry the blocks of query 3 to blocks"),
    "unknown-factor": (2, "0 is not a whole number from 0 to -1"),
    "orbit-of-unrefuted-block": (1, "the orbit starts from a block that is not refuted"),
    "orbit-moves-assumption": (1, "a symmetry moves an assumed block"),
    "orbit-under-forced-row": (1, "an orbit is taken while a row is forced in"),
    "witness-ignores-costs": (1, "the witness does not reach the lower bound"),
    "witness-ignores-guess-cost": (1, "the witness does not reach the lower bound"),
    "witness-ignores-given": (2, "2 is not a whole number from 0 to 1"),
    "plan-too-dear": (1, "the plan costs more than the upper bound"),
    "plan-skips-uncertain-response": (1, "the plan ends before every row is finished"),
    "bound-ignores-costs": (1, "the multipliers do not refute the node"),
    "bound-ignores-guess-cost": (1, "the multipliers do not refute the node"),
    "bound-ignores-uncertain-cell": (1, "the multipliers do not refute the node"),
    "drop-ignores-costs": (1, "the multipliers do not refute a block"),
    "star-under-costs": (2, "HD* needs equal costs"),
    "symmetry-changes-cost": (1, "a symmetry changes a cost"),
    "symmetry-of-uncertain-cells": (2, "this step needs a table whose cells are all certain"),
    "true-as-integer": (2, "True is not a whole number 0 or more"),
    "nan": (2, "NaN is not an integer"),
    "underscore-in-number": (2, "'1_0' is not a rational such as \"5/2\""),
    "duplicate-key": (2, "an object repeats a key"),
    "text-after-end": (2, "the file goes on after its end marker"),
}


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("rejected/hd-*.cert")), ids=lambda path: path.stem)
def test_each_fault_is_rejected_for_its_own_reason(path, cli):
    code, reason = FAULTS[path.stem.removeprefix("hd-")]
    run = cli("verify", path, "--json")
    assert (run.code, run.json["valid"], run.json["reason"].split(": ", 1)[1]) == (code, False, reason)


def test_a_bound_must_refute_every_k_and_not_only_the_ends():
    """Against the inequality written out for each k."""
    rows, middles = 24, 0
    for seed in range(3000):
        rng = random.Random(seed)
        game = SimpleNamespace(rows=rows, all_rows=2**rows - 1, unit_cost=True)
        bound = Fraction(rng.randint(4, 12), rng.randint(2, 4))
        proof = checker.RefutationState(game, checker.StepReader(io.BytesIO(), 0, 1, 0), bound, False)
        proof.least_k = rng.randint(1, 3)
        proof.forced_in = rng.getrandbits(2)
        proof.assumed = {
            x: rng.getrandbits(rows) & rng.getrandbits(rows) & rng.getrandbits(rows) for x in range(3)
        }
        scale, upto, weights = 6, proof.least_k + rng.randint(0, 6), [rng.randint(2, 6) for _ in range(3)]
        loads = [sum(w for x, w in enumerate(weights) if not proof.assumed[x] >> f & 1) for f in range(rows)]
        rest = sum(scale - v if proof.forced_in >> f & 1 else max(0, scale - v) for f, v in enumerate(loads))
        sizes = {k: int(bound * k) + 1 for k in range(proof.least_k, upto + 1)}
        refuted = [size > rows or k * sum(weights) + rest < scale * size for k, size in sizes.items()]
        middles += refuted[0] and refuted[-1] and not all(refuted)
        try:
            checker.hd_bound(proof, ["bound", upto, scale, [n for pair in enumerate(weights) for n in pair]])
        except checker.WrongProofError:
            assert not all(refuted), seed
        else:
            assert all(refuted), seed
    assert middles


def test_under_costs_a_bound_must_refute_every_size():
    """Against the inequality written out for each size. The checker skips most of them."""
    rows, middles = 24, 0
    for seed in range(3000):
        rng = random.Random(seed)
        costs = [rng.randint(1, 4) for _ in range(3)]
        game = SimpleNamespace(
            rows=rows, all_rows=2**rows - 1, unit_cost=False, costs=costs, goal=checker.MAX
        )
        bound = Fraction(rng.randint(12, 30), rng.randint(2, 4))
        proof = checker.RefutationState(game, checker.StepReader(io.BytesIO(), 0, 1, 0), bound, False)
        proof.least_k = rng.randint(1, 12)
        proof.assumed = {
            x: rng.getrandbits(rows) & rng.getrandbits(rows) & rng.getrandbits(rows) for x in range(3)
        }
        scale, upto = rng.choice([0, 6, 6, 6]), proof.least_k + rng.randint(0, 12)
        weights = [rng.randint(2, 6) for _ in range(3)]
        loads = [sum(w for x, w in enumerate(weights) if not proof.assumed[x] >> f & 1) for f in range(rows)]
        rest = sum(max(0, scale - load) for load in loads)
        refuted = []
        for k in range(proof.least_k, upto + 1):
            room = sum(w * (math.ceil(k * c / bound) - 1) for w, c in zip(weights, costs, strict=True))
            refuted.append(k * max(costs) <= bound or room + rest < scale * k)
        middles += refuted[0] and refuted[-1] and not all(refuted)
        try:
            checker.hd_bound(proof, ["bound", upto, scale, [n for pair in enumerate(weights) for n in pair]])
        except checker.WrongProofError:
            assert not all(refuted), seed
        else:
            assert all(refuted), seed
    assert middles


def test_every_cut_of_a_file_is_malformed(tmp_path):
    whole = (FIXTURES / "formats" / "hd-v1.cert").read_bytes()
    for data in (whole.rstrip(), gzip.compress(whole)):
        for size in (*range(0, len(data), 37), len(data) - 1):
            (tmp_path / "c").write_bytes(data[:size])
            with pytest.raises(checker.MalformedError):
                checker.check(tmp_path / "c")


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("formats/*.cert")), ids=lambda path: path.stem)
def test_the_checker_runs_alone_on_every_stored_format(path, tmp_path):
    alone = shutil.copy(checker.__file__, tmp_path)
    done = subprocess.run([sys.executable, "-I", "-S", "-O", alone, path], capture_output=True, text=True)
    assert (done.returncode, done.stdout[:5]) == (0, "Valid")


def test_the_checker_has_no_floats_asserts_or_foreign_imports():
    nodes = list(ast.walk(ast.parse(Path(checker.__file__).read_text(encoding="utf-8"))))
    imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    imported |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    assert {name.split(".")[0] for name in imported} <= sys.stdlib_module_names
    assert not [node for node in nodes if isinstance(node, ast.Assert)]
    assert not [node for node in nodes if isinstance(getattr(node, "value", None), float)]


@pytest.mark.parametrize("seed", range(40))
def test_the_fused_removal_agrees_with_the_blocks(seed, tmp_path):
    """`removal` weighs blocks without building them, so it could drift from the one split."""
    rng = random.Random(seed)
    cells = sorted({tuple(rng.randrange(5) for _ in range(3)) for _ in range(8)})
    table = stated_table(hdsolve.Table(cells), tmp_path)
    half = Fraction(1, 2)
    for setting in (["max"], ["guess"], ["max", 2 * half, "lower"], ["max", half, "upper"]):
        game = checker.StatedGame(table, *setting)
        rows = rng.sample(range(game.rows), rng.randint(1, game.rows))
        weights = {row: rng.randint(1, 4) for row in rows}
        removed = []
        for query in range(game.queries):
            outside = [[row for row in rows if not block >> row & 1] for block in game.blocks(query)]
            removed.append(min(sum(map(weights.get, part)) for part in outside))
        assert game.removal(rows, list(weights.values())) == max(removed)


@pytest.mark.parametrize(
    ("rules", "page"),
    [
        (checker.HD_RULES, "haystack"),
        (checker.DEPTH_RULES, "depth"),
        (checker.RANDOMIZED_RULES, "trees"),
        (checker.CHANCE_MIX_RULES, "uncertain"),
    ],
)
def test_each_step_has_a_function_of_its_name_and_a_place_in_the_docs(rules, page):
    """An auditor goes from a step in the docs to its code by name."""
    text = (Path(__file__).parents[2] / "docs" / "certificates" / f"{page}.md").read_text(encoding="utf-8")
    for name, rule in rules.items():
        assert rule.__name__.endswith(f"_{name}")
        assert f'["{name}"' in text or f"`{name}`" in text
