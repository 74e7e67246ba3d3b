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
    r"[-.](?:(?<=web.)(?=dl)|(?<=blu.)(?=ray)|(?<=\b[hx].)(?=26[45])|(?<=dvd.)(?=r\b)|(?<=\be.)(?=book))"
)
_YEAR = re.compile(r"[ .(\[-](19\d\d|20[0-4]\d)\b")
_FANSUB = re.compile(r"\[[^\]]+\][ .]?\w.*(?: - \d|\[[0-9a-f]{8}\])")
_SCENE_MUSIC = re.compile(r"-[^.]+-(?:19|20)\d\d-\w+$")
_VERSION = re.compile(r"\bv\d+\.\d")
_AFTER_TITLE = re.compile(r"\b(?:(?:19|20)\d\d|s\d+(?:e\d+)*)\b.*")
# Earlier ones win.
_BY_HINT = {
    "console": CONSOLE, "audiobook": 3030, "book": BOOKS, "music": AUDIO, "mac": 4030, "game": 4050, "program": PC,
}  # fmt: skip


class Label(msgspec.Struct, frozen=True, gc=False):
    category: int
    quality: str = ""
    episodes: Episodes = NO_EPISODES
    year: int | None = None


class Name:
    """What a name says by itself."""

    __slots__ = ("_marks", "episodes", "hints", "is_video", "resolution", "source", "text", "words")

    def __init__(self, name: str) -> None:
        self.text = text = name[:NAME_CHARACTERS].lower().replace("_", " ")
        self.words = _TOKEN.findall(_SPLIT_MARK.sub("", text))
        self._marks = list(filter(marks.MARKS.__contains__, self.words))
        self.hints = set(filter(None, map(marks.HINTS.get, self._marks)))
        self.resolution = self.first_of(marks.RESOLUTIONS)
        self.source = "Remux" if "remux" in self._marks else self.first_of(marks.SOURCES)
        self.episodes = episodes.numbered(text)
        is_episode = bool(self.episodes and self.episodes.numbers) and self.hints.isdisjoint(("music", "audiobook"))
        is_encoded = bool(self.source or "video" in self.hints) and self.hints.isdisjoint(("program", "mac", "console"))
        self.is_video = is_episode or is_encoded or bool(self.resolution)

    def first_of(self, table: dict[str, str]) -> str:
        return next(filter(None, map(table.get, self._marks)), "")


def needs_contents(name: Name, groups: list[str]) -> bool:
    return not name.is_video and _by_groups(*groups) not in (ADULT, OTHER)


def label_of(name: Name, groups: list[str], size: int, extension: str = "", spotted: int = 0) -> Label:
    """`extension` is that of the main contents, and `spotted` the category that a spot gave."""
    grouped, years = _by_groups(*groups), _YEAR.findall(name.text)
    year = int(years[-1]) if years else None
    spotted = spotted if spotted in NAMES else parent_of(spotted) if parent_of(spotted) in NAMES else 0
    guess = _guess(name, grouped, extension, spotted, is_film_like=bool(year) and size > FILM_BYTES)
    label = _video(name, guess, grouped, size, year) if parent_of(guess) in (MOVIES, TV) else None
    if ADULT in (grouped, spotted) or _is_adult(name):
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
    if name.is_video:
        return MOVIES
    inside = marks.BY_EXTENSION.get(extension, 0)
    named = next((category for hint, category in _BY_HINT.items() if hint in name.hints), 0) if name.hints else 0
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
    is_anime = 5070 in (guess, grouped) or "anime" in hints or bool(_FANSUB.match(name.text))
    if found and not found.seasons and year and not is_anime:  # As in Film.Episode.12.2031.
        found = None
    is_sport = 5060 in (guess, grouped) or ("sport" in hints and marks.HINTS.get(name.words[0]) == "sport")
    is_broadcast = TV in (parent_of(guess), parent_of(grouped)) or source in ("HDTV", "SDTV")
    family = TV if found or is_sport or parent_of(guess) == TV or (not year and (is_broadcast or is_anime)) else MOVIES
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
    elif family == MOVIES and "disc" in hints and "video" not in hints and source in ("BluRay", "Remux"):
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


def _is_dubbed(name: Name) -> bool:
    """The language is a tag, next to the year or the episode or another tag, and so no word of a title."""
    tags = _AFTER_TITLE.search(name.text)
    words = _TOKEN.findall(_SPLIT_MARK.sub("", tags[0])) if tags else []
    return any(
        marks.HINTS.get(word) == "foreign"
        and not after.startswith("sub")
        and (after in marks.MARKS or after in ("dl", "dubbed", "ac3", "dts", "ws", "") or before in marks.MARKS)
        for before, word, after in zip(words, words[1:], [*words[2:], ""], strict=False)
    )


def _is_adult(name: Name) -> bool:
    """A title may begin with XXX, and a series may be about anything."""
    if "xxx" in name.words:
        return "xxx" in name.words[1:] or not _YEAR.search(name.text)
    return "adult" in name.hints and not name.episodes


@lru_cache(1024)
def _by_groups(*groups: str) -> int:
    words = set(re.split(r"[._-]", ".".join(groups).lower()))
    return next((category for word, category in marks.BY_GROUP.items() if word in words), 0)
