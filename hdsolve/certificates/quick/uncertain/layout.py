"""A claim on uncertain cells as arrays, and the room in which a thread checks one lemma.

A *slot* is a query with one of its responses. A lemma's rows get *places*, lightest first, and a set of them is a
mask of places, which is a column of `ChanceScratch.masks`.

Nothing overflows, because `chance_arrays` gives up unless `infinity` is at most 2^61. That is more than the weight
of all rows times the sum of all costs, and than that weight times the number of rows. So it is more than a state's
weight times a cost, and than Huffman's bound. A row's tolls in one case add up to at most the sum of all costs, since
some query can remove each contender, so it is more than the bound by tolls too. The bound by counting with costs may
pay for one guess twice, and stays below 2^62. Bounds are only subtracted from a number between 1 and 2^61.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from hdsolve._jit.kernels import Array
from hdsolve.certificates import checker
from hdsolve.certificates.quick.matrices import as_array
from hdsolve.certificates.quick.reader import UnconfirmedError
from hdsolve.certificates.quick.uncertain.store import MOST_NUMBER

NONE = -1
WORD_BITS = 64
_MOST_RESPONSES = 255


class StatedTollArrays(NamedTuple):
    forks: Array  # For each row, its fork or NONE.
    first_cases: Array  # For each row, where its cases start. One more entry marks the end, here and below.
    first_tolls: Array  # For each case, where its tolls start.
    contenders: Array  # For each toll, the row that it is on,
    amounts: Array  # and how much it is.


class ChanceArrays(NamedTuple):
    allows: Array  # By row and slot: 1 if the row's cell holds the response, and else 0.
    first_slots: Array  # For each query, where its slots start. One more entry marks the end.
    sizes: Array  # By query and row: how many responses the cell holds.
    by_cost: Array  # The table's queries, in the reference's order.
    costs: Array  # For each query and guess.
    weights: Array  # For each row, where nothing has been asked.
    labels: Array  # For each row, a number below the number of rows.
    groups: Array  # Likewise, but NONE for a row that is not grouped.
    tolls: StatedTollArrays
    infinity: int
    has_guesses: bool
    unit_cost: bool


class ChanceScratch(NamedTuple):
    """Between lemmas, `places` and `leaf_of_group` hold NONE, and `is_asked` holds False."""

    rows: Array  # By place.
    weights: Array  # By place.
    places: Array  # By row, or NONE.
    is_asked: Array  # By query.
    masks: Array  # By word and column: the block of each slot, then all the rows, then the block of a guess.
    options: Array
    useful_costs: Array
    splits: Array  # A hash table of options, by how they split. A power of two, over half vacant.
    digests: Array  # By query: the hash of its split.
    leaves: Array  # The weights of a block's groups,
    group_of_leaf: Array  # which groups those are,
    leaf_of_group: Array  # and the reverse.
    bounds: Array  # By column.
    key: Array


def chance_arrays(proof: checker.ChanceProof) -> ChanceArrays:
    """As the last `weighing` and the last tolls have left the proof."""
    game = proof.game
    # The second number bounds the sum of a row's tolls over all its cases.
    if max(proof.infinity, _MOST_RESPONSES * sum(game.costs)) > MOST_NUMBER:
        raise UnconfirmedError
    allowed = [_allowed_responses(game.table, column) for column in game.table.columns]
    label_numbers = {label: number for number, label in enumerate(dict.fromkeys(game.labels))}
    return ChanceArrays(
        allows=np.hstack(allowed),
        first_slots=_starts_of(each.shape[1] for each in allowed),
        sizes=np.array([each.sum(axis=1) for each in allowed], np.uint8),
        by_cost=np.array(sorted(range(game.table.queries), key=game.costs.__getitem__), np.int64),
        costs=np.array(game.costs, np.int64),
        weights=np.array(proof.base_weights, np.int64),
        labels=np.array([label_numbers[label] for label in game.labels], np.int64),
        groups=np.array([label_numbers.get(group, NONE) for group in proof.groups], np.int64),
        tolls=_toll_arrays(proof),
        infinity=proof.infinity,
        has_guesses=game.goal.has_guesses,
        unit_cost=game.unit_cost,
    )


def _allowed_responses(table: checker.StatedTable, column: Sequence[int]) -> Array:
    """By row and by each response that occurs: whether the row's cell holds it."""
    entries, entry_of_row = np.unique(as_array(column), return_inverse=True)
    cells = [table.allowed(entry) for entry in entries.tolist()]
    responses = sorted(set().union(*cells))
    if len(responses) > _MOST_RESPONSES:
        raise UnconfirmedError
    by_entry = np.zeros((len(cells), len(responses)), np.uint8)
    for line, cell in zip(by_entry, cells, strict=True):
        line[np.searchsorted(responses, cell)] = 1
    return by_entry[entry_of_row]


def _toll_arrays(proof: checker.ChanceProof) -> StatedTollArrays:
    no_tolls = checker.ChanceTolls(fork=None, cases=[], contenders=0)
    by_row = [proof.tolls.get(row, no_tolls) for row in range(proof.game.rows)]
    cases = [
        [(contender, toll) for toll, mask in case.items() for contender in checker.members(mask)]
        for tolls in by_row
        for case in tolls.cases
    ]
    return StatedTollArrays(
        forks=np.array([NONE if tolls.fork is None else tolls.fork for tolls in by_row], np.int64),
        first_cases=_starts_of(len(tolls.cases) for tolls in by_row),
        first_tolls=_starts_of(map(len, cases)),
        contenders=np.array([contender for case in cases for contender, _ in case], np.int64),
        amounts=np.array([toll for case in cases for _, toll in case], np.int64),
    )


def _starts_of(lengths: Iterable[int]) -> Array:
    return np.cumsum([0, *lengths], dtype=np.int64)


def chance_scratch(arrays: ChanceArrays) -> ChanceScratch:
    rows, slots = arrays.allows.shape
    queries = len(arrays.by_cost)
    columns = slots + 2
    return ChanceScratch(
        rows=np.zeros(rows, np.int64),
        weights=np.zeros(rows, np.int64),
        places=np.full(rows, NONE, np.int64),
        is_asked=np.zeros(queries, np.bool_),
        masks=np.zeros((1 + rows // WORD_BITS, columns), np.int64),
        options=np.zeros(queries + rows, np.int64),
        useful_costs=np.zeros(queries + rows, np.int64),
        splits=np.zeros(2 << queries.bit_length(), np.int64),
        digests=np.zeros(queries, np.int64),
        leaves=np.zeros(rows, np.int64),
        group_of_leaf=np.zeros(rows, np.int64),
        leaf_of_group=np.full(rows, NONE, np.int64),
        bounds=np.zeros(columns, np.int64),
        key=np.zeros(3 + rows + queries, np.int64),
    )
