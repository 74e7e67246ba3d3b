"""How things stand, and why nothing appears if nothing does."""

import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from actors.probe.budget import can_draw
from actors.probe.signatures import VERDICT_PROBES, has_verdict
from ops.site import Site
from protocol.release import DAY, HOUR
from storage.catalog import Catalog
from storage.disk import Disk
from storage.feeds import Feeds, Health
from storage.groups import GroupProgress, Groups
from storage.probes import ProbeQueue
from storage.shares import ProcessReport, Shares, Stake
from storage.spots import SpotProgress, Spots


@dataclass(frozen=True, slots=True)
class Probing:
    waiting: dict[str, int]  # By tier.
    spent_bytes: int  # Today, of all providers' budgets.
    budget_bytes: int
    verdicts: list[str]  # The signatures that are only sampled.


@dataclass(frozen=True, slots=True)
class DiskStatus:
    free_bytes: int
    floor_bytes: int
    days_left: float | None  # Until it is full, at the last week's pace. None if it is not filling.


@dataclass(frozen=True, slots=True)
class Status:
    troubles: list[str]
    paused: bool
    releases: dict[str, int]
    groups: list[GroupProgress]
    probing: Probing
    disk: DiskStatus | None
    shares: list[Stake]
    processes: list[ProcessReport]
    spots: SpotProgress | None  # If they are on, and their group has been polled.
    feeds: Health | None  # If there are any.

    @property
    def tally(self) -> Counter[str]:
        """The articles of all groups, by what became of them."""
        return sum((Counter(group.tally) for group in self.groups), Counter[str]())


def gather_status(site: Site) -> Status:
    shares = Shares(site.database)
    disk = site.disk()
    room = DiskStatus(disk.free_bytes, int(disk.floor_bytes), _days_left(site, disk)) if disk.path else None
    status = Status(
        troubles=[],
        paused=shares.is_paused(),
        releases=Catalog(site.database).census(),
        groups=Groups(site.database).progress(),
        probing=_probing(site),
        disk=room,
        shares=shares.stakes(),
        processes=shares.processes(),
        spots=Spots(site.database).progress() if site.config.spots.enabled else None,
        feeds=Feeds(site.database).health() if site.config.feeds.urls or site.config.feeds.opml else None,
    )
    status.troubles.extend(dict.fromkeys(filter(None, [*_troubles(site, status), disk.trouble])))
    return status


def states_by_kind(process: ProcessReport) -> dict[str, str]:
    """Actors that differ only in their number or group are summed up, as in "3 fetching, 1 idle"."""
    kinds: dict[str, Counter[str]] = {}
    for actor, state in sorted(process.states.items()):
        if state != "supervising":
            kinds.setdefault(actor.partition(":")[0].rstrip("0123456789").rstrip("-"), Counter())[state] += 1
    return {
        kind: ", ".join(f"{count} {state}" if states.total() > 1 else state for state, count in states.items())
        for kind, states in kinds.items()
    }


def _probing(site: Site) -> Probing:
    queue = ProbeQueue(site.database)
    verdicts = [signature.label for signature in queue.signatures(VERDICT_PROBES).values() if has_verdict(signature)]
    budget = int(sum(site.config.probe_budgets.values()))
    return Probing(queue.waiting(), sum(queue.spent_today().values()), budget, verdicts)


def _days_left(site: Site, disk: Disk) -> float | None:
    for free_bytes, age in site.database.rows("disk/oldest"):
        if age >= HOUR and free_bytes > disk.free_bytes:
            return float(disk.free_bytes / (free_bytes - disk.free_bytes) * age / DAY)
    return None


def _troubles(site: Site, status: Status) -> Iterator[str]:
    if not (site.config.providers and site.config.index.groups):
        yield f"{site.home / 'config.toml'} needs a provider and groups"
    elif not status.processes:
        yield "newsreel is not running: start `newsreel run`"
    if status.paused:
        yield "the provider connections are paused: run `newsreel resume`"
    for process in status.processes:
        yield from process.troubles
    yield from (f"the provider has no group {group.name}" for group in status.groups if group.missing)
    yield from _why_empty(site, status)
    probing = status.probing
    is_spent = probing.budget_bytes and not can_draw(probing.budget_bytes, probing.spent_bytes, time.time())
    if is_spent and any(probing.waiting.values()):
        yield "probing has used its budget for now; see probe.daily_gb"


def _why_empty(site: Site, status: Status) -> Iterator[str]:
    groups = [group for group in status.groups if not group.missing]
    if status.releases["listed"] or not groups:
        return
    if status.releases["provisional"]:
        yield "the uploads so far are not complete yet; they are listed once they settle"
    elif status.releases["pending"]:
        remedy = "probing has named none yet" if site.config.probe.enabled else "probing is off"
        yield f"the uploads so far have random names, and {remedy}"
    elif any(group.tally.get("headers") for group in groups):
        yield "none of the articles so far made a release that can be downloaded; their counts say why"
    elif all(group.planned and not group.history_left for group in groups):
        yield f"the groups have no articles within index.history, which is {site.config.index.history}"
