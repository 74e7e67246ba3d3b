import io
import socket
import ssl
import zlib
from contextlib import ExitStack
from itertools import islice

import gevent
import pytest
import rarfile
import sabctools
import trustme

from ops.simulator import contents, hidden
from ops.simulator.live import keep_posting
from ops.simulator.posts import FIRST_NUMBER, GROUP, Uploader, overview_row
from ops.simulator.server import Dialect, Fault, Provider
from ops.simulator.traffic import SHAPES, Traffic

START = 1_700_000_000
DOT = b".\r\n"
EVERYTHING = f"{FIRST_NUMBER}-"
ARTICLES = Uploader(1).rar_set(START).articles
ROWS = [overview_row(article, number, f"{GROUP}:{number}") for number, article in enumerate(ARTICLES, FIRST_NUMBER)]
TEXT = b"".join(ROWS)


class Client:
    def __init__(self, connection):
        self.connection = connection
        self.stream = connection.makefile("rb")
        self.stream.readline()

    def close(self):
        self.stream.close()
        self.connection.close()

    def send(self, command):
        self.connection.sendall(f"{command}\r\n".encode())

    def ask(self, command):
        self.send(command)
        return self.stream.readline().decode().rstrip()

    def log_in(self, password="secret"):
        self.ask("AUTHINFO USER reader")
        return self.ask(f"AUTHINFO PASS {password}")

    def text(self, command):
        self.ask(command)
        return b"".join(iter(self.stream.readline, DOT))

    def last_reply(self, command):
        """The status line and all that follows it, found by ending the session."""
        return self.ask(f"{command}\r\nQUIT"), self.stream.read().removesuffix(b"205 Goodbye\r\n")


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def connect(stack):
    def connect(provider, wrap=lambda connection: connection):
        client = Client(wrap(socket.create_connection((provider.host, provider.port), 10)))
        stack.callback(client.close)
        return client

    return connect


@pytest.fixture
def reading(stack, connect):
    """A provider that holds ARTICLES, and a client in their group that has asked for compression."""

    def reading(**options):
        provider = stack.enter_context(Provider(**options))
        provider.post(ARTICLES)
        client = connect(provider)
        client.log_in()
        client.ask("XFEATURE COMPRESS GZIP TERMINATOR")
        client.ask(f"GROUP {GROUP}")
        return provider, client

    return reading


def inflate(stream):
    inflater = zlib.decompressobj()
    return inflater.decompress(stream), inflater.eof, inflater.unused_data


def decode_yenc(body):
    reply = b"222 0 <a@b>\r\n" + body + DOT
    decoder = sabctools.Decoder(len(reply) + 1024)
    decoder.expect(None)
    memoryview(decoder)[: len(reply)] = reply
    decoder.process(len(reply))
    return next(decoder)


@pytest.mark.parametrize(
    ("dialect", "verb", "inside", "outside"),
    [
        (Dialect.GZIP, "XOVER", b"", DOT),
        (Dialect.GZIP_TERMINATOR, "XOVER", DOT, b""),
        (Dialect.XZVER_ZLIB, "XZVER", DOT, b""),
    ],
)
def test_zlib_dialects_differ_in_where_the_dot_goes(reading, dialect, verb, inside, outside):
    status, stream = reading(dialect=dialect)[1].last_reply(f"{verb} {EVERYTHING}")
    assert status.endswith("[COMPRESS=GZIP]")
    assert stream.startswith(b"\x78\x01")
    assert inflate(stream) == (TEXT + inside, True, outside)


def test_classic_xzver_is_raw_deflate_in_yenc(reading):
    body = reading(dialect=Dialect.XZVER_YENC)[1].text(f"XZVER {EVERYTHING}")
    encoded = b"".join(body.split(b"\r\n")[1:-2])
    plain, *escaped = encoded.split(b"=")
    shifted = plain + b"".join(bytes([(piece[0] - 64) % 256]) + piece[1:] for piece in escaped)
    assert body.startswith(b"=ybegin line=128 size=-1")
    assert zlib.decompress(bytes((byte - 42) % 256 for byte in shifted), -15) == TEXT


