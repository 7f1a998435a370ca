"""A tree result as text: its bounds and costs, above its outline."""

import heapq
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import groupby

from hdsolve.model.exact import spell
from hdsolve.model.names import counted, some
from hdsolve.trees.named.mix import Mix
from hdsolve.trees.named.result import QueryTreeData
from hdsolve.trees.result import RankedQuery, TreeData
from hdsolve.views.text.folding import given_text
from hdsolve.views.text.outline import outline
from hdsolve.views.text.terminal import aligned, interval, with_decimal

_LEAST = {"depth": "Least depth", "average": "Least average", "randomized": "Least randomized cost"}
_LEAST_COST = {
    "depth": "Least worst-case cost",
    "average": "Least average cost",
    "randomized": "Least randomized cost",
}
_SHOWN = 8
_LONGEST_RUN_LISTED = 3


def describe_tree(result: TreeData, unfold: int | None = None) -> str:
    text = aligned(summary(result))
    if result._tree is None:
        return text
    return f"{text}\n\n{outline(result._tree, unfold)}"


def summary(result: TreeData) -> list[tuple[str, str]]:
    """Headings and their texts: all but the tree."""
    is_greedy = result.method == "greedy"
    lines = [_greedy_heading(result) if is_greedy else _optimal_heading(result)]
    if result.given and result._tree is None:
        lines.append(("Given", given_text(result.given)))
    if result.mix is not None:
        lines += _mix_lines(result.mix, result.seed)
    if result._tree is not None:
        lines += _cost_lines(result, result._tree)
    if result.ranking:
        lines += _ranking_lines(result, result.ranking)
    if is_greedy:
        verdict = ", so greedy is optimal" if result.lower == result.upper else ""
        lines.append((least_title(result), interval(result) + verdict))
    return lines


def least_title(result: TreeData) -> str:
    """What `lower` and `upper` bound."""
    return (_LEAST_COST if result._is_priced else _LEAST)[result.objective]


def _greedy_heading(result: TreeData) -> tuple[str, str]:
    name = "greedy" if result.rule in (None, "largest") else f"greedy, by the rule {result.rule}"
    eps = result.eps
    if not result._has_exact_answers:
        name = f"ε-greedy with ε = {spell(eps)}, which finds a maximum to within {spell(2 * eps)}"
    elif eps:
        name += f", to an ε-maximum at ε = {spell(eps)}"
    if result.first is not None:
        name += f", from {result.first}"
    return "Strategy", name


def _optimal_heading(result: TreeData) -> tuple[str, str]:
    heading = least_title(result)
    limits = ""
    if result.first is not None:
        limits += f" from {result.first}"
    if result.max_depth is not None:
        limits += f" within depth {result.max_depth}"
    if result.eps:
        limits += f" to an ε-maximum at ε = {spell(result.eps)}"
    if result.status == "infeasible":
        return heading, f"infeasible: there is no tree{limits}"
    verdict = "proved optimal" if result.status == "optimal" else stopped(result.interrupted)
    if result._tree is None:
        verdict += " before a tree was found"
    return heading, f"{interval(result)}{limits}, {verdict}"


def stopped(interrupted: bool) -> str:
    return "interrupted" if interrupted else "stopped at a limit"


def _cost_lines(result: TreeData, tree: QueryTreeData) -> list[tuple[str, str]]:
    depth = str(result.depth)
    if not tree.complete:
        depth += " at most: the tree is too large to unfold in full"
    if result.average is None:
        return [("Depth", depth)]
    weighting = " under the prior" if result._is_weighted else ""
    average = with_decimal(result.average) + weighting
    if result.total is not None:
        average += f", a total of {result.total}"
    if not result._has_exact_answers:
        average += ", if every answer is a row's own entry"
    by_depth = rows_by_depth(result.rows_by_depth)
    if result._is_uncertain:
        average += ", if the responses of an uncertain cell are equally likely"
        by_depth += ", each at its worst"
    if not result._is_priced or result.worst_cost is None or result.average_cost is None:
        return [("Depth", depth), ("Average", average), ("Rows by depth", by_depth)]
    return [
        ("Worst-case cost", with_decimal(result.worst_cost)),
        ("Average cost", with_decimal(result.average_cost) + weighting),
        ("Depth", depth),
        ("Average depth", average),
        ("Rows by depth", by_depth),
    ]


