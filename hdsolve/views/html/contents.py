"""What goes on a report's page."""

import base64
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from markupsafe import Markup

from hdsolve.bandits.allocation.result import AllocationResult
from hdsolve.bandits.simulation.result import SimulationResult
from hdsolve.dimensions.result import TITLES, DimensionBounds
from hdsolve.model.bounds import Bound
from hdsolve.model.problem import Problem
from hdsolve.trees.compare.result import ComparisonData
from hdsolve.views.text.terminal import interval
from hdsolve.views.text.trees import least_title

PARTS = {
    "hardness": "The haystack dimension",
    "comparison": "The bounds and the trees",
    "dimensions": "The dimensions",
    "allocations": "The allocations",
    "regret": "The regret curves",
    "certificates": "A certificate",
}
# How the reason starts for a part that there was no time for.
NO_TIME = "the time ran out, or Ctrl-C came, before"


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
        """The name on a command line, where it must not pass for a flag."""
        return shlex.quote(f"./{self.name}" if self.name.startswith("-") else self.name)


@dataclass
class PageContents:
    """A part that is left out is None, and `left_out` holds the reason."""

    title: str
    problem: Problem
    time_limit: float | None
    prior: tuple[int, ...] | None = None  # The weight of each row, if the user gave a prior.
    inputs: tuple[str, ...] = ()  # The files of the prior and the costs, as the user wrote them.
    comparison: ComparisonData | None = None
    dimensions: DimensionBounds | None = None
    allocations: AllocationResult[Any] | None = None
    regret: SimulationResult | None = None
    curves: Markup | None = None
    certificates: list[Download] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    interrupted: bool = False

    def bounds(self) -> dict[str, Bound]:
        """Every bound on the page, by name."""
        bounds: dict[str, Bound] = {TITLES[key]: each for key, each in (self.dimensions or {}).items()}
        if self.comparison is not None:
            if self.comparison.hd is not None:
                bounds.setdefault("HD", self.comparison.hd)
            for optimum in (self.comparison.depth, self.comparison.average, self.comparison.randomized):
                bounds[least_title(optimum)] = optimum
        return bounds

    def shown_warnings(self) -> Iterator[str]:
        """The warnings without the files' folders, which a page that is passed around should not give away."""
        table_file = self.problem.table._origin.path
        for warning in self.warnings:
            shown = warning
            for file in self.inputs:
                shown = shown.replace(file, Path(file).name)
            if table_file is not None:
                # A warning that names the table's file starts with it.
                shown = re.sub(rf"^.*?[/\\](?={re.escape(Path(table_file).name)})", "", shown)
            yield shown

    def cut_short(self) -> Iterator[str]:
        yield from (name for name, bound in self.bounds().items() if bound.status == "bounded")
        panel = None if self.comparison is None else self.comparison.panel
        if panel is not None and panel.status == "bounded":
            yield "Fixed panel"
        if self.allocations is not None and not self.allocations.complete:
            yield "Allocations"
        if self.regret is not None and self.regret.runs < self.regret.runs_asked:
            yield "Regret"

    def summary(self) -> list[tuple[str, str]]:
        """The page's main figures and its gaps, as headings and texts."""
        lines = [(name, interval(bound)) for name, bound in self.bounds().items()]
        cut_short = ", ".join(self.cut_short())
        if cut_short:
            lines.append(("Cut short", cut_short))
        return lines + [("Left out", f"{PARTS[key]}: {reason}") for key, reason in self.left_out.items()]
