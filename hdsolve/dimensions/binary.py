"""A table in which no query has more than two responses, as a 0/1 table."""

from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.model.table import Table


class BinaryTable(NamedTuple):
    """The bit 0 stands for a query's first response in the order of the table's values, and 1 for its last.

    Renaming the responses of one query changes none of the classical dimensions.
    """

    bits: Array  # (rows, queries)
    first_entries: Array
    last_entries: Array

    def entries(self, bits: Array) -> Array:
        """The table's entries that a bit for each query stands for."""
        return np.where(bits == 0, self.first_entries, self.last_entries)


def as_binary(table: Table) -> BinaryTable | None:
    """None if some query has three responses. Cells must be certain."""
    first_entries = table.codes.min(axis=0)
    last_entries = table.codes.max(axis=0)
    bits = table.codes != first_entries
    if (bits & (table.codes != last_entries)).any():
        return None
    return BinaryTable(bits.view(np.uint8), first_entries, last_entries)
