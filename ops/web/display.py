"""Values as the pages show them."""

import re
import time
from datetime import UTC, datetime

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup, escape

from ops import terminal
from ops.status import states_by_kind
from ops.web.metrics import VERSION
from protocol import categories
from protocol.categories import ADULT, AUDIO, BOOKS, CONSOLE, MOVIES, OTHER, PC, TV
from protocol.entry import State, format_id
from protocol.release import DAY, HOUR, MINUTE

_STEERING = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_UNITS = ((365 * DAY, "y"), (DAY, "d"), (HOUR, "h"), (MINUTE, "min"))

_TABS = (TV, MOVIES, AUDIO, BOOKS, PC, CONSOLE, ADULT, OTHER)  # A phone shows only the first few at once.
_STATES = {
    State.PROVISIONAL: "More of this upload may be on its way. It is listed once it settles.",
    State.INCOMPLETE: "Too much is missing for its par2 files to repair, so it is not offered to clients.",
    State.PENDING: "It has no readable name yet. It expires unless something names it.",
    State.GARBAGE: "A rule dropped it. It is kept only as a sample.",
}
_SOURCES = {
    "nzb": "an NZB that lists its articles",
    "par2": "the file names in its par2 set",
    "archive": "a file inside its archive",
    "yenc": "the file name in an article's body",
    "matroska": "the title inside its video",
    "spot": "a spot that announced it",
    "import": "an NZB that was imported",
    "feed": "a feed that announced it",
}
_OUTCOMES = {
    "kept": "stored in a release",
    "repeated": "crossposts, and ranges read again",
    "text": "chat, not files",
    "malformed": "broken headers",
    "impossible": "counters or sizes that cannot be",
    "per-article": "no header ties them to a file",
    "flood": "floods of random posts",
}


def add_filters(jinja: Environment) -> None:
    jinja.undefined, jinja.finalize = StrictUndefined, _harmless
    jinja.trim_blocks = jinja.lstrip_blocks = True
    jinja.filters.update(size=terminal.size, counted=terminal.counted, id=format_id, number="{:,}".format)
    jinja.filters.update(duration=duration, age=age, utc=utc, percent=percent, with_code=with_code)
    jinja.globals.update(VERSION=VERSION, STATES=_STATES, SOURCES=_SOURCES, OUTCOMES=_OUTCOMES)
    jinja.globals.update(TABS=_TABS, categories=categories, states_by_kind=states_by_kind)


def _harmless(value: object) -> object:
    """Escaping leaves the characters that reorder text, with which a title can pose as another."""
    return _STEERING.sub("\ufffd", value) if isinstance(value, str) and not isinstance(value, Markup) else value


def with_code(text: str) -> Markup:
    """Messages are written for the terminal too, with commands in backticks."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(_harmless(text)))))


def duration(seconds: float) -> str:
    length, unit = next(((length, unit) for length, unit in _UNITS if seconds >= length), (1, "s"))
    return f"{max(seconds, 0) // length:.0f}\u00a0{unit}"


def age(moment: float) -> str:
    return duration(time.time() - moment)


def utc(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment, UTC):%Y-%m-%d %H:%M} UTC"


def percent(part: float, whole: float) -> str:
    """Rounded down, so that only what is whole shows as 100."""
    return "100%" if part >= whole else f"{max(part, 0) * 1000 // whole / 10:g}%"
