"""Fetches ranges in chunks over many connections, and hands them over in article order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

from actors import metrics
from actors.provider.metrics import FETCH_SECONDS
from actors.provider.snags import Snags
from actors.provider.switchboard import Interrupted, Request, Switchboard
from protocol.nntp import Chunk, Client, Dialogue
from protocol.replies import BrokenReply, OversizedReply
from protocol.spans import Span, count
from storage.lanes import Lane
from supervision.actor import Actor, offload

T = TypeVar("T")

SMALLEST_CHUNK = 1000
CHUNK_SECONDS = 1.7  # The tail may have to wait for a connection to finish one, however slow the line.
SHARED_CHUNK = 5000  # A smaller range is not worth spreading over connections.
PLAIN_LINE_BYTES = 300


@dataclass(slots=True)
class Prefetch:
    """What the fetchers of a process share: the switchboard, and one bound on the bytes that they fetch ahead."""

    switchboard: Switchboard
    connections: int
    chunk_articles: int = 50_000
    limit_bytes: int = 64 << 20
    reserved_bytes: int = 0
    pace: float = 3000  # Articles a second on one connection, lately.
    line_bytes: dict[str, int] = field(default_factory=dict)  # As they last came, by group.
    snags: Snags = field(default_factory=Snags)


@dataclass(slots=True)
class _Order:
    first: int
    last: int
    reserved_bytes: int
    request: Request[Chunk]


class Fetcher:
    """Works for one actor, and waits in its name."""

    def __init__(self, actor: Actor[Any], prefetch: Prefetch, lane: Lane) -> None:
        self._actor, self._prefetch, self._lane = actor, prefetch, lane

    def ask(self, dialogue: Callable[[Client], Dialogue[T]]) -> T:
        request = self._prefetch.switchboard.submit(Request(self._lane, lambda client, _: dialogue(client)))
        try:
            return self._actor.wait(request.result)
        finally:
            request.cancel()

    @contextmanager
    def reading(
        self, group: str, spans: Iterable[Span], read: Callable[[Chunk], T]
    ) -> Iterator[Iterator[tuple[int, T]]]:
        """The last article of each chunk, and what `read` made of it. No chunk crosses the end of a span.

        `read` runs on the thread pool. If it raises BrokenReply, it gets that chunk again, uncompressed.
        """
        orders: deque[_Order] = deque()
        try:
            yield self._read_all(group, deque(spans), orders, read)
        finally:
            while orders:
                self._close(orders.pop())

    def _read_all(
        self, group: str, spans: deque[Span], orders: deque[_Order], read: Callable[[Chunk], T]
    ) -> Iterator[tuple[int, T]]:
        while orders or spans:
            while spans and (order := self._order_ahead(group, spans, orders)):
                orders.append(order)
            order = orders[0]
            try:
                with self._actor.state("fetching"):
                    chunk = self._await(group, order)
                with self._actor.state("reading"):
                    result = offload(read, chunk)
            except (BrokenReply, Interrupted) as error:
                again = self._order_again(group, order, error)
                self._close(orders.popleft())
                orders.extendleft(reversed(again))
                continue
            self._close(orders.popleft())
            self._prefetch.snags.passed(group, order.first, order.last)
            del chunk
            yield order.last, result

    def _order_ahead(self, group: str, spans: deque[Span], orders: deque[_Order]) -> _Order | None:
        """Chunks are small enough for every connection to have one, while others wait to be read.

        A fetcher may always have one out.
        """
        prefetch, (first, last) = self._prefetch, spans[0]
        limit = prefetch.limit_bytes * (4 if self._lane is Lane.TAIL else 3) // 4  # History cannot crowd out the tail.
        line_bytes, slots = prefetch.line_bytes.get(group, PLAIN_LINE_BYTES), prefetch.connections * 3 // 2 + 2
        in_time, in_memory = int(prefetch.pace * CHUNK_SECONDS), limit // slots // line_bytes
        # Chunks shrink towards the end, so that the connections finish together.
        left = count(tuple(spans)) + sum(it.last - it.first + 1 for it in orders if not it.request.result.ready())
        even_share = max(left // slots + 1, SHARED_CHUNK)
        size = max(min(even_share, in_time, in_memory), SMALLEST_CHUNK)
        end = min(first + min(size, prefetch.chunk_articles) - 1, last)
        if orders and (len(orders) >= slots or prefetch.reserved_bytes + (end - first + 1) * line_bytes > limit):
            return None
        spans.popleft()
        if end < last:
            spans.appendleft((end + 1, last))
        return self._order(group, first, end, compress=True)

    def _order_again(self, group: str, order: _Order, error: Exception) -> list[_Order]:
        first, last = order.first, order.last
        if not isinstance(error, OversizedReply | Interrupted) and order.request.compress:
            metrics.BROKEN_REPLIES.inc()
            return [self._order(group, first, last, compress=False)]
        if not isinstance(error, OversizedReply) and last - first < SMALLEST_CHUNK // 2:
            cause = f"articles {first}-{last} of {group} cannot be fetched: {error}"
            self._prefetch.snags.hit(group, last, cause)
            raise Interrupted(cause) from error
        middle, compress = (first + last) // 2, order.request.compress
        return [self._order(group, first, middle, compress), self._order(group, middle + 1, last, compress)]

    def _await(self, group: str, order: _Order) -> Chunk:
        try:
            chunk = self._actor.wait(order.request.result)
        except OversizedReply:
            if order.first < order.last:
                raise
            malformed = bytearray(b"%d\t\r\n.\r\n" % order.first)
            return Chunk(order.first, order.last, False, malformed)
        FETCH_SECONDS.labels(self._lane).observe(order.request.seconds)
        if (articles := order.last - order.first + 1) >= SMALLEST_CHUNK:
            prefetch = self._prefetch
            prefetch.pace = (prefetch.pace + min(articles / order.request.seconds, 4 * prefetch.pace)) / 2
            known = prefetch.line_bytes.get(group, PLAIN_LINE_BYTES)
            prefetch.line_bytes[group] = max(len(chunk.body) // articles, known * 3 // 4, 40)  # A hole proves little.
        return chunk

    def _order(self, group: str, first: int, last: int, compress: bool) -> _Order:
        prefetch = self._prefetch
        reserved = (last - first + 1) * prefetch.line_bytes.get(group, PLAIN_LINE_BYTES)
        prefetch.reserved_bytes += reserved
        request = Request(self._lane, lambda client, flag: client.overview(group, first, last, flag), compress)
        return _Order(first, last, reserved, prefetch.switchboard.submit(request))

    def _close(self, order: _Order) -> None:
        order.request.cancel()
        self._prefetch.reserved_bytes -= order.reserved_bytes
