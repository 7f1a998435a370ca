"""The least differences of a class's means, on which the haystack paper's bounds on regret rest."""

from fractions import Fraction

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.bandits.model import BanditModel


def least_difference(model: BanditModel) -> Fraction | None:
    """ε_min: the least difference between two distinct means of one arm. None for a class of one row."""
    ranks = np.sort(model.table.codes, axis=0)
    distinct = ranks[1:] != ranks[:-1]
    return _least_step(model, ranks[:-1][distinct], ranks[1:][distinct])


def least_gap(model: BanditModel) -> Fraction | None:
    """Δ: the least positive gap of any row. None if every row is constant."""
    codes = model.table.codes.astype(np.int64)
    runner_up = np.where(codes < model.tops[:, None], codes, -1).max(axis=1)
    has_gap = runner_up >= 0
    return _least_step(model, runner_up[has_gap], model.tops[has_gap])


def _least_step(model: BanditModel, below: Array, above: Array) -> Fraction | None:
    """Floats leave few pairs of codes that can be the closest, and those are compared exactly."""
    if not len(below):
        return None
    values = model.rivals.values
    floats = np.array(values, np.float64)
    apart = floats[above] - floats[below]
    error = 1e-15 * (abs(floats[above]) + abs(floats[below])) + 1e-300
    close = apart - error <= (apart + error).min()
    pairs: list[int] = np.unique(below[close].astype(np.int64) * len(values) + above[close]).tolist()
    return min(values[pair % len(values)] - values[pair // len(values)] for pair in pairs)
