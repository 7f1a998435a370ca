"""A depth search keeps its bounds, and a valid proof, across sittings, versions and a full disk."""

import errno
import json
import random
import shutil
from dataclasses import replace

import pytest

from hdsolve import family, optimal_tree, verify
from hdsolve.api.running import open_run
from hdsolve.model.errors import OutputError
from hdsolve.model.problem import Problem
from hdsolve.runtime import checkpoint, pieces, spool
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.driver import drive
from hdsolve.runtime.run import RunOptions
from hdsolve.symmetry import find_symmetry
from hdsolve.trees.depth import DepthSolver, evidence
from hdsolve.trees.depth import solver as solver_module
from hdsolve.trees.depth.parameters import DepthParameters
from hdsolve.trees.task import Task
from tests.support.depth import EAGER, certified, labelled_task, larger_real_case
from tests.support.folders import FIXTURES, INSTANCES
from tests.support.runs import saved_in


class PollBudget(Budget):
    """A budget that ends after so many looks at it, so that a run stops at the same place on every machine."""

    def __init__(self, polls):
        super().__init__()
        self.polls = polls

    def spent(self):
        self.polls -= 1
        if self.polls < 0:
            self.stop()
        return super().spent()


def mastermind(size="2,7"):
    return Task(Problem(family(f"mastermind:{size}"), "max"))


def sitting(task, folder, budget, parameters=EAGER):
    """The answer and the statistics of one run on the folder's checkpoint, whose certificate must verify."""
    options = RunOptions(workers=1, certificate=folder / "cert", checkpoint=folder / "saved")
    with open_run(task.problem.table, options, setting=task.problem.setting) as whole_run:
        run = replace(whole_run, budget=budget)
        solver = DepthSolver(task, run, parameters)
        solved = run.finish(drive(solver, run))
    (claim,) = verify(folder / "cert", workers=1)
    assert (claim["lower"], claim["upper"]) == (str(solved.lower), str(solved.upper))
    return solved, solver.statistics


def saved_group(folder):
    (search,) = saved_in(folder / "saved").cache("search")
    return json.loads(search)["group"]


@pytest.mark.parametrize("version", [1, 2])
def test_the_stored_checkpoints_resume(version, tmp_path):
    path = shutil.copy(FIXTURES / "formats" / f"depth-v{version}.checkpoint", tmp_path)
    table = family("mastermind:2,7")
    options = {"objective": "depth", "certificate": tmp_path / "cert"}
    assert optimal_tree(table, time_limit=0, **options).lower < 4
    stored_lower = {1: 5, 2: 4}[version]
    for time_limit, lower in ((0, stored_lower), (None, 5), (0, 5)):
        assert optimal_tree(table, checkpoint=path, time_limit=time_limit, **options).lower == lower
        assert [claim["lower"] for claim in verify(tmp_path / "cert")] == [str(lower)]


def test_a_stored_checkpoint_with_costs_resumes_whatever_their_title(tmp_path):
    path = shutil.copy(FIXTURES / "formats" / "depth-costs-v2.checkpoint", tmp_path)
    question = {"goal": "identify", "given": {"panel lamp": "on"}, "checkpoint": path, "time_limit": 0}
    for costs in (INSTANCES / "pump-minutes.csv", ["0.5", 1, 2, 5, 15, 45]):
        assert optimal_tree(INSTANCES / "pump.csv", costs=costs, **question).value == 46


@pytest.mark.thorough
@pytest.mark.parametrize("keeps_cache", [True, False])
@pytest.mark.parametrize(
    "task",
    [lambda: labelled_task(2, 40), mastermind, lambda: larger_real_case(0, "both", 14, 9).task()],
    ids=["labels", "mastermind", "costs"],
)
def test_a_run_cut_short_again_and_again_never_loses_ground(task, keeps_cache, monkeypatch, tmp_path):
    task = task()
    depth, _ = certified(task, tmp_path / "cert")
    history = []
    for number in range(2, 40):
        if not keeps_cache:
            monkeypatch.setattr(checkpoint, "package_digest", lambda number=number: f"release {number}")
        solved, _ = sitting(task, tmp_path, PollBudget(int(1.7**number)))
        idle, _ = sitting(task, tmp_path, Budget(0))
        assert (idle.lower, idle.upper) == (solved.lower, solved.upper)
        history.append((solved.lower, solved.upper))
        if solved.lower == solved.upper:
            break
    lowers, uppers = map(list, zip(*history, strict=True))
    assert history[-1] == (depth, depth) and len(history) > 2
    assert lowers == sorted(lowers) and uppers == sorted(uppers, reverse=True)


