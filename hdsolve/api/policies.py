"""Bandit policies to drive one round at a time."""

import os
from fractions import Fraction
from typing import Any

from hdsolve.api.tables import as_table
from hdsolve.bandits.allocation.supplied import CertifiedAllocations
from hdsolve.bandits.model import BanditModel
from hdsolve.bandits.policies.live import LivePolicy
from hdsolve.bandits.policies.saving import read_policy, restore, restored_allocations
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
    ties: str | None = None,
    allocations: Any = None,
    truth: str | int | None = None,
    seed: int = 0,
) -> LivePolicy:
    """A built-in policy, such as `"ucb"` or `"crop:alpha=3"`, before its first round.

    `sigma2` is 1 by default, and 1/4 for Bernoulli rewards. `ties="first"` lets CROP play a table with tied
    best arms. `allocations` are tracked in the place of those that CROP, OSSB and the oracles would solve: a solved
    `Allocations`, a certificate's path, or a function of the row's name. Only the oracles use `truth`, and only
    Thompson sampling and IDS use `seed`.
    """
    if not isinstance(name, str):
        raise InputError(f"the policy is {name!r:.60}; give a name first, as in policy('crop', table)")
    require_count(option("seed"), seed, 0)
    table = as_table(table)
    model = BanditModel(
        table, noise, sigma2, truth, Budget(), certified_hd, ties, verified(allocations, table)
    )
    return LivePolicy(name, model, policy_seed(seed, 0))


def load_policy(path: PathLike, *, allocations: Any = None) -> LivePolicy:
    """The policy that `save` wrote, ready for its next round.

    `allocations` replaces those that it was supplied with. A function must be given again.
    """
    with read_policy(path) as saved:
        table = Table(saved["means"], rows=saved["rows"], queries=saved["arms"])
        truth = None if saved["truth"] is None else f"@{saved['truth']}"
        if type(saved["seed"]) is not int or not 0 <= saved["seed"] < 2**63:
            raise ValueError(saved["seed"])
        if allocations is None:
            allocations = restored_allocations(saved["allocations"], table)
        supplied = verified(allocations, table)
        model = BanditModel(
            table, saved["noise"], saved["sigma2"], truth, Budget(), certified_hd, saved["ties"], supplied
        )
        live = LivePolicy(saved["policy"], model, saved["seed"])
        restore(live._policy, live._state, saved["state"])
        return live


def verified(allocations: object, table: Table) -> object:
    """`allocations` as `BanditModel` takes them: a certificate's path gives way to what it proves of the table."""
    if not isinstance(allocations, str | os.PathLike):
        return allocations
    from hdsolve.api.verify import verify
    from hdsolve.certificates.checker import CertificateError

    try:
        return CertifiedAllocations(verify(allocations, table=table, workers=1))
    except CertificateError as error:
        raise InputError(
            f"{allocations} proves no allocations of this table: {error}; give a certificate that allocate wrote for it"
        ) from error


def certified_hd(table: Table, budget: Budget) -> Fraction:
    """HD by the exact search. If the budget ends first this is only a bound, but then no run is played."""
    from hdsolve.trees.hd import solve_hd

    return solve_hd(Problem(table, "max"), Run(budget)).upper or Fraction(table.shape[0])
