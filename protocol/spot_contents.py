"""What a spot's own articles hold: the XML in its head, and its NZB."""

import re
import zlib
from collections.abc import Sequence
from typing import NamedTuple

from protocol.bodies.posted_nzb import NZB_MAX_BYTES, read_nzb
from protocol.bodies.values import PostedNzb, clean_text
from protocol.spot import unescape
from protocol.text import decode_header

XML_MAX_BYTES = 50 << 10
MOST_NZB_ARTICLES = 32
ESCAPES = ((b"=A", b"\0"), (b"=B", b"\r"), (b"=C", b"\n"), (b"=D", b"="))  # In the order of decoding.

_SEGMENT = re.compile(r"<Segment>\s*(?:&lt;)?([!-;=?-~]{1,248}?)(?:&gt;)?\s*</Segment>", re.I)
_MARKUP = re.compile(r"\[/?(?:b|i|u|color|url|img|quote)(?:=[^][]{0,500})?]", re.I)


class Oversized(ValueError):
    pass


class Details(NamedTuple):
    description: str
    nzb_articles: list[str]


def read_head(head: bytes) -> Details:
    """The XML is so often malformed that it is searched, not parsed. Raises ValueError."""
    xml = b"".join(re.findall(rb"(?im)^X-XML: ?([^\r\n]*)", re.sub(rb"\r\n(?=[ \t])", b"", head)))
    if len(xml) > XML_MAX_BYTES:
        raise Oversized(f"the XML exceeds {XML_MAX_BYTES} bytes")
    before, description, after = _element(decode_header(xml), "Description")
    articles = list(dict.fromkeys(map(unescape, _SEGMENT.findall(_element(before + after, "NZB")[1]))))
    if not articles or not all(re.fullmatch("[!-;=?-~]+", each) for each in articles):
        raise ValueError("the spot names no NZB")
    if len(articles) > MOST_NZB_ARTICLES:
        raise Oversized(f"the NZB has more than {MOST_NZB_ARTICLES} articles")
    text = unescape(description.strip().removeprefix("<![CDATA[").removesuffix("]]>"))
    return Details(clean_text(_MARKUP.sub("", re.sub(r"(?i)\[br]", "\n", text))).strip(), articles)


def read_bodies(bodies: Sequence[bytes]) -> PostedNzb:
    """From dot-stuffed lines. Raises ValueError."""
    packed = b"".join(line.removeprefix(b".") for body in bodies for line in body.split(b"\r\n"))
    for escape, byte in ESCAPES:
        packed = packed.replace(escape, byte)
    try:
        document = zlib.decompressobj(-zlib.MAX_WBITS).decompress(packed, NZB_MAX_BYTES + 1)
    except zlib.error as error:
        raise ValueError(f"the NZB does not inflate: {error}") from error
    if len(document) > NZB_MAX_BYTES:
        raise Oversized(f"the NZB exceeds {NZB_MAX_BYTES} bytes")
    if not (nzb := read_nzb(document)).complete:
        raise ValueError("the NZB is cut short")
    return nzb


def _element(xml: str, tag: str) -> tuple[str, str, str]:
    """What is before it, inside and after."""
    before, _, rest = xml.partition(f"<{tag}>")
    inside, closed, after = rest.rpartition(f"</{tag}>")
    return (before, inside, after) if closed else (xml, "", "")
