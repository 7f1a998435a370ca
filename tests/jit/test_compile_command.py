"""`hdsolve compile` leaves no kernel for a later command to wait for."""

import subprocess
import sys

import pytest

from hdsolve.api import compile as compiling

UNUSED_KERNELS = """
import pkgutil
from importlib import import_module

import hdsolve
from hdsolve._jit.cache import KernelCache
from hdsolve.api.compile import list_exercises

for exercise in list_exercises(wide=False).values():
    exercise()
kernels = set()
for module in pkgutil.walk_packages(hdsolve.__path__, "hdsolve."):
    if module.name != "hdsolve.__main__":
        things = vars(import_module(module.name)).values()
        kernels.update(thing for thing in things if isinstance(getattr(thing, "_cache", None), KernelCache))
print(len(kernels), *sorted(kernel.__name__ for kernel in kernels if not kernel.signatures))
"""


@pytest.mark.thorough
def test_the_exercises_call_every_kernel():
    done = subprocess.run([sys.executable, "-c", UNUSED_KERNELS], capture_output=True, text=True, check=True)
    count, *unused = done.stdout.split()
    assert int(count) > 20
    assert unused == []


def test_the_command_counts_what_it_has_compiled(cli, monkeypatch):
    exercises = {name: work for name, work in compiling.list_exercises(False).items() if name.endswith("ucb")}
    monkeypatch.setattr(compiling, "list_exercises", lambda _: exercises)
    run = cli("compile")
    assert run.code == 0
    assert "1 of 1 compiled: the policy ucb" in run.err


def test_a_cache_that_cannot_be_written_is_named(cli, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "file" / "cache"))
    run = cli("compile")
    assert run.code == 2
    assert "set NUMBA_CACHE_DIR" in run.err
