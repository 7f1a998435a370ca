"""Greedy strategies, which pick each query by what it does to the rows in hand, and never look further."""

from hdsolve.trees.greedy.rules import GREEDY_RULES, RuleChoice, named_rules, require_rule, rule_name
from hdsolve.trees.greedy.strategy import greedy_plans, greedy_query, greedy_strategy

__all__ = [
    "GREEDY_RULES",
    "RuleChoice",
    "greedy_plans",
    "greedy_query",
    "greedy_strategy",
    "named_rules",
    "require_rule",
    "rule_name",
]
