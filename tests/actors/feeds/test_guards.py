import gzip
import itertools
import socket
import ssl

import gevent
import pytest
import trustme
from gevent.server import StreamServer

from actors.feeds import client, guard, parsers
from actors.feeds.client import Client
from ops.simulator.feeds import Answer, FeedServer, rss
from protocol.feeds import FeedFault, Job
from tests.feeds import causes, news, poll, titles

REFUSED = "refused: a public feed may not lead to a private address"
PUBLIC = "127.0.0.2"


@pytest.fixture
def outside():
    """A second server of ours, whose address the tests declare public."""
    try:
        socket.create_server((PUBLIC, 0)).close()
    except OSError:
        pytest.skip("this system has only one loopback address")
    with FeedServer(PUBLIC) as server:
        yield server


def redirect(url):
    return Answer(status=302, headers={"Location": url})


def fetch(url):
    fetcher = Client(1, {PUBLIC}.__contains__)
    try:
        return fetcher.fetch(Job(1, url, "", False, 0, True, 0, 0, [], "", "", None, 0, 0))
    finally:
        fetcher.hang_up()


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "[::ffff:127.0.0.1]", "2130706433", "0x7f.1", "127.1"])
def test_a_public_feed_cannot_redirect_to_a_private_address_however_it_is_spelled(server, outside, host):
    inside = server.add("/inside", rss([])).replace("127.0.0.1", host)
    with pytest.raises(FeedFault, match=REFUSED):
        fetch(outside.add("/a", redirect(inside)))
    assert not server.requests


def test_links_lead_inside_only_while_no_public_address_is_on_the_way(indexer, database, server, outside, tmp_path):
    (tmp_path / "file.xml").write_bytes(rss(news(1, "File")))
    inside, file = server.add("/inside", rss(news(1, "Inside"))), (tmp_path / "file.xml").as_uri()
    urls = [
        outside.add("/link", rss(news(1, "Outside"), inside)),
        server.add("/by-way-of", redirect(outside.add("/back", redirect(inside)))),
        outside.add("/to-file", redirect(file)),
        outside.add("/link-to-file", rss([], file)),
        server.add("/own", redirect(server.add("/moved", rss(news(1, "Own"))))),
    ]
    poll(indexer, urls, public={PUBLIC})
    assert causes(database) == [f"an older page: {REFUSED}", REFUSED, "only http and https URLs are read"]
    assert [title.partition(".")[0] for title in titles(database)] == ["Outside", "Own"]
    assert "/inside" not in [request.path for request in server.requests]


def test_the_address_that_is_judged_is_the_one_connected_to(outside, monkeypatch):
    lookups = []

    def look_up(host, port):
        lookups.append(host)
        return [(socket.AF_INET, (PUBLIC, port))]

    monkeypatch.setattr(guard, "_look_up", look_up)
    assert fetch(outside.add("/a", b"feed").replace(PUBLIC, "localhost")).public
    assert lookups == ["localhost"]


def test_a_login_stays_with_its_server(server):
    with FeedServer() as other:
        server.add("/b", redirect(other.add("/c", b"feed")))
        assert fetch(server.add("/a", redirect("/b")).replace("//", "//me:p%40ss@")).body == b"feed"
    assert [request.headers["authorization"] for request in server.requests] == ["Basic bWU6cEBzcw=="] * 2
    assert not {"authorization", "referer"} & set(other.requests[0].headers)


def test_a_bad_feed_costs_only_itself(indexer, database, server, monkeypatch):
    monkeypatch.setattr(client, "FETCH_SECONDS", 3)
    laughs = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(9))
    zipped = {"Content-Encoding": "gzip"}
    bad = [
        (Answer(gzip.compress(b" " * (40 << 20), 1), headers=zipped), "the document is larger than 16 MB"),
        (Answer(itertools.repeat(b" " * 65536)), "the document is larger than 16 MB"),
        (Answer(gevent.sleep(0.1) or b" " for _ in itertools.count()), "no whole answer within 3 s"),
        (Answer(b"not zipped", headers=zipped), "the document's compression is damaged"),
        (b"<html><body>Please log in</body></html>", "the answer is not an RSS or Atom feed"),
        (rss(news(5, "Cut"))[:-90], "the document is cut short"),
        (f'<!DOCTYPE rss [<!ENTITY e0 "ha">{laughs}]><rss>&e9;</rss>'.encode(), "it declares entities that could"),
        (redirect("/7"), "more than 8 redirects"),
    ]
    urls = [server.add(f"/{number}", answer) for number, (answer, _) in enumerate(bad)]
    poll(indexer, [*urls, server.add("/fine", Answer(gzip.compress(rss(news(2))), headers=zipped))])
    assert all(map(str.startswith, causes(database), [cause for _, cause in bad]))
    assert (len(causes(database)), len(titles(database))) == (len(bad), 2)


def test_a_parse_that_takes_too_long_is_ended(monkeypatch):
    pool = parsers.Parsers()
    with monkeypatch.context() as patch, pytest.raises(FeedFault, match="more than 1 s"):
        patch.setattr(parsers, "PARSE_SECONDS", 1)
        pool.read(b"<rss><channel>" + b"<item><title>x</title></item>" * 500_000 + b"</channel></rss>", "")
    assert len(pool.read(rss(news(2)), "").items) == 2
    pool.close()


def test_endless_padding_is_cut_off(monkeypatch):
    monkeypatch.setattr(guard, "DOCUMENT_MAX_BYTES", 1000)

    def pad(peer, _):
        peer.recv(4096)
        peer.sendall(b"HTTP/1.1 200 OK\r\n" + b"X-Padding: %b\r\n" % (b"x" * 100) * 90)
        gevent.sleep(60)

    raw = StreamServer(("127.0.0.1", 0), pad, spawn=10)
    raw.start()
    with pytest.raises(FeedFault, match="larger than"):
        fetch(f"http://127.0.0.1:{raw.server_port}/")
    raw.stop(0)


def test_certificates_are_verified(tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("localhost").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")

    def answer(peer, _):
        try:
            with context.wrap_socket(peer, server_side=True) as secure:
                secure.recv(4096)
                secure.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\nfeed")
        except OSError:
            pass

    raw = StreamServer(("127.0.0.1", 0), answer)
    raw.start()
    with pytest.raises(FeedFault, match="certificate"):
        fetch(f"https://localhost:{raw.server_port}/")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    assert fetch(f"https://localhost:{raw.server_port}/").body == b"feed"
    with pytest.raises(FeedFault, match="certificate"):
        fetch(f"https://127.0.0.1:{raw.server_port}/")
    raw.stop(0)
