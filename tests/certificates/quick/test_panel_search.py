"""The short cut for the search in the claim `panel` gives the verdicts of the lone checker."""

import random
from fractions import Fraction
from unittest import mock

import numpy as np
import pytest

import hdsolve
from hdsolve.api.running import open_run
from hdsolve.certificates import checker
from hdsolve.certificates.quick.checking import QuickCheck
from hdsolve.certificates.quick.panels import search
from hdsolve.model.problem import Problem
from hdsolve.model.setting import PLAIN, Setting
from hdsolve.panels.parameters import PanelParameters
from hdsolve.panels.solver import PanelSolver
from hdsolve.runtime.driver import drive
from hdsolve.runtime.options import RunOptions
from tests.support.mutation import mutate, read_steps, write_steps
from tests.support.off_by_one import neighbours
from tests.support.short_cuts import common_verdict

pytestmark = pytest.mark.thorough

PLAIN_STEPS = {"ask", "last", "drop"}
DENSE = PanelParameters(counting=False, multipliers=False, symmetry=False)


@pytest.fixture(autouse=True)
def every_run_is_long(monkeypatch):
    monkeypatch.setattr(search, "_LONG_RUN", 1)


def cube(n):
    points = np.arange(2**n)
    return hdsolve.Table(np.bitwise_count(points[:, None] ^ points))


def searches():
    yield cube(4), PLAIN, DENSE
    yield cube(5), PLAIN, PanelParameters(counting=False, multipliers=False, plain_work=0, slice_work=2000)
    yield hdsolve.family("random:14,70,3"), PLAIN, DENSE  # Its masks take two words.
    for seed in range(12):
        rng = random.Random(seed)
        cells = [0, 1, 2, {0, 1}] if seed % 3 else [0, 1]
        table = hdsolve.Table([[rng.choice(cells) for _ in range(12)] for _ in range(12)])
        costs = tuple(Fraction(rng.randint(2, 5)) for _ in range(12))
        parameters = DENSE if seed % 4 else PanelParameters(counting=False)
        yield table, Setting(costs=costs) if seed % 2 else PLAIN, parameters


@pytest.fixture(scope="module")
def proofs(tmp_path_factory):
    path = tmp_path_factory.mktemp("panels") / "c"
    found = []
    for table, setting, parameters in searches():
        with open_run(table, RunOptions(certificate=path, workers=1), {"job": "panel"}, setting) as run:
            run.finish(drive(PanelSolver(Problem(table, "identify", setting=setting), run, parameters), run))
        found.append(read_steps(path))
    return found


def test_the_solvers_proofs_are_valid(proofs, tmp_path):
    for steps in proofs:
        assert isinstance(common_verdict(write_steps(tmp_path / "c", steps), workers=2), list)
    assert {step[0] for steps in proofs for step in steps} >= PLAIN_STEPS | {"pairs", "orbits"}


def test_the_kernel_takes_nearly_all_plain_steps(proofs, tmp_path):
    nodes = sum(step[0] == "ask" for steps in proofs for step in steps)
    with mock.patch.object(checker, "CoverProofNode", wraps=checker.CoverProofNode) as opened:
        for steps in proofs:
            QuickCheck(write_steps(tmp_path / "c", steps), always_quick=True).run()
    assert opened.call_count < nodes / 5


def test_mutants_get_the_same_verdicts(proofs, tmp_path):
    rng = random.Random(0)
    verdicts = [common_verdict(write_steps(tmp_path / "c", mutate(steps, rng))) for steps in proofs * 6]
    assert checker.MalformedError in verdicts
    assert checker.WrongProofError in verdicts


def test_steps_that_are_off_by_one_get_the_same_verdicts(proofs, tmp_path):
    rng = random.Random(0)
    rejected_kinds = set()
    for steps in proofs:
        for kind in sorted(PLAIN_STEPS & {step[0] for step in steps}):
            places = [place for place, step in enumerate(steps) if step[0] == kind]
            for place in rng.choices(places, k=8):
                changed = rng.choice(list(neighbours(steps[place])))
                path = write_steps(tmp_path / "c", [*steps[:place], *changed, *steps[place + 1 :]])
                if not isinstance(common_verdict(path), list):
                    rejected_kinds.add(kind)
    assert rejected_kinds == PLAIN_STEPS


def test_no_proof_serves_a_higher_bound(proofs, tmp_path):
    for steps in proofs:
        place = next(place for place, step in enumerate(steps) if step[0] == "claim")
        for more in (1, 2**64):
            bound = str(int(steps[place][2]["lower"]) + more)
            claim = ["claim", "panel", {"lower": bound, "upper": bound}]
            path = write_steps(tmp_path / "c", [*steps[:place], claim, *steps[place + 1 :]])
            assert common_verdict(path) is checker.WrongProofError


def test_a_proof_ends_where_its_root_is_refuted(proofs, tmp_path):
    for steps in proofs:
        *proof, last, qed, end = steps
        for ending in ([], [last, last], [last, ["ask", 0], last]):
            path = write_steps(tmp_path / "c", [*proof, *ending, qed, end])
            assert common_verdict(path) is checker.MalformedError
