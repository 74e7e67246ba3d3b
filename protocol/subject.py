"""Reads a subject: the file that it names, the file counter, and the title of the upload.

The title is the grouping key, so it comes from the text around the name, which all files of an upload share.
"""

import re
from email.errors import HeaderParseError
from email.header import decode_header as decode_words
from functools import lru_cache
from typing import NamedTuple

from protocol.names import EXTENSIONS, Kind, fold, is_release_name, split_name
from protocol.randomness import is_readable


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


_CACHED = 4096
_CUT = "\0"  # Stands where something was taken out, so that its neighbours stay separate fields.
_DIGITS = "0123456789"
_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_MEMBERS = (Kind.AUDIO, Kind.PICTURE)  # Files of these kinds each have a name of their own.

_ILLEGAL = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_ENCODED_WORD = r"=\?[\w*-]{1,40}\?[bq]\?[!->@-~ ]*\?="
_ENCODED_WORDS = re.compile(rf"{_ENCODED_WORD}(?: *{_ENCODED_WORD})*", re.I | re.A)

# Both find the last counter. Without brackets, "Disc 2 of 5" and dates must not pass for one.
_PAIR = r"(?!(?:19|20)\d\d/(?:19|20)?\d\d\b)(\d{1,6})(?: ?[/|] ?| ?(?:of|von|van|de|sur) ?|(?<!\d{5})_)(\d{1,6})"
_COUNTER = re.compile(rf"(.*)[\[(<{{] ?(?:file )?{_PAIR}(?: ?[\])>}}]| (?=[-(]))", re.I | re.A)
_BARE_COUNTER = re.compile(
    rf"(.*)(?:\b(?:file|datei) |(?:^ ?|- )(?=\d+ ?of ?\d+(?: *$| -| yEnc))|(?<![^ \[])(?=\d+/)){_PAIR}(?![\w/])[]:]?",
    re.I | re.A,
)
_EXTENSION = re.compile(r"\.(\w{2,8})(?=$|[ \])>\"])")
_YENC = re.compile(r"\byEnc(?:oded)?\b(?: {1,3}\d+\b(?![.,]| ?[kmg]?b))?", re.I)
_REPLY = re.compile(r"^(?:\W{0,3}(?:re:|req:|repost\b|reup\b)[]):*]?)+ *", re.I)
_PASSWORD = re.compile(
    r"""\{\{([^{}]{1,100})\}\}
    | \b(?:passwor[dt]|passwd|pwd?|pass(?=\ ?=))(?:\ ?[:=]\ ?|\ (?:is\ )?(?='))'?([^ '"\])>\0]+)'?""",
    re.I | re.X,
)
_SIZE = re.compile(r"(?<![^ \0(\[<])(?:\d{1,12}(?:[.,]\d{1,3}){0,3} ?(?:[kmgt]i?b|[kmg]?bytes)|size=\d+)(?!-?\w) ?", re.I)
_SITE = r"""(?:https?://[\w./-]+ | www\.[a-z0-9-]{1,40}\.[a-z]{2,4}(?:\.(?:uk|ua|au))?(?![a-z])
    | (?<![\w.-])[a-z0-9-]{2,40}\.(?:com|net|org|info|biz|eu|ws|ag|pw)\b(?![.-]\w)(?:/\.\w+)?)"""
_ADVERT = re.compile(
    rf"""\b(?:(?:sponsored|powered)\ by|partner\ (?:of|von))(?![a-z])[ -]{{0,6}}(?:{_SITE}|[a-z0-9.-]*)
    | (?:\b(?:for|by|und|empfehlen)\ )?{_SITE}(?:\ empfehlen)?""",
    re.I | re.X,
)
_LABEL = re.compile(
    r"""[\[(<]\ {0,3}(?:full|re-?post|reup|req|pw|\?+|\d{5,12}|[\w.@#-]{0,40}(?:efnet|nzb|\#[a-z])[\w.@-]{0,40})\ {0,3}[\])>]
    | ^\[\d+\] | \battn:?\ [\w.]+ | \b(?:as\ requested|per\ req(?:uest)?)\b:?
    | ^[^][<>\0]{1,40}\ (?:post\ voor(?:\ u\ op)?|postet|uppt|presenteren|presenteert)\b""",
    re.I | re.X,
)
_JOINT = re.compile(r"\0|(?<=\]) ?--? ?(?=\[)|> ?<|<-?>|<<+|>>+|\^\^+|::|\\|-{3,}|\.:|:\.")
_EMPTY_FIELD = re.compile(r"[\W_]*(?:description|file|\d+ ?[bk])?[\W_]*", re.I)
_SCENE_NAME = re.compile(r"[^ ._]+[._][^ ]*-[A-Za-z0-9]+")
_TRACK = re.compile(r"(?: - |  |_-_)(?:\d-)?(\d\d\d?)(?: ?- ?|\. |_-_| (?=\D))| - (?:front|back|cover|folder)$", re.I)
_SERIAL = re.compile(r"(?<![a-z])\d\d|\d[a-f]+\d", re.I)


