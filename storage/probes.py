"""The probe queue and the probe cache, as the lanes' dispatcher and `status` see them."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import msgspec

from protocol.bodies.values import VERSION, Inspection
from protocol.probes import Answer, Candidate, Signature, Tier
from storage.database import Database, Session
from storage.shelf import locked_shelf

SLICES = 20
CLAIM_SECONDS = 600  # They also end with their process, which is the usual way.


@dataclass(slots=True)
class Flush:
    """What became of some claims."""

    answers: dict[tuple[int, int], Answer] = field(default_factory=dict)  # By time and key, so that none comes twice.
    finished: dict[tuple[int, int, int], int] = field(default_factory=dict)  # The bytes that each claim cost.
    postponed: dict[tuple[int, int], list[Candidate]] = field(default_factory=dict)  # By provider and seconds.
    spent_bytes: int = 0

    def finish(self, candidate: Candidate, answer: Answer | None, wire_bytes: int) -> None:
        self.finished[candidate.posted, candidate.release, candidate.key] = wire_bytes
        if answer:
            self.answers[candidate.time, candidate.key] = answer

    def postpone(self, candidates: list[Candidate], provider: int, seconds: int) -> None:
        self.postponed.setdefault((provider, seconds), []).extend(candidates)


@dataclass(frozen=True, slots=True)
class Backlog:
    unreviewed: bool
    providers: list[int]  # Those for which candidates wait.
    unmerged: bool


class ProbeQueue:
    def __init__(self, database: Database) -> None:
        self._database = database

    def free_lapsed(self) -> int:
        """Returns how many answers wait for the ladder."""
        return int(self._database.rows("probes/free_lapsed")[0].count)

    def claim(self, process: int, provider: int, tier: Tier, limit: int, fresh_since: int | None) -> list[Candidate]:
        """The newest of the fresh ones, or slices of the backlog: one old stretch may be slow to fetch."""
        points = [1.0] if fresh_since else [random.random() for _ in range(SLICES)]
        claimed = self._draw(process, provider, tier, limit, fresh_since or 0, points)
        if not fresh_since and len(claimed) < limit:  # Where few wait, slices overlap or run dry.
            claimed += self._draw(process, provider, tier, limit - len(claimed), 0, [1.0])
        random.shuffle(claimed)
        return claimed

    def _draw(
        self, process: int, provider: int, tier: Tier, limit: int, since: int, points: list[float]
    ) -> list[Candidate]:
        queue = {"provider": provider, "tier": int(tier), "since": since}
        sizes = {"points": points, "per_slice": -(-limit // len(points)), "limit": limit}
        rows = self._database.rows("probes/claim", **queue, **sizes, process=process, seconds=CLAIM_SECONDS)
        return [Candidate(*row) for row in rows]

    def cached(self, candidates: Sequence[Candidate]) -> set[int]:
        """The keys of those that have an answer already."""
        times, keys = [each.time for each in candidates], [each.key for each in candidates]
        return {key for (key,) in self._database.rows("probes/cached", times=times, keys=keys, version=VERSION)}

    def give_back(self, process: int, provider: int) -> None:
        self._database.run("probes/give_back", process=process, provider=provider)

    def recall(self, providers: Sequence[int]) -> None:
        self._database.run("probes/recall", first=providers[0], providers=list(providers))

    def flush(self, account: str, flush: Flush) -> None:
        with self._database.transaction() as session:
            cache(session, flush.answers)
            if flush.finished:
                posted, releases, keys = map(list, zip(*flush.finished, strict=True))
                costs = list(flush.finished.values())
                session.run("probes/answer", posted=posted, releases=releases, keys=keys, bytes=costs)
            for (provider, seconds), some in flush.postponed.items():
                posted, releases, keys = map(list, zip(*((it.posted, it.release, it.key) for it in some), strict=True))
                session.run(
                    "probes/postpone", posted=posted, releases=releases, keys=keys, provider=provider, seconds=seconds
                )
            session.run("probes/spend", account=account, bytes=flush.spent_bytes)

    def spent_today(self) -> dict[str, int]:
        return dict(self._database.rows("probes/spent"))

    def signatures(self, least_probes: int) -> dict[int, Signature]:
        return {row.id: Signature(*row) for row in self._database.rows("probes/signatures", probes=least_probes)}

    def backlog(self) -> Backlog:
        return Backlog(*self._database.rows("probes/backlog")[0])

    def waiting(self) -> dict[str, int]:
        counts = dict(self._database.rows("probes/waiting"))
        return {tier.name.lower(): counts.get(tier, 0) for tier in Tier}

    def reset(self) -> None:
        with locked_shelf(self._database) as shelf:
            shelf.session.run("probes/reset")

    def expire(self, days: int, cache_days: int, limit: int) -> bool:
        """Returns whether more is left."""
        return bool(
            self._database.rows("probes/expire", days=days, cache_days=cache_days, limit=limit)[0].most >= limit
        )


def cache(session: Session, answers: Mapping[tuple[int, int], Answer]) -> None:
    if answers:
        times, keys = map(list, zip(*answers, strict=True))
        outcomes = [int(answer.outcome) for answer in answers.values()]
        packed = [_pack(answer.inspection) for answer in answers.values()]
        session.run("probes/cache", version=VERSION, times=times, keys=keys, outcomes=outcomes, inspections=packed)


def _pack(inspection: Inspection) -> bytes:
    """Without the empty fields at its end, which decoding fills in again."""
    fields = list(msgspec.structs.astuple(inspection))
    while fields and not fields[-1]:
        fields.pop()
    return msgspec.msgpack.encode(fields)
