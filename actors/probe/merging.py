"""Which releases a par2 set joins, and the joining itself."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from actors import metrics
from actors.window.shelving import reshelve
from protocol.release import HOUR, MINUTE
from storage.reviews import DueSet, Match, Reviews
from storage.shelf import StoredShelf

REACH_SECONDS = 48 * HOUR
NEAR_SECONDS = 15 * MINUTE


def plan_merge(due: DueSet, matches: Sequence[Match]) -> list[list[Match]]:
    """The matches of each release that belongs with the set, its own first. Empty if there is no other."""
    by_release: dict[int, list[Match]] = defaultdict(list)
    for match in matches:
        by_release[match.release].append(match)
    own = by_release.pop(due.release or -1, None)
    if not own:
        return []

    def distance(some: list[Match]) -> int:
        return min(abs(match.time - due.time) for match in some)

    chosen, held = [own], {(match.fingerprint, match.variant) for match in own}
    for some in sorted(
        by_release.values(), key=lambda it: (it[0].poster != own[0].poster, distance(it), it[0].release)
    ):
        files = {(match.fingerprint, match.variant) for match in some}
        is_strangers = some[0].readable and some[0].poster != own[0].poster
        # Two uploads of the same content stay two: each file goes to the nearer set, and to no set twice.
        is_rivals = any(it.rival_seconds is not None and it.rival_seconds < distance(some) for it in some)
        if not (is_strangers or is_rivals or files & held):
            chosen.append(some)
            held |= files
    return chosen if len(chosen) > 1 else []


def patience_seconds(due: DueSet, chosen: Sequence[Sequence[Match]]) -> int:
    """How long a merge waits for the probes around it, which may turn up a nearer copy of a file or of the set."""
    is_near = all(abs(match.time - due.time) <= NEAR_SECONDS for some in chosen for match in some)
    return 20 if is_near else 6 * HOUR


def merge(shelf: StoredShelf, sets: Sequence[Mapping[int, int]]) -> None:
    """Join each set's releases, given with their counts of files, into the one with most. It is then reviewed."""
    ranked = [[release for _, release in sorted((-files, it) for it, files in members.items())] for members in sets]
    moves = [(other, heir, "par2") for heir, *others in ranked for other in others]
    Reviews(shelf.session).merge(moves)
    heirs = [heir for heir, *_ in ranked]
    absorbed = reshelve(shelf.load(heirs), shelf, lambda sighting: sighting).absorbed
    shelf.request_reviews([absorbed.get(heir, heir) for heir in heirs])
    metrics.MERGES.labels("par2").inc(len(moves))
