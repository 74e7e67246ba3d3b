"""Starts the embedded database again if it dies."""

from typing import Never

from storage.cluster import START_SECONDS
from storage.embedded import EmbeddedServer
from supervision.actor import Actor


class Keeper(Actor[Never]):
    patience_seconds = 3 * START_SECONDS
    resting_state = "watching"

    def __init__(self, server: EmbeddedServer) -> None:
        super().__init__()
        self._server = server

    def on_tick(self) -> float:
        with self.state("checking"):
            self._server.ensure_running()
        return 1.0
