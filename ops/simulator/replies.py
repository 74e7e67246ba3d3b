"""A reply's bytes on the wire, in each dialect, whole or broken. No I/O."""

import zlib
from dataclasses import dataclass, replace
from enum import Enum, auto

import deflate

from ops.simulator.contents import yenc_lines

DOT = b".\r\n"
_BOMB_MEBIBYTES = 1024
_ADLER_MODULUS = 65_521


class Dialect(Enum):
    """The header compression that a provider offers."""

    PLAIN = auto()
    GZIP = auto()  # XFEATURE COMPRESS GZIP: zlib, then the dot line.
    GZIP_TERMINATOR = auto()  # The same with the dot line inside the stream, for clients that ask for TERMINATOR.
    XZVER_ZLIB = auto()  # Framed like GZIP_TERMINATOR.
    XZVER_YENC = auto()  # Raw deflate in yEnc lines.


class Fault(Enum):
    STALL = auto()  # Half of the reply, then silence.
    CLOSE = auto()  # Half of the reply, then the connection closes.
    ENDLESS_LINE = auto()
    UNFINISHED_STREAM = auto()  # Half of the compressed stream, then a dot line.
    BAD_CHECKSUM = auto()
    CUT_ROW = auto()  # A sound stream whose text ends in mid-row.
    BOMB = auto()  # About a megabyte that inflates to a gibibyte.

    @property
    def needs_compression(self) -> bool:
        return self not in (Fault.STALL, Fault.CLOSE, Fault.ENDLESS_LINE)


@dataclass(frozen=True, slots=True)
class Reply:
    status: str
    text: bytes | None = None  # The CRLF lines of a multi-line reply, without the dot line.
    framing: Dialect = Dialect.PLAIN
    headers: int = 0  # How many overview rows the text holds.

    @property
    def compressed(self) -> bool:
        return self.framing is not Dialect.PLAIN


def encode(reply: Reply, fault: Fault | None = None) -> bytes:
    """Under STALL, CLOSE and ENDLESS_LINE this is only the beginning: what happens next is up to the session."""
    match fault:
        case Fault.STALL | Fault.CLOSE:
            status, newline, rest = encode(reply).partition(b"\r\n")
            return status + newline + _first_half(rest) if rest else _first_half(status)
        case Fault.ENDLESS_LINE:
            return reply.status.encode() + (b"" if reply.text is None else b"\r\n")
        case Fault.UNFINISHED_STREAM:
            return _frame(reply, _first_half(_compress(reply))) + _inner_dot(reply)
        case Fault.BAD_CHECKSUM:
            return _frame(reply, _compress(reply), checksum_error=1)
        case Fault.CUT_ROW:
            return _frame(reply, _compress(replace(reply, text=_first_half(reply.text or b"").rstrip()), dot=False))
        case Fault.BOMB:
            return _frame(reply, _bomb(reply))
    if reply.compressed:
        return _frame(reply, _compress(reply))
    status = f"{reply.status}\r\n".encode()
    return status if reply.text is None else b"".join((status, reply.text, DOT))


def _first_half(data: bytes) -> bytes:
    return data[: len(data) // 2]


def _inner_dot(reply: Reply) -> bytes:
    return DOT if reply.framing in (Dialect.GZIP_TERMINATOR, Dialect.XZVER_ZLIB) else b""


def _compress(reply: Reply, *, dot: bool = True) -> bytes:
    compress = deflate.deflate_compress if reply.framing is Dialect.XZVER_YENC else deflate.zlib_compress
    return bytes(compress((reply.text or b"") + (_inner_dot(reply) if dot else b""), 1))


def _frame(reply: Reply, stream: bytes, checksum_error: int = 0) -> bytes:
    if reply.framing is Dialect.XZVER_YENC:
        lines, crc = yenc_lines(stream)
        end = b"=yend size=%d crc32=%08x\r\n" % (len(stream), crc ^ checksum_error)
        return encode(Reply(reply.status, b"=ybegin line=128 size=-1 name=xzver\r\n" + lines + end))
    status = f"{reply.status} [COMPRESS=GZIP]\r\n".encode()
    last = bytes([stream[-1] ^ checksum_error])  # A zlib stream ends with its checksum.
    return b"".join((status, memoryview(stream)[:-1], last, b"" if _inner_dot(reply) else DOT))


def _bomb(reply: Reply) -> bytes:
    """A valid stream of zeros. A full flush makes the first mebibyte's blocks stand alone, so they can be repeated."""
    packer = zlib.compressobj(9, wbits=-zlib.MAX_WBITS)
    mebibyte = packer.compress(bytes(1 << 20)) + packer.flush(zlib.Z_FULL_FLUSH)
    ending = b"\r\n" + _inner_dot(reply)
    raw = mebibyte * _BOMB_MEBIBYTES + packer.compress(ending) + packer.flush()
    if reply.framing is Dialect.XZVER_YENC:
        return raw
    checksum_of_zeros = (_BOMB_MEBIBYTES << 20) % _ADLER_MODULUS << 16 | 1
    return b"\x78\x01" + raw + zlib.adler32(ending, checksum_of_zeros).to_bytes(4)
