"""Bounds by set of rows, under a memory cap, shared by threads: a transposition table.

Records are appended to a ring and never changed, so the oldest are evicted by being overwritten. A table of
buckets maps digests to positions in the ring. Writers take a lock. Readers take none, as with a seqlock: they
compare the whole key, then check that the ring has not come round to the record meanwhile. A race can cost a
hit, but never gives a false one.

A position counts the words written since the start, so it never repeats. Its word is `ring[position & mask]`.
"""

from typing import NamedTuple

import numpy as np

from hdsolve._jit.instructions import atomic_exchange, memory_fence
from hdsolve._jit.kernels import Array, inner_kernel, int64, lean_kernel, record_type
from hdsolve._jit.simd import aligned_zeros

MISSING = -1
_LEAST_MEMORY = 2**12
# Each word of the ring takes four bytes, and its share of the buckets two.
_BYTES_PER_WORD = 6
_FIRST_BUCKETS = 2**8
# So many slots fill one line of the processor's cache.
_BUCKET_SLOTS = 4
_DIGEST_MASK = 2**62 - 1
# The digest's bits from here up choose its bucket.
_BUCKET_SHIFT = 20
# A value or a digest takes two words, the high half first.
_HALF_BITS = 31
_HALF_MASK = 2**_HALF_BITS - 1

# A record is a header of these words, then its key, then its payload.
_KEY_SIZE = 0
_TAG = 1
_PAYLOAD_LENGTH = 2
_VALUE = 3
_DIGEST = 5
_HEADER = 7


class _CacheSlot:
    digest: int
    position: int  # Of the digest's latest record; 0 in an empty slot.


class _CacheFill:
    head: int  # The position of the next record.
    slots: int  # How many slots are taken.


class Cache(NamedTuple):
    """The three arrays of one element lie on separate lines, so that a writer disturbs few readers."""

    ring: Array
    slots: Array
    bucket_mask: Array  # One less than the number of buckets in use, which doubles as they fill.
    fill: Array
    lock: Array

    def export_records(self, limit: int) -> bytes:
        """The records with the longest keys that fit in `limit` bytes. No thread may be storing."""
        slots_in_use = (self.bucket_mask[0] + 1) * _BUCKET_SLOTS
        positions = self.slots["position"][:slots_in_use]
        oldest = self.fill["head"][0] - len(self.ring)
        positions = positions[positions >= oldest]
        mask = len(self.ring) - 1
        key_sizes = self.ring[(positions + _KEY_SIZE) & mask].astype(np.int64)
        lengths = _HEADER + key_sizes + self.ring[(positions + _PAYLOAD_LENGTH) & mask]
        most_words = limit // self.ring.itemsize
        if lengths.sum() > most_words:
            order = np.argsort(-key_sizes, kind="stable")
            kept = order[np.cumsum(lengths[order]) <= most_words]
            positions = positions[kept]
            lengths = lengths[kept]
        records = np.empty(lengths.sum(), np.int32)
        _gather(self.ring, positions, lengths, records)
        return records.astype("<i4", copy=False).tobytes()

    def import_records(self, exported: bytes) -> None:
        """Add records, except where the cache knows as much."""
        if not _scatter(self, np.frombuffer(exported, "<i4").astype(np.int32)):
            raise ValueError("the records of a cache are damaged")


