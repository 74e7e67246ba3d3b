"""`search` and `show`."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

import msgspec

from actors.cataloguer.labelling import label_all
from ops import terminal
from ops.config import parse_age
from ops.errors import Problem
from ops.site import Site, configured, opened
from protocol.categories import NAMES, parse_category
from protocol.entry import KEPT_STATES, Entry, State, format_id, parse_id
from protocol.release import File
from storage.catalog import Catalog, Query


def search(words: list[str], category: str, unlisted: bool, garbage: bool, as_json: bool, **filters: Any) -> None:
    states = (State.GARBAGE,) if garbage else KEPT_STATES if unlisted else (State.LISTED,)
    try:
        filters |= {name: _bytes(filters[name]) for name in ("min_size", "max_size") if filters[name] is not None}
        filters |= {name: parse_age(filters[name]) for name in ("min_age", "max_age") if filters[name] is not None}
    except ValueError as error:
        raise Problem(str(error)) from error
    categories = [_category(each) for each in category.split(",") if each]
    with _labelled() as site:
        adult = site.config.catalog.adult or garbage
        query = Query(" ".join(words), states, categories=categories, adult=adult, locked=True, **filters)
        entries = Catalog(site.database).search(query)
    if as_json:
        terminal.say_json(list(map(_as_json, entries)))
    elif entries:
        terminal.table(map(entry_row, entries))
    else:
        terminal.say("No release matches. `newsreel status` shows what has been indexed.", sys.stderr)


def entry_row(entry: Entry) -> tuple[str, ...]:
    note = "" if entry.state is State.LISTED else f"  [{entry.rule or entry.state}]"
    return format_id(entry.id), terminal.moment(entry.first), terminal.size(entry.size), entry.label + note


def show(release: str, as_json: bool) -> None:
    with _labelled() as site:
        catalog = Catalog(site.database)
        entry, files = get_release(catalog, release)
        merges = catalog.merges(entry.id)
    if as_json:
        listing = [{"name": it.head.name, "size": it.size, "segments": it.have, "total": it.head.total} for it in files]
        log = [asdict(it) | {"release": format_id(it.release)} for it in merges]
        terminal.say_json(_as_json(entry) | {"files": listing, "merges": log})
        return
    found = entry.findings
    facts = {
        "Title": entry.label,
        "Id": format_id(entry.id),
        "State": f"{entry.state} (rule {entry.rule})" if entry.rule else entry.state,
        "Category": ", ".join(filter(None, [NAMES[entry.category], entry.quality])),
        "Named by": "" if entry.label == entry.title else f"{entry.named_by}; posted as {entry.title}",
        "Posted": f"{terminal.moment(entry.first)} by {entry.poster}",
        "Groups": ", ".join(entry.groups),
        "Tool": entry.tool,
        "Size": terminal.size(entry.size),
        "Files": f"{entry.files:,} of {entry.file_total:,}" if entry.file_total else f"{entry.files:,}",
        "Segments": f"{entry.segments:,} of {entry.segment_total:,}",
        "Password": entry.known_password or ("needed, not known" if found and found.passworded else ""),
        "Inside": found.inner_name if found else "",
        "IMDb": found.imdb if found else "",
        "Warning": "an article's body is missing or damaged"
        if found and (found.body_missing or found.body_damaged)
        else "",
    }
    terminal.table((name, value) for name, value in facts.items() if value)
    terminal.say()
    terminal.table((terminal.size(it.size), f"{it.have}/{it.head.total}", it.head.name) for it in files)
    if merges:
        terminal.say()
        terminal.table((f"merged by {it.evidence}", format_id(it.release), it.title) for it in merges)
    for line in ["", *found.nfo.expandtabs().splitlines()] if found and found.nfo else ():
        terminal.say(line)


@contextmanager
def _labelled() -> Iterator[Site]:
    """No daemon may be running to do it."""
    with opened(*configured()) as site:
        with terminal.Progress() as progress:
            label_all(site.database, lambda done: progress.show(f"{done:,} releases labelled"))
        yield site


def _category(text: str) -> int:
    category = parse_category(text)
    if category is None:
        raise Problem(f"{text!r} is not a category: they are {', '.join(NAMES.values())}")
    return category


def _bytes(text: str) -> int:
    size = re.fullmatch(r"([0-9]{1,15}(?:\.[0-9]+)?) ?([kmgt]?)(i?)b?", text.strip().lower())
    if not size:
        raise ValueError(f'{text!r} is not a size such as "700MB" or "1.5GB"')
    return int(float(size[1]) * (1024 if size[3] else 1000) ** " kmgt".index(size[2] or " "))


def get_release(catalog: Catalog, release: str) -> tuple[Entry, list[File]]:
    release_id = parse_id(release)
    if release_id is None:
        raise Problem(f"{release!r} is not a release's id: `newsreel search` shows them")
    found = catalog.get(release_id)
    if not found:
        raise Problem(f"no release has the id {release}")
    return found


def _as_json(entry: Entry) -> dict[str, Any]:
    values = msgspec.structs.asdict(entry)
    del values["name"], values["readable"]
    named = {"title": entry.label, "posted_title": entry.title, "password": entry.known_password}
    return values | named | {"id": format_id(entry.id)}
