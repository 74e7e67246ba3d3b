"""How an account's connections are divided."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from storage.shares import Stake

TURN_SECONDS = 5.0  # How long a consumer keeps its minimum when there are too few connections for all.


def fair_shares(limit: int, stakes: Sequence[Stake]) -> list[int]:
    """What each stake should come to have: minimums first, then wants by priority, equals evenly."""
    shares, left = [0] * len(stakes), limit
    for index in sorted(range(len(stakes)), key=lambda index: _place_in_turn(stakes[index])):
        shares[index] = min(stakes[index].minimum, left)
        left -= shares[index]
    by_priority = sorted(range(len(stakes)), key=lambda index: stakes[index].priority)
    for _, group in groupby(by_priority, key=lambda index: stakes[index].priority):
        equals = list(group)
        while left and (wanting := [index for index in equals if shares[index] < stakes[index].want]):
            shares[min(wanting, key=shares.__getitem__)] += 1
            left -= 1
    return shares


def _place_in_turn(stake: Stake) -> tuple[int, float]:
    if not stake.granted:
        return 1, -stake.turn_seconds
    return (0 if stake.turn_seconds < TURN_SECONDS else 2), stake.turn_seconds


def regrant(limit: int, stakes: Sequence[Stake], process: int) -> list[Stake]:
    """The stakes of one process, moved towards their fair shares.

    A share shrinks at once, but grows only into connections that no one holds or may open.
    """
    free = limit - sum(max(stake.granted, stake.open) for stake in stakes)
    own = []
    for stake, fair in sorted(zip(stakes, fair_shares(limit, stakes), strict=True), key=lambda pair: pair[0].priority):
        if stake.process == process:
            held = max(stake.granted, stake.open)
            granted = min(fair, held + max(free, 0))
            free -= max(granted - held, 0)
            turn_seconds = stake.turn_seconds if bool(granted) == bool(stake.granted) else 0.0
            # Until this round is over, the old grant can still be used.
            in_use = held if granted < stake.granted else stake.open
            own.append(replace(stake, granted=granted, open=in_use, turn_seconds=turn_seconds))
    return own