def test_capabilities_change_at_login_over_tls(stack, connect):
    authority = trustme.CA()
    ours, theirs = ssl.create_default_context(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(Provider.host).configure_cert(theirs)
    authority.configure_trust(ours)
    provider = stack.enter_context(Provider(dialect=Dialect.XZVER_ZLIB, ssl_context=theirs))
    with pytest.raises(ssl.SSLCertVerificationError):
        connect(provider, lambda plain: ssl.create_default_context().wrap_socket(plain, server_hostname=provider.host))
    client = connect(provider, lambda plain: ours.wrap_socket(plain, server_hostname=provider.host))
    assert b"XZVER" not in client.text("CAPABILITIES")
    assert client.ask("MODE READER").startswith("480")
    assert client.log_in("wrong").startswith("481")
    assert client.log_in().startswith("281")
    assert b"XZVER" in client.text("CAPABILITIES")


def test_a_slot_is_free_again_after_quit_or_close(reading, connect):
    provider, first = reading(connections=1)
    second = connect(provider)
    assert second.log_in() == "502 Too many connections"
    first.ask("QUIT")
    assert second.log_in().startswith("281")
    second.close()
    provider.wait_for(lambda: provider.open == 0)
    assert (provider.refused, provider.peak_open) == (1, 1)


def test_new_articles_wait_for_group_and_holes_fill_late(reading):
    provider, client = reading(empty_range=423)
    provider.post_line(GROUP, b"nonsense")
    provider.withhold(ARTICLES[:1])
    assert client.ask(f"XOVER {FIRST_NUMBER}").startswith("423")
    assert client.text(f"XOVER {EVERYTHING}") == b"".join(ROWS[1:])
    provider.restore(ARTICLES[:1])
    client.ask(f"GROUP {GROUP}")
    assert client.text(f"OVER {EVERYTHING}") == TEXT + b"%d\tnonsense\r\n" % (FIRST_NUMBER + len(ROWS))


def test_expiry_and_renumbering_move_the_marks(reading):
    provider, client = reading()
    provider.add_group("alt.binaries.other")
    provider.expire(GROUP, len(ARTICLES) - 1)
    provider.renumber(GROUP, 7)
    assert client.text("LIST ACTIVE alt.*,!*.other") == f"{GROUP} 7 7 y\r\n".encode()
    assert client.text("XOVER 1-9") == overview_row(ARTICLES[-1], 7, f"{GROUP}:7")


def test_an_outage_drops_connections_and_ends_on_the_same_port(reading, connect):
    provider, client = reading()
    provider.go_down()
    assert (client.stream.read(), provider.open) == (b"", 0)
    with pytest.raises(ConnectionRefusedError):
        connect(provider)
    provider.come_back()
    provider.refuse("482 Download limit exceeded")
    assert connect(provider).log_in() == "482 Download limit exceeded"


def test_an_idle_connection_is_closed_without_a_word(stack, connect):
    assert connect(stack.enter_context(Provider(idle_timeout=0.01))).stream.read() == b""


def test_a_gate_holds_the_chosen_reply(reading):
    provider, client = reading()
    gate = provider.pause_at("DATE", after=1)
    assert client.ask("DATE").startswith("111")
    held = gevent.spawn(client.ask, "DATE")
    assert gate.reached.wait(10)
    assert not held.ready()
    gate.release.set()
    assert held.get(timeout=10).startswith("111")


def test_stream_faults(reading):
    def broken(fault):
        provider, client = reading(dialect=Dialect.GZIP_TERMINATOR)
        provider.inject(fault)
        return client.last_reply(f"XOVER {EVERYTHING}")[1]

    assert not inflate(broken(Fault.CLOSE))[1]
    unfinished = broken(Fault.UNFINISHED_STREAM)
    assert unfinished.endswith(DOT)
    assert not inflate(unfinished.removesuffix(DOT))[1]
    with pytest.raises(zlib.error, match="incorrect data check"):
        inflate(broken(Fault.BAD_CHECKSUM))
    text, finished, _ = inflate(broken(Fault.CUT_ROW))
    assert finished
    assert TEXT.startswith(text)
    assert not text.endswith(b"\n")
    bomb = broken(Fault.BOMB)
    assert len(bomb) < 2**21
    assert len(zlib.decompressobj().decompress(bomb, 2**24)) == 2**24


@pytest.mark.parametrize(
    ("fault", "start"), [(Fault.STALL, TEXT[:1000]), (Fault.ENDLESS_LINE, b"x" * 10**6)], ids=["stall", "endless"]
)
def test_a_reply_that_never_ends_holds_its_slot_until_the_client_leaves(reading, fault, start):
    provider, client = reading()
    provider.inject(fault)
    client.ask(f"XOVER {EVERYTHING}")
    assert client.stream.read(len(start)) == start
    assert provider.open == 1
    client.close()
    provider.wait_for(lambda: provider.open == 0)


def test_bodies_decode_to_the_posted_archive(reading):
    provider, client = reading()
    articles = hidden.by_rar_entry(Uploader(2), "Salted.Heron.1999", START).articles
    provider.post(articles)
    parts = [decode_yenc(client.text(f"BODY <{article.message_id}>")) for article in articles]
    assert all(part.crc is not None for part in parts)
    assert len(rarfile.RarFile(io.BytesIO(b"".join(part.data for part in parts))).read("Salted.Heron.1999.mkv"))
    assert client.ask("BODY <absent@example.com>").startswith("430")
    assert provider.bodies_fetched[articles[0].message_id] == 1


def test_no_yenc_line_starts_with_a_dot():
    encodes_to_a_dot = bytes([ord(".") - 42])
    for escapes in range(130):
        assert b"\n." not in contents.yenc_article("dots", b"\xd6" * escapes + encodes_to_a_dot * 300)


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_traffic_is_in_posting_order_and_its_rows_are_its_articles(shape):
    traffic = Traffic(shape, seed=3)
    articles = list(islice(traffic.articles(), 40_000))
    times = [article.posted for article in articles]
    assert times == sorted(times)
    assert len({article.message_id for article in articles}) == len(articles)
    assert next(traffic.rows(1, 100))[-1] == overview_row(articles[99], 100, f"{GROUP}:100")


def test_the_demo_s_articles_have_bodies(stack, connect):
    provider = stack.enter_context(Provider())
    stack.callback(gevent.spawn(keep_posting, provider, [GROUP]).kill)
    client = connect(provider)
    client.log_in()
    client.ask(f"GROUP {GROUP}")
    first_parts = [row for row in client.text(f"XOVER {EVERYTHING}").splitlines() if b"(1/" in row]
    for row in first_parts[:100]:
        assert decode_yenc(client.text("BODY " + row.split(b"\t")[4].decode())).crc is not None
