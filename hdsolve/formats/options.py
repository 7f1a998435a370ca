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
    unknown: Iterable[object] | object = ()
    either: str | None = None
    threshold: Iterable[Column] | Column = ()
    thresholds: bool = False
    cost_row: str | int | None = None
    round: int | None = None
    levels: int | None = None
    max_cells: int = MAX_CELLS
    known_titles: tuple[str, ...] = ()  # No option of the user's: the line with most of these is the header.

    def __post_init__(self) -> None:
        for name in ("drop", "unknown", "threshold"):
            object.__setattr__(self, name, _as_tuple(getattr(self, name)))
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
        self._require_clear_cells()

    def _require_clear_cells(self) -> None:
        if self.either is not None and not (isinstance(self.either, str) and self.either):
            raise InputError(
                f"{option('either')} is {brief(self.either)}; give the text that parts a cell's responses, such as /"
            )
        if (self.either, self.decimal) in ((",", "comma"), (".", "point")):
            raise InputError(
                f"{self.either!r} cannot be both the separator of {option('either')} and the decimal mark; "
                "write the lists with another, such as /"
            )
        if "" in self.unknowns and self.blank is not None:
            raise InputError(
                f"{option('unknown', '')} and {option('blank')} both say what an empty cell means; give one of them"
            )
        if self.text and self.has_thresholds:
            raise InputError(f"{option('text', True)} makes every cell text, and a threshold needs numbers")

    @property
    def unknowns(self) -> tuple[str, ...]:
        return tuple(map(str, _as_tuple(self.unknown)))

    @property
    def has_uncertain_cells(self) -> bool:
        return bool(self.unknowns) or self.either is not None

    @property
    def thresholded(self) -> tuple[Column, ...]:
        return _as_tuple(self.threshold)

    @property
    def has_thresholds(self) -> bool:
        return bool(self.thresholds or self.thresholded)

    @property
    def dropped(self) -> tuple[Column, ...]:
        return _as_tuple(self.drop)

    def refuse(self, what: str, *names: str) -> None:
        """Refuse the named options, which mean nothing for this kind of input."""
        for field in fields(self):
            if field.name in names and getattr(self, field.name) is not field.default:
                raise InputError(f"{option(field.name)} does not apply to {what}; leave it out")


def _as_tuple(given: Any) -> tuple[Any, ...]:
    """The values of a repeatable option, of which there may be none, one or a list."""
    if given is None:
        return ()
    return tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)


def _require_at_most(name: str, given: int | None, most: int) -> None:
    if given is not None and given > most:
        raise InputError(f"{option(name)} is past the limit of {most:,}; give less")
