"""Articles, and a seeded uploader that invents them the way posting tools would."""

import string
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from email.utils import formatdate
from enum import Enum, auto
from functools import lru_cache
from itertools import repeat
from random import Random
from typing import TypedDict, Unpack

import msgspec
import numpy as np

from ops.simulator.titles import Titles

GROUP = "alt.binaries.example"
FIRST_NUMBER = 5_000_000_001  # Beyond 32 bits, as in the busy groups of real providers.
PART_BYTES = 716_800
ARTICLE_BYTES = 739_000  # A whole part after yEnc, give or take the bytes that needed an escape.

_LETTERS = (string.ascii_letters * 5)[:256].encode()
_ALPHANUMERICS = ((string.ascii_letters + string.digits) * 5)[:256].encode()
_HEX_DIGITS = b"0123456789abcdef" * 16


class Article(msgspec.Struct, frozen=True, gc=False):
    """A struct, because benchmarks make millions. Change one with `msgspec.structs.replace`."""

    subject: bytes
    poster: str
    message_id: str  # Without the brackets.
    posted: float
    size: int
    groups: tuple[str, ...]
    file_name: str = ""
    part: int = 0
    date: str | None = None  # Sent as the Date header in place of `posted`.
    body: Callable[[], bytes] | None = None  # Gives dot-stuffed CRLF lines, without the final dot.
    headers: bytes = b""  # Further ones, as CRLF lines.

    @property
    def date_header(self) -> str:
        return _date_text(int(self.posted)) if self.date is None else self.date


@dataclass(frozen=True, slots=True)
class Upload:
    title: str | None  # What an indexer should end up calling it; None if nothing can name it.
    articles: list[Article]


class Tool(Enum):
    NYUU = auto()
    NGPOST = auto()
    POWERPOST = auto()


class Style(Enum):
    """How a subject is laid out."""

    COUNTED = '{title} [{index}/{count}] - "{name}" yEnc ({part}/{parts})'
    COUNTER_FIRST = '[{index}/{count}] - {title} - "{name}" yEnc ({part}/{parts})'
    ADVERT = '<<< www.example.com >>> [ {title} ] - [{index}/{count}] - "{name}" yEnc ({part}/{parts})'
    UNQUOTED = "{title} - File {index} of {count}: {name} yEnc ({part}/{parts})"
    UNTITLED = '[{index}/{count}] - "{name}" yEnc ({part}/{parts})'
    BARE = '"{name}" yEnc ({part}/{parts})'

    def templates(self, title: str, parts_by_name: dict[str, int]) -> list[tuple[str, int]]:
        """The files of one upload, as `Uploader.files` takes them."""
        layout = self.value.replace("{count}", str(len(parts_by_name))).replace("{title}", title)
        return [
            (layout.replace("{index}", f"{index:02}").replace("{name}", name), parts)
            for index, (name, parts) in enumerate(parts_by_name.items(), 1)
        ]


class Posting(TypedDict, total=False):
    """Who posts an upload, where and how. A poster or tool left out is invented."""

    poster: str
    groups: tuple[str, ...]
    pace: float  # Articles a second.
    tool: Tool


@lru_cache(maxsize=1024)
def _date_text(second: int) -> str:
    return formatdate(second, usegmt=True)


def overview_row(article: Article, number: int, xref: str = "") -> bytes:
    """One overview line with its CRLF. `xref` lists `group:number` pairs; without any, the field is left out."""
    size = article.size
    end = f"\tXref: news.example.com {xref}\r\n" if xref else "\r\n"
    rest = f"{article.poster}\t{article.date_header}\t<{article.message_id}>\t\t{size}\t{size // 130}{end}"
    return b"%d\t%b\t%b" % (number, article.subject, rest.encode())


def head_of(article: Article) -> bytes:
    headers = {
        "Path": "not-for-mail",
        "From": article.poster,
        "Newsgroups": ",".join(article.groups),
        "Date": article.date_header,
        "Message-ID": f"<{article.message_id}>",
    }
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items()).encode()
    return b"%bSubject: %b\r\n%b" % (head, article.subject, article.headers)


def _file_name(template: bytes) -> str:
    """The quoted name, or else the word before "yEnc"."""
    name = template.split(b'"')[1] if b'"' in template else template.partition(b" yEnc")[0].rpartition(b" ")[2]
    return name.decode(errors="replace")


