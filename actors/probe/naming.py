"""The names that inspections offer, and which of them is the best."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from protocol.bodies.values import Content, Inspection
from protocol.entry import ANNOUNCERS
from protocol.names import Kind, fold, is_release_name, is_video_name, split_name
from protocol.randomness import is_readable
from protocol.text import decode_header

# What people and programs call a file when they mean to say nothing.
_BLANKS = frozenset(
    [
        "archive",
        "audio",
        "bdmv",
        "data",
        "disc",
        "download",
        "film",
        "file",
        "files",
        "image",
        "index",
        "main",
        "movie",
        "new",
        "output",
        "part",
        "payload",
        "proof",
        "readme",
        "sample",
        "stream",
        "subs",
        "temp",
        "test",
        "title",
        "track",
        "untitled",
        "upload",
        "video",
        "vts",
        "ts",
    ]
)
_SOURCES = ("nzb", "par2", "archive", "yenc", "matroska")  # Best first.


class Name(NamedTuple):
    text: str
    source: str


def is_name(text: str) -> bool:
    return is_readable(text) and not all(word in _BLANKS or word.isdigit() for word in fold(text).split())


def worth(text: str) -> int:
    return 3 if is_release_name(text) else 2 if " " in fold(text) else 1


def best_name(held: Name | None, offered: Iterable[Name]) -> Name | None:
    """A name gives way only to a better one."""
    if held and held.source in ANNOUNCERS:
        return held
    names = (Name(decode_header(name.text.encode()), name.source) for name in offered if is_name(name.text))
    best = max(names, key=lambda name: (worth(name.text), -_SOURCES.index(name.source), name.text), default=None)
    return best if best and (not held or worth(best.text) > worth(held.text)) else held


def names_in(inspection: Inspection) -> Iterator[Name]:
    if inspection.par2:
        yield from _of_files(((file.name, file.size) for file in inspection.par2.files), "par2")
    yield from _of_files(((entry.name, entry.size) for entry in inspection.entries), "archive")
    poses_as_video = inspection.content is Content.EXECUTABLE and is_video_name(inspection.name)
    if inspection.content not in (Content.TEXT, Content.NZB) and not poses_as_video:
        yield from _of_files([(inspection.name, 1)], "yenc")
    yield Name(inspection.title, "matroska")


def _of_files(files: Iterable[tuple[str, int]], source: str) -> Iterator[Name]:
    """The stem that has the most bytes, or its outermost folder. An nfo beside random names is not believed."""
    sizes: Counter[tuple[str, str, Kind]] = Counter()
    for path, size in files:
        stem, kind, _ = split_name(path)
        if kind is not Kind.SIDECAR:
            sizes[path.rpartition("/")[0].partition("/")[0], stem, kind] += size + 1
    for (folder, stem, kind), _ in sizes.most_common(1):
        if kind is Kind.EXECUTABLE and is_video_name(stem):
            return
        is_one_of_many = kind in (Kind.AUDIO, Kind.PICTURE) or not is_name(stem) or worth(folder) > worth(stem)
        yield Name(folder if is_one_of_many and is_name(folder) else stem, source)
