"""A release's time in RSS feeds.

A client reads a feed until it meets a time that it has seen. So news is dated by when it is first offered, however
long ago it was posted. History keeps the time of its posting, and so stays below the news.
"""

from collections.abc import Mapping

from protocol.entry import State
from protocol.release import DAY, MINUTE
from storage.listings import Place, Standing, Unlabelled

# Sonarr polls each quarter of an hour and reads 1,000 results. Old posts that become news may take half of them.
POLL_SECONDS, MOST_LATE = 15 * MINUTE, 500
SPARE_LATE = 250  # Only for posts since their group was added, so that history cannot crowd them out.
FRESH_SECONDS = DAY
STRAGGLER_SECONDS = 3 * DAY  # An article may take this long to reach the tail.


class Announcer:
    """For one set of releases. It keeps `place` up to date."""

    def __init__(self, place: Place, watched_since: Mapping[str, int], now: int) -> None:
        self._place, self._watched_since, self._now = place, watched_since, now
        self._time = max(now, place.announced + 1)  # After all that a client may have seen, even within one second.
        if now >= place.late_since + POLL_SECONDS:
            place.late_since, place.late = now, 0

    def standing(self, release: Unlabelled, name_key: int, locked: bool) -> Standing:
        before, posted = release.standing, min(release.first, self._now)
        awaited = before.awaited if before else release.by_tail and release.last > self._now - STRAGGLER_SECONDS
        if release.state is not State.LISTED:
            return Standing(None, name_key, awaited or release.state in (State.PENDING, State.INCOMPLETE))
        if locked:
            return Standing(posted, name_key, True)
        if before and before.announced is not None and not awaited:
            if before.name_key == name_key:
                return before
            posted, awaited = before.announced, True
        return Standing(self._time if self._is_news(release, awaited) else posted, name_key, False)

    def _is_news(self, release: Unlabelled, awaited: bool) -> bool:
        is_new = any(release.last >= self._watched_since.get(group, release.last + 1) for group in release.groups)
        if not (is_new and release.last > self._now - FRESH_SECONDS):
            if not (is_new or awaited) or self._place.late >= MOST_LATE + (SPARE_LATE if is_new else 0):
                return False
            self._place.late += 1
        self._place.announced = self._time
        return True
