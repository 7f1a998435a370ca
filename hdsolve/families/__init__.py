"""Generated classes. Importing a module registers its families."""

from hdsolve.families import classic, crop_paper, games, haystack_paper, seeded

__all__ = ["classic", "crop_paper", "games", "haystack_paper", "seeded"]
