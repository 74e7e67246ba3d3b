"""What kind of thing a release is. Its name counts first, then its contents, then its groups."""

import re
from functools import lru_cache

import msgspec

from protocol import episodes, marks
from protocol.categories import ADULT, AUDIO, BOOKS, CONSOLE, MISC, MOVIES, NAMES, OTHER, PC, TV, parent_of
from protocol.episodes import NO_EPISODES, Episodes

NAME_CHARACTERS = 400  # Are read.
HD_BYTES = {TV: 700e6, MOVIES: 3e9}  # Where the name does not tell.
FILM_BYTES = 300e6

_TOKEN = re.compile(r"\w+")
_SPLIT_MARK = re.compile(
    r"[-.](?:(?<=web.)(?=dl)|(?<=blu.)(?=ray)|(?<=\b[hx].)(?=26[45])|(?<=dvd.)(?=r\b)|(?<=\be.)(?=book)"
    r"|(?<=formula.)(?=1\b))"
)
_YEAR = re.compile(r"[ .(\[-](19\d\d|20[0-4]\d)\b")
_FANSUB = re.compile(r"\[[^\]]+\][ .]?\w.*(?: - \d+(?![\dx])|\[[0-9a-f]{8}\])")
_SHORT_EPISODE = re.compile(r"\bep?\d\d")
_SERIAL = re.compile(r"\b(?:part[ .]?\d|\d\d?of\d|special\b)")
_MUSIC_VIDEO = re.compile(r"-(?:x26[45]|xvid)-(?:19|20)\d\d-\w+$")
_SITE_CLIP = re.compile(r"\w+[ .][012]\d[ .][01]\d[ .][0-3]\d[ .][a-z].*\bmp4-\w+$")  # Site, short date, performer.
_SCENE_MUSIC = re.compile(r"-[^.]+-(?:19|20)\d\d-\w+$")
_VERSION = re.compile(r"\bv\d+\.\d")
_AFTER_TITLE = re.compile(r"\b(?:(?:19|20)\d\d|s\d+(?:e\d+)*)\b.*")
_SOFTWARE = {"console": CONSOLE, "mac": 4030, "game": 4050, "program": PC}  # Earlier ones win.
_BY_HINT = _SOFTWARE | {"audiobook": 3030, "book": BOOKS, "music": AUDIO}


class Label(msgspec.Struct, frozen=True, gc=False):
    category: int
    quality: str = ""
    episodes: Episodes = NO_EPISODES
    year: int | None = None


class Name:
    """What a name says by itself."""

    __slots__ = ("_marks", "episodes", "hints", "is_video", "resolution", "source", "text", "words", "written")

    def __init__(self, name: str) -> None:
        self.written = name[:NAME_CHARACTERS].replace("_", " ")
        self.text = text = self.written.lower()
        self.words = _TOKEN.findall(_SPLIT_MARK.sub("", text))
        self._marks = list(filter(marks.MARKS.__contains__, self.words))
        if not marks.SIGNATURES.isdisjoint(self._marks):
            self._marks = [mark for mark in self._marks if mark not in marks.SIGNATURES or f"-{mark}" in text]
        self.hints = set(filter(None, map(marks.HINTS.get, self._marks)))
        self.resolution = self.first_of(marks.RESOLUTIONS)
        self.source = "Remux" if "remux" in self._marks else self.first_of(marks.SOURCES)
        self.episodes = episodes.numbered(text)
        self.is_video = bool(self.resolution) or self._seems_video()

    def first_of(self, table: dict[str, str]) -> str:
        return next(filter(None, map(table.get, self._marks)), "")

    def hinted(self) -> int:
        """The category of the last hint, since tags follow the title: `MP3.Tagger.x64` is a program."""
        last = next((hint for hint in map(marks.HINTS.get, reversed(self._marks)) if hint in _BY_HINT), "")
        if last in _SOFTWARE:
            return next(category for hint, category in _SOFTWARE.items() if hint in self.hints)
        return _BY_HINT.get(last, 0)

    def _seems_video(self) -> bool:
        if not (self.source or self.episodes or "video" in self.hints):
            return False
        is_sound = "audiobook" in self.hints or bool(self.first_of(marks.SOUNDS))
        if self.episodes and self.episodes.numbers and not is_sound:
            return True
        if self.hints.isdisjoint(("program", "mac", "console")):  # Albums and books come from the web and discs too.
            is_other = (is_sound or "book" in self.hints) and self.source in ("WEB-DL", "WEBRip", "BluRay")
            return "video" in self.hints or (bool(self.source) and not is_other)
        return bool(self.source) and "video" in self.hints and "console" not in self.hints


