"""Keeps a simulated provider supplied with new uploads, for the demo."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import PurePath
from random import Random
from typing import NoReturn

import gevent
from msgspec.structs import replace

from ops.simulator import contents
from ops.simulator.hidden import HIDINGS
from ops.simulator.posts import ARTICLE_BYTES, PART_BYTES, Article, Posting, Style, Upload, Uploader
from ops.simulator.server import Provider

_BACKLOG_SECONDS = 3 * 86_400
_BACKLOG_UPLOADS = 300
_KEPT_UPLOADS = 400
_PACE = 5_000  # So fast that an upload which begins now has no article dated noticeably in the future.

# A kind of upload goes to the groups that have its word in their name, if there are any.
_WEIGHTS = {"tv": 26, "movies": 10, "sounds": 16, "book": 12, "pictures": 10, "hidden": 22, "random": 4, "noise": 6}
_SIGNATURES = {".mp3": b"ID3\x04\0\0\0\0\0\0", ".jpg": b"\xff\xd8\xff\xe0\0\x10JFIF\0", ".epub": b"PK\x03\x04"}


def keep_posting(provider: Provider, groups: Sequence[str], seed: int = 0, pause_seconds: float = 3) -> NoReturn:
    """Post a few days of backlog without yielding, so that no client sees half of it, and then go on for ever."""
    uploader = Uploader(seed)
    kept: deque[tuple[str, int]] = deque()
    for group in groups:
        provider.add_group(group)
    moments = _moments(pause_seconds)
    while True:
        articles = _invent(uploader, groups, next(moments)).articles
        provider.post(articles)
        kept.append((articles[0].groups[0], len(articles)))
        if len(kept) > _KEPT_UPLOADS:
            provider.expire(*kept.popleft())


def _moments(pause_seconds: float) -> Iterator[float]:
    now = time.time()
    for remaining in range(_BACKLOG_UPLOADS, 0, -1):
        yield now - _BACKLOG_SECONDS * remaining / _BACKLOG_UPLOADS
    while True:
        gevent.sleep(pause_seconds)
        yield time.time()


def _invent(uploader: Uploader, groups: Sequence[str], start: float) -> Upload:
    random = uploader.random
    [kind] = random.choices(list(_WEIGHTS), list(_WEIGHTS.values()))
    group = random.choice([group for group in groups if kind in group] or groups)
    posting: Posting = {"groups": (group,), "pace": _PACE}
    if kind == "hidden":
        title = random.choice((uploader.titles.episode, uploader.titles.film))()
        if random.random() < 0.5:
            return random.choice(HIDINGS)(uploader, title, start, **posting)
        # Those are tiny, since their files are real. This one has a video's size, and its title in the archive.
        archive = uploader.random_set(start, volumes=random.randint(8, 16), parts=50, **posting)
        return _with_lazy_bodies(Upload(title, archive.articles))
    return _with_lazy_bodies(_headers(uploader, kind, start, posting))


def _headers(uploader: Uploader, kind: str, start: float, posting: Posting) -> Upload:
    between, style = uploader.random.randint, uploader.random.choice(list(Style))
    match kind:
        case "tv":
            return uploader.rar_set(start, volumes=between(5, 12), parts=35, style=style, **posting)
        case "movies":
            film = uploader.titles.film()
            return uploader.rar_set(start, title=film, volumes=between(12, 24), parts=70, style=style, **posting)
        case "sounds":
            return uploader.album(start, tracks=between(7, 14), parts=between(6, 12), **posting)
        case "book":
            return uploader.book(start, parts=between(2, 9), **posting)
        case "pictures":
            return uploader.pictures(start, count=between(6, 30), parts=between(2, 5), **posting)
        case "random":
            return uploader.random_set(start, **posting)
        case _:
            return uploader.noise(start, **posting)


def _with_lazy_bodies(upload: Upload) -> Upload:
    """Bodies are made up when asked for. They pass a probe, but do not add up to files that would unpack."""
    sizes = {last.file_name: (last.part - 1) * PART_BYTES + _data_bytes(last) for last in upload.articles}
    build = partial(_body, upload.title, sizes)
    return Upload(upload.title, [replace(article, body=partial(build, article)) for article in upload.articles])


def _data_bytes(article: Article) -> int:
    return min(PART_BYTES, article.size * PART_BYTES // ARTICLE_BYTES)


def _body(title: str | None, sizes: dict[str, int], article: Article) -> bytes:
    name, length = article.file_name, _data_bytes(article)
    title = title or name.partition(".")[0]
    if name.endswith(".nfo"):
        return contents.yenc_article(name, contents.nfo(title))
    if name == f"{title}.par2":
        described = {volume: volume.encode() for volume in sizes if volume.endswith(".rar")}
        return contents.yenc_article(name, contents.par2_index(described))
    head = _file_head(title, name, sizes[name]) if article.part == 1 else b""
    data = head + Random(article.message_id).randbytes(length - len(head))
    return contents.yenc_article(name, data, article.part, sizes[name])


def _file_head(title: str, name: str, size: int) -> bytes:
    suffix = PurePath(name).suffix
    return contents.rar5_head(f"{title}.mkv", size) if suffix == ".rar" else _SIGNATURES.get(suffix, b"")
