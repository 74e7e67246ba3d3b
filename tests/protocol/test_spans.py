from itertools import pairwise
from random import Random

from protocol import spans


def members(some):
    return {number for first, last in some for number in range(first, last + 1)}


def test_spans_behave_as_sets():
    random = Random(0)
    for _ in range(300):
        raw = [[(first, first + random.randrange(6)) for first in random.sample(range(50), 6)] for _ in range(2)]
        left, right = map(spans.union, raw)
        assert members(left) == members(raw[0])
        assert all(before[1] + 1 < after[0] for before, after in pairwise(left))
        assert spans.count(left) == len(members(left))
        assert spans.count_common(left, right) == len(members(left) & members(right))
        assert spans.overlap(left, right) == bool(members(left) & members(right))


def test_a_bridge_closes_small_gaps():
    assert spans.union([(9, 9), (1, 2), (5, 5)], bridge=2) == ((1, 5), (9, 9))
