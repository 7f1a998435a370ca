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
from hdsolve.views.text.outline import outline

# A form takes a tree and the number of levels to unfold.
TreeForm = Callable[[QueryTreeData, int | None], str]


def _as_json(tree: QueryTreeData, _unfold: int | None) -> str:
    return json.dumps(tree.to_json()) + "\n"


def _as_outline(tree: QueryTreeData, unfold: int | None) -> str:
    return outline(tree, len(tree.nodes) if unfold is None else unfold, in_full=True) + "\n"


_FORMS: dict[str, TreeForm] = {
    ".json": _as_json,
    ".svg": to_svg,
    ".dot": to_dot,
    ".gv": to_dot,
    ".txt": _as_outline,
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
        self._file.write(self._form(tree, unfold).encode())
