"""Pricing: the search for a tree that beats a mix under the mix's hardest prior. Costs are in the problem's units."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Generic, NamedTuple, Protocol, TypeVar

from hdsolve._jit.kernels import Array
from hdsolve.runtime.checkpoint import Saved, Snapshot
from hdsolve.runtime.driver import Steps
from hdsolve.runtime.pieces import Piece
from hdsolve.runtime.proof import Proof
from hdsolve.runtime.run import Run
from hdsolve.runtime.spool import Spool
from hdsolve.symmetry import Group
from hdsolve.trees.randomized.parameters import RandomizedParameters
from hdsolve.trees.task import Task


class PriorBound(NamedTuple):
    """A prior under which every tree averages at least `value`, with the proof. None if no tree fits the cap."""

    value: Fraction | None
    weights: Sequence[int]
    lemmas: Spool


class SearchUnderPrior(Protocol):
    """What `PriorSearch` and `UncertainSearch` have in common."""

    weights: Sequence[int]
    plan: Array | None
    is_stuck: bool

    @property
    def work(self) -> int: ...

    @property
    def is_open(self) -> bool: ...

    @property
    def least_average(self) -> Fraction | None: ...

    def offer(self, plan: Array | None) -> None: ...

    def take_counting_bound(self) -> None: ...

    def raise_lower(self, work: int) -> Steps[None]: ...


Search = TypeVar("Search", bound=SearchUnderPrior)


class Pricing(ABC, Generic[Search]):
    """A search under one prior after another, from `start` or `resume` on.

    Attributes:
        search: the one under the current prior.
        group: symmetries of the task, which keep every prior.
    """

    search: Search
    group: Group

    def __init__(self, task: Task, run: Run, parameters: RandomizedParameters) -> None:
        self._task = task
        self._run = run
        self._parameters = parameters
        self._uniform = (1,) * task.problem.rows
        self._bound = PriorBound(Fraction(0), self._uniform, Spool())  # The best of the earlier priors.
        self._pricing_work = 0
        self._proof_work = 0

    @abstractmethod
    def start(self) -> None:
        """Begin under the uniform prior, with a greedy plan."""

    @abstractmethod
    def aim_below(self, plan: Array, weights: Sequence[int]) -> None:
        """Change to a new prior, and set out to beat a plan under it."""

    @abstractmethod
    def next_column(self) -> Steps[Array | None]:
        """A plan that beats the one aimed at, or else the best there is."""

    @abstractmethod
    def close(self) -> None:
        """Free what the search holds."""

    @abstractmethod
    def _steps(self) -> Iterator[bytes | Piece]:
        """The proof of the current search's lower bound."""

    @abstractmethod
    def _write_preamble(self, proof: Proof, weights: Sequence[int]) -> None:
        """The steps between the mix and the lemmas of a prior."""

    @abstractmethod
    def _search_snapshot(self) -> Snapshot:
        """The current prior, and the search under it."""

    @abstractmethod
    def _resume_search(self, saved: Saved) -> None:
        """Take up what `_search_snapshot` gave."""

    @property
    def lower(self) -> Fraction | None:
        """The best lower bound under any prior so far, or None if no tree fits the cap."""
        latest = self.search.least_average
        return latest if self._beats_bound(latest) else self._bound.value

    @property
    def hardest_weights(self) -> Sequence[int]:
        """The prior that gives `lower`."""
        return self.search.weights if self._beats_bound(self.search.least_average) else self._bound.weights

    def _beats_bound(self, value: Fraction | None) -> bool:
        return self._bound.value is not None and (value is None or value > self._bound.value)

    def _keep_bound(self) -> None:
        latest = self.search.least_average
        if self._beats_bound(latest):
            self._bound = PriorBound(latest, self.search.weights, Spool(self._steps()))

    def proof_seconds(self) -> float:
        """About how long `write_proof` may take, if that is more than copying a proof."""
        return 0.0

    def write_proof(self, proof: Proof) -> None:
        """The steps that follow the mix, and prove `lower`."""
        self._write_preamble(proof, self.hardest_weights)
        is_latest = self._beats_bound(self.search.least_average)
        proof.write_all(self._steps() if is_latest else self._bound.lemmas.pieces())

    def snapshot(self) -> Snapshot:
        snapshot = self._search_snapshot()
        value, weights, lemmas = self._bound
        bound = {"value": None if value is None else str(value), "weights": saved_weights(weights)}
        return replace(
            snapshot,
            state={**snapshot.state, "bound": bound},
            proofs={**snapshot.proofs, "bound": lemmas.pieces()},
        )

    def resume(self, saved: Saved) -> None:
        if saved.version == 1:
            value, weights = saved.state["floor"]
            lemmas = saved.proof("floor")
        else:
            value = saved.state["bound"]["value"]
            weights = saved.state["bound"]["weights"]
            lemmas = saved.proof("bound")
        self._bound = PriorBound(
            value=None if value is None else Fraction(value),
            weights=read_weights(self._task, weights),
            lemmas=Spool(lemmas),
        )
        self._resume_search(saved)

    def _raise_lower_if_due(self, least_work: int) -> Steps[None]:
        """Columns alone never raise the lower bound, so a share of the work goes to proofs."""
        search = self.search
        self._pricing_work += search.work
        is_due = self._pricing_work >= self._parameters.proof_share * self._proof_work
        if self._parameters.rising_targets and is_due:
            before = search.work
            yield from search.raise_lower(max(least_work, self._proof_work))
            self._proof_work += search.work - before


def saved_weights(weights: Sequence[int]) -> list[str]:
    """In hexadecimal, which Python converts at any length."""
    return [hex(weight) for weight in weights]


def read_weights(task: Task, saved: Sequence[str]) -> tuple[int, ...]:
    if len(saved) != task.problem.rows:
        raise ValueError("a prior does not fit the table")
    return tuple(int(weight, 16) for weight in saved)
