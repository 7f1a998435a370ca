"""Compiling every kernel ahead of its first use, by small solves in several processes."""

import logging
import multiprocessing
import signal
import tempfile
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
from functools import partial
from pathlib import Path

import numpy as np

from hdsolve._jit.cache import cache_folder
from hdsolve.api.allocate import allocations
from hdsolve.api.ask import ask
from hdsolve.api.dims import dims
from hdsolve.api.hd import haystack_dimension
from hdsolve.api.panel import panel
from hdsolve.api.policies import policy
from hdsolve.api.simulate import simulate
from hdsolve.api.tables import family
from hdsolve.api.tree import greedy_tree, optimal_tree
from hdsolve.bandits.policies.catalogue import POLICIES
from hdsolve.bandits.policies.user import Policy
from hdsolve.certificates.quick.checking import QuickCheck
from hdsolve.covering.engine import CoverEngine
from hdsolve.covering.local_search import LocalSearch
from hdsolve.covering.parameters import CoverParameters
from hdsolve.covering.parting import Parting
from hdsolve.covering.pool import PairPool
from hdsolve.covering.separation import violated_cliques
from hdsolve.haystack.exchanges import exchange_rows
from hdsolve.haystack.peeling import peel
from hdsolve.haystack.tally import new_tally
from hdsolve.model.errors import InputError
from hdsolve.model.problem import Problem
from hdsolve.model.table import Table
from hdsolve.runtime.budget import Budget, Progress
from hdsolve.runtime.driver import complete
from hdsolve.runtime.workers import worker_count
from hdsolve.symmetry import find_symmetry
from hdsolve.trees.average.data import new_data
from hdsolve.trees.average.parameters import AverageParameters
from hdsolve.trees.average.spines import SpineProgram
from hdsolve.trees.greedy import greedy_strategy

_log = logging.getLogger("hdsolve")


def compile_kernels(
    *, wide: bool = False, workers: int | None = None, progress: Progress | None = None
) -> Path:
    """Fill the cache of kernels, and return its folder. `wide` adds those for tables with over 255 values."""
    folder = _writable_cache()
    exercises = list_exercises(wide)
    processes = min(worker_count(workers), len(exercises))
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _ignore_ctrl_c)
    try:
        names = {pool.submit(exercise): name for name, exercise in exercises.items()}
        for count, future in enumerate(as_completed(names), 1):
            future.result()
            (progress or _log.info)(f"{count} of {len(names)} compiled: {names[future]}")
    except BrokenExecutor as error:
        raise InputError("a process was killed while it compiled; try again with fewer workers") from error
    finally:
        for child in multiprocessing.active_children():
            child.kill()
        pool.shutdown(cancel_futures=True)
    return folder


