"""The search page's form, as a query."""

import re
from collections.abc import Mapping

from werkzeug.exceptions import BadRequest

from protocol.categories import parse_category
from protocol.entry import KEPT_STATES, State
from protocol.release import DAY
from storage.catalog import MOST_OFFSET, Query

PAGE_RELEASES = 50
LAST_PAGE = MOST_OFFSET // PAGE_RELEASES
TEXT_MAX_CHARACTERS = 1000

FIELDS = ("q", "cat", "poster", "group", "min", "max", "days", "show", "page")
SHOWN = {"": (State.LISTED,), "all": KEPT_STATES, "pending": (State.PENDING,), "dropped": (State.GARBAGE,)}


def filled_in(arguments: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name in FIELDS if (value := arguments.get(name, "").strip())}


def query_of(form: Mapping[str, str], adult: bool) -> Query:
    if any(len(value) > TEXT_MAX_CHARACTERS for value in form.values()):
        raise BadRequest(f"A search may have up to {TEXT_MAX_CHARACTERS:,} characters.")
    category, show, page = parse_category(form.get("cat", "")), form.get("show", ""), _scaled(form, "page", 1) or 1
    if "cat" in form and not category:
        raise BadRequest("There is no such category.")
    if show not in SHOWN:
        raise BadRequest(f"show must be one of {', '.join(filter(None, SHOWN))}.")
    if page > LAST_PAGE:
        raise BadRequest(f"The pages end at {LAST_PAGE:,}: narrow the search.")
    return Query(
        text=form.get("q", ""),
        states=SHOWN[show],
        limit=PAGE_RELEASES,
        offset=(page - 1) * PAGE_RELEASES,
        categories=[category] if category else [],
        poster=form.get("poster", ""),
        group=form.get("group", "").replace("\0", ""),
        min_size=_scaled(form, "min", 10**6),
        max_size=_scaled(form, "max", 10**6),
        max_age=_scaled(form, "days", DAY),
        adult=adult,
        locked=bool(show),
    )


def _scaled(form: Mapping[str, str], name: str, unit: int) -> int | None:
    if name not in form:
        return None
    if not re.fullmatch("[0-9]{1,9}", form[name]):
        raise BadRequest(f"{name} must be a whole number of up to 9 digits.")
    return int(form[name]) * unit
