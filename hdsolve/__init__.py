"""Exact, certified solvers for finite function classes: tables of hypotheses by queries.

Wherever a function takes a table, it takes a `Table`, anything that `Table` accepts, a file's name, or a family's name
such as `"mastermind:4,6"`.
"""

import lazy_loader as _lazy_loader

__version__ = "0.1.0"

# Numba, SymPy and OR-Tools are slow to import, so each name in __init__.pyi loads its module when first used.
__getattr__, __dir__, __all__ = _lazy_loader.attach_stub(__name__, __file__)
