"""The claim `kl`: bounds on c and T* under Bernoulli or Poisson noise, whose KL is irrational.

A vector that covers every rival when the KL is rounded down bounds the least cost from above. Prices that keep to the
costs when it is rounded up bound it from below, by weak duality.
"""

from fractions import Fraction
from functools import cache
from operator import mul
from typing import Any

from hdsolve.certificates.source.claims.allocations.basis import StatedOptimum
from hdsolve.certificates.source.claims.allocations.claim import fields_and_ties, long_rational, read_optimum
from hdsolve.certificates.source.claims.allocations.logarithms import LOGARITHM_ERROR, scaled_logarithm
from hdsolve.certificates.source.claims.allocations.programs import (
    ALLOCATION_PROGRAMS,
    StatedBandit,
    StatedProgram,
    common_scale,
)
from hdsolve.certificates.source.errors import require, well_formed
from hdsolve.certificates.source.steps import StepReader
from hdsolve.certificates.source.table import StatedTable
from hdsolve.certificates.source.values import Fields, array, integers

_KL_SPARE_BITS = 72


class StatedNoise:
    """The KL between two means p/s and q/s, times `unit`.

    Under Poisson noise, s times the KL is p·ln(p/q) − p + q. Bernoulli noise adds the same for s − p and s − q.
    With whole numbers up to N, that is at least 1/2N unless p = q. So the bounds are within a relative 2⁻⁶⁶.
    """

    def __init__(self, name: Any, table: StatedTable, scale: int) -> None:
        well_formed(name in ("bernoulli", "poisson"), f"{name!r:.40} is not bernoulli or poisson")
        self._is_bernoulli = name == "bernoulli"
        in_range = table.numbers[0] >= 0 and (table.numbers[-1] <= 1 or not self._is_bernoulli)
        well_formed(in_range, "a mean is outside the range of the noise")
        self._scale = scale
        largest = max(scale, int(table.numbers[-1] * scale))
        self._bits = 2 * largest.bit_length() + _KL_SPARE_BITS
        self.unit = scale << self._bits
        self._logarithm = cache(lambda number: scaled_logarithm(number, self._bits))

    def is_finite(self, ours: list[int], theirs: list[int]) -> bool:
        """Whether every reward that one row can give is possible under the other too."""
        impossible = (0, self._scale) if self._is_bernoulli else (0,)
        return all(p == q or q not in impossible for p, q in zip(ours, theirs, strict=True))

    def bounds(self, ours: int, theirs: int) -> tuple[int, int]:
        """A lower and an upper bound on a finite KL."""
        if ours == theirs:
            return 0, 0
        counts = [(ours, theirs)]
        if self._is_bernoulli:
            counts.append((self._scale - ours, self._scale - theirs))
        near = 0
        error = 0
        for p, q in counts:
            near += (q - p) << self._bits
            if p:
                near += p * (self._logarithm(p) - self._logarithm(q))
                error += 2 * LOGARITHM_ERROR * p
        return near - error, near + error


def check_kl(table: StatedTable, fields: Fields, steps: StepReader) -> None:
    """Each optimum's vector proves its upper end, and one step `prices` its lower end."""
    well_formed(table.version > 1, "the claim kl needs format version 2")
    (name, optima), takes_first_best = fields_and_ties(table, fields, "noise", "optima")
    bandit = StatedBandit(table, takes_first_best)
    noise = StatedNoise(name, table, bandit.scale)
    for listed in array(optima):
        optimum = read_optimum(table, listed, ("gamma", "t_star"), "upper")
        upper = long_rational(listed["upper"])
        bandit.state(optimum.program, optimum.row, optimum.vector)
        rivals, prices = steps.expect("prices", 2)
        rivals = integers(rivals, table.rows)
        prices = [long_rational(price) for price in array(prices, len(rivals))]
        if steps.next_part_is_mine():
            program = ALLOCATION_PROGRAMS[optimum.program](bandit, optimum.row)
            means = bandit.means[optimum.row]
            finite = [rival for rival in program.rivals if noise.is_finite(means, bandit.means[rival])]
            program = program._replace(rivals=finite)
            kl_vector(bandit, noise, program, optimum, upper)
            kl_prices(bandit, noise, program, optimum, rivals, prices)
    steps.expect("qed", 0)


def kl_vector(
    bandit: StatedBandit, noise: StatedNoise, program: StatedProgram, optimum: StatedOptimum, upper: Fraction
) -> None:
    """The vector covers every rival, and costs at most the upper end."""
    whole, denominator = common_scale(optimum.vector)
    cost = Fraction(sum(map(mul, program.costs, whole)), denominator * bandit.scale)
    require(cost <= upper, "the vector costs more than the upper end")
    ours = bandit.means[optimum.row]
    pulled = [(arm, pulls) for arm, pulls in enumerate(whole) if pulls]
    for rival in program.rivals:
        theirs = bandit.means[rival]
        information = sum(pulls * noise.bounds(ours[arm], theirs[arm])[0] for arm, pulls in pulled)
        require(information >= noise.unit * denominator, f"rival {rival} is not covered")


def kl_prices(
    bandit: StatedBandit,
    noise: StatedNoise,
    program: StatedProgram,
    optimum: StatedOptimum,
    rivals: list[int],
    prices: list[Fraction],
) -> None:
    """["prices", rivals, prices]: no pull earns more than it costs, so no cover costs less than the prices' sum."""
    require(
        set(rivals) <= set(program.rivals), "a price is on a row that is no rival, or whose KL is infinite"
    )
    require(sum(prices) >= optimum.value, "the prices do not reach the lower end")
    whole, denominator = common_scale(prices)
    for arm, ours in enumerate(bandit.means[optimum.row]):
        informations = [noise.bounds(ours, bandit.means[rival][arm])[1] for rival in rivals]
        earned = sum(map(mul, whole, informations))
        fits = earned * bandit.scale <= program.costs[arm] * noise.unit * denominator
        require(fits, f"at these prices, arm {arm} earns more than it costs")
