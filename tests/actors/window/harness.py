"""Articles through the real window and shelving, with no server and no database."""

import math
import tempfile
import time
from collections import Counter, defaultdict
from typing import NamedTuple

from msgspec.structs import replace

from actors.planner.landmarks import _landmarks
from actors.window.seams import run_up_start
from actors.window.shelving import shelve
from actors.window.window import Window, WindowSettings
from ops.simulator.posts import FIRST_NUMBER, GROUP, overview_row
from protocol.nntp import Chunk
from protocol.overview import Priorities
from protocol.release import DAY, Release, files_of
from protocol.segments import articles_of, unpack
from storage.scratch import ScratchShelf

OTHER_GROUP = "alt.binaries.other"
GROUPS = [GROUP, OTHER_GROUP]
START = (int(time.time()) // DAY - 30) * DAY


class Listing(NamedTuple):
    release: Release
    files: list  # The subject and message-ids of each, as an NZB gives them.
    stored: list  # Every message-id, with those of parts that came twice.

    @property
    def ids(self):
        return {each for _, ids in self.files for each in ids}


def flat(*uploads):
    return [article for upload in uploads for article in getattr(upload, "articles", upload)]


def changed(articles, **fields):
    return [replace(article, **fields) for article in flat(articles)]


def ids_of(*uploads):
    return {article.message_id for article in flat(*uploads)}


class Indexer:
    """A spool of articles in the order of their posting, and the shelf that they are read into."""

    def __init__(self, *uploads, rules=(), groups=GROUPS):
        self.rows = defaultdict(list)
        for article in sorted(flat(*uploads), key=lambda article: article.posted):
            xref = " ".join(f"{group}:1" for group in article.groups)
            for group in article.groups:
                self.rows[group].append(overview_row(article, FIRST_NUMBER + len(self.rows[group]), xref))
        self.settings, self.groups = WindowSettings(rules), groups
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self.shelf = ScratchShelf(self._file)
        self.tally, self.given_out, self.heirs = Counter(), set(), {}

    def chunk(self, group, first, last):
        text = b"".join(self.rows[group][first - FIRST_NUMBER : last + 1 - FIRST_NUMBER])
        return Chunk(first, last, False, bytearray(text + b".\r\n"))

    def read(self, group, start=0, end=None, chunk=lambda: 1 << 20, flushes=lambda: False):
        """A new window runs up to row `start`, and reads on to row `end`."""

        def chunks(first, stop):
            while first < stop:
                last = min(first + chunk(), stop) - 1
                yield self.chunk(group, first, last)
                first = last + 1

        def look(first, last):
            return _landmarks(group, self.chunk(group, first, last))

        start, end = FIRST_NUMBER + start, FIRST_NUMBER + (len(self.rows[group]) if end is None else end)
        window = Window(group, Priorities(self.groups), self.settings)
        for each in chunks(run_up_start(look, FIRST_NUMBER, start), start):
            window.run_up(each)
        for each in chunks(start, end):
            window.read(each)
            if flushes():
                self.commit(window.flush())
        self.commit(window.flush())

    def read_all(self, **how):
        for group in self.groups:
            self.read(group, **how)
        return self

    def commit(self, batch):
        changes = shelve(batch, self.shelf)
        self.tally.update(changes.tally)
        self.given_out.update(release.id for release in changes.releases)
        for release in changes.releases:  # A release that is split off again may get its old id back.
            self.heirs.pop(release.id, None)
        self.heirs |= changes.absorbed
        return changes

    def resolve(self, release_id):
        for _ in self.heirs:
            release_id = self.heirs.get(release_id, release_id)
        return release_id

    def catalog(self):
        """Empties the shelf."""
        with self._file:
            listings = [self._listing(release) for release in self.shelf.close(math.inf)]
        return sorted(listings, key=lambda each: (each.release.first, each.stored))

    def _listing(self, release):
        sightings = self.shelf.sightings(release.id)
        files = [(it.head.subject, [each.decode() for each in articles_of(it)[1]]) for it in files_of(sightings)]
        return Listing(release, files, sorted(each.decode() for it in sightings for each in unpack(it)[1]))


def index(*uploads, **settings):
    return Indexer(*uploads, **settings).read_all().catalog()


def grouping(catalog):
    return sorted(sorted(listing.ids) for listing in catalog)


def apart(*uploads):
    """The grouping in which each is one release."""
    return sorted(sorted(ids_of(upload)) for upload in uploads)


def titles(catalog):
    return sorted(listing.release.title for listing in catalog)


def quoted(*names, title=""):
    return [f'{title} "{name}" yEnc #'.lstrip() for name in names]


def counted(names, title="", total=None, first=1):
    return [f'{title} [{n}/{total or len(names)}] - "{name}" yEnc #'.lstrip() for n, name in enumerate(names, first)]


def rar_names(stem, volumes=3):
    return [*(f"{stem}.part{n}.rar" for n in range(1, volumes + 1)), f"{stem}.par2", f"{stem}.vol0+3.par2"]


def later(articles, seconds):
    return [replace(article, posted=article.posted + seconds) for article in articles]
