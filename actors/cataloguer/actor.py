"""The cataloguer. A crash leaves its releases in the queue."""

from collections.abc import Sequence
from typing import Never

from prometheus_client import Counter

from actors.cataloguer.labelling import label_some
from actors.cataloguer.listing import RULES_VERSION
from actors.manifests.joining import join_due
from storage.database import Database
from storage.listings import is_due
from supervision.actor import Actor, Bell

REST_SECONDS = 1.0  # Other processes cannot ring.

LABELLED = Counter("newsreel_labelled_releases", "Releases that were categorised and made searchable.")


class Cataloguer(Actor[Never]):
    def __init__(self, database: Database, bells: Sequence[Bell]) -> None:
        super().__init__()
        self._database, self._bells = database, bells

    def on_start(self) -> None:
        for bell in self._bells:
            bell.listen(self)

    def on_tick(self) -> float:
        join_due(self._database)
        if not is_due(self._database, RULES_VERSION):
            return REST_SECONDS
        with self.state("labelling"):
            LABELLED.inc(label_some(self._database))
        return 0