def decode_header(raw: bytes) -> str:
    """A Subject or From as text that is legal in XML."""
    try:
        text = raw.decode()
    except UnicodeDecodeError:
        text = raw.decode("cp1252", "ignore")  # The five bytes that it lacks are controls in Latin-1.
    if "=?" in text:
        text = _ENCODED_WORDS.sub(_decode_words, text)
    return text if text.isprintable() else _ILLEGAL.sub("", text)


def _decode_words(words: re.Match[str]) -> str:
    try:
        return "".join(data.decode(charset.partition("*")[0]) for data, charset in decode_words(words[0]) if charset)
    except (HeaderParseError, LookupError, ValueError):
        return words[0]


def parse_subject(text: str) -> Subject:
    """Read a decoded subject from which the part counter has been cut."""
    before, name, after = _quoted_name(text) or _unquoted_name(text.replace('""', " "))
    stem, kind, volume = split_name(name)
    if "." in name and name in before:
        before = before.replace(name, _CUT if kind in _MEMBERS else stem)
    elif kind is Kind.AUDIO and stem[:2].isdigit() and stem[2:3] in " .-_" and f" {stem} " in before:
        before = before.replace(f" {stem} ", _CUT)
    before, number, files = _cut_counter(before)
    if not files:
        after, number, files = _cut_counter(after)
    # The file's size often ends the subject, and would defeat the cache.
    title, tag, password = _read_surroundings(before, after.rstrip(_DIGITS) if "yEnc" in after else after)
    if "{{" in stem or "www." in stem:
        stem, inner_password = _cut_password(stem)
        stem, password = _trim(_ADVERT.sub("", stem).replace(_CUT, "")), password or inner_password
    readable = _is_readable_stem(stem)
    if readable and title and _is_slogan(title, stem, kind, files):
        title = ""
    if readable and not title and not tag:
        title = _album(stem, kind)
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
    text = _REPLY.sub("", text.strip())
    end = _name_end(text)
    if not end:
        return _lone_token(text)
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
    start = max([start, *(at + 1 for at in _unpaired(head) if head[at] in _CLOSERS and text[end : end + 1] in "])>")])
    last = head.rpartition(" - ")[2]
    # In "Artist - Song.mp3" the dash belongs to the name; in "A title - some.name.rar" it does not.
    if " " not in last and (last[:1].islower() or "_" in last or "." in split_name(last).stem):
        return max(start, end - len(last))
    return start


def _lone_token(text: str) -> tuple[str, str, str]:
    """Without quotes or an extension, only a single word can be a name: before yEnc, or random."""
    head, *tail = _YENC.split(text, maxsplit=1)
    rest = _cut_counter(head)[0]
    words = [word for word in _SIZE.sub("", rest.replace(_CUT, " ")).split() if word != "-"]
    if not words or len(words) > 1 + (_CUT in rest) or not (tail or not is_readable(words[-1])):
        return text, "", ""
    name = _trim(words[-1])
    before, _, after = text.rpartition(name) if name and name in text else (text, "", "")
    return before, name, after


def _cut_counter(text: str) -> tuple[str, int, int]:
    counter = _COUNTER.match(text) or (_BARE_COUNTER.match(text) if len(text.strip(" yEnc")) > 2 else None)
    if not counter:
        return text, 0, 0
    rest, number, files = f"{counter[1]}{_CUT}{text[counter.end() :]}", int(counter[2]), int(counter[3])
    return (rest, number, files) if number <= files else (rest, 0, 0)


def _cut_password(text: str) -> tuple[str, str]:
    found = _PASSWORD.search(text)
    return (_PASSWORD.sub(_CUT, text), found[1] or found[2]) if found else (text, "")


