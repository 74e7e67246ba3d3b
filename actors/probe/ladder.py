"""The ladder: reviews the releases that have changed or have a new answer. A crash leaves them for the next round."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Never

from msgspec.structs import replace

from actors import metrics
from actors.manifests.joining import join_suspects
from actors.manifests.names import rename
from actors.probe.posted import adopt
from actors.probe.review import Review, is_news, review
from actors.probe.signatures import JUDGED_PROBES, signature_of, tier_for
from actors.probe.targets import Targets
from actors.window.judge import Rule
from protocol.entry import Entry, State
from protocol.probes import Answer, Candidate, Signature
from protocol.release import File
from storage.catalog import read_contents
from storage.database import Database
from storage.probes import ProbeQueue, cache
from storage.reviews import Reviews, any_due
from storage.shelf import StoredShelf, locked_shelf
from supervision.actor import Actor, Bell

RELEASES_AT_ONCE = 100
REST_SECONDS = 3.0
STANDINGS_SECONDS = 30.0


@dataclass(slots=True)
class Standings:
    """The signatures that have been probed enough to be judged. The ladder and the dispatchers go by the same ones."""

    queue: ProbeQueue
    _signatures: dict[int, Signature] = field(default_factory=dict)
    _read_at: float = -STANDINGS_SECONDS

    def current(self) -> Mapping[int, Signature]:
        if time.monotonic() - self._read_at >= STANDINGS_SECONDS:
            self._signatures, self._read_at = self.queue.signatures(JUDGED_PROBES), time.monotonic()
        return self._signatures


@dataclass(frozen=True, slots=True)
class Bells:
    shelved: Bell  # Releases have changed.
    answered: Bell = field(default_factory=Bell)
    reviewed: Bell = field(default_factory=Bell)  # There may be new candidates, names and par2 lists.


@dataclass(frozen=True, slots=True)
class _Case:
    entry: Entry
    files: list[File]
    targets: Targets


class Ladder(Actor[Never]):
    def __init__(
        self, database: Database, standings: Standings, bells: Bells, providers: Sequence[int], rules: Sequence[Rule]
    ) -> None:
        super().__init__()
        self._database, self._standings, self._bells = database, standings, bells
        self._providers, self._rules = providers, rules

    def on_start(self) -> None:
        ProbeQueue(self._database).recall(self._providers)
        self._bells.shelved.listen(self)
        self._bells.answered.listen(self)

    def on_tick(self) -> float:
        if not any_due(self._database):
            return REST_SECONDS
        standings = self._standings.current()
        with self.state("reviewing"), locked_shelf(self._database) as shelf:
            named = self._review_some(shelf, standings)
        for source in named:
            metrics.NAMES.labels(source).inc()
        self._bells.reviewed.ring()
        return 0

    def _review_some(self, shelf: StoredShelf, standings: Mapping[int, Signature]) -> list[str]:
        """Returns the sources of the names that were found."""
        store = Reviews(shelf.session)
        join_suspects(shelf)
        costs = store.take(RELEASES_AT_ONCE)
        rename(shelf, costs)  # They may have outgrown their manifests.
        contents = read_contents(shelf.session, list(costs))
        cases = shelf.compute(
            lambda: [_Case(it, files, Targets(files, it.settled)) for it, files in contents if not it.rule]
        )
        answers = store.answers([head for case in cases for head in case.targets.heads.values()])
        if tails := [tail.probe for case in cases for tail in case.targets.tails(answers)]:
            answers |= store.answers(tails)
        reviews = shelf.compute(lambda: [review(case.entry, case.files, case.targets, answers) for case in cases])
        results = list(zip(cases, reviews, strict=True))

        store.record([result.record for case, result in results if is_news(result.record, case.entry)])
        store.note_files(
            [each for result in reviews for each in result.fingerprints],
            [each for result in reviews for each in result.lists],
            [each for result in reviews for each in result.spent_lists],
        )
        candidates = [each for case, result in results for each in _candidates(case, result, standings)]
        store.queue([case.entry for case in cases], candidates, self._providers[0])

        named, signatures = [], []
        for case, result in results:
            record, adopted = result.record, self._adopt_nzbs(shelf, case, answers)
            is_listable = case.entry.state is State.PENDING and record.name and not record.fragment
            named += [record.named_by or ""] * bool(is_listable) + adopted
            if not (case.entry.readable or case.entry.name):
                cost, hits = costs[case.entry.id], bool(record.name or adopted)
                signatures.append(replace(signature_of(case.files), probes=len(cost), bytes=sum(cost), hits=int(hits)))
        store.count(signatures)
        return named

    def _adopt_nzbs(self, shelf: StoredShelf, case: _Case, answers: Mapping[int, Answer]) -> list[str]:
        sources = []
        for head in case.targets.heads.values():
            if (answer := answers.get(head.key)) and (nzb := answer.inspection.nzb):
                sources += ["nzb"] * adopt(shelf, case.entry, head.key, answer.inspection, nzb, self._rules)
                # The catalog holds its articles now, and they may be megabytes.
                cache(
                    shelf.session, {(head.time, head.key): Answer(answer.outcome, replace(answer.inspection, nzb=None))}
                )
        return sources


def _candidates(case: _Case, result: Review, standings: Mapping[int, Signature]) -> list[Candidate]:
    entry, signature = case.entry, signature_of(case.files).id
    tiers = ((tier_for(tier, entry.id, standings.get(signature)), probe) for tier, probe in result.wanted)
    return [
        Candidate(entry.first, entry.id, probe.key, signature, probe.time, tier, probe.is_tail, probe.message_ids)
        for tier, probe in tiers
        if tier is not None
    ]
