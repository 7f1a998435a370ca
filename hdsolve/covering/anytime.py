"""Searches that can be paused, so that several share one time limit and none loses its work."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.runtime.budget import Budget

T = TypeVar("T")
# A computation that yields wherever it may be paused, and returns a T.
Pausable = Generator[None, None, T]


@dataclass
class Standing:
    """What a search has proved so far, and the budget of its present turn.

    The witness of `lower` is `queries`, with the `responses` that they specify.
    """

    upper: int
    lower: int = 0
    certified: bool = True
    queries: list[int] = field(default_factory=list)
    responses: Array | None = None
    budget: Budget = field(default_factory=Budget)
    workers: int = 1

    @property
    def closed(self) -> bool:
        return self.lower == self.upper


@dataclass
class Search:
    """A standing, and the steps that improve it."""

    standing: Standing
    steps: Iterator[None]
    finished: bool = False

    def resume(self, budget: Budget) -> None:
        """Go on until the search ends or `budget` is spent."""
        self.standing.budget = budget
        while not self.finished and not budget.spent():
            try:
                next(self.steps)
            except StopIteration:
                self.finished = True


def row_sets(members: Array) -> list[int]:
    """Each line of a Boolean (sets, rows) array as an int whose bit f stands for row f."""
    packed = np.packbits(members, axis=1, bitorder="little")
    return [int.from_bytes(line.tobytes(), "little") for line in packed]
