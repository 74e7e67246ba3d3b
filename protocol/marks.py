"""The words that tell what a release is: in its name, as the extension of its contents, and in its groups' names."""

from typing import TypeVar

from protocol.categories import ADULT, AUDIO, BOOKS, CONSOLE, MOVIES, OTHER, PC, TV
from protocol.names import EXTENSIONS, Kind

T = TypeVar("T")


def _table(words_by_value: dict[T, str]) -> dict[str, T]:
    return {word: value for value, words in words_by_value.items() for word in words.split()}


RESOLUTIONS = _table(
    {
        "2160p": "2160p 3840x2160",
        "1080p": "1080p 1080i 1920x1080 hd1080p 1440p",
        "720p": "720p 1280x720 hd720p",
        "576p": "576p 576i",
        "480p": "480p 480i 360p 540p",
    }
)
SOURCES = _table(
    {
        "Remux": "remux bdremux",
        "BluRay": "bluray bdrip brrip bd25 bd50 bdmv",
        "WEB-DL": "webdl",
        "WEBRip": "webrip",
        "HDTV": "hdtv",
        "SDTV": "pdtv sdtv dsr tvrip",
        "DVD": "dvdrip dvdr dvd5 dvd9 dvdscr",
        "CAM": "hdcam camrip telesync hdts",
    }
)
SOUNDS = _table({"FLAC": "flac", "MP3": "mp3", "AAC": "m4a m4b", "Lossless": "lossless ape wv wav alac aiff dsf shn"})

# What a word of a name suggests. `video` is a film or an episode.
HINTS = _table(
    {
        "video": "x264 x265 h264 h265 hevc xvid divx hdrip vhsrip avchd mkv avi mp4 wmv ntsc",
        "uhd": "uhd 4k",
        "disc": "bd25 bd50 bdmv remux bdremux avc",
        "3d": "hsbs 3d",
        "foreign": "german french truefrench vostfr spanish italian dutch flemish swedish danish norwegian finnish "
        "polish pldub czech hungarian russian turkish portuguese hindi korean",
        "sport": "nfl nba nhl mlb ufc wwe aew motogp formula1 nascar epl uefa bundesliga",
        "documentary": "docu doku documentary",
        "anime": "anime ova",
        "adult": "porn porno hentai milf blowjob gangbang creampie cumshot onlyfans imageset",
        "console": "ps2 ps3 ps4 ps5 psp psv psvita xbox xbox360 x360 xboxone wii wiiu nsw nds 3ds",
        "game": "skidrow reloaded codex plaza flt razor1911 tenoke gog fitgirl dodi dlc crackfix",
        "mac": "macos macosx osx",
        "program": "x64 x86 win32 win64 winall keygen keymaker multilingual multilanguage amd64 i386 linux",
        "audiobook": "audiobook audiobooks unabridged hörbuch hoerbuch luisterboek",
        "music": "mp3 flac lossless 320kbps discography 2cd 3cd cdm cds vinyl",
        "book": "ebook ebooks epub mobi azw3",
        "comic": "cbr cbz comic comics",
        "magazine": "magazine magazin",
    }
)
SIGNATURES = frozenset(("reloaded", "codex", "plaza"))  # Ordinary words, unless they follow a hyphen.
MARKS = frozenset({*RESOLUTIONS, *SOURCES, *SOUNDS, *HINTS, "web", "xxx"})

_FAMILIES = {Kind.VIDEO: MOVIES, Kind.AUDIO: AUDIO, Kind.BOOK: BOOKS, Kind.EXECUTABLE: PC, Kind.PICTURE: OTHER}
BY_EXTENSION = {extension: _FAMILIES[kind] for extension, kind in EXTENSIONS.items() if kind in _FAMILIES} | _table(
    {3030: "m4b", 7030: "cbr cbz", 4030: "dmg", CONSOLE: "nsp xci nds"}
)

WHOLE_IN_GROUPS = frozenset(("sex", "adult"))  # Not in `young-adult`.
# By a word of a group's name. Earlier ones win.
BY_GROUP = _table(
    {
        ADULT: "erotica erotic xxx sex adult porn porno pornstars nude nudism fetish bondage hentai ijsklontje",
        5070: "anime",
        5080: "documentaries documentary",
        5060: "sport sports",
        3030: "audiobook audiobooks abooks hoerspiele",
        7030: "comics",
        7010: "magazines mags",
        BOOKS: "ebook ebooks book books",
        3040: "lossless flac",
        CONSOLE: "console xbox xbox360 wii nintendo nintendods ps3 ps4 psp playstation3",
        4050: "games",
        4030: "mac",
        TV: "teevee tv tvseries series",
        MOVIES: "moovee movies movie films dvd bluray",
        AUDIO: "mp3 sounds music",
        PC: "warez apps software 0day",
        OTHER: "pictures",
    }
)
