"""A comparison as text."""

import textwrap

from hdsolve.model.bounds import Bound
from hdsolve.trees.compare.result import ComparisonData, MistakeData
from hdsolve.trees.result import tree_costs
from hdsolve.views.text.terminal import decimal, interval, outward, printable, with_decimal
from hdsolve.views.text.trees import aligned, stopped

_LINE_LENGTH = 100
_STEPS_AT_EACH_END = 3


def describe_comparison(result: ComparisonData) -> str:
    sentences = [
        textwrap.fill(printable(remark), _LINE_LENGTH, break_on_hyphens=False) for remark in remarks(result)
    ]
    return "\n".join([aligned(bounds_table(result)), "", *sentences])


def bounds_table(result: ComparisonData) -> list[tuple[str, str, str, str]]:
    """A header, then a line for each bound, from HD's lower bounds to greedy's guarantee."""
    implied = result.implied
    greedy_depth, greedy_average = tree_costs(result.greedy)
    average = "Average under the prior" if result.greedy.total is None else "Average"
    lines = [("Queries", "Worst case", average, "Randomized")]
    if implied is not None:
        lines.append(("Lower bound from HD", str(implied.worst_case), "", with_decimal(implied.randomized)))
    lines.append(("Optimal", _cell(result.depth), _cell(result.average), _cell(result.randomized)))
    lines.append(("Greedy", str(greedy_depth), with_decimal(greedy_average), ""))
    if implied is not None:
        lines.append(("Greedy's guarantee from HD", str(implied.greedy), "", ""))
    ratios = result.ratios
    lines.append(("Greedy / optimal", _decimals(ratios["depth"]), _decimals(ratios["average"]), ""))
    return lines


def _cell(bound: Bound) -> str:
    return interval(bound) if bound.status == "optimal" else _decimals(bound)


def _decimals(bound: Bound) -> str:
    sides = [side for side in dict.fromkeys((bound.lower, bound.upper)) if side is not None]
    return " to ".join(outward(*sides) if len(sides) == 2 else map(decimal, sides))


def remarks(result: ComparisonData) -> list[str]:
    """Sentences on HD, on where greedy goes wrong, and on what was cut short."""
    lines = []
    if result.hd is not None:
        lines.append(f"The haystack dimension (HD) is {interval(result.hd)}.")
    if result.hd_reason is not None:
        lines.append(result.hd_reason)
    lines += map(describe_mistake, result.mistakes)
    met = [objective for objective, ratio in result.ratios.items() if ratio.upper == 1]
    if met:
        lines.append(f"Greedy is optimal for the {' and the '.join(met)}.")
    parts = {
        "HD": result.hd,
        "depth": result.depth,
        "average": result.average,
        "randomized": result.randomized,
    }
    still_open = [name for name, part in parts.items() if part is not None and part.status != "optimal"]
    if still_open:
        advice = "" if result.interrupted else " A larger --time-limit may close them."
        lines.append(
            f"Not closed, {stopped(result.interrupted)}: {', '.join(still_open)}. The bounds are proved.{advice}"
        )
    return [*lines, *result.borrowed]


def describe_mistake(mistake: MistakeData) -> str:
    steps = [f"{query} → {response}" for query, response in mistake.path]
    if len(steps) > 2 * _STEPS_AT_EACH_END + 1:
        steps[_STEPS_AT_EACH_END:-_STEPS_AT_EACH_END] = ["…"]
    place = f"after {', '.join(steps)}" if steps else "at the first query"
    if mistake.proved:
        verdict = "No tree that follows greedy's query does as well"
    else:
        verdict = "Time ran out before it was settled whether this query or a later one is at fault"
    return (
        f"For the {mistake.objective}, greedy first goes wrong {place}, with {mistake.rows} rows left: "
        f"it asks {mistake.greedy_query} and takes {float(mistake.greedy_cost):.6g} from there, "
        f"where {mistake.better_query} takes {float(mistake.better_cost):.6g}. {verdict}."
    )
