import string
from itertools import accumulate, pairwise
from random import Random

import numpy as np
import pytest

from protocol import spans
from protocol.release import Sighting
from protocol.segments import pack_listed, unpack

ALPHABETS = [string.digits, "09af", "09AF", string.ascii_letters, "az", "AZ", "-_$+/<&", "\x01\x7f\xff", "x"]


def random_file(random):
    columns = random.choices(ALPHABETS, k=random.choice([1, 7, 8, 9, 43, 64, 65, 248]))
    count, ragged = random.choice([1, 2, 11, 63, 64, 65, 200]), random.random() < 0.3
    ids = ["".join(map(random.choice, columns))[: random.randint(1, 248) if ragged else None] for _ in range(count)]
    parts = sorted(random.randint(1, random.choice([count, 10**6])) for _ in ids)
    top = random.choice([1, 2**11, 2**32 - 1])
    numbers = [[part, random.randint(0, top), random.choice([0, top])] for part in parts]
    return numbers, [each.encode("latin-1") for each in ids]


def unpacked(segments, *most):
    numbers, ids = unpack(Sighting(*[None] * 20, segments=segments), *most)
    return numbers.tolist(), ids


@pytest.mark.parametrize("seed", range(20))
def test_any_articles_come_back_as_they_were_packed(seed, monkeypatch):
    monkeypatch.setattr("protocol.segments.ARTICLES_AT_ONCE", 150)
    random = Random(seed)
    files = [random_file(random) for _ in range(12)]
    rows = np.array([row for numbers, _ in files for row in numbers], np.uint32)
    counts = [len(ids) for _, ids in files]
    packed = pack_listed(rows, b"".join(each + b"\n" for _, ids in files for each in ids), counts)

    assert list(map(unpacked, packed.segments)) == files
    most = random.choice([1, 12, 70])
    assert [unpacked(each, most) for each in packed.segments] == [(rows[:most], ids[:most]) for rows, ids in files]
    for at, (start, end) in enumerate(pairwise(accumulate(counts, initial=0))):
        parts, sizes, times = rows[start:end].T.tolist()
        expected = spans.union((part, part) for part in parts), len(parts), sum(sizes), min(times), max(times)
        assert tuple(column[at] for column in packed[:5]) == expected


def test_an_id_costs_little_more_than_what_is_random_in_it():
    random = Random(1)
    ids = b"".join(b"%s@example\n" % random.randbytes(16).hex().encode() for _ in range(640))
    numbers = np.array([(part, 740_000, 1_700_000_000) for part in range(1, 641)], np.uint32)
    [segments] = pack_listed(numbers, ids, [640]).segments
    assert len(segments.shapes) + len(segments.bits) < 640 * 19
