"""The least worst case of any tree."""

from hdsolve.trees.depth.parameters import DepthParameters, DepthStatistics
from hdsolve.trees.depth.solver import DepthSolver, least_depth

__all__ = ["DepthParameters", "DepthSolver", "DepthStatistics", "least_depth"]
