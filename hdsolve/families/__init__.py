"""Generated classes. Importing a module registers its families."""

from hdsolve.families import games, haystack_paper

__all__ = ["games", "haystack_paper"]
