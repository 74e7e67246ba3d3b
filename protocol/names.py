"""What a file's name says: its kind, the set that it belongs to, and its place there."""

import re
import unicodedata
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple


class Kind(IntEnum):
    """The values are stored."""

    OTHER = 0
    ARCHIVE = 1
    PAR2 = 2
    SIDECAR = 3
    VIDEO = 4
    AUDIO = 5
    PICTURE = 6
    BOOK = 7
    SUBTITLE = 8
    EXECUTABLE = 9


class FileName(NamedTuple):
    stem: str
    kind: Kind
    volume: int  # From 1; 0 if the name does not say.


EXTENSIONS = {
    extension: kind
    for kind, extensions in {
        Kind.OTHER: "bin dat bdmv mpls clpi ifo bup htm html xml json torrent nsp xci nds",
        Kind.ARCHIVE: "rar 7z zip rev iso img tar gz tgz bz2 xz zst arj dmg nrg",
        Kind.PAR2: "par2",
        Kind.SIDECAR: "nfo sfv nzb srr srs md5 sha1 sha256 m3u m3u8 cue log txt diz url par ffp accurip",
        Kind.VIDEO: "mkv mp4 avi m4v mov wmv mpg mpeg m2ts ts vob flv webm ogm divx rmvb 3gp",
        Kind.AUDIO: "mp3 flac m4a m4b aac ogg opus wav wma ape wv aiff dsf mka shn",
        Kind.PICTURE: "jpg jpeg png gif bmp webp tif tiff heic",
        Kind.BOOK: "epub mobi azw azw3 pdf cbr cbz djvu fb2 chm rtf doc docx",
        Kind.SUBTITLE: "srt sub idx ass ssa vtt sup",
        Kind.EXECUTABLE: "exe msi bat cmd scr lnk pif vbs apk appimage",
    }.items()
    for extension in extensions.split()
}
_WITH_PARTS = (Kind.ARCHIVE, Kind.PAR2, Kind.SIDECAR)  # For a video, .part2 belongs to the title.
_ENDINGS_MAX = 6

_NUMBERED = re.compile(r"([r-z]?)([0-9]{2,4})")
_PART = re.compile(r"(?:[._-]part([0-9]{1,5})(?:\.part)?|\.part)$", re.I)
_RECOVERY = re.compile(r"\.vol[0-9]{0,5}[+-][0-9]{1,5}$", re.I)
_LANGUAGE = re.compile(r"(?:\.(?:[a-z]{2,3}(?:-[A-Za-z]{2})?|(?i:forced|english|german|french|spanish|dutch))){1,2}$")
_SAMPLE = re.compile(r"^sample[._-]|[._ -]sample$|[._-]subs$", re.I)
# Numbers that end a title rather than count its pieces: a year, H.264, version 1.45, season S01.
_NO_SPLIT = re.compile(
    r"(?:\.(?:19|20)[0-9]{2}|(?-i:\.S[0-9]{2})|\b[hx]\.?26[456]|(?:\bv|[ ._])[0-9]{1,2}\.[1-9][0-9]*)$", re.I
)
_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f\u0900-\u0eff])+")  # \w lacks the vowel signs of South Asian scripts.

_EPISODE = re.compile(
    r"""(?<![a-z0-9])(?:
        s\d{1,4}[ ._-]?ep?\d{1,4} | \d{1,2}x\d{2,3}(?!\d) | (?:episode|folge|ep)[ ._]?\d{1,4}(?!\d) | e\d{2,3}\b
    )
    | [^\W\d][!?)]?[ _]-[ _](?!00\b)\d{2,3}(?:v\d)?(?![^ _.])
    | [^\W\d][ ._-]{1,3}(?:19|20)\d\d([ ._-])(?:0\d|1[012])\1[0-3]\d(?![ ._-]?\d\d[._-]?\d\d[._-]?\d\d|\d)""",
    re.I | re.X,
)
_VIDEO_MARK = re.compile(
    r"""(?<![a-z0-9])(?:
        (?:480|576|720|1080|2160)[pi] | [xh]\.?26[45] | hevc | xvid | divx | blu-?ray | remux | [hp]dtv
        | web-?dl | (?:web|dvd|bd|br|hd|tv|vhs)-?rip | dvd(?:scr|[r59]) | hdcam | telesync
    )(?![a-z0-9])""",
    re.I | re.X,
)
_PROGRAM_MARK = re.compile(
    r"\b(?:setup|install(?:er)?|portable|codecs?|player|ripper|converter|encoder|x64|x86|win(?:32|64)|v\d+\.\d)", re.I
)
_DISC_FILE = re.compile(r"(?:video_ts|vts_\d\d_\d)\.(?:vob|ifo|bup)|\w+\.bdmv", re.I)
_DOTTED_YEAR = re.compile(r"[a-z]\.(?:19|20)\d\d\.[a-z]", re.I)


