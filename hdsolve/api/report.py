"""Everything about a class on one HTML page."""

import os
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from types import MappingProxyType
from typing import Any

from hdsolve.api.report_files import Shelf
from hdsolve.api.report_parts import Bandit, Parts
from hdsolve.api.running import open_run
from hdsolve.api.tables import as_table
from hdsolve.api.tasks import make_task
from hdsolve.model.errors import InputError
from hdsolve.model.problem import Problem
from hdsolve.runtime.budget import Progress
from hdsolve.runtime.files import PathLike, atomic_write
from hdsolve.runtime.run import RunOptions
from hdsolve.views.html.page import Contents, page
from hdsolve.views.text.terminal import printable
from hdsolve.views.text.trees import aligned


@dataclass(frozen=True, kw_only=True)
class Report:
    """A page, and the results on it. A part that is None is left out, and `left_out` says why.

    `beside` lists the certificates that were too large to embed, and stand beside the page.
    """

    html: str = field(repr=False)
    output: Path | None
    beside: tuple[Path, ...]
    goal: str
    rows: int
    queries: int
    comparison: Any = field(repr=False)
    dimensions: Any = field(repr=False)
    allocations: Any = field(repr=False)
    regret: Any = field(repr=False)
    cut_short: tuple[str, ...]
    left_out: Mapping[str, str]
    seconds: float
    interrupted: bool
    _summary: tuple[tuple[str, str], ...] = field(repr=False)

    def to_json(self) -> dict[str, Any]:
        """The fields that `--json` prints. Each part is as its own command prints it."""
        parts = {key: getattr(self, key) for key in ("comparison", "dimensions", "allocations", "regret")}
        return {
            **{key: getattr(self, key) for key in ("rows", "queries", "goal", "seconds")},
            "output": self.output and str(self.output),
            "beside": list(map(str, self.beside)),
            "cut_short": list(self.cut_short),
            "left_out": dict(self.left_out),
            **{key: None if part is None else part.to_json() for key, part in parts.items()},
        }

    def __str__(self) -> str:
        written = [f"Wrote {printable(path)}" for path in (self.output, *self.beside) if path]
        return "\n".join([aligned(self._summary), *written])

    def _repr_html_(self) -> str:
        from hdsolve.views.html.notebook import render

        return render(self)


def report(
    table: Any,
    output: PathLike | None = None,
    *,
    goal: str = "max",
    label: str | int | None = None,
    title: str | None = None,
    prior: Any = None,
    prior_column: str | int | None = None,
    memory: str | float | None = None,
    sigma2: object = 1,
    truth: str | int | None = None,
    horizon: int = 100_000,
    runs: int = 100,
    seed: int = 0,
    time_limit: float | None = 60,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Report:
    """Solve all that applies to a table within one time limit, and write it to the page `output`.

    The page holds the haystack, the trees, the dimensions, the allocations and regret curves, and
    certificates. `truth` is the row to simulate: by default the one with the largest c. A part that does
    not apply, or that fails, is left out with its reason. Without `output`, the page is only returned, as
    `.html`.
    """
    table = as_table(table, label)
    problem = Problem(table, goal)
    task = make_task(problem, prior=prior, prior_column=prior_column, memory=memory)
    bandit = Bandit(sigma2, truth, horizon, runs, seed).checked(table)
    path = None if output is None else _page_path(output, prior)
    title = f"A class of {problem.rows} by {problem.queries}" if title is None else str(title)
    contents = Contents(title, problem, time_limit, weighted=prior is not None)
    with ExitStack() as stack:
        stream = None if path is None else stack.enter_context(atomic_write(path))
        shelf = stack.enter_context(Shelf(path))
        run = stack.enter_context(
            open_run(table, RunOptions(time_limit=time_limit, workers=workers, progress=progress))
        )
        Parts(contents, run, shelf).solve(task, bandit)
        seconds, html = run.budget.seconds, page(contents)
        if stream is not None:
            stream.write(html.encode())
    return Report(
        html=html,
        output=path,
        beside=tuple(shelf.beside),
        goal=goal,
        rows=problem.rows,
        queries=problem.queries,
        comparison=contents.comparison,
        dimensions=contents.dimensions,
        allocations=contents.allocations,
        regret=contents.regret,
        cut_short=tuple(contents.cut_short()),
        left_out=MappingProxyType(contents.left_out),
        seconds=seconds,
        interrupted=contents.interrupted,
        _summary=tuple(contents.summary()),
    )


def _page_path(output: PathLike, prior: object) -> Path:
    if not isinstance(output, str | os.PathLike) or Path(output).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"the report is to go to {output!r}; give a name that ends in .html")
    if isinstance(prior, str | os.PathLike) and os.path.realpath(prior) == os.path.realpath(output):
        raise InputError(f"{output} is the prior; choose another name for the report")
    return Path(output)
