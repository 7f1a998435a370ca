"""Results as HTML for a notebook, from the pieces of the report.

The classes of results live on a higher floor, so they are known here by name.
"""

from typing import Any

from markupsafe import escape

from hdsolve.views.html.environment import fill
from hdsolve.views.html.figures import embedded
from hdsolve.views.html.trees import shown_trees

_TREE_LINES = 1500


def render(result: Any) -> str:
    """One `<div>` that brings its own style and needs no script. Other objects are shown as text."""
    kind = type(result).__name__
    return fill("notebook.html", kind=kind, result=result, tree_lines=_TREE_LINES, **_drawn(kind, result))


def _drawn(kind: str, result: Any) -> dict[str, Any]:
    """What the template cannot work out itself."""
    if kind == "Comparison":
        return {"trees": shown_trees(result)}
    if kind == "Simulation" and result.runs:
        return {"svg": embedded(result.figure())}
    if kind == "Report":
        return {"page": escape(result.html)}
    return {"lines": str(result).split("\n")}
