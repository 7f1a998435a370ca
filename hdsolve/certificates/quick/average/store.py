"""All lemmas in one array of words, and a hash table that finds them by their set.

Rows are stored by *rank*, their place in an order from the heaviest down, and every set ascends. A lemma is its
head, its rows and the symmetries that it cites. A `spine` goes on with its number of steps, its scale, the prices
of its rows and Kraft's multipliers. The value and all multipliers take two words each.
"""

from typing import NamedTuple

from hdsolve._jit.kernels import Array, inner_kernel, int64, lean_kernel
from hdsolve.certificates.quick.batches import Batch
from hdsolve.certificates.quick.sorting import sort_ascending

# A lemma's kind. The first two are also the places of their steps in the grammar.
NEEDS, SPINE, FOR_REFERENCE, SUPERSEDED = range(4)
# The words of a lemma's head.
KIND, SIZE, DEPTH, CITED, VALUE, ROWS = 0, 1, 2, 3, 4, 6
WORD_BITS = 31
WORD_MASK = 2**WORD_BITS - 1
ILL_FORMED = -1
# A slot holds where a lemma starts, under the top bits of its set's digest. No lemma starts at 0.
_START_MASK = 2**40 - 1


class LemmaIndex(NamedTuple):
    words: Array
    slots: Array  # An open hash table, at most half full, of the lemmas that count.
    salts: Array  # By rank. A set's digest is the sum of its rows' salts.
    has_size: Array  # Whether some lemma has so many rows.


class StepLimits(NamedTuple):
    """What the steps so far allow."""

    symmetries: int
    spine_steps: int  # It is 0 where `spine` is no step.


@inner_kernel
def long_at(words: Array, at: int) -> int:
    return int64(words[at]) << WORD_BITS | int64(words[at + 1])


@inner_kernel
def _set_long(words: Array, at: int, number: int) -> None:
    words[at] = number >> WORD_BITS
    words[at + 1] = number & WORD_MASK


@lean_kernel
def append_batch(
    batch: Batch, limits: StepLimits, ranks: Array, prices: Array, words: Array, end: int, starts: Array
) -> int:
    """Store lemmas from `end` on, note their `starts` and return the new end. `prices` is scratch, by rank.

    A step takes at most twice as many words as it has items.
    """
    for step in range(len(batch.kinds)):
        starts[step] = end
        words[end + KIND] = batch.kinds[step]
        at = batch.starts[step]
        lemma_end = _append_lemma(batch.items, at, limits.symmetries, ranks, words, end)
        if lemma_end != ILL_FORMED and batch.kinds[step] == SPINE:
            lemma_end = _append_multipliers(batch.items, at, limits.spine_steps, ranks, prices, words, end)
        if lemma_end == ILL_FORMED:
            return ILL_FORMED
        end = lemma_end
    return end


@inner_kernel
def _append_lemma(items: Array, at: int, symmetries: int, ranks: Array, words: Array, start: int) -> int:
    """The items are the value, the depth, the rows and the symmetries. Return where the lemma ends."""
    depth = items[at + 1]
    size = items[at + 2]
    if not 1 <= depth <= size:
        return ILL_FORMED
    rows_at = start + ROWS
    for place in range(size):
        row = items[at + 3 + place]
        if row >= len(ranks):
            return ILL_FORMED
        words[rows_at + place] = ranks[row]
    sort_ascending(words, rows_at, size)
    for place in range(rows_at + 1, rows_at + size):
        if words[place - 1] == words[place]:
            return ILL_FORMED
    cited = items[at + 3 + size]
    for place in range(cited):
        symmetry = items[at + 4 + size + place]
        if symmetry >= symmetries:
            return ILL_FORMED
        words[rows_at + size + place] = symmetry
    words[start + SIZE] = size
    words[start + DEPTH] = depth
    words[start + CITED] = cited
    _set_long(words, start + VALUE, items[at])
    return int64(rows_at + size + cited)


