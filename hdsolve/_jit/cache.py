"""The cache of compiled kernels on disk.

Numba's own cache misses edits to a callee in another file, numbers its files without a lock, and fails on a
damaged one. Here each compiled kernel is one file, named after all that went into it, with a checksum inside
and put in place by one rename. So whatever happens to the folder costs at most a recompile.
"""

import hashlib
import os
import pickle
import secrets
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
import platformdirs
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.types.containers import BaseNamedTuple, BaseTuple

from hdsolve._jit import tricks
from hdsolve._jit.compiling import note_cache_miss
from hdsolve._jit.sources import reach_digest

_CHECKSUM_BYTES = 32


def cache_folder() -> Path:
    return Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("hdsolve"))


class KernelCache(NullCache):  # type: ignore[misc]
    """The compiled forms of one function, behind the two methods that Numba's dispatcher calls."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        # Read now, as the module is imported: the files may be upgraded before the kernel's first call.
        self._sources = reach_digest(function.__module__)

    def load_overload(self, signature: Any, context: Any) -> Any:
        if tricks.uses("quick-load"):
            # Compiled code needs only Numba's runtime, and not the rest of the compiler.
            rtsys.initialize(context)
        else:
            context.refresh()
        with suppress(OSError):
            stored = self._path(signature, context.codegen()).read_bytes()
            checksum = stored[:_CHECKSUM_BYTES]
            payload = stored[_CHECKSUM_BYTES:]
            if hashlib.sha256(payload).digest() == checksum:
                return CompileResult._rebuild(context, *pickle.loads(payload))
        note_cache_miss()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:
            return  # The code holds addresses that are valid in this process only.
        payload = serialize.dumps(compiled._reduce())
        path = self._path(signature, compiled.codegen)
        draft = path.with_suffix(f".{secrets.token_hex(4)}.part")
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                draft.write_bytes(hashlib.sha256(payload).digest() + payload)
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)

    def _path(self, signature: Any, codegen: Any) -> Path:
        ingredients = (
            self._sources,
            str(signature),
            # An argument's class may bring code of its own, as a bandit policy's does.
            [(name, reach_digest(module)) for module, name in _classes_in(signature)],
            (sys.version_info[:2], np.__version__, numba.__version__, llvmlite.__version__),
            codegen.magic_tuple(),  # The processor and its features.
            (numba.config.BOUNDSCHECK, int(numba.config.OPT), tricks.LEFT_OUT),
        )
        key = hashlib.sha256(repr(ingredients).encode()).hexdigest()[:24]
        return cache_folder() / f"{self._function.__module__}.{self._function.__name__}-{key}.kernel"


def _classes_in(argument_types: Any) -> Iterator[tuple[str, str]]:
    """The module and name of each of our named tuples among the arguments, however deep it lies."""
    for argument in argument_types:
        if isinstance(argument, BaseNamedTuple):
            module = argument.instance_class.__module__
            if module.startswith("hdsolve."):
                yield module, argument.instance_class.__name__
        if isinstance(argument, BaseTuple):
            yield from _classes_in(argument)
