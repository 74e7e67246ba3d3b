"""Recognises and reads text files, such as the nfo that describes a release."""

import codecs
import re

from protocol.bodies.values import Inspection, clean_text

TEXT_MAX_BYTES = 64 << 10
_SAMPLE_BYTES = 4096
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r\f\x1a\x1b"))
_SAUCE = b"\x1aSAUCE"  # The binary record that art editors append.
_ANSI_ESCAPE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_IMDB = re.compile(r"imdb\.[a-z.]{2,6}/(?:[a-z-]{2,5}/)?title(?:/tt|\?)([0-9]{7,9})(?![0-9])", re.I | re.ASCII)
_BARE_IMDB = re.compile(r"\btt([0-9]{7,9})\b")


def is_text(data: bytes) -> bool:
    """A tenth of random bytes are controls. Art has a few, since CP437 draws them as symbols."""
    sample = data[:_SAMPLE_BYTES].partition(_SAUCE)[0].rstrip(b"\0")
    controls = len(sample) - len(sample.translate(None, _CONTROLS))
    return controls * 50 < len(sample)


def read_text(data: bytes) -> Inspection:
    raw = data[:TEXT_MAX_BYTES].partition(_SAUCE)[0]
    try:
        text = codecs.getincrementaldecoder("utf-8-sig")().decode(raw)  # Incremental: the cut may split a character.
    except UnicodeDecodeError:
        text = raw.decode("cp437")
    text = clean_text(_ANSI_ESCAPE.sub("", text))
    link = _IMDB.search(text) or _BARE_IMDB.search(text)
    return Inspection(text=text, imdb=f"tt{link[1]}" if link else "")
