"""Newznab's documents: caps, a feed of results, an error."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from email.utils import formatdate
from html import escape

from protocol import categories
from protocol.entry import Entry, format_id
from protocol.text import ILLEGAL

PAGE_ITEMS = 100

# No ids: a client that is offered them trusts them, and few releases have one.
_SEARCHES = {
    "search": "q",
    "tv-search": "q,season,ep",
    "movie-search": "q,year",
    "audio-search": "q,artist,album,year",
    "book-search": "q,author,title",
}
_RSS = (  # NZBGet needs this very prefix.
    '<rss version="2.0" xmlns:atom="http://www.w3.org/2005/Atom"'
    ' xmlns:newznab="http://www.newznab.com/DTD/2010/feeds/attributes/">'
)


class ApiError(Exception):
    def __init__(self, code: int, description: str, status: int = 400) -> None:
        super().__init__(description)
        self.code, self.status = code, status


@dataclass(frozen=True, slots=True)
class Links:
    site: str
    nzb: Callable[[str], str]
    page: str  # A release's id completes it.
    paging: Mapping[str, str] = field(default_factory=dict)  # By RFC 5005's relation.


def caps(adult: bool) -> bytes:
    lines = ["<caps>", '<server title="newsreel"/>', f'<limits default="{PAGE_ITEMS}" max="{PAGE_ITEMS}"/>']
    lines += ['<registration available="no" open="no"/>', "<searching>"]
    lines += [f'<{kind} available="yes" supportedParams="{names}"/>' for kind, names in _SEARCHES.items()]
    lines += ["</searching>", "<categories>"]
    for parent, (name, children) in categories.offered(adult).items():
        subcats = "".join(f'<subcat id="{child}" name="{own}"/>' for child, own in children.items())
        lines.append(f'<category id="{parent}" name="{name}">{subcats}</category>')
    return _document([*lines, "</categories>", "</caps>"])


def feed(
    entries: Sequence[Entry], offset: int, total: int, links: Links, *, as_news: bool = False, description: str = ""
) -> bytes:
    """News is dated by its announcement, and other results by their posting."""
    lines = [_RSS, "<channel>", f"<title>newsreel</title><link>{_text(links.site)}</link>"]
    lines.append("<description>newsreel search results</description>")
    for relation, url in links.paging.items():
        lines.append(f'<atom:link rel="{relation}" href="{_text(url)}" type="application/rss+xml"/>')
    lines.append(f'<newznab:response offset="{offset}" total="{total}"/>')
    lines += [_item(entry, links, (as_news and entry.announced) or entry.first, description) for entry in entries]
    return _document([*lines, "</channel>", "</rss>"])


def connections(paused: bool) -> bytes:
    return _document([f'<connections paused="{"yes" if paused else "no"}"/>'])


def error(cause: ApiError) -> bytes:
    return _document([f'<error code="{cause.code}" description="{_text(str(cause))}"/>'])


def category_path(category: int) -> str:
    """As downloaders match it."""
    return categories.NAMES[category].replace("/", " > ")


def _item(entry: Entry, links: Links, time: int, description: str) -> str:
    guid, date = format_id(entry.id), formatdate(time).replace("-0000", "+0000")
    url, title = _text(links.nzb(guid)), _text(entry.label)
    # Readers take a description for HTML, but Hydra takes an nfo's as it is.
    summary = _text(description or escape(entry.label, quote=False))
    attributes = "".join(
        f'<newznab:attr name="{name}" value="{_text(value) if isinstance(value, str) else value}"/>'
        for name, value in _attributes(entry, guid, date)
    )
    return (
        f'<item><title>{title}</title><guid isPermaLink="false">{guid}</guid><link>{url}</link>'
        f"<comments>{_text(links.page + guid)}</comments><pubDate>{date}</pubDate>"
        f"<category>{_text(category_path(entry.category))}</category><description>{summary}</description>"
        f'<enclosure url="{url}" length="{entry.size}" type="application/x-nzb"/>{attributes}</item>'
    )


def _attributes(entry: Entry, guid: str, date: str) -> Iterator[tuple[str, str | int]]:
    found = entry.findings
    for category in dict.fromkeys((categories.parent_of(entry.category), entry.category)):
        yield "category", category
    yield from (("guid", guid), ("size", entry.size), ("files", entry.files), ("usenetdate", date))
    yield from (("poster", entry.poster), ("group", ", ".join(entry.groups)))
    yield "password", int(bool(entry.known_password or (found and found.passworded)))
    yield "nfo", int(bool(found and found.nfo))
    for name, number in (("season", entry.season), ("episode", entry.episode), ("year", entry.year)):
        if number is not None:
            yield name, number
    if found and found.imdb:
        yield "imdb", found.imdb.removeprefix("tt")


def _text(value: str) -> str:
    if not value.isprintable():
        value = ILLEGAL.sub(lambda found: found[0] if found[0] in "\t\n" else "", value)
    return escape(value, quote=False).replace('"', "&quot;")


def _document(lines: list[str]) -> bytes:
    return "\n".join(['<?xml version="1.0" encoding="UTF-8"?>', *lines, ""]).encode()