@inner_kernel
def _append_multipliers(
    items: Array, at: int, most_steps: int, ranks: Array, prices: Array, words: Array, start: int
) -> int:
    """After those of the lemma, the items are the scale, the prices and Kraft's multipliers."""
    size = words[start + SIZE]
    cited = words[start + CITED]
    scale_at = at + 4 + size + cited
    if items[scale_at] == 0 or items[scale_at + 1] != size:
        return ILL_FORMED
    steps = items[scale_at + 2 + size]
    if not 1 <= steps <= most_steps:
        return ILL_FORMED
    for place in range(size):
        prices[ranks[items[at + 3 + place]]] = items[scale_at + 2 + place]
    end = start + ROWS + size + cited
    words[end] = steps
    _set_long(words, end + 1, items[scale_at])
    end += 3
    for place in range(size):
        _set_long(words, end, prices[words[start + ROWS + place]])
        end += 2
    for step in range(steps):
        _set_long(words, end, items[scale_at + 3 + size + step])
        end += 2
    return int64(end)


@lean_kernel
def index_lemmas(index: LemmaIndex, starts: Array) -> None:
    """Of several lemmas for one set and depth, the first with the largest value counts, if that is positive."""
    words = index.words
    for start in starts:
        size = int64(words[start + SIZE])
        digest = _digest(index.salts, words, start + ROWS, size)
        slot = _next_slot(index.slots, words, words, start + ROWS, size, digest, digest)
        while index.slots[slot] and words[(index.slots[slot] & _START_MASK) + DEPTH] != words[start + DEPTH]:
            slot = _next_slot(index.slots, words, words, start + ROWS, size, digest, slot + 1)
        rival = index.slots[slot] & _START_MASK
        if long_at(words, start + VALUE) <= (long_at(words, rival + VALUE) if rival else 0):
            words[start + KIND] = SUPERSEDED
            continue
        if rival:
            words[rival + KIND] = SUPERSEDED
        index.slots[slot] = digest & ~_START_MASK | start
        index.has_size[size] = True


@inner_kernel
def _digest(salts: Array, rows: Array, rows_at: int, size: int) -> int:
    digest = int64(0)
    for at in range(rows_at, rows_at + size):
        digest += salts[rows[at]]
    return digest


@inner_kernel
def _next_slot(
    slots: Array, words: Array, rows: Array, rows_at: int, size: int, digest: int, slot: int
) -> int:
    """From a slot on, the first that is empty or has a lemma on exactly these rows."""
    while True:
        slot &= len(slots) - 1
        if slots[slot] == 0:
            return slot
        start = slots[slot] & _START_MASK
        if (slots[slot] ^ digest) & ~_START_MASK == 0 and words[start + SIZE] == size:
            differences = 0
            for place in range(size):
                differences |= words[start + ROWS + place] ^ rows[rows_at + place]
            if differences == 0:
                return slot
        slot += 1


@inner_kernel
def stated_value(
    slots: Array, words: Array, rows: Array, rows_at: int, size: int, digest: int, depth: int
) -> int:
    """The most that the lemmas say of a set, at this depth or without a cap, or 0."""
    value = int64(0)
    slot = _next_slot(slots, words, rows, rows_at, size, digest, digest)
    while slots[slot]:
        start = slots[slot] & _START_MASK
        if words[start + DEPTH] == depth or words[start + DEPTH] == size:
            value = max(value, long_at(words, start + VALUE))
        slot = _next_slot(slots, words, rows, rows_at, size, digest, slot + 1)
    return value


@lean_kernel
def look_up(index: LemmaIndex, rows: Array, depth: int) -> int:
    """`stated_value`, for Python."""
    digest = _digest(index.salts, rows, int64(0), len(rows))
    return stated_value(index.slots, index.words, rows, int64(0), len(rows), digest, depth)
