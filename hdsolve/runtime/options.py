"""The options that every solving command shares.

The command line makes its flags from them, so this module imports no slow library.
"""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from hdsolve.runtime.budget import Progress
from hdsolve.runtime.files import PathLike


class RunFlag(NamedTuple):
    """How an option is written on the command line."""

    metavar: str
    help: str
    parse: Callable[[str], object]


def _flag(metavar: str, help: str, parse: Callable[[str], object] = str) -> dict[str, Any]:
    return {"flag": RunFlag(metavar, help, parse)}


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """How to run a solve. None of these changes the question, or an answer that is proved."""

    time_limit: float | None = field(
        default=None, metadata=_flag("SECONDS", "stop with the bounds reached", float)
    )
    workers: int | None = field(
        default=None, metadata=_flag("N", "how many cores to use (default: all)", int)
    )
    scheduler: str | None = field(
        default=None, metadata=_flag("ADDRESS", "spread the work over this Dask cluster")
    )
    executor: Executor | None = None  # The caller's own executor, to spread the work over.
    certificate: PathLike | None = field(
        default=None,
        metadata=_flag("FILE", "write a proof for `hdsolve verify`, gzipped if the name ends in .gz"),
    )
    checkpoint: PathLike | None = field(
        default=None, metadata=_flag("FILE", "save progress here, and resume from it if it exists")
    )
    progress: Progress | None = None  # Called now and then with a line that says where the solve stands.
