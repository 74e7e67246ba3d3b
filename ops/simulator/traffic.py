"""Whole groups as endless seeded streams: uploads, their interleaved articles, or ready overview rows."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, count, islice
from operator import attrgetter

from ops.simulator.posts import FIRST_NUMBER, GROUP, Article, Posting, Style, Tool, Upload, Uploader, overview_row

CHUNK_ROWS = 50_000
_UPLOADS_AT_ONCE = 12
_SORT_ARTICLES = 20_000
_TITLED_STYLES = (Style.COUNTED, Style.COUNTER_FIRST, Style.ADVERT, Style.UNQUOTED)

Kind = Callable[[Uploader, float, Posting], Upload]


@dataclass(frozen=True, slots=True)
class Shape:
    shares: dict[Kind, float]  # Of the articles.
    articles_per_second: float
    start: float


def _noise(uploader: Uploader, start: float, posting: Posting) -> Upload:
    return uploader.noise(start, count=uploader.random.randint(500, 3000), **posting)


def _random_set(uploader: Uploader, start: float, posting: Posting) -> Upload:
    between = uploader.random.randint
    return uploader.random_set(start, volumes=between(8, 40), parts=between(110, 210), **posting)


def _readable_set(uploader: Uploader, start: float, posting: Posting, parts: tuple[int, int] = (115, 215)) -> Upload:
    random = uploader.random
    return uploader.rar_set(
        start,
        title=random.choice((uploader.titles.episode, uploader.titles.film))(),
        volumes=random.randint(8, 40),
        parts=random.randint(*parts),
        style=random.choice(_TITLED_STYLES),
        **posting,
    )


def _classic_set(uploader: Uploader, start: float, posting: Posting) -> Upload:
    return _readable_set(uploader, start, posting | {"tool": Tool.POWERPOST}, parts=(40, 130))


def _pictures(uploader: Uploader, start: float, posting: Posting) -> Upload:
    return uploader.pictures(start, **posting)


BUSY = Shape({_noise: 0.17, _random_set: 0.47, _readable_set: 0.36}, 1600, start=1_735_689_600)  # 2025
CLASSIC = Shape({_classic_set: 1}, 100, start=1_356_998_400)  # 2013
PICTURES = Shape({_pictures: 1}, 20, start=1_577_836_800)  # 2020
SHAPES = {"busy": BUSY, "classic": CLASSIC, "pictures": PICTURES}


class Traffic:
    """One group's posts. Each of the three views starts from the beginning and tells the same story."""

    def __init__(
        self,
        shape: Shape,
        seed: int = 0,
        *,
        group: str = GROUP,
        start: float | None = None,
        articles_per_second: float | None = None,
    ) -> None:
        self._shares = shape.shares
        self._seed = seed
        self._group = group
        self._start = start or shape.start
        self._rate = articles_per_second or shape.articles_per_second

    def uploads(self) -> Iterator[Upload]:
        """In the order in which they begin."""
        uploader = Uploader(self._seed)
        posted = dict.fromkeys(self._shares, 0)
        while True:
            kind = min(posted, key=lambda kind: posted[kind] / self._shares[kind])
            pace = self._rate / _UPLOADS_AT_ONCE * uploader.random.uniform(0.6, 1.6)
            start = self._start + sum(posted.values()) / self._rate
            upload = kind(uploader, start, {"groups": (self._group,), "pace": pace})
            posted[kind] += len(upload.articles)
            yield upload

    def articles(self) -> Iterator[Article]:
        """In posting order, so with the uploads interleaved."""
        return chain.from_iterable(self._sorted_runs())

    def rows(self, first_number: int = FIRST_NUMBER, chunk_rows: int = CHUNK_ROWS) -> Iterator[list[bytes]]:
        """Chunks of numbered overview rows, with Xref."""
        articles, group = self.articles(), self._group
        for first in count(first_number, chunk_rows):
            numbered = enumerate(islice(articles, chunk_rows), first)
            yield [overview_row(article, number, f"{group}:{number}") for number, article in numbered]

    def _sorted_runs(self) -> Iterator[list[Article]]:
        posted = attrgetter("posted")
        waiting: list[Article] = []
        sort_at = _SORT_ARTICLES
        for upload in self.uploads():
            if len(waiting) >= sort_at:
                # No later upload begins before this one, so whatever precedes it is in its final order.
                waiting.sort(key=posted)
                final = bisect_left(waiting, upload.articles[0].posted, key=posted)
                yield waiting[:final]
                del waiting[:final]
                sort_at = len(waiting) + _SORT_ARTICLES
            waiting += upload.articles
