"""`import`: NZB files, and folders of them, as releases."""

import gzip
import os
import re
import sys
import time
import zlib
from collections.abc import Iterator
from pathlib import Path

from actors.cataloguer.labelling import label_all
from actors.manifests import joining
from actors.manifests.reading import Draft, draft
from ops import terminal
from ops.errors import Problem
from ops.site import configured, opened
from protocol.bodies.posted_nzb import NZB_MAX_BYTES, read_nzb, split_password
from protocol.keys import hash_key
from protocol.manifest import Manifest, Origin
from protocol.text import decode_header
from storage.shelf import locked_shelf

NZBS_AT_ONCE = 500

_ENDING = re.compile(r"\.nzb(\.gz)?\Z", re.I)
_UNREADABLE = (OSError, ValueError, EOFError, zlib.error)


def import_(paths: list[Path]) -> None:
    failed: list[Path] = []
    read = new = 0
    with opened(*configured()) as site, terminal.Progress() as progress:
        for drafts in _in_sets(_drafts(paths, failed)):
            with locked_shelf(site.database) as shelf:
                new += joining.add(shelf, drafts)
            read += len(drafts)
            progress.show(f"{read:,} NZBs read")
        label_all(site.database, lambda done: progress.show(f"{done:,} releases labelled"))
    summary = f"Imported {new:,} NZBs" + (f"; {read - new:,} were imported before" if read > new else "")
    if failed:
        raise Problem(f"{len(failed):,} of the paths could not be imported. {summary}.")
    terminal.say(f"{summary}.", sys.stderr)


def _in_sets(drafts: Iterator[Draft]) -> Iterator[list[Draft]]:
    gathered, segments = [], 0
    for each in drafts:
        gathered.append(each)
        segments += each.segments
        if len(gathered) == NZBS_AT_ONCE or segments >= joining.SEGMENTS_AT_ONCE:
            yield gathered
            gathered, segments = [], 0
    if gathered:
        yield gathered


def _drafts(paths: list[Path], failed: list[Path]) -> Iterator[Draft]:
    def complain(path: Path, cause: object) -> None:
        failed.append(path)
        terminal.say(f"newsreel: {path}: {getattr(cause, 'strerror', None) or cause}", sys.stderr)

    for path in paths:
        files = [path]
        if path.is_dir():
            walk = os.walk(path, onerror=lambda error: complain(Path(error.filename), error))
            files = sorted(Path(folder, name) for folder, _, names in walk for name in names if _is_nzb_name(name))
            if not files:
                terminal.say(f"{path} holds no .nzb or .nzb.gz file.", sys.stderr)
        for file in files:
            try:
                yield _read(file)
            except _UNREADABLE as error:
                complain(file, error)


def _is_nzb_name(name: str) -> bool:
    return bool(_ENDING.search(name)) and not name.startswith("._")  # Those hold macOS's attributes of the file.


def _read(path: Path) -> Draft:
    with path.open("rb") as file:
        # By content: browsers unpack a download and keep its name, or do neither.
        nzb = read_nzb(
            (gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file).read(NZB_MAX_BYTES + 1)
        )
    if not nzb.complete:
        raise ValueError("the NZB is cut short")
    saved_as, saved_password = split_password(_ENDING.sub("", decode_header(os.fsencode(path.name))))
    title, password = split_password(nzb.title)
    key = hash_key(sorted(segment.message_id for file in nzb.files for segment in file.segments))
    name, password = title or saved_as or "Untitled", nzb.password or password or saved_password
    found = draft(Manifest(hash_key((str(key), name, password)), Origin.IMPORT, int(time.time()), name, password), nzb)
    if not found.sightings:
        raise ValueError("the NZB lists no articles")
    return found
