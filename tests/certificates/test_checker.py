"""The checker accepts what is proved and nothing else, and it stands alone."""

import ast
import gzip
import io
import random
import shutil
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

import hdsolve
from hdsolve.api import verify
from hdsolve.certificates import checker
from tests.support.folders import FIXTURES
from tests.support.mutation import read_steps, write_steps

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
        game = checker.Game.__new__(checker.Game)
        game.rows, game.everyone = rows, 2**rows - 1
        bound = Fraction(rng.randint(4, 12), rng.randint(2, 4))
        proof = checker.Refutation(game, bound, False, checker.Steps(io.BytesIO(), 0, 1, 0))
        proof.low, proof.inside = rng.randint(1, 3), rng.getrandbits(2)
        proof.assumed = {
            x: rng.getrandbits(rows) & rng.getrandbits(rows) & rng.getrandbits(rows) for x in range(3)
        }
        scale, upto, weights = 6, proof.low + rng.randint(0, 6), [rng.randint(2, 6) for _ in range(3)]
        loads = [sum(w for x, w in enumerate(weights) if not proof.assumed[x] >> f & 1) for f in range(rows)]
        rest = sum(scale - v if proof.inside >> f & 1 else max(0, scale - v) for f, v in enumerate(loads))
        sizes = {k: int(bound * k) + 1 for k in range(proof.low, upto + 1)}
        refuted = [size > rows or k * sum(weights) + rest < scale * size for k, size in sizes.items()]
        middles += refuted[0] and refuted[-1] and not all(refuted)
        try:
            proof.bound(["bound", upto, scale, [n for pair in enumerate(weights) for n in pair]])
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


def test_every_share_of_a_proof_is_checked(tmp_path, monkeypatch):
    monkeypatch.setattr(verify, "_SHARED_FROM_BYTES", 0)
    steps = read_steps(FIXTURES / "formats" / "hd-v1.cert")
    assert hdsolve.verify(write_steps(tmp_path / "c", steps), workers=3)
    for at in [at for at, step in enumerate(steps) if step[0] in ("bound", "drop")][:3]:
        broken = [*steps[:at], [*steps[at][:-2], 10**6, []], *steps[at + 1 :]]
        with pytest.raises(checker.WrongProofError, match=f"line {at + 1}:"):
            hdsolve.verify(write_steps(tmp_path / "c", broken), workers=3)


def test_a_certificate_past_the_limit_is_refused(cli):
    run = cli("verify", FIXTURES / "formats" / "hd-v1.cert", "--max-bytes", 100)
    assert (run.code, "--max-bytes" in run.err) == (2, True)


@pytest.mark.parametrize(
    ("rows", "code"), [("1,0\n0,1", 0), ("0,1\n1,0", 0), ("1,0\n0,2", 1), ("1,0,0\n0,1,0", 1)]
)
def test_a_certificate_is_about_one_table(rows, code, cli, tmp_path):
    hdsolve.haystack_dimension([[1, 0], [0, 1]], certificate=tmp_path / "c")
    (tmp_path / "t.csv").write_text(rows)
    assert cli("verify", tmp_path / "c", "--table", tmp_path / "t.csv").code == code
