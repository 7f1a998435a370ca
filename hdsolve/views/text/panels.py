"""A panel in words."""

from hdsolve.model.errors import option
from hdsolve.model.names import counted, some
from hdsolve.panels.result import PanelData
from hdsolve.views.text.folding import given_text
from hdsolve.views.text.terminal import printable, with_decimal

_LINES_SHOWN = 10


def describe_panel(result: PanelData) -> str:
    lines = [_headline(result)]
    if result.given:
        lines.append(f"Given {given_text(result.given)}.")
    lines += [*_queries(result), *_unparted(result), *_merged(result)]
    if result.status != "optimal" and not result.interrupted:
        lines.append(f"A cheaper panel may exist; {option('time_limit')} allows longer.")
    return "\n".join(map(printable, lines))


def _headline(result: PanelData) -> str:
    value = with_decimal(result.upper)
    if result.status != "optimal":
        value = f"between {with_decimal(result.lower)} and {value}"
    if result.priced:
        headline = f"The cheapest panel costs {value}"
    else:
        headline = f"The smallest panel has {value} {'query' if result.upper == 1 else 'queries'}"
    if not result.certified:
        return f"{headline}; the panel is checked, and the lower bound is CP-SAT's word, not certified"
    if result.status == "optimal":
        return f"{headline}, proved"
    return f"{headline}, both sides proved; the search was stopped before they met"


def _queries(result: PanelData) -> list[str]:
    if not result.panel:
        return ["There is nothing that a query could tell apart."]
    subject = counted(result.rows, "row") if result.labels is None else counted(result.labels, "label")
    verb = "tells" if len(result.panel) == 1 else "tell"
    extent = ", as far as any can" if result.unparted else ""
    heading = (
        f"{len(result.panel)} of {counted(result.queries, 'query', 'queries')} {verb} the {subject} apart"
    )
    return [f"{heading}{extent}:", *(f"  {name}" for name in result.panel)]


def _unparted(result: PanelData) -> list[str]:
    if not result.unparted:
        return []
    unlike = "" if result.labels is None else " with different labels"
    lines = [f"No query parts {counted(result.unparted, 'pair')} of rows{unlike}:"]
    lines += [f"  {row} and {other}" for row, other in result.unparted_pairs[:_LINES_SHOWN]]
    if result.unparted > _LINES_SHOWN:
        listed = "them all" if result.unparted == len(result.unparted_pairs) else len(result.unparted_pairs)
        lines.append(f"  … and {result.unparted - _LINES_SHOWN} more (--json lists {listed})")
    return lines


def _merged(result: PanelData) -> list[str]:
    """Under labels, equal rows matter only if their labels differ, and the reader has warned of those."""
    if not result.merged or result.labels is not None:
        return []
    lines = ["Equal rows count as one, since nothing parts them:"]
    lines += [f"  {some(names, _LINES_SHOWN)}" for names in result.merged[:_LINES_SHOWN]]
    if len(result.merged) > _LINES_SHOWN:
        lines.append(
            f"  … and {counted(len(result.merged) - _LINES_SHOWN, 'more group')} (--json lists them all)"
        )
    return lines
