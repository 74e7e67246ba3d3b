"""A Pykka actor on a greenlet, with a loop that can be supervised.

Pykka's own loop has an unbounded inbox, survives a failed `ask`, and stops every actor when one is killed. Here the
mailbox is bounded, and any exception ends this actor alone and becomes its `cause`.
"""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, cast

import gevent
import pykka
from gevent.event import AsyncResult, Event
from gevent.queue import Empty, Queue, ShutDown

from supervision.errors import Stopping, UnexpectedMessage
from supervision.states import STATES, State

M = TypeVar("M")
T = TypeVar("T")

MAILBOX_MESSAGES = 256
MEANWHILE_SECONDS = 4.0
MESSAGES_PER_TURN = 64  # A mailbox that is never empty would starve the other greenlets.


@dataclass(frozen=True, slots=True)
class _Wake:
    """Ends the wait for a message."""


class Actor(pykka.Actor, Generic[M]):
    """Receives messages of type M, and ticks between them as often as it asks to."""

    patience_seconds = 120.0  # Work that shows no progress for this long is hung.
    resting_state = "idle"

    def __init__(self) -> None:
        super().__init__()
        self.cause: BaseException | None = None
        self.greenlet: gevent.Greenlet[[], None] = gevent.Greenlet(self._run)
        self.stopping = Event()
        self._mailbox = cast("Queue[Any]", self.actor_inbox)
        self._state = State()
        self._woken = False
        self._progress_at = time.monotonic()

    def on_tick(self) -> float:
        """Do periodic work, and return the seconds until the next tick. The first comes right after the start."""
        return math.inf

    def on_receive(self, message: M) -> object:
        raise UnexpectedMessage(message)

    def launch(self, name: str) -> None:
        self._state = STATES[name]
        self._state.mailbox_depth = self._mailbox.qsize
        self._start_actor_loop()

    def tell(self, message: M) -> None:
        """Waits while the mailbox is full. A dead actor's messages are dropped."""
        with suppress(pykka.ActorDeadError, ShutDown):
            self.actor_ref.tell(message)

    def wake(self) -> None:
        """Tick as soon as the work in hand is done. Never blocks."""
        self._woken = True
        if self._mailbox.empty():
            self.tell(cast(M, _Wake()))

    def stop(self) -> None:
        """End after the work in hand, ahead of any waiting messages."""
        self.stopping.set()
        self.wake()

    @contextmanager
    def state(self, name: str) -> Iterator[None]:
        """Name what the actor is doing. Every change of state counts as progress."""
        before = self._state.current
        self.enter(name)
        try:
            yield
        finally:
            self.enter(before)

    def enter(self, name: str) -> None:
        self._state.enter(name)
        self.progress()

    def progress(self) -> None:
        self._progress_at = time.monotonic()

    def excuse(self, seconds: float) -> None:
        """It could not have made progress for that long."""
        self._progress_at += min(seconds, max(time.monotonic() - self._progress_at, 0))

    def is_hung(self) -> bool:
        return time.monotonic() - self._progress_at > self.patience_seconds

    def wait(self, result: "AsyncResult[T]") -> T:
        """Wait for another actor's work, however long: the one that is watched for hanging is that actor."""
        self._progress_at = math.inf
        gevent.wait([result, self.stopping], count=1)
        self.progress()
        if not result.ready():
            raise Stopping
        return cast(T, result.get())

    def _run(self) -> None:
        try:
            try:
                self.enter("starting")
                self.on_start()
                self._receive_until_stopped()
            finally:
                self._close_mailbox()
                self.enter("stopping")
                self.on_stop()
        except Stopping:
            pass
        except BaseException as error:  # Also a kill, or a gevent.Timeout that got away.
            self.cause = error
        self.enter("stopped")

    def _receive_until_stopped(self) -> None:
        tick_at, handled = 0.0, 0
        while not self.stopping.is_set():
            if self._woken or time.monotonic() >= tick_at:
                self._woken = False
                self.enter(self.resting_state)  # A tick may leave another state behind, to say why it rests.
                tick_at = self.on_tick() + time.monotonic()
                if self.stopping.is_set():
                    return
            self._progress_at = math.inf
            try:
                envelope = self._mailbox.get(timeout=min(max(tick_at - time.monotonic(), 0), 3600))
            except Empty:
                continue
            self.progress()
            if not isinstance(envelope.message, _Wake):
                self._answer(envelope)
            handled += 1
            if handled % MESSAGES_PER_TURN == 0:
                gevent.sleep(1e-6)  # Unlike 0, this lets sockets and timers in.

    def _answer(self, envelope: Any) -> None:
        try:
            answer = self._handle_receive(envelope.message)
        except BaseException:
            self._refuse(envelope)
            raise
        if envelope.reply_to:
            envelope.reply_to.set(answer)

    def _refuse(self, envelope: Any) -> None:
        if envelope.reply_to:
            envelope.reply_to.set_exception((pykka.ActorDeadError, pykka.ActorDeadError(f"{self} has ended"), None))

    def _close_mailbox(self) -> None:
        self.actor_stopped.set()
        while not self._mailbox.empty():
            self._refuse(self._mailbox.get_nowait())
        self._mailbox.shutdown(immediate=True)  # Releases the senders that wait for room.

    # Pykka's hooks for a runtime.

    @staticmethod
    def _create_actor_inbox() -> "Queue[Any]":
        return Queue(MAILBOX_MESSAGES)

    @staticmethod
    def _create_future() -> pykka.Future[Any]:
        return pykka.ThreadingFuture()  # Cooperative, once gevent has patched the standard library.

    def _start_actor_loop(self) -> None:
        self.greenlet.start()

    def _stop(self) -> None:
        self.stopping.set()


class Bell:
    """Wakes whichever actors listen at the moment, so that the ringer needs no reference that a restart would spoil."""

    def __init__(self) -> None:
        self.rings = 0
        self._listeners: list[Actor[Any]] = []

    def listen(self, actor: Actor[Any]) -> None:
        self._listeners = [*(known for known in self._listeners if not known.actor_stopped.is_set()), actor]

    def ring(self) -> None:
        self.rings += 1
        for actor in self._listeners:
            actor.wake()


def offload(function: Callable[..., T], *arguments: object, meanwhile: Callable[[], object] = object) -> T:
    """Run CPU-bound work on the thread pool, so that the other actors go on. Calls `meanwhile` every few seconds."""

    def attempt() -> tuple[T | None, Exception | None]:
        try:
            return function(*arguments), None
        except Exception as error:  # Left alone, the pool would print it as well as raise it.
            return None, error

    job = gevent.get_hub().threadpool.spawn(attempt)
    while not job.wait(MEANWHILE_SECONDS):
        meanwhile()
    value, error = cast(tuple[T, Exception | None], job.get())
    if error:
        raise error
    return value
