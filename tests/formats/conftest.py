"""Fixtures for the tests of reading."""

import pytest


@pytest.fixture
def saved(tmp_path):
    """Saves text, in which | ends a line, and returns its path."""

    def saved(text, name="t.csv"):
        (tmp_path / name).write_text(text.replace("|", "\n") + "\n", encoding="utf-8")
        return tmp_path / name

    return saved
