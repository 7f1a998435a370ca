"""A read-only mapping for results. Unlike `types.MappingProxyType`, it can be pickled."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TypeVar

Key = TypeVar("Key")
Item = TypeVar("Item")


class FrozenMapping(Mapping[Key, Item]):
    """A copy of some items, in their order. It equals any mapping that has the same items."""

    def __init__(self, items: Mapping[Key, Item] | Iterable[tuple[Key, Item]] = ()) -> None:
        self._items = dict(items)

    def __getitem__(self, key: Key) -> Item:
        return self._items[key]

    def __iter__(self) -> Iterator[Key]:
        return iter(self._items)

    def __reversed__(self) -> Iterator[Key]:
        return reversed(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return repr(self._items)

    def copy(self) -> dict[Key, Item]:
        """The items in a dictionary, which may be changed."""
        return dict(self._items)
