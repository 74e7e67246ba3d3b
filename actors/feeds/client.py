"""Fetches one document, through its redirects, within limits of size and time."""

import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from functools import partial
from typing import cast

import gevent
import urllib3
from gevent.threadpool import ThreadPool
from urllib3 import exceptions

from actors.feeds.guard import DOCUMENT_MAX_BYTES, TOO_LARGE, Connection, Guard
from protocol.addresses import Location, is_public, locate
from protocol.feeds import Busy, FeedFault, Gone, Job

FETCH_SECONDS = 30.0
MOST_REDIRECTS = 8
LONGEST_REST_SECONDS = 7 * 86400
USUAL_REST_SECONDS = 60  # For a 429 that does not say.

_HEADERS = {
    "User-Agent": "newsreel",
    "Accept": "application/atom+xml, application/rss+xml, application/xml;q=0.9, */*;q=0.5",
    "Accept-Encoding": "gzip, deflate",
}
_TIMEOUT = urllib3.Timeout(connect=FETCH_SECONDS, read=None)
_VALIDATOR = re.compile(r"[ -~\x80-\xff]{1,1000}")
_CHARSET = re.compile(r"""charset=["']?([\w-]{1,40})""", re.I | re.A)
_CAUSES: dict[type[Exception], str] = {
    exceptions.SSLError: "the TLS connection failed, or its certificate is not trusted",
    exceptions.DecodeError: "the document's compression is damaged",
}


@dataclass(frozen=True, slots=True, repr=False)
class Reply:
    location: Location  # After redirects.
    listed_public: bool  # Whether the first address was.
    public: bool  # Whether any was.
    body: bytes | None  # None if it is not modified.
    charset: str
    etag: str
    modified: str


class Client:
    def __init__(self, threads: int, is_public: Callable[[str], bool] = is_public) -> None:
        lookups = ThreadPool(threads)
        # Apart, so that a public feed never gets a connection that a private one has left open.
        self._pools = {only: Guard(is_public, only, lookups).pools() for only in (False, True)}

    def fetch(self, job: Job) -> Reply:
        """Raises `FeedFault`."""
        try:
            with gevent.Timeout(FETCH_SECONDS, FeedFault(f"no whole answer within {FETCH_SECONDS:g} s")):
                return self._follow(job)
        except (exceptions.HTTPError, OSError, ValueError) as error:  # Their texts may quote the URL.
            raise FeedFault(_CAUSES.get(type(error), "the connection broke, or the answer is not HTTP")) from None

    def hang_up(self) -> None:
        for pools in self._pools.values():
            pools.clear()

    def _follow(self, job: Job) -> Reply:
        listed = locate(job.url)
        location = locate(job.page) if job.page else listed
        conditions = {} if job.page else {"If-None-Match": job.etag, "If-Modified-Since": job.modified}
        headers = _HEADERS | {name: value for name, value in conditions.items() if value}
        publics: list[bool] = []
        for _ in range(MOST_REDIRECTS + 1):
            response = self._request(location, headers | listed.authorization_for(location), job.public or any(publics))
            try:
                publics.append(cast(Connection, response.connection).is_public)
                if not (link := response.get_redirect_location()):
                    body, said = _body(response, is_conditional=any(conditions.values())), response.headers
                    charset = _CHARSET.search(said.get("Content-Type", ""))
                    validators = _validator(said, "ETag"), _validator(said, "Last-Modified")
                    return Reply(location, publics[0], any(publics), body, charset[1] if charset else "", *validators)
            finally:
                response.close()  # A connection whose answer was read whole is back in its pool by now.
            location = location.follow(link)
        raise FeedFault(f"more than {MOST_REDIRECTS} redirects")

    def _request(self, location: Location, headers: dict[str, str], public_only: bool) -> urllib3.BaseHTTPResponse:
        pool = self._pools[public_only].connection_from_host(location.host, location.port, location.scheme)
        get = partial(pool.urlopen, "GET", location.target, headers=headers, timeout=_TIMEOUT, preload_content=False)
        was_used = pool.num_requests > 0
        try:
            return get(retries=False, redirect=False)
        except exceptions.ProtocolError:
            if not was_used:
                raise
        return get(retries=False, redirect=False)  # The server may just have closed an idle connection.


def _body(response: urllib3.BaseHTTPResponse, is_conditional: bool) -> bytes | None:
    status, cause = response.status, f"HTTP {response.status}"
    if status == 304 and is_conditional:
        response.read()
        return None
    if status >= 400 and (rest := rest_seconds(response.headers.get("Retry-After", ""), time.time())):
        raise Busy(f"{cause}, retry after {rest:.0f} s", rest)
    if status == 429:
        raise Busy(cause, USUAL_REST_SECONDS)
    if status not in (200, 203):
        raise Gone(cause) if status == 410 else FeedFault(cause)
    if (response.length_remaining or 0) > DOCUMENT_MAX_BYTES:
        raise FeedFault(TOO_LARGE)
    body = bytearray()
    for chunk in response.stream(1 << 16):
        body += chunk
        if len(body) > DOCUMENT_MAX_BYTES:
            raise FeedFault(TOO_LARGE)
    return bytes(body)


def _validator(headers: Mapping[str, str], name: str) -> str:
    return value if _VALIDATOR.fullmatch(value := headers.get(name, "")) else ""


def rest_seconds(retry_after: str, now: float) -> float | None:
    """Retry-After is a number of seconds or a date (RFC 9110, 10.2.3)."""
    text = retry_after.strip()
    try:
        seconds = mktime_tz(date) - now if (date := parsedate_tz(text)) else int(text)
    except (ValueError, OverflowError):
        return None
    return min(max(seconds, 1), LONGEST_REST_SECONDS)
