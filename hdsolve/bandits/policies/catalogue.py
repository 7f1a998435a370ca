"""The built-in policies by name, and how one is spelled: `crop`, or `crop:alpha=3,z=10`."""

from collections.abc import Callable
from typing import Any

from hdsolve.bandits.model import BanditModel
from hdsolve.bandits.policies.builtin import BuiltinPolicy
from hdsolve.bandits.policies.crop import Crop
from hdsolve.bandits.policies.greedy_mab import GreedyMab
from hdsolve.bandits.policies.ids import InformationDirected
from hdsolve.bandits.policies.oracles import Oracle, UcbThenOracle
from hdsolve.bandits.policies.ossb import Ossb
from hdsolve.bandits.policies.thompson import Thompson
from hdsolve.bandits.policies.ucb import StructuredUcb, Ucb
from hdsolve.model.errors import InputError, require_choice

POLICIES: dict[str, type[BuiltinPolicy]] = {
    "crop": Crop,
    "greedy-mab": GreedyMab,
    "ucb": Ucb,
    "ucb-s": StructuredUcb,
    "thompson": Thompson,
    "ids": InformationDirected,
    "ossb": Ossb,
    "oracle": Oracle,
    "ucb-then-oracle": UcbThenOracle,
}


def build_policy(spelling: str, model: BanditModel) -> BuiltinPolicy:
    name, _, listed = spelling.partition(":")
    require_choice("the policy", _plain(name), tuple(POLICIES))
    kind = POLICIES[_plain(name)]
    build: Callable[..., BuiltinPolicy] = kind
    try:
        parameters = _parameters(kind, listed)
    except InputError as error:
        raise InputError(f"in the policy {spelling[:80]!r}, {error}") from None
    return build(model, **parameters)


def knows_the_truth(spelling: str) -> bool:
    kind = POLICIES.get(_plain(spelling.partition(":")[0]))
    return kind is not None and issubclass(kind, Oracle)


def _parameters(kind: type[BuiltinPolicy], listed: str) -> dict[str, Any]:
    parameters: dict[str, Any] = {}
    for item in filter(str.strip, listed.split(",")):
        name, equals, text = item.partition("=")
        name = _plain(name)
        if not kind.PARAMETERS:
            raise InputError("there are parameters, but this policy has none; give its name alone")
        if not equals or name not in kind.PARAMETERS:
            names = ", ".join(kind.PARAMETERS)
            raise InputError(f"{item.strip()[:40]!r} sets no parameter; write NAME=VALUE with one of {names}")
        keyword = name.replace("-", "_")
        if keyword in parameters:
            raise InputError(f"{name} is set twice; keep one")
        parameters[keyword] = kind.PARAMETERS[name](name, text.strip())
    return parameters


def _plain(name: str) -> str:
    return name.strip().lower().replace("_", "-")
