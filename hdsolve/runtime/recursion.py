"""Recursion with a memo, in slices. Generators stand in for calls: a tree can be as deep as its table is long."""

from collections.abc import Callable, Generator, Hashable
from typing import Any, Protocol, TypeVar

from hdsolve.runtime.driver import Steps


class _Keyed(Protocol):
    @property
    def key(self) -> Hashable: ...


Case = TypeVar("Case", bound=_Keyed)
Answer = TypeVar("Answer")


def recurse(
    root: Case, solve: Callable[[Case], Generator[Case | None, Any, Answer | None]]
) -> Steps[Answer | None]:
    """The answer to the root, or None as soon as any case has none.

    `solve` yields a smaller case to be sent its answer, and None between slices. Equal keys are solved once.
    """
    known: dict[Hashable, Answer] = {}
    stack = [(root, solve(root))]
    reply: Answer | None = None
    try:
        while stack:
            case, solving = stack[-1]
            try:
                request = solving.send(reply)
            except StopIteration as stop:
                reply = stop.value
                if reply is None:
                    return None
                known[case.key] = reply
                stack.pop()
                continue
            if request is None:
                reply = None
                yield
                continue
            reply = known.get(request.key)
            if reply is None:
                stack.append((request, solve(request)))
        return reply
    finally:
        for _, solving in stack:
            solving.close()
