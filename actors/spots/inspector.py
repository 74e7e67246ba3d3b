"""The spot inspector: reads the XML and the NZB of waiting spots, and makes releases of them."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Never

from actors.manifests import joining
from actors.manifests.reading import Draft, draft
from actors.provider.fetcher import Fetcher
from actors.provider.switchboard import Interrupted
from actors.spots import SPOTS, Post
from actors.window.judge import Rule
from protocol.bodies.posted_nzb import split_password
from protocol.manifest import Manifest, Origin
from protocol.release import DAY
from protocol.replies import OversizedReply
from protocol.spot import Outcome, Spot
from protocol.spot_contents import MOST_NZB_ARTICLES, Details, Oversized, read_bodies, read_head
from storage.lanes import Lane
from storage.shelf import locked_shelf
from storage.spots import Ledger, Spots
from supervision.actor import Actor, offload

SPOTS_AT_ONCE = 100
HEAD_MAX_BYTES = 256 << 10  # With an avatar.
BODY_MAX_BYTES = 2 << 20
REST_SECONDS = 2.0
SPREADING_SECONDS = 2 * DAY  # What an older spot lacks is not on its way, and gets only one more try.


@dataclass(slots=True)
class _Results:
    outcomes: dict[Spot, Outcome] = field(default_factory=dict)
    drafts: list[Draft] = field(default_factory=list)


class Inspector(Actor[Never]):
    def __init__(self, post: Post, process: int, rules: Sequence[Rule]) -> None:
        super().__init__()
        self._post, self._process, self._rules = post, process, rules
        self._spots, self._fetcher = Spots(post.database), Fetcher(self, post.prefetch, Lane.TAIL)

    def on_start(self) -> None:
        self._post.spotted.listen(self)

    def on_tick(self) -> float:
        if self._post.disk.is_full or not (spots := self._spots.claim(self._process, SPOTS_AT_ONCE)):
            return REST_SECONDS
        heads = self._fetch("HEAD", [spot.message_id for spot in spots], HEAD_MAX_BYTES)
        with self.state("inspecting"):
            found = dict(zip(spots, offload(lambda: list(map(_details, heads))), strict=True))
        results = _Results({spot: each for spot, each in found.items() if isinstance(each, Outcome)})
        for some in _in_rounds({spot: each for spot, each in found.items() if isinstance(each, Details)}):
            articles = [article for details in some.values() for article in details.nzb_articles]
            bodies = dict(zip(articles, self._fetch("BODY", articles, BODY_MAX_BYTES), strict=True))
            for spot, details in some.items():
                with self.state("inspecting"):
                    made = offload(_draft, spot, details, [bodies[it] for it in details.nzb_articles], self._rules)
                results.outcomes[spot] = made if isinstance(made, Outcome) else Outcome.RELEASED
                results.drafts += [] if isinstance(made, Outcome) else [made]
                if sum(each.segments for each in results.drafts) >= joining.SEGMENTS_AT_ONCE:
                    self._commit(results)
                    results = _Results()
        self._commit(results)
        return 0

    def _fetch(self, verb: str, articles: list[str], limit_bytes: int) -> list[bytes | Outcome]:
        """An article that costs the connection is found by halving, and costs only its own spot."""
        group = self._post.settings.group
        try:
            with self.state("fetching"):
                texts = self._fetcher.ask(lambda client: client.articles(verb, group, articles, limit_bytes))
        except (OversizedReply, Interrupted) as error:
            if not (half := len(articles) // 2):
                return [Outcome.OVERSIZED if isinstance(error, OversizedReply) else Outcome.WAITING]
            return self._fetch(verb, articles[:half], limit_bytes) + self._fetch(verb, articles[half:], limit_bytes)
        return [Outcome.MISSING if text is None else text for text in texts]

    def _commit(self, results: _Results) -> None:
        later = {spot.id: wait for spot, outcome in results.outcomes.items() if (wait := self._wait_for(spot, outcome))}
        self._spots.postpone(later)
        with self.state("committing"), locked_shelf(self._post.database) as shelf:
            ledger = Ledger(shelf.session)
            standing = ledger.waiting_among([spot.id for spot in results.outcomes if spot.id not in later])
            outcomes = {spot.id: outcome for spot, outcome in results.outcomes.items() if spot.id in standing}
            joining.add(shelf, [each for each in results.drafts if each.manifest.id in standing])
            ledger.conclude(outcomes)
        for outcome in outcomes.values():
            SPOTS.labels(outcome).inc()
        self._post.shelved.ring()

    def _wait_for(self, spot: Spot, outcome: Outcome) -> float | None:
        """The seconds until its next try, if it gets one. Trouble with the provider is never final."""
        waits = self._post.settings.retry_seconds
        tries = 1 if time.time() - spot.time > SPREADING_SECONDS else len(waits)
        is_open = outcome is Outcome.WAITING or (outcome is Outcome.MISSING and spot.tries < tries)
        return waits[min(spot.tries, len(waits) - 1)] if is_open else None


def _in_rounds(spots: dict[Spot, Details]) -> Iterator[dict[Spot, Details]]:
    """This bounds the bodies that are in memory."""
    some, articles = dict[Spot, Details](), 0
    for spot, details in spots.items():
        if articles + len(details.nzb_articles) > MOST_NZB_ARTICLES:
            yield some
            some, articles = {}, 0
        some[spot] = details
        articles += len(details.nzb_articles)
    if some:
        yield some


def _details(head: bytes | Outcome) -> Details | Outcome:
    try:
        return head if isinstance(head, Outcome) else read_head(head)
    except ValueError as error:
        return _outcome_of(error)


def _draft(spot: Spot, details: Details, bodies: list[bytes | Outcome], rules: Sequence[Rule]) -> Draft | Outcome:
    if failure := next((body for body in bodies if isinstance(body, Outcome)), None):
        return failure
    try:
        nzb = read_bodies([body for body in bodies if isinstance(body, bytes)])
    except ValueError as error:
        return _outcome_of(error)
    title, password = split_password(spot.title)
    name, password = title or spot.title, nzb.password or password
    manifest = Manifest(spot.id, Origin.SPOT, spot.time, name, password, details.description, spot.category, spot.place)
    made = draft(manifest, nzb, rules)
    return made if made.sightings else Outcome.MALFORMED


def _outcome_of(error: ValueError) -> Outcome:
    return Outcome.OVERSIZED if isinstance(error, Oversized) else Outcome.MALFORMED
