"""From the contents of an empty page to the finished report."""

from pathlib import Path

from hdsolve.model.frozen import FrozenMapping
from hdsolve.reporting.parts import PartSolvers, ReportParts
from hdsolve.reporting.result import ReportData
from hdsolve.runtime.run import Run
from hdsolve.views.html.contents import PageContents
from hdsolve.views.html.page import ReportPage


def write_report(contents: PageContents, solvers: PartSolvers, run: Run, output: Path | None) -> ReportData:
    """Solve the parts, and write the page to the run's outputs."""
    file = None if output is None else run.outputs.open(output)
    page = ReportPage(contents)
    ReportParts(contents, solvers, run, output).solve()
    seconds = run.budget.seconds
    html = page.render()
    if file is not None:
        file.write(html.encode())
    beside = []
    if output is not None:
        beside = [output.with_name(each.name) for each in contents.certificates if each.content is None]
    return ReportData(
        html=html,
        output=output,
        beside=tuple(beside),
        goal=contents.problem.goal,
        rows=contents.problem.rows,
        queries=contents.problem.queries,
        comparison=contents.comparison,
        dimensions=contents.dimensions,
        allocations=contents.allocations,
        regret=contents.regret,
        cut_short=tuple(contents.cut_short()),
        left_out=FrozenMapping(contents.left_out),
        warnings=contents.warnings,
        seconds=seconds,
        interrupted=contents.interrupted,
        _summary=tuple(contents.summary()),
    )
