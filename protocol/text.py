"""Bytes from Usenet as text."""

import re
from email.errors import HeaderParseError
from email.header import decode_header as decode_words

ILLEGAL = re.compile("[\0-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_ENCODED_WORD = r"=\?[\w*-]{1,40}\?[bq]\?[!->@-~ ]*\?="
_ENCODED_WORDS = re.compile(rf"{_ENCODED_WORD}(?: *{_ENCODED_WORD})*", re.I | re.A)


def decode_header(raw: bytes) -> str:
    """A Subject or From as text that is legal in XML."""
    try:
        text = raw.decode()
    except UnicodeDecodeError:
        text = raw.decode("cp1252", "ignore")  # The five bytes that it lacks are controls in Latin-1.
    if "=?" in text:
        text = _ENCODED_WORDS.sub(_decode_words, text)
    return text if text.isprintable() else ILLEGAL.sub("", text)


def _decode_words(words: re.Match[str]) -> str:
    try:
        return "".join(data.decode(charset.partition("*")[0]) for data, charset in decode_words(words[0]) if charset)
    except (HeaderParseError, LookupError, ValueError):
        return words[0]
