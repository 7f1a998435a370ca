"""The report as one HTML page that needs no network and no script."""

from collections.abc import Sequence
from importlib import metadata, resources

from hdsolve.trees.named.given import named_answers
from hdsolve.views.html import amounts, compared, heatmap, trees
from hdsolve.views.html.contents import PARTS, Download, PageContents
from hdsolve.views.html.environment import fill, load_templates
from hdsolve.views.html.unfinished import unfinished
from hdsolve.views.html.wording import ReaderWords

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
        self._costs = amounts.cost_list(problem)
        self._prior = None if contents.prior is None else amounts.prior_list(problem, contents.prior)
        load_templates("report/", "pieces/")

    def render(self) -> str:
        """The page, with the contents as they are now."""
        contents = self._contents
        problem = contents.problem
        comparison = contents.comparison
        hd = None if comparison is None else comparison.hd
        witness = () if hd is None else hd.witness_rows
        checker = resources.files("hdsolve.certificates").joinpath("checker.py").read_bytes()
        words = ReaderWords.of_problem(problem)
        # To mark every row would tell the reader nothing.
        marked = witness if len(witness) < problem.rows else ()
        return fill(
            "report/page.html",
            words=words,
            **vars(contents),
            parts=PARTS,
            table=problem.table,
            hd=hd,
            bounds=contents.bounds(),
            shown_warnings=list(contents.shown_warnings()),
            cost_list=self._costs,
            prior_list=self._prior,
            given=named_answers(problem),
            unfinished=unfinished(contents, words),
            marked=marked,
            grid=self._grid(marked) if self._picture is None else None,
            picture=self._picture,
            marks=heatmap.marks(problem.table, marked),
            witness=heatmap.witness_grid(problem, witness) if witness else None,
            best=[] if comparison is None else compared.best_trees(comparison),
            greedy=None if comparison is None else compared.greedy_trees(comparison)[0],
            tree_lines=trees.MOST_LINES,
            moved=self._moves_marked_rows,
            checker=Download("checker.py", "", len(checker), checker),
            version=metadata.version("hdsolve"),
        )

    def _grid(self, marked: Sequence[int]) -> heatmap.HeatGrid:
        problem = self._contents.problem
        first_rows = marked if self._moves_marked_rows else ()
        rows = list(dict.fromkeys([*first_rows, *range(problem.rows)]))
        return heatmap.grid(problem, rows, marked)
