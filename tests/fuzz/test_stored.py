"""Damaged trees, policies, checkpoints and certificates are used safely or refused in words."""

import gzip
import json
from xml.etree import ElementTree

import pytest

import hdsolve
from hdsolve.api.querytree import load_tree
from hdsolve.bandits.policies.catalogue import POLICIES
from hdsolve.certificates import checker
from tests.support.folders import FIXTURES
from tests.support.fuzzing import damage_bytes, damage_file, damage_json, damage_member, fuzz


@pytest.fixture
def path(tmp_path):
    return tmp_path / "stored.json"


@pytest.mark.parametrize("options", [{}, {"goal": "guess"}, {"goal": "identify"}, {"eps": "1/2"}], ids=str)
def test_trees(options, path):
    """A tree that opens can be shown in every form, and one that fits its table ends on every row."""
    table = hdsolve.Table([[0, 3, 0], [2, 0, 0], [0, 1, 2], [1, 2, 3], [0, 1, 1]])
    hdsolve.greedy_tree(table, output=path, workers=1, **options)
    clean = path.read_bytes()

    def parse(data):
        path.write_bytes(data)
        tree = load_tree(path)
        ElementTree.fromstring(tree.to_svg())
        assert all(text.encode() for text in (tree.outline(), tree.to_dot(), tree._repr_html_()))
        assert type(tree).from_json(tree.to_json()) == tree
        for row, name in enumerate(table.row_names):
            walk = hdsolve.ask(table, tree)
            while not walk.done:
                assert len(walk.history) < len(tree.nodes) + table.shape[0]
                entries = dict(zip(table.query_names, table.row(row), strict=True))
                walk.answer(walk.query == name if walk.is_guess else entries[walk.query])
            assert name in walk.rows

    fuzz(lambda rng: damage_file(clean, rng), parse, 150)


@pytest.mark.parametrize("name", POLICIES)
def test_policies(name, path):
    """A policy that opens plays on, and can be saved and opened again."""

    def play(policy):
        for t in range(12):
            policy.report(policy.choose(), t % 2)
        policy.save(path)

    play(hdsolve.policy(name, hdsolve.family("staircase"), truth="f2", sigma2="1e-6"))
    clean = path.read_bytes()

    def make(rng):
        document = json.loads(clean)
        state = json.dumps(document | {"state": damage_json(document["state"], rng)}).encode()
        return rng.choice([state, damage_file(clean, rng)])

    def parse(data):
        path.write_bytes(data)
        policy = hdsolve.load_policy(path)
        play(policy)
        assert hdsolve.load_policy(path).choose() == policy.choose()

    fuzz(make, parse, 80)


@pytest.mark.parametrize("question", ["hd", "depth", "average", "randomized"])
def test_checkpoints(question, tmp_path):
    """No damage or edit changes the answer or spoils its proof, and a refused file stays as it is."""
    table = hdsolve.family("mastermind:2,3" if question == "randomized" else "mastermind:2,5")
    path, certificate = tmp_path / "run.ckpt", tmp_path / "run.cert"

    def solve():
        options = {"checkpoint": path, "certificate": certificate, "workers": 1}
        if question == "hd":
            return hdsolve.haystack_dimension(table, **options)
        return hdsolve.optimal_tree(table, objective=question, **options)

    value, clean = solve().upper, path.read_bytes()

    def parse(data):
        path.write_bytes(data)
        try:
            result = solve()
        except hdsolve.InputError:
            assert path.read_bytes() == data
            raise
        assert result.lower == result.upper == value
        assert checker.check(certificate)[1]

    def make(rng):
        # Most of the pointers' pages is never read, so most of the damage goes past them.
        start = 0 if rng.random() < 0.2 else 2 * 4096
        return clean[:start] + damage_bytes(clean[start:], rng)

    fuzz(make, parse, 100)


def test_checkpoints_of_version_1(tmp_path):
    clean = (FIXTURES / "formats" / "depth-v1.checkpoint").read_bytes()
    table = hdsolve.family("mastermind:2,7")
    path, certificate = tmp_path / "run.ckpt", tmp_path / "run.cert"

    def parse(data):
        path.write_bytes(data)
        options = {"checkpoint": path, "certificate": certificate, "workers": 1}
        assert hdsolve.optimal_tree(table, objective="depth", **options).lower == 5
        assert checker.check(certificate)[1]

    def make(rng):
        # Hardly any damaged checkpoint opens, so the sound one takes a turn too.
        return clean if rng.random() < 0.1 else rng.choice([damage_member, damage_bytes])(clean, rng)

    fuzz(make, parse, 40)


@pytest.mark.thorough
@pytest.mark.parametrize("source", sorted(FIXTURES.glob("formats/*.cert")), ids=lambda source: source.stem)
def test_certificates(source, path):
    """The mutation tests ask whether what the checker accepts is true. This asks that it never crashes."""
    clean = source.read_bytes()
    steps = [json.loads(line) for line in clean.splitlines()]

    def make(rng):
        kind, at = rng.randrange(8), rng.randrange(len(steps))
        if kind == 0:
            return damage_bytes(gzip.compress(clean, mtime=0), rng)
        if kind < 3:
            return damage_file(clean, rng)
        changed = [*steps[:at], damage_json(steps[at], rng), *steps[at + 1 :]]
        return "".join(json.dumps(step) + "\n" for step in changed).encode()

    def parse(data):
        path.write_bytes(data)
        assert all(claim["statement"] for claim in checker.check(path)[1])

    fuzz(make, parse, 300, checker.CertificateError)
