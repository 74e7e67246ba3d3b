"""Articles that the provider keeps failing to deliver, although it answers everything else."""

import time
from dataclasses import dataclass

from protocol.release import HOUR

FORGET_SECONDS = HOUR  # No one has asked for them again, so they have expired or left the plan.


@dataclass(frozen=True, slots=True)
class Snag:
    article: int
    cause: str
    first_at: float
    last_at: float

    @property
    def seconds(self) -> float:
        return self.last_at - self.first_at


class Snags:
    """The latest in each group."""

    def __init__(self) -> None:
        self._by_group: dict[str, Snag] = {}

    def current(self) -> list[Snag]:
        since = time.monotonic() - FORGET_SECONDS
        self._by_group = {group: snag for group, snag in self._by_group.items() if snag.last_at > since}
        return list(self._by_group.values())

    def hit(self, group: str, article: int, cause: str) -> None:
        now, earlier = time.monotonic(), self._by_group.get(group)
        self._by_group[group] = Snag(article, cause, earlier.first_at if earlier else now, now)

    def passed(self, group: str, first: int, last: int) -> None:
        if group in self._by_group and first <= self._by_group[group].article <= last:
            del self._by_group[group]
