"""The VC and Littlestone dimensions of a 0/1 table.

Both ask for a complete binary tree of queries whose every path fits some row; for VC, each level asks one
query. Both searches raise the depth one at a time, and prune by counting: a set of rows with d levels to go
needs 2^d rows. Under VC the levels can be reordered, so a query that fails this test at one level is
dropped from all below.
"""

from hdsolve._jit.kernels import Array
from hdsolve.covering.anytime import Pausable, Standing, row_sets

_MEMO_BYTES = 256 * 2**20
_ENTRY_BYTES = 200
_QUERIES_A_STEP = 64

# A query and the trees below its responses 0 and 1; empty at a leaf.
Tree = tuple[()] | tuple[int, "Tree", "Tree"]
# A query, and the rows on which it answers 1.
Split = tuple[int, int]


def most_levels(columns: Array) -> int:
    """No complete tree over a (queries, rows) array is deeper than this."""
    queries, rows = columns.shape
    return int(min(queries, rows.bit_length() - 1))


def vc_dimension(columns: Array, standing: Standing) -> Pausable[None]:
    """Close `standing` on the size of the largest shattered set of queries."""
    splits, everyone = _distinct_splits(columns)
    while not standing.closed:
        found = yield from _shatter([everyone], splits, standing.lower + 1)
        if found is None:
            standing.upper = standing.lower
        else:
            standing.lower, standing.queries = len(found), sorted(found)


def littlestone_dimension(columns: Array, standing: Standing) -> Pausable[None]:
    """Close `standing` on the depth of the deepest complete tree. Its queries are listed level by level."""
    splits, everyone = _distinct_splits(columns)
    search = _TreeSearch(splits, everyone.bit_length())
    while not standing.closed:
        levels = standing.lower + 1
        if (tree := (yield from search.tree(everyone, levels))) is None:
            standing.upper = standing.lower
        elif levels > standing.lower:
            standing.lower, standing.queries = levels, _by_level(tree)


def _distinct_splits(columns: Array) -> tuple[list[Split], int]:
    """One query for each way of splitting the rows, the most even first, and the set of all rows."""
    rows = columns.shape[1]
    everyone = (1 << rows) - 1
    splits: dict[int, Split] = {}
    for query, ones in enumerate(row_sets(columns != 0)):
        splits.setdefault(min(ones, everyone ^ ones), (query, ones))
    return sorted(splits.values(), key=lambda split: abs(2 * split[1].bit_count() - rows)), everyone


def _shatter(cells: list[int], splits: list[Split], levels: int) -> Pausable[list[int] | None]:
    """`levels` of the queries that shatter every cell, or None."""
    least = 1 << (levels - 1)
    sized = sorted((cell.bit_count(), cell) for cell in cells)
    fit = []
    for tried, split in enumerate(splits):
        if not tried % _QUERIES_A_STEP:
            yield
        if all(least <= (cell & split[1]).bit_count() <= size - least for size, cell in sized):
            if levels == 1:
                return [split[0]]
            fit.append(split)
    for at, (query, ones) in enumerate(fit[: max(0, len(fit) - levels + 1)]):
        halves = [half for cell in cells for half in (cell & ones, cell & ~ones)]
        rest = yield from _shatter(halves, fit[at + 1 :], levels - 1)
        if rest is not None:
            return [query, *rest]
    return None


class _TreeSearch:
    """Complete trees over sets of rows, remembered by set and depth."""

    def __init__(self, splits: list[Split], rows: int) -> None:
        self._splits = splits
        self._known: dict[tuple[int, int], Tree | None] = {}
        self._capacity = _MEMO_BYTES // (_ENTRY_BYTES + rows // 7)

    def tree(self, rows: int, levels: int) -> Pausable[Tree | None]:
        if levels == 0:
            return ()
        if (rows, levels) not in self._known:
            tree = yield from self._grow(rows, levels)
            if len(self._known) >= self._capacity:
                self._known.clear()
            self._known[rows, levels] = tree
        return self._known[rows, levels]

    def _grow(self, rows: int, levels: int) -> Pausable[Tree | None]:
        yield
        size, least = rows.bit_count(), 1 << (levels - 1)
        even: dict[int, int] = {}
        for query, ones in self._splits:
            if least <= (rows & ones).bit_count() <= size - least:
                if levels == 1:
                    return query, (), ()
                even.setdefault(rows & ones, query)
        for ones in sorted(even, key=lambda ones: abs(2 * ones.bit_count() - size)):
            below: dict[int, Tree] = {}
            # The smaller side is the likelier to fail.
            for side in sorted((rows ^ ones, ones), key=int.bit_count):
                if (tree := (yield from self.tree(side, levels - 1))) is None:
                    break
                below[side] = tree
            else:
                return even[ones], below[rows ^ ones], below[ones]
        return None


def _by_level(tree: Tree) -> list[int]:
    queries, waiting = [], [tree]
    for node in waiting:
        if node:
            queries.append(node[0])
            waiting += node[1:]
    return queries
