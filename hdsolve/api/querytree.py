"""A query tree as users hold it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from hdsolve.api.predict import Predictions, predict
from hdsolve.api.tree_table import problem_of_tree
from hdsolve.model.errors import InputError, option, require_count
from hdsolve.runtime.files import PathLike, atomic_write
from hdsolve.trees.named import storage
from hdsolve.trees.named.collector import collector_paused
from hdsolve.trees.named.result import QueryTreeData
from hdsolve.views.exports import graphs, tree_svg
from hdsolve.views.exports.tree_file import form_of
from hdsolve.views.text.outline import outline


@dataclass(frozen=True, repr=False)
class QueryTree(QueryTreeData):
    """What to ask after each response, in the table's own names.

    `nodes` is a flat tuple: the root is first, and a node's branches hold the indices of its children. The forms
    that take `unfold` show that many levels; without it they show as many as stay readable. `given` holds the
    answers that the tree starts from, and `warnings` those that it was made with.

    If `eps` is above 0, `side` says what it means. On the side "lower", answers are exact and the tree finds an
    ε-maximum. On the side "upper", that of ε-greedy, answers may be off by ε and it finds a 2ε-maximum.
    """

    def outline(self, unfold: int | None = None) -> str:
        """The tree as indented text."""
        return outline(self, checked_unfold(unfold))

    def to_svg(self, unfold: int | None = None) -> str:
        """A picture, as an `<svg>` element."""
        return tree_svg.to_svg(self, checked_unfold(unfold))

    def to_dot(self, unfold: int | None = None) -> str:
        """Graphviz source."""
        return graphs.to_dot(self, checked_unfold(unfold))

    def to_networkx(self) -> Any:
        """The whole tree as a `DiGraph` on the nodes' indices. Edges have a `response`."""
        return graphs.to_networkx(self)

    def predict(self, data: Any, *, columns: Iterable[object] | None = None, **reading: Any) -> Predictions:
        """What the tree finds for each row of `data`: the label, the row's name or, under `max`, the best query.

        `data` is a data frame, an array, a list of rows, a mapping, a list of mappings, a `Table` or a file.
        Columns that have no names are taken in the table's order; `columns` names them, as a loaded tree needs.
        A file takes these keywords of `read_table`: `delimiter`, `encoding`, `decimal`, `sheet`, `header`,
        `names`, `transpose`, `blank`, `unknown`, `either`, `round` and `max_cells`.
        """
        return predict(self, data, columns, reading)

    @classmethod
    def from_json(cls, data: Any) -> "QueryTree":
        """The tree that `to_json` stored."""
        return cls(*storage.decode(data, "the object"))

    def save(
        self, path: PathLike, unfold: int | None = None, *, table: Any = None, costs: Any = None
    ) -> None:
        """Write the form that the suffix names.

        .md is a numbered key, .html a key to click through, and .txt the whole outline. .svg, .tex, .dot and .gv
        are pictures, and .json loads back.

        A page lets its reader skip a question or pick another only if it holds the table. A tree from a file has
        none, so give the `table` that it was made for, and its `costs` if it had any.
        """
        form = form_of(path)
        tree = self
        if table is not None:
            tree = replace(self, _problem=problem_of_tree(self, table, costs))
        elif costs is not None:
            raise InputError(f"{option('costs')} goes with {option('table')}; give both, or neither")
        text = form(tree, checked_unfold(unfold))
        with atomic_write(path) as stream:
            stream.write(text.encode())

    def __str__(self) -> str:
        return self.outline()

    def __repr__(self) -> str:
        return f"<QueryTree: goal {self.goal}, depth {self.depth}, {len(self.nodes)} nodes>"

    def _repr_html_(self) -> str:
        from hdsolve.views.html.notebook import query_tree_html

        return query_tree_html(self)


def load_tree(path: PathLike) -> QueryTree:
    """Read a tree that was saved as JSON."""
    return QueryTree(*storage.decode(storage.read(path), str(path)))


def presented_tree(tree: QueryTreeData) -> QueryTree:
    """The tree with all of its nodes named."""
    with collector_paused():
        return QueryTree(**{**vars(tree), "nodes": tuple(tree.nodes)})


def checked_unfold(unfold: int | None) -> int | None:
    if unfold is not None:
        require_count(option("unfold"), unfold, least=0)
    return unfold
