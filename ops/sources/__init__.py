"""The optional branches of the tree. Each is imported only where it is configured."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from actors.provider.account import Account
from actors.provider.broker import Share
from actors.window.actor import Desk
from ops.site import Site
from supervision.supervisor import Child


@dataclass(frozen=True, slots=True)
class Wiring:
    site: Site
    process: int
    account: Account | None  # The first provider's.
    desk: Desk


class Source(Protocol):
    @property
    def trouble(self) -> str:
        """What `status` should say of it, if anything."""

    def children(self) -> Iterable[Child]: ...

    def shares(self) -> Iterable[Share]: ...

    def has_work(self, running_seconds: float) -> bool:
        """Whether a `sync` that began so long ago has to wait for it. Raises `Problem` if that is in vain."""
