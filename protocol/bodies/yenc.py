"""Decodes the lines of one whole body, dot-stuffed as they came: yEnc or uuencode."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import deflate
import sabctools

_BLOCK_BYTES = 4 << 20  # sabctools refuses to decode more than 10 MiB in one response.
_DECODER_BYTES = 128 << 10  # Also the longest header line.
_UU_BEGIN = re.compile(rb"^begin [0-7]{3,4} ", re.MULTILINE)
_TRAILER_FIELD = re.compile(rb" (size(?==\d+\b)|p?crc32)=([0-9A-Fa-f]{1,16})")


@dataclass(frozen=True, slots=True)
class Body:
    """The stretch of a file that one article carries."""

    name: str  # As posted: it may hold any character.
    file_size: int  # 0 if the article does not say.
    offset: int  # Of `data` in the file, from 0.
    data: bytes = field(repr=False)


def decode_body(lines: bytes | bytearray) -> Body:
    """Raises ValueError if the lines hold no file, or a damaged one."""
    return _decode_yenc(lines) if _find_yenc(lines) >= 0 else _decode_uu(lines)


def decode_yenc(lines: bytes) -> bytes:
    """The bytes between `=ybegin` and `=yend`, checked by their CRC if there is one. Raises ValueError."""
    return _decode_yenc(lines).data


def _find_yenc(lines: bytes | bytearray) -> int:
    if lines.startswith(b"=ybegin "):
        return 0
    line_end = lines.find(b"\r\n=ybegin ")
    return line_end + 2 if line_end >= 0 else -1


def _decode_yenc(lines: bytes | bytearray) -> Body:
    start, end = _find_yenc(lines), lines.rfind(b"\r\n=yend") + 2
    if not 0 <= start < end - 2:
        raise ValueError("no =ybegin line" if start < 0 else "no =yend line")
    first_block, *other_blocks = _blocks(lines, start, end)
    first = _run_decoder(first_block)
    responses = [first, *(_run_decoder(b"=ybegin \r\n", block) for block in other_blocks)]
    data = b"".join(response.data or b"" for response in responses)
    body = Body(first.file_name or "", first.file_size, first.part_begin, data)
    _check_trailer(body, bytes(lines[end : end + 256]).partition(b"\r\n")[0])
    return body


def _blocks(lines: bytes | bytearray, start: int, end: int) -> Iterator[memoryview]:
    while start < end:
        cut = lines.find(b"\r\n", min(start + _BLOCK_BYTES, end - 2)) + 2
        yield memoryview(lines)[start:cut]
        start = cut


def _check_trailer(body: Body, trailer: bytes) -> None:
    # sabctools misses a CRC that directly follows "=yend", and holds a part to the CRC of its whole file.
    fields = dict(_TRAILER_FIELD.findall(trailer))
    is_whole = body.offset == 0 and len(body.data) >= body.file_size
    if crc := fields.get(b"pcrc32", fields.get(b"crc32") if is_whole else None):
        if int(crc, 16) & 0xFFFFFFFF != deflate.crc32(body.data):  # Some posters extend the sign to 64 bits.
            raise ValueError("the yEnc data does not match its CRC")
    elif b"size" in fields and int(fields[b"size"]) != len(body.data):
        raise ValueError("the yEnc data does not match its size")


def _decode_uu(lines: bytes | bytearray) -> Body:
    # A later part has no begin line, and nothing in it says where in the file it belongs.
    begin = _UU_BEGIN.search(lines)
    if begin is None:
        raise ValueError("neither yEnc nor uuencode")
    response = _run_decoder(memoryview(lines)[begin.start() :])
    if response.baddata or not response.data:
        raise ValueError("damaged uuencode")
    return Body(response.file_name or "", response.file_size, 0, bytes(response.data))


def _run_decoder(*pieces: bytes | memoryview) -> sabctools.NNTPResponse:
    """Present whole lines to sabctools as a BODY reply, the only thing that it decodes."""
    decoder = sabctools.Decoder(_DECODER_BYTES)
    for piece in (b"222\r\n", *pieces, b".\r\n"):
        rest = memoryview(piece)
        while rest and not decoder:
            room = memoryview(decoder)
            count = min(len(room), len(rest))
            if count == 0:
                raise ValueError(f"a line exceeds {_DECODER_BYTES} bytes")
            room[:count] = rest[:count]
            try:
                decoder.process(count)
            except BufferError as error:
                raise ValueError("a yEnc line runs on for megabytes") from error
            rest = rest[count:]
    if not decoder:
        raise ValueError("the last line is cut")
    return next(decoder)
