"""The one driver of every anytime search. It owns resuming, the clock, the disks, progress, saving and the claim."""

from abc import ABC, abstractmethod
from collections.abc import Generator
from contextlib import closing, nullcontext, suppress
from fractions import Fraction
from itertools import chain
from math import ceil, floor
from typing import Generic, TypeAlias, TypeVar

from hdsolve._jit.compiling import CompilingCancelled
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.checkpoint import Saved, Snapshot
from hdsolve.runtime.disks import size_in_words
from hdsolve.runtime.pieces import ProofLostError
from hdsolve.runtime.proof import Proof
from hdsolve.runtime.run import Run

T = TypeVar("T")
Answer = TypeVar("Answer")
# A computation that yields every few milliseconds, and returns a T. It may be closed at any yield.
Steps: TypeAlias = Generator[None, None, T]

_SHOWN_DENOMINATOR = 100
# A time limit may be overrun by so many seconds, or by this share of itself.
_OVERRUN_SECONDS = 1.0
_OVERRUN_SHARE = 0.1
# However long its claim takes, a search gets most of its time, so that short sittings still get on.
_MOST_SHARE_FOR_CLAIM = 0.25


class Solver(ABC, Generic[Answer]):
    """A search that holds proved bounds from `start` or `resume` on, and at every yield of `search`."""

    @abstractmethod
    def start(self) -> None:
        """Find the first bounds. This runs even if there is no time, so it takes a few passes over the table."""

    @abstractmethod
    def search(self) -> Steps[None]:
        """Tighten the bounds until they meet. The driver stops asking for steps when the budget ends."""

    @abstractmethod
    def progress(self) -> str:
        """One line that says where the search stands."""

    @abstractmethod
    def answer(self) -> Answer:
        """The bounds reached, and what attains them. It does no search."""

    def write_claim(self, proof: Proof, answer: Answer) -> None:
        """State the answer and prove it. A solver whose answers have no certificate writes nothing."""

    def claim_seconds(self) -> float:
        """About how long `write_claim` may take, if that is more than copying a proof."""
        return 0.0

    def snapshot(self) -> Snapshot:
        """All that `resume` needs. Only solvers whose commands take a checkpoint have the two."""
        raise TypeError(f"{type(self).__name__} takes no checkpoint")

    def resume(self, saved: Saved) -> None:
        """In place of `start`: take up the saved bounds, none of them weaker, whatever the budget."""
        raise TypeError(f"{type(self).__name__} takes no checkpoint")

    def close(self) -> None:
        """Free what the search holds."""


def drive(solver: Solver[Answer], run: Run) -> Answer:
    """Run a solver until it is done or the budget ends, and keep all that the run asks to have kept."""
    with closing(solver), nullcontext() if run.checkpoint is None else closing(run.checkpoint):
        if run.checkpoint is None or not run.checkpoint.restore(solver.resume):
            solver.start()
        _save(solver, run)
        with suppress(CompilingCancelled):
            _search(solver, run)
        _save(solver, run)
        answer = solver.answer()
        if run.proof is not None:
            try:
                solver.write_claim(run.proof, answer)
            except ProofLostError as error:
                run.proof.give_up(str(error))
        return answer


def _search(solver: Solver[Answer], run: Run) -> None:
    shown = None
    with closing(solver.search()) as steps:
        # The first turn of the loop comes before the first step.
        for _ in chain([None], steps):
            if run.disks is not None and run.proof is not None:
                run.disks.look()
            if run.budget.has_audience and (line := _progress(solver, run)) != shown:
                run.budget.report(line)
                shown = line
            if run.budget.spent() or _is_time_for_claim(solver, run.budget):
                return
            if run.checkpoint is not None and run.checkpoint.due():
                _save(solver, run)


def _is_time_for_claim(solver: Solver[Answer], budget: Budget) -> bool:
    """Whether the search must end early, since writing its claim would overrun the limit by too much."""
    seconds = solver.claim_seconds()
    if seconds <= _OVERRUN_SECONDS:
        return False
    remaining = budget.remaining
    limit = budget.seconds + remaining
    excess = seconds - max(_OVERRUN_SECONDS, _OVERRUN_SHARE * limit)
    return remaining < min(excess, _MOST_SHARE_FOR_CLAIM * limit)


def _progress(solver: Solver[Answer], run: Run) -> str:
    if run.disks is None or run.disks.proof_bytes == 0:
        return solver.progress()
    return f"{solver.progress()}; proof {size_in_words(run.disks.proof_bytes)}"


def _save(solver: Solver[Answer], run: Run) -> None:
    if run.checkpoint is not None:
        snapshot = solver.snapshot()
        run.checkpoint.save(snapshot if run.disks is None else run.disks.fitted(snapshot))


def complete(steps: Steps[T]) -> T:
    """Run steps to their end, whatever the budget. This is for work that is known to be short."""
    while True:
        try:
            next(steps)
        except StopIteration as stop:
            result: T = stop.value
            return result


def bounds_line(name: str, lower: Fraction | int, upper: Fraction | int | None) -> str:
    """A line of progress such as `5/2 ≤ HD ≤ 3`. Long fractions are rounded outwards."""
    line = f"{_shown(lower, floor(lower * 10_000))} ≤ {name}"
    if upper is None:
        return line
    return f"{line} ≤ {_shown(upper, ceil(upper * 10_000))}"


def _shown(bound: Fraction | int, ten_thousandths: int) -> str:
    if bound.denominator <= _SHOWN_DENOMINATOR:
        return str(bound)
    whole, part = divmod(ten_thousandths, 10_000)
    return f"{whole}.{part:04}"
