"""Finding the newest matches, at a cost that does not grow with the catalog.

An inverted index cannot give its matches in order, and an ordered one may have to read everything to find a rare word.
So a search reads the newest listings in order, which shows how dense its matches are. It then asks the inverted index
for a span of time that should hold the rest, and for further spans while it lacks any.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from protocol import terms
from protocol.categories import leaves
from protocol.entry import State
from protocol.episodes import Episodes
from protocol.names import split_name
from protocol.text import ILLEGAL
from storage.database import Session

FIRST_READ = 1000  # Listings, besides twice the matches that are wanted.
SPARE_MATCHES = 2000  # A span with more, besides twice those that are lacking, is halved rather than sorted.
MARGIN = 1.5
_ENDLESS = 2**62


@dataclass(frozen=True, slots=True)
class Query:
    text: str = ""
    states: Sequence[State] = (State.LISTED,)
    limit: int = 100
    offset: int = 0
    categories: Sequence[int] = ()  # A parent covers its children.
    poster: str = ""  # Words of the name or address.
    group: str = ""  # Any of several, if commas part them.
    min_size: int | None = None  # Bytes.
    max_size: int | None = None
    min_age: float | None = None  # Seconds since it was posted.
    max_age: float | None = None
    season: int | None = None
    episode: int | None = None
    day: int | None = None  # Of a daily show: month and day, as in 307.
    year: int | None = None
    imdb: int | None = None  # As its nfo gives it.
    adult: bool = False
    locked: bool = False  # Also those that are encrypted, with no known password. Unlisted states imply it.
    feed: bool = False  # In the order of announcing, not of posting.


def find(session: Session, query: Query, wanted: int) -> list[int]:
    """The ids of up to that many matches, newest first. Needs a transaction of its own."""
    session.run("catalog/begin_search")
    filters = _filters(query)
    if not wanted or not filters["categories"]:
        return []
    found = _pending(session, query, filters) + _newest_first(session, query, filters, wanted)
    return list(dict.fromkeys(found))[:wanted]


def _newest_first(session: Session, query: Query, filters: dict[str, Any], wanted: int) -> list[int]:
    first, last = filters["posted_from"], _ENDLESS if query.feed else filters["posted_to"]
    step = session.row("catalog/newest", **filters, first=first, last=last, read=FIRST_READ + 2 * wanted, limit=wanted)
    if step.edge is None:
        return list(step.ids)
    found, last, floor, crowded = dict.fromkeys(step.ids), step.edge, max(first, step.oldest), None
    has_tags = any(filters[key] for key in ("wanted", "category_tags", "size_tags"))
    while len(found) < wanted and last >= floor:
        lacking = wanted - len(found)
        if crowded is None or crowded > last:
            first = max(last - int((step.newest - last + 1) * max(MARGIN * lacking / (len(found) or 0.5), 0.5)), floor)
        else:
            first = (crowded + last + 1) // 2
        # All that is newer has few matches, as was seen. Eras would only be more for the index to read.
        is_the_rest = first == step.oldest and has_tags and query.min_age is None
        eras = None if is_the_rest else terms.any_of(terms.eras_between(first, last))
        limit = SPARE_MATCHES + 2 * lacking if last - first >> terms.ERA_BITS[0] else None
        ids = session.row("catalog/between", **filters, first=first, last=last, era_tags=eras, limit=limit).ids
        if len(ids) == limit:
            crowded = first
        else:
            found.update(dict.fromkeys(ids))
            last = first - 1
    return list(found)


def _pending(session: Session, query: Query, filters: dict[str, Any]) -> list[int]:
    name = ILLEGAL.sub("", query.text[: terms.QUERY_CHARACTERS]).encode(errors="replace").decode().strip(' "')
    if not name or {State.LISTED, State.PENDING}.isdisjoint(query.states):
        return []
    return [row.release for row in session.rows("catalog/pending", **filters, names=[name, split_name(name).stem])]


def _filters(query: Query) -> dict[str, Any]:
    wording, tags, now = terms.read_query(query.text), _tags(query), time.time()
    categories = leaves(query.categories, query.adult)
    least, most = (
        min(query.min_size or 0, _ENDLESS),
        _ENDLESS if query.max_size is None else min(query.max_size, _ENDLESS),
    )
    return {
        "feed": query.feed,
        "wanted": " & ".join(filter(None, [wording.wanted, tags, _state_tags(query.states)])) or None,
        "unwanted": wording.unwanted,
        "tags": tags or None,
        "states": list(map(str, query.states)),
        "locked": query.locked or set(query.states) != {State.LISTED},
        "categories": categories,
        "category_tags": terms.any_of(f"c={each}" for each in categories) if query.categories else None,
        "min_size": least,
        "max_size": most,
        "size_tags": terms.any_of(terms.size_tags(least, most)) if (least, most) != (0, _ENDLESS) else None,
        "posted_from": 0 if query.max_age is None else int(max(now - query.max_age, 0)),
        "posted_to": int(max(now - query.min_age, 0)) if query.min_age else _ENDLESS,
    }


def _tags(query: Query) -> str:
    def only(number: int | None) -> range:
        return range(0) if number is None else range(number, number + 1)

    tags = terms.episode_tags(Episodes(only(query.season), only(query.episode), query.day))
    tags += [f"{key}={value}" for key, value in (("y", query.year), ("i", query.imdb)) if value is not None]
    if query.poster.strip():
        tags += terms.poster_tags(query.poster).split() or [terms.NOTHING]
    groups = [terms.group_tag(group) for group in query.group[: terms.QUERY_CHARACTERS].split(",") if group.strip()]
    return " & ".join(filter(None, [terms.all_of(tags), f"({terms.any_of(groups)})" if groups else ""]))


def _state_tags(states: Sequence[State]) -> str:
    """Only unlisted releases have one: a tag that most listings share is slow to skip through."""
    return "" if State.LISTED in states else f"({terms.any_of(f'u={state}' for state in states)})"
