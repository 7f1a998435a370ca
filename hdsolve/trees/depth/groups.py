"""The symmetry that is left along a path of queries and codes."""

from functools import lru_cache

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.symmetry import Group

Path = tuple[tuple[int, int], ...]
_KEPT = 512


class PathGroups:
    """Stabilisers, which come out the same wherever and whenever they are computed."""

    def __init__(self, codes: Array, root: Group) -> None:
        self._codes, self.root = codes, root
        self.of_query = lru_cache(_KEPT)(self._of_query)
        self.of_path = lru_cache(_KEPT)(self._of_path)

    def _of_query(self, path: Path, query: int) -> Group:
        """What keeps a path and one more query, though maybe not its blocks."""
        return self.of_path(path).fix_query(query)

    def _of_path(self, path: Path) -> Group:
        """What keeps every block on a path, and so the set of rows at its end."""
        if not path:
            return self.root
        query, code = path[-1]
        group, column = self.of_query(path[:-1], query), self._codes[query]
        members = np.zeros(int(column.max()) + 1, np.int64)
        members[column] = np.arange(len(column))
        action = column[group.rows[:, members]].astype(np.int32)
        action[:, 0] = 0
        return group.stabiliser(action, code)
