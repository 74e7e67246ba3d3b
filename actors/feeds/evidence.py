"""Which entry names which release. The answer depends on what is stored, not on the order in which it came."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from actors.probe.naming import is_name
from protocol.bodies.values import clean_name
from protocol.feeds import hashes_of
from protocol.names import fold, split_name
from protocol.randomness import is_readable
from protocol.words import words_of
from storage.feeds import MOST_NAMESAKES, Announced, Posted, Renaming

RANDOM_MIN_CHARS = 8
NUMBER_MIN_DIGITS = 16  # Shorter ones are dates, times and counters.

_LETTERS = re.compile(r"[^\W\d_]{2,}")
# The words of file names that cameras, rippers and installers make up.
_STOCK = re.compile(
    r"bluray|cd|chapter|cover|disk|dsc[fn]?|dvd|ep|episode|folder|gopr|img|install(er)?|mvi|my|of|pxl|rip|season|setup"
    r"|the|vid|vol(ume)?|hd|hdtv|web|dl",
)


def renamings(releases: Sequence[Posted], entries: Sequence[Announced]) -> Iterator[tuple[Renaming, str]]:
    """For releases and entries that share a mark. Each renaming comes with its evidence."""
    claims, namesakes = defaultdict(list), defaultdict(list)
    for entry in entries:
        claims[split_name(entry.file_name).stem.lower()].append(entry.title)
    for release in releases:
        namesakes[release.title.lower()].append(release)
    is_whole = max(len(releases), len(entries)) < MOST_NAMESAKES
    for stem, alike in namesakes.items():
        by_file = min(claims[stem]) if is_whole and _is_unambiguous(alike, claims[stem]) else None
        for release in alike:
            title: str | None
            if hashed := _hashed_titles(release):
                title, evidence = hashed[0] if len(hashed) == 1 else None, "hash"
            elif claims[stem]:
                title, evidence = by_file, "file_name"
            else:
                continue
            title = title and clean_name(title)
            if (title is None or is_name(title)) and _changes(release, title):
                yield _renaming(release, title), evidence if title else "withdrawn"


def is_distinctive(stem: str) -> bool:
    """Whether two people would be unlikely to give a file this name."""
    words = _LETTERS.findall(stem.lower())
    own = [word for word in words if not _STOCK.fullmatch(word) and (is_name(word) or not is_readable(word))]
    if not any(map(str.isalpha, stem)):
        return sum(map(str.isdigit, stem)) >= NUMBER_MIN_DIGITS
    if not is_readable(stem):
        return len(stem) >= RANDOM_MIN_CHARS and (bool(own) or not words)
    return len(own) > 2 or (len(own) == 2 and re.search(r"\d|\w-\w", stem) is not None)


def _hashed_titles(release: Posted) -> list[str]:
    """Those whose hash is its title, or else stands in its subjects beside the names of its files."""
    titles = {digest: title for title in release.hints for digest in hashes_of(title)}
    if own := titles.get(release.title.lower()):
        return [own]
    return list({titles[word] for word in release.words if word in titles})


def _is_unambiguous(releases: Sequence[Posted], titles: Sequence[str]) -> bool:
    """Chance never repeats a random name, so that is a repost. A readable one may have occurred to two posters."""
    stem = releases[0].title
    is_shared = is_readable(stem) and len({release.poster for release in releases}) > 1
    return is_distinctive(stem) and not is_shared and len(set(map(fold, titles))) == 1


def _changes(release: Posted, title: str | None) -> bool:
    if release.named_by == "feed":
        return release.name != title
    is_vouched_for = release.named_by == "spot" or (release.named_by == "import" and is_name(release.name or ""))
    return not is_vouched_for and title not in (None, release.title)


def _renaming(release: Posted, title: str | None) -> Renaming:
    former = release.name if release.named_by == "feed" else None
    return Renaming(release.id, title, tuple(words_of(title or "")), tuple(words_of(former or "")))
