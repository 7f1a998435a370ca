"""The file that a tree is saved to, in the form that its suffix names."""

import json
from collections.abc import Callable
from pathlib import Path

from hdsolve.model.errors import InputError
from hdsolve.runtime.files import PathLike
from hdsolve.runtime.outputs import Outputs
from hdsolve.trees.named.result import QueryTreeData
from hdsolve.views.exports.graphs import to_dot
from hdsolve.views.exports.tree_svg import to_svg
from hdsolve.views.exports.tree_tex import to_tex
from hdsolve.views.keys.markdown import to_markdown
from hdsolve.views.text.outline import outline

# A form takes a tree and the number of levels to unfold.
TreeForm = Callable[[QueryTreeData, int | None], str]


def _as_json(tree: QueryTreeData, _unfold: int | None) -> str:
    return json.dumps(tree.to_json()) + "\n"


def _as_outline(tree: QueryTreeData, unfold: int | None) -> str:
    return outline(tree, len(tree.nodes) if unfold is None else unfold, in_full=True) + "\n"


def _as_numbered_key(tree: QueryTreeData, _unfold: int | None) -> str:
    return to_markdown(tree)


def _as_page(tree: QueryTreeData, _unfold: int | None) -> str:
    from hdsolve.views.keys.page import to_page  # Only this form needs Jinja.

    return to_page(tree)


_FORMS: dict[str, TreeForm] = {
    ".json": _as_json,
    ".svg": to_svg,
    ".dot": to_dot,
    ".gv": to_dot,
    ".txt": _as_outline,
    ".md": _as_numbered_key,
    ".html": _as_page,
    ".htm": _as_page,
    ".tex": to_tex,
}


def form_of(path: PathLike) -> TreeForm:
    form = _FORMS.get(Path(path).suffix.lower())
    if form is None:
        raise InputError(f"cannot tell the form of the tree {path}; end its name in {', '.join(_FORMS)}")
    return form


class TreeFile:
    """One of a run's outputs. Open it before the solve, to fail early."""

    def __init__(self, outputs: Outputs, path: PathLike) -> None:
        self._form = form_of(path)
        self._file = outputs.open(path)
        self.path = self._file.path

    def write(self, tree: QueryTreeData, unfold: int | None) -> None:
        """A tree that the form cannot hold fails this file alone, and the solve keeps its answer."""
        try:
            self._file.write(self._form(tree, unfold).encode())
        except InputError as error:
            self._file.give_up(f"cannot write {self.path}: {error}")