def _ignore_ctrl_c() -> None:
    """The parent hears it too, and ends its children."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _writable_cache() -> Path:
    folder = cache_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
            probe.write(b"room")
    except OSError as error:
        raise InputError(
            f"cannot write to {folder}: {error.strerror}; set NUMBA_CACHE_DIR to another folder"
        ) from error
    return folder


def list_exercises(wide: bool) -> dict[str, Callable[[], object]]:
    """Solves that between them call every kernel. Those whose kernels the others share come first."""
    exercises: dict[str, Callable[[], object]] = {}
    for is_wide in (False, True) if wide else (False,):
        suffix = " for wide tables" if is_wide else ""
        exercises[f"greedy and witnesses{suffix}"] = partial(_exercise_greedy, is_wide)
        exercises[f"symmetry{suffix}"] = partial(_exercise_symmetry, is_wide)
        exercises[f"the search for HD{suffix}"] = partial(_exercise_haystack, is_wide)
        exercises[f"the search for the average{suffix}"] = partial(_exercise_tree, "average", is_wide)
        exercises[f"the search for the depth{suffix}"] = partial(_exercise_tree, "depth", is_wide)
        exercises[f"the spine bound{suffix}"] = partial(_exercise_spine, is_wide)
        exercises[f"the average on uncertain cells{suffix}"] = partial(_exercise_uncertain_average, is_wide)
        exercises[f"the search for covers{suffix}"] = partial(_exercise_covers, is_wide)
    for kind in _certified_solves():
        exercises[f"the checker for {kind}"] = partial(_exercise_checker, kind)
    exercises["the simplex"] = _exercise_simplex
    for name in POLICIES:
        exercises[f"the policy {name}"] = partial(_exercise_policy, name)
    return exercises


def _game(is_wide: bool) -> Table:
    """A game with symmetry, and too hard to close without the searches' kernels.

    Kernels are compiled for each width of code. The wide table adds an offset to each query's scores but the
    winning one, which makes many values and leaves every block as it is.
    """
    table = family("mastermind:3,7")
    if not is_wide:
        return table
    scores = table.codes.astype(np.int64)
    offsets = np.arange(table.shape[1]) * len(table.values)
    return Table(np.where(scores == scores.max(), offsets.max() + scores.max(), scores + offsets))


def _exercise_greedy(is_wide: bool) -> None:
    table = _game(is_wide)
    walk = ask(table, greedy_tree(table))
    walk.answer(walk.answers[0])
    ask(table).skip()
    problem = Problem(table, "max")
    greedy_strategy(problem, rule="entropy")
    tally = new_tally(problem, peel(problem, Budget()))
    exchange_rows(
        tally, size=2, capacities=np.ones(problem.queries, np.int64), work=1, seed=0, budget=Budget()
    )


def _exercise_symmetry(is_wide: bool) -> None:
    find_symmetry(Problem(_game(is_wide), "max"), Budget()).fix_query(1)


def _exercise_haystack(is_wide: bool) -> None:
    haystack_dimension(_game(is_wide), workers=1)
    uncertain = Table([[row, {0, 1}] for row in range(300 if is_wide else 3)])
    haystack_dimension(uncertain, "guess", workers=1)


def _exercise_tree(objective: str, is_wide: bool) -> None:
    """The second sitting reads the checkpoint of the first."""
    table = _game(is_wide)
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(2):
            optimal_tree(table, objective=objective, workers=1, checkpoint=Path(folder, "checkpoint"))


def _exercise_spine(is_wide: bool) -> None:
    problem = Problem(_game(is_wide), "identify")
    program = SpineProgram(new_data(problem, AverageParameters()), np.arange(problem.rows), steps=8)
    program.solve(program.first_multipliers(), beta=2 * problem.rows, turns=100)


def _exercise_uncertain_average(is_wide: bool) -> None:
    """The narrow search outgrows its first cache and writes a proof. The wide one need only begin."""
    shape = (200, 130) if is_wide else (48, 16)
    draws = np.random.default_rng(0).choice(3, size=shape, p=[0.4, 0.4, 0.2]).tolist()
    # Each query has its own two responses, so many queries make wide codes.
    cells = [[2 * query, 2 * query + 1, {2 * query, 2 * query + 1}] for query in range(shape[1])]
    rows = [[cells[query][draw] for query, draw in enumerate(line)] for line in draws]
    with tempfile.TemporaryDirectory() as folder:
        optimal_tree(
            Table(rows),
            goal="identify",
            objective="average",
            workers=1,
            time_limit=0 if is_wide else None,
            certificate=Path(folder, "certificate"),
        )


def _exercise_covers(is_wide: bool) -> None:
    """A solver would close so small a table without most of its kernels, so its parts are called directly."""
    table = Table([[row, row % 2] for row in range(300 if is_wide else 3)])
    parameters = CoverParameters()
    pool = PairPool(Parting(Problem(table, "identify")), parameters)
    LocalSearch(pool, parameters).advance(None, parameters.slice_work)
    engine = CoverEngine(pool, parameters, is_proving=False)
    complete(engine.bound_root(1))
    complete(violated_cliques(pool.demands, pool.data.pairs, np.full(table.shape[1], 1 / 2)))
    engine.start(1)
    engine.advance()
    dims(table, goal="identify", workers=1)


def _exercise_checker(kind: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "certificate")
        _certified_solves()[kind](certificate=path)
        QuickCheck(path, always_quick=True).run()


def _certified_solves() -> dict[str, Callable[..., object]]:
    """By the kind of proof, a solve whose certificate reaches all the kernels that check it."""
    game = family("mastermind:3,4")
    pairs = [[0, 0], [0, 1], [1, 0], [1, 1]]
    uncertain = [[0, 0, 0], [1, {0, 1}, 0], [{0, 1}, 1, 1], [1, 1, 0]]
    tree = partial(optimal_tree, workers=1)
    return {
        "HD": partial(haystack_dimension, game, workers=1),
        "the average": partial(tree, game, objective="average"),
        "the depth": partial(tree, game),
        "the worst-case cost": partial(tree, pairs, goal="identify", costs=[2, 3]),
        "uncertain cells": partial(tree, uncertain, goal="identify", objective="average", costs=[1, 2, 3]),
        "panels": partial(panel, game),
    }


def _exercise_simplex() -> None:
    allocations(Table(np.random.default_rng(0).permutation(2000).reshape(100, 20)), workers=1)


def _exercise_policy(name: str) -> None:
    table = family("staircase")
    if name == "greedy-mab":
        name = "greedy-mab:b=0.0001"  # With its default, so short a run draws a warning.

    def as_users_own(*_: object) -> Policy:
        """This calls the kernels of a live policy, and those that play a user's."""
        return policy(name, table, truth=1)

    simulate(table, {"built in": name, "own": as_users_own}, horizon=100, runs=1, workers=1)
