"""Uploads with bodies. The subjects of the `by_…` ones are random, and one kind of probe finds the title."""

from collections.abc import Callable, Mapping
from typing import Unpack

from msgspec.structs import replace

from ops.simulator import contents
from ops.simulator.posts import PART_BYTES, Article, Posting, Style, Upload, Uploader

_SMALL_PART_BYTES = 24_000  # Enough for the 16 KiB that par2 knows a file by.
_FILE_BYTES = 60_000


def upload_of(
    uploader: Uploader,
    files: Mapping[str, bytes],
    start: float,
    *,
    title: str | None = None,
    style: Style = Style.COUNTED,
    part_bytes: int = PART_BYTES,
    yenc_names: Mapping[str, str] | None = None,
    **posting: Unpack[Posting],
) -> Upload:
    """Post real files, with their bodies built in advance. `yenc_names` gives some another name inside the body."""
    inner = yenc_names or {}
    bodies = {name: contents.yenc_articles(inner.get(name, name), data, part_bytes) for name, data in files.items()}
    templates = style.templates(title or uploader.random_name(), {name: len(parts) for name, parts in bodies.items()})
    headers = uploader.files(templates, start, **posting).articles
    in_order = (body for parts in bodies.values() for body in parts)
    return Upload(title, list(map(_with_body, headers, in_order)))


def _with_body(article: Article, body: bytes) -> Article:
    return replace(article, size=len(body), body=lambda: body)


def by_yenc_name(uploader: Uploader, title: str, start: float, **posting: Unpack[Posting]) -> Upload:
    name = uploader.random_name()
    files = {name: _filler(uploader)}
    return Upload(title, _post(uploader, files, start, Style.BARE, posting, {name: f"{title}.mkv"}))


def by_rar_entry(
    uploader: Uploader, title: str, start: float, *, encrypted: bool = False, **posting: Unpack[Posting]
) -> Upload:
    files = {f"{uploader.random_name()}.rar": contents.rar5(f"{title}.mkv", _filler(uploader), encrypted=encrypted)}
    return Upload(title, _post(uploader, files, start, Style.BARE, posting))


def by_matroska_title(uploader: Uploader, title: str, start: float, **posting: Unpack[Posting]) -> Upload:
    files = {f"{uploader.random_name()}.mkv": contents.matroska(title, _filler(uploader))}
    return Upload(title, _post(uploader, files, start, Style.BARE, posting))


def by_7z_listing(uploader: Uploader, title: str, start: float, **posting: Unpack[Posting]) -> Upload:
    film = uploader.random.randbytes(_FILE_BYTES * 5 // 2)
    files = contents.split_7z(uploader.random_name(), {f"{title}.mkv": film}, _FILE_BYTES)
    return Upload(title, _post(uploader, files, start, Style.UNTITLED, posting))


def by_par2_names(uploader: Uploader, title: str, start: float, **posting: Unpack[Posting]) -> Upload:
    """One poster and one random tag in the subjects hold the files together; the par2 has their real names."""
    return Upload(title, _post(uploader, _renamed_set(uploader, title), start, Style.COUNTED, posting))


def by_par2_merge(uploader: Uploader, title: str, start: float, **posting: Unpack[Posting]) -> Upload:
    """Every file has a name and a poster of its own: only the par2's hashes tie them together."""
    articles: list[Article] = []
    for name, data in _renamed_set(uploader, title).items():
        alone = posting | {"poster": uploader.titles.poster()}
        articles += _post(uploader, {name: data}, articles[-1].posted if articles else start, Style.BARE, alone)
    return Upload(title, articles)


def by_posted_nzb(uploader: Uploader, title: str, start: float, **posting: Unpack[Posting]) -> Upload:
    """The last article is an NZB, itself under a random name, that lists the others and holds the title."""
    stem = uploader.random_name()
    articles = _post(uploader, _volumes(uploader, stem), start, Style.UNTITLED, posting)
    listing = {f"{uploader.random_name()}.nzb": contents.nzb(articles, title=title)}
    return Upload(title, articles + _post(uploader, listing, articles[-1].posted, Style.BARE, posting))


HIDINGS: tuple[Callable[..., Upload], ...] = (
    by_yenc_name,
    by_rar_entry,
    by_matroska_title,
    by_7z_listing,
    by_par2_names,
    by_par2_merge,
    by_posted_nzb,
)


def _post(
    uploader: Uploader,
    files: Mapping[str, bytes],
    start: float,
    style: Style,
    posting: Posting,
    yenc_names: Mapping[str, str] | None = None,
) -> list[Article]:
    return upload_of(
        uploader, files, start, style=style, part_bytes=_SMALL_PART_BYTES, yenc_names=yenc_names, **posting
    ).articles


def _filler(uploader: Uploader) -> bytes:
    return uploader.random.randbytes(_FILE_BYTES)


def _volumes(uploader: Uploader, stem: str) -> dict[str, bytes]:
    """Named like archives but filled with noise, so that looking inside them gives nothing away."""
    return {f"{stem}.part{volume}.rar": _filler(uploader) for volume in (1, 2, 3)}


def _renamed_set(uploader: Uploader, title: str) -> dict[str, bytes]:
    volumes = _volumes(uploader, title)
    renamed = {uploader.random_name(): data for data in volumes.values()}
    return renamed | {f"{uploader.random_name()}.par2": contents.par2_index(volumes)}