@lru_cache(_CACHED)
def _read_surroundings(before: str, after: str) -> tuple[str, str, str]:
    """The title, tag and password in the text on both sides of a name."""
    (before, password), (after, late_password) = _cut_password(before), _cut_password(after)
    fields = _fields(before)
    readable = [field for field in fields if is_readable(field)]
    # What follows the name is mostly a signature, so only a release name counts there.
    releases = [field for field in readable or _fields(after) if _SCENE_NAME.fullmatch(field) or is_release_name(field)]
    title = max(releases, key=len) if releases else " - ".join(fields) if readable else ""
    if not is_readable(title):
        title = ""
    tags = [field for field in fields if not title and " " not in field and not field.isdigit()]
    return title, max(tags, key=len, default=""), password or late_password


def _fields(text: str) -> list[str]:
    """The stretches of text between brackets and adverts, without those that say nothing about the upload."""
    text = _SIZE.sub("", _YENC.sub(_CUT, _REPLY.sub("", text)))
    if len(text.strip(" -\0")) < 2:
        return []
    while counter := _COUNTER.match(text):
        text = f"{counter[1]}{_CUT}{text[counter.end() :]}"
    text, adverts = _ADVERT.subn(_CUT, _LABEL.sub(_CUT, text))
    fields = [_without_endings(_trim(piece)) for piece in _JOINT.split(text)]
    fields = [field for field in dict.fromkeys(fields) if not _EMPTY_FIELD.fullmatch(field)]
    return [field for field in fields if not _is_handle(field)] if adverts or len(fields) > 1 else fields


def _without_endings(field: str) -> str:
    return split_name(field.replace("/", _CUT)).stem.replace(_CUT, "/") if _has_extension(field) else field


def _has_extension(field: str) -> bool:
    return "." in field and field.rpartition(".")[2].lower() in EXTENSIONS


def _is_handle(field: str) -> bool:
    """Sites and uploaders sign with one word in capitals, lower case or mIxEd case."""
    return field.isascii() and field.isalpha() and len(field) < 13 and not field.istitle()


def _unpaired(text: str) -> list[int]:
    """The positions of the brackets that have no partner."""
    opened: list[int] = []
    stray = []
    for found in re.finditer(r"[][(){}<>]", text):
        if found[0] in _CLOSERS:
            opened.append(found.start())
        elif opened and _CLOSERS[text[opened[-1]]] == found[0]:
            opened.pop()
        else:
            stray.append(found.start())
    return stray + opened


def _trim(field: str) -> str:
    """Take off the punctuation and brackets around a field, but not those of "Album (1998)"."""
    for _ in range(4):
        field = field.lstrip(" -_:;,|=~*+)]}>").rstrip(" -_:;,|=~*([{<").removesuffix("()").removesuffix("[]")
        unpaired, inside = _unpaired(field), field[1:-1]
        closer = _CLOSERS.get(field[:1], field[:1] if field.startswith(('"', "'")) else "")
        if closer and field.endswith(closer) and closer not in inside[:1] and _is_wrapped(inside, closer):
            field = inside
        elif 0 in unpaired or len(field) - 1 in unpaired:
            field = field[0 in unpaired : len(field) - (len(field) - 1 in unpaired)]
        else:
            break
    return field.strip()


def _is_wrapped(inside: str, closer: str) -> bool:
    return closer not in inside if closer in "\"'" else not _unpaired(inside)


_is_readable_series = lru_cache(_CACHED)(is_readable)


def _is_readable_stem(stem: str) -> bool:
    """A number by itself changes nothing, so the numbered files of a set share one answer."""
    series = stem.rstrip(_DIGITS)
    return _is_readable_series(stem if series[-1:].isalnum() else series)


def _is_slogan(title: str, stem: str, kind: Kind, files: int) -> bool:
    """Whether the file names the upload better than a title that the poster puts on everything."""
    return (files == 1 or kind not in _MEMBERS) and _is_outranked(title, stem, files == 1)


@lru_cache(_CACHED)
def _is_outranked(title: str, stem: str, alone: bool) -> bool:
    if is_release_name(title) or not (alone or (is_release_name(stem) and not _SERIAL.search(title))):
        return False
    title_words, stem_words = fold(title).split(), fold(stem).split()
    shared = any(len(word) > 2 and word in "".join(stem_words) for word in title_words)
    return len(stem_words) > 2 and not shared and title_words != stem_words


def _album(stem: str, kind: Kind) -> str:
    """The "Artist - Album" of a track, of its cover, or of a playlist numbered as track 00."""
    track = _TRACK.search(stem)
    if not track or not (kind is Kind.AUDIO or track[1] in (None, "00")):
        return ""
    album = _trim(stem[: track.start()])
    return album if is_readable(album) else ""
