"""The game between a mix of trees and the row that is worst for it."""

from hdsolve.trees.randomized.solver import least_randomized

__all__ = ["least_randomized"]
