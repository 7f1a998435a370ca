"""The search for the adversary whose path is dearest. It settles the worst case of most sparse tables.

It starts from the majority's responses. Then it takes turns at three things: proving what the best adversary so far
promises, changing one of its responses, and trying the responses of a row, whose path is that row's teaching set.
An adversary is judged by the cheapest cover that a short search finds, so most are dropped without any proof.
"""

from collections.abc import Iterator

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.haystack.blocks import largest_blocks
from hdsolve.model.problem import Problem
from hdsolve.model.rules import FINISHED
from hdsolve.runtime.driver import Steps
from hdsolve.trees.depth.adversary import Adversary, removed_by
from hdsolve.trees.depth.bounds import DepthBounds, DepthRoot
from hdsolve.trees.depth.data import DepthData
from hdsolve.trees.depth.groups import QueryPath

# What one step of Python counts as.
_STEP_WORK = 300_000
# An adversary is judged after this much work. The best gets so many times as much before the next is tried.
_TRIAL_WORK = 5_000_000
_TRIALS_A_PROOF = 8
# The ranking of the rows reads at most so many words.
_RANKING_WORDS = 2**25


def setup_work(problem: Problem) -> int:
    """What it takes to state the covering problem of one adversary."""
    return 8 * problem.codes.size + _STEP_WORK


class _Trial:
    """An adversary whose search has begun."""

    def __init__(self, adversary: Adversary) -> None:
        self.adversary = adversary
        self.steps = self._steps()
        self.has_cover = False
        self.is_over = False

    def _steps(self) -> Iterator[None]:
        yield from self.adversary.solver.find_first_cover()
        yield
        self.has_cover = True
        yield from self.adversary.solver.search()


