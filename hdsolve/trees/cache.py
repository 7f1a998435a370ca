"""Bounds by set of rows, under a memory cap, shared by threads.

Records are appended to a ring and never changed, so the oldest are evicted by being overwritten. A table of
buckets maps digests to positions in the ring. Writers take a lock. Readers take none: they compare the whole
key, then check that the ring has not come round to the record meanwhile. A race can cost a hit, but never
gives a false one.
"""

from typing import NamedTuple

import numpy as np

from hdsolve._jit.instructions import atomic_exchange, memory_fence
from hdsolve._jit.kernels import Array, inner_kernel, int64, lean_kernel

MISSING = -1
_LEAST_MEMORY = 2**12
_FIRST_BUCKETS = 2**8
_BUCKET = 8  # Four pairs of digest and position fill one cache line.
_LOW = 2**31 - 1
# The words of a record, before its key and its payload.
_SIZE, _TAG, _PAYLOAD, _VALUE, _DIGEST, _HEADER = 0, 1, 2, 3, 5, 7
# The entries of `state`. Those that every reader needs stand apart from those that every writer changes.
_MASK, _LOCK, _HEAD, _FILLED = 0, 16, 17, 18


class Cache(NamedTuple):
    ring: Array
    buckets: Array
    state: Array


def new_cache(memory: int) -> Cache:
    """A cache of at most `memory` bytes, which takes them from the system only as it fills."""
    words = 1 << (max(memory, _LEAST_MEMORY) // 6).bit_length() - 1
    try:
        spare = np.zeros(words // 4 + _BUCKET, np.int64)
        ring = np.empty(words, np.int32)
    except MemoryError:
        return new_cache(memory // 2)
    aligned = -spare.ctypes.data % 64 // 8
    cache = Cache(ring, spare[aligned : aligned + words // 4], np.zeros(32, np.int64))
    cache.state[_MASK] = min(_FIRST_BUCKETS, len(cache.buckets) // _BUCKET) - 1
    cache.state[_HEAD] = words + 1  # Position 0 marks an empty slot, and is already evicted.
    return cache


def export_records(cache: Cache, limit: int) -> bytes:
    """The records with the longest keys that fit in `limit` bytes. No thread may be storing."""
    positions = cache.buckets[1 : (cache.state[_MASK] + 1) * _BUCKET : 2]
    positions = positions[positions >= cache.state[_HEAD] - len(cache.ring)]
    mask = len(cache.ring) - 1
    sizes = cache.ring[positions + _SIZE & mask]
    lengths = _HEADER + sizes.astype(np.int64) + cache.ring[positions + _PAYLOAD & mask]
    if 4 * lengths.sum() > limit:
        order = np.argsort(-sizes, kind="stable")
        kept = order[4 * np.cumsum(lengths[order]) <= limit]
        positions, lengths = positions[kept], lengths[kept]
    records = np.empty(lengths.sum(), np.int32)
    _gather(cache.ring, positions, lengths, records)
    return records.astype("<i4", copy=False).tobytes()


def import_records(cache: Cache, exported: bytes) -> None:
    """Add records, except where the cache knows as much."""
    if not _scatter(cache, np.frombuffer(exported, "<i4").astype(np.int32)):
        raise ValueError("the records of a cache are damaged")


@inner_kernel
def _bucket(cache: Cache, digest: int) -> int:
    return int(((digest >> 20) & cache.state[_MASK]) * _BUCKET)


@inner_kernel
def find(cache: Cache, digest: int, key: Array, at: int, size: int, tag: int) -> int:
    """The position of the record for `key[at : at + size]` and `tag`, or MISSING."""
    ring, mask, digest = cache.ring, len(cache.ring) - 1, digest & 2**62 - 1
    bucket = _bucket(cache, digest)
    for slot in range(bucket, bucket + _BUCKET, 2):
        if cache.buckets[slot] == digest:
            position = cache.buckets[slot + 1]
            memory_fence()
            same = ring[position + _SIZE & mask] == size and ring[position + _TAG & mask] == tag
            for i in range(size):
                same &= ring[position + _HEADER + i & mask] == key[at + i]
            memory_fence()
            if same and cache.state[_HEAD] - position <= len(ring):
                return int(position)
    return MISSING


@inner_kernel
def read(cache: Cache, position: int, out: Array, at: int, room: int) -> tuple[int, int]:
    """Copy a record's payload to `out[at : at + room]`; return its value (MISSING if gone) and length."""
    ring, mask = cache.ring, len(cache.ring) - 1
    value = int64(ring[position + _VALUE & mask]) << 31 | ring[position + _VALUE + 1 & mask]
    length = min(int64(ring[position + _PAYLOAD & mask]), room)
    start = position + _HEADER + ring[position + _SIZE & mask]
    for i in range(length):
        out[at + i] = ring[start + i & mask]
    memory_fence()
    if cache.state[_HEAD] - position > len(ring):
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
    ring, state, mask, digest = cache.ring, cache.state, len(cache.ring) - 1, digest & 2**62 - 1
    if _HEADER + size + length > len(ring):
        return
    while atomic_exchange(state, _LOCK, 1):
        pass
    position = state[_HEAD]
    state[_HEAD] = position + _HEADER + size + length
    memory_fence()
    for i, word in enumerate((size, tag, length, value >> 31, value & _LOW, digest >> 31, digest & _LOW)):
        ring[position + i & mask] = word
    for i in range(size):
        ring[position + _HEADER + i & mask] = key[at + i]
    for i in range(length):
        ring[position + _HEADER + size + i & mask] = payload[payload_at + i]
    memory_fence()
    _point(cache, digest, position)
    atomic_exchange(state, _LOCK, 0)


@inner_kernel
def _point(cache: Cache, digest: int, position: int) -> None:
    """Take the digest's own slot, or else the oldest of its bucket."""
    buckets, state = cache.buckets, cache.state
    chosen = bucket = _bucket(cache, digest)
    for slot in range(bucket, bucket + _BUCKET, 2):
        if buckets[slot] == digest:
            chosen = slot
            break
        if buckets[slot + 1] < buckets[chosen + 1]:
            chosen = slot
    state[_FILLED] += buckets[chosen + 1] == 0
    buckets[chosen], buckets[chosen + 1] = digest, position
    used = (state[_MASK] + 1) * _BUCKET
    if state[_FILLED] > state[_MASK] and 2 * used <= len(buckets):
        for slot in range(0, used, 2):
            if (buckets[slot] >> 20) & (state[_MASK] + 1):
                buckets[used + slot], buckets[used + slot + 1] = buckets[slot], buckets[slot + 1]
                buckets[slot], buckets[slot + 1] = 0, 0
        state[_MASK] = 2 * state[_MASK] + 1


@lean_kernel
def _gather(ring: Array, positions: Array, lengths: Array, records: Array) -> None:
    at = 0
    for record in range(len(positions)):
        for i in range(lengths[record]):
            records[at + i] = ring[positions[record] + i & len(ring) - 1]
        at += lengths[record]


@lean_kernel
def _scatter(cache: Cache, records: Array) -> bool:
    at = int64(0)
    while at + _HEADER <= len(records):
        size, tag = int64(records[at + _SIZE]), int64(records[at + _TAG])
        length, key = int64(records[at + _PAYLOAD]), at + _HEADER
        if size < 0 or length < 0 or key + size + length > len(records):
            return False
        value = int64(records[at + _VALUE]) << 31 | records[at + _VALUE + 1]
        digest = int64(records[at + _DIGEST]) << 31 | records[at + _DIGEST + 1]
        position = find(cache, digest, records, key, size, tag)
        known = MISSING if position == MISSING else read(cache, position, records, at, size - size)[0]
        if value > known or (value == known and length):
            store(cache, digest, records, key, size, tag, value, records, key + size, length)
        at = key + size + length
    return bool(at == len(records))
