"""Reads a subject: the file that it names, the file counter, and the title of the upload.

The title is the grouping key, so it comes from the text around the name, which all files of an upload share.
"""

import re
from email.errors import HeaderParseError
from email.header import decode_header as decode_words
from functools import lru_cache
from typing import NamedTuple

from protocol.kernel import padded
from protocol.names import EXTENSIONS, Kind, fold, is_release_name, split_name
from protocol.randomness import is_readable, random_token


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

# A leading (.*) finds the last counter. Without brackets, "Disc 2 of 5" and dates must not pass for one.
_PAIR = r"(?!(?:19|20)\d\d/(?:19|20)?\d\d\b)(\d{1,6})(?: ?[/|] ?| ?(?:of|von|van|de|sur) ?|(?<!\d{5})_)(\d{1,6})"
_ANY_COUNTER = re.compile(rf"[\[(<{{] ?(?:file )?{_PAIR}(?: ?[\])>}}]| (?=[-(]))", re.I | re.A)
_COUNTER = re.compile(f"(.*){_ANY_COUNTER.pattern}", re.I | re.A)
_BARE_COUNTER = re.compile(
    rf"(.*)(?:\b(?:file|datei) |(?:^ ?|- )(?=\d+ ?of ?\d+(?: *$| -| yEnc))|(?<![^ \[])(?=\d+/)){_PAIR}(?![\w/])[]:]?",
    re.I | re.A,
)
_EXTENSION = re.compile(r"\.(\w{2,8})(?=$|[][ ()>\"])")
_TOKEN = re.compile(r"[\w+,.-]*")
_YENC = re.compile(r"\byEnc(?:oded)?\b(?: {1,3}\d+\b(?![.,]| ?[kmg]?b))?", re.I)
_REPLY = re.compile(r"^(?:\W{0,3}(?:re:|req:|(?:full )?repost\b|reup\b)[]):*]?)+ *", re.I)
_PASSWORD = re.compile(
    r"""\{\{([^{}]{1,100})\}\}\ ?
    | \b(?:passwor[dt]|passwd|pwd?|pass(?=\ ?=))(?:\ ?[:=]\ ?|\ (?:is\ )?(?='))'?([^ '"\])>\0]+)'?\ ?""",
    re.I | re.X,
)
_SIZE = re.compile(
    r"(?<![^ \0(\[<])(?:\d{1,12}(?:[.,]\d{1,3}){0,3} ?(?:[kmgt]i?b|[kmg]?bytes)|size=\d+)(?!-?\w) ?", re.I
)
# A bare domain amid words may belong to the title (ASP.NET), unless it looks like a Usenet site's.
_DOMAIN = r"[a-z0-9-]{2,40}\.(?:com|net|org|info|biz|eu|ws|ag|pw)(?:/?\.net)?\b(?![.-]\w)"
_ADVERT = re.compile(
    rf"""\b(?:(?:sponsored|powered)\ by|partner\ (?:of|von))(?![a-z])[ -]{{0,6}}(?:https?://)?[a-z0-9.-]*
    | (?:\b(?:for|by|und|empfehlen)\ )?(?<![a-z0-9.-])(?:
        https?://[\w.-]{{1,60}}\.[a-z]{{2,6}}(?:/[\w./-]*)?
        | www\.[a-z0-9-]{{1,40}}\.[a-z]{{2,4}}(?:\.(?:uk|ua|au))?(?![a-z])
        | (?=[a-z0-9]{{0,30}}(?-i:-[a-z]|(?i:usenet|nzb|news))){_DOMAIN} | ^{_DOMAIN}(?=\ -\ )
    )(?:\ empfehlen)?""",
    re.I | re.X,
)
# Request numbers, channels, dedications and "X posts for you".
_LABEL = re.compile(
    r"""[\[(<]\ {0,3}(?:
        full | private | re-?post | reup | req | pw | \?+ | \d{5,12}
        | [\w.@#-]{0,30}?(?:efnet|usenet|nzb|n[e3]wz|\#[a-z])[\w.@-]{0,40}
    )\ {0,3}[\])>]
    | ^\[\d+\] | \battn:?\ [\w.]+ | \b(?:as\ requested|per\ req(?:uest)?)\b:?
    | ^[^][<>\0]{1,40}\ (?:post\ voor(?:\ u\ op|\ \w+(?![\w.:]))?|postet|uppt|presenteren|presenteert)\b
    | ^\w{1,20}\.presents- | -\ file\ \0""",
    re.I | re.X,
)
_JOINT = re.compile(r"\0|(?<=\]) ?--? ?(?=\[)|> ?<|<-?>|<<+|>>+|\^\^+|::|\\|-{3,}|\.:|:\.")
_EMPTY_FIELD = re.compile(rf"description|file|\d+ ?[bk]|(?-i:by) \w+|{_DOMAIN}", re.I)
_DOTTED_WORD = re.compile(r"(?<![^ /])[^ /]+\.(\w{2,8})(?![^ ])")
_DISC = re.compile(r"(?:cd|dvd|dis[ck]) ?\d+", re.I)
_SCENE_NAME = re.compile(r"(?![0-9]{2,3}[ ._-])[^._]+[._].*-(?![0-9]+$)[A-Za-z0-9]+")
_TRACK = re.compile(r"(?: - |  |_-_)(?:\d-)?(\d\d\d?)(?: ?- ?|\. |_-_| (?=\D))| - (?:front|back|cover)\.\w+$", re.I)
_SERIAL = re.compile(r"(?<![a-z])\d\d|\d[a-f]+\d", re.I)  # A number or hash, which a slogan would not have.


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
    if stem and stem in before:
        before = _without_repeated_name(before, name, stem, kind)
    before, number, files = _cut_counter(before)
    if not files:
        after, number, files = _cut_counter(after)
    # The file's size often ends the subject, and would defeat the cache.
    title, tag, password = _read_surroundings(before, after.rstrip(_DIGITS) if "yEnc" in after else after)
    if "{{" in stem or "www." in stem or stem.endswith((".info", ".com", ".org")):
        stem, inner_password = _cut_password(stem)
        stem, password = _trim(_ADVERT.sub("", stem)) or stem, password or inner_password
    readable = _is_readable_stem(stem)
    if readable and title and _is_slogan(title, stem, kind, files):
        title = ""
    if readable and not title and not tag:
        title = _album(name, kind)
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
    start = max([start, *(at + 1 for at in _unpaired(head) if head[at] in _CLOSERS and text[end : end + 1] in "])>")])
    title, _, last = head[start:].rpartition(" - ")
    if title and last.startswith(title[:12]) and is_release_name(title):
        return end - len(last)
    # In "Artist - Song.mp3" the dash belongs to the name; in "A title - some.name.rar" it does not.
    if " " not in last and (last[:1].islower() or "_" in last or "." in split_name(last).stem):
        return end - len(last)
    return start


