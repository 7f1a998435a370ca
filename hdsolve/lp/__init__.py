"""Exact linear programs of the covering kind."""

from hdsolve.lp.covering import Solution, solve_covering
from hdsolve.lp.polling import StoppedError
from hdsolve.lp.program import Basis, InfeasibleError

__all__ = ["Basis", "InfeasibleError", "Solution", "StoppedError", "solve_covering"]
