"""The options that say how a table is read."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any

from hdsolve.model.errors import InputError, option, require_choice, require_count
from hdsolve.model.exact import MAX_EXPONENT, brief
from hdsolve.model.limits import ASTRONOMICAL, MAX_CELLS

Column = str | int


@dataclass(frozen=True)
class ReadOptions:
    """`header` and `names` are None where the file decides. `names` is False for none, or else a column."""

    delimiter: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    sheet: str | int | None = None
    header: bool | None = None
    names: Column | None = None
    transpose: bool = False
    drop: Iterable[Column] | Column = ()
    label: Column | None = None
    text: bool = False
    blank: object = None
    round: int | None = None
    levels: int | None = None
    max_cells: int = MAX_CELLS

    def __post_init__(self) -> None:
        drop: Any = () if self.drop is None else self.drop
        several = isinstance(drop, Iterable) and not isinstance(drop, str)
        object.__setattr__(self, "drop", tuple(drop) if several else (drop,))
        require_count(option("max_cells"), self.max_cells)
        if self.header not in (None, True, False):
            raise InputError(f"header is {brief(self.header)}; give True, False or None")
        if self.decimal is not None:
            require_choice(option("decimal"), self.decimal, ("point", "comma"))
        if self.levels is not None:
            require_count(option("levels"), self.levels)
        if self.round is not None:
            require_count(option("round"), self.round, -MAX_EXPONENT)
        _require_at_most("round", self.round, MAX_EXPONENT)
        _require_at_most("levels", self.levels, ASTRONOMICAL)
        exclusive = [self.round is not None, self.levels is not None, bool(self.text)]
        if exclusive.count(True) > 1:
            raise InputError(
                f"{option('round')}, {option('levels')} and {option('text')} exclude each other; give one of them"
            )

    @property
    def dropped(self) -> tuple[Column, ...]:
        return tuple(self.drop) if isinstance(self.drop, tuple) else ()

    def refuse(self, what: str, *names: str) -> None:
        """Refuse the named options, which mean nothing for this kind of input."""
        for field in fields(self):
            if field.name in names and getattr(self, field.name) is not field.default:
                raise InputError(f"{option(field.name)} does not apply to {what}; leave it out")


def _require_at_most(name: str, given: int | None, most: int) -> None:
    if given is not None and given > most:
        raise InputError(f"{option(name)} is past the limit of {most:,}; give less")