def _lone_token(text: str) -> tuple[str, str, str]:
    """Without quotes or an extension, only a single word before yEnc can be a name."""
    head, *tail = _YENC.split(text, maxsplit=1)
    left, _, right = _SIZE.sub("", _cut_counter(head)[0]).rpartition(_CUT)
    name = _trim((right.strip(" -") or left.strip(" -")).rpartition("]-[")[2])
    if not tail or not name or " " in name or name not in text:
        return text, "", ""
    return text.rpartition(name)


def _without_repeated_name(text: str, name: str, stem: str, kind: Kind) -> str:
    """Take out what the text repeats of this one file: its endings, or all of a track's or picture's name."""
    if "." in name and name in text:
        return text.replace(name, _CUT if kind in _MEMBERS else stem)
    is_track = kind is Kind.AUDIO and stem[:2].isdigit() and stem[2:3] in " .-_"
    return text.replace(f" {stem} ", _CUT) if is_track else text


def _cut_counter(text: str) -> tuple[str, int, int]:
    counter = _COUNTER.match(text) or (_BARE_COUNTER.match(text) if len(text.strip(" yEnc")) > 2 else None)
    if not counter:
        return text, 0, 0
    rest, number, files = f"{counter[1]}{_CUT}{text[counter.end() :]}", int(counter[2]), int(counter[3])
    return (rest, number, files) if number <= files else (rest, 0, 0)


def _cut_password(text: str) -> tuple[str, str]:
    found = _PASSWORD.search(text) if "{{" in text or "pw" in text.lower() or "pass" in text.lower() else None
    return (_PASSWORD.sub("", text), found[1] or found[2]) if found else (text, "")


@lru_cache(_CACHED)
def _read_surroundings(before: str, after: str) -> tuple[str, str, str]:
    """The title, tag and password in the text on both sides of a name."""
    (before, password), (after, late_password) = _cut_password(before), _cut_password(after)
    fields = _fields(before)
    # What follows the name is mostly a signature, so only a release name counts there.
    title = _title(fields) if fields else _release_name(_fields(after))
    if is_readable(title) and not _DISC.fullmatch(title):
        return title, "", password or late_password
    tags = [field for field in fields if len(field) > 3 and not is_readable(field)]
    return "", max(tags, key=len, default=""), password or late_password


