"""The cache of kernels never runs old code, and whatever happens to it costs at most a recompile."""

import ast
import os
import shutil
import subprocess
import sys

import pytest

from hdsolve._jit import sources
from tests.support.folders import ROOT

# Three small modules in a copy of the package: a kernel, its callee, and a rule that the kernel never imports.
MODULES = {
    "outer": """
from hdsolve._jit.kernels import chosen_by_class, lean_kernel
from hdsolve.toy import inner

KERNELS = {}

@chosen_by_class(KERNELS)
def decide(rule):
    pass

@lean_kernel
def play(rule):
    return inner.constant() + decide(rule)
""",
    "inner": """
from hdsolve._jit.kernels import inner_kernel

@inner_kernel
def constant():
    return 10
""",
    "rule": """
from typing import NamedTuple
from hdsolve._jit.kernels import inner_kernel
from hdsolve.toy.outer import KERNELS

class Rule(NamedTuple):
    value: int

@inner_kernel
def decide(rule):
    return rule.value + 200

KERNELS[Rule] = decide
""",
    "__init__": "",
}
PROGRAM = (
    "from hdsolve.toy.outer import play; from hdsolve.toy.rule import Rule;"
    "print(play(Rule(1)), 'loaded' if play.stats.cache_hits else 'compiled')"
)


class Copy:
    def __init__(self, folder):
        self.folder = folder
        self.cache = folder / "cache"
        shutil.copytree(ROOT / "hdsolve" / "_jit", folder / "hdsolve" / "_jit")
        (folder / "hdsolve" / "__init__.py").touch()
        (folder / "hdsolve" / "toy").mkdir()
        for name, source in MODULES.items():
            self.module(name).write_text(source)

    def module(self, name):
        return self.folder / "hdsolve" / "toy" / f"{name}.py"

    def start(self, preamble=""):
        environment = {**os.environ, "NUMBA_CACHE_DIR": str(self.cache), "PYTHONPATH": str(self.folder)}
        command = [sys.executable, "-B", "-c", preamble + PROGRAM]
        return subprocess.Popen(command, cwd=self.folder, env=environment, stdout=subprocess.PIPE, text=True)

    def run(self, preamble=""):
        return self.start(preamble).communicate()[0].strip()


@pytest.fixture
def copy(tmp_path):
    return Copy(tmp_path)


def test_an_edit_to_a_callee_or_to_an_arguments_module_is_compiled(copy):
    assert copy.run() == "211 compiled"
    copy.module("inner").write_text(MODULES["inner"].replace("10", "30"))
    assert copy.run() == "231 compiled"
    copy.module("rule").write_text(MODULES["rule"].replace("200", "400"))
    assert copy.run() == "431 compiled"


@pytest.mark.thorough
def test_two_first_runs_at_once_and_then_a_damaged_file(copy):
    both = [copy.start(), copy.start()]
    assert [child.communicate()[0].split()[0] for child in both] == ["211", "211"]
    assert copy.run() == "211 loaded"
    (stored,) = copy.cache.iterdir()
    damaged = bytearray(stored.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    stored.write_bytes(damaged)
    assert copy.run() == "211 compiled"
    assert copy.run() == "211 loaded"


def test_a_cache_that_cannot_be_made(copy):
    copy.cache.write_text("a file where the folder should be")
    assert copy.run() == "211 compiled"


def test_a_full_disk_leaves_nothing_behind(copy):
    no_room = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100));"
    assert copy.run(no_room) == "211 compiled"
    assert list(copy.cache.iterdir()) == []


def module_paths():
    for path in sorted((ROOT / "hdsolve").rglob("*.py")):
        parts = path.relative_to(ROOT).with_suffix("").parts
        yield ".".join(parts).removesuffix(".__init__"), path


def test_the_digest_follows_every_import_that_python_sees():
    """The cache finds imports by a pattern, for speed. A form that the pattern missed would hide edits."""
    paths = dict(module_paths())
    for module, path in paths.items():
        imported = set()
        for statement in ast.parse(path.read_bytes()).body:
            if isinstance(statement, ast.Import):
                imported.update(name.name for name in statement.names)
            if isinstance(statement, ast.ImportFrom):
                imported.add(statement.module)
                imported.update(f"{statement.module}.{name.name}" for name in statement.names)
        assert imported & paths.keys() <= set(sources.reached_modules(module)), module


def test_editing_any_module_that_a_kernel_reaches_changes_its_digest(monkeypatch):
    paths = dict(module_paths())
    read = sources._read
    digest_of = sources.reach_digest.__wrapped__
    with_kernels = [name for name, path in paths.items() if b"\n@lean_kernel\n" in read(path)]
    assert len(with_kernels) > 10
    for module in with_kernels:
        before = sources.reach_digest(module)
        for edited in sources.reached_modules(module):
            with monkeypatch.context() as patch:
                patch.setattr(
                    sources, "_read", lambda path, at=paths[edited]: read(path) + b"#" * (path == at)
                )
                assert digest_of(module) != before, (module, edited)
