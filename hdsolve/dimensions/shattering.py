"""The dimensions of Vapnik and Chervonenkis, and of Littlestone, for a 0/1 table.

Both ask for a complete binary tree of queries whose every path fits some row; for VC, each level asks one
query. Both searches raise the depth one at a time, and prune by counting: a set of rows with d levels to go
needs 2^d rows. Under VC the levels can be reordered, so a query that fails this test at one level is
dropped from all below.
"""

from hdsolve._jit.kernels import Array
from hdsolve.covering.row_sets import all_rows, row_sets
from hdsolve.dimensions.state import DimensionState
from hdsolve.runtime.driver import Steps

# What an entry of the memo takes: a fixed part, and its set, of which a byte holds about seven rows.
_ENTRY_BYTES = 200
_ROWS_A_BYTE = 7
# One step tests at most so many queries, and about so many bits if that is fewer.
_STEP_QUERIES = 64
_STEP_BITS = 2**26

# A query and the trees below its responses 0 and 1; empty at a leaf.
CompleteTree = tuple[()] | tuple[int, "CompleteTree", "CompleteTree"]
# A query, and the set of rows on which it answers 1.
Split = tuple[int, int]


def most_levels(columns: Array) -> int:
    """No complete tree over a (queries, rows) array is deeper than this."""
    queries, rows = columns.shape
    return int(min(queries, rows.bit_length() - 1))


def vc_dimension(state: DimensionState, columns: Array) -> Steps[None]:
    """Close `state` on the size of the largest shattered set of queries."""
    splits = _distinct_splits(columns)
    while not state.is_closed:
        shattered = yield from _shatter([all_rows(columns.shape[1])], splits, state.lower + 1)
        if shattered is None:
            state.upper = state.lower
        else:
            state.lower = len(shattered)
            state.queries = sorted(shattered)


def littlestone_dimension(state: DimensionState, columns: Array, memo_bytes: int) -> Steps[None]:
    """Close `state` on the depth of the deepest complete tree. Its queries are listed level by level."""
    rows = columns.shape[1]
    capacity = memo_bytes // (_ENTRY_BYTES + rows // _ROWS_A_BYTE)
    search = _LittlestoneSearch(_distinct_splits(columns), capacity)
    while not state.is_closed:
        levels = state.lower + 1
        tree = yield from search.tree(all_rows(rows), levels)
        if tree is None:
            state.upper = state.lower
        # The VC dimension may have raised the bound meanwhile.
        elif levels > state.lower:
            state.lower = levels
            state.queries = _by_level(tree)


def _distinct_splits(columns: Array) -> list[Split]:
    """One query for each way of splitting the rows, the most even first."""
    rows = columns.shape[1]
    everyone = all_rows(rows)
    splits: dict[int, Split] = {}
    for query, ones in enumerate(row_sets(columns != 0)):
        splits.setdefault(min(ones, everyone ^ ones), (query, ones))
    return sorted(splits.values(), key=lambda split: _imbalance(split[1], rows))


def _imbalance(ones: int, size: int) -> int:
    return abs(2 * ones.bit_count() - size)


def _shatter(blocks: list[int], splits: list[Split], levels: int) -> Steps[list[int] | None]:
    """`levels` of the queries that shatter every one of the blocks, or None."""
    least_side = 1 << (levels - 1)
    # The smallest block is the likeliest to fail a query.
    sized_blocks = sorted((block.bit_count(), block) for block in blocks)
    bits = len(blocks) * blocks[0].bit_length()
    step_queries = max(1, min(_STEP_QUERIES, _STEP_BITS // bits))
    candidates = []
    for tried, (query, ones) in enumerate(splits):
        if tried % step_queries == 0:
            yield
        if all(least_side <= (block & ones).bit_count() <= size - least_side for size, block in sized_blocks):
            if levels == 1:
                return [query]
            candidates.append((query, ones))
    for place in range(len(candidates) - levels + 1):
        query, ones = candidates[place]
        zeros = ~ones
        halves = [half for block in blocks for half in (block & ones, block & zeros)]
        rest = yield from _shatter(halves, candidates[place + 1 :], levels - 1)
        if rest is not None:
            return [query, *rest]
    return None


class _LittlestoneSearch:
    """Complete trees over sets of rows. Up to `capacity` of them are remembered, by set and depth."""

    def __init__(self, splits: list[Split], capacity: int) -> None:
        self._splits = splits
        self._capacity = capacity
        self._memo: dict[tuple[int, int], CompleteTree | None] = {}

    def tree(self, rows: int, levels: int) -> Steps[CompleteTree | None]:
        if levels == 0:
            return ()
        if (rows, levels) not in self._memo:
            tree = yield from self._grow(rows, levels)
            if len(self._memo) >= self._capacity:
                self._memo.clear()
            self._memo[rows, levels] = tree
        return self._memo[rows, levels]

    def _grow(self, rows: int, levels: int) -> Steps[CompleteTree | None]:
        yield
        size = rows.bit_count()
        least_side = 1 << (levels - 1)
        query_by_ones: dict[int, int] = {}
        for query, ones in self._splits:
            if least_side <= (rows & ones).bit_count() <= size - least_side:
                if levels == 1:
                    return query, (), ()
                query_by_ones.setdefault(rows & ones, query)
        for ones in sorted(query_by_ones, key=lambda ones: _imbalance(ones, size)):
            zeros = rows ^ ones
            subtrees: dict[int, CompleteTree] = {}
            # The smaller side is the likelier to fail.
            for side in sorted((zeros, ones), key=int.bit_count):
                subtree = yield from self.tree(side, levels - 1)
                if subtree is None:
                    break
                subtrees[side] = subtree
            else:
                return query_by_ones[ones], subtrees[zeros], subtrees[ones]
        return None


def _by_level(tree: CompleteTree) -> list[int]:
    queries = []
    waiting = [tree]
    for node in waiting:
        if node:
            queries.append(node[0])
            waiting += node[1:]
    return queries
