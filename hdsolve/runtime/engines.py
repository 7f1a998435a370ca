"""What the schedulers of the tree searches know of an engine's cache, and how they make both."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

SAVED_CACHE_BYTES = 2**28

E_co = TypeVar("E_co", covariant=True)


class SharedCache(Protocol):
    """What the workers know of the sets that they have met."""

    def export_records(self, limit: int) -> bytes:
        """The most useful records that fit in `limit` bytes."""

    def import_records(self, exported: bytes) -> None: ...


@dataclass(frozen=True)
class EngineFactory(Generic[E_co]):
    """How to make a cache, and an engine on a cache. Both must be picklable."""

    new_cache: Callable[[], SharedCache]
    new_engine: Callable[[Any], E_co]
