"""Makes any kind of actor crash or hang in mid-work. It patches classes, so it is for a process of its own.

A step of work is the start or end of a named state, or a query. A kind that takes none is trapped as it ticks.
"""

from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass

import gevent
import structlog
from gevent.event import Event

from storage.database import Session
from supervision.actor import Actor
from supervision.supervisor import Supervisor

log = structlog.get_logger()

HANG_SECONDS = 0.5  # In place of the actor's own patience.


class Drill(Exception):
    pass


@dataclass
class _Trap:
    kind: str
    how: str
    steps: int | None


class Traps:
    def __init__(self):
        self.steps, self._actors, self._traps, self._caught = Counter(), {}, [], set()
        launch, state, progress = Actor.launch, Actor.state, Actor.progress

        def launched(actor, name):
            kind = name if isinstance(actor, Supervisor) else type(actor).__name__
            self._actors[actor.greenlet] = kind, name, actor
            self.steps[kind] += 0
            launch(actor, name)

        @contextmanager
        def in_state(actor, name):
            with state(actor, name):
                self._step(is_work=True)
                yield
                self._step(is_work=True)

        def progressed(actor):
            progress(actor)
            if not (actor.actor_stopped.is_set() or actor._state.current == "starting"):
                self._step(is_work=False)

        Actor.launch, Actor.state, Actor.progress = launched, in_state, progressed
        Session.run, Session.rows = self._stepping(Session.run), self._stepping(Session.rows)

    def set(self, kind, how, steps):
        self._traps.append(trap := _Trap(kind, how, steps))
        gevent.spawn(self._keep_waking, trap)

    def _keep_waking(self, trap):
        """Some actors rest for a minute."""
        while trap in self._traps:
            for kind, _, actor in list(self._actors.values()):
                if kind == trap.kind:
                    actor.wake()
            gevent.sleep(0.3)

    def _stepping(self, method):
        def stepping(*arguments, **keywords):
            result = method(*arguments, **keywords)
            self._step(is_work=True)
            return result

        return stepping

    def _step(self, is_work):
        current = gevent.getcurrent()
        parent = getattr(current, "spawning_greenlet", None)  # A window commits in a greenlet of its own.
        kind, name, actor = self._actors.get(current) or self._actors.get(parent and parent(), (None, None, None))
        if not actor or actor in self._caught or actor.stopping.is_set() or actor.actor_stopped.is_set():
            return
        self.steps[kind] += is_work
        for trap in [it for it in self._traps if it.kind == kind and is_work == (it.steps is not None)][:1]:
            if trap.steps:
                trap.steps -= 1
                continue
            self._traps.remove(trap)
            self._caught.add(actor)
            log.info("sprung", actor=name, how=trap.how, patience=actor.patience_seconds)
            if trap.how == "hang":
                actor.patience_seconds = HANG_SECONDS
                Event().wait()
            raise Drill
