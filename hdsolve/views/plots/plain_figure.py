"""A figure whose text never goes to LaTeX, which may be missing and would choke on γ or on users' names."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.text import Text


class PlainFigure(Figure):
    """Matplotlib makes ticks while it lays a figure out or draws it, so `text.usetex` must be off then too."""

    def draw(self, renderer: Any) -> None:
        with self._without_tex():
            super().draw(renderer)

    def get_tightbbox(self, *arguments: Any, **keywords: Any) -> Any:
        with self._without_tex():
            return super().get_tightbbox(*arguments, **keywords)

    def tight_layout(self, **keywords: Any) -> None:
        with self._without_tex():
            super().tight_layout(**keywords)

    def savefig(self, *arguments: Any, **keywords: Any) -> None:
        with self._without_tex():
            super().savefig(*arguments, **keywords)

    @contextmanager
    def _without_tex(self) -> Iterator[None]:
        with rc_context({"text.usetex": False}):
            for text in self.findobj(Text):
                text.set_usetex(False)
            yield
