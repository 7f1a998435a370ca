"""The posterior over the class, from a uniform prior, as Thompson sampling and IDS keep it."""

import numpy as np

from hdsolve.bandits.model import BanditModel
from hdsolve.bandits.policies.builtin import BuiltinPolicy
from hdsolve.bandits.policies.state import RowFit

# A row this many nats behind the best fit weighs less than the spacing of the draws, and counts as 0.
NEGLIGIBLE = 40.0
# The log loss of a reward that a row rules out. It is finite so that a misfit class still has a best fit.
_IMPOSSIBLE = 1000.0


class BayesianPolicy(BuiltinPolicy):
    """A policy that scores rows by their likelihood.

    Attributes:
        nats: what a unit of loss takes off a row's log-likelihood.
        natural: (arms, rows) the natural parameter of each reward's distribution.
    """

    FITS_ROWS = True

    def __init__(self, model: BanditModel) -> None:
        super().__init__(model)
        if model.bernoulli:
            with np.errstate(divide="ignore"):
                hit, miss = np.minimum([-np.log(model.means), -np.log1p(-model.means)], _IMPOSSIBLE)
            self.fit = RowFit(means=model.means, hit=hit, miss=miss)
            self.nats = 1.0
            self.natural = miss - hit
        else:
            self.nats = float(1 / (2 * model.sigma2))
            self.natural = model.means / float(model.sigma2)
