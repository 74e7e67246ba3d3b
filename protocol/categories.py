"""Newznab's standard categories."""

from collections.abc import Iterable

MOVIES, AUDIO, PC, TV, ADULT, BOOKS, OTHER = range(2000, 9000, 1000)
CONSOLE, ANIME, MISC, HASHED = 1000, 5070, 8010, 8020

# By parent: its name, and its children's. One without children holds releases itself.
TREE: dict[int, tuple[str, dict[int, str]]] = {
    CONSOLE: ("Console", {}),
    MOVIES: (
        "Movies",
        {2010: "Foreign", 2020: "Other", 2030: "SD", 2040: "HD", 2045: "UHD", 2050: "BluRay", 2060: "3D"},
    ),
    AUDIO: ("Audio", {3010: "MP3", 3020: "Video", 3030: "Audiobook", 3040: "Lossless"}),
    PC: ("PC", {4010: "0day", 4020: "ISO", 4030: "Mac", 4050: "Games"}),
    TV: (
        "TV",
        {5020: "Foreign", 5030: "SD", 5040: "HD", 5045: "UHD", 5060: "Sport", 5070: "Anime", 5080: "Documentary"},
    ),
    ADULT: ("XXX", {}),
    BOOKS: ("Books", {7010: "Mags", 7020: "EBook", 7030: "Comics"}),
    OTHER: ("Other", {MISC: "Misc", HASHED: "Hashed"}),
}
NAMES = {parent: name for parent, (name, _) in TREE.items()} | {
    child: f"{name}/{own}" for name, children in TREE.values() for child, own in children.items()
}


def parent_of(category: int) -> int:
    return category // 1000 * 1000


def offered(adult: bool) -> dict[int, tuple[str, dict[int, str]]]:
    return {parent: branch for parent, branch in TREE.items() if adult or parent != ADULT}


def leaves(categories: Iterable[int], adult: bool) -> list[int]:
    """Those that hold releases, among the categories and their children. No categories means all."""
    wanted = set(categories)
    return [
        leaf
        for parent, (_, children) in offered(adult).items()
        for leaf in children or [parent]
        if not wanted or leaf in wanted or parent in wanted
    ]


def parse_category(text: str) -> int | None:
    """An id, or a name such as `tv/hd`."""
    return next((each for each, name in NAMES.items() if text.strip().lower() in (str(each), name.lower())), None)
