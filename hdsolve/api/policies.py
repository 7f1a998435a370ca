"""Bandit policies to drive one round at a time."""

from fractions import Fraction
from typing import Any

from hdsolve.api.tables import as_table
from hdsolve.bandits.model import BanditModel
from hdsolve.bandits.policies.live import LivePolicy
from hdsolve.bandits.policies.saving import read_policy, restore
from hdsolve.bandits.simulation.experiment import policy_seed
from hdsolve.model.errors import InputError, option, require_count
from hdsolve.model.problem import Problem
from hdsolve.model.table import Table
from hdsolve.runtime.budget import Budget
from hdsolve.runtime.files import PathLike
from hdsolve.runtime.run import Run


def policy(
    name: str,
    table: Any,
    *,
    noise: str = "gaussian",
    sigma2: object = None,
    truth: str | int | None = None,
    seed: int = 0,
) -> LivePolicy:
    """A built-in policy, such as `"ucb"` or `"crop:alpha=3"`, before its first round.

    `sigma2` is 1 by default, and 1/4 for Bernoulli rewards. Only the oracle uses `truth`, and only
    Thompson sampling uses `seed`.
    """
    if not isinstance(name, str):
        raise InputError(f"the policy is {name!r:.60}; give a name first, as in policy('crop', table)")
    require_count(option("seed"), seed, 0)
    model = BanditModel(as_table(table), noise, sigma2, truth, Budget(), certified_hd)
    return LivePolicy(name, model, policy_seed(seed, 0))


def load_policy(path: PathLike) -> LivePolicy:
    """The policy that `save` wrote, ready for its next round."""
    with read_policy(path) as saved:
        table = Table(saved["means"], rows=saved["rows"], queries=saved["arms"])
        truth = None if saved["truth"] is None else f"@{saved['truth']}"
        if type(saved["seed"]) is not int or not 0 <= saved["seed"] < 2**63:
            raise ValueError(saved["seed"])
        model = BanditModel(table, saved["noise"], saved["sigma2"], truth, Budget(), certified_hd)
        live = LivePolicy(saved["policy"], model, saved["seed"])
        restore(live._policy, live._state, saved["state"])
        return live


def certified_hd(table: Table, budget: Budget) -> Fraction:
    """HD by the exact search. If the budget ends first this is only a bound, but then no run is played."""
    from hdsolve.trees.hd import solve_hd

    return solve_hd(Problem(table, "max"), Run(budget)).upper or Fraction(table.shape[0])
