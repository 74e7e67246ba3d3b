"""Reads a subject: the file that it names, the file counter, and the title of the upload."""

import re
from functools import lru_cache
from typing import NamedTuple

from protocol.kernel import padded
from protocol.names import EXTENSIONS, Kind, is_release_name, split_name
from protocol.randomness import is_readable, random_token
from protocol.title import (
    ANY_COUNTER,
    CACHED,
    CLOSERS,
    CUT,
    MEMBERS,
    PAIR,
    REPLY,
    SIZE,
    YENC,
    album_of,
    clean_stem,
    is_slogan,
    read_surroundings,
    trim,
    unpaired_brackets,
)


class Subject(NamedTuple):
    title: str  # Readable, or "".
    tag: str  # A random token that stands in the title's place.
    name: str
    stem: str
    kind: Kind
    volume: int
    readable: bool  # Whether the stem is.
    number: int  # The file counter; 0 and 0 without one.
    files: int
    password: str


_DIGITS = "0123456789"

# A leading (.*) finds the last counter. Without brackets, "Disc 2 of 5" and dates must not pass for one.
_COUNTER = re.compile(f"(.*){ANY_COUNTER.pattern}", re.I | re.A)
_BARE_COUNTER = re.compile(
    rf"(.*)(?:\b(?:file|datei) |(?:^ ?|- )(?=\d+ ?of ?\d+(?: *$| -| yEnc))|(?<![^ \[])(?=\d+/)){PAIR}(?![\w/])[]:]?",
    re.I | re.A,
)
_EXTENSION = re.compile(r"\.(\w{2,8})(?=$|[][ ()>\"])")
_TOKEN = re.compile(r"[\w+,.-]*")


def parse_subject(text: str) -> Subject:
    """Read a decoded subject from which the part counter has been cut."""
    before, name, after = _quoted_name(text) or _unquoted_name(text.replace('""', " "))
    stem, kind, volume = split_name(name)
    if stem and stem in before:
        before = _without_repeated_name(before, name, stem, kind)
    before, number, files = _cut_counter(before)
    if not files:
        after, number, files = _cut_counter(after)
    # The file's size often ends the subject, and would defeat the cache.
    title, tag, password = read_surroundings(before, after.rstrip(_DIGITS) if "yEnc" in after else after)
    if "{{" in stem or "www." in stem or stem.endswith((".info", ".com", ".org")):
        stem, inner_password = clean_stem(stem)
        password = password or inner_password
    readable = _is_readable_stem(stem)
    if readable and title and is_slogan(title, stem, kind, files):
        title = ""
    if readable and not title and not tag:
        title = album_of(name, kind)
    return Subject(title, tag, name, stem, kind, volume, readable, number, files, password)


def _quoted_name(text: str) -> tuple[str, str, str] | None:
    """The text before the name, the name, and the text after it."""
    pieces = text.split('"')
    if len(pieces) < 3:
        return None
    first = last = 1
    if len(pieces) > 3:  # Titles are quoted too, and names hold quotes and inch marks.
        inner = range(1, len(pieces) - 1)
        last = max(inner, key=lambda at: (split_name(pieces[at]).kind is not Kind.OTHER, bool(pieces[at]), at))
        first = last if last % 2 or not pieces[last - 1] else last - 1
        pieces = ['"'.join(pieces[:first]), '"'.join(pieces[first : last + 1]), '"'.join(pieces[last + 1 :])]
    name = pieces[1].strip()
    return (pieces[0], name, pieces[2]) if name else None


def _unquoted_name(text: str) -> tuple[str, str, str]:
    text = REPLY.sub("", text.strip())
    # The compiled test decides first, so that both agree on which subjects are random.
    start, end = random_token(padded(text.encode()), 0, len(text)) if text.isascii() else (0, 0)
    if end and (endings := _TOKEN.match(text, end)):
        return text[:start], text[start : endings.end()], text[endings.end() :]
    end = _name_end(text)
    if not end:
        before, quote, name = text.partition(' "')  # A subject that was cut short lacks the closing quote.
        return (before, name, "") if quote and '"' not in name else _lone_token(text)
    start = _name_start(text, end)
    name = text[start:end].lstrip(" -:")
    return text[:start], name.rpartition("/")[2] if " " not in name else name, text[end:]


def _name_end(text: str) -> int:
    """Where the last file extension ends, or 0."""
    for found in reversed(list(_EXTENSION.finditer(text))):
        ending = found[1].lower()
        if ending in EXTENSIONS:
            return found.end()
        # A number is an extension only at the end of the subject proper.
        closes = text[found.end() : found.end() + 6].lstrip(' -"')[:1] in ("", "y", "[", "]")
        if closes and split_name(text[max(found.start() - 20, 0) : found.end()]).kind is Kind.ARCHIVE:
            return found.end()
    return 0


def _name_start(text: str, end: int) -> int:
    """A name starts after an open quote or bracket, a counter, or a title that is set off from it."""
    head = text[:end]
    counter = _COUNTER.match(head) or _BARE_COUNTER.match(head)
    start = max(counter.end() if counter else 0, head.rfind('"') + 1)
    start = max(
        [start, *(at + 1 for at in unpaired_brackets(head) if head[at] in CLOSERS and text[end : end + 1] in "])>")]
    )
    title, _, last = head[start:].rpartition(" - ")
    if title and last.startswith(title[:12]) and is_release_name(title):
        return end - len(last)
    # In "Artist - Song.mp3" the dash belongs to the name; in "A title - some.name.rar" it does not.
    if " " not in last and (last[:1].islower() or "_" in last or "." in split_name(last).stem):
        return end - len(last)
    return start


def _lone_token(text: str) -> tuple[str, str, str]:
    """Without quotes or an extension, only a single word before yEnc can be a name."""
    head, *tail = YENC.split(text, maxsplit=1)
    left, _, right = SIZE.sub("", _cut_counter(head)[0]).rpartition(CUT)
    name = trim((right.strip(" -") or left.strip(" -")).rpartition("]-[")[2])
    if not tail or not name or " " in name or name not in text:
        return text, "", ""
    return text.rpartition(name)


def _without_repeated_name(text: str, name: str, stem: str, kind: Kind) -> str:
    """Take out what the text repeats of this one file: its endings, or all of a track's or picture's name."""
    if "." in name and name in text:
        return text.replace(name, CUT if kind in MEMBERS else stem)
    is_track = kind is Kind.AUDIO and stem[:2].isdigit() and stem[2:3] in " .-_"
    return text.replace(f" {stem} ", CUT) if is_track else text


@lru_cache(CACHED)  # Without a title, all uploads count alike.
def _cut_counter(text: str) -> tuple[str, int, int]:
    counter = _COUNTER.match(text) or (_BARE_COUNTER.match(text) if len(text.strip(" yEnc")) > 2 else None)
    if not counter:
        return text, 0, 0
    rest, number, files = f"{counter[1]}{CUT}{text[counter.end() :]}", int(counter[2]), int(counter[3])
    return (rest, number, files) if number <= files else (rest, 0, 0)


_is_readable_series = lru_cache(CACHED)(is_readable)


def _is_readable_stem(stem: str) -> bool:
    """A number by itself changes nothing, so the numbered files of a set share one answer."""
    series = stem.rstrip(_DIGITS)
    return _is_readable_series(stem if series[-1:].isalnum() else series)
