import tracemalloc

import pytest

from protocol.bodies.replies import REPLY_MAX_BYTES, BodyReader, BodyStreamError
from tests.protocol.bodies.builders import noise, yenc

DATA = noise(400)
GOOD = b"222 0 <a@x> body\r\n" + yenc(DATA) + b".\r\n"
WITHOUT_BODY = [
    *(b"%d no <other@x>\r\n" % code for code in (430, 451, 412, 480, 400, 500)),
    b"430\r\n",
    b"221 0 <a@x>\r\nSubject: hello\r\n.\r\n",
    b"222 0 <a@x>\r\n.\r\n",
    b"222 0 <a@x>\r\n430 text\r\n..\r\n\r\n.\r\n",
    b"222 0 <a@x>\r\n" + yenc(DATA, trailer="=yend size=400 crc32=1") + b".\r\n",
    b"222 0 <a@x>\r\n" + yenc(DATA)[:200] + b"=\r\n.\r\n",
]


def read(pieces, expected=1, message_id="a@x"):
    reader = BodyReader()
    for _ in range(expected):
        reader.expect(message_id)
    replies = []
    for piece in pieces:
        for at in range(0, len(piece), len(reader.buffer)):
            chunk = piece[at : at + len(reader.buffer)]
            reader.buffer[: len(chunk)] = chunk
            replies += reader.received(len(chunk))
    return replies


@pytest.mark.parametrize("message_id", ["a@x", "<a@x>"])
def test_a_reply_carries_its_body(message_id):
    (reply,) = read([GOOD], message_id=message_id)
    assert (reply.message_id, reply.code, reply.text, reply.wire_bytes) == (message_id, 222, "0 <a@x> body", len(GOOD))
    assert (reply.body.name, reply.body.file_size, reply.body.offset, reply.body.data) == ("harbour.bin", 400, 0, DATA)


def test_replies_stay_in_step_however_they_are_split():
    sent = [reply for other in WITHOUT_BODY for reply in (other, GOOD)]
    stream = b"".join(sent)
    replies = read([stream], len(sent))
    assert [(reply.code, reply.wire_bytes, bool(reply.body)) for reply in replies] == [
        (int(reply[:3]), len(reply), reply is GOOD) for reply in sent
    ]
    assert read([bytes([byte]) for byte in stream], len(sent)) == replies
    for cut in range(0, len(stream), 7):
        assert read([stream[:cut], stream[cut:]], len(sent)) == replies


@pytest.mark.parametrize("lines", [b"x" * (12 << 20) + b"\r\n", b"ab\r\n" * (3 << 20)], ids=["one line", "many lines"])
def test_an_absurd_body_costs_neither_the_connection_nor_much_memory(lines):
    stream = b"222 0 <a@x>\r\n" + lines + b".\r\n" + GOOD
    tracemalloc.start()
    replies = read([stream], 2)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [bool(reply.body) for reply in replies] == [False, True]
    assert peak_bytes < 3 * REPLY_MAX_BYTES


@pytest.mark.parametrize(
    ("stream", "cause", "due"),
    [
        (b"222 0 <b@x>\r\n", "asked for a@x, got <b@x>", "a@x"),
        (GOOD + b"400 idle\r\n", "nothing asked for.*400 idle", None),
        (b"<html>\r\n", "expected a status line", "a@x"),
        (b".\r\n", "expected a status line", "a@x"),
        (b"2" * 2000, "status line exceeds", "a@x"),
        (b"222 0 <a@x>\r\n" + bytes(REPLY_MAX_BYTES), "reply exceeds", "a@x"),
    ],
    ids=range(6),
)
def test_a_broken_stream_names_the_cause(stream, cause, due):
    with pytest.raises(BodyStreamError, match=cause) as caught:
        read([stream])
    assert caught.value.message_id == due
