"""Adding up finished runs, and taking the worst of several truths."""

from collections.abc import Mapping
from dataclasses import replace
from operator import attrgetter

import numpy as np

from hdsolve.bandits.simulation.experiment import Experiment
from hdsolve.bandits.simulation.result import Regret, RegretPoint
from hdsolve.bandits.simulation.runs import RunOutcome


class RegretTotals:
    """Sums over one truth's runs. Curves are measured from the first run's, so equal runs have no spread."""

    def __init__(self, experiment: Experiment) -> None:
        policies = experiment.policies.values()
        shape = (len(policies), len(experiment.marks))
        self.runs = 0
        self._experiment = experiment
        self._pulls = np.zeros((len(policies), experiment.model.arms))
        self._branches = [np.zeros(len(policy.BRANCHES)) for policy in policies]
        self._origin = np.zeros(shape)
        self._sum = np.zeros(shape)
        self._squares = np.zeros(shape)

    def add(self, outcome: RunOutcome) -> None:
        if not self.runs:
            self._origin = outcome.curves
        self.runs += 1
        offset = outcome.curves - self._origin
        self._sum += offset
        self._squares += offset * offset
        self._pulls += outcome.pulls
        for total, rounds in zip(self._branches, outcome.branches, strict=True):
            total += rounds[: len(total)]

    def regrets(self) -> dict[str, Regret]:
        """Each policy's means. One run has no spread to measure, and its standard errors are 0."""
        policies = self._experiment.policies
        if not self.runs:
            return {name: Regret(curve=(), pulls=(), branches={}) for name in policies}
        means = self._origin + self._sum / self.runs
        spread = np.maximum(self._squares - self._sum**2 / self.runs, 0)
        errors = np.sqrt(spread / (self.runs * max(self.runs - 1, 1)))
        marks = self._experiment.marks.tolist()
        regrets = {}
        for i, (name, policy) in enumerate(policies.items()):
            regrets[name] = Regret(
                curve=tuple(map(RegretPoint, marks, means[i].tolist(), errors[i].tolist())),
                pulls=tuple((self._pulls[i] / self.runs).tolist()),
                branches=dict(zip(policy.BRANCHES, (self._branches[i] / self.runs).tolist(), strict=True)),
            )
        return regrets


def worst_regret(by_truth: Mapping[str, Regret]) -> Regret:
    """One policy's largest mean regret at each round. It is unknown until every truth has a finished run."""
    if not all(regret.curve for regret in by_truth.values()):
        return Regret(curve=(), pulls=(), branches={})
    worst = max(by_truth, key=lambda truth: by_truth[truth].curve[-1].regret)
    by_round = zip(*(regret.curve for regret in by_truth.values()), strict=True)
    curve = tuple(max(points, key=attrgetter("regret")) for points in by_round)
    return replace(by_truth[worst], curve=curve, partial=(), worst_truth=worst)