def needs_contents(name: Name, groups: list[str]) -> bool:
    return not name.is_video and _by_groups(*groups) not in (ADULT, OTHER)


def is_adult(name: Name | None, groups: list[str]) -> bool:
    """A title may begin with XXX, and a series or an album may be about anything."""
    if _by_groups(*groups) == ADULT:
        return True
    if name is None:
        return False
    if "xxx" in name.words:
        is_tag = "xxx" in name.words[1:] or not (name.written.startswith("xXx") or _YEAR.search(name.text))
    else:
        is_tag = ("adult" in name.hints and not name.episodes) or bool(
            "mp4-" in name.text and _SITE_CLIP.match(name.text)
        )
    return is_tag and (name.is_video or not name.first_of(marks.SOUNDS))


def label_of(name: Name, groups: list[str], size: int, extension: str = "", spotted: int = 0) -> Label:
    """`extension` is that of the main contents, and `spotted` the category that a spot gave."""
    grouped, years = _by_groups(*groups), _YEAR.findall(name.text)
    year = int(years[-1]) if years else None
    spotted = spotted if spotted in NAMES else parent_of(spotted) if parent_of(spotted) in NAMES else 0
    guess = _guess(name, grouped, extension, spotted, is_film_like=bool(year) and size > FILM_BYTES)
    label = _video(name, guess, grouped, size, year) if parent_of(guess) in (MOVIES, TV) else None
    if spotted == ADULT or is_adult(name, groups):
        return Label(ADULT, label.quality if label else "", year=year)
    if label:
        return label
    if parent_of(guess) == AUDIO:
        sound = marks.SOUNDS.get(extension) or name.first_of(marks.SOUNDS)
        is_lossless = sound in ("FLAC", "Lossless") or (not sound and grouped == 3040)
        by_sound = 3030 if grouped == 3030 or "audiobook" in name.hints else 3040 if is_lossless else 3010
        return Label(by_sound if guess == AUDIO else guess, sound, year=year)
    if guess == BOOKS:
        kind = 7030 if "comic" in name.hints else 7010 if "magazine" in name.hints else 7020
        guess = grouped if grouped in (7010, 7030) else kind
    elif guess == PC:
        guess = grouped if grouped in (4030, 4050) else 4020 if extension == "iso" or "iso" in name.words else 4010
    return Label(MISC if guess == OTHER else guess, year=year)


def _guess(name: Name, grouped: int, extension: str, spotted: int, *, is_film_like: bool) -> int:
    """A category, or a parent that is yet to be narrowed down. Any video passes for a film here."""
    if spotted and parent_of(spotted) not in (ADULT, OTHER):
        return spotted
    if name.is_video and (name.resolution or name.source != "WEBRip" or parent_of(grouped) != BOOKS):
        return 3020 if "video" in name.hints and not name.episodes and _MUSIC_VIDEO.search(name.text) else MOVIES
    inside = marks.BY_EXTENSION.get(extension, 0)
    named = name.hinted() if name.hints else 0
    if inside and inside != OTHER:
        if inside == MOVIES and not (is_film_like or _episodes(name) or parent_of(grouped) in (MOVIES, TV)):
            return 3020 if parent_of(grouped) == AUDIO else OTHER
        return named if parent_of(named) == inside else inside
    if named or inside:
        return named or (7030 if grouped == 7030 else OTHER)
    if _FANSUB.match(name.text) or (name.episodes and parent_of(grouped) in (0, MOVIES, TV)):
        return TV
    if grouped and grouped != ADULT:
        return grouped
    if " - " not in name.text and _SCENE_MUSIC.search(name.text):
        return AUDIO
    if "magazine" in name.hints:
        return BOOKS
    return PC if extension == "iso" or _VERSION.search(name.text) else MOVIES if is_film_like else OTHER


