"""`run` and `sync`: the same actors, for ever or until there is nothing left to do."""

import sys
import time
from collections.abc import Collection
from contextlib import ExitStack

import structlog

from actors.cataloguer.labelling import label_all
from actors.manifests.joining import join_due
from actors.probe.budget import can_draw
from actors.provider.account import Account
from ops import runtime, settings, terminal
from ops.errors import Problem
from ops.site import configured, opened
from ops.tree import ATTENDED, Tree
from storage import retention
from storage.catalog import Catalog
from storage.database import DatabaseOutage
from storage.groups import GroupProgress, Groups
from storage.probes import ProbeQueue
from storage.shares import Shares
from storage.shelf import settle

log = structlog.get_logger()

LOOK_SECONDS = 0.25
FIRST_CONTACT_SECONDS = 10.0  # A provider or database that has never answered is probably misconfigured.
OUTAGE_SECONDS = 600.0


def run(roles: Collection[str]) -> None:
    home, config = configured(provider=not set(roles) <= {"web", "feeds"}, groups="index" in roles)
    runtime.prepare()
    with ExitStack() as stack:
        site, extras = stack.enter_context(opened(home, config)), []
        if "web" in roles:
            from ops.web.server import listening

            extras.append(stack.enter_context(listening(site)).child)
        try:
            with site.database.session():  # A catalog that we cannot use is refused now, in one line.
                pass
        except DatabaseOutage as outage:
            log.warning("database_unavailable", cause=str(outage))
        tree = stack.enter_context(Tree(site, roles, extras).running())
        log.info("started", home=str(home), roles=",".join(roles), listen=config.web.listen if extras else None)
        tree.watch()


def sync() -> None:
    home, config = configured(provider=True, groups=True)
    runtime.prepare()
    with opened(home, config) as site:
        catch_up(Tree(site, ("index", "probe", "spots", "feeds")))


def catch_up(tree: Tree) -> None:
    database, began = tree.site.database, time.monotonic()
    before, reached_at = _headers(Groups(database).progress()), began
    with tree.running(ATTENDED), terminal.Progress() as progress:
        while True:
            tree.watch(LOOK_SECONDS)
            try:
                check_provider(tree)
                groups, seconds = Groups(database).progress(), time.monotonic() - began
                doing = _describe(groups, _headers(groups) - before, seconds)
                if _is_caught_up(groups, seconds):
                    if settle(database):
                        tree.desk.shelved.ring()
                    elif not (any(source.has_work(seconds) for source in tree.sources) or _is_probing(tree)):
                        join_due(database)
                        label_all(database, lambda done: progress.show(f"{done:,} releases labelled"))
                        break
                    doing = f"{_headers(groups) - before:,} headers read; probing"
                elif tree.disk.is_low:
                    raise Problem(tree.disk.trouble)
                progress.show("; ".join([doing, *tree.troubles()]))
                reached_at = time.monotonic()
            except DatabaseOutage as outage:
                if time.monotonic() - reached_at > OUTAGE_SECONDS:
                    raise
                progress.show(str(outage))
    if sum(retention.enforce(database, settings.janitor_settings(tree.site.config).limits)):
        label_all(database)
    for account in filter(_stays_down, tree.accounts):
        terminal.say(f"{account.trouble}: its probes are left for the next run.", sys.stderr)
    census = Catalog(database).census()
    counts = ", ".join(f"{count:,} {state}" for state, count in census.items() if count or state == "listed")
    terminal.say(f"Read {_headers(groups) - before:,} headers in {seconds:.1f} s. Releases: {counts}.", sys.stderr)


def check_provider(tree: Tree) -> None:
    """Raises if waiting for the provider is in vain."""
    for number, account in enumerate(tree.accounts):
        if account.refusal and (account.refusal.cause.lasts or (number == 0 and _stays_down(account))):
            raise Problem(account.trouble)
    for prober in tree.probers:
        if prober.tray.failing_since and time.monotonic() - prober.tray.failing_since > OUTAGE_SECONDS:
            raise Problem(prober.trouble)
    for snag in tree.prefetch.snags.current():
        if snag.seconds > OUTAGE_SECONDS:
            raise Problem(snag.cause)
    if Shares(tree.site.database).is_paused():
        raise Problem("the provider connections are paused: run `newsreel resume`")


def _stays_down(account: Account) -> bool:
    return account.trouble_seconds > (OUTAGE_SECONDS if account.has_served else FIRST_CONTACT_SECONDS)


def _is_caught_up(groups: list[GroupProgress], running_seconds: float) -> bool:
    polled = [group for group in groups if group.poll_age is not None and group.poll_age < running_seconds]
    if missing := [group.name for group in polled if group.missing]:
        raise Problem(f"the provider has no group {', '.join(missing)}: `newsreel groups` lists those that it has")
    return bool(groups) and polled == groups and not any(group.tail_left or group.history_left for group in groups)


def _is_probing(tree: Tree) -> bool:
    """Not if all that is left is beyond today's budget, or waits for a later provider that stays down."""
    if not tree.probers:
        return False
    queue = ProbeQueue(tree.site.database)
    backlog, spent = queue.backlog(), queue.spent_today()
    waiting = [prober for prober in tree.probers if prober.number in backlog.providers]
    if waiting and tree.disk.is_low:
        raise Problem(tree.disk.trouble)
    able = [prober for prober in waiting if not _stays_down(prober.account)]
    funded = any(can_draw(it.budget_bytes, spent.get(it.account.name, 0), time.time()) for it in able)
    return backlog.unreviewed or funded or (backlog.unmerged and not waiting)


def _headers(groups: list[GroupProgress]) -> int:
    return sum(group.tally.get("headers", 0) for group in groups)


def _describe(groups: list[GroupProgress], headers: int, seconds: float) -> str:
    left = sum(group.tail_left + group.history_left for group in groups)
    return f"{headers:,} headers read, {headers / seconds:,.0f} a second, {left:,} to go"
