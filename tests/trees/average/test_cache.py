"""The cache may forget, but must stay under its cap and never make up a record."""

import numpy as np
import pytest

from hdsolve.trees.cache import new_cache


def _record(number, value):
    """The key `[number]` with a value and no payload."""
    return [1, 0, 0, 0, value, number >> 11, (number << 20) % 2**31, number]


def _load(cache, records):
    cache.import_records(np.array(records, "<i4").tobytes())


def _held(cache):
    return sorted(np.frombuffer(cache.export_records(2**20), "<i4").reshape(-1, 8).tolist())


def test_the_cache_stays_under_its_cap_and_keeps_the_newest():
    cache = new_cache(2**13)
    assert cache.ring.nbytes + cache.slots.nbytes <= 2**13
    records = [_record(number, number) for number in range(1, 1000)]
    _load(cache, records)
    kept = _held(cache)
    assert records[-1] in kept
    assert records[0] not in kept
    assert all(record in records for record in kept)


def test_records_outlast_the_doubling_of_the_buckets_and_lower_values():
    cache = new_cache(2**22)
    records = [_record(number, 7) for number in range(1, 3000)]
    _load(cache, records)
    _load(cache, [_record(number, 6) for number in range(1, 3000)])
    assert _held(cache) == sorted(records)


def test_a_record_that_is_cut_short_is_refused():
    with pytest.raises(ValueError, match="damaged"):
        _load(new_cache(2**13), _record(1, 1)[:-1])
