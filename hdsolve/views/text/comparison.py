"""A comparison as text."""

import textwrap
from fractions import Fraction

from hdsolve.model.bounds import Bound
from hdsolve.model.names import counted, some
from hdsolve.panels.result import PanelData
from hdsolve.trees.compare.result import ComparisonData, MistakeData, paid_by
from hdsolve.views.text.folding import given_text, near_maximum
from hdsolve.views.text.terminal import aligned, decimal, interval, outward, printable, with_decimal
from hdsolve.views.text.trees import stopped

_LINE_LENGTH = 100
_NAMES_SHOWN = 10
_STEPS_AT_EACH_END = 3
_LONG_DENOMINATOR = 10**9
_PRICED_NAMES = {"depth": "worst-case cost", "average": "average cost"}


def describe_comparison(result: ComparisonData) -> str:
    sentences = [
        textwrap.fill(printable(remark), _LINE_LENGTH, break_on_hyphens=False) for remark in remarks(result)
    ]
    return "\n".join([aligned(bounds_table(result)), "", *sentences])


def greedy_title(result: ComparisonData, rule: str | None) -> str:
    """What to call a rule's tree. The default rule, if it stands alone, is plain "Greedy"."""
    return f"Greedy ({rule})" if _names_rules(result) else "Greedy"


def _names_rules(result: ComparisonData) -> bool:
    return [tree.rule for tree in result.rules] != ["largest"]


def hd_name(result: ComparisonData) -> str:
    return "HD⁻" if result.eps else "HD"


def has_guarantee(result: ComparisonData) -> bool:
    """HD bounds the rule `largest`, and no other."""
    return result.implied is not None and any(tree.rule == "largest" for tree in result.rules)


def measure_name(objective: str, is_priced: bool) -> str:
    """What to call "depth" or "average"."""
    return _PRICED_NAMES[objective] if is_priced else objective


def bounds_table(result: ComparisonData) -> list[tuple[str, str, str, str]]:
    """A header, then a line for each bound, from HD's lower bounds to greedy's guarantee."""
    implied = result.implied
    hd = hd_name(result)
    average = "Average under the prior" if result.greedy._is_weighted else "Average"
    lines = [("Cost" if result.priced else "Queries", "Worst case", average, "Randomized")]
    if implied is not None:
        randomized = "" if implied.randomized is None else _exact(implied.randomized)
        lines.append((f"Lower bound from {hd}", _exact(implied.worst_case), "", randomized))
    lines.append(("Optimal", _cell(result.depth), _cell(result.average), _cell(result.randomized)))
    for tree in result.rules:
        worst_cost, average_cost = paid_by(tree)
        lines.append((greedy_title(result, tree.rule), _exact(worst_cost), _exact(average_cost), ""))
    if result.panel is not None:
        lines.append(("Fixed panel", _cell(result.panel), _cell(result.panel), ""))
    if implied is not None and has_guarantee(result):
        title = f"Guarantee from {hd} (largest)" if _names_rules(result) else f"Greedy's guarantee from {hd}"
        lines.append((title, _exact(implied.greedy), "", ""))
    for tree in result.rules:
        ratios = result.ratios_of(tree)
        title = f"{greedy_title(result, tree.rule)} / optimal"
        lines.append((title, _decimals(ratios["depth"]), _decimals(ratios["average"]), ""))
    return lines


def _exact(value: Fraction | int) -> str:
    """A fraction that would not fit a column is left to `--json`."""
    value = Fraction(value)
    return with_decimal(value) if value.denominator < _LONG_DENOMINATOR else f"about {decimal(value)}"


def _cell(bound: Bound) -> str:
    if bound.status == "optimal" and bound.upper is not None:
        return _exact(bound.upper)
    return _decimals(bound)


def _decimals(bound: Bound) -> str:
    sides = [side for side in dict.fromkeys((bound.lower, bound.upper)) if side is not None]
    return " to ".join(outward(*sides) if len(sides) == 2 else map(decimal, sides))


def remarks(result: ComparisonData) -> list[str]:
    """Sentences on HD, on where greedy goes wrong, and on what was cut short."""
    lines = []
    if result.greedy.given:
        lines.append(f"Given {given_text(result.greedy.given)}.")
    if result.eps:
        lines.append(
            f"Every tree seeks {near_maximum(result.eps)}. Greedy plays this game too: "
            "it is not ε-greedy, whose answers may be off by ε."
        )
    if result.hd is not None:
        under_costs = " under the costs" if result.priced else ""
        lines.append(f"The haystack dimension ({hd_name(result)}){under_costs} is {interval(result.hd)}.")
    if result.hd_reason is not None:
        lines.append(result.hd_reason)
    for tree in result.rules:
        title = greedy_title(result, tree.rule)
        lines += [describe_mistake(each, title) for each in result.mistakes if each.rule == tree.rule]
        ratios = result.ratios_of(tree)
        met = [measure_name(objective, result.priced) for objective in ratios if ratios[objective].upper == 1]
        if met:
            lines.append(f"{title} is optimal for the {' and the '.join(met)}.")
    if result.panel is not None:
        lines += _panel_remarks(result.panel)
    parts = {
        hd_name(result): result.hd,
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


def _panel_remarks(panel: PanelData) -> list[str]:
    if not panel.panel:
        return []
    lines = [
        f"The fixed panel is the price of not adapting: it asks {some(panel.panel, _NAMES_SHOWN)} at once."
    ]
    if panel.unparted:
        lines.append(
            f"No query parts {counted(panel.unparted, 'pair')} of rows, and the panel leaves those out."
        )
    if panel.status != "optimal":
        lines.append("The panel had a short search only; `hdsolve panel` takes it further.")
    return lines


def describe_mistake(mistake: MistakeData, title: str | None = None) -> str:
    """`title` is the `greedy_title` of the mistake's rule, where it stands in a comparison."""
    if title is None:
        title = "Greedy" if mistake.rule == "largest" else f"Greedy ({mistake.rule})"
    verb = "pays" if mistake._is_priced else "takes"
    steps = [f"{query} → {response}" for query, response in mistake.path]
    if len(steps) > 2 * _STEPS_AT_EACH_END + 1:
        steps[_STEPS_AT_EACH_END:-_STEPS_AT_EACH_END] = ["…"]
    place = f"after {', '.join(steps)}" if steps else "at the first query"
    if mistake.proved:
        verdict = "No tree that follows greedy's query does as well"
    else:
        verdict = "Time ran out before it was settled whether this query or a later one is at fault"
    return (
        f"For the {measure_name(mistake.objective, mistake._is_priced)}, {title[0].lower()}{title[1:]} "
        f"first goes wrong {place}, with {counted(mistake.rows, 'row')} left: "
        f"it asks {mistake.greedy_query} and {verb} {decimal(mistake.greedy_cost)} from there, "
        f"where {mistake.better_query} {verb} {decimal(mistake.better_cost)}. {verdict}."
    )
