"""What a poll found, and what follows from it: the rows to write, the pages to read, and when to come back."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from msgspec.structs import replace

from actors.feeds.client import Reply
from protocol.feeds import DEAD_FAILURES, Busy, Document, FeedFault, Gone, Item, Job, digest_of, hashes_of
from protocol.release import DAY, MINUTE
from storage.feeds import EntryRow, PageNote, PageRow, PollNote

MOST_REPEATS = 3  # Some servers make up links for ever, to their last page or to empty ones.
MOST_TIES = 1000
PAGE_TRIES = 15  # Over about four days.


@dataclass(frozen=True, slots=True)
class Harvest:
    """What a changed document holds."""

    rows: list[EntryRow]
    tally: Counter[str]  # The entries that need no query.
    newest: int
    ties: list[int]
    digest: int  # Of the document.
    pages: list[PageRow] = field(repr=False)  # To be read unless this one reaches what is known.


@dataclass(frozen=True, slots=True)
class Poll:
    job: Job
    reply: Reply | FeedFault
    harvest: Harvest | None = None

    @property
    def outcome(self) -> str:
        if isinstance(self.reply, FeedFault):
            return "busy" if isinstance(self.reply, Busy) else "failed"
        return "changed" if self.harvest else "not_modified" if self.reply.body is None else "unchanged"


def harvest(job: Job, reply: Reply, document: Document, now: float, oldest: float) -> Harvest:
    """A date in the future counts as none: it must not hide the entries that come before it is reached."""
    rows: dict[int, EntryRow] = {}
    tally, ties = Counter[str](), set(job.ties)
    dated = [(item.date, item.digest) for item in document.items if item.date and item.date <= now]
    for item in document.items:
        date = item.date if item.date and item.date <= now else None
        if date and (date < max(job.newest, oldest) or (date == job.newest and not job.page and item.digest in ties)):
            tally["skipped"] += 1
            continue
        row, twin = _row(job, item, date or int(now)), rows.get(item.key)
        tally["duplicate"] += twin is not None
        if not twin or row.time > twin.time:
            rows[item.key] = row
    newest = max([job.newest, *(date for date, _ in dated)])
    tied = [digest for date, digest in dated if date == newest][:MOST_TIES]
    pages = _pages(job, reply, document, now)
    return Harvest(list(rows.values()), tally, newest, tied, digest_of(reply.body or b""), pages)


def _row(job: Job, item: Item, time: int) -> EntryRow:
    names = *hashes_of(item.title), item.stem
    return EntryRow(
        job.feed, item.key, item.digest, time, bool(job.page), *names, item.title, item.file_name, item.words
    )


def _pages(job: Job, reply: Reply, document: Document, now: float) -> list[PageRow]:
    digest = digest_of(str([item.key for item in document.items]))
    repeats = job.repeats + 1 if job.page and digest == job.digest else 0
    urls: dict[str, str | None] = {}
    for link in document.links if repeats < MOST_REPEATS else ():
        with suppress(FeedFault):  # It leads to a file, or nowhere.
            url = reply.location.follow(link).url
            urls[url] = url
    if urls:
        urls[reply.location.url] = None
    walk, terms = job.walk or int(now * 1e6), (reply.public, job.first, job.newest, digest, repeats)
    return [PageRow(job.feed, walk, digest_of(url), waiting, *terms) for url, waiting in urls.items()]


def pages_to_read(poll: Poll, stored: Counter[str]) -> Sequence[PageRow]:
    """A first load goes back as far as entries are kept. Later polls stop at what is known."""
    if not poll.harvest or poll.harvest.tally["skipped"]:
        return ()
    is_known = stored["unchanged"] or (stored["duplicate"] and not stored["inserted"])
    return () if is_known and not poll.job.first else poll.harvest.pages


def note_of(poll: Poll, interval: float) -> PollNote | PageNote:
    job, reply, found = poll.job, poll.reply, poll.harvest
    if isinstance(reply, FeedFault):
        return _failure(job, reply, interval)
    if job.page:
        return PageNote(job.feed, job.walk, digest_of(job.page), None, 0, 0, "")
    note = PollNote(job.feed, interval, 0, 0, "", reply.listed_public)
    if reply.body is not None:
        note = replace(note, etag=reply.etag, modified=reply.modified)
    return replace(note, digest=found.digest, newest=found.newest, ties=found.ties) if found else note


def _failure(job: Job, fault: FeedFault, interval: float) -> PollNote | PageNote:
    failures = max(job.failures + 1, DEAD_FAILURES if isinstance(fault, Gone) else 0)
    first, rest = min(interval, MINUTE) if job.page else interval, fault.seconds if isinstance(fault, Busy) else 0
    delay = max(min(first * 2.0 ** min(failures - 1, 30), max(interval, DAY)), rest)
    if rest and failures < DEAD_FAILURES:  # It has said when to come back.
        delay = rest
    if job.page:
        again = delay if failures < PAGE_TRIES else None
        return PageNote(job.feed, job.walk, digest_of(job.page), again, rest, failures, str(fault))
    return PollNote(job.feed, delay, rest, failures, str(fault), job.public)
