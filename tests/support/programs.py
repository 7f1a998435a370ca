"""Other programs that tests run."""

import os
import shutil

import pytest


def find_program(*names):
    """The path of the first of these names that is on PATH. Without one, a test is skipped, and in CI it fails."""
    for name in names:
        if path := shutil.which(name):
            return path
    if "CI" in os.environ:
        pytest.fail(f"{names[0]} is not on PATH")
    pytest.skip(f"{names[0]} is not on PATH")
