"""The automorphisms of a table, found from the table itself."""

from hdsolve.symmetry.chain import orbits
from hdsolve.symmetry.group import Group
from hdsolve.symmetry.search import find_symmetry

__all__ = ["Group", "find_symmetry", "orbits"]
