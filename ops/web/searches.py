"""What a Newznab client's search asks for. An empty parameter is absent, and an unknown one is ignored."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from protocol.categories import AUDIO, BOOKS, MOVIES, TV
from protocol.newznab import PAGE_ITEMS, ApiError
from protocol.release import DAY
from storage.catalog import MOST_OFFSET, Query

# With the categories that each searches unless it is given some.
FUNCTIONS = {"search": (), "tvsearch": (TV,), "movie": (MOVIES,), "music": (AUDIO,), "book": (BOOKS,)}

_WORDS = ("q", "artist", "album", "track", "author", "title")
_FOREIGN_ID = re.compile(r"(\w+db|r|rage|tvrage|tvmaze|trakt|douban|mal|anilist)id")
_LISTS = ("cat", "group")
_HUGE = 10**15


def read_parameters(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """By their names in lower case. A repeated list adds up; of anything else the first counts."""
    given: dict[str, str] = {}
    for written, value in pairs:
        name = written.lower()
        if name in _LISTS and name in given:
            given[name] += f",{value}"
        elif value.strip():
            given.setdefault(name, value.strip())
    return given


def read_search(function: str, parameters: Mapping[str, str], adult: bool) -> Query | None:
    """None if it asks for an id that nothing here has."""
    given = dict(parameters)
    for name in ("minage", "minsize", "maxsize"):  # Prowlarr fills these from the wrong value.
        if given.get(name) == given.get("maxage"):
            given.pop(name, None)

    def number(name: str, prefix: str = "") -> int | None:
        return _number(name, given[name].lower().removeprefix(prefix)) if name in given else None

    def seconds(name: str) -> int | None:
        return (number(name) or 0) * DAY or None

    day, limit, offset = re.fullmatch(r"(\d\d?)/(\d\d?)", given.get("ep", "")), number("limit"), number("offset") or 0
    if offset > MOST_OFFSET:
        raise ApiError(201, f"Incorrect parameter (offset is above {MOST_OFFSET})")
    categories = [_number("cat", each) for each in given.get("cat", "").replace(",", " ").split() if each != "-1"]
    query = Query(
        text=" ".join(given[name] for name in _WORDS if name in given),
        limit=min(limit or PAGE_ITEMS, PAGE_ITEMS),
        offset=offset,
        categories=categories or FUNCTIONS[function],
        poster=given.get("poster", ""),
        group=given.get("group", "").removeprefix("-1"),
        min_size=number("minsize"),
        max_size=number("maxsize") or None,
        min_age=seconds("minage"),
        max_age=seconds("maxage"),
        season=number("season", "s"),
        episode=None if day else number("ep", "e"),
        day=int(day[1]) * 100 + int(day[2]) if day else None,
        year=None if function == "tvsearch" else number("year"),  # An episode's name rarely has its series' year.
        imdb=number("imdbid", "tt"),
        adult=adult,
        locked=given.get("password") == "1",
    )
    if query.imdb is None and any(map(_FOREIGN_ID.fullmatch, given)):
        return None
    is_search = query.text.strip("*") or query.min_age or (query.season, query.episode, query.imdb) != (None,) * 3
    return replace(query, feed=not is_search)


def _number(name: str, text: str) -> int:
    if not re.fullmatch("[0-9]+", text):
        raise ApiError(201, f"Incorrect parameter ({name})")
    return min(int(text.lstrip("0")[:16] or 0), _HUGE)
