"""RSS and Atom documents as entries and links."""

import calendar
import html
import json
import re
from io import BytesIO
from typing import Any
from urllib.parse import unquote

import feedparser
from feedparser.encodings import convert_to_utf8

from protocol.feeds import Document, FeedFault, Item, digest_of
from protocol.names import EXTENSIONS, is_release_name, split_name
from protocol.words import words_of

TEXT_MAX_CHARS = 1000
SUMMARY_MAX_CHARS = 4000
PAGING_RELATIONS = ("prev-archive", "next")  # RFC 5005.

_ROOT = re.compile(rb"<\w")
_ROOT_END = re.compile(rb"</(?:[\w.-]{1,20}:)?(?:rss|channel|feed|rdf)\s*>|<(?:feed|channel)\b[^<>]*/>", re.I)
# Only an entity that is one character or a little plain text is harmless however often it is used.
_GROWING_ENTITY = re.compile(rb"""<!ENTITY(?!\s+\w+\s+(["'])(?:&#\w{1,8};|[^&%"']{0,64})\1\s*>)""")
# feedparser keeps only the last of an entry's newznab:attr.
_FILE_ATTRIBUTE = re.compile(rb"""<\w+:attr\s+name=["']file_?name["']\s+value=("[^"<]*"|'[^'<]*')\s*/>""", re.I)
_FILE_ELEMENT = re.compile(r"(?:\w+_)?file(?:_?name)?")
_FILE_LINE = re.compile(r"\bfile[ _]?name ?:\s*([^\n|,;]+)", re.I)
_BREAK = re.compile(r"<(?:br|/p|/div|/li|/tr)\b[^<>]*>", re.I)
_TAG = re.compile(r"</?[a-zA-Z!][^<>]*(?:>|$)")
_URL = re.compile(r"https?://\S+")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def as_utf8(data: bytes, charset: str = "") -> bytes:
    """XML, decoded by its first bytes, else by its server's charset, else by its declaration (RFC 7303, 3.2)."""
    if (unicode := json.detect_encoding(data)) != "utf-8":
        data, charset = data.decode(unicode, "replace").encode(), "utf-8"
    return bytes(convert_to_utf8({"content-type": f"application/xml; charset={charset}"}, data, {}))


def read_feed(data: bytes, charset: str = "") -> Document:
    data = as_utf8(data, charset)
    if _GROWING_ENTITY.search(data, 0, root.start() if (root := _ROOT.search(data)) else len(data)):
        raise FeedFault("it declares entities that could expand without bound")
    data = _FILE_ATTRIBUTE.sub(lambda found: b"<filename>%b</filename>" % found[1][1:-1], data)
    # No markup is kept, so none needs cleaning. Bare bytes would be taken for a file's path.
    parsed = feedparser.parse(BytesIO(data), sanitize_html=False, resolve_relative_uris=False)
    if not (parsed.get("version") or parsed.entries):
        raise FeedFault("the answer is not an RSS or Atom feed")
    if parsed.bozo and not _ROOT_END.search(data):  # Its date would hide the entries that are missing.
        raise FeedFault("the document is cut short")
    links = {link.get("rel"): _clean(link.get("href", ""), None) for link in parsed.feed.get("links", [])}
    items = [item for entry in parsed.entries if (item := _item(dict(entry.items())))]
    return Document(items, [links[relation] for relation in PAGING_RELATIONS if links.get(relation)])


def _item(entry: dict[str, Any]) -> Item | None:
    title = entry.get("title", "")[: 4 * TEXT_MAX_CHARS]
    title = _clean(_text_of(title) if "html" in entry.get("title_detail", {}).get("type", "") else title)
    summary = _clean(_text_of(entry.get("summary", "")[:SUMMARY_MAX_CHARS]), None, lines=True)
    if not (title or summary):
        return None
    file_name = _clean(_file_name(entry, title, summary))
    dates = [calendar.timegm(when) for field in ("published", "updated") if (when := entry.get(f"{field}_parsed"))]
    date = max((each for each in dates if each > 0), default=None)
    words = " ".join(words_of(f"{title} {file_name} {_URL.sub('', summary)}"))  # A URL may hold the user's key.
    identity = _clean(entry.get("id") or f"{entry.get('link', '')} {title or summary} {file_name}", None)
    digest = digest_of(f"{identity}\n{date}\n{title}\n{file_name}\n{words}")
    return Item(digest_of(identity), digest, date, title, file_name, split_name(file_name).stem, words)


def _file_name(entry: dict[str, Any], title: str, summary: str) -> str:
    for field, value in entry.items():
        if (
            "file" in field
            and _FILE_ELEMENT.fullmatch(field)
            and isinstance(value, str)
            and value
            and ":/" not in value
        ):
            return value
    if (line := _FILE_LINE.search(summary)) and ":/" not in line[1]:
        first = line[1].split()[:1]
        return first[0] if first and _has_extension(first[0]) else line[1]
    if " " not in title or is_release_name(title):  # A podcast's title is no release's name.
        for link in entry.get("links", []):
            name = unquote(re.split("[?&#]", link.get("href", ""))[0].rpartition("/")[2])
            # An NZB is named by whoever serves it, and that name may be a key.
            if link.get("rel") == "enclosure" and _has_extension(name) and not name.lower().endswith(".nzb"):
                return name
    return ""


def _has_extension(name: str) -> bool:
    return "." in name and name.rpartition(".")[2].lower() in EXTENSIONS


def _text_of(markup: str) -> str:
    return html.unescape(_TAG.sub("", _BREAK.sub("\n", markup)))


def _clean(text: str, limit: int | None = TEXT_MAX_CHARS, *, lines: bool = False) -> str:
    text = _UNSTORABLE.sub("", text).strip()[:limit]
    return text if lines or "\n" not in text else " ".join(text.split())