def _episodes(name: Name) -> Episodes | None:
    return name.episodes or episodes.daily(name.text) or episodes.absolute(name.text)


def _video(name: Name, guess: int, grouped: int, size: int, year: int | None) -> Label:
    hints, found = name.hints, _episodes(name)
    source = name.source or ("WEB-DL" if "web" in name.words[1:] else "")
    resolution = name.resolution or ("2160p" if "uhd" in hints else "")
    # Sonarr asks only for SD and HD, so no mere word of its title takes a numbered episode elsewhere.
    topics = set() if name.episodes else hints
    is_absolute = found is not None and not found.seasons
    is_fansub = name.text.startswith("[") and bool((is_absolute and not year) or _FANSUB.match(name.text))
    is_anime = 5070 in (guess, grouped) or "anime" in topics or is_fansub
    if is_absolute and year and not (is_anime or _SHORT_EPISODE.search(name.text)):  # As in Film.Episode.12.2031.
        found = None
    is_sport = 5060 in (guess, grouped) or ("sport" in topics and marks.HINTS.get(name.words[0]) == "sport")
    is_aired = source in ("HDTV", "SDTV")
    is_series = (is_aired and _SERIAL.search(name.text)) if year else is_aired or is_anime or parent_of(grouped) == TV
    family = TV if found or is_sport or is_series or parent_of(guess) == TV else MOVIES
    if family == TV and (is_anime or is_sport):
        category = 5070 if is_anime else 5060
    elif family == TV and not name.episodes and (5080 in (guess, grouped) or "documentary" in hints):
        category = 5080
    elif "foreign" in hints and _is_dubbed(name):
        category = 5020 if family == TV else 2010
    elif family == MOVIES and "3d" in hints and resolution:
        category = 2060
    elif resolution == "2160p":
        category = family + 45
    elif family == MOVIES and source in ("BluRay", "Remux") and _is_disc(name):
        category = 2050
    elif resolution:
        category = family + (40 if resolution in ("720p", "1080p") else 30)
    elif source or "video" in hints:  # By the scene's custom, only SD goes without saying.
        category = family + (40 if source not in ("DVD", "CAM") and size > 3 * HD_BYTES[family] else 30)
    elif parent_of(guess) == family and guess != family:
        category = guess
    else:
        category = family + 40 if size > HD_BYTES[family] else 5030 if family == TV else 2020
    return Label(category, f"{resolution} {source}".strip(), found or NO_EPISODES, year)


def _is_disc(name: Name) -> bool:
    return "video" not in name.hints and ("disc" in name.hints or ("complete" in name.words and not name.resolution))


def _is_dubbed(name: Name) -> bool:
    """The language is a tag, and so no word of a title: `Going.Dutch.720p` is not dubbed, but `Titel.DUTCH.720p` is."""
    tags = _AFTER_TITLE.search(name.text)
    words = _TOKEN.findall(_SPLIT_MARK.sub("", tags[0])) if tags else []
    # German is the one that is tagged like an ordinary word.
    stressed = {"german", *(word.lower() for word in _TOKEN.findall(name.written) if not word[1:].islower())}
    return any(
        marks.HINTS.get(word) == "foreign"
        and not after.startswith("sub")
        and (
            before in marks.MARKS
            or after in ("dl", "dubbed", "ac3", "dts", "ws")
            or ((after in marks.MARKS or not after) and (word in stressed or before == words[0]))
        )
        for before, word, after in zip(words, words[1:], [*words[2:], ""], strict=False)
    )


@lru_cache(1024)
def _by_groups(*groups: str) -> int:
    parts = ".".join(groups).lower()
    words = (set(re.split(r"[._-]", parts)) - marks.WHOLE_IN_GROUPS).union(parts.split("."))
    return next((category for word, category in marks.BY_GROUP.items() if word in words), 0)
