"""A query tree as a value, and the files that it is saved to."""

import json
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from hdsolve.model.errors import InputError, require_count
from hdsolve.runtime.files import PathLike, atomic_write
from hdsolve.trees.named import storage
from hdsolve.trees.named.nodes import Nodes, heights
from hdsolve.views.exports import graphs, tree_svg
from hdsolve.views.text import outline


@dataclass(frozen=True, repr=False)
class QueryTree:
    """What to ask after each response, in the table's own names.

    `nodes` is flat: the root is first, and a node's branches hold the indices of its children. The forms that
    take `unfold` show that many levels; without it they show as many as stay readable.
    """

    goal: str
    eps: Fraction
    nodes: Nodes

    @property
    def depth(self) -> int:
        """The most queries that the tree asks. It is an upper bound if the tree is not `complete`."""
        return heights(self.nodes)[0]

    @property
    def complete(self) -> bool:
        """False if ε-greedy's tree was too large to unfold; `ask` then picks the rest as it goes."""
        return not any(node.pending for node in self.nodes)

    def outline(self, unfold: int | None = None) -> str:
        """The tree as indented text."""
        return outline.outline(self.nodes, self.goal, checked_unfold(unfold))

    def to_svg(self, unfold: int | None = None) -> str:
        """A picture, as an `<svg>` element."""
        return tree_svg.to_svg(self.nodes, self.goal, checked_unfold(unfold))

    def to_dot(self, unfold: int | None = None) -> str:
        """Graphviz source."""
        return graphs.to_dot(self.nodes, self.goal, checked_unfold(unfold))

    def to_networkx(self) -> Any:
        """The whole tree as a `DiGraph` on the nodes' indices. Edges have a `response`."""
        return graphs.to_networkx(self.nodes, self.goal)

    def to_json(self) -> dict[str, Any]:
        """The stored form, which `from_json` reads back."""
        return storage.encode(self.goal, self.eps, self.nodes)

    @classmethod
    def from_json(cls, data: Any) -> "QueryTree":
        return cls(*storage.decode(data, "the object"))

    def save(self, path: PathLike, unfold: int | None = None) -> None:
        """Write the form that the suffix names: .json, .svg, .dot or .gv, or .txt for the whole outline."""
        with tree_file(path, unfold) as save:
            save(self)

    def __str__(self) -> str:
        return self.outline()

    def __repr__(self) -> str:
        return f"<QueryTree: goal {self.goal}, depth {self.depth}, {len(self.nodes)} nodes>"

    def _repr_html_(self) -> str:
        from hdsolve.views.html.notebook import render

        return render(self)


def load_tree(path: PathLike) -> QueryTree:
    """Read a tree that was saved as JSON."""
    return QueryTree(*storage.decode(storage.read(path), str(path)))


def checked_unfold(unfold: int | None) -> int | None:
    if unfold is not None:
        require_count("--unfold", unfold, least=0)
    return unfold


_FORMS: dict[str, Callable[[QueryTree, int | None], str]] = {
    ".json": lambda tree, _: json.dumps(tree.to_json()) + "\n",
    ".svg": QueryTree.to_svg,
    ".dot": QueryTree.to_dot,
    ".gv": QueryTree.to_dot,
    ".txt": lambda tree, unfold: tree.outline(len(tree.nodes) if unfold is None else unfold) + "\n",
}


class _NoTreeError(Exception):
    """Leaves the file as it was."""


@contextmanager
def tree_file(path: PathLike | None, unfold: int | None) -> Iterator[Callable[[QueryTree | None], None]]:
    """A function that saves a tree to `path`, if there is one. Enter it before the solve, to fail early."""
    checked_unfold(unfold)
    trees: list[QueryTree | None] = []
    if path is None:
        yield trees.append
        return
    form = _FORMS.get(Path(path).suffix.lower())
    if form is None:
        raise InputError(f"cannot tell the form of the tree {path}; end its name in {', '.join(_FORMS)}")
    try:
        with atomic_write(path) as stream:
            yield trees.append
            if trees[0] is None:
                raise _NoTreeError
            stream.write(form(trees[0], unfold).encode())
    except _NoTreeError:
        logging.getLogger("hdsolve").warning(f"There is no tree, so {path} is not written.")
