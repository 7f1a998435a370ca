"""Sharing one time limit between searches that cannot be paused."""

from collections.abc import Callable
from dataclasses import replace

from hdsolve.runtime.budget import Budget
from hdsolve.runtime.run import Run

# A part starts again only if it gets this many times its first share.
_WORTH_A_RESTART = 1.5


def share_out(run: Run, names: list[str], attempt: Callable[[str, Run], bool]) -> None:
    """Give each part an equal share of the time that is left; `attempt` says whether the part closed.

    Time that the later parts leave goes back to the open ones, if it is enough to be worth starting again.
    """
    first_shares_of_open_parts = {}
    for position, name in enumerate(names):
        share = run.budget.remaining / (len(names) - position)
        if not attempt(name, named_part(run, name, share)):
            first_shares_of_open_parts[name] = share
    for position, (name, first_share) in enumerate(first_shares_of_open_parts.items()):
        share = run.budget.remaining / (len(first_shares_of_open_parts) - position)
        if share > _WORTH_A_RESTART * first_share:
            attempt(name, named_part(run, name, share))


def named_part(run: Run, name: str, seconds: float) -> Run:
    """The run for one part, whose lines of progress start with its name."""
    whole = run.budget
    whole.report(f"{name}: starting")
    return replace(run, budget=Budget(seconds, lambda line: whole.report(f"{name}: {line}"), whole))
