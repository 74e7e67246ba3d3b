"""Sets of integers as sorted, disjoint (first, last) pairs. A whole file's parts take one pair, however many."""

from bisect import bisect_left
from collections.abc import Iterable

Span = tuple[int, int]
Spans = tuple[Span, ...]


def union(spans: Iterable[Span], bridge: int = 0) -> Spans:
    """Gaps of up to `bridge` integers are closed."""
    merged: list[Span] = []
    for first, last in sorted(spans):
        if merged and first <= merged[-1][1] + 1 + bridge:
            merged[-1] = (merged[-1][0], max(merged[-1][1], last))
        else:
            merged.append((first, last))
    return tuple(merged)


def count(spans: Spans) -> int:
    total = len(spans)
    for first, last in spans:
        total += last - first
    return total


def count_common(left: Spans, right: Spans) -> int:
    return count(left) + count(right) - count(union(left + right))


def overlap(few: Spans, many: Spans) -> bool:
    for first, last in few:
        before = bisect_left(many, (last + 1,))
        if before and many[before - 1][1] >= first:
            return True
    return False
