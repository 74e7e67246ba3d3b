"""Feeds and their entries: as readers see them, as pollers claim and record them, and as they name releases."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import msgspec

from protocol.feeds import DEAD_FAILURES, Job, Subscription
from protocol.words import words_of
from storage.database import Database, Session

OUTCOMES = ("inserted", "updated", "duplicate", "unchanged", "skipped")
ENTRIES_AT_ONCE = 1000
SHOWN_TROUBLES = 20
MOST_NAMESAKES = 200


@dataclass(frozen=True, slots=True)
class Trouble:
    feed: str  # A label, never the URL.
    cause: str
    failures: int
    dead: bool
    retry_at: int


@dataclass(frozen=True, slots=True)
class Health:
    feeds: int
    failing: int
    dead: int
    pages: int  # Older ones, waiting to be read.
    entries: int
    outcomes: dict[str, int]  # Of all the entries that were ever read.
    troubles: list[Trouble]  # The worst few.


@dataclass(frozen=True, slots=True)
class Announcement:
    title: str
    file_name: str
    time: int
    feed: str


class EntryRow(msgspec.Struct, frozen=True, gc=False):
    feed: int
    key: int
    digest: int
    time: int
    archived: bool  # From an older page, which may hold an older version.
    md5: str
    sha1: str
    stem: str
    title: str
    file_name: str
    words: str


class PollNote(msgspec.Struct, frozen=True, omit_defaults=True):
    feed: int
    delay: float  # Until the next poll.
    rest: float  # Until any request.
    failures: int
    cause: str
    public: bool
    etag: str | None = None
    modified: str | None = None
    digest: int | None = None
    newest: int | None = None
    ties: list[int] | None = None


class PageNote(msgspec.Struct, frozen=True):
    feed: int
    walk: int
    key: int
    delay: float | None  # Until the next try, if there is to be one.
    rest: float
    failures: int
    cause: str


class PageRow(msgspec.Struct, frozen=True):
    feed: int
    walk: int
    key: int
    url: str | None  # None for one that is read already.
    public: bool
    first: bool
    newest: int
    digest: int
    repeats: int


class Posted(msgspec.Struct, frozen=True):
    id: int
    title: str
    poster: str
    name: str | None
    named_by: str | None
    words: list[str]
    hints: list[str]  # Titles whose hash may be its title, or one of its words.


class Announced(msgspec.Struct, frozen=True):
    title: str
    file_name: str


class Renaming(msgspec.Struct, frozen=True):
    id: int
    name: str | None
    words: tuple[str, ...]
    old_words: tuple[str, ...]


class Feeds:
    def __init__(self, database: Database) -> None:
        self._database = database

    def health(self, troubles: int = SHOWN_TROUBLES) -> Health:
        [counts] = self._database.rows("feeds/counts")
        outcomes = dict.fromkeys(OUTCOMES, 0) | counts.outcomes
        troubled = self._database.rows("feeds/troubled", dead=DEAD_FAILURES, limit=troubles)
        states, worst = self.states(), [Trouble(*row) for row in troubled]
        feeds = sum(states.values())
        return Health(feeds, states["failing"], states["dead"], counts.pages, counts.entries, outcomes, worst)

    def states(self) -> dict[str, int]:
        """The listed feeds: healthy, failing and dead."""
        return dict(self._database.rows("feeds/states", dead=DEAD_FAILURES)[0]._asdict())

    def search(self, words: str | Sequence[str], limit: int = 100, offset: int = 0) -> list[Announcement]:
        text = words if isinstance(words, str) else " ".join(words)
        query = " & ".join(f"'{word}'" for word in words_of(text)) or ("'-'" if text.strip(" *") else None)
        rows = self._database.rows("feeds/search", query=query, limit=limit, offset=offset)
        return [Announcement(*row) for row in rows]

    def register(self, feeds: Sequence[Subscription], interval_seconds: float) -> None:
        with self._locked() as session:
            session.run("feeds/register", feeds=_json(feeds), interval=interval_seconds)

    def claim(self, process: int, limit: int, per_host: int, crowded: list[str], paging: bool) -> list[Job]:
        with self._locked() as session:
            terms = {"limit": limit, "per_host": per_host, "crowded": crowded, "paging": paging}
            return [Job(**row._asdict()) for row in session.rows("feeds/claim", process=process, **terms)]

    def give_back(self, process: int) -> None:
        with self._locked() as session:
            session.run("feeds/give_back", process=process)

    def hasten(self, seconds: float) -> int:
        with self._locked() as session:
            return session.run("feeds/hasten", seconds=seconds)

    def has_work(self, seconds: float, patience_seconds: float, paging: bool) -> bool:
        rows = self._database.rows("feeds/has_work", seconds=seconds, patience=patience_seconds, paging=paging)
        return bool(rows[0][0])

    def has_leads(self) -> bool:
        return bool(self._database.rows("feeds/any_leads")[0][0])

    def expire(self, before: float, limit: int) -> int:
        return self._database.run("feeds/expire", before=int(before), limit=limit)

    @contextmanager
    def recording(self) -> Iterator["Ledger"]:
        with self._locked() as session:
            yield Ledger(session)

    @contextmanager
    def _locked(self) -> Iterator[Session]:
        with self._database.transaction() as session:
            session.run("feeds/lock")
            yield session


class Ledger:
    """One transaction, so that entries, counts and the place to resume at are stored together."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def held(self, process: int) -> set[int]:
        return {row.id for row in self._session.rows("feeds/held", process=process)}

    def put_entries(self, entries: Sequence[EntryRow]) -> Mapping[int, Counter[str]]:
        """Returns the outcomes by feed."""
        outcomes: dict[int, Counter[str]] = defaultdict(Counter)
        for at in range(0, len(entries), ENTRIES_AT_ONCE):
            some = _json(entries[at : at + ENTRIES_AT_ONCE])
            for feed, outcome, count in self._session.rows("feeds/put_entries", entries=some):
                outcomes[feed][outcome] += count
        return outcomes

    def note(self, notes: Collection[PollNote | PageNote], pages: Sequence[PageRow], most_pages: int) -> None:
        polls = [note for note in notes if isinstance(note, PollNote)]
        tries = [note for note in notes if isinstance(note, PageNote)]
        for query, some in (("feeds/note_polls", polls), ("feeds/note_pages", tries)):
            if some:
                self._session.run(query, notes=_json(some), ids=[note.feed for note in some])
        if pages:
            self._session.run("feeds/add_pages", pages=_json(pages))
        if walking := {note.feed for note in tries} | {page.feed for page in pages}:
            self._session.run("feeds/end_walks", ids=list(walking), limit=most_pages)

    def count(self, tally: Counter[str]) -> None:
        if tally:
            self._session.run("feeds/add_tally", outcomes=list(tally), entries=list(tally.values()))


def index_hashes(session: Session) -> None:
    session.run("feeds/index_hashes")


def take_leads(session: Session) -> list[tuple[list[Posted], list[Announced]]]:
    """Releases and entries that share a mark."""
    rows = session.rows("feeds/take_leads", limit=MOST_NAMESAKES)
    return msgspec.convert(rows, list[tuple[list[Posted], list[Announced]]])


def rename(session: Session, renamings: Sequence[Renaming]) -> None:
    session.run("feeds/rename", renamings=_json(renamings))


def _json(rows: object) -> str:
    return msgspec.json.encode(rows).decode()
