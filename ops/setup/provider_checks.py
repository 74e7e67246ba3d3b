"""The checks of a provider: its login and, for the first, its groups and compression."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from msgspec import structs

from actors.provider.account import Account
from actors.provider.link import LINK_ERRORS, Throttle
from ops import terminal
from ops.commands.provider import run_errand
from ops.config import Config
from ops.errors import Problem
from ops.settings import provider_settings
from ops.setup.checks import Check, Verdict
from ops.setup.dialogues import find_groups, remedy_for, visiting
from ops.setup.suggestions import by_size, size_of
from ops.site import Site
from protocol.nntp import Client, Dialogue, NoSuchGroup
from protocol.replies import BrokenReply
from storage.shares import Shares

SAMPLE_ARTICLES = 500


def check_providers(home: Path, config: Config, site: Site | None) -> Iterator[Check]:
    for number, provider in enumerate(config.providers):
        name = f"provider {number + 1}" if number else "provider"
        groups = [] if number else config.index.groups + [config.spots.group] * config.spots.enabled
        try:
            settings = provider_settings(provider, home)
        except Problem as problem:
            yield Check(name, Verdict.FAULT, str(problem), "correct ca_file")
            continue
        address, examine = f"{settings.host}:{settings.port}", partial(_examine, patterns=groups)
        account = Account(settings, Throttle(None)).name
        if site and Shares(site.database).is_paused():
            yield Check(name, Verdict.WARNING, "not tried: the connections are paused", "run `newsreel resume`")
            continue
        try:
            if site and any(stake.account == account and stake.open for stake in Shares(site.database).stakes()):
                # The daemon may hold all of our share, so the broker has to make room.
                alone = replace(site, config=structs.replace(config, providers=[provider]))
                found = run_errand(alone, lambda fetcher: fetcher.ask(examine))  # noqa: B023
            else:
                with visiting(settings) as link:
                    found = link.hold(examine(link.client))
        except Problem as problem:
            yield Check(name, Verdict.FAULT, str(problem), "see `newsreel status`")
        except (*LINK_ERRORS, NoSuchGroup) as error:
            yield Check(name, Verdict.FAULT, f"{address} {error}", remedy_for(error))
        else:
            yield Check(name, Verdict.OK, f"logged in to {address}, {'with' if settings.tls else 'without'} TLS")
            yield from found


def _examine(client: Client, patterns: Sequence[str]) -> Dialogue[list[Check]]:
    found, missing = yield from find_groups(client, patterns)
    checks = []
    if missing:
        remedy = "correct index.groups; `newsreel groups WORD` lists those that it has"
        checks.append(Check("groups", Verdict.FAULT, f"the provider has no group {', '.join(missing)}", remedy))
    elif found:
        articles = terminal.counted(sum(map(size_of, found.values())), "article")
        checks.append(Check("groups", Verdict.OK, f"{terminal.counted(len(found), 'group')}, with {articles}"))
    for group in by_size(found)[:1]:
        if size_of(marks := found[group]):
            checks.append(
                (yield from _compression(client, group, max(marks.high - SAMPLE_ARTICLES, marks.low), marks.high))
            )
    return checks


def _compression(client: Client, group: str, first: int, last: int) -> Dialogue[Check]:
    chunk = yield from client.overview(group, first, last, compress=True)
    remedy = "all works, with several times the traffic; another of the provider's hosts may do better"
    try:
        ratio = len(chunk.unpack()) / max(len(chunk.body), 1)
    except BrokenReply as error:
        return Check("compression", Verdict.WARNING, f"headers will be fetched again plain: {error}", remedy)
    if not chunk.compressed:
        return Check("compression", Verdict.WARNING, "the provider sends headers uncompressed", remedy)
    return Check("compression", Verdict.OK, f"headers shrink {ratio:.1f} times")