class SpecifyingSearch:
    """It raises `bounds` as it goes. The majority of `witness` is tried too.

    Attributes:
        work, adversaries: how much it has done, and how many it has tried.
    """

    def __init__(
        self, problem: Problem, root: DepthRoot, bounds: DepthBounds, data: DepthData, witness: Array | None
    ) -> None:
        self._witness = witness
        self.work = 0
        self.adversaries = 0
        self._problem = problem
        self._root = root
        self._bounds = bounds
        self._data = data
        self._best: _Trial | None = None
        self._changes: Iterator[Array] = iter(())
        self._seen: set[bytes] = set()
        self._steps = self._search()

    def take_turn(self, least_work: int, most_work: int) -> Steps[None]:
        """Go on until `work` reaches `most_work`, or only `least_work` if the best falls short of the lower bound."""
        while self._bounds.is_open and self.work < (least_work if self._falls_short else most_work):
            yield
            if next(self._steps, StopIteration) is StopIteration:
                return

    @property
    def _falls_short(self) -> bool:
        return self._best is not None and self._best.adversary.upper < self._proved

    @property
    def is_promising(self) -> bool:
        """Whether more work on the best adversary may raise the lower bound."""
        return self._best is not None and not self._best.is_over and self._best.adversary.upper > self._proved

    def spine(self) -> QueryPath:
        """The cheapest path found for the best adversary, if that comes up to the lower bound."""
        if self._best is None or self._falls_short:
            return ()
        return self._best.adversary.path()

    @property
    def _proved(self) -> int:
        """The lower bound, as a cover counts it."""
        return self._bounds.lower - self._root.outside_costs

    def _search(self) -> Iterator[None]:
        majority = self._majority(self._root.largest_block(self._problem, self._root.rows))
        yield from self._try(majority)
        if self._witness is not None:
            yield from self._try(self._majority(self._witness))
        yield from self._prove_best()
        rows = iter((yield from self._crowded_rows(majority)))
        while True:
            row = next(rows, None)
            if row is not None:
                yield from self._try(self._own_responses(row, majority))
            changed = next(self._changes, None)
            if changed is not None:
                yield from self._try(changed)
            if row is None and changed is None and not self.is_promising:
                return
            yield from self._prove_best()

    def _try(self, responses: Array) -> Iterator[None]:
        """An adversary that ties with the best takes its place, so that the changes can cross a plateau."""
        if responses.tobytes() in self._seen:
            return
        yield
        self._seen.add(responses.tobytes())
        self.adversaries += 1
        self.work += setup_work(self._problem)
        trial = _Trial(Adversary(self._problem, self._data, self._root, responses, self._bounds.is_proving))
        # A proof that is under way is not given up for a tie.
        least = 0 if self._best is None else self._best.adversary.upper + self.is_promising
        yield from self._advance(trial, _TRIAL_WORK, max(least, self._proved))
        if self._best is None or trial.adversary.upper >= least:
            self._best = trial
            self._changes = self._changed_responses(trial.adversary)

    def _prove_best(self) -> Iterator[None]:
        if self._best is not None:
            yield from self._advance(self._best, _TRIALS_A_PROOF * _TRIAL_WORK, self._proved + 1)

    def _advance(self, trial: _Trial, work: int, least: int) -> Iterator[None]:
        """Search for some work after the first cover, unless one turns up that costs less than `least`."""
        adversary = trial.adversary
        solver = adversary.solver
        spent = 0
        while spent < work and not trial.is_over and adversary.upper >= least:
            before = solver.statistics.work
            trial.is_over = next(trial.steps, StopIteration) is StopIteration
            step_work = solver.statistics.work - before + _STEP_WORK
            self.work += step_work
            if trial.has_cover:
                spent += step_work
            if adversary.lower > self._proved:
                self._bounds.raise_lower(adversary.lower + self._root.outside_costs, adversary.evidence())
            yield

    def _majority(self, rows: Array) -> Array:
        responses: Array = largest_blocks(self._problem, rows.astype(np.int64)).numbers + 1
        return responses

    def _own_responses(self, row: int, majority: Array) -> Array:
        """Where a query finishes the row, or its cell allows the majority's response, that is the answer."""
        problem = self._problem
        codes = problem.by_row[row].astype(np.int64)
        responses = np.where(codes == FINISHED, majority, codes)
        for query in np.flatnonzero(codes > problem.responses).tolist():
            allowed = int(problem.game.set_masks[query, codes[query] - problem.responses[query] - 1])
            is_allowed = allowed >> int(majority[query] - 1) & 1
            responses[query] = majority[query] if is_allowed else allowed.bit_length()
        return responses

    def _changed_responses(self, adversary: Adversary) -> Iterator[Array]:
        """Spoil the cheapest path: let one of its queries keep most of the rows that no other removes."""
        problem = self._problem
        queries = adversary.queries
        removes = removed_by(problem, adversary.responses)[:, queries]
        self.work += 2 * problem.codes.size
        is_removed_once = np.count_nonzero(removes, axis=1) == 1
        for place, query in enumerate(queries.tolist()):
            blocks = problem.blocks_by_code(query, np.flatnonzero(is_removed_once & removes[:, place]))
            blocks.pop(FINISHED, None)
            if blocks:
                responses = adversary.responses.copy()
                responses[query] = max(blocks, key=lambda code: len(blocks[code]))
                yield responses

    def _crowded_rows(self, majority: Array) -> Steps[list[int]]:
        """The rows, those with the most close rows of other labels first, as they have the largest teaching sets.

        On a large table only the rows nearest to the majority are ranked so, and the others follow.
        """
        problem = self._problem
        planes = self._data.planes
        rows = self._root.rows
        distances = np.count_nonzero(removed_by(problem, majority), axis=1)
        rows = rows[np.argsort(distances[rows], kind="stable")]
        crowding = np.zeros(len(rows))
        for place, row in enumerate(rows[: _RANKING_WORDS // planes.size].tolist()):
            distances = np.bitwise_count(np.bitwise_or.reduce(planes ^ planes[row], axis=1)).sum(axis=1)
            is_rival = (problem.labels != problem.labels[row]) & (distances > 0)
            crowding[place] = (distances[is_rival] ** -3.0).sum()
            self.work += 4 * planes.size + 50 * problem.rows
            yield
        ranked: list[int] = rows[np.argsort(-crowding, kind="stable")].tolist()
        return ranked