def _ranking_lines(result: TreeData, ranking: Sequence[RankedQuery]) -> list[tuple[str, str]]:
    last = ranking[-1].upper
    are_others_refuted = result.unranked_lower is None or (last is not None and result.unranked_lower >= last)
    is_proved = are_others_refuted and all(entry.status != "bounded" for entry in ranking)
    lines = [("Best first queries", "proved" if is_proved else f"not settled: {stopped(result.interrupted)}")]
    for place, entry in enumerate(ranking, 1):
        text = f"{entry.query}: {interval(entry)}"
        if entry.status == "optimal":
            text += _as_total(result, entry.upper)
        if entry.alike:
            text += f"; the same for {entry.alike} more, by symmetry"
        lines.append((f"  {place}.", text))
    if result.unranked == 0:
        return lines
    rest = "infeasible"
    if result.unranked_lower is not None:
        rest = f"at least {with_decimal(result.unranked_lower)}{_as_total(result, result.unranked_lower)}"
    return [*lines, (f"  {result.unranked} more", rest)]


def _as_total(result: TreeData, average: Fraction | None) -> str:
    """Those who play games compare totals."""
    if average is None or result.objective != "average" or result.total is None or result._is_priced:
        return ""
    return f", a total of {math.ceil(average * result.rows)}"


def _mix_lines(mix: Mix, seed: int | None) -> list[tuple[str, str]]:
    trees = [
        str(probability) if first is None else f"{probability} (from {first})"
        for probability, first in zip(mix.probabilities, mix.first_queries, strict=True)
    ]
    shuffled = ", each under a random symmetry of the table" if mix.symmetries else ""
    lines = [("Mix", counted(len(trees), "tree") + shuffled), ("Probabilities", some(trees, _SHOWN))]
    if mix.hardest_prior:
        lines.append(("Hardest prior", _heaviest_rows(mix.hardest_prior)))
    shown = "the likeliest; --seed N draws one to play" if seed is None else f"drawn with seed {seed}"
    return [*lines, ("Tree shown", shown)]


def _heaviest_rows(prior: Mapping[str, Fraction]) -> str:
    """The few largest weights, each with its rows. Pairs of integers hash far faster than fractions do."""
    rows_by_ratio = defaultdict(list)
    for name, weight in prior.items():
        rows_by_ratio[weight.as_integer_ratio()].append(name)
    parts = []
    lighter_rows = len(prior)
    for weight in heapq.nlargest(_SHOWN, (prior[names[0]] for names in rows_by_ratio.values())):
        names = rows_by_ratio[weight.as_integer_ratio()]
        parts.append(f"{weight} on each of {some(names)}" if len(names) > 1 else f"{weight} on {names[0]}")
        lighter_rows -= len(names)
    if lighter_rows:
        parts.append(f"less on {counted(lighter_rows, 'row')}")
    return "; ".join(parts)


def rows_by_depth(counts: Sequence[int]) -> str:
    """`1 at 1, 6 at 2`, with a run of equal counts over many depths written once."""
    parts = []
    for count, run in groupby(range(len(counts)), counts.__getitem__):
        if count == 0:
            continue
        depths = list(run)
        if len(depths) > _LONGEST_RUN_LISTED:
            parts.append(f"{count} at each of {depths[0]} to {depths[-1]}")
        else:
            parts += [f"{count} at {depth}" for depth in depths]
    return ", ".join(parts)
