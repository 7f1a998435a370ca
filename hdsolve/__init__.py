"""Exact, certified solvers for finite function classes: tables of hypotheses by queries."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hdsolve.api.allocate import allocations as allocations
    from hdsolve.api.allocate_result import Allocation as Allocation
    from hdsolve.api.allocate_result import Allocations as Allocations
    from hdsolve.api.ask import Walk as Walk
    from hdsolve.api.ask import ask as ask
    from hdsolve.api.compare import compare as compare
    from hdsolve.api.comparison import Comparison as Comparison
    from hdsolve.api.dims import dims as dims
    from hdsolve.api.dims_result import Dimensions as Dimensions
    from hdsolve.api.export import export as export
    from hdsolve.api.hd import HaystackResult as HaystackResult
    from hdsolve.api.hd import haystack_dimension as haystack_dimension
    from hdsolve.api.policies import load_policy as load_policy
    from hdsolve.api.policies import policy as policy
    from hdsolve.api.querytree import QueryTree as QueryTree
    from hdsolve.api.querytree import load_tree as load_tree
    from hdsolve.api.report import Report as Report
    from hdsolve.api.report import report as report
    from hdsolve.api.simulate import Simulation as Simulation
    from hdsolve.api.simulate import simulate as simulate
    from hdsolve.api.tables import family as family
    from hdsolve.api.tables import read_table as read_table
    from hdsolve.api.tree import greedy_tree as greedy_tree
    from hdsolve.api.tree import optimal_tree as optimal_tree
    from hdsolve.api.tree_result import TreeResult as TreeResult
    from hdsolve.api.verify import verify as verify
    from hdsolve.bandits.policies.guest import Policy as Policy
    from hdsolve.bandits.policies.live import LivePolicy as LivePolicy
    from hdsolve.certificates.checker import CertificateError as CertificateError
    from hdsolve.model.bounds import Bound as Bound
    from hdsolve.model.errors import InputError as InputError
    from hdsolve.model.table import Table as Table

# Numba, SymPy and OR-Tools are slow to import, so each name loads its module when first used.
_HOMES = {
    "Allocation": "api.allocate_result",
    "Allocations": "api.allocate_result",
    "Bound": "model.bounds",
    "CertificateError": "certificates.checker",
    "Comparison": "api.comparison",
    "Dimensions": "api.dims_result",
    "HaystackResult": "api.hd",
    "InputError": "model.errors",
    "LivePolicy": "bandits.policies.live",
    "Policy": "bandits.policies.guest",
    "QueryTree": "api.querytree",
    "Report": "api.report",
    "Simulation": "api.simulate",
    "Table": "model.table",
    "TreeResult": "api.tree_result",
    "Walk": "api.ask",
    "allocations": "api.allocate",
    "ask": "api.ask",
    "compare": "api.compare",
    "dims": "api.dims",
    "export": "api.export",
    "family": "api.tables",
    "greedy_tree": "api.tree",
    "haystack_dimension": "api.hd",
    "load_policy": "api.policies",
    "load_tree": "api.querytree",
    "optimal_tree": "api.tree",
    "policy": "api.policies",
    "read_table": "api.tables",
    "report": "api.report",
    "simulate": "api.simulate",
    "verify": "api.verify",
}
__all__ = sorted(_HOMES)


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'hdsolve' has no attribute {name!r}")
    return getattr(import_module(f"hdsolve.{_HOMES[name]}"), name)
