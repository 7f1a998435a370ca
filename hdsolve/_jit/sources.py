"""Digests of hdsolve's own source, which tell code that was compiled or saved by other source from ours."""

import hashlib
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# A kernel sees only its module's globals, so only the imports at the top level count. Parsing every module
# would add a tenth of a second to each start; a test compares this pattern with Python's own parser.
_IMPORT = re.compile(rb"^from (hdsolve[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def package_digest() -> str:
    """A digest of every module of hdsolve."""
    names = sorted(path.relative_to(_PACKAGE).as_posix() for path in _PACKAGE.rglob("*.py"))
    return _digest(_read(_PACKAGE / name) for name in names)


@cache
def reach_digest(module: str) -> str:
    """A digest of a module and of all that it imports from hdsolve."""
    return _digest(_read(_path_of(name)) for name in reached_modules(module))


def reached_modules(module: str) -> list[str]:
    """A module, and those of hdsolve that it imports, directly or not."""
    reached = [module]
    for importer in reached:
        reached += [name for name in _imports_of(importer) if name not in reached]
    return reached


@cache
def _imports_of(module: str) -> list[str]:
    imported = set()
    for source, names in _IMPORT.findall(_read(_path_of(module))):
        parent = source.decode()
        imported.add(parent)
        if _path_of(parent).name == "__init__.py":
            submodules = (f"{parent}.{name.decode()}" for name in re.findall(rb"\w+", names))
            imported.update(name for name in submodules if _path_of(name).is_file())
    return sorted(imported)


@cache
def _path_of(module: str) -> Path:
    path = _PACKAGE.parent.joinpath(*module.split("."))
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


@cache
def _read(path: Path) -> bytes:
    """A checkout on Windows may have other line ends, and is the same code."""
    return path.read_bytes().replace(b"\r\n", b"\n")


def _digest(sources: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for source in sources:
        digest.update(hashlib.sha256(source).digest())
    return digest.hexdigest()[:24]