def _title(fields: list[str]) -> str:
    """A whole release name needs none of the other fields."""
    return (_release_name(fields) if len(fields) > 1 else _scene_name(fields[0])) or " - ".join(fields)


def _release_name(fields: list[str]) -> str:
    names = [_scene_name(field) or (field if is_release_name(field) else "") for field in fields]
    return max(filter(_stands_alone, names), key=len, default="")


def _stands_alone(name: str) -> bool:
    """Three readable words: "720p" or "S01E02" would not tell uploads apart."""
    return fold(name).count(" ") > 1 and is_readable(name)


def _scene_name(text: str) -> str:
    """The Dotted.Name-GROUP that ends the text, if there is one."""
    head, _, name = text.rpartition(" ")
    return name if head[-1:] in "]-" and _SCENE_NAME.fullmatch(name) and _stands_alone(name) else ""


def _fields(text: str) -> list[str]:
    """The stretches of text between brackets and adverts, without those that say nothing about the upload."""
    text = _SIZE.sub("", _YENC.sub(_CUT, _REPLY.sub("", text)))
    if not text.strip(" -\0"):
        return []
    text, cuts = _LABEL.subn(_CUT, _ANY_COUNTER.sub(_CUT, text))
    text, adverts = _ADVERT.subn(_CUT, text) if "." in text or " by " in text else (text, 0)
    pieces = [piece for piece in dict.fromkeys(map(_trim, _JOINT.split(text))) if piece]
    crowded = cuts or adverts or len(pieces) > 1
    pieces = [piece for piece in pieces if not (_is_filler(piece) or (crowded and _is_handle(piece)))]
    return [_DOTTED_WORD.sub(_without_endings, piece) if "." in piece else piece for piece in pieces]


def _without_endings(word: re.Match[str]) -> str:
    return split_name(word[0]).stem if word[1].lower() in EXTENSIONS else word[0]


def _is_filler(field: str) -> bool:
    """An ornament, a site, a credit, or what a posting program wrote in a box that was left empty."""
    return sum(map(str.isalnum, field)) * 3 < len(field) or _EMPTY_FIELD.fullmatch(field) is not None


def _is_handle(field: str) -> bool:
    """Sites and uploaders sign with one word in capitals, lower case or mIxEd case."""
    one_word = field.isascii() and field.isalnum() and len(field) < 13 and field[-1].isalpha()
    return one_word and not field.istitle() and is_readable(field)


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
        if not field or (field[0].isalnum() and field[-1].isalnum()):
            break
        unpaired, inside = _unpaired(field), field[1:-1]
        closer = _CLOSERS.get(field[:1], field[:1] if field.startswith(('"', "'")) else "")
        if closer and field.endswith(closer) and not (closer in inside if closer in "\"'" else _unpaired(inside)):
            field = inside
        elif 0 in unpaired or len(field) - 1 in unpaired:
            field = field[0 in unpaired : len(field) - (len(field) - 1 in unpaired)]
        else:
            break
    return field.strip()


_is_readable_series = lru_cache(_CACHED)(is_readable)


def _is_readable_stem(stem: str) -> bool:
    """A number by itself changes nothing, so the numbered files of a set share one answer."""
    series = stem.rstrip(_DIGITS)
    return _is_readable_series(stem if series[-1:].isalnum() else series)


def _is_slogan(title: str, stem: str, kind: Kind, files: int) -> bool:
    """Whether the file names the upload better than a title that the poster puts on everything."""
    if stem == title or (files != 1 and kind in _MEMBERS and stem.count(".") < 3):
        return False
    return _is_outranked(title, stem, files == 1)


@lru_cache(_CACHED)
def _is_outranked(title: str, stem: str, alone: bool) -> bool:
    """Dropping a title may split an upload, so unless the file is alone its stem must be a release name."""
    stem_words = fold(stem)
    if any(len(word) > 2 and word in stem_words for word in fold(title).split()) or is_release_name(title):
        return False
    if alone:
        return " - " in stem or stem_words.count(" ") > 1
    # Without its dashes, "Artist - 05 - Song" does not pass for an episode.
    is_release = is_release_name(stem.replace(" - ", " ")) or bool(" " not in title and _scene_name(stem))
    return is_release and stem_words.count(" ") > 2 and not _SERIAL.search(title)


def _album(name: str, kind: Kind) -> str:
    """The "Artist - Album" of a track, of its cover, or of a playlist numbered as track 00."""
    track = _TRACK.search(name) if " -" in name or "  " in name or "_-_" in name else None
    if not track or not (kind is Kind.AUDIO or track[1] in (None, "00")):
        return ""
    return _read_surroundings(name[: track.start()], "")[0]
