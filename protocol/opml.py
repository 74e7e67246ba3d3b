"""Lists of feeds."""

import re
from collections.abc import Iterable

import listparser

from protocol.addresses import locate
from protocol.feeds import FeedFault, Subscription, digest_of
from protocol.syndication import as_utf8

# Exports leave HTML unescaped in descriptions. listparser would lose that outline, or stop at it.
_OTHER_TAG = re.compile(rb"""</?(?!opml\b|outline\b)\w+(?:\s+[\w-]+=(?:"[^"<>]*"|'[^'<>]*'))*\s*/?>""", re.I)
_FEED_SCHEME = re.compile(r"^feed:(?://|(?=https?:))", re.I)
_PLAIN_TITLE = re.compile(r"[^/?=@\0-\x1f]{1,80}")  # Readers fill in the URL for a title that they lack.


def read_opml(data: bytes) -> list[tuple[str, str]]:
    """Each feed's URL and title. Raises `FeedFault` if it is no such list."""
    markup = _OTHER_TAG.sub(b"", as_utf8(data)).replace("\N{NO-BREAK SPACE}".encode(), b" ")  # Pasted from a page.
    try:
        parsed = listparser.parse(markup)
    except (IndexError, ValueError, AssertionError) as error:
        raise FeedFault("its outlines are not well formed") from error
    if not (parsed["version"] or parsed["feeds"]):
        raise FeedFault("it is not an OPML file")
    return [(feed["url"], feed["title"]) for feed in parsed["feeds"]]


def subscriptions(listed: Iterable[tuple[str, str]]) -> list[Subscription]:
    """Each feed once. Any part of a URL but its host may be a secret, so a label has the feed's number instead."""
    found: dict[str, Subscription] = {}
    for number, (text, title) in enumerate(listed, 1):
        url = _FEED_SCHEME.sub(lambda scheme: "http://" if "/" in scheme[0] else "", text.strip()).replace("\0", "")
        try:
            host = locate(url).authority
        except FeedFault:  # Its polls will say why.
            host = ""
        label = f"#{number} {host}".strip() + (f" ({title})" if _PLAIN_TITLE.fullmatch(title) else "")
        found.setdefault(url, Subscription(digest_of(url), url, label, host))
    return list(found.values())
