"""The compiled short cuts of `verify` give the verdicts of the lone checker."""

import json
import random

import pytest

from hdsolve.certificates import checker
from hdsolve.certificates.quick.reader import QuickReader
from hdsolve.trees.average.solver import least_average
from tests.support.least_cost import certified, mastermind, seeded_case
from tests.support.mutation import mutate, read_steps

pytestmark = pytest.mark.thorough


class AlwaysQuick(QuickReader):
    least_cells = 0


def verdict(path, reader):
    try:
        return checker.check(path, reader=reader)[1]
    except checker.CertificateError as error:
        return type(error)


def write_tightly(path, steps):
    """As the solvers write, since a line with spaces takes no short cut."""
    path.unlink(missing_ok=True)
    path.write_text("".join(json.dumps(step, separators=(",", ":")) + "\n" for step in steps))
    return path


def tasks():
    yield mastermind(3, 4)
    yield mastermind(3, 4, max_depth=4, weights=tuple(1 + row % 7 for row in range(64)))
    for seed in range(0, 60, 3):
        yield seeded_case(seed).task()


def test_the_kernels_confirm_all_that_the_solver_writes(tmp_path, monkeypatch):
    """MM(3,7) has sets too large for the lanes, and needs its symmetries."""
    path = tmp_path / "a.cert"
    with monkeypatch.context() as patch:
        check = checker.check
        patch.setattr(checker, "check", lambda path: check(path, reader=QuickReader))
        patch.setattr(checker, "follows_by_cases", None)
        assert certified(least_average, mastermind(3, 7), path).upper is not None
    assert sum(step[0] == "needs" for step in read_steps(path)) > 100


def test_mutants_get_the_same_verdicts(tmp_path):
    rng = random.Random(0)
    verdicts = []
    for task in tasks():
        certified(least_average, task, tmp_path / "a.cert")
        steps = read_steps(tmp_path / "a.cert")
        for _ in range(15):
            path = write_tightly(tmp_path / "b.cert", mutate(steps, rng))
            verdicts.append(verdict(path, checker.StepReader))
            assert verdict(path, AlwaysQuick) == verdicts[-1]
    assert checker.MalformedError in verdicts
    assert checker.WrongProofError in verdicts


def test_raised_lemmas_get_the_same_verdicts(tmp_path):
    rejected = 0
    for task in tasks():
        certified(least_average, task, tmp_path / "a.cert")
        steps = read_steps(tmp_path / "a.cert")
        lemmas = [step for step in steps if step[0] == "needs"]
        for lemma in lemmas[:: 1 + len(lemmas) // 8] + lemmas[-1:]:
            lemma[1] += 1
            path = write_tightly(tmp_path / "b.cert", steps)
            lemma[1] -= 1
            expected = verdict(path, checker.StepReader)
            assert verdict(path, AlwaysQuick) == expected
            rejected += expected is checker.WrongProofError
    assert rejected > 20


@pytest.mark.parametrize(
    "line",
    [
        '["needs",03,2,[0,1],[]]',
        '["needs",3,2,[0,1,],[]]',
        '["needs",3,2,[0,0],[]]',
        '["needs",3,3,[0,1],[]]',
        '["needs",3,0,[],[]]',
        '["needs",3,2,[0,64],[]]',
        '["needs",3,2,[0,1],[9999]]',
        '["needs",3,2,[0,1],[]]]',
        '["needs",-3,2,[0,1],[]]',
        '["needs",3,2,[0,1],[]] ',
        '["needs",99999999999999999999999,2,[0,1],[]]',
        '["needs",0,2,[0,1],[]]',
    ],
)
def test_odd_lines_get_the_same_verdicts(line, tmp_path):
    path = tmp_path / "a.cert"
    certified(least_average, mastermind(3, 4), path)
    path.write_text(path.read_text().replace('["qed"]', f'{line}\n["qed"]'))
    assert verdict(path, AlwaysQuick) == verdict(path, checker.StepReader)
