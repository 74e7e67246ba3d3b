"""Reads a subject: the file that it names, the file counter, and the title of the upload.

The title is the grouping key, so it is taken from the text around the name, which all files of an upload share.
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
_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_ILLEGAL = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_ENCODED_WORDS = re.compile(r"=\?[\w*-]{1,40}\?[bq]\?[^?]*\?=(?:\s*=\?[\w*-]{1,40}\?[bq]\?[^?]*\?=)*", re.I | re.A)

_OF = r"(?: ?[/|] ?| ?(?:of|von|van|de|sur) ?)"
_COUNTER = re.compile(rf"[\[(<{{] ?(?:file )?(\d{{1,6}})(?:{_OF}|_)(\d{{1,6}})(?: ?[\])>}}]|(?= [-(]))", re.I | re.A)
_BARE_COUNTER = re.compile(
    rf"(?:\b(?:file|datei) \[?|(?:^ ?|- |\0)(?=\d+ ?of)|(?<![\w/.])(?=\d+/))(\d{{1,6}}){_OF}(\d{{1,6}})(?![\w/])[]:]?",
    re.I | re.A,
)
_EXTENSION = re.compile(r"\.(\w{2,8})(?=$|[ \])>\0])")
_YENC = re.compile(r"\byEnc\b", re.I)
_REPLY = re.compile(r"^(?:\W{0,3}(?:re:|repost\b|reup\b|req:)[]):*]?)+ *", re.I)
_PASSWORD = re.compile(
    r"\{\{([^{}]{1,100})\}\}|\b(?:passwor[dt]|passwd|pwd?|pass(?= ?=))(?: ?[:=] ?| is (?=['\"]))['\"]?([^\s'\"\])>\0]+)['\"]?",
    re.I,
)
_SIZE = re.compile(r"(?<![^ \0(\[<])(?:\d{1,12}(?:[.,]\d{1,3}){0,3} ?(?:[kmgt]i?b|[kmg]?bytes)|\d+ B|size=\d+)\b", re.I)
_DOMAIN = r"[a-z0-9-]{2,40}\.(?:com|net|org|info|biz|eu|ws|nl|ag|pw)\b(?!\.[a-z0-9])"
_SITE = rf"(?:https?://[\w./-]+|www\.[a-z0-9-]{{1,40}}(?:\.[a-z]{{2,4}}(?![a-z])){{1,2}}|(?<![\w.-]){_DOMAIN}(?:/\.\w+)?)"
_ADVERT = re.compile(
    rf"""\b(?:(?:sponsored|powered)\ by|partner\ (?:of|von))\b[ -]*(?:{_SITE}|[\w.-]*)
    | (?:\b(?:for|by|und|empfehlen)\ )?{_SITE}(?:\ empfehlen)?""",
    re.I | re.X,
)
_LABEL = re.compile(
    r"""[\[(<]\ ?(?:full|part|re-?post|reup|req|pw|\?+|\d{5,12}|\#[^][]{1,60}|[\w.@#]{0,30}(?:efnet|nzb)\w{0,9})\ ?[\])>]
    | ^\W{0,3}\d{1,12}\ ?[\])](?=\ ?-?\ ?\[) | \battn:?\ [\w.]+ | \b(?:as\ requested|per\ req(?:uest)?)\b
    | ^[^][<>\0]{1,40}\ (?:post\ voor(?:\ u\ op)?|postet|uppt|presenteren|presenteert)\b""",
    re.I | re.X,
)
_JOINT = re.compile(r"\0|(?<=[\])]) ?--? ?(?=\[)|> ?<|<-?>|<<+|>>+|\^\^+|::|\\|-{3,}|\.:|:\.")
_SCENE_NAME = re.compile(r"[^ ._]+[._][^ ]*-\w+")
_TRACK = re.compile(r"(?: - |  |_-_)(?:\d-)?(\d{2,3})(?: ?- ?|\. |_-_| (?=\D))|[ -]+(?:front|back|cover|folder)$", re.I)


def decode_header(raw: bytes) -> str:
    """A Subject or From as text that is legal in XML."""
    try:
        text = raw.decode()
    except UnicodeDecodeError:
        text = raw.decode("cp1252", "ignore")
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
    before, name, after = _quoted_name(text) or _unquoted_name(text)
    stem, kind, volume = split_name(name)
    if name and name in before:
        before = before.replace(name, _CUT if kind in (Kind.AUDIO, Kind.PICTURE) else stem)
    before, number, files = _cut_counter(before)
    if not files:
        after, number, files = _cut_counter(after)
    title, tag, password = _read_surroundings(before, after.rstrip("0123456789 ") if after[-2:].isdigit() and "yEnc" in after else after)
    if "{{" in stem or "www." in stem:
        stem, password = _clean_stem(stem, password)
    readable = _is_readable_stem(stem)
    if title and readable and _is_slogan(title, stem, files):
        title = ""
    if not title and not tag and readable:
        title = _album(stem, kind)
    return Subject(title, tag, name, stem, kind, volume, readable, number, files, password)


def _quoted_name(text: str) -> tuple[str, str, str] | None:
    pieces = text.split('"')
    if len(pieces) == 3:
        chosen = 1
    elif len(pieces) == 4:  # An inch mark in the name.
        return pieces[0], f'{pieces[1]}"{pieces[2]}', pieces[3]
    else:
        return None
    name = pieces[chosen].strip()
    return (pieces[0], name, pieces[2]) if name else None


def _unquoted_name(text: str) -> tuple[str, str, str]:
    return text, "", ""


def _cut_counter(text: str) -> tuple[str, int, int]:
    counter = _COUNTER.search(text) or _BARE_COUNTER.search(text)
    if not counter:
        return text, 0, 0
    number, files = int(counter[1]), int(counter[2])
    rest = f"{text[: counter.start()]}{_CUT}{text[counter.end() :]}"
    return (rest, number, files) if number <= files else (rest, 0, 0)


@lru_cache(_CACHED)
def _read_surroundings(before: str, after: str) -> tuple[str, str, str]:
    fields = [field for piece in _JOINT.split(_LABEL.sub(_CUT, before)) if (field := piece.strip(" -[]()"))]
    title = " - ".join(fields)
    return (title, "", "") if is_readable(title) else ("", title, "")


def _clean_stem(stem: str, password: str) -> tuple[str, str]:
    return stem, password


def _is_readable_stem(stem: str) -> bool:
    return is_readable(stem)


def _is_slogan(title: str, stem: str, files: int) -> bool:
    return False


def _album(stem: str, kind: Kind) -> str:
    return ""