class Uploader:
    """The same seed and the same calls give the same articles. Every `start` is a Unix time."""

    def __init__(self, seed: int = 0) -> None:
        self.random = Random(seed)
        self.titles = Titles(self.random)
        self._bulk = np.random.default_rng(seed)

    def random_name(self, length: int = 24) -> str:
        return self._random_words(1, length, _ALPHANUMERICS)[0]

    def files(
        self,
        files: Sequence[tuple[str | bytes, int]],
        start: float,
        *,
        title: str | None = None,
        **posting: Unpack[Posting],
    ) -> Upload:
        """Post each (subject template, parts) in turn. Templates hold `{part}` and `{parts}`; text goes as UTF-8."""
        numerals = [b"%d" % part for part in range(1, max(parts for _, parts in files) + 1)]
        sizes = self._whole_part_sizes(sum(parts for _, parts in files))
        subjects: list[bytes] = []
        names: list[str] = []
        counters: list[int] = []
        totals: list[int] = []
        for text, parts in files:
            template = (text.encode() if isinstance(text, str) else text).replace(b"{parts}", b"%d" % parts)
            subjects += map(bytes.join, numerals[:parts], repeat(template.split(b"{part}")))
            names += [_file_name(template)] * parts
            counters += range(1, parts + 1)
            totals += [parts] * parts
            sizes[len(subjects) - 1] = 2_000 + self.random.getrandbits(19 if parts > 1 else 15)  # The remainder.
        times, ids, groups = self._schedule(start, counters, totals, posting)
        posters = repeat(posting.get("poster") or self.titles.poster())
        return Upload(title, list(map(Article, subjects, posters, ids, times, sizes, groups, names, counters)))

    def rar_set(
        self,
        start: float,
        *,
        title: str | None = None,
        volumes: int = 5,
        parts: int = 10,
        style: Style = Style.COUNTED,
        **posting: Unpack[Posting],
    ) -> Upload:
        """An nfo, `volumes` RAR volumes of `parts` articles each, a par2 index and one recovery volume."""
        title = title or self.titles.episode()
        files = {f"{title}.nfo": 1} | _rar_files(title, volumes, parts)
        return self.files(style.templates(title, files), start, title=title, **posting)

    def random_set(self, start: float, *, volumes: int = 5, parts: int = 10, **posting: Unpack[Posting]) -> Upload:
        """RAR volumes and par2 files under one random stem."""
        files = _rar_files(self.random_name(), volumes, parts)
        return self.files(Style.UNTITLED.templates("", files), start, **posting)

    def album(self, start: float, *, tracks: int = 10, parts: int = 8, **posting: Unpack[Posting]) -> Upload:
        title = self.titles.album()
        files = {f"{track:02} - {self.titles.phrase()}.mp3": parts for track in range(1, tracks + 1)}
        return self.files(Style.COUNTED.templates(title, files), start, title=title, **posting)

    def pictures(
        self,
        start: float,
        *,
        count: int = 10,
        parts: int = 5,
        style: Style = Style.COUNTED,
        **posting: Unpack[Posting],
    ) -> Upload:
        title = self.titles.gallery()
        stem = title.lower().replace(" ", "_")
        files = {f"{stem}_{picture:03}.jpg": parts for picture in range(1, count + 1)}
        return self.files(style.templates(title, files), start, title=title, **posting)

    def book(self, start: float, *, parts: int = 3, **posting: Unpack[Posting]) -> Upload:
        title = self.titles.book()
        return self.files(Style.BARE.templates(title, {f"{title}.epub": parts}), start, title=title, **posting)

    def noise(self, start: float, *, count: int = 200, **posting: Unpack[Posting]) -> Upload:
        """Parts of one large file, each under a random subject and poster of its own."""
        total = count + self.random.randint(101, 1000)
        counters = range(1, count + 1)
        names = self._random_words(count, 32, _ALPHANUMERICS)
        subjects = [f"{name} yEnc ({part}/{total})".encode() for part, name in enumerate(names, 1)]
        posters = [f"{word[:10]} <{word[:10]}@{word[10:]}.example>" for word in self._random_words(count, 18, _LETTERS)]
        times, ids, groups = self._schedule(start, counters, [total] * count, posting)
        sizes = self._whole_part_sizes(count)
        return Upload(None, list(map(Article, subjects, posters, ids, times, sizes, groups, names, counters)))

    def chatter(self, start: float, *, count: int = 3, **posting: Unpack[Posting]) -> Upload:
        """A question and its answers: text, with no part counters."""
        question = f"Has anyone kept {self.titles.gallery()}?".encode()
        subjects = [question] + [b"Re: " + question] * (count - 1)
        posters = [posting.get("poster") or self.titles.poster() for _ in subjects]
        times, ids, groups = self._schedule(start, [1] * count, [1] * count, posting)
        sizes = [self.random.randint(600, 4000) for _ in subjects]
        return Upload(None, list(map(Article, subjects, posters, ids, times, sizes, groups)))

    def _schedule(
        self, start: float, counters: Sequence[int], totals: Sequence[int], posting: Posting
    ) -> tuple[list[float], list[str], list[tuple[str, ...]]]:
        """Each article's time, message-id and groups."""
        count = len(counters)
        times = start + np.arange(count) / posting.get("pace", 20.0)
        match posting.get("tool") or self.random.choice(list(Tool)):
            case Tool.NYUU:
                words, stamps = self._random_words(count, 24, _LETTERS), (times * 1000).astype(np.int64).tolist()
                ids = [f"{word}-{stamp}@nyuu" for word, stamp in zip(words, stamps, strict=True)]
            case Tool.NGPOST:
                ids = [word + "@ngPost" for word in self._random_words(count, 32, _HEX_DIGITS)]
            case Tool.POWERPOST:
                fields = zip(counters, totals, self._random_words(count, 20, _ALPHANUMERICS), strict=True)
                ids = [f"part{part}of{total}.{word}@powerpost2000AA.local" for part, total, word in fields]
        return times.tolist(), ids, [posting.get("groups", (GROUP,))] * count

    def _random_words(self, count: int, length: int, alphabet: bytes) -> list[str]:
        text = self.random.randbytes(count * length).translate(alphabet).decode()
        return [text[at : at + length] for at in range(0, len(text), length)]

    def _whole_part_sizes(self, count: int) -> list[int]:
        sizes: list[int] = self._bulk.integers(ARTICLE_BYTES, ARTICLE_BYTES + 1024, count).tolist()
        return sizes


def _rar_files(stem: str, volumes: int, parts: int) -> dict[str, int]:
    archives = {f"{stem}.part{volume:02}.rar": parts for volume in range(1, volumes + 1)}
    return archives | {f"{stem}.par2": 1, f"{stem}.vol00+08.par2": max(2, parts // 2)}
