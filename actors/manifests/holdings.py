"""Reading and writing whole releases, past the window's rules."""

from collections.abc import Collection, Mapping, Sequence

from msgspec.structs import replace

from actors.window.identity import article_link, identity
from actors.window.summary import summarize
from actors.window.upload import Context, Upload
from protocol.keys import hash_key
from protocol.manifest import Origin
from protocol.release import DAY, Changes, Sighting
from storage.pieces import PieceWriter, read_piece
from storage.shelf import StoredShelf


def load(shelf: StoredShelf, releases: Collection[int]) -> dict[int, list[Sighting]]:
    stored = shelf.load(list(releases))
    segments = shelf.segments([piece for release in stored for piece, _ in release.outlines])
    return shelf.compute(
        lambda: {
            release.id: [each for piece, outline in release.outlines for each in read_piece(outline, segments[piece])]
            for release in stored
        }
    )


def store(shelf: StoredShelf, releases: Mapping[int, list[Sighting]]) -> None:
    """Make these sightings all that each release holds. Its links stay as they are."""
    changes = shelf.compute(_changes, releases)
    changes.divided = [piece for release in shelf.load(list(releases)) for piece, _ in release.outlines]
    shelf.apply(changes)


def awaited_links(sightings: Sequence[Sighting]) -> dict[int, int | None]:
    """What headers of these files would link a release by, and around which day. None is any."""
    by_subject = {hash_key(identity(each)): each.first // DAY for each in sightings}
    return {**by_subject, **dict.fromkeys(map(article_link, sightings))}


def _changes(releases: Mapping[int, list[Sighting]]) -> Changes:
    changes, writer = Changes(), PieceWriter()
    for release_id, sightings in releases.items():
        upload = Upload(identity(sightings[0]), sightings)
        if upload.most_files > 2 * len(sightings):  # An NZB is whole, so that counts a batch.
            upload.context = Context.IN_BATCH
        release = summarize(release_id, upload)
        is_wanted = any(each.tool == Origin.IMPORT for each in sightings)
        changes.releases.append(replace(release, rule="") if is_wanted else release)
        changes.pieces.append(writer.write(release_id, sightings))
    return changes
