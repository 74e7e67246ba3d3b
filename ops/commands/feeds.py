"""`feeds`: how the feeds are doing, or the entries that match."""

import sys
from dataclasses import replace

from ops import terminal
from ops.site import configured, opened
from storage.feeds import Announcement, Feeds, Health

LISTED_TROUBLES = 10_000


def feeds(words: list[str], as_json: bool, limit: int = 50) -> None:
    with opened(*configured()) as site:
        store = Feeds(site.database)
        found = store.search(words, limit) if words else store.health(LISTED_TROUBLES)
    if isinstance(found, Health) and not (site.config.feeds.urls or site.config.feeds.opml):
        found = replace(found, feeds=0, failing=0, dead=0, pages=0, troubles=[])  # No poller runs to strike them off.
    if as_json:
        terminal.say_json(found)
    elif isinstance(found, Health):
        _show_health(found)
    else:
        _show_entries(found)


def _show_entries(entries: list[Announcement]) -> None:
    if not entries:
        terminal.say("No entry matches. `newsreel feeds` shows what has been read.", sys.stderr)
    terminal.table((terminal.moment(entry.time), entry.title, entry.feed) for entry in entries)


def _show_health(health: Health) -> None:
    if not (health.feeds or health.entries):
        terminal.say("No feed has been polled. List some under [feeds], then start `newsreel run` or `newsreel sync`.")
        return
    facts = {
        "Feeds": f"{health.feeds:,} ({health.failing:,} failing, {health.dead:,} dead)",
        "Entries": f"{health.entries:,}",
        "Read": ", ".join(f"{count:,} {outcome}" for outcome, count in health.outcomes.items()),
        "Older pages": f"{health.pages:,} waiting" if health.pages else "",
    }
    terminal.table((name, value) for name, value in facts.items() if value)
    if health.troubles:
        terminal.say()
        terminal.table(
            ("dead" if it.dead else "failing", it.feed, f"{it.cause}; next try {terminal.moment(it.retry_at)}")
            for it in health.troubles
        )