def new_cache(memory: int) -> Cache:
    """A cache of at most `memory` bytes, which takes them from the system only as it fills."""
    most_words = max(memory, _LEAST_MEMORY) // _BYTES_PER_WORD
    words = 1 << (most_words.bit_length() - 1)
    try:
        cache = Cache(
            ring=np.empty(words, np.int32),
            slots=aligned_zeros(words // 8, record_type(_CacheSlot)),
            bucket_mask=aligned_zeros(1, np.int64),
            fill=aligned_zeros(1, record_type(_CacheFill)),
            lock=aligned_zeros(1, np.int64),
        )
    except MemoryError:
        return new_cache(memory // 2)
    cache.bucket_mask[0] = min(_FIRST_BUCKETS, len(cache.slots) // _BUCKET_SLOTS) - 1
    # So position 0, which marks an empty slot, is already evicted.
    cache.fill["head"] = words + 1
    return cache


@inner_kernel
def find(cache: Cache, digest: int, key: Array, at: int, size: int, tag: int) -> int:
    """The position of the record for `key[at : at + size]` and `tag`, or MISSING."""
    ring = cache.ring
    mask = len(ring) - 1
    digest &= _DIGEST_MASK
    first = _first_slot(cache, digest)
    for slot in range(first, first + _BUCKET_SLOTS):
        if cache.slots[slot].digest != digest:
            continue
        position = cache.slots[slot].position
        memory_fence()
        is_same = ring[(position + _KEY_SIZE) & mask] == size and ring[(position + _TAG) & mask] == tag
        # The keys nearly always agree, so the loop has no exit to test.
        for i in range(size):
            is_same &= ring[(position + _HEADER + i) & mask] == key[at + i]
        memory_fence()
        if is_same and not _is_evicted(cache, position):
            return int(position)
    return MISSING


@inner_kernel
def read(cache: Cache, position: int, out: Array, at: int, room: int) -> tuple[int, int]:
    """Copy a record's payload to `out[at : at + room]`; return its value (MISSING if gone) and length."""
    ring = cache.ring
    mask = len(ring) - 1
    value = _joined(ring[(position + _VALUE) & mask], ring[(position + _VALUE + 1) & mask])
    length = min(int64(ring[(position + _PAYLOAD_LENGTH) & mask]), room)
    start = position + _HEADER + ring[(position + _KEY_SIZE) & mask]
    for i in range(length):
        out[at + i] = ring[(start + i) & mask]
    memory_fence()
    if _is_evicted(cache, position):
        return MISSING, 0
    return int(value), int(length)


@inner_kernel
def store(
    cache: Cache,
    digest: int,
    key: Array,
    at: int,
    size: int,
    tag: int,
    value: int,
    payload: Array,
    payload_at: int,
    length: int,
) -> None:
    """Record a value below 2⁶² and a payload for a key and a tag, in place of what was known."""
    ring = cache.ring
    mask = len(ring) - 1
    digest &= _DIGEST_MASK
    if _HEADER + size + length > len(ring):
        return
    while atomic_exchange(cache.lock, 0, 1):
        pass
    # The head moves first, so that a reader of the words that are overwritten finds its record evicted.
    position = cache.fill[0].head
    cache.fill[0].head = position + _HEADER + size + length
    memory_fence()
    ring[(position + _KEY_SIZE) & mask] = size
    ring[(position + _TAG) & mask] = tag
    ring[(position + _PAYLOAD_LENGTH) & mask] = length
    ring[(position + _VALUE) & mask] = value >> _HALF_BITS
    ring[(position + _VALUE + 1) & mask] = value & _HALF_MASK
    ring[(position + _DIGEST) & mask] = digest >> _HALF_BITS
    ring[(position + _DIGEST + 1) & mask] = digest & _HALF_MASK
    for i in range(size):
        ring[(position + _HEADER + i) & mask] = key[at + i]
    for i in range(length):
        ring[(position + _HEADER + size + i) & mask] = payload[payload_at + i]
    # A slot points to a record only when it is whole.
    memory_fence()
    _point(cache, digest, position)
    atomic_exchange(cache.lock, 0, 0)


@inner_kernel
def _first_slot(cache: Cache, digest: int) -> int:
    bucket = (digest >> _BUCKET_SHIFT) & cache.bucket_mask[0]
    return int(bucket * _BUCKET_SLOTS)


@inner_kernel
def _is_evicted(cache: Cache, position: int) -> bool:
    return bool(cache.fill[0].head - position > len(cache.ring))


@inner_kernel
def _joined(high: int, low: int) -> int:
    return (int64(high) << _HALF_BITS) | low


@inner_kernel
def _point(cache: Cache, digest: int, position: int) -> None:
    """Take the digest's own slot, or else the oldest of its bucket."""
    slots = cache.slots
    first = _first_slot(cache, digest)
    chosen = first
    for slot in range(first, first + _BUCKET_SLOTS):
        if slots[slot].digest == digest:
            chosen = slot
            break
        if slots[slot].position < slots[chosen].position:
            chosen = slot
    if slots[chosen].position == 0:
        cache.fill[0].slots += 1
    slots[chosen].digest = digest
    slots[chosen].position = position
    buckets = cache.bucket_mask[0] + 1
    if cache.fill[0].slots >= buckets and 2 * buckets * _BUCKET_SLOTS <= len(slots):
        _double_buckets(cache)


@inner_kernel
def _double_buckets(cache: Cache) -> None:
    """Let one more bit of a digest choose its bucket: those that have it set move to the new half."""
    slots = cache.slots
    buckets = cache.bucket_mask[0] + 1
    in_use = buckets * _BUCKET_SLOTS
    for slot in range(in_use):
        if (slots[slot].digest >> _BUCKET_SHIFT) & buckets:
            slots[in_use + slot].digest = slots[slot].digest
            slots[in_use + slot].position = slots[slot].position
            slots[slot].digest = 0
            slots[slot].position = 0
    cache.bucket_mask[0] = 2 * buckets - 1


@lean_kernel
def _gather(ring: Array, positions: Array, lengths: Array, records: Array) -> None:
    mask = len(ring) - 1
    at = 0
    for record in range(len(positions)):
        for i in range(lengths[record]):
            records[at + i] = ring[(positions[record] + i) & mask]
        at += lengths[record]


@lean_kernel
def _scatter(cache: Cache, records: Array) -> bool:
    """Store each record that has a higher value than the cache, or the same with a payload; False if damaged."""
    at = int64(0)
    while at + _HEADER <= len(records):
        size = int64(records[at + _KEY_SIZE])
        tag = int64(records[at + _TAG])
        length = int64(records[at + _PAYLOAD_LENGTH])
        key_at = at + _HEADER
        if size < 0 or length < 0 or key_at + size + length > len(records):
            return False
        value = _joined(records[at + _VALUE], records[at + _VALUE + 1])
        digest = _joined(records[at + _DIGEST], records[at + _DIGEST + 1])
        known = MISSING
        position = find(cache, digest, records, key_at, size, tag)
        if position != MISSING:
            known, _ = read(cache, position, records, at, int64(0))
        if value > known or (value == known and length > 0):
            store(cache, digest, records, key_at, size, tag, value, records, key_at + size, length)
        at = key_at + size + length
    return bool(at == len(records))
