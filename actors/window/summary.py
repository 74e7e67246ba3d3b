"""What the catalog says of an upload: its title, its counts, and whether it is worth offering."""

import re
from collections import Counter

from actors.window.identity import DIGITS, SIDECARS
from actors.window.judge import judge_release
from actors.window.upload import MAIN_KINDS, Context, Upload
from protocol.names import Kind, is_disc_file, is_release_name
from protocol.randomness import is_readable
from protocol.release import File, Release, Sighting, files_of
from protocol.words import words_of

SHORT_VOLUME = 0.95  # Volumes are of one size but for yEnc's escapes, so a smaller one is the last.


def summarize(release_id: int, upload: Upload) -> Release:
    files = files_of(upload.sightings)
    heads = [file.head for file in files]
    largest = max(files, key=lambda file: file.size).head
    is_album = Context.ALBUM in upload.context
    title = (is_album and _album_title(heads)) or _title(files, Context.SHARES_TITLE in upload.context)
    counted = 0 if Context.IN_BATCH in upload.context else max([head.files for head in heads])
    segments, segment_total = sum([file.have for file in files]), sum([head.total for head in heads])
    numbered = len({head.number for head in heads if head.number and head.files == counted})
    members = [head.stem for head in heads] if is_album or not title else []
    return Release(
        id=release_id,
        title=title or largest.stem,
        readable=bool(title),
        words=" ".join(words_of(" ".join([title, largest.tag, *dict.fromkeys(members)]))),
        poster=heads[0].poster,
        groups=sorted({each.group for each in upload.sightings}),
        tool=largest.tool,
        password=max([head.password for head in heads]),
        rule=judge_release(title, files),
        first=upload.first,
        last=upload.last,
        files=len(files),
        file_total=max(counted, len(files)) if counted else 0,
        segments=segments,
        segment_total=segment_total,
        size=sum([file.size for file in files]),
        complete=0 < counted <= numbered and segments == segment_total,
        repairable=_is_repairable(files, counted),
        context=upload.context.value,
        worth_probing=not title or _is_worth_probing(heads),
    )


def _is_worth_probing(heads: list[Sighting]) -> bool:
    """For what is inside a readable release, or because a par2 that was posted apart may describe a lone file."""
    is_lone = len(heads) == 1 and heads[0].kind is not Kind.PICTURE
    return is_lone or any(head.kind is Kind.ARCHIVE or head.kind in SIDECARS for head in heads)


def _title(files: list[File], shares_title: bool) -> str:
    """The subject's title, unless the one main file says more. Without one, the stem of the most bytes."""
    titled = [file.head for file in files if file.head.title]
    main_stems = {file.head.stem for file in files if file.head.readable and file.head.kind in MAIN_KINDS}
    if titled:
        title = next((head for head in titled if head.kind not in SIDECARS), titled[0]).title
        stem = main_stems.pop() if len(main_stems) == 1 else title
        says_more = stem != title and not is_release_name(title) and (shares_title or is_release_name(stem))
        return stem if says_more else title
    stems: Counter[tuple[int, str]] = Counter()
    for file in files:
        if file.head.readable and (rank := _naming_rank(file.head, len(files))):
            stems[rank, file.head.stem] += file.size
    _, stem = max(stems, key=lambda stem: (stem[0], stems[stem], stem[1]), default=(0, ""))
    return stem.removeprefix("00-")  # An album's sidecars pose as track 0, to be sorted first.


def _naming_rank(head: Sighting, files: int) -> int:
    """A par2 or a playlist is named for the whole; a cover or a readme beside random names says nothing."""
    if is_disc_file(head.name):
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
        missing += _absent_volumes(files, volumes, counted) * max(file.head.total for file in volumes)
    elif 2 * sum([file.complete for file in contents]) > len(contents) > 1:
        return True  # Most of an album is still of use.
    elif not contents:
        return 2 * len(files) > counted
    return missing <= sum(
        [file.have for file in files if file.head.kind is Kind.PAR2 and ".vol" in file.head.name.lower()]
    )


def _absent_volumes(files: list[File], volumes: list[File], counted: int) -> int:
    *earlier, last = volumes = sorted(volumes, key=lambda file: file.head.volume)
    # Names that end in two bare digits count from anywhere. The first volume of an old rar set has no number.
    start = volumes[0].head.volume if re.search(r"\.\d\d$", last.head.name) else 1
    gaps = last.head.volume - start + 1 - sum(file.head.kind is Kind.ARCHIVE for file in files)
    # If the set is seen to end, the rest of the counter is other sets, such as a season's further episodes.
    is_short = last.complete and last.size < SHORT_VOLUME * min((file.size for file in earlier), default=0)
    ends = is_short or any(file.head.number == last.head.number + 1 for file in files)
    return max(gaps, 0 if ends else counted // 2 - len(files), 0)  # Up to half of the files may be par2.
