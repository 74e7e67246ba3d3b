"""The feeds' branch of the tree.

feeds
    feed-namer
    feed-polling
        feed-clerk
        feed-pollers
"""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from actors.feeds.clerk import Clerk
from actors.feeds.client import Client
from actors.feeds.namer import Namer
from actors.feeds.parsers import Parsers
from actors.feeds.poller import Office, Poller
from actors.feeds.tray import Tray
from actors.provider.broker import Share
from ops.config import parse_age
from ops.errors import Problem
from ops.sources import Wiring
from protocol import addresses
from protocol.feeds import FeedFault
from protocol.opml import read_opml, subscriptions
from storage.feeds import Feeds
from supervision.actor import Bell
from supervision.policy import Policy, Strategy
from supervision.supervisor import Child, DynamicSupervisor, Supervisor

OPML_MAX_BYTES = 32 << 20
AWAITED_REST_SECONDS = 15.0  # `sync` sits out a Retry-After up to this long.


class FeedSource:
    trouble = ""  # A feed's troubles are its own: they are in `Feeds.health`.

    def __init__(self, wiring: Wiring, is_public: Callable[[str], bool] = addresses.is_public) -> None:
        config = wiring.site.config.feeds
        outlines = _outlines(wiring.site.home / Path(config.opml).expanduser()) if config.opml else []
        self._listed = subscriptions([*((url, "") for url in config.urls), *outlines])
        interval, keep = parse_age(config.interval) or 0, parse_age(config.keep)
        self._office = Office(interval, keep, Tray(), Client(config.pollers, is_public), Parsers())
        self._wiring, self._pollers, self._store = wiring, config.pollers, Feeds(wiring.site.database)
        self._recorded = Bell()
        self._clerk: Clerk | None = None

    def children(self) -> Iterable[Child]:
        namer = partial(Namer, self._wiring.site.database, self._recorded, self._wiring.desk.shelved)
        pollers = [
            Child(f"poller-{number}", partial(Poller, self._office), shutdown_seconds=0.2)
            for number in range(self._pollers)
        ]
        polling = [
            Child("feed-clerk", self._make_clerk),
            Child("feed-pollers", partial(DynamicSupervisor, pollers), shutdown_seconds=0.5),
        ]
        branch = [
            Child("feed-namer", namer, shutdown_seconds=0.3),
            Child("feed-polling", partial(Supervisor, polling, Policy(Strategy.REST_FOR_ONE)), shutdown_seconds=1.5),
        ]
        yield Child("feeds", partial(Supervisor, branch), shutdown_seconds=2)

    def shares(self) -> Iterable[Share]:
        return ()

    def has_work(self, running_seconds: float) -> bool:
        """Asking makes every feed due that has not been polled in that time."""
        if not (self._clerk and self._clerk.is_ready):
            return True
        if self._store.hasten(running_seconds):
            self._clerk.wake()
        return self._store.has_work(running_seconds, AWAITED_REST_SECONDS, not self._wiring.desk.disk.is_low)

    def _make_clerk(self) -> Clerk:
        wiring = self._wiring
        self._clerk = Clerk(self._office, self._store, self._listed, wiring.process, wiring.desk.disk, self._recorded)
        return self._clerk


def _outlines(path: Path) -> list[tuple[str, str]]:
    try:
        if path.stat().st_size > OPML_MAX_BYTES:
            raise FeedFault(f"it is larger than {OPML_MAX_BYTES >> 20} MB")
        return read_opml(path.read_bytes())
    except (OSError, FeedFault) as error:
        raise Problem(f"feeds.opml: {path}: {getattr(error, 'strerror', error)}") from error
