"""The keys under which sightings may belong together, and the links by which stored releases are found again."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from actors.window.strays import ANONYMOUS_LENGTH
from protocol.keys import hash_key
from protocol.names import Kind, fold, is_disc_file, is_release_name
from protocol.release import KIND, MINUTE, OPEN_SECONDS, PAUSE_SECONDS, TITLE, Sighting
from protocol.segments import unpack

Key = tuple[str, str, str]  # Poster, what is shared, and the judge's rule: garbage only ever joins its like.

COUNTING_SECONDS = 30 * MINUTE  # Files that count through one total are at most this far apart.
BATCH_FILES = 100
SIDECARS = frozenset((Kind.PAR2, Kind.SIDECAR))
DIGITS = re.compile(r"\d+")

_SPOKEN_EPISODE = re.compile(r"s\d+e\d+|(?:episode|folge)[ ._]?\d", re.I)  # "Artist - 05" is a track.
_STEM_KINDS = SIDECARS | {Kind.ARCHIVE, Kind.VIDEO}
_NO_MEMBERS = SIDECARS | {Kind.ARCHIVE}
_AUDIO = Kind.AUDIO  # Looking up a member of an enum is slow.
_fold = lru_cache(1 << 14)(fold)


def identity(sighting: Sighting) -> Key:
    return (sighting.poster, _fold(sighting.title), sighting.rule) if sighting.title else stem_key(sighting)


def stem_key(sighting: Sighting) -> Key:
    if sighting.readable:
        return sighting.poster, _fold(sighting.stem), sighting.rule
    is_anonymous = len(sighting.stem) >= ANONYMOUS_LENGTH  # Many tools change the poster with every article.
    return "" if is_anonymous else sighting.poster, sighting.stem, sighting.rule


def sidecar_keys(sightings: Iterable[Sighting]) -> set[Key]:
    """The stems by which a sidecar and its release can find each other, when a title hides them."""
    one_of_each = {(it.poster, it.stem, it.rule): it for it in sightings if it.kind in _STEM_KINDS}
    return set(map(stem_key, one_of_each.values()))


def are_sidecars(sightings: Iterable[Sighting]) -> bool:
    return SIDECARS.issuperset(map(KIND, sightings))


def tag_key(sighting: Sighting) -> Key | None:
    if not sighting.tag or (sighting.files < 2 and len(sighting.tag) < ANONYMOUS_LENGTH):
        return None
    poster = "" if len(sighting.tag) >= ANONYMOUS_LENGTH else sighting.poster
    return poster, f"\ttag {sighting.files} {sighting.tag}", sighting.rule


def counter_key(sighting: Sighting) -> Key:
    return sighting.poster, f"\tcounter {sighting.files}", sighting.rule


def album_key(sightings: Sequence[Sighting]) -> Key | None:
    """For the sightings of a lone file that could be a member of an album."""
    head = sightings[0]
    if head.kind in _NO_MEMBERS or sightings[-1].name != head.name or any(it.name != head.name for it in sightings):
        return None
    if not (DIGITS.search(head.stem) and (head.readable or head.stem.isdigit())):
        return None
    if head.kind not in (Kind.PICTURE, Kind.AUDIO) and (
        is_release_name(f"{head.title} {head.stem}") or is_disc_file(head.name)
    ):
        return None
    if head.kind is Kind.AUDIO and _SPOKEN_EPISODE.search(head.stem):
        return None
    return head.poster, DIGITS.sub("#", f"\talbum {head.title}\t{head.name}").casefold(), head.rule


def series_key(sighting: Sighting) -> Key:
    """What the members of an album share with each other, and with a sidecar that is named for them all."""
    return sighting.poster, "\tseries " + _fold(DIGITS.sub("", sighting.title or sighting.stem)), sighting.rule


def by_identity(sightings: Iterable[Sighting]) -> dict[Key, list[Sighting]]:
    groups: dict[Key, list[Sighting]] = defaultdict(list)
    for sighting in sightings:
        groups[identity(sighting)].append(sighting)
    return groups


def links(key: Key, sightings: Sequence[Sighting]) -> Iterator[tuple[int, int]]:
    """For sightings of one identity: the hash of each key that could join them to others, and its reach in seconds."""
    yield hash_key(key), OPEN_SECONDS
    if album_key(sightings) or are_sidecars(sightings):
        yield hash_key(series_key(sightings[0])), OPEN_SECONDS
    if any(map(TITLE, sightings)):
        for stem in sidecar_keys(sightings) - {key}:
            yield hash_key(stem), OPEN_SECONDS
    for each in {(it.files, it.tag, not it.title or it.kind is _AUDIO): it for it in sightings}.values():
        if tag := tag_key(each):
            yield hash_key(tag), PAUSE_SECONDS
        if each.files >= BATCH_FILES:
            yield hash_key(counter_key(each)), PAUSE_SECONDS
        elif each.files > 1 and (not each.title or each.kind is Kind.AUDIO):
            yield hash_key(counter_key(each)), COUNTING_SECONDS


def article_link(sighting: Sighting) -> int:
    """By which an NZB finds a release, whatever subjects it gives."""
    return hash_key(("\tarticle", unpack(sighting, 1)[1][0].decode()))
