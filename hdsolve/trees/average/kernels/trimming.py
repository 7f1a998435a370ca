"""Reading the search's log backwards, and writing as steps the lemmas that are wanted.

A lemma is wanted with a value, which is often less than the one that was found. It is written with that value, and
what its queries' bounds then have to spare is taken off the values that they want of their blocks. A block that
comes down to its counting bound needs no lemma.
"""

from hdsolve._jit.kernels import Array, inner_kernel, int64, lean_kernel
from hdsolve.model.hashing import mix
from hdsolve.runtime.proof_text import (
    close_list,
    close_step,
    open_list,
    open_step,
    step_opening,
    write_number,
)
from hdsolve.trees.average.kernels.layout import NO_NAME
from hdsolve.trees.average.kernels.lemmas import (
    CITATIONS,
    CITING_LEMMA,
    HASH_BYTES,
    HIDES,
    MORE,
    NUMBER_BITS,
    SPINE,
    TYPE_BITS,
)

_NEEDS = step_opening("needs")
_HIDES = step_opening("hides")
_SPINE = step_opening("spine")


class TrimmingSlot:
    """A name or an attempt that is wanted, in a hash table with open addressing."""

    key: int  # NO_NAME in an empty slot.
    wanted: int  # The greatest value that anything written relies on.
    given: int  # The greatest that has been written, or that the attempt's citations were followed for.
    second_hash: int  # Of a name's set, once the log has shown a lemma on it.


class TrimmingTotals:
    keys: int  # How many slots are taken.
    unmet: int  # How many are wanted for more than is given.
    met: int  # How often one has been given what is wanted.
    is_ambiguous: int  # Whether two different sets have shown one name, which is wanted.


@lean_kernel
def enter(slots: Array, totals: Array, entries: Array) -> None:
    """Copy the slots that are taken from `entries`, which have different keys, into a new table."""
    totals[0].keys = 0
    for entry in entries:
        if entry.key != NO_NAME:
            slots[_take_slot(slots, totals[0], entry.key)] = entry


@lean_kernel
def trim(log: Array, slots: Array, all_totals: Array, rows: int, wants_all: bool, text: Array) -> int:
    """Write the wanted lemmas of a part of the log, unless one as strong is written. Return the text's length.

    The table must have room for one key for each `HASH_BYTES` of the log. If it `wants_all`, it takes no keys,
    and writes each lemma with the value that was found.
    """
    totals: TrimmingTotals = all_totals[0]
    written = int64(0)
    start = len(log)
    while start > 0:
        trailer, stop = _read_number(log, start - 1, int64(-1))
        name_at = stop + 1 - HASH_BYTES
        start = stop + 1 - (trailer >> TYPE_BITS)
        record_type = trailer % (1 << TYPE_BITS)
        slot: TrimmingSlot = slots[_slot_of(slots, _read_hash(log, name_at))]
        is_wanted = slot.key != NO_NAME
        if record_type == CITATIONS:
            if is_wanted and not wants_all:
                _give(slot, totals)
                _want_cited(log, start, name_at, slot.wanted, slots, totals)
            continue
        if not (is_wanted or wants_all):
            continue
        lemma_at = start + HASH_BYTES * (record_type == CITING_LEMMA)
        second_hash, value = _second_hash_and_value(log, lemma_at)
        if wants_all:
            if value > slot.given or second_hash != slot.second_hash:
                written = _write_step(log, lemma_at, value, rows, text, written)
            continue
        if slot.second_hash == NO_NAME:
            slot.second_hash = second_hash
        if slot.second_hash != second_hash:
            totals.is_ambiguous = 1
        elif slot.given < slot.wanted <= value:
            _give(slot, totals)
            written = _write_step(log, lemma_at, slot.wanted, rows, text, written)
            if record_type == CITING_LEMMA:
                _want(slots, totals, _read_hash(log, start), slot.wanted)
    return written


@inner_kernel
def _want_cited(log: Array, at: int, stop: int, wanted: int, slots: Array, totals: TrimmingTotals) -> None:
    """Want enough of a query's blocks for its bound to reach `wanted`. Dropping a lemma beats lowering one."""
    forwards = int64(1)
    bound, at = _read_number(log, at, forwards)
    spare = max(0, bound - wanted)
    while at < stop:
        name = _read_hash(log, at)
        value, at = _read_number(log, at + HASH_BYTES, forwards)
        gain, at = _read_number(log, at, forwards)
        if gain <= spare:
            spare -= gain
        else:
            _want(slots, totals, name, value - spare if at == stop else value)


