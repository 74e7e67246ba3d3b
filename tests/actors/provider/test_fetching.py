import ssl
import time

import pytest
import trustme
from prometheus_client import REGISTRY

from actors.provider import fetcher, link, seat
from ops.commands import daemon
from ops.errors import Problem
from ops.simulator.posts import GROUP
from ops.simulator.server import Dialect, Fault, Provider
from protocol.replies import UNBROKEN_MAX_BYTES
from tests.harness import Sizes, assert_holds, post, wait_until


@pytest.fixture
def uploads(uploader):
    return [uploader.rar_set(time.time() - 9000 + 60 * at, volumes=5, parts=30) for at in range(6)]


@pytest.mark.parametrize("dialect", Dialect)
def test_every_dialect_is_read_and_compression_is_used(indexer, uploads, dialect):
    with Provider(dialect=dialect) as server:
        post(server, uploads)
        assert_holds(indexer.sync(server=server), uploads)
    assert bool(server.commands["XOVER"]) == (dialect not in (Dialect.XZVER_ZLIB, Dialect.XZVER_YENC))
    assert server.commands["QUIT"] == server.commands["MODE"]


@pytest.mark.parametrize("fault", Fault)
@pytest.mark.parametrize("dialect", [Dialect.GZIP_TERMINATOR, Dialect.XZVER_YENC])
def test_a_broken_reply_loses_nothing(indexer, uploads, dialect, fault):
    with Provider(dialect=dialect) as server:
        post(server, uploads)
        server.inject(fault, "XZVER" if dialect is Dialect.XZVER_YENC else "XOVER", times=2, after=2)
        assert_holds(indexer.sync(server=server, provider={"timeout_seconds": 0.5}), uploads)
    assert indexer.progress().tally["headers"] == sum(len(upload.articles) for upload in uploads)


def test_fetches_are_timed_by_lane(indexer, provider, uploads):
    def timed():
        return REGISTRY.get_sample_value("newsreel_fetch_seconds_count", {"lane": "history"}) or 0

    post(provider, uploads)
    before = timed()
    indexer.sync()
    assert 0 < timed() - before < provider.commands["XOVER"]


def test_chunks_shrink_on_a_slow_line(indexer, uploader, monkeypatch):
    monkeypatch.setattr(fetcher, "CHUNK_SECONDS", 0.5)
    with Provider(headers_per_second=2000) as server:
        post(server, [uploader.rar_set(time.time() - 9000, volumes=50, parts=600)])
        indexer.sync(server=server, sizes=Sizes(chunk=50_000, batch=500_000))
    assert server.commands["XOVER"] > 20


def test_a_provider_whose_compression_is_always_broken_is_read_plain(indexer, uploads):
    with Provider(dialect=Dialect.GZIP) as server:
        post(server, uploads)
        server.inject(Fault.BAD_CHECKSUM, times=1000)
        assert_holds(indexer.sync(server=server), uploads)


@pytest.mark.parametrize(
    "line",
    [b"no tabs at all", b"\t\t\t\t\t\t", b"\xff\0\t" * 9, b"x" * 100_000, b"x" * 3 * UNBROKEN_MAX_BYTES],
    ids=["short", "empty", "binary", "long", "oversized"],
)
def test_a_bad_line_costs_only_itself(indexer, provider, uploads, line):
    post(provider, uploads[:3])
    provider.post_line(GROUP, line)
    post(provider, uploads[3:])
    assert_holds(indexer.sync(), uploads)
    assert indexer.progress().tally["malformed"] == 1


@pytest.mark.parametrize(
    "habit", [{"knows_date": False}, {"empty_range": 420}, {"empty_range": 423}, {"xref": False}], ids=str
)
def test_servers_with_other_habits(indexer, uploads, habit):
    with Provider(dialect=Dialect.GZIP, **habit) as server:
        post(server, uploads)
        server.withhold(article for upload in uploads[1:4] for article in upload.articles)
        assert_holds(indexer.sync(server=server), [uploads[0], *uploads[4:]])


def test_a_server_that_closes_idle_connections_is_no_trouble(indexer, uploads):
    with Provider(idle_timeout=0.1) as server:
        server.add_group(GROUP)
        with indexer.running(server=server, sizes=Sizes(poll_seconds=0.3)) as tree:
            server.wait_for(lambda: server.commands["MODE"] > seat.TOLERATED_FAILURES + 2)
            post(server, uploads)
            indexer.wait_for(*uploads)
            assert not tree.troubles()


def test_an_idle_connection_is_kept_alive(indexer, provider, monkeypatch):
    monkeypatch.setattr(seat, "KEEP_ALIVE_SECONDS", 0.05)
    monkeypatch.setattr(seat, "REST_SECONDS", 0.05)
    with indexer.running(sizes=Sizes(poll_seconds=60), provider={"connections": 1}):
        provider.wait_for(lambda: provider.commands["DATE"] > 5)
    assert provider.commands["MODE"] == 1


def test_one_group_uses_all_connections_and_no_more(indexer, provider, uploads):
    post(provider, uploads * 2)
    gates = [provider.pause_at("XOVER", after=1) for _ in range(5)]
    with indexer.running(provider={"connections": 6}):
        wait_until(lambda: all(gate.reached.is_set() for gate in gates))
        for gate in reversed(gates):
            gate.release.set()
        indexer.wait_for(*uploads)
    assert provider.peak_open <= 6


def test_an_unverified_certificate_never_sees_the_password(indexer):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    with Provider(ssl_context=context) as server, pytest.raises(Problem, match="certificate that cannot be verified"):
        indexer.sync(server=server, provider={"tls": True})
    assert not server.commands


def test_every_byte_is_paid_for_under_a_bandwidth_cap(indexer, provider, uploads, monkeypatch):
    paid, pay = [], link.Throttle.pay
    monkeypatch.setattr(link.Throttle, "pay", lambda throttle, count: (paid.append(count), pay(throttle, count)))
    post(provider, uploads)
    assert_holds(indexer.sync(index={"max_mbit": 4}), uploads)
    assert sum(paid) > sum(map(len, provider.groups[GROUP].rows))
    assert max(paid) <= 25_001  # A twentieth of a second's worth.


def test_the_cap_charges_all_connections_to_one_clock(monkeypatch):
    waits = []
    monkeypatch.setattr(link.gevent, "sleep", waits.append)
    throttle = link.Throttle(8)
    for _ in range(3):
        throttle.pay(100_000_000)
    assert waits == pytest.approx([100, 200, 300], abs=5)


def test_articles_that_never_arrive_are_reported_until_they_do(indexer, provider, uploads, monkeypatch):
    monkeypatch.setattr(seat, "TOLERATED_FAILURES", 1000)  # Spares the test the backoff.
    post(provider, uploads)
    provider.inject(Fault.CLOSE, times=40, after=1)
    with indexer.running(sizes=Sizes(chunk=5000), provider={"connections": 1}) as tree:
        [trouble] = wait_until(tree.troubles)
        assert f"of {GROUP} cannot be fetched" in trouble
        indexer.wait_for(*uploads)
        assert not tree.troubles()


def test_sync_gives_up_on_articles_that_never_arrive(indexer, provider, uploads, monkeypatch):
    monkeypatch.setattr(seat, "TOLERATED_FAILURES", 1000)
    monkeypatch.setattr(daemon, "OUTAGE_SECONDS", 0.5)
    post(provider, uploads)
    provider.inject(Fault.CLOSE, times=10**9)
    with pytest.raises(Problem, match="cannot be fetched"):
        indexer.sync()