def split_name(name: str) -> FileName:
    """The outermost ending gives the kind; those inside it (x.mkv.par2) only come off the stem."""
    stem, kind, volume = _peel(name.rpartition("/")[2].rpartition("\\")[2].strip())
    if kind is None:
        return FileName(stem, Kind.OTHER, 0)
    if "." in stem:
        stem = _without_inner_endings(stem, kind)
    if "sample" in (lower := stem.lower()) or lower.endswith("subs"):
        stem = _SAMPLE.sub("", stem)
    return FileName(stem, kind, volume)


@lru_cache(1024)
def _without_inner_endings(stem: str, outer: Kind) -> str:
    for _ in range(_ENDINGS_MAX):
        inner, kind, _ = _peel(stem)
        # The number in x.012.jpg tells files apart, but x.mkv.001.par2 and x.r00.par2 repair a piece of x.
        is_piece = _has_extension(inner) or (outer is Kind.PAR2 and stem[-3:-2] in "rR")
        if kind is None or not (_has_extension(stem) or is_piece):
            break
        stem = inner
    return stem


def _has_extension(name: str) -> bool:
    _, dot, extension = name.rpartition(".")
    return bool(dot) and extension.lower() in EXTENSIONS


def _peel(name: str) -> tuple[str, Kind | None, int]:
    """Take off one extension and the volume or language mark before it. The kind is None if there is none."""
    stem, dot, extension = name.rpartition(".")
    if not dot:
        return name, None, 0
    extension = extension.lower()
    kind = EXTENSIONS.get(extension)
    if kind is None:
        numbered = _NUMBERED.fullmatch(extension)
        if not numbered or _NO_SPLIT.search(name, max(len(name) - 12, 0)):
            return name, None, 0
        return stem, Kind.ARCHIVE, _volume(numbered[1], int(numbered[2]))
    if kind in _WITH_PARTS:
        stem = _RECOVERY.sub("", stem) if extension == "par2" else stem
        part = _PART.search(stem, max(len(stem) - 15, 0))
        if part and (part[0][0] == "." or extension == "rar"):
            return stem[: part.start()], kind, int(part[1] or 0) if extension in ("rar", "rev") else 0
    elif extension == "exe" and (part := _PART.search(stem)) and part[1]:  # The first volume, which unpacks itself.
        return stem[: part.start()], Kind.ARCHIVE, int(part[1])
    elif kind is Kind.SUBTITLE:
        stem = _LANGUAGE.sub("", stem)
    return stem, kind, 0


def _volume(letter: str, number: int) -> int:
    """Old rar sets run .rar, .r00 to .r99, .s00 and on; zip sets and plain splits count from 1."""
    return number if letter in ("", "z") else (ord(letter) - ord("r")) * 100 + number + 2


def fold(text: str) -> str:
    """The key by which titles and stems are compared: their words, in lower case, a space apart."""
    return " ".join(_WORD.findall(unicodedata.normalize("NFKC", text).casefold())) or text.strip()


def is_disc_file(name: str) -> bool:
    """Whether every DVD or Blu-ray disc has a file of this name."""
    return _DISC_FILE.fullmatch(name) is not None


def is_episode(text: str) -> bool:
    return _EPISODE.search(text) is not None


def is_release_name(text: str) -> bool:
    """Whether the text is named as films and episodes are."""
    return bool(_VIDEO_MARK.search(text) or _DOTTED_YEAR.search(text)) or is_episode(text)


def is_video_name(text: str) -> bool:
    """Stricter: programs have years and numbers in their names too, and a codec may be named for its format."""
    text = text.replace("_", " ")
    if EXTENSIONS.get(text.rpartition(".")[2].lower()) is Kind.VIDEO or re.search(r"\bs\d\d?e\d\d", text, re.I):
        return True
    is_dated = bool(re.search(r"\b(?:19|20)\d\d\b", text)) or is_episode(text)
    return len(_VIDEO_MARK.findall(text)) + is_dated - bool(_PROGRAM_MARK.search(text)) > 1
