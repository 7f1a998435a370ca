"""The dimensions in words: what each is, and what its witness shows."""

from typing import Any

from hdsolve.views.text.folding import some
from hdsolve.views.text.terminal import interval
from hdsolve.views.text.trees import aligned

TITLES = {
    "hd": "HD",
    "hd_star": "HD*",
    "vc": "VC",
    "littlestone": "Littlestone",
    "teaching": "Teaching",
    "xtd": "Extended teaching",
}
MEANINGS = {
    "hd": "the largest |S| / k(S) over sets S of rows",
    "hd_star": "HD with the rows weighted freely",
    "vc": "the most queries on which every pattern occurs",
    "littlestone": "the deepest complete tree whose every path fits a row",
    "teaching": "the fewest queries that single out the hardest row",
    "xtd": "the same for any responses, not only those of a row",
}
_NAMES_SHOWN = 10


def evidence(key: str, dimension: Any) -> str:
    """What the witness of a dimension shows."""
    names = some(dimension.witness, _NAMES_SHOWN)
    if not dimension.witness:
        return ""
    if key == "hd_star" and max(dimension.weights) > 1:
        weighted = zip(dimension.witness, dimension.weights, strict=True)
        return "rows " + some(tuple(f"{name} ×{weight}" for name, weight in weighted), _NAMES_SHOWN)
    if key in ("hd", "hd_star"):
        return f"rows {names}"
    if key == "vc":
        return f"shatters {names}"
    if key == "littlestone":
        return f"a complete tree from {dimension.witness[0]}"
    if dimension.row is not None:
        return f"{dimension.row} is singled out by {names}"
    return f"responses that fit no row are specified by {names}"


def omissions(result: Any) -> list[str]:
    """One sentence for each reason why dimensions are left out."""
    titles: dict[str, list[str]] = {}
    for key, reason in result.left_out.items():
        titles.setdefault(reason, []).append(TITLES[key])
    return [f"Left out: {', '.join(each)} ({reason})." for reason, each in titles.items()]


def describe(result: Any) -> str:
    lines = [
        (TITLES[key], interval(each) + ("" if each.certified else " (on CP-SAT's word)"), evidence(key, each))
        for key, each in result.items()
    ]
    notes = omissions(result)
    if any(each.status != "optimal" for each in result.values()):
        notes.insert(
            0, "Interrupted." if result.interrupted else "Stopped early; --time-limit allows longer."
        )
    return "\n".join([aligned(lines), *notes])
