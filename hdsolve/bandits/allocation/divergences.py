"""Bernoulli and Poisson KL as whole numbers with a known relative error, and the rounding that absorbs it.

Write two means as p/s and q/s, with whole numbers up to N. Then s times the Poisson KL is p·ln(p/q) − p + q, which is
at least 1/2N unless p = q. The Bernoulli KL adds the same for s − p and s − q. So logarithms that are right to
within 2/(N²·2⁷²) give every KL to a relative error below 2⁻⁶⁶, and exactly 0 for equal means.
"""

from collections.abc import Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from hdsolve.bandits.noise import Noise
from hdsolve.lp.polling import Array, Stop, long_work, poll, tiles

_SPARE_BITS = 72
_KEPT_BITS = 64
# Far more than the error of a KL, and far less than the width that users are promised, which is 10⁻¹².
_MARGIN = Fraction(1, 10**15)
_DIGITS = 15


class Information(NamedTuple):
    """The rivals whose KL is finite on every arm, and that KL as `matrix` / `unit`, to a relative 2⁻⁶²."""

    rivals: Array
    matrix: Array
    unit: Fraction


class Divergences:
    """The KL between the values of one table, which are `numerators` / `scale`."""

    def __init__(self, noise: Noise, numerators: Sequence[int], scale: int, stop: Stop | None) -> None:
        self._scale = scale
        self._stop = stop
        # The expected successes and, under Bernoulli noise, failures. Each adds a Poisson KL.
        self._counts = [np.array(numerators, object)]
        if noise.is_bernoulli:
            self._counts.append(scale - self._counts[0])
        largest = max(counts.max() for counts in self._counts)
        self._bits = 2 * largest.bit_length() + _SPARE_BITS
        self._logarithms = [np.zeros(len(numerators), object) for _ in self._counts]
        self._has_logarithm = np.zeros(len(numerators), np.bool_)

    def information(self, codes: Array, row: int, rivals: Array) -> Information:
        own = codes[row]
        for counts in self._counts:
            is_zero = counts == 0
            rivals = rivals[~(is_zero[codes[rivals]] & ~is_zero[own]).any(axis=1)]
        theirs = codes[rivals]
        self._take_logarithms(np.union1d(own, theirs))
        matrix = np.zeros(theirs.shape, object)
        for lines, arms in tiles(matrix, 4 * long_work(self._bits), self._stop):
            for counts, logarithms in zip(self._counts, self._logarithms, strict=True):
                p = counts[own[arms]]
                q = counts[theirs[lines, arms]]
                log_ratios = logarithms[own[arms]] - logarithms[theirs[lines, arms]]
                matrix[lines, arms] += p * log_ratios + ((q - p) << self._bits)
        least = min(matrix[theirs != own], default=0)
        shift = max(0, least.bit_length() - _KEPT_BITS)
        return Information(rivals, matrix >> shift, Fraction(self._scale << self._bits, 1 << shift))

    def _take_logarithms(self, codes: Array) -> None:
        """2^bits times the logarithm, to within 2. That of 0 is only ever multiplied by 0."""
        context = Context(prec=self._bits // 3 + 10)
        for code in codes[~self._has_logarithm[codes]].tolist():
            poll(self._stop)
            for counts, logarithms in zip(self._counts, self._logarithms, strict=True):
                if counts[code]:
                    logarithms[code] = int(context.multiply(context.ln(counts[code]), 1 << self._bits))
            self._has_logarithm[code] = True


def safely_above(number: Fraction) -> Fraction:
    """A short decimal a little above a number from 0 up. It leaves 0 as it is."""
    return _rounded(number * (1 + _MARGIN), ROUND_CEILING)


def safely_below(number: Fraction) -> Fraction:
    return _rounded(number * (1 - _MARGIN), ROUND_FLOOR)


def _rounded(number: Fraction, rounding: str) -> Fraction:
    context = Context(prec=_DIGITS, rounding=rounding)
    return Fraction(context.divide(Decimal(number.numerator), Decimal(number.denominator)))
