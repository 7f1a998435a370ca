"""Exact, certified solvers for finite function classes: tables of hypotheses by queries."""

from importlib import import_module
from typing import Any

# Numba, SymPy and OR-Tools are slow to import, so each name loads its module when first used.
_HOMES = {
    "Allocation": "api.allocate_result",
    "Allocations": "api.allocate_result",
    "Bound": "results",
    "CertificateError": "certificates.checker",
    "Comparison": "api.comparison",
    "Dimensions": "api.dims_result",
    "HaystackResult": "api.hd",
    "InputError": "errors",
    "LivePolicy": "bandits.live",
    "Policy": "bandits.guest",
    "QueryTree": "api.querytree",
    "Report": "api.report",
    "Simulation": "api.simulate",
    "Table": "table",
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


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'hdsolve' has no attribute {name!r}")
    return getattr(import_module(f"hdsolve.{_HOMES[name]}"), name)
