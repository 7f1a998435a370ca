"""The symmetry that is left along a path of queries and codes."""

from functools import lru_cache

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.rules import FINISHED
from hdsolve.symmetry import Group

# The queries from the root to a node, each with the code that leads on.
QueryPath = tuple[tuple[int, int], ...]
_KEPT_GROUPS = 512


class PathGroups:
    """Stabilisers, which come out the same wherever and whenever they are computed from the same `root`."""

    def __init__(self, codes: Array, root: Group) -> None:
        self.root = root
        self.of_query = lru_cache(_KEPT_GROUPS)(self._of_query)
        self.of_path = lru_cache(_KEPT_GROUPS)(self._of_path)
        self._codes = codes

    def _of_query(self, path: QueryPath, query: int) -> Group:
        """What keeps a path and one more query, though maybe not its blocks."""
        return self.of_path(path).fix_query(query)

    def _of_path(self, path: QueryPath) -> Group:
        """What keeps every block on a path, and so the set of rows at its end."""
        if not path:
            return self.root
        query, code = path[-1]
        group = self.of_query(path[:-1], query)
        column = self._codes[query]
        # The group permutes the query's blocks, so one row of each shows where the block goes.
        representatives = np.zeros(int(column.max()) + 1, np.int64)
        representatives[column] = np.arange(len(column))
        action_on_codes = column[group.rows[:, representatives]].astype(np.int32)
        action_on_codes[:, FINISHED] = FINISHED
        return group.stabiliser(action_on_codes, code)
