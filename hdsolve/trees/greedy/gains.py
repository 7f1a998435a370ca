"""What a query gains under the rules `expected`, `parts` and `entropy`, in exact arithmetic.

The rows that a query finishes count as one more block. A block has a *weight*, that of its rows, and a *chance*,
in which a row with an uncertain cell counts for its share alone. With W the weight of the set:

- `expected` gains W² − Σ chance·weight: the weight that the response is expected to rule out (Irving's rule).
- `entropy` gains W·ln W − Σ chance·ln chance (Neuwirth's rule).
- `parts` gains the number of blocks less one, if each is smaller than the set (Kooi's rule).

Telling rows of one label apart is worth nothing, and nor is the luck of an uncertain cell. So the first two give
back what the same formula finds within each label. For `entropy` that leaves the mutual information of response
and label, which is Quinlan's information gain.
"""

import math
from collections import Counter, defaultdict
from decimal import Context
from fractions import Fraction
from typing import NamedTuple

from hdsolve.model.problem import Problem
from hdsolve.model.rules import FINISHED
from hdsolve.trees.greedy.growing import OpenSet, shares_of

_FIRST_DIGITS = 30


class ExactGain(NamedTuple):
    """The number (whole + Σ factor·ln(base)) / divisor. A rule uses either `whole` or `logs`."""

    whole: int
    logs: dict[int, int]  # The factors, by base.
    divisor: int


NO_GAIN = ExactGain(0, {}, 1)


def gain_per_cost(problem: Problem, rule: str, query: int, open_set: OpenSet) -> ExactGain:
    rows = open_set.rows
    cost = int(problem.costs[query])
    blocks = problem.blocks_by_code(query, rows)
    if rule == "parts":
        may_keep_all = any(len(block) == len(rows) for code, block in blocks.items() if code != FINISHED)
        return ExactGain(0 if may_keep_all else len(blocks) - 1, {}, cost)

    shares, scale = shares_of(problem, query, open_set)
    # For the whole set, under the key None, and for each label: the chance and the weight of each block.
    chances: dict[int | None, Counter[int]] = defaultdict(Counter)
    weights: dict[int | None, Counter[int]] = defaultdict(Counter)
    for code, block in blocks.items():
        places = rows.searchsorted(block)
        chances[None][code] = shares[places].sum()
        weights[None][code] = open_set.weights[places].sum()
        if problem.rules.shared_labels or scale > 1:
            for place, label in zip(places.tolist(), problem.labels[block].tolist(), strict=True):
                chances[label][code] += shares[place]
                weights[label][code] += open_set.weights[place]

    whole = 0
    logs: Counter[int] = Counter()
    for group, by_code in chances.items():
        sign = 1 if group is None else -1
        total = sum(by_code.values())
        if rule == "expected":
            kept = sum(chance * weights[group][code] for code, chance in by_code.items())
            whole += sign * (total * (total // scale) - kept)
            continue
        logs[total] += sign * total
        for chance in by_code.values():
            logs[chance] -= sign * chance
    return ExactGain(whole, logs, cost * scale)


def exceeds(gain: ExactGain, other: ExactGain) -> bool:
    logs = Counter({base: factor * other.divisor for base, factor in gain.logs.items()})
    logs.subtract({base: factor * gain.divisor for base, factor in other.logs.items()})
    if logs:
        return sign_of_logs(logs) > 0
    return gain.whole * other.divisor > other.whole * gain.divisor


def sign_of_logs(logs: dict[int, int]) -> int:
    """The sign of Σ factor·ln(base). Bases below 2 are left out, as 0·ln 0 is 0.

    The logarithms of coprime numbers are linearly independent. So over a coprime base a sum that still has a
    term is not 0, and enough digits will show its sign.
    """
    terms = {base: factor for base, factor in logs.items() if base > 1 and factor}
    digits = _FIRST_DIGITS
    while terms:
        context = Context(prec=digits)
        values = [factor * Fraction(context.ln(base)) for base, factor in terms.items()]
        total = sum(values)
        # Each logarithm is correctly rounded.
        if abs(total) * 10 ** (digits - 1) > sum(map(abs, values)):
            return 1 if total > 0 else -1
        if digits == _FIRST_DIGITS:
            terms = _over_coprime_base(terms)
        digits *= 2
    return 0


def _over_coprime_base(terms: dict[int, int]) -> dict[int, int]:
    """The same sum of logarithms, by the factor refinement of Bach, Driscoll and Shallit."""
    coprime: dict[int, int] = {}
    waiting = list(terms.items())
    while waiting:
        base, factor = waiting.pop()
        if base == 1 or factor == 0:
            continue
        other = next((other for other in coprime if math.gcd(base, other) > 1), None)
        if other is None:
            coprime[base] = factor
            continue
        common = math.gcd(base, other)
        other_factor = coprime.pop(other)
        waiting += [
            (base // common, factor),
            (other // common, other_factor),
            (common, factor + other_factor),
        ]
    return coprime
