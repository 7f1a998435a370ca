"""The names of the greedy rules, which docs/greedy.md defines."""

from collections.abc import Callable
from typing import Any

from hdsolve.model.errors import InputError, option

GREEDY_RULES = ("largest", "expected", "parts", "entropy")
# One of these names, or a function that picks one of a list of `Candidate`s.
RuleChoice = str | Callable[[Any], Any]


def require_rule(rule: object) -> None:
    if not callable(rule) and not (isinstance(rule, str) and rule in GREEDY_RULES):
        raise InputError(
            f"{option('rule')} is {rule!r:.60}; give one of {', '.join(GREEDY_RULES)}, or in Python a function"
        )


def rule_name(rule: RuleChoice) -> str:
    """What results call a rule. They hold no function, since they must be able to be pickled."""
    if isinstance(rule, str):
        return rule
    name = getattr(rule, "__name__", "")
    return name if name.isidentifier() and name not in GREEDY_RULES else "function"
