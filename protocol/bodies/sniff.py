"""Tells a file's kind from its first bytes."""

import zlib

import filetype
from filetype.types import DOCUMENT, TYPES

from protocol.bodies import matroska, nfo, par2, posted_nzb, zip
from protocol.bodies.values import Content

SEVENZIP_MAGIC = b"7z\xbc\xaf\x27\x1c"
_SAMPLE_BYTES = 8192
_GZIP_MAGIC = b"\x1f\x8b\x08"
_SIGNATURES = (
    (b"Rar!\x1a\x07", Content.RAR, "rar"),
    (par2.MAGIC, Content.PAR2, "par2"),
    (SEVENZIP_MAGIC, Content.SEVENZIP, "7z"),
    (zip.SPLIT_MARK + b"PK", Content.ZIP, "zip"),
)
_BY_MEDIA_TYPE = {"video": Content.VIDEO, "audio": Content.AUDIO, "image": Content.PICTURE}
_BY_EXTENSION = {
    "zip": Content.ZIP,
    "elf": Content.EXECUTABLE,
    **dict.fromkeys(("pdf", "epub", "rtf", "ps"), Content.DOCUMENT),
    **{kind.extension: Content.DOCUMENT for kind in DOCUMENT},
}
# filetype takes any "MZ" for a program, as one encrypted file in 65,536 begins, and recurses once per zstd frame.
_MATCHERS = [kind for kind in TYPES if kind.extension not in ("exe", "zst")]


def sniff(data: bytes) -> tuple[Content, str]:
    """The content and its usual extension, which an unknown content can have too ("tar")."""
    sample = data[:_SAMPLE_BYTES]
    for magic, content, extension in _SIGNATURES:
        if sample.startswith(magic):
            return content, extension
    if sample.startswith(matroska.MAGIC):
        return Content.MATROSKA, "webm" if matroska.is_webm(sample) else "mkv"
    if _is_program(sample):
        return Content.EXECUTABLE, "exe"
    if posted_nzb.is_nzb(gunzip(sample, _SAMPLE_BYTES)):
        return Content.NZB, "nzb"
    if kind := filetype.match(sample, _MATCHERS):
        by_media_type = _BY_MEDIA_TYPE.get(kind.mime.partition("/")[0], Content.UNKNOWN)
        return _BY_EXTENSION.get(kind.extension, by_media_type), kind.extension
    return (Content.TEXT, "txt") if nfo.is_text(sample) else (Content.UNKNOWN, "")


def gunzip(data: bytes, max_bytes: int) -> bytes:
    """As much as there is and fits. Data that is not gzip, or is damaged, comes back as it is."""
    if not data.startswith(_GZIP_MAGIC):
        return data
    try:
        return zlib.decompressobj(wbits=31).decompress(data, max_bytes)
    except zlib.error:
        return data


def _is_program(sample: bytes) -> bool:
    if not sample.startswith(b"MZ"):
        return False
    last_page_bytes, pe_offset = int.from_bytes(sample[2:4], "little"), int.from_bytes(sample[60:64], "little")
    return last_page_bytes <= 512 or sample.startswith(b"PE\0\0", pe_offset)
