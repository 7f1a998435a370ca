"""The report as one HTML page that needs no network and no script."""

from collections.abc import Sequence
from importlib import metadata, resources

from hdsolve.trees.named.given import named_answers
from hdsolve.views.html import heatmap, trees
from hdsolve.views.html.contents import PARTS, Download, PageContents
from hdsolve.views.html.environment import fill, load_templates

_ROWS_IN_SIGHT = 16


class ReportPage:
    """Make it before the solve: what needs no result is done at once, so that little is left after the limit."""

    def __init__(self, contents: PageContents) -> None:
        self._contents = contents
        problem = contents.problem
        # In a long table, the marked rows would be out of sight.
        self._moves_marked_rows = problem.rows > _ROWS_IN_SIGHT
        self._picture = None
        if not heatmap.fits_grid(problem.table):
            self._picture = heatmap.picture(problem.table, one_scale=problem.rules.maxima_finish)
        load_templates("page.html", "pieces.html")

    def render(self) -> str:
        """The page, with the contents as they are now."""
        contents = self._contents
        problem = contents.problem
        comparison = contents.comparison
        hd = None if comparison is None else comparison.hd
        witness = () if hd is None else hd.witness_rows
        checker = resources.files("hdsolve.certificates").joinpath("checker.py").read_bytes()
        return fill(
            "page.html",
            **vars(contents),
            parts=PARTS,
            table=problem.table,
            hd=hd,
            bounds=contents.bounds(),
            shown_warnings=list(contents.shown_warnings()),
            priced=problem.setting.is_priced,
            given=named_answers(problem),
            cut_short=list(contents.cut_short()),
            grid=self._grid(witness) if self._picture is None else None,
            picture=self._picture,
            marks=heatmap.marks(problem.table, witness),
            witness=heatmap.witness_grid(problem, witness) if witness else None,
            trees=None if comparison is None else trees.shown_trees(comparison),
            tree_lines=trees.MOST_LINES,
            moved=self._moves_marked_rows,
            checker=Download("checker.py", "", len(checker), checker),
            version=metadata.version("hdsolve"),
        )

    def _grid(self, witness: Sequence[int]) -> heatmap.HeatGrid:
        problem = self._contents.problem
        first_rows = witness if self._moves_marked_rows else ()
        rows = list(dict.fromkeys([*first_rows, *range(problem.rows)]))
        return heatmap.grid(problem, rows, witness)
