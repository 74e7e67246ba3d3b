"""A probe lane: keeps BODY commands in flight on one connection, and inspects what comes back."""

from collections import deque
from importlib import import_module

from msgspec.structs import replace

from actors.probe.targets import MOST_ARTICLES
from actors.probe.tray import Job, Tray
from actors.provider.account import Account
from actors.provider.broker import Share
from actors.provider.link import Link
from actors.provider.seat import TOLERATED_FAILURES, Seat
from protocol.bodies.inspection import inspect_tail, inspect_whole
from protocol.bodies.replies import REPLY_MAX_BYTES, BodyReader, BodyReply, BodyStreamError, BodyTooLarge
from protocol.bodies.yenc import Body
from protocol.names import split_name
from protocol.probes import Answer, Outcome
from protocol.randomness import is_readable
from protocol.refusals import refusal_in
from protocol.replies import BrokenReply, Reply
from supervision.actor import offload

DEPTH = 8
MOST_FAILURES = TOLERATED_FAILURES  # So that one bad article does not pass for a provider in trouble.

_MISSING = (411, 420, 423, 430, 451)
_NO_GROUP_SELECTED = 412


class ProbeLane(Seat):
    def __init__(self, account: Account, tray: Tray, share: Share, index: int) -> None:
        super().__init__(account, share, index)
        self._tray = tray
        self._in_flight: deque[Job] = deque()

    def on_start(self) -> None:
        super().on_start()
        import_module("protocol.bodies.sevenzip")  # Or several pool threads would meet at its patched import lock.
        self._tray.filled.listen(self)

    def work(self) -> bool:
        if not self._tray.waiting:
            self.enter("waiting for candidates" if self.link else "idle")
            return False
        # Before connecting, so that only as many lanes connect as are needed.
        self._in_flight.append(self._tray.take())
        try:
            if link := self.connect():
                if self._tray.needs_group:
                    link.hold(link.client.marks([self._tray.group]))
                with self.state("fetching"):
                    self._fetch(link)
            return bool(link or self.account.seconds_to_wait)
        finally:  # Also when this actor is killed.
            while self._in_flight:
                self._tray.put_back(self._in_flight.pop())

    def _fetch(self, link: Link) -> None:
        reader, unasked, before = BodyReader(), list(self._in_flight), self.received_bytes
        try:
            while self._in_flight:
                while len(self._in_flight) < DEPTH and self._tray.waiting and self.is_wanted:
                    unasked.append(self._tray.take())
                    self._in_flight.append(unasked[-1])
                _ask(link, reader, unasked)
                for reply in reader.received(link.receive_into(reader.buffer)):
                    self._handle(reply, unasked)
        except BodyTooLarge:
            self.hang_up(politely=False)
            job = self._in_flight.popleft()
            job.answer, job.wire_bytes = job.answer or Answer(Outcome.UNDECODABLE), job.wire_bytes + REPLY_MAX_BYTES
            self._tray.finish(job)
        except BaseException as error:
            self.hang_up(politely=False)  # Replies are still on their way.
            if self.received_bytes > before and self._in_flight:  # Otherwise the connection had merely gone stale.
                self._blame(self._in_flight[0])
            if isinstance(error, BodyStreamError):
                raise BrokenReply(str(error)) from error
            raise

    def _handle(self, reply: BodyReply, unasked: list[Job]) -> None:
        job = self._in_flight[0]
        if reply.code >= 400 and reply.code not in _MISSING:
            self._tray.needs_group |= reply.code == _NO_GROUP_SELECTED
            raise refusal_in(Reply(reply.code, reply.text))
        self.succeeded()
        job.wire_bytes += reply.wire_bytes
        # The job gets the body only once it is inspected: if this lane dies meanwhile, the next asks for it again.
        bodies = [*job.bodies, reply.body] if reply.body else job.bodies
        has_more = reply.body and len(bodies) < len(job.candidate.message_ids)
        # Each inspection starts from the first article, so a long list gets one only now and then.
        is_due = not has_more or len(bodies) < MOST_ARTICLES or len(bodies) % MOST_ARTICLES == 0
        if not bodies:
            job.answer = Answer(Outcome.MISSING if reply.code in _MISSING else Outcome.UNDECODABLE)
        elif is_due:  # If a later article fails, the earlier ones give the answer.
            with self.state("inspecting"):
                job.answer = offload(_inspect, bodies, job.candidate.is_tail)
        job.bodies = bodies
        self._in_flight.popleft()
        if has_more and job.answer and job.answer.inspection.needs_more:
            self._in_flight.append(job)
            unasked.append(job)
        else:
            self._tray.finish(job)

    def _blame(self, job: Job) -> None:
        job.failures += 1
        if job.failures >= MOST_FAILURES:
            self._tray.finish(self._in_flight.popleft())


def _ask(link: Link, reader: BodyReader, jobs: list[Job]) -> None:
    if jobs:
        for job in jobs:
            reader.expect(job.next_message_id)
        link.send("".join(f"BODY <{job.next_message_id}>\r\n" for job in jobs).encode())
        jobs.clear()


def _inspect(bodies: list[Body], is_tail: bool) -> Answer:
    inspection = inspect_tail(bodies[::-1]) if is_tail else inspect_whole(bodies)
    stem = split_name(inspection.name).stem
    if not is_readable(stem):  # Its endings are all that is worth storing.
        inspection = replace(inspection, name=inspection.name.replace(stem, ""))
    return Answer(Outcome.INSPECTED, inspection)
