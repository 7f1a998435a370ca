"""The noise of the rewards."""

from fractions import Fraction
from typing import NamedTuple, cast

import numpy as np

from hdsolve.model.errors import InputError, option, require_choice
from hdsolve.model.exact import spell, to_number
from hdsolve.model.table import Table

NOISES = ("gaussian", "bernoulli", "poisson")
_BERNOULLI_SIGMA2 = Fraction(1, 4)


class Noise(NamedTuple):
    """A family of rewards. φ, ψ and CROP keep the Gaussian form under any, with the variance `sigma2`."""

    name: str = "gaussian"
    sigma2: Fraction = Fraction(1)

    @property
    def is_gaussian(self) -> bool:
        return self.name == "gaussian"

    @property
    def is_bernoulli(self) -> bool:
        return self.name == "bernoulli"

    def require_means(self, table: Table) -> None:
        """Refuse a table of numbers with a mean that this noise cannot have."""
        if self.is_gaussian:
            return
        way_out = f"correct the cell, or use {option('noise', 'gaussian')}"
        if self.is_bernoulli:
            require_means_within(table, 0, 1, f"Bernoulli rewards need means from 0 to 1; {way_out}")
        else:
            require_means_within(table, 0, None, f"Poisson rewards need means of 0 or more; {way_out}")


UNIT_GAUSSIAN = Noise()


def read_noise(name: str, sigma2: object) -> Noise:
    """The noise that users' options spell. `sigma2` may be None."""
    require_choice(option("noise"), name, NOISES)
    if sigma2 is None:
        return Noise(name, _BERNOULLI_SIGMA2) if name == "bernoulli" else Noise(name)
    noise = Noise(name, to_number(option("sigma2"), sigma2))
    if noise.is_bernoulli and noise.sigma2 != _BERNOULLI_SIGMA2:
        raise InputError(
            f"{option('sigma2')} is {sigma2!s:.40}, but Bernoulli rewards fix it at 1/4; leave it out"
        )
    if noise.sigma2 <= 0:
        raise InputError(f"{option('sigma2')} is {sigma2!s:.40}; give a variance above 0")
    return noise


def require_means_within(table: Table, low: int, high: int | None, rule: str) -> None:
    values = cast("tuple[Fraction, ...]", table.values)
    if low <= values[0] and (high is None or values[-1] <= high):
        return
    code = 0 if values[0] < low else len(values) - 1
    row, arm = np.argwhere(table.codes == code)[0]
    raise InputError(
        f"row {table.row_names[row]!r}, column {table.query_names[arm]!r} holds "
        f"{spell(values[code]):.40}, and {rule}"
    )
