"""Finds an upload's title among the adverts, labels and sizes around a file name.

The title is the grouping key, so it comes from the text around the name, which all files of an upload share.
"""

import re
from functools import lru_cache

from protocol.names import EXTENSIONS, Kind, fold, is_release_name, split_name
from protocol.randomness import is_readable

CACHED = 4096
CUT = "\0"  # Stands where something was taken out, so that its neighbours stay separate fields.
CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
MEMBERS = (Kind.AUDIO, Kind.PICTURE)  # Files of these kinds each have a name of their own.

PAIR = r"(?!(?:19|20)\d\d/(?:19|20)?\d\d\b)(\d{1,6})(?: ?[/|] ?| ?(?:of|von|van|de|sur) ?|(?<!\d{5})_)(\d{1,6})"
ANY_COUNTER = re.compile(rf"[\[(<{{] ?(?:file )?{PAIR}(?: ?[\])>}}]| (?=[-(]))", re.I | re.A)
YENC = re.compile(r"\byEnc(?:oded)?\b(?: {1,3}\d+\b(?![.,]| ?[kmg]?b))?", re.I)
REPLY = re.compile(r"^(?:\W{0,3}(?:re:|req:|(?:full )?repost\b|reup\b)[]):*]?)+ *", re.I)
_PASSWORD = re.compile(
    r"""\{\{([^{}]{1,100})\}\}\ ?
    | \b(?:passwor[dt]|passwd|pwd?|pass(?=\ ?=))(?:\ ?[:=]\ ?|\ (?:is\ )?(?='))'?([^ '"\])>\0]+)'?\ ?""",
    re.I | re.X,
)
SIZE = re.compile(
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
TRACK = re.compile(r"(?: - |  |_-_)(?:\d-)?(\d\d\d?)(?: ?- ?|\. |_-_| (?=\D))| - (?:front|back|cover)\.\w+$", re.I)
_SERIAL = re.compile(r"(?<![a-z])\d\d|\d[a-f]+\d", re.I)  # A number or hash, which a slogan would not have.


def _cut_password(text: str) -> tuple[str, str]:
    found = _PASSWORD.search(text) if "{{" in text or "pw" in text.lower() or "pass" in text.lower() else None
    return (_PASSWORD.sub("", text), found[1] or found[2]) if found else (text, "")


def clean_stem(stem: str) -> tuple[str, str]:
    """The stem without adverts and password, and the password."""
    stem, password = _cut_password(stem)
    return trim(_ADVERT.sub("", stem)) or stem, password


@lru_cache(CACHED)
def read_surroundings(before: str, after: str) -> tuple[str, str, str]:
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
    text = SIZE.sub("", YENC.sub(CUT, REPLY.sub("", text)))
    if not text.strip(" -\0"):
        return []
    text, cuts = _LABEL.subn(CUT, ANY_COUNTER.sub(CUT, text))
    text, adverts = _ADVERT.subn(CUT, text) if "." in text or " by " in text else (text, 0)
    pieces = [piece for piece in dict.fromkeys(map(trim, _JOINT.split(text))) if piece]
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


def unpaired_brackets(text: str) -> list[int]:
    """The positions of the brackets that have no partner."""
    opened: list[int] = []
    stray = []
    for found in re.finditer(r"[][(){}<>]", text):
        if found[0] in CLOSERS:
            opened.append(found.start())
        elif opened and CLOSERS[text[opened[-1]]] == found[0]:
            opened.pop()
        else:
            stray.append(found.start())
    return stray + opened


def trim(field: str) -> str:
    """Take off the punctuation and brackets around a field, but not those of "Album (1998)"."""
    for _ in range(4):
        field = field.lstrip(" -_:;,|=~*+)]}>").rstrip(" -_:;,|=~*([{<").removesuffix("()").removesuffix("[]")
        if not field or (field[0].isalnum() and field[-1].isalnum()):
            break
        unpaired, inside = unpaired_brackets(field), field[1:-1]
        closer = CLOSERS.get(field[:1], field[:1] if field.startswith(('"', "'")) else "")
        if (
            closer
            and field.endswith(closer)
            and not (closer in inside if closer in "\"'" else unpaired_brackets(inside))
        ):
            field = inside
        elif 0 in unpaired or len(field) - 1 in unpaired:
            field = field[0 in unpaired : len(field) - (len(field) - 1 in unpaired)]
        else:
            break
    return field.strip()


def is_slogan(title: str, stem: str, kind: Kind, files: int) -> bool:
    """Whether the file names the upload better than a title that the poster puts on everything."""
    if stem == title or (files != 1 and kind in MEMBERS and stem.count(".") < 3):
        return False
    return _is_outranked(title, stem, files == 1)


@lru_cache(CACHED)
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


def album_of(name: str, kind: Kind) -> str:
    """The "Artist - Album" of a track, of its cover, or of a playlist numbered as track 00."""
    track = TRACK.search(name) if " -" in name or "  " in name or "_-_" in name else None
    if not track or not (kind is Kind.AUDIO or track[1] in (None, "00")):
        return ""
    return read_surroundings(name[: track.start()], "")[0]
