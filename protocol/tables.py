"""Hash tables for kernels: record arrays with a `key` field, whose length is a power of two. Key 0 is a free place."""

import numpy as np

from protocol.kernel import Records, inlined, kernel


def table_of(entries: Records, room: int) -> Records:
    """A table that holds the entries, and is at most half full with `room` more."""
    table = np.zeros(1 << (2 * (len(entries) + room)).bit_length(), entries.dtype)
    _insert(entries, table)
    return table


@inlined
def place_of(table: Records, key: int) -> int:
    """Where the key is, or else where it belongs. Callers set a hash's lowest bit, so that it is never 0."""
    last = np.uint64(len(table) - 1)
    place = np.uint64(key >> 1) & last
    while table[place]["key"] != key and table[place]["key"] != 0:
        place = (place + np.uint64(1)) & last
    return place  # type: ignore[return-value]


@kernel
def _insert(entries: Records, table: Records) -> None:
    for index in range(len(entries)):
        table[place_of(table, entries[index]["key"])] = entries[index]
