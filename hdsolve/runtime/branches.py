"""A depth-first search as a tree of branches that can pause, split and move between workers.

A branch is a job with its paused stack. It may split parts of its work off as new branches, and then waits for
them when it gets that far. So no work is done twice, and a branch that turns out large is split in its turn.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, Protocol, Self

# A target that comes from further up only saves a little work.
_UPDATED_ANCESTORS = 16


class PausedStack(Protocol):
    """A search between two turns. It is small and picklable."""

    @property
    def outcome(self) -> Any:
        """What the search found, or None while it is unfinished."""

    @property
    def incumbent(self) -> Any:
        """The best solution so far, as an outcome, or None."""

    @property
    def has_begun(self) -> bool:
        """Only a search that has run for a slice can be resumed."""

    @property
    def is_waiting(self) -> bool:
        """Whether it cannot go on before a job that was split off reports."""

    def split_off(self, most: int, least_slices: float, *, is_speculating: bool) -> list[Any]:
        """Up to `most` jobs, each likely to take so many slices of work.

        Unless it is speculating, it gives only work that it is all but sure to need.
        """

    def needs(self, job: Any) -> bool:
        """Whether a job that was split off is still of use."""

    def merge(self, job: Any, outcome: Any, *, is_final: bool) -> None:
        """Take in the outcome or the incumbent of a job that it needs."""

    def updated(self, job: Any) -> Any:
        """A job that was split off, with the best target that the stack now has for it."""

    def follow(self, job: Any) -> None:
        """Take up the target of its own updated job."""


class SearchBranch:
    """While it `is_away` on a turn, its stack is the one from before, and must not be changed.

    Attributes:
        order: sorts the branches as one worker would reach them.
        has_spread: of a root, whether it has gone to the workers.
    """

    def __init__(self, job: Any, parent: Self | None = None) -> None:
        self.job = job
        self.stack: PausedStack | None = None
        self.parent = parent
        self.order: tuple[int, ...] = () if parent is None else (*parent.order, parent._splits)
        self.root: SearchBranch = self if parent is None else parent.root
        self.has_spread = False
        self.is_away = False
        self.is_dropped = False
        self._children: dict[SearchBranch, None] = {}
        self._splits: int = 0
        self._inbox: list[tuple[SearchBranch, Any, bool]] = []

    @property
    def can_run(self) -> bool:
        if self.is_away or self.is_dropped:
            return False
        return self.stack is None or (self.stack.outcome is None and not self.stack.is_waiting)

    def split(self, most: int, least_slices: float, *, is_speculating: bool) -> "list[SearchBranch]":
        children = []
        if self.stack is not None:
            for job in self.stack.split_off(most, least_slices, is_speculating=is_speculating):
                self._splits += 1
                children.append(SearchBranch(job, parent=self))
        self._children.update(dict.fromkeys(children))
        return children

    def update_target(self) -> None:
        """Hand the better bounds that other branches have found down to this one."""
        path = [self]
        while (parent := path[-1].parent) is not None and len(path) <= _UPDATED_ANCESTORS:
            path.append(parent)
        for parent, branch in pairwise(reversed(path)):
            if parent.stack is not None:
                branch.job = parent.stack.updated(branch.job)
            if branch.stack is not None and not branch.is_away:
                branch.stack.follow(branch.job)

    def settle(self) -> "Iterator[SearchBranch]":
        """Take in what the children have reported, and report upwards. Yield each branch that has changed."""
        branch: SearchBranch | None = self
        while branch is not None and branch.stack is not None and not (branch.is_away or branch.is_dropped):
            branch._read_inbox(branch.stack)
            yield branch
            branch = branch._report(branch.stack)

    def _read_inbox(self, stack: PausedStack) -> None:
        for child, outcome, is_final in self._inbox:
            if stack.needs(child.job):
                stack.merge(child.job, outcome, is_final=is_final)
        self._inbox.clear()
        for child in [child for child in self._children if not stack.needs(child.job)]:
            del self._children[child]
            child.drop()

    def _report(self, stack: PausedStack) -> "SearchBranch | None":
        """Return the parent, if there is news for it."""
        if self.parent is None:
            return None
        if stack.outcome is not None:
            del self.parent._children[self]
            self.parent._inbox.append((self, stack.outcome, True))
            return self.parent
        if stack.incumbent is None:
            return None
        self.parent._inbox.append((self, stack.incumbent, False))
        return self.parent

    def family(self) -> "Iterator[SearchBranch]":
        """The branch, and all that was split off from it."""
        waiting: list[SearchBranch] = [self]
        while waiting:
            branch = waiting.pop()
            waiting += branch._children
            yield branch

    def drop(self) -> None:
        for branch in self.family():
            branch.is_dropped = True
