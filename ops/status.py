"""How things stand, and why nothing appears if nothing does."""

from collections.abc import Iterator
from dataclasses import dataclass

from ops.site import Site
from storage.catalog import Catalog
from storage.groups import GroupProgress, Groups
from storage.shares import ProcessReport, Shares, Stake


@dataclass(frozen=True, slots=True)
class Status:
    troubles: list[str]
    paused: bool
    releases: dict[str, int]
    groups: list[GroupProgress]
    shares: list[Stake]
    processes: list[ProcessReport]


def gather_status(site: Site) -> Status:
    shares = Shares(site.database)
    census, groups = Catalog(site.database).census(), Groups(site.database).progress()
    status = Status([], shares.is_paused(), census, groups, shares.stakes(), shares.processes())
    status.troubles.extend(dict.fromkeys(_troubles(site, status)))
    return status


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
    if status.releases["pending"] and not status.releases["listed"]:
        remedy = "probing has named none yet" if site.config.probe.enabled else "probing is off"
        yield f"all uploads so far have random names, and {remedy}"
