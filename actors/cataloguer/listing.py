"""From a release to its listing."""

from operator import attrgetter

from actors.cataloguer.announcing import Announcer
from protocol import terms
from protocol.categories import ADULT, HASHED
from protocol.entry import Findings, State, best_name
from protocol.keys import hash_key
from protocol.labels import NAME_CHARACTERS, Label, Name, is_adult, label_of, needs_contents
from protocol.names import EXTENSIONS, Kind
from protocol.words import joined_words, parted_words, split_words, words_of
from storage.listings import Listing, Unlabelled
from storage.pieces import read_outline

RULES_VERSION = 2  # Raise it when labels or terms change: every release is then labelled anew.

_NO_FINDINGS = Findings()
_UNNAMED, _UNNAMED_ADULT = Label(HASHED), Label(ADULT)
_WRAPPINGS = (Kind.PAR2, Kind.SIDECAR, Kind.SUBTITLE)


def name_of(release: Unlabelled) -> Name | None:
    return None if release.state is State.PENDING else Name(_shown(release))


def lacks_contents(release: Unlabelled, name: Name | None) -> bool:
    """Whether the names of its files are worth reading."""
    is_open = release.state in (State.LISTED, State.INCOMPLETE) and not _inner_extension(release)
    return name is not None and is_open and needs_contents(name, release.groups)


def listing_of(release: Unlabelled, name: Name | None, outline: bytes | None, announcer: Announcer) -> Listing:
    found, shown, label = release.findings or _NO_FINDINGS, _shown(release), _UNNAMED
    if name:
        extension = _main_extension(outline) if outline else _inner_extension(release)
        label = label_of(name, release.groups, release.size, extension, found.category)
    elif is_adult(Name(shown) if release.readable or release.name else None, release.groups):
        label = _UNNAMED_ADULT  # A lone volume or par2 is pending under a name that all can read.
    locked = found.passworded and not (release.has_password or found.password)
    standing = announcer.standing(release, hash_key([shown]), locked)

    tags = [terms.era_tags(release.first), terms.size_tag(release.size), terms.poster_tags(release.poster)]
    tags += terms.label_tags(label)
    tags += map(terms.group_tag, release.groups)
    if standing.announced not in (None, release.first):
        tags.append(terms.era_tags(standing.announced))
    if release.state is not State.LISTED:
        tags.append(f"u={release.state}")
    if found.imdb[2:].isdecimal():
        tags.append(f"i={int(found.imdb[2:])}")
    seasons, numbers, _ = label.episodes
    return Listing(
        release=release.id,
        posted=release.first,
        size=release.size,
        name_key=standing.name_key,
        category=label.category,
        locked=locked,
        awaited=standing.awaited,
        state=release.state,
        quality=label.quality,
        terms=" ".join([*_words(release, shown), *tags]),
        announced=standing.announced,
        season=seasons.start if seasons else None,
        episode=numbers.start if numbers else None,
        year=label.year,
    )


def _shown(release: Unlabelled) -> str:
    return best_name(release.title, release.readable, release.name, release.named_by)


def _words(release: Unlabelled, shown: str) -> list[str]:
    own = split_words(shown[:NAME_CHARACTERS])
    # Earlier versions stored ø and its like unfolded.
    stored = [release.words] if release.words.isascii() else words_of(release.words)
    return stored + joined_words(own) + parted_words(shown[:NAME_CHARACTERS]) + (own if shown != release.title else [])


def _inner_extension(release: Unlabelled) -> str:
    extension = _extension(release.findings.inner_name) if release.findings else ""
    return extension if extension in EXTENSIONS else ""


def _main_extension(outline: bytes) -> str:
    contents = [each for each in read_outline(0, outline) if each.kind not in _WRAPPINGS]
    return _extension(max(contents, key=attrgetter("size")).name) if contents else ""


def _extension(name: str) -> str:
    return name.rpartition(".")[2].lower()
