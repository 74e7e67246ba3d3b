"""Supervisors, after OTP's.

Children start in order and stop in reverse. One that ends is restarted by its `Restart` type and the supervisor's
`Strategy`, after a backoff; one that hangs is killed first. Too many restarts end the supervisor itself, and its own
supervisor takes over. An `Outage` is not the child's fault, and is never counted.
"""

import math
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import gevent
import structlog

from supervision.actor import Actor
from supervision.errors import Escalation, Hung, Outage
from supervision.policy import Intensity, Policy, Restart, Strategy
from supervision.states import STATES

log = structlog.get_logger()

WATCH_SECONDS = 1.0
KILL_SECONDS = 0.5  # What a killed child gets for its clean-up.
HEALTHY_SECONDS = 30.0  # A child that lived this long starts its backoff afresh.


@dataclass(frozen=True, slots=True)
class Child:
    name: str
    make: Callable[[], Actor[Any]]
    restart: Restart = Restart.PERMANENT
    shutdown_seconds: float = 1.0  # Then it is killed. A supervisor needs its children's sum.


@dataclass(frozen=True, slots=True)
class StartChild:
    """Ignored if a child has that name already."""

    child: Child


@dataclass(slots=True)
class _Slot:
    child: Child
    actor: Actor[Any] | None = None
    start_at: float = 0.0
    failures: int = 0
    stop_at: float = math.inf


class Supervisor(Actor[StartChild]):
    resting_state = "supervising"

    def __init__(self, children: Iterable[Child] = (), policy: Policy | None = None) -> None:
        super().__init__()
        self._slots = {child.name: _Slot(child) for child in children}
        self._policy = policy or Policy()
        self._intensity = Intensity(self._policy)
        self._watched_at = time.monotonic()

    def on_receive(self, message: StartChild) -> None:
        self._slots.setdefault(message.child.name, _Slot(message.child))
        self.wake()

    def on_tick(self) -> float:
        before, self._watched_at = self._watched_at, time.monotonic()
        late_seconds = max(self._watched_at - before - 2 * WATCH_SECONDS, 0)  # The whole process was paused.
        for slot in list(self._slots.values()):
            if slot.actor:
                slot.actor.excuse(late_seconds)
            if slot.actor and slot.actor.is_hung():
                _kill(slot.actor, Hung(f"no progress for {slot.actor.patience_seconds:g} s"))
            if slot.actor and slot.actor.greenlet.dead:
                self._ended(slot, slot.actor.cause)
        now = time.monotonic()
        for slot in self._slots.values():
            if not slot.actor and slot.start_at <= now:
                self._start(slot)
        return min([WATCH_SECONDS, *(slot.start_at - now for slot in self._slots.values() if not slot.actor)])

    def on_stop(self) -> None:
        self._stop_children(list(self._slots.values()))

    def find(self, name: str) -> Actor[Any] | None:
        """The running actor of that name, anywhere below."""
        for slot in self._slots.values():
            if slot.child.name == name:
                return slot.actor
            if isinstance(slot.actor, Supervisor) and (found := slot.actor.find(name)):
                return found
        return None

    def _start(self, slot: _Slot) -> None:
        slot.actor = slot.child.make()
        slot.actor.greenlet.rawlink(lambda _: self.wake())
        slot.actor.launch(slot.child.name)

    def _ended(self, slot: _Slot, cause: BaseException | None) -> None:
        name, now = slot.child.name, time.monotonic()
        slot.actor = None
        if not slot.child.restart.applies(cause):
            del self._slots[name]
            if cause and not isinstance(cause, Outage):
                log.error("actor_crashed", actor=name, exc_info=cause)
            return
        if not isinstance(cause, Outage) and self._intensity.exceeded_by(now):
            raise Escalation(f"{name} keeps failing: {cause!r}") from cause
        slot.failures = 1 if now - slot.start_at > HEALTHY_SECONDS else slot.failures + 1
        slots = list(self._slots.values())
        rest = slots[slots.index(slot) + 1 :] if self._policy.strategy is Strategy.REST_FOR_ONE else []
        self._stop_children(rest)
        start_at = time.monotonic() + self._policy.backoff.delay(slot.failures)
        for each in (slot, *rest):
            if each.child.restart is Restart.TEMPORARY:
                del self._slots[each.child.name]
                continue
            each.start_at = start_at
            STATES[each.child.name].enter("waiting out an outage" if isinstance(cause, Outage) else "restarting")
            STATES[each.child.name].restarts += 1
        if not isinstance(cause, Outage):
            log.error("actor_restarting", actor=name, cause=repr(cause), exc_info=cause)
        elif slot.failures == 1:
            log.warning("actor_waiting", actor=name, cause=str(cause))

    def _stop_children(self, slots: list[_Slot]) -> None:
        try:
            for slot in reversed(slots):
                _ask_to_stop(slot)
                _await_stop(slot)
        finally:  # If this supervisor is killed meanwhile, no child may outlive it.
            for slot in slots:
                if slot.actor:
                    slot.actor.greenlet.kill(block=False)
                STATES[slot.child.name].enter("stopped")


class DynamicSupervisor(Supervisor):
    """For peers, which may come and go. They depend on no order, so they stop all at once."""

    def _stop_children(self, slots: list[_Slot]) -> None:
        for slot in slots:
            _ask_to_stop(slot)
        super()._stop_children(slots)


class Nursery:
    """A dynamic supervisor's place in the tree, through which a sibling starts children there."""

    def __init__(self, name: str, shutdown_seconds: float) -> None:
        self.child = Child(name, self._make, shutdown_seconds=shutdown_seconds)
        self._supervisor = DynamicSupervisor()

    def start(self, child: Child) -> None:
        """Lost if the supervisor is just being restarted, so callers ask again until the work is done."""
        self._supervisor.tell(StartChild(child))

    def _make(self) -> DynamicSupervisor:
        if self._supervisor.actor_stopped.is_set() or self._supervisor.greenlet.dead:
            self._supervisor = DynamicSupervisor()
        return self._supervisor


def _ask_to_stop(slot: _Slot) -> None:
    if slot.actor and not slot.actor.stopping.is_set():
        slot.stop_at = time.monotonic() + slot.child.shutdown_seconds
        slot.actor.stop()


def _await_stop(slot: _Slot) -> None:
    if slot.actor:
        slot.actor.greenlet.join(min(max(slot.stop_at - time.monotonic(), 0), slot.child.shutdown_seconds))
        _kill(slot.actor, gevent.GreenletExit())
        slot.actor = None


def _kill(actor: Actor[Any], cause: BaseException) -> None:
    """The second blow ends a clean-up that hangs as well."""
    for _ in range(2):
        if not actor.greenlet.dead:
            actor.greenlet.kill(cause, block=False)
            actor.greenlet.join(KILL_SECONDS)