def test_the_saved_cache_spares_work_even_after_a_sitting_with_no_time(tmp_path):
    task = labelled_task(2)
    budget = PollBudget(10**9)
    _, whole = sitting(task, tmp_path, budget)
    (tmp_path / "saved").unlink()
    solved, _ = sitting(task, tmp_path, PollBudget((10**9 - budget.polls) // 2))
    assert solved.lower < solved.upper
    sitting(task, tmp_path, Budget(0))
    _, rest = sitting(task, tmp_path, Budget())
    assert rest.work < 0.8 * whole.work


def test_a_symmetry_search_that_was_cut_short_is_finished_on_resuming(monkeypatch, tmp_path):
    task = mastermind("3,5")
    parameters = replace(EAGER, slice_work=10_000, symmetric_depth=3)
    _, fresh = sitting(task, tmp_path, Budget(), parameters)
    (tmp_path / "saved").unlink()
    groups = []

    def find_for(polls):
        def find(problem, budget, **options):
            budget.polls = polls
            groups.append(find_symmetry(problem, budget, **options))
            budget.polls = 1
            return groups[-1]

        return find

    # The first sitting ends within the search for the group, and the second just after it.
    with monkeypatch.context() as patch:
        patch.setattr(solver_module, "find_symmetry", find_for(30))
        sitting(task, tmp_path, PollBudget(10**9), parameters)
        assert not groups[-1].complete and saved_group(tmp_path) is None
        patch.setattr(solver_module, "find_symmetry", find_for(10**9))
        sitting(task, tmp_path, PollBudget(10**9), parameters)
        assert saved_group(tmp_path)["order"] == 6 * 120
    solved, resumed = sitting(task, tmp_path, Budget(), parameters)
    assert solved.lower == solved.upper == 5
    assert resumed.work < 2 * fresh.work


def test_a_lost_proof_costs_only_the_files_that_hold_it(monkeypatch, tmp_path, caplog):
    def no_room(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(pieces, "IN_MEMORY_BYTES", 1)
    monkeypatch.setattr(pieces, "SPARE_MEMORY_BYTES", 0)
    monkeypatch.setattr(pieces.PieceStore, "_file", no_room)
    files = {"certificate": tmp_path / "cert", "checkpoint": tmp_path / "saved"}
    with pytest.raises(OutputError, match="could not hold the proof") as failure:
        optimal_tree(family("mastermind:2,7"), objective="depth", workers=1, **files)
    assert (failure.value.result.lower, failure.value.result.upper) == (5, 5)
    assert "The search goes on" in caplog.text and not files["certificate"].exists()
    # The checkpoint is the last one that had its proof.
    monkeypatch.undo()
    assert optimal_tree(family("mastermind:2,7"), objective="depth", workers=1, **files).lower == 5
    assert [claim["lower"] for claim in verify(tmp_path / "cert")] == ["5"]


def test_lemmas_may_be_logged_in_any_order(monkeypatch, tmp_path):
    """Threads log them nearly in order. Here the pieces of the log are shuffled, which takes many passes."""
    monkeypatch.setattr(spool, "PIECE_BYTES", 1)
    parameters = DepthParameters(slice_work=2000)
    task = Task(Problem(family("mastermind:2,7"), "max"))
    (tmp_path / "in order").mkdir()
    sitting(task, tmp_path / "in order", Budget(), parameters)
    lengths = []

    def shuffled(log, *others, **keywords):
        parts = log.pieces()
        lengths.append(len(parts))
        random.Random(0).shuffle(parts)
        return evidence.trimmed_proof(spool.Spool(parts), *others, **keywords)

    monkeypatch.setattr(solver_module, "trimmed_proof", shuffled)
    monkeypatch.setattr(evidence, "_PIECES_AT_HAND", 2)
    sitting(task, tmp_path, Budget(), parameters)
    assert max(lengths) > 4
    assert (tmp_path / "cert").read_bytes() == (tmp_path / "in order" / "cert").read_bytes()
