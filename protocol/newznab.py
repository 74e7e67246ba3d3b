"""Newznab's documents: caps, a feed of results, an error."""

from collections.abc import Callable, Sequence
from email.utils import formatdate
from xml.etree.ElementTree import Element, SubElement, tostring

from protocol.entry import Entry, format_id

PAGE_ITEMS = 100
OTHER, MISC = "8000", "8010"  # Releases are not categorised, so all are Other/Misc.

_NAMESPACE = "http://www.newznab.com/DTD/2010/feeds/attributes/"


class ApiError(Exception):
    def __init__(self, code: int, description: str, status: int = 400) -> None:
        super().__init__(description)
        self.code, self.status = code, status


def covers(categories: str) -> bool:
    return not categories or not {OTHER, MISC}.isdisjoint(categories.split(","))


def caps() -> bytes:
    root = Element("caps")
    SubElement(root, "server", title="newsreel")
    SubElement(root, "limits", default=str(PAGE_ITEMS), max=str(PAGE_ITEMS))
    searching = SubElement(root, "searching")
    for kind in ("search", "tv-search", "movie-search", "audio-search", "book-search"):
        SubElement(searching, kind, available="yes" if kind == "search" else "no", supportedParams="q")
    other = SubElement(SubElement(root, "categories"), "category", id=OTHER, name="Other")
    SubElement(other, "subcat", id=MISC, name="Other/Misc")
    return _document(root)


def feed(entries: Sequence[Entry], offset: int, total: int, site: str, nzb_url: Callable[[int], str]) -> bytes:
    root = Element("rss", {"version": "2.0", "xmlns:newznab": _NAMESPACE})  # NZBGet needs this very prefix.
    channel = SubElement(root, "channel")
    for tag, text in (("title", "newsreel"), ("link", site), ("description", "newsreel search results")):
        SubElement(channel, tag).text = text
    SubElement(channel, "newznab:response", offset=str(offset), total=str(total))
    for entry in entries:
        _add_item(SubElement(channel, "item"), entry, nzb_url(entry.id))
    return _document(root)


def connections(paused: bool) -> bytes:
    return _document(Element("connections", paused="yes" if paused else "no"))


def error(cause: ApiError) -> bytes:
    return _document(Element("error", code=str(cause.code), description=str(cause)))


def _add_item(item: Element, entry: Entry, url: str) -> None:
    posted = formatdate(entry.first).replace("-0000", "+0000")
    for tag, text in (("title", entry.label), ("link", url), ("pubDate", posted)):
        SubElement(item, tag).text = text
    SubElement(item, "guid", isPermaLink="false").text = format_id(entry.id)
    SubElement(item, "enclosure", url=url, length=str(entry.size), type="application/x-nzb")
    passworded = bool(entry.known_password or (entry.findings and entry.findings.passworded))
    attributes = (
        *(("category", OTHER), ("category", MISC), ("guid", format_id(entry.id)), ("size", entry.size)),
        *(("files", entry.files), ("poster", entry.poster), ("group", ", ".join(entry.groups))),
        *(("usenetdate", posted), ("password", int(passworded))),
    )
    for name, value in attributes:
        SubElement(item, "newznab:attr", name=name, value=str(value))


def _document(root: Element) -> bytes:
    return b'<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root, "unicode").encode()
