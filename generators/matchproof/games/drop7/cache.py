"""A cache that forgets the least recently used position, in flat lists so that it compiles.

Each entry is on two chains: the one of its bucket, and a ring in order of use. Entry 0 heads
the ring, and its first word counts the entries in use.
"""

from typing import TypeAlias

from matchproof.games.draws import mix

Key: TypeAlias = tuple[int, int, int, int, int]
Store: TypeAlias = tuple[list[int], list[float], list[int]]

_NEXT, _NEWER, _OLDER, _WIDTH = 5, 6, 7, 8


def create(capacity: int) -> Store:
    """The entries, their values and the buckets."""
    return [0] * (_WIDTH * (capacity + 1)), [0.0] * (capacity + 1), [0] * (capacity + 1)


def digest(key: Key) -> int:
    mixed = 0
    for word in key:
        mixed = mix(mix(mixed ^ word) ^ word >> 32)
    return mixed


def get(store: Store, key: Key) -> tuple[bool, float]:
    entries, values, buckets = store
    entry = buckets[digest(key) % len(buckets)]
    while entry and _key_at(entries, entry) != key:
        entry = entries[entry + _NEXT]
    if entry:
        _unlink(entries, entry)
        _link_as_newest(entries, entry)
    return entry != 0, values[entry // _WIDTH]


def put(store: Store, key: Key, value: float) -> None:
    """The key must not be in the cache."""
    entries, values, buckets = store
    if len(values) == 1:
        return
    if entries[0] + 1 < len(values):
        entries[0] += 1
        entry = _WIDTH * entries[0]
    else:
        entry = _evict_oldest(entries, buckets)
    bucket = digest(key) % len(buckets)
    for word in range(len(key)):
        entries[entry + word] = key[word]
    entries[entry + _NEXT], buckets[bucket] = buckets[bucket], entry
    values[entry // _WIDTH] = value
    _link_as_newest(entries, entry)


def _evict_oldest(entries: list[int], buckets: list[int]) -> int:
    oldest = entries[_NEWER]
    _unlink(entries, oldest)
    bucket = digest(_key_at(entries, oldest)) % len(buckets)
    before = buckets[bucket]
    if before == oldest:
        buckets[bucket] = entries[oldest + _NEXT]
    else:
        while entries[before + _NEXT] != oldest:
            before = entries[before + _NEXT]
        entries[before + _NEXT] = entries[oldest + _NEXT]
    return oldest


def _key_at(entries: list[int], at: int) -> Key:
    return entries[at], entries[at + 1], entries[at + 2], entries[at + 3], entries[at + 4]


def _unlink(entries: list[int], entry: int) -> None:
    newer, older = entries[entry + _NEWER], entries[entry + _OLDER]
    entries[newer + _OLDER], entries[older + _NEWER] = older, newer


def _link_as_newest(entries: list[int], entry: int) -> None:
    newest = entries[_OLDER]
    entries[entry + _OLDER], entries[entry + _NEWER] = newest, 0
    entries[newest + _NEWER] = entries[_OLDER] = entry
