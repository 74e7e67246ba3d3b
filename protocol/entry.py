"""A release as the catalog shows it."""

from enum import StrEnum

import msgspec

from protocol.categories import MISC


class State(StrEnum):
    LISTED = "listed"
    PROVISIONAL = "provisional"  # More articles may be on their way.
    INCOMPLETE = "incomplete"  # Beyond repair.
    PENDING = "pending"  # It has no readable name.
    GARBAGE = "garbage"


KEPT_STATES = tuple(state for state in State if state is not State.GARBAGE)
ANNOUNCERS = ("spot", "feed", "import")  # Their names are given on exact evidence, and so replace any other.


class Findings(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a release's bodies have shown, besides its name."""

    passworded: bool = False
    password: str = ""
    inner_name: str = ""  # Of the largest file inside.
    more_names: list[str] = []  # Of the next largest.
    nfo: str = ""
    imdb: str = ""
    body_missing: bool = False
    body_damaged: bool = False
    description: str = ""  # Of its spot.
    category: int = 0  # Of its spot: a Newznab id.


class Entry(msgspec.Struct, frozen=True):
    id: int
    state: State
    title: str  # By the headers.
    readable: bool
    poster: str
    groups: list[str]
    tool: str
    password: str
    rule: str
    first: int
    last: int
    size: int
    files: int
    file_total: int
    segments: int
    segment_total: int
    complete: bool
    settled: bool
    name: str | None
    named_by: str | None
    fragment: bool
    merged: bool
    findings: Findings | None

    # The cataloguer adds these, a moment after the rest.
    category: int = MISC
    quality: str = ""  # Such as 1080p WEB-DL, or FLAC.
    season: int | None = None  # Of a daily show, the year.
    episode: int | None = None  # The first, if it holds several.
    year: int | None = None
    announced: int | None = None  # Its time in RSS feeds, while it is offered.

    @property
    def label(self) -> str:
        return best_name(self.title, self.readable, self.name, self.named_by)

    @property
    def known_password(self) -> str:
        return self.password or (self.findings.password if self.findings else "")


def best_name(title: str, readable: bool, name: str | None, named_by: str | None) -> str:
    return title if readable and named_by not in ANNOUNCERS else name or title


def format_id(release: int) -> str:
    return f"{release:016x}"


def parse_id(text: str) -> int | None:
    try:
        release = int(text, 16)
    except ValueError:
        return None
    return release if 0 <= release < 2**63 else None
