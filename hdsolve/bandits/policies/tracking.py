"""Tracking an allocation: pull the arm that is furthest behind its share, as Garivier and Kaufmann's tracking does."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array, inner_kernel
from hdsolve.bandits.allocation.programs import Vector
from hdsolve.bandits.policies.builtin import BuiltinPolicy
from hdsolve.bandits.policies.state import ASK
from hdsolve.lp.program import over_one_denominator


class TrackingTargets(NamedTuple):
    """γ of the rows asked for so far, as rates and as shares, both (rows, arms)."""

    rates: Array
    shares: Array
    known: Array
    wanted_row: Array  # (1,): the row that the kernel asks for


class TrackingPolicy(BuiltinPolicy):
    """A policy that tracks γ·ln t of some row. Its workspace has `targets`."""

    def gamma(self, row: int) -> Vector:
        return self.model.oracle().own_gamma(row)

    def new_targets(self) -> TrackingTargets:
        shape = self.model.rows, self.model.arms
        return TrackingTargets(
            rates=np.zeros(shape),
            shares=np.zeros(shape),
            known=np.zeros(self.model.rows, np.bool_),
            wanted_row=np.zeros(1, np.int64),
        )

    def supply(self, workspace: Any) -> Any:
        targets = workspace.targets
        row = int(targets.wanted_row[0])
        gamma = self.gamma(row)
        targets.rates[row] = rates(gamma)
        targets.shares[row] = shares(gamma)
        targets.known[row] = True
        return workspace


def shares(allocation: Sequence[Fraction]) -> list[float]:
    """An allocation's direction, in floats.

    Where they fit they are whole numbers, so that division rounds once and an exact tie stays a tie.
    """
    whole = over_one_denominator(allocation)[0].tolist()
    scale = math.gcd(*whole) or 1
    if max(whole) > scale * 2**53:
        scale = max(whole)
    return [max(part / scale, 1e-280) if part else 0.0 for part in whole]


def rates(allocation: Sequence[Fraction]) -> list[float]:
    """An allocation in floats, kept away from overflow and with its zeros exact."""
    return [max(float(min(part, Fraction(10**280))), 1e-280) if part else 0.0 for part in allocation]


@inner_kernel
def furthest_behind(pulls: Array, weights: Array, row: int) -> tuple[int, float]:
    """The lowest arm with the least pulls / weights[row], and that ratio: infinite if all weights are 0."""
    chosen = 0
    least = math.inf
    for arm in range(len(pulls)):
        if weights[row, arm] > 0 and pulls[arm] / weights[row, arm] < least:
            chosen = arm
            least = pulls[arm] / weights[row, arm]
    return chosen, least


@inner_kernel
def lag(targets: TrackingTargets, pulls: Array, row: int) -> tuple[int, float]:
    """The arm furthest behind a row's γ, and the ln t up to which its pulls suffice; or ASK."""
    if not targets.known[row]:
        targets.wanted_row[0] = row
        return ASK, 0.0
    arm, ratio = furthest_behind(pulls, targets.shares, row)
    if ratio == math.inf:
        return arm, math.inf
    return arm, pulls[arm] / targets.rates[row, arm]
