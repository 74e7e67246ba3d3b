"""Faults and pauses that wait for a matching reply."""

from dataclasses import dataclass, field
from typing import Generic, TypeVar

from gevent.event import Event

from ops.simulator.replies import Fault, Reply

OVERVIEW = ("XOVER", "OVER", "XZVER")

Verbs = str | tuple[str, ...]
T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Gate:
    reached: Event = field(default_factory=Event)
    release: Event = field(default_factory=Event)


@dataclass(slots=True)
class _Plan(Generic[T]):
    what: T
    verbs: Verbs
    times: int
    after: int

    def is_due(self, verb: str) -> bool:
        """Count one reply to `verb`."""
        if verb not in ([self.verbs] if isinstance(self.verbs, str) else self.verbs):
            return False
        self.after -= 1
        return self.after < 0 < self.times


class Mishaps:
    def __init__(self) -> None:
        self._faults: list[_Plan[Fault]] = []
        self._gates: list[_Plan[Gate]] = []

    def inject(self, fault: Fault, verb: Verbs = OVERVIEW, times: int = 1, after: int = 0) -> None:
        """Let `after` matching replies pass, then break `times`. A fault in the stream matches compressed ones only."""
        self._faults.append(_Plan(fault, verb, times, after))

    def pause_at(self, verb: Verbs = OVERVIEW, after: int = 0) -> Gate:
        """Let `after` matching replies pass, then hold one until the gate's `release` is set."""
        gate = Gate()
        self._gates.append(_Plan(gate, verb, 1, after))
        return gate

    def take_fault(self, verb: str, reply: Reply) -> Fault | None:
        return _take([plan for plan in self._faults if reply.compressed or not plan.what.needs_compression], verb)

    def take_gate(self, verb: str) -> Gate | None:
        return _take(self._gates, verb)


def _take(plans: list[_Plan[T]], verb: str) -> T | None:
    """Every plan counts the reply, and the oldest that is due gets it."""
    due = [plan for plan in plans if plan.is_due(verb)]
    if not due:
        return None
    due[0].times -= 1
    return due[0].what
