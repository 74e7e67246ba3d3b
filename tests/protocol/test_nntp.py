import gzip
import zlib

import pytest

from protocol.nntp import Client, Marks, NoSuchGroup
from protocol.refusals import Cause, Refusal, refusal_in
from protocol.replies import BrokenReply, Command, OversizedReply, Pipeline, Reply, unpack

ROWS = b"".join(b"%d\tsubject %d\tposter\tdate\t<%d@b>\t\t9\t1\r\n" % (n, n**3, n) for n in range(1, 40))
DOT = b".\r\n"
PLAIN, PACKED = b"224 follows\r\n", b"224 follows [COMPRESS=GZIP]\r\n"
ANSWERS = {
    "AUTHINFO USER": b"381 more\r\n",
    "AUTHINFO PASS": b"281 welcome\r\n",
    "DATE": b"111 20200417055726\r\n",
    "GROUP": b"211 39 1 39 alt.test\r\n",
}
XFEATURE = {"XFEATURE": b"290 enabled\r\n"}


def yenc(data):
    shifted = ((byte + 42) % 256 for byte in data)
    codes = [bytes([61, (code + 64) % 256]) if code in b"\0\n\r=." else bytes([code]) for code in shifted]
    lines = b"".join(b"".join(codes[at : at + 128]) + b"\r\n" for at in range(0, len(codes), 128))
    return b"=ybegin line=128 size=-1 name=xzver\r\n%b=yend crc32=%08x\r\n" % (lines, zlib.crc32(data))


@pytest.fixture(params=[1 << 30, 1], ids=["whole", "bytewise"])
def converse(request):
    """Logs in to a server that answers by the start of a command, then holds a dialogue."""

    def converse(answers, start=lambda client: client.overview("alt.test", 1, 39, compress=True)):
        client, answers = Client(), {"": b"500 what?\r\n"} | ANSWERS | answers

        def answer(line):
            return answers[max(filter(line.startswith, answers), key=len)]

        def hold(dialogue, data=b""):
            replies = None
            try:
                while True:
                    sent = b"".join(map(client.pipeline.send, dialogue.send(replies)))
                    data += b"".join(map(answer, sent.decode().splitlines()))
                    pieces = (data[at : at + request.param] for at in range(0, len(data), request.param))
                    replies, data = [reply for piece in pieces for reply in client.pipeline.receive(piece)], b""
                    assert not client.pipeline.waiting
            except StopIteration as end:
                return end.value

        hold(client.log_in("me", "secret"), answers.get("greeting", b"200 hello\r\n"))
        return hold(start(client))

    return converse


FRAMINGS = {
    "plain": {"XOVER": PLAIN + ROWS + DOT},
    "plain, no DATE": {"XOVER": PLAIN + ROWS + DOT, "DATE": b"500 Unknown command\r\n"},
    "xfeature, dot inside": XFEATURE | {"XOVER": PACKED + zlib.compress(ROWS + DOT)},
    "xfeature, dot outside": XFEATURE | {"XOVER": PACKED + zlib.compress(ROWS) + DOT},
    "xfeature, both dots": XFEATURE | {"XOVER": PACKED + zlib.compress(ROWS + DOT) + DOT},
    "xfeature, gzip": XFEATURE | {"XOVER": PACKED + gzip.compress(ROWS + DOT, mtime=0)},
    "xfeature, not this time": XFEATURE | {"XOVER": PLAIN + ROWS + DOT},
    "xzver, zlib": {"XZVER": PACKED + zlib.compress(ROWS + DOT)},
    "xzver, yenc": {"XZVER": PLAIN + yenc(zlib.compress(ROWS, wbits=-15)) + DOT},
    "xzver, yenc of zlib": {"XZVER": PLAIN + yenc(zlib.compress(ROWS)) + DOT},
}


@pytest.mark.parametrize("framing", FRAMINGS)
def test_every_framing_gives_the_rows(converse, framing):
    assert converse(FRAMINGS[framing]).unpack().removesuffix(DOT) == ROWS


@pytest.mark.parametrize("verb", ["XOVER", "XZVER"])
@pytest.mark.parametrize("reply", [PLAIN + DOT, b"420 none\r\n", b"423 none\r\n", PACKED + zlib.compress(DOT)])
def test_every_way_of_saying_no_rows(converse, verb, reply):
    assert converse({verb: reply}).unpack().removesuffix(DOT) == b""


