from dataclasses import replace
from random import Random

from actors.provider.grants import TURN_SECONDS, fair_shares, regrant
from storage.shares import Stake


def stake(priority, minimum, want, granted=0, open=0, turn=0.0, process=1):
    return Stake("account", process, f"consumer-{priority}", priority, minimum, want, granted, open, turn)


def test_minimums_come_first_then_wants_by_priority():
    assert fair_shares(8, [stake(0, 1, 2), stake(1, 1, 20), stake(2, 1, 20)]) == [2, 5, 1]


def test_equals_share_evenly():
    assert fair_shares(8, [stake(1, 0, 20), stake(1, 0, 20), stake(1, 0, 2)]) == [3, 3, 2]


def test_a_lone_connection_goes_round_to_whoever_has_waited_longest():
    waiting = [stake(1, 1, 1, turn=3), stake(2, 1, 1, turn=9)]
    assert fair_shares(1, [stake(0, 1, 1, granted=1, turn=1), *waiting]) == [1, 0, 0]
    assert fair_shares(1, [stake(0, 1, 1, granted=1, turn=TURN_SECONDS), *waiting]) == [0, 0, 1]


def test_a_share_grows_only_into_closed_connections():
    mine, theirs = stake(0, 1, 4), stake(2, 0, 4, granted=0, open=3, process=2)
    assert [each.granted for each in regrant(4, [mine, theirs], 1)] == [1]
    assert [each.granted for each in regrant(4, [mine, replace(theirs, open=0)], 1)] == [4]


def test_no_order_of_rounds_passes_the_limit():
    random, limit = Random(1), 6
    stakes = [stake(priority, 0, 0, process=process) for process in range(3) for priority in range(3)]
    for _ in range(3000):
        process = random.randrange(3)
        others = [each for each in stakes if each.process != process]
        own = [
            replace(each, minimum=min(want, 1), want=want, open=random.randint(0, max(each.open, each.granted)))
            for each in stakes
            if each.process == process and (want := random.randrange(8)) >= 0
        ]
        stakes = others + regrant(limit, others + own, process)
        assert sum(max(each.granted, each.open) for each in stakes) <= limit
