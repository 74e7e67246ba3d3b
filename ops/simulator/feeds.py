"""A feed server on loopback, and the documents that it serves."""

import socket
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from email.utils import formatdate
from itertools import count
from typing import Any, NamedTuple, Self, Unpack
from xml.sax.saxutils import escape, quoteattr

import gevent
from gevent.pool import Pool
from gevent.pywsgi import WSGIServer

from ops.simulator.hidden import upload_of
from ops.simulator.posts import Posting, Style, Upload, Uploader
from ops.simulator.server import Provider
from protocol.feeds import digest_of, hashes_of

_SHOWN_NEWS = 50
_MODIFIED = "Sat, 01 Jan 2000 00:00:00 GMT"


class News(NamedTuple):
    title: str
    date: float | None = None
    file_name: str = ""
    guid: str = ""  # By default the title.
    summary: str = ""


class Request(NamedTuple):
    path: str
    headers: dict[str, str]  # In lower case.
    time: float


@dataclass(frozen=True, slots=True)
class Answer:
    body: bytes | Iterable[bytes] = b""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


def rss(news: Iterable[News], older: str = "", relation: str = "next") -> bytes:
    link = f'<atom:link rel="{relation}" href={quoteattr(older)}/>' if older else ""
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<rss version="2.0" xmlns:atom="http://www.w3.org/2005/Atom">\n'
        f"<channel><title>Announcements</title>{link}\n{''.join(map(_item, news))}</channel></rss>\n"
    ).encode()


def _item(news: News) -> str:
    date = formatdate(news.date, usegmt=True) if news.date else ""
    fields = {"title": news.title, "pubDate": date, "filename": news.file_name, "description": news.summary}
    elements = "".join(f"<{name}>{escape(text)}</{name}>" for name, text in fields.items() if text)
    return f'<item>{elements}<guid isPermaLink="false">{escape(news.guid or news.title)}</guid></item>\n'


class FeedServer:
    """Bytes are served with an ETag, and not again to whoever has it. A function is asked at each request."""

    def __init__(self, address: str = "127.0.0.1") -> None:
        self.routes: dict[str, bytes | Answer | Callable[[Request], bytes | Answer]] = {}
        self.requests: list[Request] = []
        self._server = WSGIServer((address, 0), self._serve, log=None, spawn=Pool(1000))

    def __enter__(self) -> Self:
        self._server.start()
        self._server.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return self

    def __exit__(self, *_: object) -> None:
        self._server.stop(0)

    def url(self, path: str = "/") -> str:
        return f"http://{self._server.server_host}:{self._server.server_port}{path}"

    def add(self, path: str, route: bytes | Answer | Callable[[Request], bytes | Answer]) -> str:
        self.routes[path] = route
        return self.url(path)

    def add_paged(self, path: str, news: Sequence[News], size: int, relation: str = "next") -> str:
        """Newest first. The older pages are at `path`/2 and on."""
        for number, at in enumerate(range(0, len(news), size), 1):
            older = f"{path}/{number + 1}" if at + size < len(news) else ""
            self.add(f"{path}/{number}" if at else path, rss(news[at : at + size], older, relation))
        return self.url(path)

    def _serve(self, environment: dict[str, Any], respond: Callable[..., object]) -> Iterable[bytes]:
        headers = {key[5:].lower().replace("_", "-"): value for key, value in environment.items() if key[:5] == "HTTP_"}
        path, query = environment["PATH_INFO"], environment.get("QUERY_STRING")
        self.requests.append(request := Request(f"{path}?{query}" if query else path, headers, time.time()))
        route = self.routes.get(path, Answer(status=404))
        answer = route(request) if callable(route) else route
        if isinstance(answer, bytes):
            validators = {"ETag": f'"{digest_of(answer):x}"', "Last-Modified": _MODIFIED}
            is_known = headers.get("if-none-match") == validators["ETag"]
            answer = Answer(b"", 304, validators) if is_known else Answer(answer, 200, validators)
        respond(f"{answer.status} Answer", list(({"Content-Type": "application/rss+xml"} | answer.headers).items()))
        return [answer.body] if isinstance(answer.body, bytes) else answer.body


def posted_as(uploader: Uploader, stem: str, start: float, **posting: Unpack[Posting]) -> Upload:
    """A small set whose headers and bodies show nothing but that stem."""
    volumes = {f"{stem}.part{volume}.rar": uploader.random.randbytes(20_000) for volume in (1, 2, 3)}
    return upload_of(uploader, volumes, start, style=Style.UNTITLED, part_bytes=10_000, **posting)


@contextmanager
def announcing(provider: Provider, group: str, pause_seconds: float = 10, seed: int = 1) -> Iterator[str]:
    """Keeps announcing invented releases, and posting them to the group under their MD5. Gives the feed's URL."""
    with FeedServer() as server:
        news: list[News] = []
        announcer = gevent.spawn(_announce, provider, group, news, Uploader(seed), pause_seconds)
        try:
            yield server.add("/announcements.xml", lambda _: rss(news))
        finally:
            announcer.kill()


def _announce(provider: Provider, group: str, news: list[News], uploader: Uploader, pause_seconds: float) -> None:
    for number in count():
        title = uploader.random.choice((uploader.titles.episode, uploader.titles.film))()
        news[:] = [News(title, time.time(), guid=f"news-{number}"), *news[: _SHOWN_NEWS - 1]]
        upload = posted_as(uploader, hashes_of(title)[0], time.time(), groups=(group,), pace=5000)
        provider.post(upload.articles)
        gevent.sleep(pause_seconds)
