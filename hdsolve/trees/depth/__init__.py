"""The least worst case of any tree."""

from hdsolve.trees.depth.solver import TECHNIQUES, least_depth

__all__ = ["TECHNIQUES", "least_depth"]
