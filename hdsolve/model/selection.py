"""Which rows and queries `table[...]` means. Text is always a name, and a whole number a position from 0."""

from collections.abc import Callable, Iterable, Sequence, Set
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hdsolve.model.errors import InputError
from hdsolve.model.exact import brief
from hdsolve.model.names import close_name_hint, listing

_WAYS = "give a name, a position from 0, a slice of positions, a list of names or positions, or a mask"


class NotInTableError(InputError, KeyError, IndexError):
    """A name or a position that the table lacks. Python's `for` ends at an IndexError, so it is one too."""

    def __str__(self) -> str:
        return str(self.args[0])


class TableAxis(NamedTuple):
    """The rows or the queries. For each of the `source_names`, `merged_into` has its position in `names`."""

    noun: str
    names: Sequence[str]
    source_names: Sequence[str]
    merged_into: NDArray[np.int64]


def split_key(key: Any, rows: TableAxis, queries: TableAxis) -> tuple[Any, Any]:
    """The part of a key that picks rows, and the part that picks queries.

    A tuple of names, such as a witness, lists rows, unless it reads as one row and one query.
    """
    if not isinstance(key, tuple):
        return key, slice(None)
    if all(isinstance(item, str) for item in key):
        is_cell = len(key) == 2 and (key[1] in queries.names or key[1] not in rows.source_names)
        if not is_cell:
            return list(key), slice(None)
    if len(key) != 2:
        raise InputError(
            f"the index {brief(key)} does not have two parts; write table[rows] or table[rows, queries], "
            "with several rows in a list"
        )
    return key[0], key[1]


def is_single(key: object) -> bool:
    """Whether a key is one name or one position."""
    return isinstance(key, str) or _is_position(key)


def position_of(axis: TableAxis, key: Any) -> int:
    """Where in `axis.names` one name or position points."""
    if _is_position(key):
        return _checked_position(axis, key)
    if key not in axis.source_names:
        raise _unknown_name(axis, key)
    return int(axis.merged_into[axis.source_names.index(key)])


def sources_of(axis: TableAxis, key: Any) -> NDArray[np.int64]:
    """The sources that a key picks, in the order that gives its rows their places and their names."""
    items = _items(axis, key)
    if items and all(isinstance(item, bool | np.bool_) for item in items):
        sources = _masked(axis, key, np.array(items, bool))
    else:
        sources = _listed(axis, items)
    if not len(sources):
        raise InputError(f"the index picks no {axis.noun}, and a table needs at least one; pick more")
    return sources


def _items(axis: TableAxis, key: Any) -> list[Any]:
    if is_single(key):
        return [key]
    if key is Ellipsis:
        key = slice(None)
    if isinstance(key, slice):
        try:
            return list(range(len(axis.names))[key])
        except (TypeError, ValueError):
            raise _bad_key(axis, key) from None
    if isinstance(key, bytes) or not isinstance(key, Iterable) or getattr(key, "ndim", 1) != 1:
        raise _bad_key(axis, key)
    if isinstance(key, Set):
        # A set has no order of its own, so it takes the table's.
        return sorted(key, key=_source_finder(axis))
    return list(key)


def _source_finder(axis: TableAxis) -> Callable[[Any], int]:
    """The function from a name or a position to its source, for a long list of them."""
    by_name = {name: source for source, name in enumerate(axis.source_names)}

    def find(item: Any) -> int:
        if _is_position(item):
            return by_name[axis.names[_checked_position(axis, item)]]
        if not isinstance(item, str | tuple):
            raise _bad_key(axis, item)
        if str(item) not in by_name:
            raise _unknown_name(axis, str(item))
        return by_name[str(item)]

    return find


def _listed(axis: TableAxis, items: list[Any]) -> NDArray[np.int64]:
    """The sources that were asked for, and all that were merged with them."""
    asked = list(dict.fromkeys(map(_source_finder(axis), items)))
    rows = axis.merged_into[asked]
    everything = np.flatnonzero(np.isin(axis.merged_into, rows))
    _, firsts = np.unique(axis.merged_into[everything], return_index=True)
    if everything[firsts].tolist() == asked:
        return everything  # The table's own order, so that table[:] equals the table.
    return np.concatenate([asked, np.setdiff1d(everything, asked)]).astype(np.int64)


def _masked(axis: TableAxis, key: Any, mask: NDArray[np.bool_]) -> NDArray[np.int64]:
    """A mask has an entry for each row, or for each row before merging."""
    if len(mask) not in (len(axis.names), len(axis.source_names)):
        before = f", or {len(axis.source_names)} before merging" if axis.source_names != axis.names else ""
        raise InputError(
            f"the mask has a length of {len(mask)}; give an entry for each {axis.noun}: {len(axis.names)}{before}"
        )
    names = axis.names if len(mask) == len(axis.names) else axis.source_names
    if hasattr(key, "iloc"):
        # A pandas series that is indexed by these names may be in any order.
        by_name = dict(zip(map(str, key.index), mask, strict=True))
        if by_name.keys() == set(names):
            mask = np.array([by_name[name] for name in names])
    if len(mask) == len(axis.names):
        mask = mask[axis.merged_into]
    return np.flatnonzero(mask)


def _is_position(key: object) -> bool:
    return isinstance(key, int | np.integer) and not isinstance(key, bool)


def _checked_position(axis: TableAxis, position: int) -> int:
    count = len(axis.names)
    if not -count <= position < count:
        raise NotInTableError(
            f"there is no {axis.noun} at position {position}; give a position from 0 to {count - 1}, "
            "or a name as text"
        )
    return int(position) % count


def _unknown_name(axis: TableAxis, name: str) -> NotInTableError:
    queries = "; to pick queries, write table[:, queries]" if axis.noun == "row" else ""
    return NotInTableError(
        f"there is no {axis.noun} {brief(name)}; {close_name_hint(axis.source_names, name)}give a name "
        f"({listing(axis.names)}) or a position from 0 to {len(axis.names) - 1}{queries}"
    )


def _bad_key(axis: TableAxis, key: object) -> InputError:
    return InputError(f"{brief(key)} picks no {axis.noun}; {_WAYS}")
