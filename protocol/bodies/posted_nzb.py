"""Reads an NZB that someone else wrote."""

import codecs
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from xml.parsers import expat

from protocol.bodies.values import PostedFile, PostedNzb, PostedSegment, clean_name, clean_text

NZB_MAX_BYTES = 64 << 20
ELEMENTS_MAX = 500_000  # About 350 GB of articles.
_DEPTH_MAX = 16
_CHUNK_CHARS = 64 << 10
_CHUNKS_PER_ELEMENT_MAX = 8

_START = re.compile(rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*<(?:[?!].*<)?(?:\w+:)?nzb[\s>]", re.DOTALL)
_DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^>]{0,100}?encoding\s*=\s*["']([\w.:-]{1,40})["']""")
# Posting tools copy control characters from file names into subjects, though XML forbids them even as references.
_CONTROL_REFERENCE = re.compile(r"&#(?:0*(?:[12]?\d|3[01])|x0*1?[0-9A-Fa-f]);")
_MESSAGE_ID = re.compile(r"<?([!-;=?-~]{1,248})>?")
_INT32_MAX = 2**31 - 1


def is_nzb(data: bytes) -> bool:
    return _START.match(data[:2048].replace(b"\0", b"")) is not None  # Without its NULs, UTF-16 reads as ASCII.


def read_nzb(data: bytes) -> PostedNzb:
    """A document that was cut gives the files that are whole. Raises ValueError, naming the cause."""
    if len(data) > NZB_MAX_BYTES:
        raise ValueError(f"the NZB exceeds {NZB_MAX_BYTES} bytes")
    document = _Document()
    try:
        document.parse(_text_of(data).lstrip())
    except expat.ExpatError as error:
        if not document.is_complete:  # What follows the root is no concern of ours.
            raise ValueError(f"malformed XML: {error}") from error
    if not document.elements:
        raise ValueError("no <nzb> element")
    if document.is_complete and not document.files:
        raise ValueError("the NZB lists no articles")
    meta = document.meta
    title = meta.get("name") or meta.get("title", "")
    return PostedNzb(title, meta.get("password", ""), tuple(document.files), document.is_complete)


def split_password(name: str) -> tuple[str, str]:
    """`Title {{password}}`, as downloaders read it."""
    title, _, rest = name.partition("{{")
    password, closed, after = rest.rpartition("}}")
    return (f"{title.rstrip()}{after}".strip(), password) if closed else (name.strip(), "")


def _text_of(data: bytes) -> str:
    encoding = _encoding(data)
    if codecs.lookup(encoding).name == "iso8859-1":  # Tools copy that from the format's example, and write UTF-8.
        with suppress(UnicodeDecodeError):
            return codecs.getincrementaldecoder("utf-8")().decode(data)  # It may be cut within a character.
    return data.decode(encoding, "replace")


def _encoding(data: bytes) -> str:
    """As XML 1.0 appendix F has it. expat would do this itself, but for no multi-byte encoding besides Unicode's."""
    if not (declared := _DECLARED_ENCODING.match(data)):
        return json.detect_encoding(data)
    name = declared[1].decode()
    try:
        # The declaration was just read as ASCII, so it cannot be right about an encoding that spells it otherwise.
        return name if "<?xml".encode(name) == b"<?xml" else "utf-8"
    except LookupError as error:
        raise ValueError(f"unknown encoding {name}") from error


def _clean_chunks(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = start + _CHUNK_CHARS
        end = max(end, text.find(";", end, end + len("&#x001f;")) + 1)  # Never inside a reference.
        yield _CONTROL_REFERENCE.sub("", clean_text(text[start:end]))
        start = end


class _Document:
    """Collects the files as their elements close, without building a tree."""

    def __init__(self) -> None:
        self.meta: dict[str, str] = {}
        self.files: list[PostedFile] = []
        self.elements = 0
        self.is_complete = False
        self._open: list[dict[str, str]] = []  # The attributes of each open element.
        self._text: list[str] = []
        self._groups: dict[str, None] = {}
        self._segments: dict[int, PostedSegment] = {}

    def parse(self, text: str) -> None:
        parser = expat.ParserCreate(intern=None)  # Or it keeps every name that it meets.
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._text.append
        parser.EntityDeclHandler = parser.AttlistDeclHandler = _refuse_declaration
        barren_chunks = 0
        for chunk in _clean_chunks(text):
            elements = self.elements
            parser.Parse(chunk, False)
            barren_chunks = barren_chunks + 1 if self.elements == elements else 0
            if barren_chunks > _CHUNKS_PER_ELEMENT_MAX:
                raise ValueError("an element is too long")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if not self.elements and tag.rpartition(":")[2] != "nzb":
            raise ValueError(f"the root element is <{tag[:40]}>, not <nzb>")
        self.elements += 1
        if self.elements > ELEMENTS_MAX or len(self._open) == _DEPTH_MAX:
            raise ValueError(f"more than {ELEMENTS_MAX} elements, or nested deeper than {_DEPTH_MAX}")
        self._open.append(attributes)
        self._text.clear()

    def _end(self, tag: str) -> None:
        attributes, text = self._open.pop(), "".join(self._text).strip()
        self._text.clear()
        self.is_complete = not self._open
        match tag.rpartition(":")[2]:
            case "segment":
                self._add_segment(attributes, text)
            case "group" if group := clean_name(text):
                self._groups[group] = None
            case "meta" if text:
                self.meta.setdefault(attributes.get("type", "").lower(), clean_name(text))
            case "file":
                self._add_file(attributes)

    def _add_segment(self, attributes: dict[str, str], text: str) -> None:
        number, size = _number(attributes, "number"), _number(attributes, "bytes")
        message_id = _MESSAGE_ID.fullmatch(text)
        if message_id and number > 0 and max(number, size) <= _INT32_MAX:
            self._segments.setdefault(number, PostedSegment(number, size, message_id[1]))

    def _add_file(self, attributes: dict[str, str]) -> None:
        if segments := tuple(self._segments[number] for number in sorted(self._segments)):
            subject, poster = clean_name(attributes.get("subject", "")), clean_name(attributes.get("poster", ""))
            self.files.append(PostedFile(subject, poster, _number(attributes, "date"), tuple(self._groups), segments))
        self._groups.clear()
        self._segments.clear()


def _number(attributes: dict[str, str], name: str) -> int:
    value = attributes.get(name, "").strip()
    return int(value) if value.isdigit() and value.isascii() and len(value) <= 10 else 0


def _refuse_declaration(*_: object) -> None:
    raise ValueError("the DOCTYPE declares entities or attributes, which can expand without limit")
