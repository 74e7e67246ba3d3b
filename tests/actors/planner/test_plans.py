import pytest

from actors.planner.landmarks import first_after
from actors.planner.plans import PlanSettings, blocks, resolve
from storage.groups import Landmark

START = 1_600_000_000


def looking_at(times):
    return lambda first, last: [Landmark(number, times[number]) for number in range(first, last + 1) if number in times]


@pytest.mark.parametrize("last", [4, 5, 19, 20, 21, 999])
def test_blocks_cover_their_range_once_and_newest_first(last):
    found = blocks(5, last, PlanSettings([], "", None, first_block=10, largest_block=100))
    assert [number for first, end in reversed(found) for number in range(first, end + 1)] == list(range(5, last + 1))


def test_wildcards_keep_their_priority_and_name_each_group_once():
    assert resolve(["a.z", "a.*", "none.*"], ["a.z", "a.b", "c"]) == ["a.z", "a.b", "none.*"]


@pytest.mark.parametrize("hole", [range(0), range(2000, 6900), range(7100, 9990), range(1, 6000)], ids=str)
def test_a_date_is_found_despite_holes_and_misdated_articles(hole):
    times = {number: START + number if number % 7 else 0 for number in range(1, 10_001) if number not in hole}
    assert 6000 <= first_after(looking_at(times), START + 7000, 1, 10_000) <= 7001
