from contextlib import contextmanager

import gevent
import pykka
import pytest
from gevent import monkey
from gevent.event import AsyncResult, Event
from gevent.queue import Queue
from prometheus_client import REGISTRY

from supervision import supervisor as supervising
from supervision.actor import MAILBOX_MESSAGES, Actor, offload
from supervision.errors import Escalation, Outage
from supervision.policy import Backoff, Policy, Restart, Strategy
from supervision.supervisor import Child, DynamicSupervisor, StartChild, Supervisor

QUICK = Backoff(0.001, 0.002)


class Puppet(Actor):
    """Calls whatever it is sent, and reports its start and its stop."""

    def __init__(self, name, events):
        super().__init__()
        self.name, self.events = name, events

    def on_start(self):
        self.events.put(f"+{self.name}")

    def on_receive(self, message):
        return message(self)

    def on_stop(self):
        self.events.put(f"-{self.name}")


class Events(Queue):
    def child(self, name, restart=Restart.PERMANENT, **options):
        return Child(name, lambda: Puppet(name, self), restart, **options)

    def expect(self, text):
        assert [self.get(timeout=5) for _ in text.split()] == text.split()


@pytest.fixture
def events():
    return Events()


@contextmanager
def running(children, kind=Supervisor, **policy):
    supervisor = kind(children, Policy(backoff=QUICK, **policy))
    supervisor.launch("root")
    yield supervisor
    supervisor.stop()
    supervisor.greenlet.join(5)
    assert supervisor.greenlet.dead


def crash(_actor):
    raise RuntimeError("boom")


def hang(_actor):
    Event().wait()


def test_children_start_in_order_and_stop_in_reverse(events):
    with running(map(events.child, "abc")):
        events.expect("+a +b +c")
    events.expect("-c -b -a")


@pytest.mark.parametrize(
    ("strategy", "expected"), [(Strategy.ONE_FOR_ONE, "-b +b"), (Strategy.REST_FOR_ONE, "-b -d -c +b +c +d")]
)
def test_a_crash_restarts_by_the_strategy(events, strategy, expected):
    with running(map(events.child, "abcd"), strategy=strategy) as root:
        events.expect("+a +b +c +d")
        root.find("b").tell(crash)
        events.expect(expected)
    events.expect("-d -c -b -a")


@pytest.mark.parametrize(
    ("restart", "ending", "returns"),
    [
        (Restart.PERMANENT, Actor.stop, True),
        (Restart.TRANSIENT, Actor.stop, False),
        (Restart.TRANSIENT, crash, True),
        (Restart.TEMPORARY, crash, False),
    ],
)
def test_restart_types(events, restart, ending, returns):
    with running([events.child("a", restart), events.child("b")]) as root:
        events.expect("+a +b")
        root.find("a").tell(ending)
        events.expect("-a +a" if returns else "-a")
        root.find("b").tell(crash)
        events.expect("-b +b")
        assert bool(root.find("a")) == returns


def test_too_many_restarts_escalate(events):
    inner = Child("inner", lambda: Supervisor(map(events.child, "ab"), Policy(most_restarts=1, backoff=QUICK)))
    with running([inner]) as root:
        events.expect("+a +b")
        first = root.find("inner")
        root.find("a").tell(crash)
        events.expect("-a +a")
        root.find("a").tell(crash)
        events.expect("-a -b +a +b")
        assert isinstance(first.cause, Escalation)


def test_an_outage_never_escalates(events):
    def outage(_actor):
        raise Outage("gone")

    with running([events.child("a")], most_restarts=1) as root:
        events.expect("+a")
        for _ in range(20):
            root.find("a").tell(outage)
            events.expect("-a +a")


def test_a_hung_actor_is_replaced_and_its_callers_are_released(events):
    with running([events.child("a")]) as root:
        events.expect("+a")
        actor = root.find("a")
        actor.patience_seconds = 0.01
        asked = [actor.actor_ref.ask(hang, block=False) for _ in range(MAILBOX_MESSAGES)]
        senders = [gevent.spawn(actor.tell, hang) for _ in range(5)]
        events.expect("-a +a")
        assert len(gevent.joinall(senders, timeout=5)) == 5
        for future in asked:
            with pytest.raises(pykka.ActorDeadError):
                future.get(timeout=5)


def test_waiting_for_another_actor_is_no_hang(events):
    with running([events.child("a")]) as root:
        events.expect("+a")
        actor = root.find("a")
        actor.patience_seconds = 0
        actor.tell(lambda me: (events.put("waiting"), me.wait(AsyncResult())))
        events.expect("waiting")
        assert not actor.is_hung()
    assert actor.cause is None


def test_a_pause_of_the_whole_process_is_no_hang(events, monkeypatch):
    def work_through_a_pause(actor):
        actor.patience_seconds = 0.5
        monkey.get_original("time", "sleep")(0.6)
        gevent.sleep(0.05)
        events.put("done")

    monkeypatch.setattr(supervising, "WATCH_SECONDS", 0.01)
    with running([events.child("a")]) as root:
        events.expect("+a")
        root.find("a").tell(work_through_a_pause)
        events.expect("done")


def test_a_child_that_will_not_stop_is_killed(events):
    with running([events.child("a", shutdown_seconds=0.01)]) as root:
        events.expect("+a")
        root.find("a").tell(lambda me: (events.put("stuck"), hang(me)))
        events.expect("stuck")
    events.expect("-a")


def test_dynamic_children_start_once(events):
    with running([], DynamicSupervisor) as root:
        for name in "aab":
            root.tell(StartChild(events.child(name, Restart.TRANSIENT)))
        events.expect("+a +b")
    assert {events.get(), events.get()} == {"-a", "-b"}


def test_states_are_exported(events):
    def work(actor):
        with actor.state("mulling"):
            return REGISTRY.get_sample_value("newsreel_actor_state", {"actor": "a", "state": "mulling"})

    with running([events.child("a")]) as root:
        events.expect("+a")
        assert root.find("a").actor_ref.ask(work, timeout=5) == 1
        assert REGISTRY.get_sample_value("newsreel_actor_state", {"actor": "a", "state": "mulling"}) == 0


def test_actors_of_one_kind_share_a_label(events):
    with running([events.child("scout:a"), events.child("scout:b")]):
        events.expect("+scout:a +scout:b")
        samples = [it for metric in REGISTRY.collect() for it in metric.samples if "scout" in str(it.labels)]
    assert {sample.labels["actor"] for sample in samples} == {"scout"}
    assert sum(sample.value for sample in samples if sample.name == "newsreel_actor_state") == 2


def test_backoff_doubles_with_jitter_up_to_its_limit():
    backoff = Backoff(1, 10)
    assert all(2 <= backoff.delay(3) <= 4 and 5 <= backoff.delay(10**6) <= 10 for _ in range(100))
    assert len({backoff.delay(1) for _ in range(10)}) > 1


def test_offloaded_work_raises_in_the_caller():
    with pytest.raises(ZeroDivisionError):
        offload(divmod, 1, 0)
