import pytest

from hdsolve.haystack.search import driver, orbits, state


@pytest.fixture
def short_turns(monkeypatch):
    """Even a tiny table is paused, split into jobs, given its symmetry and attempted at looser bounds."""
    monkeypatch.setattr(driver, "FIRST_WORK", 0)
    monkeypatch.setattr(driver, "FIRST_WORK_A_CELL", 0)
    monkeypatch.setattr(driver, "TURN_WORK", 3000)
    monkeypatch.setattr(orbits, "_TRIAL_WORK", 0)
    monkeypatch.setattr(orbits, "_TRIAL_WORK_A_BLOCK", 0)
    monkeypatch.setattr(state, "_LEVELS", 3)
