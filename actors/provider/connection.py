"""A connection that serves requests for headers."""

import time
from typing import Any

from actors.provider.account import Account
from actors.provider.broker import Share
from actors.provider.link import LINK_ERRORS, Link
from actors.provider.seat import Seat
from actors.provider.switchboard import Request, Switchboard
from protocol.nntp import NoSuchGroup
from protocol.replies import OversizedReply


class Connection(Seat):
    def __init__(self, account: Account, switchboard: Switchboard, share: Share, index: int) -> None:
        super().__init__(account, share, index)
        self._switchboard = switchboard

    def on_start(self) -> None:
        super().on_start()
        self._switchboard.bell.listen(self)

    def work(self) -> bool:
        request = self._switchboard.take()
        if not request:
            return False
        try:
            if self.link and self.link.client.always_compresses and not request.compress:
                self.hang_up()
            if link := self.connect():
                with self.state("fetching"):
                    self._serve(link, request)
            return bool(link or self.account.seconds_to_wait)
        finally:  # Also when this actor is killed.
            self._switchboard.put_back(request)

    def _serve(self, link: Link, request: Request[Any]) -> None:
        before, began = self.received_bytes, time.monotonic()
        try:
            answer = link.hold(request.dialogue(link.client, request.compress))
            request.seconds = time.monotonic() - began
            request.result.set(answer)
        except NoSuchGroup as error:
            request.result.set_exception(error)
        except OversizedReply as error:  # The provider is well: it is the range that is too much.
            request.result.set_exception(error)
            self.hang_up(politely=False)
        except LINK_ERRORS:
            if self.received_bytes > before:  # Otherwise the connection had merely gone stale.
                request.failures += 1
                request.compress = False
            raise
        self.succeeded()
