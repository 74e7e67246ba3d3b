"""The hash behind every stored key: release ids, links, probes and fingerprints."""

from collections.abc import Iterable

from xxhash import xxh3_64_intdigest


def hash_key(key: Iterable[str]) -> int:
    """Stored, so it must never change. It fits a bigint."""
    return xxh3_64_intdigest("\n".join(key).encode()) >> 1
