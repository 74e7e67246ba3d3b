"""The branch that follows Spotnet, on a share of its own."""

from collections.abc import Iterator
from functools import partial

from actors.provider.broker import Share
from actors.provider.connection import Connection
from actors.provider.fetcher import Prefetch
from actors.provider.switchboard import Switchboard
from actors.spots import Post, SpotSettings
from actors.spots.inspector import Inspector
from actors.spots.spotter import Spotter
from ops.errors import Problem
from ops.settings import history_seconds
from ops.sources import Wiring
from storage.lanes import Lane
from storage.manifests import any_suspects
from storage.spots import Spots
from supervision.actor import Bell
from supervision.supervisor import Child, Supervisor

CONNECTIONS = 2  # One for each actor.
PRIORITY = list(Lane).index(Lane.HISTORY)


class SpotSource:
    def __init__(self, wiring: Wiring) -> None:
        config, desk, self._wiring = wiring.site.config, wiring.desk, wiring
        assert wiring.account
        self._account = wiring.account
        history = history_seconds(config, config.spots.history or config.index.history)
        settings = SpotSettings(config.spots.group, self._account.settings.host, history)
        self.post = Post(settings, desk.database, Prefetch(Switchboard(), CONNECTIONS), desk.disk, Bell(), desk.shelved)

    @property
    def trouble(self) -> str:
        return f"the provider has no group {self.post.settings.group}, for spots" if self.post.lacks_group else ""

    def children(self) -> Iterator[Child]:
        inspector = partial(Inspector, self.post, self._wiring.process, self._wiring.desk.settings.rules)
        actors = [
            Child("spot-inspector", inspector, shutdown_seconds=0.3),
            Child("spotter", partial(Spotter, self.post), shutdown_seconds=0.3),
        ]
        yield Child("spots", partial(Supervisor, actors), shutdown_seconds=1)

    def shares(self) -> Iterator[Share]:
        switchboard = self.post.prefetch.switchboard
        connect = partial(Connection, self._account, switchboard)
        yield Share("spots", PRIORITY, partial(switchboard.demand, Lane.TAIL), connect)

    def has_work(self, running_seconds: float) -> bool:
        if self.trouble:
            raise Problem(self.trouble)
        spots, disk = Spots(self.post.database), self.post.disk
        progress = spots.progress()
        if not progress or progress.group != self.post.settings.group or progress.poll_age >= running_seconds:
            return True
        has_work = bool(progress.tail_left or progress.history_left or progress.due)
        if (has_work and disk.is_full) or (progress.history_left and disk.is_low):
            raise Problem(disk.trouble)
        return has_work or any_suspects(self.post.database)
