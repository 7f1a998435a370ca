"""Exact linear programs of the covering kind."""

from hdsolve.simplex.covering import Solution, solve_covering
from hdsolve.simplex.program import Basis, InfeasibleError, StoppedError

__all__ = ["Basis", "InfeasibleError", "Solution", "StoppedError", "solve_covering"]
