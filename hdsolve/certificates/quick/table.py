"""The stated table, with its passes over all cells made by NumPy once it is large."""

from collections.abc import Sequence
from typing import Any

from hdsolve.certificates import checker

# Python gets through so many cells before NumPy has loaded.
_LEAST_CELLS = 2**17


def _array_bandit(*arguments: Any) -> checker.StatedBandit:
    from hdsolve.certificates.quick.bandit import ArrayBandit

    return ArrayBandit(*arguments)


class QuickTable(checker.StatedTable):
    def __init__(self, steps: checker.StepReader, version: int, always_quick: bool = False) -> None:
        self._always_quick = always_quick
        super().__init__(steps, version)
        if self._is_large():
            from hdsolve.certificates.quick.game import ArrayGame

            self.game_class = ArrayGame
        # Allocations compare every row with every other.
        if always_quick or self.rows**2 >= _LEAST_CELLS:
            self.new_bandit = _array_bandit

    def _is_large(self) -> bool:
        return self._always_quick or self.rows * self.queries >= _LEAST_CELLS

    def _arrays(self) -> Any:
        from hdsolve.certificates.quick import matrices

        return matrices

    def _count_distinct_rows(self) -> int:
        if not self._is_large():
            return super()._count_distinct_rows()
        arrays = self._arrays()
        return len(set(map(bytes, arrays.transposed(arrays.entry_matrix(self)))))

    def _largest_entry(self, column: Sequence[int]) -> int:
        if not self._is_large():
            return super()._largest_entry(column)
        return int(self._arrays().as_array(column).max())

    def row_maxima(self) -> list[int]:
        if not self._is_large():
            return super().row_maxima()
        maxima: list[int] = self._arrays().entry_matrix(self).max(axis=0).tolist()
        return maxima
