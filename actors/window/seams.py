"""Where a window has to start, and which holes it asks for again."""

from actors.planner.landmarks import LOOK_ARTICLES, Look, first_after, time_of
from actors.window import frontier, strays
from protocol import spans
from protocol.release import HOUR, MINUTE
from protocol.spans import Spans
from storage.lanes import Lane, Lease

# Enough to fill the frontier, and for its clock to cover the horizon in a slow group.
RUN_UP_MARGIN = frontier.ARTICLES + frontier.STRIDE * (strays.HORIZON_SECONDS // MINUTE + 2)
HOLE_RETRY_SECONDS = (40, 2 * MINUTE, 10 * MINUTE, HOUR)
NEAR_TAIL_ARTICLES = 50_000
MOST_HOLE_REQUESTS = 100


def run_up_start(look: Look, low: int, start: int) -> int:
    """From here a window sees all that could matter to the articles from `start` on."""
    farthest = max(start - strays.HORIZON_ARTICLES, low)
    if start - farthest > RUN_UP_MARGIN and (now := time_of(look(start - LOOK_ARTICLES, start - 1))):
        farthest = first_after(look, now - strays.HORIZON_SECONDS - MINUTE, farthest, start - 1, RUN_UP_MARGIN)
    return max(farthest - RUN_UP_MARGIN, low)


def holes_to_retry(lease: Lease, missing: Spans) -> Spans:
    """Servers fill in late only near the tail."""
    if lease.holes and lease.attempts + 1 >= len(HOLE_RETRY_SECONDS):
        return ()
    near = 0 if lease.lane is Lane.TAIL else lease.high - NEAR_TAIL_ARTICLES
    return tuple((max(first, near), last) for first, last in missing if last >= near)


def hole_requests(holes: Spans) -> Spans:
    """Holes that lie close together share a request."""
    bridge = 8
    while len(holes := spans.union(holes, bridge)) > MOST_HOLE_REQUESTS:
        bridge *= 4
    return holes
