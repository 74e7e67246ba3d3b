"""Sightings to releases: one pure function of the articles, whatever their order and however batches cut them.

It serves new batches, late parts, re-uploads, seams, restarts and joins across groups alike.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from operator import attrgetter, itemgetter

from actors.window.identity import (
    BATCH_FILES,
    COUNTING_SECONDS,
    Key,
    album_key,
    counter_key,
    series_key,
    sidecar_keys,
    tag_key,
)
from actors.window.upload import MAIN_KINDS, MOST_CANDIDATES, Context, Upload, gather, in_order, is_counted
from protocol.names import Kind, is_disc_file
from protocol.release import FILES, OPEN_SECONDS, PAUSE_SECONDS, TAG, TITLE, Sighting

BATCH_RELEASES = 20

_GROUP_AND_TIME = attrgetter("group", "first")
_DISC = re.compile(r"(?:cd|dvd|dis[ck])[ ._]?\d+", re.I)


def assemble(by_identity: Mapping[Key, list[Sighting]], merged: Mapping[int, int]) -> list[Upload]:
    """`merged` gives the release of each piece that bodies have placed."""
    uploads = [copy for key, same in by_identity.items() for copy in _copies(key, same)]
    uploads = _regroup(uploads, _tag, lambda kin: gather(kin, PAUSE_SECONDS, _complements))
    uploads = _fold_sidecars(uploads, _names_of)
    uploads = _regroup(uploads, lambda upload: album_key(upload.sightings), _albums)
    uploads = _fold_sidecars(uploads, _series_of)
    uploads = _regroup(uploads, _counter, lambda kin: gather(kin, COUNTING_SECONDS, _counts_on))
    uploads = _regroup(uploads, large_counter, _mark_batches)
    return _regroup(uploads, lambda upload: _merged_into(upload, merged), _unite) if merged else uploads


def _regroup(
    uploads: list[Upload], key_of: Callable[[Upload], Hashable], rule: Callable[[list[Upload]], list[Upload]]
) -> list[Upload]:
    """Apply a rule to each set of uploads that share a key."""
    kin: dict[Hashable, list[Upload]] = defaultdict(list)
    for upload in uploads:
        kin[key_of(upload)].append(upload)
    return [each for key, some in kin.items() for each in (rule(some) if key and len(some) > 1 else some)]


# One identity: re-uploads, late parts, and uploads across groups.


def _copies(identity: Key, sightings: list[Sighting]) -> list[Upload]:
    uploads = [each for burst in _bursts(sightings) for each in _separate_by_counters(identity, burst)]
    return gather(uploads, OPEN_SECONDS, _continues)


def _bursts(sightings: list[Sighting]) -> Iterator[list[Sighting]]:
    """The stretches of one group with no long pause. Within one, a part that comes again is ignored."""
    sightings = sorted(sightings, key=_GROUP_AND_TIME)
    start, last = 0, sightings[0].last
    for index, each in enumerate(sightings):
        if each.first - last > PAUSE_SECONDS or each.group != sightings[start].group:
            yield sightings[start:index]
            start, last = index, each.last
        elif each.last > last:
            last = each.last
    yield sightings[start:]


def _count_as_one(sightings: list[Sighting]) -> bool:
    """Whether the file counters have one total, and one stem under each number."""
    counted = list(filter(is_counted, sightings))
    stems = {each.number: each.stem for each in counted}
    return len(set(map(FILES, counted))) < 2 and not [each for each in counted if stems[each.number] != each.stem]


def _separate_by_counters(identity: Key, burst: list[Sighting]) -> list[Upload]:
    if _count_as_one(burst):
        return [Upload(identity, burst)]
    sets: dict[tuple[str, int], list[Sighting]] = defaultdict(list)
    for each in burst:
        sets[each.stem, each.files].append(each)
    uploads = gather([Upload(identity, some) for some in sets.values()], PAUSE_SECONDS, _complements)
    if sum(not upload.is_sidecar for upload in uploads) > 1:
        for upload in uploads:
            upload.context |= Context.SHARES_TITLE
    return uploads


def _complements(host: Upload, upload: Upload) -> bool:
    return not host.counts_apart_from(upload) and not host.is_repeated_by(upload)


def _continues(host: Upload, upload: Upload) -> bool:
    """After a long pause, only the missing parts of known files continue an upload."""
    return (host.gap_to(upload) <= PAUSE_SECONDS or host.shares_file(upload)) and _complements(host, upload)


# Between identities.


def _tag(upload: Upload) -> Key | None:
    return tag_key(upload.head) if any(map(TAG, upload.sightings)) else None


def _fold_sidecars(uploads: list[Upload], names_of: Callable[[Upload], set[Key]]) -> list[Upload]:
    """Each sidecar goes to the nearest upload that shares one of its names and lacks such a file."""
    sidecars = {upload: names_of(upload) for upload in in_order(each for each in uploads if each.is_sidecar)}
    if not sidecars:
        return uploads
    rest = [upload for upload in uploads if upload not in sidecars]
    hosts: dict[Key, list[tuple[int, Upload]]] = {key: [] for keys in sidecars.values() for key in keys}
    for upload in sorted(rest, key=attrgetter("first")):
        for key in hosts.keys() & names_of(upload):
            hosts[key].append((upload.first, upload))
    for sidecar, keys in sidecars.items():
        around = {host for key in keys for host in _around(hosts[key], sidecar.first)}
        near = [host for host in around if host.gap_to(sidecar) <= OPEN_SECONDS and not host.shares_file(sidecar)]
        if near:
            min(in_order(near), key=sidecar.gap_to).absorb(sidecar)
        else:
            rest.append(sidecar)
    return rest


def _around(starts: list[tuple[int, Upload]], time: int) -> list[Upload]:
    place = bisect_left(starts, time, key=itemgetter(0))
    return [upload for _, upload in starts[max(place - MOST_CANDIDATES, 0) : place + MOST_CANDIDATES]]


def _series_of(upload: Upload) -> set[Key]:
    return {series_key(upload.head)} if Context.ALBUM in upload.context or upload.is_sidecar else set()


def _names_of(upload: Upload) -> set[Key]:
    return upload.identities | sidecar_keys(upload.sightings)


def _albums(lone_files: list[Upload]) -> list[Upload]:
    def fits(album: Upload, file: Upload) -> bool:
        return file.first - album.first <= OPEN_SECONDS and not album.shares_file(file)

    albums = gather(lone_files, OPEN_SECONDS, fits)
    for album in albums:
        if len(album.parts) > 1:
            album.context = Context.ALBUM
    return albums


def _counter(upload: Upload) -> Key | None:
    """A title says what belongs to it, except that one read from the names of tracks leaves out their cover."""
    if _has_title(upload) and Kind.AUDIO not in upload.kinds:
        return None
    head = upload.head
    may_be_batch = head.files >= BATCH_FILES and head.readable and head.kind is not Kind.PAR2
    return counter_key(head) if head.files > 1 and not may_be_batch else None


def _has_title(upload: Upload) -> bool:
    return any(map(TITLE, upload.sightings))


def _counts_on(host: Upload, upload: Upload) -> bool:
    if not _complements(host, upload):
        return False
    return not (_stands_alone(upload) and _stands_alone(host)) or _is_next_disc(host, upload)


def _is_next_disc(host: Upload, upload: Upload) -> bool:
    works = _discs_of(upload)
    return bool(works) and not _has_title(upload) and not works.isdisjoint(_discs_of(host))


def _discs_of(upload: Upload) -> set[str]:
    return {_DISC.sub("", each.stem) for each in upload.sightings if _DISC.search(each.stem)}


def _stands_alone(upload: Upload) -> bool:
    """Whether it is a work in its own right. Random names, numbered tracks, covers and samples are parts of one."""
    return Context.ALBUM in upload.context or any(
        each.title or (each.readable and _is_work(each)) for each in upload.sightings
    )


def _is_work(file: Sighting) -> bool:
    if file.kind is Kind.AUDIO:
        return not file.name[0].isdigit()
    if file.kind is Kind.VIDEO:
        return not ("sample" in file.name.lower() or is_disc_file(file.name))
    return file.kind in MAIN_KINDS


def large_counter(upload: Upload) -> Key | None:
    return counter_key(upload.head) if upload.most_files >= BATCH_FILES else None


def _mark_batches(uploads: list[Upload]) -> list[Upload]:
    runs: list[list[Upload]] = []
    last = -PAUSE_SECONDS
    for upload in in_order(uploads):
        if upload.first - last > PAUSE_SECONDS:
            runs.append([])
        runs[-1].append(upload)
        last = max(last, upload.last)
    for run in runs:
        for upload in run if len(run) >= BATCH_RELEASES else ():
            upload.context |= Context.IN_BATCH
    return uploads


def _merged_into(upload: Upload, merged: Mapping[int, int]) -> int | None:
    return min((merged[each.piece] for each in upload.sightings if each.piece in merged), default=None)


def _unite(uploads: list[Upload]) -> list[Upload]:
    for other in uploads[1:]:
        uploads[0].absorb(other)
    return uploads[:1]