@pytest.mark.parametrize(
    "body",
    [
        zlib.compress(ROWS + DOT)[:-40],
        zlib.compress(ROWS)[:-40] + DOT,
        zlib.compress(ROWS + DOT)[:-1] + b"?",
        zlib.compress(ROWS[:-9]) + DOT,
        zlib.compress(ROWS),
    ],
    ids=["cut", "cut before a dot", "checksum", "mid-row", "no dot"],
)
def test_a_damaged_reply_does_not_unpack(converse, body):
    chunk = converse({"XZVER": PACKED + body})
    with pytest.raises(BrokenReply):
        chunk.unpack()


def test_a_captured_giganews_reply(converse, samples):
    capture = (samples / "overview/brokaw-textgroup/xover_resp_xfeature_compress").read_bytes()
    text = converse(XFEATURE | {"XOVER": capture}).unpack()
    assert text == zlib.decompress(capture.partition(b"\r\n")[2])


def test_marks_keep_64_bits_and_leave_out_unknown_groups(converse):
    answers = {"GROUP a": b"211 9 0 160950000000 a\r\n", "GROUP b": b"411 no\r\n"}
    assert converse(answers, lambda client: client.marks(["a", "b"])) == {"a": Marks(1, 160_950_000_000)}


def test_the_active_list_falls_back_on_plain_list(converse):
    answers = {"LIST ACTIVE": b"501 no\r\n", "LIST": b"215 list\r\nalt.a 0000000090 0000000007 y\r\n" + DOT}
    assert converse(answers, lambda client: client.active("alt.*")) == {"alt.a": Marks(7, 90)}


@pytest.mark.parametrize(
    ("answers", "error"),
    [
        ({"GROUP": b"411 no\r\n"}, NoSuchGroup),
        ({"greeting": b"500 Access Denied\r\n"}, Refusal),
        ({"AUTHINFO PASS": b"481 Authentication failed\r\n"}, Refusal),
        ({"XOVER": b"480 log in\r\n"}, Refusal),
        ({"greeting": b"SSH-2.0\r\n"}, BrokenReply),
        ({"greeting": b"2" * 600}, BrokenReply),
    ],
)
def test_what_ends_a_dialogue(converse, answers, error):
    with pytest.raises(error):
        converse(answers)


@pytest.mark.parametrize("data", [b"a" * 65536, b"a\r\n" * 20000], ids=["line", "reply"])
def test_an_endless_reply_is_refused(data):
    pipeline = Pipeline()
    pipeline.learn_fence(Reply(111, "20200417055726"))
    pipeline.send(Command("XOVER 1-2", 4 << 20))
    with pytest.raises(OversizedReply):
        for piece in [PLAIN, *[data] * 80]:
            pipeline.receive(piece)


def test_a_bomb_is_not_inflated_beyond_the_limit():
    with pytest.raises(BrokenReply, match="beyond 1048576 bytes"):
        unpack(bytearray(zlib.compress(ROWS * 5000 + DOT)), True, 1 << 20)


def test_a_command_cannot_carry_another():
    with pytest.raises(ValueError, match="one line"):
        Pipeline().send(Command("GROUP a\r\nQUIT"))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("502 Too many connections", Cause.CONNECTIONS),
        ("502 Your per-user connection limit reached", Cause.CONNECTIONS),
        ("502 connection limit (100) reached", Cause.CONNECTIONS),
        ("482 too many connections for your user", Cause.CONNECTIONS),
        ("481 Exceeded maximum number of threads", Cause.CONNECTIONS),
        ("502 Multiple ip login denied.", Cause.ADDRESSES),
        ("482 Simultaneous IP limit reached", Cause.ADDRESSES),
        ("482 You have exceeded your download limit", Cause.QUOTA),
        ("502 No credits left", Cause.QUOTA),
        ("502 Account expired", Cause.QUOTA),
        ("482 Invalid username or password", Cause.LOGIN),
        ("502 Authentication Failed", Cause.LOGIN),
        ("502 Access Denied. Please check your login/pw.", Cause.LOGIN),
        ("481 Authentication failed", Cause.LOGIN),
        ("500 Access Denied", Cause.LOGIN),
        ("481 No", Cause.LOGIN),
        ("502 Authentication service temporarily unavailable", Cause.UNAVAILABLE),
        ("400 Idle timeout", Cause.UNAVAILABLE),
    ],
)
def test_refusals_are_told_apart_by_their_words(line, cause):
    assert refusal_in(Reply(int(line[:3]), line[4:])).cause is cause