@inner_kernel
def _slot_of(slots: Array, key: int) -> int:
    """The slot that holds a key, or the empty one where it belongs."""
    last_slot = len(slots) - 1
    slot = key >> 20 & last_slot
    while slots[slot].key != key and slots[slot].key != NO_NAME:
        slot = (slot + 1) & last_slot
    return slot


@inner_kernel
def _take_slot(slots: Array, totals: TrimmingTotals, key: int) -> int:
    slot = _slot_of(slots, key)
    if slots[slot].key == NO_NAME:
        slots[slot].key = key
        totals.keys += 1
    return slot


@inner_kernel
def _want(slots: Array, totals: TrimmingTotals, name: int, value: int) -> None:
    slot: TrimmingSlot = slots[_take_slot(slots, totals, name)]
    if value > slot.wanted:
        totals.unmet += slot.given == slot.wanted
        slot.wanted = value


@inner_kernel
def _give(slot: TrimmingSlot, totals: TrimmingTotals) -> None:
    if slot.given < slot.wanted:
        slot.given = slot.wanted
        totals.unmet -= 1
        totals.met += 1


@inner_kernel
def _second_hash_and_value(log: Array, at: int) -> tuple[int, int]:
    """The search lists a set's rows in one order, so their distances tell it."""
    forwards = int64(1)
    value, at = _read_number(log, at + 1, forwards)
    depth, at = _read_number(log, at, forwards)
    size, at = _read_number(log, at, forwards)
    second_hash = mix(depth)
    for _ in range(size):
        distance, at = _read_number(log, at, forwards)
        second_hash = mix(second_hash + distance)
    return second_hash, value


@inner_kernel
def _write_step(log: Array, at: int, value: int, rows: int, text: Array, written: int) -> int:
    """["needs", value, depth, rows, symmetries] or ["hides", value, depth, rows, rows of the witness]

    With multipliers it is ["spine", value, depth, rows, symmetries, scale, prices, Kraft's multipliers].
    """
    kind = log[at]
    opening = _SPINE if kind == SPINE else _NEEDS
    written = open_step(text, written, _HIDES if kind == HIDES else opening)
    _, at = _read_number(log, at + 1, int64(1))
    written = write_number(text, written, value)
    at, written = _copy_number(log, at, text, written)
    size, at = _read_number(log, at, int64(1))
    written = open_list(text, written)
    row = int64(0)
    for _ in range(size):
        distance, at = _read_number(log, at, int64(1))
        row += distance
        row -= rows * (row >= rows)
        written = write_number(text, written, row)
    at, written = _copy_list(log, at, text, close_list(text, written))
    if kind == SPINE:
        at, written = _copy_number(log, at, text, written)
        at, written = _copy_list(log, at, text, written)
        at, written = _copy_list(log, at, text, written)
    return close_step(text, written)


@inner_kernel
def _copy_list(log: Array, at: int, text: Array, written: int) -> tuple[int, int]:
    length, at = _read_number(log, at, int64(1))
    written = open_list(text, written)
    for _ in range(length):
        at, written = _copy_number(log, at, text, written)
    return at, close_list(text, written)


@inner_kernel
def _copy_number(log: Array, at: int, text: Array, written: int) -> tuple[int, int]:
    number, at = _read_number(log, at, int64(1))
    return at, write_number(text, written, number)


@inner_kernel
def _read_number(log: Array, at: int, direction: int) -> tuple[int, int]:
    """A number, and the place of the next byte in that direction."""
    number = int64(0)
    shift = int64(0)
    while log[at] >= MORE:
        number |= (int64(log[at]) - MORE) << shift
        shift += NUMBER_BITS
        at += direction
    return number | int64(log[at]) << shift, at + direction


@inner_kernel
def _read_hash(log: Array, at: int) -> int:
    value = int64(0)
    for i in range(HASH_BYTES):
        value |= int64(log[at + i]) << 8 * i
    return value
