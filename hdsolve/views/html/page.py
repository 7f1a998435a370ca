"""The report as one HTML page that needs no network and no script."""

import base64
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib import metadata, resources
from typing import Any, NamedTuple
from urllib.parse import quote

from markupsafe import Markup

from hdsolve.dimensions.result import TITLES
from hdsolve.model.bounds import Bound
from hdsolve.model.problem import Problem
from hdsolve.views.html import heatmap, trees
from hdsolve.views.html.environment import fill
from hdsolve.views.text.terminal import interval

PARTS = {
    "hardness": "The haystack dimension",
    "comparison": "The bounds and the trees",
    "dimensions": "The dimensions",
    "allocations": "The allocations",
    "regret": "The regret curves",
    "certificates": "A certificate",
}
_ROWS_IN_SIGHT = 16


class Download(NamedTuple):
    """A file that the page offers: embedded if it has `content`, and beside the page otherwise."""

    name: str
    about: str
    size: int
    content: bytes | None

    @property
    def link(self) -> Markup:
        if self.content is None:
            return Markup("./" + quote(self.name, errors="surrogateescape"))
        return Markup("data:application/octet-stream;base64," + base64.b64encode(self.content).decode())

    @property
    def argument(self) -> str:
        return shlex.quote("./" * self.name.startswith("-") + self.name)


@dataclass
class Contents:
    """What goes on a page. A part that is left out is None, and `left_out` holds the reason."""

    title: str
    problem: Problem
    time_limit: float | None
    weighted: bool = False
    comparison: Any = None
    dimensions: Any = None
    allocations: Any = None
    regret: Any = None
    curves: Markup | None = None
    certificates: list[Download] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    interrupted: bool = False

    def bounds(self) -> dict[str, Bound]:
        """Every bound on the page, by name."""
        bounds = {TITLES[key]: each for key, each in (self.dimensions or {}).items()}
        if self.comparison is not None:
            if self.comparison.hd is not None:
                bounds.setdefault("HD", self.comparison.hd)
            bounds["Least depth"], bounds["Least average"] = self.comparison.depth, self.comparison.average
            bounds["Least randomized cost"] = self.comparison.randomized
        return bounds

    def cut_short(self) -> Iterator[str]:
        yield from (name for name, bound in self.bounds().items() if bound.status == "bounded")
        if self.allocations is not None and not self.allocations.complete:
            yield "Allocations"
        if self.regret is not None and self.regret.runs < self.regret.runs_asked:
            yield "Regret"

    def summary(self) -> list[tuple[str, str]]:
        """The page's main figures and its gaps, as headings and texts."""
        lines = [(name, interval(bound)) for name, bound in self.bounds().items()]
        lines += [("Cut short", ", ".join(cut))] if (cut := list(self.cut_short())) else []
        return lines + [("Left out", f"{PARTS[key]}: {reason}") for key, reason in self.left_out.items()]


def page(contents: Contents) -> str:
    problem, comparison = contents.problem, contents.comparison
    table, hd = problem.table, comparison and comparison.hd
    witness = [] if hd is None else [int(row) for row in hd.witness_rows]
    small, maxima = heatmap.fits_grid(table), problem.goal == "max"
    # In a long table, the marked rows would be out of sight.
    moved = problem.rows > _ROWS_IN_SIGHT
    order = list(dict.fromkeys([*(witness if moved else ()), *range(problem.rows)]))
    checker = resources.files("hdsolve.certificates").joinpath("checker.py").read_bytes()
    return fill(
        "page.html",
        **vars(contents),
        parts=PARTS,
        table=table,
        hd=hd,
        bounds=contents.bounds(),
        cut_short=list(contents.cut_short()),
        grid=heatmap.grid(table, order, range(problem.queries), witness, maxima) if small else None,
        picture=None if small else heatmap.picture(table, witness, maxima),
        witness=heatmap.witness_grid(problem, witness) if witness else None,
        trees=comparison and trees.shown_trees(comparison),
        tree_lines=trees.MOST_LINES,
        moved=moved,
        checker=Download("checker.py", "", len(checker), checker),
        version=metadata.version("hdsolve"),
    )
