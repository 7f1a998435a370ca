"""The bandit on a large table, where NumPy finds the rivals that an allocation covers with room to spare."""

from functools import cached_property

import numpy as np

from hdsolve.certificates import checker
from hdsolve.certificates.quick.matrices import Matrix

_LARGEST_SUM = 2**62


class ArrayBandit(checker.StatedBandit):
    @cached_property
    def _least_mean(self) -> int:
        least: int = min(map(min, self.means))
        return least

    @cached_property
    def _largest_total_weight(self) -> int:
        """With whole weights of at most this sum, no rival's information passes `_LARGEST_SUM`."""
        span = max(self.maxima) - self._least_mean
        return _LARGEST_SUM // max(span * span, 1)

    @cached_property
    def _by_arm(self) -> Matrix:
        heights = [[mean - self._least_mean for mean in row] for row in self.means]
        return np.ascontiguousarray(np.array(heights, np.int64).T)

    def require_covered(self, row: int, rivals: list[int], pulls: list[int], needed: int) -> None:
        """The pulls are scaled to fit 64 bits and rounded down, so a rival that they then cover is covered."""
        total = sum(pulls)
        if total and self._largest_total_weight:
            arms = [arm for arm, count in enumerate(pulls) if count]
            weights = np.array([pulls[arm] * self._largest_total_weight // total for arm in arms], np.int64)
            enough = -(-needed * self._largest_total_weight // total)
            heights = self._by_arm[arms]
            information = weights @ (heights - heights[:, [row]]) ** 2
            listed = np.array(rivals, np.intp)
            rivals = listed[information[listed] < min(enough, _LARGEST_SUM + 1)].tolist()
        super().require_covered(row, rivals, pulls, needed)
