"""The lines that stand above a tree's outline. `result` is a TreeResult, which lives on a higher floor."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from hdsolve.model.exact import spell
from hdsolve.trees.named.mix import Mix
from hdsolve.views.text.folding import counted, some
from hdsolve.views.text.terminal import interval, printable, with_decimal

_LEAST = {"depth": "Least depth", "average": "Least average", "randomized": "Least randomized cost"}
_SHOWN = 8


def summary(result: Any) -> list[tuple[str, str]]:
    lines = [_greedy_heading(result) if result.method == "greedy" else _optimal_heading(result)]
    if result.mix is not None:
        lines += _mix_lines(result.mix, result.seed)
    if result.tree is None:
        return lines
    unfolded = "" if result.tree.complete else " at most: the tree is too large to unfold in full"
    lines.append(("Depth", f"{result.depth}{unfolded}"))
    if result.average is not None:
        how = " under the prior" if result.total is None else f", a total of {result.total}"
        how += ", if every answer is a row's own entry" if result.tree.eps else ""
        lines.append(("Average", with_decimal(result.average) + how))
        lines.append(("Rows by depth", rows_by_depth(result.rows_by_depth)))
    if result.method == "greedy":
        met = ", so greedy is optimal" if result.lower == result.upper else ""
        lines.append((_LEAST[result.objective], interval(result) + met))
    return lines


def _greedy_heading(result: Any) -> tuple[str, str]:
    eps = result.tree.eps
    name = (
        f"ε-greedy with ε = {spell(eps)}, which finds a maximum to within {spell(2 * eps)}"
        if eps
        else "greedy"
    )
    return "Strategy", name + ("" if result.first is None else f", from {result.first}")


def _optimal_heading(result: Any) -> tuple[str, str]:
    heading = _LEAST[result.objective]
    limits = "" if result.first is None else f" from {result.first}"
    limits += "" if result.max_depth is None else f" within depth {result.max_depth}"
    if result.status == "infeasible":
        return heading, f"infeasible: there is no tree{limits}"
    verdict = "proved optimal" if result.status == "optimal" else stopped(result.interrupted)
    return heading, f"{interval(result)}{limits}, {verdict}" + (
        "" if result.tree else " before a tree was found"
    )


def stopped(interrupted: bool) -> str:
    return "interrupted" if interrupted else "stopped at a limit"


def _mix_lines(mix: Mix, seed: int | None) -> list[tuple[str, str]]:
    trees = tuple(
        str(chance) + ("" if first is None else f" (from {first})")
        for chance, first in zip(mix.probabilities, mix.first_queries, strict=True)
    )
    shuffled = ", each under a random symmetry of the table" if mix.symmetries else ""
    heaviest = sorted(mix.hardest_prior, key=lambda name: -mix.hardest_prior[name])
    groups = [(weight, tuple(names)) for weight, names in groupby(heaviest, mix.hardest_prior.get)]
    prior = [f"{weight} on {'each of ' * (len(names) > 1)}{some(names)}" for weight, names in groups[:_SHOWN]]
    prior += [f"less on {counted(rest, 'row')}"] if (rest := sum(len(g[1]) for g in groups[_SHOWN:])) else []
    shown = "the likeliest; --seed N draws one to play" if seed is None else f"drawn with seed {seed}"
    return [
        ("Mix", counted(len(trees), "tree") + shuffled),
        ("Probabilities", some(trees, _SHOWN)),
        *([("Hardest prior", "; ".join(prior))] if prior else []),
        ("Tree shown", shown),
    ]


def rows_by_depth(counts: Sequence[int]) -> str:
    """`1 at depth 1, 6 at 2`, with a run of equal counts over many depths written once."""
    parts = []
    for count, run in groupby(range(len(counts)), counts.__getitem__):
        depths = list(run) if count else []
        long = len(depths) > 3
        parts += (
            [f"{count} at each of {depths[0]} to {depths[-1]}"]
            if long
            else [f"{count} at {d}" for d in depths]
        )
    return ", ".join(parts)


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """Rows of cells as columns of text that is safe to print."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
