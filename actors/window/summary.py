"""What the catalog says of an upload: its title, its counts, and whether it is worth offering."""

import re
from collections import defaultdict
from operator import attrgetter

from actors.window.identity import DIGITS, SIDECARS
from actors.window.judge import judge_release
from actors.window.upload import MAIN_KINDS, Context, Upload
from protocol.names import Kind, is_disc_file, is_release_name
from protocol.randomness import is_readable
from protocol.release import FILES, KIND, TITLE, File, Release, Sighting, files_of
from protocol.words import words_of

SHORT_VOLUME = 0.95  # Volumes are of one size but for yEnc's escapes, so a smaller one is the last.

_HEAD, _HAVE, _SIZE, _TOTAL, _GROUP, _PASSWORD = map(attrgetter, ("head", "have", "size", "total", "group", "password"))
_BARE_DIGITS = re.compile(r"\.\d\d")
_PROBED_KINDS = SIDECARS | {Kind.ARCHIVE}


def summarize(release_id: int, upload: Upload) -> Release:
    files, context = files_of(upload.sightings), upload.context
    heads: list[Sighting] = list(map(_HEAD, files))
    largest = max(files, key=_SIZE).head
    is_album = bool(context) and Context.ALBUM in context
    title = (is_album and _album_title(heads)) or _title(files, heads, context)
    counted = 0 if context and Context.IN_BATCH in context else max(map(FILES, heads))
    segments, segment_total = sum(map(_HAVE, files)), sum(map(_TOTAL, heads))
    numbered = len({head.number for head in heads if head.number and head.files == counted})
    members = [head.stem for head in heads] if is_album or not title else []
    return Release(
        id=release_id,
        title=title or largest.stem,
        readable=bool(title),
        words=" ".join(words_of(" ".join([title, largest.tag, *dict.fromkeys(members)]))),
        poster=heads[0].poster,
        groups=sorted(set(map(_GROUP, upload.sightings))),
        tool=largest.tool,
        password=max(map(_PASSWORD, heads)),
        rule=judge_release(title, heads) if Kind.EXECUTABLE in upload.kinds else heads[0].rule,
        first=upload.first,
        last=upload.last,
        files=len(files),
        file_total=max(counted, len(files)) if counted else 0,
        segments=segments,
        segment_total=segment_total,
        size=sum(map(_SIZE, files)),
        complete=0 < counted <= numbered and segments == segment_total,
        repairable=_is_repairable(files, counted),
        context=int(context),
        worth_probing=not title or _is_worth_probing(heads),
    )


def _is_worth_probing(heads: list[Sighting]) -> bool:
    """For what is inside a readable release, or because a par2 that was posted apart may describe a lone file."""
    return (len(heads) == 1 and heads[0].kind is not Kind.PICTURE) or not _PROBED_KINDS.isdisjoint(map(KIND, heads))


def _title(files: list[File], heads: list[Sighting], context: Context) -> str:
    """The subject's title, unless the one main file says more. Without one, the stem of the most bytes."""
    if titled := list(filter(TITLE, heads)):
        main_stems = {head.stem for head in heads if head.kind in MAIN_KINDS and head.readable}
        title = next((head for head in titled if head.kind not in SIDECARS), titled[0]).title
        stem = main_stems.pop() if len(main_stems) == 1 else title
        if stem == title or is_release_name(title):
            return title
        return stem if Context.SHARES_TITLE in context or is_release_name(stem) else title
    stems: dict[tuple[int, str], int] = defaultdict(int)
    for file in files:
        if file.head.readable and (rank := _naming_rank(file.head, len(files))):
            stems[rank, file.head.stem] += file.size
    _, stem = max(stems, key=lambda stem: (stem[0], stems[stem], stem[1]), default=(0, ""))
    return stem.removeprefix("00-")  # An album's sidecars pose as track 0, to be sorted first.


def _naming_rank(head: Sighting, files: int) -> int:
    """A par2 or a playlist is named for the whole; a cover or a readme beside random names says nothing."""
    if head.kind is not Kind.ARCHIVE and is_disc_file(head.name):
        return 0
    if head.kind in MAIN_KINDS:
        return 3
    if head.kind in SIDECARS and not head.name.lower().endswith((".txt", ".url", ".log")):
        return 2
    return int(files == 1 or head.kind in (Kind.AUDIO, Kind.OTHER) or head.files < 2 or head.files == files)


def _album_title(heads: list[Sighting]) -> str:
    """What the members' names share: the first, without the numbers that differ."""
    members = [head for head in heads if head.kind not in SIDECARS]
    names = [head.title or head.stem for head in members]
    numbers = iter(zip(*map(DIGITS.findall, names), strict=False))

    def if_shared(_: object) -> str:
        column = set(next(numbers, ()))
        return column.pop() if len(column) == 1 else ""

    shared = DIGITS.sub(if_shared, names[0]).replace("()", "").replace("[]", "")
    title = re.sub(r"( -(?= )|[ ._-])\1+", r"\1", " ".join(shared.split())).strip(" ._-#")
    return title if title and is_readable(title) else ""


def _is_repairable(files: list[File], counted: int) -> bool:
    """False only where it is plain from the headers that a download would fail."""
    contents = [file for file in files if file.head.kind not in SIDECARS]
    volumes = [file for file in contents if file.head.volume]
    missing = sum([file.head.total - file.have for file in contents])
    if volumes:
        missing += _absent_volumes(files, volumes, counted) * max([file.head.total for file in volumes])
    elif missing and 2 * sum([file.complete for file in contents]) > len(contents) > 1:
        return True  # Most of an album is still of use.
    elif not contents:
        return 2 * len(files) > counted
    return not missing or missing <= sum(
        [file.have for file in files if file.head.kind is Kind.PAR2 and ".vol" in file.head.name.lower()]
    )


def _absent_volumes(files: list[File], volumes: list[File], counted: int) -> int:
    *earlier, last = volumes = sorted(volumes, key=attrgetter("head.volume"))
    # Names that end in two bare digits count from anywhere. The first volume of an old rar set has no number.
    start = volumes[0].head.volume if _BARE_DIGITS.search(last.head.name[-3:]) else 1
    gaps = last.head.volume - start + 1 - [file.head.kind for file in files].count(Kind.ARCHIVE)
    # If the set is seen to end, the rest of the counter is other sets, such as a season's further episodes.
    is_short = last.complete and last.size < SHORT_VOLUME * min(map(_SIZE, earlier), default=0)
    ends = is_short or last.head.number + 1 in [file.head.number for file in files]
    return max(gaps, 0 if ends else counted // 2 - len(files), 0)  # Up to half of the files may be par2.
