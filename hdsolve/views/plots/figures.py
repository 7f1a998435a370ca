"""Matplotlib plumbing that every plot shares. Nothing here touches pyplot, or leaves a global setting changed."""

import io
import re
import textwrap
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from hdsolve.model.errors import InputError
from hdsolve.model.reprs import shortened
from hdsolve.runtime.files import PathLike
from hdsolve.runtime.outputs import Outputs
from hdsolve.views.text.terminal import printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Without dates, the same figure gives the same bytes.
_METADATA: dict[str, dict[str, None]] = {
    "png": {},
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
    "pdf": {"CreationDate": None},
}


def new_figure(width: float = 7.0, height: float = 4.2) -> "Figure":
    """An empty figure, sized in inches, that lays itself out."""
    from hdsolve.views.plots.plain_figure import PlainFigure

    return PlainFigure(figsize=(width, height), layout="constrained")


def label(text: object, longest: int = 40) -> str:
    """Users' text for a title, tick or legend: one line, shortened, and never read as mathematics."""
    line = re.sub("[\ufffe\uffff]", "\ufffd", printable(text))
    line = shortened(line, longest)
    # A legend leaves out the labels that start with an underscore.
    return (" " if line.startswith("_") else "") + line.replace("$", r"\$")


def wrapped_label(text: object, width: int, most_lines: int) -> str:
    """A `label` that takes several lines before it is shortened."""
    lines = textwrap.wrap(printable(text), width)
    last = " ".join(lines[most_lines - 1 :])
    return "\n".join(label(line, width) for line in [*lines[: most_lines - 1], last] if line)


class PlotFile:
    """One of a run's outputs, in the format that its suffix names. Open it before the solve, to fail early."""

    def __init__(self, outputs: Outputs, path: PathLike) -> None:
        self._format = Path(path).suffix.lower().removeprefix(".")
        if self._format not in _METADATA:
            raise InputError(f"cannot tell the format of the plot {path}; end its name in .png, .svg or .pdf")
        self._file = outputs.open(path)

    def draw(self, figure: "Figure") -> None:
        self._file.write(_render(figure, self._format))


def inline_svg(figure: "Figure") -> str:
    """The figure as an `<svg>` element for an HTML page."""
    text = _render(figure, "svg").decode()
    return text[text.index("<svg") :]


def _render(figure: "Figure", kind: str) -> bytes:
    from matplotlib import rc_context

    buffer = io.BytesIO()
    with rc_context({"svg.hashsalt": "hdsolve"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(buffer, format=kind, dpi=150, metadata=_METADATA[kind])
    return buffer.getvalue()
