"""The names of the greedy rules, which docs/greedy.md defines."""

from collections.abc import Callable, Sequence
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


def named_rules(rules: RuleChoice | Sequence[RuleChoice]) -> dict[str, RuleChoice]:
    """One rule or a list of them, each once, by name. Functions of the same name are numbered."""
    listed: list[Any] = list(rules) if isinstance(rules, list | tuple) else [rules]
    if not listed:
        raise InputError(f"{option('rule')} is an empty list; give one or more of {', '.join(GREEDY_RULES)}")
    named: dict[str, RuleChoice] = {}
    for rule in listed:
        require_rule(rule)
        if rule not in named.values():
            name = rule_name(rule)
            named[f"{name} {len(named) + 1}" if name in named else name] = rule
    return named
