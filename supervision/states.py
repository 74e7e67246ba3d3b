"""What every actor is doing, for `status` and for Prometheus."""

import time
from collections import Counter, defaultdict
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


def _by_label() -> dict[str, list[State]]:
    """Actors named `kind:subject` can be many, so they are counted together."""
    kinds = defaultdict(list)
    for name, state in STATES.items():
        kinds[name.partition(":")[0]].append(state)
    return kinds


class _StateCollector(Collector):
    def collect(self) -> Iterator[Metric]:
        by_state, by_actor = ["actor", "state"], ["actor"]
        current = GaugeMetricFamily(
            "newsreel_actor_state", "How many of these actors are in the state.", labels=by_state
        )
        spent = CounterMetricFamily("newsreel_actor_state_seconds", "Time spent in each state.", labels=by_state)
        restarts = CounterMetricFamily("newsreel_actor_restarts", "Restarts by a supervisor.", labels=by_actor)
        depth = GaugeMetricFamily("newsreel_actor_mailbox_messages", "Messages that wait.", labels=by_actor)
        for name, states in _by_label().items():
            for state in states:
                state.enter(state.current)  # Books the time spent so far.
            counts = Counter(state.current for state in states)
            for label in sorted({label for state in states for label in state.seconds}):
                current.add_metric([name, label], counts[label])
                spent.add_metric([name, label], sum(state.seconds.get(label, 0) for state in states))
            restarts.add_metric([name], sum(state.restarts for state in states))
            depth.add_metric([name], sum(state.mailbox_depth() for state in states))
        yield from (current, spent, restarts, depth)


REGISTRY.register(_StateCollector())
