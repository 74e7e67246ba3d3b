"""What every actor is doing, for `status` and for Prometheus."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from prometheus_client import REGISTRY
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector


@dataclass(slots=True)
class State:
    """One name's state. It outlives the restarts of the actor that bears the name."""

    current: str = "starting"
    since: float = field(default_factory=time.monotonic)
    seconds: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    restarts: int = 0
    mailbox_depth: Callable[[], int] = int

    def enter(self, name: str) -> None:
        now = time.monotonic()
        self.seconds[self.current] += now - self.since
        self.current, self.since = name, now


STATES: dict[str, State] = defaultdict(State)


def current_states() -> dict[str, str]:
    return {name: state.current for name, state in STATES.items() if state.current != "stopped"}


class _StateCollector(Collector):
    def collect(self) -> Iterator[Metric]:
        by_state, by_actor = ["actor", "state"], ["actor"]
        current = GaugeMetricFamily("newsreel_actor_state", "1 for the state that an actor is in.", labels=by_state)
        spent = CounterMetricFamily("newsreel_actor_state_seconds", "Time spent in each state.", labels=by_state)
        restarts = CounterMetricFamily("newsreel_actor_restarts", "Restarts by a supervisor.", labels=by_actor)
        depth = GaugeMetricFamily("newsreel_actor_mailbox_messages", "Messages that wait.", labels=by_actor)
        for name, state in STATES.items():
            state.enter(state.current)  # Books the time spent so far.
            for label, seconds in state.seconds.items():
                current.add_metric([name, label], label == state.current)
                spent.add_metric([name, label], seconds)
            restarts.add_metric([name], state.restarts)
            depth.add_metric([name], state.mailbox_depth())
        yield from (current, spent, restarts, depth)


REGISTRY.register(_StateCollector())
