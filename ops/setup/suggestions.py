"""Groups worth offering to someone who has none yet."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from protocol.nntp import Marks

PER_TOPIC = 3

_TOPICS = {
    "TV": r"\b(tv|teevee|hdtv|tvseries|series)\b",
    "Films": r"\b(movies?|moovee|films?|x264|x265|bluray|dvdr?)\b",
    "Music": r"\b(sounds|mp3|flac|lossless|music)\b",
    "Books": r"books?\b|\bcomics\b",
    "Mixed": r"\bbinar",
}
_ADULT = r"erotic|xxx|porn|sex|adult|nude|hentai"


class Suggestion(NamedTuple):
    group: str
    topic: str
    articles: int


def suggest(active: Mapping[str, Marks]) -> list[Suggestion]:
    """The largest binary groups of each topic. A server without any has its largest groups of all offered."""
    decent = [name for name in by_size(active) if active[name].high >= active[name].low and not re.search(_ADULT, name)]
    found: dict[str, list[str]] = {topic: [] for topic in _TOPICS}
    for name in [name for name in decent if re.search(_TOPICS["Mixed"], name)] or decent:
        found[next((topic for topic, words in _TOPICS.items() if re.search(words, name)), "Mixed")].append(name)
    return [Suggestion(name, topic, size_of(active[name])) for topic in found for name in found[topic][:PER_TOPIC]]


def by_size(active: Mapping[str, Marks]) -> list[str]:
    return sorted(active, key=lambda name: (-size_of(active[name]), name))


def size_of(marks: Marks) -> int:
    return max(marks.high - marks.low + 1, 0)
